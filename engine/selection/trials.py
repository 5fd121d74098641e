"""Quick fuzzy c-means fits, with all their indices, of one table or a sample of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis.indices import measure
from ..analysis.silhouette import distances_to, widths
from ..clustering.geometry import Euclidean
from ..clustering.method import Task, assign
from ..clustering.methods import fcm
from ..clustering.rows import Rows
from ..clustering.rules import Fuzzy
from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from ..options import DEFAULTS, configure

TRIAL_ROWS = 1500
TRIAL_CELLS = 300_000
FEWEST_TRIAL_ROWS = 300
RESTARTED_UP_TO = 2000  # rows × clusters
TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Trial:
    centers: Floats
    labels: Ints
    fuzzifier: float
    entry: dict[str, float]  # "clusters", "fuzzifier", "objective" and the indices


@dataclass(frozen=True, eq=False)
class TrialRows:
    """The rows on which many numbers of clusters, or many fuzzifiers, are tried."""

    rows: Rows
    total: int  # the number of rows that they stand for
    seed: int

    @classmethod
    def of(cls, rows: Rows, seed: int) -> "TrialRows":
        size = min(TRIAL_ROWS, max(TRIAL_CELLS // rows.width, FEWEST_TRIAL_ROWS))
        return cls(rows.sample(size, seed), len(rows), seed)

    @property
    def sampled(self) -> bool:
        return len(self.rows) < self.total

    @cached_property
    def _distances(self) -> Floats:
        return distances_to(self.rows.block(slice(None)), self.rows.points())

    def fit(
        self, count: int, fuzzifier: float | str, progress: Progress, start: Floats | None = None
    ) -> Trial:
        restarts = DEFAULTS.restarts if len(self.rows) * count <= RESTARTED_UP_TO else 1
        settings = configure(seed=self.seed, fuzzifier=fuzzifier, tol=TOLERANCE, restarts=restarts)
        fit = fcm.fit(Task(self.rows, count, settings, progress, start=start))
        placed = assign(self.rows, Euclidean(fit.centers), Fuzzy(fit.fuzzifier), progress)
        labels = placed.labels
        totals = self._distances @ (labels[:, None] == np.arange(count))
        own = widths(totals, np.bincount(labels, minlength=count), labels)
        indices = measure(
            self.rows.points(),
            placed.memberships,
            labels,
            fit.centers,
            fit.fuzzifier,
            progress,
            own,
        )
        entry = {"clusters": count, "fuzzifier": fit.fuzzifier}
        entry["objective"] = placed.objective * self.total / len(self.rows)
        return Trial(fit.centers, labels, fit.fuzzifier, entry | indices)

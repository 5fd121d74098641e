"""Rough fits for many numbers of clusters or many fuzzifiers, on a sample of the rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..analysis.repeatability import random_starts
from ..analysis.sampling import rows_for
from ..clustering.batch import centroids, fit_many
from ..clustering.geometry import Euclidean
from ..clustering.initial import cut_tree, ward_tree
from ..clustering.method import Assignment, assign
from ..clustering.methods import METHODS
from ..clustering.methods.fcm import safe_fuzzifier
from ..clustering.rows import Rows
from ..clustering.rules import Fuzzy
from ..clustering.shuffling import row_keys, uniforms
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import UNWATCHED, Progress
from ..preparation.prepared import Prepared
from .candidate import MOST_PAIRED_ROWS, Baseline, Candidate, evaluate

TRIAL_CELLS = 300_000
RESTARTED_UP_TO = 2000  # rows × clusters
TOLERANCE = 1e-3
WARD_ROWS = 400

QuickFit = tuple[Ints, Floats]  # labels and centers


def trial_rows(baseline: Baseline) -> Baseline:
    """A sample, with loose limits and a method that takes a number of clusters."""
    settings, width = baseline.settings, baseline.prepared.x.shape[1]
    sample = baseline.sample(rows_for(width, MOST_PAIRED_ROWS, TRIAL_CELLS))
    method = None if "clusters" in METHODS[settings.method].without else settings.method
    return sample.changed(
        method=method, tol=TOLERANCE, start=None, start_centers=None, max_iter=None
    )


def try_count(
    rows: Baseline, count: int, progress: Progress, begin: Floats | None = None, **changes: Any
) -> Candidate:
    """A real fit by any method, with restarts only where they cost little."""
    restarts = None if len(rows.inliers.rows) * count <= RESTARTED_UP_TO else 1
    return evaluate(rows, progress, begin, clusters=count, restarts=restarts, **changes)


class FcmPath(Frozen, eq=False):
    """Fuzzy c-means for many numbers of clusters at once, far sooner than by `try_count`."""

    prepared: Prepared
    stretch: Floats | float = 1  # of each axis

    @cached_property
    def points(self) -> Floats:
        return Rows.centered(self.prepared.x).points() * self.stretch

    @cached_property
    def _ward(self) -> tuple[Floats, Floats]:
        """Some random points, and Ward's tree of them."""
        points = self.points[row_keys(self.prepared).argsort()[:WARD_ROWS]]
        return points, ward_tree(points)

    @property
    def safe_fuzzifier(self) -> float:
        return safe_fuzzifier(Rows.of(self.points, self.prepared.weights))

    def fit(
        self, counts: Sequence[int], m: float, restarts: int, progress: Progress
    ) -> list[QuickFit]:
        """For each count, the best of the fits from Ward's clusters and from random rows."""
        (points, tree), lots = self._ward, uniforms(~row_keys(self.prepared), restarts).T
        drawn, weights = random_starts(self.points, lots, max(counts)), self.prepared.weights
        starts = [
            start
            for count, labels in zip(counts, cut_tree(tree, counts), strict=True)
            for start in (centroids(points, labels), *drawn[:, :count])
        ]
        labels, centers, objectives = fit_many(self.points, starts, Fuzzy(m), progress, weights)
        best = objectives.reshape(len(counts), -1).argmin(1) + range(0, len(starts), restarts + 1)
        return [(labels[fit], centers[fit]) for fit in best]

    def assign(self, centers: Floats, m: float) -> Assignment:
        rows = Rows.of(self.points, self.prepared.weights)
        return assign(rows, Euclidean(centers), Fuzzy(m), UNWATCHED)[0]

"""FCM with a noise cluster, which lies equally far from every row (Davé)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.frozen import Frozen
from ...core.messages import Text
from ...core.parameters import AUTO, Number
from ...core.progress import UNWATCHED, Progress
from ..geometry import Euclidean
from ..loop import converge
from ..method import Assignment, Fit, Method, Task, assign, assign_with_costs
from ..rows import Rows
from ..rules import Fuzzy, Hard
from . import fcm, hfcm

if TYPE_CHECKING:
    from ..partition import Partition

REACH = 3.3  # as a normal deviate: a Gaussian group loses one row in 2,000
WIDEST = 3  # the most by which one cluster's typical squared distance counts above that of all
ROUNDS = 3
PROBE_ROWS = 4000


class WithNoise(Frozen):
    fuzzy: Fuzzy
    square: float  # δ²

    def pulls(self, distances: Floats) -> tuple[Floats, Floats]:
        pulls, costs = self.fuzzy.pulls(self._extended(distances))
        return pulls[:-1], costs

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        """What they lack of 1 is the membership in the noise."""
        memberships, costs = self.fuzzy.memberships(self._extended(distances))
        return memberships[:-1], costs

    def _extended(self, distances: Floats) -> Floats:
        return np.vstack([distances, np.full_like(distances[0], self.square)])


def fit(task: Task) -> Fit:
    plain, typed = fcm.fit(task.during(0, 0.3)), task.settings.noise_distance
    fuzzy, probe = Fuzzy(plain.fuzzifier), task.rows.sample(PROBE_ROWS, 0)
    centers = hfcm.without_noise(task.during(0.3, 0.6), plain)[0]
    square = np.inf if typed == AUTO else typed**2
    for _ in range(ROUNDS if typed == AUTO else 0):
        square = _noise_square(probe, centers, square)
        start, rule = Euclidean(centers), WithNoise(fuzzy, square)
        centers = converge(task.sample, start, rule, task.progress.silent(), 0.01, 10).centers
    rule, progress = WithNoise(fuzzy, square), task.progress.part(0.6, 1)
    descent = task.converge(task.rows, Euclidean(centers), rule, progress)
    return Fit.of(descent, plain.fuzzifier, noise_distance=float(np.sqrt(square)))


def _noise_square(rows: Rows, centers: Floats, earlier: float) -> float:
    """The median squared distance to the own center, among rows that were no noise so far, times
    what a Gaussian group of as many dimensions needs to keep nearly all of its rows."""
    placed, squares = assign_with_costs(rows, Euclidean(centers), Hard(), UNWATCHED)
    kept = squares <= max(earlier, squares.min())
    labels, squares = placed.labels[kept], squares[kept]
    overall = float(np.median(squares) or squares.mean())
    widest = max(float(np.median(squares[labels == cluster])) for cluster in np.unique(labels))
    typical = np.clip(widest, overall, WIDEST * overall) or 1e-9 * rows.spread
    offsets = (rows.points()[kept] - centers[labels])[squares <= 10 * typical]
    variances = np.square(np.linalg.svd(offsets / np.sqrt(typical), compute_uv=False)) + 1e-30
    dimensions = variances.sum() ** 2 / np.square(variances).sum()
    ninth = 2 / (9 * dimensions)  # Wilson and Hilferty's quantiles of χ²
    return float(typical * (1 + REACH * np.sqrt(ninth) / (1 - ninth)) ** 3)


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    """A row that is no noise shares itself out among the real clusters."""
    rule = WithNoise(Fuzzy(fit.fuzzifier), fit.learned["noise_distance"] ** 2)
    placed = assign(rows, Euclidean(fit.centers), rule, progress)
    real = placed.memberships.sum(1)
    noise = np.maximum(1 - real, 0)
    kept = placed.memberships.max(1) >= noise
    return replace(
        placed,
        memberships=placed.memberships * (kept / np.where(kept, real, 1))[:, None],
        labels=np.where(kept, placed.labels, -1),
        outlier_scores=noise,
    )


def describe(partition: "Partition") -> Iterator[Text]:
    typed = partition.settings.noise_distance != AUTO
    learned = Text("taken from the rows' typical distance to their own center")
    yield Text(
        "The noise cluster lay at a distance δ = {distance} from every row, which was {origin}. "
        "Rows whose membership was highest in it were left in no cluster.",
        distance=partition.model.fit.quoted("noise_distance"),
        origin=Text("set by the analyst") if typed else learned,
    )


NOISE = Method(
    name="noise",
    label=Text("FCM with a noise cluster"),
    phrase=Text("fuzzy c-means with a noise cluster"),
    advice=Text("For round groups among stray rows: a row far from every center is in no cluster."),
    sources=(
        "Davé, R. N. (1991). Characterization and detection of noise in clustering. Pattern "
        "Recognition Letters 12(11), 657–664.",
    ),
    fit=fit,
    assign=assign_rows,
    describe=describe,
    has_noise=True,
    parameters=(
        Number(
            "noise_distance",
            Text("Noise distance δ"),
            Text(
                "A row farther than this from every center is noise, in prepared units. Lower it "
                "to call more rows noise."
            ),
            AUTO,
            minimum=0,
            above=True,
            maximum=1e15,
        ),
    ),
)

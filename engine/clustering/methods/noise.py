"""FCM with a noise cluster, which lies equally far from every row (Davé)."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.frozen import Frozen
from ...core.messages import Text
from ...core.parameters import AUTO, Number
from ...core.progress import UNWATCHED, Progress
from ..geometry import Euclidean
from ..loop import converge
from ..method import Assignment, Fit, Fitted, Method, Task, assign, assign_with_costs
from ..rows import Rows
from ..rules import Fuzzy, Hard
from . import fcm, hfcm

NOISE_QUANTILE_Z = 3.3  # δ leaves one row in 2,000 of a Gaussian group in the noise
LARGEST_SPREAD_RATIO = 3  # cap on the widest cluster's median d², over that of all rows
DELTA_ITERATIONS = 3
SAMPLE_ROWS = 4000


class NoiseClustering(Frozen):
    """FCM's rule with one more cluster, at the distance δ from every row."""

    fuzzy: Fuzzy
    delta_squared: float

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        pulls, costs = self.fuzzy.weights(self._with_noise_distance(distances))
        return pulls[:-1], costs

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        """In the real clusters. The rest, up to 1, is the membership in the noise cluster."""
        memberships, costs = self.fuzzy.memberships(self._with_noise_distance(distances))
        return memberships[:-1], costs

    def _with_noise_distance(self, distances: Floats) -> Floats:
        return np.vstack([distances, np.full_like(distances[0], self.delta_squared)])


def fit(task: Task) -> Fit:
    plain, typed = fcm.fit(task.during(0, 0.3)), task.settings.noise_distance
    fuzzy, sample = Fuzzy(plain.fuzzifier), task.rows.sample(SAMPLE_ROWS, 0)
    centers = hfcm.denoised_start(task.during(0.3, 0.6), plain)[0]
    delta_squared = np.inf if typed == AUTO else typed**2
    for _ in range(DELTA_ITERATIONS if typed == AUTO else 0):
        delta_squared = _estimate_delta_squared(sample, centers, delta_squared)
        start, rule = Euclidean(centers), NoiseClustering(fuzzy, delta_squared)
        centers = converge(task.sample, start, rule, task.progress.silent(), 0.01, 10).centers
    rule, progress = NoiseClustering(fuzzy, delta_squared), task.progress.part(0.6, 1)
    solution = task.converge(task.rows, Euclidean(centers), rule, progress)
    return Fit.of(solution, plain.fuzzifier, noise_distance=float(np.sqrt(delta_squared)))


def _estimate_delta_squared(rows: Rows, centers: Floats, earlier: float) -> float:
    """A high χ² quantile of the squared distances to the nearest center.

    It is scaled by their median, among the rows within the `earlier` δ².
    """
    assignment, squares = assign_with_costs(rows, Euclidean(centers), Hard(), UNWATCHED)
    kept = squares <= max(earlier, float(squares.min()))
    labels, squares = assignment.labels[kept], squares[kept]
    overall = float(np.median(squares) or squares.mean())
    widest = max(float(np.median(squares[labels == cluster])) for cluster in np.unique(labels))
    typical = np.clip(widest, overall, LARGEST_SPREAD_RATIO * overall) or 1e-9 * rows.spread
    offsets = (rows.points()[kept] - centers[labels])[squares <= 10 * typical]
    variances = np.square(np.linalg.svd(offsets / np.sqrt(typical), compute_uv=False)) + 1e-30
    dimensions = variances.sum() ** 2 / np.square(variances).sum()
    variance = 2 / (9 * dimensions)  # in Wilson and Hilferty's approximation of χ²
    return float(typical * (1 + NOISE_QUANTILE_Z * np.sqrt(variance) / (1 - variance)) ** 3)


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    """A row whose highest membership is the noise gets no cluster; the others are renormalized."""
    rule = NoiseClustering(Fuzzy(fit.fuzzifier), fit.learned["noise_distance"] ** 2)
    assignment = assign(rows, Euclidean(fit.centers), rule, progress)
    real = assignment.memberships.sum(1)
    noise = np.maximum(1 - real, 0)
    kept = assignment.memberships.max(1) >= noise
    return replace(
        assignment,
        memberships=assignment.memberships * (kept / np.where(kept, real, 1))[:, None],
        labels=np.where(kept, assignment.labels, -1),
        outlier_scores=noise,
    )


def describe(fitted: Fitted) -> Iterator[Text]:
    typed = fitted.settings.noise_distance != AUTO
    learned = Text("taken from the rows' typical distance to their own center")
    yield Text(
        "The noise cluster lay at a distance δ = {distance} from every row, which was {origin}. "
        "Rows whose membership was highest in it were left in no cluster.",
        distance=fitted.fit.quoted("noise_distance"),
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

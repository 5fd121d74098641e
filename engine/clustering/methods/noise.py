"""FCM with a noise cluster, which lies equally far from every row (Davé)."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Text
from ...core.parameters import AUTO
from ...core.progress import UNWATCHED, Progress
from ..general_options import PositiveNumber
from ..geometry import Euclidean
from ..loop import converge
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..rows import Rows
from ..rules import Fuzzy, Hard
from .fcm import fit_fcm
from .hfcm import denoised_start

NOISE_QUANTILE_Z = 3.3  # δ leaves one row in 2,000 of a Gaussian group in the noise
LARGEST_SPREAD_RATIO = 3  # cap on the widest cluster's median d², over that of all rows
DELTA_ITERATIONS, DELTA_ROWS = 3, 4000  # for estimating δ


class NoiseRule(Fuzzy):
    """FCM's rule with one more cluster, at the distance δ from every row."""

    delta_squared: float

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        weights, costs = super().weights(self._with_noise_distance(distances))
        return weights[:-1], costs

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        """The memberships in the real clusters. The rest, up to 1, belongs to the noise."""
        memberships, costs = super().memberships(self._with_noise_distance(distances))
        return memberships[:-1], costs

    def _with_noise_distance(self, distances: Floats) -> Floats:
        return np.vstack([distances, np.full_like(distances[0], self.delta_squared)])


class NoiseFCM(Method):
    """Estimates δ and the centers in turn on a sample, and then fits all rows with that δ."""

    name = "noise"
    label = Text("FCM with a noise cluster")
    phrase = Text("fuzzy c-means with a noise cluster")
    advice = Text(
        "For round groups among stray rows: a row far from every center is in no cluster."
    )
    sources = (
        "Davé, R. N. (1991). Characterization and detection of noise in clustering. Pattern "
        "Recognition Letters 12(11), 657–664.",
    )
    has_noise = True
    parameters = (
        PositiveNumber(
            "noise_distance",
            Text("Noise distance δ"),
            Text(
                "A row farther than this from every center is noise, in prepared units. Lower it "
                "to call more rows noise."
            ),
            AUTO,
            maximum=1e15,
        ),
    )

    def fit(self, task: Task) -> Fit:
        plain, typed = fit_fcm(task.during(0, 0.3)), task.settings.noise_distance
        sample = task.rows.sample(DELTA_ROWS, 0)
        start = Euclidean(denoised_start(task.during(0.3, 0.6), plain)[0])
        rule = NoiseRule(plain.fuzzifier, np.inf if typed == AUTO else typed**2)
        for _ in range(DELTA_ITERATIONS if typed == AUTO else 0):
            rule = NoiseRule(plain.fuzzifier, _delta_squared(sample, start, rule.delta_squared))
            start = converge(task.sample, start, rule, task.progress.silent(), 0.01, 10).geometry
        solution = task.converge(task.rows, start, rule, task.progress.part(0.6, 1))
        return Fit.of(solution, plain.fuzzifier, noise_distance=float(np.sqrt(rule.delta_squared)))

    def assign(self, fit: Fit, rows: Rows, progress: Progress) -> Assignment:
        """A row that belongs most to the noise gets no cluster; the others are renormalized."""
        rule = NoiseRule(fit.fuzzifier, fit.learned["noise_distance"] ** 2)
        raw = assign(rows, self.geometry(fit), rule, progress)[0]
        real = raw.memberships.sum(1)
        noise = np.maximum(1 - real, 0)
        kept = raw.memberships.max(1) >= noise
        memberships = raw.memberships * (kept / np.where(kept, real, 1))[:, None]
        labels = np.where(kept, raw.labels, -1)
        return Assignment(memberships, labels, raw.objective, outlier_scores=noise)

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        typed = fitted.settings.noise_distance != AUTO
        learned = Text("taken from the rows' typical distance to their own center")
        yield Text(
            "The noise cluster lay at a distance δ = {distance} from every row, which was "
            "{origin}. Rows whose membership was highest in it were left in no cluster.",
            distance=fitted.fit.quoted("noise_distance"),
            origin=Text("set by the analyst") if typed else learned,
        )


def _delta_squared(rows: Rows, geometry: Euclidean, earlier: float) -> float:
    """Estimate δ² as a high χ² quantile of the squared distances to the nearest center.

    It is scaled by their median, among the rows within the `earlier` δ².
    """
    assignment, squares = assign(rows, geometry, Hard(), UNWATCHED)
    kept = squares <= max(earlier, float(squares.min()))
    labels, squares = assignment.labels[kept], squares[kept]
    overall = float(np.median(squares) or squares.mean())
    widest = max(float(np.median(squares[labels == cluster])) for cluster in np.unique(labels))
    typical = np.clip(widest, overall, LARGEST_SPREAD_RATIO * overall) or 1e-9 * rows.spread
    offsets = (rows.points()[kept] - geometry.centers[labels])[squares <= 10 * typical]
    variances = np.square(np.linalg.svd(offsets / np.sqrt(typical), compute_uv=False)) + 1e-30
    dimensions = variances.sum() ** 2 / np.square(variances).sum()
    variance = 2 / (9 * dimensions)  # in Wilson and Hilferty's approximation of χ²
    return float(typical * (1 + NOISE_QUANTILE_Z * np.sqrt(variance) / (1 - variance)) ** 3)

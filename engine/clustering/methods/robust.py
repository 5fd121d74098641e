"""Two methods that resist noise, HFCM and Davé's noise cluster, and the start that they share."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Bools, Floats
from ...core.messages import Text
from ...core.parameters import AUTO
from ...core.progress import UNWATCHED, Progress
from ..general_options import PositiveNumber
from ..geometry import Euclidean, nearest_centers
from ..likelihood import FEW_STRAYS, Likelihood
from ..loop import converge
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..neighbors import kth_distances
from ..rows import Rows
from ..rules import Fuzzy, Hard
from .fcm import fit_fcm
from .kfcm import WIDTH, ZHANG_CHEN, Gaussian, KernelFCM, tune_gaussian

NOISE_QUANTILE_Z = 3.3  # δ leaves one row in 2,000 of a Gaussian group in the noise
LARGEST_SPREAD_RATIO = 3  # cap on the widest cluster's median d², over that of all rows
DELTA_ITERATIONS, DELTA_ROWS = 3, 4000  # for estimating δ
COST_OFFSET = 0.1  # of the mean cost; keeps the weight of a row on a center finite
DENSE_SHARE = 0.7  # of the rows, taken as free of noise for the first fit
MOST_LOSS = 0.5  # of log-likelihood for each row that is called noise


class RowWeighted(Fuzzy):
    """HFCM's rule: a row counts in the centers by w^−q, with w = (D + offset)^(1/(q+1)).

    D = Σ u^m d² is the row's cost. Σw is monotonic in the published Σ (D + offset)/w^q, and serves
    as the objective.
    """

    exponent: float  # q
    offset: float

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        weights, costs = super().weights(distances)
        outlyingness = (costs + self.offset) ** (1 / (self.exponent + 1))  # w
        weights *= outlyingness / (costs + self.offset)
        return weights, outlyingness

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        memberships, costs = super().memberships(distances)
        return memberships, (costs + self.offset) ** (1 / (self.exponent + 1))


class HFCM(KernelFCM):
    """Wang's kernel FCM, started from FCM on the rows that are no noise."""

    name = "hfcm"
    label = Text("Noise-resistant kernel FCM (HFCM)")
    phrase = Text("kernel fuzzy c-means with row weights (HFCM)")
    advice = Text(
        "For tables with much noise: it discounts stray rows, and scores each as an outlier."
    )
    sources = (
        "王亮, 王士同. 动态权值混合C-均值模糊核聚类算法. 2011, 28(8): 2852-2855.",
        ZHANG_CHEN,
    )
    parameters = (
        WIDTH,
        PositiveNumber(
            "weight_exponent",
            Text("Weight exponent q"),
            Text(
                "How strongly rows far from every center are discounted. "
                "There is seldom a need to change it."
            ),
            10.0,
            maximum=100,
            advanced=True,
        ),
    )

    def fit(self, task: Task) -> Fit:
        plain, sample = fit_fcm(task.during(0, 0.3)), task.sample

        def rule_for(geometry: Gaussian, widening: float) -> RowWeighted:
            costs = assign(sample, geometry, Fuzzy(plain.fuzzifier), UNWATCHED)[1]
            offset = COST_OFFSET * widening * float(np.average(costs, weights=sample.weights))
            return RowWeighted(plain.fuzzifier, task.settings.weight_exponent, max(offset, 1e-9))

        start, signal = _denoised_start(task.during(0.3, 0.4), plain)
        geometry, rule = tune_gaussian(task.during(0.4, 0.7), start, rule_for, signal)
        solution = task.converge(task.rows, geometry, rule, task.progress.part(0.7, 1))
        fit = plain.refined(solution, width=geometry.width, exponent=rule.exponent)
        mean_weight = solution.objective / float(task.rows.weights_or_ones.sum())
        return fit.adding(cushion=rule.offset, mean_weight=mean_weight)

    def assign(self, fit: Fit, rows: Rows, progress: Progress) -> Assignment:
        rule = RowWeighted(fit.fuzzifier, fit.learned["exponent"], fit.learned["cushion"])
        assignment, outlyingness = assign(rows, self.geometry(fit), rule, progress)
        return replace(assignment, outlier_scores=outlyingness / fit.learned["mean_weight"])

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        yield from super().describe(fitted)
        yield Text(
            "Rows far from every center were discounted by row weights with the exponent q = {q}.",
            q=fitted.fit.quoted("exponent"),
        )


def _denoised_start(task: Task, plain: Fit) -> tuple[Floats, Bools]:
    """FCM's centers for the sample without its noise, and a mask of the rows that were kept.

    A center of the `plain` fit may sit in the noise, so a fit to the densest rows identifies it.
    """
    rows, unchanged = task.sample, (plain.centers, np.ones(len(task.sample), bool))
    if task.start is not None or len(rows) < 5 * task.clusters:
        return unchanged

    def centers_of(kept: Bools) -> Floats:
        part = replace(task, rows=rows.take(np.flatnonzero(kept)))
        return part.try_starts(Fuzzy(plain.fuzzifier))[0].centers

    reference, likelihood = rows.sample(1000, task.settings.seed).points(), Likelihood(rows)
    radii = kth_distances(reference, rows.points(), min(11, len(rows) // 4))
    dense = radii <= np.quantile(radii, DENSE_SHARE) + 1e-6 * np.sqrt(rows.spread)
    noise = likelihood.noise(nearest_centers(rows, centers_of(dense)), dense)
    if not noise.any():
        return unchanged
    centers = centers_of(~noise)
    loss = likelihood.score_centers(plain.centers) - likelihood.score_centers(centers)
    is_accepted = noise.sum() <= FEW_STRAYS or loss < MOST_LOSS * noise.mean()
    return (centers, ~noise) if is_accepted else unchanged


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
        start = Euclidean(_denoised_start(task.during(0.3, 0.6), plain)[0])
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

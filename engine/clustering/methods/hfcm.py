"""Gaussian kernel FCM with a weight for each row, so that noise counts for little."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Bools, Floats
from ...core.messages import Text
from ...core.progress import UNWATCHED, Progress
from ..general_options import PositiveNumber
from ..geometry import nearest_centers
from ..likelihood import FEW_STRAYS, Likelihood
from ..method import Assignment, Fit, Fitted, Task, assign
from ..neighbors import kth_distances
from ..rows import Rows
from ..rules import Fuzzy
from .fcm import fit_fcm
from .kfcm import WIDTH, ZHANG_CHEN, Gaussian, KernelFCM, tune_gaussian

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
        outlyingness = self._outlyingness(costs)
        weights *= outlyingness / (costs + self.offset)
        return weights, outlyingness

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        memberships, costs = super().memberships(distances)
        return memberships, self._outlyingness(costs)

    def _outlyingness(self, costs: Floats) -> Floats:
        """Each row's w."""
        return np.exp(np.log(costs + self.offset) / (self.exponent + 1))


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

        start, signal = denoised_start(task.during(0.3, 0.4), plain)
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


def denoised_start(task: Task, plain: Fit) -> tuple[Floats, Bools]:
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

"""Gaussian kernel FCM with a weight for each row, so that noise counts for little."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Bools, Floats
from ...core.frozen import Frozen
from ...core.messages import Text
from ...core.parameters import Number
from ...core.progress import UNWATCHED, Progress
from ..geometry import nearest_centers
from ..guard import guarded_kernel
from ..kernels import Gaussian
from ..likelihood import FEW_STRAYS, Judge
from ..method import Assignment, Fit, Fitted, Method, Task, assign_with_costs
from ..neighbors import kth_distances
from ..rows import Rows
from ..rules import Fuzzy
from . import fcm, kfcm

COST_OFFSET = 0.1  # of the mean cost; keeps the weight of a row on a center finite
DENSE_SHARE = 0.7  # of the rows, taken as free of noise for the first fit
MOST_LOSS = 0.5  # of log-likelihood for each row that is called noise


class RowWeighted(Frozen):
    """HFCM's rule: a row counts in the centers by w^−q, with w = (D + offset)^(1/(q+1)).

    D = Σ u^m d² is the row's cost. Σw is monotonic in the published Σ (D + offset)/w^q, and serves
    as the objective.
    """

    fuzzy: Fuzzy
    exponent: float  # q
    offset: float

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        pulls, costs = self.fuzzy.weights(distances)
        weights = self._weights(costs)
        pulls *= weights / (costs + self.offset)
        return pulls, weights

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        memberships, costs = self.fuzzy.memberships(distances)
        return memberships, self._weights(costs)

    def _weights(self, costs: Floats) -> Floats:
        return np.exp(np.log(costs + self.offset) / (self.exponent + 1))


def fit(task: Task) -> Fit:
    plain = fcm.fit(task.during(0, 0.3))
    fuzzy, sample = Fuzzy(plain.fuzzifier), task.sample

    def rule_for(geometry: Gaussian, widening: float) -> RowWeighted:
        costs = assign_with_costs(sample, geometry, fuzzy, UNWATCHED)[1]
        offset = COST_OFFSET * widening * float(np.average(costs, weights=sample.weights))
        return RowWeighted(fuzzy, task.settings.weight_exponent, max(offset, 1e-9))

    start, signal = denoised_start(task.during(0.3, 0.4), plain)
    geometry, rule = guarded_kernel(task.during(0.4, 0.7), start, rule_for, signal)
    solution = task.converge(task.rows, geometry, rule, task.progress.part(0.7, 1))
    total = len(task.rows) if task.rows.weights is None else float(task.rows.weights.sum())
    return plain.refined(
        solution,
        width=geometry.width,
        exponent=rule.exponent,
        cushion=rule.offset,
        mean_weight=solution.objective / total,
    )


def denoised_start(task: Task, plain: Fit) -> tuple[Floats, Bools]:
    """FCM's centers for the sample without its noise, and a mask of the rows that were kept.

    A center of the `plain` fit may sit in the noise, so a fit to the densest rows identifies it.
    """
    rows = task.sample
    if task.start is not None or len(rows) < 5 * task.clusters:
        return plain.centers, np.ones(len(rows), bool)

    def centers_of(kept: Bools) -> Floats:
        part = replace(task, rows=rows.take(np.flatnonzero(kept)))
        return part.try_starts(Fuzzy(plain.fuzzifier))[0].centers

    def loss(centers: Floats) -> float:
        before, after = (judge.score(nearest_centers(rows, v)) for v in (plain.centers, centers))
        return before - after

    reference = rows.sample(1000, task.settings.seed).points()
    radii = kth_distances(reference, rows.points(), min(11, len(rows) // 4))
    dense = radii <= np.quantile(radii, DENSE_SHARE) + 1e-6 * np.sqrt(rows.spread)
    judge = Judge(rows)
    signal = ~judge.noise(nearest_centers(rows, centers_of(dense)), dense)
    if not signal.all():
        centers = centers_of(signal)
        if (~signal).sum() <= FEW_STRAYS or loss(centers) < MOST_LOSS * np.mean(~signal):
            return centers, signal
    return plain.centers, np.ones(len(rows), bool)


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    learned = fit.learned
    rule = RowWeighted(Fuzzy(fit.fuzzifier), learned["exponent"], learned["cushion"])
    assignment, weights = assign_with_costs(
        rows, Gaussian(fit.centers, learned["width"]), rule, progress
    )
    return replace(assignment, outlier_scores=weights / learned["mean_weight"])


def describe(fitted: Fitted) -> Iterator[Text]:
    yield from kfcm.describe_gaussian(fitted)
    yield Text(
        "Rows far from every center were discounted by row weights with the exponent q = {q}.",
        q=fitted.fit.quoted("exponent"),
    )


HFCM = Method(
    name="hfcm",
    label=Text("Noise-resistant kernel FCM (HFCM)"),
    phrase=Text("kernel fuzzy c-means with row weights (HFCM)"),
    advice=Text(
        "For tables with much noise: it discounts stray rows, and scores each as an outlier."
    ),
    sources=(
        "王亮, 王士同. 动态权值混合C-均值模糊核聚类算法. 2011, 28(8): 2852-2855.",
        kfcm.ZHANG_CHEN,
    ),
    fit=fit,
    assign=assign_rows,
    describe=describe,
    parameters=(
        kfcm.WIDTH,
        Number(
            "weight_exponent",
            Text("Weight exponent q"),
            Text(
                "How strongly rows far from every center are discounted. "
                "There is seldom a need to change it."
            ),
            10.0,
            minimum=0,
            above=True,
            maximum=100,
            advanced=True,
        ),
    ),
)

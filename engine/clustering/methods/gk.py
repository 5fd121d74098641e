"""Gustafson-Kessel: each cluster measures distance by its own covariance."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.messages import Text
from ...core.parameters import AUTO
from ...core.progress import Progress
from ...core.statistics import WORST_CONDITION
from ...preparation.steps.rotation import require_few_axes
from ..geometry import Euclidean, Sums, nearest_centers
from ..likelihood import Judge
from ..loop import converge
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..rows import Block, Rows
from ..rules import Fuzzy, Rule, at_least
from . import fcm

SHRINKAGE = 0.01  # toward the pooled covariance
MOST_FEATURES = 300
MOST_HALVINGS = 4  # of m − 1
LIKELIHOOD_TOLERANCE = 0.02  # of log-likelihood per row


class AdaptiveNorm(Euclidean):
    """Gustafson and Kessel's distance, d² = (x − v)ᵀ det(F)^(1/p) F⁻¹ (x − v)."""

    shapes: Floats  # each cluster's fuzzy covariance F, scaled to trace 1

    needs_double = True
    jitter = 1e-5  # shrinkage leaves the steps slightly off the objective's own minimum

    def state(self, radius: float) -> Floats:
        return np.append(super().state(radius), self.shapes)

    def at(self, state: Floats, radius: float) -> Self:
        centers, shapes = np.split(state, [self.centers.size])
        return replace(super().at(centers, radius), shapes=shapes.reshape(self.shapes.shape))

    @cached_property
    def _whiteners(self) -> Floats:
        variances, axes = np.linalg.eigh(self.shapes)
        variances = np.maximum(variances, np.abs(variances).max(1, keepdims=True) / WORST_CONDITION)
        variances /= np.exp(np.log(variances).mean(1, keepdims=True))
        return np.swapaxes(axes / np.sqrt(variances)[:, None], 1, 2)

    def distances(self, block: Block) -> Floats:
        distances = np.empty((len(self.centers), len(block.squares)))
        offsets, whitened = np.empty((2, *block.points.shape))
        for center, whitener, line in zip(self.centers, self._whiteners, distances, strict=True):
            np.subtract(block.points, center[:, None], out=offsets)
            np.matmul(whitener, offsets, out=whitened)
            np.einsum("ij,ij->j", whitened, whitened, out=line)
        return distances

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        pulls, costs = rule.weights(at_least(self.distances(block), block.least))
        objective, moments = self.add_up(block, pulls, costs)
        scatters, offsets = np.empty_like(self.shapes), np.empty_like(block.points)
        for center, root, scatter in zip(self.centers, np.sqrt(pulls), scatters, strict=True):
            np.subtract(block.points, center[:, None], out=offsets)
            offsets *= root
            np.matmul(offsets, offsets.T, out=scatter)
        return objective, moments, scatters

    def moved(self, moments: Floats, *more: Floats) -> Self:
        scatters, masses = more[0], np.maximum(moments[:, -2], 1e-300)
        pooled = scatters.sum(0) / masses.sum()
        shapes = (1 - SHRINKAGE) * scatters / masses[:, None, None] + SHRINKAGE * pooled
        # A tiny ridge makes a cluster of identical rows spherical, instead of singular.
        shapes += (1e-20 * np.square(self.centers).min() + 1e-290) * np.eye(len(pooled))
        shapes /= np.trace(shapes, axis1=1, axis2=2)[:, None, None]
        return replace(super().moved(moments), shapes=shapes)


def fit(task: Task) -> Fit:
    require_few_axes(task.rows.x, MOST_FEATURES, GK.label)
    plain, width = fcm.fit(task.during(0, 0.2)), task.rows.width
    spherical = np.tile(np.eye(width) / width, (task.clusters, 1, 1))
    start, fuzzifier = AdaptiveNorm(plain.centers, spherical), plain.fuzzifier
    sample, judge = task.sample, Judge(task.sample)
    least_likelihood = judge.score(nearest_centers(sample, plain.centers)) - LIKELIHOOD_TOLERANCE

    def is_worse_than_fcm(geometry: AdaptiveNorm) -> bool:
        labels = assign(sample, geometry, Fuzzy(fuzzifier), task.progress).labels
        return judge.score(labels) < least_likelihood

    # With many features, the shapes stretch toward other clusters until the centers merge. So an
    # automatic fuzzifier is lowered until the clusters explain the rows as well as FCM's do.
    for halvings, part in task.progress.part(0.2, 1).each(range(MOST_HALVINGS + 1)):
        is_final = task.settings.fuzzifier != AUTO or halvings == MOST_HALVINGS
        rule, trial = Fuzzy(fuzzifier), start
        if sample is not task.rows and not is_final:
            trial = converge(sample, start, rule, part.silent(), 1e-4, 100).geometry
        if trial is start or not is_worse_than_fcm(trial):
            solution = task.converge_via_sample(trial, rule, part)
            if is_final or not is_worse_than_fcm(solution.geometry):
                break
        fuzzifier = fcm.lowered(fuzzifier, 0.5)
    return replace(plain, fuzzifier=fuzzifier).refined(solution, shapes=solution.geometry.shapes)


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    return assign(
        rows, AdaptiveNorm(fit.centers, fit.learned["shapes"]), Fuzzy(fit.fuzzifier), progress
    )


def describe(fitted: Fitted) -> Iterator[Text]:
    yield Text(
        "Starting from fuzzy c-means, each cluster measured distance by its own fuzzy covariance, "
        "shrunk by {share:.0%} toward the pooled covariance.",
        share=SHRINKAGE,
    )


GK = Method(
    name="gk",
    label=Text("Gustafson-Kessel"),
    phrase=Text("the Gustafson-Kessel algorithm"),
    advice=Text("For long or tilted groups, when there are many more rows than features."),
    sources=(
        "Gustafson, D. E. and Kessel, W. C. (1978). Fuzzy clustering with a fuzzy covariance "
        "matrix. Proceedings of the IEEE Conference on Decision and Control, 761–766.",
    ),
    fit=fit,
    assign=assign_rows,
    learns_shapes=True,
    describe=describe,
)

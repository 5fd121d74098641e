"""Gustafson-Kessel: each cluster measures distance by its own covariance."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.messages import Text
from ...core.parameters import AUTO
from ...core.statistics import WORST_CONDITION
from ...preparation.steps.rotation import require_few_axes
from ..geometry import Euclidean, Sums
from ..likelihood import Likelihood
from ..loop import converge
from ..method import Fit, Fitted, Method, Task
from ..rows import Block
from ..rules import Fuzzy, at_least
from .fcm import fit_fcm, lowered

SHRINKAGE = 0.01  # toward the pooled covariance
MOST_FEATURES = 300
MOST_HALVINGS = 4  # of m − 1
LIKELIHOOD_TOLERANCE = 0.02  # of log-likelihood per row


class Mahalanobis(Euclidean):
    """The base of the geometries with covariances: d² = |W (x − v)|² for a whitening matrix W."""

    needs_double = True

    @cached_property
    def whiteners(self) -> Floats:
        """One for each cluster, or a single one for all."""
        raise NotImplementedError

    def distances(self, block: Block) -> Floats:
        distances = np.empty((len(self.centers), len(block.squared_norms)))
        whitened, offsets = np.empty((2, *block.by_feature.shape))
        for cluster, center in enumerate(self.centers):
            if cluster < len(self.whiteners):
                whitener = self.whiteners[cluster]
                np.matmul(whitener, block.by_feature, out=whitened)
            np.subtract(whitened, (whitener @ center)[:, None], out=offsets)
            np.einsum("ij,ij->j", offsets, offsets, out=distances[cluster])
        return distances

    def fast_distances(self, block: Block) -> Floats:
        return at_least(self.distances(block), block.floor)

    def weighted_sums(self, block: Block, weights: Floats, costs: Floats) -> Sums:
        """The usual sums, and each cluster's weighted scatter matrix about its center."""
        sums, scatters = super().weighted_sums(block, weights, costs), []
        for center, weight in zip(self.centers, weights, strict=True):
            relevant = np.flatnonzero(weight > 1e-14 * weight.max())
            used = relevant if 2 * len(relevant) < len(weight) else slice(None)
            offsets = block.by_feature[:, used] - center[:, None]
            offsets *= np.sqrt(weight[used])
            scatters.append(offsets @ offsets.T)
        return *sums, np.array(scatters)


class AdaptiveNorm(Mahalanobis):
    """Gustafson and Kessel's distance, d² = (x − v)ᵀ det(F)^(1/p) F⁻¹ (x − v)."""

    shapes: Floats  # each cluster's fuzzy covariance F, scaled to trace 1

    objective_noise = 1e-5  # shrinkage leaves the steps slightly off the objective's own minimum

    def to_vector(self, radius: float) -> Floats:
        return np.append(super().to_vector(radius), self.shapes)

    def from_vector(self, vector: Floats, radius: float) -> Self:
        centers, shapes = np.split(vector, [self.centers.size])
        shapes = shapes.reshape(self.shapes.shape)
        return replace(super().from_vector(centers, radius), shapes=shapes)

    @cached_property
    def whiteners(self) -> Floats:
        variances, axes = np.linalg.eigh(self.shapes)
        variances = np.maximum(variances, np.abs(variances).max(1, keepdims=True) / WORST_CONDITION)
        variances /= np.exp(np.log(variances).mean(1, keepdims=True))
        return (axes / np.sqrt(variances)[:, None]).mT

    def updated(self, moments: Floats, *more: Floats) -> Self:
        scatters, masses = more[0], np.maximum(moments[:, -2], 1e-300)
        pooled = scatters.sum(0) / masses.sum()
        shapes = (1 - SHRINKAGE) * scatters / masses[:, None, None] + SHRINKAGE * pooled
        # A tiny ridge makes a cluster of identical rows spherical, instead of singular.
        shapes += (1e-20 * np.square(self.centers).min() + 1e-290) * np.eye(len(pooled))
        shapes /= np.trace(shapes, axis1=1, axis2=2)[:, None, None]
        return replace(super().updated(moments), shapes=shapes)


class GustafsonKessel(Method):
    """The adaptive norm, started from FCM's centers and spherical shapes."""

    name = "gk"
    label = Text("Gustafson-Kessel")
    phrase = Text("the Gustafson-Kessel algorithm")
    advice = Text("For long or tilted groups, when there are many more rows than features.")
    sources = (
        "Gustafson, D. E. and Kessel, W. C. (1978). Fuzzy clustering with a fuzzy covariance "
        "matrix. Proceedings of the IEEE Conference on Decision and Control, 761–766.",
    )
    learns_shapes = True

    def fit(self, task: Task) -> Fit:
        require_few_axes(task.rows.x, MOST_FEATURES, self.label)
        plain, width = fit_fcm(task.during(0, 0.2)), task.rows.width
        start = AdaptiveNorm(plain.centers, np.tile(np.eye(width) / width, (task.clusters, 1, 1)))
        sample, likelihood, fuzzifier = task.sample, Likelihood(task.sample), plain.fuzzifier
        least_score = likelihood.score_centers(plain.centers) - LIKELIHOOD_TOLERANCE

        def is_worse_than_fcm(geometry: AdaptiveNorm) -> bool:
            return likelihood.score(geometry.distances(sample.block()).argmin(0)) < least_score

        # With many features, the shapes stretch toward other clusters until the centers merge. So
        # an automatic fuzzifier is lowered until the clusters explain the rows as well as FCM's do.
        for halvings, part in task.progress.part(0.2, 1).each(range(MOST_HALVINGS + 1)):
            is_final = task.settings.fuzzifier != AUTO or halvings == MOST_HALVINGS
            rule, trial = Fuzzy(fuzzifier), start
            if sample is not task.rows and not is_final:
                trial = converge(sample, start, rule, part.silent(), 1e-4, 100).geometry
            if trial is start or not is_worse_than_fcm(trial):
                solution = task.converge_via_sample(trial, rule, part)
                if is_final or not is_worse_than_fcm(solution.geometry):
                    break
            fuzzifier = lowered(fuzzifier, 0.5)
        return Fit.of(solution, fuzzifier, **plain.learned, shapes=solution.geometry.shapes)

    def geometry(self, fit: Fit) -> Euclidean:
        return AdaptiveNorm(fit.centers, fit.learned["shapes"])

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        yield Text(
            "Starting from fuzzy c-means, each cluster measured distance by its own fuzzy "
            "covariance, shrunk by {share:.0%} toward the pooled covariance.",
            share=SHRINKAGE,
        )

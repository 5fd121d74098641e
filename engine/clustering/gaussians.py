"""Gaussian mixtures of a subsample, many at once. Arrays are mixtures × clusters × any more."""

from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from .batch import batches, one_hot
from .precision import SINGLE
from .rules import first_largest, safe_exp
from .subsample import Subsample

TOLERANCE = 5e-4  # the change of the mean log-likelihood in one iteration
EMPTY_BELOW = 1e-6  # rows in a cluster


def shrunk_covariances(sizes: Floats, scatters: Floats, per_cluster: bool, least: Floats) -> Floats:
    """Each cluster's covariance, or one for all, shrunk toward a simpler one where rows are few.

    The pooled covariance is shrunk toward its diagonal, and a cluster's own toward the pooled one.
    """
    width, rows = scatters.shape[-1], sizes.sum(-1)[..., None, None, None]
    shrinkage = width**2 / (rows**2 + width**2)
    covariances = scatters.sum(-3, keepdims=True) / rows
    covariances *= 1 - shrinkage + shrinkage * np.eye(width)
    if per_cluster:
        prior = prior_strength(width)
        covariances = (scatters + prior * covariances) / (sizes + prior)[..., None, None]
    return covariances + least


def prior_strength(width: int) -> int:
    """How many rows the pooled covariance counts for in a cluster's own."""
    return width + 2


def posteriors(log_densities: Floats) -> tuple[Floats, Floats]:
    """The memberships, and each mixture's mean log-likelihood."""
    largest = log_densities.max(-2, keepdims=True)
    shares = safe_exp((log_densities - largest).astype(SINGLE))
    totals = shares.sum(-2, keepdims=True)
    shares *= 1 / totals
    return shares, (largest + np.log(totals))[..., 0, :].mean(-1)


class MixtureFitter:
    """Expectation-maximization as matrix products, with the rows' values and their products."""

    def __init__(self, subsample: Subsample) -> None:
        self._points, self._least = subsample.points, subsample.rounding
        self._values = np.vstack([self._points.T, np.ones(len(self._points))])
        self._scatter = self._points.T @ self._points

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints, Ints]:
        """The two axes of each entry in a matrix's upper triangle, and each entry's place in it."""
        first, second = np.triu_indices(len(self._scatter))
        places = np.empty(self._scatter.shape, np.intp)
        places[first, second] = places[second, first] = np.arange(len(first))
        return first, second, places

    @cached_property
    def _products(self) -> Floats:
        return self._values[self._pairs[0]] * self._values[self._pairs[1]]

    def step(self, memberships: Floats, per_cluster: bool) -> tuple[Floats, Floats]:
        """One iteration: the next memberships, and each mixture's mean log-likelihood."""
        rows = len(self._points)
        sums = _product(memberships, self._values.T)
        sizes, totals = sums[..., -1] + 1e-9, sums[..., :-1]
        centers = totals / sizes[..., None]
        if per_cluster:
            scatters = _product(memberships, self._products.T).take(self._pairs[2], -1)
            scatters -= totals[..., None] * centers[..., None, :]
        else:
            scatters = (self._scatter - totals.mT @ centers)[:, None]
        covariances = shrunk_covariances(sizes, scatters, per_cluster, self._least)
        precisions = np.linalg.inv(covariances)

        # A log-density is a constant, a linear term and a quadratic one.
        slopes = (
            (precisions @ centers[..., None])[..., 0] if per_cluster else centers @ precisions[:, 0]
        )
        constants = (
            np.log(sizes / rows)
            - (np.linalg.slogdet(covariances)[1] + np.vecdot(slopes, centers)) / 2
        )
        constants[sizes < EMPTY_BELOW] = -1e30
        log_densities = _product(np.concatenate([slopes, constants[..., None]], 2), self._values)
        if per_cluster:
            first, second, _ = self._pairs
            halves = np.where(first == second, 0.5, 1)
            log_densities -= _product(precisions[..., first, second] * halves, self._products)
            return posteriors(log_densities)
        # All clusters share the quadratic term, so only its mean matters, for the likelihood.
        memberships, likelihoods = posteriors(log_densities)
        return memberships, likelihoods - (precisions * self._scatter).sum((1, 2, 3)) / (2 * rows)

    def converge(
        self, memberships: Floats, per_cluster: bool, max_iter: int, progress: Progress
    ) -> tuple[Floats, Floats]:
        """Repeat `step` for each mixture until its likelihood settles."""
        memberships, moving = memberships.copy(), np.arange(len(memberships))
        likelihoods = np.full(len(memberships), -np.inf)
        for _ in range(max_iter):
            progress.check()
            before = likelihoods[moving]
            memberships[moving], likelihoods[moving] = self.step(memberships[moving], per_cluster)
            if not len(moving := moving[np.abs(likelihoods[moving] - before) > TOLERANCE]):
                break
        return memberships, likelihoods

    def refine(self, labels: Ints, per_cluster: bool, max_iter: int, progress: Progress) -> Ints:
        """The labels of the mixtures that grow from partitions, given by rising cluster count."""
        counts, refined = labels.max(1) + 1, np.empty_like(labels)
        for batch in batches(counts, len(self._points)):
            starts = one_hot(labels[batch], int(counts[batch].max()))
            refined[batch] = first_largest(
                self.converge(starts, per_cluster, max_iter, progress)[0], 1
            )
        return refined


def _product(stacked: Floats, matrix: Floats) -> Floats:
    """`stacked @ matrix` as one product, which is quicker than one for each mixture."""
    return (stacked.reshape(-1, len(matrix)) @ matrix).reshape(*stacked.shape[:2], -1)

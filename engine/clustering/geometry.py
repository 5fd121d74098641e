"""Geometries: how far rows are from the centers, and how the centers are updated."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.statistics import unit_length
from ..core.threads import in_parallel
from .rows import BLOCK_CELLS, Block, Rows
from .rules import Rule, at_least

Sums = tuple[Any, ...]  # over some rows: the objective, and then the arguments of `updated`

# For fewer clusters than fill a vector register, a product for each is faster than one for all.
REGISTER_BYTES, SEPARATE_FROM_ROWS = 32, 2000
COINCIDE_WITHIN = 0.01  # of √R


class Euclidean(Frozen, eq=False):
    """Squared Euclidean distances, with weighted means as centers. The base of all geometries."""

    centers: Floats

    can_extrapolate: ClassVar[bool] = True  # whether the loop may use Anderson acceleration
    overshoots: ClassVar[bool] = False  # whether a step may raise the objective, and need halving
    needs_double: ClassVar[bool] = False  # whether single precision is too coarse
    objective_noise: ClassVar[float] = 1e-13  # the relative rise that counts as none

    def to_vector(self, radius: float) -> Floats:
        """All that the loop updates, as one vector with lengths in units of `radius`."""
        return self.centers.ravel() / radius

    def from_vector(self, vector: Floats, radius: float) -> Self:
        return replace(self, centers=vector.reshape(self.centers.shape) * radius)

    def distances(self, block: Block) -> Floats:
        """The distances as centers × rows, to full accuracy: for the reported memberships."""
        distances, norms = self._expanded_distances(block), block.squared_norms
        # The product loses the digits of a distance that is small beside the row's own length.
        inexact = np.flatnonzero(distances.min(0) <= 1e-5 * norms)
        if len(inexact):
            by_feature = block.by_feature[:, inexact]
            size = max(BLOCK_CELLS // by_feature.size, 1)
            batches = (self.centers[k : k + size] for k in range(0, len(self.centers), size))
            exact = np.vstack([np.square(by_feature - v[..., None]).sum(1) for v in batches])
            exact[exact <= 1e-26 * norms[inexact]] = 0  # the center's own rounding
            distances[:, inexact] = exact
        return distances

    def fast_distances(self, block: Block) -> Floats:
        """The distances as centers × rows, all positive and accurate enough for the loop."""
        return at_least(self._expanded_distances(block), block.floor)

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        """One block's part of an iteration."""
        return self.weighted_sums(block, *rule.weights(self.fast_distances(block)))

    def weighted_sums(self, block: Block, weights: Floats, costs: Floats) -> Sums:
        """The objective, and each center's moments Σ weight·[x, 1, |x|²].

        The `weights` are multiplied by the rows' own, in place.
        """
        if block.row_weights is not None:
            weights *= block.row_weights
            costs = costs * block.row_weights
        objective = float(np.add.reduce(costs))
        # Not `@`, which keeps other threads waiting when its result is small.
        if len(weights) * weights.itemsize < REGISTER_BYTES and len(costs) > SEPARATE_FROM_ROWS:
            return objective, np.array([block.augmented.dot(each) for each in weights], float)
        return objective, block.augmented.dot(weights.T).T.astype(float, copy=False)

    def total(self, by_block: list[Sums]) -> Sums:
        return tuple(map(sum, zip(*by_block, strict=True)))

    def updated(self, moments: Floats, *more: Floats) -> Self:
        """The geometry after one iteration. A center without any weight stays where it is."""
        mass = moments[:, -2:-1]
        centers = np.divide(moments[:, :-2], mass, out=self.centers.copy(), where=mass > 0)
        return replace(self, centers=centers)

    def _expanded_distances(self, block: Block) -> Floats:
        """Compute −2v·x + |v|² + |x|² as one matrix product."""
        factors = np.empty((len(self.centers), len(block.augmented)), block.augmented.dtype)
        factors[:, :-2] = -2 * self.centers
        factors[:, -2] = np.vecdot(self.centers, self.centers)
        factors[:, -1] = 1
        return factors @ block.augmented


Geometry = TypeVar("Geometry", bound=Euclidean)


class Manhattan(Euclidean):
    """Distances Σ|x − v|, not squared, with weighted medians as centers."""

    rows: Rows | None = None  # needed only to update the centers
    orders: Sequence[Ints] = ()  # for each feature, the rows from the lowest to the highest

    can_extrapolate, needs_double = False, True  # medians move in jumps

    def distances(self, block: Block) -> Floats:
        return np.array([np.abs(block.by_feature - v[:, None]).sum(0) for v in self.centers])

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        """A median needs every row's weight, so these stand in the place of the moments."""
        weights, costs = rule.weights(at_least(self.distances(block), np.sqrt(block.floor)))
        row_weights = 1 if block.row_weights is None else block.row_weights
        return (costs * row_weights).sum(), weights * row_weights

    def total(self, by_block: list[Sums]) -> Sums:
        objectives, weights = zip(*by_block, strict=True)
        return np.sum(objectives), np.hstack(weights)

    def updated(self, moments: Floats, *more: Floats) -> Self:
        def median_rows(order: Ints) -> list[int]:
            cumulated = (weights[order].cumsum() for weights in moments)
            return [order[np.searchsorted(sums, sums[-1] / 2)] for sums in cumulated]

        assert self.rows
        chosen = np.transpose(in_parallel(median_rows, self.orders))
        return replace(self, centers=np.take_along_axis(self.rows.x, chosen, 0) - self.rows.origin)


class Spherical(Euclidean):
    """The cosine distance: rows and centers have length 1, so that d² = 2 (1 − cosine)."""

    zero: Floats | float  # the middle of the sphere, in the rows' coordinates

    can_extrapolate = False  # that would leave the sphere

    def updated(self, moments: Floats, *more: Floats) -> Self:
        means = super().updated(moments).centers
        return replace(self, centers=unit_length(means - self.zero) + self.zero)


def nearest_centers(rows: Rows, centers: Floats) -> Ints:
    geometry = Euclidean(centers)
    return np.concatenate([geometry.distances(block).argmin(0) for block in rows.blocks])


def separations(centers: Floats) -> Floats:
    """The distances between centers, with infinity on the diagonal."""
    offsets = (centers - center for center in centers)
    between = np.sqrt([np.vecdot(offset, offset) for offset in offsets])
    np.fill_diagonal(between, np.inf)
    return between


def coinciding(centers: Floats, spread: float) -> list[list[int]]:
    """The pairs of centers that are practically the same."""
    return np.argwhere(np.triu(separations(centers) < COINCIDE_WITHIN * np.sqrt(spread))).tolist()

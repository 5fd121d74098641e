"""The Euclidean geometry, on which the others build."""

from functools import cached_property
from threading import local
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from .rows import BLOCK_CELLS, Block, Rows
from .rules import Rule, at_least

# A block's share of the objective, followed by whatever the geometry adds up over the rows.
Sums = tuple[Any, ...]  # the objective, and then arrays

# A matrix product wastes the processor's registers on a few long lines, so those go one by one.
REGISTER_BYTES, LONG_LINE = 32, 2000

_thread = local()


class Euclidean(Frozen, eq=False):
    """A geometry says how far rows are from its centers, and where the centers move next."""

    centers: Floats

    descends: ClassVar[bool] = True  # its steps lower one fixed objective, so leaps can be checked
    overshoots: ClassVar[bool] = False  # a step may raise the objective, and is then halved
    needs_double: ClassVar[bool] = False  # single precision will not do
    jitter: ClassVar[float] = 1e-13  # the relative rise of the objective that counts as none

    def state(self, radius: float) -> Floats:
        """All that the loop moves, as one vector free of units."""
        return self.centers.ravel() / radius

    def at(self, state: Floats, radius: float) -> Self:
        return replace(self, centers=state.reshape(self.centers.shape) * radius)

    def distances(self, block: Block) -> Floats:
        """Centers × rows, to full accuracy: for the reported memberships."""
        distances = self._factors @ block.augmented
        # The product loses the digits of a distance that is small beside the row's own length.
        blurred = np.flatnonzero(distances.min(0) <= 1e-5 * block.squares)
        if len(blurred):
            points = block.points[:, blurred]
            step = max(BLOCK_CELLS // points.size, 1)
            some = (self.centers[k : k + step, :, None] for k in range(0, len(self.centers), step))
            direct = np.vstack([np.square(points - centers).sum(1) for centers in some])
            direct[direct <= 1e-26 * block.squares[blurred]] = 0  # the center's own rounding
            distances[:, blurred] = direct
        return distances

    def fast_distances(self, block: Block) -> Floats:
        """Centers × rows, positive, in an array that this thread's next call overwrites."""
        factors = self._factors.astype(block.augmented.dtype, copy=False)
        scratch = _scratch(len(factors), block.augmented)
        return at_least(np.matmul(factors, block.augmented, out=scratch), block.least)

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        return self.add_up(block, *rule.weights(self.fast_distances(block)))

    def add_up(self, block: Block, pulls: Floats, costs: Floats) -> Sums:
        """The objective, and for each center Σ pull·[x, 1, |x|²]. Weights the pulls in place."""
        if block.weights is not None:
            pulls *= block.weights
            costs = costs * block.weights
        # Not `@`, which keeps other threads waiting when its result is small.
        if len(pulls) * pulls.itemsize < REGISTER_BYTES and len(costs) > LONG_LINE:
            return costs.sum(), np.array([np.dot(block.augmented, pull) for pull in pulls])
        return costs.sum(), np.dot(block.augmented, pulls.T).T

    def total(self, gathered: list[Sums]) -> Sums:
        """Of all blocks."""
        return tuple(np.sum(part, axis=0, dtype=float) for part in zip(*gathered, strict=True))

    def moved(self, moments: Floats, *more: Floats) -> Self:
        mass = moments[:, -2:-1]
        centers = np.divide(moments[:, :-2], mass, out=self.centers.copy(), where=mass > 0)
        return replace(self, centers=centers)

    @cached_property
    def _factors(self) -> Floats:
        factors = np.empty((len(self.centers), self.centers.shape[1] + 2))
        factors[:, :-2] = -2 * self.centers
        factors[:, -2] = np.vecdot(self.centers, self.centers)
        factors[:, -1] = 1
        return factors


Geometry = TypeVar("Geometry", bound=Euclidean)


def _scratch(clusters: int, lines: Floats) -> Floats:
    size = clusters * lines.shape[1] * lines.itemsize
    if len(getattr(_thread, "scratch", ())) < size:
        _thread.scratch = np.empty(size, np.uint8)
    return np.ndarray((clusters, lines.shape[1]), lines.dtype, _thread.scratch)


def nearest_centers(rows: Rows, centers: Floats) -> Ints:
    geometry = Euclidean(centers)
    return np.concatenate([geometry.distances(b).argmin(0) for b in rows.blocks()])


def separations(centers: Floats) -> Floats:
    """The distances between centers, with infinity on the diagonal."""
    offsets = (centers - center for center in centers)
    between = np.sqrt([np.vecdot(own, own) for own in offsets])
    np.fill_diagonal(between, np.inf)
    return between


def coinciding(centers: Floats, spread: float) -> list[tuple[int, int]]:
    """The pairs of centers that are closer than 0.01·√R."""
    close = np.argwhere(separations(centers) < 0.01 * np.sqrt(spread)).tolist()
    return [(first, second) for first, second in close if first < second]

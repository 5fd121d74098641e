"""The prepared rows, centered and split into blocks for the loop."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from ..core.arrays import Floats, Ints, sample_indices
from ..core.frozen import Frozen
from ..core.statistics import median, medians
from ..core.threads import in_parallel
from .precision import DOUBLE, distance_dtype, loop_dtype

BLOCK_ROWS = 35_000  # with fewer, threads spend their time passing the interpreter around
BLOCK_CELLS = 1 << 20
PROBE_ROWS = 2048  # enough to estimate a median
SORTED_UP_TO = 100  # rows
ALL = slice(None)


class Block(Frozen, eq=False):
    """Some rows as the columns [x, 1, |x|²] of one matrix.

    One product with [−2v, |v|², 1] then gives their squared distances to the centers v.
    """

    augmented: Floats
    by_feature: Floats  # the x in it
    squared_norms: Floats  # the |x|² in it
    row_weights: Floats | None
    floor: float  # the smallest squared distance that the loop tells from zero


class Rows(Frozen, eq=False):
    """The rows to cluster, in the coordinates (x − origin) · stretch, which all methods use."""

    x: Floats
    weights: Floats | None
    origin: Floats
    stretch: Floats | None = None
    keys: Callable[[], Ints] | None = None  # gives each row's hash, for a table's own rows

    @classmethod
    def centered(cls, x: Floats, weights: Floats | None = None) -> "Rows":
        """Center on the median, so that neither a large offset nor an outlier costs digits."""
        return cls(x, weights, medians(x.T[:, sample_indices(len(x), PROBE_ROWS, 0)]))

    @classmethod
    def of(cls, points: Floats, weights: Floats | None = None) -> "Rows":
        """Wrap points that are already in the coordinates of other `Rows`."""
        return cls(points, weights, np.zeros(points.shape[1]))

    def __len__(self) -> int:
        return len(self.x)

    @property
    def width(self) -> int:
        return self.x.shape[1]

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def points(self, which: Ints | slice = ALL) -> Floats:
        """The coordinates of some rows, as rows × features."""
        points = self.x[which] - self.origin
        return points if self.stretch is None else points * self.stretch

    def take(self, which: Ints) -> "Rows":
        return Rows.of(self.points(which), None if self.weights is None else self.weights[which])

    def sorted_if_few(self) -> "Rows":
        """Sort a small table by its values, since there the order of rows sways random starts."""
        if len(self) > max(SORTED_UP_TO, self.width):
            return self
        points = self.points() / np.sqrt(self.spread)
        keys = points[:, 0], points.sum(1), np.vecdot(points, points)
        return self.take(np.lexsort(np.round(keys, 9)))

    def shuffled(self) -> Ints:
        """A random permutation of the rows. With `keys`, it does not depend on their order."""
        if self.keys:
            return self.keys().argsort()
        return np.random.default_rng(0).permutation(len(self))

    def sample(self, size: int, seed: int) -> "Rows":
        """A uniform random sample of at most `size` rows."""
        return self if len(self) <= size else self.take(sample_indices(len(self), size, seed))

    @cached_property
    def spread(self) -> float:
        """R: the median squared distance from the origin, or the variance where that is 0."""
        probe = self.points(sample_indices(len(self), PROBE_ROWS, 0))
        return median(np.einsum("ij,ij->i", probe, probe)) or self.variance or 1.0

    @cached_property
    def variance(self) -> float:
        """The sum of the features' variances."""
        return float(self.points().var(0).sum())

    @cached_property
    def spans(self) -> list[slice]:
        """The rows of each block: one block, or an even number, whatever the number of threads."""
        most = min(BLOCK_ROWS, max(BLOCK_CELLS // self.width, 256))
        count = 1 if 2 * len(self) <= most else 2 * math.ceil(len(self) / most / 2)
        size = math.ceil(len(self) / count)
        return [slice(start, start + size) for start in range(0, len(self), size)]

    def block(self, span: slice = ALL, dtype: DTypeLike = DOUBLE, floor: float = 0) -> Block:
        """A new block of some rows."""
        augmented = np.empty((self.width + 2, len(self.x[span])), dtype)
        by_feature, augmented[-2] = augmented[:-2], 1
        with np.errstate(over="ignore"):  # `fast_blocks` looks out for it
            np.subtract(self.x[span].T, self.origin[:, None], out=by_feature, casting="same_kind")
            if self.stretch is not None:
                by_feature *= self.stretch[:, None]
            norms = np.einsum("ij,ij->j", by_feature, by_feature, out=augmented[-1])
        weights = None if self.weights is None else self.weights[span].astype(dtype)
        return Block(augmented, by_feature, norms, weights, floor)

    @cached_property
    def blocks(self) -> list[Block]:
        """All the blocks in double precision, kept for the next iteration."""
        return self._all_blocks(DOUBLE)

    @cached_property
    def fast_blocks(self) -> list[Block]:
        """All the blocks, in single precision if that pays and is safe for these rows."""
        if (dtype := loop_dtype(len(self), self.weights)) != DOUBLE:
            blocks = self._all_blocks(dtype)
            largest = max(float(block.squared_norms.max()) for block in blocks)
            if distance_dtype(self.spread, largest, checked=True) == dtype:
                return blocks
        return self.blocks

    def _all_blocks(self, dtype: np.dtype) -> list[Block]:
        floor = self.spread * float(np.finfo(dtype).eps) ** 2
        return in_parallel(lambda span: self.block(span, dtype, floor), self.spans)

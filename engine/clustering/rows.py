"""The prepared rows, centered and laid out for the loop."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints, sample_indices
from ..core.frozen import Frozen
from ..core.statistics import median, medians
from ..core.threads import in_parallel

BLOCK_ROWS = 35_000  # with fewer, threads spend their time passing the interpreter around
BLOCK_CELLS = 1 << 20
PROBE_ROWS = 2048
FEW_ROWS = 100


class Block(Frozen, eq=False):
    """Some rows, transposed, above two more lines: 1 and |x|².

    One product with [−2v, |v|², 1] then gives their squared distances to the centers v.
    """

    augmented: Floats
    weights: Floats | None
    least: float  # the smallest squared distance that the loop tells from zero

    @property
    def points(self) -> Floats:
        return self.augmented[:-2]

    @property
    def squares(self) -> Floats:
        return self.augmented[-1]


class Rows(Frozen, eq=False):
    """The rows (x − origin) · stretch. Methods see only these coordinates."""

    x: Floats
    weights: Floats | None
    origin: Floats
    stretch: Floats | None = None
    keys: Callable[[], Ints] | None = None  # gives each row's hash, for a table's own rows

    @classmethod
    def centered(cls, x: Floats, weights: Floats | None = None) -> "Rows":
        """About a median, so that neither a large offset nor an outlier costs digits."""
        return cls(x, weights, medians(x.T[:, sample_indices(len(x), PROBE_ROWS, 0)]))

    @classmethod
    def of(cls, points: Floats, weights: Floats | None = None) -> "Rows":
        """Points that are already in the coordinates of other `Rows`."""
        return cls(points, weights, np.zeros(points.shape[1]))

    def __len__(self) -> int:
        return len(self.x)

    @property
    def width(self) -> int:
        return self.x.shape[1]

    def points(self, which: Ints | slice = slice(None)) -> Floats:
        points = self.x[which] - self.origin
        return points if self.stretch is None else points * self.stretch

    def take(self, which: Ints) -> "Rows":
        return Rows.of(self.points(which), None if self.weights is None else self.weights[which])

    def sorted_if_few(self) -> "Rows":
        """Among few rows, which ones are drawn decides the result. The table's order must not."""
        if len(self) > max(FEW_ROWS, self.width):
            return self
        points = self.points() / np.sqrt(self.spread)
        keys = points[:, 0], points.sum(1), np.einsum("ij,ij->i", points, points)
        return self.take(np.lexsort(np.round(keys, 9)))

    def shuffled(self) -> Ints:
        """The rows' places in a random order, which does not depend on the table's."""
        return (
            self.keys().argsort() if self.keys else np.random.default_rng(0).permutation(len(self))
        )

    def sample(self, size: int, seed: int) -> "Rows":
        """At most `size` rows, each as likely as any other."""
        return self if len(self) <= size else self.take(sample_indices(len(self), size, seed))

    @cached_property
    def _blocks(self) -> dict[Any, list[Block]]:
        return {}

    @cached_property
    def spread(self) -> float:
        """R: the median squared distance from the origin, or the mean where that is 0."""
        probe = self.points(sample_indices(len(self), PROBE_ROWS, 0))
        return median(np.einsum("ij,ij->i", probe, probe)) or self.variance or 1.0

    @cached_property
    def variance(self) -> float:
        """T: the sum of the features' variances."""
        stretch = 1 if self.stretch is None else self.stretch
        return float(np.sum([line.var() for line in self.x.T] * np.square(stretch)))

    @cached_property
    def spans(self) -> list[slice]:
        """One block or an even number of them, by the table's shape alone."""
        most = min(BLOCK_ROWS, max(BLOCK_CELLS // self.width, 256))
        count = 1 if 2 * len(self) <= most else 2 * math.ceil(len(self) / most / 2)
        size = math.ceil(len(self) / count)
        return [slice(start, start + size) for start in range(0, len(self), size)]

    def block(self, span: slice, dtype: Any = np.float64) -> Block:
        return self._lay_out(span, np.empty((len(self.x[span]), self.width + 2), dtype), 0.0)

    def _lay_out(self, span: slice, room: Floats, least: float) -> Block:
        lines = room.reshape(self.width + 2, -1)
        points = lines[:-2]
        with np.errstate(over="ignore"):  # `fast_blocks` looks out for it
            np.subtract(self.x[span].T, self.origin[:, None], out=points, casting="same_kind")
            if self.stretch is not None:
                points *= self.stretch[:, None]
            lines[-2] = 1
            np.einsum("ij,ij->j", points, points, out=lines[-1])
        weights = None if self.weights is None else self.weights[span].astype(room.dtype)
        return Block(lines, weights, least)

    def exact_block(self, index: int) -> Block:
        """The loop's own block if it has one; else one that is not kept."""
        kept = self._blocks.get(np.float64)
        return kept[index] if kept else self.block(self.spans[index])

    def blocks(self, dtype: Any = np.float64) -> list[Block]:
        """All the blocks, kept for the next iteration."""
        if dtype not in self._blocks:
            least = self.spread * float(np.finfo(dtype).eps) ** 2
            room = np.empty((len(self), self.width + 2), dtype)  # one piece is sooner had than many
            self._blocks[dtype] = in_parallel(
                lambda span: self._lay_out(span, room[span], least), self.spans
            )
        return self._blocks[dtype]

    @cached_property
    def fast_blocks(self) -> list[Block]:
        """Blocks in single precision where it pays and can hold the table; else in double."""
        weights_fit = self.weights is None or 1e-9 < self.weights.max() < 1e9
        if len(self) >= 1024 and 1e-9 < self.spread < 1e12 and weights_fit:
            blocks = self.blocks(np.float32)
            if max(block.squares.max() for block in blocks) < 1e5 * self.spread:
                return blocks
            del self._blocks[np.float32]
        return self.blocks()

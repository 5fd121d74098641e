"""The geometries of the Manhattan and the cosine distance."""

from typing import Self

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats, Ints
from ..core.statistics import unit_length
from ..core.threads import in_parallel
from .geometry import Euclidean, Sums
from .rows import Block, Rows
from .rules import Rule, at_least


class Manhattan(Euclidean):
    """Distances are Σ|x − v|, not squared, and each center is a weighted median."""

    rows: Rows | None = None  # those that the centers move among
    orders: tuple[Ints, ...] = ()  # for each axis, the rows from the lowest to the highest

    descends, needs_double = False, True  # medians move in steps, which a leap cannot foresee

    @classmethod
    def among(cls, rows: Rows, centers: Floats) -> Self:
        return cls(centers, rows, tuple(in_parallel(np.argsort, list(rows.x.T))))

    def distances(self, block: Block) -> Floats:
        return np.array([np.abs(block.points - v[:, None]).sum(0) for v in self.centers])

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        """The objective, and every row's pull."""
        pulls, costs = rule.weights(at_least(self.distances(block), np.sqrt(block.least)))
        weights = 1 if block.weights is None else block.weights
        return (costs * weights).sum(), pulls * weights

    def total(self, gathered: list[Sums]) -> Sums:
        objectives, pulls = zip(*gathered, strict=True)
        return np.sum(objectives), np.hstack(pulls)

    def moved(self, moments: Floats, *more: Floats) -> Self:
        def middle_rows(order: Ints) -> list[int]:
            sums = (pulls[order].cumsum() for pulls in moments)
            return [order[np.searchsorted(pulled, pulled[-1] / 2)] for pulled in sums]

        assert self.rows
        chosen = np.transpose(in_parallel(middle_rows, self.orders))
        medians = np.take_along_axis(self.rows.x, chosen, 0) - self.rows.origin
        return replace(self, centers=medians)


class Spherical(Euclidean):
    """For rows of length 1. The centers have that length too, so that d² = 2 (1 − cosine)."""

    zero: Floats | float

    descends = False  # a leap would leave the sphere

    def moved(self, moments: Floats, *more: Floats) -> Self:
        means = super().moved(moments).centers
        return replace(self, centers=unit_length(means - self.zero) + self.zero)

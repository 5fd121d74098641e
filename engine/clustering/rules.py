"""Partition rules: how distances become memberships. All arrays are clusters × rows."""

from typing import Protocol

import numpy as np

from ..core.arrays import Floats
from ..core.frozen import Frozen
from .precision import lowest_exponent


class Rule(Protocol):
    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        """How hard each row pulls on each center, and each row's share of the objective.

        The distances are positive, and may be overwritten.
        """

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        """The memberships, and each row's share of the objective. Distances may be zero."""


class Fuzzy(Frozen):
    """u ∝ d^(−1/(m−1)), summing to 1. A row pulls with u^m."""

    fuzzifier: float

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        if self.fuzzifier == 2:
            pulls = np.divide(1, distances, out=distances)
            costs = 1 / pulls.sum(0)
            pulls *= costs
            return np.square(pulls, out=pulls), costs
        nearest = distances.min(0)
        ratios = np.divide(nearest, distances, out=distances)
        pulls = self._power(ratios)
        totals = pulls.sum(0)
        damping = np.exp(np.log(totals) * (1 - self.fuzzifier))
        pulls *= ratios  # u^m = u · u^(m−1), and u^(m−1) is ratio · damping: no second power
        pulls *= damping / totals
        return pulls, nearest * damping

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        nearest = distances.min(0)
        on_center = np.flatnonzero(nearest == 0)
        hits = distances[:, on_center] == 0
        distances[:, on_center] = 1
        ratios = np.divide(nearest, distances, out=distances)
        ratios[:, on_center] = 1
        shares = ratios if self.fuzzifier == 2 else self._power(ratios)
        shares[:, on_center] = hits
        totals = shares.sum(0)
        largest = np.divide(1, totals, out=totals)
        shares *= largest
        return shares, nearest * largest ** (self.fuzzifier - 1)

    def _power(self, ratios: Floats) -> Floats:
        """ratio^(1/(m−1)), held above the slow, subnormal numbers."""
        exponents = np.log(ratios)
        exponents *= 1 / (self.fuzzifier - 1)
        return np.exp(at_least(exponents, lowest_exponent(ratios)), out=exponents)


class Hard(Frozen):
    """Each row belongs to its nearest center."""

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        nearest = distances.min(0)
        return np.equal(distances, nearest, out=distances, casting="unsafe"), nearest

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        first = distances.argmin(0) == np.arange(len(distances))[:, None]
        return first.astype(float), distances.min(0)


def at_least(values: Floats, lowest: float) -> Floats:
    """In place. Looking first is quicker than `np.maximum`, as there is seldom anything to do."""
    return values if values.min() >= lowest else np.maximum(values, lowest, out=values)

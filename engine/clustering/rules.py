"""Membership rules: how distances become memberships. All arrays are clusters × rows."""

from typing import Protocol

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from .precision import lowest_exponent


class Rule(Protocol):
    """Both functions also return each row's cost, its term of the objective, and may overwrite
    the distances."""

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        """Each row's weight in each center, such as u^m. The distances are positive."""

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        """The memberships that are reported. The distances may be zero."""


class Fuzzy(Frozen):
    """FCM's rule: u ∝ d^(−1/(m−1)) for squared distances d, summing to 1. The weights are u^m."""

    fuzzifier: float

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        if self.fuzzifier == 2:
            weights = np.divide(1, distances, out=distances)
            costs = 1 / np.add.reduce(weights)
            weights *= costs
            return np.square(weights, out=weights), costs
        nearest = distances.min(0)
        ratios = np.divide(nearest, distances, out=distances)
        weights = self._power(ratios)
        totals = weights.sum(0)
        factors = np.exp(np.log(totals) * (1 - self.fuzzifier))
        weights *= ratios  # u^m = u · u^(m−1), and u^(m−1) is ratio · factor: no second power
        weights *= factors / totals
        return weights, nearest * factors

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        nearest = distances.min(0)
        # A row that lies on some centers is shared between those alone.
        on_center = np.flatnonzero(nearest == 0)
        hits = distances[:, on_center] == 0
        distances[:, on_center] = 1
        ratios = np.divide(nearest, distances, out=distances)
        ratios[:, on_center] = 1
        memberships = ratios if self.fuzzifier == 2 else self._power(ratios)
        memberships[:, on_center] = hits
        largest = 1 / memberships.sum(0)
        memberships *= largest
        return memberships, nearest * largest ** (self.fuzzifier - 1)

    def _power(self, ratios: Floats) -> Floats:
        """Raise the ratios to the power 1/(m−1)."""
        exponents = np.log(ratios)
        exponents *= 1 / (self.fuzzifier - 1)
        return safe_exp(exponents)


class Hard(Frozen):
    """The rule of k-means: each row belongs to its nearest center."""

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        nearest = np.minimum.reduce(distances)
        return np.equal(distances, nearest, out=distances, casting="unsafe"), nearest

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        is_nearest = distances.argmin(0) == np.arange(len(distances))[:, None]
        return is_nearest.astype(float), distances.min(0)


def first_largest(values: Floats, axis: int = 0) -> Ints:
    """`argmax` over the clusters, without the copy that makes it several times slower."""
    count = values.shape[axis]
    countdown = np.arange(count, 0, -1, dtype=np.int16)[:, None]
    return count - ((values == values.max(axis, keepdims=True)) * countdown).max(axis)


def at_least(values: Floats, lowest: float) -> Floats:
    """`np.maximum` in place. Looking first is quicker, as there is seldom anything to do."""
    return values if values.min() >= lowest else np.maximum(values, lowest, out=values)


def safe_exp(exponents: Floats) -> Floats:
    """`np.exp` in place, held above the slow, subnormal numbers."""
    return np.exp(at_least(exponents, lowest_exponent(exponents)), out=exponents)

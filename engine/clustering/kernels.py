"""Geometries in which distance is Q = K(x,x) + K(v,v) − 2K(x,v), with centers among the rows."""

from typing import Self

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats
from .geometry import Euclidean, Sums
from .rows import Block
from .rules import Rule, at_least


class Gaussian(Euclidean):
    """K = exp(−d²/width)."""

    width: float

    needs_double = True  # with a wide kernel, 1 − K is all in the last digits

    def distances(self, block: Block) -> Floats:
        scaled = super().distances(block) / self.width
        # Far away K is 0 for every center; the second term lets the nearest still come first.
        return -2 * np.expm1(-scaled) + 1e-12 * np.log1p(scaled)

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        return self._gather(block, self.fast_distances(block), rule)

    def _gather(self, block: Block, squares: Floats, rule: Rule) -> Sums:
        squares *= -1 / self.width
        kernel = np.exp(at_least(squares, -40.0))
        distances = np.subtract(1, kernel, out=squares)
        distances *= 2
        pulls, costs = rule.weights(at_least(distances, float(np.finfo(kernel.dtype).eps)))
        pulls *= kernel
        return self.add_up(block, pulls, costs)


class LearningGaussian(Gaussian):
    """Its width climbs the margin between each row's two nearest centers."""

    descends = False

    def state(self, radius: float) -> Floats:
        return np.append(super().state(radius), 0.1 * np.log(self.width))

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        squares = self.fast_distances(block)
        scaled = np.minimum(two_smallest(squares) / self.width, 40)
        kernel = np.exp(-scaled) * (1 if block.weights is None else block.weights)
        margin, slope = (np.subtract(*terms.sum(1)) for terms in (kernel, scaled * kernel))
        return *self._gather(block, squares, rule), margin, slope

    def moved(self, moments: Floats, *more: Floats) -> Self:
        margin, slope = more
        # A margin this close to its ceiling has nothing to gain from a narrower kernel.
        climb = np.clip(slope / margin, -1, 1) if margin > 0 and abs(slope) > 1e-4 * margin else 0
        return replace(super().moved(moments), width=float(self.width * np.exp(0.5 * climb)))


def two_smallest(distances: Floats) -> Floats:
    """Each row's smallest and second smallest distance, as two lines."""
    first, second = np.minimum(*distances[:2]), np.maximum(*distances[:2])
    for line in distances[2:]:
        np.minimum(second, np.maximum(first, line), out=second)
        np.minimum(first, line, out=first)
    return np.array([first, second])


class Polynomial(Euclidean):
    """K = f(γ x·v + offset), with f(s) = s^degree. Centers take damped Newton steps."""

    gamma: float
    offset: float
    degree: int

    needs_double = True
    overshoots = True

    def curve(self, products: Floats) -> tuple[Floats, Floats]:
        """f and f′."""
        arguments = self.gamma * products + self.offset
        lower = np.ones_like(arguments)
        for _ in range(self.degree - 1):
            lower *= arguments
        return lower * arguments, self.degree * lower

    def unclamped(self, block: Block) -> tuple[Floats, Floats]:
        """Q, and f′ at each row and center."""
        between, slopes = self.curve(self.centers @ block.points)
        own = self.curve(np.square(self.centers).sum(1))[0]
        return self.curve(block.squares)[0] + own[:, None] - 2 * between, slopes

    def distances(self, block: Block) -> Floats:
        on_center = super().distances(block) == 0
        return np.where(on_center, 0, np.maximum(self.unclamped(block)[0], 0))

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        distances, slopes = self.unclamped(block)
        unclamped = distances > -1e-12
        pulls, costs = rule.weights(at_least(distances, 1e-30))
        pulls *= unclamped
        objective, moments = self.add_up(block, pulls, costs)
        return objective, moments, (pulls * slopes) @ block.points.T

    def moved(self, moments: Floats, *more: Floats) -> Self:
        centers, squares = self.centers, np.square(self.centers).sum(1, keepdims=True)
        slope = self.curve(squares)[1]
        nudge = 1e-4 / self.gamma
        bend = np.maximum(self.curve(squares + nudge)[1] - slope, 0) / nudge
        mass = np.maximum(moments[:, -2:-1], 1e-300)
        downhill = np.where(mass > 1e-300, more[0] / mass - slope * centers, 0)
        # The curvature at a center is slope·I + bend·vvᵀ, which inverts in closed form.
        slope = np.maximum(slope, 1e-6)
        along = bend * (downhill * centers).sum(1, keepdims=True) / (slope + bend * squares)
        step = (downhill - along * centers) / slope
        lengths = np.linalg.norm(step, axis=1, keepdims=True) * np.sqrt(self.gamma)
        return replace(self, centers=centers + step / np.maximum(lengths, 1))


class Sigmoid(Polynomial):
    """f(s) = tanh s. It is not positive definite, so Q may need clamping at 0."""

    def curve(self, products: Floats) -> tuple[Floats, Floats]:
        values = np.tanh(self.gamma * products + self.offset)
        return values, 1 - np.square(values)

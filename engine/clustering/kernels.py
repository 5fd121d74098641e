"""Kernel geometries: the distance is Q = K(x,x) + K(v,v) − 2K(x,v), for centers v in row space."""

from typing import Self

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats
from .geometry import Euclidean, Sums
from .rows import Block
from .rules import Rule, at_least


class Gaussian(Euclidean):
    """The Gaussian kernel K = exp(−d²/width)."""

    width: float

    needs_double = True  # with a wide kernel, 1 − K is all in the last digits

    def distances(self, block: Block) -> Floats:
        scaled = super().distances(block) / self.width
        # Far away K is 0 for every center; the second term lets the nearest still come first.
        return -2 * np.expm1(-scaled) + 1e-12 * np.log1p(scaled)

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        exponents = self.fast_distances(block)
        exponents *= -1 / self.width
        kernel = np.exp(at_least(exponents, -40.0))
        distances = np.subtract(1, kernel, out=exponents)
        distances *= 2
        weights, costs = rule.weights(at_least(distances, float(np.finfo(float).eps)))
        weights *= kernel
        return self.weighted_sums(block, weights, costs)


class AdaptiveGaussian(Gaussian):
    """A Gaussian kernel that learns its width, by gradient ascent on the margin: the sum over all
    rows of K for the nearest center less K for the second nearest."""

    can_extrapolate = False  # the objective changes with the width

    def to_vector(self, radius: float) -> Floats:
        return np.append(super().to_vector(radius), 0.1 * np.log(self.width))

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        scaled = np.minimum(two_smallest(self.fast_distances(block)) / self.width, 40)
        kernel = np.exp(-scaled) * (1 if block.row_weights is None else block.row_weights)
        margin, slope = (np.subtract(*terms.sum(1)) for terms in (kernel, scaled * kernel))
        return *super().block_sums(block, rule), margin, slope

    def updated(self, moments: Floats, *more: Floats) -> Self:
        margin, slope = more
        # A margin this close to its ceiling has nothing to gain from a narrower kernel.
        climb = np.clip(slope / margin, -1, 1) if margin > 0 and abs(slope) > 1e-4 * margin else 0
        return replace(super().updated(moments), width=float(self.width * np.exp(0.5 * climb)))


def two_smallest(distances: Floats) -> Floats:
    """Each row's smallest and second smallest distance, as 2 × rows. Faster than sorting."""
    first, second = np.minimum(*distances[:2]), np.maximum(*distances[:2])
    for values in distances[2:]:
        np.minimum(second, np.maximum(first, values), out=second)
        np.minimum(first, values, out=first)
    return np.array([first, second])


class Polynomial(Euclidean):
    """The kernel K = f(γ x·v + offset), with f(s) = s^degree. Centers take damped Newton steps."""

    gamma: float
    offset: float
    degree: int

    needs_double = overshoots = True

    def kernel(self, products: Floats) -> tuple[Floats, Floats]:
        """The values of f and f′ for some inner products."""
        arguments = self.gamma * products + self.offset
        lower = np.ones_like(arguments)
        for _ in range(self.degree - 1):
            lower *= arguments
        return lower * arguments, self.degree * lower

    def unclamped(self, block: Block) -> tuple[Floats, Floats]:
        """The distances Q, which may be negative, and f′, for each center and row."""
        between, slopes = self.kernel(self.centers @ block.by_feature)
        at_centers = self.kernel(np.square(self.centers).sum(1))[0]
        return self.kernel(block.squared_norms)[0] + at_centers[:, None] - 2 * between, slopes

    def distances(self, block: Block) -> Floats:
        on_center = super().distances(block) == 0
        return np.where(on_center, 0, np.maximum(self.unclamped(block)[0], 0))

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        distances, slopes = self.unclamped(block)
        is_valid = distances > -1e-12
        weights, costs = rule.weights(at_least(distances, 1e-30))
        weights *= is_valid
        objective, moments = self.weighted_sums(block, weights, costs)
        return objective, moments, (weights * slopes) @ block.by_feature.T

    def updated(self, moments: Floats, *more: Floats) -> Self:
        centers, squares = self.centers, np.square(self.centers).sum(1, keepdims=True)
        slope = self.kernel(squares)[1]
        delta = 1e-4 / self.gamma
        curvature = np.maximum(self.kernel(squares + delta)[1] - slope, 0) / delta
        mass = np.maximum(moments[:, -2:-1], 1e-300)
        downhill = np.where(mass > 1e-300, more[0] / mass - slope * centers, 0)
        # The Hessian at a center is slope·I + curvature·vvᵀ, which inverts in closed form.
        slope = np.maximum(slope, 1e-6)
        along = curvature * np.vecdot(downhill, centers)[:, None] / (slope + curvature * squares)
        step = (downhill - along * centers) / slope
        lengths = np.linalg.norm(step, axis=1, keepdims=True) * np.sqrt(self.gamma)
        return replace(self, centers=centers + step / np.maximum(lengths, 1))


class Sigmoid(Polynomial):
    """The kernel with f(s) = tanh s. It is not positive definite, so Q may need clamping at 0."""

    def kernel(self, products: Floats) -> tuple[Floats, Floats]:
        values = np.tanh(self.gamma * products + self.offset)
        return values, 1 - np.square(values)

"""Tests of whether positions along a line have two modes.

Both strengths are scaled so that chance alone, with one mode, hardly ever reaches 1.
"""

from functools import cache
from itertools import product

import numpy as np

from ..core.arrays import Bools, Floats, Ints

# Where a stretch may begin or end, as shares of a cluster's rows from its far side to the border.
KNOTS = np.array([0, 0.2, 0.65, 0.9, 1])
SIGNIFICANT_GAIN = 2.6  # standard errors by which two Gaussians must fit better
WIDEST_GAUSSIAN = 0.36  # its share of the variance; wider ones merge into one mode
MOST_STRENGTH = 1.3  # of two Gaussians: they assume a shape, so they count less than a deep valley
EM_ITERATIONS = 15
GRID = np.linspace(-6, 6, 241)  # in standard deviations
SHIFTS = np.array([[-0.1], [0], [0.1]])  # of the unimodal densities
BACKGROUND = 1e-4  # the density of rows that no curve explains


def valley_strength(positions: Floats, border: int, depth: float = 1) -> float:
    """How surely the rows around the `border`-th are sparser than stretches on both sides.

    With one mode, of whatever shape, they cannot be. The valley is compared with `depth` times
    the density of those stretches.
    """
    ordered = np.sort(positions)
    before = np.unique(np.rint(KNOTS * (border - 1)).astype(int))
    after = len(ordered) - 1 - np.unique(np.rint(KNOTS * (len(ordered) - border - 1)).astype(int))
    rows, width = after - before[:, None], depth * (ordered[after] - ordered[before, None]) + 1e-12
    left = _excess_density(before, ordered[before], rows, width)
    right = _excess_density(-after, -ordered[after], rows.T, width.T).T
    # Evenly spread rows, the flattest cloud there is, get this far once in 30 to 100 times.
    chance = min(np.sqrt(2 * np.log(len(ordered))), 3.15)
    return float(np.minimum(left, right).max() / chance)


def _excess_density(ranks: Ints, places: Floats, rows: Ints, width: Floats) -> Floats:
    """For each valley's two ends, the standard errors by which a stretch before it is denser.

    That is the root of the likelihood ratio of two Poisson rates to one, for the best stretch.
    """
    start, stop = np.triu_indices(len(ranks), 1)
    peak_rows = (ranks[stop] - ranks[start])[:, None, None]
    peak_width = (places[stop] - places[start])[:, None, None] + 1e-12
    peak, low = peak_rows / peak_width, rows / width
    common = (peak_rows + rows) / (peak_width + width)
    ratio = 2 * (peak_rows * np.log(peak / common) + rows * np.log(low / common))
    counts = (peak > low) & (peak_rows > 1) & (stop[:, None] <= np.arange(len(ranks)))[:, :, None]
    return np.sqrt(np.where(counts, np.maximum(ratio, 0), 0).max(0))


def two_gaussians_strength(positions: Floats, side: Bools) -> float:
    """How much better two Gaussians fit than any one mode, be that pointed, flat or skewed.

    A shallow valley takes many rows to show, and the flanks of the two tell of it sooner.
    """
    z = (positions - positions.mean()) / (positions.std() or 1)
    belongs = np.array([~side, side], float)
    for _ in range(EM_ITERATIONS):
        sizes = belongs.sum(1, keepdims=True) + 1e-9
        squares = np.square(z - belongs @ z[:, None] / sizes)
        variance = np.sum(belongs * squares) / len(z) + 1e-12
        density = sizes / len(z) * np.exp(-squares / (2 * variance)) / np.sqrt(2 * np.pi * variance)
        belongs = (density + 1e-300) / (density + 1e-300).sum(0)
    if variance > WIDEST_GAUSSIAN:
        return 0
    counts = np.bincount(np.searchsorted((GRID[1:] + GRID[:-1]) / 2, z), minlength=len(GRID))
    gain = np.log(density.sum(0) + BACKGROUND).sum() - (_unimodal_densities() @ counts).max()
    return min(float(np.sqrt(max(2 * gain, 0)) / SIGNIFICANT_GAIN), MOST_STRENGTH)


@cache
def _unimodal_densities() -> Floats:
    """Log densities on the `GRID` of flat tops between two flanks, all of about variance 1."""
    fine, shapes = np.linspace(-30, 30, 3001), []
    flanks = (0.03, 0.1, 0.2, 0.35, 0.6, 1, 2, 5)
    for shape in product(flanks, flanks, (1, 2)):
        mass = _flat_top(fine, *shape)
        mean = fine @ mass / mass.sum()
        deviation = np.sqrt(np.square(fine - mean) @ mass / mass.sum())
        shapes.append(_flat_top(mean + deviation * (GRID + SHIFTS), *shape))
    densities = np.vstack(shapes)
    return np.log(densities / (densities.sum(1, keepdims=True) * (GRID[1] - GRID[0])) + BACKGROUND)


def _flat_top(at: Floats, left: float, right: float, power: int) -> Floats:
    """A plateau of width 1, whose flanks of these widths are exponential (1) or Gaussian (2)."""
    beyond = np.maximum(-at - 0.5, 0) / left + np.maximum(at - 0.5, 0) / right
    return np.exp(-np.minimum(beyond**power / power, 50))  # beyond that it is slow, and all but 0

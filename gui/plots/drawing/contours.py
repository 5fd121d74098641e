"""Lines of equal membership, for a model of two features."""

import numpy as np

from engine.clustering.model import Model
from engine.core.arrays import Floats
from gui.plots.drawing.axis import Scale

LEVELS = (0.5, 0.7, 0.9)
STEPS = 140


def membership_contours(
    model: Model, x: Scale, y: Scale, features: list[int]
) -> tuple[tuple[int, float, Floats], ...]:
    """Each cluster and level, with its segments. `features` are those on the two axes."""
    grid = np.meshgrid(np.linspace(x.low, x.high, STEPS), np.linspace(y.low, y.high, STEPS))
    original = np.empty((STEPS * STEPS, 2))
    for feature, scale, places in zip(features, (x, y), grid, strict=True):
        original[:, feature] = (10**places if scale.log else places).ravel()
    memberships = model.assign(model.pipeline.forward(original)).memberships
    return tuple(
        (cluster, level, segments(grid[0], grid[1], own.reshape(STEPS, STEPS) - level))
        for cluster, own in enumerate(memberships.T)
        for level in LEVELS
    )


def segments(x: Floats, y: Floats, heights: Floats) -> Floats:
    """Where heights on a grid cross 0, as x0, y0, x1 and y1 of each segment.

    Marching squares on whole arrays: `pyqtgraph.isocurve` takes seconds for many clusters.
    """
    # The corners of each cell, in order around it.
    x, y, heights = (
        np.stack([v[:-1, :-1], v[:-1, 1:], v[1:, 1:], v[1:, :-1]], -1) for v in (x, y, heights)
    )
    crossed = (heights > 0) != np.roll(heights > 0, -1, -1)  # two sides of a cell, or all four

    def ends(values: Floats) -> tuple[Floats, Floats]:
        return values[crossed], np.roll(values, -1, -1)[crossed]

    before, after = ends(heights)
    x, y = (a + (b - a) * before / (before - after) for a, b in (ends(x), ends(y)))
    return np.array([x[::2], y[::2], x[1::2], y[1::2]])

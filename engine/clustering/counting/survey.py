"""The rows on which groups are counted."""

import numpy as np

from ...core.arrays import Floats, sample_indices
from ...core.progress import Progress
from ...core.statistics import leading_axes
from ..rows import Rows
from ..starts import trial_sample

PILOT_CENTERS = 8
MOST_CELLS = 2_000_000
FEWEST_ROWS = 1000
MOST_AXES = 64
EVEN_ROWS = 2000


def ordered_sample(rows: Rows, seed: int, progress: Progress) -> Rows:
    """A few thousand rows at most, with rows and columns in an order that is not the table's."""
    sample = Rows(rows.x, None, rows.origin, rows.stretch) if rows.weights is not None else rows
    sample = trial_sample(sample, PILOT_CENTERS, seed, progress.silent())
    sample = sample.sample(max(MOST_CELLS // rows.width, FEWEST_ROWS), seed)
    points = sample.points()
    progress.check()
    points = points[:, np.argsort(np.abs(points).sum(0) + points.max(0), kind="stable")]
    progress.check()
    order = np.lexsort((points.sum(1), *points.T[:8]))
    return Rows.of(points[order], None if sample.weights is None else sample.weights[order])


def smoothed(sample: Rows, progress: Progress) -> Rows:
    """With rounding undone by noise, lest a lattice look like groups, and on few enough axes."""
    rng, points = np.random.default_rng(0), sample.x.copy()
    for line in points.T:
        progress.check()
        steps = np.diff(np.unique(line))
        if 0 < len(steps) < len(line) / 2:
            line += steps.min() * (rng.random(len(line)) - 0.5)
    points -= points.mean(0)
    if points.shape[1] > MOST_AXES:
        points = points @ leading_axes(points, MOST_AXES)[1]
    return Rows.of(points / np.sqrt(Rows.of(points).variance), sample.weights)


def even_points(sample: Rows) -> Floats:
    """At most `EVEN_ROWS` rows, which all stand for equally many."""
    points = sample.x
    if sample.weights is not None:
        chances = sample.weights / np.quantile(sample.weights, 0.9)
        points = points[np.random.default_rng(0).random(len(points)) < chances]
    return points[sample_indices(len(points), EVEN_ROWS, 0)]

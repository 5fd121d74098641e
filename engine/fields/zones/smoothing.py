"""Averaging over each point's nearest neighbors on the map."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Floats, sample_indices
from ...core.memory import require_memory
from ...core.progress import Progress
from ...preparation.prepared import Prepared
from .ground import Survey

CHOICES = np.array([4, 8, 12, 20, 28, 36, 48, 60])  # whole rings on a square grid
MOST_PAIRS = 20_000_000  # of a point and a neighbor, for the automatic number
TRIAL_POINTS, TRIAL_CELLS = 3000, 3_000_000
OWN_SHARE = 1 / 3
CHUNK = 10_000

Smoother = Callable[[Floats], Floats]


def calmed(x: Floats, smooth: Smoother) -> Floats:
    """Most of the way to the neighbors' mean. Noise would push the centers apart, and blur them."""
    if smooth is _unchanged:
        return x
    x = _tamed(x)
    return OWN_SHARE * x + (1 - OWN_SHARE) * smooth(x)


def _unchanged(values: Floats) -> Floats:
    return values


def _tamed(x: Floats) -> Floats:
    """Without wild values, which would color all their neighbors."""
    some = x[sample_indices(len(x), 5 * TRIAL_POINTS, 0)]
    low, high = np.quantile(some, (0.02, 0.98), axis=0)
    room = np.where(high > low, high - low, np.inf) / 2
    return np.clip(x, low - room, high + room)


def foresight(survey: Survey, prepared: Prepared) -> dict[int, float]:
    """For some numbers of neighbors: the share of the variance that their mean predicts."""
    from scipy.spatial import KDTree

    x, count = _tamed(prepared.x[survey.placed]), len(survey.placed)
    choices = CHOICES[: max(np.searchsorted(CHOICES, min(count / 8, MOST_PAIRS / count)), 1)]
    some = sample_indices(count, min(TRIAL_POINTS, max(TRIAL_CELLS // x.shape[1] // 20, 200)), 0)
    nearest = KDTree(survey.meters).query(survey.meters[some], choices[-1] + 1)[1]
    own, shares = x[some], {}
    sums, total = -own, np.square(own - x.mean(0)).sum() or 1
    for k, places in enumerate(nearest.T):  # a point is among its own nearest
        sums = sums + x[places]
        if k in choices:
            shares[k] = float(1 - np.square(own - sums / k).sum() / total)
    return shares


def smoother(survey: Survey, count: int, neighbors: int, progress: Progress) -> Smoother:
    """The mean of each of `count` points and its neighbors. One without a place stays as it is."""
    from scipy.sparse import csr_array
    from scipy.spatial import KDTree

    size = min(neighbors + 1, len(survey.placed))
    if size < 2:
        return _unchanged
    require_memory(count, size)
    tree, nearest = KDTree(survey.meters), np.repeat(np.arange(count, dtype=np.int32), size)
    for start, _ in progress.each(range(0, len(survey.placed), CHUNK)):
        span = slice(start, start + CHUNK)
        found = tree.query(survey.meters[span], size, workers=-1)[1]
        nearest.reshape(count, size)[survey.placed[span]] = survey.placed[found]
    weights, starts = np.full(len(nearest), 1 / size), np.arange(count + 1) * size
    return csr_array((weights, nearest, starts), (count, count)).__matmul__

"""Averaging over each point's nearest neighbors on the map. A row set aside is no neighbor."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Bools, Floats, Ints, sample_indices
from ...core.memory import require_memory
from ...core.progress import Progress
from ...core.threads import thread_count
from ...preparation.prepared import Prepared
from .raster import Survey
from .steps import Spikes

NEIGHBOR_COUNTS = np.array([4, 8, 12, 20, 28, 36, 48, 60])  # whole rings on a square grid
MOST_PAIRS = 20_000_000  # of a point and a neighbor, for the automatic number
SUBSAMPLE, SUBSAMPLE_VALUES = 3000, 150_000  # points, and points × features
POINT_WEIGHT = 1 / 3  # of a point's own values, against its neighborhood's mean
EDGE = 4  # times the root mean square difference between neighbors
CHUNK = 10_000


def neighbor_r_squared(survey: Survey, prepared: Prepared) -> dict[int, float]:
    """For some numbers of neighbors, the share of the variance that their mean predicts."""
    from scipy.spatial import KDTree

    kept = _in_core(prepared)[survey.placed]
    x, places, count = prepared.x[survey.placed[kept]], survey.meters[kept], int(kept.sum())
    fitting = NEIGHBOR_COUNTS.searchsorted(min(count / 8, MOST_PAIRS / count))
    tried = NEIGHBOR_COUNTS[: max(fitting, 1)]
    subsample = sample_indices(count, min(SUBSAMPLE, max(SUBSAMPLE_VALUES // x.shape[1], 200)), 0)
    nearest = KDTree(places).query(places[subsample], tried[-1] + 1)[1]
    actual, r_squared = x[subsample], {}
    sums, total = -actual, np.square(actual - x.mean(0)).sum() or 1
    for k, points in enumerate(np.minimum(nearest, count - 1).T):  # a point is among its nearest
        sums = sums + x[points]
        if k in tried:
            r_squared[k] = float(1 - np.square(actual - sums / k).sum() / total)
    return r_squared


def smooth(
    survey: Survey, prepared: Prepared, neighbors: int, progress: Progress
) -> tuple[Prepared, Any]:
    """Move the rows toward their neighborhood's mean, since noise would blur the centers.

    It also returns the spatial weights: the sparse points × points matrix that takes such means.
    """
    from scipy.sparse import csr_array, identity
    from scipy.spatial import KDTree

    count, core, x = survey.count, _in_core(prepared), prepared.x
    candidates = survey.placed[kept := core[survey.placed]]
    if (size := min(neighbors + 1, len(candidates))) < 2:
        return prepared, identity(count, format="csr")
    require_memory(count, size)
    # A point without a place has only itself for neighbors.
    nearest = np.repeat(np.arange(count, dtype=np.int32), size).reshape(count, size)
    tree, weights = KDTree(survey.meters[kept]), np.ones((count, size))
    for start, _ in progress.each(range(0, len(survey.placed), CHUNK)):
        span = slice(start, start + CHUNK)
        found = tree.query(survey.meters[span], size, workers=thread_count())[1]
        nearest[survey.placed[span]] = candidates[found]
    if prepared.pipeline.step(Spikes):
        weights[_across_edges(x, core, nearest, progress)] = 0
    else:  # the models of 2.0.0 average across edges, and clip their spikes
        low, high = np.quantile(x[sample_indices(count, 5 * SUBSAMPLE, 0)], (0.02, 0.98), axis=0)
        room = np.where(high > low, high - low, np.inf) / 2
        x = np.clip(x, low - room, high + room)
    weights /= weights.sum(1, keepdims=True)
    starts = np.arange(count + 1) * size
    matrix = csr_array((weights.ravel(), nearest.ravel(), starts), (count, count))
    share = POINT_WEIGHT * core[:, None]  # a row that is set aside takes the zone of its place
    return replace(prepared, x=share * x + (1 - share) * (matrix @ x)), matrix


def _in_core(prepared: Prepared) -> Bools:
    return ~np.isin(np.arange(len(prepared.rows)), () if prepared.aside is None else prepared.aside)


def _across_edges(x: Floats, core: Bools, nearest: Ints, progress: Progress) -> Bools:
    """Which neighbors lie beyond a sharp edge. A mean across it puts a ring around a pond."""
    squares = np.empty(nearest.shape[::-1])
    for k, points in enumerate(nearest.T):
        progress.check()
        differences = x.take(points, 0) - x
        squares[k] = core * np.einsum("ij,ij->i", differences, differences)
    beyond = squares > EDGE**2 * squares[1:, core].mean()
    return (beyond & ~beyond.all(0)).T

"""Nearest neighbors, in blocks: never an array of all pairs."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel

REFERENCE_ROWS = 5000  # in a larger table, neighbors are sought in a sample of this size
BLOCK_PAIRS = 1 << 19
TREE_WIDTH = 7  # with more features, a k-d tree is slower than measuring every pair
TREE_PAIRS = 5_000_000  # with fewer pairs, so is importing it


def nearest(
    reference: Floats, points: Floats, count: int, progress: Progress = UNWATCHED
) -> tuple[Floats, Ints]:
    """Distances to each point's `count` nearest reference rows, and their indices, nearest first.

    A point that is itself a reference row is its own first neighbor.
    """
    count = min(count, len(reference))
    if reference.shape[1] <= TREE_WIDTH and len(reference) * len(points) > TREE_PAIRS:
        from scipy.spatial import KDTree

        tree, size = KDTree(reference), 2048

        def search(block: Floats) -> tuple[Floats, Ints]:
            return tree.query(block, range(1, count + 1))
    else:
        factors = np.vstack([-2 * reference.T, np.square(reference).sum(1)])
        size = max(1, BLOCK_PAIRS // max(len(reference), count * reference.shape[1]))

        def search(block: Floats) -> tuple[Floats, Ints]:
            ranking = np.column_stack([block, np.ones(len(block))]) @ factors
            ranked = ranking.argpartition(count - 1) if count > 1 else ranking.argmin(1)[:, None]
            found = ranked[:, :count]
            offsets = reference[found] - block[:, None]
            distances = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
            order = distances.argsort(1, kind="stable")
            return np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)

    distances, indices = np.empty((len(points), count)), np.empty((len(points), count), np.intp)

    def search_block(start: int) -> None:
        progress.update(start / len(points))
        span = slice(start, start + size)
        distances[span], indices[span] = search(points[span])

    in_parallel(search_block, range(0, len(points), size))
    return distances, indices


def in_blocks(
    points: Floats, reference: Floats, metric: str, progress: Progress
) -> Iterator[tuple[slice, Floats]]:
    """Yield blocks of points with their distances to all reference rows, by a metric of SciPy's."""
    from scipy.spatial.distance import cdist

    size = max(1, BLOCK_PAIRS // len(reference))
    for start, _ in progress.each(range(0, len(points), size)):
        yield slice(start, start + size), cdist(points[start : start + size], reference, metric)


def kth_distances(reference: Floats, points: Floats, count: int) -> Floats:
    """Each point's distance to its `count`-th nearest of a few reference rows, found roughly."""
    factors = np.vstack([-2 * reference.T, np.square(reference).sum(1)])
    place, blocks = min(count, len(reference)) - 1, 1 + len(points) // 64

    def kth(block: Floats) -> Floats:
        ranking = block @ factors
        ranking.partition(place)
        return ranking[:, place].copy()

    ranked = in_parallel(kth, np.array_split(np.c_[points, np.ones(len(points))], blocks))
    return np.sqrt(np.maximum(np.concatenate(ranked) + np.square(points).sum(1), 0))

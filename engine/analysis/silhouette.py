"""Silhouettes: how much nearer a row is to its own cluster than to the next best."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from ..clustering.precision import distance_dtype
from ..clustering.rows import Block, Rows
from ..core.arrays import Bools, Floats, Ints, sample_indices
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel

EXACT_ROWS = 5000
EXACT_PRODUCTS = 5e9  # rows² × features
REFERENCE_ROWS = 1000  # of a larger table, shared between the clusters
FEWEST_REFERENCES = 40  # for one cluster
BLOCK_DISTANCES = 1 << 17
BLOCKS_PER_UPDATE = 32


def exact_rows(width: int) -> int:
    """Up to this many rows, every pair is measured."""
    return min(EXACT_ROWS, max(REFERENCE_ROWS, int(np.sqrt(EXACT_PRODUCTS / width))))


def silhouettes(
    x: Floats, labels: Ints, which: Ints | slice = slice(None), progress: Progress = UNWATCHED
) -> Floats:
    """Of the rows `which`; NaN for the label −1, and where there are not two clusters.

    Above `exact_rows` each cluster is represented by a seeded sample, so that time is linear.
    """
    asked = np.arange(len(x))[which]
    sizes = np.bincount(labels + 1)[1:]
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        return np.full(len(asked), np.nan)
    quota = max(REFERENCE_ROWS // len(present), FEWEST_REFERENCES)
    exact = sizes.sum() <= exact_rows(x.shape[1])
    quota = EXACT_ROWS if exact else quota
    members = [
        np.flatnonzero(labels == k)[sample_indices(int(sizes[k]), quota, 0)] for k in present
    ]
    reference, counts = np.concatenate(members), np.array([len(some) for some in members])
    is_reference = np.zeros(len(x), bool)
    is_reference[reference] = True
    rows = Rows.centered(x)
    block = rows.take(reference).block(slice(None), float if exact else _dtype(rows, members))

    def measure_block(some: Ints) -> Floats:
        progress.check()
        distances = distances_to(block, rows.points(some))
        totals = np.add.reduceat(distances, np.cumsum(counts) - counts, axis=1)
        own = np.searchsorted(present, labels[some])
        return np.where(labels[some] < 0, np.nan, widths(totals, counts, own, is_reference[some]))

    blocks = np.array_split(
        asked, min(len(asked), 1 + len(asked) * len(reference) // BLOCK_DISTANCES)
    )
    parts = []
    for done in range(0, len(blocks), BLOCKS_PER_UPDATE):
        progress.update(done / len(blocks))
        parts += in_parallel(measure_block, blocks[done : done + BLOCKS_PER_UPDATE])
    return np.concatenate(parts)


def _dtype(rows: Rows, members: Sequence[Ints]) -> DTypeLike:
    """The fastest dtype that errs far less than the sampling does."""
    reach = np.square(np.maximum(rows.x.max(0) - rows.origin, rows.origin - rows.x.min(0))).sum()
    tightest = min(rows.x[some].var(0).sum() for some in members)
    return distance_dtype(tightest, reach)


def distances_to(block: Block, points: Floats) -> Floats:
    """Points × the block's rows."""
    factors = np.c_[-2 * points, np.einsum("ij,ij->i", points, points), np.ones(len(points))]
    squares = factors.astype(block.augmented.dtype, copy=False) @ block.augmented
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def widths(totals: Floats, counts: Ints, own: Ints, counted: Bools | bool = True) -> Floats:
    """From each row's summed distances to the `counts` members of each cluster.

    A row that is `counted` is itself among the members of its `own` cluster.
    """
    each = np.arange(len(own))
    fellows = counts[own] - counted
    inside = totals[each, own] / np.maximum(fellows, 1)
    means = np.divide(totals, counts, out=np.full(totals.shape, np.inf), where=counts > 0)
    means[each, own] = np.inf
    outside = means.min(1)
    larger = np.maximum(inside, outside)
    defined = (fellows > 0) & (larger > 0) & (larger < np.inf)
    return np.divide(outside - inside, larger, out=np.zeros(len(own)), where=defined)

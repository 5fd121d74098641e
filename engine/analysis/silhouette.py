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
BLOCK_DISTANCES = 1 << 17  # computed at once, so that they stay in the cache
BLOCKS_PER_UPDATE = 32  # of the progress


def most_exact_rows(width: int) -> int:
    """The most rows for which every pair is measured."""
    return min(EXACT_ROWS, max(REFERENCE_ROWS, int(np.sqrt(EXACT_PRODUCTS / width))))


def silhouettes(
    x: Floats, labels: Ints, which: Ints | slice = slice(None), progress: Progress = UNWATCHED
) -> Floats:
    """The silhouettes of the rows `which`. NaN for the label −1, or without two clusters.

    Above `most_exact_rows` each cluster is represented by a seeded sample, so that time is linear.
    """
    asked = np.arange(len(x))[which]
    sizes = np.bincount(labels + 1)[1:]
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        return np.full(len(asked), np.nan)
    exact = sizes.sum() <= most_exact_rows(x.shape[1])
    quota = EXACT_ROWS if exact else max(REFERENCE_ROWS // len(present), FEWEST_REFERENCES)
    members = [
        np.flatnonzero(labels == k)[sample_indices(int(sizes[k]), quota, 0)] for k in present
    ]
    reference, counts = np.concatenate(members), sizes[present].clip(max=quota)
    is_reference = np.isin(np.arange(len(x)), reference)
    rows = Rows.centered(x)
    block = rows.take(reference).block(slice(None), float if exact else _dtype(rows, members))

    def measure_block(places: Ints) -> Floats:
        progress.check()
        distances = distances_to(block, rows.points(places))
        totals = np.add.reduceat(distances, np.cumsum(counts) - counts, axis=1)
        columns = np.searchsorted(present, labels[places])
        found = widths(totals, counts, columns, is_reference[places])
        return np.where(labels[places] < 0, np.nan, found)

    block_count = min(len(asked), 1 + len(asked) * len(reference) // BLOCK_DISTANCES)
    blocks, parts = np.array_split(asked, block_count), []
    for done in range(0, len(blocks), BLOCKS_PER_UPDATE):
        progress.update(done / len(blocks))
        parts += in_parallel(measure_block, blocks[done : done + BLOCKS_PER_UPDATE])
    return np.concatenate(parts)


def _dtype(rows: Rows, members: Sequence[Ints]) -> DTypeLike:
    """The fastest dtype that errs far less than the sampling does."""
    reach = np.square(np.maximum(rows.x.max(0) - rows.origin, rows.origin - rows.x.min(0))).sum()
    tightest = min(rows.x[group].var(0).sum() for group in members)
    return distance_dtype(float(tightest), float(reach))


def distances_to(block: Block, points: Floats) -> Floats:
    """Euclidean distances, as points × the block's rows."""
    factors = np.c_[-2 * points, np.einsum("ij,ij->i", points, points), np.ones(len(points))]
    squares = factors.astype(block.augmented.dtype, copy=False) @ block.augmented
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def widths(totals: Floats, counts: Ints, labels: Ints, counted: Bools | bool = True) -> Floats:
    """Silhouettes, from each row's summed distances to the `counts` members of each cluster.

    A row that is `counted` is itself among the members of its cluster in `labels`.
    """
    rows = np.arange(len(labels))
    others = counts[labels] - counted
    inside = totals[rows, labels] / np.maximum(others, 1)
    means = np.divide(totals, counts, out=np.full(totals.shape, np.inf), where=counts > 0)
    means[rows, labels] = np.inf
    outside = means.min(1)
    larger = np.maximum(inside, outside)
    defined = (others > 0) & (larger > 0) & (larger < np.inf)
    return np.divide(outside - inside, larger, out=np.zeros(len(labels)), where=defined)

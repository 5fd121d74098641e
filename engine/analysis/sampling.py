"""Samples of a large table, and fits that repeat a partition on other rows."""

import numpy as np

from ..clustering.partition import Partition, fit_rows
from ..clustering.rows import Rows
from ..clustering.shuffling import row_keys
from ..core.arrays import Floats, Ints, sample_indices
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..options import configure
from ..preparation.prepared import Prepared


def rows_for(width: int, most: int, cells: int = 1_000_000) -> int:
    """The size of a sample: `most` rows, or fewer where the table is wide."""
    return min(most, max(cells // width, 300))


def inlier_sample(prepared: Prepared, size: int, seed: int = 0) -> Ints:
    """Positions among the used rows, of at most `size` that are not set aside."""
    if prepared.aside is None:
        return sample_indices(len(prepared.rows), size, seed)
    inliers = np.delete(np.arange(len(prepared.rows)), prepared.aside)
    return inliers[sample_indices(len(inliers), size, seed)]


def steady_sample(prepared: Prepared, size: int) -> Prepared:
    """At most `size` rows that are not set aside, drawn by their values and not their order."""
    inliers = prepared.inliers
    return (
        inliers
        if len(inliers.rows) <= size
        else inliers.subset(np.sort(row_keys(inliers).argsort()[:size]))
    )


def refit(
    like: Partition,
    x: Floats,
    weights: Floats | None = None,
    progress: Progress = UNWATCHED,
    **changes: object,
) -> Ints:
    """Cluster prepared points with a partition's settings and some `changes`, and give labels."""
    settings, axes = configure(repeating(like), **changes), like.prepared.pipeline.axes
    return fit_rows(Rows.centered(x, weights), settings, progress, axes)[1].labels


def repeating(partition: Partition) -> Settings:
    """The settings for a fresh fit with the partition's number of clusters and fuzzifier."""
    return configure(
        partition.settings,
        clusters=max(partition.clusters, 2) if "clusters" not in partition.method.without else None,
        fuzzifier=partition.fuzzifier if partition.fuzzifier > 1 else None,
        restarts=min(partition.settings.restarts, 3),
        start_centers=None,
    )

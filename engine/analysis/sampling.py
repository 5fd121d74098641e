"""Samples of a large table, and trial fits on them."""

import numpy as np

from ..clustering.partition import Partition, fit_partition
from ..core.arrays import Floats, Ints, sample_indices
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..options import configure
from ..preparation.pipeline import Prepared
from ..preparation.recipe import Feature, Recipe
from ..table.table import Column, Kind, Role, Table


def rows_for(width: int, most: int, cells: int = 1_000_000) -> int:
    """The size of a sample: `most` rows, or fewer where the table is wide."""
    return min(most, max(cells // width, 300))


def core_sample(prepared: Prepared, size: int, seed: int = 0) -> Ints:
    """Positions among the used rows, of at most `size` that are not set aside."""
    if prepared.aside is None:
        return sample_indices(len(prepared.rows), size, seed)
    core = np.delete(np.arange(len(prepared.rows)), prepared.aside)
    return core[sample_indices(len(core), size, seed)]


def row_numbers(prepared: Prepared, positions: Ints | None) -> list[int]:
    """Positions among the used rows, as the source numbers them."""
    if positions is None:
        return []
    return prepared.table.source_rows[prepared.rows[positions]].tolist()


def refit(
    like: Partition,
    x: Floats,
    weights: Floats | None = None,
    progress: Progress = UNWATCHED,
    **changes: object,
) -> Partition:
    """Cluster points of a partition's prepared space as it was clustered, but for `changes`."""
    names = like.prepared.recipe.axes
    columns = (
        Column(name, j + 1, Kind.NUMBER, Role.FEATURE, x[:, j]) for j, name in enumerate(names)
    )
    rows = np.arange(len(x))
    features = tuple(Feature(name, "", name, "median", 0, 0, "none") for name in names)
    recipe = Recipe(features, names, "half", unit_length=False)
    prepared = Prepared(Table(tuple(columns), rows + 1), recipe, x, rows, weights, {}, {}, ())
    return fit_partition(prepared, configure(repeating(like), **changes), progress=progress)


def repeating(partition: Partition) -> Settings:
    """The settings for a fresh fit with the partition's number of clusters and fuzzifier."""
    return configure(
        partition.settings,
        clusters=partition.clusters if "clusters" not in partition.method.without else None,
        fuzzifier=partition.fuzzifier if partition.fuzzifier > 1 else None,
        restarts=min(partition.settings.restarts, 3),
        start_centers=None,
    )

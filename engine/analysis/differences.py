"""How each measured column differs between the clusters: ANOVA, Kruskal-Wallis and Tukey."""

import numpy as np
from msgspec.structs import replace

from ..clustering.model import Placement
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.statistics import is_constant
from ..core.threads import in_passes, one_blas_thread
from ..table.table import Column
from . import tukey
from .summary import CountedRows, ratio


class Difference(Frozen, eq=False):
    """Of one column's values, as in `Summary`. A test that cannot be made gives NaN."""

    column: Column
    clustered: bool
    counts: Ints  # for each cluster, like the next three
    means: Floats
    sds: Floats
    letters: tuple[str, ...]
    f: float = np.nan
    p: float = np.nan
    h: float = np.nan
    p_kruskal: float = np.nan
    eta_squared: float = np.nan


def other_measurements(placement: Placement) -> tuple[Column, ...]:
    """The measured columns that were not clustered."""
    clustered = set(placement.model.pipeline.names)
    columns = placement.table.columns
    return tuple(c for c in columns if c.name not in clustered and c.is_measurement)


@one_blas_thread()
def compare_clusters(counted: CountedRows, independent: bool) -> tuple[Difference, ...]:
    """The features, and then the other measurements. Only independent rows get p and letters."""
    placement = counted.placement
    rows, labels = map(counted.of_rows, (placement.prepared.rows, placement.assignment.labels))
    rows, labels = rows[labels >= 0], labels[labels >= 0]
    clustered = set(placement.model.pipeline.names)

    def compare(column: Column) -> Difference:
        values = counted.values(column, rows)
        kept = slice(None) if (finite := np.isfinite(values)).all() else finite
        used = column.name in clustered
        found = _difference(column, used, values[kept], labels[kept], placement.clusters)
        if independent:
            return found
        return replace(found, p=np.nan, p_kruskal=np.nan, letters=("",) * placement.clusters)

    columns = [*placement.prepared.columns, *other_measurements(placement)]
    return tuple(in_passes(compare, columns, len(rows)))


def _difference(
    column: Column, clustered: bool, values: Floats, labels: Ints, clusters: int
) -> Difference:
    from scipy.special import chdtrc, fdtrc  # `scipy.stats` takes several times as long to load

    counts = np.bincount(labels, minlength=clusters)
    # From a value of the cluster's own, so that large offsets and equal values lose no digits.
    origins = np.zeros(clusters)
    origins[labels] = values
    size = float(np.abs(values).max(initial=0)) or 1.0
    unit = 2.0 ** np.floor(np.log2(size))  # squares then neither overflow nor vanish
    offsets = values / unit - (origins / unit)[labels]
    shifts = ratio(np.bincount(labels, offsets, clusters), counts)
    squares = np.bincount(labels, np.square(offsets - shifts[labels]), clusters)
    means, sds = origins + unit * shifts, unit * np.sqrt(ratio(squares, counts - 1))
    filled, letters = np.flatnonzero(counts), [""] * clusters
    sizes, groups, freedom = counts[filled], len(filled), len(values) - len(filled)
    if groups < 2 or freedom < 1 or is_constant(values.min() / unit, values.max() / unit):
        return Difference(column, clustered, counts, means, sds, tuple(letters))
    levels = (origins / unit - values[0] / unit + shifts)[filled]
    between = float(sizes @ np.square(levels - sizes @ levels / len(values)))
    within = float(squares.sum())
    f = between / (groups - 1) / (within / freedom) if within else np.inf
    h = _kruskal_wallis(values, labels, counts)
    differ = tukey.differing(levels, sizes, within / freedom)
    for cluster, own in zip(filled.tolist(), tukey.letters(levels, differ), strict=True):
        letters[cluster] = own
    p, p_kruskal = float(fdtrc(groups - 1, freedom, f)), float(chdtrc(groups - 1, h))
    tests = f, p, h, p_kruskal, between / (between + within)
    return Difference(column, clustered, counts, means, sds, tuple(letters), *tests)


def _kruskal_wallis(values: Floats, labels: Ints, counts: Ints) -> float:
    """H, corrected for ties: the share of the ranks' variance between clusters, times n − 1."""
    order = np.argsort(values)
    rising = values[order]
    edges = np.flatnonzero(np.concatenate([[True], rising[1:] != rising[:-1], [True]]))
    ranks = np.repeat((edges[1:] + edges[:-1] - len(values)) / 2, np.diff(edges))  # centered
    sums = np.bincount(labels[order], ranks, len(counts))
    return float((len(values) - 1) * (np.square(sums) / counts.clip(1)).sum() / (ranks @ ranks))

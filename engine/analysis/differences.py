"""How each measured column differs between the clusters: ANOVA, Kruskal-Wallis and Tukey.

The studentized range is integrated here because `scipy.stats.studentized_range` would double the
time of a run on a small table: loading it takes as long as the run, and one quantile a third.
"""

import string
from bisect import bisect_left
from functools import cache
from itertools import chain, count

import numpy as np
from msgspec.structs import replace

from ..clustering.model import Placement
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.statistics import is_constant
from ..core.threads import in_parallel, one_blas_thread
from ..table.table import Column
from .summary import CountedRows, centered_ranks, ratio

LEVEL = 0.05  # of significance, in Tukey's test


class Difference(Frozen, eq=False):
    """How one column differs between the clusters. A test that cannot be made gives NaN."""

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
    """Test each feature, then each other measurement. Only independent rows get p and letters."""
    placement, assigned = counted.placement, counted.labels >= 0
    rows, labels = counted.rows[assigned], counted.labels[assigned]
    clustered = set(placement.model.pipeline.names)

    def compare(column: Column) -> Difference:
        values = counted.values(column, rows)
        kept, used = np.isfinite(values), column.name in clustered
        found = _difference(column, used, values[kept], labels[kept], placement.clusters)
        if independent:
            return found
        return replace(found, p=np.nan, p_kruskal=np.nan, letters=("",) * placement.clusters)

    columns = [*placement.prepared.columns, *other_measurements(placement)]
    return tuple(in_parallel(compare, columns, len(rows)))


def _difference(
    column: Column, clustered: bool, values: Floats, labels: Ints, clusters: int
) -> Difference:
    from scipy.special import chdtrc, fdtrc

    counts = np.bincount(labels, minlength=clusters)
    # Sums start from a value in the cluster, so that offsets and equal values lose no digits.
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
    # Kruskal and Wallis's H, corrected for ties, is n − 1 times the η² of the ranks.
    ranks = centered_ranks(values)
    rank_sums = np.bincount(labels, ranks)[filled]
    h = float((len(values) - 1) * (np.square(rank_sums) / sizes).sum() / (ranks @ ranks))
    differ = tukey_differing(levels, sizes, within / freedom)
    for cluster, shared in zip(filled.tolist(), shared_letters(levels, differ), strict=True):
        letters[cluster] = shared
    p, p_kruskal = float(fdtrc(groups - 1, freedom, f)), float(chdtrc(groups - 1, h))
    tests = f, p, h, p_kruskal, between / (between + within)
    return Difference(column, clustered, counts, means, sds, tuple(letters), *tests)


def tukey_differing(means: Floats, counts: Ints, variance: float) -> Bools:
    """Test which means differ, as groups × groups. No group is empty; `variance` is pooled."""
    from scipy.special import stdtrit

    groups, freedom = len(means), int(counts.sum()) - len(means)
    gaps = np.abs(means[:, None] - means)
    if variance == 0:
        return gaps > 0
    ranges = gaps / np.sqrt(variance / 2 * (1 / counts[:, None] + 1 / counts))
    # The critical range lies between that of one t-test and Bonferroni's, which settles most pairs.
    low, high = -np.sqrt(2) * stdtrit(freedom, [LEVEL / 2, LEVEL / (groups * (groups - 1))])
    unsettled = np.unique(ranges[(ranges > low) & (ranges < high)]).tolist()
    first = bisect_left(unsettled, True, key=lambda q: _range_tail(q, groups, freedom) < LEVEL)
    return ranges >= [*unsettled, high][first]


def _range_tail(q: float, groups: int, freedom: int) -> float:
    """The upper tail of the studentized range, integrated on a fixed grid."""
    from scipy.special import chdtri, ndtr

    scores, weights = _normal_grid(1)
    # The estimated standard deviation gets a finer grid where few values let it vary widely.
    quantiles, shares = _normal_grid(1 + 12 // freedom)
    deviations = np.sqrt(chdtri(freedom, ndtr(quantiles)) / freedom)
    within = ndtr(scores) - ndtr(scores - q * deviations[:, None])
    return float(1 - groups * shares @ within ** (groups - 1) @ weights)


@cache
def _normal_grid(fineness: int) -> tuple[Floats, Floats]:
    """Standard normal scores, and the probability that each stands for."""
    scores = np.linspace(-7.5, 7.5, 60 * fineness + 1)
    density = np.exp(-np.square(scores) / 2)
    return scores, density / density.sum()


def shared_letters(means: Floats, differ: Bools) -> list[str]:
    """Letter the groups so that two share a letter unless they differ. The highest mean has `a`."""
    order = np.argsort(-means, kind="stable")
    alike = [set(np.flatnonzero(row).tolist()) for row in ~differ[np.ix_(order, order)]]
    unlettered, found = [others.copy() for others in alike], [""] * len(order)
    alphabet = chain(string.ascii_letters, filter(str.isalpha, map(chr, count(ord("α")))))
    for rank in range(len(order)):
        while unlettered[rank]:  # a pair that lacks a letter grows into a set of all-alike groups
            members = {rank, partner := min(unlettered[rank])}
            for group in sorted(alike[rank] & alike[partner]):
                if members <= alike[group]:
                    members.add(group)
            letter = next(alphabet)
            for group in members:
                unlettered[group] -= members
                found[order[group]] += letter
    return found

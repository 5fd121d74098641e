"""Which pairs of groups differ by Tukey's test, and the letters that say so.

The studentized range is integrated here because `scipy.stats.studentized_range` would double the
time of a run on a small table: loading it takes as long as the run, and one quantile a third.
"""

import string
from bisect import bisect_left
from functools import cache
from itertools import chain, count

import numpy as np

from ..core.arrays import Bools, Floats, Ints

LEVEL = 0.05


def differing(means: Floats, counts: Ints, variance: float) -> Bools:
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


def letters(means: Floats, differ: Bools) -> list[str]:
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

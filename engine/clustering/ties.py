"""Values that were made equal by copying, rounding, censoring or filling, and so are no peak.

A heap is one value that far more rows have than have the values beside it, such as a filled gap.
"""

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from .shuffling import Keys, normals

FEWEST_ROWS = 10  # with fewer, nothing can be told of a table's structure
FEWEST_TIED = 4
HEAP_RATIO = 3  # how many times more rows a heap holds than the values beside it
BINARY_VALUES = 3  # yes, no and a filled gap
SCALE_POINTS = 11  # in a column with no more values, a heap is a matter of rounding
CHANCE_TWINS = 0.1  # the share of rows that may have an equal by chance, where copies are dropped


def without_copies(x: Floats) -> Ints:
    """The places of the rows that are not mere copies of earlier ones.

    Equal rows count once, unless the values are so coarse that rows must often be equal.
    """
    rows = np.ascontiguousarray(x) + 0.0  # no negative zero
    keys = rows.view(f"V{rows.itemsize * rows.shape[1]}")[:, 0]
    _, first, kinds, counts = np.unique(keys, True, True, True)
    if len(first) == len(x):
        return np.arange(len(x))
    shares = (np.unique(column, return_counts=True)[1] / len(first) for column in x[first].T)
    chance = np.prod([share @ share for share in shares if len(share) > BINARY_VALUES])
    if len(first) * chance < CHANCE_TWINS:
        # A row that is lowest in every column is what all samples with nothing detected come to.
        kept = np.where((x[first] == x.min(0)).all(1), counts, 1)
    else:  # a whole table that was pasted several times counts once, unless too little is left
        kept = counts // (np.gcd.reduce(counts) if len(first) > FEWEST_ROWS else 1)
    earlier_copies = kinds.argsort(kind="stable").argsort() - (counts.cumsum() - counts)[kinds]
    return np.flatnonzero(earlier_copies < kept[kinds])


def binary_columns(x: Floats) -> Bools:
    """Which columns say yes or no, as those of a category do."""
    return np.count_nonzero(np.diff(np.sort(x, axis=0), axis=0), axis=0) < BINARY_VALUES


def rounding_steps(x: Floats) -> Floats:
    """For each column, the widest step from a value that several rows share to the next value."""
    steps = np.zeros(x.shape[1])
    for j, values, counts in _tied_columns(x):
        gaps = np.diff(values, prepend=-np.inf, append=np.inf)
        own = np.minimum(gaps[:-1], gaps[1:])
        few = len(values) <= BINARY_VALUES
        steps[j] = np.ptp(values) if few else own[counts >= FEWEST_TIED].max(initial=0)
    return steps


def heap_steps(x: Floats) -> Floats:
    """For each column, how far a heap of one value may truly lie from it: across its wider gap."""
    steps = np.zeros(x.shape[1])
    for j, values, counts in _tied_columns(x):
        gaps = np.diff(values, prepend=values[0], append=values[-1])
        steps[j] = 2 * np.maximum(gaps[:-1], gaps[1:])[_heaps(counts)].max(initial=0)
    return steps


def spread_heaps(x: Floats, keys: Keys) -> Floats:
    """Scatter each heap as widely as its column; only outward, if it lies at an end."""
    spread = x.astype(float)
    for j, values, counts in _tied_columns(x):
        for heap in np.flatnonzero(_heaps(counts)).tolist():
            rows = x[:, j] == values[heap]
            noise = x[:, j].std() * normals(keys[rows] + np.uint64(j + 1), 1)[:, 0]
            outward = {0: -np.abs(noise), len(values) - 1: np.abs(noise)}
            spread[rows, j] += outward.get(heap, noise)
    return spread


def _heaps(counts: Ints) -> Bools:
    beside = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
    return (counts > HEAP_RATIO * beside + FEWEST_TIED) & (len(counts) > SCALE_POINTS)


def _tied_columns(x: Floats) -> list[tuple[int, Floats, Ints]]:
    """The columns in which values repeat: their places, their values, and the rows with each."""
    ordered = np.sort(x, axis=0)
    tied = np.flatnonzero((ordered[1:] == ordered[:-1]).any(0)).tolist()
    return [(j, *np.unique(ordered[:, j], return_counts=True)) for j in tied]

"""Counting the peaks of the rows' density, as estimated from the distances to their neighbors."""

import numpy as np

from ..core.arrays import Floats
from .neighbors import nearest

NEIGHBOR_COUNTS = (7, 9, 11, 14)
LONGEST_LINK = 1.3  # of the distance from the linked row to its own last neighbor
LEAST_DEPTH, FULL_DEPTH = 2.7, 30.0  # of a valley; a gap counts as the full depth
CLEAR_LEAD = 0.3  # of a valley's log-depth over that of the next


def peak_count(points: Floats) -> int:
    """The most groups whose valleys are all clearly deeper than the next. Points must differ."""
    leads = np.zeros(len(points))
    for count in NEIGHBOR_COUNTS:
        depths = _valley_depths(points, max(min(count, len(points) // 2 - 1), 1))
        lead = np.minimum(-np.diff(np.log(3 + np.append(depths, 0))), 1) * (depths >= LEAST_DEPTH)
        leads[: len(lead)] += lead / len(NEIGHBOR_COUNTS)
    return int(np.flatnonzero(leads >= CLEAR_LEAD).max(initial=-1)) + 2


def _valley_depths(points: Floats, count: int) -> Floats:
    """The persistence of the density's peaks, largest first, in units of the density's noise."""
    from scipy.cluster.hierarchy import DisjointSet

    distances, neighbors = nearest(points, points, count + 1)
    distances, neighbors = distances[:, 1:], neighbors[:, 1:]
    raw = np.log(distances.mean(1) + 1e-300)
    smooth = (raw + raw[neighbors].sum(1)) / (count + 1)
    noise = max(1.4826 * float(np.median(np.abs(raw - smooth))), 0.005)  # by the MAD
    sparseness = (raw + smooth) / (2 * noise)
    rows, places = np.nonzero(distances <= LONGEST_LINK * distances[:, -1][neighbors])
    links = np.column_stack([rows, neighbors[rows, places]])
    levels = sparseness[links].max(1)
    order = levels.argsort()

    # Links join the rows from the densest on down. Where two peaks meet, the lower one ends.
    groups, peaks, depths = DisjointSet(range(len(points))), dict[int, float](), []
    for (one, other), level in zip(links[order].tolist(), levels[order].tolist(), strict=True):
        roots = groups[one], groups[other]
        if groups.merge(*roots):
            met = [peaks.pop(root) for root in roots if root in peaks]
            depths += [min(level - max(met), FULL_DEPTH)] if len(met) == 2 else []
            if groups.subset_size(one) > count // 2 + 1:  # a mere handful of rows is no peak
                peaks[groups[one]] = min(met, default=level)
    return np.sort(depths + [FULL_DEPTH] * (len(peaks) - 1))[::-1]

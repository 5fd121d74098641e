"""Groups of any shape: peaks of density, with valleys between them that noise does not explain."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.progress import Progress
from ..neighbors import nearest

NEIGHBORS = (6, 7, 8, 9, 10, 11, 13, 16, 20, 25)
LEAST_DEPTH = 2.7  # of a valley, in units of the density's own noise
FULL_DEPTH = 30.0  # deeper valleys, and gaps, count as this
THIN = 1.7  # dimensions
LONGEST_LINK = 1.3  # of the reach of the row that is linked to


@dataclass(frozen=True, eq=False)
class Landscape:
    """The density at one number of neighbors. Each row drains uphill to a peak."""

    peaks: Ints  # for each row
    joins: list[tuple[float, int, int]]  # a valley's depth, and a peak on either side of it
    depths: Floats  # of the valleys, deepest first; infinite between groups that nothing links

    def labels(self, count: int) -> Ints:
        """The groups that the deepest valleys leave; −1 for a few rows linked to none of them."""
        labels = self.peaks.copy()
        for depth, first, second in self.joins:
            if depth < self.depths[count - 2]:
                labels[labels == labels[first]] = labels[second]
        numbers = np.full(len(labels), -1)
        numbers[np.argsort(-np.bincount(labels))[:count]] = range(count)
        return numbers[labels]


@dataclass(frozen=True, eq=False)
class Peaks:
    """The evidence for each number of groups that has any."""

    support: dict[int, float]  # up to 1 from each number of neighbors
    clearest: dict[int, Landscape]
    reach: Floats  # each row's mean distance to its neighbors

    def labels(self, count: int) -> Ints:
        return self.clearest[count].labels(count)


def density_peaks(points: Floats, most: int, progress: Progress) -> Peaks:
    """A grouping has support when its valleys are all clearly deeper than any other.

    The lead of the shallowest valley taken over the deepest one left is summed over several
    numbers of neighbors, as a chance valley shows at only one or two.
    """
    fewest = 10 if points.shape[1] == 1 else 0  # on a line, any chance gap cuts few neighbors off
    sizes = [size for size in NEIGHBORS if fewest <= size < len(points) / 2]
    distances, neighbors = nearest(points, points, NEIGHBORS[-1] + 1, progress.part(0, 0.6))
    leads: dict[int, list[tuple[float, Landscape]]] = defaultdict(list)
    for size, _ in progress.part(0.6, 1).each(sizes):
        landscape = _landscape(distances[:, 1 : size + 1], neighbors[:, 1 : size + 1])
        scores = np.log(3 + np.minimum(np.append(landscape.depths, 0), FULL_DEPTH))
        for rank in np.flatnonzero(landscape.depths[: most - 1] >= LEAST_DEPTH).tolist():
            leads[rank + 2].append((min(scores[rank] - scores[rank + 1], 1.0), landscape))
    support = {count: float(sum(lead for lead, _ in found)) for count, found in leads.items()}
    if support and _is_thin(distances):  # chance gaps cut curves into more pieces than there are
        best = max(support, key=support.__getitem__)
        support = {count: value for count, value in support.items() if count <= best}
    clearest = {count: max(leads[count], key=lambda pair: pair[0])[1] for count in support}
    return Peaks(support, clearest, distances.mean(1))


def _is_thin(distances: Floats) -> bool:
    """Whether the rows lie along curves: the reach of k neighbors grows as k^(1/dimension)."""
    few, many = NEIGHBORS[0], distances.shape[1] - 1
    return bool(np.mean(distances[:, many] > distances[:, few] * (many / few) ** (1 / THIN)) > 0.5)


def _landscape(distances: Floats, neighbors: Ints) -> Landscape:
    count, size = neighbors.shape
    everyone = np.arange(count)
    raw = np.log(distances.mean(1) + 1e-300)
    smooth = (raw + raw[neighbors].sum(1)) / (size + 1)
    noise = max(1.4826 * float(np.median(np.abs(raw - smooth))), 0.005)
    sparseness = (raw + smooth) / (2 * noise)
    linked = distances <= LONGEST_LINK * distances[:, -1][neighbors]

    around = np.where(linked, sparseness[neighbors], np.inf)
    peaks = np.where(around.min(1) < sparseness, neighbors[everyone, around.argmin(1)], everyone)
    while (peaks[peaks] != peaks).any():
        peaks = peaks[peaks]

    rows, places = np.nonzero(linked & (peaks[neighbors] != peaks[:, None]))
    others = neighbors[rows, places]
    saddles = np.maximum(sparseness[rows], sparseness[others])
    order = saddles.argsort(kind="stable")
    sides = np.sort([peaks[rows[order]], peaks[others[order]]], axis=0)
    highest = np.sort(np.unique(sides[0] * count + sides[1], return_index=True)[1])

    # A group's height is that of its few densest rows, so that a handful of rows has none.
    summit = size // 2 + 1
    tops: dict[int, list[float]] = defaultdict(list)
    by_density = sparseness.argsort()
    for peak, value in zip(
        peaks[by_density].tolist(), sparseness[by_density].tolist(), strict=True
    ):
        tops[peak].append(value)
    leader, joins = {peak: peak for peak in tops}, []
    for (first, second), saddle in zip(
        sides.T[highest].tolist(), saddles[order[highest]].tolist(), strict=True
    ):
        one, other = _root(leader, first), _root(leader, second)
        if one != other:
            pair = tops.pop(one), tops[other]
            depth = min(saddle - top[summit - 1] if len(top) >= summit else 0 for top in pair)
            joins.append((depth, first, second))
            leader[one], tops[other] = other, sorted(pair[0][: summit + 1] + pair[1][: summit + 1])
    islands = sum(len(top) > summit for top in tops.values())
    depths = [np.inf] * (islands - 1) + sorted((max(join[0], 0) for join in joins), reverse=True)
    return Landscape(peaks, joins, np.array(depths))


def _root(leader: dict[int, int], peak: int) -> int:
    while leader[peak] != peak:
        peak = leader[peak]
    return peak

"""Spikes: values that a jump cuts off from all around them, on less ground than a patch needs.

A harvester that stops or turns leaves such points. A drowned patch is larger, and is a zone.
"""

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.threads import thread_count
from .patches import adjacent_pairs, components
from .raster import Survey

NEIGHBORS = 8
JUMP = 4  # standard deviations of the noise
LONE_POINTS = 2  # are no patch, however much ground they stand for
MOST_SPIKES = 0.1  # of the points
# In SDs of normal values: from the first decile to the last, and the median |difference| of two.
DECILE_RANGE, MEDIAN_DIFFERENCE = 2.563, 1 / 1.048


class NeighborGraph:
    """Links each point `one` of a survey to a neighbor `other`, to find any column's spikes."""

    def __init__(self, survey: Survey, min_patch: float | str) -> None:
        from scipy.spatial import KDTree

        raster, placed, meters, count = survey.raster(), survey.placed, survey.meters, survey.count
        self.survey, self.min_patch = survey, raster.min_patch(min_patch)
        nearest = KDTree(meters).query(meters, NEIGHBORS + 1, workers=thread_count())[1]
        # The nearest points can all lie on one track. Adjacent cells link the tracks.
        one, other = adjacent_pairs(raster.nearest)
        self.one = np.r_[np.repeat(placed, NEIGHBORS), one[one < other]]
        self.other = np.r_[placed[nearest[:, 1:]].ravel(), other[one < other]]
        places, self.hectares = np.zeros(count, complex), np.zeros(count)
        places[placed] = meters @ (1, 1j)  # east and north as one number
        self.apart = places[self.one] != places[self.other]  # a repeated row shows no noise
        # Points that lie in one cell share the area of the point that the cell has taken.
        taken = raster.nearest.ravel()[raster.cells[placed]]
        areas = raster.areas(raster.nearest, count)
        self.hectares[placed] = areas[taken] / np.bincount(taken)[taken]
        islands = components(self.one, self.other, count)
        self.island_hectares = np.bincount(islands, self.hectares)[islands]

    def spikes(self, values: Floats) -> Bools:
        """Which values are spikes. A gap is none, and counts as the nearest measured value."""
        from scipy.spatial import KDTree

        placed, meters = self.survey.placed, self.survey.meters
        measured, known = np.isfinite(values), np.isfinite(values[placed])
        if known.sum() <= NEIGHBORS:
            return np.zeros(len(values), bool)
        values = values.copy()
        if not known.all():
            nearest = KDTree(meters[known]).query(meters[~known])[1]
            values[placed[~known]] = values[placed[known]][nearest]
        # A jump is no less than the standard deviation of the whole field.
        low, middle, high = np.quantile(values[placed], (0.1, 0.5, 0.9))
        jumps = self._jumps(values, (high - low) / DECILE_RANGE)
        if middle > 0 and values[placed].min() >= 0:  # in a skewed column, high values lie apart
            jumps = np.minimum(jumps, self._jumps(np.log(np.abs(values) + middle / 100)))
        while (found := measured & self._cut_off(jumps <= 1)).mean() > MOST_SPIKES:
            jumps /= 2  # so many are a rough surface, and only the highest are spikes
        return found

    def _jumps(self, values: Floats, least: float = 0) -> Floats:
        """Each link's difference, in units of the smallest one that breaks a link."""
        differences = np.abs(values[self.one] - values[self.other])
        apart = differences[self.apart]
        noise = np.median(apart) / MEDIAN_DIFFERENCE
        resolution = apart[apart > 0].min(initial=np.inf)
        return differences / max(JUMP * max(noise, resolution), least)

    def _cut_off(self, linked: Bools) -> Bools:
        """The points of components that are too small for a patch, and no island by themselves."""
        groups = components(self.one[linked], self.other[linked], self.survey.count)
        hectares = np.bincount(groups, self.hectares)[groups]
        small = (hectares < self.min_patch) | (np.bincount(groups)[groups] <= LONE_POINTS)
        return small & (2 * hectares < self.island_hectares)

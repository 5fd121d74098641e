"""The map of a field: where its points lie, and a raster whose cells take their nearest point.

A "point" is a position among the used rows. `iy` counts cells northward, and `ix` eastward.
"""

import numpy as np

from ...analysis.coordinates import Coordinates, coordinates
from ...core.arrays import Floats, Ints, sample_indices
from ...core.frozen import Frozen
from ...core.parameters import AUTO
from ...table.table import Table

FEWEST_POINTS = 20  # distinct ones
HECTARE = 10_000
MIN_PATCH_SHARE = 0.01  # of the field
# For scattered points: the cells along the usual step between points, and limits to their number.
CELLS_PER_STEP, FEWEST_CELLS, MOST_CELLS, LARGEST_FRAME = 3, 30_000, 400_000, 3_000_000
SUBSAMPLE = 10_000  # points, to find the field's outline
WIDEST_GAP = 2.5  # that is still inside the field, in the radii of usual gaps between points
GRID_TOLERANCE = 0.1  # of a step


class Raster(Frozen, eq=False):
    """The field as a grid of small cells."""

    corner: tuple[float, float]  # the southwest one, in the units of the table
    step: tuple[float, float]  # a cell's sides, likewise
    nearest: Ints  # iy × ix: each cell's nearest point, or −1 outside the field
    cells: Ints  # each point's cell, as a flat index; −1 if it has no place
    cell_areas: Floats  # the hectares of one cell at each iy

    @property
    def area(self) -> float:
        return float((self.nearest >= 0).sum(1) @ self.cell_areas)

    @property
    def points_per_hectare(self) -> float:
        return float((self.cells >= 0).sum() / self.area)

    def rasterize(self, values: np.ndarray, outside: float = -1) -> np.ndarray:
        """Give each cell the value of its nearest point."""
        return np.append(values, np.array(outside, values.dtype))[self.nearest]

    def areas(self, cell_labels: Ints, count: int) -> np.ndarray:
        """The hectares that each of the labels from 0 to `count` − 1 covers."""
        weights = np.repeat(self.cell_areas, cell_labels.shape[1])
        return np.bincount(cell_labels.ravel() + 1, weights, count + 1)[1:]

    def position(self, ix: np.ndarray, iy: np.ndarray) -> tuple[Floats, Floats]:
        """The cells' southwest corners as east and north, in the units of the table."""
        return self.corner[0] + ix * self.step[0], self.corner[1] + iy * self.step[1]

    def min_patch(self, setting: float | str) -> float:
        """The hectares of the smallest patch. The automatic one is more than a point's share."""
        automatic = max(MIN_PATCH_SHARE * self.area, 1.5 / self.points_per_hectare)
        return float(f"{automatic:.2g}" if setting == AUTO else setting)


class Survey(Frozen, eq=False):
    """The places of points that cover an area."""

    coordinates: Coordinates
    count: int  # all points, with or without a place
    placed: Ints  # the points that have one
    meters: Floats  # those points × east and north

    def raster(self) -> Raster:
        """Cut the field into cells. Points that lie on a grid get one cell each."""
        from scipy.ndimage import distance_transform_edt, find_objects

        points = self.meters
        if (step := _grid_step(points)) is not None:
            gap, margin = 2 * float(step.max()), 0.0
        else:
            step, gap, margin = _step_gap_and_margin(points)
        border = np.ceil(gap / step).astype(int) + 1
        corner = points.min(0) - (border + 0.5) * step
        ix, iy = ((points - corner) / step).astype(np.intp).T
        nearest = np.full((iy.max() + border[1] + 1, ix.max() + border[0] + 1), -1, np.int32)
        # Of several points in a cell, the one nearest to its middle comes last, and so stays.
        order = np.argsort(-np.square((points - corner) / step % 1 - 0.5).sum(1), kind="stable")
        nearest[iy[order], ix[order]] = self.placed[order]
        # A morphological closing: the field is where no empty disk of radius `gap` reaches.
        away, indices = distance_transform_edt(nearest < 0, step[::-1], return_indices=True)
        inside = (distance_transform_edt(away <= gap, step[::-1]) > gap - margin) | (nearest >= 0)
        up, across = find_objects(inside.astype(np.uint8))[0]
        nearest = np.where(inside, nearest[tuple(indices)], -1)[up, across]
        (height, width), cells = nearest.shape, np.full(self.count, -1)
        cells[self.placed] = (iy - up.start) * width + ix - across.start
        corner, step = (corner + step * (across.start, up.start), step) / self.coordinates.meters()
        strips = (corner + step * np.array([(0, k), (width, k + 1)]) for k in range(height))
        areas = np.array([*map(self.coordinates.square_meters, strips)]) / width / HECTARE
        return Raster(tuple(corner.tolist()), tuple(step.tolist()), nearest, cells, areas)


def survey_of(table: Table, rows: Ints, crs: str | None) -> Survey | None:
    """Locate some rows. None unless they are enough, and do not all lie along one line."""
    if not (found := coordinates(table, crs)):
        return None
    points = np.column_stack([found.east.values[rows], found.north.values[rows]])
    # A receiver without a signal writes 0°, 0°.
    placed = np.flatnonzero(np.isfinite(points).all(1) & (points.any(1) | (not found.in_degrees)))
    points = points[placed] * found.meters()
    if len(points) < FEWEST_POINTS:
        return None
    # A point that lies over twice the field's width outside it has no place either.
    low, high = np.quantile(_subsample(points), (0.05, 0.95), axis=0, method="nearest")
    reach = 2 * (high - low).max()
    near = ((points >= low - reach) & (points <= high + reach)).all(1)
    if len(distinct := np.unique(_subsample(points[near]), axis=0)) < FEWEST_POINTS:
        return None
    narrow, wide = np.linalg.eigvalsh(np.cov(distinct.T))
    return Survey(found, len(rows), placed[near], points[near]) if narrow > 1e-6 * wide else None


def _subsample(points: Floats) -> Floats:
    return points[sample_indices(len(points), SUBSAMPLE, 0)]


def _grid_step(points: Floats) -> Floats | None:
    """The steps of a grid that runs north and east, if the points fill at least half of one."""
    steps, size = [], 1
    for values in points.T:
        distinct = np.unique((values - values.min()).round(3))
        if len(distinct) < 2:
            return None
        gaps = np.diff(distinct)
        count = int(np.round(gaps / np.median(gaps)).sum())
        in_steps = distinct * (count / distinct[-1])
        if np.abs(in_steps - in_steps.round()).max() > GRID_TOLERANCE:
            return None
        steps.append(np.ptp(values) / count)
        size *= count + 1
    occupied = np.unique(((points - points.min(0)) / steps).round() @ (1, size))
    return np.array(steps) if size <= 2 * len(occupied) else None


def _step_gap_and_margin(points: Floats) -> tuple[Floats, float, float]:
    """A cell's sides, the radius of the widest gap, and how far the field reaches past a point.

    They come from the points' alpha shape: the Delaunay triangles with small circumcircles.
    """
    from scipy.spatial import Delaunay

    subsample = _subsample(points) - points.mean(0)
    corners = subsample[Delaunay(subsample).simplices]
    sides = corners - np.roll(corners, 1, 1)
    areas = np.abs(np.linalg.det(sides[:, :2])) / 2
    radii = np.linalg.norm(sides, axis=2).prod(1) / np.maximum(4 * areas, 1e-300)
    gap = WIDEST_GAP * np.quantile(radii, 0.85, method="lower")
    area = areas[radii <= gap].sum()
    spacing = np.sqrt(area / len(np.unique(points @ (1, 1j))))
    cells = np.clip(area * (CELLS_PER_STEP / spacing) ** 2, FEWEST_CELLS, MOST_CELLS)
    frame = np.prod(np.ptp(points, axis=0) + 2 * gap)
    side = np.sqrt(max(area / cells, frame / LARGEST_FRAME))
    return np.array([side, side]), max(gap, 2 * side), max(spacing - side, 0) / 2

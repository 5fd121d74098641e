"""Coordinate systems by their EPSG codes. pyproj does the work, from its own offline database."""

from functools import cache

import numpy as np

from .arrays import Floats

WGS84 = "EPSG:4326"


class CoordinateSystem:
    """A coordinate system whose points are (east, north), whatever order EPSG prescribes."""

    def __init__(self, code: str) -> None:
        import pyproj

        pyproj.network.set_network_enabled(False)  # or PROJ_NETWORK could make it fetch grids
        crs = pyproj.CRS(code)
        self.name, self.is_projected = crs.name, crs.is_projected
        self.unit = crs.axis_info[0].unit_conversion_factor  # in meters, if it is projected
        self._bounds = crs.area_of_use.bounds if crs.area_of_use else (-180, -90, 180, 90)
        self._to_degrees = pyproj.Transformer.from_crs(crs, WGS84, always_xy=True)
        self._earth = pyproj.Geod(ellps="WGS84")

    def degrees(self, points: Floats) -> Floats:
        """Convert points to longitude (−180° to 180°) and latitude; not finite if impossible."""
        longitude, latitude = self._to_degrees.transform(points[:, 0], points[:, 1])
        return np.column_stack([longitude - 360 * (longitude > 180), latitude])

    def scale(self, east: float, north: float) -> Floats:
        """The meters on the ground in one unit eastward, and in one northward."""
        step = 1 if self.is_projected else -np.copysign(1e-5, north)  # never across a pole
        here, *ends = self.degrees((east, north) + step * np.array([(0, 0), (1, 0), (0, 1)]))
        return np.array([self._earth.inv(*here, *end)[2] for end in ends]) / abs(step)

    def area(self, corners: Floats) -> float:
        """The square meters of a rectangle, given as two opposite corners."""
        ring = np.column_stack([corners[[0, 1, 1, 0], 0], corners[[0, 0, 1, 1], 1]])
        return abs(self._earth.polygon_area_perimeter(*self.degrees(ring).T)[0])

    def degrees_outside(self, east: float, north: float) -> float:
        """How far a point lies beyond the area that the system is meant for."""
        longitude, latitude = self.degrees(np.array([(east, north)]))[0]
        if not np.isfinite(longitude + latitude):
            return np.inf
        left, bottom, right, top = self._bounds
        half = (right - left + 360 * (right < left)) / 2  # the area may span the date line
        sideways = abs((longitude - left - half + 180) % 360 - 180) - half
        return float(max(sideways, bottom - latitude, latitude - top, 0))


@cache
def coordinate_system(code: str) -> CoordinateSystem | None:
    """The system of an EPSG code, or None if the code names no system for maps."""
    import pyproj

    try:
        crs = pyproj.CRS(code)
        return CoordinateSystem(code) if crs.is_projected or crs.is_geographic else None
    except pyproj.exceptions.ProjError:
        return None

"""Which two columns place the rows on a map, and where on the earth that is."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.geodesy import WGS84, CoordinateSystem, coordinate_system
from ..core.messages import Fix, Notice, Text
from ..table.table import Column, Table

_DEGREES = re.compile(r"(?<![a-z])(lat|lon|lng|deg)|grad|°|[经經纬緯]", re.IGNORECASE)
_FEET = re.compile(r"(?<![a-z])(ft|feet|foot)(?![a-z])", re.IGNORECASE)
_KM = re.compile(r"(?<![a-z])km(?![a-z])|kilomet|千米|公里", re.IGNORECASE)
_LETTER_X = re.compile(r"(?<![a-z])x", re.IGNORECASE)
# Surveyors in China and Europe call the northing X. In meters, a northing there has seven digits,
# and an easting has six, or eight with its zone in front.
_NORTHINGS, _EASTINGS, _ZONED_EASTINGS = (1.9e6, 7e6), (1.6e5, 8.4e5), (13e6, 46e6)
FOOT, KILOMETER = 0.3048, 1000.0
WIDEST_UNNAMED_DEGREES = 10
NARROWEST_IN_METERS = 10  # a map that spans fewer units is likelier to be in kilometers
FARTHEST_OUTSIDE = 1  # degrees beyond the area that a coordinate system is meant for


class Coordinates(NamedTuple):
    """The two columns that place the rows on a map, with their coordinate system."""

    east: Column
    north: Column
    in_degrees: bool
    crs: str | None = None  # None for lengths in an unknown system
    unit: float = 1  # the columns' unit, in the system's units or else in meters

    @property
    def system(self) -> CoordinateSystem | None:
        return coordinate_system(self.crs) if self.crs else None

    @property
    def middle(self) -> Floats:
        return np.mean([_extent(self.east), _extent(self.north)], 1)

    @property
    def aspect(self) -> float:
        """The length of a unit eastward, in units northward. A degree of longitude is shorter."""
        east, north = self.meters()
        return max(east / north, 0.05)  # or a map at a pole would have no width

    @property
    def width(self) -> float:
        """The longer side of the area that the rows cover, in meters."""
        return float((np.ptp([_extent(self.east), _extent(self.north)], 1) * self.meters()).max())

    def meters(self) -> Floats:
        """The meters on the ground in one unit eastward and northward, at the middle of the map."""
        scale = self.system.scale(*self.unit * self.middle) if self.system else np.ones(2)
        return self.unit * scale

    def square_meters(self, corners: Floats) -> float:
        """The true area of a rectangle, given as its southwest and northeast corners."""
        corners = self.unit * corners
        return self.system.area(corners) if self.system else float(np.ptp(corners, axis=0).prod())

    def exported(self, points: Floats) -> Floats:
        """Convert points to longitude and latitude. In an unknown system, they stay as they are."""
        return system.degrees(self.unit * points) if (system := self.system) else points

    @property
    def degrees_outside(self) -> float:
        """How far the map lies beyond the area that its system is meant for."""
        return system.degrees_outside(*self.unit * self.middle) if (system := self.system) else 0

    def notices(self, crs: str | None) -> Iterator[Notice]:
        """Say what was guessed, and where the user's system `crs` puts the map."""
        names = {"east": self.east.name, "north": self.north.name}
        if self.east.axis == "y":
            message = Text("{east} is taken as east, {north} as north.", **names)
            fix = Fix(Text("Swap the axes"), {"x": self.north.name, "y": self.east.name})
            yield Notice("axes_swapped", message, fix=fix)
        if not crs or self.in_degrees:
            return
        system = self.system
        if not system or self.degrees_outside > FARTHEST_OUTSIDE:
            message = Text(
                "“{east}” and “{north}” lie outside the area that {crs} is meant for. Check the "
                "code.",
                crs=crs,
                **names,
            )
            yield Notice("crs_mismatch", message, "warning")
            return
        if self.unit * system.unit == KILOMETER and not self.east.unit:
            message = Text("“{east}” and “{north}” are taken to be in kilometers.", **names)
            yield Notice("kilometers_assumed", message)
        longitude, latitude = self.exported(self.middle[None])[0].tolist()
        message = Text(
            "In {system}, the map lies at latitude {latitude:.3f}° and longitude {longitude:.3f}°.",
            system=system.name,
            latitude=latitude,
            longitude=longitude,
        )
        yield Notice("map_located", message)


def coordinates(table: Table, crs: str | None = None) -> Coordinates | None:
    """Find the pair that a projected `crs` describes; or else degrees; or else the first pair."""
    placed = [c for c in table.columns if c.axis and np.isfinite(c.values).any()]
    on = {axis: [c for c in placed if c.axis == axis] for axis in ("x", "y", "east", "north")}
    pairs = list(product(on["east"] or on["x"], on["north"] or on["y"]))
    if not pairs:
        return None
    system = coordinate_system(crs) if crs else None
    projected = bool(system and system.is_projected)
    preference = [0, 2, 1] if projected else [2, 0, 1]  # by how many of a pair are named in degrees
    x, y = min(pairs, key=lambda pair: preference.index(sum(map(_named_in_degrees, pair))))
    orders = [(x, y)] if on["east"] or on["north"] else [(x, y), (y, x)]  # the user's word stands
    for east, north in orders:
        if _are_degrees(east, north):
            return Coordinates(east, north, True, crs if system and not projected else WGS84)
    if system and projected:
        readings = [
            Coordinates(east, north, False, crs, unit)
            for unit, (east, north) in product(_possible_units(x, system), orders)
        ]
        best = min(readings, key=lambda reading: reading.degrees_outside)
        best = best if best.degrees_outside <= FARTHEST_OUTSIDE else readings[0]
        if np.isfinite(best.degrees_outside):
            return best
    unit = FOOT if _FEET.search(x.title) else KILOMETER if _KM.search(x.title) else 1
    surveyed = _within(x, *_NORTHINGS) and (_within(y, *_EASTINGS) or _within(y, *_ZONED_EASTINGS))
    swapped = surveyed and _LETTER_X.search(x.name) and unit == 1
    east, north = orders[-1] if swapped else orders[0]
    return Coordinates(east, north, False, None, unit)


def _possible_units(column: Column, system: CoordinateSystem) -> list[float]:
    """The units that a column may be in, as multiples of the system's, the likeliest first."""
    native, kilometer = 1.0, KILOMETER / system.unit
    if _KM.search(column.title):
        return [kilometer]
    if _FEET.search(column.title):  # a system in feet knows which foot is meant
        return [native if round(system.unit, 4) == FOOT else FOOT / system.unit]
    if column.unit == "m":
        return [1 / system.unit]
    wide = np.ptp(_extent(column)) >= NARROWEST_IN_METERS
    return [native, kilometer] if wide else [kilometer, native]


def _named_in_degrees(column: Column) -> bool:
    return bool(_DEGREES.search(column.title))


def _are_degrees(east: Column, north: Column) -> bool:
    """Tell degrees by their names, or else by a small area far from 0, unlike a local grid."""
    if not (_within(east, -180, 360) and _within(north, -90, 90)):
        return False
    if _named_in_degrees(east) and _named_in_degrees(north):
        return True
    return not (east.unit or north.unit) and all(
        high - low < min(WIDEST_UNNAMED_DEGREES, abs(low), abs(high))
        for low, high in map(_extent, (east, north))
    )


def _extent(column: Column) -> tuple[float, float]:
    """The 5% and 95% quantiles of a sample, so that one mistyped value decides nothing."""
    values = column.values[np.isfinite(column.values)]
    low, high = np.quantile(values[:: len(values) // 2000 + 1], (0.05, 0.95), method="nearest")
    return float(low), float(high)


def _within(column: Column, least: float, most: float) -> bool:
    low, high = _extent(column)
    return least <= low and high <= most

"""Which two columns place the rows on a map, with east to the right and north up."""

import math
import re
from itertools import product
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..table.table import Column, Table

_DEGREES = re.compile(r"(?<![a-z])(lat|lon|lng|deg)|grad|°|[经經纬緯]", re.IGNORECASE)
_FEET = re.compile(r"(?<![a-z])(ft|feet|foot)(?![a-z])", re.IGNORECASE)
_KM = re.compile(r"(?<![a-z])km(?![a-z])|kilomet|千米|公里", re.IGNORECASE)
_LETTER_X = re.compile(r"(?<![a-z])x", re.IGNORECASE)
# Surveyors in China and Europe call the northing X. In meters, a northing there has seven digits,
# and an easting has six, or eight with its zone in front.
_NORTHINGS, _EASTINGS, _ZONED_EASTINGS = (1.9e6, 7e6), (1.6e5, 8.4e5), (13e6, 46e6)
WIDEST_UNNAMED_DEGREES = 10
EQUATOR_RADIUS, ECCENTRICITY = 6_378_137, 0.081_819_191


class Coordinates(NamedTuple):
    east: Column
    north: Column
    in_degrees: bool

    @property
    def aspect(self) -> float:
        """The length of a unit eastward, in units northward. A degree of longitude is shorter."""
        east, north = self.meters()
        return max(east / north, 0.05)

    @property
    def width(self) -> float:
        """Of the area that the rows cover, in meters."""
        return float((np.ptp([_extent(self.east), _extent(self.north)], 1) * self.meters()).max())

    def meters(self, latitude: float | None = None) -> Floats:
        """In one unit eastward and northward. Degrees are those of WGS 84, by default mid-map."""
        if not self.in_degrees:
            title = self.east.title
            return np.full(2, 0.3048 if _FEET.search(title) else 1e3 if _KM.search(title) else 1)
        angle = math.radians(sum(_extent(self.north)) / 2 if latitude is None else latitude)
        squeeze = 1 - ECCENTRICITY**2 * math.sin(angle) ** 2
        degree = math.radians(EQUATOR_RADIUS) / math.sqrt(squeeze)
        return degree * np.array([math.cos(angle), (1 - ECCENTRICITY**2) / squeeze])


def coordinates(table: Table) -> Coordinates | None:
    """Longitude and latitude if the table has them, and otherwise its first pair of one kind."""
    placed = [c for c in table.columns if c.axis and np.isfinite(c.values).any()]
    on = {axis: [c for c in placed if c.axis == axis] for axis in ("x", "y", "east", "north")}
    pairs = list(product(on["east"] or on["x"], on["north"] or on["y"]))
    if not pairs:
        return None
    x, y = min(pairs, key=lambda pair: {2: 0, 0: 1, 1: 2}[sum(map(_named_in_degrees, pair))])
    if _are_degrees(x, y):
        return Coordinates(x, y, True)
    if on["east"] or on["north"]:  # the user's word stands
        return Coordinates(x, y, False)
    if _are_degrees(y, x):  # the second is too large for a latitude
        return Coordinates(y, x, True)
    surveyed = _within(x, *_NORTHINGS) and (_within(y, *_EASTINGS) or _within(y, *_ZONED_EASTINGS))
    if surveyed and _LETTER_X.search(x.name) and not _FEET.search(x.title):
        return Coordinates(y, x, False)
    return Coordinates(x, y, False)


def _named_in_degrees(column: Column) -> bool:
    return bool(_DEGREES.search(column.title))


def _are_degrees(east: Column, north: Column) -> bool:
    """By their names, or else by a small area far from 0, which a field's own grid is not."""
    if not (_within(east, -180, 360) and _within(north, -90, 90)):
        return False
    if _named_in_degrees(east) and _named_in_degrees(north):
        return True
    return not (east.unit or north.unit) and all(
        high - low < min(WIDEST_UNNAMED_DEGREES, abs(low), abs(high))
        for low, high in map(_extent, (east, north))
    )


def _extent(column: Column) -> tuple[float, float]:
    """Of nearly all values, so that one that is mistyped decides nothing."""
    values = column.values[np.isfinite(column.values)]
    low, high = np.quantile(values[:: len(values) // 2000 + 1], (0.05, 0.95), method="nearest")
    return float(low), float(high)


def _within(column: Column, least: float, most: float) -> bool:
    low, high = _extent(column)
    return least <= low and high <= most

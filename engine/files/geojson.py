"""A result for a GIS: each row as a point, or each patch of the zones as a polygon."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.coordinates import Coordinates, coordinates
from ..clustering.model import Placement
from ..clustering.styles import Style, cluster_name
from ..core.messages import InputError, Notice, Text, tr
from ..core.progress import Progress
from ..fields.zones.polygons import polygons
from ..presentation.rows import ResultColumn, distinct_titles, table_titles
from ..result import Result
from ..table.table import cell_text
from .workbook.memberships import own_cells

GEOJSON = ".geojson"
CHUNK = 2000

Shape = tuple[str, Any, dict[str, Any]]  # its kind, its coordinates and its properties


def write_geojson(
    placement: Placement,
    results: Sequence[ResultColumn],
    styles: Sequence[Style],
    path: Path,
    progress: Progress,
) -> tuple[Notice, ...]:
    found, crs = coordinates(placement.table), placement.model.settings.crs
    if not found:
        message = Text("GeoJSON needs coordinates, and no two columns are named like them.")
        raise InputError(message, "x")
    if isinstance(placement, Result) and placement.zones:
        shapes, unplaced = _patches(placement, found), 0
    else:
        shapes = _points(placement, found, results, progress)
        unplaced = int(np.isnan(found.east.values + found.north.values).sum())
    head: dict[str, Any] = {"type": "FeatureCollection"}
    if crs:  # the member of GeoJSON's first version, which GDAL, and so QGIS, still reads
        name = "urn:ogc:def:crs:" + crs.replace(":", "::")
        head["crs"] = {"type": "name", "properties": {"name": name}}
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(head)[:-1] + ', "features": [')
        for number, (kind, place, properties) in enumerate(shapes):
            progress.check()
            geometry = place and {"type": kind, "coordinates": place}
            feature = {"type": "Feature", "geometry": geometry, "properties": properties}
            text = json.dumps(feature, ensure_ascii=False, default=cell_text)
            file.write(",\n" + text if number else "\n" + text)
        file.write("\n]}\n")
    return tuple(_notices(found, crs, unplaced))


def _patches(result: Result, found: Coordinates) -> Iterator[Shape]:
    assert result.zones
    names = [tr("Zone"), tr("Name"), tr("Area (ha)"), "fill"]
    names = distinct_titles([*names, *(f.title for f in result.model.pipeline.features)], ())
    for zone, hectares, rings in polygons(result.zones):
        style, center = result.styles[zone], result.centers[zone].tolist()
        values = [zone + 1, cluster_name(zone, style), round(hectares, 6), style.color, *center]
        shift = _turns(rings[0][0, 0], found), 0
        place = [(ring - shift).round(10).tolist() for ring in rings]
        yield "Polygon", place, dict(zip(names, values, strict=True))


def _points(
    placement: Placement, found: Coordinates, results: Sequence[ResultColumn], progress: Progress
) -> Iterator[Shape]:
    table = placement.table
    names = distinct_titles([*table_titles(placement), *(own.title for own in results)], ())
    columns = [*map(own_cells, table.columns), *(own.cells for own in results)]
    whole = [False] * len(table.columns) + [not (own.decimals or own.texts) for own in results]
    east = found.east.values - _turns(found.east.values, found)
    points = np.column_stack([east, found.north.values])
    for start, _ in progress.each(range(0, len(table), CHUNK)):
        span = slice(start, start + CHUNK)
        cells = (
            [None if c != c or c is None else int(c) if count else c for c in own[span].tolist()]
            for own, count in zip(columns, whole, strict=True)
        )
        for (x, y), *values in zip(points[span].tolist(), *cells, strict=True):
            place = None if np.isnan(x + y) else [x, y]
            yield "Point", place, dict(zip(names, values, strict=True))


def _turns(east: Any, found: Coordinates) -> Any:
    """What takes a longitude of 0 to 360° to the usual range."""
    return 360 * (found.in_degrees & (east > 180))


def _notices(found: Coordinates, crs: str | None, unplaced: int) -> Iterator[Notice]:
    if not (crs or found.in_degrees):
        message = Text(
            "The coordinate system of “{east}” and “{north}” is not known, so a GIS will not put "
            "this file in the right place by itself. Give its EPSG code (Coordinate system, or "
            "--crs) and run again, or assign it to the layer in the GIS.",
            east=found.east.name,
            north=found.north.name,
        )
        yield Notice("crs_unknown", message, "warning")
    if unplaced:
        yield Notice(
            "rows_unplaced", Text("Without coordinates: {count:row|rows}.", count=unplaced)
        )

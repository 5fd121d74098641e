"""A result for a GIS: each row as a point, or each patch of the zones as a polygon."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.coordinates import Coordinates, coordinates
from ..analysis.summary import CountedRows
from ..clustering.model import Placement
from ..clustering.styles import Style, cluster_name
from ..core.arrays import Floats
from ..core.messages import InputError, Notice, Text, tr
from ..core.progress import Progress
from ..presentation.rows import ResultColumn, distinct_titles
from ..result import Result
from ..table.table import Kind, Reason, Role, cell_text
from .workbook.memberships import original_cells

GEOJSON = ".geojson"
CHUNK = 2000  # rows at once
DECIMALS = 9  # of a degree: a tenth of a millimeter

Shape = tuple[str, Any, dict[str, Any]]  # its kind, its coordinates and its properties


def write_geojson(
    placement: Placement,
    results: Sequence[ResultColumn],
    styles: Sequence[Style],
    path: Path,
    progress: Progress,
) -> tuple[Notice, ...]:
    crs = placement.model.settings.crs
    if not (found := coordinates(placement.table, crs)):
        message = Text("GeoJSON needs coordinates, and no two columns are named like them.")
        raise InputError(message, "x")
    notices = [notice for notice in found.notices(crs) if notice.code != "map_located"]
    if not found.crs:
        message = Text(
            "The coordinate system of “{east}” and “{north}” is not known, so a GIS will not put "
            "this file in the right place by itself. Give its EPSG code (Coordinate system, or "
            "--crs) and run again, or assign it to the layer in the GIS.",
            east=found.east.name,
            north=found.north.name,
        )
        notices.append(Notice("crs_unknown", message, "warning"))
    if isinstance(placement, Result) and placement.field_fit:
        shapes = _patches(placement, found)
    else:
        points = found.exported(np.column_stack([found.east.values, found.north.values]))
        shapes = _points(placement, points, results, progress)
        if count := int((~np.isfinite(points).all(1)).sum()):
            message = Text("Without coordinates: {count:row|rows}.", count=count)
            notices.append(Notice("rows_unplaced", message))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        for number, (kind, place, properties) in enumerate(shapes):
            progress.check()
            geometry = place and {"type": kind, "coordinates": place}
            feature = {"type": "Feature", "geometry": geometry, "properties": properties}
            text = json.dumps(feature, ensure_ascii=False, default=cell_text)
            file.write(",\n" + text if number else "\n" + text)
        file.write("\n]}\n")
    return tuple(notices)


def _patches(result: Result, found: Coordinates) -> Iterator[Shape]:
    """Each patch of a zone as a polygon, with the zone's means."""
    assert result.field_fit
    means = {row.title: row.values for row in result.field_fit.means(result)}
    names = distinct_titles([tr("Zone"), tr("Name"), tr("Area (ha)"), "fill", *means], ())
    for zone, hectares, rings in result.field_fit.polygons():
        style, cells = result.styles[zone], (_plain(float(row[zone])) for row in means.values())
        values = [zone + 1, cluster_name(zone, style), round(hectares, 6), style.color, *cells]
        place = [found.exported(ring).round(DECIMALS).tolist() for ring in rings]
        yield "Polygon", place, dict(zip(names, values, strict=True))


def _points(
    placement: Placement, points: Floats, results: Sequence[ResultColumn], progress: Progress
) -> Iterator[Shape]:
    given, count = [*_table_properties(placement)], len(placement.table.columns)
    properties = [*given[:count], *((r.title, r.cells) for r in results), *given[count:]]
    names = distinct_titles([title for title, _ in properties], ())
    integers = {column.title for column in results if not (column.decimals or column.texts)}
    for start, _ in progress.each(range(0, len(points), CHUNK)):
        span = slice(start, start + CHUNK)
        cells = (
            [_plain(cell, title in integers) for cell in column[span].tolist()]
            for title, column in properties
        )
        for (x, y), *values in zip(points[span].round(DECIMALS).tolist(), *cells, strict=True):
            place = [x, y] if np.isfinite(x + y) else None
            yield "Point", place, dict(zip(names, values, strict=True))


def _table_properties(placement: Placement) -> Iterator[tuple[str, np.ndarray]]:
    """The table's columns. A GIS shades only by numbers, so `<0.01` comes as one, and as typed."""
    columns, rows = placement.table.columns, np.arange(len(placement.table))
    for column in columns:
        numbers = column.kind == Kind.NUMBER and column.reason != Reason.RANKS
        if numbers and column.role != Role.ID:
            yield column.title, CountedRows(placement).values(column, rows)
        else:
            yield column.title, original_cells(column)
    for column in columns:
        if column.censored:
            typed = np.array([column.text(row) or None for row in rows.tolist()], object)
            yield tr("{name} as typed", name=column.name), typed


def _plain(cell: Any, integer: bool = False) -> Any:
    """A cell for JSON, which has no NaN."""
    return None if cell != cell or cell is None else int(cell) if integer else cell

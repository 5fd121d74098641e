"""The sheets with a row for each of the table's rows."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from ...clustering.model import Placement
from ...clustering.styles import Style
from ...core.progress import Progress
from ...presentation.listing import tint
from ...presentation.rows import ResultColumn, distinct_titles
from ...table.table import Column, Kind, Role
from .cells import fixed, storable_column, storables
from .layout import HEADER, TEXT, table_sheet
from .parts import PLAIN, Band, CellStyle, Shade, Worksheet

WIDEST_FROZEN = 45  # characters
MOST_SHADED = 100  # clusters
RESULT_FILL = "#E8E8E8"  # of the header of a result that is about no one cluster


def original_cells(column: Column) -> np.ndarray:
    return column.values if column.cells is None else column.cells


def prepared_columns(
    placement: Placement, titles: Iterable[str], taken: Iterable[str]
) -> list[ResultColumn]:
    """The values as they were clustered, under `titles` that differ from those `taken`."""
    by_feature = map(placement.prepared.spread_out, placement.prepared.x.T)
    pairs = zip(distinct_titles(titles, taken), by_feature, strict=True)
    return [ResultColumn("prepared", title, values, decimals=4) for title, values in pairs]


def classifier_input(
    placement: Placement, results: Sequence[ResultColumn]
) -> tuple[list[Column], list[ResultColumn]]:
    """The table's identifiers and labels, and then the prepared values and the memberships."""
    kept = [c for c in placement.table.columns if c.role in (Role.ID, Role.LABEL)]
    appended = [column for column in results if column.key == "membership"]
    taken = [column.title for column in kept] + [column.title for column in appended]
    return kept, prepared_columns(placement, placement.prepared.pipeline.axes, taken) + appended


def rows_sheet(
    name: str,
    columns: Sequence[Column],
    results: Sequence[ResultColumn],
    styles: Sequence[Style],
    progress: Progress,
) -> Worksheet:
    """A sheet of the table's `columns` as they were, followed by the `results`."""
    cells, body = [], []
    for column, _ in progress.each(columns):
        stored, number_format = storable_column(original_cells(column))
        style = CellStyle(align="right") if column.kind == Kind.NUMBER else TEXT
        cells.append(stored)
        body.append(replace(PLAIN if column.cells is None else style, number_format=number_format))
    cells += [replace(result, texts=tuple(storables(result.texts))).cells for result in results]
    ruled = tuple(replace(style, ruled=True) for style in (*body, *map(_result_style, results)))
    headers = [column.title for column in columns] + [result.title for result in results]
    sheet = table_sheet(name, headers, [Band(tuple(cells), ruled)])

    tints = [tint(style.color, 0.45) for style in styles]
    fills = [RESULT_FILL if result.cluster is None else tints[result.cluster] for result in results]
    colored = (HEADER,) * len(columns) + tuple(replace(HEADER, fill=fill) for fill in fills)
    shades = []
    for index, result in enumerate(results if len(styles) <= MOST_SHADED else (), len(columns)):
        if result.cluster is not None:
            shades.append(Shade(index, tint(styles[result.cluster].color, 0.55)))
        elif result.key == "cluster":
            shades += [Shade(index, color, number) for number, color in enumerate(tints, 1)]
    # The leading identifiers stay in view, if they leave room for the rest.
    named = (count for count, column in enumerate(columns, 1) if column.role == Role.ID)
    frozen = max((n for n in named if sum(sheet.widths[:n]) <= WIDEST_FROZEN), default=0)
    bands = replace(sheet.bands[0], styles=colored), sheet.bands[1]
    return replace(sheet, bands=bands, frozen_columns=frozen, shades=tuple(shades))


def _result_style(result: ResultColumn) -> CellStyle:
    if result.texts:
        return TEXT
    if result.key in ("cluster", "second"):
        return CellStyle(align="center", bold=result.key == "cluster")
    return CellStyle(fixed(result.decimals)) if result.decimals else PLAIN

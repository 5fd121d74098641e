"""From a sheet's raw cells to a `Table`, with a notice for everything that was decided."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.messages import Fix, InputError, Notice, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..table.cells import CellType
from ..table.table import Column, SkippedRow, Source, Table, cell_text
from . import doubts
from .columns.decimals import decimal_fix
from .columns.gaps import blanks_as_zeros, codes_as_gaps
from .columns.roles import assign_roles
from .columns.values import Contents, as_typed
from .layout.cutting import Layout, find_layout
from .layout.headings import Heading, distinct_names, holds_numbers, read_headings
from .layout.splitting import check_splitting, set_aside_overlong_rows
from .read_options import bounds
from .results import first_result
from .sources.grid import Grid
from .sources.hidden import hidden_rows, without_hidden_columns
from .sources.workbooks import OpenedSheet
from .summaries.search import find_totals


@np.errstate(over="ignore", invalid="ignore")  # cells may hold numbers as large as 1e308
def assemble(sheet: OpenedSheet, source: Source, settings: Settings, progress: Progress) -> Table:
    grid = _chosen_cells(sheet, settings)
    grid, hidden = (grid, []) if settings.keep_hidden else without_hidden_columns(grid)
    layout = _layout(grid, settings)
    notices = [*sheet.notices, *hidden, *doubts.unfinished_formulas(grid, layout, settings)]
    if not len(layout.rows):
        raise InputError(Text("The table has a header, but no rows of data."))
    check_splitting(grid, layout, settings)
    grid = grid.spread_down(int(layout.rows[0]))
    progress.update(0.3)

    headings = read_headings(grid, layout.header, holds_numbers(grid, layout.rows))
    set_aside_overlong_rows(grid, layout, settings)
    used = _used_columns(grid, layout, headings)
    if not used:
        raise InputError(Text("There are no cells to read."))
    headings = [headings[column] for column in used]
    columns, decided, decimal = _read_columns(grid, layout.rows, used, headings, settings)
    progress.update(0.7)
    totals, suspects = ({}, []) if settings.keep_totals else find_totals(columns)
    notices += doubts.possible_totals(grid, layout.rows[suspects])
    if totals:  # without them, a column may turn out to be a serial number
        summaries = {int(layout.rows[row]): reason for row, reason in sorted(totals.items())}
        notices.append(_totals_notice(grid, summaries))
        layout.rows = np.delete(layout.rows, list(totals))
        columns, decided, decimal = _read_columns(grid, layout.rows, used, headings, settings)
    else:
        summaries = {}
    notices += doubts.about_layout(grid, layout, used, settings) + decided
    if not settings.keep_blanks:
        columns, zeroed = blanks_as_zeros(columns)
        notices += zeroed
    notices += doubts.about_columns(columns, headings, settings) + hidden_rows(grid, layout.rows)

    skipped = tuple(
        SkippedRow(
            row + grid.top + 1, tuple(grid.columns[column].cell(row) for column in used), reason
        )
        for row, reason in sorted((layout.skipped | summaries).items())
    )
    found = _found(grid, layout, used, skipped) | ({"decimal": decimal} if decimal else {})
    found |= {"sheet": sheet.name} if sheet.name else {}
    source = replace(
        source, sheet=sheet.name, sheets=sheet.names, transposed=grid.transposed, found=found
    )
    return Table(tuple(columns), layout.rows + grid.top + 1, source, skipped, tuple(notices))


def _chosen_cells(sheet: OpenedSheet, settings: Settings) -> Grid:
    grid = sheet.grid.crop(*bounds(settings.range)) if settings.range else sheet.grid
    if not grid.columns or not grid.types.any():
        if grid.uncalculated:
            raise InputError(doubts.never_calculated(grid.uncalculated))
        if settings.range:
            raise InputError(Text("The range {range} is empty.", range=settings.range), "range")
        if sheet.name:
            message = Text("Sheet “{sheet}” is empty.", sheet=sheet.name)
            raise InputError(message, "sheet" if settings.sheet else None)
        raise InputError(Text("There are no cells to read."))
    if settings.transpose:
        grid = _without_titles(grid).transpose()
    if settings.missing_words:
        raws = tuple(raw.with_gaps(settings.missing_words) for raw in grid.columns)
        grid = replace(grid, columns=raws)
    return grid


def _without_titles(grid: Grid) -> Grid:
    """Titles and notes would become columns of a transposed table."""
    filled = (grid.types != CellType.BLANK).sum(1)
    wide = np.flatnonzero(filled > (2 if filled.max() > 5 else 1))
    if not len(wide):
        return grid
    return grid.crop(slice(grid.top + wide[0], grid.top + wide[-1] + 1), slice(None))


def _layout(grid: Grid, settings: Settings) -> Layout:
    top = bottom = False
    if settings.range:
        span = bounds(settings.range)[settings.transpose]
        top = span.start > 0 or span.stop is not None or ":" not in settings.range
        bottom = span.stop is not None
    header_rows = None if settings.header_rows == AUTO else settings.header_rows
    return find_layout(grid, header_rows, top, bottom)


def _used_columns(grid: Grid, layout: Layout, headings: Sequence[Heading]) -> list[int]:
    """Those with a name, or with anything in a data row."""
    return [
        column
        for column, heading in enumerate(headings)
        if heading.name or grid.types[layout.rows, column].any()
    ]


def _read_columns(
    grid: Grid, rows: Ints, used: list[int], headings: list[Heading], settings: Settings
) -> tuple[list[Column], list[Notice], str | None]:
    """The columns with their roles, what was decided about them, and their decimal mark."""
    raws = [grid.columns[column].take(rows) for column in used]
    positions = [grid.left + column + 1 for column in used]
    contents = Contents(
        lambda row, position: grid.address(int(rows[row]), position - grid.left - 1),
        settings.decimal,
        grid.found.get("separator") == "comma",
        [grid.found["decimal"]] if "decimal" in grid.found else [],
    )
    names = distinct_names(headings, range(1, len(used) + 1))
    columns = contents.read(raws, headings, names, positions)
    coded: list[Notice] = []
    if not settings.keep_codes:
        count = first_result([column.title for column in columns])
        columns[:count], coded = codes_as_gaps(columns[:count])
    columns, guessed = assign_roles(columns, [h.parts[-1] if h.parts else "" for h in headings])
    columns = [as_typed(column, raw) for column, raw in zip(columns, raws, strict=True)]
    notices = contents.notices(columns) + coded
    decimal = max(contents.marks, key=contents.marks.count) if contents.marks else None
    told = settings.decimal != AUTO or any(notice.code == "decimal_mark" for notice in notices)
    if decimal == "comma" and not told:
        message = Text("Numbers were read with a decimal comma: 1,5 is one and a half.")
        notices.append(Notice("decimal_mark", message, fix=decimal_fix("point")))
    return columns, notices + guessed, decimal if settings.decimal == AUTO else settings.decimal


def _totals_notice(grid: Grid, summaries: dict[int, Text]) -> Notice:
    message = Text(
        "Left out as totals, means or limits, not samples: {rows}.",
        rows=[doubts.row_label(grid, row) for row in summaries],
    )
    return Notice("row_left_out", message, fix=Fix(Text("Keep as data"), {"keep_totals": True}))


def _found(
    grid: Grid, layout: Layout, used: list[int], skipped: Sequence[SkippedRow]
) -> dict[str, Any]:
    ends = [layout.rows[0], layout.rows[-1], *(a.source_row - grid.top - 1 for a in skipped)]
    top, bottom = int(min(*layout.header, *ends)), int(max(ends))
    return grid.found | {
        "range": f"{grid.address(top, used[0])}:{grid.address(bottom, used[-1])}",
        "header_rows": layout.header[-1] - top + 1 if layout.header else 0,
    }


def raw_cells(grid: Grid, rows: int, columns: int) -> tuple[tuple[str, ...], ...]:
    """The top left corner of the sheet, from cell A1."""
    margin = ("",) * min(grid.left, columns)
    raws = grid.columns[: columns - len(margin)]
    return tuple(
        (*margin, *(cell_text(raw.cell(row)) for raw in raws))
        for row in range(min(rows, grid.height))
    )

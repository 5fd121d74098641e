"""The stages in their order: from a sheet's cells to a `Table`, with a notice for each decision."""

import numpy as np
from msgspec.structs import replace

from ..core.messages import InputError, Notice, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..table.table import Source, Table
from .columns.gaps import blanks_as_zeros
from .columns.interpretation import interpret
from .layout import checks
from .layout.block import cut_block, join_sides
from .layout.tables import Layout, find_layout, without_hidden_columns, without_side_tables
from .long_tables import find_long_form
from .pivot import pivot
from .read_options import bounds
from .sources.grid import Grid
from .summaries.search import find_summaries


@np.errstate(over="ignore", invalid="ignore")  # cells may hold numbers as large as 1e308
def assemble(opened: Grid, source: Source, settings: Settings, progress: Progress) -> Table:
    """Finds the table among the cells of an opened sheet or text file, and interprets it."""
    notices = list(opened.notices)
    grid = _cells_to_read(opened, settings, notices)
    layout = _checked_layout(grid, settings, notices)
    progress.update(0.3)
    block = cut_block(grid, layout)
    extent = _extent(grid, layout, block.columns[0].position, block.columns[-1].position)
    if not settings.keep_sides:
        block = join_sides(block, notices)
    if form := find_long_form(block, settings, notices):
        block = pivot(block, form, settings.keep_codes, notices)
    progress.update(0.5)
    columns, about_columns, decimal = interpret(block, grid.found, settings)
    if not settings.keep_totals and (summaries := find_summaries(block, columns, notices)):
        # Without the summaries, a column may turn out to be a serial number.
        block = block.take(np.delete(np.arange(len(block)), list(summaries)), summaries)
        columns, about_columns, decimal = interpret(block, grid.found, settings)
    notices += about_columns
    if not settings.keep_blanks:
        columns = blanks_as_zeros(columns, notices)
    notices += checks.samples_in_columns_notice(block)
    notices += checks.hidden_rows_notice(grid, block.source_rows)

    found = {"sheet": opened.sheet, **grid.found, **extent, "decimal": decimal}
    found = {option: value for option, value in found.items() if value is not None}
    source = replace(
        source, sheet=opened.sheet, sheets=opened.sheets, transposed=grid.transposed, found=found
    )
    return Table(tuple(columns), block.source_rows, source, block.skipped, tuple(notices))


def _cells_to_read(opened: Grid, settings: Settings, notices: list[Notice]) -> Grid:
    """The user's range, with samples in rows, and without hidden columns and side tables."""
    grid = opened.crop(*bounds(settings.range)) if settings.range else opened
    if not grid.filled_columns.any():
        if grid.scan.uncalculated:
            raise InputError(checks.uncalculated_message(grid))
        if settings.range:
            raise InputError(Text("The range {range} is empty.", range=settings.range), "range")
        if opened.sheet:
            message = Text("Sheet “{sheet}” is empty.", sheet=opened.sheet)
            raise InputError(message, "sheet" if settings.sheet else None)
        raise InputError(Text("There are no cells to read."))
    if words := settings.missing_words:
        grid = replace(grid, columns=tuple(raw.with_gaps(words) for raw in grid.columns))
    grid = grid if settings.keep_hidden else without_hidden_columns(grid, notices)
    if settings.transpose:  # which makes columns of the hidden rows
        filled = np.count_nonzero(grid.types, axis=1)
        wide = np.flatnonzero(filled > (2 if filled.max() > 5 else 1)) + grid.top
        if len(wide):  # titles and notes would become columns
            grid = grid.crop(slice(wide[0], wide[-1] + 1), slice(None))
        grid = grid.transpose()
        grid = grid if settings.keep_hidden else without_hidden_columns(grid, notices)
    right_given = settings.range and bounds(settings.range)[not settings.transpose].stop
    return grid if settings.keep_sides or right_given else without_side_tables(grid, notices)


def _checked_layout(grid: Grid, settings: Settings, notices: list[Notice]) -> Layout:
    rows = bounds(settings.range or "A:A")[settings.transpose]  # "A:A" gives neither edge
    bottom_given = bool(settings.range) and rows.stop is not None
    top_given = bool(settings.range) and (rows.start or bottom_given or ":" not in settings.range)
    header_rows = None if settings.header_rows == AUTO else settings.header_rows
    layout = find_layout(grid, header_rows, bool(top_given), bottom_given)
    if grid.scan.uncalculated:
        notices.append(checks.check_formulas(grid, layout, settings))
    if not len(layout.rows):
        raise InputError(Text("The table has a header, but no rows of data."))
    if "separator" in grid.found and settings.separator == AUTO and not grid.transposed:
        checks.check_separator(grid, layout)
    layout = checks.without_overlong_rows(grid, layout, settings)
    notices += checks.layout_notices(grid, layout, settings)
    return layout


def _extent(grid: Grid, layout: Layout, first: int, last: int) -> dict[str, object]:
    """The options that would cut out the same table, between the columns at these positions."""
    rows = [layout.span.start, layout.rows[0], layout.rows[-1], *layout.skipped]
    top, bottom, offset = int(min(rows)), int(max(rows)), grid.left + 1
    return {
        "range": f"{grid.address(top, first - offset)}:{grid.address(bottom, last - offset)}",
        "header_rows": layout.span.stop - top if layout.header else 0,
    }

"""Reading a table from a file, pasted text or Python data. See docs/reading.md.

`sources` turns bytes into a grid of cells, `layout` finds the table in it, `pivot` makes a long
table wide, `columns` gives values and roles, and `summaries` finds totals. `assembly` calls them in
order. To teach the reader a new form, it is usually enough to add a word in resources/words.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats
from ..core.frozen import Frozen, freeze
from ..core.messages import InputError, Notice, Text
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel
from ..table.table import Column, Kind, Role, Source, Table, cell_text

SUFFIXES = (
    ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv", ".tsv", ".txt", ".dat", ".html", ".htm"
)  # fmt: skip
_PREVIEW_COLUMNS = 200
_CHUNK_CELLS = 1 << 16  # so many stay in the processor's cache while they are transposed


def read_table(
    path: str | os.PathLike[str], settings: Settings, progress: Progress = UNWATCHED
) -> Table:
    return read_again(Source(Path(path).name, os.fspath(path)), settings, progress)


def read_again(source: Source, settings: Settings, progress: Progress = UNWATCHED) -> Table:
    """Reads the source as it is now, by these settings."""
    from .assembly import assemble  # here, since the program's start needs only the options
    from .sources.opening import open_source

    try:
        opening = progress.part(0, 0.9, Text("Reading the file"))
        grid, source = open_source(source, settings, opening)
        table = assemble(grid, source, settings, progress.part(0.9, 1, Text("Finding the table")))
    except MemoryError:
        message = Text("There is not enough memory to read “{name}”.", name=source.name)
        raise InputError(message) from None
    progress.update(1)
    return table


class Preview(Frozen):
    """The cells from A1 on as text, untransposed, and what the settings make of them."""

    cells: tuple[tuple[str, ...], ...] = ()
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    table: Table | None = None
    error: InputError | None = None  # why there is no table


def preview(
    source: Source, settings: Settings, rows: int = 100, progress: Progress = UNWATCHED
) -> Preview:
    """Reads the whole source for the import dialog, and raises no `InputError`."""
    from .assembly import assemble
    from .sources.opening import open_source

    shown = Preview(sheets=source.sheets)
    try:
        grid, source = open_source(source, settings, progress)
        corner = grid.crop(slice(rows), slice(_PREVIEW_COLUMNS))
        margin = [""] * corner.left
        cells = tuple((*margin, *map(cell_text, corner.row(row))) for row in range(corner.height))
        shown = Preview(cells, grid.sheet, grid.sheets)
        return replace(shown, table=assemble(grid, source, settings, progress.silent()))
    except InputError as error:
        return replace(shown, error=error)


def reading_notices(table: Table) -> tuple[Notice, ...]:
    """The table's notices, and a count of its censored values."""
    censored = [c for c in table.columns if c.kind == Kind.NUMBER and c.censored]
    if not censored:
        return table.notices
    message = Text(
        "Beyond a detection limit: {count:value|values} in {names}.",
        count=sum(column.censored for column in censored),
        names=[column.name for column in censored],
    )
    return (*table.notices, Notice("values_censored", message))


def table_from(data: Any) -> Table:
    """Makes every column of an array a feature. A DataFrame keeps its names, and gets roles."""
    if isinstance(data, Table):
        return data
    is_frame = hasattr(data, "iloc") and data.ndim == 2
    data = data if is_frame else _to_array(data)
    if 0 in data.shape:
        raise InputError(Text("There are no cells to read."))
    if is_frame:
        return _from_frame(data)
    # A copy, which later edits of the caller's data cannot reach.
    x = data.reshape(len(data), -1)
    by_feature, size = np.empty(x.shape[::-1]), max(_CHUNK_CELLS // x.shape[1], 64)
    spans = [slice(start, start + size) for start in range(0, len(x), size)]
    in_parallel(lambda span: np.copyto(by_feature[:, span], x[span].T), spans)
    numbered = enumerate(freeze(by_feature), 1)
    columns = (Column(str(i), i, Kind.NUMBER, Role.FEATURE, values) for i, values in numbered)
    return Table(tuple(columns), np.arange(1, len(x) + 1))


def _to_array(data: Any) -> Floats:
    try:
        if isinstance(data, np.ma.MaskedArray):
            data = np.ma.filled(data.astype(float), np.nan)
        elif hasattr(data, "iloc"):
            data = data.to_numpy(float, na_value=np.nan)
        array = np.asarray(data)
        if array.dtype.kind in "cmMV" or array.ndim not in (1, 2):  # complex, times, records
            raise TypeError(array.dtype)
        return array.astype(float, copy=False)
    except (TypeError, ValueError):
        message = Text("The data must be a table of numbers, with rows of equal length.")
        raise InputError(message) from None


@np.errstate(over="ignore", invalid="ignore")  # a frame may hold infinities
def _from_frame(frame: Any) -> Table:
    from .columns.interpretation import interpret
    from .layout.block import BlockColumn, TableBlock
    from .layout.headings import Heading
    from .sources.raw_column import MAX_EXACT, RawColumn
    from .units import split_unit

    sources = []
    for position, (name, series) in enumerate(frame.items(), 1):
        exact = series.dtype.kind in "iu" and not (series.abs() >= MAX_EXACT).any()
        if series.dtype.kind == "f" or exact:
            raw = RawColumn(series.to_numpy(float, na_value=np.nan, copy=True))
        else:
            cells = series.astype(object).to_numpy(object, na_value=None, copy=True).tolist()
            all_text = set(map(type, cells)) <= {str, type(None)}
            raw = RawColumn.of(cells if all_text else [*map(_to_builtin, cells)])
        heading = Heading(str(name), parts=(split_unit(str(name))[0],))
        sources.append(BlockColumn(heading, raw, position))
    block = TableBlock(tuple(sources), np.arange(1, len(frame) + 1))
    columns, notices, _ = interpret(block, {})
    return Table(tuple(columns), block.source_rows, notices=tuple(notices))


def _to_builtin(cell: Any) -> Any:
    if hasattr(cell, "to_pydatetime"):
        return cell.to_pydatetime(warn=False)
    if isinstance(cell, np.generic):
        return cell.item()
    return str(cell) if isinstance(cell, list | dict | set | np.ndarray) else cell

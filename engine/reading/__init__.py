"""Reading a table from a file, pasted text or Python data. See docs/reading.md.

`sources` turns bytes into a grid of cells, `layout` finds the table in it, `pivot` makes a long
table wide, `columns` gives values and roles, and `summaries` finds totals. `assembly` calls them in
order. To teach the reader a new form, it is usually enough to add a word in resources/words.
"""

import os
from pathlib import Path

from msgspec.structs import replace

from ..core.frozen import Frozen
from ..core.messages import InputError, Text, tr
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..table.table import Source, Table, cell_text
from .frames import table_from

__all__ = [
    "SUFFIXES", "Preview", "preview", "read_again", "read_pasted", "read_table", "table_from"
]  # fmt: skip

SUFFIXES = (
    ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv", ".tsv", ".txt", ".dat", ".html", ".htm"
)  # fmt: skip
_PREVIEW_COLUMNS = 200


def read_table(
    path: str | os.PathLike[str], settings: Settings, progress: Progress = UNWATCHED
) -> Table:
    return read_again(Source(Path(path).name, os.fspath(path)), settings, progress)


def read_pasted(text: str, settings: Settings) -> Table:
    """Reads a range that was copied from a spreadsheet."""
    return read_again(Source(tr("Pasted cells"), pasted=text), settings)


def read_again(source: Source, settings: Settings, progress: Progress = UNWATCHED) -> Table:
    """Reads the source as it is now, by these settings."""
    from .assembly import assemble  # here, since the program's start needs only the options
    from .sources.opening import open_source

    try:
        opening = progress.part(0, 0.9, Text("Reading the file"))
        sheet, source = open_source(source, settings, opening)
        table = assemble(sheet, source, settings, progress.part(0.9, 1, Text("Finding the table")))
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
        sheet, source = open_source(source, settings, progress)
        grid = sheet.grid.crop(slice(rows), slice(_PREVIEW_COLUMNS))
        margin = [""] * grid.left
        cells = tuple((*margin, *map(cell_text, grid.row(row))) for row in range(grid.height))
        shown = Preview(cells, sheet.name, sheet.names)
        return replace(shown, table=assemble(sheet, source, settings, progress.silent()))
    except InputError as error:
        return replace(shown, error=error)

"""A sheet's cells as the `sheetData` element of its XML, a block of rows at a time.

Each cell states its address, which Excel does not need but other readers do.
"""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from operator import length_hint
from typing import Any

import numpy as np
from openpyxl.utils.datetime import to_excel

from ...core.progress import Progress
from ...table.table import column_letters
from ..digits import digits
from .cells import DATE, DATE_AND_TIME
from .parts import PLAIN, Band, CellStyle, Worksheet

CELLS_AT_ONCE = 50_000
FEWEST_ROWS = 50  # at once, since each column has a cost
# At most, in a sheet of gigabytes: for a cell, in addition for a text, and for each character.
CELL_BYTES, TEXT_BYTES, CHARACTER_BYTES = 60, 30, 7
# For a date in a column that has no number format.
DATED = {
    dt.date: CellStyle(DATE, ruled=True),
    dt.datetime: CellStyle(DATE_AND_TIME, ruled=True),
}

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Excel spells what XML cannot hold as _x0001_, so text that looks like that is spelled out too.
_UNSAFE = re.compile(r"[&<>\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f])")

StyleNumbers = Mapping[CellStyle, int]


def sheet_data(sheet: Worksheet, numbers: StyleNumbers, progress: Progress) -> Iterator[bytes]:
    yield b"<sheetData>"
    total = sheet.rows
    for first, band in sheet.placed_bands():
        pattern = _row_pattern(band, numbers)
        gaps = any(column.dtype != object and np.isnan(column).any() for column in band.columns)
        step = max(CELLS_AT_ONCE // len(band.columns), FEWEST_ROWS)
        for start in range(0, len(band), step):
            progress.update((first + start) / total)
            columns = zip(band.columns, band.styles, strict=True)
            cells = (_column(c[start : start + step], style, numbers) for c, style in columns)
            rows = enumerate(zip(*cells, strict=True), first + start + 1)
            block = b"".join([pattern.replace(b"#", b"%d" % number) % row for number, row in rows])
            yield block.replace(b"<v></v>", b"") if gaps else block
    yield b"</sheetData>"


def most_bytes(sheet: Worksheet) -> int:
    """An upper bound on the size of a sheet's XML."""
    columns = [column for band in sheet.bands for column in band.columns if column.dtype == object]
    characters = sum(sum(map(length_hint, column)) for column in columns)
    worded = TEXT_BYTES * sum(map(len, columns)) + CHARACTER_BYTES * characters
    return CELL_BYTES * (sheet.cells + sheet.rows) + worded


def _row_pattern(band: Band, numbers: StyleNumbers) -> bytes:
    """The XML of a row, with # for its number and %b for what `_column` gives for each cell."""
    height = f' ht="{band.height:g}" customHeight="1"' if band.height else ""
    cells = []
    for position, (column, style) in enumerate(zip(band.columns, band.styles, strict=True), 1):
        rest = "%b" if column.dtype == object else f's="{numbers[style]}"><v>%b</v>'
        cells.append(f'<c r="{column_letters(position)}#" {rest}</c>')
    return f'<row r="#"{height}>{"".join(cells)}</row>'.encode()


def _column(cells: np.ndarray, style: CellStyle, numbers: StyleNumbers) -> list[bytes]:
    """The digits of each number; for other cells, the XML that follows their address."""
    if cells.dtype != object:
        return digits(cells)
    number, listed = numbers[style], cells.tolist()
    before, after = f's="{number}" t="inlineStr"><is><t xml:space="preserve">', "</t></is>"
    if set(map(type, listed)) == {str} and not _UNSAFE.search("".join(listed)):
        return (before + f"{after}\0{before}".join(listed) + after).encode().split(b"\0")

    def element(cell: Any) -> str:
        if isinstance(cell, str):
            return before + _UNSAFE.sub(_escape, cell) + after
        if cell is None:
            return f's="{number}">'
        if isinstance(cell, bool):
            return f's="{number}" t="b"><v>{cell:d}</v>'
        if isinstance(cell, dt.date):
            dated = DATED[dt.datetime if isinstance(cell, dt.datetime) else dt.date]
            shown = numbers[dated] if style.number_format == PLAIN.number_format else number
            return f's="{shown}"><v>{to_excel(cell)}</v>'
        return f's="{number}"><v>{str(cell).removesuffix(".0")}</v>'

    return [element(cell).encode() for cell in listed]


def _escape(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"

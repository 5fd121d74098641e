"""Writes a workbook of any size: openpyxl's frame, with the rows streamed into its sheets.

No library does the whole job well. openpyxl and XlsxWriter are ten times slower and round numbers
to 16 digits, and xlsxturbo gives up charts and shading unless it holds every cell in memory.
"""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from operator import length_hint
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import numpy as np
from openpyxl.utils.datetime import to_excel

from ...core.progress import Progress
from ...table.table import column_letters
from ..digits import digits
from .frame import DATED, SHEET_FILE, build_frame
from .parts import PLAIN, Band, CellStyle, Worksheet, require_sheet_size

QUICKEST = 1  # level of compression
FIRST_CHUNK, LARGEST_CHUNK = 1 << 20, 16 << 20  # bytes
CELLS_AT_ONCE = 50_000
FEWEST_ROWS = 50  # at once, since each column has a cost
# At most, in a sheet of gigabytes: for a cell, in addition for a text, and for each character.
CELL_BYTES, TEXT_BYTES, CHARACTER_BYTES = 60, 30, 7

_FRAME_ROWS = re.compile(rb"(?s)(?<=<sheetData>).*(?=</sheetData>)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Excel spells what XML cannot hold as _x0001_, so text that looks like that is spelled out too.
_UNSAFE = re.compile(r"[&<>\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f])")

StyleNumbers = Mapping[CellStyle, int]


def write_workbook(
    main: Worksheet, make_others: Callable[[], Sequence[Worksheet]], path: Path, progress: Progress
) -> None:
    """Write `main` as the second sheet. The others are made while it is being compressed."""
    archive = ZipFile(path, "w", ZIP_DEFLATED, compresslevel=QUICKEST)

    def write_sheet(number: int, sheet: Worksheet, frame: bytes, part: Progress) -> None:
        before, after = _FRAME_ROWS.split(frame, maxsplit=1)
        # Some programs cannot read Zip64, so it is used only where it may be needed.
        zip64 = most_bytes(sheet) > ZIP64_LIMIT
        with archive.open(SHEET_FILE.format(number), "w", force_zip64=zip64) as file:
            _write_overlapped(file, chain([before], sheet_data(sheet, styles, part), [after]))

    with archive, ThreadPoolExecutor(1) as pool:
        others = pool.submit(make_others)
        # A frame of its own gives `main` its markup. The whole one then numbers the styles alike.
        files, styles = build_frame([main])
        write_sheet(2, main, files[SHEET_FILE.format(1)], progress.part(0, 0.8))
        first, *rest = others.result()
        for sheet in rest:
            require_sheet_size(sheet.rows, len(sheet.widths))
        files, styles = build_frame(sheets := [first, main, *rest], styles)
        for number, (sheet, part) in enumerate(progress.part(0.8, 1).each(sheets), 1):
            frame = files.pop(SHEET_FILE.format(number))
            if sheet is not main:
                write_sheet(number, sheet, frame, part)
        for name, content in files.items():
            archive.writestr(name, content)


def _write_overlapped(file: IO[bytes], blocks: Iterable[bytes]) -> None:
    """Compress each chunk of blocks on another thread while the next one is made.

    zlib waits several times in a call for the interpreter's lock, so small chunks hardly overlap.
    """
    chunk, size = bytearray(), FIRST_CHUNK
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(file.write, b"")
        for block in blocks:
            chunk += block
            if len(chunk) >= size:
                written.result()
                written = writer.submit(file.write, chunk)
                chunk, size = bytearray(), min(2 * size, LARGEST_CHUNK)
        written.result()
    file.write(chunk)


def sheet_data(sheet: Worksheet, numbers: StyleNumbers, progress: Progress) -> Iterator[bytes]:
    """Yield the XML of a sheet's rows, a block at a time."""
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


def most_bytes(sheet: Worksheet) -> int:
    """An upper bound on the size of a sheet's XML."""
    columns = [column for band in sheet.bands for column in band.columns]
    texts = [column for column in columns if column.dtype == object]
    characters = sum(sum(map(length_hint, column)) for column in texts)
    worded = TEXT_BYTES * sum(map(len, texts)) + CHARACTER_BYTES * characters
    return CELL_BYTES * (sum(map(len, columns)) + sheet.rows) + worded


def _row_pattern(band: Band, numbers: StyleNumbers) -> bytes:
    """The XML of a row, with # for its number and %b for what `_column` gives for each cell."""
    height = f' ht="{band.height:g}" customHeight="1"' if band.height else ""
    cells = []
    for position, (column, style) in enumerate(zip(band.columns, band.styles, strict=True), 1):
        rest = "%b" if column.dtype == object else f's="{numbers[style]}"><v>%b</v>'
        # Excel does not need a cell's address, but other readers do.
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

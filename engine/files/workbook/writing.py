"""Writes a workbook of any size: openpyxl's frame, with the rows streamed into its sheets.

No library does the whole job well. openpyxl and XlsxWriter are ten times slower and round numbers
to 16 digits, and xlsxturbo gives up charts and shading unless it holds every cell in memory.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import IO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from ...core.progress import Progress
from .frame import build_frame
from .parts import Worksheet, require_sheet_size
from .sheet_data import most_bytes, sheet_data

QUICKEST = 1  # level of compression
FIRST_CHUNK, LARGEST_CHUNK = 1 << 20, 16 << 20  # bytes
SHEET_FILE = "xl/worksheets/sheet{}.xml"


def write_workbook(
    main: Worksheet, make_others: Callable[[], Sequence[Worksheet]], path: Path, progress: Progress
) -> None:
    """Write `main` as the second sheet. The others are made while it is being compressed."""
    archive = ZipFile(path, "w", ZIP_DEFLATED, compresslevel=QUICKEST)

    def write_sheet(number: int, sheet: Worksheet, frame: bytes, part: Progress) -> None:
        before, after = frame.partition(b"<sheetData>")[0], frame.partition(b"</sheetData>")[2]
        # Some programs cannot read Zip64, so it is used only where it may be needed.
        zip64 = most_bytes(sheet) > ZIP64_LIMIT
        with archive.open(SHEET_FILE.format(number), "w", force_zip64=zip64) as file:
            _write_overlapped(file, chain([before], sheet_data(sheet, styles, part), [after]))

    with archive, ThreadPoolExecutor(1) as pool:
        others = pool.submit(make_others)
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

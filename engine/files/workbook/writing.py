"""Writes a workbook of any size: openpyxl's frame, with the rows streamed into its sheets.

No library does the whole job well. openpyxl and XlsxWriter are ten times slower and round numbers
to 16 digits, and xlsxturbo gives up charts and shading unless it holds every cell in memory.
"""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import IO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from ...core.progress import Progress
from .frame import build_frame
from .parts import Worksheet
from .sheet_data import most_bytes, sheet_data

QUICKEST = 1  # level of compression
FIRST_CHUNK, LARGEST_CHUNK = 1 << 20, 16 << 20  # bytes
SHEET_FILE = "xl/worksheets/sheet{}.xml"


def write_workbook(sheets: Sequence[Worksheet], path: Path, progress: Progress) -> None:
    files, styles = build_frame(sheets)
    done, total = 0, sum(sheet.cells for sheet in sheets)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=QUICKEST) as archive:
        frames = [files.pop(SHEET_FILE.format(k + 1)) for k in range(len(sheets))]
        for name, content in files.items():
            archive.writestr(name, content)
        for number, (sheet, frame) in enumerate(zip(sheets, frames, strict=True), 1):
            part = progress.part(done / total, (done := done + sheet.cells) / total)
            before, after = frame.partition(b"<sheetData>")[0], frame.partition(b"</sheetData>")[2]
            # Some programs cannot read Zip64, so it is used only where it may be needed.
            zip64 = most_bytes(sheet) > ZIP64_LIMIT
            with archive.open(SHEET_FILE.format(number), "w", force_zip64=zip64) as file:
                _write_overlapped(file, chain([before], sheet_data(sheet, styles, part), [after]))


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

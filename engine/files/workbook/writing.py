"""Writes a workbook of any size: openpyxl's frame, with the rows streamed into its sheets.

openpyxl needs ten times as long for a cell, and drops a number's 17th digit.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from isal.isal_zlib import compressobj

from ...core.progress import Progress
from .frame import build_frame
from .parts import Worksheet
from .sheet_data import most_bytes, sheet_data

QUICKEST = 1
RAW_DEFLATE = -15

_SHEET_DATA = re.compile(rb"<sheetData>.*</sheetData>", re.DOTALL)


def write_workbook(sheets: Sequence[Worksheet], path: Path, progress: Progress) -> None:
    frame = build_frame(sheets)
    done, total = 0, sum(sheet.cells for sheet in sheets)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=QUICKEST) as archive:
        for name, content in frame.files.items():
            if not (sheet := frame.sheets.get(name)):
                archive.writestr(name, content)
                continue
            own = progress.part(done / total, (done := done + sheet.cells) / total)
            before, after = _SHEET_DATA.split(content)
            # Some programs cannot read Zip64, so it is used only where it may be needed.
            with archive.open(name, "w", force_zip64=most_bytes(sheet) > ZIP64_LIMIT) as file:
                # ISA-L is four times as quick as zlib. zipfile has no option for it; should a later
                # Python name this otherwise, zlib simply stays in use.
                file._compressor = compressobj(QUICKEST, wbits=RAW_DEFLATE)  # type: ignore[attr-defined]
                file.write(before)
                file.writelines(sheet_data(sheet, frame.styles, own))
                file.write(after)

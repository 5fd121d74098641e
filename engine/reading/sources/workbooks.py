"""Loading a workbook with calamine: which sheet to read, and its cells."""

import struct
import zlib
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import numpy as np
import python_calamine as calamine
from msgspec.structs import replace

from ...core.messages import LANGUAGES, InputError, Notice, Text
from ...core.progress import Progress
from ...core.threads import interruptible
from ...table.cells import CellType
from .grid import Grid, SheetScan, check_size, join_pieces, rows_to_pieces
from .workbook_scan import XlsxScanner, check_unpacked_size, scan_ods, scan_xls

_NEARLY_AS_FULL = 0.8  # of the count of numbers in the fullest sheet
_LEAST_BYTES_PER_CELL = 15  # of XML
_FILE_BYTES_A_SECOND = 15e6  # on a small laptop
_DAMAGE = BadZipFile, zlib.error, ParseError, EOFError, RuntimeError, UnicodeError, struct.error


def read_workbook(path: Path, zipped: bool, wanted: str | None, progress: Progress) -> Grid:
    """Opens the wanted sheet; or else an export's memberships; or else the fullest sheet."""
    try:
        with ExitStack() as stack:
            archive = stack.enter_context(ZipFile(path)) if zipped else None
            file = stack.enter_context(path.open("rb"))  # so that the name's ending does not count
            book = _Workbook(path, file, archive, progress.part(0, 0.1))
            return book.open_sheet(wanted, progress.part(0.1, 1))
    except BaseException as error:
        panic = type(error).__name__ == "PanicException"  # as calamine reports some damage
        if not panic and not isinstance(error, (calamine.CalamineError, *_DAMAGE)):
            raise
        raise InputError(_why_unreadable(path)) from None


def _why_unreadable(path: Path) -> Text:
    with suppress(BaseException):
        try:
            calamine.CalamineWorkbook.from_path(path).close()  # only this tells of a password
        except calamine.PasswordError:
            return Text(
                "This workbook is protected by a password. Open it in Excel, remove the password, "
                "and save a copy."
            )
    return Text(
        "“{name}” is damaged, or is not a workbook. Try to open it in Excel and save it again.",
        name=path.name,
    )


class _Workbook:
    """An open workbook. Each sheet is scanned before it is loaded."""

    def __init__(self, path: Path, file: BinaryIO, archive: ZipFile | None, progress: Progress):
        files = set(archive.namelist() if archive else ())
        self.xlsx, self.scans, self.is_ods = None, {}, "content.xml" in files
        if archive:
            check_unpacked_size(archive)
            if {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= files:
                self.xlsx = XlsxScanner(archive)
            elif self.is_ods:
                self.scans = scan_ods(archive)  # calamine loads all its sheets on opening
        self.sizes = self.xlsx.sizes if self.xlsx else {}  # of each sheet's XML, in bytes
        self.seconds = path.stat().st_size / _FILE_BYTES_A_SECOND  # expected, for the progress bar
        opening = partial(calamine.CalamineWorkbook.from_filelike, file)
        self.book = interruptible(opening, progress, self.seconds / 10)
        if not archive:
            self.scans = dict(zip(self.book.sheet_names, scan_xls(path), strict=False))

    def open_sheet(self, wanted: str | None, progress: Progress) -> Grid:
        sheets = [s for s in self.book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        very_hidden = calamine.SheetVisibleEnum.VeryHidden  # Excel itself never lists these
        names = [s.name for s in sheets if s.visible != very_hidden or s.name == wanted]
        visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        if not names:
            raise InputError(Text("This file has no sheet with cells."))
        exported = (n for n in names if n in map(Text("Memberships").render, LANGUAGES))
        if name := _find_sheet(names, wanted) if wanted else next(exported, None):
            grid = self._load(name, progress)
        else:
            grid = self._load_fullest(visible or names, progress)
        return replace(grid, sheets=tuple(n for n in names if n in (*visible, grid.sheet)))

    def _load_fullest(self, names: list[str], progress: Progress) -> Grid:
        """Loads the first of the sheets that have most numbers, or nearly as many."""
        capacity = {name: self.sizes.get(name, 1e300) / _LEAST_BYTES_PER_CELL for name in names}
        grids: dict[str, tuple[Grid, float]] = {}  # each with its count of numbers
        refusals: dict[str, InputError] = {}
        most, done, total = 0.0, 0.0, sum(capacity.values())
        for name in sorted(names, key=lambda name: -capacity[name]):
            if capacity[name] < _NEARLY_AS_FULL * most:
                break
            part = progress.part(done / total, (done := done + capacity[name]) / total)
            try:
                grid = self._load(name, part)
            except InputError as error:
                refusals[name] = error
                continue
            numbers = np.count_nonzero(grid.types == CellType.NUMBER) + len(grid.scan.uncalculated)
            count = float(numbers) + 0.5 * bool(grid.columns)  # words are better than nothing
            grids[name], most = (grid, count), max(most, count)
            grids = {n: kept for n, kept in grids.items() if kept[1] >= _NEARLY_AS_FULL * most}
        if refusals and most < 10:  # the data must be on a sheet that was refused
            raise next(iter(refusals.values()))
        reasons = (
            Text("Sheet “{sheet}” was passed over. {reason}", sheet=sheet, reason=error.message)
            for sheet, error in refusals.items()
        )
        notices = [Notice("sheet_not_read", why, "warning") for why in reasons]
        return replace(grids[min(grids, key=names.index)][0], notices=notices)

    def _load(self, name: str, progress: Progress) -> Grid:
        scan = self.scans.get(name, SheetScan())
        if self.xlsx and name in self.sizes:
            scan = self.xlsx.scan(name, progress.part(0, 0.2))
        read_merges = scan.read_merges and not self.is_ods  # calamine finds none there
        loading = partial(self.book.get_sheet_by_name, name, load_merged_cells=read_merges)
        sheet = interruptible(loading, progress.part(0.2, 0.7), self.seconds)
        merges = sheet.merged_cell_ranges if read_merges else []
        if sheet.start is None or sheet.end is None:
            return Grid((), scan=scan, sheet=name)
        check_size(sheet.height, sheet.width)
        left = sheet.start[1]  # calamine's rows begin at row 1, but at the first filled column
        rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
        pieces, _ = rows_to_pieces(rows, sheet.end[0] + 1, progress.part(0.7, 0.95))
        del sheet, rows  # to free their memory
        shifted = tuple((a[0], a[1] - left, b[0], b[1] - left) for a, b in merges)
        return Grid(join_pieces(pieces, progress.part(0.95, 1)), 0, left, shifted, scan, sheet=name)


def _find_sheet(names: Sequence[str], wanted: str) -> str:
    """Finds a sheet by its name or, failing that, by its name in another case or by its number."""
    spellings = {str(number): name for number, name in enumerate(names, 1)}
    spellings |= {name.strip().casefold(): name for name in names}
    if name := wanted if wanted in names else spellings.get(wanted.strip().casefold()):
        return name
    message = Text("There is no sheet “{name}”. The sheets are {names}.", name=wanted, names=names)
    raise InputError(message, "sheet")

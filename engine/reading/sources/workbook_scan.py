"""Scanning a workbook's sheets for what calamine, the library that loads them, does not report.

A scan finds hidden rows and columns, cells shown as percentages and formulas without a value.
It also refuses a sheet that would exhaust the memory, since calamine allocates the whole used
range at once. Sheets are searched with regular expressions, in a fraction of a parser's time.
"""

import html
import posixpath
import re
import struct
from collections.abc import Iterator
from itertools import chain, pairwise, product, starmap
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from ...core.memory import require_room_to_load
from ...core.messages import InputError, Text
from ...core.progress import Progress
from ...table.table import cell_address, column_position
from .grid import MOST_CELLS, Cell, SheetScan, check_size

MB = 1 << 20
_LARGE_RANGE = 5_000_000  # cells; of a larger used range, 1% must be filled
_BYTES_PER_CELL = 25  # of XML, for a short number
_MOST_FORMULAS = 20_000  # enough to tell whether those without a value are among the data

# In .xlsx, a cell is <c r="B7" s="3"><f>formula</f><v>value</v></c>. A tag may have a prefix.
_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"')
_COLUMN_AFTER_Z = re.compile(rb' r="([A-Z]{2,3})')
_FILLED_CELL = re.compile(_CELL.pattern + rb"[^>]*(?<!/)>\s*<(?!/)")
_FORMULA_CELL = re.compile(
    _CELL.pattern + rb"([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)"
    rb"(?:\s*<(?:\w+:)?v(?: [^>/]*)?>\s*([^<\s]*))?"
)
_HIDDEN_TAG = rb'<(?:\w+:)?%s(?=[^>]*\s(?:hidden="(?:1|true)"|width="0(?:\.0*)?"))'
_HIDDEN_COLUMNS = re.compile(_HIDDEN_TAG % rb'col(?=[^>]*\smin="(\d+)")(?=[^>]*\smax="(\d+)")')
_HIDDEN_ROW = re.compile(_HIDDEN_TAG % rb'row(?=[^>]*\sr="(\d+)")')
_LITERAL_TEXT = re.compile(r'"[^"]*"|\\.')  # in a number format

# In .ods, rows and cells have no address, and one tag may stand for any number of repeats.
_ODS_TAG = rb"<table:(table|table-column|table-row%s)([ />][^>]*)"
_ODS_NAME = re.compile(rb' table:name="([^"]*)"')
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d+)"')

# An .xls file is a stream of binary records: a type, a length and the data ([MS-XLS] 2.4).
_BOUND_SHEET, _COL_INFO, _DIMENSIONS, _EOF = 0x85, 0x7D, 0x200, 0x0A
_HIDDEN_FLAGS = re.escape(bytes(flags for flags in range(256) if flags & 0x20))
_XLS_HIDDEN_ROW = re.compile(rb"(?s)\x08\x02\x10\x00(..).{10}[%s]\x01" % _HIDDEN_FLAGS)


def check_unpacked_size(archive: ZipFile) -> None:
    """Refuses more than 4 GB, and more than 200 MB that were packed a hundredfold."""
    unpacked = sum(info.file_size for info in archive.infolist())
    packed = sum(info.compress_size for info in archive.infolist())
    if unpacked > min(4096 * MB, max(200 * MB, 100 * packed)):
        message = Text(
            "This file unpacks to {size:,} MB, which is too large to read safely.",
            size=unpacked // MB,
        )
        raise InputError(message)


class XlsxScanner:
    """Scans single sheets of an .xlsx workbook."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive, self.percent_cell = archive, _percent_cell_pattern(archive)
        workbook = archive.read("xl/workbook.xml")
        self.asks_to_recalculate = bool(re.search(rb'fullCalcOnLoad="(1|true)"', workbook))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        self.files: dict[str, str] = {}  # each sheet's file in the archive
        for sheet in ElementTree.fromstring(workbook).iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            file = posixpath.normpath(posixpath.join("/xl", targets.get(link, "")))[1:]
            if file in archive.NameToInfo:
                self.files[sheet.get("name", "")] = file
        self.sizes = {name: archive.getinfo(file).file_size for name, file in self.files.items()}

    def scan(self, sheet: str, progress: Progress) -> SheetScan:
        scan, size = SheetScan(read_merges=False), self.sizes[sheet]
        rows, columns, done = 0, 1, 0
        # Some programs store 0 for every formula, and ask Excel to calculate them on opening.
        zeros, calculated = list[Cell](), not self.asks_to_recalculate
        for xml in _xml_blocks(self.archive, self.files[sheet]):
            done += len(xml)
            progress.update(min(done / size, 1))
            last_cells = _CELL.findall(xml[-2000:]) or _CELL.findall(xml)
            far_cells = [(letters, b"0") for letters in set(_COLUMN_AFTER_Z.findall(xml))]
            rows, columns = _extended(rows, columns, last_cells + far_cells)
            if done > max(50 * MB, 10 * rows * columns):  # large and dense, so extrapolate
                check_size(max(rows, int(0.9 * rows * size / done)), columns)
            scan.read_merges |= size < 8 * MB and b"mergeCell" in xml  # it costs another pass
            before_cells = xml.split(b"sheetData")[0] if done <= 2 * MB else b""
            for first, last in _HIDDEN_COLUMNS.findall(before_cells):
                scan.hidden_columns += range(int(first) - 1, min(int(last), 16_384))  # Excel's last
            if b"h" in xml and re.search(b'hidden="[1t]', xml):  # one letter is ruled out soonest
                scan.hidden_rows += (int(row) - 1 for row in _HIDDEN_ROW.findall(xml))
            if self.percent_cell:
                scan.percentages += starmap(_cell_index, self.percent_cell.findall(xml))
            calculated = _note_formulas(xml, scan, zeros, calculated)
        scan.uncalculated += () if calculated else zeros[:_MOST_FORMULAS]
        sparse = rows * max(columns, 26) > max(_LARGE_RANGE, size)
        if size < MB or sparse or rows * columns > MOST_CELLS:
            self._check_filled_range(sheet)
        require_room_to_load(min(rows * columns, size // _BYTES_PER_CELL))
        return scan

    def _check_filled_range(self, sheet: str) -> None:
        """Checks the range of the cells with values. Those that are only formatted cost nothing."""
        rows = columns = filled = 0
        for xml in _xml_blocks(self.archive, self.files[sheet]):
            cells = _FILLED_CELL.findall(xml)
            (rows, columns), filled = _extended(rows, columns, cells), filled + len(cells)
        _check_range(rows, columns, filled)


def _percent_cell_pattern(archive: ZipFile) -> re.Pattern[bytes] | None:
    """The pattern of a cell whose style shows a percentage; None if no style does."""
    if "xl/styles.xml" not in archive.NameToInfo:
        return None
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes: dict[str | None, str] = {"9": "0%", "10": "0.00%"}  # Excel's built-in formats
    codes |= {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    ids = [b"%d" % i for i, code in enumerate(formats) if "%" in _LITERAL_TEXT.sub("", code)]
    return re.compile(_CELL.pattern + rb'[^>]*? s="(?:%s)"' % b"|".join(ids)) if ids else None


def _xml_blocks(archive: ZipFile, file: str) -> Iterator[bytes]:
    """A file's XML in blocks of about a megabyte, cut between rows."""
    rest = b""
    with archive.open(file) as stream:
        while block := stream.read(MB):
            cut = block.rfind(b"row>") + 4 if b"row>" in block[-200_000:] else len(block)
            yield rest + block[:cut]
            rest = block[cut:]
    yield rest


def _extended(rows: int, columns: int, cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    """The size of a range from A1, once it also holds these cells, such as (b"B", b"7")."""
    positions = (column_position(letters.decode()) for letters in {cell[0] for cell in cells})
    return max([rows, *map(int, {cell[1] for cell in cells})]), max([columns, *positions])


def _cell_index(letters: bytes, number: bytes) -> Cell:
    return int(number) - 1, column_position(letters.decode()) - 1


def _note_formulas(xml: bytes, scan: SheetScan, zeros: list[Cell], calculated: bool) -> bool:
    """Notes the formulas with no value or with 0. Returns whether 0 is known to be a result."""
    if b"f" in xml and b"f>" in xml and len(scan.uncalculated) <= _MOST_FORMULAS:
        for column, row, attributes, value in _FORMULA_CELL.findall(xml):
            if value not in (b"", b"0"):
                calculated = True
            elif b't="str"' not in attributes and not (value and calculated):  # text may be empty
                (zeros if value else scan.uncalculated).append(_cell_index(column, row))
    return calculated


def _check_range(rows: int, columns: int, filled: int) -> None:
    """Refuses a used range that is too large, or large and nearly empty."""
    if rows * columns > max(_LARGE_RANGE, 100 * filled):
        message = Text(
            "The sheet's used range reaches cell {cell}, but is nearly empty, and is too large to "
            "read. Delete the stray cells far from the table, or copy the table to a new workbook.",
            cell=cell_address(rows, columns),
        )
        raise InputError(message)
    check_size(rows, columns)


def scan_ods(archive: ZipFile) -> dict[str, SheetScan]:
    """Scans all sheets of an OpenDocument file, by name. In a large one, cells are passed over."""
    large = archive.getinfo("content.xml").file_size > 32 * MB
    tags = re.compile(_ODS_TAG % (b"" if large else b"|table-cell|covered-table-cell"))
    scans, scan = {}, SheetScan()
    rows = columns = filled = 0  # of the used range so far
    current_rows, column, declared_columns = range(0), 0, 0
    blocks = _xml_blocks(archive, "content.xml")
    for tag, attributes in chain.from_iterable(map(tags.findall, blocks)):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            _check_range(rows, columns, filled)
            current_rows, rows, columns, filled, declared_columns = range(0), 0, 0, 0, 0
            name = html.unescape(b"".join(_ODS_NAME.findall(attributes)).decode())
            scan = scans[name] = SheetScan()
        elif tag == b"table-column":
            span = range(declared_columns, declared_columns := declared_columns + repeats)
            scan.hidden_columns += _if_hidden(span, attributes)
        elif tag == b"table-row":
            current_rows, column = range(current_rows.stop, current_rows.stop + repeats), 0
            scan.hidden_rows += _if_hidden(current_rows, attributes)
        else:
            count, column = len(current_rows) * repeats, column + repeats
            if b'"percentage"' in attributes and count <= 1000:
                scan.percentages += product(current_rows, range(column - repeats, column))
            if b"value-type" in attributes:
                rows, columns, filled = current_rows.stop, max(columns, column), filled + count
    _check_range(rows, columns, filled)
    return scans


def _if_hidden(span: range, attributes: bytes) -> range:
    hidden = b'visibility="collapse"' in attributes or b'visibility="filter"' in attributes
    return span[:100_000] if hidden else range(0)  # the blank rest of a sheet may be hidden too


def scan_xls(path: Path) -> Iterator[SheetScan]:
    """Finds the hidden rows and columns of each sheet of an .xls file, in the sheets' order."""
    import olefile

    with olefile.OleFileIO(path) as container:
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    starts = [start for (start,) in _xls_records(stream, 0, _BOUND_SHEET, "<I")]
    stops = dict(pairwise([*sorted(starts), len(stream)]))
    for start in starts:
        rows = _XLS_HIDDEN_ROW.findall(stream, start, stops[start])
        scan = SheetScan(hidden_rows=[int.from_bytes(row, "little") for row in rows])
        for first, last, width, _, flags in _xls_records(stream, start, _COL_INFO, "<5H"):
            scan.hidden_columns += range(first, last + 1) if flags & 1 or not width else ()
        yield scan


def _xls_records(stream: bytes, at: int, wanted: int, layout: str) -> Iterator[tuple[int, ...]]:
    """The first fields of the records of one type, from `at` up to where the cells begin."""
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind in (_DIMENSIONS, _EOF):
            return
        if kind == wanted:
            yield struct.unpack_from(layout, stream, at + 4)
        at += 4 + size

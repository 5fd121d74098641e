"""The cells of a web page or of Excel's old XML, which many systems export under the name .xls."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...core.messages import InputError, Text
from ...core.progress import Progress
from ...table.cells import is_number, parse
from .encoded_text import EncodedText
from .grid import Grid, Merge, check_size, join_pieces, rows_to_pieces

_EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
# A cell's value, how many columns and rows it spans, and its column from 1 if it names that.
_Cell = tuple[str | float, int, int, int]


def read_markup(text: EncodedText, progress: Progress) -> Grid:
    """Puts all the document's tables below each other, with a blank row between them."""
    from lxml import etree

    content = text.open().read().encode()
    if _EXCEL.strip("{}").encode() in content[:5000]:
        parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False)
        read_rows = _excel_rows
    else:
        parser, read_rows = etree.HTMLParser(encoding="utf-8"), _html_rows
    root, merges = etree.fromstring(content, parser), list[Merge]()
    rows = _in_columns(() if root is None else read_rows(root), merges)
    pieces, _ = rows_to_pieces(rows, 0, progress.part(0, 0.8))
    if not pieces:
        message = Text("This file is really a web page (HTML or XML), and has no table in it.")
        raise InputError(message)
    columns = join_pieces(pieces, progress.part(0.8, 1))
    return Grid(columns, merges=tuple(merges), found={"encoding": text.encoding})


def _html_rows(root: Any) -> Iterator[Iterable[_Cell]]:
    for line_break in root.iter("br"):
        line_break.text = " "
    for table in root.xpath("//table[not(.//table)]"):
        yield from (map(_html_cell, row.iterchildren("td", "th")) for row in table.iter("tr"))
        yield ()


def _html_cell(cell: Any) -> _Cell:
    text = " ".join(cell.xpath("string()").split())
    return text, _integer(cell, "colspan") or 1, _integer(cell, "rowspan") or 1, 0


def _excel_rows(root: Any) -> Iterator[Iterable[_Cell]]:
    for table in root.iter(f"{_EXCEL}Table"):
        for row in table.iter(f"{_EXCEL}Row"):
            yield map(_excel_cell, row.iterchildren(f"{_EXCEL}Cell"))
        yield ()


def _excel_cell(cell: Any) -> _Cell:
    data = cell.find(f"{_EXCEL}Data")
    text = "" if data is None else "".join(data.itertext())
    stored = text and data.get(f"{_EXCEL}Type") == "Number" and is_number(text)
    across, down, at = (_integer(cell, _EXCEL + a) for a in ("MergeAcross", "MergeDown", "Index"))
    return parse(text).point if stored else text, across + 1, down + 1, at


def _integer(cell: Any, attribute: str) -> int:
    given = cell.get(attribute, "").strip()
    return int(given[:9]) if given.isdecimal() else 0


def _in_columns(rows: Iterable[Iterable[_Cell]], merges: list[Merge]) -> Iterator[list[Any]]:
    """Puts each cell in its column, past those that cells from above cover, and notes `merges`."""
    covered: dict[int, int] = {}  # in each column, the last row that a cell above covers
    for row, cells in enumerate(rows):
        line: list[str | float] = []
        for value, colspan, rowspan, column in cells:
            left = max(len(line), column - 1)
            while covered.get(left, -1) >= row:
                left += 1
            check_size(row + 1, left + colspan)
            line += [*[""] * (left - len(line)), value, *[""] * (colspan - 1)]
            if colspan > 1 or rowspan > 1:
                merges.append((row, left, row + rowspan - 1, left + colspan - 1))
                covered |= dict.fromkeys(range(left, left + colspan), row + rowspan - 1)
        covered = covered if line else {}
        yield line

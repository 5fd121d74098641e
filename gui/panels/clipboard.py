"""Tables for a spreadsheet: tab-separated, and as HTML, in which text is marked as text.

Excel and LibreOffice prefer the HTML. There, `007` keeps its zeros and `=A1` is no formula.
"""

import csv
import html
import io
from collections.abc import Iterable, Sequence
from datetime import date, time
from typing import Any, NamedTuple

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from engine.core.formats import inert
from engine.presentation.listing import Listing
from engine.table.table import cell_text

DIGITS = 6  # the workbook has them all

# The class is for Excel, and `sdnum` for LibreOffice.
_TEXT_CELL = '<td class="text" sdnum="1033;0;@">{}</td>'
_PAGE = r"""<html><head><meta charset="utf-8"><style>
.text {{ mso-number-format: "\@"; }} br {{ mso-data-placement: same-cell; }}
</style></head><body><table>{}</table></body></html>"""


class Copied(NamedTuple):
    text: str
    markup: str


def encoded(blocks: Iterable[Sequence[Sequence[Any]]]) -> Copied:
    """From blocks of rows. It may be slow, and may be called in a worker thread."""
    text, rows = io.StringIO(), []
    lines = csv.writer(text, delimiter="\t", lineterminator="\n")
    for block in blocks:
        lines.writerows(map(_plain, row) for row in block)
        rows.append("".join(f"<tr>{''.join(map(_marked_up, row))}</tr>" for row in block))
    return Copied(text.getvalue(), _PAGE.format("".join(rows)))


def put(copied: Copied) -> None:
    content = QMimeData()
    content.setText(copied.text)
    content.setHtml(copied.markup)
    QGuiApplication.clipboard().setMimeData(content)


def copy_listing(listing: Listing) -> None:
    rows = [tuple(map(rounded, row)) for row in listing.rows]
    put(encoded([(listing.headers, *rows)]))


def rounded(cell: Any) -> Any:
    """A computed number, to the digits that are worth pasting. None is lost before the point."""
    if not isinstance(cell, float):
        return cell
    return round(cell, 0) if abs(cell) >= 10**DIGITS else float(f"{cell:.{DIGITS}g}")


def _plain(cell: Any) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else float(f"{cell:.15g}")
    return cell if cell is None or isinstance(cell, int) else inert(cell_text(cell))


def _marked_up(cell: Any) -> str:
    if cell is None or isinstance(cell, int | float | date | time):
        return f"<td>{'' if cell is None else _plain(cell)}</td>"
    return _TEXT_CELL.format(html.escape(cell_text(cell)).replace("\n", "<br>"))

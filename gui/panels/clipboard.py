"""Tables for a spreadsheet: tab-separated, and as HTML, in which text is marked as text.

Excel, Word and LibreOffice prefer the HTML. There, `007` keeps its zeros and `=A1` is no formula.
"""

import csv
import html
import io
import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from typing import Any

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from engine.core.formats import inert
from engine.presentation.listing import Listing
from engine.table.table import cell_text

COPIED_DIGITS = 6  # the workbook has them all

# The class is for Excel, and `sdnum` for LibreOffice.
_TEXT_CELL = '<td class="text" sdnum="1033;0;@"{style}>{text}</td>'
# Word shows the text. A spreadsheet takes the number, whatever its own decimal mark is.
_NUMBER_CELL = '<td x:num="{number}" sdval="{number}" sdnum="1033;1033;{shape}"{style}>{text}</td>'
_THICK, _THIN = "1.5pt solid black", "0.75pt solid black"
_PAGE = r"""<html xmlns:x="urn:schemas-microsoft-com:office:excel">
<head><meta charset="utf-8"><style>
.text {{ mso-number-format: "\@"; }} br {{ mso-data-placement: same-cell; }}
</style></head>
<body><table cellspacing="0" style="border-collapse:collapse">{}</table>{}</body></html>"""
Copied = tuple[str, str]  # a table as tab-separated text, and as HTML


def encoded(rows: Iterable[Sequence[Any]]) -> Copied:
    """Encode rows as text and as HTML. It is slow, and safe in a worker thread."""
    text, lines = io.StringIO(), []
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in rows:
        writer.writerow(map(_text_cell, row))
        lines.append(f"<tr>{''.join(map(_html_cell, row))}</tr>")
    return text.getvalue(), _PAGE.format("".join(lines), "")


def put(copied: Copied) -> None:
    (text, markup), content = copied, QMimeData()
    content.setText(text)
    content.setHtml(markup)
    QGuiApplication.clipboard().setMimeData(content)


def copy_listing(listing: Listing) -> None:
    """Put a listing on the clipboard as a three-line table, with the digits that are shown."""
    rows = [listing.headers, *(tuple(map(rounded, row)) for row in listing.rows)]
    rules = [f"border-top:{_THICK};border-bottom:{_THIN};", *[""] * len(listing.rows)]
    rules[-1] += f"border-bottom:{_THICK};"
    sides = [{"text": "left", "estimate": "center"}.get(hint, "right") for hint in listing.formats]
    lines = []
    for row, texts, rule in zip(rows, (listing.headers, *listing.texts()), rules, strict=True):
        styles = (f' style="{rule}text-align:{side};padding:1pt 5pt"' for side in sides)
        lines.append(f"<tr>{''.join(map(_listing_cell, row, texts, styles))}</tr>")
    # Letters and marks mean nothing without their note.
    note = f"<p>{_escaped(listing.note)}</p>" if "estimate" in listing.formats else ""
    put((encoded(rows)[0], _PAGE.format("".join(lines), note)))


def _listing_cell(cell: Any, text: str, style: str) -> str:
    """A listing's cell as HTML. Text stays text, and so does a bound such as "<0.001"."""
    if not isinstance(cell, int | float) or "<" in text or not text:
        return _TEXT_CELL.format(text=_escaped(text), style=style)
    shape = "General"  # LibreOffice needs one
    if digits := re.fullmatch(r"-?[\d,]+(\.\d+)?(%?)", text):
        shape = "#,##0" + re.sub(r"\d", "0", digits[1] or "") + digits[2]
    return _NUMBER_CELL.format(number=cell, shape=shape, text=_escaped(text), style=style)


def _escaped(text: str) -> str:
    return html.escape(text).replace("\n", "<br>")


def rounded(cell: Any) -> Any:
    """The cell, with a float rounded to `COPIED_DIGITS`, but never beyond the decimal point."""
    if not isinstance(cell, float):
        return cell
    return round(cell, 0) if abs(cell) >= 10**COPIED_DIGITS else float(f"{cell:.{COPIED_DIGITS}g}")


def _text_cell(cell: Any) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else float(f"{cell:.15g}")
    return cell if cell is None or isinstance(cell, int) else inert(cell_text(cell))


def _html_cell(cell: Any) -> str:
    if cell is None or isinstance(cell, int | date | time):  # alike in every locale
        return f"<td>{'' if cell is None else _text_cell(cell)}</td>"
    if isinstance(cell, float):
        number = _text_cell(cell)
        return _NUMBER_CELL.format(number=number, shape="General", text=number, style="")
    return _TEXT_CELL.format(text=_escaped(cell_text(cell)), style="")

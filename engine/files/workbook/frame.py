"""All of a workbook but its cells, from openpyxl: styles, merges, shading, charts and printing."""

import datetime as dt
import io
import tempfile
from collections.abc import Iterable, Sequence
from typing import Any
from zipfile import ZipFile

from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.formatting.rule import CellIsRule, ColorScaleRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.pagebreak import Break
from openpyxl.writer.excel import ExcelWriter

from ...core.messages import InputError, Text
from ...table.table import column_letters
from .cells import DATE, DATE_AND_TIME
from .drawing import anchor, with_cached_numbers
from .parts import PLAIN, RULE_COLOR, CellStyle, Worksheet

SHEET_FILE = "xl/worksheets/sheet{}.xml"
UPRIGHT_WIDTH = 125  # characters that can still be read on an upright page
SIDEWAYS_WIDTH = 230  # the same on a page that is turned
# For a date in a column that has no number format.
DATED = {
    dt.date: CellStyle(DATE, ruled=True),
    dt.datetime: CellStyle(DATE_AND_TIME, ruled=True),
}


def build_frame(
    sheets: Sequence[Worksheet], earlier: Iterable[CellStyle] = ()
) -> tuple[dict[str, bytes], dict[CellStyle, int]]:
    """Make the workbook's files by name, and number the styles: the `earlier` ones as before."""
    book, saved = Workbook(), io.BytesIO()
    book.properties.creator = "FuzzyDesk"
    book.remove(book.active)
    for sheet in sheets:
        _set_up(book.create_sheet(sheet.name), sheet)
    used = (style for sheet in sheets for band in sheet.bands for style in band.styles)
    styles = dict.fromkeys([*earlier, *used, *DATED.values()])
    numbers = {style: _style_number(book.active, style) for style in styles}
    try:
        ExcelWriter(book, ZipFile(saved, "w")).save()  # unlike `book.save`, without compressing
        with ZipFile(saved) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        frames = (files[SHEET_FILE.format(k + 1)] for k in range(len(sheets)))
        if not all(frame.endswith(b"</worksheet>") for frame in frames):
            raise OSError  # lxml does not report that the last bytes found no room
    except (OSError, SerialisationError):  # openpyxl passes each sheet through a temporary file
        message = Text(
            "The workbook needs working room in “{folder}”, and that disk is full. Free some "
            "space, or export as CSV. No file was changed.",
            folder=tempfile.gettempdir(),
        )
        raise InputError(message, "output") from None
    for name in [name for name in files if name.startswith("xl/charts/")]:
        files[name] = with_cached_numbers(files[name], sheets[-1])  # the charts' data
    return files, numbers


def _style_number(page: Any, style: CellStyle) -> int:
    if style == PLAIN:
        return 0
    cell = Cell(page)
    cell.number_format = style.number_format
    cell.font = Font("Calibri", style.size, style.bold, color=style.color and _argb(style.color))
    cell.alignment = Alignment(
        style.align, style.vertical, wrap_text=style.wrap, indent=style.indent
    )
    if style.fill:
        cell.fill = _fill(style.fill)
    if style.ruled:
        cell.border = Border(bottom=Side("thin", _argb(RULE_COLOR)))
    return cell.style_id


def _argb(color: str) -> str:
    return color.replace("#", "FF")


def _fill(color: str) -> Any:
    return PatternFill("solid", _argb(color), _argb(color))


def _set_up(page: Any, sheet: Worksheet) -> None:
    for row, column in ((1, 1), (sheet.rows, len(sheet.widths))):
        page.cell(row, column)  # empty, but they give the sheet its stated size
    last = column_letters(len(sheet.widths))
    for position, width in enumerate(sheet.widths, 1):
        page.column_dimensions[column_letters(position)].width = width
    for first, band in sheet.placed_bands():
        if band.merged and len(band.columns) < len(sheet.widths):
            start = column_letters(len(band.columns))
            page.merged_cells.ranges.add(CellRange(f"{start}{first + 1}:{last}{first + 1}"))
        if band.starts_page:
            page.row_breaks.append(Break(first))
        for chart, left, right in band.charts:
            page.add_chart(chart, anchor(first, left, right, sheet.widths))
    if sheet.is_table:
        page.freeze_panes = f"{column_letters(sheet.frozen_columns + 1)}2"
        page.auto_filter.ref = f"A1:{last}{sheet.rows}"
        page.print_title_rows = "1:1"
    page.sheet_view.showGridLines = sheet.is_table
    page.sheet_state = "hidden" if sheet.hidden else "visible"
    for shade in sheet.shades:
        letters = column_letters(shade.column + 1)
        if shade.equal is None:
            ends = {"start_value": 0, "start_color": "FFFFFFFF", "end_color": _argb(shade.color)}
            rule = ColorScaleRule(start_type="num", end_type="num", end_value=1, **ends)
        else:
            rule = CellIsRule("equal", [str(shade.equal)], fill=_fill(shade.color))
        page.conditional_formatting.add(f"{letters}2:{letters}{sheet.rows}", rule)
    _set_up_printing(page, sheet)


def _set_up_printing(page: Any, sheet: Worksheet) -> None:
    width, setup, margins = sum(sheet.widths), page.page_setup, page.page_margins
    setup.paperSize = 9  # A4
    upright = width <= UPRIGHT_WIDTH or any(band.charts for band in sheet.bands)
    setup.orientation = "portrait" if upright else "landscape"
    page.sheet_properties.pageSetUpPr.fitToPage = True
    setup.fitToWidth, setup.fitToHeight = int(width // SIDEWAYS_WIDTH) + 1, 0
    if sheet.frozen_columns and setup.fitToWidth > 1:
        page.print_title_cols = f"A:{column_letters(sheet.frozen_columns)}"
    page.print_options.horizontalCentered = not sheet.is_table
    margins.left = margins.right = 0.5  # inches
    margins.top, margins.bottom, margins.footer = 0.6, 0.7, 0.35
    page.oddFooter.left.text, page.oddFooter.right.text = "&F · &A", "&P / &N"

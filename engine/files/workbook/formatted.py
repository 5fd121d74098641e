"""Writes sheets with openpyxl: with charts, shading and a print setup, at some cost in time.

openpyxl writes through lxml if that is installed, in half the time.
"""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import repeat
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.formatting.rule import CellIsRule, ColorScaleRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.pagebreak import Break
from openpyxl.writer.excel import ExcelWriter

from ...core.progress import Progress
from ...table.table import column_letters
from ..atomic import no_working_room
from .cells import DATE, DATE_AND_TIME
from .drawing import draw
from .parts import PLAIN, RULE_COLOR, Band, CellStyle, Worksheet

CELLS_AT_ONCE = 2000
QUICK_COMPRESSION = 2
UPRIGHT_WIDTH = 125  # characters that can still be read on an upright page
SIDEWAYS_WIDTH = 230

# Excel spells what XML cannot hold as _x0001_, so text that looks like that is spelled out too.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")


def write_formatted(sheets: Sequence[Worksheet], path: Path, progress: Progress) -> None:
    book = Workbook(write_only=True)
    book.properties.creator = "FuzzyDesk"
    done, total = 0, sum(sheet.cells for sheet in sheets)
    try:
        for sheet in sheets:
            page = book.create_sheet(sheet.name)
            _set_up(page, sheet)
            for row in _rows(page, sheet):
                if done % CELLS_AT_ONCE < len(row):
                    progress.update(0.9 * done / total)
                page.append(row)
                done += len(row)
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=QUICK_COMPRESSION) as archive:
            ExcelWriter(book, archive).save()
    except BaseException as error:
        for page in book:
            _discard(page)
        if type(error).__name__ == "SerialisationError":  # lxml's word for a failed write
            raise no_working_room() from None
        raise


def _discard(page: Any) -> None:
    """Removes the temporary file that openpyxl keeps for each sheet."""
    with suppress(Exception):
        page.close()
    with suppress(Exception):
        page._writer.cleanup()


class _Slot:
    """What openpyxl's writer reads of a cell. One serves a whole column of a band.

    A real `Cell` takes twice the time, makes formulas of some texts, and drops the 17th digit.
    """

    hyperlink = _comment = None

    def __init__(self, column: int, look: CellStyle, style: Callable[[CellStyle], int]) -> None:
        self._letters, self._look, self._style = column_letters(column), look, style
        self._own_style = style(look)

    def holding(self, value: Any, row: str) -> "_Slot":
        self.coordinate, self.data_type = self._letters + row, "n"
        self.style_id = self._own_style
        self._value: str | None = None
        if isinstance(value, float):
            self._value = repr(value).removesuffix(".0") if value == value else None
        elif isinstance(value, str):
            self._value, self.data_type = _UNSAFE.sub(lambda c: f"_x{ord(c[0]):04X}_", value), "s"
        elif isinstance(value, dt.date):
            self._value, self.style_id = str(to_excel(value)), self._style(self._dated(value))
        elif value is not None:
            self._value, self.data_type = str(int(value)), "b" if isinstance(value, bool) else "n"
        self.has_style = self.style_id > 0
        return self

    def _dated(self, date: dt.date) -> CellStyle:
        """A date among numbers needs a format of its own."""
        if self._look.number_format != PLAIN.number_format:
            return self._look
        timed = isinstance(date, dt.datetime)
        return replace(self._look, number_format=DATE_AND_TIME if timed else DATE)


def _rows(page: Any, sheet: Worksheet) -> Iterator[list[_Slot]]:
    """Each must be written before the next is taken."""
    page._values_to_row = lambda slots, _: slots  # it would accept only real cells
    style = cache(partial(_style, page))
    for first, band in sheet.placed_bands():
        slots = [_Slot(column, look, style) for column, look in enumerate(band.looks, 1)]
        rows = zip(*(column.tolist() for column in band.columns), strict=True)
        for row, values in enumerate(rows, first + 1):
            yield list(map(_Slot.holding, slots, values, repeat(str(row))))


def _style(page: Any, look: CellStyle) -> int:
    """Its number in the workbook."""
    if look == PLAIN:
        return 0
    cell = Cell(page)
    cell.number_format = look.number_format
    cell.font = Font("Calibri", look.size, look.bold, color=look.color and _argb(look.color))
    cell.alignment = Alignment(look.align, look.vertical, wrap_text=look.wrap, indent=look.indent)
    if look.fill:
        cell.fill = _fill(look.fill)
    if look.ruled:
        cell.border = Border(bottom=Side("thin", _argb(RULE_COLOR)))
    return cell.style_id


def _argb(color: str) -> str:
    return color.replace("#", "FF")


def _fill(color: str) -> Any:
    return PatternFill("solid", _argb(color), _argb(color))


def _set_up(page: Any, sheet: Worksheet) -> None:
    """All but the cells, which must come last."""
    last = column_letters(len(sheet.widths))
    for position, width in enumerate(sheet.widths, 1):
        page.column_dimensions[column_letters(position)].width = width
    for first, band in sheet.placed_bands():
        if band.height or band.spreads:
            _shape_rows(page, band, first, last)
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
    for placed in sheet.charts:
        page.add_chart(draw(placed, sheet.widths))
    _set_up_printing(page, sheet)


def _shape_rows(page: Any, band: Band, first: int, last_column: str) -> None:
    start = column_letters(len(band.columns))
    for row in range(first + 1, first + len(band) + 1):
        page.row_dimensions[row].height = band.height
        if band.spreads and start != last_column:
            page.merged_cells.ranges.add(CellRange(f"{start}{row}:{last_column}{row}"))


def _set_up_printing(page: Any, sheet: Worksheet) -> None:
    width, setup, margins = sum(sheet.widths), page.page_setup, page.page_margins
    setup.paperSize = 9  # A4
    setup.orientation = "landscape" if width > UPRIGHT_WIDTH and not sheet.charts else "portrait"
    page.sheet_properties.pageSetUpPr.fitToPage = True
    setup.fitToWidth, setup.fitToHeight = int(width // SIDEWAYS_WIDTH) + 1, 0
    if sheet.frozen_columns and setup.fitToWidth > 1:
        page.print_title_cols = f"A:{column_letters(sheet.frozen_columns)}"
    for row in sheet.page_starts:
        page.row_breaks.append(Break(row))
    page.print_options.horizontalCentered = not sheet.is_table
    margins.left = margins.right = 0.5
    margins.top, margins.bottom, margins.footer = 0.6, 0.7, 0.35
    page.oddFooter.left.text, page.oddFooter.right.text = "&F · &A", "&P / &N"

"""Writes an example as a styled workbook in resources/examples."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter

FOLDER = Path(__file__).resolve().parents[2] / "resources" / "examples"
GENERATED = "Generated example for FuzzyDesk. These are not real data."
DARK_BLUE, LIGHT_BLUE = "1F4E79", "DDEBF7"
calibri = partial(Font, name="Calibri", size=11)


class SheetColumn(NamedTuple):
    """One column of an example's table."""

    name: str
    cells: Sequence[Any]
    number_format: str = "General"
    unit: str = ""


def write(
    name: str,
    title: str,
    about: Sequence[str],
    columns: Sequence[SheetColumn],
    above: Sequence[str] = (),
    below: Sequence[str] = (),
) -> None:
    """Write a sheet of data, with any lines above and below it, and a sheet that describes it."""
    book = Workbook()
    book.properties.creator, book.properties.title = "FuzzyDesk", title
    sheet = book.active
    sheet.title = title
    for row, line in enumerate(above, 1):
        font = calibri(size=14, bold=True, color=DARK_BLUE) if row == 1 else calibri(italic=True)
        sheet.cell(row, 1, line).font = font
    header = len(above) + 2 if above else 1
    first = header + 1 + any(given.unit for given in columns)
    for column, given in enumerate(columns, 1):
        _write_column(sheet, given, column, header, first)
    for row, line in enumerate(below, sheet.max_row + 2):
        sheet.cell(row, 1, line).font = calibri(size=9, italic=True)
    sheet.freeze_panes = sheet.cell(first, 1)
    sheet.print_title_rows = f"{header}:{first - 1}"
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True

    notes = book.create_sheet("About")
    notes.column_dimensions["A"].width = 85
    for row, line in enumerate(about, 1):
        notes.cell(row, 1, line).alignment = Alignment(wrap_text=True, vertical="top")
    notes["A1"].font = calibri(bold=True, color=DARK_BLUE)
    book.save(FOLDER / f"{name}.xlsx")


def _write_column(sheet: Any, given: SheetColumn, column: int, header: int, first: int) -> None:
    is_text = all(isinstance(cell, str) for cell in given.cells)
    alignment = Alignment(horizontal="left" if is_text else "right", indent=1)
    heading = sheet.cell(header, column, given.name)
    heading.font, heading.fill = (
        calibri(bold=True, color="FFFFFF"),
        PatternFill("solid", fgColor=DARK_BLUE),
    )
    heading.alignment = alignment
    if first > header + 1:
        unit = sheet.cell(header + 1, column, given.unit or None)
        unit.font, unit.fill = calibri(italic=True), PatternFill("solid", fgColor=LIGHT_BLUE)
        unit.alignment = alignment
    rule = Border(bottom=Side("thin", color="E4E4E4"))
    for row, value in enumerate(given.cells, first):
        cell = sheet.cell(row, column, value)
        cell.number_format, cell.alignment, cell.border = given.number_format, alignment, rule
    longest = max(len(str(value)) for value in (given.name, given.unit, *given.cells))
    sheet.column_dimensions[get_column_letter(column)].width = longest + 4

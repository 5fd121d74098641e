"""Checks that a table was found and split rightly: what to tell the user, and what to refuse."""

import re
import statistics
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Ints
from ...core.messages import Fix, InputError, Notice, Text, citing
from ...core.parameters import AUTO, Settings
from ...table.cells import CellType, is_number, parse
from ...table.table import cell_address, cell_text
from ...table.vocabulary import key, known
from ..read_options import SEPARATOR_LABELS, SEPARATORS
from ..sources.grid import Grid
from ..units import is_unit, split_unit
from .block import TableBlock, row_label
from .row_facts import begins_note
from .tables import Layout, other_table_notice


def layout_notices(grid: Grid, layout: Layout, settings: Settings) -> Iterator[Notice]:
    def label(row: int) -> Text:
        return row_label(row + grid.top + 1, grid.row(row), grid.transposed)

    if not layout.header and settings.header_rows == AUTO:
        message = Text(
            "No header was found, so the columns are numbered and the first row is data."
        )
        fix = Fix(Text("Use the first row as the header"), {"header_rows": 1})
        yield Notice("no_header", message, fix=fix)
    if layout.numeric_header:
        message = Text(
            "The numbers in {row} were taken as the names of the columns.",
            row=label(layout.header[-1]),
        )
        fix = Fix(Text("Keep as data"), {"header_rows": layout.header[-1] - layout.span.start})
        yield Notice("numeric_header", message, fix=fix)
    skipped = dict(sorted(layout.skipped.items()))
    for why in dict.fromkeys(skipped.values()):
        rows = [index for index in skipped if skipped[index] == why]
        message = Text("Left out: {rows}. {reason}.", rows=[*map(label, rows[:1000])], reason=why)
        numeric = (grid.types[rows] == CellType.NUMBER).any() and rows[-1] >= layout.rows[0]
        yield Notice("row_left_out", message, "warning" if numeric else "info")
    for top, bottom in layout.others[:3]:
        yield other_table_notice(grid, top, 0, bottom, len(grid.columns) - 1)


def hidden_rows_notice(grid: Grid, source_rows: Ints) -> Iterator[Notice]:
    if rows := source_rows[np.isin(source_rows - 1, grid.scan.hidden_rows)].tolist():
        text = Text("Hidden in the workbook, but read as data: {count:row|rows}.", count=len(rows))
        fix = Fix(Text("Leave them out"), {"leave_out": tuple(rows)})
        yield Notice("hidden_rows", citing(text, rows), "warning", fix)


def samples_in_columns_notice(block: TableBlock) -> Iterator[Notice]:
    """Offers to transpose a short table whose first column names analytes, or has units."""
    first = block.columns[0]
    if block.transposed or len(block) > 300 or first.raw.holds_numbers:
        return
    names = [split_unit(cell_text(cell).strip()) for cell in first.raw.cells()]
    analytes = {
        name
        for name, unit in names
        if is_unit(unit) or known.analytes.among([key(name.rstrip("+-⁺⁻²")), key(unit)])
    }
    titled = key(first.heading.name) in known.long_names and len(block) < len(block.columns)
    if titled or len(analytes) >= max(3, 0.4 * len(block)):
        text = Text("The rows are named like measurements, so the samples may be in the columns.")
        fix = Fix(Text("Swap rows and columns"), {"transpose": True})
        yield Notice("samples_in_columns", text, "warning", fix)


def uncalculated_message(grid: Grid) -> Text:
    cells = grid.scan.uncalculated[:5]
    return Text(
        "Some formulas were never calculated ({cells}). Please open the file in Excel, save it, "
        "and try again.",
        cells=[cell_address(row + 1, column + 1, grid.transposed) for row, column in cells],
    )


def check_formulas(grid: Grid, layout: Layout, settings: Settings) -> Notice:
    """Refuses formulas without a value among the data. Elsewhere they only get a notice."""
    (rows, columns), data = grid.locate(grid.scan.uncalculated), layout.rows
    rows = rows[(columns >= 0) & (columns < len(grid.columns))]
    if len(data):  # a last row of sums is no data, whatever it holds
        name = key(next(filter(None, grid.texts(data[-1])), ""))
        data = data[:-1] if name in known.totals or name in known.subtotals else data
    # Rows of nothing but such formulas look blank, and so are not among the data.
    many = not settings.range and len(set(rows[rows > max(layout.header, default=-1)])) > 5
    if many or not len(data) or np.isin(rows, data).any():
        raise InputError(uncalculated_message(grid))
    return Notice("formulas_not_calculated", uncalculated_message(grid), "warning")


def check_separator(grid: Grid, layout: Layout) -> None:
    """Asks for the separator where the guessed one has plainly not split the lines rightly."""
    used, first = grid.found["separator"], int(layout.rows[0])
    # Not only the table's rows count, since lines that were not split may have passed for notes.
    below = (np.flatnonzero(grid.types[first + 1 : first + 30].any(1)) + first + 1).tolist()
    rows = np.array([first, *(r for r in below if not begins_note(str(grid.columns[0].cell(r))))])
    names = grid.texts(first - 1) if first - 1 in layout.header else []  # not a title's words
    numeric, commas = grid.holds_numbers(rows).any(), used == "comma"
    # In two columns, the one comma may be a decimal mark, unless the header names both.
    named = len(names) > 1 and parse(names[1]).type > CellType.NUMBER
    named = named and (key(names[1]) in known.scale_rows or not is_unit(names[1]))
    unsure = not numeric and sum(map(bool, names)) < 3
    unsure |= commas and len(grid.columns) == 2 and not named
    text_columns = np.flatnonzero((grid.types[rows] >= CellType.TEXT).mean(0) > 0.6)[:20]
    columns = [[str(grid.columns[column].cell(int(r))) for r in rows] for column in text_columns]
    for name, sign in SEPARATORS.items():
        possible = len(sign) == 1 and name != used
        possible &= unsure or not names or (commas and name != "space")
        least = 2 if sign == " " and not unsure else 1  # "Well 7" is one cell
        if possible and any(_splits_into_numbers(sign, cells, least) for cells in columns):
            raise _unclear_separator([name, used] if numeric else [name])
    if commas and len(grid.columns) < 6 and _are_split_numbers(grid, rows, named):
        raise _unclear_separator(["none", "comma"])
    if not layout.header and grid.lengths is not None:
        usual = int(np.median(grid.lengths[layout.rows]))
        if (grid.types[layout.rows, usual:] == CellType.NUMBER).any():
            raise _unclear_separator(["space", used] if used == "tab" else [used])


def _unclear_separator(offered: Sequence[str]) -> InputError:
    message = Text("It is not clear what separates the cells. Please choose the separator.")
    labels = {name: Text("Separator: {name}", name=SEPARATOR_LABELS[name]) for name in offered}
    return InputError(message, "separator", tuple(Fix(labels[n], {"separator": n}) for n in labels))


def _splits_into_numbers(sign: str, cells: list[str], least: int) -> bool:
    """Whether the sign would split most of the cells, each into at least so many numbers."""
    split = [cell.split(None if sign == " " else sign, 50) for cell in cells]
    usual = statistics.mode(map(len, split))
    alike = (parts for parts in split if usual > 1 and (len(parts) == usual or sign == " "))
    return sum(sum(map(is_number, parts)) >= least for parts in alike) > 0.6 * len(cells)


def _are_split_numbers(grid: Grid, rows: Ints, named: bool) -> bool:
    """Whether each line may be one number, such as 7,25, and no header says otherwise."""
    lines = [",".join(grid.texts(row)).rstrip(",") for row in rows]
    numbers = np.mean([parse(line).type < CellType.DATE for line in lines]) >= 0.8
    return bool(numbers) and any(re.search(r",0\d" if named else ",", line) for line in lines)


def without_overlong_rows(grid: Grid, layout: Layout, settings: Settings) -> Layout:
    """Skips the lines in which a stray separator has put values into the wrong columns."""
    if grid.lengths is None or not layout.header:
        return layout
    extra = grid.types[layout.rows, grid.lengths[layout.header].max() :]
    if not (overlong := extra.any(1)).any():
        return layout
    if overlong.mean() > 0.5:
        split = grid.found.get("separator") == "comma" and (extra <= CellType.NUMBER).all()
        integers = not any((raw.parsed.point % 1 > 0).any() for raw in grid.columns)
        if split and integers and settings.header_rows == settings.separator == AUTO:
            message = Text(
                "The rows have more cells than the header. Perhaps commas serve both as separators "
                "and as decimal marks. Save the file again with semicolons, or choose the "
                "separator to read it as it is."
            )
            fix = Fix(Text("Read it as it is"), {"separator": "comma"})
            raise InputError(message, "separator", (fix,))
        return layout
    rows, number_columns = layout.rows[overlong], grid.holds_numbers(layout.rows[~overlong])
    shifted = (grid.types[rows][:, number_columns] >= CellType.DATE).any(1)
    rows = rows[shifted | (extra[overlong] == CellType.NUMBER).any(1)]
    skipped = layout.skipped | dict.fromkeys(rows.tolist(), Text("More cells than the header has"))
    return replace(layout, rows=layout.rows[~np.isin(layout.rows, [*skipped])], skipped=skipped)

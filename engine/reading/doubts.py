"""Signs that a table may not have been read as it was meant, as notices or refusals."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Ints
from ..core.messages import Fix, InputError, Notice, Text
from ..core.parameters import AUTO, Settings
from ..table import vocabulary as known
from ..table.cells import CellType
from ..table.table import Column, Kind, Role, column_letters
from .layout.cutting import Layout
from .layout.headings import Heading
from .sources.grid import Grid
from .units import split_unit


def row_label(grid: Grid, row: int) -> Text:
    """A row's place in the source, with its first words."""
    worded = np.flatnonzero(grid.types[row] == CellType.TEXT)
    number = row + grid.top + 1
    place = Text("row {number}", number=number)
    if grid.transposed:
        place = Text("column {letters}", letters=column_letters(number))
    if not len(worded):
        return place
    name = str(grid.columns[worded[0]].cell(row)).strip()[:30]
    return Text("{place} (“{name}”)", place=place, name=name)


def never_calculated(places: Sequence[tuple[int, int]]) -> Text:
    return Text(
        "Some formulas were never calculated ({cells}). Please open the file in Excel, save it, "
        "and try again.",
        cells=[f"{column_letters(column + 1)}{row + 1}" for row, column in places[:5]],
    )


def unfinished_formulas(grid: Grid, layout: Layout, settings: Settings) -> list[Notice]:
    """Refuse where formulas without a value are among the data; elsewhere they do no harm."""
    if not grid.uncalculated:
        return []
    places = np.array(grid.uncalculated)
    rows, columns = (places[:, ::-1] if grid.transposed else places).T
    rows, columns = rows - grid.top, columns - grid.left
    data = layout.rows
    if len(data):  # a last row of sums is no data, whatever it holds
        last = data[-1]
        name = next((text for text in grid.texts(last) if text), "")
        data = data[:-1] if known.key(name) in known.TOTALS else data
    inside = (columns >= 0) & (columns < len(grid.columns))
    below = (rows > max(layout.header, default=-1)) & (not settings.range)
    whole_rows = len(set(rows[inside & below].tolist())) > 5 or not len(data)
    if whole_rows or (inside & np.isin(rows, data)).any():
        raise InputError(never_calculated(grid.uncalculated))
    return [Notice("formulas_not_calculated", never_calculated(grid.uncalculated), "warning")]


def possible_totals(grid: Grid, rows: Ints) -> list[Notice]:
    if not len(rows):
        return []
    message = Text(
        "Named like totals or limits, but kept as data: {rows}.",
        rows=[row_label(grid, row) for row in rows.tolist()],
    )
    fix = Fix(Text("Leave them out"), {"leave_out": tuple((rows + grid.top + 1).tolist())})
    return [Notice("possible_totals", message, "warning", fix)]


def about_layout(grid: Grid, layout: Layout, used: list[int], settings: Settings) -> list[Notice]:
    notices = []
    if not layout.header and settings.header_rows == AUTO:
        message = Text(
            "No header was found, so the columns are numbered and the first row is data."
        )
        fix = Fix(Text("Use the first row as the header"), {"header_rows": 1})
        notices.append(Notice("no_header", message, fix=fix))
    if layout.numeric_header:
        message = Text(
            "The numbers in {row} were taken as the names of the columns.",
            row=row_label(grid, layout.header[-1]),
        )
        fix = Fix(Text("Keep as data"), {"header_rows": len(layout.header) - 1})
        notices.append(Notice("numeric_header", message, fix=fix))
    reasons: dict[Text, list[int]] = {}
    for row, reason in sorted(layout.skipped.items()):
        reasons.setdefault(reason, []).append(row)
    for reason, rows in reasons.items():
        labels = [row_label(grid, row) for row in rows[:1000]]
        message = Text("Left out: {rows}. {reason}.", rows=labels, reason=reason)
        numeric = (grid.types[rows] == CellType.NUMBER).any() and rows[-1] >= layout.rows[0]
        notices.append(Notice("row_left_out", message, "warning" if numeric else "info"))
    for top, bottom in layout.others[:3]:
        cells = f"{grid.address(top, 0)}:{grid.address(bottom, len(grid.columns) - 1)}"
        message = Text("Another table, in {range}, was not read.", range=cells)
        fix = Fix(Text("Read that table instead"), {"range": cells})
        notices.append(Notice("other_table", message, "warning", fix))
    return notices


def about_columns(
    columns: Sequence[Column], headings: Sequence[Heading], settings: Settings
) -> list[Notice]:
    notices = []
    first = columns[0]
    if first.kind == Kind.TEXT and not settings.transpose and len(first.values) <= 300:
        names = [split_unit(first.text(row).strip())[0] for row in range(len(first.values))]
        analytes = {known.key(name.rstrip("+-⁺⁻²")) for name in names} & known.ANALYTES
        if len(analytes) >= max(3, 0.4 * len(names)):
            message = Text(
                "The rows are named like measurements, so the samples may be in the columns."
            )
            fix = Fix(Text("Swap rows and columns"), {"transpose": True})
            notices.append(Notice("samples_in_columns", message, "warning", fix))
    names = [heading.name for heading in headings]
    if names[0] and names[0] in names[2:] and first.role != Role.FEATURE:
        width = names.index(names[0], 2)
        if names[:width] == names[width : 2 * width]:
            message = Text(
                "The header repeats from column {letters} on. If the table continues side by "
                "side, please move its parts below each other in Excel.",
                letters=column_letters(columns[width].position),
            )
            notices.append(Notice("header_repeats", message, "warning"))
    return notices

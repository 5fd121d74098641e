"""Giving each row of a sheet its kind: data, a part of a header, a limit or a note.

Every row that is not blank starts as data. Then, in this order:
1. Rows that name columns are set aside as notes.
2. Limits become limits, and sparse rows that are no samples become notes.
3. Above each run of data, the notes that make up its header get their kinds.
"""

from enum import IntEnum

import numpy as np

from ...core.arrays import Ints
from ...table.cells import CellType
from .header_rows import MOST_EXAMINED, find_name_rows, gather_header
from .row_facts import RowFacts, SheetFacts, begins_note


class RowKind(IntEnum):
    """What a row of a sheet is."""

    BLANK = 0  # or only dashes
    DATA = 1
    HEADER = 2
    UNITS = 3
    DETAIL = 4  # within a header, but no part of a name: methods, a survey tool's keys
    LIMIT = 5  # detection limits, or a standard
    NOTE = 6  # titles too


def classify_rows(sheet: SheetFacts, bottom_given: bool) -> Ints:
    """Each row's `RowKind`. If the user has given the table's bottom, its last rows are data."""
    kinds, name_rows = (sheet.filled > 0).astype(np.int8), find_name_rows(sheet)
    kinds[name_rows] = RowKind.NOTE
    mark_non_samples(sheet, kinds, name_rows, bottom_given)
    data = np.flatnonzero(kinds == RowKind.DATA)
    run_starts = np.unique(data.searchsorted([0, *name_rows]))
    for start in run_starts[run_starts < len(data)].tolist():
        above = range(data[start - 1] + 1 if start else 0, data[start])[-200:]
        notes = [sheet[index] for index in above if kinds[index] == RowKind.NOTE]
        for row in gather_header(notes, set(name_rows)):
            kinds[row.index] = kind_in_header(row)
    return kinds


def kind_in_header(row: RowFacts) -> RowKind:
    """The kind of a row that is known to lie within a header."""
    if row.is_dashes or row.is_limit:
        return RowKind.LIMIT if row.is_limit else RowKind.BLANK
    return RowKind.DETAIL if row.is_detail else RowKind.UNITS if row.is_units else RowKind.HEADER


def mark_non_samples(
    sheet: SheetFacts, kinds: Ints, name_rows: list[int], bottom_given: bool
) -> None:
    """Changes the kind of the rows that count as data so far, but are no samples."""
    data = np.flatnonzero(kinds == RowKind.DATA)
    rich, sparse = data[sheet.rich_rows[data]], data[~sheet.rich_rows[data]]
    usual_cells = np.median(sheet.filled[rich[:1000]]) if len(rich) else 0

    # Rows that are rich in numbers are samples, except perhaps for the first few of a table.
    table_starts = rich.searchsorted([0, *name_rows])[:50]
    for index in {int(index) for start in table_starts for index in rich[start : start + 8]}:
        above_names = name_rows and index < name_rows[0]
        if sheet[index].is_limit:
            kinds[index] = RowKind.LIMIT
        elif above_names and sheet.filled[index] <= min(2, usual_cells - 1):  # Year, 2023
            kinds[index] = RowKind.NOTE
    rich = rich[kinds[rich] == RowKind.DATA]

    # A sparse row is at the top or the bottom if all its table's rich rows are on one side of it.
    borders = np.array([-1, *name_rows, len(kinds)])
    table, rich_before = borders.searchsorted(sparse), rich.searchsorted(sparse)
    at_top = rich_before == rich.searchsorted(borders[table - 1])
    at_bottom = rich_before == rich.searchsorted(borders[table])
    # In between, one with numbers or several names, and no words, is a sample with gaps.
    ordinary = (sheet.words == 0) & ((sheet.numbers > 0) | (sheet.names > 1))
    doubtful = np.flatnonzero(at_top | at_bottom | ~ordinary[sparse])
    for i in np.union1d(doubtful[: MOST_EXAMINED // 2], doubtful[-MOST_EXAMINED // 2 :]).tolist():
        row, top, bottom = sheet[int(sparse[i])], at_top[i], at_bottom[i]
        surely_data = bottom_given and bottom and not top
        if row.is_dashes and (sheet.text_columns.any() or top):
            kinds[row.index] = RowKind.BLANK
        elif top and row.is_limit:
            kinds[row.index] = RowKind.LIMIT
        elif not (surely_data or _is_sample(row, kinds, name_rows, top, bottom, usual_cells)):
            kinds[row.index] = RowKind.NOTE


def _is_sample(
    row: RowFacts, kinds: Ints, name_rows: list[int], top: bool, bottom: bool, usual_cells: float
) -> bool:
    """Whether a sparse row is a sample with gaps, and not a note, a title or a subheading."""
    sheet, index = row.sheet, row.index
    below_names = bool(name_rows) and name_rows[0] <= index
    if name_rows and not below_names and (bottom or not row.numbers):
        return False
    if row.is_numbered_like_data:
        return True
    toward_data = kinds[index + 1 : index + 2] if top else kinds[index - 1 : index]
    detached = (top or bottom) and RowKind.DATA not in toward_data
    aside = detached and (bottom or not below_names) and (row.filled <= 2 or row.words)
    nameless = not row.names and row.types[sheet.left] != CellType.NUMBER
    half_blank, text_columns = row.filled <= usual_cells / 2, int(sheet.text_columns.sum())
    if aside or (row.words and nameless) or (begins_note(row.stub) and half_blank):
        return False
    return bool(
        row.numbers
        or (CellType.GAP in row.types[sheet.number_columns] and (below_names or not top))
        or (row.names > max(text_columns / 2, 1) and not row.words)
        or row.has_category
        or (not (top or bottom) and (not half_blank or usual_cells <= 1))
        or (row.is_named_like_data and (row.filled > 1 or text_columns < 2))
    )

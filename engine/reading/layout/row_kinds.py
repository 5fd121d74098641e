"""Giving each row of a sheet its kind: data, a part of a header, a limit or a note.

Every row that is not blank starts as data. Then, in this order:
1. Rows that name columns, in words or in numbers such as years, are set aside as notes.
2. Limits become limits, and sparse rows that are no samples become notes.
3. Above each run of data, the notes that make up its header get their kinds.
"""

from enum import IntEnum
from itertools import accumulate, compress, pairwise

import numpy as np

from ...core.arrays import Floats, Ints
from ...table.cells import CellType, parse
from ...table.vocabulary import known
from ..units import STATED_UNIT
from .row_facts import RowFacts, SheetFacts, begins_note

_MOST_EXAMINED = 3000  # rows that are judged one by one
_TALLEST_HEADER = 8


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
    kinds, name_rows = (sheet.filled > 0).astype(np.int8), _find_name_rows(sheet)
    kinds[name_rows] = RowKind.NOTE
    mark_non_samples(sheet, kinds, name_rows, bottom_given)
    data = np.flatnonzero(kinds == RowKind.DATA)
    run_starts = np.unique(data.searchsorted([0, *name_rows]))
    for start in run_starts[run_starts < len(data)].tolist():
        above = range(data[start - 1] + 1 if start else 0, data[start])[-200:]
        notes = [sheet[index] for index in above if kinds[index] == RowKind.NOTE]
        for row in _gather_header(notes, set(name_rows)):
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
    for i in np.union1d(doubtful[: _MOST_EXAMINED // 2], doubtful[-_MOST_EXAMINED // 2 :]).tolist():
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


def _find_name_rows(sheet: SheetFacts) -> list[int]:
    numbers, words = sheet.numbers, sheet.words
    in_words = (words > 0) & (words >= numbers) & (2 * words >= sheet.main_columns.sum())
    # A row of numbers can name columns only at the top, or after a row without numbers.
    in_numbers = np.flatnonzero(sheet.rich_rows & ~in_words)
    after_break = in_numbers[(in_numbers == 0) | (numbers[in_numbers - 1] == 0)]
    candidates = np.r_[np.flatnonzero(in_words)[:_MOST_EXAMINED], in_numbers[:3], after_break[:50]]
    found: list[RowFacts] = []
    seen: set[tuple[str, ...]] = set()
    for index in np.unique(candidates).tolist():
        row, early = sheet[index], bool(in_numbers.searchsorted(index) < 3)  # before the data
        above = found[-1] if found and not numbers[found[-1].index + 1 : index].any() else None
        if not in_words[index]:
            names = _numbers_name_columns(row, above, is_first=early and not found)
        elif found:
            names = row.word_texts in seen or _words_name_columns(row, above, found)
        else:
            names = early or row.words > 2
        if names:
            found.append(row)
            seen |= {row.word_texts} if len(set(row.word_texts)) > 1 else set()
    return [row.index for row in found]


def _words_name_columns(row: RowFacts, above: RowFacts | None, earlier: list[RowFacts]) -> bool:
    """Whether a further row of words names the columns, and is not a sample marked "dry".

    `above` is the last of the `earlier` rows of names, if no numbers have come since.
    """
    if row.is_numbered_like_data or row.types[row.stub_column] == CellType.NUMBER:
        return False
    wider = row.filled > max(other.filled for other in earlier[:20])
    signs = (len(set(row.word_texts)) > 1) + wider + (row.stub_key in known.stubs)
    if not above:  # right below a sample, one sign is too little
        before = row.sheet[row.index - 1]
        return signs > (before.numbers > 0 and not before.is_limit)
    if row.numbers and above.types[row.sheet.used_columns].all():
        return False
    extends = row.is_units or row.stub_key in known.detail_rows or above.filled < row.filled
    return bool(signs or extends or row.sheet.number_columns[row.stub_column])


def _numbers_name_columns(row: RowFacts, above: RowFacts | None, is_first: bool) -> bool:
    """Whether a row of numbers, such as years or wavelengths, names the columns and is no data."""
    sheet, stub = row.sheet, row.stub_key
    below = np.flatnonzero(sheet.rich_rows[row.index + 1 : row.index + 200])[:40] + row.index + 1
    columns = np.flatnonzero(sheet.main_columns & (row.types == CellType.NUMBER))[:40]
    if not len(below) or not len(columns):
        return is_first and row.words > 0
    after_full_row = row.index and sheet.filled[row.index - 1] >= row.filled
    among_data, usual_stub = not above and (not is_first or after_full_row), stub in known.stubs
    odd_name = row.names > 0 and not row.is_named_like_data
    is_axis = (odd_name and stub in known.scale_rows) or stub in known.column_number_rows  # "Time"
    if row.is_numbered_like_data or (row.has_category and not row.is_nameless and not is_axis):
        return False
    if among_data and not (usual_stub or is_axis):
        return False
    rows = np.r_[row.index, below]
    values = np.column_stack([sheet.grid.columns[c].take(rows).values() for c in columns])
    head, body = values[0], values[1:]
    integers, steps = not (head % 1).any(), np.diff(head)
    if is_axis and (integers or (steps >= 0).all() or _repeats_a_cycle(head)):
        return True
    # Above the rows' names, a header has a blank or a word such as "Sample".
    blank_stub = row.is_nameless and not row.names and sheet.grid.types[below, sheet.left].all()
    is_year = (values >= 1800) & (values <= 2100) & (values % 1 == 0)
    years = is_year[0].all() and is_year[1:].mean() < 0.3 and len(head) + row.names > 1
    regular = _is_evenly_spaced(head) or _repeats_a_cycle(head) or head.tolist() in ([0, 1], [1, 2])
    unlike = len(body) > 3 and _share_unlike(head, body) > 0.5
    if above and above.types[columns].astype(bool).mean() > 0.7:  # the columns have names already
        fills_gap = usual_stub and not above.types[row.stub_column]
        adds_names = years or (regular and (unlike or blank_stub)) or fills_gap
        return bool((blank_stub or usual_stub or odd_name) and adds_names)
    if among_data:
        return usual_stub and bool(years or regular)
    ordered = len(head) > 2 and ((steps > 0).all() or (steps < 0).all())
    ordered_below = (np.diff(body) * steps[:1] > 0).all(1).mean() >= 0.5  # as growth curves are
    spectrum = ordered and len(head) > 4 and (unlike or (regular and not ordered_below))
    classes = all(parse(row.texts[column]).mark for column in columns)  # under 18, over 65
    patterned = regular or (row.words and integers)
    stands_out = (blank_stub or odd_name) and (patterned or (ordered and not ordered_below))
    return bool(usual_stub or years or spectrum or classes or stands_out or (patterned and unlike))


def _repeats_a_cycle(head: Floats) -> bool:
    """Whether the numbers run as replicates and times do: 1, 2, 3, 1, 2, 3, or 0, 0, 6, 6."""
    starts = np.flatnonzero(np.diff(head) <= 0) + 1
    if len(head) < 4 or not len(starts) or np.ptp(head) == 0:
        return False
    restarts = len(starts) < len(head) / 2 and (head[starts] == head[0]).all()
    counts = np.unique(head, return_counts=True)[1]
    return bool(restarts or ((np.diff(head) >= 0).all() and np.ptp(counts) == 0))


def _is_evenly_spaced(head: Floats) -> bool:
    steps, tolerance = np.diff(head), 0.02 if len(head) > 4 else 1e-9  # instruments round theirs
    return len(head) > 2 and steps[0] != 0 and bool(np.allclose(steps, steps[0], tolerance, 0))


def _share_unlike(head: Floats, body: Floats) -> float:
    """The share of columns whose first value is far from the rest, or alone in being whole."""
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    far = (head > high + (high - low) / 2) | (head < low - (high - low) / 2)
    fractions = ((body % 1 > 0).sum(0) >= 0.7 * len(body)) & (len(body) > 4)
    return float(np.mean(far | (fractions & (head % 1 == 0).all())))


def _gather_header(above: list[RowFacts], name_rows: set[int]) -> list[RowFacts]:
    """The rows `above` a run of data that belong to its header, gathered from the bottom up."""
    header: list[RowFacts] = []
    details: list[RowFacts] = []
    for below, row in pairwise([*above[-1:], *above[::-1]]):
        complete = _is_complete(header)
        apart = (row.sheet.filled[row.index + 1 : below.index] <= 1).any()  # a blank or a line
        if (complete and (apart or row.is_detail)) or len(header) == _TALLEST_HEADER:
            break
        if row.is_detail:
            details.append(row)
        elif _extends_header(row, header, name_rows) if header else _ends_header(row, name_rows):
            header.insert(0, row)
        elif complete:
            break
    return details + header


def _ends_header(row: RowFacts, name_rows: set[int]) -> bool:
    """Whether this is the header's last row, which may have few words: a unit here and there."""
    sheet, near = row.sheet, range(max(row.index - _TALLEST_HEADER, 0), row.index)
    worded_above = [index for index in near if sheet.words[index]]
    unnamed_stub = worded_above and not sheet.grid.types[worded_above, row.stub_column].any()
    if unnamed_stub and not row.numbers and row.stub_key in known.stubs:
        return True  # it names the first column, which the rows above leave without a name
    if _is_remark(row):
        return False
    below_names = any(0 < row.index - index < _TALLEST_HEADER for index in name_rows)
    unnamed = row.is_nameless or (row.words and not row.names)
    continues = below_names and unnamed and not row.numbers
    topmost = not name_rows and not (sheet.filled[: row.index] >= row.filled).any()
    only_names = topmost and row.types[sheet.number_columns].any()  # such as "ND" and "NA"
    has_text = (row.types >= CellType.DATE).any()
    return row.index in name_rows or bool(has_text and (continues or only_names))


def _extends_header(row: RowFacts, header: list[RowFacts], name_rows: set[int]) -> bool:
    """Whether a row above the names groups or translates them, and is not a title or a comment."""
    sheet, lengths = row.sheet, row.sheet.grid.lengths
    filled = np.flatnonzero(row.types != CellType.BLANK)
    short = lengths is not None and lengths[row.index] < lengths[header[0].index]
    title = short and (len(filled) < 3 or sheet.grid.found.get("separator") == "space")
    full = row.index in name_rows and row.types[sheet.main_columns].all() and not row.numbers
    comment = row.stub.startswith("#") and (short or not full)
    form_field = row.stub.endswith((":", "：")) or CellType.DATE in row.types[~sheet.number_columns]
    if _is_remark(row) or title or comment or form_field:
        return False
    named = np.logical_or.reduce([below.types for below in header])
    pair = len(filled) == 2 and filled[1] == filled[0] + 1 <= sheet.left + 1  # Project, Hindon
    return bool(
        not _is_complete(header)
        or (sheet.used_columns & ~named)[filled].any()
        or (len(filled) > 1 and _count_names([row, *header]) > _count_names(header))
        or (len(filled) > 1 and row.words and not row.numbers and not pair)
    )


def _is_remark(row: RowFacts) -> bool:
    """Whether the row is a title at the table's left edge, a sentence, or the table's unit."""
    alone = row.filled == 1 and row.sheet.width > 1
    unit = row.filled < 4 and any(map(STATED_UNIT.fullmatch, row.texts))
    return unit or (alone and (row.stub_column <= row.sheet.left or row.stub.count(" ") > 3))


def _is_complete(header: list[RowFacts]) -> bool:
    """Whether most columns of numbers have a name."""
    if not (types := [row.types for row in header if not row.is_units]):
        return False
    named, main = np.logical_or.reduce(types), header[0].sheet.main_columns
    return bool(named[main].mean() > 0.7 if main.any() else named.any())


def _count_names(header: list[RowFacts]) -> int:
    """How many different names the columns of numbers get, if groups reach to the right."""
    groups = [accumulate(row.texts, lambda left, text: str(text or left)) for row in header[:-1]]
    names = zip(*groups, header[-1].texts, strict=True)
    return len(set(compress(names, header[0].sheet.main_columns)))

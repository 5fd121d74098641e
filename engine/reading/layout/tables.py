"""Cutting a sheet into tables, below and beside each other, and choosing the one to read."""

from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

import numpy as np

from ...core.arrays import Bools, Ints
from ...core.frozen import Frozen
from ...core.messages import Fix, InputError, Notice, Text
from ...table.cells import CellType
from ...table.table import column_letters
from ..sources.grid import Grid
from .row_facts import SheetFacts
from .row_kinds import RowKind, classify_rows, kind_in_header, mark_non_samples


class Layout(Frozen):
    """Which rows of a grid are the table's."""

    header: list[int]  # the rows of names and units
    rows: Ints  # the data
    span: range  # from the header's first row to its last, whatever lies between
    skipped: dict[int, Text]  # rows among the data that are not data, each with the reason
    others: Sequence[tuple[int, int]] = ()  # other tables' first and last rows
    numeric_header: bool = False


def find_layout(grid: Grid, header_rows: int | None, top_given: bool, bottom_given: bool) -> Layout:
    """Finds the table. The user may have given its header's height, its top or its bottom."""
    sheet = SheetFacts(grid)
    filled = sheet.filled > 0
    if header_rows is not None and top_given:
        return _below_header(sheet, range(grid.height)[:header_rows], filled, bottom_given)
    if not sheet.number_columns.any():  # all text: the first wide row is the header
        top = int(np.argmax(sheet.filled >= sheet.filled.max() / 2))
        span = range(top, grid.height)[: 1 if header_rows is None else header_rows]
        if sheet.filled.max() > 2 and not bottom_given:  # single cells at the end are notes
            filled[np.flatnonzero(sheet.filled > 1)[-1] + 1 :] = False
        return _below_header(sheet, span, filled, bottom_given)
    found = _largest_table(sheet, bottom_given)
    if header_rows is None:
        return found
    # The user's header ends where the one that was found does, or else begins there.
    top, end = found.span.start, found.span.stop
    if found.header and end - top < header_rows <= end and filled[end - header_rows]:
        top = end - header_rows
    span = range(top, grid.height)[:header_rows]
    rows = np.union1d(found.rows, np.array([row for row in found.span if filled[row]], int))
    rows = rows[rows >= span.stop]
    return Layout(_names_and_units(sheet, span), rows, span, found.skipped, found.others)


def _below_header(sheet: SheetFacts, span: range, filled: Bools, bottom_given: bool) -> Layout:
    """The table under a header whose rows are known."""
    kinds = filled.astype(np.int8)
    kinds[: span.stop] = RowKind.BLANK
    kinds[span] = [kind_in_header(sheet[row]) for row in span]
    if sheet.number_columns.any():
        mark_non_samples(sheet, kinds, list(span), bottom_given)
    data = np.flatnonzero(kinds == RowKind.DATA)
    return Layout(_names_and_units(sheet, span), data, span, _skipped(sheet, kinds, span, data))


def _names_and_units(sheet: SheetFacts, span: range) -> list[int]:
    kinds = (RowKind.HEADER, RowKind.UNITS)
    return [row for row in span if kind_in_header(sheet[row]) in kinds] or list(span)


def _largest_table(sheet: SheetFacts, bottom_given: bool) -> Layout:
    """The table with most numbers. Runs are one table where a header only repeats."""
    kinds = classify_rows(sheet, bottom_given)
    by_header: dict[frozenset[tuple[str, ...]], list[Layout]] = {}
    for run in _runs(kinds):
        names = frozenset(tuple(compress(sheet[r].texts, sheet.main_columns)) for r in run.header)
        earlier = next((other for other in by_header if names <= other), names)
        by_header.setdefault(earlier, []).append(run)
    tables = sorted(by_header.values(), key=lambda t: -sum(sheet.numbers[r.rows].sum() for r in t))
    if not tables:
        return Layout([], np.empty(0, np.intp), range(0), {})
    chosen, others = tables[0], [run for table in tables[1:] for run in table]
    others = [run for run in others if not bottom_given or run.rows[0] < chosen[0].rows[0]]
    if others:  # they may hold numbers where this table has names, so look again without them
        counted = np.ones(len(kinds), bool)
        for other in others:
            ends_above = [int(run.rows[-1]) for run in chosen if run.rows[0] < other.rows[0]]
            counted[max(ends_above, default=-1) + 1 : other.rows[-1] + 1] = False
        sheet = SheetFacts(sheet.grid, counted)
        kinds = classify_rows(sheet, bottom_given)
    runs = [*_runs(kinds)] or chosen
    span, data = runs[0].span, np.concatenate([run.rows for run in runs])
    header = [row for row in runs[0].header if kinds[row] != RowKind.DETAIL]
    offered = []
    for run in others:  # except a few short lines above the table, such as "Samples, 53"
        narrow = np.count_nonzero(sheet.grid.types[run.rows[:5]], axis=1).mean() <= 2
        if run.rows[0] >= data[0] or len(run.rows) >= (5 if narrow else 2):
            offered.append((run.span.start, int(run.rows[-1])))
    numeric = bool(header) and sheet.numbers[header[-1]] > sheet.words[header[-1]]
    return Layout(header, data, span, _skipped(sheet, kinds, span, data), offered, numeric)


def _runs(kinds: Ints) -> Iterator[Layout]:
    """Each run of data rows up to the next header, with the header above it."""
    data = np.flatnonzero(kinds == RowKind.DATA)
    headers = np.flatnonzero((kinds >= RowKind.HEADER) & (kinds <= RowKind.DETAIL))
    data_before = data.searchsorted(headers)
    borders = sorted({0, *data_before[kinds[headers] == RowKind.HEADER], len(data)})
    for start, stop in pairwise(borders):
        header, first = headers[data_before == start].tolist(), int(data[start])
        span = range(header[0], header[-1] + 1) if header else range(first, first)
        yield Layout(header, data[start:stop], span, {})


def _skipped(sheet: SheetFacts, kinds: Ints, span: range, data: Ints) -> dict[int, Text]:
    """The rows to report as left out: not titles, nor notes without numbers below the table."""
    skipped = {}
    for row in np.flatnonzero(kinds > RowKind.DATA).tolist() if len(data) else ():
        if kinds[row] == RowKind.LIMIT and row >= span.start - 3:
            skipped[row] = Text("A limit or standard, not a sample")
        elif kinds[row] != RowKind.NOTE and data[0] < row < data[-1]:
            skipped[row] = Text("The header, repeated")
        elif span.stop <= row and (row < data[-1] or sheet.numbers[row]):
            skipped[row] = Text("A note or heading")
    return skipped


def without_hidden_columns(grid: Grid, notices: list[Notice]) -> Grid:
    """Blanks the hidden columns. The notice does not name them, since it goes into reports."""
    filled = set((np.flatnonzero(grid.filled_columns) + grid.left).tolist())
    if not (hidden := filled.intersection(grid.scan.hidden_columns)):
        return grid
    place = str if grid.transposed else column_letters
    message = Text(
        "Hidden in the workbook, and so left out of everything: {places}.",
        places=[place(column + 1) for column in sorted(hidden)],
    )
    fix = Fix(Text("Read them too"), {"keep_hidden": True})
    if hidden == filled:
        raise InputError(message, "keep_hidden", (fix,))
    notices.append(Notice("hidden_columns", message, fix=fix))
    return grid.without({column - grid.left for column in hidden})


def without_side_tables(grid: Grid, notices: list[Notice]) -> Grid:
    """Of the parts between blank columns, keeps that with most numbers and those that extend it."""
    # A blank column that is hidden, or lies under a merged name, is within its table.
    within = {column - grid.left for column in grid.scan.hidden_columns}
    within.update(right for _, left, _, right in grid.merges if right == left + 1)
    spacers = [c for c in np.flatnonzero(~grid.filled_columns).tolist() if c not in within]
    between = np.split(np.arange(len(grid.columns)), spacers)
    parts = [filled for part in between if len(filled := part[grid.filled_columns[part]])]
    if len(parts) < 2:
        return grid
    counts = [np.count_nonzero(grid.types[:, part] == CellType.NUMBER) for part in parts]
    main = parts[int(np.argmax(counts))]
    others = [p for p in compress(parts, counts) if _is_other_table(grid, p, main)]
    for part in others[:3]:
        rows = np.flatnonzero(grid.types[:, part].any(1)).tolist()
        notices.append(other_table_notice(grid, rows[0], part[0], rows[-1], part[-1]))
    return grid.without([column for part in others for column in part])


def _is_other_table(grid: Grid, part: Ints, main: Ints) -> bool:
    """Whether the part has other rows than the main one, and a header or names of its own."""
    rows, header = _data_and_header(grid, part)
    main_rows, main_header = _data_and_header(grid, main)
    names, main_names = ([grid.columns[c].cell(max(header, 0)) for c in p] for p in (part, main))
    if header == main_header and names == main_names:
        return False  # the table continues
    shared = np.count_nonzero(rows & main_rows)
    shorter, longer = shared < 0.7 * main_rows.sum(), shared < 0.7 * rows.sum()
    has_names = np.mean(grid.types[rows, part[0]] == CellType.TEXT) > 0.7
    unbroken = rows[np.argmax(rows) :][: rows.sum()].all()
    scratch = unbroken and shared < 0.3 * main_rows.sum()  # not a column with scattered values
    distinct = has_names or scratch or header != main_header
    return bool((shorter and longer) or ((shorter or longer) and distinct))


def _data_and_header(grid: Grid, part: Ints) -> tuple[Bools, int]:
    """The part's rows that are rich in numbers, and the row above them with most words, or −1."""
    types = grid.types[:, part]
    numbers = np.count_nonzero(types == CellType.NUMBER, axis=1)
    rows = numbers >= max(np.quantile(numbers[numbers > 0], 0.75) / 2, 1)
    words = np.count_nonzero(types[: np.argmax(rows)] >= CellType.DATE, axis=1)
    return rows, int(np.argmax(words)) if words.any() else -1


def other_table_notice(grid: Grid, top: int, left: int, bottom: int, right: int) -> Notice:
    cells = f"{grid.address(top, left)}:{grid.address(bottom, right)}"
    message = Text("Another table, in {range}, was not read.", range=cells)
    fix = Fix(Text("Read that table instead"), {"range": cells})
    return Notice("other_table", message, "warning", fix)

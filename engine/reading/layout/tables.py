"""Cutting a sheet's rows into tables, and choosing the one to read."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ...core.arrays import Bools, Ints
from ...core.frozen import Frozen
from ...core.messages import Text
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


class _Run(Frozen):
    """Data rows up to the next header, and the header above them."""

    header: list[int]
    rows: Ints

    @property
    def top(self) -> int:
        return min([*self.header, int(self.rows[0])])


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
    by_header: dict[frozenset[tuple[str, ...]], list[_Run]] = {}
    for run in _runs(kinds):
        names = frozenset(tuple(compress(sheet[r].texts, sheet.main_columns)) for r in run.header)
        earlier = next((other for other in by_header if names <= other), names)
        by_header.setdefault(earlier, []).append(run)
    tables = sorted(by_header.values(), key=lambda t: -sum(sheet.numbers[r.rows].sum() for r in t))
    if not tables:
        return Layout([], np.empty(0, np.intp), range(0), {})
    chosen, others = tables[0], [run for table in tables[1:] for run in table]
    others = [run for run in others if not bottom_given or run.top < chosen[0].top]
    if others:  # they may hold numbers where this table has names, so look again without them
        counted = np.ones(len(kinds), bool)
        for other in others:
            ends_above = [int(run.rows[-1]) for run in chosen if run.top < other.top]
            counted[max(ends_above, default=-1) + 1 : other.rows[-1] + 1] = False
        sheet = SheetFacts(sheet.grid, counted)
        kinds = classify_rows(sheet, bottom_given)
    runs = _runs(kinds) or chosen
    header, data = runs[0].header, np.concatenate([run.rows for run in runs])
    span = range(runs[0].top, max(header, default=runs[0].top - 1) + 1)
    header = [row for row in header if kinds[row] != RowKind.DETAIL]
    offered = [(r.top, int(r.rows[-1])) for r in others if not _is_preamble(sheet.grid, r, data[0])]
    numeric = bool(header) and sheet.numbers[header[-1]] > sheet.words[header[-1]]
    return Layout(header, data, span, _skipped(sheet, kinds, span, data), offered, numeric)


def _runs(kinds: Ints) -> list[_Run]:
    data = np.flatnonzero(kinds == RowKind.DATA)
    headers = np.flatnonzero((kinds >= RowKind.HEADER) & (kinds <= RowKind.DETAIL))
    data_before = data.searchsorted(headers)
    starts = np.unique([0, *data_before[kinds[headers] == RowKind.HEADER]]).tolist()
    return [
        _Run(headers[data_before == start].tolist(), data[start:stop])
        for start, stop in zip(starts, [*starts[1:], len(data)], strict=True)
        if start < stop
    ]


def _is_preamble(grid: Grid, run: _Run, first_data_row: int) -> bool:
    """Whether the run is only a few short lines above the table, such as "Samples, 53"."""
    narrow = np.count_nonzero(grid.types[run.rows[:5]], axis=1).mean() <= 2
    return bool(run.rows[0] < first_data_row and len(run.rows) < (5 if narrow else 2))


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

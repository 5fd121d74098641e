"""Where the table is among a sheet's cells: its header rows and its data rows."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Ints
from ...core.messages import Text
from ..sources.grid import Grid
from .header_rows import find_header, find_headings
from .profile import MOST_LOOKS, SheetProfile


@dataclass
class Layout:
    header: list[int]
    rows: Ints
    skipped: dict[int, Text] = field(default_factory=dict)  # rows among the data that are not data
    others: list[tuple[int, int]] = field(default_factory=list)  # other tables' first and last rows
    numeric_header: bool = False


def find_layout(grid: Grid, header_rows: int | None, top_given: bool, bottom_given: bool) -> Layout:
    """`header_rows` and the two edges are what the user has settled."""
    rows = SheetProfile(grid)
    if header_rows is not None and top_given:
        body: Ints = np.flatnonzero(rows.filled[header_rows:]) + header_rows
        layout = Layout(list(range(min(header_rows, grid.height))), body)
    elif not rows.measured.any():
        body = np.flatnonzero(rows.filled)
        body = body[np.argmax(rows.filled[body] >= rows.filled.max() / 2) :]
        count = 1 if header_rows is None else header_rows
        return Layout(body[:count].tolist(), body[count:])
    else:
        layout, rows = _main_table(rows, whole=bottom_given)
        if header_rows is not None:
            _recount_header(layout, rows, header_rows)
    if rows.measured.any():
        _drop_notes(layout, rows, bottom_given)
    return layout


def _main_table(rows: SheetProfile, whole: bool) -> tuple[Layout, SheetProfile]:
    """The run of data rows with most numbers, joined by those under a repeat of its header."""
    grid = rows.grid
    headings = find_headings(rows)
    groups = sorted(_runs(rows, headings), key=lambda g: -sum(rows.numbers[r].sum() for r in g))
    if not groups:
        return Layout(headings[:1], np.array(headings[1:], np.intp)), rows
    chosen, others = groups[0], [run for group in groups[1:] for run in group]
    if whole:
        chosen = sorted(chosen + [r for r in others if r[0] > chosen[0][0]], key=lambda r: r[0])
        others = []
    if others:
        rows = SheetProfile(grid, slice(chosen[0][0], chosen[-1][-1] + 1))

    first = _first_record(rows, chosen[0], titled=not headings or chosen[0][0] < headings[0])
    header, limits = find_header(rows, first, set(headings))
    kept = np.zeros(grid.height, bool)
    for run in chosen:
        start = max((row for row in headings if row < run[0]), default=-1) + 1
        stop = min((row for row in headings if row > run[-1]), default=grid.height)
        kept[start:stop] = True
    begin = header[-1] + 1 if header else first
    while not header and begin and rows.filled[begin - 1] > 1 and rows.is_empty_record(begin - 1):
        begin -= 1
    kept[:begin], kept[begin:first] = False, True
    kept[limits] = False
    layout = Layout(header, np.flatnonzero(kept & (rows.filled > 0)))
    layout.numeric_header = bool(header) and rows.numbers[header[-1]] > rows.words[header[-1]]
    layout.skipped = dict.fromkeys(limits, Text("A limit or standard, not a sample"))
    for row in headings:
        if first < row < chosen[-1][0] and not any(o[0] - 4 < row < o[0] for o in others):
            layout.skipped[row] = Text("The header, repeated")
    for run in others:
        top = max((row for row in headings if row < run[0]), default=int(run[0]))
        # A few short lines above the header are a report's details, such as "Samples, 53".
        details = len(run) < (2 if rows.filled[run].mean() > 2 else 5) and run[0] < first
        if not details and top not in header:
            layout.others.append((top, int(run[-1])))
    return layout, rows


def _runs(rows: SheetProfile, headings: list[int]) -> list[list[Ints]]:
    """The data rows between one heading and the next, grouped by the words above them."""
    runs: dict[tuple[str, ...], list[Ints]] = defaultdict(list)
    above: tuple[str, ...] = ()
    for start, stop in itertools.pairwise([-1, *headings, rows.grid.height]):
        if start >= 0 and rows.filled[start] > 1:
            above += tuple(itertools.compress(rows.grid.texts(start), rows.solid))
        if rows.numbers[start + 1 : stop].any():
            runs[above].append(np.flatnonzero(rows.numbers[start + 1 : stop]) + start + 1)
            above = ()
    return list(runs.values())


def _first_record(rows: SheetProfile, run: Ints, titled: bool) -> int:
    """The run's first row past limits and, if it may have them, titles such as "Year, 2023"."""
    usual = np.median(rows.filled[run[:200]])
    for row in run[:30].tolist():
        apart = not rows.filled[row + 1 : row + 2].any()
        title = titled and rows.filled[row] <= min(2, usual - 1) and (apart or rows.is_note(row))
        if not title and not rows.is_limit(row):
            return row
    return int(run[0])


def _recount_header(layout: Layout, rows: SheetProfile, count: int) -> None:
    """Take the user's number of header rows: those above the data, or else from the top down."""
    top = layout.header[0] if layout.header else int(layout.rows[0])
    end = layout.header[-1] + 1 if layout.header else top
    if count > end - top and count <= end and layout.header and rows.filled[end - count]:
        top = end - count
    earlier = np.arange(min(top + count, end), end)
    body = np.r_[earlier[rows.filled[earlier] > 0], layout.rows[layout.rows >= top + count]]
    layout.header = list(range(top, min(top + count, rows.grid.height)))
    layout.rows, layout.numeric_header = body, False


def _drop_notes(layout: Layout, rows: SheetProfile, bottom_given: bool) -> None:
    """Leave out the notes below the table, and set aside headings and remarks within it."""
    body = layout.rows
    if not len(body):
        return
    kept = np.ones(len(body), bool)
    usual = np.median(rows.filled[body[:1000]])
    last_core = int(np.max(np.flatnonzero(rows.core[body]), initial=0))
    named = (rows.used & ~rows.measured).any()
    for index in np.flatnonzero(rows.numbers[body[:last_core]] == 0)[:MOST_LOOKS]:
        row = int(body[index])
        if (named or index == 0) and rows.is_rule(row):
            kept[index] = False
        elif rows.filled[row] <= max(usual / 2, 1) and usual > 1 and not rows.is_empty_record(row):
            layout.skipped[row], kept[index] = Text("A note or heading"), False
    tail = range(last_core + 1, 0 if bottom_given else len(body))
    for index in tail[:MOST_LOOKS]:
        row = int(body[index])
        apart = not kept[index - 1] or row > body[index - 1] + 1
        kept[index] = _continues(rows, row, apart, usual) and not (named and rows.is_rule(row))
        if not kept[index] and rows.numbers[row]:
            layout.skipped[row] = Text("A note or heading")
    layout.rows = body[kept]


def _continues(rows: SheetProfile, row: int, apart: bool, usual: float) -> bool:
    """Whether a row with few numbers or none, at the table's end, is still a sample."""
    if rows.named_like_data(row, numbered=True):
        return True
    if not rows.numbers[row]:
        return rows.is_empty_record(row) and not (apart and rows.filled[row] <= 2)
    odd = rows.words[row] or rows.filled[row] <= min(2, usual / 2)
    return not (odd and (apart or rows.is_note(row)))

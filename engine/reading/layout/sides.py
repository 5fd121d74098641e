"""Columns beside a table: hidden ones and other tables go, and its continuation is joined."""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Bools, Ints
from ...core.messages import Fix, InputError, Notice, Text, tr
from ...table.cells import CellType
from ...table.table import Role, column_letters
from ..sources.grid import Grid
from ..sources.raw_column import Piece, RawColumn
from .block import BlockColumn, TableBlock
from .checks import other_table_notice
from .headings import Heading

# One of the parts that stand side by side: its columns by name, unit and count among namesakes.
_Part = dict[tuple[str, str, int], BlockColumn]
_TITLE = "", "", 0  # the key of a column that holds the part's title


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
    others = [p for p in itertools.compress(parts, counts) if _is_other_table(grid, p, main)]
    for part in others[:3]:
        rows = np.flatnonzero(grid.types[:, part].any(1)).tolist()
        notices.append(other_table_notice(grid, rows[0], part[0], rows[-1], part[-1]))
    return grid.without([column for part in others for column in part])


def _is_other_table(grid: Grid, part: Ints, main: Ints) -> bool:
    """Whether the part has other rows than the main one, and a header or names of its own."""
    (rows, header), (main_rows, main_header) = _outline(grid, part), _outline(grid, main)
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


def _outline(grid: Grid, part: Ints) -> tuple[Bools, int]:
    """The part's rows that are rich in numbers, and the row above them with most words, or −1."""
    types = grid.types[:, part]
    numbers = np.count_nonzero(types == CellType.NUMBER, axis=1)
    rows = numbers >= max(np.quantile(numbers[numbers > 0], 0.75) / 2, 1)
    words = np.count_nonzero(types[: np.argmax(rows)] >= CellType.DATE, axis=1)
    return rows, int(np.argmax(words)) if words.any() else -1


def join_sides(block: TableBlock, notices: list[Notice]) -> TableBlock:
    """Where the header repeats to the right, puts the parts below each other."""
    parts = _repeating_parts(block.columns) or _titled_parts(block)
    if len(parts) < 2 or not _has_further_rows(*parts[:2]):
        return block
    height = int(block.source_rows[-1] - block.source_rows[0] + 1)
    numbers = np.concatenate([block.source_rows + height * i for i in range(len(parts))])
    names = dict.fromkeys(itertools.chain(*parts))
    columns = [_stacked(block, [part.get(name) for part in parts]) for name in names]
    # A shorter part leaves blank rows, and may have a note below it.
    types = np.column_stack([column.raw.types() for column in columns if column.position])
    kept = (types == CellType.NUMBER).any(1) | (np.count_nonzero(types, axis=1) > 1)
    message = Text(
        "The table continues at its side, from column {letters}. Its {count} parts were put "
        "below each other, and the rows numbered on.",
        letters=column_letters(next(iter(parts[1].values())).position),
        count=len(parts),
    )
    fix = Fix(Text("Keep them side by side"), {"keep_sides": True})
    notices.append(Notice("header_repeats", message, fix=fix))
    columns = [replace(c, position=c.position or block.columns[-1].position + 1) for c in columns]
    return block.with_columns(columns, numbers).take(np.flatnonzero(kept))


def _titled_parts(block: TableBlock) -> list[_Part]:
    """The parts that repeat under titles, such as sites' names, which become a last column."""
    if any(len(column.heading.parts) < 2 for column in block.columns):
        return []
    untitled = [replace(c, heading=c.heading.without_top_group()) for c in block.columns]
    titles = {column.position: column.heading.parts[0] for column in block.columns}
    heading = Heading(tr("Part"), role=Role.CATEGORY)
    for part in (parts := _repeating_parts(untitled)):
        raw = RawColumn.of([titles[next(iter(part.values())).position]] * len(block))
        part[_TITLE] = BlockColumn(heading, raw, 0, np.zeros((len(block), 2), int))
    return parts


def _repeating_parts(columns: Sequence[BlockColumn]) -> list[_Part]:
    """Cuts the columns wherever the first (or second) heading recurs, if the parts are alike."""
    headings = [(column.heading.name, column.heading.unit) for column in columns]
    if not (anchor := next((h for h in headings[:2] if h[0] and headings.count(h) > 1), None)):
        return []
    parts, counts = [_Part()], Counter[tuple[str, str]]()
    for heading, column in zip(headings, columns, strict=True):
        if heading == anchor and counts[anchor]:
            parts, counts = [*parts, {}], Counter()
        counts[heading] += 1
        parts[-1][*heading, counts[heading]] = column
    alike = all(len(p.keys() & parts[0].keys()) >= max(0.7 * len(p | parts[0]), 2) for p in parts)
    return parts if alike else []


def _has_further_rows(left: _Part, right: _Part) -> bool:
    """Whether the right part holds further samples, and not further columns of the same ones."""
    name, second = next(iter(right.items()))
    first, end = left[name], max(column.position for column in left.values())
    if first.raw.holds_numbers and first is not next(iter(left.values())):
        return False
    numbers, spaced = np.r_[first.raw.values(), second.raw.values()], second.position > end + 1
    lengths = {np.flatnonzero(c.raw.types()).max(initial=0) for c in (first, second)}
    if np.mean(first.raw.cells() == second.raw.cells()) > 0.7:  # the same depths, or samples
        return first.raw.holds_numbers and (len(lengths) > 1 or (spaced and _TITLE in left))
    counting = not (numbers % 1 > 0).any() and (np.diff(numbers[~np.isnan(numbers)]) > 0).all()
    return bool(spaced or counting or len(lengths) > 1 or not first.raw.holds_numbers)


def _stacked(block: TableBlock, columns: list[BlockColumn | None]) -> BlockColumn:
    """The columns below each other, with blanks for a part that lacks its column."""
    blank, nowhere = Piece(np.full(len(block), np.nan)), np.zeros((len(block), 2), int)
    pieces = [Piece(c.raw.numbers, c.raw.at, c.raw.others) if c else blank for c in columns]
    origins = np.concatenate([block.origins(c) if c else nowhere for c in columns])
    return replace(next(filter(None, columns)), raw=RawColumn.join(pieces), origins=origins)

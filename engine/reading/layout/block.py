"""Cutting the table's cells out of their sheet, and joining the parts that stand side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Ints
from ...core.frozen import Frozen
from ...core.messages import Fix, InputError, Notice, Text, tr
from ...table.cells import CellType, parse, says_percent
from ...table.table import Role, SkippedRow, cell_address, column_letters
from ..sources.grid import Grid
from ..sources.raw_column import RawColumn
from .headings import Heading, read_headings
from .tables import Layout


class BlockColumn(Frozen, eq=False):
    """A heading and the raw cells below it. `position` and `origins` are as in `Column`."""

    heading: Heading
    raw: RawColumn
    position: int
    origins: Ints | None = None


class TableBlock(Frozen, eq=False):
    """A table of raw columns, which have no kinds or roles yet. Its fields are as in `Table`."""

    columns: tuple[BlockColumn, ...]
    source_rows: Ints
    transposed: bool = False
    skipped: tuple[SkippedRow, ...] = ()

    def __len__(self) -> int:
        return len(self.source_rows)

    def origins(self, column: BlockColumn, rows: Ints | slice = slice(None)) -> Ints:
        """The row and the column in the source of each of these cells."""
        if column.origins is not None:
            return column.origins[rows]
        return np.column_stack(np.broadcast_arrays(self.source_rows[rows], column.position))

    def address(self, row: int, column: BlockColumn) -> str:
        down, across = self.origins(column, np.array([row]))[0]
        return cell_address(down, across, self.transposed)

    def cells(self, row: int) -> tuple[object, ...]:
        return tuple(column.raw.cell(row) for column in self.columns)

    def labels(self, rows: list[int]) -> list[Text]:
        numbers = self.source_rows
        return [row_label(int(numbers[r]), self.cells(r), self.transposed) for r in rows[:1000]]

    def with_columns(self, columns: Sequence[BlockColumn], source_rows: Ints) -> "TableBlock":
        """The block reshaped. A skipped row keeps its cells in the columns that stay in place."""
        indices = {column.position: index for index, column in enumerate(self.columns)}
        kept = [indices.get(column.position) for column in columns]
        skipped = (
            replace(row, cells=tuple(None if index is None else row.cells[index] for index in kept))
            for row in self.skipped
        )
        return TableBlock(tuple(columns), source_rows, self.transposed, tuple(skipped))

    def take(self, rows: Ints, skipping: Mapping[int, Text] = {}) -> "TableBlock":
        """Only these rows, which rise. Those in `skipping` are kept in view, with the reason."""
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        span = range(rows[0], rows[-1] + 1) if unbroken else rows
        columns = (
            replace(c, raw=c.raw.take(span), origins=None if c.origins is None else c.origins[rows])
            for c in self.columns
        )
        more = (SkippedRow(int(self.source_rows[r]), self.cells(r), skipping[r]) for r in skipping)
        skipped = sorted((*self.skipped, *more), key=lambda row: row.source_row)
        return TableBlock(tuple(columns), self.source_rows[rows], self.transposed, tuple(skipped))


# One of the parts that stand side by side: its columns by name, unit and count among namesakes.
_Part = dict[tuple[str, str, int], BlockColumn]
_TITLE = "", "", 0  # the key of a column that holds the part's title


def cut_block(grid: Grid, layout: Layout) -> TableBlock:
    """The layout's rows, in the columns that have a name or any data."""
    grid = grid.unmerge_down(int(layout.rows[0]))
    headings = read_headings(grid, layout.header, grid.holds_numbers(layout.rows))
    used = [i for i, h in enumerate(headings) if h.name or grid.types[layout.rows, i].any()]
    if not used:
        raise InputError(Text("There are no cells to read."))
    percent_rows, percent_columns = grid.locate(grid.scan.percentages)
    columns = []
    for i in used:
        raw, shown = grid.columns[i], percent_rows[percent_columns == i]
        if len(shown) and says_percent(headings[i].title):  # 50 for a 0.5 that is shown as 50%
            numbers, rows = raw.numbers.copy(), np.intersect1d(shown, layout.rows)
            numbers[rows] = (100 * numbers[rows]).round(12)
            raw = replace(raw, numbers=numbers)
        columns.append(BlockColumn(headings[i], raw, grid.left + i + 1))
    block = TableBlock(tuple(columns), np.arange(grid.height) + grid.top + 1, grid.transposed)
    return block.take(layout.rows, layout.skipped)


def row_label(number: int, cells: Sequence[object], transposed: bool) -> Text:
    """A row's place in the source, with its first words: row 14 (“Total”)."""
    place = Text("row {number}", number=number)
    if transposed:
        place = Text("column {letters}", letters=column_letters(number))
    texts = (cell.strip() for cell in cells if isinstance(cell, str))
    name = next((text for text in texts if parse(text).type >= CellType.TEXT), "")
    return Text("{place} (“{name}”)", place=place, name=name[:30]) if name else place


def join_sides(block: TableBlock, notices: list[Notice]) -> TableBlock:
    """Where the header repeats to the right, puts the parts below each other."""
    parts = _repeating_parts(block.columns) or _titled_parts(block)
    if len(parts) < 2 or not _has_further_rows(*parts[:2]):
        return block
    height = int(block.source_rows[-1] - block.source_rows[0] + 1)
    numbers = np.concatenate([block.source_rows + height * i for i in range(len(parts))])
    names = dict.fromkeys(chain(*parts))
    columns = [_stack_columns(block, [part.get(name) for part in parts]) for name in names]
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


def _stack_columns(block: TableBlock, columns: list[BlockColumn | None]) -> BlockColumn:
    """The columns below each other, with blanks for a part that lacks its column."""
    blank, nowhere = RawColumn(np.full(len(block), np.nan)), np.zeros((len(block), 2), int)
    pieces = [c.raw if c else blank for c in columns]
    origins = np.concatenate([block.origins(c) if c else nowhere for c in columns])
    return replace(next(filter(None, columns)), raw=RawColumn.join(pieces), origins=origins)

"""The table's own cells, cut out of their sheet, before its columns get their kinds and roles."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Ints
from ...core.frozen import Frozen
from ...core.messages import InputError, Text
from ...table.cells import CellType, parse, says_percent
from ...table.table import SkippedRow, cell_address, column_letters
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
    """A table of raw columns. Its fields are as in `Table`."""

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

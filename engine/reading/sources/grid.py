"""The raw cells of a sheet or text file, column by column, before any table is found in them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain, islice, repeat, zip_longest
from typing import Any

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from ...core.arrays import Bools, Ints
from ...core.frozen import Frozen
from ...core.messages import InputError, Notice, Text
from ...core.progress import Progress
from ...table.cells import CellType
from ...table.table import cell_address, cell_text
from .raw_column import Piece, RawColumn, to_piece

MOST_CELLS = 60_000_000
MOST_COLUMNS = 50_000
_CELLS_AT_ONCE = 50_000  # only so many are Python objects at a time

Cell = tuple[int, int]  # row and column
Merge = tuple[int, int, int, int]  # top, left, bottom and right of merged cells


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS or columns > MOST_COLUMNS:
        message = Text(
            "This table is too large: about {rows:,} rows and {columns:,} columns. FuzzyDesk reads "
            "up to {cells:,} cells, in up to {most:,} columns. Please split it or take a sample.",
            rows=rows,
            columns=columns,
            cells=MOST_CELLS,
            most=MOST_COLUMNS,
        )
        raise InputError(message)


class SheetScan(Struct):
    """What a workbook says of a sheet besides its values. Rows and columns count from 0 at A1."""

    uncalculated: list[Cell] = field(default_factory=list)  # formulas without a value
    percentages: list[Cell] = field(default_factory=list)  # shown as 50%, stored as 0.5
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    read_merges: bool = True  # whether merged cells are worth looking for


class Grid(Frozen, eq=False):
    """A rectangle of cells. Its rows and columns count from 0 at its own top left corner."""

    columns: tuple[RawColumn, ...]
    top: int = 0  # the sheet's rows above it
    left: int = 0  # the sheet's columns to its left
    merges: tuple[Merge, ...] = ()
    scan: SheetScan = field(default_factory=SheetScan)
    transposed: bool = False
    lengths: Ints | None = None  # the number of cells in each line of a text file
    found: dict[str, Any] = field(default_factory=dict)  # a text file's encoding, separator, …
    sheet: str | None = None  # its name in a workbook
    sheets: tuple[str, ...] = ()  # all that the workbook shows
    notices: Sequence[Notice] = ()  # about how the file was opened

    @property
    def height(self) -> int:
        return len(self.columns[0].numbers) if self.columns else 0

    @cached_property
    def types(self) -> Ints:
        """The `CellType` of every cell, rows × columns."""
        types = np.array([raw.types() for raw in self.columns], np.int8)
        return types.reshape(len(self.columns), self.height).T

    @cached_property
    def filled_columns(self) -> Bools:
        return self.types.max(0, initial=0) > 0

    def row(self, row: int) -> list[Any]:
        return [raw.cell(row) for raw in self.columns]

    def texts(self, row: int) -> list[str]:
        return [cell_text(cell).strip() for cell in self.row(row)]

    def address(self, row: int, column: int) -> str:
        return cell_address(row + self.top + 1, column + self.left + 1, self.transposed)

    def locate(self, cells: list[Cell]) -> Ints:
        """The grid's rows (first) and columns (second) of cells that count from A1."""
        return (np.array(cells, int).reshape(-1, 2) - (self.top, self.left)).T

    def holds_numbers(self, rows: Ints) -> Bools:
        """Which columns have more numbers than words in (the first 2,000 of) these rows."""
        types = self.types[rows[:2000]]
        numbers = (types == CellType.NUMBER) | (types == CellType.UNDETECTED)
        return numbers.sum(0) > (types >= CellType.DATE).sum(0)

    def without(self, columns: Collection[int]) -> "Grid":
        """The grid with these columns blank, so that the others keep their addresses."""
        blank = RawColumn(np.full(self.height, np.nan))
        kept = (blank if i in columns else raw for i, raw in enumerate(self.columns))
        return replace(self, columns=tuple(kept)) if columns else self

    def crop(self, rows: slice, columns: slice) -> "Grid":
        """The part within these rows and columns of the sheet, which count from 0 at A1."""
        down = _within(rows, self.top, self.height)
        across = _within(columns, self.left, len(self.columns))
        return replace(
            self,
            columns=tuple(self.columns[column].take(down) for column in across if down),
            top=self.top + down.start,
            left=self.left + across.start,
            merges=tuple(
                (top - down.start, left - across.start, bottom - down.start, right - across.start)
                for top, left, bottom, right in self.merges
                if top in down and left in across
            ),
            lengths=None,
        )

    def unmerge_down(self, first_row: int) -> "Grid":
        """Repeats each cell that is merged down a column in all its rows, from `first_row` on."""
        spans = defaultdict(list)
        for top, left, bottom, right in self.merges:
            if first_row <= top < bottom and left == right and 0 <= left < len(self.columns):
                spans[left].append(slice(top, bottom + 1))
        columns = list(self.columns)
        for column, merged in spans.items():
            cells = columns[column].cells()
            for span in merged:
                cells[span] = cells[span][:1]
            columns[column] = RawColumn.of(cells)
        return replace(self, columns=tuple(columns)) if spans else self

    def transpose(self) -> "Grid":
        check_size(len(self.columns), self.height)
        cells = np.array([raw.cells() for raw in self.columns], object)
        columns, old = tuple(map(RawColumn.of, cells.T)), self.scan
        formulas, percent = ([c[::-1] for c in cs] for cs in (old.uncalculated, old.percentages))
        scan = SheetScan(formulas, percent, old.hidden_columns, old.hidden_rows)
        merges = tuple((left, top, right, bottom) for top, left, bottom, right in self.merges)
        return Grid(columns, self.left, self.top, merges, scan, transposed=True, found=self.found)


def _within(span: slice, offset: int, size: int) -> range:
    stop = size if span.stop is None else min(span.stop - offset, size)
    return range(max((span.start or 0) - offset, 0), stop)


def rows_to_pieces(
    rows: Iterable[Sequence[Any]], expected_rows: int, progress: Progress
) -> tuple[list[list[Piece]], Ints]:
    """Converts rows, a few at a time, into the pieces of each column. Also gives their lengths."""
    columns: list[list[Piece]] = []
    lengths: list[int] = []
    rows = iter(rows)
    while chunk := list(islice(rows, max(_CELLS_AT_ONCE // (len(columns) or 50), 200))):
        done = len(lengths)
        lengths += map(len, chunk)
        width = max(len(columns), *lengths[done:])
        check_size(len(lengths), width)
        columns += [[Piece(np.full(done, np.nan))] for _ in range(width - len(columns))]
        padded = chain(zip_longest(*chunk), repeat([None] * len(chunk)))
        for pieces, cells in zip(columns, padded, strict=False):
            pieces.append(to_piece(cells))
        progress.update(min(len(lengths) / max(expected_rows, 1), 1))
    return columns, np.array(lengths, np.intp)


def join_pieces(columns: list[list[Piece]], progress: Progress) -> tuple[RawColumn, ...]:
    """Joins and parses the pieces of each column, and frees them on the way."""
    joined = []
    for pieces, _ in progress.each(columns):
        joined.append(RawColumn.join(pieces))
        pieces.clear()
    return tuple(joined)

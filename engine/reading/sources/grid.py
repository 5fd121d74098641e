"""The raw cells of a sheet or text file, column by column, before any table is found in them."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints, Objects
from ...core.messages import InputError, Text
from ...core.progress import UNWATCHED, Progress
from ...table.cells import BELOW_SUFFIXES, CellType, ParsedCells, parse, parse_all, plain
from ...table.table import Mark, as_cells, cell_text, column_letters
from ..units import is_unit

MOST_CELLS = 60_000_000
MOST_COLUMNS = 50_000
_CELLS_AT_ONCE = 50_000
_SAMPLE = 200

# The numbers of some rows, and the places and contents of their other cells.
Piece = tuple[Floats, Ints, Objects]
# The first and last row and column of merged cells.
Merge = tuple[int, int, int, int]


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


def objects(cells: Sequence[Any]) -> Objects:
    return np.fromiter(cells, object, len(cells))


def number_piece(numbers: Floats) -> Piece:
    return numbers, np.empty(0, np.intp), np.empty(0, object)


def piece(cells: Sequence[Any] | Objects) -> Piece:
    """Sort cells into numbers and others. None, NaN and "" are blank."""
    types = set(map(type, cells.tolist() if isinstance(cells, np.ndarray) else cells))
    if types <= {float, int, type(None)}:
        numbers = np.array(cells, float)
        if int not in types or not (np.abs(numbers) >= 2**53).any():
            return number_piece(numbers)
    others = cells if isinstance(cells, np.ndarray) else objects(cells)
    numbers = np.full(len(others), np.nan)
    if types == {str}:
        at = np.flatnonzero(others.astype(bool))
        return numbers, at, others if len(at) == len(others) else others[at]
    numeric = np.array([type(c) is float or (type(c) is int and abs(c) < 2**53) for c in cells])
    numbers[numeric] = others[numeric]
    at = np.flatnonzero(~numeric & np.array([c is not None and c != "" for c in cells]))
    # A spreadsheet's error is kept as its text, such as #DIV/0!.
    return numbers, at, objects([getattr(c, "value", c) if _is_error(c) else c for c in others[at]])


def _is_error(cell: Any) -> bool:
    return type(cell).__name__ == "CellError"


@dataclass(frozen=True, eq=False)
class RawColumn:
    """One column. Cells that the source does not store as numbers are kept apart, and parsed."""

    numbers: Floats
    at: Ints
    others: Objects
    parsed: ParsedCells
    unit: str = ""  # typed beside the numbers

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> "RawColumn":
        starts = itertools.accumulate((len(numbers) for numbers, _, _ in pieces), initial=0)
        at = np.concatenate([at + start for (_, at, _), start in zip(pieces, starts, strict=False)])
        numbers = np.concatenate([n for n, _, _ in pieces]) if len(pieces) > 1 else pieces[0][0]
        others = np.concatenate([others for _, _, others in pieces])
        parsed = _parse(others)
        return cls(numbers, at, others, parsed, _settle_unit(parsed, numbers))

    def cell(self, row: int) -> Any:
        index = np.searchsorted(self.at, row)
        if index < len(self.at) and self.at[index] == row:
            return self.others[index]
        return None if np.isnan(self.numbers[row]) else float(self.numbers[row])

    def cells(self) -> Objects:
        if len(self.at) == len(self.numbers):
            return self.others
        cells = as_cells(self.numbers)
        cells[self.at] = self.others
        return cells

    def take(self, rows: Ints) -> "RawColumn":
        """Some rows, given in rising order."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            kept = slice(*np.searchsorted(self.at, [rows[0], rows[-1] + 1]))
            numbers, at = self.numbers[rows[0] : rows[-1] + 1], self.at[kept] - rows[0]
            return RawColumn(numbers, at, self.others[kept], self.parsed[kept], self.unit)
        among = np.flatnonzero(np.isin(self.at, rows))
        at = np.searchsorted(rows, self.at[among])
        return RawColumn(self.numbers[rows], at, self.others[among], self.parsed[among], self.unit)

    def with_gaps(self, words: Sequence[str]) -> "RawColumn":
        """With the user's own words and numbers for "no value" read as gaps."""
        spellings = {plain(word).casefold() for word in words}
        codes = [p.point for p in map(parse, words) if p.type == CellType.NUMBER and not p.mark]
        numbers, at, others = self.numbers, self.at, self.others
        if (coded := np.isin(numbers, codes)).any():
            cells = self.cells()
            cells[coded] = [cell_text(number) for number in numbers[coded].tolist()]
            numbers, at, others = piece(cells)
        parsed = parse_all(others)
        named = np.array([plain(str(cell)).casefold() in spellings for cell in others], bool)
        named |= np.isin(np.fmin(parsed.point, parsed.comma), codes) & (parsed.mark == Mark.PLAIN)
        parsed[named] = ParsedCells.alike(int(named.sum()), CellType.GAP)
        return RawColumn(numbers, at, others, parsed, _settle_unit(parsed, numbers))


def _parse(cells: Objects) -> ParsedCells:
    """Parse cells, except in the middle of a long column that is plainly all text or all dates."""
    if len(cells) > 20 * _SAMPLE:
        sample = parse_all(cells[:: len(cells) // _SAMPLE | 1]).type
        counts = np.bincount(sample, minlength=len(CellType))
        worded = counts[CellType.TEXT] + counts[CellType.DATE]
        if worded > len(sample) / 2 and not counts[CellType.NUMBER]:
            usual = (
                CellType.TEXT if counts[CellType.TEXT] > counts[CellType.DATE] else CellType.DATE
            )
            parsed = ParsedCells.alike(len(cells), usual)
            for end in (slice(_SAMPLE // 2), slice(-_SAMPLE // 2, None)):
                parsed[end] = parse_all(cells[end])
            return parsed
    return parse_all(cells)


def _settle_unit(parsed: ParsedCells, numbers: Floats) -> str:
    """Find the unit that most of a column's numbers carry, and mark those cells as numbers."""
    suffixed = (parsed.type == CellType.QUANTITY) | (parsed.mark == Mark.BELOW)
    if not suffixed.any():
        return ""
    unit = Counter(parsed.suffix[suffixed].tolist()).most_common(1)[0][0]
    having = parsed.suffix == unit
    bare = np.count_nonzero((parsed.type == CellType.NUMBER) & ~having) + np.isfinite(numbers).sum()
    if not is_unit(unit) or having.sum() <= max(bare, 1):
        return ""
    if unit in BELOW_SUFFIXES:  # 0.001L is below a limit; 1.6L, 2.0L, 2.4L are liters
        if bare or len(set(np.fmin(parsed.point, parsed.comma)[having].tolist())) < 3:
            return ""
        parsed.mark[having] = Mark.PLAIN
    parsed.type[having] = CellType.NUMBER
    return unit


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows and columns count from 0 at `top` and `left`, which count from 0 at cell A1."""

    columns: tuple[RawColumn, ...]
    top: int = 0
    left: int = 0
    merges: tuple[Merge, ...] = ()
    transposed: bool = False
    lengths: Ints | None = None  # the number of cells in each line of a text file
    uncalculated: tuple[tuple[int, int], ...] = ()  # formulas with no value, by their place from A1
    hidden_rows: tuple[int, ...] = ()  # both count from A1
    hidden_columns: tuple[int, ...] = ()
    found: dict[str, Any] = field(default_factory=dict)  # how a text file was decoded and split

    @property
    def height(self) -> int:
        return len(self.columns[0].numbers) if self.columns else 0

    @cached_property
    def types(self) -> Ints:
        """The `CellType` of every cell. A number with a stray suffix counts as text."""
        types = np.empty((self.height, len(self.columns)), np.int8, order="F")
        for column, raw in zip(types.T, self.columns, strict=True):
            np.equal(raw.numbers, raw.numbers, out=column.view(bool))
            column[raw.at] = np.minimum(raw.parsed.type, CellType.TEXT)
        return types

    def row(self, row: int) -> list[Any]:
        return [raw.cell(row) for raw in self.columns]

    def texts(self, row: int) -> list[str]:
        return [cell_text(cell).strip() for cell in self.row(row)]

    def address(self, row: int, column: int) -> str:
        down, across = row + self.top + 1, column + self.left + 1
        if self.transposed:
            down, across = across, down
        return f"{column_letters(across)}{down}"

    def crop(self, rows: slice, columns: slice) -> "Grid":
        """The part within rows and columns that count from A1."""
        down = _within(rows, self.top, self.height)
        across = _within(columns, self.left, len(self.columns))
        if not down or not across:
            return replace(self, columns=())
        kept = np.arange(down.start, down.stop)
        return replace(
            self,
            columns=tuple(self.columns[column].take(kept) for column in across),
            top=self.top + down.start,
            left=self.left + across.start,
            merges=tuple(
                (top - down.start, left - across.start, bottom - down.start, right - across.start)
                for top, left, bottom, right in self.merges
                if top in down and left in across
            ),
            lengths=None,
        )

    def spread_down(self, first_row: int) -> "Grid":
        """With cells that are merged down a column repeated in each of their rows."""
        spans = defaultdict(list)
        for top, left, bottom, right in self.merges:
            if first_row <= top < bottom and left == right and 0 <= left < len(self.columns):
                spans[left].append(slice(top, bottom + 1))
        raws = list(self.columns)
        for column, merged in spans.items():
            cells = raws[column].cells().copy()
            for span in merged:
                cells[span] = cells[span][:1]
            raws[column] = RawColumn.of([piece(cells)])
        return replace(self, columns=tuple(raws)) if spans else self

    def transpose(self) -> "Grid":
        check_size(len(self.columns), self.height)
        cells = np.array([raw.cells() for raw in self.columns], object)
        return replace(
            self,
            columns=tuple(RawColumn.of([piece(row)]) for row in cells.T),
            top=self.left,
            left=self.top,
            merges=tuple((left, top, right, bottom) for top, left, bottom, right in self.merges),
            transposed=True,
            hidden_rows=self.hidden_columns,
            hidden_columns=self.hidden_rows,
            lengths=None,
        )


def _within(span: slice, offset: int, size: int) -> range:
    stop = size if span.stop is None else min(span.stop - offset, size)
    return range(max((span.start or 0) - offset, 0), stop)


def gather(
    rows: Iterable[Sequence[Any]], expected: int = 0, progress: Progress = UNWATCHED
) -> tuple[list[list[Piece]], Ints]:
    """The pieces of each column, and each row's length. Few cells are Python objects at a time."""
    columns: list[list[Piece]] = []
    lengths: list[int] = []
    rows = iter(rows)
    while chunk := list(itertools.islice(rows, max(_CELLS_AT_ONCE // (len(columns) or 50), 200))):
        done = len(lengths)
        lengths += map(len, chunk)
        width = max(len(columns), *lengths[done:])
        check_size(len(lengths), width)
        columns += [[number_piece(np.full(done, np.nan))] for _ in range(width - len(columns))]
        padded = itertools.chain(
            itertools.zip_longest(*chunk), itertools.repeat([None] * len(chunk))
        )
        for pieces, cells in zip(columns, padded, strict=False):
            pieces.append(piece(cells))
        progress.update(min(len(lengths) / max(expected, 1), 1))
    return columns, np.array(lengths, np.intp)


def join(columns: list[list[Piece]], progress: Progress = UNWATCHED) -> tuple[RawColumn, ...]:
    """Strips from pieces, which are released on the way."""
    raws = []
    for done, pieces in enumerate(columns, 1):
        raws.append(RawColumn.of(pieces))
        pieces.clear()
        progress.update(done / len(columns))
    return tuple(raws)

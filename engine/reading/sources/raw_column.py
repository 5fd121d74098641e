"""One column of a file: the cells that are stored as numbers, and the other cells, parsed."""

import itertools
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import astuple

from ...core.arrays import Floats, Ints, Objects
from ...core.frozen import Frozen
from ...table.cells import ANNOTATED, BELOW_SUFFIXES, CellType, ParsedCells, parse, parse_all
from ...table.table import Mark, as_cells, cell_text
from ...table.vocabulary import plain
from ..units import is_unit

_SAMPLE = 200  # cells that show whether a long column is all text
MAX_EXACT = 2**53  # a float holds the integers below this exactly


class Piece(Frozen, eq=False):
    """Some consecutive cells of a column. Only those that are no stored numbers are objects."""

    numbers: Floats  # for every row; NaN unless the file stores a number there
    at: Ints = np.empty(0, np.intp)  # the rows of `others`, rising
    others: Objects = np.empty(0, object)  # text (numbers written as text too), dates and the like


def objects(cells: Sequence[Any]) -> Objects:
    return np.fromiter(cells, object, len(cells))


def to_piece(cells: Sequence[Any] | Objects) -> Piece:
    """Sorts cells into numbers and others. None, NaN and "" are blank."""
    types = set(map(type, cells.tolist() if isinstance(cells, np.ndarray) else cells))
    if types <= {float, int, type(None)}:
        numbers = np.array(cells, float)
        if int not in types or not (np.abs(numbers) >= MAX_EXACT).any():
            return Piece(numbers)
    others = cells if isinstance(cells, np.ndarray) else objects(cells)
    numbers = np.full(len(others), np.nan)
    if types == {str}:
        at = np.flatnonzero(others.astype(bool))
        return Piece(numbers, at, others[at])
    numeric = np.array([type(c) is float or (type(c) is int and abs(c) < MAX_EXACT) for c in cells])
    numbers[numeric] = others[numeric]
    at = np.flatnonzero(~numeric & np.array([c is not None and c != "" for c in cells]))
    # A spreadsheet's error is kept as its text, such as #DIV/0!.
    kept = [c.value if type(c).__name__ == "CellError" else c for c in others[at]]
    return Piece(numbers, at, objects(kept))


class RawColumn(Piece):
    """All cells of a column, parsed, before the column has a kind."""

    parsed: ParsedCells = ParsedCells.full(0, CellType.BLANK)  # of `others`
    unit: str = ""  # typed beside the numbers, as in "5 m"

    @classmethod
    def join(cls, pieces: Sequence[Piece]) -> "RawColumn":
        starts = itertools.accumulate((len(piece.numbers) for piece in pieces), initial=0)
        at = np.concatenate([p.at + start for p, start in zip(pieces, starts, strict=False)])
        numbers = np.concatenate([p.numbers for p in pieces]) if pieces[1:] else pieces[0].numbers
        others = np.concatenate([piece.others for piece in pieces])
        parsed = _parse_column(others)
        return cls(numbers, at, others, parsed, _adopt_unit(parsed, numbers))

    @classmethod
    def of(cls, cells: Sequence[Any] | Objects) -> "RawColumn":
        return cls.join([to_piece(cells)])

    def cell(self, row: int) -> Any:
        index = self.at.searchsorted(row)
        if index < len(self.at) and self.at[index] == row:
            return self.others[index]
        return None if np.isnan(self.numbers[row]) else float(self.numbers[row])

    def cells(self) -> Objects:
        """A new array of all cells, with None for a blank."""
        if len(self.at) == len(self.numbers):
            return self.others.copy()
        cells = as_cells(self.numbers)
        cells[self.at] = self.others
        return cells

    def take(self, rows: Ints | range) -> "RawColumn":
        """These rows, in any order, with a blank for each −1. A range is not copied."""
        if isinstance(rows, range):
            kept = slice(*self.at.searchsorted((rows.start, rows.stop)))
            numbers, at = self.numbers[rows.start : rows.stop], self.at[kept] - rows.start
            return RawColumn(numbers, at, self.others[kept], self.parsed[kept], self.unit)
        found = np.minimum(self.at.searchsorted(rows), len(self.at) - 1)
        at = np.flatnonzero(self.at[found] == rows) if len(self.at) else self.at
        numbers = np.where(rows < 0, np.nan, self.numbers[rows])
        return RawColumn(numbers, at, self.others[found[at]], self.parsed[found[at]], self.unit)

    def types(self) -> Ints:
        """The `CellType` of each cell. A number with a stray suffix counts as text."""
        types = (self.numbers == self.numbers).view(np.int8)  # NUMBER, or BLANK for NaN
        types[self.at] = np.minimum(self.parsed.type, CellType.TEXT)
        return types

    def values(self, decimal: str = "point") -> Floats:
        """All numbers, stored or written as text, by this decimal mark where a cell allows it."""
        values, numeric = self.numbers.copy(), self.parsed.is_number
        values[self.at[numeric]] = self.parsed.numbers(decimal)[numeric]
        return values

    @cached_property
    def number_count(self) -> int:
        return int(np.count_nonzero(self.numbers == self.numbers) + self.parsed.is_number.sum())

    @property
    def holds_numbers(self) -> bool:
        """Whether it has more numbers than words and dates."""
        return bool(self.number_count > np.count_nonzero(self.parsed.type >= CellType.DATE))

    @cached_property
    def codes(self) -> Ints:
        """A code for each cell: equal cells share one, numbered from 0 in order of appearance."""
        if not len(self.at):
            return factorize(self.numbers)
        cells = self.cells().tolist()
        number: dict[Any, int] = {}
        code = {
            cell: number.setdefault(cell.strip() if type(cell) is str else cell, len(number))
            for cell in dict.fromkeys(cells)
        }
        return np.fromiter(map(code.__getitem__, cells), np.intp, len(cells))

    def with_gaps(self, words: Sequence[str]) -> "RawColumn":
        """The column with the user's own words and numbers for "no value" read as gaps."""
        spellings = {plain(word).casefold() for word in words}
        codes = [p.point for p in map(parse, words) if p.type == CellType.NUMBER and not p.mark]
        numbers, at, others = self.numbers, self.at, self.others
        if (coded := np.isin(numbers, codes)).any():
            cells = self.cells()
            cells[coded] = [cell_text(number) for number in numbers[coded].tolist()]
            numbers, at, others = astuple(to_piece(cells))
        parsed = parse_all(others)
        gaps = np.array([plain(str(cell)).casefold() in spellings for cell in others], bool)
        gaps |= np.isin(np.fmin(parsed.point, parsed.comma), codes) & (parsed.mark == Mark.PLAIN)
        parsed[gaps] = ParsedCells.full(int(gaps.sum()), CellType.GAP)
        return RawColumn(numbers, at, others, parsed, _adopt_unit(parsed, numbers))


def factorize(values: np.ndarray) -> Ints:
    """A code for each value: equal values share one, numbered from 0 in order of appearance."""
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[codes]


def _parse_column(cells: Objects) -> ParsedCells:
    """Parses the cells; but only the two ends of a long column that is plainly text or dates."""
    if len(cells) > 20 * _SAMPLE:
        counts = Counter(parse_all(cells[:: len(cells) // _SAMPLE | 1]).type.tolist())
        texts, dates = counts[CellType.TEXT], counts[CellType.DATE]
        if texts + dates > counts.total() / 2 and not counts[CellType.NUMBER]:
            parsed = ParsedCells.full(len(cells), CellType.TEXT if texts > dates else CellType.DATE)
            for end in (slice(_SAMPLE // 2), slice(-_SAMPLE // 2, None)):
                parsed[end] = parse_all(cells[end])
            return parsed
    return parse_all(cells)


def _adopt_unit(parsed: ParsedCells, numbers: Floats) -> str:
    """Returns the unit that most numbers carry, if any, and marks those cells as numbers."""
    suffixed = (parsed.type == CellType.QUANTITY) | (parsed.mark == Mark.BELOW)
    if not any(parsed.suffix[suffixed]):
        return ""
    flags, stored = np.isin(parsed.suffix, ("H", "L")), np.isfinite(numbers).sum()
    if "H" in parsed.suffix[flags] and stored + parsed.is_number.sum() > flags.sum():
        parsed.type[flags], parsed.mark[flags] = CellType.NUMBER, Mark.PLAIN  # high and low
        parsed.suffix[flags] = ANNOTATED
    unit = Counter(parsed.suffix[suffixed].tolist()).most_common(1)[0][0]
    with_unit = parsed.suffix == unit
    without_unit = stored + np.count_nonzero(parsed.is_number & ~with_unit)
    if not is_unit(unit) or with_unit.sum() <= max(without_unit, 1):
        return ""
    if unit in BELOW_SUFFIXES:  # 0.001L is below a limit; 1.6L, 2.0L, 2.4L are liters
        if without_unit or len(set(np.fmin(parsed.point, parsed.comma)[with_unit].tolist())) < 3:
            return ""
        parsed.mark[with_unit] = Mark.PLAIN
    parsed.type[with_unit] = CellType.NUMBER
    return unit

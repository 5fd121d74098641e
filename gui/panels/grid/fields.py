"""The grid's columns, called fields: what each cell shows, its flag, and what its tooltip says."""

import math
import re
from enum import Enum
from typing import Any

import numpy as np

from engine.clustering.styles import Style
from engine.core.arrays import Floats, Ints
from engine.core.frozen import Frozen, cached_on_argument
from engine.core.messages import Text, tr
from engine.preparation.prepared import Prepared
from engine.presentation.rows import ResultColumn
from engine.table.table import Column, Kind, Mark, Role, Table, cell_text

SHOWN_DIGITS = 7
SHOWN_CHARACTERS = 200
_DIGITS = re.compile(r"\d+")


class CellFlag(Enum):
    """Why a cell has a colored corner."""

    GAP = Text("Gap")
    FILLED = Text("Filled")
    CENSORED = Text("Beyond a limit")
    WILD = Text("Extreme")
    CORRECTED = Text("Corrected")


class GridField(Frozen, eq=False, kw_only=True):
    """One column of the grid. Its methods take the position of a row in the table."""

    key: tuple[str, str]  # stays the same while the table is edited and clustered again
    name: str
    title: str  # the name in full, with any unit
    unit: str = ""
    caption: str = ""  # below the name: a column's role, or what kind of result this is
    help: str = ""
    numeric: bool = True
    column: Column | None = None  # the one whose role the header changes
    used: bool = True

    def cell(self, row: int) -> Any:
        """The value at full precision, for copying and editing."""
        raise NotImplementedError

    def text(self, row: int) -> str:
        return short_text(self.cell(row))

    def flag(self, row: int) -> CellFlag | None:
        return None

    def remarks(self, row: int) -> list[str]:
        return []

    def sort_keys(self) -> Floats:
        """A number to sort by for each row, and NaN for a blank."""
        raise NotImplementedError


class DataField(GridField, kw_only=True):
    """A column as it was read."""

    column: Column
    index: int  # among the table's columns
    table: Table
    filled: tuple[Ints, Floats] | None  # the rows whose gaps were filled, and their values
    source: Column | None  # before the corrections
    corrections: frozenset[str]  # the addresses of the table's corrected cells
    wild: Ints | None  # the rows of this column's wild cells

    def cell(self, row: int) -> Any:
        return self.column.cell(row)

    def flag(self, row: int) -> CellFlag | None:
        if self._is_corrected(row):
            return CellFlag.CORRECTED
        if index_in(self.wild, row) is not None:
            return CellFlag.WILD
        if self._fill(row) is not None or self._mark(row) == Mark.ZERO:
            return CellFlag.FILLED
        if self._mark(row) != Mark.PLAIN:
            return CellFlag.CENSORED
        return CellFlag.GAP if self._is_gap(row) else None

    def remarks(self, row: int) -> list[str]:
        remarks, limit = [], short_text(self.column.values[row])
        if self.source and self._is_corrected(row):
            before = self.source.text(row)
            remarks.append(tr("Corrected by you. The source has “{text}”.", text=before))
        if index_in(self.wild, row) is not None:
            remarks.append(tr("Far from the rest of its column. Type over it if it is a mistake."))
        on_mark = {
            Mark.PLAIN: tr("A gap: this cell gives no number.") if self._is_gap(row) else "",
            Mark.BELOW: tr("Below the detection limit of {limit}.", limit=limit),
            Mark.ABOVE: tr("Above the detection limit of {limit}.", limit=limit),
            Mark.UNDETECTED: tr("Not detected."),
            Mark.ZERO: tr("A blank that counts as 0, because the rows add up to about 100."),
        }
        remarks.append(on_mark[self._mark(row)])
        if (fill := self._fill(row)) is not None:
            remarks.append(tr("Filled with {value}.", value=short_text(fill)))
        return remarks

    def sort_keys(self) -> Floats:
        is_text = self.column.kind != Kind.NUMBER and self.column.cells is not None
        return _text_ranks(self.column) if is_text else self.column.values

    def _mark(self, row: int) -> Mark:
        return Mark.PLAIN if self.column.marks is None else Mark(self.column.marks[row])

    def _is_corrected(self, row: int) -> bool:
        return bool(self.corrections) and self.table.address(row, self.column) in self.corrections

    def _is_gap(self, row: int) -> bool:
        measured = self.column.role in (Role.FEATURE, Role.WEIGHT) and not self.column.is_category
        return measured and not math.isfinite(self.column.values[row])

    def _fill(self, row: int) -> float | None:
        if self.filled is None or (index := index_in(self.filled[0], row)) is None:
            return None
        return float(self.filled[1][index])


class PreparedField(GridField, kw_only=True):
    """One axis of the matrix that is clustered."""

    values: Floats  # of the used rows
    prepared: Prepared
    origin: DataField | None = None  # absent for a principal component

    def cell(self, row: int) -> Any:
        index = index_in(self.prepared.rows, row)
        return None if index is None else float(self.values[index])

    def text(self, row: int) -> str:
        if (value := self.cell(row)) is None:
            return ""
        return f"{value:.3f}" if value == 0 or 1e-3 <= abs(value) < 1e9 else f"{value:.2e}"

    def flag(self, row: int) -> CellFlag | None:
        return self.origin.flag(row) if self.origin else None

    def remarks(self, row: int) -> list[str]:
        if not self.origin:
            return []
        typed = self.origin.text(row)
        return [typed and tr("Original value: {value}", value=typed), *self.origin.remarks(row)]

    def sort_keys(self) -> Floats:
        return self.prepared.spread_out(self.values)


class ResultField(GridField, kw_only=True):
    """A result for each row, such as its cluster or a membership."""

    result: ResultColumn
    color: str = ""  # of the cluster that the whole column is about
    markers: tuple[Style, ...] = ()  # one for each of the texts, if these name clusters

    def cell(self, row: int) -> Any:
        return self.result.cell(row)

    def text(self, row: int) -> str:
        return self.result.text(row)

    def sort_keys(self) -> Floats:
        return self.result.values


def index_in(rows: Ints | None, row: int) -> int | None:
    """The index of a row among ascending rows, or None if it is not there."""
    if rows is None:
        return None
    index = int(rows.searchsorted(row))
    return index if index < len(rows) and rows[index] == row else None


def short_text(cell: Any) -> str:
    """A cell on one line, without the long tail of a computed number."""
    if isinstance(cell, float) and math.isfinite(cell) and cell != 0:
        decimals = SHOWN_DIGITS - 1 - math.floor(math.log10(abs(cell)))
        cell = round(float(cell), max(decimals, 2))
    return " ".join(cell_text(cell)[:SHOWN_CHARACTERS].splitlines())


@cached_on_argument
def _text_ranks(column: Column) -> Floats:
    """Ranks that put S2 before S10, whatever the case: each number is sorted after its length."""
    assert column.cells is not None
    texts = (_DIGITS.sub(_with_length, cell_text(c).strip().casefold()) for c in column.cells)
    keys = np.fromiter((text.encode(errors="replace") for text in texts), "S64")
    return np.where(keys == b"", np.nan, np.unique(keys, return_inverse=True)[1])


def _with_length(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"{len(number):02}{number}"

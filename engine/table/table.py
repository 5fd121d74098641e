"""A table as it was read: its columns, and where each cell came from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import field
from msgspec.structs import replace

from ..core.arrays import Floats, Ints, Objects
from ..core.frozen import Frozen
from ..core.messages import LONGEST_LIST, InputError, Notice, Text
from .vocabulary import key

_MOST_NUMBERED = 3  # rows that a sentence cites by their numbers alone
_NO_CATEGORY = {"", "NA", "N/A", "#N/A", "NAN", "NULL", "?", "—"}


class Kind(StrEnum):
    """What most of a column's cells are."""

    NUMBER = "number"
    TEXT = "text"
    DATE = "date"
    EMPTY = "empty"


class Role(StrEnum):
    """What a column is used for."""

    FEATURE = "feature"
    ID = "id"
    LABEL = "label"
    WEIGHT = "weight"
    CATEGORY = "category"  # text or codes with few values, which describe the clusters
    UNCERTAINTY = "uncertainty"  # the error or precision of another column
    IGNORED = "ignored"


ROLE_LABELS: dict[str, Text] = {
    Role.FEATURE: Text("Feature"),
    Role.ID: Text("Identifier"),
    Role.LABEL: Text("Label"),
    Role.WEIGHT: Text("Row weight"),
    Role.CATEGORY: Text("Category"),
    Role.UNCERTAINTY: Text("Uncertainty"),
    Role.IGNORED: Text("Ignored"),
}


class Reason(StrEnum):
    """Why the reader gave a column its role, where the role alone does not say."""

    NONE = ""
    DATE = "date"
    COORDINATE = "coordinate"
    SURVEY_RECORD = "survey_record"
    MACHINE_RECORD = "machine_record"
    ONE_HOT = "one_hot"  # one of the columns of 0 and 1 that together are a category
    TEXT = "text"
    EMPTY = "empty"
    RESULT = "result"
    CHOSEN = "chosen"  # by the user, against the reader's guess
    RANKS = "ranks"  # ordered words; `values` holds their ranks


class Mark(IntEnum):
    """What a cell in a column of numbers holds, besides the number in `Column.values`."""

    PLAIN = 0  # a number, or a gap where the value is NaN
    BELOW = 1  # `<x`; the value is the limit
    ABOVE = 2  # `>x`; the value is the limit
    UNDETECTED = 3  # "not detected"; the value is NaN
    ZERO = 4  # a blank in a composition; the value is 0


class Column(Frozen, eq=False):
    """One column of a table, with a value for each data row."""

    name: str  # distinct within the table, without the unit
    position: int  # in the source; 1 is column A
    kind: Kind
    role: Role
    values: Floats  # NaN where a cell gives no number; never infinite in a table from a file
    unit: str = ""
    # The cells as typed: str, float, int, bool, date, time or None. Absent when `values` says all.
    cells: Objects | None = None
    marks: Ints | None = None  # a `Mark` for each cell; absent when all are plain
    axis: str = ""  # of a map: "x" or "y" as guessed, "east" or "north" as the user says
    header: str = ""  # name and unit as typed, where one cell held them
    aliases: tuple[str, ...] = ()  # other names that it answers to, such as one without its group
    reason: Reason = Reason.NONE
    rival: Role | None = None  # the role that it may as well have, where the reader was in doubt
    # In a reshaped table, each cell's row and column in the source; 0 and 0 where it has none.
    origins: Ints | None = None

    @property
    def title(self) -> str:
        """The name with its unit."""
        if not self.unit or self.name.endswith(f"({self.unit})"):
            return self.name
        return self.header if self.unit in self.header else f"{self.name} ({self.unit})"

    @property
    def is_category(self) -> bool:
        """Whether its values are names, be it a feature or not."""
        return self.role == Role.CATEGORY or (self.role == Role.FEATURE and self.kind == Kind.TEXT)

    @property
    def is_measurement(self) -> bool:
        """Whether it is a feature of numbers, or could be one."""
        spare = self.role == Role.IGNORED and self.reason in (Reason.NONE, Reason.CHOSEN)
        return self.kind == Kind.NUMBER and (self.role == Role.FEATURE or (spare and not self.axis))

    @property
    def measured(self) -> Floats:
        """The plain numbers, with NaN for gaps and censored cells."""
        if self.marks is None:
            return self.values
        return np.where(self.marks == Mark.PLAIN, self.values, np.nan)

    @property
    def censored(self) -> int:
        """How many cells are censored."""
        marks = self.marks
        return 0 if marks is None else int(((marks != Mark.PLAIN) & (marks != Mark.ZERO)).sum())

    def typed_cells(self) -> Objects:
        return as_cells(self.values) if self.cells is None else self.cells

    def cell(self, row: int) -> Any:
        """One cell as typed; None for a blank."""
        if self.cells is not None:
            return self.cells[row]
        return None if np.isnan(self.values[row]) else float(self.values[row])

    def text(self, row: int) -> str:
        return cell_text(self.cell(row))

    @cached_property
    def ranks(self) -> dict[str, float]:
        """The rank of each word by its `key`, in a column of ordered words."""
        if self.reason != Reason.RANKS or self.cells is None:
            return {}
        ranked = dict(zip(self.cells.tolist(), self.values.tolist(), strict=True))
        return {key(w): rank for w, rank in ranked.items() if isinstance(w, str) and rank == rank}

    @cached_property
    def categories(self) -> tuple[tuple[str, ...], Ints]:
        """The distinct values as text, sorted, and each row's index among them (−1 for a gap)."""
        if self.cells is None or (self.kind == Kind.NUMBER and self.marks is None):
            distinct, codes = np.unique(self.values, return_inverse=True)
            names = tuple(cell_text(value) for value in distinct[~np.isnan(distinct)].tolist())
            return names, np.where(np.isnan(self.values), -1, codes)
        texts = {cell: cell_text(cell).strip() for cell in set(self.cells)}
        names = tuple(sorted({text for text in texts.values() if text.upper() not in _NO_CATEGORY}))
        number = {name: index for index, name in enumerate(names)}
        code = {cell: number.get(text, -1) for cell, text in texts.items()}
        return names, np.fromiter(map(code.__getitem__, self.cells), np.intp, len(self.cells))


class Source(Frozen):
    """Where a table came from."""

    name: str = ""  # the file's name, or a word for pasted cells
    path: str | None = None
    checksum: str = ""  # SHA-256 of the file
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    transposed: bool = False
    pasted: str | None = None  # the text itself, where there is no file to read again
    # What the reader used for each reading option that was left to it, as the option spells it.
    found: Mapping[str, Any] = field(default_factory=dict)


class SkippedRow(Frozen):
    """A row within the table's range that is not data, such as a total."""

    source_row: int
    cells: tuple[Any, ...]  # one for each column
    reason: Text


class Table(Frozen, eq=False):
    """The data rows of a file, by column. A "row" in the engine is an index into them, from 0."""

    columns: tuple[Column, ...]
    source_rows: Ints  # each row's number in the source, from 1, rising
    source: Source = field(default_factory=Source)
    skipped: tuple[SkippedRow, ...] = ()
    notices: tuple[Notice, ...] = ()

    def __len__(self) -> int:
        return len(self.source_rows)

    def with_role(self, role: Role) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role == role)

    @property
    def measurements(self) -> tuple[Column, ...]:
        """The features that are numbers."""
        return tuple(column for column in self.with_role(Role.FEATURE) if not column.is_category)

    @property
    def label(self) -> Column | None:
        return next(iter(self.with_role(Role.LABEL)), None)

    @cached_property
    def identifier(self) -> Column | None:
        """The column that names the rows. Text is preferred to numbers."""
        return min(self.with_role(Role.ID), key=lambda c: c.kind != Kind.TEXT, default=None)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        aliases = Counter(alias for c in self.columns for alias in c.aliases)
        spellings = {alias: c for c in self.columns for alias in c.aliases if aliases[alias] == 1}
        for left, right in ("[]", "()"):
            spellings |= {f"{c.name} {left}{c.unit}{right}": c for c in self.columns if c.unit}
        return spellings | {c.title: c for c in self.columns} | {c.name: c for c in self.columns}

    def find(self, name: str) -> Column | None:
        """The column of that name, given with or without its unit."""
        return self._by_name.get(name)

    def column(self, name: str, option: str | None = None) -> Column:
        if found := self.find(name):
            return found
        raise no_such_column(name, [column.name for column in self.columns], option)

    def row_name(self, row: int) -> str:
        """What people call a row: its identifier, or else its number in the source."""
        return (self.identifier and self.identifier.text(row).strip()) or str(self.source_rows[row])

    def distinct_name(self, row: int) -> str | Text:
        """The row's name, with its date or else its number where other rows share that name."""
        name, namesakes = self.row_name(row), np.arange(len(self))
        if self.identifier is None or not self.identifier.text(row):
            return name
        dates = [c for c in self.columns if c.kind == Kind.DATE or c.reason == Reason.DATE]
        for column in (self.identifier, *dates[:1]):
            cells = column.values if column.cells is None else column.cells
            if len(namesakes := namesakes[cells[namesakes] == cells[row]]) < 2:
                dated = column is not self.identifier
                return Text("{name} ({date})", name=name, date=column.text(row)) if dated else name
        return Text("{name} (row {number})", name=name, number=int(self.source_rows[row]))

    def row_label(self, row: int) -> str | Text:
        """The row's name for a sentence: "W12", "CustomerID 58" or "row 14", never a bare "14"."""
        column = self.identifier
        if column is None or not column.text(row).strip():
            return Text("row {number}", number=int(self.source_rows[row]))
        name = self.distinct_name(row)
        return name if column.kind == Kind.TEXT else f"{column.name} {name}"

    def few_labels(self, rows: Sequence[int]) -> list[str | Text]:
        """The rows' labels, unless they are too many to be worth reading."""
        most = LONGEST_LIST if self.identifier else _MOST_NUMBERED
        return [*map(self.row_label, rows)] if len(rows) <= most else []

    def concerning(self, message: Text, rows: Sequence[int]) -> Text:
        """The message, with the labels of the rows that it is about if they are few."""
        if labels := self.few_labels(rows):
            return Text("{message} This concerns {names}.", message=message, names=labels)
        return message

    def address(self, row: int, column: Column) -> str:
        """A cell's place in the source, such as "F17"; empty if the source has no such cell."""
        place = self.source_rows[row], column.position
        down, across = place if column.origins is None else column.origins[row]
        return cell_address(down, across, self.source.transposed)


def no_such_column(name: str, names: list[str], option: str | None) -> InputError:
    message = Text("There is no column “{name}”. The columns are {names}.", name=name, names=names)
    return InputError(message, option)


def with_ranks(column: Column, ranks: Mapping[str, float]) -> Column:
    """The column with the ranks of its words, which are given by their `key`, as its values."""
    if column.cells is None:
        return column
    cells = column.cells.tolist()
    words = (cell for cell in set(cells) if isinstance(cell, str) and not cell.strip().isdigit())
    word_ranks = {word: ranks.get(key(word), np.nan) for word in words}
    values = [*map(word_ranks.get, cells, column.values.tolist())]  # numbers stay
    return replace(column, values=np.array(values), kind=Kind.NUMBER, reason=Reason.RANKS)


def cell_address(row: int, position: int, transposed: bool = False) -> str:
    down, across = (position, row) if transposed else (row, position)
    return f"{column_letters(int(across))}{down}" if row else ""


def as_cells(numbers: Floats) -> Objects:
    """Numbers as cells, with None for a gap."""
    cells = numbers.astype(object)
    cells[np.isnan(numbers)] = None
    return cells


def column_letters(position: int) -> str:
    rest, letter = divmod(position - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + letter)


def column_position(letters: str) -> int:
    return (column_position(letters[:-1]) * 26 + ord(letters[-1]) - ord("A") + 1) if letters else 0


def cell_text(cell: Any) -> str:
    """A cell as a spreadsheet would show it."""
    if cell is None:
        return ""
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    return cell if isinstance(cell, str) else str(cell).removesuffix(" 00:00:00")

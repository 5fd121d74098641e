"""The counts and other facts about a sheet's rows, from which each row's kind is judged.

A row's "words" are its text or dates in the columns of numbers, where a sample has none. Its
"names" are its cells in the columns of text. Its "stub" is its first cell that is not blank.
"""

import re
from collections import Counter
from functools import cached_property

import numpy as np

from ...core.arrays import Bools, Ints
from ...table.cells import CellType
from ...table.table import cell_text
from ...table.vocabulary import key, known, tokens
from ..sources.grid import Grid
from ..units import is_unit, name_key, split_unit

_NOTE_SIGN = re.compile(r"[*†#※①(（]|.*(?<!\d)[:：=]")
_DASHES = "-–—_=[]() "
_FIELD_FORMAT = re.compile(r"\d+[sdn]")  # below the names in the US Geological Survey's files


def name_pattern(text: str) -> str:
    """The name with "a" for its words and "0" for its numbers: "W12" and "Well 7" give "a0"."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+(?:[ .'-]+[^\W\d]+)*\s*", "a", text.strip()))


def begins_note(text: str) -> bool:
    return bool(_NOTE_SIGN.match(text)) or known.notes.among(tokens(text)[:1])


class SheetFacts:
    """Which columns hold numbers or text, and the counts of all rows. `sheet[i]` gives one row."""

    def __init__(self, grid: Grid, counted_rows: Bools | None = None) -> None:
        self.grid, self._rows = grid, dict[int, RowFacts]()
        types = grid.types if counted_rows is None else grid.types * counted_rows[:, None]
        is_value = _value_cells(types)
        is_word = (types >= CellType.DATE) | ((types == CellType.UNDETECTED) & ~is_value)
        in_row = is_value.sum(1, np.int32)
        usual = np.quantile(in_row[in_row > 0], 0.75) if in_row.any() else 1
        self.rich_rows: Bools = in_row >= usual / 2  # rich in numbers; the columns go by these
        numbers, words = ((cells.T & self.rich_rows).sum(1) for cells in (is_value, is_word))
        often = 0.3 * np.count_nonzero(self.rich_rows)
        self.number_columns: Bools = numbers > words
        for column in np.flatnonzero(numbers + words == 0):  # measured only in a sparser batch
            self.number_columns[column] = is_value[:, column].sum() > is_word[:, column].sum() + 2
        self.main_columns: Bools = self.number_columns & (numbers >= often)  # often with a number
        self.used_columns: Bools = numbers + words >= often
        self.text_columns: Bools = self.used_columns & ~self.number_columns
        self.left, self.width = int(np.argmax(self.used_columns)), int(self.used_columns.sum())
        self.filled = (types != CellType.BLANK).sum(1, np.int32)
        self.numbers = is_value[:, self.number_columns].sum(1, np.int32)
        self.words = is_word[:, self.number_columns].sum(1, np.int32)
        self.names = (types[:, self.text_columns] != CellType.BLANK).sum(1, np.int32)

    def __getitem__(self, index: int) -> "RowFacts":
        return self._rows.get(index) or self._rows.setdefault(index, RowFacts(self, index))

    @cached_property
    def data_names(self) -> dict[int, list[str]]:
        """Up to 100 names of rows that are surely data, for each of the first columns of text."""
        rows = np.flatnonzero(self.rich_rows)[1:]
        rows = rows[self.numbers[rows] > self.words[rows]]
        rows = rows[:: len(rows) // 100 + 1]
        return {
            column: [cell_text(cell) for cell in self.grid.columns[column].take(rows).cells()]
            for column in np.flatnonzero(self.text_columns)[:20].tolist()
        }

    @cached_property
    def spellings(self) -> dict[int, tuple[set[str], set[str], int]]:
        """The usual patterns, the letters and the greatest length of each column's `data_names`."""
        return {
            column: (_usual_patterns(names), {*map(_letters, names)}, max([0, *map(len, names)]))
            for column, names in self.data_names.items()
        }


class RowFacts:
    """The facts about one row. The costly ones are found when they are first asked for."""

    def __init__(self, sheet: SheetFacts, index: int) -> None:
        self.sheet, self.index, self.types = sheet, index, sheet.grid.types[index]
        self.filled, self.numbers = int(sheet.filled[index]), int(sheet.numbers[index])
        self.words, self.names = int(sheet.words[index]), int(sheet.names[index])
        self.stub_column = int(np.argmax(self.types != CellType.BLANK))
        self.stub = self.text(self.stub_column)
        self.stub_key = name_key(self.stub) if len(self.stub) < 80 else ""
        self.is_nameless = self.types[sheet.left] == CellType.BLANK
        named_limit = len(self.stub_key) > 2 and self.stub_key in known.limits
        self.is_limit = named_limit and self.numbers > 0
        # Only dashes: a drawn line, or the units of numbers that have none.
        self.is_dashes = not self.stub.strip(_DASHES) and not "".join(self.texts).strip(_DASHES)

    def text(self, column: int) -> str:
        return cell_text(self.sheet.grid.columns[column].cell(self.index)).strip()

    @cached_property
    def texts(self) -> list[str]:
        return [self.text(at) if filled else "" for at, filled in enumerate(self.types.tolist())]

    @cached_property
    def word_texts(self) -> tuple[str, ...]:
        columns = np.flatnonzero(self.sheet.number_columns & (self.types >= CellType.DATE))
        return tuple(map(self.text, columns.tolist())) if self.words else ()

    @cached_property
    def has_category(self) -> bool:
        """Whether it has a name, such as a species, that several data rows have."""
        return any(
            self.types[column] >= CellType.DATE and names.count(self.text(column)) > 2
            for column, names in self.sheet.data_names.items()
        )

    @cached_property
    def is_named_like_data(self) -> bool:
        patterns, _, longest = self.sheet.spellings.get(self.stub_column, ((), (), 0))
        return name_pattern(self.stub) in patterns and len(self.stub) <= 1.5 * longest + 3

    @cached_property
    def is_numbered_like_data(self) -> bool:
        """Whether its stub continues the data's numbering, as W7 does, but not "Layer 2"."""
        if not self.is_named_like_data or "0" not in name_pattern(self.stub):
            return False
        letters = self.sheet.spellings[self.stub_column][1]
        return len(letters) > 3 or _letters(self.stub) in letters or self.numbers > self.words

    @cached_property
    def is_units(self) -> bool:
        return is_unit_row(self.texts, self.sheet.number_columns)

    @cached_property
    def is_detail(self) -> bool:
        """Whether, in a header, it would be no part of the names: methods, a survey tool's keys."""
        if self.is_dashes or self.is_limit:
            return False
        if all(map(_FIELD_FORMAT.fullmatch, self.texts)) and self.sheet.words[self.index - 1]:
            return True
        # A row that begins with "Method" may as well be the names, if no row near it is as wide.
        near = self.sheet.words[max(self.index - 3, 0) : self.index + 4]
        return self.stub_key in known.detail_rows and bool((near >= max(self.words, 1)).sum() > 1)


def is_unit_row(texts: list[str], number_columns: Bools) -> bool:
    """Whether the row is called "Unit", or has units in half or more of the columns of numbers."""
    cells = list(zip(texts, number_columns, strict=True))
    names = [text for text, numeric in cells if text and not numeric]
    if len(names) == 1 and key(names[0]) in known.unit_rows and names[0] in texts[:3]:
        return True
    words = [text for text, numeric in cells if numeric and text.strip("-–—/ ")]
    words = words[:: len(words) // 200 + 1]
    if all(parts.among(map(key, words)) for parts in (known.months, known.years)):
        return False  # a date in parts
    return 2 * sum(is_unit(word) or not split_unit(word)[0] for word in words) >= len(words) > 0


def _usual_patterns(names: list[str]) -> set[str]:
    """The patterns that are numbered or common, and so not that of a stray total."""
    counts = Counter(map(name_pattern, names))
    return {form for form, count in counts.items() if count > len(names) / 5 or "0" in form}


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text)


def _value_cells(types: Ints) -> Bools:
    """Numbers; and words for "not detected", except above all numbers, where Nd is an element."""
    is_value, undetected = types == CellType.NUMBER, types == CellType.UNDETECTED
    first = np.argmax(is_value.any(1))
    for column in np.flatnonzero(undetected.any(0)):
        if is_value[:, column].any() or np.count_nonzero(types[:, column] >= CellType.DATE) < 5:
            is_value[first:, column] |= undetected[first:, column]
    return is_value

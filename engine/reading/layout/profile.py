"""What each row of a sheet holds: the counts and likenesses by which the table is found."""

import re
from functools import cached_property

import numpy as np

from ...core.arrays import Bools, Ints
from ...table import vocabulary
from ...table.cells import CellType
from ...table.table import cell_text
from ..sources.grid import Grid

MOST_LOOKS = 3000  # rows that are examined one by one


def shape(text: str) -> str:
    """What names of one kind have in common: "W12" and "Well 7" are both "a0"."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+(?:[ .'-]+[^\W\d]+)*\s*", "a", text.strip()))


class SheetProfile:
    """What each row holds, counted over the columns that hold numbers."""

    def __init__(self, grid: Grid, within: slice = slice(None)) -> None:
        self.grid, types = grid, grid.types
        valued, worded = types == CellType.NUMBER, types >= CellType.DATE
        # "Not detected" counts as a number, except above all numbers, where Nd is an element.
        first = np.argmax(_count(valued) > 0)
        for column, raw in enumerate(grid.columns):
            undetected = raw.at[raw.parsed.type == CellType.UNDETECTED]
            undetected = undetected[undetected >= first]
            if len(undetected) and (valued[:, column].any() or worded[:, column].sum() < 5):
                valued[undetected, column] = True
        in_row = _count(valued)
        usual = np.quantile(in_row[within][in_row[within] > 0], 0.75) if in_row[within].any() else 1
        self.core = np.zeros(grid.height, bool)
        self.core[within] = in_row[within] >= usual / 2
        numbers = np.array([np.count_nonzero(column & self.core) for column in valued.T])
        texts = np.array([np.count_nonzero(column & self.core) for column in worded.T])
        self.measured: Bools = numbers > texts
        self.solid: Bools = self.measured & (numbers >= 0.3 * np.count_nonzero(self.core))
        self.used: Bools = numbers + texts >= 0.3 * np.count_nonzero(self.core)
        self.filled = _count(types != CellType.BLANK)
        self.numbers = _count(valued, self.measured)
        self.words = _count(worded, self.measured)

    def first_cell(self, row: int) -> tuple[int, str]:
        column = int(np.argmax(self.grid.types[row] != CellType.BLANK))
        return column, cell_text(self.grid.columns[column].cell(row)).strip()

    def measured_texts(self, row: int) -> list[str]:
        worded = np.flatnonzero(self.measured & (self.grid.types[row] >= CellType.DATE))
        return [cell_text(self.grid.columns[column].cell(row)).strip() for column in worded]

    @cached_property
    def _samples(self) -> dict[int, list[str]]:
        """Some of the data in each column of text."""
        rows = np.flatnonzero(self.core)[1:]
        rows = rows[self.numbers[rows] > self.words[rows]]
        rows = rows[:: len(rows) // 100 + 1]
        return {
            column: [cell_text(self.grid.columns[column].cell(row)) for row in rows]
            for column in np.flatnonzero(self.used & ~self.measured)[:20].tolist()
        }

    @cached_property
    def _names(self) -> dict[int, tuple[set[str], int]]:
        """The shapes and the greatest length of the names in each column of text."""
        return {
            column: (set(map(shape, texts)), max(map(len, texts), default=0))
            for column, texts in self._samples.items()
        }

    def shares_words(self, row: int) -> bool:
        """Whether the row has a category, such as a species, that several data rows have."""
        return self.grid.types[row, np.argmax(self.used)] != CellType.BLANK and any(
            self.grid.types[row, column] >= CellType.DATE
            and texts.count(cell_text(self.grid.columns[column].cell(row))) > 2
            for column, texts in self._samples.items()
        )

    def named_like_data(self, row: int, numbered: bool = False) -> bool:
        """Whether a row begins as data rows do; if `numbered`, with a name that has digits."""
        column, text = self.first_cell(row)
        shapes, longest = self._names.get(column, (set(), 0))
        like = shape(text) in shapes and len(text) <= 1.5 * longest + 3
        return like and ("0" in shape(text) or not (numbered or vocabulary.NOTE.match(text)))

    def is_rule(self, row: int) -> bool:
        """Whether a row has only dashes: a drawn line, or the units of numbers that have none."""
        return not "".join(self.grid.texts(row)).strip("-–—_=[]() ")

    def is_limit(self, row: int) -> bool:
        """Whether a row gives detection limits or standards."""
        name = vocabulary.key(self.first_cell(row)[1])
        return bool(self.numbers[row] and len(name) > 2 and vocabulary.LIMITS.fullmatch(name))

    def is_note(self, row: int) -> bool:
        return bool(vocabulary.NOTE.match(self.first_cell(row)[1]))

    def is_empty_record(self, row: int) -> bool:
        """Whether a row without numbers is a sample that was not measured, and not a note."""
        types = self.grid.types[row]
        if not (types[self.used] != CellType.BLANK).any():
            return False
        if (types[self.measured] == CellType.GAP).any() or self.named_like_data(row):
            return True
        names = self.used & ~self.measured
        if (
            names.sum() > 1
            and (types[names] != CellType.BLANK).mean() > 0.5
            and not self.words[row]
        ):
            return not self.is_note(row)
        return False


def _count(cells: Bools, columns: Bools | None = None) -> Ints:
    chosen = cells if columns is None or columns.all() else cells[:, columns]
    return chosen.view(np.uint8).sum(1, np.uint8 if chosen.shape[1] < 256 else int).astype(np.int32)

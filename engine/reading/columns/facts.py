"""The facts from which a column's role is judged. Costly ones are found on demand."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...core.arrays import Floats
from ...table.table import Column, Kind, Role
from ...table.vocabulary import WordList, known, tokens
from ..layout.headings import Heading
from ..units import is_unit

SAMPLE_ROWS = 2000  # these show what a column is like
_MOST_CLASSES = 100


class TableFacts:
    """The facts about all columns together. In a table `from_python`, only names count as clues."""

    def __init__(self, columns: Sequence[Column], headings: Sequence[Heading], from_python: bool):
        self.from_python, self.was_long = from_python, any(h.role == Role.FEATURE for h in headings)
        self.columns = [ColumnFacts(self, i, c, headings[i]) for i, c in enumerate(columns)]
        self.numeric = [facts for facts in self.columns if facts.column.kind == Kind.NUMBER]
        self.stems = Counter(facts.stem for facts in self.numeric)  # Q1 and Q2 share theirs
        # How many columns of small integers, such as a questionnaire's, have each range.
        self.small_spans = Counter(facts.span for facts in self.numeric if facts.is_small)
        # The indices of the columns that plainly hold measurements, as their wide range shows.
        wide = (facts for facts in self.numeric if not facts.is_small)
        self.measured = [facts.index for facts in wide if facts.index or not facts.is_integer]


class ColumnFacts:
    """The facts about one column's name and values."""

    def __init__(self, table: TableFacts, index: int, column: Column, heading: Heading) -> None:
        self.table, self.index, self.column, self.heading = table, index, column, heading
        self.words = tokens(heading.short_name)
        self.name = "".join(self.words)
        self.stem = "".join(word for word in self.words if not word.isdigit())
        *self.nouns, last = self.words or [""]  # the words, without a last "no." or "code"
        if not (self.nouns and (last in known.ids or last in known.numberings)):
            self.nouns.append(known.code_endings.without_ending(last) or last)
        self.has_unit = bool(column.unit) and is_unit(column.unit)
        self.first = float(column.values[0])  # it settles most questions at once
        fractional = self.first % 1 > 0 or (column.values[:30] % 1 > 0).any() or column.censored
        self.is_integer = not fractional and len(self.sample) > 0 and not (self.sample % 1).any()
        self.is_small = self.is_integer and self.lies_within(-3, 12)  # as ratings and codes are
        # The words of a sentence are no clue: "I feel part of the group".
        is_sentence = self.name.isascii() and heading.short_name.count(" ") > 3
        self.is_question = self.is_small and is_sentence

    @cached_property
    def is_quantity(self) -> bool:
        """Whether its name says that it is measured or counted."""
        counted = known.counting.among(self.words[:-1])
        return self.has_unit or counted or known.quantities.among(self.words)

    def is_called(self, nouns: WordList) -> bool:
        """Whether its name, or the name's last noun, is one of these, and is not being counted."""
        called = self.nouns[-1] in nouns or self.name in nouns
        return called and not known.counting.among(self.nouns[:-1]) and not self.is_question

    @cached_property
    def values(self) -> Floats:
        """The numbers, without the gaps."""
        gaps = np.isnan(self.column.values)
        return self.column.values[~gaps] if gaps.any() else self.column.values

    @cached_property
    def sample(self) -> Floats:
        return self.values[:: len(self.values) // SAMPLE_ROWS + 1]

    @cached_property
    def cells(self) -> list[object]:
        """The sample of its numbers or, in a column of text, of its cells that are not blank."""
        if (cells := self.column.cells) is None or self.column.kind == Kind.NUMBER:
            return self.sample.tolist()
        sample = cells[:: len(cells) // SAMPLE_ROWS + 1].tolist()
        return [c.strip() if isinstance(c, str) else c for c in sample if c is not None]

    @cached_property
    def span(self) -> tuple[float, float]:
        return float(np.fmin.reduce(self.column.values)), float(np.fmax.reduce(self.column.values))

    def lies_within(self, low: float, high: float) -> bool:
        outside = self.first < low or self.first > high
        return not outside and low <= self.span[0] <= self.span[1] <= high

    @cached_property
    def n_distinct(self) -> int:
        return len(set(self.cells))

    @property
    def n_filled(self) -> int:
        return len(self.cells)

    @property
    def has_few_values(self) -> bool:
        return self.n_distinct <= min(_MOST_CLASSES, max(self.n_filled / 2, 3))

    @cached_property
    def steps(self) -> Floats:
        return np.diff(self.values[:SAMPLE_ROWS])

    @property
    def rises_evenly(self) -> bool:
        """Whether it rises as a clock's readings do. A table sorted by a measured time does not."""
        steps = self.steps
        return len(steps) > 3 and steps[0] > 0 and np.isclose(steps, steps[0], 0.02).mean() > 0.7

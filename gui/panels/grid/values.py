"""A column's distinct values, to filter by, and finding cells. All of it suits a worker thread."""

import re
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.frozen import Frozen
from engine.core.progress import Progress
from engine.table.cells import plain
from engine.table.table import Role
from gui.panels.grid.content import Content
from gui.panels.grid.fields import DataField, GridField, short_text

BLOCK = 5000
_NUMBER = re.compile(r"-?[0-9]*\.?[0-9]*")


class Distinct(Frozen, eq=False):
    """The values as the grid shows them, in the order of sorting, with the blank last."""

    texts: list[str]
    folded: list[str]  # to search in
    numbers: Floats  # what they are sorted by
    codes: Ints  # each row's place among them

    def containing(self, words: str) -> Bools:
        words = fold(words)
        return np.array([words in text for text in self.folded], bool)


_known = WeakKeyDictionary[GridField, Distinct]()


def fold(text: str) -> str:
    return plain(text).casefold()


def distinct(field: GridField, progress: Progress) -> Distinct:
    if field not in _known:
        keys, groups = field.sort_keys(), _groups(field, progress.part(0, 0.3))
        _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
        order = np.argsort(keys[firsts], kind="stable")
        rows, places = list[int](), dict[str, int]()  # unlike cells may be shown alike
        codes = np.empty(len(order), np.intp)
        for start, _ in progress.part(0.3, 1).each(range(0, len(order), BLOCK)):
            block = order[start : start + BLOCK]
            for group, row in zip(block.tolist(), firsts[block].tolist(), strict=True):
                codes[group] = places.setdefault(field.text(row).strip(), len(places))
                rows += [row] * (len(places) - len(rows))
        _known[field] = Distinct([*places], [*map(fold, places)], keys[rows], codes[groups])
    return _known[field]


def _groups(field: GridField, progress: Progress) -> Floats | Ints:
    """Equal for rows whose cells are equal. Sorting cannot tell `<0.1` from 0.1."""
    if not isinstance(field, DataField) or (cells := field.column.cells) is None:
        return field.sort_keys()
    seen: dict[object, int] = {}
    groups = np.empty(len(cells), np.intp)
    for start, _ in progress.each(range(0, len(cells), BLOCK)):
        block = slice(start, start + BLOCK)
        groups[block] = [seen.setdefault(cell, len(seen)) for cell in cells[block]]
    return groups


def find(content: Content, lines: Ints, words: str, progress: Progress) -> Ints:
    """The cells that match, counted along each line in turn.

    Text matches wherever it holds the words, in any case. A number matches by its first digits.
    """
    found = np.zeros((len(lines), len(content.fields)), bool)
    data, words = lines >= 0, fold(words).strip()
    for (column, field), part in progress.each(list(enumerate(content.fields))):
        found[data, column] = _matching(field, words, part)[lines[data]]
        for place in np.flatnonzero(~data).tolist():
            text = short_text(content.cell(int(lines[place]), field))
            found[place, column] = words in fold(text)
    return np.flatnonzero(found)


def _matching(field: GridField, words: str, progress: Progress) -> Bools:
    column = field.column if isinstance(field, DataField) else None
    if not field.numeric or (column and column.role == Role.ID):
        values = distinct(field, progress)
        return values.containing(words)[values.codes]
    matching = _begin_with(field.shown_numbers(), words)
    if column and column.cells is not None:  # such as `<0.01` or `n.d.`
        for start, _ in progress.each(range(0, len(matching), BLOCK)):
            for row, cell in enumerate(column.cells[start : start + BLOCK], start):
                if isinstance(cell, str):
                    matching[row] = words in fold(cell)
    return matching


def _begin_with(numbers: Floats, words: str) -> Bools:
    """7.2 finds 7.2 and 7.25, and 7 finds 7.9, but not 70 or −7."""
    if not (_NUMBER.fullmatch(words) and any(map(str.isdigit, words))) or len(words) > 20:
        return np.zeros(len(numbers), bool)
    low, step = abs(float(words)), 10.0 ** -len(words.partition(".")[2])
    sizes = -numbers if words.startswith("-") else numbers
    slack = min(1e-13 * (low + step), step / 2)
    return (sizes >= low - slack) & (sizes < low + step - slack)

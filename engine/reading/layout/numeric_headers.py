"""Telling a header made of numbers, such as years or wavelengths, from a first row of data."""

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...table import vocabulary
from ...table.cells import CellType
from ..sources.grid import RawColumn
from .profile import SheetProfile


def heads_columns(rows: SheetProfile, row: int, above: int | None, first: bool) -> bool:
    """`above` is a header row just above it; `first` says that no data has come before."""
    grid = rows.grid
    below = np.flatnonzero(rows.core[row + 1 : row + 200])[:40] + row + 1
    columns = np.flatnonzero(rows.solid & (grid.types[row] == CellType.NUMBER))[:200]
    if not len(below) or not len(columns):
        return bool(first and above is None and rows.words[row])
    block = np.array([_values(grid.columns[c], np.r_[row, below]) for c in columns]).T
    head, body = block[0], block[1:]
    stub = vocabulary.key(rows.first_cell(row)[1])
    has_stub = bool(grid.types[row, rows.used & ~rows.measured].any())
    counts_columns = len(head) > 2 and np.array_equal(np.abs(head), np.arange(1, len(head) + 1))
    if rows.named_like_data(row, numbered=True) or rows.shares_words(row):
        return False

    if above is not None and (grid.types[above, columns] != CellType.BLANK).mean() > 0.7:
        # The columns have names already. Statistical forms add their numbers, or a year.
        if has_stub:
            return counts_columns and stub in vocabulary.COLUMN_NUMBER_ROWS
        return not rows.measured[rows.used].all() and _are_years(head, body, has_stub)
    if not first and above is None:  # the header of a further table
        odd_stub = stub in vocabulary.STUB_NAMES or not rows.named_like_data(row)
        return odd_stub and len(head) > 1 and _are_years(head, body, has_stub)
    if stub in vocabulary.STUB_NAMES or _are_years(head, body, has_stub):
        return True
    return _is_scale(rows, row, below, head, body)


def _are_years(head: Floats, body: Floats, has_stub: bool) -> bool:
    def are_years(values: Floats) -> Bools:
        return (values >= 1800) & (values <= 2100) & (values % 1 == 0)

    if not are_years(head).all() or are_years(body).mean() >= 0.3:
        return False
    if len(head) == 1:
        return has_stub and len(body) > 2 and _unlike(head, body) == 1
    return bool(np.abs(np.diff(head)).max() <= 10) or _unlike(head, body) > 0.5


def _is_scale(rows: SheetProfile, row: int, below: Ints, head: Floats, body: Floats) -> bool:
    """Whether the numbers run in order, as wavelengths or months do, and unlike the data."""
    steps, unlike = np.diff(head), _unlike(head, body)
    ordered = bool((steps > 0).all() or (steps < 0).all())
    if rows.words[row]:  # some columns are named in words: "Area, 2019, 2020" or "400, 410, class"
        distinct = not (head % 1).any() and len(set(head)) == len(head)
        evident = unlike > 0.5 or (len(head) > 3 and _even(head))
        return (distinct and unlike > 0) or (ordered and evident)
    if len(head) < 2 or not ordered or len(below) < 2:
        return False
    left, types = int(np.argmax(rows.used)), rows.grid.types
    if types[row, left] == CellType.BLANK and types[below, left].all() and len(below) > 3:
        return unlike > 0.3 or _even(head) or head.tolist() == [0, 1]
    if len(head) == 2:
        return head.tolist() in ([0, 1], [1, 2]) and unlike > 0.5 and len(below) > 4
    odd_stub = not rows.measured[left] and not rows.named_like_data(row)
    if _even(head) and sum(map(_even, body)) <= len(body) / 4:
        return unlike > 0.5 or odd_stub or len(head) > 5
    ordered_below = np.mean((np.diff(body) * np.sign(steps[0]) > 0).all(1)) >= 0.5
    return unlike > 0.7 and (odd_stub or (len(head) > 4 and not ordered_below) or len(head) > 20)


def _values(raw: RawColumn, rows: Ints) -> Floats:
    part = raw.take(rows)
    values = part.numbers.copy()
    values[part.at] = np.fmin(part.parsed.point, part.parsed.comma)
    return values


def _even(row: Floats) -> bool:
    steps = np.diff(row)
    slack = 0.02 if len(row) > 4 else 1e-9  # an instrument's steps are rounded
    return len(row) > 2 and steps[0] != 0 and bool(np.allclose(steps, steps[0], slack, 0))


def _unlike(head: Floats, body: Floats) -> float:
    """The share of columns whose first value is far from the rest, or alone in being whole."""
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    far = (head > high + (high - low) / 2) | (head < low - (high - low) / 2)
    fractions = ((body % 1 > 0).sum(0) >= 0.7 * len(body)) & (len(body) > 4)
    return float(np.mean(far | (fractions & (head % 1 == 0).all())))

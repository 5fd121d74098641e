"""Telling a header made of numbers, such as years or wavelengths, from a first row of data."""

import re

import numpy as np

from ...core.arrays import Bools, Floats
from ...table.cells import CellType
from ...table.vocabulary import known
from ..evidence import weigh
from .profile import SheetRow


def numbers_head_columns(row: SheetRow, above: SheetRow | None, first: bool) -> bool:
    """`above` is a heading just above the row; `first` says that no table has come before."""
    profile = row.profile
    below = np.flatnonzero(profile.core[row.index + 1 : row.index + 200])[:40] + row.index + 1
    columns = np.flatnonzero(profile.solid & (row.types == CellType.NUMBER))[:200]
    if not len(below) or not len(columns):
        return bool(first and row.words)
    may_be_sample = not row.is_nameless and not _names_a_scale(row)
    if row.is_numbered_like_data or (row.has_category and may_be_sample):
        return False
    rows = np.r_[row.index, below]
    block = np.column_stack([profile.grid.columns[c].pick(rows).values() for c in columns[:40]])
    head, body = block[0], block[1:]
    names = [above.texts[column] for column in columns[:40]] if above else []
    blank = row.is_nameless and not row.names
    corner = blank and profile.grid.types[below, profile.left].all() and len(below) > 3
    evidence = _by_numbers(row, head, body) + _by_stub(row, head, corner)
    if above and np.mean([bool(name) for name in names]) > 0.7:
        evidence += _below_names(row, above, head, names, corner)
    after_record = not above and row.index and profile.filled[row.index - 1] >= row.filled
    later = not first and not above
    evidence += weigh(
        (-4, after_record),
        (-5, later),
        (-9, later and row.is_named_like_data and row.stub_word not in known.stubs),
    )
    return evidence >= 4


def _by_numbers(row: SheetRow, head: Floats, body: Floats) -> float:
    """Names run in order, as wavelengths or months do, and are unlike the data below them."""
    whole, steps, unlike = not (head % 1).any(), np.diff(head), _unlike(head, body)
    binary = head.tolist() in ([0, 1], [1, 2])
    ordered = binary or (len(head) > 2 and bool((steps > 0).all() or (steps < 0).all()))
    years = _are_years(head).all() and _are_years(body).mean() < 0.3
    years &= len(head) > 1 or (bool(row.names) and len(body) > 2)
    cycles = _repeats_a_cycle(head)
    patterned = ordered or cycles or years or (row.words and whole and len(set(head)) == len(head))
    ordered_below = ordered and (np.diff(body) * steps[:1] > 0).all(1).mean() >= 0.5
    return weigh(
        (2, row.words),  # some columns are named in words: "Area, 2019, 2020"
        (4, years and (np.abs(steps).max(initial=0) <= 10 or unlike > 0.5)),
        (1, ordered),
        (1, binary),
        (1.5, ordered and len(head) > 4),
        (1.5, _is_even(head)),
        (3, cycles and len(body) > 4),
        (3 * unlike * min(len(body) / 5, 1), patterned),
        (1, patterned and whole and (row.words or (body % 1 > 0).mean() > 0.5)),
        (-1, not whole and not _is_even(head)),
        (-3, ordered_below and not years),
    )


def _by_stub(row: SheetRow, head: Floats, corner: bool) -> float:
    """A `corner` is a blank above the rows' names."""
    word, odd = row.stub_word, bool(row.names) and not row.is_named_like_data
    scaled = not (head % 1).any() or (np.diff(head) >= 0).all() or _repeats_a_cycle(head)
    return weigh(
        (4, word in known.stubs),
        (14, _names_a_scale(row) and scaled),
        (14, word in known.column_number_rows and _counts(np.abs(head))),
        (2, corner),
        (1.5, odd),
        (-5, word in known.totals or word in known.subtotals),
    )


def _below_names(
    row: SheetRow, above: SheetRow, head: Floats, names: list[str], corner: bool
) -> float:
    """Where the columns have names already, only a row that names no sample can add to them."""
    odd = bool(row.names) and not row.is_named_like_data
    echoes = len(head) > 2 and all(map(_ends_with, names, head)) and not _counts(head)
    return weigh(
        (-9, True),
        (5, corner or (row.stub_word in known.stubs and not above.types[row.start])),
        (-4, row.stub_word in known.stubs and above.types[row.start]),
        (3.5, odd),
        (2, (corner or odd) and _is_even(head) and head[0] in (0, 1)),
        (3, _repeats_a_cycle(head) and len(set(names)) < len(names)),
        (9, echoes),
        (-2, row.words),
    )


def _names_a_scale(row: SheetRow) -> bool:
    """As "Time" does above samples that are named otherwise."""
    return row.stub_word in known.scale_rows and bool(row.names) and not row.is_named_like_data


def _are_years(values: Floats) -> Bools:
    return (values >= 1800) & (values <= 2100) & (values % 1 == 0)


def _counts(head: Floats) -> bool:
    return len(head) > 2 and np.array_equal(head, np.arange(1, len(head) + 1))


def _repeats_a_cycle(head: Floats) -> bool:
    """As replicates and times do: 1, 2, 3, 1, 2, 3, or 0, 0, 6, 6, 12, 12."""
    starts = np.flatnonzero(np.diff(head) <= 0) + 1
    if len(head) < 4 or not len(starts) or np.ptp(head) == 0:
        return False
    restarts = len(starts) < len(head) / 2 and (head[starts] == head[0]).all()
    counts = np.unique(head, return_counts=True)[1]
    return bool(restarts or ((np.diff(head) >= 0).all() and np.ptp(counts) == 0))


def _ends_with(name: str, number: float) -> bool:
    """As "t_15" does above 15."""
    return re.findall(r"\d+(?:\.\d+)?", name)[-1:] == [f"{number:g}"]


def _is_even(head: Floats) -> bool:
    steps = np.diff(head)
    slack = 0.02 if len(head) > 4 else 1e-9  # an instrument's steps are rounded
    return len(head) > 2 and steps[0] != 0 and bool(np.allclose(steps, steps[0], slack, 0))


def _unlike(head: Floats, body: Floats) -> float:
    """The share of columns whose first value is far from the rest, or alone in being whole."""
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    far = (head > high + (high - low) / 2) | (head < low - (high - low) / 2)
    fractions = ((body % 1 > 0).sum(0) >= 0.7 * len(body)) & (len(body) > 4)
    return float(np.mean(far | (fractions & (head % 1 == 0).all())))

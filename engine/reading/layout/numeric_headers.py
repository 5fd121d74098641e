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
    if row.is_numbered_like_data or (row.has_category and not row.is_nameless):
        return False
    rows = np.r_[row.index, below]
    block = np.column_stack([profile.grid.columns[c].pick(rows).values() for c in columns[:40]])
    head, body = block[0], block[1:]
    names = [above.texts[column] for column in columns[:40]] if above else []
    named = bool(above) and np.mean([bool(name) for name in names]) > 0.7
    later = not first and not above

    corner = row.is_nameless and profile.grid.types[below, profile.left].all() and len(below) > 3
    odd_stub = bool(row.names) and not row.is_named_like_data
    stub_named = row.stub_word in known.stubs and not (named and above and above.types[row.start])
    whole, steps = not (head % 1).any(), np.diff(head)
    ordered = len(head) > 1 and bool((steps > 0).all() or (steps < 0).all())
    years = _are_years(head).all() and _are_years(body).mean() < 0.3
    years &= len(head) > 1 or (bool(row.names) and len(body) > 2)
    cycles = _repeats_a_cycle(head)
    patterned = ordered or cycles or years or (row.words and whole and len(set(head)) == len(head))
    return (
        weigh(
            (4, stub_named),
            (
                14,
                row.stub_word in known.scale_rows
                and (patterned or whole)
                and not later
                and odd_stub,
            ),
            (14, row.stub_word in known.column_number_rows and _counts(np.abs(head))),
            (2, corner),
            (1.5, odd_stub),
            (2, row.words and first),
            (
                4,
                years
                and (len(head) == 1 or np.abs(steps).max() <= 10 or _unlike(head, body) > 0.5),
            ),
            (1, ordered),
            (1.5, ordered and len(head) > 4),
            (1.5, _is_even(head)),
            (3, cycles),
            (1, head.tolist() == [0, 1]),
            (3 * _unlike(head, body), patterned),
            (1, patterned and whole and (row.words or (body % 1 > 0).mean() > 0.5)),
            (-1, not whole and not _is_even(head)),
            (-3, ordered and ((np.diff(body) * steps[:1] > 0).all(1)).mean() >= 0.5 and not years),
            (-5, row.stub_word in known.totals or row.stub_word in known.subtotals),
            # Where the columns have names already, only a row that names no sample can add to them.
            (-9, named),
            (5, named and (corner or stub_named)),
            (3.5, named and odd_stub),
            (2, named and _is_even(head) and head[0] in (0, 1) and (corner or odd_stub)),
            (3, named and cycles and len(set(names)) < len(names)),
            (
                9,
                named and len(head) > 2 and all(map(_ends_with, names, head)) and not _counts(head),
            ),
            (-5, later),
            (-9, later and row.is_named_like_data and row.stub_word not in known.stubs),
        )
        >= 4
    )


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

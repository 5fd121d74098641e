"""Finding numbers that stand for a gap, and blanks that stand for zero."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Bools, Floats
from ...core.messages import Fix, Notice, Text
from ...table.table import Column, Kind, Mark, Role
from ...table.vocabulary import key, known

_LOW_CODES = [-99, -99.9, -99.99, -999, -999.25, -999.9, -999.99, -9999, -9999.9, -9999.99]
_LOW_CODES += [-99999, -999999, -9999999, -32768]
_HIGH_CODES = [999.9, 9999, 9999.9, 99999, 999999]
_SKIPPED = {-2, -3}  # as Chinese survey tools mark a question that was left empty or skipped
# A formula such as SiO2 or FeOt (total iron), a Chinese oxide, or the loss on ignition.
_OXIDE = re.compile(r"[A-Z][a-z]?\d?O\d?(?![a-su-z])|氧化|LOI")


def codes_as_gaps(columns: list[Column], survey: bool, notices: list[Notice]) -> list[Column]:
    """Makes gaps of -999 and its like, and of a survey tool's codes for a skipped question."""
    changed, codes = {}, list[float]()
    for column in (column for column in columns if column.kind == Kind.NUMBER):
        coded = find_missing_codes(column.measured)
        if survey and set(column.values[column.values < 0].tolist()) <= _SKIPPED:
            coded |= column.values < 0
        if coded.any():
            codes += column.values[coded].tolist()
            values = np.where(coded, np.nan, column.values)
            changed[column] = replace(column, values=values, cells=column.typed_cells())
    if changed:
        message = Text(
            "{codes} in {names} looks like a code for a missing value, and was read as a gap "
            "({count:cell|cells}).",
            codes=[f"{code:.8g}" for code in sorted(set(codes))],
            names=[column.name for column in changed],
            count=len(codes),
        )
        fix = Fix(Text("Keep as numbers"), {"keep_codes": True})
        notices.append(Notice("codes_as_gaps", message, "warning", fix))
    return [changed.get(column, column) for column in columns]


def find_missing_codes(values: Floats) -> Bools:
    """Marks -999 and its like, where they lie far from all the other values."""
    if np.fmin.reduce(values) not in _LOW_CODES and np.fmax.reduce(values) not in _HIGH_CODES:
        return np.zeros(len(values), bool)
    rest = values[~np.isin(values, _LOW_CODES + _HIGH_CODES) & ~np.isnan(values)]
    low, high = (float(rest.min()), float(rest.max())) if len(rest) else (0, 0)
    # A low code lies far under the range. From −999 on, being ten times as far from 0 will do.
    below = [c for c in _LOW_CODES if low - c > 1.5 * (high - low) or (c <= -999 and low > c / 10)]
    # One high value may be a true extreme, so a high code must recur.
    above = [c for c in _HIGH_CODES if c > 10 * high and len(rest) and (values == c).sum() > 1]
    return np.isin(values, below + above)


def blanks_as_zeros(columns: list[Column], notices: list[Notice]) -> list[Column]:
    """Makes zeros of the blanks in a composition, in rows that add up to about 100 without them."""
    parts = [c for c in columns if c.role == Role.FEATURE and key(c.name) not in known.totals]
    # A part may be blank in every row, as in a few new rows to assign.
    empty = (column for column in columns if column.kind == Kind.EMPTY)
    parts += [column for column in empty if "%" in column.title or _OXIDE.search(column.name)]
    percent = [c for c in parts if "%" in c.title]
    oxides = [c for c in parts if _OXIDE.search(c.name) and c.unit in ("", "%", "wt%", "wt.%")]
    unitless = [c for c in parts if not c.unit or "%" in c.unit]
    candidates = dict.fromkeys(tuple(c) for c in (unitless, percent, oxides) if len(c) > 2)
    if not (zeros := next(filter(None, map(_find_zeros, candidates)), None)):
        return columns
    message = Text(
        "The rows add up to about 100, so {count:blank|blanks} in {names} counted as zero.",
        count=sum(int(blank.sum()) for blank in zeros.values()),
        names=[column.name for column in zeros],
    )
    fix = Fix(Text("Treat as gaps"), {"keep_blanks": True})
    notices.append(Notice("blanks_as_zeros", message, fix=fix))
    return [_zeroed(column, zeros[column]) if column in zeros else column for column in columns]


def _find_zeros(parts: Sequence[Column]) -> dict[Column, Bools]:
    """The blanks that are zeros, by column; none unless these columns are a composition."""
    sample = np.nan_to_num(np.column_stack([column.values[:200] for column in parts]))
    # The first rows decide quickly: a typical sum is near 100, though single ones stray further.
    if (sample < 0).any() or (sample > 105).any() or not 90 <= np.median(sample.sum(1)) <= 103:
        return {}
    blanks = {column: _blank(column) for column in parts}
    gappy = np.logical_or.reduce(list(blanks.values()))
    sums = sum((np.nan_to_num(column.values) for column in parts), np.zeros(len(gappy)))
    near = (sums >= 85) & (sums <= 105)
    if not gappy.any() or near.mean() < 0.7:
        return {}
    # Parts of a whole make up for each other; numbers that only happen to add up to 100 do not.
    if sums[near].var() > 0.5 * sum(np.nan_to_num(c.values[near]).var() for c in parts):
        return {}
    complete = sums[near & ~gappy]
    if len(complete) > max(gappy.sum(), 4):  # these show how closely a whole row adds up
        near &= sums >= complete.min() - max(np.ptp(complete) / 2, 0.5)
    return {column: blank & near for column, blank in blanks.items() if (blank & near).any()}


def _blank(column: Column) -> Bools:
    """Marks the cells with nothing in them, or only a dash."""
    blank = np.isnan(column.values)
    if column.cells is not None:
        blank[blank] = [not str(cell or "").strip(" -–—") for cell in column.cells[blank]]
    return blank


def _zeroed(column: Column, blank: Bools) -> Column:
    marks = np.where(blank, Mark.ZERO, Mark.PLAIN if column.marks is None else column.marks)
    values, cells = np.where(blank, 0, column.values), column.typed_cells()
    return replace(column, values=values, cells=cells, marks=marks.astype(np.int8))

"""The evidence that a column of numbers is a date, a time or a part of one."""

import numpy as np

from ...table.table import Kind
from ...table.vocabulary import known
from ..evidence import weigh
from .facts import ColumnFacts


def as_date(facts: ColumnFacts) -> float:
    words, name = facts.words, facts.name
    if facts.is_statement or (facts.column.unit and facts.has_unit and name not in known.times):
        return weigh((4, _is_named_part(facts) and facts.lies_within(1800, 2200)))
    timed = name in known.times or (name in known.occasions and not facts.has_unit)
    whole, patterns = facts.whole, not facts.table.prepared
    serials = facts.lies_within(25_569, 55_000)  # 1970 to 2050, as spreadsheets count days
    years = whole and facts.lies_within(1900, 2050)
    return weigh(
        (6, known.dates.among(words) and not known.spans.among(words)),
        (
            6,
            (known.years.among(words) or name in known.short_years)
            and facts.lies_within(1000, 2200),
        ),
        (_as_part_of_date(facts) if whole else 0, True),
        (5, whole and facts.lies_within(19_000_101, 21_001_231) and _are_stamps(facts, 100)),
        (
            3,
            whole
            and facts.lies_within(190_001, 210_012)
            and _are_stamps(facts, 1)
            and facts.distinct > 2,
        ),
        (4, timed and (years or serials or facts.lies_within(190_000, np.inf))),
        (4, name in known.times and facts.ticks),
        (2.5, serials and not timed and known.occasions.among(words)),
        (1.5, patterns and (years or (serials and whole and np.ptp(facts.span) < 8000))),
        (2, patterns and (years or serials) and facts.never_falls),
        (
            1,
            patterns
            and years
            and facts.span[0] >= 1980
            and facts.span[1] <= 2035
            and facts.filled > 9,
        ),
        (3, patterns and facts.lies_within(9e8, 2.2e9) and facts.never_falls),  # seconds since 1970
        (-3, (years or serials) and facts.is_quantity and not timed),
    )


def _is_named_part(facts: ColumnFacts) -> bool:
    lists = (known.short_years, known.years, known.months, known.days, known.hours, known.dates)
    return any(facts.name in words for words in (*lists, known.minutes))


def _as_part_of_date(facts: ColumnFacts) -> float:
    """Short names also mean molybdenum, heart rate or minimum, so their neighbors count too."""
    name, last = facts.name, "".join(facts.words[-1:])
    if (len(facts.words) == 2 and known.occasions.among(facts.words[:1])) or facts.words[:1] == [
        "sample"
    ]:
        name = last  # such as "Sampling month"
    if len(facts.words) == 2 and (last in known.numberings or last in known.ids):
        name = facts.words[0]
    fits = (
        (name in known.months and facts.lies_within(0, 12))
        or (name in known.days and facts.lies_within(0, 31))
        or (name in known.hours and facts.lies_within(0, 24))
        or (name in known.calendar and facts.lies_within(0, 366))
    )
    may_fit = (
        (name in known.minutes and facts.lies_within(0, 60))
        or (name in known.short_years and facts.lies_within(0, 99))
        or (name in known.days and facts.lies_within(0, 366))
        or (name in known.hours and facts.lies_within(0, 2400))
        or (name == "m" and facts.lies_within(1, 12))
        or (name == "d" and facts.lies_within(1, 31))
        or (name == "y" and facts.lies_within(1900, 2100))
    )
    if not fits and not may_fit:
        return 0
    letters = len(name) == 1 and name.isascii()
    beside = any(
        _is_named_part(other)
        or other.column.kind == Kind.DATE
        or (letters and other.name in ("y", "m", "d"))
        for other in facts.neighbors()
    )
    element = facts.heading.own_name in ("Mo", "Mn", "Dy", "SS")
    return weigh(
        (4, fits),
        (1, not fits and not letters),
        (3, beside),
        (3, name not in known.minutes and not letters and facts.ticks),
        (-3, element),
    )


def _are_stamps(facts: ColumnFacts, days: int) -> bool:
    """Such as 20240301, or 202403."""
    months = facts.sample // days % 100
    return bool(((months >= 1) & (months <= 12) & (facts.sample % days <= 31)).all())

"""The evidence that a column of numbers is an identifier, a category, a date or an uncertainty.

Each `…_score` adds up the points of the clues that hold. Negative points speak for a measurement.
From 3 points a column gets that role; `roles.py` has the thresholds.
"""

import re
from functools import lru_cache

import numpy as np

from ...table.table import Kind
from ...table.vocabulary import known, tokens
from ..units import is_unit
from .facts import ColumnFacts

_SERIAL_DAYS = 25_569, 55_000  # 1970 to 2050, as spreadsheets count days
_UNIX_SECONDS = 9e8, 2.2e9
_DATE_LETTERS = {"y": (1900, 2100), "m": (1, 12), "d": (1, 31)}
_NEAR = 100  # columns on either side in which an uncertainty's measurement is sought
_SELENIUM = re.compile(r"(?<![a-z])Se(?![a-z])")
_ERROR_SIGN = re.compile(
    r"(?i)±|\+/?-|(?<![a-z\d.])[12] ?(s|se|sd|sem|sig|σ|rsd)(?![a-z\d])|95 ?%? ?(ci|conf)"
)


def _points(*clues: tuple[float, object]) -> float:
    """The sum of the points of those (points, condition) pairs whose condition holds."""
    return sum(points for points, holds in clues if holds)


def identifier_score(facts: ColumnFacts) -> float:
    words, name = facts.words, facts.name
    if facts.has_unit or facts.is_question:
        return 0
    if not facts.is_integer:
        return 6 * (name in known.plain_ids or (len(words) > 1 and has_id_name(facts)))
    numbering = words == [name] and (name in known.numberings or name == "sn")
    unique = numbering and facts.n_distinct == facts.n_filled
    gapless = unique and np.ptp(facts.span) < 2 * len(facts.values)
    leading = facts.index == 0 and not facts.column.name.endswith(("NO", "Sn"))  # not substances
    return min(_serial_number_score(facts), 5) + _points(
        (6, has_id_name(facts)),
        (4.5, facts.stem in known.things and facts.stem in (name, "unnamed")),
        (4, gapless or (numbering and leading and (unique or name != "index"))),
        (3, facts.is_called(known.rankings) and not facts.has_few_values),
        (3, len(name) > 3 and name.endswith("id") and name not in known.not_ids),
    )


def has_id_name(facts: ColumnFacts) -> bool:
    """Whether it is named like "ID", "Zip code", "Lab no." or "customerid"."""
    name, words = facts.name, [word for word in facts.words if not word.isdigit()]
    numbered = known.numbered, known.things, known.categories
    if name in known.plain_ids or not words:
        return bool(words)
    if len(words) > 1 and words[-1] in known.numberings:
        return words[-1] != "index" and any(words[-2] in nouns for nouns in (*numbered, known.ids))
    joined = len(name) > 4 and name.endswith("id") and any(name[:-2] in nouns for nouns in numbered)
    return words[-1] in known.ids or words[0] == "id" or joined


def _serial_number_score(facts: ColumnFacts) -> float:
    """Scores integers that count the rows, with or without gaps."""
    stepped = known.stepped.among(facts.words) or (facts.name in ("x", "y") and facts.index > 0)
    if facts.table.from_python or len(set(facts.values[:5].tolist())) < 5 or stepped:
        return 0
    count, (low, high) = len(facts.values), facts.span
    unique, unit_steps = facts.n_distinct == facts.n_filled, float((facts.steps == 1).mean())
    gapless = high - low == count - 1 and unique and (low in (0, 1) or low >= 100)
    early = count >= 10 and facts.index < 2 and not facts.is_quantity
    first, rising = early and facts.index == 0 and unique, early and (facts.steps > 0).all()
    like_a_size = 3 < low < 100 and count < 20  # such as heights of 58 to 72
    one_width = 1000 <= low < high < 10 ** len(f"{low:.0f}")
    return _points(
        (4, gapless and (count >= 10 or facts.index == 0 if unit_steps == 1 else early)),
        (2, rising),
        (1, rising and unit_steps > 0.2 and not like_a_size),
        (1, rising and unit_steps > 0.5 and not like_a_size),
        (1.5, rising and first and one_width and not facts.rises_evenly),
        (3, early and not rising and unit_steps > 0.7),  # it starts again now and then
        (3, first and low >= 100_000 and high < 1.2 * low),  # account numbers
    )


def category_score(facts: ColumnFacts) -> float:
    table, named = facts.table, facts.is_called(known.categories)
    if not facts.is_integer or facts.has_unit:  # such as the classes 1.6, 2.1 and 3.2
        return 3 * (named and not facts.has_unit and facts.n_distinct <= min(5, facts.n_filled / 5))
    named = named or has_label_name(facts) or facts.name in known.names
    leading = facts.stem == facts.name and known.categories.among(facts.words[:1])  # not Channel 2
    hinted = (leading or facts.is_called(known.doubtful_categories)) and not table.from_python
    if not (named or hinted or facts.is_small or table.was_long):
        return 0
    (low, high), few = facts.span, facts.has_few_values
    rating = facts.n_distinct > 3 and table.small_spans[facts.span] > 2  # one of many alike
    return (0 if table.from_python or rating else _code_score(facts)) + _points(
        (7, named and few),
        (3, named and not few and low <= 1 and high <= 2 * facts.n_filled),
        (-4.5, named and low > 3 and high <= 150 and facts.n_distinct > 12),  # marks in "Language"
        (2, hinted and few and not rating),
        (3, table.was_long and not named),  # its measurements are the analytes
        (-4, facts.is_quantity and not named),
    )


def has_label_name(facts: ColumnFacts) -> bool:
    """Whether it is named like "Group" or "True class", but not "Age group"."""
    return "".join(facts.nouns) in known.labels or facts.is_called(known.plain_labels)


def _code_score(facts: ColumnFacts) -> float:
    """Scores a few numbers that count from 0 or 1, in a table whose measurements range widely."""
    (low, high), count, table = facts.span, facts.n_distinct, facts.table
    if low not in (0, 1) or not 1 < count == high - low + 1 < facts.n_filled / 3:
        return 0
    n_small = table.small_spans.total()
    stands_out = len(table.measured) >= max(n_small / 2, 2)
    return _points(
        (1, stands_out),
        (2, stands_out and count == 2),
        (1, stands_out and low == 1 and count in (3, 4)),
        (-0.5, count == 5),  # as ratings are
        (1, stands_out and low == 1 and facts.index < table.measured[0]),
        (2, np.count_nonzero(facts.steps) == count - 1 and facts.n_filled > 14),  # in blocks
        (-2, facts.stem and table.stems[facts.stem] > 2 and n_small > 2),  # Q1, Q2, Q3
    )


def date_score(facts: ColumnFacts) -> float:
    """Scores a date, a time or a part of one."""
    words, name, within = facts.words, facts.name, facts.lies_within
    if known.births.among(words) and within(1000, 2200):
        return 0  # an age, counted backward
    if facts.is_question or (facts.has_unit and not _has_date_name(facts)):
        return 0
    timed = name in known.times or name in known.occasions
    return max(_date_part_score(facts), _date_value_score(facts)) + _points(
        (6, known.dates.among(words) and not known.spans.among(words) and not facts.has_unit),
        (6, (known.years.among(words) or name in known.short_years) and within(1000, 2200)),
        (4, timed and (within(1900, 2100) or within(*_SERIAL_DAYS) or within(190_000, np.inf))),
        (4, name in known.times and not facts.has_unit and facts.rises_evenly),
        (4, (facts.is_called(known.times) or known.clocks.among(words)) and _is_clock_time(facts)),
    )


def _date_value_score(facts: ColumnFacts) -> float:
    """Scores values such as 20240301, years, and days or seconds since a fixed date."""
    if not (within := facts.lies_within)(1900, np.inf):
        return 0
    integer, sample, steps = facts.is_integer, facts.sample, facts.steps
    digits = integer and within(19_000_101, 21_001_231) and (sample % 100 <= 31).all()
    years, days = integer and within(1900, 2050), within(*_SERIAL_DAYS)
    hints = not facts.table.from_python and not facts.is_quantity
    rising = len(steps) > 3 and steps.min() >= 0 and steps.any() and np.diff(sample).min() >= 0
    return _points(
        (5, digits and np.isin(sample // 100 % 100, range(1, 13)).all()),
        (1.5, hints and (years or (days and integer and np.ptp(facts.span) < 8000))),
        (2, hints and (years or days) and rising),
        (3, hints and within(*_UNIX_SECONDS) and rising),
    )


def _date_part_score(facts: ColumnFacts) -> float:
    """Scores a month, day or hour. Mo, HR and min mean other things too, so neighbors count."""
    if facts.has_unit or not facts.is_integer:
        return 0
    name, within, index = facts.name, facts.lies_within, facts.index
    if len(facts.nouns) == 1 or (len(facts.nouns) == 2 and facts.nouns[0] in known.occasions):
        name = facts.nouns[-1]  # as in "Month no." and "Sampling month"
    plain = (known.months, 12), (known.days, 31), (known.hours, 24), (known.calendar, 366)
    vague = (known.minutes, 60), (known.short_years, 99), (known.days, 366), (known.hours, 2400)
    fits, may_fit = (any(name in w and within(0, top) for w, top in t) for t in (plain, vague))
    letter = name in _DATE_LETTERS and within(*_DATE_LETTERS[name])
    if not (fits or may_fit or letter):
        return 0
    neighbors = [f for f in facts.table.columns[max(index - 1, 0) : index + 2] if f is not facts]
    return _points(
        (4, fits),
        (1, may_fit and not fits),
        (3, any(_has_date_name(other) or other.column.kind == Kind.DATE for other in neighbors)),
        (3, letter and any(other.name in _DATE_LETTERS for other in neighbors)),
        (3, not letter and name not in known.minutes and facts.rises_evenly),
        (-3, facts.heading.short_name in ("Mo", "Mn", "Dy", "SS")),  # substances
    )


def _has_date_name(facts: ColumnFacts) -> bool:
    parts = known.short_years, known.years, known.months, known.days, known.hours, known.minutes
    return any(facts.name in words for words in (*parts, known.dates, known.times))


def _is_clock_time(facts: ColumnFacts) -> bool:
    """Whether the values are such as 930 and 1415, or 205217.4 with its seconds."""
    if not (facts.span[1] > 600 and facts.lies_within(0, 240_000)):
        return False
    stamps = facts.sample if facts.span[1] > 2400 else facts.sample * 100
    minutes = stamps // 100 % 100
    return len(set(minutes)) > 3 and facts.n_distinct > 9 and max(*minutes, *stamps % 100) < 60


def uncertainty_score(facts: ColumnFacts) -> float:
    """Scores a column as the error or the precision of another, its base."""
    title, index = facts.column.title, facts.index
    if not _error_name_score(title) or facts.is_question:
        return 0
    near = [other for other in facts.table.numeric if 0 < abs(other.index - index) < _NEAR]
    measured = [other for other in near if not _error_name_score(other.column.title)]
    subject = _subject(title)
    namesakes = [other for other in measured if subject and subject <= _subject(other.column.title)]
    before = [other for other in measured if index - 3 <= other.index < index]
    base = min(namesakes or before, key=lambda other: abs(other.index - index + 0.5), default=None)
    selenium = facts.name == "se" and sum(other.name in known.analytes for other in near) > 2
    by_name_and_values = _error_name_score(title) + (_error_value_score(facts, base) if base else 0)
    return by_name_and_values + _points(
        (2, namesakes),
        (1, not namesakes and len(near) - len(measured) > 1),  # one of several
        (-1.5, subject and not namesakes and not _ERROR_SIGN.search(title)),  # "Error rate"
        (-3, any(known.statistics.among(other.words) for other in namesakes)),
        (-2, (facts.sample < 0).any() and (facts.sample > 0).any()),
        (-2, selenium and len(near) == len(measured)),
    )


def _error_value_score(facts: ColumnFacts, base: ColumnFacts) -> float:
    """Scores the values: an error is smaller than its base, and does not shrink as that grows."""
    pairs = np.array([facts.column.values[:200], np.abs(base.column.values[:200])])
    errors, values = pairs[:, ~np.isnan(pairs.sum(0))]
    varied = len(errors) > 9 and errors.std() > 0 and values.std() > 0
    small = len(errors) and np.mean(errors <= 0.6 * values) > 0.7
    return _points(
        (1.5, small),
        (-3, not small and base.span[0] >= 0 and _error_name_score(facts.column.title) < 3),
        (-1, varied and np.corrcoef(errors, values)[0, 1] < -0.4),  # Secchi depth, beside algae
    )


@lru_cache(4 * _NEAR)
def _error_name_score(title: str) -> float:
    words = _title_words(title)
    if _ERROR_SIGN.search(title) or "".join(words) in known.sure_uncertainties:
        return 5
    if known.uncertainties.among([*words, "".join(words)]):
        return 3
    return 2 * (known.doubtful_uncertainties.among(words) and not _SELENIUM.search(title))


@lru_cache(4 * _NEAR)
def _subject(title: str) -> frozenset[str]:
    """What is left of a title such as "Hf 2SE (ppm)" without the uncertainty and the unit."""
    words = [word for word in _title_words(title) if len(word) == 1 or not is_unit(word)]
    for endings in known.uncertainties, known.doubtful_uncertainties, known.uncertainty_words:
        words = [endings.without_ending(word) for word in words]
    return frozenset(filter(None, words))


def _title_words(title: str) -> list[str]:
    return tokens(re.sub(r"(?<=[a-z\d])(?=Err|Unc|S[DE]$)", " ", title))  # ThErr is two

"""Recognizing a long table, with one row for each sample and analyte, and its parts.

A grouping of rows is an array of codes: a number for each row, from 0 in order of appearance.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..core.arrays import Bools, Ints
from ..core.frozen import Frozen
from ..core.messages import Fix, Notice, Text
from ..core.parameters import Settings
from ..table.cells import CellType
from ..table.table import no_such_column
from ..table.vocabulary import WordList, key, known, tokens
from .layout.block import BlockColumn, TableBlock
from .layout.headings import distinct_names
from .sources.raw_column import factorize

_MOST_BLANK_KEYS = 100  # samples; with more, a blank is a value of its own
_HEAD_ROWS = 1000  # these show whether a table is long


def first_rows(codes: Ints) -> Ints:
    """The row in which each code first appears."""
    firsts = np.full(codes.max() + 1, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    return firsts


def combine(first: Ints, second: Ints) -> Ints:
    """The grouping by two groupings at once."""
    return factorize(first * (second.max() + 1) + second)


class LongColumn:
    """A column of a long table, seen as a way to group the rows."""

    def __init__(self, column: BlockColumn, name: str) -> None:
        self.column, self.name, self.raw = column, name, column.raw
        self.key, words = key(column.heading.short_name), tokens(column.heading.short_name)
        when_or_what = any(each.among(words) for each in (known.dates, known.years, known.things))
        self.has_key_name = self.key in known.plain_ids or when_or_what  # such as "Site" or "Date"
        types = column.raw.types()
        self.has_value: Bools = (types != CellType.BLANK) & (types != CellType.GAP)
        # For each row, the one that holds its cell: what is typed only once holds downward.
        rows, typed = np.arange(len(types)), types != CellType.BLANK
        sparse = typed[0] and typed.mean() <= 0.5
        self.typed_rows: Ints = np.maximum.accumulate(rows * typed) if sparse else rows

    @cached_property
    def codes(self) -> Ints:
        codes = self.raw.codes
        return codes if self.has_value.all() else factorize(codes[self.typed_rows])

    def first_values(self, groups: Ints) -> Ints:
        """For each group, the first row in which the column has a value; or else its first row."""
        rows = np.r_[np.flatnonzero(self.has_value), np.arange(len(groups))]
        return rows[first_rows(groups[rows])]

    def varies_in(self, groups: Ints) -> Bools:
        """For each group, whether the column has more than one value in it."""
        differs = self.has_value & (self.codes != self.codes[self.first_values(groups)][groups])
        return np.bincount(groups, differs) > 0


class LongForm(Frozen):
    """The parts of a long table."""

    names: LongColumn  # of the analytes
    values: LongColumn
    others: list[LongColumn]
    keys: list[LongColumn]  # those of the others that tell samples apart
    samples: Ints  # groupings
    analytes: Ints

    def text_column(self, names: WordList) -> LongColumn | None:
        """The first column of text with one of these names, such as that of the units."""
        fitting = (c for c in self.others if c.key in names and not c.raw.holds_numbers)
        return next((column for column in fitting if column.raw.types().any()), None)


def find_long_form(block: TableBlock, settings: Settings, notices: list[Notice]) -> LongForm | None:
    """The table's parts, if the user or two signs say that it is long. One sign gets a notice."""
    given = settings.names_from or settings.values_from
    keys = [key(column.heading.short_name) for column in block.columns]
    widest = 200 if known.long_names.among(keys) or known.long_values.among(keys) else 6
    if settings.keep_long or not (given or (len(block) > 3 and 3 <= len(keys) <= widest)):
        return None
    head = _long_columns(block.take(np.arange(min(len(block), _HEAD_ROWS))))
    values = _find_column(head, settings, "values_from", _score_as_values)
    others = [column for column in head if column is not values]
    names = _find_column(others, settings, "names_from", _score_as_names)
    if values is None or names is None:
        return None
    has_units = known.long_units.among(column.key for column in others)
    signs: float = int(_score_as_names(names)) + (values.key in known.long_values) + has_units
    if not (given or signs):
        return None
    columns = _long_columns(block) if given or signs > 1 else head
    form = _find_parts(columns, columns[head.index(names)], columns[head.index(values)])
    if given or (signs := signs - _count_objections(form)) != 1:
        return form if given or signs > 1 else None
    message = Text(
        "This may be a long table, in which “{names}” says what each “{values}” is.",
        names=names.name,
        values=values.name,
    )
    fix = Fix(Text("Make one row a sample"), {"names_from": names.name, "values_from": values.name})
    notices.append(Notice("possibly_long", message, fix=fix))
    return None


def _long_columns(block: TableBlock) -> list[LongColumn]:
    return [*map(LongColumn, block.columns, distinct_names([c.heading for c in block.columns]))]


def _find_column(
    columns: list[LongColumn], settings: Settings, option: str, score: Callable[[LongColumn], float]
) -> LongColumn | None:
    """The column that the option names; or else the last of those that score best, above 0."""
    if not settings[option]:
        best = max(reversed(columns), key=score, default=None)
        return best if best and score(best) > 0 else None
    for column in columns:
        if settings[option] in (column.name, column.column.heading.typed):
            return column
    raise no_such_column(settings[option], [column.name for column in columns], option)


def _score_as_values(column: LongColumn) -> float:
    named = column.key in known.long_values and column.has_value.any()
    return float(2 * named + column.raw.holds_numbers)


def _score_as_names(column: LongColumn) -> float:
    """Gives 1 for a name such as "Parameter", and 1 for analytes. Few words only break a tie."""
    firsts = first_rows(column.codes)
    if column.key in known.long_units or len(firsts) > len(column.codes) / 2:
        return 0
    texts = column.raw.take(firsts[:100])
    analytes = np.mean([known.analytes.among(tokens(str(cell))[:2]) for cell in texts.cells()])
    words = not texts.holds_numbers and len(firsts) > 1
    return (column.key in known.long_names) + bool(analytes > 0.4) + words / (1 + len(firsts))


def _count_objections(form: LongForm) -> float:
    """Counts the further columns that measure each row, as a wide table's do."""
    rows, results = len(form.samples), combine(form.samples, form.analytes).max() + 1
    if results < max(1.5 * (form.samples.max() + 1), rows / 2):  # few analytes, or many repeats
        return np.inf
    return sum(
        all(column.varies_in(groups).any() for groups in (form.samples, form.analytes))
        for column in form.others
        if column.raw.holds_numbers and column.key not in known.long_details
        if (column.raw.values() % 1 > 0).any() or column.codes.max() < 0.9 * rows  # no numbering
    )


def _find_parts(columns: list[LongColumn], names: LongColumn, values: LongColumn) -> LongForm:
    others, analytes = [c for c in columns if c not in (names, values)], names.codes
    for column in others:
        if column.key in known.long_fractions and not column.raw.holds_numbers:
            analytes = combine(analytes, column.codes)
    of_results = known.long_details, known.long_units, known.long_fractions
    candidates = [
        column
        for column in others
        if not any(column.key in words for words in of_results)
        if column.has_key_name or combine(analytes, column.codes).max() > analytes.max()
    ]
    return LongForm(names, values, others, *_find_samples(candidates, analytes), analytes)


def _find_samples(candidates: list[LongColumn], analytes: Ints) -> tuple[list[LongColumn], Ints]:
    """Chooses the key columns, the best first, and groups the rows into samples by them.

    A key parts a group into groups that each have several analytes again. A column that belongs
    to single results, as their serial number does, only makes more groups.
    """
    samples: Ints = np.zeros(len(analytes), np.intp)
    n_samples, n_results, keys = 1, analytes.max() + 1, list[LongColumn]()
    while candidates:
        gains = {}
        for column in candidates:
            finer = combine(samples, column.codes)
            if (count := finer.max() + 1) > n_samples:
                results = combine(finer, analytes).max() + 1
                sure = column.has_key_name and column.has_value.all() and results >= 1.5 * count
                gains[column] = sure, (results - n_results) / (count - n_samples), count, results
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or not (gains[best][0] or gains[best][1] > 1):
            break
        samples, (n_samples, n_results) = combine(samples, best.codes), gains[best][2:]
        candidates, keys = [column for column in gains if column is not best], [*keys, best]
    return keys, _join_blank_keys(samples, keys, analytes)


def _join_blank_keys(samples: Ints, keys: list[LongColumn], analytes: Ints) -> Ints:
    """Adds rows with a blank key to the one sample that has their other keys, but not them."""
    firsts = first_rows(samples)
    codes = np.array([np.where(c.has_value[c.typed_rows], c.codes, -1)[firsts] for c in keys])
    complete = (codes >= 0).all(0)
    strays = np.flatnonzero(~complete).tolist()
    for stray in 2 * strays if len(strays) <= _MOST_BLANK_KEYS else ():  # one may settle another
        stray_codes, rows = codes[:, [stray]], samples == stray
        fitting = complete & ((codes == stray_codes) | (stray_codes < 0)).all(0)
        fitting[samples[np.isin(analytes, analytes[rows])]] = False
        if np.count_nonzero(fitting) == 1:
            samples[rows] = np.argmax(fitting)
    return factorize(samples)

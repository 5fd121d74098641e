"""Panel data: a table with a row for each region, or firm or school, in each of several years."""

import re
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Ints
from .table import Column, Kind, Role
from .vocabulary import key, known, tokens

_YEAR = re.compile(r"(1[89]|2[01])\d\d(年度?|-01-01|-12-31)?")
_FEWEST_REGIONS = 5


def year_column(columns: Sequence[Column]) -> Column | None:
    """The first column that is no feature and holds several years, and nothing else."""
    for column in columns:
        first = (column.text(row).strip() for row in range(len(column.values))[:5])  # a quick check
        if column.role not in (Role.FEATURE, Role.WEIGHT) and any(map(_YEAR.fullmatch, first)):
            years = column.categories[0]
            if len(years) > 1 and all(map(_YEAR.fullmatch, years)):
                return column
    return None


def distinct_regions(column: Column) -> tuple[tuple[str, ...], Ints]:
    """The column's `categories`, where spaces do not count: yearbooks write 北 京 for 北京."""
    names, codes = column.categories
    spellings: dict[str, str] = {}
    unspaced = ["".join(name.split()) for name in names]
    for bare, name in sorted(zip(unspaced, names, strict=True), key=lambda pair: len(pair[1])):
        spellings.setdefault(bare, name)
    places = {bare: place for place, bare in enumerate(spellings)}
    return tuple(spellings.values()), np.array([*map(places.get, unspaced), -1])[codes]


def recurs_yearly(column: Column, year: Column) -> bool:
    """Whether the column's values recur from year to year, but hardly ever within one."""
    (names, regions), (years, periods) = distinct_regions(column), year.categories
    pairs = len(np.unique((regions * len(years) + periods)[(regions >= 0) & (periods >= 0)]))
    return len(names) > 1 and pairs >= max(1.5 * len(names), 0.9 * len(regions))


def region_column(columns: Sequence[Column]) -> Column | None:
    """The column of text that names a panel's rows. A few treatments in each year are no panel."""
    if not (year := year_column(columns)):
        return None
    texts = (c for c in columns if c.kind == Kind.TEXT and recurs_yearly(c, year))
    regions = (c for c in texts if len(c.categories[0]) >= _FEWEST_REGIONS or is_regional(c))
    return next(regions, None)


def is_regional(column: Column) -> bool:
    """Whether the column is named like a column of regions, or begins with well-known ones."""
    if column.kind != Kind.TEXT:
        return False
    first = {key(column.text(row)) for row in range(len(column.values))[:200]}
    return known.regions.among(tokens(column.name)) or sum(n in known.places for n in first) > 2

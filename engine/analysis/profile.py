"""The profile: the typical value of each column and category in each cluster."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.formats import Cell, Format, format_number, typical_decimals
from ..core.frozen import Frozen
from ..preparation.steps.censoring import CENSORED_MARKS
from ..table.table import Column, Mark, Reason
from ..table.vocabulary import known, tokens
from .categories import CrossTable
from .summary import CountedRows, Summary, ratio

FULL_SHADE = 1.5  # standard deviations from the mean
MOST_LIMITS = 1000  # censored cells that are read to find the usual one
MOST_VALUES = 3  # of one category
LEAST_SEPARATION = 0.03  # below it, a category shows only one value


class ProfileRow(Frozen, eq=False):
    """The clusters' typical values in a measured column, or their shares of a category's value."""

    column: Column
    clustered: bool
    values: Floats  # each cluster's typical value
    overall: float  # that of all rows
    shades: Floats  # from −1 for the lowest values to 1 for the highest
    separation: float  # η², the share of the column's variance that lies between the clusters
    is_share: bool  # as of a yes/no column or a category
    averaged: bool = True  # or else the typical values are medians
    share_of_total: Floats | None = None
    category: str = ""  # the title of the value whose shares these are
    # For each cluster and then all rows: the usual cell, such as "<0.5", where most are censored.
    limits: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.category or self.column.title

    @property
    def format(self) -> Format:
        if self.is_share:
            return "percent"
        is_year = 1000 < self.overall < 2200 and known.years.among(tokens(self.column.name))
        return "year" if is_year else "typical"

    @property
    def cells(self) -> list[Cell]:
        """The value, or a detection limit in its place, for each cluster and then for all rows."""
        numbers = [*self.values.tolist(), self.overall]
        limits = self.limits or [""] * len(numbers)
        return [limit or number for limit, number in zip(limits, numbers, strict=True)]

    def written(self, cell: Cell) -> str:
        """Format a cell with the digits that this row has everywhere."""
        return format_number(cell, self.format, typical_decimals(self.cells))


def is_yes_or_no(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all() and (values == 1).any())


def is_amount(column: Column) -> bool:
    """Whether a column's title suggests values that add up, unlike a pH, a score or a duration."""
    if column.reason == Reason.RANKS or any(sign in column.title for sign in "%‰°℃"):
        return False
    words = tokens(column.title)
    unnumbered = (word for before, word in pairwise(["", *words]) if not before.isdigit())
    return not (known.levels.among(words) or known.durations.among(unnumbered))


def measured_rows(
    counted: CountedRows,
    columns: Sequence[Column],
    summary: Summary,
    sample: Floats,
    separation: Floats,
) -> Iterator[ProfileRow]:
    """Make the profile's row of each column. `sample` is columns × some rows, for the shades."""
    clustered, typical = set(counted.placement.model.pipeline.names), summary.typical
    for j, column in enumerate(columns):
        present, overall = np.sort(sample[j][np.isfinite(sample[j])]), float(summary.overall[j])
        shades: Floats
        if len(present) < 2:
            shades = np.zeros(len(typical))
        elif summary.averaged[j]:
            shades = ratio(typical[:, j] - overall, FULL_SHADE * present.std())
        else:  # by rank, since a skewed column has no useful standard deviation
            levels = np.append(typical[:, j], overall)
            ranks = present.searchsorted(levels) + present.searchsorted(levels, "right")
            shades = np.where(np.isnan(levels), 0, (ranks - ranks[-1]) / len(present))[:-1]
        yield ProfileRow(
            column,
            column.name in clustered,
            typical[:, j],
            overall,
            np.nan_to_num(shades).clip(-1, 1),
            float(np.nan_to_num(separation[j])),
            bool(summary.averaged[j]) and is_yes_or_no(column.values),
            bool(summary.averaged[j]),
            summary.share_of_total[:, j],
            limits=_limits(counted, column) if column.censored else (),
        )


def category_rows(table: CrossTable, clustered: bool) -> Iterator[ProfileRow]:
    """Make rows of the values that differ most between clusters. Of two values, one is enough."""
    sizes, shares, overall = table.counts.sum(0), table.shares, table.overall
    variances = overall * (1 - overall)
    if not variances.any():
        return
    between = np.nansum(sizes * np.square(shares - overall[:, None]), axis=1) / sizes.sum()
    separation = float(between.sum() / variances.sum())  # Goodman and Kruskal's tau
    most = MOST_VALUES if separation >= LEAST_SEPARATION else 1
    shown = np.argsort(-between, kind="stable")[:most].tolist()
    if len(overall) == 2:
        shown = [table.values.index("1") if set(table.values) == {"0", "1"} else 0]
    for j in sorted(shown):
        shades = np.nan_to_num((shares[j] - overall[j]) / (FULL_SHADE * np.sqrt(variances[j])))
        numbers = shares[j], float(overall[j]), shades.clip(-1, 1), separation
        yield ProfileRow(table.column, clustered, *numbers, is_share=True, category=table.title(j))


def _limits(counted: CountedRows, column: Column) -> tuple[str, ...]:
    """The usual censored cell of each cluster, then of all rows, where the median is censored."""
    rows, labels, marks = counted.rows, counted.labels, column.marks
    assert marks is not None

    def usual(group: Ints) -> str:
        beyond = group[np.isin(marks[group], CENSORED_MARKS)]
        present = np.isfinite(column.values[group]) | (marks[group] == Mark.UNDETECTED)
        if 2 * len(beyond) <= present.sum():
            return ""
        return Counter(map(column.text, beyond[:MOST_LIMITS].tolist())).most_common(1)[0][0]

    return (*(usual(rows[labels == k]) for k in range(counted.placement.clusters)), usual(rows))

"""How the values of each category are spread over the clusters."""

from functools import cached_property

import numpy as np

from ..clustering.model import Placement
from ..core.arrays import Floats, Ints
from ..core.formats import format_number
from ..core.frozen import Frozen
from ..core.messages import Text
from ..table.table import Column
from .agreement import contingency
from .summary import ratio

LEAST_LEAD = 0.2  # of a value's share in a cluster over its share in the other rows
LEAST_Z_SCORE = 3  # the same in standard errors


class CrossTable(Frozen, eq=False):
    """The counts of one category's values in each cluster, with the χ² test."""

    column: Column
    values: tuple[str, ...]  # the most frequent first
    counts: Ints  # values × clusters

    def title(self, value: int) -> str:
        """The heading of a value, such as "Land use: rural". A yes goes by the column's name."""
        yes = self.values[value] == "1" and set(self.values) == {"0", "1"}
        return self.column.title if yes else f"{self.column.title}: {self.values[value]}"

    @cached_property
    def shares(self) -> Floats:
        """Each value's share of the rows of each cluster that have a value."""
        return ratio(self.counts, self.counts.sum(0))

    @cached_property
    def overall(self) -> Floats:
        return ratio(self.counts.sum(1), self.counts.sum())

    @cached_property
    def _occupied(self) -> Ints:
        return self.counts[:, self.counts.any(0)]

    @cached_property
    def chi_squared(self) -> float:
        """Pearson's χ², without a correction. NaN unless there are two values and two clusters."""
        if min(self._occupied.shape) < 2:
            return np.nan
        expected = np.outer(self.overall, self._occupied.sum(0))
        return float((np.square(self._occupied - expected) / expected).sum())

    @cached_property
    def p(self) -> float:
        from scipy.special import chdtrc  # `scipy.stats` takes several times as long to load

        return float(chdtrc(np.prod(np.subtract(self._occupied.shape, 1)), self.chi_squared))

    @cached_property
    def cramers_v(self) -> float:
        most = self.counts.sum() * (min(self._occupied.shape) - 1)
        return float(np.sqrt(ratio(np.array(self.chi_squared), most)))


def cross_tables(placement: Placement) -> tuple[CrossTable, ...]:
    """A cross table for each category that has values, whether it is a feature or not."""
    tables = []
    for column in (column for column in placement.table.columns if column.is_category):
        names, codes = column.categories
        counts = contingency(codes[placement.prepared.rows], placement.assignment.labels)[1:, 1:]
        counts = np.pad(counts, ((0, 0), (0, placement.clusters - counts.shape[1])))
        totals = counts.sum(1)
        if len(order := np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]):
            tables.append(CrossTable(column, tuple(names[code] for code in order), counts[order]))
    return tuple(tables)


def frequent_values(tables: tuple[CrossTable, ...], cluster: int) -> list[tuple[str, Text]]:
    """The values that a cluster has far more often than the other rows, the strongest first.

    A category gives at most one, as its title and as a phrase with its shares.
    """
    found = []
    for table in tables:
        inside, shares, overall = table.counts[:, cluster], table.shares[:, cluster], table.overall
        others = table.counts.sum(1) - inside
        if not (inside.any() and others.any()):
            continue
        leads = shares - others / others.sum()
        best = int(leads.argmax())
        error = np.sqrt(overall[best] * (1 - overall[best]) * (1 / inside.sum() + 1 / others.sum()))
        if leads[best] >= max(LEAST_LEAD, LEAST_Z_SCORE * error):
            phrase = Text(
                "{name} ({value}, against {overall} overall)",
                name=table.title(best),
                value=format_number(shares[best], "percent"),
                overall=format_number(overall[best], "percent"),
            )
            found.append((leads[best], table.title(best), phrase))
    return [(title, phrase) for _, title, phrase in sorted(found, key=lambda entry: -entry[0])]

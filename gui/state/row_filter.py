"""Which rows the table and the plots show."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from msgspec.structs import replace

from engine.core.arrays import Bools, Ints
from engine.core.frozen import Frozen
from engine.judging.verdict import AMBIGUOUS_BELOW
from engine.result import Result


class ValueFilter(Frozen, eq=False):
    """A filter on one column. As in a spreadsheet, its rows stay when cells are corrected."""

    key: tuple[str, str]  # of the grid's column
    passing: Bools  # for each of the table's rows
    of_result: bool  # whether another run makes it meaningless


class RowFilter(Frozen):
    """A kind of row in the result, narrowed by any filters on columns."""

    kind: Literal["all", "cluster", "ambiguous", "unusual"] = "all"
    cluster: int = 0
    threshold: float = AMBIGUOUS_BELOW  # a row is ambiguous if its top membership is lower
    columns: tuple[ValueFilter, ...] = ()

    def with_columns(self, columns: Iterable[ValueFilter]) -> "RowFilter":
        return replace(self, columns=tuple(columns))

    def carried_over(self, result: Result | None, same_rows: bool) -> "RowFilter":
        """The part of the filter that still applies after another run, or in another table."""
        kept = self.with_columns(f for f in self.columns if same_rows and not f.of_result)
        if result is None or not same_rows or self.kind == "cluster":
            return replace(kept, kind="all", cluster=0)
        return kept

    def rows(self, result: Result | None) -> Ints | None:
        """The table's rows that pass, ascending; None for all."""
        rows = self._of_kind(result)
        for each in self.columns:
            rows = np.flatnonzero(each.passing) if rows is None else rows[each.passing[rows]]
        return rows

    def _of_kind(self, result: Result | None) -> Ints | None:
        if result is None or self.kind == "all":
            return None
        if self.kind == "unusual":
            return np.flatnonzero(result.unusual)
        labels = result.assignment.labels
        if self.kind == "cluster":
            return result.prepared.rows[labels == self.cluster]
        unsure = result.assignment.memberships.max(1) < self.threshold
        return result.prepared.rows[unsure & (labels >= 0) & ~result.unusual[result.prepared.rows]]

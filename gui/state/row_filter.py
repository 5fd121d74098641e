"""Which rows the table and the plots show."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core.arrays import Ints
from engine.judging.verdict import AMBIGUOUS_BELOW
from engine.result import Result


@dataclass(frozen=True)
class RowFilter:
    kind: Literal["all", "cluster", "ambiguous", "outliers"] = "all"
    cluster: int = 0
    threshold: float = AMBIGUOUS_BELOW  # a row is ambiguous if its top membership is lower

    def rows(self, result: Result | None) -> Ints | None:
        """The table's rows that pass, rising; None for all."""
        if result is None or self.kind == "all":
            return None
        if self.kind == "outliers":
            return np.unique(np.asarray(result.verdict.outliers, np.intp))
        labels = result.assignment.labels
        if self.kind == "cluster":
            return result.prepared.rows[labels == self.cluster]
        unsure = result.assignment.memberships.max(1) < self.threshold
        return result.prepared.rows[unsure & (labels >= 0)]

"""The working copy of the features while they are prepared, and the account of what was done."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.arrays import Bools, Floats, Ints, sample_indices
from ..core.messages import Fix, Notice, Text
from ..core.statistics import half_smallest_positive
from ..core.threads import in_parallel
from ..table.table import Column, Mark, Table
from . import recipe as steps
from .step_options import CENSORED


class Draft:
    def __init__(
        self,
        table: Table,
        columns: Sequence[Column],
        leave_out: Sequence[int] = (),
        sample: int | None = None,
    ):
        self.table = table
        self.rows: Ints = np.arange(len(table))
        self.left_out: dict[Text, Ints] = {}
        self.filled: dict[str, tuple[Ints, Floats]] = {}
        self.notices: list[Notice] = []
        if leave_out and (unwanted := np.isin(table.source_rows, leave_out)).any():
            self.left_out[steps.LEFT_OUT_BY_USER] = self.rows[unwanted]
            self.rows = self.rows[~unwanted]
        if sample and sample < len(self.rows):
            drawn = sample_indices(len(self.rows), sample, 0)
            self.left_out[steps.LEFT_OUT_UNSAMPLED] = np.delete(self.rows, drawn)
            self.rows = self.rows[drawn]
        self._set_columns(columns, steps.gather(columns, self.rows))
        self._gaps: dict[Column, Bools] = {}  # only for columns that have some
        self._ranges: dict[Column, tuple[float, float]] = {}  # only while they are known
        self._censored_rule = ""

    def _set_columns(self, columns: Sequence[Column], lines: Floats) -> None:
        self.columns, self.lines = tuple(columns), lines
        self._line = dict(zip(columns, lines, strict=True))

    def present(self, column: Column) -> Floats:
        line = self._line[column]
        return line[~self._gaps[column]] if column in self._gaps else line

    def range(self, column: Column) -> tuple[float, float]:
        line = self._line[column]
        return self._ranges.get(column) or (float(line.min()), float(line.max()))

    def floor(self, column: Column) -> float:
        """Half the smallest positive measurement or, failing that, detection limit."""
        line = self._line[column]
        measured = line if column.marks is None else column.measured[self.rows]
        return half_smallest_positive(measured) or half_smallest_positive(line)

    def missing_share(self, column: Column) -> float:
        return float(self._gaps[column].mean()) if column in self._gaps else 0.0

    def censored_share(self, column: Column) -> float:
        return self._censored(column) / len(self.rows)

    def _censored(self, column: Column) -> int:
        if column.marks is None:
            return 0
        return int(
            np.isin(column.marks[self.rows], (Mark.BELOW, Mark.ABOVE, Mark.UNDETECTED)).sum()
        )

    def resolve_censored(self, rule: str, floors: Mapping[Column, float]) -> None:
        """After this, whatever is not finite is a gap."""
        self._censored_rule = rule
        for column, line in self._line.items():
            if column.marks is not None:
                steps.resolve_censored(line, column.marks[self.rows], rule, floors[column])
        if not len(self.rows):
            return
        for column, ends in zip(self.columns, in_parallel(self.range, self.columns), strict=True):
            if np.isfinite(ends).all():
                self._ranges[column] = ends
            else:
                self._gaps[column] = ~np.isfinite(self._line[column])

    def drop_rows(self, unwanted: Bools, reason: Text) -> None:
        if not unwanted.any():
            return
        earlier = self.left_out.get(reason, self.rows[:0])
        self.left_out[reason] = np.union1d(earlier, self.rows[unwanted])
        kept = ~unwanted
        self.rows = self.rows[kept]
        self._set_columns(self.columns, self.lines.compress(kept, axis=1))
        self._gaps = {column: gaps[kept] for column, gaps in self._gaps.items() if gaps[kept].any()}
        self._ranges = {}

    def drop_empty_rows(self) -> None:
        if all(column in self._gaps for column in self.columns):
            empty = np.logical_and.reduce([self._gaps[column] for column in self.columns])
            self.drop_rows(empty, steps.LEFT_OUT_EMPTY)

    def drop_incomplete_rows(self, rules: Mapping[Column, str]) -> None:
        if strict := [gaps for column, gaps in self._gaps.items() if rules[column] == "drop"]:
            self.drop_rows(np.logical_or.reduce(strict), steps.LEFT_OUT_INCOMPLETE)

    def drop_columns(
        self, reasons: Mapping[Column, Text], fixes: Mapping[Column, Fix] | None = None
    ) -> None:
        if not reasons:
            return
        for column, reason in reasons.items():
            message = Text("“{name}” is left out: {reason}.", name=column.name, reason=reason)
            self.notices.append(Notice("column_left_out", message, fix=(fixes or {}).get(column)))
            self._gaps.pop(column, None)
            self.filled.pop(column.name, None)
        kept = [index for index, column in enumerate(self.columns) if column not in reasons]
        for place, index in enumerate(kept):  # in place, as the lines may fill much of the memory
            self.lines[place] = self.lines[index]
        self._set_columns([self.columns[index] for index in kept], self.lines[: len(kept)])

    def fill(self, values: Mapping[Column, float], interpolated: Sequence[Column] = ()) -> None:
        for column, gaps in self._gaps.items():
            line = self._line[column]
            if column in interpolated and not gaps.all():
                line[gaps] = np.interp(self.rows[gaps], self.rows[~gaps], line[~gaps])
            else:
                line[gaps] = values[column]
            self.filled[column.name] = (self.rows[gaps], line[gaps])
        self._gaps = {}

    def transform(self, features: Sequence[steps.Feature]) -> None:
        logged = zip(self.lines, features, strict=True)
        if names := [f.name for line, f in logged if f.transform != "none" and line.min() <= 0]:
            message = Text(
                "For the logarithm, values that are not above zero count as half the column's "
                "smallest positive value in: {names}.",
                names=names,
            )
            self.notices.append(Notice("zeros_replaced", message))
        steps.transform(self.lines, features)

    def all_notices(self) -> tuple[Notice, ...]:
        notices = [*self.notices, *map(self._rows_notice, self.left_out)]
        if censored := {c.name: count for c in self.columns if (count := self._censored(c))}:
            message = Text(
                "Beyond a detection limit: {count:value|values}, in {names}. Counted as: {rule}.",
                count=sum(censored.values()),
                names=list(censored),
                rule=CENSORED.choices[self._censored_rule],
            )
            notices.append(Notice("values_censored", message))
        if self.filled:
            message = Text(
                "Filled {count:gap|gaps}, in {names}.",
                count=sum(len(rows) for rows, _ in self.filled.values()),
                names=list(self.filled),
            )
            notices.append(Notice("values_filled", message))
        return tuple(notices)

    def _rows_notice(self, reason: Text) -> Notice:
        rows = self.left_out[reason]
        message = Text(
            "Left out {count:row|rows} ({reason}). Row numbers: {rows}.",
            count=len(rows),
            reason=reason,
            rows=self.table.source_rows[rows].tolist(),
        )
        fix = None
        if reason == steps.LEFT_OUT_BY_USER:
            fix = Fix(Text("Take them back"), {"leave_out": None})
        return Notice("row_left_out", message, fix=fix)

"""Filling gaps, or leaving out the rows that have them."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np

from ...core.arrays import Floats
from ...core.formats import format_number
from ...core.frozen import LazyDict
from ...core.messages import Notice, Text, listed
from ...core.parameters import Choice, Number, PerColumn, Settings
from ...core.statistics import is_constant, median
from ..prepared import Learned, Prepared, Step
from ..similar import SIMILAR_ROWS, completed, donors_among
from ..working_copy import LeftOut, WorkingCopy
from .censoring import Censoring, resolve_censored

MISSING = Choice(
    "missing",
    Text("Gaps"),
    Text(
        "What takes the place of a missing value. Similar rows give the best estimate. Choose "
        "linear for rows in order of time or depth, and drop when only complete rows should count."
    ),
    "median",
    choices={
        "similar": Text("Fill from similar rows"),
        "median": Text("Fill with the median"),
        "mean": Text("Fill with the mean"),
        "linear": Text("Interpolate along the rows"),
        "constant": Text("Fill with a constant"),
        "drop": Text("Leave the row out"),
    },
)
FILL_VALUE = Number(
    "fill_value",
    Text("Constant for gaps"),
    Text("The value, in original units, for gaps that are filled with a constant."),
    0.0,
    advanced=True,
)
COLUMN_MISSING = PerColumn(
    "column_missing",
    Text("Gaps, by column"),
    Text("A gap rule for single columns, where the table's rule does not suit them."),
    of=MISSING,
    advanced=True,
)


class Gaps(Step, eq=False):
    """Deals with each column's gaps by the rule that the user chose for it."""

    rules: Mapping[str, str]  # by the column's name
    fills: Mapping[str, float]  # by a fixed rule, and wherever neighbors give no estimate
    compared: tuple[str, ...] = ()  # the columns by which rows are similar
    donors: Floats | None = None  # `compared` × a subsample of the rows, with their gaps

    key, saved = "gaps", "rules fills compared donors"
    options = (MISSING, FILL_VALUE, COLUMN_MISSING)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self:
        rules = work.per_column(settings, "missing")
        rules = {name: rule for name, rule in rules.items() if name not in work.closed}
        _drop_incomplete_rows(work, rules)
        columns = {column.name: column for column in work.columns if column.name in rules}
        censoring, rows = work.step(Censoring), work.rows

        def fill(name: str) -> float:
            values = resolve_censored(columns[name], rows, censoring.rule, censoring.floors[name])
            present = values[np.isfinite(values)]
            if rules[name] == "constant" or not len(present):
                return settings.fill_value
            return float(present.mean() if rules[name] == "mean" else median(present))

        if "similar" not in rules.values():
            return cls(rules, LazyDict(columns, fill))
        donors = donors_among(work.by_feature, sum(int(gaps.sum()) for gaps in work.gaps.values()))
        ends = zip(np.fmin.reduce(donors, 1), np.fmax.reduce(donors, 1), strict=True)
        varying = [k for k, (a, b) in enumerate(ends) if a < b and not is_constant(a, b)]
        compared = tuple(work.columns[k].name for k in varying)
        return cls(rules, LazyDict(columns, fill), compared, donors[varying])

    def apply(self, work: WorkingCopy) -> None:
        _drop_incomplete_rows(work, self.rules)
        by_column, rows, estimates = work.by_column(), work.rows, self._estimates(work)
        for column in [column for column in work.gaps if column in by_column]:
            values, gaps = by_column[column], work.gaps[column]
            if self.rules[column.name] == "linear" and not work.is_new and not gaps.all():
                work.fill(column, values, np.interp(rows[gaps], rows[~gaps], values[~gaps]))
            elif self.rules[column.name] == "similar" and column.name in estimates:
                work.fill(column, values, estimates[column.name])
            else:
                work.fill(column, values, self.fills[column.name])

    def _estimates(self, work: WorkingCopy) -> dict[str, Floats]:
        """Estimate the gaps of each compared column from similar rows."""
        places = {column.name: k for k, column in enumerate(work.columns)}
        masks = [work.gaps[c] for c in work.columns if c in work.gaps]
        if self.donors is None or not (masks and self.compared):
            return {}
        compared = np.array([places[name] for name in self.compared])
        by_feature = work.by_feature[np.ix_(compared, np.logical_or.reduce(masks))]
        gaps = ~np.isfinite(by_feature)
        by_feature = completed(np.where(gaps, np.nan, by_feature), self.donors, work.progress)
        if (blank := gaps.all(0)).any():
            by_feature[:, blank] = [[self.fills[name]] for name in self.compared]
        return {name: by_feature[k, gaps[k]] for k, name in enumerate(self.compared)}

    def notices(self, work: WorkingCopy) -> Iterator[Notice]:
        if work.filled:
            message = Text(
                "Filled {count:gap|gaps}, in {names}.",
                count=sum(len(rows) for rows, _ in work.filled.values()),
                names=list(work.filled),
            )
            yield Notice("values_filled", message)

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        for rule in MISSING.choices:
            if names := [name for name in prepared.filled if self.rules.get(name) == rule]:
                constant = format_number(self.fills[names[0]])
                fillers = {
                    "similar": Text(
                        "an estimate from the {count} most similar rows (their mean, adjusted by "
                        "regression on the other features)",
                        count=SIMILAR_ROWS,
                    ),
                    "median": Text("the feature's median"),
                    "mean": Text("the feature's mean"),
                    "linear": Text("linear interpolation along the rows"),
                    "constant": Text("the constant {value}", value=constant),
                }
                yield Text(
                    "Missing values ({count:,}, in {names}) were replaced by {filler}.",
                    count=sum(len(prepared.filled[name][0]) for name in names),
                    names=listed(names),
                    filler=fillers[rule],
                )

    def listed(self, prepared: Prepared) -> Learned:
        counts = {name: len(rows) for name, (rows, _) in prepared.filled.items()}
        fixed = (name for name in self.fills if self.rules[name] not in ("drop", "similar"))
        return {
            Text("Gaps"): {name: MISSING.choices[rule] for name, rule in self.rules.items()},
            Text("Gaps filled"): dict.fromkeys(self.rules, 0) | counts,
            Text("Value for a gap"): {name: self.fills[name] for name in fixed},
        }


def _drop_incomplete_rows(work: WorkingCopy, rules: Mapping[str, str]) -> None:
    if masks := [gaps for column, gaps in work.gaps.items() if rules[column.name] == "drop"]:
        work.drop_rows(np.logical_or.reduce(masks), LeftOut.INCOMPLETE)

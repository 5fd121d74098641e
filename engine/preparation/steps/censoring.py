"""What values beyond a detection limit count as."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.frozen import LazyDict
from ...core.messages import Notice, Text
from ...core.parameters import Choice, Settings
from ...core.statistics import half_smallest_positive
from ...table.table import Column, Mark
from ..prepared import Prepared, Step
from ..working_copy import WorkingCopy

CENSORED = Choice(
    "censored",
    Text("Values beyond a detection limit"),
    Text(
        "What cells such as <0.01 or ND count as. Half the limit is usual; change it when your "
        "field has another convention. A value such as >1000 counts as its limit, or as a gap."
    ),
    "half",
    choices={"half": Text("Half the limit"), "zero": Text("Zero"), "gap": Text("A gap")},
    advanced=True,
)
CENSORED_MARKS = (Mark.BELOW, Mark.ABOVE, Mark.UNDETECTED)


class Censoring(Step):
    """Substitutes for censored cells, and then records the gaps."""

    rule: str
    floors: Mapping[str, float]  # half the smallest positive value: stands for "not detected"

    key, saved = "censoring", "rule floors"
    options = (CENSORED,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self:
        columns, rows = {column.name: column for column in work.columns}, work.rows
        floors = LazyDict(columns, lambda name: detection_floor(columns[name], rows))
        return cls(settings.censored, floors)

    def apply(self, work: WorkingCopy) -> None:
        for column, values in work.by_column().items():
            if column.marks is not None:
                values[:] = resolve_censored(column, work.rows, self.rule, self.floors[column.name])
        work.find_gaps()
        work.drop_empty_rows()

    def resolve(self, column: Column, values: Floats) -> None:
        if column.marks is not None:
            values[:] = resolve_censored(column, slice(None), self.rule, self.floors[column.name])

    def notices(self, work: WorkingCopy) -> Iterator[Notice]:
        if counts := {c.name: n for c in work.columns if (n := count_marked(c, work.rows))}:
            message = Text(
                "Beyond a detection limit: {count:value|values}, in {names}. Counted as: {rule}.",
                count=sum(counts.values()),
                names=list(counts),
                rule=self._counted_as(work),
            )
            yield Notice("values_censored", message)

    def _counted_as(self, work: WorkingCopy) -> list[Text]:
        """What was done with each kind of censored cell that the table has."""
        if self.rule == "gap":
            return [Text("gaps")]
        done = {
            Mark.BELOW: Text("half the limit"),
            Mark.UNDETECTED: Text("half the column's smallest value where no limit is given"),
            Mark.ABOVE: Text("the limit itself for a value above it"),
        }
        if self.rule == "zero":
            done[Mark.BELOW] = done[Mark.UNDETECTED] = Text("zero")
        found = (m for m in done if any(count_marked(c, work.rows, [m]) for c in work.columns))
        return [*dict.fromkeys(done[mark] for mark in found)]

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        zeros, below, above, undetected = (
            sum(count_marked(column, prepared.rows, [mark]) for column in prepared.columns)
            for mark in (Mark.ZERO, *CENSORED_MARKS)
        )
        if zeros:
            yield Text("Blanks in compositions ({count:,}) were taken as zero.", count=zeros)
        if self.rule == "gap":
            if count := below + above + undetected:
                yield Text("Censored values ({count:,}) were treated as missing.", count=count)
            return
        if self.rule == "zero" and (count := below + undetected):
            yield Text("Values below a detection limit ({count:,}) were set to zero.", count=count)
        if self.rule == "half" and below:
            yield Text(
                "Values below a detection limit ({count:,}) were set to half the limit.",
                count=below,
            )
        if self.rule == "half" and undetected:
            yield Text(
                "Non-detects without a stated limit ({count:,}) were set to half the feature's "
                "smallest positive value.",
                count=undetected,
            )
        if above:
            yield Text(
                "Values above an upper limit ({count:,}) were set to that limit.", count=above
            )


def count_marked(column: Column, rows: Ints, marks: Sequence[Mark] = CENSORED_MARKS) -> int:
    return 0 if column.marks is None else int(np.isin(column.marks[rows], marks).sum())


def detection_floor(column: Column, rows: Ints | slice = slice(None)) -> float:
    """Half the smallest positive measurement, or else detection limit; 0 if there is neither."""
    measured = half_smallest_positive(column.measured[rows])
    return measured or half_smallest_positive(column.values[rows])


def resolve_censored(column: Column, rows: Ints | slice, rule: str, floor: float) -> Floats:
    """A copy of some rows' values, with the rule applied to the censored ones."""
    values = column.values[rows].copy()
    if column.marks is None:
        return values
    marks = column.marks[rows]
    if rule == "gap":
        values[np.isin(marks, CENSORED_MARKS)] = np.nan
    elif rule == "zero":
        values[np.isin(marks, (Mark.BELOW, Mark.UNDETECTED))] = 0
    else:
        values[marks == Mark.BELOW] /= 2  # the cell holds its limit
        values[marks == Mark.UNDETECTED] = floor
    return values

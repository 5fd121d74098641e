"""Choosing the rows that take part, and reporting all rows that any step left out."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from ...core.arrays import sample_indices
from ...core.messages import Fix, InputError, Notice, Text, citing
from ...core.parameters import Number, Settings
from ...table.table import Role
from ..prepared import Prepared, Step
from ..working_copy import LeftOut, WorkingCopy

SAMPLE = Number(
    "sample",
    Text("Use a sample of rows"),
    Text("Cluster only this many rows, drawn at random, when the table is too large for memory."),
    whole=True,
    minimum=10,
    advanced=True,
)

# The reasons that the methods paragraph words differently.
IN_A_PAPER = {
    LeftOut.BY_USER: Text("excluded by the analyst"),
    LeftOut.UNSAMPLED: Text("not drawn in a random sample"),
}


class ChosenRows(Step):
    """Leaves out the rows that the user excludes, that a sample misses, or that weigh nothing."""

    key = "chosen_rows"
    options = (SAMPLE,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self:
        numbers = work.table.source_rows[work.rows]
        work.drop_rows(np.isin(numbers, settings.leave_out), LeftOut.BY_USER)
        work.undoing[LeftOut.BY_USER] = {"leave_out": None}
        if settings.sample:
            unsampled = np.ones(len(work.rows), bool)
            unsampled[sample_indices(len(work.rows), settings.sample, 0)] = False
            work.drop_rows(unsampled, LeftOut.UNSAMPLED)
        for column in work.table.with_role(Role.WEIGHT)[:1]:
            weights = column.values[work.rows]
            if len(negative := work.rows[weights < 0]):
                message = Text(
                    "Row weights cannot be negative, as in cell {cell} of “{name}”.",
                    cell=work.table.address(negative[0], column),
                    name=column.name,
                )
                raise InputError(message, "weight")
            work.drop_rows(~np.isfinite(weights) | (weights == 0), LeftOut.UNWEIGHTED)
        return cls()

    def notices(self, work: WorkingCopy) -> Iterator[Notice]:
        for reason, rows in work.left_out.items():
            message = Text(
                "Left out {count:row|rows} ({reason}).", count=len(rows), reason=reason.label
            )
            message = citing(message, work.table.source_rows[rows].tolist())
            changes = work.undoing.get(reason)
            undo = Fix(Text("Take them back"), changes) if changes else None
            yield Notice("row_left_out", message, fix=undo)

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        for reason, rows in prepared.left_out.items():
            yield Text(
                "This count excludes {count:row|rows} ({reason}).",
                count=len(rows),
                reason=IN_A_PAPER.get(reason, reason.label),
            )

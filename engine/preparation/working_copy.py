"""The working copy of the features while they are prepared, and the account of what was done."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Fix, InputError, Notice, Text
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel
from ..table.table import Column, Table

SomeStep = TypeVar("SomeStep")
Cells = dict[str, Ints]  # a column's name → rows of the table


class Axis(Frozen):
    """One coordinate of the prepared rows."""

    name: str | Text
    column: str | None  # the column that it stands for, or None if it mixes several


class LeftOut(StrEnum):
    """Why a row is not clustered."""

    BY_USER = "by_user"
    UNSAMPLED = "unsampled"
    EMPTY = "empty"
    INCOMPLETE = "incomplete"
    UNWEIGHTED = "unweighted"
    FLAT = "flat"
    HARDLY_VARIES = "hardly_varies"
    OTHER_BATCH = "other_batch"

    @property
    def label(self) -> Text:
        return {
            LeftOut.BY_USER: Text("left out by you"),
            LeftOut.UNSAMPLED: Text("not in the sample"),
            LeftOut.EMPTY: Text("no values"),
            LeftOut.INCOMPLETE: Text("has gaps"),
            LeftOut.FLAT: Text("flat, so without a shape"),
            LeftOut.HARDLY_VARIES: Text("too little variation for a shape"),
            LeftOut.UNWEIGHTED: Text("no row weight"),
            LeftOut.OTHER_BATCH: Text("measured on other columns"),
        }[self]


class WorkingCopy:
    """The features of the rows in use, which the steps change in place.

    `by_feature` holds the numeric `columns`, in original units until a step converts them. The
    `categories` join it when they are coded. What the steps find goes into `Prepared`.
    """

    def __init__(
        self, table: Table, features: Sequence[Column], is_new: bool, progress: Progress = UNWATCHED
    ) -> None:
        self.table, self.progress = table, progress
        self.columns = tuple(column for column in features if not column.is_category)
        self.categories = tuple(column for column in features if column.is_category)
        self.is_new = is_new  # whether the steps were fitted to other rows
        self.axes = tuple(Axis(column.name, column.name) for column in self.columns)
        self.rows: Ints = np.arange(len(table))
        self.gaps: dict[Column, Bools] = {}  # only for columns that have some
        self.closed: set[str] = set()  # the columns whose gaps a field's step fills
        self.undoing: dict[LeftOut, dict[str, Any]] = {}  # the settings that take rows back
        self.steps: list[Any] = []  # those that have been applied
        # See `Prepared` for the rest.
        self.aside: Ints | None = None
        self.left_out: dict[LeftOut, Ints] = {}
        self.filled: dict[str, tuple[Ints, Floats]] = {}
        self.replaced: dict[str, tuple[Ints, Floats]] = {}
        self.wild: Cells = {}
        self.grouped: Cells = {}
        self.remote: Ints = self.rows[:0]
        self.notices: list[Notice] = []

    @cached_property
    def by_feature(self) -> Floats:
        """Copied only when first needed, by when a sample may have dropped most rows."""
        copy = np.empty((len(self.columns), len(self.rows)))
        rows = slice(None) if len(self.rows) == len(self.table) else self.rows
        pairs = [*zip(copy, self.columns, strict=True)]
        in_parallel(lambda pair: np.copyto(pair[0], pair[1].values[rows]), pairs, len(self.rows))
        return copy

    @cached_property
    def ranges(self) -> dict[Column, tuple[float, float]]:
        """Each column's lowest and highest value before any conversion. NaN if it has gaps."""
        ends = zip(self.by_feature.min(1).tolist(), self.by_feature.max(1).tolist(), strict=True)
        return dict(zip(self.columns, ends, strict=True))

    @property
    def features(self) -> tuple[Column, ...]:
        return (*self.columns, *self.categories)

    def by_column(self) -> dict[Column, Floats]:
        return dict(zip(self.columns, self.by_feature, strict=True))

    @property
    def inliers(self) -> Ints | slice:
        """The positions of the rows that are not set aside."""
        if self.aside is None:
            return slice(None)
        return np.delete(np.arange(len(self.rows)), self.aside)

    def addresses(self, cells: Cells) -> tuple[str, ...]:
        """The cells' addresses in the source, row by row."""
        places = [(row, k) for k, c in enumerate(self.columns) for row in cells.get(c.name, ())]
        return tuple(self.table.address(row, self.columns[k]) for row, k in sorted(places))

    def step(self, kind: type[SomeStep]) -> SomeStep:
        """The earlier step of this kind, which must have been applied."""
        return next(step for step in self.steps if isinstance(step, kind))

    def per_column(self, settings: Settings, option: str) -> dict[str, str]:
        """An option's value by each feature's name, with the exceptions for single columns."""
        name = f"column_{option}"
        exceptions = {self.table.column(key, name).name: v for key, v in settings[name].items()}
        return {c.name: exceptions.get(c.name, settings[option]) for c in self.features}

    def find_gaps(self) -> None:
        """Record as gaps all values that are not finite, and all blank categories."""
        finite = np.isfinite([*self.ranges.values()]).reshape(-1, 2).all(1)
        gaps = {self.columns[k]: ~np.isfinite(self.by_feature[k]) for k in np.flatnonzero(~finite)}
        gaps |= {column: column.categories[1][self.rows] < 0 for column in self.categories}
        self.gaps = {column: rows for column, rows in gaps.items() if rows.any()}

    def fill(self, column: Column, values: Floats, estimates: Floats | float) -> None:
        """Write estimates into the gaps of a column's `values`, and record them."""
        gaps = self.gaps.pop(column)
        values[gaps] = estimates
        self.filled[column.name] = (self.rows[gaps], values[gaps])
        self.ranges[column] = (float(values.min()), float(values.max()))

    def drop_rows(self, unwanted: Bools, reason: LeftOut) -> None:
        if unwanted.any():
            earlier, kept = self.left_out.get(reason, self.rows[:0]), ~unwanted
            self.left_out[reason] = np.union1d(earlier, self.rows[unwanted])
            self.rows = self.rows[kept]
            self.gaps = {c: gaps[kept] for c, gaps in self.gaps.items() if gaps[kept].any()}
            vars(self).pop("ranges", None)
            if "by_feature" in vars(self):
                self.by_feature = self.by_feature.compress(kept, axis=1)
        if self.is_new and not len(self.rows):
            raise InputError(Text("None of the new rows has the values that are needed."))
        if not self.is_new and len(self.rows) < 2:
            message = Text(
                "Clustering needs at least 2 rows with values, but the count here is {count}.",
                count=len(self.rows),
            )
            raise InputError(message, "missing" if LeftOut.INCOMPLETE in self.left_out else None)

    def drop_empty_rows(self) -> None:
        """Leave out the rows that have no value, or only codes and constants beside many gaps."""
        needed: Sequence[Column] = self.features
        if len(self.gaps) > 1 and not self.is_new:
            measured = [c for c, (low, high) in self.ranges.items() if low != high and not c.rival]
            needed = measured if len(measured) > 2 else needed
        if all(column in self.gaps for column in needed):
            self.drop_rows(np.logical_and.reduce([self.gaps[c] for c in needed]), LeftOut.EMPTY)

    def drop_columns(
        self, reasons: Mapping[Column, Text], fixes: Mapping[Column, Fix] | None = None
    ) -> None:
        """Leave out some columns, each with a notice that gives its reason and its fix."""
        if not reasons:
            return
        for column, reason in reasons.items():
            message = Text("“{name}” is left out: {reason}.", name=column.name, reason=reason)
            self.notices.append(Notice("column_left_out", message, fix=(fixes or {}).get(column)))
            self.gaps.pop(column, None)
            self.ranges.pop(column, None)
            self.filled.pop(column.name, None)
        kept = [index for index, column in enumerate(self.columns) if column not in reasons]
        for place, index in enumerate(kept):  # in place, as a copy might not fit in memory
            self.by_feature[place] = self.by_feature[index]
        self.by_feature = self.by_feature[: len(kept)]
        self.categories = tuple(column for column in self.categories if column not in reasons)
        self.columns = tuple(self.columns[index] for index in kept)
        self.axes = tuple(self.axes[index] for index in kept)


def rows_of(cells: Mapping[str, Ints]) -> Ints:
    """The rows that hold any of the cells, in rising order."""
    return np.unique(np.concatenate([np.empty(0, int), *cells.values()]))

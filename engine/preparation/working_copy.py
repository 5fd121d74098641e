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
from ..core.threads import in_passes
from ..table.table import Column, Table

SomeStep = TypeVar("SomeStep")


class Axis(Frozen):
    """One coordinate of the prepared rows."""

    name: str | Text
    column: str | None  # the one that it stands for; None where it mixes several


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
    """Its by_feature are those of `columns`, in original units, until a step converts them.

    Features that are `categories` have no by_feature until then.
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
        self.aside: Ints | None = None  # positions among `rows`
        self.gaps: dict[Column, Bools] = {}  # only for columns that have some
        self.left_out: dict[LeftOut, Ints] = {}
        self.filled: dict[str, tuple[Ints, Floats]] = {}
        self.wild: dict[str, Ints] = {}  # these three as in `Prepared`
        self.grouped: dict[str, Ints] = {}
        self.remote: Ints = self.rows[:0]
        self.replaced: dict[str, tuple[Ints, Floats]] = {}
        self.closed: set[str] = set()  # the columns whose gaps an earlier step sees to
        self.notices: list[Notice] = []
        self.steps: list[Any] = []
        self._ranges: dict[Column, tuple[float, float]] = {}  # only while they are known

    @cached_property
    def by_feature(self) -> Floats:
        """Copied when first needed."""
        by_feature = np.empty((len(self.columns), len(self.rows)))
        rows = slice(None) if len(self.rows) == len(self.table) else self.rows
        pairs = [*zip(by_feature, self.columns, strict=True)]
        in_passes(lambda pair: np.copyto(pair[0], pair[1].values[rows]), pairs, len(self.rows))
        return by_feature

    @property
    def features(self) -> tuple[Column, ...]:
        return (*self.columns, *self.categories)

    def by_column(self) -> dict[Column, Floats]:
        return dict(zip(self.columns, self.by_feature, strict=True))

    @property
    def inliers(self) -> Ints | slice:
        """The positions of the rows that are not set aside."""
        return (
            slice(None) if self.aside is None else np.delete(np.arange(len(self.rows)), self.aside)
        )

    def addresses(self, cells: Mapping[str, Ints]) -> tuple[str, ...]:
        """Of some cells, given as feature → the table's rows; row by row."""
        places = sorted(
            (row, k) for k, c in enumerate(self.columns) for row in cells.get(c.name, ())
        )
        return tuple(self.table.address(row, self.columns[k]) for row, k in places)

    def step(self, kind: type[SomeStep]) -> SomeStep:
        """One that is always taken, and comes earlier."""
        return next(step for step in self.steps if isinstance(step, kind))

    def per_column(self, settings: Settings, option: str) -> dict[str, str]:
        """An option's value for each column's name, with the exceptions for single columns."""
        exceptions = f"column_{option}"
        own = {self.table.column(n, exceptions).name: v for n, v in settings[exceptions].items()}
        return {column.name: own.get(column.name, settings[option]) for column in self.features}

    def ranges(self) -> dict[Column, tuple[float, float]]:
        """Each column's lowest and highest value."""
        unknown = {c: line for c, line in self.by_column().items() if c not in self._ranges}
        ends = in_passes(_ends, [*unknown.values()], len(self.rows))
        known = self._ranges | dict(zip(unknown, ends, strict=True))
        return {column: known[column] for column in self.columns}

    def find_gaps(self) -> None:
        """Whatever is not finite now is a gap."""
        self._ranges = {c: ends for c, ends in self.ranges().items() if np.isfinite(ends).all()}
        by_feature = self.by_column().items()
        self.gaps = {c: ~np.isfinite(line) for c, line in by_feature if c not in self._ranges}
        blanks = {column: column.categories[1][self.rows] < 0 for column in self.categories}
        self.gaps |= {column: gaps for column, gaps in blanks.items() if gaps.any()}

    def fill(self, column: Column, line: Floats, values: Floats | float) -> None:
        """Close the gaps in a column's line."""
        gaps = self.gaps.pop(column)
        line[gaps] = values
        self.filled[column.name] = (self.rows[gaps], line[gaps])

    def drop_rows(self, unwanted: Bools, reason: LeftOut) -> None:
        if unwanted.any():
            earlier, kept = self.left_out.get(reason, self.rows[:0]), ~unwanted
            self.left_out[reason] = np.union1d(earlier, self.rows[unwanted])
            self.rows, self._ranges = self.rows[kept], {}
            self.gaps = {c: gaps[kept] for c, gaps in self.gaps.items() if gaps[kept].any()}
            if "by_feature" in vars(self):
                self.by_feature = self.by_feature.compress(kept, axis=1)
        self._require_rows()

    def drop_empty_rows(self) -> None:
        """Where several things were measured, codes and constants alone do not make a sample."""
        telling: Sequence[Column] = self.features
        if len(self.gaps) > 1 and not self.is_new:
            constant = {c for c, ends in self.ranges().items() if ends[0] == ends[1]}
            measured = [c for c in self.columns if c not in constant and not c.rival]
            telling = measured if len(measured) > 2 else telling
        if all(column in self.gaps for column in telling):
            self.drop_rows(np.logical_and.reduce([self.gaps[c] for c in telling]), LeftOut.EMPTY)

    def drop_columns(
        self, reasons: Mapping[Column, Text], fixes: Mapping[Column, Fix] | None = None
    ) -> None:
        if not reasons:
            return
        for column, reason in reasons.items():
            message = Text("“{name}” is left out: {reason}.", name=column.name, reason=reason)
            self.notices.append(Notice("column_left_out", message, fix=(fixes or {}).get(column)))
            self.gaps.pop(column, None)
            self.filled.pop(column.name, None)
        kept = [index for index, column in enumerate(self.columns) if column not in reasons]
        for place, index in enumerate(
            kept
        ):  # in place, as the by_feature may fill much of the memory
            self.by_feature[place] = self.by_feature[index]
        self.by_feature = self.by_feature[: len(kept)]
        self.categories = tuple(column for column in self.categories if column not in reasons)
        self.columns = tuple(self.columns[index] for index in kept)
        self.axes = tuple(self.axes[index] for index in kept)

    def _require_rows(self) -> None:
        if self.is_new and not len(self.rows):
            raise InputError(Text("None of the new rows has the values that are needed."))
        if not self.is_new and len(self.rows) < 2:
            message = Text(
                "Clustering needs at least 2 rows with values, but the count here is {count}.",
                count=len(self.rows),
            )
            raise InputError(message, "missing" if LeftOut.INCOMPLETE in self.left_out else None)


def _ends(line: Floats) -> tuple[float, float]:
    return float(line.min()), float(line.max())

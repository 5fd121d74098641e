"""What a step of the preparation is, the pipeline of fitted steps, and the prepared rows."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from msgspec import field
from msgspec.structs import replace

from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Notice, Text
from ..core.parameters import Parameter, Settings
from ..table.table import Column, Table
from .working_copy import Axis, LeftOut, WorkingCopy, rows_of

Learned = Mapping[Text, Mapping[str, Any]]  # heading → feature → value


class Step(Frozen):
    """One part of the preparation. A subclass keeps what it learned in its fields."""

    key: ClassVar[str]  # its record's name in a project
    saved: ClassVar[str] = ""  # the attributes that are saved in it, with spaces between
    options: ClassVar[tuple[Parameter, ...]] = ()
    follows: ClassVar[str]  # for a step that a field of work brings, the key of the one before

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        """Learn the step from the working copy, or return None if there is nothing to do.

        Changes that new rows will not get, such as leaving out a column, are made here.
        """
        raise NotImplementedError

    def apply(self, work: WorkingCopy) -> None:
        """Change the working copy of the rows that the step was fitted to, or of new rows."""
        work.by_feature = self.convert(work.by_feature)

    def convert(self, by_feature: Floats) -> Floats:
        """Convert values that have no gaps, perhaps in place."""
        return by_feature

    @property
    def invertible(self) -> bool:
        return True

    def invert(self, by_feature: Floats) -> Floats:
        return by_feature

    def axes(self, before: tuple[Axis, ...]) -> tuple[Axis, ...]:
        """The axes after the conversion."""
        return before

    def resolve(self, column: Column, values: Floats) -> None:
        """In a copy of a column's values, put the numbers that cells such as <0.05 count as."""

    def row_scores(self, prepared: "Prepared", learned: Mapping[str, Any]) -> Floats | None:
        """A score for each row, if a ranking numbers the clusters from the highest mean down.

        `learned` is what the clustering method learned, such as weights.
        """
        return None

    def describe(self, prepared: "Prepared") -> Iterable[Text]:
        """The step's sentences in the methods paragraph."""
        return ()

    @property
    def sources(self) -> tuple[str, ...]:
        """The references that the methods paragraph cites for the step."""
        return ()

    def notices(self, work: WorkingCopy) -> Iterable[Notice]:
        """The step's notices about the rows and columns that are left after all steps."""
        return ()

    def listed(self, prepared: "Prepared") -> Learned:
        """What the step learned, as columns for the listing of the scaling."""
        return {}


SomeStep = TypeVar("SomeStep", bound=Step)


class Feature(Frozen):
    """A column of numbers that shapes the clusters."""

    name: str
    unit: str
    title: str  # name and unit, as the header has them
    ranks: Mapping[str, float] = field(default_factory=dict)  # ordered words → their numbers


class Pipeline(Frozen, eq=False):
    """The fitted steps, and the columns that they take."""

    features: tuple[Feature, ...]
    offered: tuple[str, ...]  # the features, with those that were left out as sparse or constant
    steps: tuple[Step, ...]
    categories: tuple[str, ...] = ()  # those that shape the clusters, beside the features

    def step(self, kind: type[SomeStep]) -> SomeStep | None:
        return next((step for step in self.steps if isinstance(step, kind)), None)

    def without(self, kind: type[Step]) -> "Pipeline":
        return replace(self, steps=tuple(s for s in self.steps if not isinstance(s, kind)))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the features and the categories."""
        return (*self.names, *self.categories)

    @cached_property
    def layout(self) -> tuple[Axis, ...]:
        """The prepared matrix's columns, each with the table's column that it stands for."""
        axes = tuple(Axis(name, name) for name in self.names)
        for step in self.steps:
            axes = step.axes(axes)
        return axes

    @property
    def axes(self) -> tuple[str, ...]:
        """The names of the prepared matrix's columns."""
        return tuple(str(axis.name) for axis in self.layout)

    @cached_property
    def axis_of_column(self) -> Mapping[str, int]:
        """The index of its axis, for each of the table's columns that is an axis by itself."""
        return {a.column: k for k, a in enumerate(self.layout) if a.column and a.column == a.name}

    @property
    def reduced(self) -> bool:
        """Whether the axes mix the columns."""
        return any(axis.column is None for axis in self.layout)

    @property
    def invertible(self) -> bool:
        return all(step.invertible for step in self.steps)

    def forward(self, original: Floats) -> Floats:
        """Prepare rows × `features` that are in original units, and have no gaps."""
        by_feature = np.array(np.transpose(original), float, order="C")
        for step in self.steps:
            by_feature = step.convert(by_feature)
        return by_feature.T

    def backward(self, prepared: Floats) -> Floats:
        """Bring prepared rows back to original units, if the pipeline is `invertible`."""
        by_feature = np.array(prepared).T
        for step in reversed(self.steps):
            by_feature = step.invert(by_feature)
        return by_feature.T


class Prepared(Frozen, eq=False):
    """The rows that are clustered, and the account of what the preparation did to the table."""

    table: Table
    pipeline: Pipeline
    x: Floats  # rows × axes
    rows: Ints  # the table's rows that are used, rising
    weights: Floats | None
    left_out: Mapping[LeftOut, Ints]  # rows of the table
    filled: Mapping[str, tuple[Ints, Floats]]  # feature → the table's rows filled, and with what
    notices: tuple[Notice, ...]
    aside: Ints | None = None  # positions in `rows` of outliers, which only get memberships
    replaced: Mapping[str, tuple[Ints, Floats]] = field(default_factory=dict)  # wild cells
    # Extreme values, as rows of the table.
    wild: Mapping[str, Ints] = field(default_factory=dict)  # by column: a few, beyond a wide gap
    grouped: Mapping[str, Ints] = field(default_factory=dict)  # by column: many, beyond such a gap
    remote: Ints | None = None  # far out in many columns together

    @property
    def extreme(self) -> Bools:
        """Which of the used rows have a wild cell, or are remote."""
        remote = self.rows[:0] if self.remote is None else self.remote
        return np.isin(self.rows, np.union1d(rows_of(self.wild), remote))

    @property
    def inliers(self) -> "Prepared":
        """The rows that shape the clusters: all but those that are set aside."""
        if self.aside is None:
            return self
        return self.subset(np.delete(np.arange(len(self.rows)), self.aside))

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(self.table.column(name) for name in self.pipeline.names)

    def original(self, feature: int) -> Floats:
        """One feature in original units, with censored values, gaps and wild cells resolved."""
        column = self.table.column(self.pipeline.features[feature].name)
        values = column.values.copy()
        for step in self.pipeline.steps:
            step.resolve(column, values)
        for changes in (self.filled, self.replaced):
            if column.name in changes:
                rows, estimates = changes[column.name]
                values[rows] = estimates
        return values if len(self.rows) == len(values) else values[self.rows]

    def originals(self) -> Floats:
        """Rows × features, as `original` gives them."""
        by_feature = [self.original(feature) for feature in range(len(self.pipeline.features))]
        return np.reshape(by_feature, (len(by_feature), len(self.rows))).T

    def row_numbers(self, positions: Ints | None) -> list[int]:
        """The source's row numbers of some positions in `rows`."""
        return [] if positions is None else self.table.source_rows[self.rows[positions]].tolist()

    def spread_out(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """Extend values of the used rows to all the table's rows, with `blank` for the others."""
        if len(self.rows) == len(self.table):
            return values
        everything = np.full((len(self.table), *values.shape[1:]), blank, values.dtype)
        everything[self.rows] = values
        return everything

    def subset(self, kept: Ints) -> "Prepared":
        """The rows at some positions, without fitting the steps again."""
        weights = None if self.weights is None else self.weights[kept]
        return replace(self, x=self.x[kept], rows=self.rows[kept], weights=weights, aside=None)

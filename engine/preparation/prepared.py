"""The fitted pipeline, and the rows that came out of it."""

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
from .working_copy import Axis, LeftOut, WorkingCopy

Learned = Mapping[Text, Mapping[str, Any]]  # heading → feature → value


class Step(Frozen):
    """Its fields are what was learned. It overrides only what it does."""

    key: ClassVar[str]  # its record's name in a project
    saved: ClassVar[str] = ""  # that record's fields
    options: ClassVar[tuple[Parameter, ...]] = ()
    follows: ClassVar[str]  # for a field's step, the key of the one before it

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        """None if there is nothing to do. What concerns this table alone is done at once."""
        raise NotImplementedError

    def apply(self, work: WorkingCopy) -> None:
        """To the rows that it was fitted to, or to new ones."""
        work.by_feature = self.convert(work.by_feature)

    def convert(self, by_feature: Floats) -> Floats:
        """Complete rows. The by_feature may be changed in place."""
        return by_feature

    @property
    def invertible(self) -> bool:
        return True

    def invert(self, by_feature: Floats) -> Floats:
        return by_feature

    def axes(self, before: tuple[Axis, ...]) -> tuple[Axis, ...]:
        return before

    def resolve(self, column: Column, values: Floats) -> None:
        """Change a copy of a column's values in place to what its cells count as."""

    def row_scores(self, prepared: "Prepared", learned: Mapping[str, Any]) -> Floats | None:
        """A score for each row, if the clusters are to be numbered from the highest mean down.

        `learned` is what the clustering method learned, such as weights.
        """
        return None

    def describe(self, prepared: "Prepared") -> Iterable[Text]:
        """Its sentences in the methods paragraph."""
        return ()

    @property
    def sources(self) -> tuple[str, ...]:
        return ()

    def notices(self, work: WorkingCopy) -> Iterable[Notice]:
        """About the rows and columns that are left after all steps."""
        return ()

    def learned(self, prepared: "Prepared") -> Learned:
        """Its columns in the table of the scaling."""
        return {}


SomeStep = TypeVar("SomeStep", bound=Step)


class Feature(Frozen):
    """A column of numbers that shapes the clusters."""

    name: str
    unit: str
    title: str  # name and unit, as the header has them
    ranks: Mapping[str, float] = field(default_factory=dict)  # as in `Column`


class Pipeline(Frozen, eq=False):
    features: tuple[Feature, ...]
    offered: tuple[str, ...]  # the features, and those that were left out as sparse or constant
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
        """The names of all that shapes the clusters."""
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
        """Their names."""
        return tuple(str(axis.name) for axis in self.layout)

    @cached_property
    def own_axes(self) -> Mapping[str, int]:
        """The place of each column that is still an axis by itself."""
        return {a.column: k for k, a in enumerate(self.layout) if a.column and a.column == a.name}

    @property
    def reduced(self) -> bool:
        """Whether the axes mix the columns."""
        return any(axis.column is None for axis in self.layout)

    @property
    def invertible(self) -> bool:
        return all(step.invertible for step in self.steps)

    def forward(self, original: Floats) -> Floats:
        """Complete rows of `features` in original units, as prepared rows."""
        by_feature = np.array(np.transpose(original), float, order="C")
        for step in self.steps:
            by_feature = step.convert(by_feature)
        return by_feature.T

    def backward(self, prepared: Floats) -> Floats:
        """Prepared rows in original units. Only for an `invertible` pipeline."""
        by_feature = np.array(prepared).T
        for step in reversed(self.steps):
            by_feature = step.invert(by_feature)
        return by_feature.T


class Prepared(Frozen, eq=False):
    """The rows that are clustered. Arrays here have one entry for each of `rows`."""

    table: Table
    pipeline: Pipeline
    x: Floats  # rows × axes
    rows: Ints  # the table's rows that are used, rising
    weights: Floats | None
    left_out: Mapping[LeftOut, Ints]  # the table's rows
    filled: Mapping[str, tuple[Ints, Floats]]  # feature → the table's rows filled, and with what
    notices: tuple[Notice, ...]
    aside: Ints | None = None  # which of the used rows are placed, but shape nothing
    replaced: Mapping[str, tuple[Ints, Floats]] = field(default_factory=dict)  # if asked for
    # Extreme values, by the table's rows: wild cells, other cells that stand out, whole rows.
    wild: Mapping[str, Ints] = field(default_factory=dict)
    grouped: Mapping[str, Ints] = field(default_factory=dict)
    remote: Ints | None = None

    @property
    def extreme(self) -> Bools:
        """Which rows have a wild cell, or lie remote from all others."""
        remote = () if self.remote is None else (self.remote,)
        marked = np.zeros(len(self.table), bool)
        for rows in (*self.wild.values(), *remote):
            marked[rows] = True
        return marked[self.rows]

    @property
    def core(self) -> "Prepared":
        """The rows that shape the clusters."""
        if self.aside is None:
            return self
        return self.subset(np.delete(np.arange(len(self.rows)), self.aside))

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(self.table.column(name) for name in self.pipeline.names)

    def original(self, feature: int) -> Floats:
        """One feature in original units, with censored values, gaps and wild cells resolved."""
        column = self.table.column(self.pipeline.features[feature].name)
        line = column.values.copy()
        for step in self.pipeline.steps:
            step.resolve(column, line)
        for changes in (self.filled, self.replaced):
            if column.name in changes:
                rows, values = changes[column.name]
                line[rows] = values
        return line if len(self.rows) == len(line) else line[self.rows]

    def originals(self) -> Floats:
        """Rows × features, as `original` gives them."""
        by_feature = [self.original(feature) for feature in range(len(self.pipeline.features))]
        return np.reshape(by_feature, (len(by_feature), len(self.rows))).T

    def row_numbers(self, positions: Ints | None) -> list[int]:
        """Positions among the used rows, as the source numbers them."""
        return [] if positions is None else self.table.source_rows[self.rows[positions]].tolist()

    def spread_out(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """Values of the used rows as values of all the table's rows."""
        if len(self.rows) == len(self.table):
            return values
        everything = np.full((len(self.table), *values.shape[1:]), blank, values.dtype)
        everything[self.rows] = values
        return everything

    def subset(self, kept: Ints) -> "Prepared":
        """Some of the used rows, prepared as they are now."""
        weights = None if self.weights is None else self.weights[kept]
        return replace(self, x=self.x[kept], rows=self.rows[kept], weights=weights, aside=None)

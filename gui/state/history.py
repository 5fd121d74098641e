"""The states of the work, for undo and redo, within a budget of memory."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import field
from msgspec.structs import replace

from engine.clustering.model import Placement, Prediction
from engine.core.frozen import Frozen
from engine.core.parameters import ColumnNames, Pairs, RowNumbers, Settings
from engine.files.project import Project
from engine.options import DEFAULTS, PARAMETERS
from engine.result import Result
from engine.table.table import Table

MOST_STEPS = 200
MOST_RUNS = 20
MOST_BYTES = 600 << 20  # the present table and result stay, whatever they take
BYTES_PER_OBJECT = 60  # in an array of Python objects
STUDY_NAMES = ("scan", "fuzziness", "stability", "comparison", "noise_test")
WorkKind = Literal["run", "study", "name", "correction", "choice"]
# A run, a study, a name or an edit that the user would not want to lose. It is known by its kind,
# and by a value that is the same in memory and after a project is saved and opened.
WorkItem = tuple[WorkKind, Hashable]


class State(Frozen, eq=False):
    """One step of the undo history: a table, its settings and the runs that were made on it."""

    source_table: Table | None = None  # as it was read
    table: Table | None = None  # with the settings' roles and corrections
    settings: Settings = field(default_factory=lambda: DEFAULTS)
    runs: tuple[Result, ...] = ()
    current: int | None = None  # the run that is shown
    prediction: Prediction | None = None
    taken_out: frozenset[WorkItem] = frozenset()  # by hand, so that a save may go without it

    @property
    def result(self) -> Result | None:
        return None if self.current is None else self.runs[self.current]

    @property
    def sheet(self) -> str | None:
        return None if self.table is None else self.table.source.sheet

    @cached_property
    def work_items(self) -> frozenset[WorkItem]:
        return work_items_of(self.settings, self.runs)

    def as_project(self) -> Project:
        assert self.source_table is not None
        return Project(self.source_table, self.settings, self.runs, self.current)

    def edited_into(self, edited: "State") -> "State":
        """The edited state, noting what the user removed on purpose, so that a save may drop it."""
        return replace(edited, taken_out=(self.taken_out | self.work_items) - edited.work_items)

    def with_run(self, result: Result) -> "State":
        """The state with one more run shown, and without the oldest ones if there are too many."""
        runs = (*self.runs, result)[-MOST_RUNS:]
        while len(runs) > 1 and footprint([replace(self, runs=runs)]) > MOST_BYTES:
            runs = runs[1:]
        return replace(self, runs=runs, current=len(runs) - 1, prediction=None)

    def with_amended(self, old: Result, **changes: object) -> "State":
        """The state with other styles or studies for the run that has the same fit as `old`."""
        runs = (run.having(**changes) if run.model is old.model else run for run in self.runs)
        return replace(self, runs=tuple(runs))

    def with_only_runs_of(self, other: "State") -> "State":
        """The state with only those runs whose fit the other state has too."""
        models = {run.model for run in other.runs}
        runs = tuple(run for run in self.runs if run.model in models)
        if self.result in runs:
            return replace(self, runs=runs, current=runs.index(self.result))
        return replace(self, runs=runs, current=None, prediction=None)


class History:
    """The present state, and the states that undo and redo lead to."""

    def __init__(self, state: State) -> None:
        self.state, self.past, self.future = state, list[State](), list[State]()

    def add(self, state: State) -> None:
        self.past = [*self.past, self.state][-MOST_STEPS:]
        self.state, self.future = state, []
        # A step that shares all its arrays with the present state costs nothing.
        budget = max(MOST_BYTES, footprint([state]))
        if footprint([state, *self.past]) > budget:  # runs can be repeated, and edits cannot
            self.past = [step.with_only_runs_of(state) for step in self.past]
        while footprint([state, *self.past]) > budget:
            del self.past[: 1 + len(self.past) // 8]  # several at once, since measuring is slow

    def step(self, forward: bool) -> None:
        """Redo a step if `forward`, and else undo one."""
        ahead, behind = (self.future, self.past) if forward else (self.past, self.future)
        if ahead:
            behind.append(self.state)
            self.state = ahead.pop()


def footprint(states: Iterable[State]) -> int:
    """About how many bytes the states hold. What they share counts once."""
    parts = {
        part
        for state in states
        for part in (state.source_table, state.table, state.prediction, *state.runs)
        if part is not None
    }
    arrays = {id(array): array for part in parts for array in _arrays(part) if array is not None}
    return sum(
        array.size * BYTES_PER_OBJECT if array.dtype == object else array.nbytes
        for array in arrays.values()
    )


def _arrays(part: Table | Placement) -> Iterator[np.ndarray | None]:
    if isinstance(part, Placement):
        assignment = part.assignment
        yield from (part.prepared.x, part.prepared.rows)
        yield from (assignment.memberships, assignment.typicalities, assignment.labels)
        part = part.table
    for column in part.columns:
        yield from (column.values, column.cells)


def work_items_of(settings: Settings, runs: Sequence[Result]) -> frozenset[WorkItem]:
    """The user's work as a set, so that what a save would lose is a difference of sets."""
    found = set(_edits([settings, *(run.asked for run in runs)]))
    for run in runs:
        fit = run.table.source.checksum, run.settings.method, run.centers.tobytes()
        found.add(("run", fit))
        found.update(("study", (fit, study)) for study in STUDY_NAMES if getattr(run, study))
        found.update(("name", style.name) for style in run.styles if style.name)
    return frozenset(found)


def _edits(all_settings: Iterable[Settings]) -> Iterator[WorkItem]:
    """An item for each setting on single cells, rows or columns. Shared values count once."""
    values = {(name, id(to)): to for each in all_settings for name, to in each.items() if to}
    for (name, _), value in values.items():
        kind: WorkKind = "correction" if name == "corrections" else "choice"
        if isinstance(PARAMETERS[name], Pairs):
            yield from ((kind, (name, pair)) for pair in value.items())
        elif isinstance(PARAMETERS[name], RowNumbers | ColumnNames):
            yield kind, (name, value)  # as one, since it may be 100,000 rows

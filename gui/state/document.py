"""What the views show: the state of the work with its history, the selection and the filter."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from engine import options
from engine.core.arrays import Bools, Ints
from engine.core.frozen import Frozen
from engine.core.messages import InputError
from engine.judging.verdict import AMBIGUOUS_BELOW
from engine.result import Result
from gui.state.history import History, State
from gui.state.project_files import ProjectFile, SaveTracker

NO_ROWS: Ints = np.empty(0, np.intp)


class ValueFilter(Frozen, eq=False):
    """A filter on one column. As in a spreadsheet, its rows stay when cells are corrected."""

    key: tuple[str, str]  # of the grid's column
    passing: Bools  # for each of the table's rows
    of_result: bool  # whether another run makes it meaningless


class RowFilter(Frozen):
    """A kind of row in the result, narrowed by any filters on columns."""

    kind: Literal["all", "cluster", "ambiguous", "unusual"] = "all"
    cluster: int = 0
    threshold: float = AMBIGUOUS_BELOW  # a row is ambiguous if its top membership is lower
    columns: tuple[ValueFilter, ...] = ()

    def carried_over(self, result: Result | None, same_rows: bool) -> "RowFilter":
        """The part of the filter that still applies after another run, or in another table."""
        columns = tuple(each for each in self.columns if same_rows and not each.of_result)
        if result is None or not same_rows or self.kind == "cluster":
            return RowFilter(threshold=self.threshold, columns=columns)
        return replace(self, columns=columns)

    def rows(self, result: Result | None) -> Ints | None:
        """The table's rows that pass, ascending; None for all."""
        rows = self._of_kind(result)
        for each in self.columns:
            rows = np.flatnonzero(each.passing) if rows is None else rows[each.passing[rows]]
        return rows

    def _of_kind(self, result: Result | None) -> Ints | None:
        if result is None or self.kind == "all":
            return None
        if self.kind == "unusual":
            return np.flatnonzero(result.unusual)
        labels = result.assignment.labels
        if self.kind == "cluster":
            return result.prepared.rows[labels == self.cluster]
        unsure = result.assignment.memberships.max(1) < self.threshold
        return result.prepared.rows[unsure & (labels >= 0) & ~result.unusual[result.prepared.rows]]


class Document(QObject):
    """Holds the present `State`, and signals what differs whenever another one takes its place."""

    source_changed = Signal()  # other rows were read
    views_outdated = Signal()  # before `table_changed` and `result_changed`
    table_changed = Signal()
    settings_changed = Signal()
    result_changed = Signal()  # another run, or a further study of this one
    styles_changed = Signal()  # only the clusters' names or colors
    prediction_changed = Signal()
    selection_changed = Signal()
    filter_changed = Signal()
    error_changed = Signal()
    state_changed = Signal()  # last, after anything that undo can take back

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(State())
        self._take_state(self.history.state)
        self.saves = SaveTracker(self.state)
        self.selection = NO_ROWS  # positions in the table, ascending
        self.row_filter = RowFilter()
        self.visible_rows: Ints | None = None  # None for all
        self.error: InputError | None = None

    @property
    def out_of_date(self) -> bool:
        """Whether the settings have changed since the result was made."""
        asked = self.result.asked if self.result else self.settings
        return options.changed(asked) != options.changed(self.settings)

    @property
    def unsaved(self) -> bool:
        return self.saves.present.unsaved

    @property
    def project_path(self) -> Path | None:
        return self.saves.present.file and self.saves.present.file.path

    def begin(self, state: State, file: ProjectFile | None = None, saved: bool = True) -> None:
        """Start on other work, with nothing to undo."""
        self.history, self.saves = History(state), SaveTracker(state, file, saved)
        self._follow_history()

    def commit(self, state: State) -> None:
        """Make a state the present one, as a step that can be undone."""
        self.history.add(state)
        self._follow_history()

    def show_run(self, index: int) -> None:
        """Go back to a run, and to its settings."""
        if index != self.state.current:
            run = self.runs[index]
            shown = replace(self.state, table=run.table, settings=run.asked, current=index)
            self.commit(replace(shown, prediction=None))

    def restyle(self, cluster: int, **changes: str) -> None:
        """Give a cluster another `name` or `color`."""
        if (result := self.result) is not None:
            styles = list(result.styles)
            styles[cluster] = replace(styles[cluster], **changes)
            if tuple(styles) != result.styles:
                restyled = self.state.with_amended(result, styles=tuple(styles))
                self.commit(self.state.edited_into(restyled))

    def select(self, rows: Ints | Sequence[int]) -> None:
        mask = np.zeros(0 if self.table is None else len(self.table), bool)
        mask[np.asarray(rows, np.intp)] = True
        if not np.array_equal(selection := np.flatnonzero(mask), self.selection):
            self.selection = selection
            self.selection_changed.emit()

    def set_filter(self, row_filter: RowFilter) -> None:
        self.row_filter, self.visible_rows = row_filter, row_filter.rows(self.result)
        self.filter_changed.emit()

    def set_error(self, error: InputError | None) -> None:
        if error is not self.error:
            self.error = error
            self.error_changed.emit()

    def _take_state(self, state: State) -> None:
        """Keep a state, and its parts as attributes for the views to read."""
        self.state, self.source_table, self.table = state, state.source_table, state.table
        self.settings, self.runs = state.settings, state.runs
        self.result, self.prediction = state.result, state.prediction

    def _follow_history(self) -> None:
        """Take the history's state, fit the selection and the filter to it, and signal that."""
        before, now = self.state, self.history.state
        old, new = before.result, now.result
        self._take_state(now)
        self.saves.follow(now)
        other_rows = now.source_table is not before.source_table
        other_fit = (old and old.model) is not (new and new.model)
        restyled = bool(old and new and not other_fit and old.styles != new.styles)
        other_table, other_result = now.table is not before.table, old is not new and not restyled
        deselected = other_rows and len(self.selection) > 0
        refiltered = (other_rows or other_fit) and self.visible_rows is not None
        if deselected:
            self.selection = NO_ROWS
        if refiltered:
            self.row_filter = self.row_filter.carried_over(new, not other_rows)
            self.visible_rows = self.row_filter.rows(new)
        self.set_error(None)
        for changed, signal in (
            (other_rows, self.source_changed),
            (other_table or other_result, self.views_outdated),
            (other_table, self.table_changed),
            (now.settings is not before.settings, self.settings_changed),
            (other_result, self.result_changed),
            (restyled, self.styles_changed),
            (now.prediction is not before.prediction, self.prediction_changed),
            (deselected, self.selection_changed),
            (refiltered, self.filter_changed),
            (True, self.state_changed),
        ):
            if changed:
                signal.emit()

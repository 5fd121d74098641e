"""The one state of the window. Views read it, call its methods and follow its signals."""

import weakref
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QDeadlineTimer, QObject, Signal

from engine import options
from engine.clustering.model import Prediction
from engine.core.arrays import Ints
from engine.core.messages import Fix, InputError, Text, tr
from engine.core.parameters import Settings
from engine.core.progress import Progress
from engine.judging.verdict import Verdict
from engine.reading.read_options import READING
from engine.result import Result
from engine.run import cluster_table
from engine.table.edits import COLUMNS, arrange
from engine.table.table import Source, Table
from gui.state import loading, safekeeping
from gui.state.carry_over import styled_like
from gui.state.history import History, State
from gui.state.jobs import FOREVER, Job, JobQueue, ViewJobs, Work
from gui.state.row_filter import RowFilter
from gui.state.safekeeping import Ledger, ProjectFile, stamp_of

NO_ROWS: Ints = np.empty(0, np.intp)
READ, ANALYZE = "read", "analyze"  # the kinds of job that a newer request makes pointless
WRITE = "write"


class Session(QObject):
    """The table, the settings and the runs. Reading another table starts the runs afresh."""

    table_changed = Signal()
    settings_changed = Signal()
    result_changed = Signal()  # another run, or a further study of this one
    styles_changed = Signal()  # only the clusters' names or colors
    verdict_changed = Signal()  # by a second opinion, which comes after the result
    prediction_changed = Signal()
    selection_changed = Signal()
    filter_changed = Signal()
    busy_changed = Signal()
    error_changed = Signal()
    state_changed = Signal()  # after anything that undo can take back
    view_wanted = Signal(str)  # the key of a plot
    cells_wanted = Signal(object)  # addresses, of which the next is to be shown
    opened = Signal(object)  # the `Source` of other work
    progressed = Signal(float, object)  # the share that is done and the stage, while busy
    # The reader needs a choice: (source, settings, error, what to call with better settings).
    ambiguous = Signal(object, object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(State())
        self.selection = NO_ROWS  # the table's rows, rising
        self.row_filter = RowFilter()
        self.visible_rows: Ints | None = None  # None for all
        self.error: InputError | None = None
        self.busy = False
        self.ledger = Ledger(self.state)
        self.jobs = JobQueue(self, harmless=(READ, ANALYZE))
        self.view_jobs = ViewJobs(self)  # cancelled by `table_changed` and `result_changed`
        self.opinion_jobs = ViewJobs(self)  # apart, so that no view waits for them
        self.jobs.changed.connect(self._follow_jobs)
        self.jobs.progressed.connect(self.progressed)

    @property
    def queues(self) -> tuple[JobQueue, ...]:
        return self.opinion_jobs, self.view_jobs, self.jobs

    @property
    def state(self) -> State:
        return self.history.state

    @property
    def source_table(self) -> Table | None:
        return self.state.source_table

    @property
    def table(self) -> Table | None:
        return self.state.table

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def runs(self) -> tuple[Result, ...]:
        return self.state.runs

    @property
    def result(self) -> Result | None:
        return self.state.result

    @property
    def prediction(self) -> Prediction | None:
        return self.state.prediction

    @property
    def out_of_date(self) -> bool:
        if self.result is None:
            return False
        return options.changed(self.result.asked) != options.changed(self.settings)

    @property
    def unsaved(self) -> bool:
        return self.ledger.present.unsaved

    @property
    def unsaved_work(self) -> list[State]:
        """The unsaved states of all sheets, the present one first."""
        return self.ledger.unsaved

    @property
    def project_path(self) -> Path | None:
        file = self.ledger.present.file
        return file and file.path

    def open(self, path: str | Path, run: bool = False) -> None:
        """Open a table or a project. The present work stays until that has succeeded."""
        self._load(loading.source_of(path), run)

    def paste(self, text: str) -> None:
        self._load(Source(tr("Pasted cells"), pasted=text), run=False)

    def begin(self, state: State, file: ProjectFile | None = None, saved: bool = True) -> None:
        """Start on other work, with nothing to undo."""
        before, self.history = self.state, History(state)
        self.ledger = Ledger(state, file, saved)
        self._announce(before)

    def unless_changed(self, begin: Callable[[State], object]) -> Callable[[State], None]:
        """Wrap `begin`, so that it is refused if the user made changes while a file was read."""
        at_start = weakref.ref(self.state)

        def finish(state: State) -> None:
            if self.state is at_start() or not self.unsaved_work:
                begin(state)
            else:
                message = Text("You changed your work while the file was read. Open it again.")
                self.set_error(InputError(message))

        return finish

    def save(
        self,
        path: Path,
        on_done: Callable[[], object],
        on_error: Callable[[InputError], object],
        agreed: bool = False,
    ) -> None:
        """Save a project. It fails if that would drop work from the file, unless `agreed`."""
        state, work = self.state, self.ledger.present

        def finish(file: ProjectFile) -> None:
            self.ledger.note_saved(work, state, file)
            self.state_changed.emit()
            on_done()

        write = partial(safekeeping.save, state, path, work.file, agreed)
        self.start(Job(write, finish, on_error, Text("Writing {name}", name=path.name), WRITE))

    def forget_changes(self) -> None:
        """Let all work count as saved."""
        self.ledger.forget_changes()
        self.state_changed.emit()

    def reload(self, settings: Settings | None = None, run: bool = False) -> None:
        """Read the source again, as it is now."""
        if (table := self.source_table) is not None:
            work, finish = partial(loading.load_again, table), partial(self._adopt_reading, run)
            self.read(table.source, settings or self.settings, work, finish)

    def read(
        self,
        source: Source,
        settings: Settings,
        work: Callable[[Source, Settings, Progress], Any],
        on_done: Callable[[Any], object],
    ) -> None:
        """Do work that reads a source, and ask for other settings if the source is ambiguous."""

        def fail(error: InputError) -> None:
            self.set_error(InputError(error.message))  # its fixes are not for the present table
            if any(parameter.name == error.option for parameter in READING):
                retry = partial(self.read, source, work=work, on_done=on_done)
                self.ambiguous.emit(source, settings, error, retry)

        self.stop_analysis()
        stage = Text("Reading {name}", name=source.name)
        self.start(Job(partial(work, source, settings), on_done, fail, stage, READ))

    def change(self, **changes: Any) -> None:
        self._adopt(partial(options.configure, self.settings, **changes), run=False)

    def apply_fix(self, fix: Fix, keep: Mapping[str, Any] | None = None) -> None:
        """Change the settings, and rerun if there is a result. The run gets `keep`'s studies."""
        failed_run = self.error is not None and fix in self.error.fixes
        run = self.result is not None or failed_run
        if fix.view:  # it needs a result, but no new one if nothing changes
            self.view_wanted.emit(fix.view)
            run = bool(fix.changes) or self.result is None
        if self._adopt(partial(options.apply_fix, self.settings, fix), run) and run:
            self.run(keep)

    def leave_out_selection(self) -> None:
        if self.table is not None and len(self.selection):
            rows = self.table.source_rows[self.selection].tolist()
            self.select(NO_ROWS)
            self.apply_fix(Fix(Text("Leave out the selected rows"), {"leave_out": rows}))

    def run(self, keep: Mapping[str, Any] | None = None) -> None:
        if self.table is not None and not any(job.kind == READ for job in self.jobs.jobs):
            self._cluster(self.state, keep or {})

    def cancel(self) -> None:
        self.jobs.cancel()

    def stop_analysis(self) -> None:
        """Cancel all but the writing of files."""
        self.jobs.cancel(READ, ANALYZE)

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
                self._edit(self.state.with_amended(result, styles=tuple(styles)))

    def study(self, field: str, work: Work) -> None:
        """Keep what `work` returns as a field of the present result."""

        def keep(study: Any) -> None:
            assert result
            self.commit(self.state.with_amended(result, **{field: study}))

        if (result := self.result) is not None:
            self.start(Job(work, keep, self.set_error, Text("Working"), ANALYZE))

    def select(self, rows: Ints | Iterable[int]) -> None:
        chosen = np.zeros(0 if self.table is None else len(self.table), bool)
        chosen[np.asarray(rows if isinstance(rows, np.ndarray) else list(rows), np.intp)] = True
        if not np.array_equal(selection := np.flatnonzero(chosen), self.selection):
            self.selection = selection
            self.selection_changed.emit()

    def set_filter(self, row_filter: RowFilter) -> None:
        self.row_filter, self.visible_rows = row_filter, row_filter.rows(self.result)
        self.filter_changed.emit()

    def set_error(self, error: InputError | None) -> None:
        if error is not self.error:
            self.error = error
            self.error_changed.emit()

    def start(self, job: Job) -> None:
        """Queue a job that the user waits for."""
        self.set_error(None)
        self.jobs.add(job)

    def commit(self, state: State) -> None:
        before = self.state
        self.history.add(state)
        self._announce(before)

    def undo(self) -> None:
        self._step_through_history(self.history.undo)

    def redo(self) -> None:
        self._step_through_history(self.history.redo)

    def close(self, seconds: float | None = None) -> bool:
        """Cancel all work, and wait for it, but no longer than `seconds`. True if it has ended."""
        deadline = FOREVER if seconds is None else QDeadlineTimer(round(1000 * seconds))
        for queue in self.queues:
            queue.cancel()
        return all(queue.close(deadline) for queue in self.queues)

    def _load(self, source: Source, run: bool) -> None:
        path = loading.project_path(source)
        stamp = stamp_of(path) if path else None

        def begin(state: State) -> None:
            self.begin(state, ProjectFile(path, stamp, state.work_items) if path else None)
            self.opened.emit(source)
            if run:
                self.run()

        self.read(source, options.DEFAULTS, loading.load, self.unless_changed(begin))

    def _adopt_reading(self, run: bool, state: State) -> None:
        """Adopt a table that was read again. A sheet that was worked on comes back as it was."""
        before = self.state
        if state.sheet != before.sheet and (left := self.ledger.sheets.get(state.sheet)):
            self.commit(left.latest)
            typed = options.changed(state.settings).items()
            new = {name: value for name, value in typed if value != before.settings[name]}
            self.change(
                **{p.name: new[p.name] for p in READING if p.name in new.keys() - {"sheet"}}
            )
        elif not loading.read_alike(state, before):
            same_sheet = state.sheet == before.sheet
            self.commit(replace(state, taken_out=before.taken_out) if same_sheet else state)
            if run or before.result:
                self._cluster(before, {})

    def _edit(self, state: State) -> None:
        self.commit(self.state.edited_into(state))

    def _step_through_history(self, step: Callable[[], None]) -> None:
        self.stop_analysis()
        before = self.state
        step()
        self._announce(before)

    def _adopt(self, make_settings: Callable[[], Settings], run: bool) -> bool:
        """Apply settings. False if they are refused, or the file must first be read again."""
        source, table = self.source_table, self.table
        try:
            settings = make_settings()
            if source is not None and not settings.agree(self.settings, READING):
                self.reload(settings, run)
                return False
            if source is not None and not settings.agree(self.settings, COLUMNS):
                table = arrange(source, settings)
        except InputError as error:
            self.set_error(error)
            return False
        self.set_error(None)
        if settings != self.settings:
            self._edit(replace(self.state, table=table, settings=settings))
        return True

    def _cluster(self, before: State, keep: Mapping[str, Any]) -> None:
        """Start a run. Clusters that the runs of `before` have too keep their names and colors."""
        table, settings, earlier = self.source_table, self.settings, self.result
        assert table is not None
        latest_first = [*filter(None, [before.result]), *reversed(before.runs)]

        def work(progress: Progress) -> Result:
            result = cluster_table(table, settings, progress.part(0, 0.9), earlier)
            if latest_first:
                result = styled_like(result, latest_first)
            result.precompute(progress.part(0.9, 1, Text("Judging the result")))
            return result.having(**keep)

        self.jobs.cancel(ANALYZE)
        self.start(Job(work, self._add_run, self.set_error, Text("Clustering"), ANALYZE))

    def _add_run(self, result: Result) -> None:
        self.commit(self.state.with_run(result))

    def _announce(self, before: State) -> None:
        """Bring the selection and the filter into line, and then tell the views what changed."""
        now, old, new = self.state, before.result, self.result
        self.ledger.follow(now)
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
        if other_rows:
            self.jobs.cancel(ANALYZE)
        if other_table or other_result:
            self.view_jobs.cancel()
        self.set_error(None)
        for changed, signal in (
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
        if old is not new:
            self._seek_second_opinion()

    def _seek_second_opinion(self) -> None:
        """It is no step to undo, and nothing to save."""
        self.opinion_jobs.cancel()
        if self.result and self.result.verdict.lacks_second_opinion:
            self.opinion_jobs.compute(self.result.second_opinion, self._keep_verdict)

    def _keep_verdict(self, verdict: Verdict) -> None:
        assert self.result
        self.result.keep_verdict(verdict)
        self.verdict_changed.emit()

    def _follow_jobs(self) -> None:
        if self.busy != (busy := self.jobs.current is not None):
            self.busy = busy
            self.busy_changed.emit()

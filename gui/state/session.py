"""The window's session: the document, and the jobs that read, cluster and save it."""

import weakref
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QDeadlineTimer, QObject, Signal

from engine import options
from engine.core.messages import Fix, InputError, Text, tr
from engine.core.parameters import Settings
from engine.core.progress import Progress
from engine.judging.verdict import Verdict
from engine.reading.read_options import READING
from engine.result import Result
from engine.run import cluster_table
from engine.table.edits import COLUMNS, arrange
from engine.table.table import Source
from gui.state import loading, project_files
from gui.state.carry_over import styled_like
from gui.state.document import Document
from gui.state.history import State
from gui.state.jobs import Job, JobQueue, OnDone, OnError, Work
from gui.state.project_files import ProjectFile, stamp_of

READ, ANALYZE, WRITE = "read", "analyze", "write"  # the kinds of job


class Session(Document):
    """The object that all views share. They read it, call its methods and follow its signals."""

    verdict_changed = Signal()  # by a second opinion, which comes after the result
    busy_changed = Signal()
    command_wanted = Signal(str)  # the name of a menu's command
    view_wanted = Signal(str)  # the key of a plot
    cells_wanted = Signal(object)  # addresses, of which the next is to be shown
    rows_wanted = Signal(object)  # the table's rows, to be shown at the top
    opened = Signal(object)  # the `Source` of other work
    # The reader needs a choice: (source, settings, error, what to call with better settings).
    ambiguous = Signal(object, object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.busy = False
        self.jobs = JobQueue(self, read_only=(READ, ANALYZE))  # that the user waits for
        self.view_jobs = JobQueue(self)  # that fill the views
        self.opinion_jobs = JobQueue(self)  # apart, so that no view waits for them
        self.queues = self.opinion_jobs, self.view_jobs, self.jobs
        self.jobs.changed.connect(self._update_busy)
        self.source_changed.connect(partial(self.jobs.cancel, ANALYZE))
        self.views_outdated.connect(self.view_jobs.cancel)

    def open(self, path: str | Path, run: bool = False) -> None:
        """Open a table or a project. The present work stays until that has succeeded."""
        self._load(loading.source_of(path), run)

    def paste(self, text: str) -> None:
        self._load(Source(tr("Pasted cells"), pasted=text), run=False)

    def unless_changed(self, begin: OnDone) -> OnDone:
        """Wrap `begin`, so that it is refused if the user made changes while a file was read."""
        at_start = weakref.ref(self.state)

        def finish(state: State) -> None:
            if self.state is at_start() or not self.saves.unsaved:
                begin(state)
            else:
                message = Text("You changed your work while the file was read. Open it again.")
                self.set_error(InputError(message))

        return finish

    def save(self, path: Path, on_done: Callable, on_error: OnError, agreed: bool = False) -> None:
        """Save a project. It fails if that would drop work from the file, unless `agreed`."""
        state, sheet = self.state, self.saves.present

        def finish(file: ProjectFile) -> None:
            self.saves.note_saved(sheet, state, file)
            self.state_changed.emit()
            on_done()

        write = partial(project_files.save, state, path, sheet.file, agreed)
        self.start(Job(write, finish, on_error, Text("Writing {name}", name=path.name), WRITE))

    def reload(self, settings: Settings | None = None, run: bool = False) -> None:
        """Read the source again, as it is now."""
        if (table := self.source_table) is not None:
            work, finish = partial(loading.load_again, table), partial(self._adopt_reloaded, run)
            self.read(table.source, settings or self.settings, work, finish)

    def read(self, source: Source, settings: Settings, work: Callable, on_done: OnDone) -> None:
        """Start `work(source, settings, progress)`, and ask how to read an ambiguous source."""

        def fail(error: InputError) -> None:
            self.set_error(InputError(error.message))  # its fixes are not for the present table
            if any(parameter.name == error.option for parameter in READING):
                retry = partial(self.read, source, work=work, on_done=on_done)
                self.ambiguous.emit(source, settings, error, retry)

        self.stop_analysis()
        stage = Text("Reading {name}", name=source.name)
        self.start(Job(partial(work, source, settings), on_done, fail, stage, READ))

    def change(self, **changes: Any) -> None:
        """Change some settings. If they are refused, `error` says why."""
        self._apply(partial(options.configure, self.settings, **changes), run=False)

    def apply_fix(self, fix: Fix, keep: Mapping[str, Any] | None = None) -> None:
        """Apply a fix, and rerun if there is a result. The new run gets the studies in `keep`."""
        failed_run = self.error is not None and fix in self.error.fixes
        run = self.result is not None or failed_run
        if fix.view:  # it needs a result, but no new one if nothing changes
            self.view_wanted.emit(fix.view)
            run = bool(fix.changes) or self.result is None
        if self._apply(partial(options.apply_fix, self.settings, fix), run) and run:
            self.run(keep)

    def leave_out_selection(self) -> None:
        if self.table is not None and len(self.selection):
            rows = self.table.source_rows[self.selection].tolist()
            self.select(())
            self.apply_fix(Fix(Text("Leave out the selected rows"), {"leave_out": rows}))

    def run(self, keep: Mapping[str, Any] | None = None) -> None:
        """Cluster the table with the present settings, unless another table is being read."""
        if self.table is not None and not self.jobs.has(READ):
            self._cluster(self.state, keep or {})

    def study(self, name: str, work: Work) -> None:
        """Start a study of the present result, which keeps the outcome in its attribute `name`."""
        result = self.result
        assert result

        def keep(study: Any) -> None:
            self.commit(self.state.with_amended(result, **{name: study}))

        self.start(Job(work, keep, self.set_error, Text("Working"), ANALYZE))

    def start(self, job: Job) -> None:
        """Queue a job that the user waits for."""
        self.set_error(None)
        self.jobs.add(job)

    def stop_analysis(self) -> None:
        """Cancel all but the writing of files."""
        self.jobs.cancel(READ, ANALYZE)

    def undo(self, forward: bool = False) -> None:
        self.stop_analysis()
        self.history.step(forward)
        self._follow_history()

    def redo(self) -> None:
        self.undo(forward=True)

    def close(self, milliseconds: int = -1) -> bool:
        """Cancel all jobs, and wait so long for them, or with -1 for ever. True if they ended."""
        deadline = QDeadlineTimer(milliseconds)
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

    def _adopt_reloaded(self, run: bool, state: State) -> None:
        """Adopt a table that was read again. A sheet that was worked on comes back as it was."""
        before, same_sheet = self.state, state.sheet == self.state.sheet
        if not same_sheet and (visited := self.saves.sheets.get(state.sheet)):
            self.commit(visited.latest)
            # Reading options that were changed together with the sheet apply on top of that.
            names = {p.name for p in READING if p.name != "sheet"}
            changed = options.changed(state.settings).items()
            self.change(**{n: to for n, to in changed if n in names and to != before.settings[n]})
        elif loading.fingerprint(state) != loading.fingerprint(before):
            self.commit(replace(state, taken_out=before.taken_out) if same_sheet else state)
            if run or before.result:
                self._cluster(before, {})

    def _apply(self, make_settings: Callable[[], Settings], run: bool) -> bool:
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
            self.commit(self.state.edited_into(replace(self.state, table=table, settings=settings)))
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

    def _follow_history(self) -> None:
        before = self.result
        super()._follow_history()
        if before is not self.result:
            self.opinion_jobs.cancel()
            if self.result and self.result.verdict.lacks_second_opinion:
                self.opinion_jobs.compute(self.result.second_opinion, self._keep_verdict)

    def _keep_verdict(self, verdict: Verdict) -> None:
        """Store the verdict with its second opinion. This is no step to undo or to save."""
        assert self.result
        self.result.keep_verdict(verdict)
        self.verdict_changed.emit()

    def _update_busy(self) -> None:
        if self.busy != (busy := self.jobs.current is not None):
            self.busy = busy
            self.busy_changed.emit()

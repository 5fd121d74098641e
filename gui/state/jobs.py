"""Work off the GUI thread, one job after another, with progress and cancellation."""

import gc
import time
from collections.abc import Callable, Collection
from functools import partial
from threading import Event
from typing import Any

import shiboken6
from msgspec import Struct, field
from PySide6.QtCore import QDeadlineTimer, QObject, QThread, QTimer, Signal

from engine.core.messages import InputError, Text, failure_message
from engine.core.progress import Cancelled, Progress

Work = Callable[[Progress], Any]
OnDone = Callable[[Any], object]
OnError = Callable[[InputError], object]
WAIT_FOR_CANCELLED = 0.3  # seconds
FOREVER = QDeadlineTimer(QDeadlineTimer.ForeverConstant.Forever)


class Job(Struct, eq=False):
    """Work for a worker thread. Afterwards, one of the two callbacks runs in the GUI thread."""

    work: Work
    on_done: OnDone
    on_error: OnError
    stage: Text | None = None  # what it is doing, for the status bar
    kind: object = None  # by which it can be cancelled
    share: float = 0.0  # of the work that is done
    cancelled: Event = field(default_factory=Event)
    requested: float = field(default_factory=time.monotonic)

    @property
    def wanted(self) -> bool:
        return not self.cancelled.is_set()

    def note_progress(self, share: float, stage: Text | None) -> None:
        self.share, self.stage = share, stage or self.stage


class _Worker(QThread):
    """The thread of one job. Its `outcome` is what the work returned or raised."""

    def __init__(self, job: Job, parent: QObject) -> None:
        super().__init__(parent)
        self.setStackSize(8 << 20)  # the 512 KB of macOS is too little for LAPACK
        self.job = job
        self.outcome: Any = None

    def run(self) -> None:
        job = self.job
        try:
            self.outcome = job.work(Progress(job.note_progress, cancelled=job.cancelled))
        except Cancelled:
            job.cancelled.set()
        except MemoryError as error:
            self.outcome = InputError(failure_message(error), "sample")
        except Exception as error:
            self.outcome = error


class JobQueue(QObject):
    """Runs jobs in turn. A cancelled one counts as over at once, and its outcome is dropped.

    The next job waits for the cancelled one's thread, but only briefly if its kind is `read_only`.
    """

    changed = Signal()  # `current` may be another job
    progressed = Signal(object)  # the current job, as often as the eye can follow

    def __init__(self, parent: QObject, read_only: Collection[object] = ()) -> None:
        super().__init__(parent)
        self._read_only = read_only
        self._workers: set[_Worker] = set()  # including those that are no longer waited for
        self._waiting: list[Job] = []
        self._worker: _Worker | None = None
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self._tick)

    @property
    def jobs(self) -> list[Job]:
        running = [self._worker.job] if self._worker else []
        return [job for job in (*running, *self._waiting) if job.wanted]

    @property
    def current(self) -> Job | None:
        return next(iter(self.jobs), None)

    @property
    def idle(self) -> bool:
        """Whether even cancelled work has ended."""
        return not self._workers

    def has(self, kind: object) -> bool:
        return any(job.kind == kind for job in self.jobs)

    def add(self, job: Job) -> None:
        self._waiting.append(job)
        self._start_next()

    def compute(self, work: Work, on_done: OnDone, on_error: OnError | None = None) -> None:
        """Queue work for a view. `on_done` is a method of the view, or a partial of one.

        The outcome is dropped if the view is gone, or has asked again with the same method.
        """
        method = getattr(on_done, "func", on_done)
        view = getattr(method, "__self__", self)

        def deliver(callback: OnDone | None, outcome: Any) -> None:
            if callback and shiboken6.isValid(view):
                callback(outcome)

        self.cancel(method)
        self.add(Job(work, partial(deliver, on_done), partial(deliver, on_error), kind=method))

    def cancel(self, *kinds: object) -> None:
        """Cancel the jobs of these kinds, or else all."""
        for job in self.jobs:
            if not kinds or job.kind in kinds:
                job.cancelled.set()
        self.changed.emit()

    def close(self, deadline: QDeadlineTimer = FOREVER) -> bool:
        """Cancel all jobs. True if their threads have ended by the deadline."""
        self.cancel()
        return all(worker.wait(deadline) for worker in self._workers)

    def _start_next(self) -> None:
        self._waiting = [job for job in self._waiting if job.wanted]
        if self._waiting and not self._worker:
            self._worker = _Worker(self._waiting.pop(0), self)
            self._workers.add(self._worker)
            self._worker.finished.connect(self._deliver)
            self._worker.start()
        self._timer.start()
        self.changed.emit()
        self._tick()

    def _tick(self) -> None:
        """Report progress, and stop waiting for a cancelled job that is slow to end."""
        if not (job := self.current) or not self._worker:
            self._timer.stop()
            return
        self.progressed.emit(job)
        running, waited = self._worker.job, time.monotonic() - job.requested
        if running is not job and running.kind in self._read_only and waited > WAIT_FOR_CANCELLED:
            self._worker = None
            self._start_next()

    def _deliver(self) -> None:
        worker = self.sender()
        assert isinstance(worker, _Worker)
        self._workers.remove(worker)
        if worker is self._worker:
            self._worker = None
        worker.wait()
        job, outcome = worker.job, worker.outcome
        vars(worker).clear()  # large arrays must not wait for the garbage collector
        worker.deleteLater()
        try:
            if not job.wanted:
                return
            if isinstance(outcome, InputError):
                job.on_error(outcome.with_traceback(None))
            elif isinstance(outcome, Exception):
                raise outcome
            else:
                job.on_done(outcome)
        finally:
            self._start_next()


class GarbageCollector(QTimer):
    """Collects in the GUI thread only. Left to itself, Python may destroy a widget in a worker."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=500)
        gc.disable()
        gc.set_threshold(700)  # Python's default, which `main` raised for the start
        self.timeout.connect(self.collect)
        self.start()

    def collect(self) -> None:
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        due = [generation for generation, (count, most) in enumerate(counts) if count > most]
        if due:
            gc.collect(max(due))

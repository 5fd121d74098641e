"""A copy of unsaved work, kept so that a crash does not lose it."""

import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QDir, QFile, QLockFile, QObject, QTimer

from engine.core.messages import Text
from engine.core.progress import Progress
from engine.files.project import SUFFIX, save_project
from gui.platform import preferences
from gui.state import loading
from gui.state.history import State, footprint
from gui.state.jobs import Job, JobQueue
from gui.state.session import READ, Session
from gui.window.bars import Banners
from gui.window.dialogs import log
from gui.window.saving import Saver

DELAY_MS = 1500
BYTES_PER_MS = 5000  # larger work is copied less often
ALL_RUNS_BELOW_BYTES = 50 << 20  # of larger work, only the present run is copied


class Recovery(QObject):
    """Keeps a locked copy of each unsaved sheet. A copy that is not locked was left by a crash."""

    def __init__(self, parent: QObject, session: Session, banners: Banners, saver: Saver) -> None:
        super().__init__(parent)
        self.session, self.banners, self.saver = session, banners, saver
        self.folder = preferences.home() / "recovery"
        self.name = uuid.uuid4().hex
        self.jobs = JobQueue(self)
        self._lock = _lock_for(self.folder / self.name)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.copy_now)
        session.state_changed.connect(self._schedule)

    def copy_now(self) -> None:
        self._timer.stop()
        if unsaved := self.session.saves.unsaved:
            work = partial(self._write, unsaved)
            self.jobs.add(Job(work, self._drop_if_saved, lambda error: log(str(error))))

    def offer(self) -> None:
        """Offer to recover the newest work that a crash has left, if there is any."""
        self.banners.withdraw("recovery")
        for copy in QDir(self.folder).entryInfoList(["*" + SUFFIX], sort=QDir.SortFlag.Time):
            lock = _lock_for(path := Path(copy.filePath()))
            if lock.tryLock(0):
                lock.unlock()
                when = copy.lastModified().toString("yyyy-MM-dd HH:mm")
                text = Text(
                    "FuzzyDesk did not close properly. Your work of {time} was kept.", time=when
                )
                actions = [
                    (Text("Recover it"), partial(self._recover, path)),
                    (Text("Discard it"), partial(self._discard, path)),
                ]
                self.banners.post("recovery", text, "warning", actions)
                return

    def close(self) -> None:
        self._timer.stop()
        self.jobs.close()
        self._remove_copies()
        self._lock.unlock()

    def _schedule(self) -> None:
        if not self.session.saves.unsaved:
            self._drop_if_saved()
        elif not self._timer.isActive():
            self._timer.start(DELAY_MS + footprint(self.session.saves.unsaved) // BYTES_PER_MS)

    def _drop_if_saved(self, _: None = None) -> None:
        if not self.session.saves.unsaved:
            self._timer.stop()
            self.jobs.cancel()
            self._remove_copies()

    def path(self, number: int = 0) -> Path:
        return self.folder / f"{self.name}.{number}{SUFFIX}"

    def _remove_copies(self, keep: int = 0) -> None:
        own = set(self.folder.glob(f"{self.name}.*{SUFFIX}"))
        for path in own - set(map(self.path, range(keep))):
            QFile.remove(str(path))

    def _write(self, states: list[State], progress: Progress) -> None:
        QDir().mkpath(str(self.folder))
        if self._lock.isLocked() or self._lock.tryLock(0):
            # The present sheet goes last, so that a crash meanwhile leaves a copy of the others.
            for number, state in reversed(list(enumerate(states))):
                if state.result and footprint([state]) > ALL_RUNS_BELOW_BYTES:
                    state = replace(state, runs=(state.result,), current=0)
                save_project(state.as_project(), self.path(number), progress)
            self._remove_copies(keep=len(states))

    def _recover(self, path: Path) -> None:
        def begin(state: State) -> None:
            self.session.begin(state, saved=False)
            with suppress(OSError):
                if self._lock.isLocked() or self._lock.tryLock(0):
                    path.replace(self.path(0))
            self.offer()

        def start() -> None:
            work, stage = partial(loading.open_project, path), Text("Recovering your work")
            finish = self.session.unless_changed(begin)
            self.session.start(Job(work, finish, self.session.set_error, stage, READ))

        self.saver.before_discarding(start)

    def _discard(self, path: Path) -> None:
        QFile.remove(str(path))
        self.offer()


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_name(path.name.partition(".")[0] + ".lock")))
    lock.setStaleLockTime(0)  # only the end of its process makes it stale
    return lock

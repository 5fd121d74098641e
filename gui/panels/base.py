"""The base of the panels that follow the session."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.core.progress import UNWATCHED
from engine.table.table import Table
from gui.state.jobs import Work
from gui.state.session import Session

QUICK_CELLS = 100_000  # work on so few cells is over before anyone notices


class Panel(QWidget):
    """Follows the session's signals, but redraws only while it can be seen."""

    def __init__(self, session: Session, *signals: SignalInstance) -> None:
        super().__init__()
        self.session, self._stale = session, True
        for signal in signals:
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.invalidate()

    def compute(self, table: Table, work: Work, on_done: Callable[[Any], object]) -> None:
        """Do `work` at once for a small table, and in the background for a large one."""
        if len(table) * len(table.columns) <= QUICK_CELLS:
            self.session.view_jobs.cancel(getattr(on_done, "func", on_done))  # any earlier request
            on_done(work(UNWATCHED))
        else:
            self.session.view_jobs.compute(work, on_done)

"""Errors that nobody expected: they go to a log on this computer, and the work carries on."""

import logging
import platform
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.core.about import VERSION
from engine.core.messages import tr
from gui.platform import preferences
from gui.window.dialogs import message_box


def log_path() -> Path:
    return preferences.home() / "fuzzydesk.log"


def log(details: str) -> None:
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8")
        heading = f"%(asctime)s FuzzyDesk {VERSION}, {platform.system()} {platform.release()}"
        handler.setFormatter(logging.Formatter(heading + "\n%(message)s"))
        handler.emit(logging.makeLogRecord({"msg": details}))
        handler.close()


class FailureReporter(QObject):
    """`report` serves as `sys.excepthook`, in any thread."""

    failed = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.box: QMessageBox | None = None
        self._last = ""
        self.failed.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        # A failure in painting comes again as soon as its dialog is closed.
        painting = "in paint" in details and details == self._last
        if not painting:
            self._last = details
            log(details)
            self.failed.emit(details)

    def _show(self, details: str) -> None:
        if self.box:
            return
        self.box = message_box(
            self.window,
            "error",
            tr("Something went wrong in FuzzyDesk. Your work is still here, and can be saved."),
            tr("The details are in this file, and were sent nowhere: {path}", path=str(log_path())),
        )
        self.box.setDetailedText(details)
        self.box.setStandardButtons(QMessageBox.StandardButton.Ok)
        self.box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.box.finished.connect(self._forget)
        self.box.open()

    def _forget(self) -> None:
        self.box = None

"""The window's message boxes: the question about saving, About, and unexpected errors."""

import logging
import platform
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.core.about import VERSION
from engine.core.messages import tr
from gui.platform import preferences
from gui.platform.theme import ICONS, colors, icon

Answer = QMessageBox.StandardButton


def app_icon() -> QIcon:
    return QIcon(str(ICONS / "fuzzydesk.png"))


def message_box(parent: QWidget, level: str, text: str, detail: str) -> QMessageBox:
    """A box that is deleted when it closes. `level` is "success", "warning" or "error"."""
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("FuzzyDesk")
    box.setText(text + "\n\n" + detail)
    box.setIconPixmap(icon(level, getattr(colors(), level)).pixmap(36, 36))
    return box


def ask_to_save(parent: QWidget, name: str) -> Answer:
    question = tr("Save your work on “{name}” as a project?", name=name)
    reason = tr("Otherwise its settings, runs and cluster names are lost.")
    box = message_box(parent, "warning", question, reason)
    box.setStandardButtons(Answer.Save | Answer.Discard | Answer.Cancel)
    box.button(Answer.Discard).setText(tr("Don't save"))
    box.setDefaultButton(Answer.Save)
    return Answer(box.exec())


def show_about(parent: QWidget) -> None:
    lines = (
        tr("Fuzzy clustering on your own computer: Excel in, Excel out."),
        tr("It works offline, and your data never leaves this computer."),
        "",
        tr(
            "Free software under the MIT license. Built on Python {python} and Qt {qt} (LGPL).",
            python=platform.python_version(),
            qt=qVersion(),
        ),
    )
    box = message_box(parent, "success", f"FuzzyDesk {VERSION}", "\n".join(lines))
    box.setWindowTitle(tr("About FuzzyDesk"))
    box.setIconPixmap(app_icon().pixmap(64, 64))
    box.open()


def log_path() -> Path:
    return preferences.home() / "fuzzydesk.log"


def log(details: str) -> None:
    """Append to the log on this computer, if it can be written."""
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8")
        heading = f"%(asctime)s FuzzyDesk {VERSION}, {platform.system()} {platform.release()}"
        handler.setFormatter(logging.Formatter(heading + "\n%(message)s"))
        handler.emit(logging.makeLogRecord({"msg": details}))
        handler.close()


class FailureReporter(QObject):
    """Logs and shows errors that nobody expected, after which the work carries on."""

    failed = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.box: QMessageBox | None = None
        self._last = ""
        self.failed.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, *exception: Any) -> None:
        """Serve as `sys.excepthook`, in any thread."""
        details = "".join(traceback.format_exception(*exception))
        # A failure in painting comes again as soon as its dialog is closed.
        if "in paint" not in details or details != self._last:
            self._last = details
            log(details)
            self.failed.emit(details)

    def _show(self, details: str) -> None:
        if self.box and shiboken6.isValid(self.box):  # it is still open
            return
        text = tr("Something went wrong in FuzzyDesk. Your work is still here, and can be saved.")
        where = tr("The details are in this file, and were sent nowhere: {path}", path=log_path())
        self.box = message_box(self.window, "error", text, where)
        self.box.setDetailedText(details)
        self.box.setStandardButtons(Answer.Ok)
        self.box.open()

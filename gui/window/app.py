"""Starting the window."""

import ctypes
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.core.about import VERSION
from gui.platform.theme import use_fonts
from gui.state.jobs import GarbageCollector
from gui.state.session import Session
from gui.window.dialogs import FailureReporter, app_icon
from gui.window.main_window import MainWindow, apply_appearance

SLOW_MODULES = ("pyqtgraph", "gui.plots.dock", "gui.panels.studies.panel")


def launch(path: str | None = None, language: str | None = None) -> int:
    """Show the window, with a table or a project, until it is closed."""
    window = start(path, language)
    status = QApplication.exec()
    if not window.session.close(milliseconds=0):
        os._exit(status)  # a library's call cannot be stopped, and its outcome is not wanted
    return status


def start(path: str | None = None, language: str | None = None) -> MainWindow:
    """Make the application and its window, ready for the event loop."""
    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setApplicationName("FuzzyDesk")
    app.setApplicationVersion(VERSION)
    app.setDesktopFileName("fuzzydesk")
    app.setWindowIcon(app_icon())
    if sys.platform == "win32":  # so that the taskbar shows this icon, and not Python's
        with suppress(OSError, AttributeError):
            ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("FuzzyDesk")
    sys.setswitchinterval(switch_interval(sys.platform))
    GarbageCollector(app)
    use_fonts(app)
    apply_appearance(language)
    window = MainWindow(Session(app))
    reporter = FailureReporter(window)
    reporter.failed.connect(window.recovery.copy_now)
    sys.excepthook = reporter.report
    if sys.platform == "darwin":
        app.installEventFilter(window)
    window.show_as_remembered()
    window.recovery.offer()
    if path:
        window.session.open(path)
    QTimer.singleShot(100, window, lambda: _preload(window, SLOW_MODULES))
    return window


def switch_interval(system: str) -> float:
    """The seconds after which a thread must hand on the interpreter's lock.

    Painting a table asks for the lock hundreds of times, which at the usual 5 ms takes seconds
    beside a busy worker. Windows rounds down to whole milliseconds, and at 0 its threads spin.
    """
    return 0.0015 if system == "win32" else 0.0002


def _preload(window: MainWindow, modules: tuple[str, ...]) -> None:
    """Import slow modules while the welcome page shows, letting the event loop run between."""
    if modules:
        import_module(modules[0])
        gc.freeze()  # later collections need not visit the libraries
        QTimer.singleShot(10, window, lambda: _preload(window, modules[1:]))
    else:
        window.workspace.ensurePolished()

"""Drawing from any thread, with or without a display."""

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from engine.core.child_process import run_isolated
from engine.core.messages import InputError, Text, language
from engine.core.progress import Progress
from gui.platform import theme

Drawn = TypeVar("Drawn")


def drawn(draw: Callable[..., Drawn], *values: Any, progress: Progress) -> Drawn:
    """`draw(*values, progress)`. Only a main thread may draw, so a worker uses a child process."""
    if threading.current_thread() is threading.main_thread():
        return _in_application(draw, values, progress)
    return run_isolated(_in_application, draw, values, progress=progress)


def _in_application(
    draw: Callable[..., Drawn], values: tuple[Any, ...], progress: Progress
) -> Drawn:
    if QApplication.instance() is None:
        # Windows and macOS need no display, and only their own platforms find their fonts.
        native = sys.platform in ("win32", "darwin")
        theme.use_fonts(
            QApplication(["fuzzydesk", *([] if native else ["-platform", "offscreen"])])
        )
    chinese = QFontDatabase.WritingSystem.SimplifiedChinese
    if language() == "zh" and not QFontDatabase.families(chinese):
        message = Text(
            "This computer has no Chinese font. Install one, such as Noto Sans CJK SC, or write "
            "the report in English."
        )
        raise InputError(message)
    return draw(*values, progress)

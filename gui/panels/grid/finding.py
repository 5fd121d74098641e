"""Finding cells, with the bar that Ctrl+F opens below the grid."""

import re
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from engine.core.arrays import Bools, Floats, Ints
from engine.core.messages import tr
from engine.core.progress import Progress
from engine.table.table import Role
from gui.panels.base import Panel
from gui.panels.grid.fields import DataField, GridField
from gui.panels.grid.filtering import distinct_values, fold_case
from gui.panels.grid.model import Content
from gui.panels.grid.view import GridView
from gui.state.document import NO_ROWS
from gui.state.session import Session
from gui.widgets import described, hbox, label, tool_button

_NUMBER = re.compile(r"(?=.*[0-9])(?!.{21})-?[0-9]*\.?[0-9]*")  # with a digit, and not too long


class FindBar(Panel):
    """A search field that steps through the matching cells."""

    def __init__(self, session: Session, view: GridView) -> None:
        super().__init__(session, view.content_shown)
        self.view, self.matches, self.count = view, NO_ROWS, label(role="muted")
        title = tr("Find in the table")
        self.words = described(QLineEdit(placeholderText=title), title)
        self.words.installEventFilter(self)
        self.words.textChanged.connect(lambda: self.refresh(move=True))
        back = tool_button(tr("Previous (Shift+Enter)"), partial(self.step, -1), "arrow-up")
        forth = tool_button(tr("Next (Enter)"), partial(self.step, 1), "arrow-down")
        close = tool_button(tr("Close (Esc)"), self.dismiss, "close")
        hbox(self.words, self.count, back, forth, close, parent=self, spacing=4)
        self.hide()

    def begin(self) -> None:
        self.show()
        self.words.setFocus()
        self.words.selectAll()

    def dismiss(self) -> None:
        self.view.setFocus()
        self.hide()

    def refresh(self, move: bool = False) -> None:
        """Search anew, and with `move` go to the nearest match."""
        grid, words, self.matches = self.view.grid, self.words.text().strip(), NO_ROWS
        self.count.setText(tr("Searching…") if words else "")
        self.session.view_jobs.cancel(self._show)
        if words:
            work = partial(_find, grid.content, grid.row_ids, fold_case(words).strip())
            self.compute(grid.content.table, work, partial(self._show, grid.content, move))

    def step(self, direction: int) -> None:
        """Go from the current cell to the next match, the previous one, or with 0 the nearest."""
        if not len(self.matches):
            return
        index, width = self.view.currentIndex(), self.view.grid.columnCount()
        here = index.row() * width + index.column() if index.isValid() else -1
        place = int(self.matches.searchsorted(here + (direction > 0))) - (direction < 0)
        place %= len(self.matches)
        self.view.go_to(*divmod(int(self.matches[place]), width))
        self.count.setText(tr("{number:,} of {count:,}", number=place + 1, count=len(self.matches)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take Enter and Escape, also from the window's shortcuts."""
        keys = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape
        if not isinstance(event, QKeyEvent) or event.key() not in keys:
            return False
        if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.type() == QEvent.Type.KeyPress:
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        event.accept()
        return True

    def _show(self, content: Content, move: bool, matches: Ints) -> None:
        if content is self.view.grid.content:
            self.matches = matches
            self.count.setText(tr("{count:match|matches}", count=len(matches)))
            if move:
                self.step(0)


def _find(content: Content, row_ids: Ints, words: str, progress: Progress) -> Ints:
    """The cells that match, numbered row by row."""
    found, in_table = np.zeros((len(row_ids), len(content.fields)), bool), row_ids >= 0
    for (column, field), part in progress.each(list(enumerate(content.fields))):
        found[in_table, column] = _matching(field, words, part)[row_ids[in_table]]
        for row in np.flatnonzero(~in_table).tolist():
            found[row, column] = words in fold_case(content.text(int(row_ids[row]), field))
    return np.flatnonzero(found)


def _matching(field: GridField, words: str, progress: Progress) -> Bools:
    """For each row, whether its text holds the words, or its number begins with them."""
    column = field.column if isinstance(field, DataField) else None
    if not field.numeric or (column and column.role == Role.ID):
        values = distinct_values(field, progress)
        return values.containing(words)[values.codes]
    matching = _begin_with(column.values if column else field.sort_keys().round(3), words)
    if column and column.cells is not None:
        for row, cell in enumerate(column.cells):
            if isinstance(cell, str):  # such as `<0.01` or `n.d.`
                progress.check()
                matching[row] = words in fold_case(cell)
    return matching


def _begin_with(numbers: Floats, words: str) -> Bools:
    """Which numbers begin with the digits: 7.2 finds 7.25, and 7 finds 7.9, but not 70 or −7."""
    if not _NUMBER.fullmatch(words):
        return np.zeros(len(numbers), bool)
    low, step = abs(float(words)), 10.0 ** -len(words.partition(".")[2])
    sizes = -numbers if words.startswith("-") else numbers
    slack = min(1e-13 * (low + step), step / 2)  # for rounding errors
    return (sizes >= low - slack) & (sizes < low + step - slack)

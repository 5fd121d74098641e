"""The bar that Ctrl+F opens below the grid."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit

from engine.core.arrays import Ints
from engine.core.messages import tr
from engine.core.progress import Progress
from gui.panels.base import Panel
from gui.panels.grid.content import Content
from gui.panels.grid.values import find
from gui.panels.grid.view import GridView
from gui.state.session import NO_ROWS, Session
from gui.widgets import fill, label, tool_button


class FindBar(Panel):
    def __init__(self, session: Session, view: GridView) -> None:
        super().__init__(session, view.content_shown)
        self.view, self.matches = view, NO_ROWS
        self.words = QLineEdit(placeholderText=tr("Find in the table"))
        self.words.setAccessibleName(tr("Find in the table"))
        self.words.installEventFilter(self)
        self.words.textChanged.connect(lambda: self._search(move=True))
        self.count = label(role="muted")
        row = fill(QHBoxLayout(self), self.words, self.count, spacing=4)
        for caption, picture, action in (
            (tr("Previous (Shift+Enter)"), "arrow-up", partial(self.step, -1)),
            (tr("Next (Enter)"), "arrow-down", partial(self.step, 1)),
            (tr("Close (Esc)"), "close", self.dismiss),
        ):
            row.addWidget(tool_button(caption, action, picture))
        self.hide()

    def begin(self) -> None:
        self.show()
        self.words.setFocus()
        self.words.selectAll()

    def dismiss(self) -> None:
        self.view.setFocus()
        self.hide()

    def refresh(self) -> None:
        self._search(move=False)

    def step(self, direction: int) -> None:
        """From the current cell to the next match, the previous one, or with 0 the nearest."""
        if not len(self.matches):
            return
        index, width = self.view.currentIndex(), self.view.grid.columnCount()
        here = index.row() * width + index.column() if index.isValid() else -1
        place = int(self.matches.searchsorted(here + (direction > 0))) - (direction < 0)
        place %= len(self.matches)
        self.view.go_to(*divmod(int(self.matches[place]), width))
        self.count.setText(tr("{number:,} of {count:,}", number=place + 1, count=len(self.matches)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        keys = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape
        if not isinstance(event, QKeyEvent) or event.key() not in keys:
            return False
        if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.type() == QEvent.Type.KeyPress:
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        event.accept()
        return True

    def _search(self, move: bool) -> None:
        grid, words, self.matches = self.view.grid, self.words.text().strip(), NO_ROWS
        content, lines = grid.content, grid.lines

        def work(progress: Progress) -> tuple[Content, Ints, bool]:
            return content, find(content, lines, words, progress), move

        self.count.setText(tr("Searching…") if words else "")
        self.session.view_jobs.cancel(self._show)
        if words:
            self.compute(content.table, work, self._show)

    def _show(self, found: tuple[Content, Ints, bool]) -> None:
        content, matches, move = found
        if content is self.view.grid.content:
            self.matches = matches
            self.count.setText(tr("{count:match|matches}", count=len(matches)))
            if move:
                self.step(0)

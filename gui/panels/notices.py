"""Notices and errors, each with the buttons that apply its fixes."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from engine.core.messages import Fix, Notice, tr
from gui.panels.glossary import show_explained
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import button, hbox, refill, selectable_label, vbox

Action = tuple[object, Callable[[], object]]  # a button's text, and what it does


def fix_actions(fixes: Iterable[Fix | None], apply: Callable[[Fix], object]) -> list[Action]:
    return [(fix.label, partial(apply, fix)) for fix in fixes if fix]


class MessageBar(QFrame):
    """A sentence with its icon and buttons, which are below it unless the message is `wide`.

    `level` is info, success, warning or error.
    """

    def __init__(
        self, text: object, level: str, actions: Iterable[Action] = (), wide: bool = False
    ) -> None:
        super().__init__()
        self.setProperty("role", f"notice-{level}")
        color = {"warning": colors().warning, "error": colors().error, "success": colors().accent}
        sign = QLabel(pixmap=icon(level, color.get(level)).pixmap(16, 16))
        self.text, self.buttons = selectable_label(), []
        show_explained(self.text, text)
        body = hbox(self.text, spacing=8, grow=self.text) if wide else vbox(self.text, spacing=1)
        for caption, on_click in actions:
            # A long caption must leave room for a sentence beside it.
            short = self.fontMetrics().elidedText(str(caption), Qt.TextElideMode.ElideRight, 220)
            link = button(short if wide else caption, on_click, "link", caption)
            self.buttons.append(link)
            link.setMinimumWidth(20)
            body.addWidget(link, 0, Qt.AlignmentFlag.AlignLeft)
        margin = (8, 2, 4, 2) if level == "info" else (8, 4, 4, 4)
        self.row = hbox(sign, body, parent=self, margin=margin, spacing=7, grow=body)
        if not wide:
            self.row.setAlignment(sign, Qt.AlignmentFlag.AlignTop)


class NoticeList(QWidget):
    """A column of notices. It does not scroll, and is hidden while it is empty."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.notices, self.messages = session, list[Notice](), list[MessageBar]()
        self._column = vbox(parent=self, spacing=2)
        self.hide()

    def show_notices(self, notices: Iterable[Notice]) -> None:
        if (notices := list(notices)) != self.notices:
            self.notices = notices
            self.messages = [MessageBar(n.text, n.level, self._actions(n), True) for n in notices]
            refill(self._column, self.messages)
            self.setVisible(bool(notices))

    def _actions(self, notice: Notice) -> list[Action]:
        fixes = fix_actions([notice.fix], self.session.apply_fix)
        if not notice.cells:
            return fixes
        caption = tr("Go to the next cell") if len(notice.cells) > 1 else tr("Go to the cell")
        return [(caption, partial(self.session.cells_wanted.emit, notice.cells)), *fixes]

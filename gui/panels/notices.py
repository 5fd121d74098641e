"""Notices and errors, each with the buttons that mend it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from engine.core.messages import Fix, Notice, tr
from gui.panels.glossary import show_explained
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import button, clear, escape_mnemonic, fill, selectable_label, tooltip

ELIDE, WIDEST_BUTTON = Qt.TextElideMode.ElideRight, 220
Action = tuple[object, Callable[[], object]]  # a button's text, and what it does


def fix_actions(fixes: Iterable[Fix | None], apply: Callable[[Fix], object]) -> list[Action]:
    return [(fix.label, partial(apply, fix)) for fix in fixes if fix]


class MessageBar(QFrame):
    """A sentence with its icon and buttons, which are below it unless the message is `wide`.

    `level` is info, success, warning or error.
    """

    def __init__(
        self, text: object, level: str, choices: Sequence[Action] = (), wide: bool = False
    ) -> None:
        super().__init__()
        self.setProperty("role", f"notice-{level}")
        ink = {"warning": colors().warning, "error": colors().error, "success": colors().accent}
        sign = QLabel(pixmap=icon(level, ink.get(level)).pixmap(16, 16))
        self.text = selectable_label()
        show_explained(self.text, text)
        self.buttons = [button(caption, action, "link") for caption, action in choices]
        self.body = fill(QHBoxLayout() if wide else QVBoxLayout(), spacing=8 if wide else 1)
        self.body.addWidget(self.text, int(wide))
        for each, (caption, _) in zip(self.buttons, choices, strict=True):
            each.setToolTip(tooltip(caption))
            each.setMinimumWidth(20)
            if wide:  # a long caption must leave room for the sentence
                short = self.fontMetrics().elidedText(str(caption), ELIDE, WIDEST_BUTTON)
                each.setText(escape_mnemonic(short))
            self.body.addWidget(each, 0, Qt.AlignmentFlag.AlignLeft)
        self.row = fill(QHBoxLayout(self), spacing=7)
        self.row.setContentsMargins(8, *((2, 4, 2) if level == "info" else (4, 4, 4)))
        self.row.addWidget(
            sign, 0, Qt.AlignmentFlag.AlignVCenter if wide else Qt.AlignmentFlag.AlignTop
        )
        self.row.addLayout(self.body, 1)


class NoticeList(QWidget):
    """A column of notices. It does not scroll, and is hidden while it is empty."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.notices: tuple[Notice, ...] = ()
        self.messages: list[MessageBar] = []
        self._column = fill(QVBoxLayout(self), spacing=2)
        self.hide()

    def show_notices(self, notices: Iterable[Notice]) -> None:
        if (notices := tuple(notices)) == self.notices:
            return
        self.notices = notices
        clear(self._column)
        self.messages = [MessageBar(n.text, n.level, self._offers(n), wide=True) for n in notices]
        for message in self.messages:
            self._column.addWidget(message)
            message.show()  # at once, so that it can be measured
        self.setVisible(bool(notices))

    def _offers(self, notice: Notice) -> list[Action]:
        fixes = fix_actions([notice.fix], self.session.apply_fix)
        if not notice.cells:
            return fixes
        caption = tr("Go to the next cell") if len(notice.cells) > 1 else tr("Go to the cell")
        return [(caption, partial(self.session.cells_wanted.emit, notice.cells)), *fixes]

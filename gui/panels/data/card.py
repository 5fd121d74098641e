"""The card that says what will be clustered, what will not and why, and what is in doubt."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QFrame, QLabel, QVBoxLayout

from engine.core.messages import Fix, Text, tr
from engine.preparation.prepared import Prepared
from engine.table.guesses import Unused, clustered, doubt, unused
from engine.table.table import Column, Role, Table
from gui.panels.grid.menus import add_column_choices
from gui.panels.notices import MessageBar, offers
from gui.platform.theme import colors
from gui.state.session import Session
from gui.widgets import clear, fill, label, popup_menu, tooltip

MOST_DOUBTS = 3  # the next ones come up as these are settled


class ColumnsCard(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.groups = session, list[Unused]()
        self.setProperty("role", "card")
        self.summary = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.summary.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse
            | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        self.summary.setMinimumWidth(60)
        self.summary.setAccessibleName(tr("What will be clustered"))
        self.summary.linkActivated.connect(self._open_menu)
        self.summary.linkHovered.connect(self._name_columns)
        self.doubts = QVBoxLayout()
        column = fill(QVBoxLayout(self), self.summary, fill(self.doubts, spacing=2), spacing=4)
        column.setContentsMargins(8, 6, 8, 6)
        self.messages: list[MessageBar] = []

    def show_table(self, table: Table, prepared: Prepared | None) -> None:
        features = table.with_role(Role.FEATURE)
        kept = set(prepared.pipeline.columns) if prepared else {c.name for c in features}
        self.groups = unused(table.columns)
        if dropped := tuple(column for column in features if column.name not in kept):
            self.groups.append(Unused(dropped, Text("too few values, or all alike")))
        used = clustered([column for column in features if column.name in kept])
        rows = len(prepared.rows) if prepared else len(table)
        text = (
            f"<b>{html.escape(tr('{columns}, in {rows:row|rows}.', columns=used, rows=rows))}</b>"
        )
        if self.groups:
            links = (self._link(index, group) for index, group in enumerate(self.groups))
            text += " " + tr("Not used: {columns}.", columns=tr("; ").join(links))
        self.summary.setText(text)
        self._show_doubts([column for column in table.columns if column.rival])

    def _link(self, index: int, group: Unused) -> str:
        style = f"color: {colors().accent}; text-decoration: none"
        return f"<a href='{index}' style='{style}'>{html.escape(str(group.summary))}</a>"

    def _show_doubts(self, columns: list[Column]) -> None:
        clear(self.doubts)
        self.messages = []
        for column in columns[:MOST_DOUBTS]:
            notice = doubt(column)
            confirmation = Fix(Text("That is right"), {"roles": {column.name: column.role.value}})
            choices = offers([notice.fix, confirmation], self.session.apply_fix)
            self.messages.append(message := MessageBar(notice.text, "warning", choices, wide=True))
            message.row.setContentsMargins(6, 2, 2, 2)
            self.doubts.addWidget(message)
        if more := [column.name for column in columns[MOST_DOUBTS:]]:
            self.doubts.addWidget(label(tr("Also in doubt: {names}.", names=more), "muted", True))

    def _name_columns(self, link: str) -> None:
        names = [column.name for column in self.groups[int(link)].columns] if link else []
        hint = tr("{names}\nClick to change the role.", names=names)
        self.summary.setToolTip(tooltip(hint) if names else "")

    def _open_menu(self, link: str) -> None:
        menu = popup_menu(self)
        add_column_choices(menu, self.session, self.groups[int(link)].columns)
        menu.popup(QCursor.pos())

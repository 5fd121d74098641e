"""The card that says what will be clustered, what will not and why, and what is in doubt."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QCheckBox, QFrame, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from engine.core.messages import Fix, Text, tr
from engine.preparation.prepared import Prepared
from engine.table.guesses import Unused, clustered, suspicion, unused
from engine.table.table import Column, Role, Table
from gui.panels.grid.menus import add_column_choices
from gui.platform.theme import colors
from gui.state import loading
from gui.state.session import Session
from gui.widgets import button, check_box, clear, fill, label, popup_menu, scroll_area, tooltip

VISIBLE_DOUBTS = 4  # further ones are scrolled to


class Question(QFrame):
    """All doubtful columns at once, each ticked if it is more likely a measurement."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.boxes = session, dict[Column, QCheckBox]()
        self.setProperty("role", "notice-warning")
        self.list = fill(QVBoxLayout(page := QWidget()), spacing=3)
        self.area = scroll_area(page)
        page.setAutoFillBackground(False)
        self.area.viewport().setAutoFillBackground(False)
        self.button = button("", self._answer, "link")
        heading = label(tr("Which of these are measurements to cluster by?"), wrap=True)
        top = fill(QHBoxLayout(), heading, self.button)
        top.setStretch(0, 1)
        fill(QVBoxLayout(self), top, self.area, spacing=2).setContentsMargins(8, 4, 8, 4)

    def ask(self, columns: list[Column]) -> None:
        self.setVisible(bool(columns))
        if columns == list(self.boxes):
            return
        clear(self.list)
        self.boxes = {}
        for column in columns:
            text = tr("{column} (may be {why})", column=column.title[:60], why=suspicion(column)[1])
            self.boxes[column] = box = check_box(text, column.role == Role.FEATURE)
            box.toggled.connect(self._name_button)
            self.list.addWidget(box)
        visible = list(self.boxes.values())[:VISIBLE_DOUBTS]
        self.area.setFixedHeight(sum(box.sizeHint().height() + 3 for box in visible))
        self._name_button()

    def _name_button(self) -> None:
        ticked = any(box.isChecked() for box in self.boxes.values())
        self.button.setText(tr("Use the ticked columns") if ticked else tr("Use none of these"))

    def _answer(self) -> None:
        roles = {
            column.name: (Role.FEATURE if box.isChecked() else suspicion(column)[0]).value
            for column, box in self.boxes.items()
        }
        self.session.apply_fix(Fix(Text("Use the ticked columns"), {"roles": roles}))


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
        self.question = Question(session)
        column = fill(QVBoxLayout(self), self.summary, self.question, spacing=4)
        column.setContentsMargins(8, 6, 8, 6)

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
        self.question.ask([column for column in table.columns if column.rival])
        if self.session.source_table is not None:
            loading.remember_roles(self.session.source_table, self.session.settings)

    def _link(self, index: int, group: Unused) -> str:
        style = f"color: {colors().accent}; text-decoration: none"
        return f"<a href='{index}' style='{style}'>{html.escape(str(group.summary))}</a>"

    def _name_columns(self, link: str) -> None:
        names = [column.name for column in self.groups[int(link)].columns] if link else []
        hint = tr("{names}\nClick to change the role.", names=names)
        self.summary.setToolTip(tooltip(hint) if names else "")

    def _open_menu(self, link: str) -> None:
        menu = popup_menu(self)
        add_column_choices(menu, self.session, self.groups[int(link)].columns)
        menu.popup(QCursor.pos())

"""Choosing the columns' roles: the card that sums them up, its question, and a column's menu."""

import html
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QMenu

from engine.core.messages import Fix, Text, tr
from engine.core.parameters import AUTO, Choice
from engine.options import PARAMETERS
from engine.preparation.prepared import Prepared
from engine.preparation.steps.gaps import MISSING
from engine.preparation.steps.transform import TRANSFORM
from engine.table.guesses import UnusedColumns, alternative_role, count_features, group_unused
from engine.table.table import ROLE_LABELS, Column, Kind, Role, Table
from gui import widgets
from gui.platform.theme import colors
from gui.state.session import Session
from gui.widgets import add_item, button, described, escape_mnemonic, hbox, label, vbox

VISIBLE_DOUBTS = 4  # further ones are scrolled to
ROLE_HELP = {
    Role.FEATURE: Text("The clusters are found from this column."),
    Role.ID: PARAMETERS["id"].help,
    Role.LABEL: PARAMETERS["label"].help,
    Role.WEIGHT: PARAMETERS["weight"].help,
    Role.CATEGORY: Text("Text or codes with few values. It describes the clusters."),
    Role.UNCERTAINTY: Text("The error or precision of another column. It is not clustered."),
    Role.IGNORED: Text("Kept in the table and the export, but not used."),
}


class Question(QFrame):
    """Asks which of the doubtful columns are measurements. The likely ones are checked."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.boxes, self.list = session, dict[Column, QCheckBox](), vbox(spacing=3)
        self.setProperty("role", "notice-warning")
        self.area = widgets.scroll_area(page := widgets.frame(self.list))
        page.setAutoFillBackground(False)
        self.area.viewport().setAutoFillBackground(False)
        self.button = button("", self._answer, "link")
        heading = label(tr("Which of these are measurements to cluster by?"), wrap=True)
        top = hbox(heading, self.button, grow=heading)
        vbox(top, self.area, parent=self, margin=(8, 4, 8, 4), spacing=2)

    def ask(self, columns: list[Column]) -> None:
        self.setVisible(bool(columns))
        if columns == list(self.boxes):
            return
        self.boxes = {}
        for column in columns:
            _, why = alternative_role(column)
            text = tr("{column} (may be {why})", column=column.title[:60], why=why)
            self.boxes[column] = box = widgets.check_box(text, column.role == Role.FEATURE)
            box.toggled.connect(self._name_button)
        widgets.refill(self.list, self.boxes.values())
        visible = list(self.boxes.values())[:VISIBLE_DOUBTS]
        self.area.setFixedHeight(sum(box.sizeHint().height() + 3 for box in visible))
        self._name_button()

    def _name_button(self) -> None:
        checked = any(box.isChecked() for box in self.boxes.values())
        self.button.setText(tr("Use the ticked columns") if checked else tr("Use none of these"))

    def _answer(self) -> None:
        roles = {
            column.name: (Role.FEATURE if box.isChecked() else alternative_role(column)[0]).value
            for column, box in self.boxes.items()
        }
        self.session.apply_fix(Fix(Text("Use the ticked columns"), {"roles": roles}))


class ColumnsCard(QFrame):
    """Says what will be clustered, and what will not and why. Each unused group is a link."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.groups, self.question = session, list[UnusedColumns](), Question(session)
        self.setProperty("role", "card")
        self.summary = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        by_keyboard = Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        self.summary.setTextInteractionFlags(self.summary.textInteractionFlags() | by_keyboard)
        described(self.summary, tr("What will be clustered")).setMinimumWidth(60)
        self.summary.linkActivated.connect(self._open_menu)
        self.summary.linkHovered.connect(self._name_columns)
        vbox(self.summary, self.question, parent=self, margin=(8, 6, 8, 6), spacing=4)

    def show_table(self, table: Table, prepared: Prepared | None) -> None:
        features = table.with_role(Role.FEATURE)
        kept = set(prepared.pipeline.columns) if prepared else {c.name for c in features}
        self.groups = group_unused(table.columns)
        if dropped := tuple(column for column in features if column.name not in kept):
            self.groups.append(UnusedColumns(dropped, Text("too few values, or all alike")))
        used = count_features([column for column in features if column.name in kept])
        rows = len(prepared.rows) if prepared else len(table)
        lead = html.escape(tr("{columns}, in {rows:row|rows}.", columns=used, rows=rows))
        style = f"color: {colors().accent}; text-decoration: none"
        links = tr("; ").join(
            f"<a href='{index}' style='{style}'>{html.escape(str(group.summary))}</a>"
            for index, group in enumerate(self.groups)
        )
        rest = " " + tr("Not used: {columns}.", columns=links) if links else ""
        self.summary.setText(f"<b>{lead}</b>{rest}")
        self.question.ask([column for column in table.columns if column.rival])

    def _name_columns(self, link: str) -> None:
        names = [column.name for column in self.groups[int(link)].columns] if link else []
        hint = tr("{names}\nClick to change the role.", names=names)
        self.summary.setToolTip(widgets.tooltip(hint if names else ""))

    def _open_menu(self, link: str) -> None:
        menu = widgets.popup_menu(self)
        add_column_choices(menu, self.session, self.groups[int(link)].columns)
        menu.popup(QCursor.pos())


def add_column_choices(menu: QMenu, session: Session, columns: Sequence[Column]) -> None:
    """Add the roles and the rules to a menu. Each choice applies to all these columns."""
    if len(columns) > 1:
        heading = menu.addAction(tr("For the {count} selected columns:", count=len(columns)))
        heading.setEnabled(False)
    numeric = all(np.isfinite(column.values).any() for column in columns)
    usable = all(c.kind in (Kind.NUMBER, Kind.TEXT) for c in columns)
    for role in Role:
        checked = all(column.role == role for column in columns)
        choose = partial(_set_role, session, columns, role)
        item = add_item(menu, ROLE_LABELS[role], choose, checked, ROLE_HELP[role])
        single = len(columns) == 1 or role not in (Role.LABEL, Role.WEIGHT)
        item.setEnabled(single and {Role.FEATURE: usable, Role.WEIGHT: numeric}.get(role, True))
    if any(column.role != Role.FEATURE or column.is_category for column in columns):
        return
    names = [column.name for column in columns]
    menu.addSeparator()
    for option in (MISSING, TRANSFORM):
        _add_rules(menu.addMenu(escape_mnemonic(option.label)), session, names, option)
    parameter, lower = PARAMETERS["lower_is_better"], session.settings.lower_is_better
    checked = set(names) <= set(lower)
    toggled = [name for name in lower if name not in names] + ([] if checked else names)
    toggle = partial(session.change, lower_is_better=toggled)
    add_item(menu, parameter.label, toggle, checked, parameter.help)


def _set_role(session: Session, columns: Sequence[Column], role: Role) -> None:
    # The latest choice comes last, since the last label or weight is the one that counts.
    chosen = {column.name: role.value for column in columns}
    earlier = {name: old for name, old in session.settings.roles.items() if name not in chosen}
    session.change(roles=earlier | chosen)


def _add_rules(menu: QMenu, session: Session, names: list[str], option: Choice) -> None:
    setting = f"column_{option.name}"
    by_column = session.settings[setting]
    others = {name: rule for name, rule in by_column.items() if name not in names}
    usual = Text("As the table: {rule}", rule=option.choices[session.settings[option.name]])
    for rule, text in [(None, usual), *((k, v) for k, v in option.choices.items() if k != AUTO)]:
        rules = others | (dict.fromkeys(names, rule) if rule else {})
        checked = all(by_column.get(name) == rule for name in names)
        add_item(menu, text, partial(session.change, **{setting: rules}), checked)
        if rule is None:
            menu.addSeparator()

"""What stands around the grid: the summary of the columns, the notices, the filter, the legend."""

import html
from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFrame, QLabel, QSizePolicy, QWidget

from engine.core.messages import Fix, Notice, Text, tr
from engine.preparation.prepared import Prepared
from engine.table.guesses import UnusedColumns, alternative_role, count_features, group_unused
from engine.table.table import Column, Role, Table
from gui import widgets
from gui.panels.base import Panel
from gui.panels.grid.fields import CellFlag, DataField
from gui.panels.grid.menus import add_column_choices
from gui.panels.grid.model import Content
from gui.panels.grid.painting import flag_color
from gui.panels.marker import marker_icon
from gui.panels.notices import NoticeList
from gui.platform.theme import colors
from gui.state.session import Session
from gui.widgets import button, described, hbox, label, vbox

VISIBLE_DOUBTS = 4  # further ones are scrolled to
TALLEST_DECISIONS = 132  # pixels, which 8 notices always fill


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


class FilterBar(Panel):
    """Chooses which rows the grid and the plots show: all, ambiguous, unusual, or one cluster's."""

    KINDS = ("all", "ambiguous", "unusual", "cluster")  # by item; all from the fourth are clusters

    def __init__(self, session: Session) -> None:
        signals = session.result_changed, session.styles_changed, session.filter_changed
        super().__init__(session, *signals)
        tip = tr("Show only some rows, in the table and in the plots.")
        self.box = widgets.ComboBox(tr("Rows to show"), tip, letters=10)
        self.threshold = QDoubleSpinBox(minimum=0.05, maximum=1, singleStep=0.05, prefix="< ")
        tip = tr("A row is ambiguous if its highest membership is below this.")
        described(self.threshold, tip, tip).setKeyboardTracking(False)
        hbox(self.box, self.threshold, parent=self, spacing=4)
        self.box.activated.connect(self._choose)
        self.threshold.valueChanged.connect(self._set_threshold)

    def refresh(self) -> None:
        now = self.session.row_filter
        self.box.set_items([tr("All rows"), tr("Ambiguous rows"), tr("Unusual rows")])
        if result := self.session.result:
            for style, name in zip(result.styles, result.names, strict=True):
                self.box.addItem(marker_icon(style), name)
        self.box.setCurrentIndex(self.KINDS.index(now.kind) + now.cluster)
        self.threshold.setValue(now.threshold)
        self.threshold.setVisible(now.kind == "ambiguous")

    def _choose(self, index: int) -> None:
        kind, cluster = self.KINDS[min(index, 3)], max(index - 3, 0)
        self.session.set_filter(replace(self.session.row_filter, kind=kind, cluster=cluster))

    def _set_threshold(self, threshold: float) -> None:
        if threshold != self.session.row_filter.threshold:
            self.session.set_filter(replace(self.session.row_filter, threshold=threshold))


class Decisions(QWidget):
    """Lists what was guessed, filled or left out. Its fold shares a line with `beside`."""

    def __init__(self, session: Session, beside: QWidget) -> None:
        super().__init__()
        self.list = NoticeList(session)
        self.area = widgets.scroll_area(self.list)
        self.fold = widgets.Fold(unfolded=True, body=self.area)
        vbox(hbox(self.fold, None, beside), self.area, parent=self, spacing=0)
        self.fold.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        """Show the warnings first, and then what can be reversed."""
        self.list.show_notices(sorted(notices, key=lambda n: (n.level != "warning", n.fix is None)))
        self.fold.setText(tr("What was decided ({count})", count=len(notices)))
        self.fold.setVisible(bool(notices))
        self.resizeEvent(None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        needed = sum(m.heightForWidth(self.width()) + 2 for m in self.list.messages[:8])
        self.area.setFixedHeight(min(needed, TALLEST_DECISIONS))


class Footer(QWidget):
    """Offers what can be done with the selected rows, or else explains the colors of cells."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.count, self.legend = session, label(), label(role="muted")
        self.leave_out = button("", session.leave_out_selection, "link")
        self.deselect = button(tr("Clear the selection"), lambda: session.select(()), "link")
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setAlignment(widgets.RIGHT)
        hbox(self.count, self.leave_out, self.deselect, self.legend, parent=self, grow=self.legend)
        self.setFixedHeight(self.deselect.sizeHint().height())
        for widget in (self, self.legend):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_state(self, selected: int, content: Content) -> None:
        self.count.setText(tr("{count:,} selected", count=selected))
        self.leave_out.setText(leave_out_caption(self.session))
        for widget in (self.count, self.leave_out, self.deselect):
            widget.setVisible(selected > 0)
        self.legend.setText("" if selected else _legend(content))


def leave_out_caption(session: Session) -> str:
    return tr("Leave out and rerun") if session.result else tr("Leave out")


def _legend(content: Content) -> str:
    """The color and the meaning of each kind of marked cell that occurs, as HTML."""
    table, prepared = content.table, content.prepared
    codes = {notice.code for notice in (*table.notices, *(prepared.notices if prepared else ()))}
    occurs = {
        CellFlag.FILLED: codes & {"values_filled", "blanks_as_zeros"},
        CellFlag.CENSORED: "values_censored" in codes,
        CellFlag.WILD: prepared and prepared.wild,
        CellFlag.CORRECTED: any(isinstance(f, DataField) and f.corrections for f in content.fields),
    }
    entries = [(flag_color(flag), str(flag.value)) for flag, found in occurs.items() if found]
    if table.skipped or (prepared and prepared.left_out):
        entries.append((colors().disabled, tr("Left out")))
    return " &nbsp; ".join(f"<span style='color:{ink}'>■</span> {text}" for ink, text in entries)

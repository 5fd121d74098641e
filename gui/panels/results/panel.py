"""The Results tab: what was found, whether to trust it, which rows need a look, and what next."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from engine.core.messages import Notice, prose, tr
from engine.result import Result
from gui.panels.base import Panel
from gui.panels.glossary import show_explained
from gui.panels.notices import NoticeList
from gui.panels.results.cluster_cards import MOST_FACTS, ClusterCards
from gui.panels.results.odd_rows import ON_ROWS, OddRows
from gui.panels.results.other_answers import OtherAnswers
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import Fold, button, fill, label, scroll_area, selectable_label, tooltip

SCROLL_BAR = 11  # pixels
FEW_CLUSTERS = 7  # keep a fact each, even if the page must then scroll


class VerdictCard(QFrame):
    """The verdict and its warnings. Reasons, minor notices and other answers are folded away."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.sign, self.grade, self.text = QLabel(), label(role="heading"), selectable_label()
        self.others = OtherAnswers(session)
        self.warnings, self.remarks = NoticeList(session), NoticeList(session)
        self.why, self.fold, details = selectable_label("muted"), Fold(), QWidget()
        self.fold.toggled.connect(details.setVisible)
        fill(QVBoxLayout(details), self.why, self.remarks, self.others, spacing=2)
        top = fill(QHBoxLayout(), self.sign, self.grade, None, self.fold)
        parts = top, self.text, self.warnings, details
        fill(QVBoxLayout(self), *parts, spacing=3).setContentsMargins(8, 4, 8, 6)
        details.hide()

    def show_result(self, result: Result, notices: list[Notice]) -> None:
        theme = colors()
        verdict = result.verdict
        sign, ink = "info", theme.accent
        if verdict.grade == "clear":
            sign, ink = "success", theme.success
        elif any(notice.level == "warning" for notice in verdict.notices) or (
            verdict.aim == "groups" and verdict.grade != "fair"
        ):
            sign, ink = "warning", theme.warning
        self.sign.setPixmap(icon(sign, ink).pixmap(18, 18))
        self.grade.setText(str(verdict.heading))
        show_explained(self.text, prose([verdict.trust, *_on_known_classes(result)]))
        show_explained(self.why, tr("Why this answer: {reasons}", reasons=result.why))
        major = [n for n in notices if n.level == "warning" or n.code == "lone_column"]
        self.warnings.show_notices(major)
        self.remarks.show_notices(notice for notice in notices if notice not in major)
        self.others.show_result(result)
        self.fold.setText(tr("Why, and other answers") if self.others.cards else tr("Details"))


def _on_known_classes(result: Result) -> Iterator[str]:
    if (agreement := result.agreement) and (column := result.table.label):
        yield tr(
            "They match “{name}” in {right:,} of {rows:,} rows.",
            name=column.name,
            right=agreement.rows - agreement.errors,
            rows=agreement.rows,
        )


class NextSteps(QFrame):
    """What the table's field of work offers, and the ways to hand the result on."""

    command_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self.offers = NoticeList(session)
        steps = {
            "export": (
                tr("Export to Excel"),
                tr("Your rows, with their clusters and memberships."),
            ),
            "export_map": (tr("Export for a GIS"), tr("The zones as polygons, in GeoJSON.")),
            "report": (tr("Save a report"), tr("A few pages, as PDF or Word.")),
            "assign": (tr("Assign new data"), tr("Place another file's rows in these clusters.")),
        }
        self.buttons, row = {}, fill(QHBoxLayout(), label(tr("What next"), "heading"), None)
        for command, (caption, tip) in steps.items():
            self.buttons[command] = each = button(
                caption, partial(self.command_wanted.emit, command)
            )
            each.setToolTip(tooltip(tip))
            row.addWidget(each)
        fill(QVBoxLayout(self), row, self.offers, spacing=2).setContentsMargins(8, 6, 8, 6)


class ResultsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session, session.result_changed, session.styles_changed, session.verdict_changed
        )
        self.clusters, self.verdict = ClusterCards(session), VerdictCard(session)
        self.odd_rows, self.next_steps = OddRows(session), NextSteps(session)
        column = fill(QVBoxLayout(page := QWidget()), self.clusters, margin=8, spacing=3)
        for title, part in (
            (tr("Can I trust it?"), self.verdict),
            (tr("Rows that need a look"), self.odd_rows),
        ):
            column.addSpacing(2)
            column.addWidget(label(title, "heading"))
            column.addWidget(part)
        column.addStretch(1)
        self._page = page
        self.area, self.empty = scroll_area(page), self._invitation()
        fill(QVBoxLayout(self), self.area, self.next_steps, self.empty, spacing=0)

    def refresh(self) -> None:
        result = self.session.result
        for part in (self.area, self.next_steps):
            part.setVisible(result is not None)
        self.empty.setVisible(result is None)
        if result is None:
            return
        # The Data tab lists what else was decided while reading and preparing.
        own = (*result.verdict.notices, *result.field_notices)
        notices = [n for n in result.notices if n.level == "warning" or n in own]
        notices = [n for n in notices if n not in result.offers]
        self.verdict.show_result(result, [n for n in notices if n.code not in ON_ROWS])
        self.odd_rows.show_result(result, [n for n in notices if n.code in ON_ROWS])
        self.next_steps.offers.show_notices(result.offers)
        self.next_steps.buttons["export_map"].setVisible(bool(result.field_fit))
        self.next_steps.buttons["assign"].setVisible(not result.field_fit)  # the row holds three
        self._fit_cards()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():
            self._fit_cards()

    def _fit_cards(self) -> None:
        """Show as many facts of each cluster as leave all four answers in view."""
        if (result := self.session.result) is None:
            return
        room = self.height() - self.next_steps.sizeHint().height()
        fewest = int(result.clusters <= FEW_CLUSTERS)
        for count in reversed(range(fewest, MOST_FACTS + 1)):
            self.clusters.most_facts, self.clusters.room = count, self.width()
            self.clusters.show_result(result)
            for part in self._page.findChildren(QWidget):
                part.updateGeometry()  # or Qt would measure the old texts
            if self._page.heightForWidth(self.width() - SCROLL_BAR) <= room:
                break

    def _invitation(self) -> QWidget:
        text = label(tr("The verdict and the clusters will appear here."), "muted", wrap=True)
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.run_button = button(tr("Find the clusters"), self.session.run, "primary")
        widget, row = QWidget(), fill(QHBoxLayout(), None, self.run_button, None)
        fill(QVBoxLayout(widget), None, text, row, None, margin=20, spacing=12)
        return widget

"""The Results tab: the verdict, the clusters in words, and then the tables."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from engine.core.messages import tr
from engine.presentation.registry import EXHIBITS
from engine.result import Result
from gui.panels.base import Panel
from gui.panels.notices import NoticeList
from gui.panels.results.cluster_cards import ClusterCards
from gui.panels.results.other_answers import OtherAnswers
from gui.panels.results.sections import CrossSection, RunsSection, Section
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import button, fill, label, scrolling


class VerdictCard(QFrame):
    def __init__(self, show_others: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.others = button(tr("Other answers"), show_others, "link")
        self.sign, self.grade, self.text = QLabel(), label(role="heading"), label(wrap=True)
        font = self.grade.font()
        font.setPointSizeF(1.2 * font.pointSizeF())
        self.grade.setFont(font)
        self.why = label(role="muted", wrap=True)
        for text in (self.text, self.why):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        top = fill(QHBoxLayout(), self.sign, self.grade, None, self.others, spacing=8)
        fill(QVBoxLayout(self), top, self.text, self.why, margin=10, spacing=4)

    def show_result(self, result: Result) -> None:
        theme = colors()
        heading, sign, ink = {
            "clear": (tr("Clear clusters"), "success", theme.success),
            "fair": (tr("Overlapping clusters"), "info", theme.accent),
            "weak": (tr("Weak clusters"), "warning", theme.warning),
            "none": (tr("No cluster structure"), "warning", theme.error),
        }[result.verdict.grade]
        if result.verdict.grade == "none" and result.verdict.structure == "continuum":
            heading, sign, ink = tr("A continuum"), "info", theme.accent
        self.sign.setPixmap(icon(sign, ink).pixmap(20, 20))
        self.grade.setText(str(result.verdict.heading or heading))
        self.text.setText(result.verdict.text)
        self.why.setText(tr("Why this answer: {reasons}", reasons=result.why))
        self.why.setVisible(result.decision is not None)


class ResultsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.result_changed, session.styles_changed)
        self.verdict, self.notices = VerdictCard(self._show_others), NoticeList(session)
        self.clusters, self.others = ClusterCards(session), OtherAnswers(session)
        self.sections = _sections(session)
        page = QWidget()
        parts = (self.verdict, self.notices, self.clusters, self.others, *self.sections.values())
        fill(QVBoxLayout(page), *parts, None, margin=8, spacing=8)
        self.area = scrolling(page)
        self.empty = self._invitation()
        fill(QVBoxLayout(self), self.area, self.empty)

    def refresh(self) -> None:
        result = self.session.result
        self.area.setVisible(result is not None)
        self.empty.setVisible(result is None)
        if result is None:
            return
        self.verdict.show_result(result)
        # The Data tab lists what else was decided while reading and preparing.
        own = (
            *result.verdict.notices,
            *result.field_notices,
            *(n for n in result.notices if n.code == "rows_set_aside"),
        )
        notices = tuple(n for n in result.notices if n.level == "warning" or n in own)
        notices = (*result.offers, *(n for n in notices if n not in result.offers))
        self.notices.show_notices(notices)
        self.notices.setVisible(bool(notices))
        self.clusters.show_result(result)
        self.others.show_result(result)
        self.verdict.others.setVisible(bool(self.others.cards))
        for section in self.sections.values():
            section.setVisible(bool(section.applies(result)))

    def _show_others(self) -> None:
        self.others.fold.setChecked(True)
        self.area.verticalScrollBar().setValue(self.others.y())

    def _invitation(self) -> QWidget:
        text = label(tr("The verdict and the clusters will appear here."), "muted", wrap=True)
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.run_button = button(tr("Find the clusters"), self.session.run, "primary")
        widget, row = QWidget(), fill(QHBoxLayout(), None, self.run_button, None)
        fill(QVBoxLayout(widget), None, text, row, None, margin=20, spacing=12)
        return widget


def _sections(session: Session) -> dict[str, Section]:
    folds = sorted((each for each in EXHIBITS if each.heading), key=lambda each: not each.unfolded)
    listed = {
        each.key: Section(
            session,
            str(each.heading),
            partial(each.listing, most_columns=4),
            each.unfolded,
            each.applies,
        )
        for each in folds
    }
    return {"runs": RunsSection(session), **listed, "cross": CrossSection(session)}

"""The Results tab: the verdict, the clusters in words, and then the tables."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from engine.core.messages import tr
from engine.presentation.registry import EXHIBITS
from engine.result import Result
from gui.panels.base import Panel
from gui.panels.notices import NoticeList
from gui.panels.results.cluster_cards import ClusterCards
from gui.panels.results.sections import CrossSection, RunsSection, Section
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import button, fill, label, scrolling


class VerdictCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.sign, self.grade, self.text = QLabel(), label(role="heading"), label(wrap=True)
        font = self.grade.font()
        font.setPointSizeF(1.2 * font.pointSizeF())
        self.grade.setFont(font)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        top = fill(QHBoxLayout(), self.sign, self.grade, None, spacing=8)
        fill(QVBoxLayout(self), top, self.text, margin=10, spacing=4)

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


class ResultsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.result_changed, session.styles_changed)
        self.verdict, self.notices = VerdictCard(), NoticeList(session)
        self.clusters = ClusterCards(session)
        self.sections = _sections(session)
        page = QWidget()
        parts = (self.verdict, self.notices, self.clusters, *self.sections.values())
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
        for section in self.sections.values():
            section.setVisible(bool(section.applies(result)))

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

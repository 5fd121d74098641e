"""The verdict on a result, and the answers that came next in the automatic search."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from engine.analysis.agreement import aligned_labelings
from engine.clustering.styles import default_style
from engine.core.messages import Notice, prose, tr
from engine.options import changed, configure
from engine.result import Result
from engine.selection.answer import Alternative
from gui.panels.notices import NoticeList, show_explained
from gui.platform.theme import colors, icon
from gui.plots.drawing import Axis
from gui.plots.drawing.artists import Viewport
from gui.plots.drawing.point_cloud import PointCloud, Points
from gui.state.session import Session
from gui.widgets import Fold, button, described, frame, hbox, label, refill, selectable_label, vbox

CARDS_ACROSS = 3


class VerdictCard(QFrame):
    """The verdict and its warnings. Reasons, minor notices and other answers are folded away."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.sign, self.grade, self.text = QLabel(), label(role="heading"), selectable_label()
        self.warnings, self.remarks = NoticeList(session), NoticeList(session)
        self.why, self.others = selectable_label("muted"), OtherAnswers(session)
        details = frame(vbox(self.why, self.remarks, self.others, spacing=2))
        self.fold = Fold(body=details)
        top = hbox(self.sign, self.grade, None, self.fold)
        vbox(top, self.text, self.warnings, details, parent=self, margin=(8, 4, 8, 6), spacing=3)

    def show_result(self, result: Result, notices: list[Notice]) -> None:
        verdict, sign, color = result.verdict, "info", colors().accent
        warned = any(notice.level == "warning" for notice in verdict.notices)
        if verdict.grade == "clear":
            sign, color = "success", colors().success
        elif warned or (verdict.aim == "groups" and verdict.grade != "fair"):
            sign, color = "warning", colors().warning
        self.sign.setPixmap(icon(sign, color).pixmap(18, 18))
        self.grade.setText(str(verdict.heading))
        sentences = [str(verdict.trust)]
        if (known := result.agreement) and (column := result.table.label):
            values = {"name": column.name, "right": known.rows - known.errors, "rows": known.rows}
            sentences.append(tr("They match “{name}” in {right:,} of {rows:,} rows.", **values))
        show_explained(self.text, prose(sentences))
        show_explained(self.why, tr("Why this answer: {reasons}", reasons=result.why))
        major = [n for n in notices if n.level == "warning" or n.code == "lone_column"]
        self.warnings.show_notices(major)
        self.remarks.show_notices(notice for notice in notices if notice not in major)
        self.others.show_result(result)
        self.fold.setText(tr("Why, and other answers") if self.others.buttons else tr("Details"))


class Thumbnail(QWidget):
    """Another answer as dots without axes. A cluster that `source` has too keeps its color."""

    def __init__(self, answer: Alternative, source: Result) -> None:
        super().__init__()
        self.setFixedHeight(84)
        labels = aligned_labelings([source.labels[answer.rows], answer.labels])[1]
        styles = (*source.styles, *map(default_style, range(source.clusters, labels.max() + 1)))
        points = Points.solid(answer.points[:, 0], answer.points[:, 1], labels)
        self.cloud = PointCloud(points, styles, largest=3.5)

    def paintEvent(self, event: QPaintEvent) -> None:
        x, y = (Axis.covering("", each) for each in (self.cloud.points.x, self.cloud.points.y))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.cloud.paint(painter, Viewport(QRectF(self.rect()), x.low, x.high, y.high, y.low))


class OtherAnswers(QWidget):
    """A card for each other answer. They stay while one is shown, so that all can be tried."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.buttons, self._row = session, list[QWidget](), hbox()
        self.back = button(tr("Back to the automatic answer"), self._go_back, "link")
        vbox(self._row, hbox(self.back, None), parent=self, spacing=3)

    def show_result(self, result: Result) -> None:
        source, self.buttons = self._source(result), []
        self.setVisible(source is not None)
        self.back.setVisible(source is not result)
        cards = [self._card(each, source, result) for each in source.alternatives] if source else []
        refill(self._row, [*cards, *(QWidget() for _ in range(len(cards), CARDS_ACROSS))])
        for place in range(CARDS_ACROSS):
            self._row.setStretch(place, 1)

    def _card(self, answer: Alternative, source: Result, result: Result) -> QWidget:
        title = tr("{title}: {count:cluster|clusters}", title=answer.title, count=answer.clusters)
        texts = label(title, wrap=True), label(answer.reasons[-1], "muted", wrap=True)
        for text in texts:
            text.setMinimumWidth(40)
        shown, adopt = _is_shown(answer, source, result), partial(self._adopt, answer, source)
        use = button(tr("Shown now") if shown else tr("Use this"), adopt, "link")
        self.buttons.append(use)
        use.setEnabled(not shown)
        use.setAccessibleDescription(f"{title}. {answer.why}")
        column = vbox(Thumbnail(answer, source), *texts, None, use, margin=6, spacing=2)
        column.setAlignment(use, Qt.AlignmentFlag.AlignLeft)
        return described(frame(column, "card"), tip=answer.why)

    def _source(self, result: Result) -> Result | None:
        """The run whose other answers to offer: this one, or the one that had offered it."""
        if result.alternatives:
            return result
        runs = reversed(self.session.runs)
        return next((r for r in runs if any(_is_shown(a, r, result) for a in r.alternatives)), None)

    def _adopt(self, answer: Alternative, source: Result) -> None:
        self.session.change(**configure(source.asked, **answer.chosen))
        self.session.run()

    def _go_back(self) -> None:
        if source := self.session.result and self._source(self.session.result):
            self.session.show_run(self.session.runs.index(source))


def _is_shown(answer: Alternative, source: Result, result: Result) -> bool:
    return changed(configure(source.asked, **answer.chosen)) == changed(result.asked)

"""The answers that came next in the automatic search, each with a small plot and a button."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from engine.analysis.agreement import aligned_labelings
from engine.clustering.styles import Style, default_style
from engine.core.arrays import Floats, Ints
from engine.core.messages import tr
from engine.core.parameters import Settings
from engine.options import changed, configure
from engine.result import Result
from engine.selection.answer import Alternative
from gui.plots.drawing import Axis
from gui.plots.drawing.artists import Viewport
from gui.plots.drawing.point_cloud import SHADES, PointCloud, Points
from gui.state.session import Session
from gui.widgets import button, clear, fill, label, tooltip

PLOT_HEIGHT = 84
PLACES = 3


class Thumbnail(QWidget):
    """Rows as dots in their clusters' colors, without axes."""

    def __init__(self, points: Floats, labels: Ints, styles: tuple[Style, ...]) -> None:
        super().__init__()
        self.setFixedHeight(PLOT_HEIGHT)
        shown = Points(points[:, 0], points[:, 1], labels, np.full(len(labels), SHADES - 1))
        self.cloud = PointCloud(shown, styles, largest=3.5)

    def paintEvent(self, event: QPaintEvent) -> None:
        x, y = (Axis.covering("", line) for line in (self.cloud.points.x, self.cloud.points.y))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.cloud.paint(painter, Viewport(QRectF(self.rect()), x.low, x.high, y.high, y.low))


class AnswerCard(QFrame):
    def __init__(
        self, answer: Alternative, source: Result, adopt: Callable[[], object], shown: bool
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setToolTip(tooltip(answer.why))
        title = tr("{title}: {count:cluster|clusters}", title=answer.title, count=answer.clusters)
        texts = label(title, wrap=True), label(str(answer.reasons[-1]), "muted", wrap=True)
        for text in texts:
            text.setMinimumWidth(40)
        self.button = button(tr("Shown now") if shown else tr("Use this"), adopt, "link")
        self.button.setEnabled(not shown)
        self.button.setAccessibleDescription(f"{title}. {answer.why}")
        plot = Thumbnail(answer.points, *_colored(answer, source))
        column = fill(QVBoxLayout(self), plot, *texts, None, margin=6, spacing=2)
        column.addWidget(self.button, 0, Qt.AlignmentFlag.AlignLeft)


class OtherAnswers(QWidget):
    """They stay while one of them is shown, so that one can be tried after another."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.cards = session, list[AnswerCard]()
        self.back = button(tr("Back to the automatic answer"), self._go_back, "link")
        self._row = fill(QHBoxLayout(), spacing=6)
        fill(QVBoxLayout(self), self._row, fill(QHBoxLayout(), self.back, None), spacing=3)

    def show_result(self, result: Result) -> None:
        clear(self._row)
        source, self.cards = self._source(), []
        self.setVisible(source is not None)
        if source is None:
            return
        self.back.setVisible(source is not result)
        for answer in source.alternatives:
            adopt = partial(self._adopt, _settings(answer, source))
            self.cards.append(AnswerCard(answer, source, adopt, _is_shown(answer, source, result)))
        for place in range(PLACES):
            self._row.addWidget(self.cards[place] if place < len(self.cards) else QWidget(), 1)

    def _source(self) -> Result | None:
        """The automatic run that is shown, or that offered what is shown."""
        result = self.session.result
        if result is None or result.alternatives:
            return result
        runs = reversed(self.session.runs)
        return next((r for r in runs if any(_is_shown(a, r, result) for a in r.alternatives)), None)

    def _adopt(self, settings: Settings) -> None:
        self.session.change(**settings)
        self.session.run()

    def _go_back(self) -> None:
        if source := self._source():
            self.session.show_run(self.session.runs.index(source))


def _settings(answer: Alternative, source: Result) -> Settings:
    return configure(source.asked, **answer.chosen)


def _is_shown(answer: Alternative, source: Result, result: Result) -> bool:
    return changed(_settings(answer, source)) == changed(result.asked)


def _colored(answer: Alternative, source: Result) -> tuple[Ints, tuple[Style, ...]]:
    """Labels and styles by which a group that both answers have keeps its color."""
    labels = aligned_labelings([source.labels[answer.rows], answer.labels])[1]
    return labels, (*source.styles, *map(default_style, range(source.clusters, labels.max() + 1)))

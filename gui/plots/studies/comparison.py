"""The same rows as each method clusters them, side by side."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.analysis.agreement import aligned_labelings
from engine.clustering.styles import default_style
from engine.core.arrays import Bools, Floats, Ints
from engine.core.formats import typeset
from engine.core.messages import tr
from engine.result import Result
from engine.studies.comparison import Comparison, Entry
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.cloud import SHADES, Cloud, Points
from gui.plots.drawing.links import thinned
from gui.plots.drawing.look import SMALL
from gui.plots.drawing.marks import Label
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Figure
from gui.plots.studies.base import StudyPlot

MOST_POINTS = 1500
LINE_HEIGHT = 185


class ComparisonFigure(Figure):
    comparison: Comparison
    labels: tuple[Ints | None, ...]  # for each entry, as places among `styles`

    @classmethod
    def of(cls, comparison: Comparison, result: Result) -> "ComparisonFigure":
        """A group has one color in all entries: the one that it has in the result, if any."""
        found = [entry.labels for entry in comparison.entries if entry.labels is not None]
        own = [] if comparison.plotted is None else [result.labels[comparison.plotted]]
        matched = aligned_labelings([*own, *found])[len(own) :]
        styles = result.styles[: own[0].max() + 1] if own else ()
        count, taken = max((m.max() + 1 for m in matched), default=0), {s.color for s in styles}
        spare = sorted(
            map(default_style, range(count + len(styles))), key=lambda s: s.color in taken
        )
        labels = (None if e.labels is None else matched.pop(0) for e in comparison.entries)
        return cls(comparison, tuple(labels), styles=(*styles, *spare)[:count])

    @property
    def columns(self) -> int:
        count = len(self.comparison.entries)
        return 2 if count == 4 else min(count, 3)

    def height(self, width: float = 0) -> float:
        return 90 + LINE_HEIGHT * max(-(-len(self.comparison.entries) // self.columns), 1.3)

    def draw(self, surface: Surface) -> None:
        look, entries = surface.look, self.comparison.entries
        near = _near_the_rest(self.comparison.points)
        if far := int(np.count_nonzero(~near)):
            surface.caption(tr("Outliers too far away to show: {count:row|rows}.", count=far))
        surface.hint(tr("The same rows in each, on the first two principal components."))
        loose = any(labels is not None and labels.min() < 0 for labels in self.labels)
        surface.legend([replace(key, cluster=None) for key in self.cluster_keys(look, loose)])
        surface.axis_title(tr("PC {number}", number=1))
        kept = thinned(np.flatnonzero(near), MOST_POINTS)
        across, up = self.comparison.points[kept].T
        x, y = (Scale.around("", values, pad=0.07) for values in (across, up))
        leftmost = replace(y, title=tr("PC {number}", number=2))
        wanted = [
            Axes(x, y if k % self.columns else leftmost, f"{entry.title}\n{_facts(entry)}")
            for k, entry in enumerate(entries)
        ]
        charts = surface.charts(wanted, self.columns)
        for k, (chart, entry) in enumerate(zip(charts, entries, strict=True)):
            corners = x.low, y.low, x.high, y.high
            if (labels := self.labels[k]) is None:
                middle = (x.low + x.high) / 2, (y.low + y.high) / 2
                chart.add(Label(*middle, tr("No result"), look.muted, size=SMALL))
                chart.tell(*corners, f"{entry.title}\n{entry.failure}")
                continue
            points = Points(across, up, labels[kept], np.full(len(kept), SHADES - 1))
            chart.add(Cloud(points, self.styles, look, largest=4.2 if len(kept) < 500 else 2.8))
            chart.tell(*corners, f"{entry.title}\n{tr('Click to use this one.')}", k)


def _near_the_rest(points: Floats) -> Bools:
    """All but the few that would squeeze the others into a corner of a small chart."""
    low, high = np.quantile(points, (0.02, 0.98), axis=0)
    room = np.where(high > low, 1.5 * (high - low), np.inf)
    return ((points >= low - room) & (points <= high + room)).all(1)


def _facts(entry: Entry) -> str:
    if entry.labels is None:
        return " "
    count = tr("{count:cluster|clusters}", count=entry.clusters)
    return count if entry.ari is None else tr(", ").join([count, typeset(f"ARI {entry.ari:z.2f}")])


class ComparisonPlot(StudyPlot):
    chosen = Signal(int)  # the position of an entry

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(tr("Comparison"), 260, parent)
        self.canvas.clicked.connect(self._choose)

    def show_comparison(self, comparison: Comparison, result: Result) -> None:
        figure = ComparisonFigure.of(comparison, result)
        self.canvas.setMinimumHeight(round(figure.height()))
        self.canvas.show_figure(figure)

    def _choose(self, entry: int, _: bool) -> None:
        self.chosen.emit(entry)

"""The objective and each index against the number of clusters."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.analysis.indices import INDEX_GUIDE
from engine.core.formats import format_number
from engine.core.messages import tr
from engine.selection.scan import Scan
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes, PlotArea
from gui.plots.drawing.look import PlotColors
from gui.plots.drawing.marks import Boxes, Dots, Line
from gui.plots.drawing.surface import LegendEntry, Surface
from gui.plots.figure import Figure
from gui.plots.studies.base import StudyPlot, direction

# The entropy is left out, since NCE is the same thing on a fixed scale.
SHOWN = (
    "objective", "silhouette", "fuzzy_silhouette", "partition_coefficient", "fpi", "nce",
    "xie_beni", "calinski_harabasz", "davies_bouldin",
)  # fmt: skip
ABBREVIATIONS = {"fpi": "FPI", "nce": "NCE"}
BEST_COLOR = "#D55E00"


class ScanFigure(Figure):
    scan: Scan
    current: int | None

    def height(self, width: float) -> float:
        return 0.78 * width

    def draw(self, surface: Surface) -> None:
        look, structured = surface.look, self.scan.recommended > 1
        keys = [LegendEntry(tr("Best by this index"), BEST_COLOR, "diamond")]
        if structured:
            keys.insert(0, LegendEntry(tr("Recommended"), look.faded(look.accent, 0.26)))
        if surface.on_screen and self.current in self._values("clusters"):
            keys.append(LegendEntry(tr("Shown now"), None, "circle", look.foreground))
        surface.legend(keys)
        surface.axis_title(tr("Number of clusters"))
        counts = self._values("clusters")
        x = Scale.around("", counts - 0.5, counts + 0.5, pad=0.02, whole=True)
        shown = [key for key in SHOWN if np.isfinite(self._values(key)).any()]
        wanted = [Axes(x, self._scale(key), _heading(key, surface.on_screen)) for key in shown]
        for key, chart in zip(shown, surface.charts(wanted, min(3, len(shown))), strict=True):
            if structured:
                at, y = self.scan.recommended, chart.axes.y
                chart.add(Boxes(at - 0.5, y.low, at + 0.5, y.high, look.faded(look.accent, 0.26)))
            self._draw_curve(chart, key, look)
            if surface.on_screen:
                self._ring_current(chart, key, look)

    def _values(self, key: str) -> np.ndarray:
        values = np.array([entry.get(key, np.nan) for entry in self.scan.entries], float)
        return np.where(np.isfinite(values), values, np.nan)

    def _scale(self, key: str) -> Scale:
        """Xie-Beni soars where centers come close, which would flatten the rest of its curve."""
        values = self._values(key)
        if key == "xie_beni" and 0 < 30 * np.nanmin(values) < np.nanmax(values):
            return Scale.around("", np.log10(values), pad=0.12, log=True)
        return Scale.around("", values, pad=0.12)

    def _ring_current(self, chart: PlotArea, key: str, look: PlotColors) -> None:
        value = self._values(key)[self._values("clusters") == self.current]
        place = np.log10(value) if chart.axes.y.log else value
        chart.add(Dots(self.current or 0, place, None, "circle", 12, look.foreground, 1.2))

    def _draw_curve(self, chart: PlotArea, key: str, look: PlotColors) -> None:
        counts, values, y = self._values("clusters"), self._values(key), chart.axes.y
        places = np.log10(values) if y.log else values
        dot = 4.5 if len(counts) <= 16 else 2.5
        chart.add(
            Line(counts, places, look.accent, 1.4), Dots(counts, places, look.accent, size=dot)
        )
        if guide := INDEX_GUIDE.get(key):
            best = np.nanargmax(values if guide.better == "higher" else -values)
            chart.add(Dots(counts[best], places[best], BEST_COLOR, "diamond", 7))
        edges = [chart.axes.x.low, *(counts[1:] + counts[:-1]) / 2, chart.axes.x.high]
        label = str(guide.label) if guide else tr("Objective")
        for k, (count, value) in enumerate(zip(counts.astype(int).tolist(), values, strict=True)):
            text = f"{tr('{count:cluster|clusters}', count=count)}\n{label}\n{format_number(value)}"
            chart.tell(edges[k], y.low, edges[k + 1], y.high, text, count)


def _heading(key: str, with_advice: bool) -> str:
    name, advice = tr("Objective"), tr("look for a bend")
    if key in INDEX_GUIDE:
        name, advice = str(ABBREVIATIONS.get(key, INDEX_GUIDE[key].label)), direction(key)
    return f"{name}\n{advice}" if with_advice else name


class ScanPlot(StudyPlot):
    chosen = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(tr("Number of clusters"), 400, parent)
        self.canvas.clicked.connect(self._choose)

    def show_scan(self, scan: Scan, current: int | None = None) -> None:
        self.canvas.show_figure(ScanFigure(scan, current))

    def _choose(self, clusters: int, _: bool) -> None:
        self.chosen.emit(clusters)

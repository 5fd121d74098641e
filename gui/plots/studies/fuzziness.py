"""An index, and the change of assignment, for each number of clusters and each fuzzifier."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.analysis.indices import INDEX_GUIDE
from engine.core.arrays import Floats
from engine.core.formats import format_number, typeset
from engine.core.messages import tr
from engine.studies.fuzziness import FuzzinessMap
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes, PlotArea
from gui.plots.drawing.look import PlotColors
from gui.plots.drawing.marks import Boxes
from gui.plots.drawing.matrix import draw_matrix
from gui.plots.drawing.surface import LegendEntry, Surface
from gui.plots.figure import Figure
from gui.plots.studies.base import StudyPlot, direction
from gui.widgets import ComboBox

FIRST_INDEX = "fuzzy_silhouette"
CHANGE_COLOR = "#D55E00"


class FuzzinessFigure(Figure):
    map: FuzzinessMap
    index: str = FIRST_INDEX

    def height(self, width: float) -> float:
        return min(190 + 40 * len(self.map.counts), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        look, grid, guide = surface.look, self.map, INDEX_GUIDE[self.index]
        keys = [LegendEntry(tr("Recommended"), None, "square", look.foreground)]
        if grid.collapsed.any():
            keys.append(LegendEntry(tr("Centers coincide"), look.faded(look.muted, 0.3)))
        surface.legend(keys)
        surface.axis_title(tr("Fuzzifier m"))
        x = Scale.named([f"{m:.3g}" for m in grid.fuzzifiers])
        y = Scale.named([str(count) for count in grid.counts], tr("Number of clusters"))
        heading = tr("{index} ({direction})", index=guide.label, direction=direction(self.index))
        heading = heading if surface.on_screen else str(guide.label)
        change = tr("Rows in another cluster than at m = {m:.3g}", m=grid.recommended)
        above, below = surface.charts([Axes(x, y, heading), Axes(x, y, change)], columns=1)
        values = grid.indices[self.index]
        merit = _ranks(values if guide.better == "higher" else -values, grid.collapsed)
        self._draw_map(above, look, look.shades(look.accent, 0.05 + 0.8 * merit), values, False)
        moved = np.sqrt(np.nan_to_num(grid.changed))
        self._draw_map(
            below, look, look.shades(CHANGE_COLOR, 0.04 + 0.9 * moved), grid.changed, True
        )

    def _draw_map(
        self, chart: PlotArea, look: PlotColors, colors: Floats, values: Floats, shares: bool
    ) -> None:
        grid = self.map
        colors[grid.collapsed] = look.shades(look.muted, 0.3)

        def brief(line: int, column: int) -> str:
            value = values[line, column]
            spec = (
                ".0%" if shares else ".2f" if abs(value) < 10 else ".0f" if value < 1e5 else ".0e"
            )
            return typeset(format(value, spec)) if np.isfinite(value) else "–"

        def describe(line: int, column: int) -> str:
            value = values[line, column]
            place = tr("c = {count}, m = {m:g}", count=grid.counts[line], m=grid.fuzzifiers[column])
            return f"{place}\n{f'{value:.1%}' if shares else format_number(value)}"

        def choice(line: int, column: int) -> tuple[int, float]:
            return grid.counts[line], grid.fuzzifiers[column]

        draw_matrix(chart, look, colors, brief, describe, choice)
        if grid.clusters in grid.counts:
            x, y = grid.fuzzifiers.index(grid.recommended), grid.counts.index(grid.clusters)
            chart.add(Boxes(x - 0.48, y - 0.46, x + 0.48, y + 0.46, None, look.foreground, 1.8))


def _ranks(values: Floats, without: np.ndarray) -> Floats:
    """From 0 to 1, so that one extreme cell does not bleach the others."""
    valid = np.isfinite(values) & ~without
    ordered = np.sort(values[valid])
    return np.where(valid, np.searchsorted(ordered, values) / max(len(ordered) - 1, 1), 0)


class FuzzinessPlot(StudyPlot):
    chosen = Signal(int, float)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(tr("Fuzzifier"), 400, parent)
        self.index = ComboBox()
        self.index.setAccessibleName(tr("Index"))
        self.index.setToolTip(tr("The index in the upper map."))
        for key, guide in INDEX_GUIDE.items():
            self.index.addItem(str(guide.label), key)
        self.index.setCurrentIndex(self.index.findData(FIRST_INDEX))
        self.index.currentIndexChanged.connect(self._show_index)
        self.column.insertWidget(0, self.index)
        self.canvas.clicked.connect(self._choose)

    def show_map(self, grid: FuzzinessMap) -> None:
        self.canvas.show_figure(FuzzinessFigure(grid, self.index.currentData()))

    def _show_index(self) -> None:
        if isinstance(figure := self.canvas.figure, FuzzinessFigure):
            self.canvas.show_figure(replace(figure, index=self.index.currentData()))

    def _choose(self, cell: tuple[int, float], _: bool) -> None:
        self.chosen.emit(*cell)

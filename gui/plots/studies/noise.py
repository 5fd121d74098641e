"""How much each method suffers from added noise."""

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.clustering.styles import default_style
from engine.core.messages import tr
from engine.studies.noise import NoiseTest
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes, Spot
from gui.plots.drawing.look import dashes
from gui.plots.drawing.marks import Dots, Line
from gui.plots.drawing.surface import LegendEntry, Surface
from gui.plots.figure import Figure
from gui.plots.studies.base import StudyPlot


class NoiseFigure(Figure):
    test: NoiseTest

    def height(self, width: float) -> float:
        return 0.55 * width

    def draw(self, surface: Surface) -> None:
        levels, errors = 100 * np.array(self.test.levels), 100 * self.test.errors
        titles = [str(title) for title in self.test.titles]
        styles = [default_style(k) for k in range(len(titles))]
        surface.legend(
            [LegendEntry(t, s.color, s.marker) for t, s in zip(titles, styles, strict=True)]
        )
        x = Scale.around(tr("Added noise (% of the rows)"), levels)
        y = Scale.around(f"{self.test.measure} (%)", errors, (0, 1))
        chart = surface.chart(Axes(x, y))
        for k, (style, own) in enumerate(zip(styles, errors, strict=True)):
            chart.add(
                Line(levels, own, style.color, 1.8, dashes(k)),
                Dots(levels, own, style.color, style.marker, 8.5, surface.look.background),
            )

        def describe(level: float, _: float) -> Spot:
            at = np.abs(levels - level).argmin()
            pairs = zip(titles, errors[:, at], strict=True)
            lines = [f"{error:.1f}%  {title}" for title, error in pairs if np.isfinite(error)]
            return Spot("\n".join([tr("With {level:.0f}% noise", level=levels[at]), *lines]))

        chart.describe = describe


class NoisePlot(StudyPlot):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(tr("Noise test"), 300, parent)

    def show_test(self, test: NoiseTest) -> None:
        self.canvas.show_figure(NoiseFigure(test))

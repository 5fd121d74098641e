"""The figure of the noise test."""

import numpy as np

from engine.clustering.styles import default_style
from engine.core.messages import tr
from engine.studies.noise import NoiseTest
from gui.plots.drawing import Axes, Axis, Hotspot, LegendEntry, Surface, palette
from gui.plots.drawing.artists import Line, Markers
from gui.plots.figure import Figure


class NoiseFigure(Figure):
    """A curve for each method, of its error against the share of added noise."""

    height_per_width = 0.55

    def __init__(self, test: NoiseTest) -> None:
        self.levels, self.errors = 100 * np.array(test.levels), 100 * test.errors
        self.methods, self.measure = [str(title) for title in test.titles], test.measure

    def draw(self, surface: Surface) -> None:
        styles = [default_style(k) for k in range(len(self.methods))]
        entries = [LegendEntry(self.methods[k], s.color, s.marker) for k, s in enumerate(styles)]
        surface.legend(entries)
        x = Axis.covering(tr("Added noise (% of the rows)"), self.levels)
        axes = surface.subplot(Axes(x, Axis.covering(f"{self.measure} (%)", self.errors, (0, 1))))
        for k, (style, y) in enumerate(zip(styles, self.errors, strict=True)):
            axes.add(Line(self.levels, y, style.color, 1.8, k if palette.is_monochrome() else 0))
            axes.add(Markers(self.levels, y, style.color, style.marker, 8.5, palette.BACKGROUND))
        axes.find_hotspot = self._hotspot

    def _hotspot(self, level: float, _: float) -> Hotspot:
        at = np.abs(self.levels - level).argmin()
        pairs = zip(self.methods, self.errors[:, at], strict=True)
        lines = [f"{error:.1f}%  {method}" for method, error in pairs if np.isfinite(error)]
        return Hotspot("\n".join([tr("With {level:.0f}% noise", level=self.levels[at]), *lines]))

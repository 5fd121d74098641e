"""The convergence plot."""

import numpy as np

from engine.core.formats import format_number
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Hotspot, Surface, palette
from gui.plots.drawing.artists import Line, Markers
from gui.plots.figure import Figure, Options, Plot, PlotData

MOST_MARKERS = 60


class Convergence(Figure):
    """A curve of the objective at each iteration."""

    def __init__(self, data: PlotData, _: Options) -> None:
        self.history, self.converged = data.result.history, data.result.converged

    def height(self, width: float) -> float:
        return 0.42 * width

    def draw(self, surface: Surface) -> None:
        n = len(self.history)
        if self.converged:
            surface.hint(tr("Converged after {count:iteration|iterations}.", count=n))
        else:
            surface.caption(tr("Not yet converged after {count:iteration|iterations}.", count=n))
        x = Axis.covering(tr("Iteration"), (0.6, n + 0.4), pad=0.01, integer=True)
        axes = surface.subplot(Axes(x, Axis.covering(tr("Objective"), self.history)))
        axes.add(Line(np.arange(n) + 1, self.history, palette.ACCENT, 1.8))
        if n <= MOST_MARKERS:
            axes.add(Markers(np.arange(n) + 1, self.history, palette.ACCENT, size=6))
        axes.find_hotspot = self._hotspot

    def _hotspot(self, x: float, _: float) -> Hotspot:
        step = min(max(round(x), 1), len(self.history))
        value = format_number(self.history[step - 1])
        return Hotspot(tr("Iteration {step}: {value}", step=step, value=value))


CONVERGENCE = Plot(
    Text("Convergence"),
    Text("The objective should fall, and then level off."),
    Convergence,
    applies=lambda data: data.result.iterations > 0,
    key="convergence",
)

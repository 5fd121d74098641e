"""The convergence plot."""

import numpy as np

from engine.core.formats import format_number
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Line, Markers
from gui.plots.figure import Figure, Options, Plot, PlotData

MOST_MARKERS = 60


class Convergence(Figure):
    """A curve of the objective at each iteration."""

    height_per_width = 0.42

    def __init__(self, data: PlotData, _: Options) -> None:
        self.history, self.converged = data.result.history, data.result.converged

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
        for step, value in enumerate(map(format_number, self.history), 1):
            text = tr("Iteration {step}: {value}", step=step, value=value)
            axes.add_tooltip(text, x=(step - 0.5, step + 0.5))


CONVERGENCE = Plot(
    Text("Convergence"),
    Text("The objective should fall, and then level off."),
    Convergence,
    applies=lambda data: data.result.iterations > 0,
    key="convergence",
)

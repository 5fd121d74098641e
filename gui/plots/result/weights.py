"""The plot of the feature weights."""

import numpy as np

from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Label, Rectangles
from gui.plots.figure import Figure, Options, Plot, PlotData

MOST_BARS = 40


class WeightBars(Figure):
    """A horizontal bar for each feature, from the largest weight down."""

    def __init__(self, data: PlotData, _: Options) -> None:
        assert data.result.feature_weights is not None
        weights, names = np.nan_to_num(data.result.feature_weights), data.result.model.pipeline.axes
        order = np.argsort(-weights, kind="stable")[:MOST_BARS]
        self.features, self.values = [names[k] for k in order], weights[order]
        self.total = len(names)

    def height(self, width: float) -> float:
        return 80 + 22 * len(self.features)

    def draw(self, surface: Surface) -> None:
        if (n := len(self.features)) < self.total:
            surface.caption(tr("The top {count} of {total} features.", count=n, total=self.total))
        surface.limit_height(70 + 44 * n)
        x = Axis(tr("Weight"), 0, 1.18 * float(self.values.max()) or 1)
        axes = surface.subplot(Axes(x, Axis.categorical(self.features)))
        for y, (name, value) in enumerate(zip(self.features, self.values, strict=True)):
            axes.add(Rectangles(0, y - 0.35, value, y + 0.35, palette.faded(palette.ACCENT, 0.8)))
            axes.add(Label(value, y, f"{value:.3f}", (0, 0.5), shift=(4, 0)))
            axes.add_tooltip(f"{name}\n{value:.4f}", y=(y - 0.5, y + 0.5))


WEIGHTS = Plot(
    Text("Feature weights"),
    Text("How much each feature counts in the distance."),
    WeightBars,
    applies=lambda data: data.result.feature_weights is not None,
    key="weights",
)

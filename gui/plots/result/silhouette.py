"""The silhouette plot: every row's silhouette, sorted within its cluster."""

import numpy as np

from engine.analysis.indices import row_silhouettes, silhouette_is_sampled
from engine.core.formats import typeset
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import GuideLine, Label, Line
from gui.plots.figure import Options, Plot, PlotData
from gui.plots.result.bands import BandFigure


class Silhouette(BandFigure):
    """A horizontal bar for each row, and a dashed line at their mean."""

    def __init__(self, data: PlotData, _: Options) -> None:
        values = row_silhouettes(data.result, data.progress)
        super().__init__(data, values, values[:, None])
        self.mean = data.result.indices["silhouette"]
        self.sampled = silhouette_is_sampled(data.result)

    def draw(self, surface: Surface) -> None:
        surface.legend(self.cluster_legend())
        if self.sampled:
            surface.caption(tr("Each row is measured against a sample of the rows."))
        surface.hint(tr("The dashed line is the overall silhouette, {mean:.3f}.", mean=self.mean))
        x = Axis.covering(tr("Silhouette"), (0, 1), *(v for _, v in self.blocks.values()), pad=0.03)
        axes = surface.subplot(Axes(x, self.y))
        for cluster, (edges, values) in self.blocks.items():
            color = (*self.styles, palette.NO_CLUSTER)[cluster].color
            axes.add(Line(np.r_[0, values.repeat(2), 0], edges.repeat(2), None, fill=color))
        axes.add(GuideLine(palette.MUTED, x=0, dashed=False))
        axes.add(GuideLine(palette.FOREGROUND, x=self.mean))
        text = tr("{name}: {value}", name=tr("Mean"), value=typeset(f"{self.mean:.3f}"))
        axes.add(Label(x.high, self.y.high, text, (1, 1.2), halo=True))


SILHOUETTE = Plot(
    Text("Silhouette plot"),
    Text("Rows near 1 sit well in their cluster. Rows below 0 are closer to another."),
    Silhouette,
    applies=lambda data: np.isfinite(data.result.indices["silhouette"]),
    key="silhouette",
)

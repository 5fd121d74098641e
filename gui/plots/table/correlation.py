"""The correlation map."""

import numpy as np

from engine.core.arrays import sample_indices
from engine.core.formats import typeset
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.figure import Figure, Options, Plot, PlotData, page_option

MOST_FEATURES, MOST_VALUES = 200, 6_000_000  # with more values, the rows are subsampled


class Correlation(Figure):
    """A heat map of Pearson's r between every two features."""

    def __init__(self, data: PlotData, options: Options) -> None:
        prepared, features = data.prepared, data.prepared_features(options["page"])
        shown = np.arange(len(prepared.rows))[data.shown(prepared.rows)]
        rows = shown[sample_indices(len(shown), MOST_VALUES // len(features), 0)]
        self.subsample_size = len(rows) if len(rows) < len(shown) else None
        self.features = [prepared.pipeline.names[k] for k in features]
        self.values = np.full((len(features), len(features)), np.nan)  # for a constant feature
        if len(rows) > 1:
            with np.errstate(invalid="ignore", divide="ignore"):
                self.values[:] = np.corrcoef([prepared.original(k)[rows] for k in features])

    def height(self, width: float) -> float:
        return min(0.9 * width, 170 + 45 * len(self.features))

    def draw(self, surface: Surface) -> None:
        ramp, axis = palette.diverging(np.linspace(-1, 1, 101)), Axis.categorical(self.features)
        surface.color_bar(tr("Pearson correlation"), ramp, "−1", "+1")
        if self.subsample_size:
            surface.caption(tr("From a sample of {count:row|rows}.", count=self.subsample_size))
        colors = palette.diverging(np.nan_to_num(self.values))
        surface.subplot(Axes(axis, axis)).heat_map(colors, self._text, self._tooltip)

    def _text(self, y: int, x: int) -> str:
        return "" if np.isnan(self.values[y, x]) else typeset(f"{self.values[y, x]:z.2f}")

    def _tooltip(self, y: int, x: int) -> str:
        return f"{self.features[y]}\n{self.features[x]}\nr = {self._text(y, x)}"


CORRELATION = Plot(
    Text("Correlation map"),
    Text("Features that rise and fall together count twice in the clustering."),
    Correlation,
    lambda data: [page_option(data.feature_titles, MOST_FEATURES)],
    lambda data: len(data.feature_titles) > 1,
    key="correlation",
)

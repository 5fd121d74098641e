"""Box plots of the features, before and after scaling."""

import numpy as np

from engine.clustering.styles import PALETTE
from engine.core.arrays import Floats, Ints
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface
from gui.plots.drawing.box_plot import BoxPlot
from gui.plots.drawing.links import ParallelLink
from gui.plots.figure import Figure, Options, Plot, PlotData, log_option, page_option

MOST_FEATURES = 32


class ScalingBoxes(Figure):
    """Two subplots side by side, with a horizontal box for each feature."""

    def __init__(self, data: PlotData, options: Options) -> None:
        prepared, features = data.prepared, data.prepared_features(options["page"])
        pipeline, shown = prepared.pipeline, data.shown(prepared.rows)
        self.log = log = options["log"] and all((prepared.original(k) > 0).all() for k in features)
        self.reduced = pipeline.reduced  # to principal components, which have names of their own
        columns = range(min(len(pipeline.axes), MOST_FEATURES)) if self.reduced else features
        titles = [feature.title for feature in pipeline.features]
        self.before = {titles[k]: BoxPlot.of(prepared.original(k)[shown], log) for k in features}
        self.after = {pipeline.axes[k]: BoxPlot.of(prepared.x[shown, k]) for k in columns}
        used, rows = np.arange(len(prepared.rows))[shown], prepared.rows[shown]

        def original(k: int, items: Ints | slice) -> Floats:
            values = prepared.original(features[k])[used[items]]
            return np.log10(values) if log else values

        self.links = [
            ParallelLink(rows, original, len(features)),
            ParallelLink(rows, lambda k, items: prepared.x[used[items], columns[k]], len(columns)),
        ]

    def draw(self, surface: Surface) -> None:
        before, after = self.before, self.after
        x = Axis.covering(tr("Original units"), *(b.extent for b in before.values()), log=self.log)
        left = Axes(x, Axis.categorical(list(before)), tr("Before scaling"))
        x = Axis.covering(tr("Prepared values"), *(b.extent for b in after.values()))
        names = list(after) if self.reduced else [""] * len(after)
        right = Axes(x, Axis.categorical(names), tr("After scaling"))
        surface.subplots([left, right], columns=2)
        for axes, boxes, color in ((left, before, PALETTE[0]), (right, after, PALETTE[2])):
            for k, (name, box) in enumerate(boxes.items()):
                axes.add(*box.artists(k, color, vertical=False, dot_size=3.5))
                axes.add_tooltip(box.tooltip(name), y=(k - 0.5, k + 0.5))


SCALING = Plot(
    Text("Before and after scaling"),
    Text("A feature with a far wider box than the others would decide the clusters alone."),
    ScalingBoxes,
    lambda data: [page_option(data.feature_titles, MOST_FEATURES), log_option()],
    lambda data: data.feature_titles,
)

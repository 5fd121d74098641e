"""Box plots by cluster, in original units."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.formats import one_line
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface
from gui.plots.drawing.axis import log_positions
from gui.plots.drawing.box_plot import BoxPlot
from gui.plots.drawing.links import PointLink, thinned
from gui.plots.drawing.point_cloud import Points
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption, log_option, page_option

MOST_POINTS = 400  # selected or new rows that are drawn over the boxes


class ClusterBoxes(Figure):
    """A subplot for each feature, with a box for each cluster."""

    def __init__(self, data: PlotData, options: Options) -> None:
        result, new = data.result, data.prediction
        shown, columns = data.shown(result.prepared.rows), result.prepared.columns
        rows, labels = result.prepared.rows[shown], result.assignment.labels[shown]
        members = [np.flatnonzero(labels == cluster) for cluster in range(result.clusters)]
        self.features: list[tuple[Axis, list[BoxPlot]]] = []
        self.styles, self.links, self.new_rows, self.omitted = result.styles, [], [], ""
        for feature in options["page"]:
            values = result.counted_rows.values(columns[feature], rows)
            if result.field_fit:  # the spikes in zones would flatten the boxes
                values[result.unusual[rows]] = np.nan
            if np.isnan(values).any():
                spikes = tr("Spikes and gaps are not shown.")
                self.omitted = spikes if result.field_fit else tr("Gaps are not shown.")
            log = options["log"] and not (values <= 0).any()
            boxes = [BoxPlot.of(values[cluster], log) for cluster in members]
            points, extents = _points(labels, values, log), [box.extent for box in boxes]
            low, high = np.transpose([box.five_numbers[[0, -1]] for box in boxes])
            outliers = (labels >= 0) & ((points.y < low[labels]) | (points.y > high[labels]))
            self.links.append(PointLink(rows, points, outliers, MOST_POINTS))
            if new:
                kept = thinned(np.arange(len(new.prepared.rows)), MOST_POINTS)
                points = _points(new.assignment.labels, new.prepared.original(feature), log)
                self.new_rows.append(PointLink(new.prepared.rows[kept], points.subset(kept)))
                extents.append(points.y[kept])
            self.features.append((Axis.covering(columns[feature].title, *extents, log=log), boxes))

    def height(self, width: float) -> float:
        return min(170 + 150 * ((len(self.features) + 2) // 3), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        surface.legend(self.cluster_legend())
        if self.omitted:
            surface.caption(self.omitted)
        if alone := len(self.features) == 1:
            grid = [Axes(self.cluster_axis(most_names=6), self.features[0][0])]
        else:
            x = self.cluster_axis().untitled
            grid = [Axes(x, y.untitled, one_line(y.title)) for y, _ in self.features]
        surface.subplots(grid, columns=1 if len(self.styles) > 16 else None)
        for axes, (_, boxes) in zip(grid, self.features, strict=True):
            for k, (box, name) in enumerate(zip(boxes, self.cluster_names, strict=True)):
                axes.add(*box.artists(k, self.styles[k].color, True, 5 if alone else 3.5))
                axes.add_tooltip(box.tooltip(name), k, x=(k - 0.4, k + 0.4))


def _points(labels: Ints, values: Floats, log: bool) -> Points:
    return Points.solid(labels, log_positions(values) if log else values, labels)


def _options(data: PlotData) -> list[PlotOption]:
    result = data.result
    titles = [feature.title for feature in result.model.pipeline.features]
    size = 9 if result.clusters <= 8 else 4 if result.clusters <= 16 else 2
    return [page_option(titles, size, result.description.ranking, singly=True), log_option()]


CLUSTER_BOXES = Plot(
    Text("Box plots by cluster"),
    Text("Each feature's median, quartiles and outlying values in each cluster."),
    ClusterBoxes,
    _options,
    lambda data: data.result.features,
    key="boxes",
)

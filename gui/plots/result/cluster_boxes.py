"""Box plots by cluster, in original units."""

import numpy as np

from engine.clustering.model import Placement
from engine.core.arrays import Floats, Ints
from engine.core.formats import one_line
from engine.core.messages import Text
from gui.plots.drawing.axis import Scale, logged
from gui.plots.drawing.boxes import Quartiles, all_positive
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.cloud import SHADES, Points
from gui.plots.drawing.links import PointLink, thinned
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Figure, Plot, PlotOption, Subject, log_option, paged

MOST_MARKED = 400


class ClusterBoxes(Figure, kw_only=True):
    features: tuple[tuple[Scale, tuple[Quartiles, ...]], ...]
    omitted: Text | None

    def height(self, width: float) -> float:
        return min(170 + 150 * ((len(self.features) + 2) // 3), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        surface.legend(self.cluster_keys(surface.look))
        if self.omitted:
            surface.caption(str(self.omitted))
        alone = len(self.features) == 1
        x = self.cluster_scale(6) if alone else self.cluster_scale().untitled
        charts = surface.charts(
            [
                Axes(x, y) if alone else Axes(x, y.untitled, one_line(y.title))
                for y, _ in self.features
            ],
            columns=1 if len(self.styles) > 16 else None,
        )
        for chart, (y, boxes) in zip(charts, self.features, strict=True):
            for k, (box, style, name) in enumerate(
                zip(boxes, self.styles, self.names, strict=True)
            ):
                chart.add(*box.marks(k, style.color, surface.look, True, 5 if alone else 3.5))
                chart.tell(k - 0.4, y.low, k + 0.4, y.high, box.text(name), k)


def features_per_page(clusters: int) -> int:
    return 9 if clusters <= 8 else 4 if clusters <= 16 else 2


def _options(subject: Subject) -> list[PlotOption]:
    titles = [feature.title for feature in subject.result.model.pipeline.features]
    size, ranking = features_per_page(subject.result.clusters), subject.result.description.ranking
    return [paged(titles, size, ranking, singly=True), log_option()]


def _build(subject: Subject, chosen: Chosen) -> ClusterBoxes:
    result = subject.result
    shown, columns = subject.shown(result.prepared.rows), result.prepared.columns
    rows, labels = result.prepared.rows[shown], result.assignment.labels[shown]
    members = [np.flatnonzero(labels == cluster) for cluster in range(result.clusters)]
    features, links, new = [], [], []
    for index in chosen["page"]:
        values = result.counted_rows.values(columns[index], rows)
        if result.field_fit:  # its spikes would flatten the boxes
            values[result.unusual[rows]] = np.nan
        log = chosen["log"] and all_positive(values)
        boxes = tuple(Quartiles.of(values[own], log) for own in members)
        points = _points(labels, values, log)
        low, high = np.transpose([box.stops[[0, -1]] for box in boxes])
        beyond = (labels >= 0) & ((points.y < low[labels]) | (points.y > high[labels]))
        links.append(PointLink(rows, points, beyond, MOST_MARKED))
        extents = [box.extent for box in boxes]
        if subject.prediction:
            new.append(_new_rows(subject.prediction, index, log))
            extents.append(new[-1].points.y)
        features.append((Scale.around(columns[index].title, *extents, log=log), boxes))
    omitted = (
        Text("Spikes and gaps are not shown.") if result.field_fit else Text("Gaps are not shown.")
    )
    return ClusterBoxes(
        styles=result.styles,
        links=tuple(links),
        new=tuple(new),
        features=tuple(features),
        omitted=omitted if any(np.isnan(link.points.y).any() for link in links) else None,
    )


def _points(labels: Ints, values: Floats, log: bool) -> Points:
    shades = np.broadcast_to(np.int8(SHADES - 1), len(labels))
    return Points(labels, logged(values) if log else values, labels, shades)  # type: ignore[arg-type]


def _new_rows(new: Placement, feature: int, log: bool) -> PointLink:
    points = _points(new.assignment.labels, new.prepared.original(feature), log)
    kept = thinned(np.arange(len(points)), MOST_MARKED)
    return PointLink(new.prepared.rows[kept], points.subset(kept))


CLUSTER_BOXES = Plot(
    Text("Box plots by cluster"),
    Text("Each feature's median, quartiles and outlying values in each cluster."),
    _build,
    _options,
    lambda subject: bool(subject.result.features),
    key="boxes",
)

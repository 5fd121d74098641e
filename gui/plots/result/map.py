"""The map: the rows at their coordinates."""

from collections.abc import Iterator

import numpy as np

from engine.analysis.coordinates import Coordinates, coordinates
from engine.clustering.model import Placement
from engine.core.arrays import Floats, Ints
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Artist, Label, Line, Pies, Viewport
from gui.plots.drawing.axis import round_down
from gui.plots.drawing.point_cloud import PointCloud, Points
from gui.plots.figure import Options, Plot, PlotData, PlotOption
from gui.plots.result.points import PointFigure, Position, point_links

SITE_GRID = 1000  # cells along the map; the rows in one cell are at one site
SMALLEST_SLICE, MOST_PIES = 0.12, 5000
PROJECTED_FROM = 10_000  # coordinates this large are taken for meters


class Map(PointFigure):
    """Points that are true to scale, and a pie at each site that has rows of several clusters."""

    def __init__(self, data: PlotData, options: Options) -> None:
        coords = coordinates(data.result.table, data.result.settings.crs)
        assert coords
        if options["swap"]:
            coords = coords._replace(east=coords.north, north=coords.east)
        super().__init__(data, links := point_links(data, map_position(coords)))
        self.x = Axis.covering(coords.east.title, *(link.points.x for link in links))
        self.y = Axis.covering(coords.north.title, *(link.points.y for link in links), pad=0.09)
        self.aspect, self.meters = coords.aspect, known_meters(coords)
        self.swapped = coords.east.axis == "y"  # against what the columns' names suggest
        self.sites, self.counts = _mixed_sites(self.points, data.result.clusters)

    def draw(self, surface: Surface) -> None:
        if unplaced := np.count_nonzero(np.isnan(self.points.x + self.points.y)):
            surface.caption(tr("Without coordinates: {count:row|rows}.", count=int(unplaced)))
        if self.swapped:
            names = {"east": self.x.title, "north": self.y.title}
            surface.caption(tr("{east} is taken as east, {north} as north.", **names))
        if len(self.sites):
            surface.hint(tr("A pie shows the clusters of the rows that share a site."))
        self.draw_legend(surface)
        axes = surface.subplot(Axes(self.x, self.y, zoomable=True, aspect=self.aspect))
        slices = (self.counts / self.counts.sum(1, keepdims=True)).clip(SMALLEST_SLICE)
        slices *= self.counts > 0
        colors = [style.color for style in (palette.NO_CLUSTER, *self.styles)]
        size = float(np.interp(len(self.sites), (50, 1000), (16, 9)))
        pies = Pies(self.sites.x, self.sites.y, slices / slices.sum(1, keepdims=True), colors, size)
        axes.add(PointCloud(self.points, self.styles), pies)
        if self.meters:
            axes.add(ScaleBar(self.meters))


class ScaleBar(Artist):
    """A bar at the bottom left of a map, of a round length that follows the zoom."""

    meters: float  # in a unit of x

    def parts(self, view: Viewport) -> Iterator[Artist]:
        map_width = (view.right - view.left) * self.meters
        length = round_down(map_width / 4)
        left, y = view.rect.left() + 10, view.rect.bottom() - 8
        right = left + view.rect.width() * length / map_width
        for color, width in ((palette.BACKGROUND, 4), (palette.FOREGROUND, 1.5)):
            yield Line((left, left, right, right), (y - 4, y, y, y - 4), color, width)
        text = f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
        yield Label((left + right) / 2, y - 3, text, (0.5, 1), halo=True)


def _mixed_sites(points: Points, n_clusters: int) -> tuple[Points, Ints]:
    """The sites that have rows of several clusters, and their counts, with no cluster first."""
    points = points.subset(np.isfinite(points.x + points.y))
    if not len(points):
        return points, np.empty((0, n_clusters + 1), int)
    step = max(np.ptp(points.x), np.ptp(points.y)) / SITE_GRID or 1
    x, y = (((v - v.min()) / step).round().astype(np.intp) for v in (points.x, points.y))
    _, first, site = np.unique(x * (SITE_GRID + 1) + y, return_index=True, return_inverse=True)
    mixed = np.unique(site[points.labels != points.labels[first][site]])
    mixed = mixed if len(mixed) <= MOST_PIES else mixed[:0]  # so many could not be told apart
    there, counts = np.isin(site, mixed), np.zeros((len(mixed), n_clusters + 1), int)
    np.add.at(counts, (mixed.searchsorted(site[there]), points.labels[there] + 1), 1)
    return points.subset(first[mixed]), counts


def known_meters(coords: Coordinates) -> float | None:
    """The meters in a unit eastward; None for small numbers in no unit, which may be anything."""
    known = coords.crs or coords.east.unit or np.abs(coords.middle).min() > PROJECTED_FROM
    return float(coords.meters()[0]) if known else None


def map_position(coords: Coordinates) -> Position:
    def position(rows: Placement) -> tuple[Floats, Floats] | None:
        x, y = (rows.table.find(column.name) for column in (coords.east, coords.north))
        return (x.values[rows.prepared.rows], y.values[rows.prepared.rows]) if x and y else None

    return position


def _options(_: PlotData) -> list[PlotOption]:
    advice = tr("For a table whose two coordinates were taken the wrong way round.")
    return [PlotOption("swap", tr("Swap the axes"), advice)]


MAP = Plot(
    Text("Map"),
    Text("Each row at its coordinates, in the color of its cluster."),
    Map,
    _options,
    lambda data: coordinates(data.result.table),
    key="map",
)

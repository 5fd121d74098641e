"""Sites that were sampled more than once: as pies on the map, and date by date."""

import numpy as np
from PySide6.QtCore import QRectF

from engine.analysis.coordinates import coordinates
from engine.core.arrays import Floats
from engine.core.messages import Text, tr
from engine.field import required
from engine.fields.water.sites import Visits, visits_of
from gui.plots.drawing import Axes, Axis, Hotspot, Surface
from gui.plots.drawing.artists import Label, Pies
from gui.plots.drawing.fonts import SMALLEST
from gui.plots.drawing.links import CellLink, PointLink
from gui.plots.drawing.point_cloud import Points, shades_of
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption, name_pages
from gui.plots.result.map import ScaleBar, known_meters
from gui.plots.result.points import filtered

MOST_PIES, MOST_NAMED = 2000, 60  # sites on the map
MOST_SITES, MOST_DATES = 28, 400  # in one chart by date


class SiteMap(Figure):
    """A pie at each site, of the clusters that its samples fell in."""

    height_per_width = 0.75

    def __init__(self, data: PlotData, _: Options) -> None:
        result, visits = data.result, required(visits_of(data.result))
        coords = required(coordinates(result.table, result.settings.crs))
        places = np.array([_site_medians(c.values, visits) for c in (coords.east, coords.north)])
        shown, (x, y) = np.flatnonzero(np.isfinite(places).all(0)), places[:, visits.sites]
        shades = result.prepared.spread_out(shades_of(result.assignment), 0)[visits.rows]
        link = filtered(PointLink(visits.rows, Points(x, y, visits.labels, shades)), data)
        # A pie stands for all its rows, so no single one can be picked.
        self.links = [PointLink(link.rows, link.points, pickable=np.zeros(len(link.rows), bool))]
        self.styles, self.sites = result.styles, [visits.site_names[site] for site in shown]
        self.places, self.counts = places[:, shown], visits.counts[shown]
        self.x = Axis.covering(coords.east.title, x, pad=0.08)
        self.y = Axis.covering(coords.north.title, y, pad=0.08)
        self.aspect, self.meters = coords.aspect, known_meters(coords)

    def draw(self, surface: Surface) -> None:
        surface.hint(tr("A pie shows the share of a site's samples in each cluster."))
        surface.legend(self.cluster_legend())
        axes = surface.subplot(Axes(self.x, self.y, zoomable=True, aspect=self.aspect))
        size = float(np.interp(len(self.sites), (30, 100, 1000), (20, 14, 8)))
        shares, (x, y) = self.counts / self.counts.sum(1, keepdims=True), self.places
        axes.add(Pies(x, y, shares, [s.color for s in self.styles], size))
        if self.meters:
            axes.add(ScaleBar(self.meters))
        for k, name in enumerate(self.sites if len(x) <= MOST_NAMED else ()):
            axes.add(Label(x[k], y[k], name, (0.5, 0), SMALLEST, shift=(0, size / 2), halo=True))

        def find_hotspot(across: float, up: float) -> Hotspot | None:
            view = axes.view
            pixels = np.hypot(view.x(x) - view.x(across), view.y(y) - view.y(up))
            if not len(pixels) or pixels[site := pixels.argmin()] > size / 2:
                return None
            counts = zip(self.cluster_names, self.counts[site], strict=True)
            lines = (tr("{name}: {value}", name=name, value=n) for name, n in counts if n)
            return Hotspot("\n".join([self.sites[site], *lines]), QRectF(x[site], y[site], 0, 0))

        axes.find_hotspot = find_hotspot


class VisitChart(Figure):
    """A grid of sites × dates in the colors of their clusters."""

    def __init__(self, data: PlotData, options: Options) -> None:
        visits, first = required(visits_of(data.result)), options.get("first", 0)
        steady = visits.counts.max(1) == visits.counts.sum(1)
        order = np.lexsort((visits.counts.argmax(1), steady))
        sites, y = order[first : first + MOST_SITES], np.argsort(order)[visits.sites] - first
        on_page = (y >= 0) & (y < len(sites))
        dates = np.unique(visits.dates[on_page])
        self.is_cut, dates = len(dates) > MOST_DATES or len(sites) < len(order), dates[-MOST_DATES:]
        shown = np.flatnonzero(on_page & (visits.dates >= dates[0]))
        shown = shown[data.shown(visits.rows[shown])]
        cells = y[shown] * len(dates) + np.searchsorted(dates, visits.dates[shown])
        self.labels = np.full((len(sites), len(dates)), -1)
        self.labels.flat[cells] = visits.labels[shown]
        self.styles, self.totals = data.result.styles, (len(order), len(visits.date_names))
        self.links = [CellLink(visits.rows[shown], cells, self.labels.shape)]
        title = visits.date_column.name if visits.date_column else tr("Sample")
        self.dates = Axis.categorical([visits.date_names[date] for date in dates], title)
        names = [visits.site_names[site] for site in sites]
        self.sites = Axis.categorical(names, visits.site_column.name)

    def height(self, width: float) -> float:
        return 130 + 15 * len(self.labels)

    def draw(self, surface: Surface) -> None:
        if self.is_cut:
            text = tr(
                "Shown are {sites:,} of {all_sites:,} sites, on {dates:,} of {all_dates:,} dates.",
                sites=len(self.sites.labels),
                all_sites=self.totals[0],
                dates=len(self.dates.labels),
                all_dates=self.totals[1],
            )
            surface.caption(text)
        surface.hint(tr("Sites that changed cluster come first. A blank was not sampled."))
        surface.legend(self.cluster_legend())
        surface.limit_height(110 + 30 * len(self.labels))
        axes = surface.subplot(Axes(self.dates, self.sites))
        self.draw_cluster_grid(axes, self.labels, tr("Not sampled"))


def _site_medians(coordinate: Floats, visits: Visits) -> Floats:
    """Each site's median coordinate, which may be given only once, or vary between visits."""
    values = coordinate[visits.rows]
    known = np.bincount(visits.sites, np.isfinite(values)).astype(int)
    starts = np.searchsorted(visits.sites, np.arange(len(known)))
    return values[np.lexsort((values, visits.sites))][starts + (known - 1).clip(0) // 2]


def _pages(data: PlotData) -> list[PlotOption]:
    count = len(required(visits_of(data.result)).site_names)
    return name_pages(count, MOST_SITES, tr("Sites"), tr("The sites that are shown."))


def _has_mapped_sites(data: PlotData) -> bool:
    visits = visits_of(data.result)
    return bool(visits and len(visits.site_names) <= MOST_PIES and coordinates(data.result.table))


SITE_MAP = Plot(
    Text("Map of the sites"),
    Text("Each site as a pie of the clusters that its samples fell in."),
    SiteMap,
    applies=_has_mapped_sites,
    key="site_map",
    replaces="map",
)
VISITS = Plot(
    Text("Sites by date"),
    Text("The cluster of each site on each date."),
    VisitChart,
    _pages,
    lambda data: visits_of(data.result),
    key="visits",
)

"""Sites that were sampled more than once: as pies on the map, and date by date."""

import numpy as np
from PySide6.QtCore import QRectF

from engine.analysis.coordinates import coordinates
from engine.core.arrays import Floats, Ints
from engine.core.messages import Text, tr
from engine.fields.water.sites import Visits, visits_of
from gui.plots.drawing import Axes, Axis, Hotspot, Surface, palette
from gui.plots.drawing.artists import Label, Pies
from gui.plots.drawing.fonts import SMALLEST
from gui.plots.drawing.links import CellLink, PointLink
from gui.plots.drawing.point_cloud import Points, shades_of
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption
from gui.plots.result.map import ScaleBar, known_meters
from gui.plots.result.points import filtered

MOST_PIES, MOST_NAMED = 2000, 60  # sites on the map
MOST_PAGES = 200
MOST_SITES, MOST_DATES = 28, 400  # in one chart by date


class SiteLink(PointLink):
    """A pie speaks for all its rows, so no single one is pointed at."""

    def row_at(self, *_: object) -> None:
        return None


class SiteMap(Figure):
    sites: tuple[str, ...]
    places: Floats  # x and y × sites
    counts: Ints  # sites × clusters
    x: Axis
    y: Axis
    aspect: float
    meters: float | None  # in a unit of x

    def height(self, width: float) -> float:
        return 0.75 * width

    def draw(self, surface: Surface) -> None:
        surface.hint(tr("A pie shows the share of a site's samples in each cluster."))
        surface.legend(self.cluster_legend())
        axes = surface.subplot(Axes(self.x, self.y, zoomable=True, aspect=self.aspect))
        size = float(np.interp(len(self.sites), (30, 100, 1000), (20, 14, 8)))
        shares, (x, y) = self.counts / self.counts.sum(1, keepdims=True), self.places
        axes.add(Pies(x, y, shares, [s.color for s in self.styles], size))
        if self.meters:
            axes.add(ScaleBar(self.meters))
        below = 0, size / 2
        for k, name in enumerate(self.sites if len(x) <= MOST_NAMED else ()):
            axes.add(Label(x[k], y[k], name, (0.5, 0), SMALLEST, shift=below, halo=True))

        def spot(across: float, up: float) -> Hotspot | None:
            view = axes.view
            pixels = np.hypot(view.x(x) - view.x(across), view.y(y) - view.y(up))
            if not len(pixels) or pixels[site := pixels.argmin()] > size / 2:
                return None
            counts = zip(self.cluster_names, self.counts[site], strict=True)
            lines = (tr("{name}: {value}", name=name, value=n) for name, n in counts if n)
            return Hotspot("\n".join([self.sites[site], *lines]), QRectF(x[site], y[site], 0, 0))

        axes.find_hotspot = spot


class VisitChart(Figure):
    sites: Axis
    dates: Axis
    labels: Ints  # sites × dates; −1 where there is no sample
    remark: Text | None

    def height(self, width: float) -> float:
        return 130 + 15 * len(self.labels)

    def draw(self, surface: Surface) -> None:
        if self.remark:
            surface.caption(str(self.remark))
        surface.hint(tr("Sites that changed cluster come first. A blank was not sampled."))
        surface.legend(self.cluster_legend())
        surface.limit_height(110 + 30 * len(self.labels))
        axes = surface.subplot(Axes(self.dates, self.sites))
        lookup = np.array(
            [*(palette.to_rgb(s.color) for s in self.styles), palette.to_rgb(palette.BACKGROUND)]
        )

        def number(site: int, date: int) -> str:
            return str(self.labels[site, date] + 1 or "")

        def describe(site: int, date: int) -> str:
            name = [*self.cluster_names, tr("Not sampled")][self.labels[site, date]]
            return f"{self.sites.labels[site]}\n{self.dates.labels[date]}\n{name}"

        axes.heat_map(lookup[self.labels], number, describe)


def _build_map(data: PlotData, _: Options) -> SiteMap:
    result = data.result
    visits, found = visits_of(result), coordinates(result.table, result.settings.crs)
    assert visits and found
    places = np.array([_site_medians(column.values, visits) for column in found[:2]])
    shown = np.flatnonzero(np.isfinite(places).all(0))
    shades = result.prepared.spread_out(shades_of(result.assignment), 0)[visits.rows]
    x, y = places[:, visits.sites]
    link = filtered(PointLink(visits.rows, Points(x, y, visits.labels, shades)), data)
    return SiteMap(
        styles=result.styles,
        links=(SiteLink(link.rows, link.points),),
        sites=tuple(visits.site_names[site] for site in shown),
        places=places[:, shown],
        counts=visits.counts[shown],
        x=Axis.covering(found.east.title, x, pad=0.08),
        y=Axis.covering(found.north.title, y, pad=0.08),
        aspect=found.aspect,
        meters=known_meters(found),
    )


def _site_medians(values: Floats, visits: Visits) -> Floats:
    """A site's position may be given once only, or differ a little from visit to visit."""
    own = values[visits.rows]
    known = np.bincount(visits.sites, np.isfinite(own)).astype(int)
    starts = np.searchsorted(visits.sites, np.arange(len(known)))
    return own[np.lexsort((own, visits.sites))][starts + (known - 1).clip(0) // 2]


def _pages(data: PlotData) -> list[PlotOption]:
    visits = visits_of(data.result)
    assert visits
    count = len(visits.site_names)
    items = {
        tr("{first} to {last}", first=start + 1, last=min(start + MOST_SITES, count)): start
        for start in range(0, min(count, MOST_PAGES * MOST_SITES), MOST_SITES)
    }
    option = PlotOption("start", tr("Sites"), tr("The sites that are shown."), 0, items)
    return [option] * (count > MOST_SITES)


def _build_chart(data: PlotData, options: Options) -> VisitChart:
    visits, start = visits_of(data.result), options.get("start", 0)
    assert visits
    steady = visits.counts.max(1) == visits.counts.sum(1)
    sites = np.lexsort((visits.counts.argmax(1), steady))[start : start + MOST_SITES]
    lines = np.full(len(steady), -1)
    lines[sites] = np.arange(len(sites))
    dates = np.unique(visits.dates[lines[visits.sites] >= 0])
    cut, dates = len(dates) > MOST_DATES, dates[-MOST_DATES:]
    shown = np.flatnonzero((lines[visits.sites] >= 0) & (visits.dates >= dates[0]))
    shown = shown[data.shown(visits.rows[shown])]
    line, column = lines[visits.sites[shown]], np.searchsorted(dates, visits.dates[shown])
    labels = np.full((len(sites), len(dates)), -1)
    labels[line, column] = visits.labels[shown]
    remark = None
    if cut or len(sites) < len(steady):
        remark = Text(
            "Shown are {sites:,} of {all_sites:,} sites, on {dates:,} of {all_dates:,} dates.",
            sites=len(sites),
            all_sites=len(steady),
            dates=len(dates),
            all_dates=len(visits.date_names),
        )
    title = visits.date_column.name if visits.date_column else tr("Sample")
    return VisitChart(
        styles=data.result.styles,
        links=(CellLink(visits.rows[shown], line * len(dates) + column, labels.shape),),
        sites=Axis.categorical(
            [visits.site_names[site] for site in sites], visits.site_column.name
        ),
        dates=Axis.categorical([visits.date_names[date] for date in dates], title),
        labels=labels,
        remark=remark,
    )


def _has_mapped_sites(data: PlotData) -> bool:
    visits = visits_of(data.result)
    return bool(visits and len(visits.site_names) <= MOST_PIES and coordinates(data.result.table))


SITE_MAP = Plot(
    Text("Map of the sites"),
    Text("Each site as a pie of the clusters that its samples fell in."),
    _build_map,
    applies=_has_mapped_sites,
    key="site_map",
    replaces="map",
)
VISITS = Plot(
    Text("Sites by date"),
    Text("The cluster of each site on each date."),
    _build_chart,
    _pages,
    lambda data: visits_of(data.result) is not None,
    key="visits",
)

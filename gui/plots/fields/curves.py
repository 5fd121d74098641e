"""A panel for each cluster: its curves, colored by membership, with the center on top."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.clustering.styles import Style
from engine.core.arrays import Bools, Floats, Ints
from engine.core.messages import Text, tr
from engine.fields.curves.shapes import cores_of, curves_of, series_in
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Artist, Line, Viewport
from gui.plots.drawing.links import PICK_RADIUS, Dimming, RowLink, thinned
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption

MOST_PANELS = 20
MOST_PLACES = 200  # drawn along a curve
# What all panels together draw: curves, and their length in heights of a panel.
MOST_CURVES, MOST_SEGMENTS, MOST_LENGTH = 2400, 40_000, 5000
MOST_MARKED = 40  # selected curves that are drawn
PALEST = 0.08  # the strength of a curve's color at a membership of 0


class CurveLink(RowLink):
    """Each row is a curve of one cluster."""

    x: Floats
    curves: Floats  # items × places
    drawn: Ints  # the items that are drawn, the lowest membership first
    memberships: Floats  # of those
    cluster: int

    def at(self, x: float, items: Ints | slice = slice(None)) -> Floats:
        """The curves' values at x, by linear interpolation."""
        place = float(np.interp(x, self.x, np.arange(len(self.x))))
        left = min(int(place), len(self.x) - 2)
        return self.curves[items, left : left + 2] @ (left + 1 - place, place - left)

    def row_at(self, view: Viewport, pixel: QPointF) -> int | None:
        x = view.data_point(pixel).x()
        away = np.abs(view.y(self.at(x, self.drawn)) - pixel.y())
        near = len(away) and away.min() <= PICK_RADIUS / 2
        return int(self.rows[self.drawn[away.argmin()]]) if near else None

    def inside(self, area: QRectF) -> Bools:
        """Which curves pass through a rectangle of data."""
        between = self.curves[:, (self.x > area.left()) & (self.x < area.right())]
        met = np.column_stack([self.at(area.left()), between, self.at(area.right())])
        return (met.max(1) >= area.top()) & (met.min(1) <= area.bottom()) & (not area.isNull())

    def highlight(self, selected: Bools, styles: tuple[Style, ...]) -> list[Artist]:
        curves = self.curves[thinned(np.flatnonzero(selected), MOST_MARKED)]
        few = len(curves) < 4
        color, width = (palette.FOREGROUND, 1.4) if few else (styles[self.cluster].color, 0.8)
        return [Dimming(), *(Line(self.x, y, color, width) for y in curves)]


class CurvePanels(Figure):
    """A subplot for each cluster, with an even sample of its curves."""

    def __init__(self, data: PlotData, options: Options) -> None:
        result, cores = data.result, cores_of(data.result)
        curves, rows = curves_of(result, options["shapes"]), result.prepared.rows
        series, labels = curves.series, result.assignment.labels
        places = _evenly(len(series.positions), MOST_PLACES)
        x, values = series.positions[places], curves.values[:, places]
        self.styles, self.centers = result.styles, curves.centers[:, places]
        self.sizes, self.core_sizes = result.sizes.tolist(), cores.sizes.tolist()
        first, last = (result.features[k] for k in (series.places.argmin(), series.places.argmax()))
        columns = tr("Columns {first} to {last}", first=first, last=last)
        title = str(series.title) if series.title or series.labels else columns
        pad, ticks = 0.02 * np.ptp(x), tuple(series.positions.tolist()) if series.labels else ()
        self.x = Axis(title, x[0] - pad, x[-1] + pad, series.labels, ticks)
        subsample = values[thinned(np.arange(len(rows)), 5000)]
        title = tr("Standardized value (z-score)") if options["shapes"] else tr("Value")
        self.y = Axis.covering(title, np.quantile(subsample, (0.0002, 0.9998)), curves.centers)
        length = np.abs(np.diff(subsample)).sum(1).mean() / (self.y.high - self.y.low) + 1
        count, self.panels = min(result.clusters, MOST_PANELS), list[CurveLink]()
        most = int(min(MOST_CURVES, MOST_SEGMENTS / len(x), MOST_LENGTH / length)) // count + 1
        shown = cores.rows if options["core"] else np.arange(len(rows))
        shown = shown[data.shown(rows[shown])]
        for cluster in range(count):
            items = shown[labels[shown] == cluster]
            memberships = cores.memberships[items]
            drawn = np.argsort(memberships, kind="stable")[_evenly(len(items), most)]
            link = CurveLink(rows[items], x, values[items], drawn, memberships[drawn], cluster)
            self.panels.append(link)
        self.links = self.panels

    def height(self, width: float) -> float:
        return min(90 + 0.25 * width * -(-len(self.panels) // 3), 1.25 * width)

    def draw(self, surface: Surface) -> None:
        if (count := len(self.panels)) < len(self.styles):
            surface.caption(tr("Only the first {count} clusters are shown.", count=count))
        drawn, total = np.sum([(len(p.drawn), len(p.rows)) for p in self.panels], 0).tolist()
        if drawn < total:
            counts = {"count": drawn, "total": total}
            surface.caption(tr("An even sample is drawn: {count:,} of {total:,} curves.", **counts))
        ramp = palette.shades(palette.MUTED, _strength(np.linspace(0, 1, 64)))
        surface.color_bar(tr("Membership"), ramp, "0", "1")
        if self.x.title:
            surface.shared_x_title(self.x.title)
        surface.shared_y_title(self.y.title)
        grid = []
        for k, link in enumerate(self.panels):
            sizes = tr("n = {count:,}, core {core:,}", count=self.sizes[k], core=self.core_sizes[k])
            axes = Axes(self.x.untitled, self.y.untitled, f"{self.cluster_names[k]}\n{sizes}")
            color = palette.MUTED if palette.is_monochrome() else self.styles[k].color
            shades = palette.shades(color, _strength(link.memberships))
            for y, shade in zip(link.curves[link.drawn], shades, strict=True):
                axes.add(Line(link.x, y, palette.to_hex(shade), 0.8))
            axes.add(Line(link.x, self.centers[k], palette.BACKGROUND, 3.6))
            axes.add(Line(link.x, self.centers[k], palette.FOREGROUND, 1.8))
            grid.append(axes)
        surface.subplots(grid)


def _evenly(count: int, most: int) -> Ints:
    """At most so many evenly spaced indices below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _strength(memberships: Floats) -> Floats:
    return PALEST + (1 - PALEST) * memberships**2


def _options(data: PlotData) -> list[PlotOption]:
    advice = tr("Shows each curve as its own z-scores, without its level and its height.")
    by_shape = data.result.settings.scale == "row"
    return [
        PlotOption("shapes", tr("Shapes only"), advice, by_shape),
        PlotOption("core", tr("Cores only"), tr("Hides the curves of low membership.")),
    ]


def _applies(data: PlotData) -> bool:
    series = series_in(data.result)
    return len(series.positions) > 1 and (series.recognized or data.result.settings.scale == "row")


CURVES = Plot(
    Text("Curves"),
    Text("Each cluster's curves, with its center on top. Drag across curves to select them."),
    CurvePanels,
    _options,
    _applies,
    key="curves",
    replaces="profiles",
)

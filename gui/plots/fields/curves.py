"""A panel for each cluster: its curves, colored by membership, with the center on top."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from engine.clustering.styles import Style
from engine.core.arrays import Bools, Floats, Ints
from engine.core.messages import Text, tr
from engine.fields.curves.series import Series
from engine.fields.curves.shapes import cores_of, curves_of, series_in
from engine.result import Result
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Artist, Line, Viewport, pen
from gui.plots.drawing.links import PICK_RADIUS, Dimming, RowLink, thinned
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption

MOST_PANELS = 20
MOST_PLACES = 200  # drawn along a curve
# What all panels together draw: curves, and their length in heights of a panel.
MOST_CURVES, MOST_SEGMENTS, MOST_INK = 2400, 40_000, 5000
MOST_MARKED = 40
PALEST = 0.08


class Strands(Artist):
    """Thin curves, each stroked alone: one path of many crossing lines is very slow."""

    x: Floats
    curves: Floats
    colors: list[str]
    width: float

    def paint(self, painter: QPainter, view: Viewport) -> None:
        x = view.x(self.x)
        for y, color in zip(view.y(self.curves), self.colors, strict=True):
            painter.setPen(pen(color, self.width))
            painter.drawPolyline(
                [QPointF(*point) for point in zip(x.tolist(), y.tolist(), strict=True)]
            )


class CurveLink(RowLink):
    x: Floats
    curves: Floats  # entries × places
    drawn: Ints  # the entries that are shown, the least sure first
    memberships: Floats  # of those
    cluster: int

    def at(self, x: float, entries: Ints | slice = slice(None)) -> Floats:
        place = float(np.interp(x, self.x, np.arange(len(self.x))))
        left = min(int(place), len(self.x) - 2)
        pair = self.curves[entries, left : left + 2]
        return pair @ (left + 1 - place, place - left)

    def row_at(self, view: Viewport, pixel: QPointF) -> int | None:
        x = view.data_point(pixel).x()
        away = np.abs(view.y(self.at(x, self.drawn)) - pixel.y())
        near = len(away) and away.min() <= PICK_RADIUS / 2
        return int(self.rows[self.drawn[away.argmin()]]) if near else None

    def inside(self, area: QRectF) -> Bools:
        """Those that pass through it."""
        between = (self.x > area.left()) & (self.x < area.right())
        met = np.column_stack(
            [self.at(area.left()), self.curves[:, between], self.at(area.right())]
        )
        return (met.max(1) >= area.top()) & (met.min(1) <= area.bottom()) & (not area.isNull())

    def highlight(self, selected: Bools, styles: tuple[Style, ...]) -> list[Artist]:
        curves = self.curves[thinned(np.flatnonzero(selected), MOST_MARKED)]
        color = palette.FOREGROUND if len(curves) < 4 else styles[self.cluster].color
        return [
            Dimming(),
            Strands(self.x, curves, [color] * len(curves), 1.4 if len(curves) < 4 else 0.8),
        ]


class CurvePanels(Figure):
    panels: tuple[CurveLink, ...]
    centers: Floats
    counts: Ints  # clusters × all curves, and those in the core
    x: Axis
    y: Axis

    def height(self, width: float) -> float:
        return min(90 + 0.25 * width * -(-len(self.panels) // 3), 1.25 * width)

    def draw(self, surface: Surface) -> None:
        if len(self.panels) < len(self.styles):
            surface.caption(
                tr("Only the first {count} clusters are shown.", count=len(self.panels))
            )
        drawn, total = (
            sum(len(getattr(p, part)) for p in self.panels) for part in ("drawn", "rows")
        )
        if drawn < total:
            text = tr(
                "An even sample is drawn: {count:,} of {total:,} curves.", count=drawn, total=total
            )
            surface.caption(text)
        ramp = palette.shades(palette.MUTED, _strength(np.linspace(0, 1, 64)))
        surface.color_bar(tr("Membership"), ramp, "0", "1")
        if self.x.title:
            surface.shared_x_title(self.x.title)
        surface.shared_y_title(self.y.title)
        titles = (
            name + "\n" + tr("n = {count:,}, core {core:,}", count=int(count), core=int(core))
            for name, (count, core) in zip(self.cluster_names, self.counts, strict=False)
        )
        grid = surface.subplots([Axes(self.x.untitled, self.y.untitled, title) for title in titles])
        for axes, panel, style, center in zip(
            grid, self.panels, self.styles, self.centers, strict=False
        ):
            color = palette.MUTED if palette.is_monochrome() else style.color
            shades = palette.shades(color, _strength(panel.memberships))
            axes.add(
                Strands(panel.x, panel.curves[panel.drawn], [*map(palette.to_hex, shades)], 0.8),
                Line(panel.x, center, palette.BACKGROUND, 3.6),
                Line(panel.x, center, palette.FOREGROUND, 1.8),
            )


def _strength(memberships: Floats) -> Floats:
    return PALEST + (1 - PALEST) * memberships**2


def _options(data: PlotData) -> list[PlotOption]:
    advice = tr("Shows each curve as its own z-scores, without its level and its height.")
    by_shape = data.result.settings.scale == "row"
    return [
        PlotOption("shapes", tr("Shapes only"), advice, by_shape),
        PlotOption("core", tr("Cores only"), tr("Hides the curves of low membership.")),
    ]


def _build(data: PlotData, options: Options) -> CurvePanels:
    result = data.result
    curves, own, core = (
        curves_of(result, options["shapes"]),
        cores_of(result).memberships,
        cores_of(result).rows,
    )
    series, rows, labels = curves.series, result.prepared.rows, result.assignment.labels
    places = np.unique(np.linspace(0, len(series.positions) - 1, MOST_PLACES).round().astype(int))
    x, values = series.positions[places], curves.values[:, places]
    shown = core if options["core"] else np.arange(len(rows))
    shown = shown[data.shown(rows[shown])]
    count, some = min(result.clusters, MOST_PANELS), values[thinned(np.arange(len(rows)), 5000)]
    title = tr("Standardized value (z-score)") if options["shapes"] else tr("Value")
    y = Axis.covering(title, np.quantile(some, (0.0002, 0.9998)), curves.centers)
    ink = np.abs(np.diff(some)).sum(1).mean() / (y.high - y.low) + 1
    most = int(min(MOST_CURVES, MOST_SEGMENTS / len(x), MOST_INK / ink)) // count + 1
    panels = []
    for cluster in range(count):
        entries = shown[labels[shown] == cluster]
        order = np.argsort(own[entries], kind="stable")
        drawn = order[np.linspace(0, len(order) - 1, min(len(order), most)).round().astype(int)]
        link = CurveLink(rows[entries], x, values[entries], drawn, own[entries[drawn]], cluster)
        panels.append(link)
    ticks = tuple(series.positions.tolist()) if series.labels else ()
    pad = 0.02 * (x[-1] - x[0])
    cores = np.bincount(labels[core], minlength=result.clusters)
    return CurvePanels(
        styles=result.styles,
        links=tuple(panels),
        panels=tuple(panels),
        centers=curves.centers[:, places],
        counts=np.column_stack([result.sizes, cores])[:count],
        x=Axis(_axis_title(result, series), x[0] - pad, x[-1] + pad, series.labels, ticks),
        y=y,
    )


def _axis_title(result: Result, series: Series) -> str:
    if series.title or series.labels:
        return str(series.title)
    first, last = (result.features[k] for k in (series.places.argmin(), series.places.argmax()))
    return tr("Columns {first} to {last}", first=first, last=last)


def _applies(data: PlotData) -> bool:
    series = series_in(data.result)
    return len(series.positions) > 1 and (series.recognized or data.result.settings.scale == "row")


CURVES = Plot(
    Text("Curves"),
    Text("Each cluster's curves, with its center on top. Drag across curves to select them."),
    _build,
    _options,
    _applies,
    key="curves",
    replaces="profiles",
)

"""How well each row belongs to its cluster: the plots of the memberships and the silhouettes."""

import numpy as np

from engine.analysis.indices import row_silhouettes, silhouette_is_sampled
from engine.core.arrays import Floats
from engine.core.formats import typeset
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface, fonts, palette
from gui.plots.drawing.artists import GuideLine, Image, Label, Line, Rectangles, segments
from gui.plots.drawing.links import BandLink
from gui.plots.drawing.point_cloud import PointCloud
from gui.plots.figure import Figure, Options, Plot, PlotData
from gui.plots.result.points import PointFigure, point_links

MOST_BANDS = 500  # in one cluster; more rows than that are averaged
CORNERS = np.array([(0.5, np.sqrt(0.75)), (0, 0), (1, 0)])
TICKS = np.array([0.2, 0.4, 0.6, 0.8])
# For each cluster, the anchor of its tick labels, and the anchor and downward shift of its name.
TICK_ANCHORS = ((-0.35, 0.6), (1.35, 0.6), (0.5, -0.3))
NAME_PLACES = (((0.5, 1), -10), ((0, 0), 18), ((1, 0), 18))


class BandFigure(Figure):
    """A figure with a block of bands for each cluster, and last for the rows in no cluster."""

    def __init__(self, data: PlotData, scores: Floats, values: Floats) -> None:
        """Sort the rows of `values` by falling score, without those whose score is NaN."""
        result = data.result
        shown = np.arange(len(scores))[data.shown(result.prepared.rows)]
        shown = shown[~np.isnan(scores[shown])]
        shown = shown[np.argsort(-scores[shown], kind="stable")]
        labels = result.assignment.labels[shown]
        gap = len(shown) * min(0.015, 0.15 / result.clusters)  # between clusters
        # For each cluster, the edges of its bands, at one unit a row, and their mean values.
        self.blocks: dict[int, tuple[Floats, Floats]] = {}
        tops, top = np.empty(len(shown)), 0.0
        for cluster in (*range(result.clusters), -1):
            if count := len(members := np.flatnonzero(labels == cluster)):
                cuts = np.linspace(0, count, min(count, MOST_BANDS) + 1).round().astype(int)
                means = np.add.reduceat(values[shown[members]], cuts[:-1]) / np.diff(cuts)[:, None]
                self.blocks[cluster], tops[members] = (top + cuts, means), top + np.arange(count)
                top += count + gap
        order = np.argsort(tops)
        self.styles = result.styles
        self.links = [BandLink(result.prepared.rows[shown[order]], tops[order])]
        names = tuple(str(cluster + 1 or "–") for cluster in self.blocks)
        middles = tuple((edges[0] + edges[-1]) / 2 for edges, _ in self.blocks.values())
        title, end = tr("Rows, by cluster"), top - gap or 1
        self.y = Axis(title, -0.005 * end, 1.005 * end, names, middles, inverted=True)

    def height(self, width: float) -> float:
        return max(0.52 * width, 90 + 14 * len(self.blocks))


class Ternary(PointFigure):
    """A triangle with a cluster at each corner, and the memberships as barycentric coordinates."""

    def __init__(self, data: PlotData) -> None:
        links = point_links(data, lambda rows: tuple(CORNERS.T @ rows.assignment.memberships.T))
        super().__init__(data, links, mark_unusual=False)

    def draw(self, surface: Surface) -> None:
        surface.legend(self.cluster_legend())
        surface.hint(tr("A row in a corner belongs to that cluster alone."))
        limits = Axis("", -0.04, 1.04, hidden=True), Axis("", -0.12, 0.96, hidden=True)
        axes = surface.subplot(Axes(*limits, zoomable=True, aspect=1))
        for k, style in enumerate(self.styles):  # the lines of equal membership in cluster k
            starts = np.outer(TICKS, CORNERS[k]) + np.outer(1 - TICKS, CORNERS[k - 1])
            stops = np.outer(TICKS, CORNERS[k]) + np.outer(1 - TICKS, CORNERS[k - 2])
            color = palette.faded(style.color, 0.3)
            axes.add(segments(*starts.T, *stops.T, color=color, width=0.8))
            for tick, (x, y) in zip(TICKS, starts, strict=True):
                axes.add(Label(x, y, f"{tick:g}", TICK_ANCHORS[k], color=style.color))
        middles = (CORNERS + np.roll(CORNERS, 1, 0)) / 2  # where the clusters' borders end
        axes.add(segments(*middles.T, *CORNERS.mean(0), color=palette.MUTED, width=0.8))
        axes.add(Line(CORNERS[[0, 1, 2, 0], 0], CORNERS[[0, 1, 2, 0], 1], palette.MUTED, 1.2))
        axes.add(PointCloud(self.points, self.styles))
        widest = max(fonts.text_width(name, fonts.NORMAL, True) for name in self.cluster_names)
        names = self.cluster_names if widest < 0.42 * axes.rect.width() else "123"
        for (x, y), name, (anchor, down) in zip(CORNERS, names, NAME_PLACES, strict=True):
            axes.add(Label(x, y, name, anchor, fonts.NORMAL, bold=True, shift=(0, down)))


class MembershipMap(BandFigure):
    """The membership matrix as a heat map, with a column for each cluster."""

    def __init__(self, data: PlotData) -> None:
        memberships = data.result.assignment.memberships
        super().__init__(data, memberships.max(1), memberships)

    def draw(self, surface: Surface) -> None:
        ramp = palette.shades(palette.MUTED, np.linspace(0, 1, 101))
        surface.color_bar(tr("Membership"), ramp, "0", "1")
        hint = tr("One line a row. A row with color in several columns lies between clusters.")
        surface.hint(hint)
        axes = surface.subplot(Axes(self.cluster_axis(most_names=8), self.y))
        colors = [palette.MUTED if palette.is_monochrome() else s.color for s in self.styles]
        for edges, memberships in self.blocks.values():
            pixels = np.stack([*map(palette.shades, colors, memberships.T)], 1)
            corners = -0.5, edges[0], len(colors) - 0.5, edges[-1]
            axes.add(Image(pixels, *corners), Rectangles(*corners, None, palette.grid_color()))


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


MEMBERSHIPS = Plot(
    Text("Memberships"),
    Text("How strongly each row belongs to each cluster."),
    lambda data, _: Ternary(data) if data.result.clusters == 3 else MembershipMap(data),
    applies=lambda data: data.result.fuzzifier > 1 and data.result.clusters > 1,
    key="memberships",
)
SILHOUETTE = Plot(
    Text("Silhouette plot"),
    Text("Rows near 1 sit well in their cluster. Rows below 0 are closer to another."),
    Silhouette,
    applies=lambda data: np.isfinite(data.result.indices["silhouette"]),
    key="silhouette",
)

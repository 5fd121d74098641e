"""Every row's memberships: a ternary plot for three clusters, and otherwise a heat map."""

import numpy as np

from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface, fonts, palette
from gui.plots.drawing.artists import Image, Label, Line, Rectangles, segments
from gui.plots.drawing.point_cloud import PointCloud
from gui.plots.figure import Plot, PlotData
from gui.plots.result.bands import BandFigure
from gui.plots.result.points import PointFigure, point_links

CORNERS = np.array([(0.5, np.sqrt(0.75)), (0, 0), (1, 0)])
TICKS = np.array([0.2, 0.4, 0.6, 0.8])
# For each cluster, the anchor of its tick labels, and the anchor and downward shift of its name.
TICK_ANCHORS = ((-0.35, 0.6), (1.35, 0.6), (0.5, -0.3))
NAME_PLACES = (((0.5, 1), -10), ((0, 0), 18), ((1, 0), 18))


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


MEMBERSHIPS = Plot(
    Text("Memberships"),
    Text("How strongly each row belongs to each cluster."),
    lambda data, _: Ternary(data) if data.result.clusters == 3 else MembershipMap(data),
    applies=lambda data: data.result.fuzzifier > 1 and data.result.clusters > 1,
    key="memberships",
)

"""The base of the figures that show each row as a point."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from engine.clustering.model import Placement
from engine.core.arrays import Floats
from engine.core.messages import tr
from gui.plots.drawing import Axes, LegendEntry, Surface, palette
from gui.plots.drawing.artists import GuideLine, Label, Markers
from gui.plots.drawing.links import PointLink
from gui.plots.drawing.point_cloud import Points, shades_of
from gui.plots.drawing.point_names import PointNames
from gui.plots.figure import Figure, PlotData

FEW_POINTS = 100
MOST_UNUSUAL = 15  # rows that are boxed and named
CROWDED, NAMED_IN_A_CROWD = 1000, 3  # among so many points, fewer unusual rows are named
MOST_LABELED = 5000  # few of them are named at a time: those of a zoomed view
# Gives the x and y of each used row, or None if the table lacks the columns for them.
Position = Callable[[Placement], tuple[Floats, Floats] | None]


def point_links(data: PlotData, position: Position) -> list[PointLink]:
    """The result's rows as points, and then any new rows that can be placed."""
    return [
        PointLink(p.prepared.rows, Points(*xy, p.assignment.labels, shades_of(p.assignment)))
        for p in filter(None, [data.result, data.prediction])
        if (xy := position(p))
    ]


def filtered(link: PointLink, data: PlotData) -> PointLink:
    shown = data.shown(link.rows)
    return PointLink(link.rows[shown], link.points.subset(shown))


class PointFigure(Figure):
    """A figure with one subplot of points, which can be labeled."""

    height_per_width = 0.75

    def __init__(self, data: PlotData, links: list[PointLink], mark_unusual: bool = True) -> None:
        """`links` are as `point_links` gives them."""
        result, link = data.result, filtered(links[0], data)
        self.styles, self.fuzzy = result.styles, result.fuzzifier > 1
        self.links, self.new_rows, self.points = [link], links[1:], link.points
        self.unusual = _unusual_points(link, result) if mark_unusual else None
        if len(link.rows) <= MOST_LABELED:
            self.point_names = tuple(map(data.table.row_name, link.rows.tolist()))

    def annotate(self, surface: Surface) -> None:
        """Draw the new rows, the boxes around unusual rows, and the names."""
        super().annotate(surface)
        axes, unusual = surface.axes[0], self.unusual
        if unusual:
            axes.add(Markers(unusual.x, unusual.y, None, "square", 13, palette.FOREGROUND, 1.1))
        if self.labeled and self.point_names:
            names = PointNames(self.points.x, self.points.y, self.point_names, tuple(axes.artists))
            axes.add(names)
            if not surface.on_screen and (count := names.place(axes.view)[1]):
                surface.notes.append(tr("There was no room for {count:name|names}.", count=count))
        elif unusual:
            axes.add(replace(unusual, others=tuple(axes.artists)))

    def legend_entries(self) -> list[LegendEntry]:
        entries = self.cluster_legend(bool((self.points.labels < 0).any()))
        boxed = LegendEntry(tr("Unusual"), None, "square", palette.FOREGROUND)
        return [*entries, boxed] if self.unusual else entries

    def draw_legend(self, surface: Surface) -> None:
        surface.legend(self.legend_entries())
        if self.fuzzy and not palette.is_monochrome():
            surface.hint(tr("The stronger a row's color, the higher its membership."))

    def draw_centers(self, axes: Axes, xs: Floats, ys: Floats) -> None:
        """Draw the centers as numbered hollow diamonds, or as lines if a coordinate is NaN."""
        size, font_size = (20, 13) if len(self.styles) <= 12 else (14, 11)
        label = Label(0, 0, "", (0, 1), font_size, bold=True, shift=(0.4 * size, -0.4 * size))
        for k, (style, x, y) in enumerate(zip(self.styles, xs, ys, strict=True)):
            if np.isfinite(x + y):
                if len(self.points) > FEW_POINTS:  # among which a bare outline would be lost
                    axes.add(Markers(x, y, None, "diamond", size, palette.BACKGROUND, 2.8))
                axes.add(Markers(x, y, None, "diamond", size, palette.FOREGROUND, 1.6))
                axes.add(replace(label, x=x, y=y, text=str(k + 1), halo=True))
            elif np.isfinite(x) or np.isfinite(y):
                axes.add(GuideLine(style.color, x, y))


def _unusual_points(link: PointLink, placement: Placement) -> PointNames | None:
    """The points of the most unusual rows. Of a row with several points, the last has its name."""
    names = {each.row: str(each.name) for each in placement.unusual_rows[:MOST_UNUSUAL]}
    x, y = link.points.x, link.points.y
    found = np.flatnonzero(np.isin(link.rows, list(names)) & np.isfinite(x + y))[::-1]
    if len(link.rows) > CROWDED:
        names = dict(list(names.items())[:NAMED_IN_A_CROWD])
    texts = [names.pop(row, "") for row in link.rows[found].tolist()]
    return PointNames(x[found], y[found], texts) if texts else None

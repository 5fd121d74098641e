"""What the plots that show each row as a point have in common."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.clustering.model import Placement
from engine.core.arrays import Floats
from engine.core.messages import tr
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import PlotArea
from gui.plots.drawing.cloud import Cloud, Points, shades_of
from gui.plots.drawing.links import PointLink
from gui.plots.drawing.look import SMALL, SMALLEST, readable_on
from gui.plots.drawing.marks import Dots, GuideLine, Label
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Figure, Subject

# The x and y of each used row, or None if the table lacks what they are made of.
Position = Callable[[Placement], tuple[Floats, Floats] | None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Placed(Figure):
    points: Points
    x: Scale
    y: Scale
    fuzzy: bool

    def height(self, width: float) -> float:
        return 0.75 * width

    def draw_keys(self, surface: Surface) -> None:
        surface.legend(self.cluster_keys(surface.look, bool((self.points.labels < 0).any())))
        if self.fuzzy:
            surface.caption(tr("The stronger a row's color, the higher its membership."))

    def draw_points(self, surface: Surface, chart: PlotArea) -> None:
        chart.add(Cloud(self.points, self.styles, surface.look))

    def draw_centers(self, surface: Surface, chart: PlotArea, x: Floats, y: Floats) -> None:
        """Numbered, or as lines where they have a place on one axis only."""
        size, type_size = (17, SMALL) if len(self.styles) <= 12 else (14, SMALLEST)
        for k, style in enumerate(self.styles):
            if np.isfinite(x[k] + y[k]):
                ink = readable_on(style.color)
                chart.add(
                    Dots(x[k], y[k], surface.look.background, "circle", size + 4.5),
                    Dots(x[k], y[k], style.color, "circle", size, surface.look.foreground, 1.3),
                    Label(x[k], y[k], str(k + 1), ink, size=type_size, bold=True),
                )
            elif np.isfinite(x[k]):
                chart.add(GuideLine(style.color, x=x[k]))
            elif np.isfinite(y[k]):
                chart.add(GuideLine(style.color, y=y[k]))


def placed_rows(subject: Subject, position: Position) -> tuple[PointLink, tuple[PointLink, ...]]:
    """All the result's rows, and the new rows if there are any that can be placed."""
    placements = [subject.result, *filter(None, [subject.prediction])]
    first, *new = (
        PointLink(p.prepared.rows, Points(*xy, p.assignment.labels, shades_of(p.assignment)))
        for p in placements
        if (xy := position(p))
    )
    return first, tuple(new)


def filtered(link: PointLink, subject: Subject) -> PointLink:
    shown = subject.shown(link.rows)
    return PointLink(link.rows[shown], link.points.subset(shown))

"""The memberships of three clusters, as points in a triangle."""

import numpy as np

from engine.clustering.model import Placement
from engine.core.arrays import Floats
from engine.core.messages import Text, tr
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.look import SMALL, elided
from gui.plots.drawing.marks import Label, Line, strokes
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Plot, Subject
from gui.plots.result.placed import Placed, filtered, placed_rows

CORNERS = np.array([(0.5, np.sqrt(0.75)), (0, 0), (1, 0)])
STEPS = np.array([0.2, 0.4, 0.6, 0.8])
# For the ticks of each cluster's membership, which rise along a side toward its corner.
TICK_ANCHORS = ((-0.35, 0.6), (1.35, 0.6), (0.5, -0.3))


class Ternary(Placed, kw_only=True):
    def draw(self, surface: Surface) -> None:
        look = surface.look
        surface.legend(self.cluster_keys(look))
        surface.hint(tr("A row in a corner belongs to that cluster alone."))
        chart = surface.chart(Axes(self.x, self.y, zooms=True, aspect=1))
        for k, style in enumerate(self.styles):
            starts, stops = (
                np.outer(STEPS, CORNERS[k]) + np.outer(1 - STEPS, CORNERS[k - other])
                for other in (1, 2)
            )
            chart.add(strokes(*starts.T, *stops.T, color=look.faded(style.color, 0.3), width=0.8))
            for step, (x, y) in zip(STEPS, starts, strict=True):
                chart.add(Label(x, y, f"{step:g}", style.color, TICK_ANCHORS[k], SMALL))
        middles = (CORNERS + np.roll(CORNERS, 1, 0)) / 2
        chart.add(
            strokes(*middles.T, *CORNERS.mean(0), color=look.muted, width=0.8),
            Line(CORNERS[[0, 1, 2, 0], 0], CORNERS[[0, 1, 2, 0], 1], look.muted, 1.2),
        )
        self.draw_points(surface, chart)
        places = ((0.5, 1), -10), ((0, 0), 18), ((1, 0), 18)
        for (x, y), name, (anchor, down) in zip(CORNERS, self.names, places, strict=True):
            name = elided(name, 0.42 * chart.rect.width(), bold=True)
            chart.add(Label(x, y, name, look.foreground, anchor, bold=True, shift=(0, down)))


def _position(rows: Placement) -> tuple[Floats, Floats]:
    x, y = CORNERS.T @ rows.assignment.memberships.T
    return x, y


def _build(subject: Subject, _: Chosen) -> Ternary:
    every, new = placed_rows(subject, _position)
    link = filtered(every, subject)
    return Ternary(
        styles=subject.result.styles,
        links=(link,),
        new=new,
        points=link.points,
        x=Scale("", -0.04, 1.04, hidden=True),
        y=Scale("", -0.12, 0.96, hidden=True),
        fuzzy=True,
    )


TERNARY = Plot(
    Text("Ternary plot"),
    Text("How each row's membership is shared among the three clusters."),
    _build,
    applies=lambda subject: subject.result.clusters == 3 and subject.result.fuzzifier > 1,
)

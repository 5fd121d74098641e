"""Every row's memberships, sorted by cluster and by how sure the row is."""

import numpy as np

from engine.core.messages import Text, tr
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.look import is_monochrome
from gui.plots.drawing.marks import Boxes, Picture
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Plot, Subject
from gui.plots.result.bands import Banded, sorted_blocks


class HeatMap(Banded, kw_only=True):
    def draw(self, surface: Surface) -> None:
        look, right = surface.look, len(self.styles) - 0.5
        surface.color_bar(
            tr("Membership"), look.shades(look.muted, np.linspace(0, 1, 101)), "0", "1"
        )
        chart = surface.chart(Axes(self.cluster_scale(8), self.row_scale(tr("Rows, by cluster"))))
        inks = [look.muted if is_monochrome() else style.color for style in self.styles]
        for block in self.blocks:
            columns = zip(inks, block.values.T, strict=True)
            colors = np.stack([look.shades(ink, own) for ink, own in columns], 1)
            corners = -0.5, block.edges[0], right, block.edges[-1]
            chart.add(Picture(colors, *corners), Boxes(*corners, None, look.grid))


def _build(subject: Subject, _: Chosen) -> HeatMap:
    memberships = subject.result.assignment.memberships
    blocks, link = sorted_blocks(subject, memberships.max(1), memberships)
    return HeatMap(styles=subject.result.styles, links=(link,), blocks=blocks)


HEAT_MAP = Plot(
    Text("Membership heat map"),
    Text("One line a row. A row with color in several columns lies between clusters."),
    _build,
    applies=lambda subject: subject.result.fuzzifier > 1 and subject.result.clusters > 1,
)

"""The rows at their coordinates."""

import math
import re
from dataclasses import dataclass

import numpy as np

from engine.clustering.model import Placement
from engine.core.arrays import Floats
from engine.core.messages import Text, tr
from engine.table.table import Column, Table
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Plot, Subject
from gui.plots.result.placed import Placed, filtered, placed_rows

DEGREES = re.compile("lat|deg|°|纬|緯", re.IGNORECASE)


@dataclass(frozen=True, eq=False, kw_only=True)
class Map(Placed):
    def draw(self, surface: Surface) -> None:
        if unplaced := np.count_nonzero(np.isnan(self.points.x + self.points.y)):
            surface.caption(tr("Without coordinates: {count:row|rows}.", count=int(unplaced)))
        self.draw_keys(surface)
        self.draw_points(
            surface, surface.chart(Axes(self.x, self.y, zooms=True, aspect=self.aspect))
        )

    @property
    def aspect(self) -> float:
        """A degree of longitude is shorter than one of latitude. Other units are alike."""
        east, north = (self.x.low + self.x.high) / 2, (self.y.low + self.y.high) / 2
        geographic = DEGREES.search(self.y.title) and abs(east) <= 360 and abs(north) < 85
        return math.cos(math.radians(north)) if geographic else 1


def coordinates(table: Table) -> tuple[Column, Column] | None:
    found = {column.axis: column for column in reversed(table.columns)}
    return (found["x"], found["y"]) if "x" in found and "y" in found else None


def _build(subject: Subject, _: Chosen) -> Map:
    result = subject.result
    columns = coordinates(result.table) or ()

    def position(rows: Placement) -> tuple[Floats, Floats] | None:
        x, y = (rows.table.find(column.name) for column in columns)
        return (x.values[rows.prepared.rows], y.values[rows.prepared.rows]) if x and y else None

    every, new = placed_rows(subject, position)
    link, titles = filtered(every, subject), [column.title for column in columns]
    return Map(
        styles=result.styles,
        links=(link,),
        new=new,
        points=link.points,
        x=Scale.around(titles[0], *(part.points.x for part in (every, *new))),
        y=Scale.around(titles[1], *(part.points.y for part in (every, *new))),
        fuzzy=result.fuzzifier > 1,
    )


MAP = Plot(
    Text("Map"),
    Text("Each row at its coordinates, in the color of its cluster."),
    _build,
    applies=lambda subject: coordinates(subject.result.table) is not None,
)

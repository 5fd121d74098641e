"""Piper's diagram: each analysis in a triangle of cations, one of anions, and a diamond."""

import numpy as np
from msgspec.structs import replace

from engine.clustering.model import Placement
from engine.core.arrays import Floats
from engine.core.messages import Text, tr
from engine.fields.water.analyses import Analyses, analyses_of, piper_points
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.cloud import Cloud, Points, shades_of
from gui.plots.drawing.links import PointLink
from gui.plots.drawing.look import SMALL, SMALLEST, PlotColors
from gui.plots.drawing.marks import Drawable, Label, Line, strokes
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Plot, Subject
from gui.plots.result.placed import Placed, UnusualPoints, filtered

GAP = 0.24  # between the triangles, whose sides are 1 long
STEPS = np.array([0.2, 0.4, 0.6, 0.8])
_UP = np.sqrt(0.75)
# Clockwise: Ca, Mg and Na; HCO3, SO4 and Cl; and the diamond from its left corner.
CATIONS = np.array([(0, 0), (0.5, _UP), (1, 0)])
ANIONS = CATIONS + np.array([1 + GAP, 0])
DIAMOND = np.array([(-0.5, 0), (0, _UP), (0.5, 0), (0, -_UP)]) + np.array(
    [1 + GAP / 2, _UP * (1 + GAP)]
)
# Each scale: what it measures, where it is 0 and 100%, and whether its name lies to the left.
SCALES = (
    ("Ca²⁺", CATIONS[2], CATIONS[0], True),
    ("Mg²⁺", CATIONS[0], CATIONS[1], True),
    ("Na⁺ + K⁺", CATIONS[1], CATIONS[2], True),
    ("Cl⁻", ANIONS[0], ANIONS[2], False),
    ("SO₄²⁻", ANIONS[2], ANIONS[1], False),
    ("HCO₃⁻ + CO₃²⁻", ANIONS[1], ANIONS[0], False),
    ("SO₄²⁻ + Cl⁻", DIAMOND[0], DIAMOND[1], True),
    ("Ca²⁺ + Mg²⁺", DIAMOND[2], DIAMOND[1], False),
)


class Piper(Placed, kw_only=True):
    typical: Floats  # the three points × x and y × clusters
    types: tuple[str | None, ...]

    def height(self, width: float) -> float:
        return 0.95 * width

    def draw(self, surface: Surface) -> None:
        look = surface.look
        if lacking := np.count_nonzero(np.isnan(self.points.x)) // 3:
            surface.caption(tr("Without all major ions: {count:row|rows}.", count=int(lacking)))
        surface.hint(tr("Percent of meq/L. A numbered diamond is a cluster's typical analysis."))
        keys = self.keys(look)
        for k, kind in enumerate(self.types):
            if kind and kind not in keys[k].name:
                keys[k] = replace(keys[k], name=tr("{name} ({type})", name=keys[k].name, type=kind))
        surface.legend(keys)
        chart = surface.chart(Axes(self.x, self.y, zooms=True, aspect=1))
        for corners in (CATIONS, ANIONS, DIAMOND):
            x, y = np.vstack([corners, corners[:1]]).T
            chart.add(_grid(corners, look), Line(x, y, look.muted, 1))
        side = chart.frame.x(1)[0] - chart.frame.x(0)[0]  # in pixels
        for scale in SCALES:
            chart.add(*_labels(*scale, side, look))
        chart.add(Cloud(self.points, self.styles, look))
        for x, y in self.typical:
            self.draw_centers(surface, chart, x, y)


def _along(start: Floats, stop: Floats) -> Floats:
    return start + np.outer(STEPS, stop - start)


def _grid(corners: Floats, look: PlotColors) -> Line:
    """From each side to the opposite one, or in a triangle to the one before."""
    count = len(corners)
    starts = np.vstack([_along(corners[k - 1], corners[k]) for k in range(count)])
    far = -1 if count == 3 else -2
    stops = np.vstack([_along(corners[k + far], corners[k + far - 1]) for k in range(count)])
    return strokes(*starts.T, *stops.T, color=look.grid, width=0.8)


def _labels(
    name: str, start: Floats, stop: Floats, left: bool, side: float, look: PlotColors
) -> list[Drawable]:
    """In the gap beside the diamond there is room only for the name."""
    (dx, dy), (across, up) = stop - start, (start + stop) / 2
    outward = np.array([-dy, -dx]) * (1 if left else -1)  # in pixels, which run downward
    angle = float(np.degrees(np.arctan(-dy / dx)))
    inner = dy < 0
    ticks = [
        Label(
            x,
            y,
            f"{100 * step:.0f}",
            look.muted,
            size=SMALLEST,
            shift=tuple(8 * outward),
            angle=angle,
        )
        for step, (x, y) in zip(STEPS, _along(start, stop), strict=True)
        if not inner or side * GAP * _UP > 32
    ]
    shift = tuple((22 if ticks else 9) * outward)
    return [*ticks, Label(across, up, name, look.foreground, size=SMALL, shift=shift, angle=angle)]


def _link(rows: Placement, analyses: Analyses) -> PointLink:
    """Each row three times."""
    used = rows.prepared.rows
    x, y = np.hstack(list(piper_points(analyses.grouped()[used], GAP)))
    labels, shades = (np.tile(v, 3) for v in (rows.assignment.labels, shades_of(rows.assignment)))
    return PointLink(np.tile(used, 3), Points(x, y, labels, shades))


def _build(subject: Subject, _: Chosen) -> Piper:
    result, new = subject.result, subject.prediction
    analyses = analyses_of(result)
    assert analyses
    link = filtered(_link(result, analyses), subject)
    of_new = new and analyses_of(new)
    typical = analyses.typical(result.counted_rows)
    return Piper(
        styles=result.styles,
        links=(link,),
        new=(_link(new, of_new),) if new and of_new else (),
        points=link.points,
        unusual=UnusualPoints.among(link, result),
        types=tuple(typical.types),
        typical=piper_points(typical.grouped(), GAP),
        x=Scale("", -0.04, 2.04 + GAP, hidden=True),
        y=Scale("", -0.2, DIAMOND[1, 1] + 0.03, hidden=True),
        fuzzy=result.fuzzifier > 1,
    )


PIPER = Plot(
    Text("Piper diagram"),
    Text("The shares of the major ions in each sample, in the color of its cluster."),
    _build,
    applies=lambda subject: analyses_of(subject.result) is not None,
    key="piper",
)

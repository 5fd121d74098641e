"""Piper's diagram: each analysis in a triangle of cations, one of anions, and a diamond."""

import numpy as np
from msgspec.structs import replace

from engine.clustering.model import Placement
from engine.core.arrays import Floats
from engine.core.messages import Text, tr
from engine.fields.water.analyses import Analyses, analyses_of, piper_points
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Artist, Label, Line, segments
from gui.plots.drawing.fonts import SMALLEST
from gui.plots.drawing.links import PointLink
from gui.plots.drawing.point_cloud import PointCloud, Points, shades_of
from gui.plots.figure import Options, Plot, PlotData
from gui.plots.result.points import PointFigure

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


class Piper(PointFigure):
    def __init__(self, data: PlotData, _: Options) -> None:
        result, new = data.result, data.prediction
        analyses = analyses_of(result)
        assert analyses
        links = [_link(result, analyses)]
        if new and (of_new := analyses_of(new)):
            links.append(_link(new, of_new))
        super().__init__(data, links)
        typical = analyses.typical(result.counted_rows)
        self.types = typical.types
        self.typical = piper_points(typical.grouped(), GAP)  # the three points × x, y × clusters
        self.x = Axis("", -0.04, 2.04 + GAP, hidden=True)
        self.y = Axis("", -0.2, DIAMOND[1, 1] + 0.03, hidden=True)

    def height(self, width: float) -> float:
        return 0.95 * width

    def draw(self, surface: Surface) -> None:
        if lacking := np.count_nonzero(np.isnan(self.points.x)) // 3:
            surface.caption(tr("Without all major ions: {count:row|rows}.", count=int(lacking)))
        surface.hint(tr("Percent of meq/L. A numbered diamond is a cluster's typical analysis."))
        keys = self.legend_entries()
        for k, kind in enumerate(self.types):
            if kind and kind not in keys[k].name:
                keys[k] = replace(keys[k], name=tr("{name} ({type})", name=keys[k].name, type=kind))
        surface.legend(keys)
        axes = surface.subplot(Axes(self.x, self.y, zoomable=True, aspect=1))
        for corners in (CATIONS, ANIONS, DIAMOND):
            x, y = np.vstack([corners, corners[:1]]).T
            axes.add(_grid(corners), Line(x, y, palette.MUTED, 1))
        side = axes.view.x(1)[0] - axes.view.x(0)[0]  # in pixels
        for scale in SCALES:
            axes.add(*_labels(*scale, side))
        axes.add(PointCloud(self.points, self.styles))
        for x, y in self.typical:
            self.draw_centers(axes, x, y)


def _along(start: Floats, stop: Floats) -> Floats:
    return start + np.outer(STEPS, stop - start)


def _grid(corners: Floats) -> Line:
    """From each side to the opposite one, or in a triangle to the one before."""
    count = len(corners)
    starts = np.vstack([_along(corners[k - 1], corners[k]) for k in range(count)])
    far = -1 if count == 3 else -2
    stops = np.vstack([_along(corners[k + far], corners[k + far - 1]) for k in range(count)])
    return segments(*starts.T, *stops.T, color=palette.grid_color(), width=0.8)


def _labels(name: str, start: Floats, stop: Floats, left: bool, side: float) -> list[Artist]:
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
            color=palette.MUTED,
            size=SMALLEST,
            shift=tuple(8 * outward),
            angle=angle,
        )
        for step, (x, y) in zip(STEPS, _along(start, stop), strict=True)
        if not inner or side * GAP * _UP > 32
    ]
    shift = tuple((22 if ticks else 9) * outward)
    return [*ticks, Label(across, up, name, shift=shift, angle=angle)]


def _link(rows: Placement, analyses: Analyses) -> PointLink:
    """Each row three times."""
    used = rows.prepared.rows
    x, y = np.hstack(list(piper_points(analyses.grouped()[used], GAP)))
    labels, shades = (np.tile(v, 3) for v in (rows.assignment.labels, shades_of(rows.assignment)))
    return PointLink(np.tile(used, 3), Points(x, y, labels, shades))


PIPER = Plot(
    Text("Piper diagram"),
    Text("The shares of the major ions in each sample, in the color of its cluster."),
    Piper,
    applies=lambda data: analyses_of(data.result) is not None,
    key="piper",
)

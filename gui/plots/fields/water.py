"""The Piper diagram of all water analyses, and the Stiff diagram of each cluster's typical one."""

import numpy as np
from msgspec.structs import replace

from engine.clustering.model import Placement
from engine.core.arrays import Floats
from engine.core.formats import format_number
from engine.core.messages import Text, tr
from engine.field import required
from engine.fields.water.analyses import Analyses, analyses_of, piper_points
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Artist, Label, Line, segments
from gui.plots.drawing.fonts import SMALLEST, text_width
from gui.plots.drawing.links import PointLink
from gui.plots.drawing.point_cloud import PointCloud, Points, shades_of
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption
from gui.plots.result.points import PointFigure

GAP = 0.24  # between the triangles, whose sides are 1 long
TICKS = np.array([0.2, 0.4, 0.6, 0.8])
HEIGHT = np.sqrt(0.75)  # of a triangle
# Clockwise: Ca, Mg and Na; HCO3, SO4 and Cl; and the diamond from its left corner.
CATIONS = np.array([(0, 0), (0.5, HEIGHT), (1, 0)])
ANIONS = CATIONS + np.array([1 + GAP, 0])
DIAMOND = np.array([(-0.5, 0), (0, HEIGHT), (0.5, 0), (0, -HEIGHT)])
DIAMOND += (1 + GAP / 2, HEIGHT * (1 + GAP))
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
MOST_PANELS = 20
# Around a Stiff diagram, down the cations on the left and up the anions on the right: each
# corner's ions, its column in `Analyses.grouped`, its side and its height.
IONS = ("Na⁺ + K⁺", "Ca²⁺", "Mg²⁺", "SO₄²⁻", "HCO₃⁻", "Cl⁻")
GROUPS, SIDES, LEVELS = [2, 0, 1, 4, 3, 5], np.repeat([-1, 1], 3), np.array([2, 1, 0, 0, 1, 2])
RING = [0, 1, 2, 3, 4, 5, 0]  # the corners of the closed polygon


class Piper(PointFigure):
    """Each analysis as three points: in a triangle of cations, one of anions, and a diamond."""

    height_per_width = 0.95

    def __init__(self, data: PlotData, _: Options) -> None:
        placements = filter(None, (data.result, data.prediction))
        super().__init__(data, [_link(p, found) for p in placements if (found := analyses_of(p))])
        typical = required(analyses_of(data.result)).typical(data.result.counted_rows)
        self.types = typical.types
        self.typical = piper_points(typical.grouped(), GAP)  # the three points × x, y × clusters
        self.x = Axis("", -0.04, 2.04 + GAP, hidden=True)
        self.y = Axis("", -0.2, DIAMOND[1, 1] + 0.03, hidden=True)

    def draw(self, surface: Surface) -> None:
        if lacking := np.count_nonzero(np.isnan(self.points.x)) // 3:  # a row has three points
            surface.caption(tr("Without all major ions: {count:row|rows}.", count=int(lacking)))
        surface.hint(tr("Percent of meq/L. A numbered diamond is a cluster's typical analysis."))
        entries = self.legend_entries()
        for k, kind in enumerate(self.types):
            if kind and kind not in entries[k].name:
                name = tr("{name} ({type})", name=entries[k].name, type=kind)
                entries[k] = replace(entries[k], name=name)
        surface.legend(entries)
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
    return start + np.outer(TICKS, stop - start)


def _grid(corners: Floats) -> Line:
    """Grid lines from each side to the opposite one, or in a triangle to the one before."""
    count = len(corners)
    starts = np.vstack([_along(corners[k - 1], corners[k]) for k in range(count)])
    far = -1 if count == 3 else -2
    stops = np.vstack([_along(corners[k + far], corners[k + far - 1]) for k in range(count)])
    return segments(*starts.T, *stops.T, color=palette.grid_color(), width=0.8)


def _labels(name: str, start: Floats, stop: Floats, left: bool, side: float) -> list[Artist]:
    """A scale's name, and its ticks unless it faces a gap that is too narrow for them."""
    (dx, dy), (across, up) = stop - start, (start + stop) / 2
    outward = np.array([-dy, -dx]) * (1 if left else -1)  # in pixels, which run downward
    angle = float(np.degrees(np.arctan(-dy / dx)))
    name_label = Label(across, up, name, shift=tuple(9 * outward), angle=angle)
    if dy < 0 and side * GAP * HEIGHT <= 32:  # pixels, for two rows of ticks
        return [name_label]
    style = replace(name_label, color=palette.MUTED, size=SMALLEST, shift=tuple(8 * outward))
    places = zip(TICKS, _along(start, stop), strict=True)
    ticks = [replace(style, x=x, y=y, text=f"{100 * tick:.0f}") for tick, (x, y) in places]
    return [*ticks, replace(name_label, shift=tuple(22 * outward))]


def _link(rows: Placement, analyses: Analyses) -> PointLink:
    used = rows.prepared.rows
    x, y = np.hstack(list(piper_points(analyses.grouped()[used], GAP)))
    labels, shades = (np.tile(v, 3) for v in (rows.assignment.labels, shades_of(rows.assignment)))
    return PointLink(np.tile(used, 3), Points(x, y, labels, shades))


class Stiff(Figure):
    """A polygon for each cluster, with its typical cations to the left and anions to the right."""

    def __init__(self, data: PlotData, options: Options) -> None:
        typical = required(analyses_of(data.result)).typical(data.result.counted_rows)
        self.styles, self.types, self.each_scaled = (
            data.result.styles,
            typical.types,
            options["own"],
        )
        self.meq = np.nan_to_num(typical.grouped()[:MOST_PANELS, GROUPS])  # clusters × IONS

    def height(self, width: float) -> float:
        return min(50 + 140 * -(-len(self.meq) // 2), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        if (count := len(self.meq)) < len(self.styles):
            surface.caption(tr("Only the first {count} clusters are shown.", count=count))
        columns = 1 if count < 3 and surface.free.height() > 300 else 2 + count // 11
        surface.limit_height(40 + 180 * -(-count // columns))
        surface.shared_x_title(tr("meq/L (cations to the left, anions to the right)"))
        names_share = 2 * text_width(IONS[0]) / (surface.free.width() / columns)  # of the width
        y, grid = Axis("", -0.4, 2.4, hidden=True), []
        for k, meq in enumerate(self.meq):
            name, color = self.cluster_names[k], self.styles[k].color
            largest = float((meq if self.each_scaled else self.meq).max()) or 1
            edge = largest / max(1 - 1.1 * names_share, 0.3)
            tick = largest - largest % 10 ** np.floor(np.log10(largest))  # its first digit
            x = Axis("", -edge, edge, (f"{tick:g}", "0", f"{tick:g}"), (-tick, 0, tick))
            axes, fill = Axes(x, y, f"{name}\n{self.types[k] or '—'}"), palette.faded(color, 0.45)
            axes.add(Line((SIDES * meq)[RING], LEVELS[RING], color, 1.5, fill=fill))
            axes.add(segments(0, -0.4, 0, 2.2, color=palette.MUTED, width=0.8))
            for ion, side, level in zip(IONS, SIDES.tolist(), LEVELS.tolist(), strict=True):
                axes.add(Label(side * edge, level, ion, ((1 + side) / 2, 0.5)))
            values = (f"{ion}  {format_number(v)}" for ion, v in zip(IONS, meq, strict=True))
            axes.add_tooltip("\n".join([name, *values]), k)
            grid.append(axes)
        surface.subplots(grid, columns)


def _stiff_options(_: PlotData) -> list[PlotOption]:
    advice = tr("Shows the shape of dilute waters beside a saline one.")
    return [PlotOption("own", tr("A scale for each cluster"), advice)]


PIPER = Plot(
    Text("Piper diagram"),
    Text("The shares of the major ions in each sample, in the color of its cluster."),
    Piper,
    applies=lambda data: analyses_of(data.result),
    key="piper",
)
STIFF = Plot(
    Text("Stiff diagrams"),
    Text("Each cluster's typical analysis as a shape. The wider it is, the more saline the water."),
    Stiff,
    _stiff_options,
    lambda data: analyses_of(data.result),
    key="stiff",
)

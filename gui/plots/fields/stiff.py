"""Stiff's diagram of each cluster's typical analysis."""

import numpy as np

from engine.core.arrays import Floats
from engine.core.formats import format_number
from engine.core.messages import Text, tr
from engine.fields.water.analyses import analyses_of
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.look import SMALL, text_width
from gui.plots.drawing.marks import Label, Line, strokes
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Figure, Plot, PlotOption, Subject

MOST_PANELS = 20
# Round the outline: down the cations on the left, and up the anions on the right.
IONS = ("Na⁺ + K⁺", "Ca²⁺", "Mg²⁺", "SO₄²⁻", "HCO₃⁻", "Cl⁻")
GROUPS, SIDES, LEVELS = [2, 0, 1, 4, 3, 5], np.repeat([-1, 1], 3), np.array([2, 1, 0, 0, 1, 2])


class Stiff(Figure, kw_only=True):
    meq: Floats  # clusters × IONS
    types: tuple[str, ...]
    own_scales: bool

    def height(self, width: float) -> float:
        return min(50 + 140 * -(-len(self.meq) // 2), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        look, shown = surface.look, np.nan_to_num(self.meq)
        if len(shown) < len(self.styles):
            surface.caption(tr("Only the first {count} clusters are shown.", count=len(shown)))
        columns = 1 if len(shown) < 3 and surface.free.height() > 300 else 2 + len(shown) // 11
        surface.limit_height(40 + 180 * -(-len(shown) // columns))
        surface.axis_title(tr("meq/L (cations to the left, anions to the right)"))
        names = 2 * text_width(IONS[0], SMALL) / (surface.free.width() / columns)
        reaches = shown.max(1).tolist() if self.own_scales else [float(shown.max())] * len(shown)
        panels = [
            Axes(_scale(reach or 1, names), Scale("", -0.4, 2.4, hidden=True), f"{name}\n{kind}")
            for reach, name, kind in zip(reaches, self.names, self.types, strict=False)
        ]
        for cluster, chart in enumerate(surface.charts(panels, columns)):
            color, edge = self.styles[cluster].color, chart.axes.x.high
            x, y = (np.append(v, v[0]) for v in (SIDES * shown[cluster], LEVELS))
            chart.add(
                Line(x, y, color, 1.5, fill=look.faded(color, 0.45)),
                strokes(0, -0.4, 0, 2.2, color=look.muted, width=0.8),
            )
            for ion, side, level in zip(IONS, SIDES, LEVELS.tolist(), strict=True):
                chart.add(
                    Label(side * edge, level, ion, look.foreground, ((1 + side) / 2, 0.5), SMALL)
                )
            values = (
                f"{ion}  {format_number(v)}" for ion, v in zip(IONS, shown[cluster], strict=True)
            )
            chart.tell(-edge, -1, edge, 3, "\n".join([self.names[cluster], *values]), cluster)


def _scale(reach: float, names: float) -> Scale:
    """Counted outward from the middle. `names` is the share of the width that the ions' take."""
    edge = reach / max(1 - 1.1 * names, 0.3)
    decade = 10 ** np.floor(np.log10(reach))
    tick = decade * (reach // decade)
    return Scale("", -edge, edge, (f"{tick:g}", "0", f"{tick:g}"), (-tick, 0, tick))


def _options(_: Subject) -> list[PlotOption]:
    advice = tr("Shows the shape of dilute waters beside a saline one.")
    return [PlotOption("own", tr("A scale for each cluster"), advice)]


def _build(subject: Subject, chosen: Chosen) -> Stiff:
    result = subject.result
    analyses = analyses_of(result)
    assert analyses
    typical = analyses.typical(result.counted_rows)
    return Stiff(
        styles=result.styles,
        meq=typical.grouped()[:MOST_PANELS, GROUPS],
        types=tuple(kind or "—" for kind in typical.types),
        own_scales=chosen["own"],
    )


STIFF = Plot(
    Text("Stiff diagrams"),
    Text("Each cluster's typical analysis as a shape. The wider it is, the more saline the water."),
    _build,
    _options,
    lambda subject: analyses_of(subject.result) is not None,
    key="stiff",
)

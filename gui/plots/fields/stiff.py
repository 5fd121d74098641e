"""Stiff's diagram of each cluster's typical analysis."""

import numpy as np

from engine.core.arrays import Floats
from engine.core.formats import format_number
from engine.core.messages import Text, tr
from engine.fields.water.analyses import analyses_of
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Label, Line, segments
from gui.plots.drawing.fonts import text_width
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption

MOST_PANELS = 20
# Round the outline: down the cations on the left, and up the anions on the right.
IONS = ("Na⁺ + K⁺", "Ca²⁺", "Mg²⁺", "SO₄²⁻", "HCO₃⁻", "Cl⁻")
GROUPS, SIDES, LEVELS = [2, 0, 1, 4, 3, 5], np.repeat([-1, 1], 3), np.array([2, 1, 0, 0, 1, 2])


class Stiff(Figure):
    meq: Floats  # clusters × IONS
    types: tuple[str, ...]
    own_scales: bool

    def height(self, width: float) -> float:
        return min(50 + 140 * -(-len(self.meq) // 2), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        shown = np.nan_to_num(self.meq)
        if len(shown) < len(self.styles):
            surface.caption(tr("Only the first {count} clusters are shown.", count=len(shown)))
        columns = 1 if len(shown) < 3 and surface.free.height() > 300 else 2 + len(shown) // 11
        surface.limit_height(40 + 180 * -(-len(shown) // columns))
        surface.shared_x_title(tr("meq/L (cations to the left, anions to the right)"))
        names = 2 * text_width(IONS[0]) / (surface.free.width() / columns)
        reaches = shown.max(1).tolist() if self.own_scales else [float(shown.max())] * len(shown)
        panels = [
            Axes(_scale(reach or 1, names), Axis("", -0.4, 2.4, hidden=True), f"{name}\n{kind}")
            for reach, name, kind in zip(reaches, self.cluster_names, self.types, strict=False)
        ]
        for cluster, axes in enumerate(surface.subplots(panels, columns)):
            color, edge = self.styles[cluster].color, axes.x.high
            x, y = (np.append(v, v[0]) for v in (SIDES * shown[cluster], LEVELS))
            axes.add(
                Line(x, y, color, 1.5, fill=palette.faded(color, 0.45)),
                segments(0, -0.4, 0, 2.2, color=palette.MUTED, width=0.8),
            )
            for ion, side, level in zip(IONS, SIDES, LEVELS.tolist(), strict=True):
                axes.add(Label(side * edge, level, ion, ((1 + side) / 2, 0.5)))
            values = (
                f"{ion}  {format_number(v)}" for ion, v in zip(IONS, shown[cluster], strict=True)
            )
            axes.add_tooltip("\n".join([self.cluster_names[cluster], *values]), cluster)


def _scale(reach: float, names: float) -> Axis:
    """Counted outward from the middle. `names` is the share of the width that the ions' take."""
    edge = reach / max(1 - 1.1 * names, 0.3)
    decade = 10 ** np.floor(np.log10(reach))
    tick = decade * (reach // decade)
    return Axis("", -edge, edge, (f"{tick:g}", "0", f"{tick:g}"), (-tick, 0, tick))


def _options(_: PlotData) -> list[PlotOption]:
    advice = tr("Shows the shape of dilute waters beside a saline one.")
    return [PlotOption("own", tr("A scale for each cluster"), advice)]


def _build(data: PlotData, options: Options) -> Stiff:
    result = data.result
    analyses = analyses_of(result)
    assert analyses
    typical = analyses.typical(result.counted_rows)
    return Stiff(
        styles=result.styles,
        meq=typical.grouped()[:MOST_PANELS, GROUPS],
        types=tuple(kind or "—" for kind in typical.types),
        own_scales=options["own"],
    )


STIFF = Plot(
    Text("Stiff diagrams"),
    Text("Each cluster's typical analysis as a shape. The wider it is, the more saline the water."),
    _build,
    _options,
    lambda data: analyses_of(data.result) is not None,
    key="stiff",
)

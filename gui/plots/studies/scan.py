"""The figure of the scan over the number of clusters."""

import numpy as np

from engine.analysis.indices import INDEX_GUIDE
from engine.core.arrays import Floats
from engine.core.formats import format_number
from engine.core.messages import tr
from engine.selection.scan import Scan
from gui.plots.drawing import Axes, Axis, LegendEntry, Surface, palette
from gui.plots.drawing.artists import Line, Markers, Rectangles
from gui.plots.figure import Figure

# The entropy is left out, since NCE is the same thing on a fixed scale.
SHOWN = (
    "objective", "silhouette", "fuzzy_silhouette", "partition_coefficient", "fpi", "nce",
    "xie_beni", "calinski_harabasz", "davies_bouldin",
)  # fmt: skip
ABBREVIATIONS = {"fpi": "FPI", "nce": "NCE"}


class ScanFigure(Figure):
    """A subplot for the objective and for each index. A click chooses a number of clusters."""

    height_per_width = 0.78

    def __init__(self, scan: Scan, current: int | None = None) -> None:
        """The `current` number of clusters gets a ring on screen."""
        self.recommended, self.current = scan.recommended, current
        self.counts = np.array([entry["clusters"] for entry in scan.entries], int)
        table = np.array([[e.get(key, np.nan) for e in scan.entries] for key in SHOWN], float)
        table[np.isinf(table)] = np.nan
        self.curves = {key: v for key, v in zip(SHOWN, table, strict=True) if np.isfinite(v).any()}

    def draw(self, surface: Surface) -> None:
        band, best = palette.faded(palette.ACCENT, 0.26), self.recommended
        ringed = (self.counts == self.current) & surface.on_screen
        entries = [LegendEntry(tr("Recommended"), band)] if best > 1 else []
        entries.append(LegendEntry(tr("Best by this index"), palette.ORANGE, "diamond"))
        if ringed.any():
            entries.append(LegendEntry(tr("Shown now"), None, "circle", palette.FOREGROUND))
        surface.legend(entries)
        surface.shared_x_title(tr("Number of clusters"))
        x = Axis.covering("", self.counts - 0.5, self.counts + 0.5, pad=0.02, integer=True)
        grid = []
        for key, values in self.curves.items():
            # Xie-Beni soars where centers come close, which would flatten the rest of its curve.
            log = key == "xie_beni" and 0 < 30 * np.nanmin(values) < np.nanmax(values)
            y = np.log10(values) if log else values
            title = _title(key, with_advice=surface.on_screen)
            grid.append(axes := Axes(x, Axis.covering("", y, pad=0.12, log=log), title))
            if best > 1:
                axes.add(Rectangles(best - 0.5, axes.y.low, best + 0.5, axes.y.high, band))
            self._draw_curve(axes, key, y)
            ring = self.counts[ringed], y[ringed]
            axes.add(Markers(*ring, None, "circle", 12, palette.FOREGROUND, 1.2))
        surface.subplots(grid, min(3, len(grid)))

    def _draw_curve(self, axes: Axes, key: str, y: Floats) -> None:
        counts, size = self.counts, 4.5 if len(self.counts) <= 16 else 2.5
        axes.add(Line(counts, y, palette.ACCENT, 1.4))
        axes.add(Markers(counts, y, palette.ACCENT, size=size))
        if guide := INDEX_GUIDE.get(key):
            best = np.nanargmax(y if guide.better == "higher" else -y)
            axes.add(Markers(counts[best], y[best], palette.ORANGE, "diamond", 7))
        edges = [axes.x.low, *(counts[1:] + counts[:-1]) / 2, axes.x.high]
        label = str(guide.label) if guide else tr("Objective")
        for k, (count, value) in enumerate(zip(counts.tolist(), self.curves[key], strict=True)):
            text = f"{tr('{count:cluster|clusters}', count=count)}\n{label}\n{format_number(value)}"
            axes.add_tooltip(text, count, x=(edges[k], edges[k + 1]))


def _title(key: str, with_advice: bool) -> str:
    name, advice = tr("Objective"), tr("look for a bend")
    if key in INDEX_GUIDE:
        name, advice = str(ABBREVIATIONS.get(key, INDEX_GUIDE[key].label)), which_is_better(key)
    return f"{name}\n{advice}" if with_advice else name


def which_is_better(index: str) -> str:
    higher = INDEX_GUIDE[index].better == "higher"
    return tr("higher is better") if higher else tr("lower is better")

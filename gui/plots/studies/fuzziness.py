"""The figure of the study that tries each number of clusters with each fuzzifier."""

import numpy as np

from engine.analysis.indices import INDEX_GUIDE
from engine.core.arrays import Floats
from engine.core.formats import format_number, typeset
from engine.core.messages import tr
from engine.studies.fuzziness import FuzzinessMap
from gui.plots.drawing import Axes, Axis, LegendEntry, Surface, palette
from gui.plots.drawing.artists import Rectangles
from gui.plots.figure import Figure
from gui.plots.studies.scan import which_is_better

DEFAULT_INDEX = "fuzzy_silhouette"


class FuzzinessFigure(Figure):
    """Heat maps of an index, and of the share of rows that change cluster. A click chooses c, m."""

    def __init__(self, study: FuzzinessMap, index: str = DEFAULT_INDEX) -> None:
        self.study, self.index = study, index

    def height(self, width: float) -> float:
        return min(190 + 40 * len(self.study.counts), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        study, guide = self.study, INDEX_GUIDE[self.index]
        entries = [LegendEntry(tr("Recommended"), None, "square", palette.FOREGROUND)]
        if study.collapsed.any():
            entries.append(LegendEntry(tr("Centers coincide"), palette.faded(palette.MUTED, 0.3)))
        surface.legend(entries)
        surface.shared_x_title(tr("Fuzzifier m"))
        x = Axis.categorical([f"{m:.3g}" for m in study.fuzzifiers])
        y = Axis.categorical([str(count) for count in study.counts], tr("Number of clusters"))
        advice = which_is_better(self.index)
        title = tr("{index} ({direction})", index=guide.label, direction=advice)
        above = Axes(x, y, title if surface.on_screen else str(guide.label))
        below = Axes(x, y, tr("Rows in another cluster than at m = {m:.3g}", m=study.recommended))
        surface.subplots([above, below], columns=1)
        values = study.indices[self.index]
        # Colors go by rank, so that one extreme cell does not bleach the others.
        scores = np.where(study.collapsed, np.nan, values if guide.better == "higher" else -values)
        ordered = np.sort(scores[valid := np.isfinite(scores)])
        ranks = valid * np.searchsorted(ordered, scores) / max(len(ordered) - 1, 1)
        self._draw_map(above, values, palette.shades(palette.ACCENT, 0.05 + 0.8 * ranks), False)
        strengths = 0.04 + 0.9 * np.sqrt(np.nan_to_num(study.changed))
        self._draw_map(below, study.changed, palette.shades(palette.ORANGE, strengths), True)

    def _draw_map(self, axes: Axes, values: Floats, colors: Floats, percent: bool) -> None:
        counts, fuzzifiers = self.study.counts, self.study.fuzzifiers
        colors[self.study.collapsed] = palette.shades(palette.MUTED, 0.3)

        def text(y: int, x: int) -> str:
            value = values[y, x]
            spec = ".2f" if abs(value) < 10 else ".0f" if value < 1e5 else ".0e"
            return typeset(format(value, ".0%" if percent else spec)) if np.isfinite(value) else "–"

        def tooltip(y: int, x: int) -> str:
            cell = tr("c = {count}, m = {m:g}", count=counts[y], m=fuzzifiers[x])
            return f"{cell}\n{f'{values[y, x]:.1%}' if percent else format_number(values[y, x])}"

        axes.heat_map(colors, text, tooltip, choice=lambda y, x: (counts[y], fuzzifiers[x]))
        if self.study.clusters in counts:
            x, y = fuzzifiers.index(self.study.recommended), counts.index(self.study.clusters)
            corners = x - 0.48, y - 0.46, x + 0.48, y + 0.46
            axes.add(Rectangles(*corners, None, palette.FOREGROUND, 1.8))

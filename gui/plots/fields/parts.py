"""Each row as a bar, divided into the parts of the sources that make it up."""

import numpy as np

from engine.core.arrays import Ints
from engine.core.messages import Text, tr
from engine.field import required
from engine.fields.mixtures.field import undetermined
from engine.fields.mixtures.listings import source_titles
from engine.fields.mixtures.sources import PURE, Parts, parts_of, sources_of
from engine.fields.mixtures.unmixing import POOR_FIT
from gui.plots.drawing import Axes, Axis, LegendEntry, Surface, palette
from gui.plots.drawing.artists import Label, Line, Rectangles
from gui.plots.drawing.fonts import SMALLEST
from gui.plots.drawing.links import BandLink
from gui.plots.figure import Figure, Options, Placeholder, Plot, PlotData, PlotOption

MOST_NAMED, MOST_BARS = 60, 400  # beyond the latter, a bar is the mean of neighboring rows
FURTHER_COLORS = ("#44475A", "#9AA0B4", "#6B4F3A", "#C2A98F")  # which no cluster has
LABELED_FROM = 8  # percent


class PartBars(Figure):
    """Stacked bars of some rows' parts, sorted by their main source."""

    def __init__(self, data: PlotData, parts: Parts, rows: Ints) -> None:
        result, new, shares = data.result, data.prediction, parts.shares[rows]
        rows = rows[np.lexsort((-shares.max(1), shares.argmax(1), parts.unexplained[rows]))]
        cuts = np.linspace(0, len(rows), min(len(rows), MOST_BARS) + 1).round().astype(int)
        # A row that is not explained counts wholly as one further source.
        shares = np.c_[parts.shares * ~parts.unexplained[:, None], parts.unexplained][rows]
        means = 100 * np.add.reduceat(shares, cuts[:-1]) / np.diff(cuts)[:, None]
        self.percents, self.unexplained, self.edges = means[:, :-1], means[:, -1], cuts - 0.5
        self.styles, self.sources = result.styles, source_titles(result)
        self.used = required(sources_of(result)).places  # a cluster that is a mixture is no source
        self.links = [] if new else [BandLink(rows, np.arange(len(rows)) - 0.5)]
        named = rows.tolist() if len(rows) <= MOST_NAMED else []
        self.samples = tuple(str((new or result).table.distinct_name(row)) for row in named)
        self.caption = Text(
            "{rows}: {mixed:,} of {count:,} are mixtures. The median misfit is {misfit:.0%}.",
            rows=Text("New rows") if new else Text("All rows"),
            mixed=int(parts.mixed.sum()),
            count=int(np.isfinite(parts.misfit).sum()),
            misfit=float(np.nanmedian(parts.misfit)),
        )

    def height(self, width: float) -> float:
        return min(110 + 13 * len(self.samples), 1.25 * width) if self.samples else 0.6 * width

    def draw(self, surface: Surface) -> None:
        rows = self.edges[-1] + 0.5
        colors = [*(style.color for style in self.styles), *FURTHER_COLORS * len(self.sources)]
        colors = palette.grays(len(self.sources), 70, 225) if palette.is_monochrome() else colors
        entries = [LegendEntry(self.sources[k], colors[k]) for k in self.used]
        if self.unexplained.any():
            name = tr("Not explained (misfit above {limit:.0%})", limit=POOR_FIT)
            entries.append(LegendEntry(name, palette.grid_color()))
        surface.caption(str(self.caption))
        surface.legend(entries)
        surface.limit_height(70 + 30 * rows)
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        y = Axis(tr("Rows, by main source"), -0.5, rows - 0.5, integer=True, inverted=True)
        if self.samples:
            y = Axis("", -0.5, rows - 0.5, self.samples, inverted=True)
        axes = surface.subplot(Axes(Axis(tr("Part (%)"), 0, 100), y))
        widths, pitch = np.c_[self.percents, self.unexplained].T, axes.rect.height() / rows
        colors = [*colors[: len(self.sources)], palette.grid_color()]
        for color, end, width in zip(colors, widths.cumsum(0), widths, strict=True):
            if self.samples:
                axes.add(Rectangles(end - width, middles - 0.42, end, middles + 0.42, color))
            else:
                outline = np.append(end.repeat(2), (end - width).repeat(2)[::-1])
                levels = self.edges.repeat(2)[1:-1]
                axes.add(Line(outline, np.append(levels, levels[::-1]), None, fill=color))
            labeled = (width >= LABELED_FROM) & (self.unexplained == 0) & (pitch > SMALLEST + 2)
            for bar in np.flatnonzero(labeled):
                x, ink = end[bar] - width[bar] / 2, palette.readable_on(color)
                axes.add(Label(x, middles[bar], f"{width[bar]:.0f}", size=SMALLEST, color=ink))


def _options(data: PlotData) -> list[PlotOption]:
    advice = tr("The rows with less than {pure:.0%} of any one source.", pure=PURE)
    return [PlotOption("mixed", tr("Only the mixtures"), advice)]


def _build(data: PlotData, options: Options) -> Figure:
    """The bars of the new rows, if there are any, or else of the result's rows."""
    result, new = data.result, data.prediction
    if notice := undetermined(result):
        why, fix = notice.message, notice.fix
        return Placeholder(Text("{why} {advice}.", why=why, advice=fix.label) if fix else why)
    parts = required(parts_of(new or result, data.progress))
    rows = np.flatnonzero(parts.mixed if options["mixed"] else np.isfinite(parts.misfit))
    rows = rows if new else rows[data.shown(rows)]
    return PartBars(data, parts, rows) if len(rows) else Placeholder(Text("No row is a mixture."))


def _applies(data: PlotData) -> bool:
    """Whether there are parts, or else concentrations, for which the plot says why not."""
    sources = sources_of(data.result)
    return bool(sources and (sources.amounts.stated or not sources.obstacle))


PARTS = Plot(
    Text("Parts of the mixtures"),
    Text("How much of each type a row holds. Amounts mix in proportion, which memberships do not."),
    _build,
    _options,
    _applies,
    key="parts",
)

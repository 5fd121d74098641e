"""The plot of a categorical column: the share of each of its values in each cluster."""

import numpy as np

from engine.analysis.categories import CrossTable
from engine.core.formats import format_number
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, LegendEntry, Surface, palette
from gui.plots.drawing.artists import Label, Rectangles
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption

# Paul Tol's light colors, which no cluster has, and on which black text can be read.
FILLS = ("#77AADD", "#EE8866", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#BBCC33", "#AAAA00")
LABELED_FROM = 7  # percent


class Shares(Figure):
    """A stacked bar for each cluster, and one for all rows."""

    def __init__(self, data: PlotData, options: Options) -> None:
        table = next(t for t in data.result.categories if t.column.name == options["category"])
        percents, values = 100 * np.nan_to_num(np.c_[table.shares, table.overall]).T, table.values
        if len(values) > (most := len(FILLS)) + 1:
            percents = np.c_[percents[:, :most], percents[:, most:].sum(1)]
            values = (*values[:most], tr("({count:,} more)", count=len(values) - most))
        strength = format_number(table.cramers_v, "index") or "—"
        self.caption = tr("{name}: Cramér's V = {value}", name=table.column.title, value=strength)
        self.styles, self.values, self.percents = data.result.styles, values, percents

    def height(self, width: float) -> float:
        return 120 + 30 * len(self.percents)

    def draw(self, surface: Surface) -> None:
        fills, names = [*FILLS, palette.NO_CLUSTER.color], [*self.cluster_names, tr("All rows")]
        if palette.is_monochrome():
            fills = palette.grays(len(self.values), 120, 235)
        surface.caption(self.caption)
        surface.legend([LegendEntry(*pair) for pair in zip(self.values, fills, strict=False)])
        surface.limit_height(90 + 60 * len(names))
        x = Axis(tr("Share of the rows (%)"), 0, 100)
        axes, ends = surface.subplot(Axes(x, Axis.categorical(names))), self.percents.cumsum(1)
        for (y, k), width in np.ndenumerate(self.percents):
            start, end = ends[y, k] - width, ends[y, k]
            axes.add(Rectangles(start, y - 0.36, end, y + 0.36, fills[k], "#FFFFFF"))
            if width >= LABELED_FROM:
                axes.add(Label(end - width / 2, y, f"{width:.0f}", color="#000000"))
            text = f"{names[y]}\n{self.values[k]}: {width:.1f}%"
            axes.add_tooltip(text, x=(start, end), y=(y - 0.5, y + 0.5))


def strongest_first(data: PlotData) -> list[CrossTable]:
    """The categorical columns, by falling association with the clusters (Cramér's V)."""
    return sorted(data.result.categories, key=lambda table: -np.nan_to_num(table.cramers_v))


def _options(data: PlotData) -> list[PlotOption]:
    names = {table.column.title: table.column.name for table in strongest_first(data)}
    advice = tr("The category that is shown. Those that differ most between clusters come first.")
    return [PlotOption("category", tr("Category"), advice, next(iter(names.values())), names)]


SHARES = Plot(
    Text("Categories"),
    Text("How the values of a category are spread over the clusters."),
    Shares,
    _options,
    lambda data: data.result.categories,
    key="shares",
)

"""The histograms of the numeric columns."""

from itertools import pairwise

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.formats import format_number, one_line
from engine.core.messages import Text, tr
from engine.table.table import Column, Kind, Mark, Role
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Rectangles
from gui.plots.drawing.links import BinLink
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption, log_option, page_option


class Histogram:
    """The bins of one column, and two lines of `facts`: its range, and what is missing."""

    def __init__(self, column: Column, rows: Ints, log: bool, most_bins: int) -> None:
        values = column.measured[rows]
        marks = np.zeros(len(rows), int) if column.marks is None else column.marks[rows]
        values[marks == Mark.ZERO] = 0
        present = ~np.isnan(values)
        values, gaps = values[present], int(np.count_nonzero(~present & (marks == Mark.PLAIN)))
        missing = [tr("{count:gap|gaps}", count=gaps) if gaps else tr("no gaps")]
        if censored := len(rows) - gaps - len(values):
            missing.append(tr("{count:,} censored", count=censored))
        span = _span(float(values.min()), float(values.max())) if len(values) else tr("no values")
        self.title, self.facts = column.title, (span, tr(", ").join(missing))
        self.is_feature, self.log = column.role == Role.FEATURE, log and bool((values > 0).all())
        values = np.log10(values) if self.log else values
        self.edges = _bin_edges(values, most_bins)
        self.bins = np.full(len(rows), -1, np.int8)  # of each row; −1 for a gap
        self.bins[present] = np.searchsorted(self.edges[1:-1], values, "right")
        self.counts = np.bincount(self.bins[present], minlength=len(self.edges) - 1)


class Histograms(Figure):
    """A subplot for each column, titled with its range and its gaps."""

    def __init__(self, data: PlotData, options: Options) -> None:
        rows = np.arange(len(data.table)) if data.visible is None else data.visible
        columns, page = _columns(data), options["page"]
        most_bins = 60 if len(page) == 1 else 24
        self.histograms = [Histogram(columns[k], rows, options["log"], most_bins) for k in page]
        self.links = [BinLink(rows, h.bins, h.edges) for h in self.histograms]

    def draw(self, surface: Surface) -> None:
        if not all(histogram.is_feature for histogram in self.histograms):
            surface.hint(tr("Gray columns are not features."))
        alone, grid = len(self.histograms) == 1, []
        for h in self.histograms:
            x = Axis.covering(h.title if alone else "", h.edges, pad=0.02, log=h.log)
            y = Axis(tr("Rows") if alone else "", 0, 1.05 * h.counts.max(initial=1), integer=True)
            grid.append(Axes(x, y, "\n".join([one_line(h.title), *h.facts])))
        for axes, h in zip(surface.subplots(grid), self.histograms, strict=True):
            color = (palette.ACCENT, 0.75) if h.is_feature else (palette.MUTED, 0.5)
            bars = h.edges[:-1], 0, h.edges[1:], h.counts
            axes.add(Rectangles(*bars, palette.faded(*color), palette.BACKGROUND, 0.5))
            for ends, count in zip(pairwise(h.edges), h.counts.tolist(), strict=True):
                span = _span(*(10 ** np.array(ends) if h.log else ends))
                axes.add_tooltip(tr("{span}: {count:row|rows}", span=span, count=count), x=ends)


def _bin_edges(values: Floats, most_bins: int) -> Floats:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 0)
    n_bins = int(np.clip(1.5 * np.sqrt(len(values)), 6, most_bins))
    if high - low <= 1e-12 * abs(high):
        return low + np.array([-0.5, 0.5]) * max(0.1 * abs(low), 1)
    if high - low < 1e6 and abs(high) < 1e12 and not (values % 1).any():
        # Whole numbers get bins of a whole width, so that all bins can hold as many.
        width = np.ceil((high - low + 1) / n_bins)
        return low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1)
    return np.linspace(low, high, n_bins + 1)


def _span(low: float, high: float) -> str:
    return tr("{first} to {last}", first=format_number(low), last=format_number(high))


def _columns(data: PlotData) -> list[Column]:
    """The numeric columns, with the features first."""
    columns = [c for c in data.table.columns if c.kind == Kind.NUMBER and c.role != Role.ID]
    return sorted(columns, key=lambda column: column.role != Role.FEATURE)


def _options(data: PlotData) -> list[PlotOption]:
    return [page_option([column.title for column in _columns(data)], 9, singly=True), log_option()]


HISTOGRAMS = Plot(
    Text("Histograms"),
    Text("How each column's values are spread, with its range and its gaps."),
    Histograms,
    _options,
    _columns,
)

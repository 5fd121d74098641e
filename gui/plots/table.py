"""The plots of the table itself, which need no result: histograms, scaling and correlations."""

from itertools import pairwise

import numpy as np

from engine.clustering.styles import PALETTE
from engine.core.arrays import Floats, Ints, sample_indices
from engine.core.formats import format_number, one_line, typeset
from engine.core.messages import Text, tr
from engine.table.table import Column, Kind, Mark, Role
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Rectangles
from gui.plots.drawing.box_plot import BoxPlot
from gui.plots.drawing.links import BinLink, ParallelLink
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption, log_option, page_option

MOST_HISTOGRAMS, MOST_BOXES = 9, 32  # on a page
MOST_CORRELATED = 200  # on a page of the correlation map
MOST_VALUES = 6_000_000  # for correlations; with more, the rows are subsampled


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
        columns, page = _numeric_columns(data), options["page"]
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


def _numeric_columns(data: PlotData) -> list[Column]:
    """The numeric columns, with the features first."""
    columns = [c for c in data.table.columns if c.kind == Kind.NUMBER and c.role != Role.ID]
    return sorted(columns, key=lambda column: column.role != Role.FEATURE)


def _histogram_options(data: PlotData) -> list[PlotOption]:
    titles = [column.title for column in _numeric_columns(data)]
    return [page_option(titles, MOST_HISTOGRAMS, singly=True), log_option()]


class ScalingBoxes(Figure):
    """Two subplots side by side, with a horizontal box for each feature."""

    def __init__(self, data: PlotData, options: Options) -> None:
        prepared, features = data.prepared, data.prepared_features(options["page"])
        pipeline, shown = prepared.pipeline, data.shown(prepared.rows)
        self.log = log = options["log"] and all((prepared.original(k) > 0).all() for k in features)
        self.reduced = pipeline.reduced  # to principal components, which have names of their own
        columns = range(min(len(pipeline.axes), MOST_BOXES)) if self.reduced else features
        titles = [feature.title for feature in pipeline.features]
        self.before = {titles[k]: BoxPlot.of(prepared.original(k)[shown], log) for k in features}
        self.after = {pipeline.axes[k]: BoxPlot.of(prepared.x[shown, k]) for k in columns}
        used, rows = np.arange(len(prepared.rows))[shown], prepared.rows[shown]

        def original(k: int, items: Ints | slice) -> Floats:
            values = prepared.original(features[k])[used[items]]
            return np.log10(values) if log else values

        self.links = [
            ParallelLink(rows, original, len(features)),
            ParallelLink(rows, lambda k, items: prepared.x[used[items], columns[k]], len(columns)),
        ]

    def draw(self, surface: Surface) -> None:
        before, after = self.before, self.after
        x = Axis.covering(tr("Original units"), *(b.extent for b in before.values()), log=self.log)
        left = Axes(x, Axis.categorical(list(before)), tr("Before scaling"))
        x = Axis.covering(tr("Prepared values"), *(b.extent for b in after.values()))
        names = list(after) if self.reduced else [""] * len(after)
        right = Axes(x, Axis.categorical(names), tr("After scaling"))
        surface.subplots([left, right], columns=2)
        for axes, boxes, color in ((left, before, PALETTE[0]), (right, after, PALETTE[2])):
            for k, (name, box) in enumerate(boxes.items()):
                axes.add(*box.artists(k, color, vertical=False, dot_size=3.5))
                axes.add_tooltip(box.tooltip(name), y=(k - 0.5, k + 0.5))


class Correlation(Figure):
    """A heat map of Pearson's r between every two features."""

    def __init__(self, data: PlotData, options: Options) -> None:
        prepared, features = data.prepared, data.prepared_features(options["page"])
        shown = np.arange(len(prepared.rows))[data.shown(prepared.rows)]
        rows = shown[sample_indices(len(shown), MOST_VALUES // len(features), 0)]
        self.subsample_size = len(rows) if len(rows) < len(shown) else None
        self.features = [prepared.pipeline.names[k] for k in features]
        self.values = np.full((len(features), len(features)), np.nan)  # for a constant feature
        if len(rows) > 1:
            with np.errstate(invalid="ignore", divide="ignore"):
                self.values[:] = np.corrcoef([prepared.original(k)[rows] for k in features])

    def height(self, width: float) -> float:
        return min(0.9 * width, 170 + 45 * len(self.features))

    def draw(self, surface: Surface) -> None:
        ramp, axis = palette.diverging(np.linspace(-1, 1, 101)), Axis.categorical(self.features)
        surface.color_bar(tr("Pearson correlation"), ramp, "−1", "+1")
        if self.subsample_size:
            surface.caption(tr("From a sample of {count:row|rows}.", count=self.subsample_size))
        colors = palette.diverging(np.nan_to_num(self.values))
        surface.subplot(Axes(axis, axis)).heat_map(colors, self._text, self._tooltip)

    def _text(self, y: int, x: int) -> str:
        return "" if np.isnan(self.values[y, x]) else typeset(f"{self.values[y, x]:z.2f}")

    def _tooltip(self, y: int, x: int) -> str:
        return f"{self.features[y]}\n{self.features[x]}\nr = {self._text(y, x)}"


HISTOGRAMS = Plot(
    Text("Histograms"),
    Text("How each column's values are spread, with its range and its gaps."),
    Histograms,
    _histogram_options,
    _numeric_columns,
)
SCALING = Plot(
    Text("Before and after scaling"),
    Text("A feature with a far wider box than the others would decide the clusters alone."),
    ScalingBoxes,
    lambda data: [page_option(data.feature_titles, MOST_BOXES), log_option()],
    lambda data: data.feature_titles,
)
CORRELATION = Plot(
    Text("Correlation map"),
    Text("Features that rise and fall together count twice in the clustering."),
    Correlation,
    lambda data: [page_option(data.feature_titles, MOST_CORRELATED)],
    lambda data: len(data.feature_titles) > 1,
    key="correlation",
)

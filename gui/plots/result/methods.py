"""The plots of how a method came to its result: dendrogram, feature weights and convergence."""

from collections import defaultdict

import numpy as np

from engine.clustering.methods.closure import CUT, classes_at, classes_of
from engine.core.arrays import Floats, Ints
from engine.core.formats import format_number
from engine.core.messages import Text, tr
from engine.presentation.tables.methods import chain_rows, has_chain
from gui.plots.drawing import Axes, Axis, Hotspot, Surface, fonts, palette
from gui.plots.drawing.artists import Artist, GuideLine, Label, Line, Markers, Rectangles, segments
from gui.plots.drawing.axes import Slider
from gui.plots.figure import Figure, Options, Plot, PlotData

MOST_NAMED = 60  # leaves of a dendrogram
MOST_BARS = 40  # of weights
MOST_MARKERS = 60  # on the curve of convergence


class Dendrogram(Figure):
    """A horizontal tree with a leaf for each row, and a line that cuts it and can be dragged."""

    def __init__(self, data: PlotData, _: Options) -> None:
        result, fit = data.result, data.result.model.fit
        self.styles, self.cut = result.styles, fit.learned["cut"]
        self.levels = fit.learned["levels"]  # at which each leaf merges with the next
        self.labels = np.argsort(result.model.order)[classes_of(fit)]
        self.leaves = tuple(map(result.table.row_name, chain_rows(result).tolist()))
        self.branches = _branches(self.levels, self.labels, self.cut)

    def height(self, width: float) -> float:
        return float(np.clip(15 * len(self.leaves) + 90, 0.4 * width, 0.9 * width))

    def draw(self, surface: Surface) -> None:
        count = len(self.leaves)
        surface.legend(self.cluster_legend())
        crowded = count > min(MOST_NAMED, surface.free.height() / fonts.NORMAL)
        y = Axis("", -0.5 - 0.07 * count, count - 0.5, self.leaves, hidden=crowded, inverted=True)
        x = Axis.covering(tr("Level λ"), self.levels, (self.cut, 1), pad=0.03)
        axes = surface.subplot(Axes(x, y))
        for cluster, ends in self.branches.items():
            color = palette.MUTED if cluster < 0 else self.styles[cluster].color
            axes.add(segments(*ends, color=color, width=1.5 if count < 300 else 0.7))

        def cut_line(cut: float, color: str) -> list[Artist]:
            side = float(cut > (x.low + x.high) / 2)  # the text turns toward the middle
            text, shift = self._cut_text(cut), (8 - 16 * side, 2)
            label = Label(cut, y.low, text, (side, 0), fonts.NORMAL, color, shift=shift, halo=True)
            return [GuideLine(color, x=cut), Markers(cut, y.low, color, "diamond", 11), label]

        axes.add(*cut_line(self.cut, palette.FOREGROUND))
        axes.find_hotspot = self._hotspot
        axes.slider = Slider(
            lambda at: cut_line(_level_at(at), palette.ACCENT),
            lambda at: {"clusters": None, CUT.name: _level_at(at)},
        )

    def _cut_text(self, cut: float) -> str:
        count = int(classes_at(self.levels, cut)[-1]) + 1
        return tr("λ = {cut}: {count:cluster|clusters}", cut=format_number(cut), count=count)

    def _hotspot(self, x: float, y: float) -> Hotspot:
        leaf = int(np.clip(round(y), 0, len(self.leaves) - 1))
        cluster = self.cluster_names[self.labels[leaf]]
        return Hotspot(f"{self.leaves[leaf]}\n{cluster}\n{self._cut_text(_level_at(x))}")


def _level_at(x: float) -> float:
    return round(min(max(x, 0), 1), 4)


def _branches(levels: Floats, labels: Ints, cut: float) -> dict[int, Floats]:
    """The x0, y0, x1 and y1 of the tree's segments, by cluster; −1 has those below the cut."""
    # A subtree is a run of leaves. Each end of a run knows the other, and the first has its root.
    other_end, ends = list(range(len(labels))), defaultdict(list)
    roots = {leaf: (1.0, float(leaf)) for leaf in other_end}
    for leaf in np.argsort(-levels, kind="stable").tolist():  # it merges with the next
        first, last, level = other_end[leaf], other_end[leaf + 1], levels[leaf]
        (x0, y0), (x1, y1) = roots.pop(first), roots.pop(leaf + 1)
        ends[labels[leaf] if x0 >= cut else -1].append((x0, y0, level, y0))
        ends[labels[leaf + 1] if x1 >= cut else -1].append((x1, y1, level, y1))
        ends[labels[leaf] if level >= cut else -1].append((level, y0, level, y1))
        roots[first], other_end[first], other_end[last] = (level, (y0 + y1) / 2), last, first
    return {cluster: np.transpose(ends[cluster]) for cluster in sorted(ends)}


class WeightBars(Figure):
    """A horizontal bar for each feature, from the largest weight down."""

    def __init__(self, data: PlotData, _: Options) -> None:
        assert data.result.feature_weights is not None
        weights, names = np.nan_to_num(data.result.feature_weights), data.result.model.pipeline.axes
        order = np.argsort(-weights, kind="stable")[:MOST_BARS]
        self.features, self.values = [names[k] for k in order], weights[order]
        self.total = len(names)

    def height(self, width: float) -> float:
        return 80 + 22 * len(self.features)

    def draw(self, surface: Surface) -> None:
        if (n := len(self.features)) < self.total:
            surface.caption(tr("The top {count} of {total} features.", count=n, total=self.total))
        surface.limit_height(70 + 44 * n)
        x = Axis(tr("Weight"), 0, 1.18 * float(self.values.max()) or 1)
        axes = surface.subplot(Axes(x, Axis.categorical(self.features)))
        for y, (name, value) in enumerate(zip(self.features, self.values, strict=True)):
            axes.add(Rectangles(0, y - 0.35, value, y + 0.35, palette.faded(palette.ACCENT, 0.8)))
            axes.add(Label(value, y, f"{value:.3f}", (0, 0.5), shift=(4, 0)))
            axes.add_tooltip(f"{name}\n{value:.4f}", y=(y - 0.5, y + 0.5))


class Convergence(Figure):
    """A curve of the objective at each iteration."""

    height_per_width = 0.42

    def __init__(self, data: PlotData, _: Options) -> None:
        self.history, self.converged = data.result.history, data.result.converged

    def draw(self, surface: Surface) -> None:
        n = len(self.history)
        if self.converged:
            surface.hint(tr("Converged after {count:iteration|iterations}.", count=n))
        else:
            surface.caption(tr("Not yet converged after {count:iteration|iterations}.", count=n))
        x = Axis.covering(tr("Iteration"), (0.6, n + 0.4), pad=0.01, integer=True)
        axes = surface.subplot(Axes(x, Axis.covering(tr("Objective"), self.history)))
        axes.add(Line(np.arange(n) + 1, self.history, palette.ACCENT, 1.8))
        if n <= MOST_MARKERS:
            axes.add(Markers(np.arange(n) + 1, self.history, palette.ACCENT, size=6))
        for step, value in enumerate(map(format_number, self.history), 1):
            text = tr("Iteration {step}: {value}", step=step, value=value)
            axes.add_tooltip(text, x=(step - 0.5, step + 0.5))


DENDROGRAM = Plot(
    Text("Dendrogram"),
    Text("Drag the dashed line, or click, to cut at another level λ."),
    Dendrogram,
    applies=lambda data: has_chain(data.result),
    key="dendrogram",
)
WEIGHTS = Plot(
    Text("Feature weights"),
    Text("How much each feature counts in the distance."),
    WeightBars,
    applies=lambda data: data.result.feature_weights is not None,
    key="weights",
)
CONVERGENCE = Plot(
    Text("Convergence"),
    Text("The objective should fall, and then level off."),
    Convergence,
    applies=lambda data: data.result.iterations > 0,
    key="convergence",
)

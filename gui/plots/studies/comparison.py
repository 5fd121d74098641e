"""The figure of the comparison of methods or scalings."""

import numpy as np
from msgspec.structs import replace

from engine.analysis.agreement import aligned_labelings
from engine.clustering.styles import default_style
from engine.core.formats import typeset
from engine.core.messages import tr
from engine.result import Result
from engine.studies.comparison import Comparison, Entry
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Label
from gui.plots.drawing.links import thinned
from gui.plots.drawing.point_cloud import PointCloud, Points
from gui.plots.figure import Figure

MOST_POINTS = 1500
SUBPLOT_HEIGHT = 185


class ComparisonFigure(Figure):
    """A small scatter plot of the same rows for each entry. A click chooses that entry."""

    def __init__(self, comparison: Comparison, result: Result) -> None:
        self.entries, self.points = comparison.entries, comparison.points
        self.columns = 2 if len(self.entries) == 4 else min(len(self.entries), 3)
        # A group of rows has one color in all entries: the one that it has in the result, if any.
        partitions = [entry.labels for entry in self.entries if entry.labels is not None]
        reference = [] if comparison.plotted is None else [result.labels[comparison.plotted]]
        matched = aligned_labelings([*reference, *partitions])[len(reference) :]
        styles = result.styles[: reference[0].max() + 1] if reference else ()
        count, taken = max((m.max() + 1 for m in matched), default=0), {s.color for s in styles}
        defaults = map(default_style, range(count + len(styles)))
        self.styles = (*styles, *sorted(defaults, key=lambda style: style.color in taken))[:count]
        self.labels = [None if entry.labels is None else matched.pop(0) for entry in self.entries]

    def height(self, width: float = 0) -> float:
        return 90 + SUBPLOT_HEIGHT * max(-(-len(self.entries) // self.columns), 1.3)

    def draw(self, surface: Surface) -> None:
        # A few far points would squeeze the others into a corner.
        low, high = np.quantile(self.points, (0.02, 0.98), axis=0)
        room = np.where(high > low, 1.5 * (high - low), np.inf)
        near = ((self.points >= low - room) & (self.points <= high + room)).all(1)
        if far := int(np.count_nonzero(~near)):
            surface.caption(tr("Outliers too far away to show: {count:row|rows}.", count=far))
        surface.hint(tr("The same rows in each, on the first two principal components."))
        unassigned = any(labels is not None and labels.min() < 0 for labels in self.labels)
        surface.legend([replace(entry, cluster=None) for entry in self.cluster_legend(unassigned)])
        surface.shared_x_title(tr("PC {number}", number=1))
        kept = thinned(np.flatnonzero(near), MOST_POINTS)
        across, up = self.points[kept].T
        x = Axis.covering("", across, pad=0.07)
        y, grid = Axis.covering(tr("PC {number}", number=2), up, pad=0.07), []
        for k, (entry, labels) in enumerate(zip(self.entries, self.labels, strict=True)):
            grid.append(axes := Axes(x, y.untitled if k % self.columns else y, _title(entry)))
            if labels is None:
                middle = (x.low + x.high) / 2, (y.low + y.high) / 2
                axes.add(Label(*middle, tr("No result"), color=palette.MUTED))
                axes.add_tooltip(f"{entry.title}\n{entry.failure}")
            else:
                points = Points.solid(across, up, labels[kept])
                axes.add(PointCloud(points, self.styles, largest=4.2 if len(kept) < 500 else 2.8))
                axes.add_tooltip(f"{entry.title}\n{tr('Click to use this one.')}", k)
        surface.subplots(grid, self.columns)


def _title(entry: Entry) -> str:
    facts = [" " if entry.labels is None else tr("{count:cluster|clusters}", count=entry.clusters)]
    if entry.labels is not None and entry.ari is not None:
        facts.append(typeset(f"ARI {entry.ari:z.2f}"))
    return f"{entry.title}\n{tr(', ').join(facts)}"

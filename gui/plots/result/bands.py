"""The base of the figures that give each row a horizontal band, sorted within its cluster."""

import numpy as np

from engine.core.arrays import Floats
from engine.core.messages import tr
from gui.plots.drawing import Axis
from gui.plots.drawing.links import BandLink
from gui.plots.figure import Figure, PlotData

MOST_BANDS = 500  # in one cluster; more rows than that are averaged


class BandFigure(Figure):
    """A figure with a block of bands for each cluster, and last for the rows in no cluster."""

    def __init__(self, data: PlotData, scores: Floats, values: Floats) -> None:
        """Sort the rows of `values` by falling score, without those whose score is NaN."""
        result = data.result
        shown = np.arange(len(scores))[data.shown(result.prepared.rows)]
        shown = shown[~np.isnan(scores[shown])]
        shown = shown[np.argsort(-scores[shown], kind="stable")]
        labels = result.assignment.labels[shown]
        gap = len(shown) * min(0.015, 0.15 / result.clusters)  # between clusters
        # For each cluster, the edges of its bands, at one unit a row, and their mean values.
        self.blocks: dict[int, tuple[Floats, Floats]] = {}
        tops, top = np.empty(len(shown)), 0.0
        for cluster in (*range(result.clusters), -1):
            if count := len(members := np.flatnonzero(labels == cluster)):
                cuts = np.linspace(0, count, min(count, MOST_BANDS) + 1).round().astype(int)
                means = np.add.reduceat(values[shown[members]], cuts[:-1]) / np.diff(cuts)[:, None]
                self.blocks[cluster], tops[members] = (top + cuts, means), top + np.arange(count)
                top += count + gap
        order = np.argsort(tops)
        self.styles = result.styles
        self.links = [BandLink(result.prepared.rows[shown[order]], tops[order])]
        names = tuple(str(cluster + 1 or "–") for cluster in self.blocks)
        middles = tuple((edges[0] + edges[-1]) / 2 for edges, _ in self.blocks.values())
        title, end = tr("Rows, by cluster"), top - gap or 1
        self.y = Axis(title, -0.005 * end, 1.005 * end, names, middles, inverted=True)

    def height(self, width: float) -> float:
        return max(0.52 * width, 90 + 14 * len(self.blocks))

"""What the plots that give each row a level band have in common."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.frozen import Frozen
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.links import BandLink
from gui.plots.drawing.look import NO_CLUSTER
from gui.plots.figure import Figure, Subject

MOST_STEPS = 500  # in one cluster; more rows than that are averaged


class ClusterBand(Frozen, eq=False):
    """One cluster's rows, highest score first."""

    cluster: int  # −1 for the rows in no cluster
    edges: Floats  # of the steps, one unit a row
    values: Floats  # steps × columns


class Banded(Figure, kw_only=True):
    blocks: tuple[ClusterBand, ...]

    def height(self, width: float) -> float:
        return max(0.52 * width, 90 + 14 * len(self.blocks))

    def color(self, block: ClusterBand) -> str:
        return (*self.styles, NO_CLUSTER)[block.cluster].color

    def row_scale(self, title: str) -> Scale:
        """With each cluster's number beside its rows."""
        end = self.blocks[-1].edges[-1] if self.blocks else 1
        names = tuple(str(b.cluster + 1) if b.cluster >= 0 else "–" for b in self.blocks)
        places = tuple((block.edges[0] + block.edges[-1]) / 2 for block in self.blocks)
        return Scale(title, -0.005 * end, 1.005 * end, names, places, downward=True)


def sorted_blocks(
    subject: Subject, scores: Floats, values: Floats
) -> tuple[tuple[ClusterBand, ...], BandLink]:
    """By cluster and falling score, without the rows whose score is NaN. All are of used rows."""
    result = subject.result
    shown = np.arange(len(scores))[subject.shown(result.prepared.rows)]
    shown = shown[~np.isnan(scores[shown])]
    shown = shown[np.argsort(-scores[shown], kind="stable")]
    labels = result.assignment.labels[shown]
    gap = len(shown) * min(0.015, 0.15 / result.clusters)
    blocks, top = [], 0.0
    order: list[Ints] = [shown[:0]]
    tops: list[Floats] = [np.empty(0)]
    for cluster in (*range(result.clusters), -1):
        own: Ints = shown[labels == cluster]
        if len(own):
            cuts = np.linspace(0, len(own), min(len(own), MOST_STEPS) + 1).round().astype(int)
            means = np.add.reduceat(values[own], cuts[:-1]) / np.diff(cuts)[:, None]
            blocks.append(ClusterBand(cluster, top + cuts, means))
            order.append(own)
            tops.append(top + np.arange(len(own)))
            top += len(own) + gap
    return tuple(blocks), BandLink(
        result.prepared.rows[np.concatenate(order)], np.concatenate(tops)
    )

"""The rows of each label in each cluster."""

import numpy as np

from engine.core.arrays import Ints
from engine.core.messages import Text, tr
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.links import CellLink
from gui.plots.drawing.look import NO_CLUSTER
from gui.plots.drawing.matrix import draw_matrix
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Figure, Plot, Subject

MOST_CLASSES = 200


class Confusion(Figure, kw_only=True):
    label: str
    classes: tuple[str, ...]
    counts: Ints  # classes × clusters, and one more column if some rows are in no cluster
    accuracy: float
    ari: float

    def height(self, width: float) -> float:
        return min(0.9 * width, 110 + 40 * len(self.classes))

    def draw(self, surface: Surface) -> None:
        look, width = surface.look, self.counts.shape[1]
        surface.caption(
            tr(
                "All rows: accuracy {accuracy:.1%}, ARI {ari:.3f}.",
                accuracy=self.accuracy,
                ari=self.ari,
            )
        )
        names, styles = [*self.names, tr("No cluster")][:width], (*self.styles, NO_CLUSTER)[:width]
        surface.limit_height(90 + 110 * len(self.classes))
        chart = surface.chart(
            Axes(
                self.cluster_scale(8, names[len(self.styles) :]),
                Scale.named(self.classes, self.label),
            )
        )
        shares = self.counts / self.counts.sum(1, keepdims=True).clip(1)
        strengths = np.where(shares > 0, 0.15 + 0.85 * shares, 0.04)
        colors = [look.shades(s.color, own) for s, own in zip(styles, strengths.T, strict=True)]

        def describe(line: int, column: int) -> str:
            count = tr("{count:row|rows}", count=int(self.counts[line, column]))
            return f"{self.classes[line]}\n{names[column]}\n{count} ({shares[line, column]:.0%})"

        draw_matrix(chart, look, np.stack(colors, 1), lambda *at: f"{self.counts[at]:,}", describe)


def _applies(subject: Subject) -> bool:
    agreement = subject.result.agreement
    return agreement is not None and len(agreement.classes) <= MOST_CLASSES


def _build(subject: Subject, _: Chosen) -> Confusion:
    result = subject.result
    agreement, column = result.agreement, result.table.label
    assert agreement and column
    shown, (categories, codes) = subject.shown(result.prepared.rows), column.categories
    rows, labels = result.prepared.rows[shown], result.assignment.labels[shown]
    line_of = {name: line for line, name in enumerate(agreement.classes)}
    lines = np.array([*(line_of.get(name, -1) for name in categories), -1])[codes[rows]]
    shape = len(agreement.classes), result.clusters + bool(agreement.unassigned.any())
    cells = (lines * shape[1] + labels % shape[1])[lines >= 0]
    return Confusion(
        styles=result.styles,
        links=(CellLink(rows[lines >= 0], cells, shape),),
        label=column.title,
        classes=agreement.classes,
        counts=np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape),
        accuracy=agreement.accuracy,
        ari=agreement.ari,
    )


CONFUSION = Plot(
    Text("Confusion matrix"),
    Text("How the clusters agree with the label column."),
    _build,
    applies=_applies,
)

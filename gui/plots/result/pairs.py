"""The scatter matrix: the rows against every pair of some features."""

from itertools import combinations

import numpy as np
from msgspec.structs import replace

from engine.core.arrays import Floats, sample_indices
from engine.core.formats import one_line
from engine.core.messages import Text, tr
from engine.preparation.prepared import Feature
from gui.plots.drawing.axis import Scale, logged
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.cloud import SHADES, Cloud, Points
from gui.plots.drawing.links import PointLink
from gui.plots.drawing.look import dashes
from gui.plots.drawing.marks import Line
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Figure, Plot, PlotOption, Subject, log_option, paged

MOST_FEATURES = 5
MOST_POINTS = 2000
BINS = 14


class ScatterMatrix(Figure, kw_only=True):
    scales: tuple[Scale, ...]
    panels: tuple[Points, ...]  # in the order of `combinations`
    counts: Floats  # features × clusters × bins
    sampled: bool

    def height(self, width: float) -> float:
        return 0.92 * width

    def draw(self, surface: Surface) -> None:
        look, scales = surface.look, self.scales
        surface.legend(self.cluster_keys(look, bool((self.panels[0].labels < 0).any())))
        surface.hint(tr("The diagonal shows each cluster's distribution."))
        if self.sampled:
            surface.caption(tr("From a sample of {count:row|rows}.", count=len(self.panels[0])))
        cells = {(y, x): Axes(scales[x], scales[y]) for x, y in combinations(range(len(scales)), 2)}
        for k, counts in enumerate(self.counts):
            cells[k, k] = Axes(scales[k], Scale("", 0, 1.1 * counts.max() or 1, hidden=True))
        charts, count = surface.lattice(cells), len(self.panels)
        dot = 4.5 if len(self.panels[0]) < 300 else 2.8
        for chart, points in zip(charts[:count], self.panels, strict=True):
            chart.add(Cloud(points, self.styles, look, largest=dot))
        for chart, scale, counts in zip(charts[count:], scales, self.counts, strict=True):
            edges = np.linspace(scale.low, scale.high, BINS + 1).repeat(2)
            for k, (style, own) in enumerate(zip(self.styles, counts, strict=True)):
                chart.add(Line(edges, np.pad(own.repeat(2), 1), style.color, 1.2, dashes(k)))


def _two_lines(feature: Feature) -> str:
    name = one_line(feature.name)
    return f"{name}\n({one_line(feature.unit)})" if feature.title != feature.name else name


def _options(subject: Subject) -> list[PlotOption]:
    titles = [feature.title for feature in subject.result.model.pipeline.features]
    return [paged(titles, MOST_FEATURES, subject.result.description.ranking), log_option()]


def _build(subject: Subject, chosen: Chosen) -> ScatterMatrix:
    result, prepared = subject.result, subject.result.prepared
    shown = np.arange(len(prepared.rows))[subject.shown(prepared.rows)]
    kept = shown[sample_indices(len(shown), MOST_POINTS, 0)]
    labels, lines, scales, counts = result.assignment.labels[kept], [], [], []
    for feature in chosen["page"]:
        values = prepared.original(feature)
        log = bool(chosen["log"] and values.min() > 0)
        lines.append(line := logged(values[kept]) if log else values[kept])
        scale = Scale.around(
            _two_lines(prepared.pipeline.features[feature]), line, pad=0.07, log=log
        )
        ends = scale.low, scale.high
        counts.append(
            [np.histogram(line[labels == k], BINS, ends)[0] for k in range(result.clusters)]
        )
        scales.append(scale)
    points = Points(lines[0], lines[0], labels, np.full(len(kept), SHADES - 1))
    panels = tuple(replace(points, x=x, y=y) for x, y in combinations(lines, 2))
    return ScatterMatrix(
        styles=result.styles,
        links=tuple(PointLink(prepared.rows[kept], panel) for panel in panels),
        scales=tuple(scales),
        panels=panels,
        counts=np.array(counts, float),
        sampled=len(kept) < len(shown),
    )


PAIRS = Plot(
    Text("Scatter matrix"),
    Text("The rows against every pair of some features."),
    _build,
    _options,
    lambda subject: len(subject.result.features) > 2,
)

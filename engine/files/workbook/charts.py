"""The overview's charts: the center profiles, the cluster sizes and a scatter of the rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.marker import DataPoint
from openpyxl.chart.series import Series, SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties

from ...analysis.projection import standardized
from ...clustering.styles import NO_CLUSTER_COLOR
from ...core.arrays import Floats, sample_indices
from ...core.messages import tr
from ...plugins import has_purpose
from ...result import NewRowsAsResult, Result
from .cells import storable
from .drawing import ChartData, lettering, marker, paint, styled
from .layout import chart_row
from .parts import Band

MOST_POINTS = 2000
FEWEST_POINTS = 20  # of each cluster, so that a small one is not lost in the sample
FEWEST_NEW_ROWS = 10  # for principal components of their own to mean anything
MOST_FEATURES = 250
MOST_MARKED = 30  # features whose points on a line get a marker
MOST_CLUSTERS = 250  # Excel draws 255 series
MOST_LABELED_BARS = 8
LONGEST_LABEL = 40
SIZES_WIDTH = 0.36  # beside the scatter, as a share of the sheet's width


def chart_rows(result: Result, data: ChartData) -> list[Band]:
    sizes, new = _sizes(result, data), isinstance(result, NewRowsAsResult)
    if result.clusters > MOST_CLUSTERS or (new and len(result.prepared.rows) < FEWEST_NEW_ROWS):
        return [chart_row((sizes, 0, 1))]
    pair = chart_row((sizes, 0, SIZES_WIDTH), (_scatter(result, data), SIZES_WIDTH, 1))
    if new or len(result.features) < 2:
        return [pair]
    return [chart_row((_profiles(result, data), 0, 1)), pair]


def _sizes(result: Result, data: ChartData) -> Any:
    names = [_label(style.name) or str(number) for number, style in enumerate(result.styles, 1)]
    bars = Series(tx=SeriesLabel(v=tr("Rows")), cat=data.labels(tr("Cluster"), names))
    bars.val = NumDataSource(data.numbers(tr("Rows"), result.sizes.tolist()))
    fills = [paint(style.color) for style in result.styles]
    bars.dPt = [DataPoint(k, invertIfNegative=False, spPr=fill) for k, fill in enumerate(fills)]
    hidden = ("showSerName", "showCatName", "showLegendKey", "showPercent", "showBubbleSize")
    shown = {"showVal": len(names) <= MOST_LABELED_BARS, **dict.fromkeys(hidden, False)}
    bars.spPr, bars.dLbls = fills[0], DataLabelList(txPr=lettering(), **shown)
    chart = styled(BarChart(gapWidth=60), [bars], tr("Cluster sizes"), tr("Cluster"), tr("Rows"))
    chart.y_axis.scaling.min = 0
    return chart


def _profiles(result: Result, data: ChartData) -> Any:
    shown = np.sort(result.description.ranking[:MOST_FEATURES]).tolist()
    scores = np.transpose([standardized(result, feature).centers for feature in shown]).tolist()
    features, lines = data.labels(tr("Feature"), [_label(result.features[j]) for j in shown]), []
    for name, values, style in zip(map(_label, result.names), scores, result.styles, strict=True):
        line = Series(tx=SeriesLabel(v=name), cat=features, smooth=False)
        line.val, line.spPr = NumDataSource(data.numbers(name, values)), paint(None, style.color, 2)
        line.marker = marker(style.marker if len(shown) <= MOST_MARKED else "none", 7, style.color)
        lines.append(line)
    title = tr("Center profiles")
    if len(shown) < len(result.features):
        title = tr("Center profiles, in the {count} features that differ most", count=len(shown))
    return styled(LineChart(), lines, title, "", tr("Standard deviations from the mean"))


def _scatter(result: Result, data: ChartData) -> Any:
    points, centers, titles = _plane(result)
    labels = result.assignment.labels
    if has_purpose(result.settings, "spatial"):  # spikes would squeeze the rest into a corner
        points, labels = points[~result.prepared.extreme], labels[~result.prepared.extreme]
    kinds = {k: (_label(result.names[k]), s.color, s.marker) for k, s in enumerate(result.styles)}
    kinds[-1] = tr("No cluster"), NO_CLUSTER_COLOR, "x"
    share, series, drawn = min(MOST_POINTS / len(labels), 1), [], [centers]
    size = 6 if len(labels) <= 200 else 4 if len(labels) <= 1000 else 3  # smaller as they crowd
    for label, (name, color, symbol) in kinds.items():
        if count := len(members := points[labels == label]):
            most = max(round(share * count), FEWEST_POINTS)
            drawn.append(members[sample_indices(count, most, 0)])
            series.append(_points(data, name, drawn[-1], marker(symbol, size, color)))
    if result.method.has_centers:
        series.append(_points(data, tr("Centers"), centers, marker("plus", 11, "#000000")))
    title = tr("Rows by cluster") if share == 1 else tr("A sample of the rows, by cluster")
    chart = styled(ScatterChart(scatterStyle="lineMarker"), series, title, *titles)
    for axis, values in zip((chart.x_axis, chart.y_axis), np.concatenate(drawn).T, strict=True):
        axis.scaling.min, axis.scaling.max, axis.majorUnit = _limits(values)
        axis.crosses = "min"
    return chart


def _points(data: ChartData, name: str, points: Floats, symbol: Any) -> Any:
    x, y = (data.numbers(name, values) for values in points.T.tolist())
    series = XYSeries(tx=SeriesLabel(v=name), xVal=AxDataSource(x), yVal=NumDataSource(y))
    series.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
    series.marker, series.smooth = symbol, False
    return series


def _plane(result: Result) -> tuple[Floats, Floats, Sequence[str]]:
    """Rows and centers in two dimensions, with the axes' titles."""
    prepared, centers = result.prepared, result.model.centers
    titles = [_label(feature.title) for feature in prepared.pipeline.features]
    if len(titles) == 2 and not prepared.pipeline.categories:
        return np.column_stack([prepared.original(0), prepared.original(1)]), centers, titles
    if len(titles) == 1 and not prepared.pipeline.categories:
        points = np.column_stack([prepared.original(0), result.assignment.memberships.max(1)])
        return points, np.c_[centers, np.ones(len(centers))], [*titles, tr("Top membership")]
    titles = [
        tr("Principal component {number} ({share:.0%})", number=number, share=share)
        for number, share in enumerate(result.projection.explained[:2].tolist(), 1)
    ]
    return result.projection.points[:, :2], result.projection.centers[:, :2], titles


def _label(text: str) -> str:
    """Fit a text for a chart: short, and without control characters."""
    text = "".join(c if c.isprintable() else " " for c in storable(text) or "")
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def _limits(values: Floats) -> tuple[float, float, float]:
    """A round start, end and step for an axis of up to 8 steps. Excel would often start from 0."""
    low, high = float(values.min()), float(values.max())
    span = max(high - low, 1e-12 * abs(high)) or 1.0
    power = 10.0 ** math.floor(math.log10(span / 6))
    step = next(factor * power for factor in (1, 2, 5, 10) if span / (factor * power) <= 8)
    return math.floor(low / step - 0.02) * step, math.ceil(high / step + 0.02) * step, step

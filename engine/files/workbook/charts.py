"""The overview's charts, and the hidden sheet of the numbers that they draw."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from ...analysis.projection import project
from ...analysis.standardized import standardized
from ...clustering.model import Placement
from ...clustering.styles import NO_CLUSTER_COLOR, Style, cluster_name
from ...core.arrays import Floats, sample_indices
from ...core.messages import tr
from ...plugins import has_trait
from ...result import Result
from .cells import listed_column, storable, storables
from .layout import Charts
from .parts import CHART_DATA, PLAIN, Band, Chart, ChartSeries, Span, Worksheet

MOST_POINTS = 2000
FEWEST_POINTS = 20  # of each cluster, so that a small one is not lost in the sample
FEWEST_NEW_ROWS = 10  # for principal components of their own to mean anything
MOST_FEATURES = 250
MOST_MARKED = 30  # features whose points on a line get a marker
MOST_CLUSTERS = 250  # Excel draws 255 series
LONGEST_LABEL = 40


class Drawing:
    """Describes charts, and gathers their numbers."""

    def __init__(self, placement: Placement, styles: Sequence[Style]) -> None:
        self._placement, self._styles = placement, styles
        self._names = [_label(cluster_name(k, style)) for k, style in enumerate(styles)]
        self._columns: list[list[Any]] = []

    def parts(self) -> list[Charts]:
        placement = self._placement
        few = not isinstance(placement, Result) and len(placement.prepared.rows) < FEWEST_NEW_ROWS
        if few or placement.clusters > MOST_CLUSTERS:
            return [Charts(((self._sizes(), 1),))]
        pair = Charts(((self._sizes(), 0.36), (self._scatter(), 0.64)))
        if isinstance(placement, Result) and len(placement.features) > 1:
            return [Charts(((self._profiles(placement), 1),)), pair]
        return [pair]

    def sheet(self) -> Worksheet:
        titles, *rows = zip_longest(*self._columns)
        parts = storables(titles)[:, None], map(listed_column, zip(*rows, strict=True))
        bands = tuple(Band(tuple(columns), (PLAIN,) * len(titles)) for columns in parts)
        return Worksheet(str(CHART_DATA), bands, (14,) * len(titles), hidden=True)

    def _add(self, title: str, cells: Iterable[Any]) -> Span:
        span = Span(len(self._columns), tuple(cells))
        self._columns.append([title, *span.cells])
        return span

    def _sizes(self) -> Chart:
        named = [s.name and name for s, name in zip(self._styles, self._names, strict=True)]
        x = self._add(tr("Cluster"), (name or str(k) for k, name in enumerate(named, 1)))
        y = self._add(tr("Rows"), self._placement.sizes.tolist())
        series = ChartSeries(tr("Rows"), x, y, tuple(style.color for style in self._styles))
        return Chart("bars", tr("Cluster sizes"), tr("Cluster"), tr("Rows"), (series,))

    def _profiles(self, result: Result) -> Chart:
        shown = np.sort(result.description.ranking[:MOST_FEATURES]).tolist()
        scores = np.transpose([standardized(result, feature).centers for feature in shown])
        x = self._add(tr("Feature"), (_label(result.features[j]) for j in shown))
        marked = len(shown) <= MOST_MARKED
        series = (
            ChartSeries(name, x, self._add(name, line), (style.color,), style.marker * marked, 7)
            for name, line, style in zip(self._names, scores.tolist(), self._styles, strict=True)
        )
        title = tr("Center profiles")
        if len(shown) < len(result.features):
            title = tr(
                "Center profiles, in the {count} features that differ most", count=len(shown)
            )
        return Chart("lines", title, "", tr("Standard deviations from the mean"), tuple(series))

    def _scatter(self) -> Chart:
        points, centers, (x_title, y_title) = self._plane()
        labels, prepared = self._placement.assignment.labels, self._placement.prepared
        # spikes would squeeze the rest into a corner
        if has_trait(self._placement.model.settings, "spatial"):
            points, labels = points[~prepared.extreme], labels[~prepared.extreme]
        groups = [
            (name, s.color, s.marker) for name, s in zip(self._names, self._styles, strict=True)
        ]
        groups.append((tr("No cluster"), NO_CLUSTER_COLOR, "x"))
        share, series, drawn = min(MOST_POINTS / len(labels), 1), [], [centers]
        size = 6 if len(labels) <= 200 else 4 if len(labels) <= 1000 else 3
        for label, (name, color, marker) in zip([*range(len(centers)), -1], groups, strict=True):
            own = points[labels == label]
            own = own[sample_indices(len(own), max(round(share * len(own)), FEWEST_POINTS), 0)]
            if len(own):
                series.append(self._points(name, own, color, marker, size))
                drawn.append(own)
        if self._placement.model.method.has_centers:
            series.append(self._points(tr("Centers"), centers, "#000000", "plus", 11))
        title = tr("Rows by cluster") if share == 1 else tr("A sample of the rows, by cluster")
        limits = tuple(map(_limits, np.concatenate(drawn).T))
        return Chart("points", title, x_title, y_title, tuple(series), limits)

    def _points(self, name: str, points: Floats, color: str, marker: str, size: int) -> ChartSeries:
        x, y = (self._add(name, line) for line in points.T.tolist())
        return ChartSeries(name, x, y, (color,), marker, size)

    def _plane(self) -> tuple[Floats, Floats, list[str]]:
        """Rows and centers in two dimensions, with the axes' titles."""
        placement = self._placement
        prepared, centers = placement.prepared, placement.model.centers
        titles = [_label(feature.title) for feature in prepared.pipeline.features]
        if len(titles) == 2 and not prepared.pipeline.categories:
            return np.column_stack([prepared.original(0), prepared.original(1)]), centers, titles
        if len(titles) == 1 and not prepared.pipeline.categories:
            top = placement.assignment.memberships.max(1)
            centers = np.column_stack([centers, np.ones(len(centers))])
            points = np.column_stack([prepared.original(0), top])
            return points, centers, [*titles, tr("Top membership")]
        plane = placement.projection if isinstance(placement, Result) else project(placement)
        titles = [
            tr("Principal component {number} ({share:.0%})", number=number, share=share)
            for number, share in enumerate(plane.explained[:2].tolist(), 1)
        ]
        return plane.points[:, :2], plane.centers[:, :2], titles


def _label(text: str) -> str:
    """A chart holds no control characters, and little text."""
    text = "".join(c if c.isprintable() else " " for c in storable(text) or "")
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def _limits(values: Floats) -> tuple[float, float, float]:
    """A round start, end and step for an axis. Excel's own would often start from zero."""
    low, high = float(values.min()), float(values.max())
    span = max(high - low, 1e-12 * abs(high)) or 1.0
    power = 10.0 ** math.floor(math.log10(span / 6))
    step = next(factor * power for factor in (1, 2, 5, 10) if span / (factor * power) <= 8)
    return math.floor(low / step - 0.02) * step, math.ceil(high / step + 0.02) * step, step

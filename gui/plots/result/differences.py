"""The plots of how the clusters differ: center profiles, box plots, and categories' shares."""

import numpy as np

from engine.analysis.categories import CrossTable
from engine.analysis.projection import FeatureProfile, standardized
from engine.core.arrays import Floats, Ints
from engine.core.formats import format_number, one_line, typeset
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, LegendEntry, Surface, palette
from gui.plots.drawing.artists import GuideLine, Label, Line, Markers, Rectangles, segments
from gui.plots.drawing.axis import log_positions
from gui.plots.drawing.box_plot import BoxPlot
from gui.plots.drawing.links import PICK_RADIUS, CellLink, ParallelLink, PointLink, thinned
from gui.plots.drawing.point_cloud import Points
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption, log_option, page_option

MOST_FEATURES = 30  # on a page of profiles
MOST_CURVES = 10  # more clusters than this are shown as a heat map
MOST_POINTS = 400  # selected or new rows that are drawn over the boxes
# Paul Tol's light colors, which no cluster has, and on which black text can be read.
FILLS = ("#77AADD", "#EE8866", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#BBCC33", "#AAAA00")
LABELED_FROM = 7  # percent


class Profiles(Figure):
    """The centers in parallel coordinates, with the features one below the other."""

    def __init__(self, data: PlotData, options: Options) -> None:
        result, page, self.original = data.result, list(options["page"]), options["original"]
        prepared, typical = result.prepared, result.summary.typical
        if self.original:
            profiles = [FeatureProfile(prepared.original(k), typical[:, k]) for k in page]
        else:
            profiles = [standardized(result, k) for k in page]
        self.styles, self.typical = result.styles, typical[:, page]  # the latter in original units
        self.features = [result.model.pipeline.features[k].title for k in page]
        self.centers = np.transpose([profile.centers for profile in profiles])  # as they are drawn
        self.as_heat_map = not self.original and result.clusters > MOST_CURVES
        shown = data.shown(prepared.rows)
        rows, by_feature = prepared.rows[shown], [profile.rows[shown] for profile in profiles]
        if self.as_heat_map:
            labels = result.assignment.labels[shown]
            self.links = [CellLink(rows, labels, (1, result.clusters), span=len(page))]
        else:
            n = len(page)
            self.links = [ParallelLink(rows, lambda k, items: by_feature[k][items], n, n > 1)]

    def height(self, width: float) -> float:
        return min(150 + 24 * len(self.features), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        title = tr("Original units") if self.original else tr("Standard deviations from the mean")
        if self.as_heat_map:
            self._draw_heat_map(surface, title)
            return
        y = np.arange(len(self.features))
        surface.legend(self.cluster_legend())
        surface.limit_height(90 + 90 * len(y))
        x = Axis.covering(title, self.centers, pad=0.08)
        axes = surface.subplot(Axes(x, Axis.categorical(self.features)))
        axes.add(segments(x.low, y, x.high, y, color=palette.grid_color()))
        if not self.original:
            axes.add(GuideLine(palette.MUTED, x=0))
        width, size = (1.1, 6) if self.centers.size > 120 else (1.8, 9)
        for k, style in enumerate(self.styles):
            dashes = k if palette.is_monochrome() else 0
            axes.add(Line(self.centers[k], y, style.color, width, dashes))
        for center, style in zip(self.centers, self.styles, strict=True):
            axes.add(Markers(center, y, style.color, style.marker, size, palette.BACKGROUND))
        dx = PICK_RADIUS * (x.high - x.low) / axes.rect.width()
        dy = PICK_RADIUS * len(y) / axes.rect.height()
        for k, feature in np.ndindex(self.centers.shape):
            at = float(self.centers[k, feature])
            spans = (at - dx, at + dx), (feature - dy, feature + dy)
            axes.add_tooltip(self._tooltip(feature, k), k, *spans)

    def _draw_heat_map(self, surface: Surface, title: str) -> None:
        most = max(round(float(np.abs(self.centers).max()), 1), 0.1)
        surface.color_bar(title, palette.diverging(np.linspace(-1, 1, 101)), f"−{most}", f"+{most}")
        surface.limit_height(60 + 50 * len(self.features))
        surface.subplot(Axes(self.cluster_axis(), Axis.categorical(self.features))).heat_map(
            palette.diverging((self.centers.T / most).clip(-1, 1)),
            text=lambda feature, cluster: typeset(f"{self.centers[cluster, feature]:z.1f}"),
            tooltip=self._tooltip,
            choice=lambda _, cluster: cluster,
        )

    def _tooltip(self, feature: int, cluster: int) -> str:
        value = format_number(self.typical[cluster, feature])
        return f"{self.cluster_names[cluster]}\n{self.features[feature]}\n{value}"


def _profile_options(data: PlotData) -> list[PlotOption]:
    titles = [feature.title for feature in data.result.model.pipeline.features]
    advice = tr("Shows the typical values unscaled. Best where all features have the same unit.")
    page = page_option(titles, MOST_FEATURES, data.result.description.ranking)
    return [page, PlotOption("original", tr("Original units"), advice)]


class ClusterBoxes(Figure):
    """A subplot for each feature, with a box for each cluster."""

    def __init__(self, data: PlotData, options: Options) -> None:
        result, new = data.result, data.prediction
        shown, columns = data.shown(result.prepared.rows), result.prepared.columns
        rows, labels = result.prepared.rows[shown], result.assignment.labels[shown]
        members = [np.flatnonzero(labels == cluster) for cluster in range(result.clusters)]
        self.features: list[tuple[Axis, list[BoxPlot]]] = []
        self.styles, self.links, self.new_rows, self.omitted = result.styles, [], [], ""
        for feature in options["page"]:
            values = result.counted_rows.values(columns[feature], rows)
            if result.field_fit:  # the spikes in zones would flatten the boxes
                values[result.unusual[rows]] = np.nan
            if np.isnan(values).any():
                spikes = tr("Spikes and gaps are not shown.")
                self.omitted = spikes if result.field_fit else tr("Gaps are not shown.")
            log = options["log"] and not (values <= 0).any()
            boxes = [BoxPlot.of(values[cluster], log) for cluster in members]
            points, extents = _points(labels, values, log), [box.extent for box in boxes]
            low, high = np.transpose([box.five_numbers[[0, -1]] for box in boxes])
            outliers = (labels >= 0) & ((points.y < low[labels]) | (points.y > high[labels]))
            self.links.append(PointLink(rows, points, outliers, MOST_POINTS))
            if new:
                kept = thinned(np.arange(len(new.prepared.rows)), MOST_POINTS)
                points = _points(new.assignment.labels, new.prepared.original(feature), log)
                self.new_rows.append(PointLink(new.prepared.rows[kept], points.subset(kept)))
                extents.append(points.y[kept])
            self.features.append((Axis.covering(columns[feature].title, *extents, log=log), boxes))

    def height(self, width: float) -> float:
        return min(170 + 150 * ((len(self.features) + 2) // 3), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        surface.legend(self.cluster_legend())
        if self.omitted:
            surface.caption(self.omitted)
        if alone := len(self.features) == 1:
            grid = [Axes(self.cluster_axis(most_names=6), self.features[0][0])]
        else:
            x = self.cluster_axis().untitled
            grid = [Axes(x, y.untitled, one_line(y.title)) for y, _ in self.features]
        surface.subplots(grid, columns=1 if len(self.styles) > 16 else None)
        for axes, (_, boxes) in zip(grid, self.features, strict=True):
            for k, (box, name) in enumerate(zip(boxes, self.cluster_names, strict=True)):
                axes.add(*box.artists(k, self.styles[k].color, True, 5 if alone else 3.5))
                axes.add_tooltip(box.tooltip(name), k, x=(k - 0.4, k + 0.4))


def _points(labels: Ints, values: Floats, log: bool) -> Points:
    return Points.solid(labels, log_positions(values) if log else values, labels)


def _box_options(data: PlotData) -> list[PlotOption]:
    result = data.result
    titles = [feature.title for feature in result.model.pipeline.features]
    size = 9 if result.clusters <= 8 else 4 if result.clusters <= 16 else 2
    return [page_option(titles, size, result.description.ranking, singly=True), log_option()]


class Shares(Figure):
    """A stacked bar for each cluster, and one for all rows."""

    def __init__(self, data: PlotData, options: Options) -> None:
        table = next(t for t in data.result.categories if t.column.name == options["category"])
        percents, values = 100 * np.nan_to_num(np.c_[table.shares, table.overall]).T, table.values
        if len(values) > (most := len(FILLS)) + 1:
            percents = np.c_[percents[:, :most], percents[:, most:].sum(1)]
            values = (*values[:most], tr("({count:,} more)", count=len(values) - most))
        strength = format_number(table.cramers_v, "index") or "—"
        self.caption = tr("{name}: Cramér's V = {value}", name=table.column.title, value=strength)
        self.styles, self.values, self.percents = data.result.styles, values, percents

    def height(self, width: float) -> float:
        return 120 + 30 * len(self.percents)

    def draw(self, surface: Surface) -> None:
        fills, names = [*FILLS, palette.NO_CLUSTER.color], [*self.cluster_names, tr("All rows")]
        if palette.is_monochrome():
            fills = palette.grays(len(self.values), 120, 235)
        surface.caption(self.caption)
        surface.legend([LegendEntry(*pair) for pair in zip(self.values, fills, strict=False)])
        surface.limit_height(90 + 60 * len(names))
        x = Axis(tr("Share of the rows (%)"), 0, 100)
        axes, ends = surface.subplot(Axes(x, Axis.categorical(names))), self.percents.cumsum(1)
        for (y, k), width in np.ndenumerate(self.percents):
            start, end = ends[y, k] - width, ends[y, k]
            axes.add(Rectangles(start, y - 0.36, end, y + 0.36, fills[k], "#FFFFFF"))
            if width >= LABELED_FROM:
                axes.add(Label(end - width / 2, y, f"{width:.0f}", color="#000000"))
            text = f"{names[y]}\n{self.values[k]}: {width:.1f}%"
            axes.add_tooltip(text, x=(start, end), y=(y - 0.5, y + 0.5))


def strongest_first(data: PlotData) -> list[CrossTable]:
    """The categorical columns, by falling association with the clusters (Cramér's V)."""
    return sorted(data.result.categories, key=lambda table: -np.nan_to_num(table.cramers_v))


def _share_options(data: PlotData) -> list[PlotOption]:
    names = {table.column.title: table.column.name for table in strongest_first(data)}
    advice = tr("The category that is shown. Those that differ most between clusters come first.")
    return [PlotOption("category", tr("Category"), advice, next(iter(names.values())), names)]


PROFILES = Plot(
    Text("Center profiles"),
    Text("In which features each cluster is high or low."),
    Profiles,
    _profile_options,
    lambda data: data.result.features,
    key="profiles",
)
CLUSTER_BOXES = Plot(
    Text("Box plots by cluster"),
    Text("Each feature's median, quartiles and outlying values in each cluster."),
    ClusterBoxes,
    _box_options,
    lambda data: data.result.features,
    key="boxes",
)
SHARES = Plot(
    Text("Categories"),
    Text("How the values of a category are spread over the clusters."),
    Shares,
    _share_options,
    lambda data: data.result.categories,
    key="shares",
)

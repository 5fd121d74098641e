"""The plots that list the features one below the other: the center profiles, and the weights."""

import numpy as np

from engine.analysis.standardized import FeatureProfile, standardized
from engine.core.formats import format_number, typeset
from engine.core.messages import Text, tr
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import GuideLine, Label, Line, Markers, Rectangles, segments
from gui.plots.drawing.links import PICK_RADIUS, CellLink, ParallelLink
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption, page_option

MOST_FEATURES = 30
MOST_CURVES = 10  # more clusters than this are shown as a heat map
MOST_BARS = 40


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


PROFILES = Plot(
    Text("Center profiles"),
    Text("In which features each cluster is high or low."),
    Profiles,
    _profile_options,
    lambda data: data.result.features,
    key="profiles",
)
WEIGHTS = Plot(
    Text("Feature weights"),
    Text("How much each feature counts in the distance."),
    WeightBars,
    applies=lambda data: data.result.feature_weights is not None,
    key="weights",
)

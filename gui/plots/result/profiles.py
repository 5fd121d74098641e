"""Each cluster's center across the features."""

import numpy as np

from engine.analysis.standardized import FeatureProfile, standardized
from engine.clustering.styles import cluster_name
from engine.core.arrays import Floats, Ints
from engine.core.formats import format_number, typeset
from engine.core.messages import Text, tr
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.links import ColumnLink, LevelLink, Link
from gui.plots.drawing.look import dashes
from gui.plots.drawing.marks import Dots, GuideLine, Line, strokes
from gui.plots.drawing.matrix import draw_matrix
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Figure, Plot, PlotOption, Subject, paged

MOST_FEATURES = 30
MOST_CURVES = 10  # more clusters than this are shown as a grid of colors


class Profiles(Figure, kw_only=True):
    features: tuple[str, ...]
    places: Floats  # clusters × features
    centers: Floats  # the typical values, in original units
    standardized: bool

    def height(self, width: float) -> float:
        return min(150 + 24 * len(self.features), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        if _as_grid(len(self.styles), self.standardized):
            self._draw_grid(surface)
        else:
            self._draw_curves(surface)

    def _text(self, feature: int, cluster: int) -> str:
        value = format_number(self.centers[cluster, feature])
        return f"{cluster_name(cluster, self.styles[cluster])}\n{self.features[feature]}\n{value}"

    def _draw_grid(self, surface: Surface) -> None:
        look, most = surface.look, max(round(float(np.abs(self.places).max()), 1), 0.1)
        ramp = look.diverging(np.linspace(-1, 1, 101))
        surface.color_bar(tr("Standard deviations from the mean"), ramp, f"−{most}", f"+{most}")
        surface.limit_height(60 + 50 * len(self.features))
        chart = surface.chart(Axes(self.cluster_scale(), Scale.named(self.features)))
        colors = look.diverging((self.places.T / most).clip(-1, 1))

        def value(feature: int, cluster: int) -> str:
            return typeset(f"{self.places[cluster, feature]:z.1f}")

        draw_matrix(chart, look, colors, value, self._text, lambda _, cluster: cluster)

    def _draw_curves(self, surface: Surface) -> None:
        look, lines = surface.look, np.arange(len(self.features))
        surface.legend(self.cluster_keys(look))
        title = (
            tr("Standard deviations from the mean") if self.standardized else tr("Original units")
        )
        x = Scale.around(title, self.places, pad=0.08)
        surface.limit_height(90 + 90 * len(lines))
        chart = surface.chart(Axes(x, Scale.named(self.features)))
        chart.add(strokes(x.low, lines, x.high, lines, color=look.grid))
        if self.standardized:
            chart.add(GuideLine(look.muted, x=0))
        crowded = self.places.size > 120
        for k, (style, places) in enumerate(zip(self.styles, self.places, strict=True)):
            chart.add(Line(places, lines, style.color, 1.1 if crowded else 1.8, dashes(k)))
        near = 7 * (x.high - x.low) / chart.rect.width(), 7 * len(lines) / chart.rect.height()
        for k, style in enumerate(self.styles):
            size = 6 if crowded else 9
            chart.add(Dots(self.places[k], lines, style.color, style.marker, size, look.background))
            for y, at in enumerate(self.places[k]):
                text = self._text(y, k)
                chart.tell(at - near[0], y - near[1], at + near[0], y + near[1], text, k)


def _as_grid(clusters: int, standardized: bool) -> bool:
    return standardized and clusters > MOST_CURVES


def _options(subject: Subject) -> list[PlotOption]:
    titles = [feature.title for feature in subject.result.model.pipeline.features]
    advice = tr("Shows the typical values unscaled. Best where all features have the same unit.")
    page = paged(titles, MOST_FEATURES, subject.result.description.ranking)
    return [page, PlotOption("original", tr("Original units"), advice)]


def _build(subject: Subject, chosen: Chosen) -> Profiles:
    result, page = subject.result, list(chosen["page"])
    prepared, pipeline = result.prepared, result.model.pipeline
    shown = subject.shown(prepared.rows)
    if chosen["original"]:
        profiles = [
            FeatureProfile(prepared.original(k), result.summary.typical[:, k]) for k in page
        ]
    else:
        profiles = [standardized(result, k) for k in page]
    lines = [profile.rows[shown] for profile in profiles]

    def values(k: int, entries: Ints | slice) -> Floats:
        return lines[k][entries]

    link: Link = LevelLink(prepared.rows[shown], values, len(page), joined=len(page) > 1)
    if _as_grid(result.clusters, not chosen["original"]):
        link = ColumnLink(link.rows, result.assignment.labels[shown], len(page))
    return Profiles(
        styles=result.styles,
        links=(link,),
        features=tuple(pipeline.features[k].title for k in page),
        places=np.transpose([profile.centers for profile in profiles]),
        centers=result.summary.typical[:, page],
        standardized=not chosen["original"],
    )


PROFILES = Plot(
    Text("Center profiles"),
    Text("In which features each cluster is high or low."),
    _build,
    _options,
    lambda subject: bool(subject.result.features),
    key="profiles",
)

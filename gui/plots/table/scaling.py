"""Box plots of the features, before and after scaling."""

import numpy as np

from engine.clustering.styles import PALETTE
from engine.core.arrays import Floats, Ints
from engine.core.messages import Text, tr
from gui.plots.drawing.axis import Scale, logged
from gui.plots.drawing.boxes import Quartiles, all_positive
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.links import LevelLink
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Figure, Plot, PlotOption, Subject, log_option, paged

MOST_FEATURES = 32


class ScalingBoxes(Figure):
    before: dict[str, Quartiles]
    after: dict[str, Quartiles]
    same_features: bool  # or else the prepared values are principal components

    def draw(self, surface: Surface) -> None:
        before, after = self.before, self.after
        log = any(box.log for box in before.values())
        x = Scale.around(tr("Original units"), *(box.extent for box in before.values()), log=log)
        scaled = Scale.around(tr("Prepared values"), *(box.extent for box in after.values()))
        names = [""] * len(after) if self.same_features else list(after)
        charts = surface.charts(
            [
                Axes(x, Scale.named(list(before)), tr("Before scaling")),
                Axes(scaled, Scale.named(names), tr("After scaling")),
            ],
            columns=2,
        )
        for chart, boxes, color in zip(charts, (before, after), PALETTE[:3:2], strict=True):
            for k, (name, box) in enumerate(boxes.items()):
                chart.add(*box.marks(k, color, surface.look, False, 3.5))
                chart.tell(chart.axes.x.low, k - 0.5, chart.axes.x.high, k + 0.5, box.text(name))


def _options(subject: Subject) -> list[PlotOption]:
    return [paged(subject.feature_titles, MOST_FEATURES), log_option()]


def _build(subject: Subject, chosen: Chosen) -> ScalingBoxes:
    prepared = subject.prepared
    pipeline, shown = prepared.pipeline, subject.shown(prepared.rows)
    features = subject.prepared_features(chosen["page"])
    log = chosen["log"] and all(all_positive(prepared.original(k)) for k in features)
    before = {
        pipeline.features[k].title: Quartiles.of(prepared.original(k)[shown], log) for k in features
    }
    axes = range(min(len(pipeline.axes), MOST_FEATURES)) if pipeline.reduced else features
    after = {pipeline.axes[k]: Quartiles.of(prepared.x[shown, k]) for k in axes}
    used = np.arange(len(prepared.rows))[shown]
    rows = prepared.rows[used]

    def original(k: int, entries: Ints | slice) -> Floats:
        values = prepared.original(features[k])[used[entries]]
        return logged(values) if log else values

    def scaled(k: int, entries: Ints | slice) -> Floats:
        return prepared.x[used[entries], axes[k]]

    links = LevelLink(rows, original, len(before)), LevelLink(rows, scaled, len(after))
    return ScalingBoxes(before, after, not pipeline.reduced, links=links)


SCALING = Plot(
    Text("Before and after scaling"),
    Text("A feature with a far wider box than the others would decide the clusters alone."),
    _build,
    _options,
    lambda subject: bool(subject.feature_titles),
)

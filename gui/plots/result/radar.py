"""Each cluster's center as a polygon, with a spoke for each feature."""

import numpy as np

from engine.analysis.profiles import standardized
from engine.core.arrays import Floats
from engine.core.formats import format_number, typeset
from engine.core.messages import Text, tr
from gui.plots.drawing.axis import Scale
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.look import SMALL, dashes, elided, text_width
from gui.plots.drawing.marks import Dots, Label, Line, strokes
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Figure, Plot, PlotOption, Subject, paged

MOST_SPOKES = 20
MOST_CLUSTERS = 10
MOST_RINGS = 6


class Radar(Figure, kw_only=True):
    features: tuple[str, ...]
    places: Floats  # clusters × features, in standard deviations from the mean
    centers: Floats  # the same, in original units

    def height(self, width: float) -> float:
        return 0.72 * width

    def draw(self, surface: Surface) -> None:
        look, rings = surface.look, self._rings()
        surface.legend(self.cluster_keys(look))
        surface.axis_title(tr("Standard deviations from the mean"))
        (free := surface.free).adjust(0, 0, 0, -10)
        room = min(max(text_width(name, SMALL) for name in self.features), 0.27 * free.width())
        radius = max(min(free.width() / 2 - room - 14, free.height() / 2 - 24), 20)  # in pixels
        x, y = (
            Scale("", -side / 2 / radius, side / 2 / radius, hidden=True)
            for side in (free.width() - 10, free.height() - 6)
        )
        chart = surface.chart(Axes(x, y, aspect=1))
        ways = 1j * np.exp(-2j * np.pi * np.arange(len(self.features)) / len(self.features))
        closed, grid = np.append(ways, ways[0]), look.faded(look.foreground, 0.2)

        def reach(values: Floats) -> Floats:
            return (values - rings[0]) / (rings[-1] - rings[0])

        chart.add(strokes(0, 0, ways.real, ways.imag, color=grid, width=0.8))
        for ring, size in zip(rings[1:], reach(rings[1:]), strict=True):
            ink = grid if ring else look.muted
            chart.add(Line(size * closed.real, size * closed.imag, ink, 0.8, not ring))
        for name, way in zip(self.features, ways, strict=True):
            anchor = 0.5 - np.clip(3 * way.real, -0.5, 0.5), 0.5 + way.imag**3 * 0.7
            shift, text = (7 * way.real, -5 * way.imag), elided(name, room, SMALL)
            chart.add(Label(way.real, way.imag, text, look.foreground, anchor, SMALL, shift=shift))
        for k, (style, name) in enumerate(zip(self.styles, self.names, strict=True)):
            corners = reach(self.places[k]) * ways
            outline, near = np.append(corners, corners[0]), 6 / radius
            chart.add(
                Line(outline.real, outline.imag, style.color, 1.7, dashes(k)),
                Dots(corners.real, corners.imag, style.color, style.marker, 7, look.background),
            )
            for at, feature, value in zip(corners, self.features, self.centers[k], strict=True):
                text = f"{name}\n{feature}\n{format_number(value)}"
                chart.tell(at.real - near, at.imag - near, at.real + near, at.imag + near, text, k)
        between = (ways[0] + ways[-1]) / 2
        for ring, at in zip(rings[1:], reach(rings[1:]) * between, strict=True):
            text = typeset(f"{ring:zg}")
            chart.add(
                Label(at.real, at.imag, text, look.muted, size=SMALL - 1, halo=look.background)
            )

    def _rings(self) -> Floats:
        """From the middle outward. No center lies in the middle."""
        low, high = min(self.places.min(), 0), max(self.places.max(), 0.1)
        steps = np.outer(10.0 ** np.arange(-1, 4), (1, 2, 5)).ravel()
        step = steps[np.argmax((high - low) / steps < MOST_RINGS - 1)]
        return step * np.arange(np.floor(low / step - 0.3), np.ceil(high / step) + 1)


def _options(subject: Subject) -> list[PlotOption]:
    titles = [feature.title for feature in subject.result.model.pipeline.features]
    return [paged(titles, MOST_SPOKES, subject.result.description.ranking)]


def _build(subject: Subject, chosen: Chosen) -> Radar:
    result, page = subject.result, list(chosen["page"])
    return Radar(
        styles=result.styles,
        features=tuple(result.model.pipeline.features[k].name for k in page),
        places=np.transpose([standardized(result, k).centers for k in page]),
        centers=result.centers[:, page],
    )


RADAR = Plot(
    Text("Radar chart"),
    Text("Each cluster's center, with a spoke for each feature."),
    _build,
    _options,
    lambda subject: len(subject.result.features) > 2 and subject.result.clusters <= MOST_CLUSTERS,
)

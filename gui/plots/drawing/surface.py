"""The surface that a figure draws on: its legend, its charts and its caption, at a known size."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsScene

from engine.core.arrays import Floats
from engine.core.formats import one_line
from engine.core.frozen import Frozen
from gui.plots.drawing.axis import PlotAxis
from gui.plots.drawing.chart import Axes, PlotArea, Spot
from gui.plots.drawing.look import SMALL, TYPE_SIZE, PlotColors, elided, font, printed, text_width
from gui.plots.drawing.marks import Boxes, Dots, Ink, Label, Picture, Viewport

MARGIN = 10
GAP = 9
KEY_HEIGHT = 17
TITLE_HEIGHT = 14
WRAPPED = Qt.TextFlag.TextWordWrap
# A picture has no hints. On a page, all notes go into the caption that the page gives it.
Destination = Literal["screen", "picture", "page"]


class LegendEntry(Frozen):
    """An entry of a legend."""

    name: str
    fill: str | None
    marker: str = "square"
    outline: str | None = None
    cluster: int | None = None  # whose rows a click selects


class TextBox(Frozen):
    text: str
    rect: QRectF
    color: str
    size: int
    alignment: Qt.AlignmentFlag

    def paint(self, painter: QPainter, frame: Viewport) -> None:
        painter.setPen(printed(self.color))
        painter.setFont(font(self.size))
        painter.drawText(self.rect, self.alignment | WRAPPED, self.text)


class Surface:
    """Legends and captions take their room first; `charts` then shares out what is left."""

    def __init__(
        self,
        scene: QGraphicsScene,
        width: float,
        height: float,
        look: PlotColors,
        destination: Destination = "screen",
    ) -> None:
        self.scene, self.look, self.rect = scene, look, QRectF(0, 0, width, height)
        self.free = self.rect.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN / 2)
        self.ink = Ink(Viewport.of_pixels(self.rect))
        self.drawn: list[PlotArea] = []
        self.keys: list[Spot] = []
        self.destination, self.notes = destination, list[str]()
        scene.addItem(self.ink)

    def message(self, text: str) -> None:
        middle = Qt.AlignmentFlag.AlignCenter
        self.ink.marks.append(TextBox(text, self.free, self.look.muted, TYPE_SIZE + 1, middle))

    @property
    def on_screen(self) -> bool:
        return self.destination == "screen"

    def hint(self, text: str) -> None:
        """A caption that only helps to read the figure."""
        if self.on_screen:
            self.caption(text)
        else:
            self.notes.insert(0, text)

    def caption(self, text: str) -> None:
        """Under the charts, and above any earlier caption."""
        self.notes.insert(0, text)
        if self.destination == "page":
            return
        text, left = one_line(text), Qt.AlignmentFlag.AlignLeft
        height = QFontMetricsF(font(SMALL)).boundingRect(self.free, left | WRAPPED, text).height()
        rect = QRectF(self.free.left(), self.free.bottom() - height, self.free.width(), height + 4)
        self.ink.marks.append(TextBox(text, rect, self.look.muted, SMALL, left))
        self.free.setBottom(rect.top() - 3)

    def axis_title(self, text: str) -> None:
        """One title for the horizontal axes of all charts."""
        x, y = self.free.center().x() + MARGIN, self.free.bottom()
        self.ink.marks.append(Label(x, y, text, self.look.foreground, (0.5, 1)))
        self.free.setBottom(y - TITLE_HEIGHT)

    def limit_height(self, height: float) -> None:
        self.free.setHeight(min(self.free.height(), height))

    def legend(self, keys: Sequence[LegendEntry]) -> None:
        """In columns across the top. Names are cut before it takes a quarter of the height."""
        most_lines = max(int(self.rect.height() / 4 / KEY_HEIGHT), 1)
        widths = [text_width(key.name, SMALL) + 26 for key in keys]
        if sum(widths) <= self.free.width():
            places = [(left, 0) for left in np.cumsum([0, *widths[:-1]])]
        else:
            usual = (
                max(widths)
                if len(keys) <= 10
                else np.clip(110, np.quantile(widths, 0.9), max(widths))
            )
            columns = max(int(self.free.width() / usual), math.ceil(len(keys) / most_lines))
            widths = [self.free.width() / columns] * len(keys)
            places = [(k % columns * widths[0], k // columns) for k in range(len(keys))]
        for key, width, (left, line) in zip(keys, widths, places, strict=True):
            area = QRectF(left, line * KEY_HEIGHT, width, KEY_HEIGHT)
            area.translate(self.free.left(), self.free.top() - 4)
            x, y, name = area.left(), area.center().y(), elided(key.name, width - 20, SMALL)
            self.ink.marks += [
                Dots(x + 6, y, key.fill, key.marker, 8.5, key.outline, 1.2),
                Label(x + 15, y, name, self.look.foreground, (0, 0.5), SMALL),
            ]
            self.keys.append(Spot(key.name, area, key.cluster))
        self.free.setTop(self.free.top() + (places[-1][1] + 1) * KEY_HEIGHT + 2)

    def color_bar(self, title: str, colors: Floats, low: str, high: str) -> None:
        """Across the top: a title, and a ramp of colors between the values at its ends."""
        ink, y = self.look.foreground, self.free.top() + 4
        title = elided(title, self.free.width() - 210, SMALL)
        left = self.free.left() + text_width(title, SMALL) + text_width(low, SMALL) + 18
        self.ink.marks += [
            Label(self.free.left(), y, title, ink, (0, 0.5), SMALL),
            Label(left - 5, y, low, ink, (1, 0.5), SMALL),
            Picture(colors[None], left, y - 5, left + 110, y + 5),
            Label(left + 115, y, high, ink, (0, 0.5), SMALL),
        ]
        self.free.setTop(self.free.top() + KEY_HEIGHT + 2)

    def chart(self, axes: Axes) -> PlotArea:
        return self.charts([axes])[0]

    def charts(self, wanted: Sequence[Axes], columns: int | None = None) -> list[PlotArea]:
        """A grid of charts whose axes line up."""
        columns = columns or self._columns(len(wanted))
        lines = math.ceil(len(wanted) / columns)
        width, height = self.free.width() / columns, self.free.height() / lines
        longest = min(0.33 * self.free.width(), 0.55 * width)
        lefts = [PlotAxis("left", axes.y, self.look, longest) for axes in wanted]
        bottoms = [PlotAxis("bottom", axes.x, self.look, min(0.3 * height, 130)) for axes in wanted]
        margins = [
            max(axis.thickness(0.8 * height) for axis in lefts[k::columns]) for k in range(columns)
        ]
        for axis in bottoms[::columns]:  # the first slanted name must not run off the surface
            margins[0] = max(margins[0], axis.reach_left(max(width - margins[0] - MARGIN, 20)))
        margins[0] += 8 * any(axes.zooms and not axes.y.hidden for axes in wanted)  # more digits
        length = max((self.free.width() - sum(margins)) / columns - MARGIN, 20)
        bottom = max(axis.thickness(length) for axis in bottoms) + 6 * (lines > 1)
        top = 6 + TITLE_HEIGHT * max(len(axes.title.splitlines()) for axes in wanted)
        for k, (axes, *sides) in enumerate(zip(wanted, lefts, bottoms, strict=True)):
            line, column = divmod(k, columns)
            start = sum(margins[:column]) + column * (length + MARGIN)
            cell = QRectF(start, line * height, margins[column] + length + MARGIN, height)
            cell.translate(self.free.topLeft())
            rect = cell.adjusted(margins[column], top, -MARGIN, 0)
            rect.setHeight(max(height - top - bottom, 20))
            for side in sides:
                side.area = cell.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
            self.drawn.append(PlotArea(self.scene, axes, rect, *sides))
            self._title(axes.title, cell, rect)
        return self.drawn[-len(wanted) :]

    def lattice(self, cells: Mapping[tuple[int, int], Axes]) -> list[PlotArea]:
        """Charts close together, by line and column. Only those at the edges show their axes."""
        lines, columns = (max(places) + 1 for places in zip(*cells, strict=True))
        sides = [
            (
                PlotAxis("left", replace(axes.y, hidden=axes.y.hidden or column > 0), self.look, 0),
                PlotAxis("bottom", replace(axes.x, hidden=line < lines - 1), self.look, 0),
            )
            for (line, column), axes in cells.items()
        ]
        for side in chain(*sides):
            side.close = True
        length = self.free.height() / lines
        left, bottom = (
            max(side.thickness(length) for side in own) for own in zip(*sides, strict=True)
        )
        width, height = (self.free.width() - left) / columns, (self.free.height() - bottom) / lines
        for ((line, column), axes), own in zip(cells.items(), sides, strict=True):
            rect = QRectF(left + column * width, line * height + GAP, width - GAP, height - GAP)
            rect.translate(self.free.topLeft())
            for side in own:
                side.area, side.depth = self.rect, left if side.upright else bottom
            self.drawn.append(PlotArea(self.scene, axes, rect, *own))
            corners = rect.left(), rect.top(), rect.right(), rect.bottom()
            self.ink.marks.append(Boxes(*corners, None, self.look.faded(self.look.muted, 0.5)))
        return self.drawn[-len(cells) :]

    def clear(self) -> None:
        """Take everything off the scene, and let go of the figure's arrays."""
        for chart in self.drawn:
            chart.ink.marks, chart.overlay.marks = [], []
            for item in (chart.view, chart.ink, chart.overlay, *chart.sides):
                self.scene.removeItem(item)
        self.scene.removeItem(self.ink)

    def _columns(self, count: int) -> int:
        """For large charts, a little wider than they are tall, and few empty places."""

        def size(columns: int) -> float:
            lines = math.ceil(count / columns)
            side = min(self.free.width() / columns / 1.15, self.free.height() / lines)
            return side * (count / columns / lines) ** 0.5

        return max(range(1, count + 1), key=size)

    def _title(self, title: str, cell: QRectF, rect: QRectF) -> None:
        for k, line in enumerate(title.splitlines()):
            text, first = elided(line, cell.width() - 6, SMALL, k == 0), k == 0
            x = min(rect.center().x(), cell.right() - text_width(text, SMALL, first) / 2 - 3)
            ink = self.look.foreground if first else self.look.muted
            y = cell.top() + 2 + k * TITLE_HEIGHT
            self.ink.marks.append(Label(x, y, text, ink, (0.5, 0), SMALL, first))

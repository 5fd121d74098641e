"""One pair of axes: the artists between them, their zoom, and what they tell the mouse."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import field
from PySide6.QtCore import QPointF, QRectF

from engine.core.arrays import Floats
from engine.core.frozen import Frozen
from gui.plots.drawing import palette
from gui.plots.drawing.artists import Artist, Image, Label, Rectangles, Viewport, segments
from gui.plots.drawing.axis import Axis
from gui.plots.drawing.fonts import SMALL, SMALLEST, text_width
from gui.plots.drawing.links import RowLink

Span = tuple[float, float] | None
MOST_CELLS = 400  # a larger heat map is one image, without text
NARROWEST_VIEW, WIDEST_VIEW = 1e-6, 10  # the limits of zooming, as shares of the x axis


class Hotspot(Frozen):
    """A part of a figure that has a tooltip. A click on it sends its `choice`, if it has one."""

    text: str
    area: QRectF = field(default_factory=QRectF)
    choice: Any = None


class Slider(Frozen):
    """Lets the user change settings by dragging along x. Both functions take the position."""

    preview: Callable[[float], list[Artist]]
    changes: Callable[[float], dict[str, Any]]


class Axes:
    """One subplot. The lines of its title after the first are muted.

    With an `aspect`, one unit of x is drawn as long as that many units of y.
    """

    rect: QRectF  # in pixels; `Surface.subplots` sets it
    view: Viewport

    def __init__(
        self, x: Axis, y: Axis, title: str = "", zoomable: bool = False, aspect: float | None = None
    ) -> None:
        self.x, self.y, self.title, self.zoomable, self.aspect = x, y, title, zoomable, aspect
        self.artists: list[Artist] = []
        self.overlay: list[Artist] = []  # shows the selection, on screen only
        self.hotspots: list[Hotspot] = []
        # Finds the hotspot at an x and y, where they are too many to list.
        self.find_hotspot: Callable[[float, float], Hotspot | None] | None = None
        self.slider: Slider | None = None
        self.link: RowLink | None = None  # to the table's rows
        self.new_link: RowLink | None = None  # to new rows that were assigned to the clusters

    def add(self, *artists: Artist) -> None:
        self.artists += artists

    def add_tooltip(self, text: str, choice: Any = None, x: Span = None, y: Span = None) -> None:
        """Add a hotspot for a span of x and of y. By default, each is the whole axis."""
        (x0, x1), (y0, y1) = x or (self.x.low, self.x.high), y or (self.y.low, self.y.high)
        self.hotspots.append(Hotspot(text, QRectF(QPointF(x0, y0), QPointF(x1, y1)), choice))

    def hotspot_at(self, pixel: QPointF) -> Hotspot | None:
        point = self.view.data_point(pixel)
        if self.find_hotspot:
            return self.find_hotspot(point.x(), point.y())
        return next((spot for spot in self.hotspots if spot.area.contains(point)), None)

    def heat_map(
        self,
        colors: Floats,
        text: Callable[[int, int], str],
        tooltip: Callable[[int, int], str],
        choice: Callable[[int, int], object] = lambda y, x: None,
    ) -> None:
        """Draw a cell for each of the height × width × RGB `colors`. The functions take y, x."""
        height, width = colors.shape[:2]

        def find_hotspot(x: float, y: float) -> Hotspot:
            y, x = min(max(round(y), 0), height - 1), min(max(round(x), 0), width - 1)
            return Hotspot(tooltip(y, x), QRectF(x, y, 0, 0), choice(y, x))

        self.find_hotspot = find_hotspot
        if height * width > MOST_CELLS:
            self.add(Image(colors, -0.5, -0.5, width - 0.5, height - 0.5))
            return
        texts = {(y, x): text(y, x) for y in range(height) for x in range(width)}
        widest = max(1, *map(text_width, set(texts.values())))
        cell_width, cell_height = self.rect.width() / width - 3, self.rect.height() / height - 1
        size = int(min(SMALL + 1, SMALL * cell_width / widest, cell_height))
        for (y, x), cell_text in texts.items():
            fill = palette.to_hex(colors[y, x])
            self.add(Rectangles(x - 0.5, y - 0.5, x + 0.5, y + 0.5, fill))
            if size >= SMALLEST:
                self.add(Label(x, y, cell_text, size=size, color=palette.readable_on(fill)))
        across, down = np.arange(width - 1) + 0.5, np.arange(height - 1) + 0.5
        self.add(segments(across, -0.5, across, height - 0.5, color=palette.BACKGROUND))
        self.add(segments(-0.5, down, width - 0.5, down, color=palette.BACKGROUND))

    def set_limits(self, limits: QRectF | None = None) -> None:
        """Show a rectangle of data, widened to keep the aspect. None shows the whole axes."""
        self.limits = limits
        if limits is None:
            limits = QRectF(QPointF(self.x.low, self.y.low), QPointF(self.x.high, self.y.high))
        x, y = limits.center().x(), limits.center().y()
        # The edges of a narrower view would be the same floating-point number.
        width, height = max(limits.width(), 1e-14 * abs(x)), max(limits.height(), 1e-14 * abs(y))
        if self.aspect:
            ratio = self.rect.width() / self.rect.height() / self.aspect
            width, height = max(width, height * ratio), max(height, width / ratio)
        up = -height / 2 if self.y.inverted else height / 2
        self.view = Viewport(self.rect, x - width / 2, x + width / 2, y + up, y - up)

    def zoom(self, factor: float, pixel: QPointF) -> None:
        """Magnify the view about a pixel."""
        share = (self.view.right - self.view.left) / factor / (self.x.high - self.x.low)
        if NARROWEST_VIEW < share < WIDEST_VIEW:
            corner = pixel + (self.rect.topLeft() - pixel) / factor
            self.set_limits(self.view.data_rect(QRectF(corner, self.rect.size() / factor)))

    def pan(self, pixels: QPointF) -> None:
        self.set_limits(self.view.data_rect(self.rect.translated(-pixels)))

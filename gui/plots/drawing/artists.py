"""The artists: lines, rectangles, markers, labels and images, positioned in data coordinates.

They are painted in pixels. pyqtgraph's own items paint in data coordinates with cosmetic pens,
which turn into hairlines at 300 dpi and lose their digits in SVG.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols, renderSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPaintEngine, QPainter, QPainterPath, QPen, QTransform

from engine.core.arrays import Floats
from engine.core.frozen import Frozen
from gui.plots.drawing import palette
from gui.plots.drawing.fonts import SMALL, font, text_width, wrapped_name

Numbers = Any  # a number, or a sequence or an array of them
# pyqtgraph's symbol for each marker, and the size at which it looks as heavy as the others.
SYMBOLS = {
    "circle": ("o", 1.0),
    "square": ("s", 0.9),
    "triangle": ("t1", 1.1),
    "diamond": ("d", 1.3),
    "star": ("star", 1.5),
    "plus": ("+", 1.3),
    "x": ("x", 1.3),
}
FEW_MARKERS = 20  # more are stamped, which puts each on a whole pixel
LINE_SPACING, LINE_HEIGHT, ASCENT = 1.1, 1.25, 0.98  # of a label, in font sizes
FULL_TURN = 360 * 16  # in Qt's unit of angles
SHARP_IMAGE = 900  # pixels on a side; viewers of SVG and PDF blur an image that they must enlarge


class Viewport(Frozen):
    """A rectangle of pixels, and the data coordinates of its edges."""

    rect: QRectF
    left: float
    right: float
    top: float
    bottom: float

    @classmethod
    def of_pixels(cls, rect: QRectF) -> "Viewport":
        """The viewport for artists that are positioned in pixels."""
        return cls(rect, rect.left(), rect.right(), rect.top(), rect.bottom())

    def x(self, values: Numbers) -> Floats:
        scale = self.rect.width() / (self.right - self.left)
        return self.rect.left() + (np.atleast_1d(values) - self.left) * scale

    def y(self, values: Numbers) -> Floats:
        scale = self.rect.height() / (self.bottom - self.top)
        return self.rect.top() + (np.atleast_1d(values) - self.top) * scale

    def data_point(self, pixel: QPointF) -> QPointF:
        across = (pixel.x() - self.rect.left()) / self.rect.width() * (self.right - self.left)
        down = (pixel.y() - self.rect.top()) / self.rect.height() * (self.bottom - self.top)
        return QPointF(self.left + across, self.top + down)

    def data_rect(self, pixels: QRectF) -> QRectF:
        corners = self.data_point(pixels.topLeft()), self.data_point(pixels.bottomRight())
        return QRectF(*corners).normalized()


class Artist(Frozen, eq=False):
    """Something that is drawn. A subclass either paints itself, or lists its `parts`."""

    def parts(self, view: Viewport) -> Iterable["Artist"]:
        """The simpler artists that it consists of in this view, positioned in pixels."""
        return ()

    def paint(self, painter: QPainter, view: Viewport) -> None:
        pixels = Viewport.of_pixels(view.rect)
        for part in self.parts(view):
            part.paint(painter, pixels)


def paint_clipped(artists: Iterable[Artist], painter: QPainter, view: Viewport) -> None:
    """Paint the artists in order, within the viewport's rectangle."""
    painter.save()
    painter.setClipRect(view.rect, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for artist in artists:
        artist.paint(painter, view)
    painter.restore()


def _pen(color: str | None, width: float = 1, dashes: int = 0) -> QPen:
    """`dashes` counts through Qt's four patterns: solid, dashed, dotted and dash-dotted."""
    if color is None:
        return QPen(Qt.PenStyle.NoPen)
    cap, join = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(palette.to_qcolor(color), width, Qt.PenStyle(1 + dashes % 4), cap, join)


def _brush(color: str | None) -> QBrush:
    return QBrush() if color is None else QBrush(palette.to_qcolor(color))


class Line(Artist):
    """A line through points, with a break at each NaN. With a `fill`, it is a polygon."""

    x: Numbers
    y: Numbers
    color: str | None
    width: float = 1
    dashes: int = 0  # see `_pen`
    fill: str | None = None

    def paint(self, painter: QPainter, view: Viewport) -> None:
        x, y = np.broadcast_arrays(view.x(self.x), view.y(self.y))
        painter.setPen(_pen(self.color, self.width, self.dashes))
        painter.setBrush(_brush(self.fill))
        painter.drawPath(pg.arrayToQPath(x, y, connect="finite"))


def segments(*ends: Numbers, color: str, width: float = 1) -> Line:
    """Separate straight lines, from their x0, y0, x1 and y1."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(*ends, [np.nan])
    return Line(np.ravel([x0, x1, gap], "F"), np.ravel([y0, y1, gap], "F"), color, width)


class GuideLine(Artist):
    """A line right across the axes, at one x or one y. The other is NaN."""

    color: str
    x: float = np.nan
    y: float = np.nan
    dashed: bool = True

    def paint(self, painter: QPainter, view: Viewport) -> None:
        x = (view.left, view.right) if np.isnan(self.x) else self.x
        y = (view.top, view.bottom) if np.isnan(self.y) else self.y
        Line(x, y, self.color, 1, self.dashed).paint(painter, view)


class Rectangles(Artist):
    """One or more rectangles, each between two corners."""

    x0: Numbers
    y0: Numbers
    x1: Numbers
    y1: Numbers
    fill: str | None
    outline: str | None = None
    width: float = 1  # of the outline

    def paint(self, painter: QPainter, view: Viewport) -> None:
        painter.setPen(_pen(self.outline, self.width))
        painter.setBrush(_brush(self.fill))
        sides = view.x(self.x0), view.y(self.y0), view.x(self.x1), view.y(self.y1)
        for x0, y0, x1, y1 in np.transpose(np.broadcast_arrays(*sides)).tolist():
            painter.drawRect(QRectF(QPointF(x0, y0), QPointF(x1, y1)).normalized())


class Markers(Artist):
    """The same marker at one or more points."""

    x: Numbers
    y: Numbers
    fill: str | None
    marker: str = "circle"
    size: float = 7
    outline: str | None = None
    width: float = 0.8  # of the outline

    def paint(self, painter: QPainter, view: Viewport) -> None:
        x, y = np.broadcast_arrays(view.x(self.x), view.y(self.y))
        points = np.column_stack([x, y])[np.isfinite(x + y)]
        name, weight = SYMBOLS[self.marker]
        shape = QTransform.fromScale(self.size * weight, self.size * weight).map(Symbols[name])
        painter.setPen(_pen(self.outline, self.width))
        painter.setBrush(_brush(self.fill))
        if len(points) <= FEW_MARKERS or painter.paintEngine().type() != QPaintEngine.Type.Raster:
            for point in points.tolist():
                painter.drawPath(shape.translated(*point))
            return
        # Stamping one small image is many times faster than filling each shape.
        ratio = painter.deviceTransform().m11()
        pen = _pen(self.outline, self.width / (self.size * weight))  # it is scaled with the symbol
        stamp = renderSymbol(name, self.size * weight, pen, painter.brush(), dpr=ratio)
        for corner in (points - stamp.width() / ratio / 2).tolist():
            painter.drawImage(QPointF(*corner), stamp)


class Pies(Artist):
    """A small pie chart at each point."""

    x: Floats
    y: Floats
    shares: Floats  # pies × colors
    colors: Sequence[str]
    size: float

    def paint(self, painter: QPainter, view: Viewport) -> None:
        painter.setPen(_pen(palette.BACKGROUND, 0.6))
        brushes = [*map(_brush, self.colors)]
        angles = np.round(FULL_TURN * np.cumsum(self.shares, 1)).astype(int).tolist()
        for x, y, ends in zip(view.x(self.x), view.y(self.y), angles, strict=True):
            disk = QRectF(x - self.size / 2, y - self.size / 2, self.size, self.size)
            for brush, start, end in zip(brushes, [0, *ends], ends, strict=False):
                painter.setBrush(brush)
                if end - start == FULL_TURN:
                    painter.drawEllipse(disk)
                elif end > start:
                    painter.drawPie(disk, FULL_TURN // 4 - start, start - end)


class Label(Artist):
    """Plain text. `anchor` is its point that lies at x, y: (0, 0) is the top left."""

    x: float
    y: float
    text: str
    anchor: tuple[float, float] = (0.5, 0.5)
    size: int = SMALL
    color: str = palette.FOREGROUND
    bold: bool = False
    shift: tuple[float, float] = (0, 0)  # in pixels
    angle: float = 0
    halo: bool = False  # a thin outline in the background's color, to be read over other artists
    wrap: float = np.inf  # the width at which a new line begins

    @property
    def lines(self) -> list[str]:
        return wrapped_name(self.text, self.wrap, self.size, self.bold)

    @property
    def box(self) -> QRectF:
        """Its bounds in pixels, relative to its position and before any shift or rotation."""
        lines = self.lines
        width = max(text_width(line, self.size, self.bold) for line in lines)
        height = (LINE_HEIGHT + LINE_SPACING * (len(lines) - 1)) * self.size
        return QRectF(-self.anchor[0] * width, -self.anchor[1] * height, width, height)

    def paint(self, painter: QPainter, view: Viewport) -> None:
        top = self.box.top()
        painter.save()
        painter.translate(view.x(self.x)[0] + self.shift[0], view.y(self.y)[0] + self.shift[1])
        painter.rotate(self.angle)
        painter.setPen(palette.to_qcolor(self.color))
        painter.setFont(font(self.size, self.bold))
        for k, line in enumerate(self.lines):
            left = -self.anchor[0] * text_width(line, self.size, self.bold)
            start = QPointF(left, top + (ASCENT + LINE_SPACING * k) * self.size)
            if self.halo:
                (outline := QPainterPath()).addText(start, font(self.size, self.bold), line)
                painter.strokePath(outline, _pen(palette.BACKGROUND, 3))
            painter.drawText(start, line)
        painter.restore()


class Image(Artist):
    """An array of colors, stretched between two corners. x0, y0 is that of its first pixel."""

    pixels: np.ndarray  # height × width × RGB or RGBA
    x0: float
    y0: float
    x1: float
    y1: float

    def paint(self, painter: QPainter, view: Viewport) -> None:
        pixels = self.pixels.astype(np.uint8, order="C")
        if palette.is_monochrome():
            pixels[..., :3] = (pixels[..., :3] @ palette.LUMINANCE).round()[..., None]
        if painter.paintEngine().type() != QPaintEngine.Type.Raster:
            for axis in (0, 1):
                pixels = pixels.repeat(max(SHARP_IMAGE // pixels.shape[axis], 1), axis)
        formats = {3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}
        image = pg.functions.ndarray_to_qimage(pixels, formats[pixels.shape[2]])
        (x0, x1), (y0, y1) = view.x([self.x0, self.x1]), view.y([self.y0, self.y1])
        painter.drawImage(QRectF(x0, y0, x1 - x0, y1 - y0), image.copy())

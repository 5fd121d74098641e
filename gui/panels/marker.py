"""A cluster's marker outside the plots, in the same color and shape."""

from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from engine.clustering.styles import Style
from gui.plots.drawing import palette
from gui.plots.drawing.artists import Markers, Viewport

SIDE = 48  # pixels, so that it is sharp on any screen


def marker_icon(style: Style) -> QIcon:
    return _draw_icon(palette.visible(style.color), style.marker)


@lru_cache(maxsize=1024)
def _draw_icon(color: str, marker: str) -> QIcon:
    pixmap = QPixmap(SIDE, SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        mark = Markers(SIDE / 2, SIDE / 2, color, marker, 0.72 * SIDE)
        mark.paint(painter, Viewport.of_pixels(QRectF(pixmap.rect())))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon

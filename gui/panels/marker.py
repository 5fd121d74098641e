"""A cluster's marker outside the plots, in the same color and shape."""

from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from engine.clustering.styles import Style
from gui.plots.drawing.look import PlotColors, screen_look
from gui.plots.drawing.marks import Dots, Viewport

SIDE = 48


def marker_icon(style: Style) -> QIcon:
    return _drawn(style.color, style.marker, screen_look())


@lru_cache(maxsize=1024)
def _drawn(color: str, marker: str, look: PlotColors) -> QIcon:
    pixmap = QPixmap(SIDE, SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        mark = Dots(SIDE / 2, SIDE / 2, look.clear(color), marker, 0.72 * SIDE)
        mark.paint(painter, Viewport.of_pixels(QRectF(pixmap.rect())))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon

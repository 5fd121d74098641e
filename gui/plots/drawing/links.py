"""Linked selection: which of the table's rows lie where in a subplot, and how they light up."""

from collections.abc import Callable, Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from engine.clustering.styles import Style
from engine.core.arrays import Bools, Floats, Ints
from engine.core.frozen import Frozen
from gui.plots.drawing import palette
from gui.plots.drawing.artists import Artist, Line, Markers, Rectangles, Viewport
from gui.plots.drawing.point_cloud import PointCloud, Points

PICK_RADIUS = 7  # pixels between the pointer and a point that it picks
MOST_OUTLINED = 200  # the outlines of more selected points would hide their colors
MOST_CURVES, MOST_DOTS = 12, 100  # selected rows that are drawn in parallel coordinates


class Dimming(Artist):
    """Fades the artists under it, so that a selection stands out."""

    def paint(self, painter: QPainter, view: Viewport) -> None:
        color = palette.to_qcolor(palette.BACKGROUND)
        color.setAlphaF(0.65)
        painter.fillRect(view.rect.adjusted(0.5, 0, 0, -0.5), color)  # spares the axis lines


class RowLink(Frozen, eq=False):
    """Links the items of a subplot to the table. A subclass has arrays with an entry per item."""

    rows: Ints  # the table's row for each item

    def row_at(self, view: Viewport, pixel: QPointF) -> int | None:
        """The one row that is pointed at, if any."""
        return None

    def inside(self, area: QRectF) -> Bools:
        """Which items lie in a rectangle of data."""
        raise NotImplementedError

    def highlight(self, selected: Bools, styles: tuple[Style, ...]) -> list[Artist]:
        """The artists that show which items are selected."""
        raise NotImplementedError


class PointLink(RowLink):
    """Each row is a point."""

    points: Points
    pickable: Bools | None = None  # which points are drawn, if not all
    most_highlighted: int | None = None  # where an even sample of a large selection shows enough

    def row_at(self, view: Viewport, pixel: QPointF) -> int | None:
        radius = QPointF(PICK_RADIUS, PICK_RADIUS)
        near = np.flatnonzero(self.inside(view.data_rect(QRectF(pixel - radius, pixel + radius))))
        if self.pickable is not None:
            near = near[self.pickable[near]]
        x, y = view.x(self.points.x[near]) - pixel.x(), view.y(self.points.y[near]) - pixel.y()
        return int(self.rows[near[np.hypot(x, y).argmin()]]) if len(near) else None

    def inside(self, area: QRectF) -> Bools:
        across = _between(self.points.x, area.left(), area.right())
        return across & _between(self.points.y, area.top(), area.bottom())

    def highlight(self, selected: Bools, styles: tuple[Style, ...]) -> list[Artist]:
        points = self.points.subset(thinned(np.flatnonzero(selected), self.most_highlighted))
        outline = palette.FOREGROUND if len(points) <= MOST_OUTLINED else None
        return [Dimming(), PointCloud(points, styles, outline)]


class BandLink(RowLink):
    """Each row is a horizontal band, one unit high."""

    tops: Floats  # ascending

    def row_at(self, view: Viewport, pixel: QPointF) -> int | None:
        y = view.data_point(pixel).y()
        band = int(np.searchsorted(self.tops, y)) - 1
        return int(self.rows[band]) if band >= 0 and y <= self.tops[band] + 1 else None

    def inside(self, area: QRectF) -> Bools:
        return _between(self.tops, area.top() - 1, area.bottom())

    def highlight(self, selected: Bools, styles: tuple[Style, ...]) -> list[Artist]:
        return [_Rug(self.tops[selected])]


class _Rug(Artist):
    """Short bars along the right edge, beside the selected bands."""

    tops: Floats

    def parts(self, view: Viewport) -> Iterator[Artist]:
        height, right = max(view.y(1)[0] - view.y(0)[0], 1.5), view.rect.right()
        y = np.flatnonzero(np.bincount(view.y(self.tops).round().clip(0).astype(int)))
        yield Rectangles(right - 8, y, right, y + height, palette.FOREGROUND)


class BinLink(RowLink):
    """Each row is counted in one bin of a histogram."""

    bins: Ints  # −1 for a gap
    edges: Floats

    def inside(self, area: QRectF) -> Bools:
        slack = 1e-6 * (self.edges[1] - self.edges[0])  # a bin's own area touches no neighbor
        touched = (self.edges[1:] > area.left() + slack) & (self.edges[:-1] < area.right() - slack)
        return np.append(touched, False)[self.bins]

    def highlight(self, selected: Bools, styles: tuple[Style, ...]) -> list[Artist]:
        counts = np.bincount(self.bins[selected] + 1, minlength=len(self.edges))[1:]
        return [Dimming(), Rectangles(self.edges[:-1], 0, self.edges[1:], counts, palette.ACCENT)]


class CellLink(RowLink):
    """Each row belongs to one cell of a heat map, or to `span` cells from there downward."""

    cells: Ints  # y × width + x, or −1 for none
    shape: tuple[int, int]  # height and width
    span: int = 1

    def inside(self, area: QRectF) -> Bools:
        y, x = np.indices(self.shape).reshape(2, -1)
        across = _between(x, area.left() - 0.49, area.right() + 0.49)
        down = _between(y, area.top() + 0.51 - self.span, area.bottom() + 0.49)
        return np.append(across & down, False)[self.cells]

    def highlight(self, selected: Bools, styles: tuple[Style, ...]) -> list[Artist]:
        y, x = np.divmod(np.flatnonzero(np.bincount(self.cells[selected] + 1)[1:]), self.shape[1])
        corners = x - 0.48, y - 0.48, x + 0.48, y + self.span - 0.52
        return [Rectangles(*corners, None, palette.FOREGROUND, 2.5)]


class ParallelLink(RowLink):
    """Each row has a value for every feature, at y = 0, 1, 2…, as in parallel coordinates."""

    values: Callable[[int, Ints | slice], Floats]  # takes a feature, and the items that are wanted
    n_features: int
    joined: bool = False  # whether a selected row is a thin curve, or else dots

    def inside(self, area: QRectF) -> Bools:
        crossed = [k for k in range(self.n_features) if area.top() <= k <= area.bottom()]
        inside = np.full(len(self.rows), bool(crossed))
        for k in crossed:
            inside &= _between(self.values(k, slice(None)), area.left(), area.right())
        return inside

    def highlight(self, selected: Bools, styles: tuple[Style, ...]) -> list[Artist]:
        items = thinned(np.flatnonzero(selected), MOST_CURVES if self.joined else MOST_DOTS)
        y = np.arange(self.n_features)
        x = np.array([self.values(k, items) for k in range(self.n_features)])
        if self.joined:
            return [Line(row, y, palette.faded(palette.MUTED, 0.6), 0.7) for row in x.T]
        return [Dimming(), Markers(x.ravel(), y.repeat(len(items)), palette.FOREGROUND, size=5)]


def thinned(items: Ints, most: int | None) -> Ints:
    """Evenly spaced items, no more than `most`."""
    return items[:: len(items) // most + 1] if most else items


def _between(values: np.ndarray, low: float, high: float) -> Bools:
    return (values >= low) & (values <= high)

"""Rows as points: markers while few are in view, and a density image when there are many."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QRectF

from engine.clustering.model import Assignment
from engine.clustering.styles import Style
from engine.core.arrays import Bools, Floats, Ints
from engine.core.frozen import Frozen
from gui.plots.drawing import palette
from gui.plots.drawing.artists import Artist, Image, Markers, Viewport

MOST_MARKERS = 8_000
STRENGTHS = np.linspace(0.15, 1, 8)  # of a cluster's color, for each shade
SHADES = len(STRENGTHS)
CELL = 2  # pixels on a side of the density image's cells


class Points(Frozen, eq=False):
    """The position, cluster and shade of each point."""

    x: Floats
    y: Floats
    labels: Ints  # −1 for a row in no cluster
    shades: Ints  # from 0, the palest, to SHADES − 1

    @classmethod
    def solid(cls, x: np.ndarray, y: Floats, labels: Ints) -> "Points":
        """Points in the full color of their clusters."""
        return cls(x, y, labels, np.broadcast_to(np.int8(SHADES - 1), len(labels)))

    def __len__(self) -> int:
        return len(self.x)

    def subset(self, kept: Ints | Bools | slice) -> "Points":
        return Points(self.x[kept], self.y[kept], self.labels[kept], self.shades[kept])


def shades_of(assignment: Assignment) -> Ints:
    """Each row's shade, which rises with the membership in its cluster from 1/c to 1."""
    labels, lowest = assignment.labels, 1 / max(assignment.memberships.shape[1], 2)
    memberships = np.where(labels < 0, 1, assignment.memberships[np.arange(len(labels)), labels])
    return ((memberships - lowest) / (1 - lowest) * SHADES).clip(0, SHADES - 1).astype(np.int8)


class PointCloud(Artist):
    """Points in the colors and markers of their clusters."""

    points: Points
    styles: tuple[Style, ...]
    outline: str | None = None  # makes the points stand out
    largest: float = 8  # the size of the markers, which shrink as more are in view

    def parts(self, view: Viewport) -> Iterator[Artist]:
        x, y, rect = view.x(self.points.x), view.y(self.points.y), view.rect
        seen = (x >= rect.left()) & (x < rect.right()) & (y >= rect.top()) & (y < rect.bottom())
        shown = replace(self.points, x=x, y=y).subset(slice(None) if seen.all() else seen)
        # One number for each cluster and shade. In black and white, grays tell only the cluster.
        monochrome = palette.is_monochrome()
        kinds = (shown.labels + 1) * SHADES + (SHADES - 1 if monochrome else shown.shades)
        if len(shown) > MOST_MARKERS:
            yield self._density_image(shown, kinds, rect)
            return
        size = min(np.interp(len(shown), (100, 1000, 5000), (8, 5.5, 3.5)), self.largest)
        for kind in np.unique(kinds).tolist():
            cluster, shade = divmod(kind, SHADES)
            style, alike = (palette.NO_CLUSTER, *self.styles)[cluster], kinds == kind
            fill = palette.faded(style.color, STRENGTHS[shade])
            rim = palette.FOREGROUND if monochrome else style.color
            outline = self.outline or (rim if size > 4.5 else None)  # it would fill a tiny marker
            yield Markers(shown.x[alike], shown.y[alike], fill, style.marker, size, outline)

    def _density_image(self, shown: Points, kinds: Ints, rect: QRectF) -> Image:
        """Give each cell the mean color of its points, and more opacity the more they are."""
        left, top = rect.left(), rect.top()
        width, height = int(rect.width() / CELL) + 1, int(rect.height() / CELL) + 1
        cells = ((shown.y - top) / CELL).astype(np.intp) * width
        cells += ((shown.x - left) / CELL).astype(np.intp)
        styles = palette.NO_CLUSTER, *self.styles
        colors = np.vstack([palette.shades(style.color, 0.3 + 0.7 * STRENGTHS) for style in styles])
        if self.outline:
            colors = 0.75 * colors + 0.25 * palette.to_rgb(self.outline)
        counts = np.bincount(cells, minlength=width * height)
        sums = [np.bincount(cells, channel[kinds], width * height) for channel in colors.T]
        opacity = (counts > 0) * (0.5 + 0.5 * np.log1p(counts) / np.log1p(counts.max()))
        pixels = np.column_stack([*(sums / np.maximum(counts, 1)), 255 * opacity])
        right, bottom = left + width * CELL, top + height * CELL
        return Image(pixels.reshape(height, width, 4), left, top, right, bottom)

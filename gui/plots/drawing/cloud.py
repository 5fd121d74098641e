"""Rows as points: markers while few are in view, and a density image when there are many."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtGui import QPainter

from engine.clustering.model import Assignment
from engine.clustering.styles import Style
from engine.core.arrays import Bools, Floats, Ints
from engine.core.frozen import Frozen
from gui.plots.drawing.look import NO_CLUSTER, PlotColors, channels, is_monochrome
from gui.plots.drawing.marks import Dots, Numbers, Picture, Viewport, paint_all

MOST_MARKERS = 8_000
SHADES = 8
PALEST = 0.15
CELL = 2  # pixels on a side of the density image's cells


class Points(Frozen, eq=False):
    x: Floats
    y: Floats
    labels: Ints  # −1 for a row in no cluster
    shades: Ints  # from 0, the least sure, to SHADES − 1

    def __len__(self) -> int:
        return len(self.x)

    def subset(self, kept: Ints | Bools | slice) -> "Points":
        return Points(self.x[kept], self.y[kept], self.labels[kept], self.shades[kept])


def shades_of(assignment: Assignment) -> Ints:
    """Each row's membership in its own cluster, in steps from 1/c to 1."""
    labels, even = assignment.labels, 1 / max(assignment.memberships.shape[1], 2)
    own = np.where(labels < 0, 1, assignment.memberships[np.arange(len(labels)), labels])
    return ((own - even) / (1 - even) * SHADES).clip(0, SHADES - 1).astype(np.int8)


class Cloud(Frozen, eq=False):
    points: Points
    styles: tuple[Style, ...]
    look: PlotColors
    outline: str | None = None  # makes the points stand out
    largest: float = 8

    def paint(self, painter: QPainter, frame: Viewport) -> None:
        x, y, rect = frame.x(self.points.x), frame.y(self.points.y), frame.rect
        seen = (x >= rect.left()) & (x < rect.right()) & (y >= rect.top()) & (y < rect.bottom())
        shown = replace(self.points, x=x, y=y).subset(slice(None) if seen.all() else seen)
        # In black and white, a gray stands for the cluster, and so cannot stand for certainty.
        kinds = (shown.labels + 1) * SHADES + (SHADES - 1 if is_monochrome() else shown.shades)
        if len(shown) <= MOST_MARKERS:
            paint_all(self._markers(shown, kinds), painter, Viewport.of_pixels(rect))
        else:
            self._density(shown, kinds, frame).paint(painter, Viewport.of_pixels(rect))

    def _markers(self, shown: Points, kinds: Ints) -> list[Dots]:
        size = min(np.interp(len(shown), (100, 1000, 5000), (8, 5.5, 3.5)), self.largest)
        markers = []
        for kind in np.unique(kinds).tolist():
            cluster, shade = divmod(kind, SHADES)
            style, own = (NO_CLUSTER, *self.styles)[cluster], kinds == kind
            fill = self.look.faded(style.color, _strength(shade))
            rim = self.look.foreground if is_monochrome() else style.color
            edge = self.outline or (rim if size > 4.5 else None)
            markers.append(Dots(shown.x[own], shown.y[own], fill, style.marker, size, edge))
        return markers

    def _density(self, shown: Points, kinds: Ints, frame: Viewport) -> Picture:
        """Each cell has the mean color of its rows, and is the more opaque the more they are."""
        left, top = frame.rect.left(), frame.rect.top()
        width, height = int(frame.rect.width() / CELL) + 1, int(frame.rect.height() / CELL) + 1
        cells = ((shown.y - top) / CELL).astype(np.intp) * width
        cells += ((shown.x - left) / CELL).astype(np.intp)
        strengths = 0.3 + 0.7 * _strength(np.arange(SHADES))
        palette = np.vstack(
            [self.look.shades(style.color, strengths) for style in (NO_CLUSTER, *self.styles)]
        )
        if self.outline:
            palette = 0.75 * palette + 0.25 * channels(self.outline)
        counts = np.bincount(cells, minlength=width * height)
        sums = [np.bincount(cells, channel[kinds], width * height) for channel in palette.T]
        opacity = (counts > 0) * (0.5 + 0.5 * np.log1p(counts) / np.log1p(counts.max()))
        pixels = np.column_stack([*(sums / np.maximum(counts, 1)), 255 * opacity])
        right, bottom = left + width * CELL, top + height * CELL
        return Picture(pixels.reshape(height, width, 4), left, top, right, bottom)


def _strength(shade: Numbers) -> Numbers:
    return PALEST + (1 - PALEST) * shade / (SHADES - 1)

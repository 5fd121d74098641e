"""Names beside points, placed so that they cover no point and no other text.

Positions are complex numbers, x + iy in pixels. Boxes are rows of left, top, right and bottom.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine.core.arrays import Bools, Floats
from gui.plots.drawing import palette
from gui.plots.drawing.artists import Artist, Label, Viewport, segments
from gui.plots.drawing.fonts import SMALL, elided_on_screen, text_width
from gui.plots.drawing.point_cloud import PointCloud

MOST_NAMES = 200  # in view; more would only be a blot
FONT_SIZE, LONGEST_NAME, POINT_RADIUS = SMALL - 1, 110, 4.5  # pixels
DISTANCES = (6, 15, 26, 40, 58, 80)  # from a point to its name; all but the first need a leader
# The directions that are tried, best first: right, left, up, down, the diagonals, and the rest.
DIRECTIONS = np.exp(np.pi / 8 * 1j * np.r_[0, 8, 12, 4, 14, 2, 10, 6, 1, 15, 7, 9, 3, 13, 5, 11])


class PointNames(Artist):
    """Labels for the points whose name is not empty, with leader lines where they lie far off."""

    x: Floats
    y: Floats
    names: Sequence[str]
    others: Sequence[Artist] = ()  # whose text is kept clear

    def parts(self, view: Viewport) -> Iterator[Artist]:
        color = palette.faded(palette.FOREGROUND, 0.55)
        for label, point, end in self.place(view)[0]:
            if abs(end - point) > DISTANCES[0] + 1:
                start = point + POINT_RADIUS * (end - point) / abs(end - point)
                yield segments(start.real, start.imag, end.real, end.imag, color=color, width=0.6)
            yield label

    def place(self, view: Viewport) -> tuple[list[tuple[Label, complex, complex]], int]:
        """Each label with its point and its leader's end, and how many names found no room."""
        rect, every = view.rect, view.x(self.x) + 1j * view.y(self.y)
        bounds = np.array([rect.left() + 2, rect.top(), rect.right(), rect.bottom() - 2])
        seen = np.flatnonzero(_overlap(_boxes(every, 0), bounds[None])[:, 0]).tolist()
        # Rows of one name at one pixel, such as the samples of a site, are named once.
        distinct = {(self.names[k], np.round(every[k])): every[k] for k in seen if self.names[k]}
        if len(distinct) > MOST_NAMES:
            return [], len(distinct)
        names, points = [name for name, _ in distinct], np.array(list(distinct.values()))
        # A name must avoid all that is `taken`, and a leader only the `texts`.
        texts = np.reshape([*_text_boxes(self.others, view)], (-1, 4))
        taken, placed = np.vstack([_boxes(points, POINT_RADIUS), texts]), []
        texts = texts[~_overlap(texts, _boxes(points, POINT_RADIUS)).any(1)]
        neighbors = (abs(points[:, None] - points) < 40).sum(1)
        for k in np.argsort(-neighbors, kind="stable"):  # the most crowded points choose first
            text = elided_on_screen(names[k], LONGEST_NAME, FONT_SIZE)
            half = complex(text_width(text, FONT_SIZE) / 2 + 1, 0.6 * FONT_SIZE)
            if found := _free_place(points[k], half, np.delete(taken, k, 0), texts, bounds):
                middle, end = found
                label = Label(middle.real, middle.imag, text, size=FONT_SIZE, halo=True)
                placed.append((label, complex(points[k]), end))
                box = _boxes(np.array([middle]), half)
                leader = _boxes(np.linspace(points[k], end, 2 + int(abs(end - points[k]) / 5)), 1)
                taken, texts = np.vstack([taken, box, leader]), np.vstack([texts, box])
        return placed, len(names) - len(placed)


def _free_place(
    point: complex, half: complex, taken: Floats, texts: Floats, bounds: Floats
) -> tuple[complex, complex] | None:
    """The middle of the nearest free place for a name of half size `half`, and its leader's end."""
    taken = taken[_overlap(taken, _boxes(np.array([point]), DISTANCES[-1] + 2 * abs(half)))[:, 0]]
    across, down = (2 * DIRECTIONS.real).clip(-1, 1), (2 * DIRECTIONS.imag).clip(-1, 1)
    for distance in DISTANCES:
        ends = point + distance * DIRECTIONS
        middles = ends + half.real * across + 1j * half.imag * down
        boxes = _boxes(middles, half)
        free = (boxes[:, :2] >= bounds[:2]).all(1) & (boxes[:, 2:] <= bounds[2:]).all(1)
        free &= ~_overlap(boxes, taken).any(1)
        leaders = _boxes(np.linspace(point, ends, 2 + distance // 5)[1:].ravel(), 1)
        free &= ~_overlap(leaders, texts).any(1).reshape(-1, len(ends)).any(0)
        # A name that nearly touches another point might be taken for that point's.
        roomy = free & ~_overlap(_boxes(middles, half + 4 + 3j), taken).any(1)
        if roomy.any() or (free.any() and distance > DISTANCES[0]):
            best = (roomy if roomy.any() else free).argmax()
            return complex(middles[best]), complex(ends[best])
    return None


def _text_boxes(artists: Iterable[Artist], view: Viewport) -> Iterator[tuple[float, ...]]:
    for artist in artists:
        if isinstance(artist, Label):
            x, y = view.x(artist.x)[0], view.y(artist.y)[0]
            box = artist.box.translated(x + artist.shift[0], y + artist.shift[1])
            yield box.left(), box.top(), box.right(), box.bottom()
            if any(artist.shift):  # it stands beside something, such as a center's diamond
                yield x - 9, y - 9, x + 9, y + 9
        elif not isinstance(artist, PointCloud):  # which has no text, and is slow to take apart
            yield from _text_boxes(artist.parts(view), Viewport.of_pixels(view.rect))


def _boxes(middles: np.ndarray, half: complex) -> Floats:
    """Boxes around points, from half their width and height. A real `half` makes squares."""
    half = complex(half.real, half.imag or half.real)
    low, high = middles - half, middles + half
    return np.column_stack([low.real, low.imag, high.real, high.imag])


def _overlap(boxes: Floats, others: Floats) -> Bools:
    """Whether each of the boxes overlaps each of the others."""
    both = (boxes[:, None, :2] < others[:, 2:]) & (boxes[:, None, 2:] > others[:, :2])
    return both[..., 0] & both[..., 1]

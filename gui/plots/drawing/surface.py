"""The surface that a figure draws on. It lays out the legend, the subplots and the captions."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.core.arrays import Floats
from engine.core.formats import one_line
from engine.core.frozen import Frozen
from gui.plots.drawing import fonts, palette
from gui.plots.drawing.artists import Artist, Image, Label, Markers, Viewport, paint_clipped
from gui.plots.drawing.axes import Axes, Hotspot
from gui.plots.drawing.axis import TEXT_HEIGHT, AxisLayout
from gui.plots.drawing.print_style import active_style

MARGIN = 10
ENTRY_HEIGHT, ENTRY_PADDING = 17, 26  # in a legend; the padding holds the marker and a gap
COLOR_BAR_LENGTH = 110
SHORTEST_AXIS, LONG_LABEL = 20, 37  # long labels of an x axis may slant, and then need more room


class LegendEntry(Frozen):
    """A marker and its name. A click on it selects the rows of its `cluster`."""

    name: str
    fill: str | None
    marker: str = "square"
    outline: str | None = None
    cluster: int | None = None


class Surface:
    """An area of pixels. Legends and captions take their room first, and subplots the rest."""

    def __init__(self, width: float, height: float, captions: bool = True) -> None:
        """Without `captions`, they are only kept in `notes`, for a report to set below it."""
        self.rect, self.captions = QRectF(0, 0, width, height), captions
        self.free = self.rect.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN / 2)
        self.on_screen = active_style.get() is None
        self.artists: list[Artist] = []  # outside the subplots, in pixels
        self.axes: list[Axes] = []
        self.legend_hotspots: list[Hotspot] = []
        self.notes: list[str] = []  # the captions and hints
        self._frames: list[tuple[QRectF, AxisLayout, AxisLayout]] = []  # clip, y axis and x axis

    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.rect, palette.to_qcolor(palette.BACKGROUND))
        paint_clipped(self.artists, painter, Viewport.of_pixels(self.rect))
        for axes, (clip, *layouts) in zip(self.axes, self._frames, strict=True):
            paint_clipped(axes.artists, painter, axes.view)
            for layout in layouts:
                if not layout.axis.hidden:
                    artists = layout.artists(axes.view, clip.right())
                    paint_clipped(artists, painter, Viewport.of_pixels(clip))

    def hint(self, text: str) -> None:
        """Add a caption that only helps to read the figure, and so is not printed."""
        self.caption(text, printed=False)

    def caption(self, text: str, printed: bool = True) -> None:
        """Add text under the subplots, above any earlier caption."""
        self.notes.insert(0, text)
        if self.on_screen or (printed and self.captions):
            free = self.free
            for line in reversed(fonts.wrapped(one_line(text), free.width(), fonts.SMALL)):
                free.setBottom(free.bottom() - TEXT_HEIGHT)
                label = Label(free.left(), free.bottom(), line, (0, 0), color=palette.MUTED)
                self.artists.append(label)
            free.setBottom(free.bottom() - 2)

    def shared_x_title(self, text: str) -> None:
        x, y = self.free.center().x() + MARGIN, self.free.bottom()
        self.artists.append(Label(x, y, text, (0.5, 1), fonts.NORMAL))
        self.free.setBottom(y - TEXT_HEIGHT)

    def shared_y_title(self, text: str) -> None:
        x, y = self.free.left(), self.free.center().y()
        self.artists.append(Label(x, y, text, (0.5, 0), fonts.NORMAL, angle=-90))
        self.free.setLeft(x + TEXT_HEIGHT + 4)

    def limit_height(self, height: float) -> None:
        self.free.setHeight(min(self.free.height(), height))

    def legend(self, entries: Sequence[LegendEntry]) -> None:
        """Add a legend across the top. On screen, it takes at most a quarter of the height."""
        free = self.free
        per_line = math.ceil(len(entries) / max(self.rect.height() // (4 * ENTRY_HEIGHT), 1))
        longest = free.width() / per_line - ENTRY_PADDING
        names = [fonts.elided_on_screen(entry.name, longest) for entry in entries]
        labels = [Label(0, 0, n, (0, 0), wrap=free.width() - ENTRY_PADDING + 1) for n in names]
        widths = np.array([label.box.width() + ENTRY_PADDING for label in labels])
        if widths.sum() > free.width():  # most entries then line up in columns
            widths = widths.clip(np.quantile(widths, 0.75, method="higher"))
        area = QRectF(free.left(), free.top() - 4, 0, 0)  # of the latest entry
        bottom = area.top()
        for entry, label, width in zip(entries, labels, widths, strict=True):
            fits = area.right() + width <= free.right() + 2 * per_line
            x, y = (area.right(), area.top()) if fits else (free.left(), bottom)
            area = QRectF(x, y, width, max(label.box.height() + 3, ENTRY_HEIGHT))
            bottom, middle = max(bottom, area.bottom()), y + ENTRY_HEIGHT / 2
            marker = Markers(x + 6, middle, entry.fill, entry.marker, 8.5, entry.outline, 1.2)
            self.artists += marker, replace(label, x=x + 15, y=y + 1.6)
            self.legend_hotspots.append(Hotspot(entry.name, area, entry.cluster))
        free.setTop(bottom + 6)

    def color_bar(self, title: str, colors: Floats, low: str, high: str) -> None:
        """Add a title and a ramp of RGB colors across the top, with the values at its ends."""
        free, top = self.free, self.free.top() - 3
        label = Label(free.left(), top, title, (0, 0), wrap=free.width() - COLOR_BAR_LENGTH - 100)
        left, y = free.left() + label.box.width() + fonts.text_width(low) + 18, top + 7
        bar = Image(colors[None], left, y - 5, left + COLOR_BAR_LENGTH, y + 5)
        ends = Label(bar.x0 - 5, y, low, (1, 0.5)), Label(bar.x1 + 5, y, high, (0, 0.5))
        self.artists += label, bar, *ends
        free.setTop(top + label.box.height() + 8)

    def subplot(self, axes: Axes) -> Axes:
        return self.subplots([axes])[0]

    def subplots(self, grid: list[Axes], columns: int | None = None) -> list[Axes]:
        """Place the axes so that they line up, in a grid that fills the free area."""
        free, columns = self.free, columns or self._best_columns(len(grid))
        rows = math.ceil(len(grid) / columns)
        width, height = free.width() / columns, free.height() / rows  # of a cell of the grid
        titles = [_title_labels(axes.title, width - 6) for axes in grid]
        top = 6 + max(sum(label.box.height() for label in title) for title in titles)
        # The room for each axis depends on the other's, so the y axes start from a rough length.
        may_slant = any(fonts.text_width(t) > LONG_LABEL for axes in grid for t in axes.x.labels)
        y_length = 0.65 * height if may_slant else height - top - 40
        label_width = min(0.33 * free.width(), 0.55 * width)
        y_axes = [AxisLayout(axes.y, True, label_width, y_length) for axes in grid]
        lefts = [max(y.thickness(0.8 * height) for y in y_axes[k::columns]) for k in range(columns)]
        x_length = max(width - max(lefts) - 2 * MARGIN, SHORTEST_AXIS)
        x_axes = [AxisLayout(axes.x, False, min(0.3 * height, 130), x_length) for axes in grid]
        for x in x_axes[::columns]:  # the first slanted label must not run off the surface
            lefts[0] = max(lefts[0], x.left_overhang(max(width - lefts[0] - MARGIN, SHORTEST_AXIS)))
        lefts[0] += 8 * any(axes.zoomable and not axes.y.hidden for axes in grid)  # more digits
        x_length = max((free.width() - sum(lefts)) / columns - MARGIN, SHORTEST_AXIS)
        bottom = max(x.thickness(x_length) for x in x_axes) + 6 * (rows > 1)
        for k, axes in enumerate(grid):
            row, column = divmod(k, columns)
            left = free.left() + sum(lefts[:column]) + column * (x_length + MARGIN)
            cell_width = lefts[column] + x_length + MARGIN
            cell = QRectF(left, free.top() + row * height, cell_width, height)
            axes.rect = cell.adjusted(lefts[column], top, -MARGIN, 0)
            axes.rect.setHeight(max(height - top - bottom, SHORTEST_AXIS))
            axes.set_limits()
            clip = cell.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
            self._frames.append((clip, y_axes[k], x_axes[k]))
            y = cell.top() + 2
            for label in titles[k]:
                middle = min(axes.rect.center().x(), cell.right() - label.box.width() / 2 - 3)
                self.artists.append(replace(label, x=middle, y=y))
                y += label.box.height()
        self.axes += grid
        return grid

    def _best_columns(self, count: int) -> int:
        """The number of columns that gives the largest subplots and few empty cells."""

        def size(columns: int) -> float:
            rows = math.ceil(count / columns)
            side = min(self.free.width() / columns / 1.15, self.free.height() / rows)
            return side * (count / columns / rows) ** 0.5

        return max(range(1, count + 1), key=size)


def _title_labels(title: str, width: float) -> list[Label]:
    """A subplot's title in bold, and its further lines muted. They are yet to be placed."""
    labels = []
    for k, line in enumerate(title.splitlines()):
        color = palette.MUTED if k else palette.FOREGROUND
        text = fonts.elided_on_screen(line, (1 if k else 1.6) * width)
        labels.append(Label(0, 0, text, (0.5, 0), color=color, bold=not k, wrap=width + 1))
    return labels

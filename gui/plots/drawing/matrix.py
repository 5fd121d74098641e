"""A grid of colored cells, with their values where there is room."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF

from engine.core.arrays import Floats
from gui.plots.drawing.chart import PlotArea, Spot
from gui.plots.drawing.look import SMALL, SMALLEST, PlotColors, hex_color, readable_on, text_width
from gui.plots.drawing.marks import Boxes, Label, Picture, strokes

MOST_SHAPES = 400  # larger grids are one picture, without values


def draw_matrix(
    chart: PlotArea,
    look: PlotColors,
    colors: Floats,
    value: Callable[[int, int], str],
    describe: Callable[[int, int], str],
    choice: Callable[[int, int], object] = lambda line, column: None,
) -> None:
    """`colors` is lines × columns × 3. The functions take a line and a column."""
    lines, columns = colors.shape[:2]

    def spot(x: float, y: float) -> Spot:
        line, column = min(max(round(y), 0), lines - 1), min(max(round(x), 0), columns - 1)
        return Spot(describe(line, column), QRectF(column, line, 0, 0), choice(line, column))

    chart.describe = spot
    if lines * columns > MOST_SHAPES:
        chart.add(Picture(colors, -0.5, -0.5, columns - 0.5, lines - 0.5))
        return
    cells = {(y, x): value(y, x) for y in range(lines) for x in range(columns)}
    widest = max(text_width(text, SMALL) for text in set(cells.values()))
    width, height = chart.rect.width() / columns - 3, chart.rect.height() / lines - 1
    size = int(min(SMALL + 1, SMALL * width / max(widest, 1), height))
    for (y, x), text in cells.items():
        fill = hex_color(colors[y, x])
        chart.add(Boxes(x - 0.5, y - 0.5, x + 0.5, y + 0.5, fill))
        if size >= SMALLEST:
            chart.add(Label(x, y, text, readable_on(fill), size=size))
    across, down = np.arange(columns - 1) + 0.5, np.arange(lines - 1) + 0.5
    chart.add(
        strokes(across, -0.5, across, lines - 0.5, color=look.background),
        strokes(-0.5, down, columns - 0.5, down, color=look.background),
    )

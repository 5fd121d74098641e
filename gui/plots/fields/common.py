"""What the figures of regions and sites share: pages of names, and a grid of clusters by time."""

from collections.abc import Callable

import numpy as np

from engine.core.arrays import Ints
from engine.core.messages import tr
from gui.plots.drawing import Axes, palette
from gui.plots.figure import Figure, PlotOption

MOST_PAGES = 200


def page_options(count: int, size: int, label: str, advice: str) -> list[PlotOption]:
    """The option "first", which picks a page of `size` names; none if all fit on one."""
    items = {
        tr("{first} to {last}", first=start + 1, last=min(start + size, count)): start
        for start in range(0, min(count, MOST_PAGES * size), size)
    }
    return [PlotOption("first", label, advice, 0, items)] if count > size else []


def draw_cluster_grid(
    figure: Figure, axes: Axes, labels: Ints, blank: str, text: Callable[[int, int], str] | None
) -> None:
    """Color each cell by its label, and write its `text` or else its cluster's number in it."""
    colors = [*(style.color for style in figure.styles), palette.BACKGROUND]
    names = [*figure.cluster_names, blank]
    axes.heat_map(
        np.array([palette.to_rgb(color) for color in colors])[labels],
        text or (lambda y, x: str(labels[y, x] + 1 or "")),
        lambda y, x: f"{axes.y.labels[y]}\n{axes.x.labels[x]}\n{names[labels[y, x]]}",
    )

"""What a plot consists of: a `Plot` declares it, and builds its `Figure` from the `PlotData`.

Building a figure may be slow, and happens off the GUI thread. Drawing it is quick, and is the same
for the window, a saved picture and the report.
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from msgspec import field
from PySide6.QtCore import QRectF

from engine.clustering.model import Prediction
from engine.clustering.styles import Style, cluster_name
from engine.core.arrays import Ints
from engine.core.frozen import Frozen
from engine.core.messages import InputError, Text, tr
from engine.core.parameters import Settings
from engine.core.progress import UNWATCHED, Progress
from engine.field import required
from engine.preparation.pipeline import PREPARATION, prepare
from engine.preparation.prepared import Prepared
from engine.result import Result
from engine.table.edits import COLUMNS
from engine.table.table import Table
from gui.plots.drawing import Axes, Axis, LegendEntry, Surface, palette
from gui.plots.drawing.artists import Label, Markers
from gui.plots.drawing.links import PointLink, RowLink
from gui.plots.drawing.point_cloud import PointCloud

Options = Mapping[str, Any]  # the value of each `PlotOption`, by its name
MOST_RINGS = 1000  # around new rows
MOST_PAGES = 200  # of names, in a drop-down list


class Figure:
    """The base of all figures, which work out their values in `__init__` and never change them."""

    styles: tuple[Style, ...] = ()  # of the clusters
    links: Sequence[RowLink] = ()  # one for each subplot of rows; dropped for printing
    new_rows: Sequence[PointLink] = ()  # likewise, for new rows that were assigned to the clusters
    point_names: tuple[str, ...] = ()  # if its points can be labeled
    labeled = False
    height_per_width = 0.66

    def draw(self, surface: Surface) -> None:
        raise NotImplementedError

    def height(self, width: float) -> float:
        """Its height in print, in pixels. Many figures grow with their bars or subplots."""
        return self.height_per_width * width

    def having(self, **values: Any) -> Self:
        """A copy with other values."""
        vars(changed := copy.copy(self)).update(values)
        return changed

    def render(self, surface: Surface, limits: Sequence[QRectF | None] = ()) -> Surface:
        """Fill the surface, in colors that suit it. `limits` are those of zoomed subplots."""
        figure = self.having(styles=palette.adapted(self.styles))
        figure.draw(surface)
        for axes, zoomed in zip(surface.axes, limits, strict=False):
            axes.set_limits(zoomed)
        for axes, link in zip(surface.axes, self.links, strict=False):
            axes.link = link
        figure.annotate(surface)
        return surface

    def annotate(self, surface: Surface) -> None:
        """Draw what lies on top of the zoomed subplots: here, the new rows."""
        for axes, link in zip(surface.axes, self.new_rows, strict=False):
            axes.new_link, points = link, link.points
            axes.add(PointCloud(points, self.styles, palette.FOREGROUND))
            if len(points) <= MOST_RINGS:
                axes.add(Markers(points.x, points.y, None, "circle", 14, palette.FOREGROUND, 1.2))

    @property
    def cluster_names(self) -> list[str]:
        return [cluster_name(cluster, style) for cluster, style in enumerate(self.styles)]

    def cluster_axis(self, most_names: int = 0) -> Axis:
        """An axis of the clusters, by name if they are few, or else by number."""
        if len(self.styles) <= most_names:
            return Axis.categorical(self.cluster_names)
        return Axis.categorical([str(k + 1) for k in range(len(self.styles))], tr("Cluster"))

    def cluster_legend(self, with_no_cluster: bool = False) -> list[LegendEntry]:
        entries = []
        for k, (name, style) in enumerate(zip(self.cluster_names, self.styles, strict=True)):
            numbered = f"{k + 1}  {name}" if style.name else name
            entries.append(LegendEntry(numbered, style.color, style.marker, cluster=k))
        if with_no_cluster:
            style = palette.NO_CLUSTER
            entries.append(LegendEntry(tr("No cluster"), style.color, style.marker, cluster=-1))
        if self.new_rows:
            entries.append(LegendEntry(tr("New rows"), None, "circle", palette.FOREGROUND))
        return entries

    def draw_cluster_grid(
        self, axes: Axes, labels: Ints, blank: str, text: Callable[[int, int], str] | None = None
    ) -> None:
        """Color each cell by its label, and write its `text` or else its cluster's number in it."""
        colors = [*(style.color for style in self.styles), palette.BACKGROUND]
        names = [*self.cluster_names, blank]
        axes.heat_map(
            np.array([palette.to_rgb(color) for color in colors])[labels],
            text or (lambda y, x: str(labels[y, x] + 1 or "")),
            lambda y, x: f"{axes.y.labels[y]}\n{axes.x.labels[x]}\n{names[labels[y, x]]}",
        )


class Placeholder(Figure):
    """A message in place of a figure."""

    def __init__(self, text: Text) -> None:
        self.text = text

    def draw(self, surface: Surface) -> None:
        x, y, width = surface.free.center().x(), surface.free.center().y(), surface.free.width()
        label = Label(x, y, str(self.text), size=13, color=palette.MUTED, wrap=width)
        surface.artists.append(label)


class PlotData(Frozen, eq=False):
    """What a figure is built from: the table, and any result, new rows and filter."""

    table: Table
    settings: Settings
    result_or_none: Result | None = None
    prediction: Prediction | None = None
    visible: Ints | None = None  # the table's rows that pass the filter, or None for all
    progress: Progress = UNWATCHED

    @classmethod
    def of(cls, result: Result, progress: Progress = UNWATCHED) -> "PlotData":
        return cls(result.table, result.asked, result, progress=progress)

    @property
    def result(self) -> Result:
        return required(self.result_or_none)

    @cached_property
    def prepared(self) -> Prepared:
        """The rows as the present settings prepare them; those may be newer than the result."""
        if self.result_or_none and self.same_preparation(self.result.asked):
            return self.result.prepared
        return prepare(self.table, self.settings, self.progress)

    def same_preparation(self, settings: Settings) -> bool:
        return self.settings.agree(settings, (*COLUMNS, *PREPARATION))

    @property
    def feature_titles(self) -> list[str]:
        return [column.title for column in self.table.measurements]

    def prepared_features(self, page: range) -> list[int]:
        """The positions in the pipeline of a page of the table's features, if they were kept."""
        wanted = {column.name for column in self.table.measurements[page.start : page.stop]}
        if kept := [k for k, name in enumerate(self.prepared.pipeline.names) if name in wanted]:
            return kept
        raise InputError(Text("All these columns are left out."))

    def shown(self, rows: Ints) -> Ints | slice:
        """The positions in `rows` of those that pass the filter."""
        if self.visible is None:
            return slice(None)
        return np.flatnonzero(np.isin(rows, self.visible, kind="table"))


class PlotOption(Frozen):
    """A drop-down list of `items` (label → value), or without them a check box."""

    name: str
    label: str
    help: str
    default: Any = False
    items: Mapping[str, Any] = field(default_factory=dict)


class Plot(Frozen):
    """One entry in the list of plots."""

    title: Text
    help: Text
    build: Callable[[PlotData, Options], Figure]  # usually the figure's class
    options: Callable[[PlotData], Sequence[PlotOption]] = lambda _: ()
    applies: Callable[[PlotData], object] = lambda _: True  # true if the plot is to be offered
    key: str = ""  # by which a `Fix` or the report asks for it
    replaces: str = ""  # the key of a plot that would only repeat it, and is then not offered

    def figure(self, data: PlotData, **options: Any) -> Figure:
        """Build the figure, with defaults for the options that are not given."""
        defaults = {option.name: option.default for option in self.options(data)}
        return self.build(data, defaults | options)


def page_option(
    titles: Sequence[str], size: int, ranking: Ints | None = None, singly: bool = False
) -> PlotOption:
    """The option "page", whose values are the positions of up to `size` columns.

    The top of a `ranking` makes the first page, and `singly` adds a page for each column.
    """
    count, items = len(titles), dict[str, Sequence[int]]()
    if ranking is not None and count > size:
        items[tr("Those that separate best")] = tuple(sorted(ranking[:size].tolist()))
    ends = np.linspace(0, count, -(-count // size) + 1).round().astype(int)  # of even pages
    for start, stop in pairwise(ends.tolist()):
        label = tr("{first} to {last}", first=start + 1, last=stop) if count > size else tr("All")
        items[label] = range(start, stop)
    if singly and count > 1:
        items |= {title: range(k, k + 1) for k, title in enumerate(titles)}
    advice = tr("The columns that are shown.")
    return PlotOption("page", tr("Columns"), advice, next(iter(items.values())), items)


def name_pages(count: int, size: int, label: str, advice: str) -> list[PlotOption]:
    """The option "first", which picks a page of `size` names; none if all fit on one."""
    items = {
        tr("{first} to {last}", first=start + 1, last=min(start + size, count)): start
        for start in range(0, min(count, MOST_PAGES * size), size)
    }
    return [PlotOption("first", label, advice, 0, items)] if count > size else []


def log_option(default: bool = False) -> PlotOption:
    advice = tr("Spreads out skewed values. Only for columns whose values are all above 0.")
    return PlotOption("log", tr("Log scale"), advice, default)

"""The scores as bars from the best down, and each region's cluster year by year."""

import numpy as np

from engine.core.arrays import Ints
from engine.core.messages import Text, tr
from engine.field import required
from engine.fields.ranking.listings import row_names
from engine.fields.ranking.ranks import panel_of, ranks_of
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Label, Rectangles
from gui.plots.drawing.fonts import SMALLEST
from gui.plots.drawing.links import CellLink
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption, name_pages

MOST_NAMES = 36  # on a page


class RankedPage(Figure):
    """The base of the figures that list a page of rows or regions, from the best."""

    labels: Ints
    first: int  # the place of the page's first name, from 0
    total: int

    def height(self, width: float) -> float:
        return 90 + 14 * len(self.labels)

    def draw_frame(self, surface: Surface, x: Axis, y: Axis) -> Axes:
        if (count := len(self.labels)) < self.total:
            ends = {"first": self.first + 1, "last": self.first + count}
            surface.caption(tr("Places {first} to {last} of {total:,}.", **ends, total=self.total))
        surface.legend(self.cluster_legend())
        surface.limit_height(70 + 30 * count)
        return surface.subplot(Axes(x, y))


class ScoreBars(RankedPage):
    """A bar for each row's score in one year."""

    def __init__(self, data: PlotData, options: Options) -> None:
        ranks, self.styles = required(ranks_of(data.result)), data.result.styles
        ranked, title = ranks.of_year(options.get("year")), tr("Score")
        self.first, self.total = min(options.get("first", 0), len(ranked) - 1), len(ranked)
        rows = ranked[self.first : self.first + MOST_NAMES]
        self.labels, self.scores = ranks.labels[rows], ranks.scores[rows]
        if ranks.year:
            title = tr("{name} ({date})", name=title, date=ranks.year.text(rows[0]))
        low, high = float(self.scores.min(initial=0)), float(self.scores.max(initial=0))
        self.x = Axis(title, low, 1.12 * high or 1)
        self.y = Axis.categorical(row_names(data.result, rows))

    def draw(self, surface: Surface) -> None:
        axes = self.draw_frame(surface, self.x, self.y)
        styles, names = (*self.styles, palette.NO_CLUSTER), [*self.cluster_names, tr("No cluster")]
        for y, (score, label) in enumerate(zip(self.scores, self.labels, strict=True)):
            axes.add(Rectangles(0, y - 0.38, score, y + 0.38, styles[label].color))
            axes.add(Label(score, y, f"{score:.4f}", (0, 0.5), SMALLEST, shift=(4, 0)))
            axes.add_tooltip(f"{self.y.labels[y]}\n{names[label]}", y=(y - 0.5, y + 0.5))


class MovesChart(RankedPage):
    """A grid of regions × years in the colors of their clusters, with any ranks in the cells."""

    def __init__(self, data: PlotData, options: Options) -> None:
        result, panel = data.result, required(panel_of(data.result))
        self.styles, self.total = result.styles, len(panel.names)
        self.first = options.get("first", 0)
        page = slice(self.first, self.first + MOST_NAMES)
        rows, self.labels = panel.rows[page], panel.grid(result.labels, -1)[page]
        self.links = [CellLink(rows[rows >= 0], np.flatnonzero(rows >= 0), rows.shape)]
        self.x, self.y = Axis.categorical(panel.years), Axis.categorical(panel.names[page])
        self.ranks = panel.grid(ranks.ranks)[page] if (ranks := ranks_of(result)) else None

    def draw(self, surface: Surface) -> None:
        if ranked := self.ranks is not None:
            key = tr("Numbers are ranks. ↑ marks a move to a better class, and ↓ to a worse one.")
            surface.caption(key)
        axes = self.draw_frame(surface, self.x, self.y)
        self.draw_cluster_grid(axes, self.labels, tr("No cluster"), self._rank if ranked else None)

    def _rank(self, region: int, year: int) -> str:
        """A cell's rank, with an arrow if its class differs from the region's one before."""
        if (labels := self.labels[region, : year + 1])[-1] < 0:
            return ""
        latest = labels[labels >= 0][-2:]
        arrow = ("", " ↑", " ↓")[np.sign(latest[0] - latest[-1])]
        return f"{required(self.ranks)[region, year]:.0f}{arrow}"


def _pages(count: int) -> list[PlotOption]:
    return name_pages(count, MOST_NAMES, tr("Places"), tr("The places that are shown."))


def _score_options(data: PlotData) -> list[PlotOption]:
    ranks = required(ranks_of(data.result))
    years, counts = np.unique(ranks.years[ranks.order], return_counts=True)
    if not ranks.year:
        return _pages(int(counts.max()))
    items = {ranks.year.categories[0][year]: year for year in years.tolist() if year >= 0}
    year = PlotOption("year", ranks.year.name, tr("The year that is shown."), years[-1], items)
    return [year, *_pages(int(counts.max()))]


SCORES = Plot(
    Text("Scores"),
    Text("Each row's score, from the best, in the color of its cluster."),
    ScoreBars,
    _score_options,
    lambda data: ranks_of(data.result),
    key="scores",
)
MOVES = Plot(
    Text("Clusters by year"),
    Text("Who moved between the clusters."),
    MovesChart,
    lambda data: _pages(len(required(panel_of(data.result)).names)),
    lambda data: panel_of(data.result),
    key="moves",
)

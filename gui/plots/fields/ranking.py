"""The scores as bars from the best down, and each region's cluster year by year."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.messages import Text, tr
from engine.fields.ranking.listings import row_names
from engine.fields.ranking.ranks import panel_of, ranks_of
from gui.plots.drawing import Axes, Axis, Surface, palette
from gui.plots.drawing.artists import Label, Rectangles
from gui.plots.drawing.fonts import SMALLEST
from gui.plots.drawing.links import CellLink
from gui.plots.figure import Figure, Options, Plot, PlotData, PlotOption

MOST_NAMES, MOST_PAGES = 36, 200


class RankFigure(Figure):
    """A line for each of some rows or regions."""

    lines: Axis
    labels: Ints
    first: int  # the place of the first line, from 0
    total: int

    def height(self, width: float) -> float:
        return 90 + 14 * len(self.labels)

    def begin(self, surface: Surface) -> None:
        if (count := len(self.labels)) < self.total:
            ends = {"first": self.first + 1, "last": self.first + count}
            surface.caption(tr("Places {first} to {last} of {total:,}.", **ends, total=self.total))
        surface.legend(self.cluster_legend())
        surface.limit_height(70 + 30 * count)


class ScoreBars(RankFigure):
    title: str
    scores: Floats

    def draw(self, surface: Surface) -> None:
        self.begin(surface)
        low, high = float(self.scores.min(initial=0)), float(self.scores.max(initial=0))
        x = Axis(self.title, low, 1.12 * high or 1)
        axes = surface.subplot(Axes(x, self.lines))
        for y, (score, label) in enumerate(zip(self.scores, self.labels, strict=True)):
            axes.add(
                Rectangles(
                    0, y - 0.38, score, y + 0.38, (*self.styles, palette.NO_CLUSTER)[label].color
                ),
                Label(score, y, f"{score:.4f}", (0, 0.5), SMALLEST, shift=(4, 0)),
            )
            cluster = [*self.cluster_names, tr("No cluster")][label]
            axes.add_tooltip(f"{self.lines.labels[y]}\n{cluster}", y=(y - 0.5, y + 0.5))


class MovesChart(RankFigure):
    """Its `labels` are regions × years, with −1 for a year without a row."""

    years: Axis
    ranks: Floats | None

    def draw(self, surface: Surface) -> None:
        if self.ranks is not None:
            surface.caption(
                tr("Numbers are ranks. ↑ marks a move to a better class, and ↓ to a worse one.")
            )
        self.begin(surface)
        lookup = np.array(
            [*(palette.to_rgb(s.color) for s in self.styles), palette.to_rgb(palette.BACKGROUND)]
        )

        def text(region: int, year: int) -> str:
            labels = self.labels[region, : year + 1]
            if self.ranks is None or labels[-1] < 0:
                return str(labels[-1] + 1 or "")
            latest = labels[labels >= 0][-2:]
            arrow = ("", " ↑", " ↓")[np.sign(latest[0] - latest[-1])]
            return f"{self.ranks[region, year]:.0f}{arrow}"

        def describe(region: int, year: int) -> str:
            cluster = [*self.cluster_names, tr("No cluster")][self.labels[region, year]]
            return f"{self.lines.labels[region]}\n{self.years.labels[year]}\n{cluster}"

        axes = surface.subplot(Axes(self.years, self.lines))
        axes.heat_map(lookup[self.labels], text, describe)


def _pages(count: int) -> list[PlotOption]:
    items = {
        tr("{first} to {last}", first=start + 1, last=min(start + MOST_NAMES, count)): start
        for start in range(0, min(count, MOST_PAGES * MOST_NAMES), MOST_NAMES)
    }
    option = PlotOption("first", tr("Places"), tr("The places that are shown."), 0, items)
    return [option] * (count > MOST_NAMES)


def _score_options(data: PlotData) -> list[PlotOption]:
    ranks = ranks_of(data.result)
    assert ranks
    years, counts = np.unique(ranks.years[ranks.order], return_counts=True)
    if not ranks.year:
        return _pages(int(counts.max()))
    items = {ranks.year.categories[0][year]: year for year in years.tolist() if year >= 0}
    year = PlotOption("year", ranks.year.name, tr("The year that is shown."), years[-1], items)
    return [year, *_pages(int(counts.max()))]


def _build_scores(data: PlotData, options: Options) -> ScoreBars:
    result, ranks = data.result, ranks_of(data.result)
    assert ranks
    ranked = ranks.of_year(options.get("year"))
    first = min(options.get("first", 0), len(ranked) - 1)
    rows, title = ranked[first : first + MOST_NAMES], tr("Score")
    if ranks.year:
        title = tr("{name} ({date})", name=title, date=ranks.year.text(rows[0]))
    return ScoreBars(
        styles=result.styles,
        lines=Axis.categorical(row_names(result, rows)),
        labels=ranks.labels[rows],
        first=first,
        total=len(ranked),
        title=title,
        scores=ranks.scores[rows],
    )


def _build_moves(data: PlotData, options: Options) -> MovesChart:
    result, panel, first = data.result, panel_of(data.result), options.get("first", 0)
    assert panel
    page = slice(first, first + MOST_NAMES)
    rows = panel.rows[page]
    cells = np.flatnonzero(rows >= 0)
    return MovesChart(
        styles=result.styles,
        links=(CellLink(rows.ravel()[cells], cells, rows.shape),),
        lines=Axis.categorical(panel.names[page]),
        labels=panel.grid(result.labels, -1)[page],
        first=first,
        total=len(panel.names),
        years=Axis.categorical(panel.years),
        ranks=panel.grid(ranks.ranks)[page] if (ranks := ranks_of(result)) else None,
    )


SCORES = Plot(
    Text("Scores"),
    Text("Each row's score, from the best, in the color of its cluster."),
    _build_scores,
    _score_options,
    lambda data: ranks_of(data.result) is not None,
    key="scores",
)
MOVES = Plot(
    Text("Clusters by year"),
    Text("Who moved between the clusters."),
    _build_moves,
    lambda data: _pages(len(panel.names) if (panel := panel_of(data.result)) else 0),
    lambda data: panel_of(data.result) is not None,
    key="moves",
)

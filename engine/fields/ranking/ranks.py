"""Each row's score and rank, and each region's rows over the years."""

from functools import cached_property
from typing import Any

import numpy as np

from ...clustering.model import Placement
from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen, cached_on_argument
from ...core.parameters import Settings
from ...table.panel import distinct_regions, recurs_yearly, year_column
from ...table.table import Column, Table
from ...table.vocabulary import key, known
from ..water.sites import visits_of
from .steps import Scoring, method_weights

TIED = 12  # decimals to which two scores must agree to share a rank


class Ranks(Frozen, eq=False):
    """The scores and ranks of all the table's rows, with NaN for a row that was left out."""

    scores: Floats
    ranks: Floats  # 1 is the highest score of its year; ties share the better rank
    labels: Ints
    weights: Floats  # of the features
    by_method: bool  # whether the clustering method gave those, or else the entropy weight method
    year: Column | None
    years: Ints  # each row's place among the year's values; 0 without years

    @cached_property
    def order(self) -> Ints:
        """The ranked rows, year by year and from the best."""
        rows = np.flatnonzero(np.isfinite(self.scores))
        return rows[np.lexsort((self.ranks[rows], self.years[rows]))]

    def of_year(self, year: int | None = None) -> Ints:
        """The rows of one year from the best; by default, of the latest."""
        years = self.years[self.order]
        return self.order[years == (years[-1] if year is None else year)]

    def as_frame(self) -> Any:
        """What callers find as `result.ranking`. Clusters count from 0, as `labels` do."""
        import pandas as pd

        ranks = self.ranks if np.isnan(self.ranks).any() else self.ranks.astype(int)
        return pd.DataFrame({"score": self.scores, "rank": ranks, "cluster": self.labels})


class Panel(Frozen, eq=False):
    """The regions that were clustered in more than one year."""

    region: Column
    names: tuple[str, ...]  # the best of the latest year first
    years: tuple[str, ...]  # the earliest first
    rows: Ints  # regions × years: the table's row, or −1

    def grid(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """Values of the table's rows, as regions × years."""
        return np.where(self.rows >= 0, values[self.rows], blank)

    @property
    def ends(self) -> tuple[Ints, Ints]:
        """Each region's row in its first year, and in its last."""
        present, regions = self.rows >= 0, np.arange(len(self.rows))
        first, last = present.argmax(1), -1 - present[:, ::-1].argmax(1)
        return self.rows[regions, first], self.rows[regions, last]


def region_and_year(table: Table, settings: Settings) -> tuple[Column, Column] | None:
    """The two columns that make the table a panel."""
    region = table.find(settings.site) if settings.site else table.identifier
    year = region and year_column(table.columns)
    return (region, year) if region and year and recurs_yearly(region, year) else None


@cached_on_argument
def ranks_of(placement: Placement) -> Ranks | None:
    """The rows' scores and ranks, if a ranking was asked for."""
    prepared, table, learned = placement.prepared, placement.table, placement.model.fit.learned
    if not (scoring := prepared.pipeline.step(Scoring)):
        return None
    scores = scoring.row_scores(prepared, learned)
    # Ranks are by year in a panel, or under a column simply called the year; not one of founding.
    column, panel = year_column(table.columns), region_and_year(table, placement.model.settings)
    column = column if column and (panel or key(column.name) in known.short_years) else None
    years = column.categories[1] if column else np.zeros(len(table), int)
    ranks, falling = np.empty(len(scores)), -scores.round(TIED)
    for year in np.unique(used := years[prepared.rows]):
        of_year = falling[used == year]
        ranks[used == year] = np.searchsorted(np.sort(of_year), of_year) + 1
    scores, ranks = prepared.spread_out(scores), prepared.spread_out(ranks)
    weights = scoring.weights(prepared.pipeline, learned)
    by_method = method_weights(prepared.pipeline, learned) is not None
    return Ranks(scores, ranks, placement.labels, weights, by_method, column, years)


@cached_on_argument
def panel_of(placement: Placement) -> Panel | None:
    """The regions × years, if the table is a panel. Sampling sites have `Visits` instead."""
    found = region_and_year(placement.table, placement.model.settings)
    if not found or visits_of(placement):
        return None
    (names, regions), (years, periods) = distinct_regions(found[0]), found[1].categories
    used = np.flatnonzero((placement.labels >= 0) & (regions >= 0) & (periods >= 0))
    rows = np.full((len(names), len(years)), -1)
    rows[regions[used], periods[used]] = used
    kept, filled = np.flatnonzero((rows >= 0).any(1)), np.flatnonzero((rows >= 0).any(0))
    if len(filled) < 2:
        return None
    panel = Panel(found[0], names, tuple(years[k] for k in filled), rows[np.ix_(kept, filled)])
    last, ranks = panel.ends[1], ranks_of(placement)
    order = np.lexsort((last, (ranks.ranks if ranks else placement.labels)[last], -periods[last]))
    return Panel(found[0], tuple(names[k] for k in kept[order]), panel.years, panel.rows[order])

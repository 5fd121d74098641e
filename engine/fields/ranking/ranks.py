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
from .steps import Scoring

TIED = 12  # decimals to which two scores must agree to share a rank


class Ranks(Frozen, eq=False):
    """Arrays over all the table's rows, with NaN for a row that was left out."""

    scores: Floats
    ranks: Floats  # 1 is the highest score of its year; ties share the better rank
    labels: Ints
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
        """Clusters count from 0, as `labels` do."""
        import pandas as pd

        ranks = self.ranks if np.isnan(self.ranks).any() else self.ranks.astype(int)
        return pd.DataFrame({"score": self.scores, "rank": ranks, "cluster": self.labels})


class Panel(Frozen, eq=False):
    """The regions that were clustered in more than one year."""

    region: Column
    year: Column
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
    region = table.find(settings.site) if settings.site else table.identifier
    year = region and year_column(table.columns)
    return (region, year) if region and year and recurs_yearly(region, year) else None


def _ranking_year(table: Table, settings: Settings) -> Column | None:
    """A panel's, or one that is simply called the year. A year of founding parts no ranking."""
    year = year_column(table.columns)
    if year and (key(year.name) in known.short_years or region_and_year(table, settings)):
        return year
    return None


@cached_on_argument
def ranks_of(placement: Placement) -> Ranks | None:
    """None unless a ranking was asked for."""
    prepared, table = placement.prepared, placement.table
    if not (scoring := prepared.pipeline.step(Scoring)):
        return None
    scores = scoring.row_scores(prepared, placement.model.fit.learned)
    column = _ranking_year(table, placement.model.settings)
    years = column.categories[1] if column else np.zeros(len(table), int)
    ranks, falling = np.empty(len(scores)), -scores.round(TIED)
    for year in np.unique(used := years[prepared.rows]):
        own = falling[used == year]
        ranks[used == year] = np.searchsorted(np.sort(own), own) + 1
    scores, ranks = prepared.spread_out(scores), prepared.spread_out(ranks)
    return Ranks(scores, ranks, placement.labels, column, years)


@cached_on_argument
def panel_of(placement: Placement) -> Panel | None:
    """Sampling sites are visits instead."""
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
    panel = Panel(*found, names, tuple(years[k] for k in filled), rows[np.ix_(kept, filled)])
    last, ranks = panel.ends[1], ranks_of(placement)
    order = np.lexsort((last, (ranks.ranks if ranks else placement.labels)[last], -periods[last]))
    return Panel(*found, tuple(names[k] for k in kept[order]), panel.years, panel.rows[order])

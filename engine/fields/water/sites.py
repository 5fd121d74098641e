"""Sites that were sampled more than once, and the clusters that they fell in over time."""

import re
from functools import cached_property

import numpy as np

from ...clustering.model import Placement
from ...core.arrays import Ints
from ...core.frozen import Frozen, cached_on_argument
from ...core.parameters import Settings
from ...table.panel import is_regional, region_column
from ...table.table import Column, Kind, Role, Table
from ...table.vocabulary import key

_SITE = re.compile(
    r"(monitoring|sampling|sample)?(site|station|well|borehole|bore|piezometer|spring|location"
    r"|point|messstelle)(id|no|nr|number|name|code)?"
    r"|(监测|采样|取样|观测)?(站点?|点位?|测点|样点|井|孔|断面|地点)(编?号|名称?|代码)?"
)
_PERIOD = re.compile(
    r"(sampl(e|ing))?(date|year|month|season|campaign|round|period)"
    r"|(监测|采样|取样)?(日期|时间|年份?|年度|月份?|季节|水?期|批次)"
)
_SEASONS_AND_MONTHS = (
    "jan feb mar apr may jun jul aug sep oct nov dec spr sum aut fal win pre mon pos 春 夏 秋 冬"
)


class Visits(Frozen, eq=False):
    """The clustered rows that have a site, by site and then by date."""

    site_column: Column
    date_column: Column | None  # without one, a site's samples are numbered in their order
    site_names: tuple[str, ...]
    date_names: tuple[str, ...]  # the earliest first
    # For each visit: the table's row, its places among those names, and its cluster.
    rows: Ints
    sites: Ints
    dates: Ints
    labels: Ints
    clusters: int

    @cached_property
    def counts(self) -> Ints:
        """The number of visits, as sites × clusters."""
        cells, size = self.sites * self.clusters + self.labels, len(self.site_names)
        return np.bincount(cells, minlength=size * self.clusters).reshape(size, self.clusters)

    @cached_property
    def moves(self) -> Ints:
        """The visits that found another cluster than the site's visit before."""
        return np.flatnonzero((np.diff(self.sites) == 0) & (np.diff(self.labels) != 0)) + 1

    @property
    def changed(self) -> Ints:
        """The sites that changed cluster."""
        return np.unique(self.sites[self.moves])


def site_and_date(table: Table, settings: Settings) -> tuple[Column, Column | None] | None:
    """The columns that the user has named, or else sites that recur on other dates."""
    others = [c for c in table.columns if c.role != Role.FEATURE or c.is_category]
    dates = [c for c in others if c.kind == Kind.DATE]
    dates += [c for c in others if c.kind != Kind.EMPTY and _PERIOD.fullmatch(key(c.name))]
    dates = [table.column(settings.date, "date")] if settings.date else dates
    if settings.site:
        site = table.column(settings.site, "site")
        regions = is_regional(site) and region_column([site, *dates])
        return None if regions else (site, next(iter(dates), None))
    sites = [c for c in others if _SITE.fullmatch(key(c.name))] if dates else []
    return next(((s, d) for s in sites for d in dates if _is_revisited(s, d)), None)


@cached_on_argument
def visits_of(placement: Placement) -> Visits | None:
    if not (found := site_and_date(placement.table, placement.model.settings)):
        return None
    (site, date), labels = found, placement.labels
    if not len(rows := np.flatnonzero((labels >= 0) & (site.categories[1] >= 0))):
        return None
    names, sites = _levels(site, rows)
    rows, sites = rows[np.argsort(sites, kind="stable")], np.sort(sites)
    if date:
        days, dates = _levels(date, rows, by_time=True)
    else:
        dates = np.arange(len(rows)) - np.searchsorted(sites, sites)
        days = tuple(str(number + 1) for number in range(dates.max() + 1))
    order = np.lexsort((dates, sites))
    rows, dates = rows[order], dates[order]
    return Visits(site, date, names, days, rows, sites, dates, labels[rows], placement.clusters)


def _is_revisited(site: Column, date: Column) -> bool:
    """Whether most rows are a site's only sample of their date, and many are not its first."""
    (names, places), (days, dates) = site.categories, date.categories
    pairs = (places * len(days) + dates)[(places >= 0) & (dates >= 0)]
    sites, visits = len(names), len(np.unique(pairs))
    return sites > 1 and visits >= 1.2 * sites and visits >= 0.8 * len(pairs)


def _levels(column: Column, rows: Ints, by_time: bool = False) -> tuple[tuple[str, ...], Ints]:
    """The rows' distinct values, with "?" last for gaps, and each row's place among them.

    They are in the table's order, as are periods that are not understood, such as "wet" and "dry".
    """
    names, codes = column.categories
    order = list(dict.fromkeys(codes[codes >= 0].tolist()))
    if by_time and column.kind == Kind.NUMBER:
        order.sort()
    elif by_time and (times := _sort_keys(names)):
        order.sort(key=times.__getitem__)
    order.append(len(names))
    used, places = np.unique(np.argsort(order)[codes[rows]], return_inverse=True)
    return tuple(np.array([*names, "?"], object)[order][used]), places


def _sort_keys(names: tuple[str, ...]) -> list[tuple[int, ...]] | None:
    """Keys that sort 2024-05-06, 6.5.2024, 5/20/2024, 2024年5月, "May 2024" or "Round 2"."""
    seasons, keys = [re.compile(f"(?<![a-z]){word}") for word in _SEASONS_AND_MONTHS.split()], []
    for name in names:
        numbers = [int(number) for number in re.findall(r"\d{1,9}", name)]
        named = [k for k, season in enumerate(seasons) if season.search(name.lower())]
        if not (numbers or named):
            return None
        years = [number for number in numbers if number > 1000][:1]
        keys.append((*years, *named[:1], *(number for number in numbers if number not in years)))
    year_last = all(re.match(r"\d\d?[./-]\d\d?[./-]\d{4}", name) for name in names)
    if year_last and all(k[2] <= 12 for k in keys):  # the day comes first, unless it cannot
        return [(year, month, day, *rest) for year, day, month, *rest in keys]
    return keys

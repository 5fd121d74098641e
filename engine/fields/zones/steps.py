"""What zones need of the preparation: spikes set aside, and several years brought to one level."""

import re
from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints, sample_indices
from ...core.messages import Notice, Text, listed
from ...core.parameters import Settings
from ...preparation.prepared import Prepared, Step
from ...preparation.working_copy import LeftOut, WorkingCopy
from ...table.table import Column, Kind, Role, Table
from ...table.vocabulary import known, tokens
from .raster import Survey, survey_of
from .spikes import JUMP, NeighborGraph

_YEAR = re.compile(r"(?<![\d.])(19|20)\d\d(?!\d)")
NEIGHBORS, SUBSAMPLE = 30, 2000  # to see whether the years overlap


class Spikes(Step):
    """Finds each measured column's spikes, and sets aside the rows with one in a feature."""

    crs: str | None
    min_patch: float | str
    weight: str | None  # the column of row weights

    key, saved = "spikes", "crs min_patch weight"
    follows = "outliers_aside"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        weight = next((column.name for column in work.table.with_role(Role.WEIGHT)), None)
        return cls(settings.crs, settings.min_patch, weight) if settings.zones else None

    def apply(self, work: WorkingCopy) -> None:
        """New rows that cover an area are judged among themselves."""
        table = work.table
        if work.is_new and self.weight and (column := table.find(self.weight)):
            weighted = column.values[work.rows] > 0
            if survey_of(table, work.rows[weighted], self.crs):  # the rest are no one's neighbors
                work.drop_rows(~weighted, LeftOut.UNWEIGHTED)
        if not (full_survey := survey_of(table, work.rows, self.crs)):
            return
        features = {column.name: column for column in work.columns}
        others = {c.name: c for c in table.columns if c.is_measurement and not work.is_new}
        columns = [column for column in (others | features).values() if not column.axis]
        spikes = {column.name: work.rows[:0] for column in columns}
        years = [work.rows[year] for year in _overlapping_years(work, full_survey).values()]
        for rows in years or [work.rows]:
            if survey := survey_of(table, rows, self.crs):
                graph = NeighborGraph(survey, self.min_patch)
                for column in columns:
                    work.progress.check()
                    found = rows[graph.spikes(column.measured[rows])]
                    spikes[column.name] = np.union1d(spikes[column.name], found)
        spikes = {name: rows for name, rows in spikes.items() if len(rows)}
        work.wild |= spikes
        work.notices += [_spikes_notice(table, name, rows) for name, rows in spikes.items()]
        aside = np.ones(len(work.rows), bool)  # without a place, no neighbors vouch for a row
        aside[np.intersect1d(full_survey.placed, np.arange(len(aside))[work.inliers])] = False
        for name in spikes.keys() & features.keys():
            aside[work.rows.searchsorted(spikes[name])] = True
        work.aside = np.flatnonzero(aside) if aside.any() else None

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        if prepared.wild:
            yield Text(
                "Spikes ({count:,}, in {names}) were values that differed from those around them "
                "on the map by more than {jump} standard deviations of the noise, on less ground "
                "than the smallest patch. They shaped neither the zones nor the means.",
                count=sum(map(len, prepared.wild.values())),
                names=listed(list(prepared.wild)),
                jump=JUMP,
            )


def _spikes_notice(table: Table, name: str, rows: Ints) -> Notice:
    column = table.column(name)
    lowest, highest = rows[np.argsort(column.values[rows])[[0, -1]]]
    message = Text(
        "“{name}” has {count:spike|spikes} (lowest {low}, highest {high}): points unlike their "
        "neighbors on the map. They keep their values, but shape neither the zones nor the means.",
        name=name,
        count=len(rows),
        low=column.text(lowest),
        high=column.text(highest),
    )
    return Notice("spikes", message, cells=tuple(table.address(row, column) for row in rows))


class YearLevels(Step, eq=False):
    """Brings each year to the same mean and SD, as years differ more than a field's zones do."""

    means: Mapping[str, Floats]  # for each year, of each feature
    deviations: Mapping[str, Floats]
    crs: str | None

    key, saved = "year_levels", "means deviations crs"
    follows = "transform"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if not settings.zones:
            return None
        survey = survey_of(work.table, work.rows, settings.crs)
        if not (years := survey and _overlapping_years(work, survey)):
            return None
        levels = {year: _mean_and_sd(work, positions) for year, positions in years.items() if year}
        means, deviations = ({year: both[k] for year, both in levels.items()} for k in (0, 1))
        return cls(means, deviations, settings.crs)

    def apply(self, work: WorkingCopy) -> None:
        usual_mean = np.mean([*self.means.values()], 0)
        usual_deviation = np.mean([*self.deviations.values()], 0)
        for year, positions in rows_by_year(work.table, work.rows).items():
            if year in self.means:
                mean, deviation = self.means[year], self.deviations[year]
            elif survey_of(work.table, work.rows[positions], self.crs):  # a new year covers an area
                mean, deviation = _mean_and_sd(work, positions)
            else:
                continue
            stretch = usual_deviation / np.where(deviation > 0, deviation, np.inf)
            leveled = (work.by_feature[:, positions].T - mean) * stretch + usual_mean
            work.by_feature[:, positions] = leveled.T

    def notices(self, work: WorkingCopy) -> Iterator[Notice]:
        yield Notice("years_pooled", self._sentence)

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield self._sentence

    @property
    def _sentence(self) -> Text:
        return Text(
            "The zones hold for {count} years together ({years}). Each year was first brought to "
            "the same mean and standard deviation, so that a good year counts like a bad one.",
            count=len(self.means),
            years=list(self.means),
        )


def _mean_and_sd(work: WorkingCopy, positions: Ints) -> tuple[Floats, Floats]:
    """Each feature's mean and standard deviation, without the rows that are set aside."""
    inliers = np.intersect1d(positions, np.arange(len(work.rows))[work.inliers])
    by_feature = work.by_feature[:, inliers if len(inliers) else positions]
    return by_feature.mean(1), by_feature.std(1)


def year_column(table: Table) -> Column | None:
    """The first column of dates, or named like years or seasons, whose first cells hold a year."""
    for column in table.columns:
        words = tokens(column.name)
        named = known.years.among(words) or "season" in words
        if column.kind == Kind.DATE or named:
            cells = [text for row in range(min(len(table), 20)) if (text := column.text(row))]
            if cells and all(map(_YEAR.search, cells)):
                return column
    return None


def rows_by_year(table: Table, rows: Ints) -> dict[str, Ints]:
    """For each year, its positions among `rows`. Rows without a year are under ""."""
    if not (column := year_column(table)):
        return {"": np.arange(len(rows))}
    texts, codes = column.categories
    years = np.array([*(year[0] if (year := _YEAR.search(text)) else "" for text in texts), ""])
    years = years[codes[rows]]
    return {str(year): np.flatnonzero(years == year) for year in np.unique(years)}


def _overlapping_years(work: WorkingCopy, survey: Survey) -> dict[str, Ints]:
    """The `rows_by_year` if most points have another year's nearby; or else nothing."""
    from scipy.spatial import KDTree

    years, year_of = rows_by_year(work.table, work.rows), np.empty(survey.count, int)
    if len(years.keys() - {""}) < 2:
        return {}
    for number, positions in enumerate(years.values()):
        year_of[positions] = number
    subsample = survey.meters[sample_indices(len(survey.meters), SUBSAMPLE, 0)]
    nearest = KDTree(survey.meters).query(subsample, min(NEIGHBORS, len(survey.meters) // 10))[1]
    return years if np.mean(np.ptp(year_of[survey.placed[nearest]], axis=1) > 0) > 0.5 else {}


STEPS = (Spikes, YearLevels)

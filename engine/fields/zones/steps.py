"""What zones need of the preparation: spikes set aside, and several years brought to one level."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np

from ...analysis.coordinates import coordinates
from ...core.arrays import Floats, Ints
from ...core.messages import Notice, Text, listed
from ...core.parameters import Settings
from ...preparation.prepared import Prepared, Step
from ...preparation.working_copy import LeftOut, WorkingCopy
from ...table.table import Role, Table
from .ground import Survey
from .spikes import JUMP, Neighborhood
from .years import rows_by_year, share_the_ground


class Spikes(Step):
    """New rows that cover an area are judged among themselves."""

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
        found = coordinates(work.table, self.crs)
        if work.is_new and self.weight and (column := work.table.find(self.weight)):
            weighted = column.values[work.rows] > 0
            if Survey.of(found, work.rows[weighted]):  # the others were no one's neighbors
                work.drop_rows(~weighted, LeftOut.UNWEIGHTED)
        if not (whole := Survey.of(found, work.rows)):
            return
        years = rows_by_year(work.table, work.rows)
        parts = years.values() if share_the_ground(years, whole) else [slice(None)]
        features = {column.name: column for column in work.columns}
        others = {c.name: c for c in work.table.columns if c.is_measurement and not work.is_new}
        columns = [column for column in (others | features).values() if not column.axis]
        spikes = {column.name: work.rows[:0] for column in columns}
        for rows in (work.rows[part] for part in parts):
            if survey := Survey.of(found, rows):
                neighborhood = Neighborhood(survey, len(rows), self.min_patch)
                for column in columns:
                    work.progress.check()
                    own = rows[neighborhood.spikes(column.measured[rows])]
                    spikes[column.name] = np.union1d(spikes[column.name], own)
        spikes = {name: rows for name, rows in spikes.items() if len(rows)}
        work.wild |= spikes
        work.notices += [_counted(work.table, name, rows) for name, rows in spikes.items()]
        aside = np.ones(len(work.rows), bool)  # without a place, no neighbors vouch for a row
        aside[np.intersect1d(whole.placed, np.arange(len(aside))[work.inliers])] = False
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


def _counted(table: Table, name: str, rows: Ints) -> Notice:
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
    """A good year and a bad one differ more than a field's zones do."""

    means: Mapping[str, Floats]  # for each year, of each line
    deviations: Mapping[str, Floats]
    crs: str | None

    key, saved = "year_levels", "means deviations crs"
    follows = "transform"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if not settings.zones:
            return None
        survey = Survey.of(coordinates(work.table, settings.crs), work.rows)
        years = rows_by_year(work.table, work.rows)
        if not (survey and share_the_ground(years, survey)):
            return None
        levels = {year: _level(work, positions) for year, positions in years.items() if year}
        means, deviations = ({year: both[k] for year, both in levels.items()} for k in (0, 1))
        return cls(means, deviations, settings.crs)

    def apply(self, work: WorkingCopy) -> None:
        """A new year has a level of its own only if it covers an area."""
        found = coordinates(work.table, self.crs)
        usual_mean = np.mean([*self.means.values()], 0)
        usual_deviation = np.mean([*self.deviations.values()], 0)
        for year, positions in rows_by_year(work.table, work.rows).items():
            if year in self.means:
                mean, deviation = self.means[year], self.deviations[year]
            elif Survey.of(found, work.rows[positions]):
                mean, deviation = _level(work, positions)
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


def _level(work: WorkingCopy, positions: Ints) -> tuple[Floats, Floats]:
    """The mean and the standard deviation of each line, without the rows that are set aside."""
    core = np.intersect1d(positions, np.arange(len(work.rows))[work.inliers])
    lines = work.by_feature[:, core if len(core) else positions]
    return lines.mean(1), lines.std(1)


STEPS = (Spikes, YearLevels)

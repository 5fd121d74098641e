"""What curves need of the preparation: their gaps closed along them, and replicates averaged."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from ...core.arrays import Floats
from ...core.messages import InputError, Notice, Text
from ...core.parameters import AUTO, Settings
from ...preparation.prepared import Prepared, Step
from ...preparation.working_copy import Axis, LeftOut, WorkingCopy
from .options import AVERAGE_REPLICATES, MIN_SD
from .series import Series, series_of
from .variation import noise_level

FEWEST_VALUES = 3
ROUNDING = 1e-12


class WholeCurves(Step):
    """A column's median would be a spike in a curve that runs at another level."""

    titles: tuple[str, ...]
    closed: tuple[str, ...]  # the columns whose gaps are closed here
    min_sd: float = 0  # rows with a lower standard deviation are left out

    key, saved = "whole_curves", "titles closed min_sd"
    follows = "sparse_columns"
    options = (MIN_SD,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if settings.scale != "row":
            return None
        titles = tuple(column.title for column in work.columns)
        places = len(series_of(titles).positions) if settings.average_replicates else len(titles)
        if places < FEWEST_VALUES:
            message = Text(
                "A shape needs at least {count} columns of numbers.", count=FEWEST_VALUES
            )
            raise InputError(message, "scale")
        rules = work.per_column(settings, "missing")
        closed = (c.name for c in work.columns if rules[c.name] in ("median", "similar"))
        _drop_shapeless(work, series_of(titles))
        min_sd = noise_level(work.by_feature) if settings.min_sd == AUTO else settings.min_sd
        if (np.nanstd(work.by_feature, axis=0) >= min_sd).sum() < 2:
            raise InputError(Text("Fewer than 2 rows vary that much."), "min_sd")
        return cls(titles, tuple(closed), min_sd)

    def apply(self, work: WorkingCopy) -> None:
        series = series_of(self.titles)
        if work.is_new:
            _drop_shapeless(work, series)
        if self.min_sd:
            work.drop_rows(np.nanstd(work.by_feature, axis=0) < self.min_sd, LeftOut.HARDLY_VARIES)
        gappy = [k for k, column in enumerate(work.columns) if column in work.gaps]
        work.closed.update(self.closed)
        holed = np.flatnonzero(np.isnan(work.by_feature[gappy]).any(0))
        curves = _interpolated(series.averaged(work.by_feature[:, holed]), series.positions)
        for (column, line), place in zip(work.by_column().items(), series.places, strict=True):
            if column in work.gaps and column.name in self.closed:
                work.fill(column, line, curves[place, work.gaps[column][holed]])

    def notices(self, work: WorkingCopy) -> Iterator[Notice]:
        if work.filled.keys() & set(self.closed):
            message = Text("A gap in a curve is filled from the same row, and not with a median.")
            yield Notice("curves_interpolated", message)

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        if self.min_sd:
            yield Text(
                "Rows with a standard deviation below {limit:g} counted as hardly varying.",
                limit=self.min_sd,
            )
        filled = (rows for name, (rows, _) in prepared.filled.items() if name in self.closed)
        if count := sum(map(len, filled)):
            yield Text(
                "Missing values ({count:,}) were replaced by the mean of their replicates, or else "
                "by linear interpolation along the curve.",
                count=count,
            )


class Replicates(Step):
    places: tuple[int, ...]  # of each column
    names: tuple[str, ...]  # of each place

    key, saved = "replicates", "places names"
    follows = "transform"
    options = (AVERAGE_REPLICATES,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if not settings.average_replicates:
            return None
        series = series_of(tuple(column.title for column in work.columns))
        if not series.has_replicates:
            message = Text("No columns are named like replicates, such as 6h_1 and 6h_2.")
            raise InputError(message, "average_replicates")
        names: list[list[str]] = [[] for _ in series.positions]
        for column, place in zip(work.columns, series.places, strict=True):
            names[place].append(column.name)
        return cls(tuple(series.places.tolist()), tuple(" / ".join(own) for own in names))

    def convert(self, lines: Floats) -> Floats:
        series = Series("", np.zeros(len(self.names)), (), np.array(self.places), False)
        return series.averaged(lines)

    @property
    def invertible(self) -> bool:
        return False

    def axes(self, before: tuple[Axis, ...]) -> tuple[Axis, ...]:
        return tuple(Axis(name, None) for name in self.names)

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text(
            "Replicates were averaged, which made {count} values of {columns} columns.",
            count=len(self.names),
            columns=len(self.places),
        )


def _drop_shapeless(work: WorkingCopy, series: Series) -> None:
    """The rows that lack most of their curve, and flat ones."""
    if work.gaps:
        known = np.isfinite(series.averaged(work.by_feature)).sum(0)
        work.drop_rows(2 * known < len(series.positions), LeftOut.INCOMPLETE)
    low, high = np.fmin.reduce(work.by_feature), np.fmax.reduce(work.by_feature)
    work.drop_rows(high - low <= ROUNDING * np.abs(high), LeftOut.FLAT)


def _interpolated(curves: Floats, positions: Floats) -> Floats:
    """Places × rows. A gap at an end takes the nearest value."""
    for curve in curves.T:
        known = np.isfinite(curve)
        curve[~known] = np.interp(positions[~known], positions[known], curve[known])
    return curves


STEPS = (WholeCurves, Replicates)

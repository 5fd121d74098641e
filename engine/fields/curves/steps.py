"""The steps that prepare curves: dropping shapeless ones, filling gaps, averaging replicates."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from ...core.arrays import Floats
from ...core.messages import InputError, Notice, Text
from ...core.parameters import AUTO, Settings
from ...core.statistics import standardize_rows
from ...preparation.prepared import Prepared, Step
from ...preparation.working_copy import Axis, LeftOut, WorkingCopy
from .options import AVERAGE_REPLICATES, MIN_SD
from .series import Series, series_of

FEWEST_VALUES = 3  # in a curve
ROUNDING = 1e-12  # the relative range of a flat curve
MOST_BANDS, FEWEST_ROWS, MOST_ROWS = 20, 40, 300  # the rows are those of one band
# A band is noise if its excess correlation is below this, and below this share of the best band's.
NOISE_BELOW, NOISE_SHARE = 0.04, 0.5


class WholeCurves(Step):
    """Drops the rows that have no shape, and fills a gap from its own curve.

    A column's median would be a spike in a curve that runs at another level.
    """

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
        min_sd = _noise_level(work.by_feature) if settings.min_sd == AUTO else settings.min_sd
        if (np.nanstd(work.by_feature, axis=0) >= min_sd).sum() < 2:
            raise InputError(Text("Fewer than 2 rows vary that much."), "min_sd")
        return cls(titles, tuple(closed), min_sd)

    def apply(self, work: WorkingCopy) -> None:
        series = series_of(self.titles)
        if work.is_new:
            _drop_shapeless(work, series)
        if self.min_sd:
            work.drop_rows(np.nanstd(work.by_feature, axis=0) < self.min_sd, LeftOut.HARDLY_VARIES)
            work.undoing[LeftOut.HARDLY_VARIES] = {MIN_SD.name: 0}
        with_gaps = [k for k, column in enumerate(work.columns) if column in work.gaps]
        work.closed.update(self.closed)
        incomplete = np.flatnonzero(np.isnan(work.by_feature[with_gaps]).any(0))
        curves, positions = series.averaged(work.by_feature[:, incomplete]), series.positions
        for curve in curves.T:
            known = np.isfinite(curve)
            curve[~known] = np.interp(positions[~known], positions[known], curve[known])
        for (column, values), place in zip(work.by_column().items(), series.places, strict=True):
            if column in work.gaps and column.name in self.closed:
                work.fill(column, values, curves[place, work.gaps[column][incomplete]])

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
    """Replaces the replicates of each place along the curve by their mean."""

    places: tuple[int, ...]  # of each column
    names: tuple[str, ...]  # of each place

    key, saved = "replicates", "places names"
    follows = "transform"
    options = (AVERAGE_REPLICATES,)
    invertible = False

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if not settings.average_replicates:
            return None
        series = series_of(tuple(column.title for column in work.columns))
        if not series.has_replicates:
            message = Text("No columns are named like replicates, such as 6h_1 and 6h_2.")
            raise InputError(message, "average_replicates")
        names = np.array([column.name for column in work.columns])
        joined = (" / ".join(names[series.places == k]) for k in range(len(series.positions)))
        return cls(tuple(series.places.tolist()), tuple(joined))

    def convert(self, by_feature: Floats) -> Floats:
        series = Series("", np.zeros(len(self.names)), (), np.array(self.places), False)
        return series.averaged(by_feature)

    def axes(self, before: tuple[Axis, ...]) -> tuple[Axis, ...]:
        return tuple(Axis(name, None) for name in self.names)

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text(
            "Replicates were averaged, which made {count} values of {columns} columns.",
            count=len(self.names),
            columns=len(self.places),
        )


def _drop_shapeless(work: WorkingCopy, series: Series) -> None:
    """Drop the rows that lack most of their curve, and flat ones."""
    if work.gaps:
        known = np.isfinite(series.averaged(work.by_feature)).sum(0)
        work.drop_rows(2 * known < len(series.positions), LeftOut.INCOMPLETE)
    low, high = np.fmin.reduce(work.by_feature), np.fmax.reduce(work.by_feature)
    work.drop_rows(high - low <= ROUNDING * np.abs(high), LeftOut.FLAT)


def _noise_level(by_feature: Floats) -> float:
    """The standard deviation below which rows share almost no shapes; 0 if there is none.

    The rows, which may have gaps, are put in bands by how much they vary.
    """
    deviations = np.nanstd(by_feature, axis=0)
    if (count := min(len(deviations) // FEWEST_ROWS, MOST_BANDS)) < 2:
        return 0.0
    bands = np.array_split(np.lexsort((by_feature[0], deviations)), count)
    subsamples = (band[:: 1 + len(band) // MOST_ROWS] for band in bands)
    excess = np.array([_excess_correlation(by_feature[:, rows]) for rows in subsamples])
    chance = 20 / len(by_feature) / min(len(bands[0]), MOST_ROWS)  # about ten standard errors
    first = int(np.argmax(excess >= min(NOISE_BELOW, NOISE_SHARE * excess.max())))
    if not first or excess.max() < chance:
        return 0.0
    return float(f"{deviations[bands[first - 1][-1]]:.2g}")


def _excess_correlation(by_feature: Floats) -> float:
    """The mean squared correlation between two rows, less that between two rows of noise."""
    scores = np.nan_to_num(by_feature - np.nanmean(by_feature, axis=0))
    standardize_rows(scores)
    (width, count), squares = scores.shape, np.square(scores.T @ scores / len(scores))
    return float((squares.sum() - squares.trace()) / (count * (count - 1)) - 1 / (width - 1))


STEPS = (WholeCurves, Replicates)

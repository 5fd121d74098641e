"""Each column's statistics in each cluster, in original units."""

from collections.abc import Sequence

import numpy as np

from ..clustering.model import Placement
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.statistics import half_smallest_positive, median
from ..core.threads import in_parallel, one_blas_thread
from ..preparation.steps.censoring import CENSORED_MARKS, Censoring, resolve_censored
from ..table.table import Column

CHUNK_CELLS = 1 << 20  # summarized at once, which bounds the memory
SMALL_COUNTS = 10  # whole numbers in a range this narrow have medians that tell little


class Summary(Frozen, eq=False):
    """Statistics as arrays of clusters × columns, NaN where there are too few values.

    Gaps do not count, and censored cells count as they do in the clustering.
    """

    count: Ints
    mean: Floats
    sd: Floats  # with n − 1
    minimum: Floats
    q1: Floats
    median: Floats
    q3: Floats
    maximum: Floats
    fuzzy_mean: Floats  # over all rows, each weighted by its membership to the power m
    share_of_total: Floats  # NaN for a column with negative values
    averaged: Bools  # for each column, whether its typical value is the mean
    overall: Floats  # for each column, the typical value of all rows

    @property
    def typical(self) -> Floats:
        """The one value that stands for a cluster wherever people read it."""
        return np.where(self.averaged, self.mean, self.median)


class CountedRows(Frozen, eq=False):
    """The rows that the clusters' statistics cover, and the values that they count with."""

    placement: Placement
    # On a map the spikes that were set aside do not count, and a zone's typical value is its mean.
    on_map: bool = False

    def _counted(self, per_used_row: np.ndarray) -> np.ndarray:
        aside = self.placement.prepared.aside if self.on_map else None
        return per_used_row if aside is None else np.delete(per_used_row, aside, axis=0)

    @property
    def rows(self) -> Ints:
        return self._counted(self.placement.prepared.rows)

    @property
    def labels(self) -> Ints:
        return self._counted(self.placement.assignment.labels)

    @property
    def memberships(self) -> Floats:
        return self._counted(self.placement.assignment.memberships)

    def values(self, column: Column, rows: Ints) -> Floats:
        """A column's values in some rows: NaN for gaps, and censored cells as when clustered."""
        values = column.values[rows]
        step = self.placement.model.pipeline.step(Censoring)
        if step and column.marks is not None:
            if (floor := step.floors.get(column.name)) is None:
                floor = half_smallest_positive(column.measured) or half_smallest_positive(values)
            values = resolve_censored(column, rows, step.rule, floor)
        if self.on_map and column.name in (spikes := self.placement.prepared.wild):
            values[np.isin(rows, spikes[column.name])] = np.nan  # also where it was not clustered
        values[np.isinf(values)] = np.nan
        return values

    def by_feature(self, columns: Sequence[Column], rows: Ints) -> Floats:
        return np.reshape([self.values(column, rows) for column in columns], (-1, len(rows)))

    def censored(self, column: Column) -> Ints:
        """How many of each cluster's cells lie beyond a detection limit."""
        marks, clusters = column.marks, self.placement.clusters
        if marks is None:
            return np.zeros(clusters, int)
        return cluster_sizes(self.labels[np.isin(marks[self.rows], CENSORED_MARKS)], clusters)


@one_blas_thread()
def summarize(counted: CountedRows, columns: Sequence[Column]) -> Summary:
    placement, rows = counted.placement, counted.rows
    weights = counted.memberships**placement.model.fit.fuzzifier
    groups = members(counted.labels, placement.clusters)
    step = max(CHUNK_CELLS // len(rows), 1)

    def summarize_chunk(start: int) -> tuple[np.ndarray, ...]:
        chunk = columns[start : start + step]
        by_feature = counted.by_feature(chunk, rows)
        count, mean, *spread = np.stack([_statistics(by_feature[:, g]) for g in groups], axis=1)
        known = np.isfinite(by_feature)
        filled = np.where(known, by_feature, 0)
        fuzzy, totals = ratio(filled @ weights, known @ weights).T, filled.sum(1)
        low, high = np.fmin.reduce(by_feature, axis=1), np.fmax.reduce(by_feature, axis=1)
        shares = ratio(np.nan_to_num(count * mean), np.where(low >= 0, totals, 0))
        averaged = (high - low <= SMALL_COUNTS) & np.array([not c.unit for c in chunk], bool)
        averaged[averaged] = (filled[averaged] == filled[averaged].round()).all(1)
        averaged |= counted.on_map
        overall = ratio(totals, known.sum(1))
        for j in np.flatnonzero(~averaged & known.any(1)).tolist():
            overall[j] = median(by_feature[j][known[j]])
        return count.astype(int), mean, *spread, fuzzy, shares, averaged, overall

    chunks = in_parallel(summarize_chunk, range(0, len(columns) or 1, step))
    return Summary(*(np.concatenate(parts, axis=-1) for parts in zip(*chunks, strict=True)))


def members(labels: Ints, clusters: int) -> list[Ints]:
    """The positions of each cluster's rows, rising."""
    ends = np.bincount(labels + 1, minlength=clusters + 1).cumsum()
    order: Ints = np.argsort(labels.astype(np.int16), kind="stable")  # short, for a radix sort
    return np.split(order, ends[:-1])[1:]


def cluster_sizes(labels: Ints, clusters: int) -> Ints:
    return np.bincount(labels + 1, minlength=clusters + 1)[1:]


def centered_ranks(values: Floats) -> Floats:
    """The values' ranks less the mean rank. Ties share the mean of their ranks."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (ties.cumsum() - (ties + len(values)) / 2)[places]


def ratio(top: np.ndarray, bottom: np.ndarray | np.number) -> Floats:
    """Divide, with NaN where the divisor is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def _statistics(by_feature: Floats) -> Floats:
    """Count, mean, SD, minimum, quartiles and maximum of each feature, without its gaps."""
    ordered = np.sort(by_feature) if by_feature.size else np.full((len(by_feature), 1), np.nan)
    count = np.isfinite(ordered).sum(1)
    mean = ratio(np.nansum(ordered, axis=1), count)
    sd = np.sqrt(ratio(np.nansum(np.square(ordered - mean[:, None]), axis=1), count - 1))
    places = np.maximum(count - 1, 0)[:, None] * np.linspace(0, 1, 5)
    low = np.take_along_axis(ordered, np.floor(places).astype(int), axis=1)
    high = np.take_along_axis(ordered, np.ceil(places).astype(int), axis=1)
    return np.vstack([count, mean, sd, (low + (high - low) * (places % 1)).T])

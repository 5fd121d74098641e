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

CHUNK_CELLS = 1 << 20
SMALL_COUNTS = 10  # whole numbers in a range this narrow have medians that tell little


class Summary(Frozen, eq=False):
    """Arrays of clusters × columns, NaN where there are too few values.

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
    """The rows that the statistics cover."""

    placement: Placement
    # On a map the spikes that were set aside do not count, and a zone's typical value is its mean.
    on_map: bool = False

    @property
    def _kept(self) -> Ints | slice:
        prepared = self.placement.prepared
        if not self.on_map or prepared.aside is None:
            return slice(None)
        return np.delete(np.arange(len(prepared.rows)), prepared.aside)

    def of_rows(self, values: np.ndarray) -> np.ndarray:
        """From an entry for each used row, those of the rows that count."""
        return values[self._kept]

    def values(self, column: Column, rows: Ints) -> Floats:
        """Of some of the table's rows: NaN for gaps, and censored cells as in the clustering."""
        line = column.values[rows]
        step = self.placement.model.pipeline.step(Censoring)
        if step and column.marks is not None:
            if column.name in step.floors:
                floor = step.floors[column.name]
            else:
                floor = half_smallest_positive(column.measured) or half_smallest_positive(line)
            resolve_censored(line, column.marks[rows], step.rule, floor)
        if self.on_map and column.name in (spikes := self.placement.prepared.wild):
            line[np.isin(rows, spikes[column.name])] = np.nan  # also where it was not clustered
        line[np.isinf(line)] = np.nan
        return line

    def censored(self, column: Column) -> Ints:
        """How many of each cluster's cells lie beyond a detection limit."""
        placement = self.placement
        if column.marks is None:
            return np.zeros(placement.clusters, int)
        beyond = np.isin(column.marks[self.of_rows(placement.prepared.rows)], CENSORED_MARKS)
        labels = self.of_rows(placement.assignment.labels)[beyond]
        return np.bincount(labels + 1, minlength=placement.clusters + 1)[1:]


@one_blas_thread()
def summarize(counted: CountedRows, columns: Sequence[Column]) -> Summary:
    placement, assignment = counted.placement, counted.placement.assignment
    rows = counted.of_rows(placement.prepared.rows)
    pulls = counted.of_rows(assignment.memberships) ** placement.model.fit.fuzzifier
    groups = members(counted.of_rows(assignment.labels), placement.clusters)
    step = max(CHUNK_CELLS // len(rows), 1)

    def summarize_chunk(start: int) -> tuple[np.ndarray, ...]:
        some = columns[start : start + step]
        lines = np.reshape([counted.values(column, rows) for column in some], (-1, len(rows)))
        count, mean, *spread = np.stack([_statistics(lines[:, group]) for group in groups], axis=1)
        known = np.isfinite(lines)
        filled = np.where(known, lines, 0)
        fuzzy, totals = ratio(filled @ pulls, known @ pulls).T, filled.sum(1)
        low, high = np.fmin.reduce(lines, axis=1), np.fmax.reduce(lines, axis=1)
        shares = ratio(np.nan_to_num(count * mean), np.where(low >= 0, totals, 0))
        averaged = (high - low <= SMALL_COUNTS) & np.array([not c.unit for c in some], bool)
        averaged[averaged] = (filled[averaged] == filled[averaged].round()).all(1)
        averaged |= counted.on_map
        overall = ratio(totals, known.sum(1))
        for j in np.flatnonzero(~averaged & known.any(1)).tolist():
            overall[j] = median(lines[j][known[j]])
        return count.astype(int), mean, *spread, fuzzy, shares, averaged, overall

    chunks = in_parallel(summarize_chunk, range(0, len(columns) or 1, step))
    return Summary(*(np.concatenate(parts, axis=-1) for parts in zip(*chunks, strict=True)))


def members(labels: Ints, clusters: int) -> list[Ints]:
    """For each cluster, the positions of its rows, rising."""
    ends = np.bincount(labels + 1, minlength=clusters + 1).cumsum()
    order: Ints = np.argsort(labels.astype(np.int16), kind="stable")  # short, for a radix sort
    return np.split(order, ends[:-1])[1:]


def ratio(top: np.ndarray, bottom: np.ndarray | np.number) -> Floats:
    """NaN where the divisor is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def _statistics(lines: Floats) -> Floats:
    """Count, mean, SD and the five quartile marks of each line."""
    lines = np.sort(lines, axis=1) if lines.size else np.full((len(lines), 1), np.nan)
    count = np.isfinite(lines).sum(1)
    mean = ratio(np.nansum(lines, axis=1), count)
    sd = np.sqrt(ratio(np.nansum(np.square(lines - mean[:, None]), axis=1), count - 1))
    places = np.maximum(count - 1, 0)[:, None] * np.linspace(0, 1, 5)
    low, high = (
        np.take_along_axis(lines, rounded(places).astype(int), axis=1)
        for rounded in (np.floor, np.ceil)
    )
    return np.vstack([count, mean, sd, (low + (high - low) * (places % 1)).T])

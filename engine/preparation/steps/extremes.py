"""Finding extreme values: those that a wide gap in a sorted column parts from the rest.

A column has two fences at either end. Cells beyond the outer one are wild: few and isolated.
Cells between the two form a group. A row is remote if a wide gap parts its distance from the
medians from that of the other rows. No rule can tell a typing error from a polluted well, so this
step changes no value.
"""

from typing import Self

import numpy as np

from ...core.arrays import Bools, Floats, Ints, sample_indices
from ...core.parameters import Settings
from ...core.statistics import median
from ...core.threads import in_parallel
from ...plugins import has_purpose
from ..prepared import Step
from ..working_copy import Cells, WorkingCopy, rows_of

TAIL = 0.12  # the share of a column, at either end, that can be wild; more are a group
GAP_WIDTH = 1.1  # of a wide gap, as a multiple of the range of the values on its near side
MOST_FENCED = 500  # columns; among more, one cell hardly matters, and some lie far out by chance
MOST_EXTREME = 0.25  # with a larger share of extreme rows, none would be an exception
NARROWING, MOST_BEYOND = 0.4, 16  # a gap before b ≤ 16 values may be b^0.4 times as narrow
LOG_WIDTH, LOG_NARROWING = 14, 0.9  # the same two, for the rise in z² on the log scale
REMOTE_FROM = 1.5  # times the median distance, from which rows of many columns hardly differ
ZERO_SHARE = 0.2  # of a wide gap, which is enough down to a value near zero
FEWEST_DISTINCT = 4  # values in a group
MANY_REPEATS = 25  # of one value, which are then a group
SCREENED_ROWS, SUBSAMPLED_FROM = 2000, 8000  # a long column is screened before it is sorted
QUANTILE_SHIFT = 0.05  # keeps the screening on the safe side, by five standard errors
CACHED_CELLS = 1 << 16  # as many as fit in a processor's cache


class Extremes(Step, eq=False):
    """Marks wild cells, groups of extreme cells and remote rows in the working copy."""

    lows: Floats  # the outer fences of each column
    highs: Floats
    inner: Floats  # the low and the high inner fences

    key, saved = "extremes", "lows highs inner"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        # A curve's level does not count, and on a map the neighbors decide.
        if settings.scale == "row" or (
            has_purpose(settings, "spatial") and settings.wild == "keep"
        ):
            return None
        if not work.columns or not int(TAIL * len(work.rows)):
            return None
        width = GAP_WIDTH + 0.1 * np.log(len(work.columns))  # more columns have more gaps by chance
        inner, outer, scales = _measure_columns(work, width)
        while len(rows_of(cells_beyond(work, *outer))) > MOST_EXTREME * len(work.rows):
            inner, outer, _ = _measure_columns(work, width := 2 * width)
        work.remote = _remote_rows(work, scales, rows_of(cells_beyond(work, *inner)))
        return cls(outer[0], outer[1], inner)

    def apply(self, work: WorkingCopy) -> None:
        work.wild = cells_beyond(work, self.lows, self.highs)
        apart = cells_beyond(work, *self.inner)
        outside = _cells_outside_the_rest(work, np.union1d(rows_of(work.wild), work.remote))
        for name in apart | outside:
            rows = np.union1d(apart.get(name, ()), outside.get(name, ()))
            if len(rows := np.setdiff1d(rows, work.wild.get(name, ()))):
                work.grouped[name] = rows.astype(int)


def cells_beyond(work: WorkingCopy, lows: Floats, highs: Floats) -> Cells:
    """The cells outside their columns' limits. A filled gap or a non-detect is never among them."""
    cells = {}
    for (column, values), low, high in zip(work.by_column().items(), lows, highs, strict=True):
        if work.ranges[column][0] < low or work.ranges[column][1] > high:
            rows = work.rows[beyond := np.flatnonzero((values < low) | (values > high))]
            typed = np.where(values[beyond] < low, column.measured[rows], column.values[rows])
            cells[column.name] = rows[np.isfinite(typed)]
    return {name: rows for name, rows in cells.items() if len(rows)}


def _cells_outside_the_rest(work: WorkingCopy, extreme_rows: Ints) -> Cells:
    """The cells of the extreme rows that lie beyond the others' range by more than its length."""
    if len(extreme_rows) in (0, len(work.rows)):
        return {}
    others = ~np.isin(work.rows, extreme_rows)
    lows = work.by_feature.min(1, where=others, initial=np.inf)
    highs = work.by_feature.max(1, where=others, initial=-np.inf)
    return cells_beyond(work, 2 * lows - highs, 2 * highs - lows)


def _measure_columns(work: WorkingCopy, width: float) -> Floats:
    """Return (inner fences, outer fences, scales) × (low, high; or median, spread) × columns."""

    def measure(index: int) -> tuple[tuple[float, float], ...]:
        work.progress.check()
        ordered = _sorted_column(work.by_feature[index], work.ranges[work.columns[index]])
        if len(work.columns) > MOST_FENCED:
            return (-np.inf, np.inf), (-np.inf, np.inf), _median_and_spread(ordered)
        mirrored = _upper_fences(-ordered[::-1], width, amounts=False)
        lows = np.maximum(np.negative(mirrored), _fences_above_zero(ordered, width))
        highs = _upper_fences(ordered, width, amounts=ordered[int(TAIL * len(ordered))] >= 0)
        return *zip(lows, highs, strict=True), _median_and_spread(ordered)

    return np.dstack(in_parallel(measure, range(len(work.columns)), len(work.rows)))


def _sorted_column(values: Floats, extremes: tuple[float, float]) -> Floats:
    """The values in rising order, or only a subsample if that shows that none can be extreme."""
    if len(values) >= SUBSAMPLED_FROM:
        ordered = _sorted_subsample(values, extremes)
        near_zero = ordered[0] >= 0 and (10 * ordered[:-1] < ordered[1:]).any()
        if not (near_zero or _may_have_gap(ordered) or _may_have_gap(-ordered[::-1])):
            return ordered
    return np.sort(values)


def _sorted_subsample(values: Floats, extremes: tuple[float, ...]) -> Floats:
    # With the extremes added, each gap among the values lies within a gap of the subsample.
    return np.sort(np.append(values[sample_indices(len(values), SCREENED_ROWS, 0)], extremes))


def _may_have_gap(subsample: Floats) -> bool:
    return len(_candidate_gaps(subsample, GAP_WIDTH, QUANTILE_SHIFT)[0]) > 0


def _candidate_gaps(ordered: Floats, width: float, shift: float = 0) -> tuple[Ints, Bools]:
    """Find the gaps among the highest values that would be wide with many values beyond them.

    Returns how many values lie below each gap, and whether it is wide even before a single value.
    """
    start = len(ordered) - int((MOST_EXTREME + shift) * len(ordered))
    below, base = ordered[start - 1 : -1], ordered[int((TAIL + shift) * len(ordered))]
    gaps, needed = ordered[start:] - below, width * (below - base)
    places = (gaps * MOST_BEYOND**NARROWING > needed).nonzero()[0]
    return start + places, gaps[places] > needed[places]


def _upper_fences(ordered: Floats, width: float, amounts: bool) -> tuple[float, float]:
    """The inner and the outer fence above the bulk of some values in rising order."""
    count, tail, fences = len(ordered), int(TAIL * len(ordered)), []
    ends, are_wide = _candidate_gaps(ordered, width)
    for end, is_wide in zip(ends.tolist(), are_wide.tolist(), strict=True):
        in_tail = end >= count - tail
        # Yes and no, or amounts beside a mass of zeros, are not two groups.
        distinct = map(_count_distinct, (ordered[:end], ordered[end:]))
        if in_tail or (is_wide and min(distinct) >= FEWEST_DISTINCT):
            next_gap = int(ends[are_wide & (ends > end)].min(initial=count))
            fence = _fence(ordered, end, min(next_gap - end, MOST_BEYOND), width, amounts)
            if ordered[end] > fence:
                fences.append(fence)
                if in_tail and not _is_group(ordered[end:], ordered[tail:end]):
                    return fences[0], fence
    fences.append(_fence(ordered, count, 1, width, amounts))
    return fences[0], fences[-1]


def _fence(ordered: Floats, end: int, beyond: int, width: float, amounts: bool) -> float:
    """The level that `beyond` values must exceed to stand apart from the first `end` values.

    Gaps narrow by chance toward the middle, so several values need a narrower one than one does.
    Amounts must also be too high for a log-normal tail.
    """
    rest = ordered[:end]
    base, last = rest[int(TAIL * len(ordered))], rest[-1]
    width += 20 / _count_distinct(rest)  # among few distinct values, a gap may be wide by chance
    fence = last + width / beyond**NARROWING * (last - base or abs(base) or 1)
    if not amounts or last <= 0:
        return float(fence)
    positive = rest[rest.searchsorted(0, "right") :]
    middle = positive[len(positive) // 2]
    logs = np.log(_thinned(positive[int(TAIL * len(positive)) :]) / middle)
    rise = LOG_WIDTH * width / beyond**LOG_NARROWING * (logs @ logs) / len(logs)
    with np.errstate(over="ignore"):
        return float(max(fence, middle * np.exp(np.sqrt(np.log(last / middle) ** 2 + rise))))


def _fences_above_zero(ordered: Floats, width: float) -> tuple[float, float]:
    """The lower fences of amounts that stay far from zero, but for a few under a tenth of them."""
    if ordered[0] < 0:
        return -np.inf, -np.inf
    tail = int(TAIL * len(ordered))
    tenfold = (10 * ordered[:tail] < ordered[1 : tail + 1]).nonzero()[0]
    low, high = ordered[tenfold[-1] + 1 if len(tenfold) else 0], ordered[-tail - 1]
    needed = ZERO_SHARE * (width + 50 / _count_distinct(ordered))  # wider among few distinct values
    fence = low / 10 if low > needed * (high - low) > 0 else -np.inf
    end = ordered.searchsorted(fence)
    return fence, -np.inf if _is_group(ordered[:end], ordered[end:]) else fence


def _is_group(beyond: Floats, rest: Floats) -> bool:
    """Whether the values beyond a gap are many, and no more scattered than the rest."""
    many = max(FEWEST_DISTINCT, min(len(rest) // 8, 10), len(rest) // 200)
    if len(beyond) < many:
        return False
    if _count_distinct(beyond) < min(many, 10) and len(beyond) < MANY_REPEATS:
        return False  # a few repeats may be a code, such as −999
    low, high = np.quantile(beyond, [0.25, 0.75])
    return bool(high - low < rest[-1] - rest[0] or 0 < high * rest[0] < low * rest[-1])


def _count_distinct(ordered: Floats) -> int:
    ordered = _thinned(ordered)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _thinned(ordered: Floats) -> Floats:
    """At most 4,000 evenly spaced values."""
    return ordered[:: 1 + len(ordered) // 4000]


def _median_and_spread(ordered: Floats) -> tuple[float, float]:
    tail = int(TAIL * len(ordered))
    spread = ordered[-tail - 1] - ordered[tail] or ordered[-1] - ordered[0] or 1
    return ordered[len(ordered) // 2], spread


def _remote_rows(work: WorkingCopy, scales: Floats, skipped: Ints) -> Ints:
    """The table's rows, other than the `skipped`, that lie far out in many columns together."""
    if len(work.rows) >= SUBSAMPLED_FROM:
        distances = _distances(work, scales, skipped)
        if not _may_have_gap(_sorted_subsample(distances, (float(distances.max()),))):
            return work.rows[:0]
        scales = np.transpose([_median_and_spread(np.sort(values)) for values in work.by_feature])
    distances = _distances(work, scales, skipped)
    fence = _upper_fences(np.sort(distances), GAP_WIDTH, amounts=False)[1]
    return work.rows[distances > max(fence, REMOTE_FROM * median(distances))]


def _distances(work: WorkingCopy, scales: Floats, skipped: Ints) -> Floats:
    """Each row's distance from the medians, with long tails drawn in; the median if `skipped`."""
    medians, spreads = scales[:, :, None]
    size = max(CACHED_CELLS // len(work.columns), 64)

    def squares(start: int) -> Floats:
        work.progress.check()
        scores = work.by_feature[:, start : start + size] - medians
        scores *= 1 / spreads
        np.arcsinh(scores, out=scores)
        return np.einsum("ij,ij->j", scores, scores)

    starts = range(0, len(work.rows), size)
    distances = np.sqrt(np.concatenate(in_parallel(squares, starts, len(work.rows))))
    if len(skipped):
        distances[work.rows.searchsorted(skipped)] = median(distances)
    return distances

"""Finding extreme values: those that a wide gap parts from the rest of their column.

No rule can tell a typing error from a polluted well, so this step changes nothing.
"""

from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.parameters import Settings
from ...core.statistics import median
from ...core.threads import in_passes
from ...plugins import has_trait
from ..prepared import Step
from ..working_copy import WorkingCopy

TAIL = 0.12  # of a column, at either end: the most that can be wild; more are a group
WIDTH = 1.1  # of a wide gap, in ranges of the values on its near side
MOST_COLUMNS = 500  # among more, one cell has no say, and some are far out by chance
MOST_ROWS = 0.25  # with more extreme rows, none would be an exception
NARROWING, MOST_BEYOND = 0.4, 16  # a gap before b values may be b^0.4 times as narrow, up to 16
LOG_WIDTH, LOG_NARROWING = 14, 0.9  # the same, for the rise in z² on the log scale
REMOTE_FROM = 1.5  # times the usual distance, from which rows of many columns hardly differ
ZERO_SHARE = 0.2  # of that gap, which is enough down to a value near zero
FEWEST = 4  # different values in a group
MANY_REPEATS = 25  # of one value, which are then a group
CELLS_AT_ONCE = 1 << 20


class Extremes(Step, eq=False):
    lows: Floats  # for each line; cells beyond these fences are wild
    highs: Floats

    key, saved = "extremes", "lows highs"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        """A curve's level does not count, and on a map the neighbors decide."""
        if settings.scale == "row" or (has_trait(settings, "spatial") and settings.wild == "keep"):
            return None
        if not len(work.by_feature) or not int(TAIL * len(work.rows)):
            return None
        width = WIDTH + 0.1 * np.log(len(work.by_feature))  # more columns have more gaps by chance
        fences, distances = _survey(work, width)
        while len(rows_of(cells_beyond(work, *fences[1]))) > MOST_ROWS * len(work.rows):
            fences, _ = _survey(work, width := 2 * width)
        apart, wild = (cells_beyond(work, *pair) for pair in fences)
        distances[work.rows.searchsorted(rows_of(apart))] = median(distances)
        fence = _fences(np.sort(distances), WIDTH, amounts=False)[1]
        work.remote = work.rows[distances > max(float(fence), REMOTE_FROM * median(distances))]
        beside = _cells_outside_the_rest(work, np.union1d(rows_of(wild), work.remote))
        for name in {**apart, **beside}:
            rows = np.union1d(apart.get(name, ()), beside.get(name, ()))
            if len(rows := np.setdiff1d(rows, wild.get(name, ()))):
                work.grouped[name] = rows.astype(int)
        return cls(*fences[1])

    def apply(self, work: WorkingCopy) -> None:
        work.wild = cells_beyond(work, self.lows, self.highs)


def rows_of(cells: dict[str, Ints]) -> Ints:
    """The rows that have any of some cells, rising."""
    return np.unique(np.concatenate([np.empty(0, int), *cells.values()]))


def cells_beyond(work: WorkingCopy, lows: Floats, highs: Floats) -> dict[str, Ints]:
    """Feature → the table's rows. What stands in for a gap or a non-detect is never extreme."""
    cells, ranges = {}, work.ranges()
    for (column, line), low, high in zip(work.by_column().items(), lows, highs, strict=True):
        if ranges[column][0] < low or ranges[column][1] > high:
            rows = work.rows[beyond := np.flatnonzero((line < low) | (line > high))]
            typed = np.where(line[beyond] < low, column.measured[rows], column.values[rows])
            cells[column.name] = rows[np.isfinite(typed)]
    return {name: rows for name, rows in cells.items() if len(rows)}


def _cells_outside_the_rest(work: WorkingCopy, extreme: Ints) -> dict[str, Ints]:
    """The cells of some rows that lie beyond the others' range by more than its length."""
    if not len(extreme):
        return {}
    others = ~np.isin(work.rows, extreme)
    lows = work.by_feature.min(1, where=others, initial=np.inf)
    highs = work.by_feature.max(1, where=others, initial=-np.inf)
    return cells_beyond(work, 2 * lows - highs, 2 * highs - lows)


def _survey(work: WorkingCopy, width: float) -> tuple[Floats, Floats]:
    """The fences, as (inner, outer) × (low, high) × columns, and each row's distance.

    Between inner and outer fences lie groups.
    """

    def fences(ordered: Floats) -> Floats:
        if len(work.by_feature) > MOST_COLUMNS:
            return np.tile([-np.inf, np.inf], (2, 1))
        lows = -_fences(-ordered[::-1], width, amounts=False)
        highs = _fences(ordered, width, amounts=ordered[int(TAIL * len(ordered))] >= 0)
        return np.c_[np.maximum(lows, _fences_above_zero(ordered, width)), highs]

    def survey(by_feature: Floats) -> tuple[Floats, Floats]:
        work.progress.check()
        ordered = np.sort(by_feature)
        return np.stack([*map(fences, ordered)], axis=-1), _squared_distances(by_feature, ordered)

    step = max(CELLS_AT_ONCE // len(work.rows), 1)
    parts = [
        work.by_feature[start : start + step] for start in range(0, len(work.by_feature), step)
    ]
    found, squares = zip(*in_passes(survey, parts, len(work.rows)), strict=True)
    return np.concatenate(found, axis=-1), np.sqrt(np.sum(squares, axis=0))


def _fences(ordered: Floats, width: float, amounts: bool) -> Floats:
    """Above the rest of some rising values, and above any groups that lie beyond the rest."""
    count, tail = len(ordered), int(TAIL * len(ordered))
    lasts = ordered[-int(MOST_ROWS * count) - 1 :]
    steps, widths = np.diff(lasts), width * (lasts[:-1] - ordered[tail])
    places = np.flatnonzero(steps * MOST_BEYOND**NARROWING > widths)
    ends, whole = count - len(steps) + places, steps[places] > widths[places]
    stops = np.r_[ends[whole], count]  # values beyond a further gap are counted apart
    beyond = np.minimum(stops[stops.searchsorted(ends, "right")] - ends, MOST_BEYOND)
    fences = {
        end: _fence(ordered, end, values, width, amounts)
        for end, values, wide in zip(ends.tolist(), beyond.tolist(), whole, strict=True)
        if end >= count - tail or (wide and _both_vary(ordered, end))
    }
    gaps = [*(end for end, fence in fences.items() if ordered[end] > fence), count]
    fences[count] = _fence(ordered, count, 1, width, amounts)
    lone = (k for k in gaps if k >= count - tail and not _is_group(ordered[k:], ordered[tail:k]))
    return np.array([fences[gaps[0]], fences[next(lone)]])


def _fence(ordered: Floats, end: int, beyond: int, width: float, amounts: bool) -> float:
    """How high so many values `beyond` the first `end` must be, to stand apart from those.

    Gaps narrow by chance toward the middle, so several values need a narrower one than one does.
    Amounts must also be too high for a log-normal tail.
    """
    rest = ordered[:end]
    base, last = rest[int(TAIL * len(ordered))], rest[-1]
    width += 20 / _distinct(rest)  # among few distinct values, a wide gap may come by chance
    fence = last + width / beyond**NARROWING * (last - base or abs(base) or 1)
    if not amounts or last <= 0:
        return float(fence)
    positive = rest[rest.searchsorted(0, "right") :]
    middle = positive[len(positive) // 2]
    logs = np.log(_thinned(positive[int(TAIL * len(positive)) :]) / middle)
    rise = LOG_WIDTH * width / beyond**LOG_NARROWING * (logs @ logs) / len(logs)
    with np.errstate(over="ignore"):
        return float(max(fence, middle * np.exp(np.sqrt(np.log(last / middle) ** 2 + rise))))


def _distinct(ordered: Floats) -> int:
    """How many different values, up to some thousands."""
    return 1 + int(np.count_nonzero(np.diff(_thinned(ordered))))


def _thinned(ordered: Floats) -> Floats:
    return ordered[:: 1 + len(ordered) // 4000]


def _both_vary(ordered: Floats, end: int) -> bool:
    """Unlike yes and no, or amounts beside a mass of zeros."""
    return min(_distinct(ordered[:end]), _distinct(ordered[end:])) >= FEWEST


def _is_group(beyond: Floats, rest: Floats) -> bool:
    """Many values, and no more scattered than the rest. A few repeats may be a code."""
    many = max(np.clip(len(rest) // 8, FEWEST, 10), len(rest) // 200)
    if len(beyond) < many or (_distinct(beyond) < min(many, 10) and len(beyond) < MANY_REPEATS):
        return False
    low, high = np.quantile(beyond, [0.25, 0.75])
    return bool(high - low < rest[-1] - rest[0] or 0 < high * rest[0] < low * rest[-1])


def _fences_above_zero(ordered: Floats, width: float) -> tuple[float, float]:
    """For amounts that never come near zero, but for a few that are a tenth of all the others."""
    tail = int(TAIL * len(ordered))
    if ordered[0] < 0:
        return -np.inf, -np.inf
    firsts, top = ordered[: tail + 1], ordered[-tail - 1]
    steps = np.flatnonzero(10 * firsts[:-1] < firsts[1:])
    first = firsts[steps[-1] + 1 if len(steps) else 0]
    needed = ZERO_SHARE * (width + 50 / _distinct(ordered))
    fence = first / 10 if first > needed * (top - first) > 0 else -np.inf
    return fence, -np.inf if _is_group(*np.split(ordered, [ordered.searchsorted(fence)])) else fence


def _squared_distances(by_feature: Floats, ordered: Floats) -> Floats:
    """From each line's median, in units of its central range, and with long tails drawn in."""
    tail = int(TAIL * by_feature.shape[1])
    central, whole = ordered[:, -tail - 1] - ordered[:, tail], ordered[:, -1] - ordered[:, 0]
    scores = by_feature - ordered[:, [by_feature.shape[1] // 2]]
    scores /= np.where(central > 0, central, np.where(whole > 0, whole, 1))[:, None]
    np.arcsinh(scores, out=scores)
    return np.einsum("ij,ij->j", scores, scores)

"""The evidence in the numbers that a row is a statistic of other rows.

Evidence is −log10 of the probability of so close a match by chance: 4 for 1 in 10,000.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen

_FLOAT_ERROR = 1e-9  # relative
_OTHER_STATISTICS: tuple[Callable[[Floats], Any], ...] = (
    np.min,
    np.max,
    np.median,
    np.std,
    len,
    lambda parts: parts.std(ddof=1),
    lambda parts: parts.var(ddof=1),
    lambda parts: parts.std(ddof=1) / math.sqrt(len(parts)),
    lambda parts: parts.std(ddof=1) / (parts.mean() or 1),
    lambda parts: parts.std(ddof=1) / (parts.mean() or 1) * 100,
    np.ptp,
    lambda parts: np.quantile(parts, 0.25),
    lambda parts: np.quantile(parts, 0.75),
)


class Arithmetic(Frozen):
    """Compares one row's numbers with those of other rows, its `parts`, column by column."""

    columns: Sequence[Floats]
    exact: bool  # whether integers must add up exactly, as they must with no names to go by

    def sum_or_mean_evidence(self, row: int, others: Ints, means: bool = True) -> float:
        """The evidence for a sum or a mean in each column: a total may have some of both."""
        given = self._given(row)
        sum_chance, mean_chance, n_sums, n_means = 1.0, 1.0, 0, 0
        for done, values in enumerate(given if len(others) > 1 else ()):
            misses = done - n_sums - n_means
            if misses > len(given) / 2 or misses == done > 5:
                return 0
            value, parts = float(values[row]), _parts(values, others)
            if len(parts) < 2:
                continue
            total, step, error = parts.sum(), _rounding(value), _FLOAT_ERROR * abs(value)
            slack = error if self.exact and not value % 1 else _sum_tolerance(value, parts)
            if abs(value - total) <= slack and np.count_nonzero(parts[:1000]) > 1:
                n_sums += 1
                # A sum of many positive values lies far beyond any one of them.
                beyond = max(float(abs(value) / np.abs(parts).max()), 1) ** 3
                common = (np.count_nonzero(values == value) - 1) / len(values)
                sum_chance *= min(max(2 * max(slack, step) / abs(value) / beyond, common), 1)
            elif abs(value - total / len(parts)) <= step + error:
                n_means += 1
                mean_chance *= _chance_within(step, parts)
        if means and n_sums + n_means >= 0.8 * len(given) > 0:
            return _evidence(sum_chance * mean_chance)
        return _evidence(sum_chance) if 2 * n_sums >= len(given) > 0 else 0

    def other_statistic_evidence(self, row: int, others: Ints) -> float:
        """The evidence for the statistic that fits best, in 70% of the columns or more."""
        pairs, best = self._pairs(row, others), 0.0
        for statistic in _OTHER_STATISTICS if pairs else ():
            chance, misses = 1.0, 0
            for value, parts in pairs:
                if abs(value - statistic(parts)) <= _rounding(value) + _FLOAT_ERROR * abs(value):
                    # A minimum or a median is one of the values, and so proves less than an SD.
                    by_rounding = min(_chance_within(_rounding(value), parts), 0.2)
                    chance *= max(by_rounding, np.mean(parts == value))
                elif (misses := misses + 1) > 0.3 * len(pairs):
                    break
            else:
                best = max(best, _evidence(chance * len(_OTHER_STATISTICS)))
        return best

    def near_sum_evidence(self, row: int, others: Ints, tolerance: float) -> float:
        """The evidence for a total that was mistyped, or that includes a small unlisted part."""
        given, chance, hits = self._given(row), 1.0, 0
        for done, values in enumerate(given):
            value, parts = values[row], _parts(values, others)
            miss = max(abs(value - parts.sum()), _rounding(value)) / abs(value)
            if miss <= tolerance and len(parts) > 1 and parts.min() >= 0:
                hits += 1
                chance *= min(4 * max(miss, 1e-3) / (value / parts.max()) ** 2, 1)
            elif not hits and done > 4:
                return 0
        return _evidence(chance) if hits >= max(len(given) / 2, 2) else 0

    def lies_outside(self, row: int, others: Ints) -> bool:
        """Whether the row has several numbers, and all are beyond the others', as limits are."""
        pairs = self._pairs(row, others)
        return len(pairs) > 2 and not any(parts.min() <= v <= parts.max() for v, parts in pairs)

    def may_summarize(self, row: int, others: Ints) -> bool:
        """Whether most of the row's numbers are extreme, as sums are, or central, as means are."""
        fits = [
            not parts.min() < value < parts.max() or abs(value - parts.mean()) < parts.std() / 2
            for value, parts in self._pairs(row, others)
        ]
        return bool(3 * sum(fits) >= 2 * len(fits))

    def _pairs(self, row: int, others: Ints) -> list[tuple[float, Floats]]:
        """The row's first few numbers, each with the others' in that column."""
        pairs = ((float(values[row]), _parts(values, others)) for values in self._given(row)[:8])
        return [(value, parts) for value, parts in pairs if len(parts) > 1]

    def _given(self, row: int) -> list[Floats]:
        """The columns in which the row has a number other than 0."""
        return [values for values in self.columns if math.isfinite(values[row]) and values[row]]


def _rounding(value: float) -> float:
    """Half a unit of the value's last decimal."""
    exact = (d for d in range(12) if math.isclose(round(value, d), value, rel_tol=1e-13))
    return 0.5 / 10 ** next(exact, 12)


def _parts(values: Floats, rows: Ints) -> Floats:
    unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1  # and so needs no copy
    parts = values[rows[0] : rows[-1] + 1] if unbroken else values[rows]
    return parts[~np.isnan(parts)] if np.isnan(parts.sum()) else parts


def _sum_tolerance(total: float, parts: Floats) -> float:
    """How far a sum may be off, because it and its parts were each rounded."""
    most = max(0.003 * abs(total), _rounding(total) if total % 1 else 0)  # small counts are exact
    if not abs(total - parts.sum()) <= most + _FLOAT_ERROR * abs(total):
        return 0
    drift = min(map(_rounding, parts[:30].tolist())) * min(len(parts), 2 * math.sqrt(len(parts)))
    return min(_rounding(total) + drift, most) + _FLOAT_ERROR * abs(total)


def _chance_within(step: float, parts: Floats) -> float:
    """The rough probability that a value like the parts comes within `step` of a given one."""
    spread = float(parts.std())
    return min(4 * step / spread, 1) if spread > 10 * step else 1


def _evidence(chance: float) -> float:
    return -math.log10(max(chance, 1e-30))

"""Estimating missing values from similar rows: nearest neighbors, adjusted by regression."""

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.progress import Progress

NEIGHBORS = 10
MOST_DONORS, FEWEST_DONORS = 1000, 200
MOST_PAIRS = 50_000_000  # of an incomplete row and a donor
MOST_REGRESSORS = 150
ROUNDS = 3  # in which the donors' own gaps are estimated
MOST_SCORE = 2  # about nine standard deviations
CELLS_AT_ONCE = 1 << 19


def donors_among(by_feature: Floats, incomplete: int) -> Floats:
    """Lines × some rows, which do not depend on the rows' order. `incomplete` rows need them."""
    affordable = min(MOST_PAIRS // max(incomplete, 1), 100 * MOST_DONORS // max(len(by_feature), 1))
    count = min(by_feature.shape[1], int(np.clip(affordable, FEWEST_DONORS, MOST_DONORS)))
    keys = np.zeros(by_feature.shape[1])
    for number, line in enumerate(by_feature):
        keys += np.where(np.isfinite(line), line, np.pi) / (
            len(by_feature) * np.sqrt(number + np.e)
        )
    chosen = by_feature[:, np.argsort(keys)[np.linspace(0, len(keys) - 1, count).astype(int)]]
    return np.where(np.isfinite(chosen), chosen, np.nan)


def completed(by_feature: Floats, donors: Floats, progress: Progress) -> Floats:
    """The by_feature with their NaNs estimated, each as a value that a donor has. All must vary."""
    ordered, counts = np.sort(donors), np.isfinite(donors).sum(1)
    low, middle, high, top = (
        ordered[np.arange(len(donors)), (share * (counts - 1)).round().astype(int)]
        for share in (0.1, 0.5, 0.9, 1.0)
    )
    spreads = np.where(high > low, high - low, top - ordered[:, 0])

    def scores(values: Floats) -> Floats:
        """Rows × columns, with long tails drawn in."""
        return np.arcsinh((values.T - middle) / spreads).clip(-MOST_SCORE, MOST_SCORE)

    def trusted(scored: Floats) -> Floats:
        """A lone extreme value may be a mistake, so it says nothing about who is similar."""
        return np.where((np.abs(scored) == MOST_SCORE) & lone, np.nan, scored)

    lone = (np.abs(scores(donors)) == MOST_SCORE).sum(0) < np.maximum(5, counts / 50)
    known = trusted(scores(donors))
    full, holed = np.nan_to_num(known), np.isnan(known).any(1)
    for _ in range(ROUNDS):
        full[holed] = _estimated(known[holed], full, progress)
    estimates, by_feature = (
        _estimated(trusted(scores(by_feature)), full, progress).T,
        by_feature.copy(),
    )
    for line, estimate, values, steps, count in zip(
        by_feature, estimates, ordered, scores(ordered).T, counts, strict=True
    ):
        gaps = np.isnan(line)
        line[gaps] = values[
            np.searchsorted((steps[1:count] + steps[: count - 1]) / 2, estimate[gaps])
        ]
    return by_feature


def _estimated(rows: Floats, donors: Floats, progress: Progress) -> Floats:
    """The neighbors' mean, plus what a regression makes of the row's difference from it."""
    (count, width), estimates = donors.shape, np.empty_like(rows)
    precision = _precision(donors) if width <= MOST_REGRESSORS else None
    factors, neighbors = np.vstack([np.square(donors).T, -2 * donors.T]), min(NEIGHBORS, count)
    size = max(1, CELLS_AT_ONCE // max(count, neighbors * width))
    for start in range(0, len(rows), size):
        progress.check()
        some = rows[start : start + size]
        gaps = np.isnan(some)
        ranking = np.c_[~gaps, np.nan_to_num(some)] @ factors  # by the columns that a row has
        means = donors[ranking.round(9).argpartition(neighbors - 1)[:, :neighbors]].mean(1)
        differences = np.nan_to_num(some - means)
        if precision is not None:
            _regress(differences, gaps, precision)
        estimates[start : start + size] = means + differences
    return estimates


def _precision(donors: Floats) -> Floats:
    """The inverse of the covariance, with a ridge that grows as the donors get few."""
    count, width = donors.shape
    centered = donors - donors.mean(0)
    covariance = centered.T @ centered / count
    return np.linalg.inv(covariance + np.diag(0.5 * width / count * covariance.diagonal() + 1e-6))


def _regress(differences: Floats, gaps: Bools, precision: Floats) -> None:
    """In place: the gaps, which hold 0, get their conditional means under a normal distribution."""
    pulls, counts = differences @ precision, gaps.sum(1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)[:, None]
        columns = np.nonzero(gaps[rows[:, 0]])[1].reshape(-1, count)
        blocks = precision[columns[:, :, None], columns[:, None]]
        differences[rows, columns] = -np.linalg.solve(blocks, pulls[rows, columns, None])[..., 0]

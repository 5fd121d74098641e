"""Estimating missing values from similar rows: nearest neighbors, adjusted by regression."""

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.progress import Progress

SIMILAR_ROWS = 10
MOST_DONORS, FEWEST_DONORS = 1000, 200  # the rows among which the neighbors are sought
MOST_DONOR_CELLS = 100_000
MOST_DISTANCES = 50_000_000  # between an incomplete row and a donor
MOST_REGRESSORS = 150
DONOR_ROUNDS = 3  # in which the donors' own gaps are estimated
MOST_SCORE = 2  # about nine standard deviations
DISTANCES_AT_ONCE = 1 << 19


def donors_among(by_feature: Floats, incomplete: int) -> Floats:
    """Choose the donors for so many `incomplete` rows, whatever the order of the rows."""
    width, rows = by_feature.shape
    affordable = min(MOST_DISTANCES // max(incomplete, 1), MOST_DONOR_CELLS // max(width, 1))
    count = min(rows, int(np.clip(affordable, FEWEST_DONORS, MOST_DONORS)))
    keys = np.zeros(rows)  # irrational factors give different rows different keys
    for number, values in enumerate(by_feature):
        keys += np.where(np.isfinite(values), values, np.pi) / (width * np.sqrt(number + np.e))
    chosen = by_feature[:, np.argsort(keys)[np.linspace(0, rows - 1, count).astype(int)]]
    return np.where(np.isfinite(chosen), chosen, np.nan)


def completed(by_feature: Floats, donors: Floats, progress: Progress) -> Floats:
    """Fill the NaNs in place, each with a value that a donor has. Every feature must vary."""
    ordered, counts = np.sort(donors), np.isfinite(donors).sum(1)
    low, middle, high, top = (
        ordered[np.arange(len(donors)), (share * (counts - 1)).round().astype(int)]
        for share in (0.1, 0.5, 0.9, 1.0)
    )
    spreads = np.where(high > low, high - low, top - ordered[:, 0])

    def scores(values: Floats) -> Floats:
        """Robust standard scores as rows × features, with long tails drawn in."""
        return np.arcsinh((values.T - middle) / spreads).clip(-MOST_SCORE, MOST_SCORE)

    def trusted(scored: Floats) -> Floats:
        """Blank the rare extreme scores: they may be mistakes, and say nothing of similarity."""
        return np.where((np.abs(scored) == MOST_SCORE) & rare, np.nan, scored)

    rare = (np.abs(scores(donors)) == MOST_SCORE).sum(0) < np.maximum(5, counts / 50)
    known = trusted(scores(donors))
    full, incomplete = np.nan_to_num(known), np.isnan(known).any(1)
    for _ in range(DONOR_ROUNDS):
        full[incomplete] = _estimated(known[incomplete], full, progress)
    estimates = _estimated(trusted(scores(by_feature)), full, progress).T
    for k, (values, donor_scores) in enumerate(zip(by_feature, scores(ordered).T, strict=True)):
        gaps, present = np.isnan(values), donor_scores[: counts[k]]
        midpoints = (present[1:] + present[:-1]) / 2
        values[gaps] = ordered[k, np.searchsorted(midpoints, estimates[k, gaps])]
    return by_feature


def _estimated(rows: Floats, donors: Floats, progress: Progress) -> Floats:
    """Estimate each row as its neighbors' mean, plus a regression on its difference from that."""
    (count, width), estimates = donors.shape, np.empty_like(rows)
    precision = _precision(donors) if width <= MOST_REGRESSORS else None
    factors, neighbors = np.vstack([np.square(donors).T, -2 * donors.T]), min(SIMILAR_ROWS, count)
    size = max(1, DISTANCES_AT_ONCE // max(count, neighbors * width))
    for start in range(0, len(rows), size):
        progress.check()
        block = rows[start : start + size]
        gaps = np.isnan(block)
        ranking = np.c_[~gaps, np.nan_to_num(block)] @ factors  # by the columns that a row has
        means = donors[ranking.round(9).argpartition(neighbors - 1)[:, :neighbors]].mean(1)
        differences = np.nan_to_num(block - means)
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
    """Replace the gaps, which hold 0, by their conditional means under a normal distribution."""
    terms, counts = differences @ precision, gaps.sum(1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)[:, None]
        columns = np.nonzero(gaps[rows[:, 0]])[1].reshape(-1, count)
        blocks = precision[columns[:, :, None], columns[:, None]]
        differences[rows, columns] = -np.linalg.solve(blocks, terms[rows, columns, None])[..., 0]

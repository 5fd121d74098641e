"""Two groups that look like one, since they touch or one of them is small."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.statistics import principal_axes

FEWEST_ROWS = 48
MOST_AXES = 12
STEPS = 50
SMALL_PART = 0.2
FLAT_SHARE = 0.78  # halving an even spread explains 0.75 of its variance, and a bell 0.64
LEAD_OVER_FLAT = 0.07  # in log-likelihood per row
APART = 4.0  # standard deviations
DIP = 2.5  # standard errors


@dataclass(frozen=True, eq=False)
class Bells:
    """Two Gaussians with a common variance, along the direction that best tells them apart."""

    along: Floats  # the rows' places, with mean 0 and variance 1
    part: float  # the share of the upper one
    upper: float

    @property
    def lower(self) -> float:
        return -self.upper * self.part / (1 - self.part)

    @property
    def variance(self) -> float:
        return max(1 + self.upper * self.lower, 1e-4)

    def log_density(self, places: Floats) -> Floats:
        upper = np.log(self.part) - np.square(places - self.upper) / (2 * self.variance)
        lower = np.log(1 - self.part) - np.square(places - self.lower) / (2 * self.variance)
        return np.logaddexp(upper, lower) - np.log(2 * np.pi * self.variance) / 2

    def are_two(self) -> bool:
        return self._dips() if abs(self.part - 0.5) > 0.5 - SMALL_PART else self._beat_one_cloud()

    def _beat_one_cloud(self) -> bool:
        """They explain more than the halves of any one cloud, and fit better than an even one."""
        above = self.along > (self.upper + self.lower) / 2
        explained = (self.along @ above) ** 2 / max(above.sum() * (~above).sum(), 1)
        enough = max(FLAT_SHARE, 0.64 + 1.45 / np.sqrt(len(above)))
        lead = self.log_density(self.along).mean() + np.log(np.ptp(self.along))
        return bool(explained > enough and lead > LEAD_OVER_FLAT)

    def _dips(self) -> bool:
        """The small one holds clearly more rows than the way to it, as no long tail does."""
        deviation = np.sqrt(self.variance)
        way = np.linspace(self.lower, self.upper)
        places = (
            self.upper if self.part < 0.5 else self.lower,
            way[self.log_density(way).argmin()],
        )
        peak, valley = (np.count_nonzero(abs(self.along - at) < 0.65 * deviation) for at in places)
        apart = self.upper - self.lower > APART * deviation
        return bool(apart and peak - valley > DIP * np.sqrt(peak + valley + 2))


def is_two_groups(points: Floats) -> bool:
    """Whether two Gaussians with one covariance, fitted from several starts, are two groups."""
    count = len(points)
    if count < FEWEST_ROWS:
        return False
    centered = points - points.mean(0)
    variances, axes = principal_axes(centered)
    width = min(
        int(np.sqrt(count) / 2.4), MOST_AXES, np.count_nonzero(variances > 1e-9 * variances[0])
    )
    if not width:
        return False
    whitened = centered @ (axes[:, :width] / np.sqrt(variances[:width]))
    squares = np.square(whitened).sum(1)
    # Equal groups flatten the cloud along the line between them, and unequal ones skew it.
    flattest = whitened @ np.linalg.eigh((whitened.T * squares) @ whitened)[1][:, 0]
    lopsided = whitened @ (squares @ whitened)
    starts = np.vstack([whitened.T[:4], flattest, lopsided - np.quantile(lopsided, 0.95)])
    sides = (starts > 0).astype(float)  # starts × rows
    for _ in range(STEPS):
        part = np.clip(sides.sum(1, keepdims=True), 1, count - 1) / count
        pull = sides @ whitened / count
        length = np.sqrt(np.square(pull).sum(1, keepdims=True)) + 1e-12
        along = (pull / length) @ whitened.T
        upper, lower = length / part, -length / (1 - part)
        slope = (upper - lower) / np.maximum(1 + upper * lower, 1e-4)
        odds = slope * (along - (upper + lower) / 2) + np.log(part / (1 - part))
        sides = 0.5 + 0.5 * np.tanh(odds / 2)
    fits = zip(along, part.ravel(), upper.ravel(), strict=True)
    return any(Bells(*fit).are_two() for fit in fits)

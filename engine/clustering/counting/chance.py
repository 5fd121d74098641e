"""Faint groups: whether a partition is better than those of clouds without any groups."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Floats
from ...core.progress import Progress
from ...core.statistics import principal_axes
from ..rows import Rows
from ..starts import starting_centers

CLOUDS = 12


def beats_chance(points: Floats, count: int, own_axes: bool, progress: Progress) -> bool:
    """Whether k-means explains clearly more of the centered points than of simulated clouds.

    The clouds are Gaussian, with exactly the points' covariance. If the points are on their
    `own_axes`, there are also clouds of independent features: uniform where a feature could be,
    and elsewhere gamma, with the feature's variance and skewness.
    """
    rng = np.random.default_rng(count)
    deviations = points.std(0)
    skews = (points**3).mean(0) / (deviations**3 + 1e-300)
    flat = np.ptp(points, axis=0) < (np.sqrt(12) + 4.5 / np.sqrt(len(points))) * deviations

    def leading(cloud: Floats) -> Floats:
        """The first principal components hold the centers; the others only add noise."""
        return cloud @ principal_axes(cloud)[1][:, : min(count + 1, len(cloud) - 1)]

    def gaussian() -> Floats:
        noise = rng.normal(size=components.shape)
        return np.linalg.qr(noise - noise.mean(0))[0] * np.linalg.norm(components, axis=0)

    def independent() -> Floats:
        bells = rng.gamma(4 / (skews**2 + 1e-4), size=points.shape)
        noise = np.where(flat, rng.random(points.shape), bells)
        return leading((noise - noise.mean(0)) / (noise.std(0) + 1e-300) * deviations)

    def explained(cloud: Floats) -> float:
        error = starting_centers(Rows.of(cloud), count, "reliable", rng, progress)[1]
        return float(np.square(cloud).sum() - error)

    def nearness(amount: float) -> float:
        """To the most that this covariance allows. A few rows come close to it by chance."""
        most = np.square(components[:, : count - 1]).sum()
        return float(-np.log(max(most - amount, 1e-12 * most)))

    def beats(make: Callable[[], Floats], score: Callable[[float], float]) -> bool:
        observed = score(actual)
        simulated = [score(explained(make())) for _ in range(CLOUDS // 3)]
        if observed < np.mean(simulated):
            return False
        simulated += [score(explained(make())) for _ in range(CLOUDS - CLOUDS // 3)]
        # A high number was picked from among more rivals, so it has to lead by more.
        return bool(observed > np.mean(simulated) + (2.5 + count / 4) * np.std(simulated, ddof=1))

    components = leading(points)
    actual = explained(components)
    return (not own_axes or beats(independent, float)) and beats(gaussian, nearness)

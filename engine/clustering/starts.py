"""Where the centers start, and the sample on which starts are tried."""

from collections.abc import Collection, Iterator

import numpy as np

from ..core.arrays import Floats
from ..core.progress import Progress
from ..core.threads import in_parallel
from .geometry import Euclidean
from .loop import sweep
from .rows import Block, Rows
from .rules import Fuzzy, Hard

SAMPLE_ROWS = 4000
ROWS_PER_CLUSTER = 100
FAILED_SWAPS = 3
LEAST_ODDS = 0.7  # a cluster's share of J, over what J rises without another center


def starting_centers(
    rows: Rows,
    count: int,
    kind: str,
    rng: np.random.Generator,
    progress: Progress,
    known: Collection[float] = (),
) -> tuple[Floats, float]:
    """Centers, and their k-means error. No swaps are tried on a start whose error is `known`."""
    if kind == "random":
        return _kmeans(rows, random_rows(rows, count, rng), 0, progress)
    centers, error = _kmeans(rows, _seeds(rows, count, rng, progress), 10, progress)
    failures = 0
    while kind == "reliable" and failures < FAILED_SWAPS and not is_among(error, known):
        trial, trial_error = _kmeans(rows, _swapped(rows, centers, rng), 5, progress, error)
        improved = trial_error < error * (1 - 1e-3)
        if trial_error < error:
            centers, error = trial, trial_error
        failures = 0 if improved else failures + 1
    return centers, error


def fuzzy_swaps(
    rows: Rows, centers: Floats, rule: Fuzzy, rng: np.random.Generator
) -> Iterator[Floats]:
    """A center that J would miss little splits a cluster with much of J, the best odds first.

    There are none where every center is well spent, as it is among separated groups.
    """
    shares, costs = rule.memberships(_distances(rows, centers).astype(float))
    costs = _weighted(rows, costs)
    losses = (np.maximum(1 - shares, 1e-9) ** (1 - rule.fuzzifier) - 1) @ costs
    odds = shares @ costs / np.maximum(losses, 1e-12 * costs.sum() + 1e-300)[:, None]
    np.fill_diagonal(odds, 0)
    while odds.max() >= LEAST_ODDS:
        spare, crowded = np.unravel_index(odds.argmax(), odds.shape)
        odds[spare] *= 0.7  # so that the next swap tries other clusters
        odds[:, crowded] *= 0.7
        odds[spare, crowded] = 0
        member = rows.points(_draw(_weighted(rows, np.square(shares[crowded])), 1, rng))[0]
        swapped, shift = centers.copy(), (member - centers[crowded]) / 2
        swapped[[spare, crowded]] = centers[crowded] + [shift, -shift]
        yield swapped


def random_rows(rows: Rows, count: int, rng: np.random.Generator) -> Floats:
    """Distinct ones, as far as there are any."""
    chosen: dict[bytes, Floats] = {}
    for index in rng.permutation(len(rows)):
        point = rows.points(slice(index, index + 1))
        chosen[point.tobytes()] = point
        if len(chosen) == count:
            break
    return np.resize(np.vstack(list(chosen.values())), (count, rows.width))


def is_among(error: float, known: Collection[float]) -> bool:
    return any(abs(error - other) <= 1e-6 * error for other in known)


def trial_sample(rows: Rows, count: int, seed: int, progress: Progress) -> Rows:
    """A weighted sample that stands for all the rows.

    Rows far from a pilot's centers are the likelier to be drawn, and weigh the less for it: a
    small, distant group is not missed, and a lone outlier does not count as a crowd.
    """
    size = max(SAMPLE_ROWS, ROWS_PER_CLUSTER * count)
    if len(rows) <= 2 * size:
        return rows
    rng = np.random.default_rng(seed)
    pilot_rows = rows.sample(size // 4, seed)
    pilot = Euclidean(_kmeans(pilot_rows, _seeds(pilot_rows, count, rng, progress), 1, progress)[0])

    def remoteness(block: Block) -> Floats:
        progress.check()
        # Length counts as well, since the pilot may have put a center on the outlier itself.
        return pilot.quick_distances(block).min(0) + 0.05 * block.squares

    chances = np.concatenate(in_parallel(remoteness, rows.quick_blocks), dtype=float)
    chances += 2 * chances.mean()
    if rows.weights is not None:
        chances *= rows.weights
    bounds = np.cumsum(chances)
    stratum = bounds[-1] / size
    draws = np.searchsorted(bounds, (np.arange(size) + rng.random(size)) * stratum)
    drawn, times = np.unique(np.minimum(draws, len(rows) - 1), return_counts=True)
    weights = (
        times * stratum / chances[drawn] * (1 if rows.weights is None else rows.weights[drawn])
    )
    return Rows.of(rows.points(drawn), weights)


def _weighted(rows: Rows, values: Floats) -> Floats:
    return values if rows.weights is None else values * rows.weights.astype(values.dtype)


def _distances(rows: Rows, centers: Floats) -> Floats:
    geometry = Euclidean(centers)
    return np.hstack([geometry.quick_distances(block).copy() for block in rows.quick_blocks])


def _draw(chances: Floats, count: int, rng: np.random.Generator) -> np.ndarray:
    bounds = np.cumsum(chances, dtype=float)
    return np.searchsorted(bounds, rng.random(count) * bounds[-1])


def _seeds(rows: Rows, count: int, rng: np.random.Generator, progress: Progress) -> Floats:
    """Greedy k-means++."""
    chosen = _draw(_weighted(rows, np.ones(len(rows))), 1, rng).tolist()
    costs = _weighted(rows, _distances(rows, rows.points(np.array(chosen)))[0])
    while len(chosen) < count:
        progress.check()
        candidates = _draw(costs, 2 + int(np.log(count)), rng)
        outcomes = np.minimum(_weighted(rows, _distances(rows, rows.points(candidates))), costs)
        best = outcomes.sum(1).argmin()
        chosen.append(candidates[best])
        costs = outcomes[best]
    return rows.points(np.array(chosen))


def _kmeans(
    rows: Rows, centers: Floats, steps: int, progress: Progress, goal: float = np.inf
) -> tuple[Floats, float]:
    """A few steps: fewer once the error has settled, or falls too slowly to reach the goal."""
    geometry, last = Euclidean(centers), np.inf
    for left in range(steps, -1, -1):
        error, moments = sweep(rows.quick_blocks, geometry, Hard(), progress)
        gain, last = last - error, float(error)
        if not left or gain <= 1e-4 * error or error - gain * left > goal:
            break
        geometry = geometry.moved(moments)
    return geometry.centers, last


def _swapped(rows: Rows, centers: Floats, rng: np.random.Generator) -> Floats:
    """The center that would be missed least, moved into the cluster with the largest error."""
    distances = _weighted(rows, _distances(rows, centers))
    nearest = distances.min(0)
    members = (distances == nearest).astype(distances.dtype)
    distances += members * distances.max()
    losses = members @ (distances.min(0) - nearest)
    errors = members @ nearest
    spare = losses.argmin()
    errors[spare] = -1
    swapped = centers.copy()
    swapped[spare] = rows.points(_draw(members[errors.argmax()] * nearest, 1, rng))
    return swapped

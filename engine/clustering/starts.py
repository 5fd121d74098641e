"""Where the centers start, and the sample on which starts are tried."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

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
FEW_ON_BORDERS = 0.01  # of the rows
LEAST_ODDS = 0.7  # a cluster's share of J, over what J rises without another center


class Start(NamedTuple):
    centers: Floats
    error: float  # of k-means
    is_unbeatable: bool = False  # its clusters lie so far apart that no other start can do better


def starting_centers(
    rows: Rows,
    count: int,
    kind: str,
    rng: np.random.Generator,
    progress: Progress,
    known: Collection[float] = (),
) -> Start:
    """No swaps are tried on a start whose error is `known`."""
    if kind == "random":
        return kmeans(rows, random_rows(rows, count, rng), 0, progress)
    best, failures = kmeans(rows, _seeds(rows, count, rng, progress), 10, progress), 0
    while kind == "reliable" and failures < FAILED_SWAPS and not is_among(best.error, known):
        if (swapped := _swapped(rows, best.centers, rng)) is None:
            return best._replace(is_unbeatable=True)
        trial = kmeans(rows, swapped, 5, progress, best.error)
        failures = 0 if trial.error < best.error * (1 - 1e-3) else failures + 1
        best = trial if trial.error < best.error else best
    return best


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
    order = (rows.x @ rng.random(rows.width)).argsort()  # by their values, not the table's order
    pilot_rows = rows.take(
        order[
            ((np.arange(size // 4) + rng.random(size // 4)) * len(rows) / (size // 4)).astype(int)
        ]
    )
    seeds = _seeds(pilot_rows, count, rng, progress)
    centers = kmeans(pilot_rows, seeds, 1, progress).centers
    pilot = Euclidean(np.vstack([centers, np.median(pilot_rows.x, axis=0)]))

    def remoteness(block: Block) -> Floats:
        progress.check()
        # The middle counts as well, since the pilot may have put a center on the outlier itself.
        distances = pilot.fast_distances(block)
        return distances[:-1].min(0) + 0.05 * distances[-1]

    remote = np.concatenate(in_parallel(remoteness, rows.fast_blocks))
    remote += 2 * remote.mean()
    bounds = (remote if rows.weights is None else remote * rows.weights)[order].astype(float)
    stratum = bounds.cumsum(out=bounds)[-1] / size
    draws = bounds.searchsorted((np.arange(size) + rng.random(size)) * stratum)
    drawn, times = np.unique(np.minimum(draws, len(rows) - 1), return_counts=True)
    return Rows.of(rows.points(order[drawn]), times * stratum / remote[order[drawn]])


def _weighted(rows: Rows, values: Floats) -> Floats:
    return values if rows.weights is None else values * rows.weights.astype(values.dtype)


def _distances(rows: Rows, centers: Floats) -> Floats:
    geometry = Euclidean(centers)
    parts = [geometry.fast_distances(block).copy() for block in rows.fast_blocks]
    return np.hstack(parts) if len(parts) > 1 else parts[0]


def _draw(chances: Floats, count: int, rng: np.random.Generator) -> np.ndarray:
    bounds = chances.astype(float, copy=False).cumsum()
    return bounds.searchsorted(rng.random(count) * bounds[-1])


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


def kmeans(
    rows: Rows, centers: Floats, steps: int, progress: Progress, goal: float = np.inf
) -> Start:
    """A few steps: fewer once the error has settled, or falls too slowly to reach the goal."""
    geometry, last = Euclidean(centers), np.inf
    for left in range(steps, -1, -1):
        error, moments = sweep(rows.fast_blocks, geometry, Hard(), progress)
        gain, last = last - error, float(error)
        if not left or gain <= 1e-4 * error or error - gain * left > goal:
            break
        geometry = geometry.moved(moments)
    return Start(geometry.centers, last)


def _swapped(rows: Rows, centers: Floats, rng: np.random.Generator) -> Floats | None:
    """The center that would be missed least, moved into the cluster with the largest error.

    None where nothing can be gained: few rows are near a border, and joining two clusters, which
    costs at least half of that loss, costs more than the whole error of any one.
    """
    distances = _weighted(rows, _distances(rows, centers))
    nearest = distances.min(0)
    members = (distances == nearest).astype(distances.dtype)
    distances += members * distances.max()
    margins = distances.min(0) - nearest
    losses = members @ margins
    errors = members @ nearest
    spare = losses.argmin()
    if losses[spare] / 2 > errors.max() and np.mean(margins < nearest) < FEW_ON_BORDERS:
        return None
    errors[spare] = -1
    swapped = centers.copy()
    swapped[spare] = rows.points(_draw(members[errors.argmax()] * nearest, 1, rng))
    return swapped

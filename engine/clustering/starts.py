"""Starting centers, and the weighted sample of a large table on which they are tried."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..core.arrays import Floats
from ..core.progress import Progress
from ..core.statistics import medians
from .geometry import Euclidean
from .loop import sweep
from .rows import Rows
from .rules import Fuzzy, Hard

CORESET_ROWS, CORESET_ROWS_PER_CLUSTER = 4000, 100
LLOYD_STEPS = 10
MOST_FAILED_SWAPS = 3  # in a row
FEW_ON_BORDERS = 0.01  # of the rows
LEAST_SWAP_RATIO = 0.7  # a cluster's share of J, over what J rises without another center


class Start(NamedTuple):
    """Starting centers, with their sum of squared distances as k-means counts it."""

    centers: Floats
    inertia: float
    is_unbeatable: bool = False  # its clusters lie so far apart that no other start can do better


def starting_centers(
    rows: Rows,
    count: int,
    kind: str,
    rng: Generator,
    progress: Progress,
    known: Collection[float] = (),  # inertias at which earlier starts ended, and so this one does
    patience: int = MOST_FAILED_SWAPS,
) -> Start:
    """One start of a `kind` of the option `start`."""
    if kind == "random":
        return kmeans(rows, random_rows(rows, count, rng), 0, progress)
    seeds, failures = _kmeans_plusplus(rows, count, rng, progress), 0
    best = kmeans(rows, seeds, LLOYD_STEPS, progress)
    while kind == "reliable" and failures < patience and not is_among(best.inertia, known):
        if (swapped := _hard_swap(rows, best.centers, rng)) is None:
            return best._replace(is_unbeatable=True)
        trial = kmeans(rows, swapped, LLOYD_STEPS // 2, progress, best.inertia)
        failures = 0 if trial.inertia < best.inertia * (1 - 1e-3) else failures + 1
        best = trial if trial.inertia < best.inertia else best
    return best


def is_among(inertia: float, known: Collection[float]) -> bool:
    return any(abs(inertia - other) <= 1e-6 * inertia for other in known)


def kmeans(
    rows: Rows, centers: Floats, steps: int, progress: Progress, goal: float = np.inf
) -> Start:
    """Take Lloyd's steps: fewer once the inertia rests, or falls too slowly to reach the goal."""
    geometry, inertia = Euclidean(centers), np.inf
    for left in range(steps, -1, -1):
        objective, moments = sweep(rows.fast_blocks, geometry, Hard(), progress)
        gain, inertia = inertia - objective, objective
        if not left or gain <= 1e-4 * inertia or inertia - gain * left > goal:
            break
        geometry = geometry.updated(moments)
    return Start(geometry.centers, inertia)


def random_rows(rows: Rows, count: int, rng: Generator) -> Floats:
    """Draw `count` rows, which are distinct as far as there are so many."""
    chosen: dict[bytes, Floats] = {}
    for index in rng.permutation(len(rows)):
        point = rows.points(slice(index, index + 1))[0]
        chosen[point.tobytes()] = point
        if len(chosen) == count:
            break
    return np.resize(list(chosen.values()), (count, rows.width))


def _kmeans_plusplus(rows: Rows, count: int, rng: Generator, progress: Progress) -> Floats:
    """Greedy k-means++: each further center is the best of a few rows, drawn by their cost."""
    centers = [*_draw(rows, rows.weights_or_ones, rng)]
    costs = _weighted(rows, _distances(rows, np.array(centers))[0])
    while len(centers) < count:
        progress.check()
        candidates = _draw(rows, costs, rng, 2 + int(np.log(count)))
        outcomes = np.minimum(_weighted(rows, _distances(rows, candidates)), costs)
        best = outcomes.sum(1).argmin()
        centers.append(candidates[best])
        costs = outcomes[best]
    return np.array(centers)


def _hard_swap(rows: Rows, centers: Floats, rng: Generator) -> Floats | None:
    """Move the center that would be missed least into the cluster with the largest inertia.

    Returns None where nothing can be gained: few rows are near a border, and joining two clusters,
    which costs at least half of that loss, costs more than the whole inertia of any one.
    """
    distances = _weighted(rows, _distances(rows, centers))
    nearest = distances.min(0)
    members = (distances == nearest).astype(distances.dtype)
    distances += members * distances.max()
    margins = distances.min(0) - nearest  # to the second nearest center
    losses, inertias = members @ margins, members @ nearest
    spare = losses.argmin()
    if losses[spare] / 2 > inertias.max() and np.mean(margins < nearest) < FEW_ON_BORDERS:
        return None
    inertias[spare] = -1
    swapped = centers.copy()
    swapped[spare] = _draw(rows, members[inertias.argmax()] * nearest, rng)
    return swapped


def fuzzy_swaps(rows: Rows, centers: Floats, rule: Fuzzy, rng: Generator) -> Iterator[Floats]:
    """Yield starts in which a center that J would miss little splits a cluster with much of J.

    The most promising come first. There are none among well separated groups.
    """
    memberships, costs = rule.memberships(_distances(rows, centers).astype(float))
    costs = _weighted(rows, costs)
    losses = (np.maximum(1 - memberships, 1e-9) ** (1 - rule.fuzzifier) - 1) @ costs
    ratios = memberships @ costs / np.maximum(losses, 1e-12 * costs.sum() + 1e-300)[:, None]
    np.fill_diagonal(ratios, 0)
    while ratios.max() >= LEAST_SWAP_RATIO:
        spare, crowded = np.unravel_index(ratios.argmax(), ratios.shape)
        ratios[spare] *= 0.7  # so that the next swap tries other clusters
        ratios[:, crowded] *= 0.7
        ratios[spare, crowded] = 0
        member = _draw(rows, _weighted(rows, np.square(memberships[crowded])), rng)[0]
        swapped, shift = centers.copy(), (member - centers[crowded]) / 2
        swapped[[spare, crowded]] = centers[crowded] + [shift, -shift]
        yield swapped


def coreset(rows: Rows, count: int, seed: int, progress: Progress) -> Rows:
    """A weighted sample that stands for a large table in `count` clusters. A small one is its own.

    Rows far from the centers of a pilot fit are the likelier to be drawn, and weigh the less for
    it: a small, distant group is not missed, and a lone outlier does not count as a crowd.
    """
    size = max(CORESET_ROWS, CORESET_ROWS_PER_CLUSTER * count)
    if len(rows) <= 2 * size:
        return rows
    rng = np.random.default_rng(seed)
    order = (rows.x @ rng.random(rows.width)).argsort()  # so that the table's order plays no part

    def stratified(draws: int, total: float) -> Floats:
        return (np.arange(draws) + rng.random(draws)) * total / draws

    pilot = rows.take(order[stratified(size // 4, len(rows)).astype(int)])
    centers = kmeans(pilot, _kmeans_plusplus(pilot, count, rng, progress), 1, progress).centers
    # The median counts as well, since the pilot fit may have put a center on the outlier itself.
    geometry = Euclidean(np.vstack([centers, medians(pilot.x.T)]))
    by_block = (geometry.fast_distances(block) for block in rows.fast_blocks)
    importance = np.concatenate([d[:-1].min(0) + 0.05 * d[-1] for d in by_block])
    importance += 2 * importance.mean()  # two thirds of the draws are uniform
    chances = importance if rows.weights is None else importance * rows.weights
    bounds = chances[order].astype(float).cumsum()
    draws = np.minimum(bounds.searchsorted(stratified(size, bounds[-1])), len(rows) - 1)
    places, times = np.unique(draws, return_counts=True)
    drawn = order[places]
    return Rows.of(rows.points(drawn), times * (bounds[-1] / size) / importance[drawn])


def _weighted(rows: Rows, values: Floats) -> Floats:
    return values if rows.weights is None else values * rows.weights.astype(values.dtype)


def _distances(rows: Rows, centers: Floats) -> Floats:
    by_block = [Euclidean(centers).fast_distances(block) for block in rows.fast_blocks]
    return np.hstack(by_block) if len(by_block) > 1 else by_block[0]


def _draw(rows: Rows, chances: Floats, rng: Generator, count: int = 1) -> Floats:
    """Draw rows with replacement, in proportion to their chances."""
    bounds = chances.astype(float, copy=False).cumsum()
    return rows.points(bounds.searchsorted(rng.random(count) * bounds[-1]))

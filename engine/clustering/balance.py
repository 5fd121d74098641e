"""Giving small groups an equal say, by weights or by resampling. It needs no known classes."""

from functools import cache
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats, Ints
from .geometry import Euclidean, nearest_centers
from .likelihood import Likelihood
from .method import Task
from .methods.fcm import fit_fcm
from .neighbors import REFERENCE_ROWS, nearest
from .rows import Rows
from .rules import Fuzzy
from .starts import starting_centers

MOST_REWEIGHTINGS = 30
SMOTE_NEIGHBORS = 5


def balanced(task: Task) -> Task:
    """The task with its groups evened out, starting from the centers of those groups."""
    trial = replace(task.during(0, 0.2), rows=task.sample)
    plain, likelihood = fit_fcm(trial), Likelihood(trial.rows)
    starts = [plain.centers, *([_merged_start(trial, likelihood)] if task.start is None else [])]
    refitted = [_refit_balanced(trial, start, Fuzzy(plain.fuzzifier)) for start in starts]
    centers = max(refitted, key=likelihood.score_centers)
    labels = nearest_centers(task.rows, centers)
    by_weights = task.settings.balance == "weights"
    rows = _equally_weighted(task.rows, labels) if by_weights else _resampled(task, labels)
    return replace(task.during(0.5, 1), rows=rows, start=centers)


def _equally_weighted(rows: Rows, labels: Ints) -> Rows:
    """Weight the rows so that every cluster weighs the same."""
    weights = rows.weights_or_ones / np.bincount(labels, rows.weights)[labels]
    return replace(rows, weights=weights / weights.mean())


def _refit_balanced(task: Task, centers: Floats, rule: Fuzzy) -> Floats:
    """Weight rows by the inverse size of their cluster and refit, until no row changes cluster."""
    labels = nearest_centers(task.rows, centers)
    for _ in range(MOST_REWEIGHTINGS):
        weighted = _equally_weighted(task.rows, labels)
        centers = task.converge(weighted, Euclidean(centers), rule).centers
        earlier, labels = labels, nearest_centers(task.rows, centers)
        if np.array_equal(earlier, labels):
            break
    return centers


def _merged_start(task: Task, likelihood: Likelihood) -> Floats:
    """Centers that catch small groups: many clusters, merged where the least likelihood is lost."""
    rows, rng = task.rows, np.random.default_rng(task.settings.seed)
    count = max(task.clusters, min(2 * task.clusters + 8, len(rows) // 10))
    fine = starting_centers(rows, count, "reliable", rng, task.progress).centers
    labels, weights = nearest_centers(rows, fine), likelihood.weights
    groups: list[tuple[int, ...]] = [(label,) for label in np.unique(labels).tolist()]
    if len(groups) < task.clusters:
        return fine[: task.clusters]

    def members(group: tuple[int, ...]) -> Ints:
        return np.flatnonzero(np.isin(labels, group))

    @cache
    def log_likelihood(group: tuple[int, ...]) -> float:
        task.progress.check()
        rows = members(group)
        return float(likelihood.log_densities(rows, weights) @ weights[rows])

    while len(groups) > task.clusters:
        pairs = combinations(groups, 2)
        a, b = max(pairs, key=lambda p: log_likelihood(p[0] + p[1]) - sum(map(log_likelihood, p)))
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    return np.array([np.average(rows.points(m), 0, weights[m]) for m in map(members, groups)])


def _resampled(task: Task, labels: Ints) -> Rows:
    """Cut every cluster down to the smallest, or fill it up to the largest with SMOTE's rows."""
    rows, rng = task.rows, np.random.default_rng(task.settings.seed)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    sizes = [len(group) for group in groups]
    if task.settings.balance == "undersample":
        size = max(min(sizes), 10)  # one stray row must not shrink every cluster to one row
        return rows.take(np.concatenate([rng.permutation(group)[:size] for group in groups]))
    size = min(max(sizes), max(2 * len(rows), 200_000) // len(groups))  # memory stays in bounds
    points, parents = [], []
    for group in groups:
        kept = rng.permutation(group)[:size]
        pool = rows.points(kept[:REFERENCE_ROWS])
        neighbors = nearest(pool, pool, SMOTE_NEIGHBORS + 1, task.progress.silent())[1]
        drawn = rng.integers(len(pool), size=size - len(kept))
        ranks = rng.integers(max(neighbors.shape[1] - 1, 1), size=len(drawn))
        toward = neighbors[drawn, -1 - ranks]
        between = pool[drawn] + rng.random((len(drawn), 1)) * (pool[toward] - pool[drawn])
        points += [rows.points(kept), between]
        parents += [kept, kept[drawn]]
    weights = None if rows.weights is None else rows.weights[np.concatenate(parents)]
    return Rows.of(np.vstack(points), weights)

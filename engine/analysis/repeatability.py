"""How well classes come back in bootstrap resamples of their rows (Hennig 2007)."""

import numpy as np

from ..clustering.partition import Partition
from ..clustering.precision import SINGLE
from ..clustering.rules import Fuzzy
from ..clustering.shuffling import row_keys, uniforms
from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from ..preparation.prepared import Prepared
from .agreement import contingency
from .sampling import rows_for, steady_sample

RESAMPLES = 16
SAMPLE_ROWS, SAMPLE_CELLS = 1500, 200_000
TOLERANCE, MOST_STEPS = 2e-4, 40  # of the objective's relative fall
COMES_BACK = 0.75  # the mean Jaccard index from which Hennig calls a cluster stable
# The Poisson distribution with mean 1, cumulated: how often a resample holds a row.
DRAWS = np.cumsum(np.exp(-1) / np.cumprod([1, 1, 2, 3, 4, 5, 6]))


def resampled_rows(prepared: Prepared) -> Prepared:
    return steady_sample(prepared, rows_for(prepared.x.shape[1], SAMPLE_ROWS, SAMPLE_CELLS))


def jaccard_indices(labels: Ints, other_labels: Ints, clusters: int) -> Floats:
    """Each cluster's overlap with the most similar other one; NaN for one that has no rows."""
    counts = contingency(labels, other_labels)
    counts = np.vstack([counts, np.zeros((clusters + 1 - len(counts), counts.shape[1]))])
    unions = counts.sum(1, keepdims=True) + counts.sum(0) - counts
    best = (counts / np.maximum(unions, 1))[1:, 1:].max(1, initial=0)
    return np.where(counts[1:].any(1), best, np.nan)


def repeatability(partition: Partition, some: Prepared, progress: Progress) -> Floats:
    """Each class's mean Jaccard index with those that fuzzy c-means makes of the resamples.

    A resample is fitted from the partition's centers and from random rows. The better fit wins.
    """
    model, count = partition.model, partition.clusters
    stretch = model.fit.learned.get("stretch", 1)
    points, centers = ((x - model.origin) * stretch for x in (some.x, model.prepared_centers))
    chances, lots = uniforms(row_keys(some), 2 * RESAMPLES).T.reshape(2, RESAMPLES, -1)
    weights = DRAWS.searchsorted(chances) * (1 if some.weights is None else some.weights) + 1e-6
    drawn = points[np.resize(lots.argsort().T, (count, RESAMPLES)).T]
    starts = np.vstack([np.broadcast_to(centers, drawn.shape), drawn])
    rule = Fuzzy(partition.fuzzifier)
    labels, objectives = _fit_many(points, np.tile(weights, (2, 1)), starts, rule, progress)
    better = np.arange(RESAMPLES) + RESAMPLES * objectives.reshape(2, -1).argmin(0)
    own = partition.labels[some.rows]
    return np.nan_to_num([jaccard_indices(own, labels[fit], count) for fit in better]).mean(0)


def _fit_many(
    points: Floats, weights: Floats, starts: Floats, rule: Fuzzy, progress: Progress
) -> tuple[Ints, Floats]:
    """Labels and objectives, from fits × rows of weights and fits × clusters × axes of starts."""
    unit = np.sqrt(np.square(points).sum(1).mean())
    points, centers = points / unit, (starts.transpose(1, 0, 2) / unit).astype(SINGLE)
    lines = np.c_[points, np.ones(len(points)), np.square(points).sum(1)].astype(SINGLE)
    weights = (weights / weights.mean()).astype(SINGLE)

    def distances(centers: Floats) -> Floats:
        squares = np.square(centers).sum(2, keepdims=True)
        factors = np.concatenate([-2 * centers, squares, np.ones_like(squares)], axis=2)
        return np.maximum(factors.reshape(-1, lines.shape[1]) @ lines.T, 1e-6).reshape(
            len(centers), -1
        )

    objectives, moving = np.full(len(starts), np.inf), np.arange(len(starts))
    for _ in range(MOST_STEPS):
        progress.check()
        pulls, costs = rule.weights(distances(centers[:, moving]))
        pulls *= weights[moving].ravel()
        sums = (pulls.reshape(-1, len(lines)) @ lines).reshape(len(centers), len(moving), -1)
        centers[:, moving] = sums[..., :-2] / (sums[..., -2:-1] + 1e-30)
        before = objectives[moving]
        objectives[moving] = np.vecdot(costs.reshape(len(moving), -1), weights[moving])
        if not len(moving := moving[objectives[moving] < (1 - TOLERANCE) * before]):
            break
    return distances(centers).argmin(0).reshape(len(starts), -1), objectives

"""How well classes come back in bootstrap resamples of their rows (Hennig 2007)."""

import numpy as np

from ..clustering.batch import fit_many, one_hot
from ..clustering.partition import Partition
from ..clustering.rules import Fuzzy
from ..clustering.shuffling import row_keys, uniforms
from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from ..preparation.prepared import Prepared
from .sampling import rows_for, steady_sample

RESAMPLES = 16
SAMPLE_ROWS, SAMPLE_CELLS = 1500, 200_000
STABLE_FROM = 0.75  # the mean Jaccard index from which Hennig calls a cluster stable
# The Poisson distribution with mean 1, cumulated: how often a resample holds a row.
DRAWS = np.cumsum(np.exp(-1) / np.cumprod([1, 1, 2, 3, 4, 5, 6]))


def resampled_rows(prepared: Prepared) -> Prepared:
    """The rows from which resamples are drawn."""
    return steady_sample(prepared, rows_for(prepared.x.shape[1], SAMPLE_ROWS, SAMPLE_CELLS))


def jaccard_indices(labels: Ints, other_labels: Ints, clusters: int) -> Floats:
    """Each cluster's overlap with the most similar other one; NaN for one that has no rows.

    `other_labels` may hold several partitions, which then each get a row of the outcome.
    """
    members, others = one_hot(labels, clusters), one_hot(other_labels, other_labels.max() + 1)
    shared, sizes = others @ members.T, members.sum(1)
    unions = sizes + others.sum(-1, keepdims=True) - shared
    return np.where(sizes > 0, (shared / np.maximum(unions, 1)).max(-2, initial=0), np.nan)


def repeatability(partition: Partition, sample: Prepared, progress: Progress) -> Floats:
    """Each class's mean Jaccard index with those of fuzzy c-means on a sample's resamples."""
    model = partition.model
    stretch = model.fit.learned.get("stretch", 1)
    points, centers = ((x - model.origin) * stretch for x in (sample.x, model.prepared_centers))
    labels = partition.labels[sample.rows]
    return mean_jaccard(sample, points, centers, labels, partition.fuzzifier, progress)


def mean_jaccard(
    sample: Prepared, points: Floats, centers: Floats, labels: Ints, m: float, progress: Progress
) -> Floats:
    """Fit each resample from the `centers` and from random rows, and compare the better fit."""
    chances, lots = uniforms(row_keys(sample), 2 * RESAMPLES).T.reshape(2, RESAMPLES, -1)
    weights = 1 if sample.weights is None else sample.weights / sample.weights.mean()
    draws = DRAWS.searchsorted(chances) * weights + 1e-6
    starts = [centers] * RESAMPLES + [*random_starts(points, lots, len(centers))]
    fitted, _, objectives = fit_many(points, starts, Fuzzy(m), progress, np.tile(draws, (2, 1)))
    better = np.arange(RESAMPLES) + RESAMPLES * objectives.reshape(2, -1).argmin(0)
    return np.nan_to_num(jaccard_indices(labels, fitted[better], len(centers))).mean(0)


def random_starts(points: Floats, lots: Floats, count: int) -> Floats:
    """Starts × `count` × axes: for each start, the points that drew the lowest lots."""
    return points[np.resize(lots.argsort().T, (count, len(lots))).T]

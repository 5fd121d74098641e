"""Many small fits of the same rows at once, so that each call to NumPy serves them all.

Partitions with different numbers of clusters share an array by being padded with empty clusters.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from .precision import distance_dtype
from .rules import Rule, first_largest

BATCH_CELLS = 120_000  # partitions × clusters × rows; so many stay in the processor's cache
TOLERANCE = 2e-4  # the objective's relative fall in one iteration
MAX_ITERATIONS = 40


def batches(counts: Sequence[int] | Ints, row_count: int) -> Iterator[slice]:
    """Split partitions, whose numbers of clusters rise, into runs that are worked on together."""
    start = 0
    for stop, count in enumerate(counts):
        if stop > start and (stop + 1 - start) * count * row_count > BATCH_CELLS:
            yield slice(start, stop)
            start = stop
    yield slice(start, len(counts))


def one_hot(labels: Ints, count: int) -> Floats:
    """Labels as memberships of 0 and 1, with an axis for `count` clusters before the rows'."""
    return (labels[..., None, :] == np.arange(count)[:, None]).astype(float)


def centroids(points: Floats, labels: Ints) -> Floats:
    """The mean of each cluster that has rows."""
    members = one_hot(labels, labels.max() + 1)
    sizes = members.sum(1)
    return (members @ points)[sizes > 0] / sizes[sizes > 0, None]


def fit_many(
    points: Floats,
    starts: Sequence[Floats],
    rule: Rule,
    progress: Progress,
    weights: Floats | None = None,
    max_iter: int = MAX_ITERATIONS,
) -> tuple[Ints, list[Floats], Floats]:
    """Run k-means or fuzzy c-means roughly from each start, in order of their numbers of centers.

    The `points` lie about the origin, and `weights` are fits × rows. It returns each fit's labels,
    centers and objective.
    """
    squares = np.square(points).sum(1)
    typical = float(np.median(squares)) or float(squares.max()) or 1
    dtype = distance_dtype(typical, float(squares.max()))
    augmented = np.column_stack([points, np.ones(len(points)), squares]).astype(dtype)
    weights = np.broadcast_to(1 if weights is None else weights, (len(starts), len(points)))
    counts, least, most = [*map(len, starts)], 1e-6 * typical, 1e6 * squares.max()

    def distances(centers: Floats, padding: Floats) -> Floats:
        """Squared, from clusters × fits × axes to clusters × (fits · rows)."""
        lengths = np.square(centers).sum(2, keepdims=True) + padding
        factors = np.concatenate([-2 * centers, lengths, np.ones_like(lengths)], axis=2)
        products = factors.reshape(-1, augmented.shape[1]) @ augmented.T
        return np.maximum(products, least, out=products).reshape(len(centers), -1)

    labels, fitted = np.empty((len(starts), len(points)), np.intp), list[Floats]()
    objectives = np.full(len(starts), np.inf)
    for batch in batches(counts, len(points)):
        centers = np.zeros((max(counts[batch]), len(counts[batch]), points.shape[1]), dtype)
        padding = np.full((*centers.shape[:2], 1), most, dtype)  # keeps an empty cluster far away
        for fit, start in enumerate(starts[batch]):
            centers[: len(start), fit], padding[: len(start), fit] = start, 0
        row_weights, moving = weights[batch].astype(dtype), np.arange(centers.shape[1])
        for _ in range(max_iter):
            progress.check()
            shares, costs = rule.weights(distances(centers[:, moving], padding[:, moving]))
            shares *= row_weights[moving].ravel()
            sums = (shares.reshape(-1, len(points)) @ augmented).reshape(
                *centers.shape[:1], len(moving), -1
            )
            centers[:, moving] = sums[..., :-2] / (sums[..., -2:-1] + 1e-30)
            before = objectives[batch][moving]
            after = objectives[batch][moving] = np.vecdot(
                costs.reshape(len(moving), -1), row_weights[moving]
            )
            if not len(moving := moving[after < (1 - TOLERANCE) * before]):
                break
        labels[batch] = first_largest(-distances(centers, padding)).reshape(-1, len(points))
        fitted += [centers[:count, fit].astype(float) for fit, count in enumerate(counts[batch])]
    return labels, fitted, objectives

"""Which numbers of natural groups are worth trying."""

import numpy as np

from ..clustering.batch import centroids
from ..clustering.initial import InitialPartitions
from ..core.arrays import Floats, Ints

MOST_GROUPS = 60
ROWS_PER_GROUP = 5
USUAL_COUNTS = (*range(2, 11), 12, 14, 16)
LOOK_AHEAD = 8  # further clusters, with whose gains an elbow is compared
ELBOW_FROM = 1.5
NEARBY = 0.2  # as a share of a count


def most_groups(row_count: int) -> int:
    return max(min(MOST_GROUPS, row_count // ROWS_PER_GROUP), 2)


def usual_counts(row_count: int) -> set[int]:
    most = min(most_groups(row_count), max(row_count // 15, 10))
    return {count for count in USUAL_COUNTS if count <= most}


def elbows(initial: InitialPartitions) -> dict[int, float]:
    """For each count, how many times more its last cluster lowers the error than the next few."""
    (row_count, width), errors = initial.subsample.points.shape, _ward_errors(initial)
    gains = -np.diff(np.log(errors)) * (np.arange(2, len(errors) + 1) - 0.5)
    least = 0.3 / width  # less than any cloud on as many axes gains
    ahead = min(LOOK_AHEAD, row_count // 10)  # the last few rows always gain much
    counts = np.arange(2, most_groups(row_count) + 1)
    spans, totals = np.maximum(np.minimum(counts, ahead), 2), gains.cumsum()
    later = (totals[counts - 2 + spans] - totals[counts - 2]) / spans
    return dict(zip(counts.tolist(), gains[counts - 2] / np.maximum(later, least), strict=True))


def high_counts(initial: InitialPartitions) -> set[int]:
    """Counts beyond the usual ones that have a sharp elbow, or the best Calinski-Harabasz index."""
    points, sharpness, errors = initial.subsample.points, elbows(initial), _ward_errors(initial)

    def calinski_harabasz(count: int, error: float) -> float:
        return (errors[0] / max(error, errors[-1] / 10) - 1) * (len(points) - count) / (count - 1)

    high = sorted(sharpness.keys() - usual_counts(len(points)), key=sharpness.__getitem__)
    found = {count for count in high[-3:] if sharpness[count] > ELBOW_FROM}
    best = max(sharpness, key=lambda count: calinski_harabasz(count, errors[count - 1]))
    if best not in high:
        return found
    # Where groups touch, Ward's clusters are rough, so k-means decides among the nearby counts.
    nearby = sorted(count for count in high if abs(count - best) <= NEARBY * best)
    indices = {
        count: calinski_harabasz(count, _inertia(points, labels))
        for count, labels in zip(nearby, initial.kmeans(nearby), strict=True)
    }
    return found | {max(indices, key=indices.__getitem__)}


def _inertia(points: Floats, labels: Ints) -> float:
    """The sum of squares within the clusters."""
    places = np.unique(labels, return_inverse=True)[1]
    return float(np.square(points - centroids(points, labels)[places]).sum())


def _ward_errors(initial: InitialPartitions) -> Floats:
    """The sum of squares within Ward's clusters, for 1, 2, … of them."""
    errors: Floats = np.cumsum(np.square(initial.tree[:, 2]) / 2)[::-1]
    count = most_groups(len(errors) + 1) + LOOK_AHEAD
    return np.pad(errors, (0, count))[:count].clip(1e-13 * float(errors[0]))

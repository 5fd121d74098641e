"""A fuzzy similarity between rows, and its max-min transitive closure.

The closure is single linkage, so no matrix is ever squared. Put the rows in the order in which a
tree grows by the most similar row outside it, and note each row's similarity to the tree. The
closure of two rows is then the least such level between them, and every class is a run of rows.
"""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import UNWATCHED, Progress
from ..core.statistics import unit_length
from .neighbors import in_blocks, nearest

LEVEL_DIGITS = 12  # so that equal similarities are equal, and a typed λ meets them


class Similarity(Frozen, eq=False):
    """A similarity between rows, computed from a distance between their `transformed` forms."""

    kind: str
    metric: str
    low: Floats  # with `span`, what brings the columns into 0 to 1 for max-min
    span: Floats

    @classmethod
    def of(cls, kind: str, distance: str, x: Floats) -> "Similarity":
        plain = "cityblock" if distance == "manhattan" else "euclidean"
        metric = {"distance": plain, "maxmin": "braycurtis"}.get(kind, "sqeuclidean")
        if kind == "maxmin" and x.min() < 0:
            return cls(kind, metric, x.min(0), np.where(np.ptp(x, axis=0), np.ptp(x, axis=0), 1))
        return cls(kind, metric, np.zeros(x.shape[1]), np.ones(x.shape[1]))

    def transformed(self, x: Floats) -> Floats:
        if self.kind == "distance":
            return x
        if self.kind == "correlation":
            x = (x - x.mean(1, keepdims=True)) * (np.ptp(x, axis=1, keepdims=True) > 0)
        x = np.maximum((x - self.low) / self.span, 0) if self.kind == "maxmin" else unit_length(x)
        # Rows of zeros are like each other, and like no other row.
        return np.column_stack([x, ~x.any(1)])

    def levels(self, distances: Floats, longest: float) -> Floats:
        """Similarities from 0 to 1. `longest` is the largest distance between any two rows."""
        if self.kind == "distance":
            levels = 1 - distances / (longest or 1)
        elif self.kind == "maxmin":
            levels = (1 - distances) / (1 + distances)
        else:  # a cosine r, or (1 + r)/2 if any is negative
            levels = 1 - distances / (4 if longest > 2 + 1e-9 else 2)
        return np.round(levels, LEVEL_DIGITS).clip(0, 1)

    def matrix(self, x: Floats) -> Floats:
        points = self.transformed(x)
        distances = np.vstack([d for _, d in in_blocks(points, points, self.metric, UNWATCHED)])
        return self.levels(distances, distances.max())

    def most_similar(self, tree: Floats, x: Floats, progress: Progress) -> Ints:
        """For each row of `x`, the index of the most similar row of the `tree`."""
        tree, points = self.transformed(tree), self.transformed(x)
        if self.metric.endswith("euclidean"):
            middle = np.median(tree, axis=0)
            return nearest(tree - middle, points - middle, 1, progress)[1][:, 0]
        blocks = in_blocks(points, tree, self.metric, progress)
        return np.concatenate([distances.argmin(1) for _, distances in blocks])

    def chain(self, x: Floats, progress: Progress) -> tuple[Ints, Floats]:
        """The rows in the tree's order, and the level between each and the next (Prim)."""
        from scipy.spatial.distance import cdist

        points, order = np.array(self.transformed(x), order="C"), np.arange(len(x))
        to_tree, longest = np.full(len(x), np.inf), 0.0
        for done in range(1, len(x)):
            if done % 64 == 1:
                progress.update(1 - (1 - done / len(x)) ** 2)
            distances = cdist(points[done - 1 : done], points[done:], self.metric)[0]
            longest = max(longest, distances.max())
            closest = done + np.minimum(to_tree[done:], distances, out=to_tree[done:]).argmin()
            for values in (points, order, to_tree):
                values[[done, closest]] = values[[closest, done]]
        return order, self.levels(to_tree[1:], longest)


def classes_at(levels: Floats, cut: float) -> Ints:
    """Each row's class, in the tree's order. Rows share one where their closure reaches the cut."""
    return np.append(0, np.cumsum(levels < cut))


def closure(levels: Floats) -> Floats:
    """The matrix of the transitive closure, in the tree's order."""
    matrix = np.eye(len(levels) + 1)
    for row in range(len(levels)):
        matrix[row, row + 1 :] = matrix[row + 1 :, row] = np.minimum.accumulate(levels[row:])
    return matrix


def cuts(levels: Floats) -> tuple[Floats, Ints]:
    """Every λ at which the classes change, rising, and the number of classes there."""
    rising = np.unique(np.append(levels, 1))
    return rising, 1 + np.searchsorted(np.sort(levels), rising)


def f_statistic(x: Floats, classes: Ints) -> float:
    """The variance between the classes over that within them. Rows are in the tree's order."""
    count, sizes = int(classes[-1]) + 1, np.bincount(classes)
    if not 1 < count < len(x):
        return np.nan
    x = x - x.mean(0)
    means = np.add.reduceat(x, np.cumsum(sizes) - sizes) / sizes[:, None]
    between, within = sizes @ np.square(means).sum(1), np.square(x - means[classes]).sum()
    with np.errstate(divide="ignore"):
        return float(between / (count - 1) / (within / (len(x) - count)))

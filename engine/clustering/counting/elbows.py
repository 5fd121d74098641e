"""Round groups: where one more k-means cluster stops paying."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.progress import Progress
from ..geometry import Euclidean, separations
from ..loop import sweep
from ..rows import Rows
from ..rules import Hard
from ..starts import starting_centers

PIECES = 100
LOOK_AHEAD = 8
MOST_STEPS = 10


@dataclass(frozen=True, eq=False)
class Ladder:
    """A k-means partition for each number of clusters, from 1 up."""

    centers: dict[int, Floats]
    errors: dict[int, float]
    row_count: int

    @classmethod
    def of(cls, rows: Rows, most: int, progress: Progress) -> "Ladder":
        """Cut the rows into many pieces, then join the cheapest pair and polish, down to one."""
        centers = _pieces(rows, progress)
        ladder, top, pieces = cls({}, {}, len(rows)), most + LOOK_AHEAD, len(centers)
        for count in range(pieces, 0, -1):
            progress.update(1 - (count / pieces) ** 2)
            if count <= top + 4 or count == pieces:
                centers, sizes, error = _polished(rows, centers, 1e-4 if count <= 12 else 0.01)
            if count <= top:
                ladder.centers[count], ladder.errors[count] = centers, error
            centers, sizes = _joined(centers, sizes)
        return ladder

    def sharpness(self, most: int) -> dict[int, float]:
        """What the c-th cluster gains, over what each of the next few gains.

        A gain is the fall of ln(error), times c. It is about the same for every c where there
        are no groups, so that the sharpness is then near 1.
        """
        counts = np.arange(1, most + LOOK_AHEAD + 1)
        errors = np.array([self.errors.get(count, 0.0) for count in counts.tolist()])
        errors = np.minimum.accumulate(np.maximum(errors, 1e-13 * errors[0]))
        gains = -np.diff(np.log(errors)) * (counts[1:] - 0.5)
        least = 0.3 / self.centers[1].shape[1]  # less than any cloud on as many axes gains
        ahead = min(LOOK_AHEAD, self.row_count // 10)  # the last few rows always gain much
        later = {c: gains[c - 1 :][: max(2, min(c, ahead))].mean() for c in range(2, most + 1)}
        return {count: float(gains[count - 2] / max(gain, least)) for count, gain in later.items()}

    def best_ratio(self, most: int) -> int:
        """The best by Calinski and Harabasz's ratio, which favors low numbers."""

        def ratio(count: int) -> float:
            explained = self.errors[1] / max(self.errors.get(count, 0), 1e-13 * self.errors[1]) - 1
            return explained * (self.row_count - count) / (count - 1)

        return max(range(2, most + 1), key=ratio)

    def labels(self, count: int, points: Floats) -> Ints:
        return (
            Euclidean(self.centers[count]).distances(Rows.of(points).block(slice(None))).argmin(0)
        )


def _pieces(rows: Rows, progress: Progress) -> Floats:
    """Distinct centers: `PIECES` of them, or all the rows."""
    if len(rows) <= PIECES:
        return np.unique(rows.points(), axis=0)
    rng = np.random.default_rng(0)
    centers = starting_centers(rows, PIECES, "kmeans", rng, progress)[0]
    # The quick start cannot tell centers apart within a very tight group.
    blurred = np.triu(separations(centers) < 0.01 * np.sqrt(rows.variance)).any(0)
    centers[blurred] = rows.points(rng.choice(len(rows), blurred.sum(), replace=False))
    return np.unique(centers, axis=0)


def _polished(rows: Rows, centers: Floats, tol: float) -> tuple[Floats, Floats, float]:
    """Centers, sizes and error. In double precision, as very tight groups leave little error."""
    for _ in range(MOST_STEPS):
        geometry = Euclidean(centers)
        error, moments = sweep(rows.blocks(), geometry, Hard())
        centers, sizes = geometry.moved(moments).centers, moments[:, -2] + 1e-12
        gain = sizes @ np.square(centers - geometry.centers).sum(1)
        if gain < tol * error:
            break
    return centers, sizes, float(error - gain)


def _joined(centers: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """With the two clusters made one whose union adds least to the error (Ward's rule)."""
    squares = np.square(centers).sum(1)
    costs = (squares + squares[:, None] - 2 * centers @ centers.T) / (
        1 / sizes + 1 / sizes[:, None]
    )
    np.fill_diagonal(costs, np.inf)
    pair = list(np.unravel_index(costs.argmin(), costs.shape))
    size = sizes[pair].sum()
    center = sizes[pair] @ centers[pair] / size
    return np.vstack([np.delete(centers, pair, 0), center]), np.append(np.delete(sizes, pair), size)

"""Quick, hard partitions of a sketch for any number of clusters. None depends on a seed."""

from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import Progress
from ..core.statistics import principal_axes
from .gaussians import indicators
from .neighbors import nearest
from .sketch import Sketch
from .spectrum import USUAL_LINKS, eigenvectors, neighbor_graph, on_sphere

FEW = 16  # clusters; every kind of grouping is worked out for so many at once
MANY = 76  # k-means is, for so many
LOCAL_NEIGHBORS = 6
GRAPH_ROUNDS = 6


class Ladder(Frozen, eq=False):
    """A k-means partition for each number of clusters."""

    labels: dict[int, Ints]
    errors: dict[int, float]

    @classmethod
    def of(cls, points: Floats, pieces: int, progress: Progress) -> "Ladder":
        """Cut Ward's tree into pieces; then join the cheapest pair and polish, down to one."""
        from scipy.cluster.hierarchy import fcluster, linkage

        labels = fcluster(linkage(points, "ward"), pieces, "maxclust") - 1
        members = indicators(labels, labels.max() + 1)
        centers, ladder = members @ points / members.sum(1)[:, None], cls({}, {})
        total = np.square(points).sum()
        for count in range(len(centers), 0, -1):
            progress.check()
            ladder.labels[count], centers, sizes = _kmeans(
                points, centers, 3 if count > FEW else 15
            )
            ladder.errors[count] = total - sizes @ np.square(centers).sum(1)
            centers = _joined(centers, sizes + 1e-9)
        return ladder

    def at(self, count: int) -> Ints:
        return self.labels[min(count, len(self.labels))]


class Spectrum(Frozen, eq=False):
    """Partitions that cut few links between near neighbors."""

    vectors: Floats

    @classmethod
    def of(cls, points: Floats, links: int, most: int, progress: Progress) -> "Spectrum":
        distinct, places = np.unique(points, axis=0, return_inverse=True)
        graph = neighbor_graph(distinct, links, progress)
        return cls(eigenvectors(graph, most, progress, GRAPH_ROUNDS)[places])

    def at(self, count: int) -> Ints:
        """K-means, from the rows that point in the most different directions."""
        from scipy.linalg import qr

        vectors = self.vectors[:, :count]
        positions, pivots = on_sphere(vectors), qr(vectors.T, pivoting=True, mode="r")[1]
        return _kmeans(positions, positions[pivots[:count]], 10)[0]


class Chain(Frozen, eq=False):
    """Small pieces, joined across the narrowest gaps first. It cuts no large group for its size."""

    pieces: Ints
    tree: Floats

    @classmethod
    def of(cls, sketch: Sketch, pieces: Ints) -> "Chain":
        from scipy.cluster.hierarchy import linkage

        pieces = np.unique(pieces, return_inverse=True)[1]
        members = indicators(pieces, pieces.max() + 1)
        centers = members @ sketch.points / members.sum(1)[:, None]
        within = sketch.points - centers[pieces]
        variances, axes = np.linalg.eigh(within.T @ within / len(within) + sketch.rounding)
        whitened = centers @ (axes / np.sqrt(variances))
        return cls(
            pieces, linkage(np.resize(whitened, (max(len(centers), 2), len(axes))), "single")
        )

    def at(self, count: int) -> Ints:
        from scipy.cluster.hierarchy import fcluster

        return fcluster(self.tree, count, "maxclust")[self.pieces] - 1


class Groupings(Frozen, eq=False):
    """The attributes are the values of the option `start_groups`."""

    sketch: Sketch
    most: int  # clusters
    progress: Progress

    @cached_property
    def kmeans(self) -> Ladder:
        return self._ladder(self.sketch.points, MANY)

    @cached_property
    def whitened(self) -> Ladder:
        """With all directions equally wide, so that a thin gap counts as much as a long axis."""
        points = self.sketch.points - self.sketch.points.mean(0)
        variances, axes = principal_axes(points)
        kept = variances > 1e-6 * variances[0]
        return self._ladder(points @ (axes[:, kept] / np.sqrt(variances[kept])), FEW + 4)

    @cached_property
    def joined(self) -> Chain:
        pieces = max(FEW, 2 * self.most)
        return Chain.of(self.sketch, self.kmeans.at(pieces))

    @cached_property
    def graph(self) -> Spectrum:
        return self.spectrum(self.sketch.points, USUAL_LINKS)

    @cached_property
    def local(self) -> Spectrum:
        """A graph after the steps between neighbors, which lie within groups, are made round."""
        points = stretched = self.sketch.points
        for _ in range(2):
            neighbors = nearest(stretched, stretched, LOCAL_NEIGHBORS + 1, self.progress)[1][:, 1:]
            steps = (points[neighbors] - points[:, None]).reshape(-1, points.shape[1])
            spread = steps.T @ steps / len(steps) + 2 * self.sketch.rounding
            variances, axes = np.linalg.eigh(spread)
            stretched = points @ (axes / np.sqrt(variances + 0.05 * variances.mean()))
        return self.spectrum(stretched, USUAL_LINKS)

    def spectrum(self, points: Floats, links: int) -> Spectrum:
        return Spectrum.of(points, links, max(self.most, FEW), self.progress)

    def _ladder(self, points: Floats, pieces: int) -> Ladder:
        usual = min(pieces, len(points) // 2)
        return Ladder.of(points, max(usual, self.most), self.progress)


def _kmeans(points: Floats, centers: Floats, steps: int) -> tuple[Ints, Floats, Floats]:
    """Labels, centers and sizes."""
    labels = np.full(len(points), -1)
    for _ in range(steps):
        closest = (points @ (-2 * centers.T) + np.square(centers).sum(1)).argmin(1)
        if (closest == labels).all():
            break
        labels, members = closest, indicators(closest, len(centers))
        sizes = members.sum(1)[:, None]
        centers = np.divide(members @ points, sizes, out=centers.copy(), where=sizes > 0)
    return labels, centers, sizes[:, 0]


def _joined(centers: Floats, sizes: Floats) -> Floats:
    """With the two clusters made one whose union adds least to the error (Ward's rule)."""
    squares = np.square(centers).sum(1)
    costs = squares + squares[:, None] - 2 * centers @ centers.T
    costs /= 1 / sizes + 1 / sizes[:, None]
    np.fill_diagonal(costs, np.inf)
    pair = list(np.unravel_index(costs.argmin(), costs.shape))
    return np.vstack([np.delete(centers, pair, 0), sizes[pair] @ centers[pair] / sizes[pair].sum()])

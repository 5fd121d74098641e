"""Quick, hard partitions of a subsample, from which fits start. None depends on a seed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import field

from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import Progress
from ..core.statistics import principal_axes
from .batch import centroids, fit_many
from .neighbors import nearest
from .rules import Hard
from .spectrum import USUAL_LINKS, eigenvectors, neighbor_graph
from .subsample import Subsample

FEW_CLUSTERS = 16  # with more, only k-means gives a start
KMEANS_ITERATIONS = 8
GRAPH_ITERATIONS = 4
LOCAL_NEIGHBORS = 6


class InitialPartitions(Frozen, eq=False):
    """Each method is a value of the option `start_groups`, and gives counts × rows of labels."""

    subsample: Subsample
    progress: Progress
    _kmeans: dict[tuple[int, ...], Ints] = field(default_factory=dict)  # several methods ask for it

    @cached_property
    def tree(self) -> Floats:
        return ward_tree(self.subsample.points)

    def kmeans(self, counts: Sequence[int]) -> Ints:
        if (key := tuple(counts)) not in self._kmeans:
            self._kmeans[key] = ward_kmeans(self.subsample.points, counts, self.progress, self.tree)
        return self._kmeans[key]

    def whitened(self, counts: Sequence[int]) -> Ints:
        """K-means with all directions equally wide, so that a thin gap counts like a long axis."""
        points = self.subsample.points - self.subsample.points.mean(0)
        variances, axes = principal_axes(points)
        kept = variances > 1e-6 * variances[0]
        return ward_kmeans(
            points @ (axes[:, kept] / np.sqrt(variances[kept])), counts, self.progress
        )

    def joined(self, counts: Sequence[int]) -> Ints:
        """Small pieces joined by single linkage, which cuts no large group for its size alone."""
        from scipy.cluster.hierarchy import linkage

        points = self.subsample.points
        pieces = cut_tree(self.tree, [max(FEW_CLUSTERS, 2 * max(counts))])[0]
        centers = centroids(points, pieces)
        whitened = centers @ self._whitening(points - centers[pieces], 1, 0)
        return cut_tree(linkage(whitened, "single"), counts)[:, pieces]

    def graph(self, counts: Sequence[int], links: int = USUAL_LINKS) -> Ints:
        return spectral_partitions(self.subsample.points, counts, links, self.progress)

    def local(self, counts: Sequence[int]) -> Ints:
        """Spectral clustering after the steps between neighbors, within groups, are made round."""
        points = stretched = self.subsample.points
        for _ in range(2):
            neighbors = nearest(stretched, stretched, LOCAL_NEIGHBORS + 1, self.progress)[1][:, 1:]
            steps = (points[neighbors] - points[:, None]).reshape(-1, points.shape[1])
            stretched = points @ self._whitening(steps, 2, 0.05)
        return spectral_partitions(stretched, counts, USUAL_LINKS, self.progress)

    def _whitening(self, offsets: Floats, roundings: int, ridge: float) -> Floats:
        """The matrix that makes offsets round, if each holds so many errors of rounding."""
        covariance = offsets.T @ offsets / len(offsets) + roundings * self.subsample.rounding
        variances, axes = np.linalg.eigh(covariance)
        return axes / np.sqrt(variances + ridge * variances.mean())


def ward_tree(points: Floats) -> Floats:
    from scipy.cluster.hierarchy import linkage

    return linkage(points, "ward")


def cut_tree(tree: Floats, counts: Sequence[int]) -> Ints:
    """Labels for each number of clusters. SciPy's function of this name is 100 times slower."""
    rows, nodes = len(tree) + 1, np.arange(2 * len(tree) + 1)
    parents = nodes.copy()
    parents[tree[:, :2].astype(np.intp)] = nodes[rows:, None]
    # The last merges are undone. Each node then jumps to its ancestors, twice as far each time.
    undone = parents > nodes[-1] + 1 - np.array(counts)[:, None]
    offsets = len(nodes) * np.arange(len(counts))[:, None]
    roots = np.where(undone, nodes, parents) + offsets
    while not np.array_equal(ancestors := roots.take(roots), roots):
        roots = ancestors
    numbers = (roots == nodes + offsets).cumsum(1) - 1
    return numbers.take(roots[:, :rows])


def ward_kmeans(
    points: Floats, counts: Sequence[int], progress: Progress, tree: Floats | None = None
) -> Ints:
    """K-means for each of some rising numbers of clusters, started from Ward's clusters."""
    cuts = cut_tree(ward_tree(points) if tree is None else tree, counts)
    starts = [centroids(points, labels) for labels in cuts]
    return fit_many(points, starts, Hard(), progress, max_iter=KMEANS_ITERATIONS)[0]


def spectral_partitions(
    points: Floats, counts: Sequence[int], links: int, progress: Progress
) -> Ints:
    """Partitions that cut few links between neighbors, by pivoted QR (Damle et al. 2019)."""
    from scipy.linalg import qr

    distinct, places = np.unique(points, axis=0, return_inverse=True)
    graph = neighbor_graph(distinct, links, progress)
    vectors = eigenvectors(graph, max(counts), progress, GRAPH_ITERATIONS)

    def partition(count: int) -> Ints:
        pivots = qr(vectors[:, :count].T, pivoting=True, mode="r", check_finite=False)[1]
        left, _, right = np.linalg.svd(vectors[pivots[:count], :count].T)
        return np.abs(vectors[:, :count] @ left @ right).argmax(1)[places]

    return np.array([partition(count) for count in counts])

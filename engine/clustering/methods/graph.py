"""Fuzzy c-means on the eigenvectors of a neighbor graph."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arrays import Floats, sample_indices
from ...core.messages import Text
from ...core.parameters import Number, Settings
from ...core.progress import Progress
from ..counting import group_count
from ..method import Assignment, Fit, Method, Task
from ..neighbors import nearest
from ..rows import Rows
from . import fcm

if TYPE_CHECKING:
    from ..partition import Partition

LANDMARKS = 2000
SCALE_NEIGHBORS = 5
PLACING_NEIGHBORS = 10
WEAKEST_LINK = 1e-6


def fit(task: Task) -> Fit:
    source = task.rows if len(task.rows) <= 10 * LANDMARKS else task.sample
    distinct = np.unique(source.points(), axis=0)
    landmarks = distinct[sample_indices(len(distinct), LANDMARKS, task.settings.seed)]
    links = _links(landmarks, task.settings.links, task.progress.part(0, 0.3))
    positions = _embedding(links, task.clusters, task.progress.part(0.3, 0.8))
    plain = fcm.fit(replace(task.during(0.8, 1), rows=Rows.of(positions)))
    learned = {**plain.learned, "landmarks": landmarks, "positions": positions}
    return replace(plain, learned=learned)


def _links(points: Floats, count: int, progress: Progress) -> Any:
    """The symmetric, connected neighbor graph, as a sparse matrix."""
    from scipy import sparse

    distances, neighbors = nearest(points, points, max(count, SCALE_NEIGHBORS) + 1, progress)
    scales = distances[:, 1 : SCALE_NEIGHBORS + 1].mean(1)
    distances, neighbors = distances[:, 1 : count + 1], neighbors[:, 1 : count + 1]
    weights = np.exp(-np.square(distances) / (scales[:, None] * scales[neighbors])) + WEAKEST_LINK
    owners = np.repeat(np.arange(len(points)), neighbors.shape[1])
    links = sparse.csr_array((weights.ravel(), (owners, neighbors.ravel())), (len(points),) * 2)
    return _bridged(links.maximum(links.T), points, progress)


def _bridged(links: Any, points: Floats, progress: Progress) -> Any:
    """Faint links between islands, so that with more islands than clusters the nearest unite."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    shortest = np.inf
    while (islands := connected_components(links))[0] > 1:
        bridges = []
        for island in range(islands[0]):
            inside, outside = (
                np.flatnonzero(islands[1] == island),
                np.flatnonzero(islands[1] != island),
            )
            distances, found = nearest(points[outside], points[inside], 1, progress.silent())
            shore = distances.argmin()
            bridges.append((distances[shore, 0], inside[shore], outside[found[shore, 0]]))
        lengths, starts, ends = map(np.array, zip(*bridges, strict=True))
        shortest = min(shortest, lengths.min())
        weights = WEAKEST_LINK * np.maximum(np.square(shortest / lengths), 1e-3)
        added = sparse.csr_array((weights, (starts, ends)), links.shape)
        links = links.maximum(added).maximum(added.T)
    return links


def _embedding(links: Any, count: int, progress: Progress) -> Floats:
    """The normalized Laplacian's lowest eigenvectors, with each row scaled to length 1.

    Inverse iteration on a block of vectors copes with equal eigenvalues, and can be cancelled.
    """
    from scipy import sparse
    from scipy.sparse.linalg import splu

    size = links.shape[0]
    scaling, identity = sparse.diags_array(links.sum(1) ** -0.5), sparse.eye_array(size)
    laplacian = identity - scaling @ links @ scaling
    inverse = splu(
        (laplacian + 1e-9 * identity).tocsc(),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    basis = np.random.default_rng(0).normal(size=(size, min(size, 2 * count + 10)))
    for _, _ in progress.each(range(100)):
        basis = np.linalg.qr(inverse.solve(basis))[0]
        values, mixtures = np.linalg.eigh(basis.T @ (laplacian @ basis))
        basis = basis @ mixtures
        vectors = basis[:, :count]
        if np.abs(laplacian @ vectors - vectors * values[:count]).max() < 1e-9:
            break
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    """Each row is placed at a weighted mean of its nearest landmarks' positions."""
    landmarks, positions = fit.learned["landmarks"], fit.learned["positions"]
    placed = np.empty((len(rows), positions.shape[1]))
    for span, part in progress.each(rows.spans):
        distances, found = nearest(landmarks, rows.points(span), PLACING_NEIGHBORS + 1, part)
        # Weights fade to nothing at the next landmark, so that ties do not matter, and are all
        # but infinite for a row that is itself a landmark.
        relative = distances / distances[:, -1:]
        weights = np.square(1 / (relative + 1e-30) - 1) + 1e-12
        weights /= weights.sum(1, keepdims=True)
        placed[span] = sum(
            w[:, None] * positions[k] for w, k in zip(weights.T, found.T, strict=True)
        )
    return fcm.assign_rows(fit, Rows.of(placed, rows.weights), progress.silent())


def count(rows: Rows, settings: Settings, progress: Progress) -> int:
    return max(2, group_count(rows, settings.seed, progress))


def describe(partition: "Partition") -> Iterator[Text]:
    yield Text(
        "A graph linked each of {count:,} distinct rows to its {links} nearest neighbors, with "
        "locally scaled Gaussian weights, and fuzzy c-means was run on the lowest {clusters} "
        "eigenvectors of its normalized Laplacian, with each row scaled to length 1.",
        count=(landmarks := len(partition.model.fit.learned["landmarks"])),
        links=partition.settings.links,
        clusters=partition.clusters,
    )
    if landmarks < len(partition.prepared.rows):
        yield Text("The other rows were placed by their nearest rows in the graph.")


GRAPH = Method(
    name="graph",
    label=Text("Graph FCM"),
    phrase=Text("fuzzy c-means on a spectral embedding"),
    advice=Text("For rings, spirals and chains: it follows each row's nearest neighbors."),
    sources=(
        "Ng, A. Y., Jordan, M. I. and Weiss, Y. (2001). On spectral clustering: analysis and an "
        "algorithm. Advances in Neural Information Processing Systems 14.",
        "Zelnik-Manor, L. and Perona, P. (2004). Self-tuning spectral clustering. Advances in "
        "Neural Information Processing Systems 17.",
    ),
    fit=fit,
    assign=assign_rows,
    describe=describe,
    weighs_rows=False,
    parameters=(
        Number(
            "links",
            Text("Links per row"),
            Text("How many neighbors each row is linked to. Fewer follow thinner shapes."),
            12,
            whole=True,
            minimum=2,
            maximum=100,
            advanced=True,
        ),
    ),
    without=("balance", "start_centers"),
    has_centers=False,
    count=count,
)

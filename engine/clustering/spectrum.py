"""A graph of nearest neighbors, and the eigenvectors that say which rows hang together."""

from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.progress import Progress
from .neighbors import nearest

USUAL_LINKS = 12
SCALE_NEIGHBORS = 5
WEAKEST_LINK = 1e-6
CHECKED_EVERY = 6  # rounds of inverse iteration


def neighbor_graph(points: Floats, count: int, progress: Progress) -> Any:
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
    """Join the graph's islands by faint links, so that the nearest ones unite first."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    shortest = np.inf
    while (islands := connected_components(links)[1]).any():
        bridges = []
        for island in np.unique(islands):
            inside, outside = np.flatnonzero(islands == island), np.flatnonzero(islands != island)
            distances, found = nearest(points[outside], points[inside], 1, progress.silent())
            closest = distances.argmin()
            bridges.append((distances[closest, 0], inside[closest], outside[found[closest, 0]]))
        lengths, starts, ends = map(np.array, zip(*bridges, strict=True))
        shortest = min(shortest, lengths.min())
        weights = WEAKEST_LINK * np.maximum(np.square(shortest / lengths), 1e-3)
        added = sparse.csr_array((weights, (starts, ends)), links.shape)
        links = links.maximum(added).maximum(added.T)
    return links


def eigenvectors(links: Any, count: int, progress: Progress, rounds: int = 100) -> Floats:
    """The lowest eigenvectors of a graph's normalized Laplacian, as columns.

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
    for done, _ in progress.each(range(1, rounds + 1)):
        basis = np.linalg.qr(inverse.solve(basis))[0]
        if done % CHECKED_EVERY and done < rounds:
            continue
        values, rotation = np.linalg.eigh(basis.T @ (laplacian @ basis))
        basis = basis @ rotation
        vectors = basis[:, :count]
        if np.abs(laplacian @ vectors - vectors * values[:count]).max() < 1e-9:
            break
    return vectors

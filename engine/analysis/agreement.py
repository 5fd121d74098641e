"""How far two groupings of the same rows agree."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from ..clustering.partition import Partition
from ..core.arrays import Ints
from ..core.frozen import Frozen


class Agreement(Frozen, eq=False):
    """How well the clusters match the label column, over the rows that have a label."""

    accuracy: float
    ari: float
    nmi: float
    classes: tuple[str, ...]  # in the order of their clusters; those without a cluster come last
    confusion: Ints  # classes × clusters
    unassigned: Ints  # for each class, its rows in no cluster; they count as errors
    matches: tuple[int, ...]  # for each class, its cluster or −1
    errors: int

    @property
    def rows(self) -> int:
        return int(self.confusion.sum() + self.unassigned.sum())


def agreement_with_labels(partition: Partition) -> Agreement | None:
    if (column := partition.table.label) is None:
        return None
    names, codes = column.categories
    counts = contingency(codes[partition.prepared.rows], partition.assignment.labels)
    present = np.flatnonzero(counts[1:].any(1))
    if not len(present):
        return None
    counts = np.pad(counts[1:][present], ((0, 0), (0, partition.clusters + 1 - counts.shape[1])))
    classes, clusters = _best_pairs(counts[:, 1:])
    matches = np.full(len(present), -1)
    matches[classes] = clusters
    order = np.lexsort((matches, matches < 0))
    right, total = int(counts[classes, clusters + 1].sum()), int(counts.sum())
    return Agreement(
        accuracy=right / total,
        ari=_adjusted_rand(counts),
        nmi=_normalized_mutual_information(counts),
        classes=tuple(names[code] for code in present[order]),
        confusion=counts[order, 1:],
        unassigned=counts[order, 0],
        matches=tuple(matches[order].tolist()),
        errors=total - right,
    )


def contingency(labels: Ints, other_labels: Ints) -> Ints:
    """Count the rows for each pair of labels. The first row and column are for the label −1."""
    height, width = labels.max(initial=-1) + 2, other_labels.max(initial=-1) + 2
    cells = (labels.astype(np.intp) + 1) * width + other_labels + 1
    return np.bincount(cells, minlength=height * width).reshape(height, width)


def matching_clusters(labels: Ints, other_labels: Ints) -> dict[int, int]:
    """Match clusters one to one so that they share the most rows. Each pair shares at least one."""
    clusters, matches = _best_pairs(contingency(labels, other_labels)[1:, 1:])
    return dict(zip(clusters.tolist(), matches.tolist(), strict=True))


def relabeled(labels: Ints, reference: Ints) -> Ints:
    """Give each cluster the number of its match in `reference`, or else a new number."""
    return _renumbered(labels, contingency(labels, reference)[1:, 1:])


def aligned_labelings(labelings: Sequence[Ints]) -> list[Ints]:
    """Renumber all labelings but the first, so that a group has one number in all that find it."""
    aligned = list(labelings[:1])
    for labels in labelings[1:]:
        # Clusters × numbers: the best squared Jaccard index with an earlier cluster of that number.
        similarity = np.zeros((labels.max() + 1, max(earlier.max() for earlier in aligned) + 1))
        for earlier in aligned:
            counts = contingency(labels, earlier)
            union = counts.sum(1, keepdims=True) + counts.sum(0) - counts
            jaccard = (counts / union.clip(1))[1:, 1:]
            best = similarity[:, : jaccard.shape[1]]
            np.maximum(best, jaccard**2, out=best)
        aligned.append(_renumbered(labels, similarity))
    return aligned


def _renumbered(labels: Ints, similarity: np.ndarray) -> Ints:
    matches, unused = dict(zip(*_best_pairs(similarity), strict=True)), count(similarity.shape[1])
    numbers = [matches[k] if k in matches else next(unused) for k in range(len(similarity))]
    return np.array([*numbers, -1])[labels]


def adjusted_rand(labels: Ints, other_labels: Ints) -> float:
    """The adjusted Rand index (ARI). Rows with the label −1 count as one more group."""
    return _adjusted_rand(contingency(labels, other_labels))


def _best_pairs(counts: np.ndarray) -> tuple[Ints, Ints]:
    """The rows and columns of the one-to-one matching with the largest sum, without zeros."""
    if counts.shape[0] > counts.shape[1]:
        return _best_pairs(counts.T)[::-1]
    rows = np.flatnonzero(counts.any(1))
    columns = counts[rows].argmax(1) if len(rows) else rows
    # Where no two rows want the same column, that is the optimum, and SciPy need not load.
    if len(set(columns.tolist())) < len(columns):
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import min_weight_full_bipartite_matching as match

        rows, columns = match(csr_array(counts + 1.0), maximize=True)  # a zero would bar its pair
    shared = counts[rows, columns] > 0
    return rows[shared], columns[shared]


def _adjusted_rand(counts: Ints) -> float:
    # Pairs of rows that are together in both groupings, in the first, in the second; all pairs.
    both, first, second, every = (
        int((part * (part - 1)).sum())
        for part in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    most = (first + second) * every - 2 * first * second
    return 2 * (both * every - first * second) / most if most else 1.0


def _normalized_mutual_information(counts: Ints) -> float:
    def entropy(part: Ints) -> float:
        shares = part[part > 0] / part.sum()
        return float(-shares @ np.log(shares))

    entropies = entropy(counts.sum(1)) + entropy(counts.sum(0))
    return max(0.0, 2 * (entropies - entropy(counts)) / entropies) if entropies else 1.0

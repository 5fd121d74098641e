"""How far two groupings of the same rows agree."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from ..clustering.partition import Partition
from ..core.arrays import Ints
from ..core.frozen import Frozen


class Agreement(Frozen, eq=False):
    """Of clusters with the label column, over the rows that have a label."""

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
        nmi=_normalized_information(counts),
        classes=tuple(names[code] for code in present[order]),
        confusion=counts[order, 1:],
        unassigned=counts[order, 0],
        matches=tuple(matches[order].tolist()),
        errors=total - right,
    )


def contingency(labels: Ints, other_labels: Ints) -> Ints:
    """The count of rows for each pair of labels. The first row and column are for the label −1."""
    height, width = labels.max(initial=-1) + 2, other_labels.max(initial=-1) + 2
    cells = (labels.astype(np.intp) + 1) * width + other_labels + 1
    return np.bincount(cells, minlength=height * width).reshape(height, width)


def matching_clusters(labels: Ints, other_labels: Ints) -> dict[int, int]:
    """The one-to-one matching that shares the most rows, without pairs that share none."""
    ours, theirs = _best_pairs(contingency(labels, other_labels)[1:, 1:])
    return dict(zip(ours.tolist(), theirs.tolist(), strict=True))


def relabeled(labels: Ints, reference: Ints) -> Ints:
    """Labels with the numbers of their matches in `reference`; the others get further numbers."""
    matches = matching_clusters(labels, reference)
    spare = iter(range(reference.max() + 1, reference.max() + labels.max() + 2))
    numbers = [matches[k] if k in matches else next(spare) for k in range(labels.max() + 1)]
    return np.array([*numbers, -1])[labels]


def aligned_labelings(labelings: Sequence[Ints]) -> list[Ints]:
    """Renumbered so that a group has one number in all that find it. The first stays as it is."""
    matched = list(labelings[:1])
    for labels in labelings[1:]:
        # How well each cluster is any earlier one of each number, by the square of their Jaccard.
        likeness = np.zeros((labels.max() + 1, max(earlier.max() for earlier in matched) + 1))
        for earlier in matched:
            counts = contingency(labels, earlier)
            either = counts.sum(1, keepdims=True) + counts.sum(0) - counts
            jaccard = (counts / either.clip(1))[1:, 1:]
            known = likeness[:, : jaccard.shape[1]]
            np.maximum(known, jaccard**2, out=known)
        numbers = dict(zip(*_best_pairs(likeness), strict=True))
        spare = count(likeness.shape[1])
        renumbered = [numbers[k] if k in numbers else next(spare) for k in range(len(likeness))]
        matched.append(np.array([*renumbered, -1])[labels])
    return matched


def adjusted_rand(labels: Ints, other_labels: Ints) -> float:
    """Rows with the label −1 count as one more group."""
    return _adjusted_rand(contingency(labels, other_labels))


def _best_pairs(counts: np.ndarray) -> tuple[Ints, Ints]:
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
    both, first, second, every = (
        int((part * (part - 1)).sum())
        for part in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    most = (first + second) * every - 2 * first * second
    return 2 * (both * every - first * second) / most if most else 1.0


def _normalized_information(counts: Ints) -> float:
    def entropy(part: Ints) -> float:
        shares = part[part > 0] / part.sum()
        return float(-shares @ np.log(shares))

    apart = entropy(counts.sum(1)) + entropy(counts.sum(0))
    return max(0.0, 2 * (apart - entropy(counts)) / apart) if apart else 1.0

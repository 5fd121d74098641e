"""Numbers that say how good a partition is."""

from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from ..clustering.geometry import Euclidean, separations
from ..clustering.method import Assignment
from ..clustering.partition import Partition
from ..clustering.rows import Rows
from ..core.arrays import Floats, Ints, sample_indices
from ..core.frozen import Frozen, freeze
from ..core.messages import Text
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel, one_blas_thread
from .silhouette import most_exact_rows, silhouettes


class Guide(Frozen):
    """What people are told of a validity index."""

    label: Text
    better: Literal["higher", "lower"]
    interpretation: Text


INDEX_GUIDE: dict[str, Guide] = {
    "partition_coefficient": Guide(
        Text("Partition coefficient"),
        "higher",
        Text("1 when every row is wholly in one cluster, and 1/c when all are shared equally."),
    ),
    "entropy": Guide(
        Text("Partition entropy"),
        "lower",
        Text("0 when every row is wholly in one cluster, and ln c when all are shared equally."),
    ),
    "fpi": Guide(
        Text("Fuzziness performance index (FPI)"),
        "lower",
        Text("From 0 for sharp clusters to 1 for clusters that share all their rows."),
    ),
    "nce": Guide(
        Text("Normalized classification entropy (NCE)"),
        "lower",
        Text("H / ln c: from 0 for certain memberships to 1 for those that say nothing."),
    ),
    "xie_beni": Guide(
        Text("Xie-Beni"),
        "lower",
        Text("The spread within clusters, divided by the gap between the two nearest centers."),
    ),
    "silhouette": Guide(
        Text("Silhouette"),
        "higher",
        Text("From −1 to 1. Above 0.5 the clusters are clear; below 0.25 they overlap heavily."),
    ),
    "fuzzy_silhouette": Guide(
        Text("Fuzzy silhouette"),
        "higher",
        Text("The silhouette, with less weight on the rows between clusters."),
    ),
    "calinski_harabasz": Guide(
        Text("Calinski-Harabasz"),
        "higher",
        Text("The spread between clusters against that within. Compare it on one table only."),
    ),
    "davies_bouldin": Guide(
        Text("Davies-Bouldin"),
        "lower",
        Text("How much each cluster resembles its closest rival. Below 1 is good."),
    ),
}

# Silhouettes take time, and the indices, the plot and every export ask for them.
_silhouettes: WeakKeyDictionary[Assignment, Floats] = WeakKeyDictionary()


@one_blas_thread()
def compute_indices(partition: Partition, progress: Progress = UNWATCHED) -> dict[str, float]:
    """The indices in the prepared space, without rows that are set aside or in no cluster."""
    x, memberships = partition.prepared.x, partition.assignment.memberships
    labels = _counted_labels(partition)
    kept = labels >= 0
    exact = len(x) <= most_exact_rows(x.shape[1])
    widths = row_silhouettes(partition, progress)[kept] if exact else None
    if not kept.all():
        x, memberships, labels = x[kept], memberships[kept], labels[kept]
    centers = partition.model.prepared_centers
    return measure(x, memberships, labels, centers, partition.fuzzifier, progress, widths)


def measure(
    x: Floats,
    memberships: Floats,
    labels: Ints,
    centers: Floats,
    fuzzifier: float,
    progress: Progress = UNWATCHED,
    widths: Floats | None = None,
) -> dict[str, float]:
    """Compute every index, NaN where undefined. `widths` are the rows' silhouettes, if known."""
    indices = dict.fromkeys(INDEX_GUIDE, np.nan)
    if len(x):
        rows = Rows.centered(x)
        with np.errstate(divide="ignore", invalid="ignore"):
            indices |= _fuzzy_indices(rows, memberships, centers - rows.origin, fuzzifier, progress)
            if 1 < np.count_nonzero(np.bincount(labels)) < len(x):
                indices |= _hard_indices(rows, labels, progress)
                sample: Ints | slice = slice(None)
                if widths is None:
                    sample = sample_indices(len(x), most_exact_rows(rows.width), 0)
                    widths = silhouettes(x, labels, sample, progress)
                first, second, _ = top_two(memberships[sample])
                indices["silhouette"] = float(widths.mean())
                indices["fuzzy_silhouette"] = widths @ (first - second) / (first - second).sum()
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in indices.items()}


def silhouette_is_sampled(partition: Partition) -> bool:
    counted = int(np.count_nonzero(_counted_labels(partition) >= 0))
    return counted > most_exact_rows(partition.prepared.x.shape[1])


@one_blas_thread()
def row_silhouettes(partition: Partition, progress: Progress = UNWATCHED) -> Floats:
    """The silhouette of each used row. NaN for a row that is set aside or in no cluster."""
    if (known := _silhouettes.get(partition.assignment)) is None:
        known = silhouettes(partition.prepared.x, _counted_labels(partition), progress=progress)
        _silhouettes[partition.assignment] = freeze(known)
    return known


def top_two(memberships: Floats) -> tuple[Floats, Floats, Ints]:
    """Each row's highest membership, its second highest, and that one's cluster (or −1)."""
    rows, rest = np.arange(len(memberships)), memberships.copy()
    rest[rows, memberships.argmax(1)] = 0
    runner_up = rest.argmax(1)
    second = rest[rows, runner_up]
    return memberships.max(1), second, np.where(second > 0, runner_up, -1)


def _counted_labels(partition: Partition) -> Ints:
    """The labels, with −1 also for the rows that are set aside."""
    labels, aside = partition.assignment.labels, partition.prepared.aside
    if aside is not None:
        labels = labels.copy()
        labels[aside] = -1
    return labels


def _fuzzy_indices(
    rows: Rows, memberships: Floats, centers: Floats, fuzzifier: float, progress: Progress
) -> dict[str, float]:
    geometry = Euclidean(centers)

    def add_up(span: slice) -> tuple[float, float, float]:
        progress.check()
        shares = memberships[span].T
        entropy = np.einsum("ij,ij->", shares, np.log(shares + 1e-300))
        cost = np.einsum("ij,ij->", shares**fuzzifier, geometry.distances(rows.block(span)))
        return float(np.square(shares).sum()), abs(float(entropy)), float(cost)

    coefficient, entropy, cost = np.sum(in_parallel(add_up, rows.spans), axis=0) / len(rows)
    indices, count = {"partition_coefficient": coefficient, "entropy": entropy}, len(centers)
    if count > 1:
        indices["fpi"] = 1 - (count * coefficient - 1) / (count - 1)
        indices["nce"] = entropy / np.log(count)
        indices["xie_beni"] = cost / separations(centers).min() ** 2
    return indices


def _hard_indices(rows: Rows, labels: Ints, progress: Progress) -> dict[str, float]:
    sizes = np.bincount(labels)
    labels, sizes = (np.cumsum(sizes > 0) - 1)[labels], sizes[sizes > 0]
    means, squares = np.empty((len(sizes), rows.width)), np.zeros(len(rows))
    for feature, (values, origin) in enumerate(zip(rows.x.T, rows.origin, strict=True)):
        progress.check()
        deviations = values - origin
        means[:, feature] = np.bincount(labels, deviations) / sizes
        deviations -= means[:, feature][labels]
        squares += np.square(deviations, out=deviations)
    between = sizes @ np.square(means - sizes @ means / len(rows)).sum(1) / (len(sizes) - 1)
    within = squares.sum() / (len(rows) - len(sizes))
    radii = np.bincount(labels, np.sqrt(squares)) / sizes
    return {
        "calinski_harabasz": between / within if within > 1e-24 * between else np.nan,
        "davies_bouldin": ((radii + radii[:, None]) / separations(means)).max(1).mean(),
    }

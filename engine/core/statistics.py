"""Fast medians, principal components and other statistics of arrays."""

import numpy as np

from .arrays import Floats, Ints
from .progress import UNWATCHED, Progress

WORST_CONDITION = 1e6  # of a covariance matrix, beyond which it is shrunk
EXACT_UP_TO = 300  # rows or features
OVERSAMPLING = 12  # further axes for the randomized decomposition
LANCZOS_FROM = 1000  # rows or features
ROWS_AT_ONCE = 2000


def median(values: Floats) -> float:
    return float(medians(values))


def medians(values: Floats) -> Floats:
    """Medians of finite values along the last axis, several times faster than `np.median`."""
    middle, odd = divmod(values.shape[-1], 2)
    partitioned = np.partition(values, middle)
    upper = partitioned[..., middle].copy()
    return upper if odd else (partitioned[..., :middle].max(-1) + upper) / 2


def column_medians(rows: Floats) -> Floats:
    """Each column's median without its gaps, or NaN for a column that has no value."""
    ordered = np.sort(np.vstack([rows, np.full(rows.shape[1], np.nan)]), 0)
    counts = np.isfinite(rows).sum(0)
    return np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), 0).mean(0)


def half_smallest_positive(values: Floats) -> float:
    """Half the smallest positive value, or 0 if there is none."""
    # Read as unsigned integers minus 1, positive floats keep their order and sort before the rest.
    smallest = values[np.argmin(values.view(np.uint64) - np.uint64(1))]
    return float(smallest / 2) if 0 < smallest < np.inf else 0.0


def entropy(values: Floats) -> float:
    """The entropy of the entropy weight method: 1 for even values, 0 if one row has it all."""
    above = values[values > values.min()] - values.min()
    shares = above / above.sum()
    return float(-shares @ np.log(shares) / np.log(len(values))) if len(shares) else 1.0


def cluster_means(values: Floats, labels: Ints, count: int) -> Floats:
    """Each cluster's mean of the values, or NaN for an empty one. The label −1 is skipped."""
    sums, sizes = (np.bincount(labels + 1, w, count + 1)[1:] for w in (values, None))
    return sums / np.where(sizes, sizes, np.nan)


def is_constant(low: float, high: float) -> bool:
    """Whether a range holds no more than rounding error."""
    return bool(high - low <= 8 * np.finfo(float).eps * max(abs(low), abs(high)))


def unit_length(rows: Floats) -> Floats:
    """The rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows / np.where(lengths > 0, lengths, 1)[:, None]


def principal_axes(centered: Floats, progress: Progress = UNWATCHED) -> tuple[Floats, Floats]:
    """Variances, largest first, and axes as columns, each with its largest loading positive."""
    count, width = centered.shape
    if count >= width:
        products = np.zeros((width, width))
        for start in range(0, count, ROWS_AT_ONCE):
            block = centered[start : start + ROWS_AT_ONCE]
            products += block.T @ block
            progress.check()
        variances, axes = np.linalg.eigh(products / count)
        variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1]
    else:
        _, singular, transposed = np.linalg.svd(centered, full_matrices=False)
        variances, axes = singular**2 / count, transposed.T
    return variances, _oriented(axes)


def first_principal_axes(centered: Floats, progress: Progress, count: int) -> tuple[Floats, Floats]:
    """The first `count` of `principal_axes`, by Lanczos iteration if the table is very large."""
    if min(centered.shape) <= max(LANCZOS_FROM, 20 * count):
        variances, axes = principal_axes(centered, progress)
        return variances[:count], axes[:, :count]
    from scipy.sparse.linalg import LinearOperator, eigsh

    def times_covariance(vector: Floats) -> Floats:
        progress.check()
        return centered.T @ (centered @ vector) / len(centered)

    width = centered.shape[1]
    covariance = LinearOperator((width, width), times_covariance, dtype=float)
    start = np.random.default_rng(0).normal(size=width)
    variances, axes = eigsh(covariance, count, v0=start, ncv=max(3 * count, 20), tol=1e-9)
    order = np.argsort(-variances)
    return np.maximum(variances[order], 0), _oriented(axes[:, order])


def _oriented(axes: Floats) -> Floats:
    return axes * np.sign(axes[np.abs(axes).argmax(0), np.arange(axes.shape[1])])


def leading_axes(centered: Floats, count: int) -> tuple[Floats, Floats]:
    """Roughly the `first_principal_axes`: exact for a small table, and else by power iteration."""
    if min(centered.shape) <= max(EXACT_UP_TO, count + OVERSAMPLING):
        variances, axes = principal_axes(centered)
        return variances[:count], axes[:, :count]
    basis = np.random.default_rng(0).normal(size=(centered.shape[1], count + OVERSAMPLING))
    for _ in range(5):
        basis = np.linalg.qr(centered.T @ (centered @ basis))[0]
    variances, axes = principal_axes(centered @ basis)
    return variances[:count], basis @ axes[:, :count]


def whitening(centered: Floats, progress: Progress = UNWATCHED) -> Floats:
    """The matrix after which Euclidean distance is Mahalanobis distance; axes stay in place."""
    deviations = centered.std(0)
    deviations[deviations == 0] = 1
    variances, axes = principal_axes(centered / deviations, progress)
    near_singular = variances[-1] * WORST_CONDITION < variances[0]
    shrinkage = 0.01 if near_singular else 0
    stretch = ((1 - shrinkage) * variances + shrinkage) ** -0.5
    # Directions that the rows do not span keep their length.
    return (np.eye(len(deviations)) + (axes * (stretch - 1)) @ axes.T) / deviations[:, None]


def standardize_rows(by_feature: Floats) -> None:
    """Give each of the table's rows mean 0 and SD 1, in place. A flat row becomes 0."""
    by_feature -= by_feature.mean(0)
    spreads = np.sqrt(np.einsum("ij,ij->j", by_feature, by_feature) / len(by_feature))
    by_feature /= np.where(spreads > 0, spreads, 1)

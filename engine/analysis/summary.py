"""Each feature's statistics in each cluster, from measured values in original units."""

import numpy as np

from ..clustering.model import Placement
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.threads import in_parallel, one_blas_thread

CHUNK_CELLS = 1 << 20


class Summary(Frozen, eq=False):
    """Arrays of clusters × features, NaN where there are too few values.

    Gaps and censored cells do not count. All but `fuzzy_mean` cover a cluster's own rows.
    """

    count: Ints
    mean: Floats
    sd: Floats  # with n − 1
    minimum: Floats
    q1: Floats
    median: Floats
    q3: Floats
    maximum: Floats
    fuzzy_mean: Floats  # over all rows, each weighted by its membership to the power m


@one_blas_thread()
def summarize(partition: Placement) -> Summary:
    rows, columns = partition.prepared.rows, partition.prepared.columns
    pulls = partition.assignment.memberships**partition.model.fit.fuzzifier
    groups = members(partition.assignment.labels, partition.clusters)
    step = max(CHUNK_CELLS // len(rows), 1)

    def summarize_chunk(start: int) -> Floats:
        lines = np.array([column.measured[rows] for column in columns[start : start + step]])
        lines = lines.reshape(-1, len(rows))
        lines[np.isinf(lines)] = np.nan
        own = np.stack([_statistics(lines[:, group]) for group in groups], axis=1)
        fuzzy = ratio(np.nan_to_num(lines) @ pulls, np.isfinite(lines) @ pulls)
        return np.concatenate([own, fuzzy.T[None]])

    chunks = in_parallel(summarize_chunk, range(0, len(columns) or 1, step))
    count, *others = np.concatenate(chunks, axis=2)
    return Summary(count.astype(int), *others)


def members(labels: Ints, clusters: int) -> list[Ints]:
    """For each cluster, the positions of its rows, rising."""
    ends = np.bincount(labels + 1, minlength=clusters + 1).cumsum()
    order: Ints = np.argsort(labels.astype(np.int16), kind="stable")  # short, for a radix sort
    return np.split(order, ends[:-1])[1:]


def ratio(top: np.ndarray, bottom: np.ndarray) -> Floats:
    """NaN where the divisor is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def _statistics(lines: Floats) -> Floats:
    """Count, mean, SD and the five quartile marks of each line."""
    lines = np.sort(lines, axis=1) if lines.size else np.full((len(lines), 1), np.nan)
    count = np.isfinite(lines).sum(1)
    mean = ratio(np.nansum(lines, axis=1), count)
    sd = np.sqrt(ratio(np.nansum(np.square(lines - mean[:, None]), axis=1), count - 1))
    places = np.maximum(count - 1, 0)[:, None] * np.linspace(0, 1, 5)
    low, high = (
        np.take_along_axis(lines, rounded(places).astype(int), axis=1)
        for rounded in (np.floor, np.ceil)
    )
    return np.vstack([count, mean, sd, (low + (high - low) * (places % 1)).T])

"""How the indices and the assignment change with the fuzzifier m."""

from collections import defaultdict

import numpy as np

from ..analysis.agreement import relabeled
from ..clustering.partition import Partition, distinct_rows
from ..core.arrays import Bools, Floats
from ..core.frozen import Frozen
from ..core.messages import Fix, Text
from ..core.parameters import AUTO
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..selection.candidate import Baseline
from ..selection.quick_fits import trial_rows, try_count

FUZZIFIERS = (1.1, 1.2, 1.3, 1.5, 1.75, 2.0, 2.5, 3.0)
COUNTS_SHOWN = 7
STEADY_UP_TO = 0.05  # the share of rows that may change cluster


class FuzzinessMap(Frozen, eq=False):
    """The fits of one method over a grid. Each array is counts × fuzzifiers."""

    counts: tuple[int, ...]
    fuzzifiers: tuple[float, ...]
    indices: dict[str, Floats]  # by the keys of `INDEX_GUIDE`
    changed: Floats  # the share of rows in another cluster than at the recommended m
    collapsed: Bools  # whether some centers coincide, or all memberships are near 1/c
    clusters: int  # the number that the map is centered on
    recommended: float  # the automatic m for that number; one of `fuzzifiers`
    reason: Text
    sampled: bool = False

    def adopt(self, clusters: int, fuzzifier: float) -> Fix:
        label = Text("Use {count} clusters with m = {m:g}", count=clusters, m=fuzzifier)
        return Fix(label, {"clusters": clusters, "fuzzifier": fuzzifier})


@one_blas_thread()
def map_fuzziness(partition: Partition, progress: Progress = UNWATCHED) -> FuzzinessMap:
    """Fit a grid of fuzzifiers and counts near the partition's, by its method if that is fuzzy."""
    rows = trial_rows(Baseline.like(partition))
    if partition.fuzzifier <= 1:
        rows = rows.changed(method="fcm")
    most = max(2, distinct_rows(rows.inliers.x, partition.clusters + COUNTS_SHOWN))
    clusters = min(max(partition.clusters, 2), most)
    first = max(2, clusters - COUNTS_SHOWN // 2)
    counts = tuple(range(first, min(first + COUNTS_SHOWN - 1, most) + 1))
    automatic = try_count(rows, clusters, progress.part(0, 0.05), fuzzifier=AUTO)
    recommended, typed = automatic.partition.fuzzifier, partition.settings.fuzzifier
    fuzzifiers = tuple(sorted({*FUZZIFIERS, recommended, typed} - {AUTO}))

    shape, core = (len(counts), len(fuzzifiers)), rows.inliers.rows
    indices = defaultdict[str, Floats](lambda: np.empty(shape))
    changed, collapsed = np.empty(shape), np.empty(shape, bool)
    for (i, count), per_count in progress.part(0.05, 1).each(list(enumerate(counts))):
        # Every fuzzifier starts from the clusters of the recommended one.
        anchor = try_count(rows, count, per_count.silent(), fuzzifier=recommended)
        usable = anchor.partition.method.has_centers and not _has_collapsed(anchor.partition)
        begin = anchor.partition.model.prepared_centers if usable else None
        before = anchor.partition.labels[core]
        for (j, m), part in per_count.each(list(enumerate(fuzzifiers))):
            trial = anchor if m == recommended else try_count(rows, count, part, begin, fuzzifier=m)
            changed[i, j] = np.mean(relabeled(trial.partition.labels[core], before) != before)
            collapsed[i, j] = _has_collapsed(trial.partition)
            for name, value in trial.indices(part.silent()).items():
                indices[name][i, j] = value
    steady = (changed <= STEADY_UP_TO) & ~collapsed
    reason = _reason(fuzzifiers, recommended, steady[counts.index(clusters)])
    grid = counts, fuzzifiers, dict(indices), changed, collapsed
    return FuzzinessMap(*grid, clusters, recommended, reason, rows.sampled)


def _has_collapsed(partition: Partition) -> bool:
    return any(notice.code in ("collapsed", "centers_coincide") for notice in partition.fit_notices)


def _reason(fuzzifiers: tuple[float, ...], recommended: float, steady: Bools) -> Text:
    """Say over which range around the recommended fuzzifier the clusters stay `steady`."""
    low = high = fuzzifiers.index(recommended)
    while low > 0 and steady[low - 1]:
        low -= 1
    while high < len(fuzzifiers) - 1 and steady[high + 1]:
        high += 1
    if low == high:
        return Text(
            "m = {m:g} is recommended. The choice matters: the next values move over 5% of the "
            "rows to other clusters, or blur the clusters.",
            m=recommended,
        )
    return Text(
        "m = {m:g} is recommended. From {low:g} to {high:g}, at least 95% of the rows stay in the "
        "same cluster.",
        m=recommended,
        low=fuzzifiers[low],
        high=fuzzifiers[high],
    )

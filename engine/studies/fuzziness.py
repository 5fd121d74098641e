"""How the indices and the assignment change with the fuzzifier m."""

import numpy as np

from ..analysis.agreement import matching_clusters
from ..clustering.partition import Partition, distinct_rows
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Fix, Text
from ..core.parameters import AUTO
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..selection.candidate import Baseline
from ..selection.quick_fits import trial_rows, try_count

FUZZIFIERS = (1.1, 1.2, 1.3, 1.5, 1.75, 2.0, 2.5, 3.0)
COUNTS_SHOWN = 7


class FuzzinessMap(Frozen, eq=False):
    """One method over a grid. Each array is counts × fuzzifiers."""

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
    """Around a partition's number of clusters, with its method if that is fuzzy."""
    rows = trial_rows(Baseline.like(partition))
    if partition.fuzzifier <= 1:
        rows = rows.changed(method="fcm")
    most = max(2, distinct_rows(rows.core.x, partition.clusters + COUNTS_SHOWN))
    clusters = min(max(partition.clusters, 2), most)
    first = max(2, clusters - COUNTS_SHOWN // 2)
    counts = tuple(range(first, min(first + COUNTS_SHOWN - 1, most) + 1))
    recommended = try_count(
        rows, clusters, progress.part(0, 0.05), fuzzifier=AUTO
    ).partition.fuzzifier
    typed = () if partition.settings.fuzzifier == AUTO else (partition.settings.fuzzifier,)
    fuzzifiers = tuple(sorted({*FUZZIFIERS, recommended, *typed}))
    grid = [
        _line(rows, count, fuzzifiers, recommended, part)
        for count, part in progress.part(0.05, 1).each(counts)
    ]
    measured: dict[str, np.ndarray] = {
        name: np.array([[cell[name] for cell in line] for line in grid]) for name in grid[0][0]
    }
    changed, collapsed = measured.pop("changed"), measured.pop("collapsed")
    own = counts.index(clusters)
    reason = _reason(fuzzifiers, recommended, (changed[own] <= 0.05) & ~collapsed[own])
    return FuzzinessMap(
        counts,
        fuzzifiers,
        measured,
        changed,
        collapsed,
        clusters,
        recommended,
        reason,
        rows.sampled,
    )


def _line(
    rows: Baseline,
    count: int,
    fuzzifiers: tuple[float, ...],
    recommended: float,
    progress: Progress,
) -> list[dict[str, float]]:
    """Every fuzzifier starts from the clusters of the recommended one."""
    first = try_count(rows, count, progress.silent(), fuzzifier=recommended)
    anchor = first.partition
    usable = anchor.method.has_centers and not _has_collapsed(anchor)
    begin, core, cells = anchor.model.prepared_centers if usable else None, rows.core.rows, []
    for fuzzifier, part in progress.each(fuzzifiers):
        trial = first
        if fuzzifier != recommended:
            trial = try_count(rows, count, part, begin, fuzzifier=fuzzifier)
        changed = _changed_share(trial.partition.labels[core], anchor.labels[core])
        collapsed = _has_collapsed(trial.partition)
        cells.append({**trial.indices(part.silent()), "changed": changed, "collapsed": collapsed})
    return cells


def _has_collapsed(partition: Partition) -> bool:
    return any(notice.code in ("collapsed", "centers_coincide") for notice in partition.fit_notices)


def _changed_share(labels: Ints, before: Ints) -> float:
    matches = matching_clusters(labels, before)
    renamed = np.array([matches.get(cluster, -1) for cluster in range(labels.max() + 1)])
    return float(np.mean(renamed[labels] != before))


def _reason(fuzzifiers: tuple[float, ...], recommended: float, steady: Bools) -> Text:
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

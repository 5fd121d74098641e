"""Whether the clusters come back when the rows are drawn again (Hennig 2007)."""

import numpy as np
from msgspec.structs import replace

from ..analysis.agreement import matching_clusters
from ..analysis.repeatability import STABLE_FROM, jaccard_indices
from ..analysis.sampling import core_sample, repeating, rows_for
from ..analysis.summary import ratio
from ..clustering.method_options import settings_in_use
from ..clustering.partition import Partition, fit_partition
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import InputError, Text
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..options import configure
from ..preparation.prepared import Prepared

RESAMPLES = 100
SAMPLE_ROWS = 5000
TOLERANCE = 1e-4  # far less than the centers move from one draw to the next
GRADES = {  # Hennig's, by the lowest mean overlap of each
    0.85: Text("highly stable"),
    STABLE_FROM: Text("stable"),
    0.6: Text("doubtful"),
    0.0: Text("not to be trusted"),
}
DISSOLVED_UP_TO = 0.5
QUICK_FAILURES = 4  # more than its successes, after which the single start is given up


class Stability(Frozen, eq=False):
    jaccard: Floats  # for each cluster, its mean overlap with the most similar refitted cluster
    dissolved: Floats  # for each cluster, the share of refits with an overlap of 0.5 or less
    low: Floats  # clusters × features, in original units: 95% intervals for the centers
    high: Floats
    resamples: int
    rows: int  # drawn each time
    sampled: bool  # whether that is fewer than the table has

    def grade(self, cluster: int) -> Text:
        return next(grade for lowest, grade in GRADES.items() if self.jaccard[cluster] >= lowest)


@one_blas_thread()
def bootstrap(
    partition: Partition, progress: Progress = UNWATCHED, resamples: int = RESAMPLES
) -> Stability:
    """Cluster rows drawn with replacement, from fresh starts and with the same preparation."""
    prepared, settings = partition.prepared, repeating(partition)
    settings = configure(settings, tol=max(settings.tol, TOLERANCE))
    core = core_sample(prepared, len(prepared.rows))
    size = min(len(core), max(rows_for(prepared.x.shape[1], SAMPLE_ROWS), 50 * partition.clusters))
    rng = np.random.default_rng(settings.seed)
    refit, overlaps, centers = _Refits(settings, partition.clusters), [], []
    for _, part in progress.each(range(resamples)):
        drawn, times = np.unique(core[rng.integers(len(core), size=size)], return_counts=True)
        rows = prepared.subset(drawn)
        rows = replace(rows, weights=times * (1.0 if rows.weights is None else rows.weights))
        labels = partition.assignment.labels[drawn]
        try:
            again, overlap = refit(rows, labels, part.silent())
        except InputError:  # too few distinct rows were drawn
            continue
        overlaps.append(overlap)
        centers.append(np.full(partition.centers.shape, np.nan))
        for ours, theirs in matching_clusters(labels, again.assignment.labels).items():
            centers[-1][ours] = again.centers[theirs]
    if 2 * len(overlaps) < resamples:
        raise InputError(Text("There are too few distinct rows to test the stability."))

    tested = np.isfinite(np.array(overlaps)).sum(0)
    low, high = _intervals(np.array(centers), partition.centers, np.sqrt(size / len(core)))
    return Stability(
        jaccard=np.nan_to_num(ratio(np.nansum(overlaps, axis=0), tested)),
        dissolved=ratio((np.array(overlaps) <= DISSOLVED_UP_TO).sum(0), tested),
        low=low,
        high=high,
        resamples=len(overlaps),
        rows=size,
        sampled=size < len(core),
    )


class _Refits:
    """One start will do if it finds every cluster again. If not, all starts get their chance."""

    def __init__(self, settings: Settings, clusters: int) -> None:
        self._settings, self._clusters = settings_in_use(settings), clusters
        self._quick = settings_in_use(configure(settings, restarts=1))
        self._credit = 0 if self._quick == self._settings else QUICK_FAILURES

    def __call__(
        self, rows: Prepared, labels: Ints, progress: Progress
    ) -> tuple[Partition, Floats]:
        def fit(settings: Settings) -> tuple[Partition, Floats]:
            again = fit_partition(rows, settings, progress)
            return again, jaccard_indices(labels, again.assignment.labels, self._clusters)

        if self._credit:
            again, overlaps = fit(self._quick)
            if not (overlaps < STABLE_FROM).any():
                self._credit += 1
                return again, overlaps
            self._credit -= 1
        return fit(self._settings)


def _intervals(refitted: Floats, centers: Floats, shrinkage: float) -> Floats:
    """Percentiles, narrowed to what the whole table gives where only a part of it was drawn."""
    ends = np.full((2, *centers.shape), np.nan)
    for cluster, center in enumerate(centers):
        found = refitted[np.isfinite(refitted[:, cluster]).all(1), cluster]
        if len(found):
            low_and_high = np.quantile(found, [0.025, 0.975], axis=0)
            ends[:, cluster] = center + shrinkage * (low_and_high - center)
    return ends

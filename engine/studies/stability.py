"""Whether the clusters come back when the rows are drawn again (Hennig 2007)."""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ..analysis.agreement import matching_clusters
from ..analysis.repeatability import STABLE_FROM, jaccard_indices
from ..analysis.sampling import inlier_sample, repeating, rows_for
from ..analysis.summary import ratio
from ..clustering.method_options import settings_in_use
from ..clustering.partition import Partition, fit_partition
from ..core.arrays import Floats
from ..core.frozen import Frozen
from ..core.messages import InputError, Text
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..options import configure

BOOTSTRAP_RESAMPLES = 100
DRAWN_ROWS = 5000  # at most
REFIT_TOLERANCE = 1e-4  # far less than the centers move from one draw to the next
GRADES = {  # Hennig's, by the lowest mean overlap of each
    0.85: Text("highly stable"),
    STABLE_FROM: Text("stable"),
    0.6: Text("doubtful"),
    0.0: Text("not to be trusted"),
}
DISSOLVED_UP_TO = 0.5
ONE_START_FAILURES = 4  # more than its successes, after which the single start is given up


class Stability(Frozen, eq=False):
    """How well each cluster came back in the resamples. An overlap is a Jaccard index."""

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
    partition: Partition, progress: Progress = UNWATCHED, resamples: int = BOOTSTRAP_RESAMPLES
) -> Stability:
    """Cluster rows drawn with replacement, from fresh starts and with the same preparation."""
    prepared, settings = partition.prepared, repeating(partition)
    settings = settings_in_use(configure(settings, tol=max(settings.tol, REFIT_TOLERANCE)))
    one_start = settings_in_use(configure(settings, restarts=1))
    failures_left = 0 if one_start == settings else ONE_START_FAILURES
    core = inlier_sample(prepared, len(prepared.rows))
    size = min(len(core), max(rows_for(prepared.x.shape[1], DRAWN_ROWS), 50 * partition.clusters))
    rng, jaccards = np.random.default_rng(settings.seed), []
    shifts: list[list[Floats]] = [[] for _ in partition.centers]  # of each center, in the refits
    for _, part in progress.each(range(resamples)):
        drawn, times = np.unique(core[rng.integers(len(core), size=size)], return_counts=True)
        rows, labels = prepared.subset(drawn), partition.assignment.labels[drawn]
        rows = replace(rows, weights=times * (1.0 if rows.weights is None else rows.weights))
        with suppress(InputError):  # too few distinct rows were drawn
            # One start will do if it finds every cluster again. If not, all get their chance.
            for tried in (one_start, settings) if failures_left else (settings,):
                refit = fit_partition(rows, tried, part.silent())
                jaccard = jaccard_indices(labels, refit.assignment.labels, partition.clusters)
                failed = (jaccard < STABLE_FROM).any()
                if tried is one_start:
                    failures_left += -1 if failed else 1
                if not failed:
                    break
            jaccards.append(jaccard)
            for cluster, match in matching_clusters(labels, refit.assignment.labels).items():
                shifts[cluster].append(refit.centers[match] - partition.centers[cluster])
    if 2 * len(jaccards) < resamples:
        raise InputError(Text("There are too few distinct rows to test the stability."))

    tested = np.isfinite(np.array(jaccards)).sum(0)
    means = np.nan_to_num(ratio(np.nansum(jaccards, axis=0), tested))
    dissolved = ratio((np.array(jaccards) <= DISSOLVED_UP_TO).sum(0), tested)
    unknown = [np.full_like(partition.centers[0], np.nan)]
    ends = np.stack([np.quantile(each or unknown, [0.025, 0.975], axis=0) for each in shifts], 1)
    low, high = partition.centers + ends * np.sqrt(size / len(core))  # as if all rows were drawn
    return Stability(means, dissolved, low, high, len(jaccards), size, size < len(core))

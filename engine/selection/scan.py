"""The recommended number of clusters, and the indices for each number."""

import numpy as np

from ..clustering.partition import distinct_rows
from ..core.frozen import Frozen
from ..core.messages import Fix, Notice, Text
from ..core.parameters import AUTO
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from .candidate import Baseline, Candidate
from .proposals import ROWS_PER_GROUP
from .reasons import cloud_reason, count_reason
from .search import Finding, needs_count, search
from .trials import trial_rows, try_count

SHOWN_COUNTS = 10  # every number up to this is shown
NEARBY_COUNTS = 3  # and as many on either side of the best


class Scan(Frozen):
    recommended: int  # 1 where there is no cluster structure
    best: int  # at least 2: what a run fits
    runner_up: int | None
    reason: Text
    entries: tuple[dict[str, float], ...]  # "clusters", "fuzzifier", "objective" and the indices
    outliers: tuple[int, ...] = ()  # source row numbers; the choice was made without them
    notices: tuple[Notice, ...] = ()
    shaped: bool = False  # whether the groups are not round, so that `graph` would suit them
    sampled: bool = False  # whether the entries come from a sample of the rows

    def adopt(self, clusters: int) -> Fix:
        """The settings that show one of the entries."""
        aside = {"set_aside": self.outliers} if self.outliers else {}
        return Fix(Text("Use {count} clusters", count=clusters), {"clusters": clusters, **aside})


def scan_clusters(
    baseline: Baseline, progress: Progress = UNWATCHED, counts: range | None = None
) -> Scan:
    """Recommend a number of clusters, whatever was typed: one of `counts`, if they are given."""
    free = baseline.changed(clusters=None, start_centers=None)
    if not needs_count(free.settings):
        free = free.changed(method="fcm")
    return scan_of(search(free, progress.part(0, 0.7), counts), progress.part(0.7, 1))


@one_blas_thread()
def scan_of(finding: Finding, progress: Progress) -> Scan:
    """The entries are fits of the named method, or of fuzzy c-means where none was named."""
    best, structured = finding.best, not finding.is_one_cloud
    ranking = list(dict.fromkeys(proposal.clusters for proposal in finding.ranking))
    baseline = finding.baseline_for(best)
    rows, total = trial_rows(baseline), len(baseline.core.rows)
    if finding.baseline.settings.method == AUTO:
        rows = rows.changed(method="fcm")
    fuzzifier = try_count(rows, best.clusters, progress.silent()).partition.fuzzifier
    rows = rows.changed(fuzzifier=fuzzifier if fuzzifier > 1 else None)
    shown = _possible(finding.counts or _usual_counts(ranking[:2], total), rows)
    trials = ((try_count(rows, count, part), part.silent()) for count, part in progress.each(shown))
    return Scan(
        recommended=best.clusters if structured else 1,
        best=best.clusters,
        runner_up=next(iter(ranking[structured:]), None),
        reason=count_reason(finding),
        entries=tuple(_entry(trial, total, part) for trial, part in trials),
        outliers=finding.outliers,
        notices=() if structured else (Notice("no_structure", cloud_reason(finding), "warning"),),
        shaped=best.method == "graph",
        sampled=rows.sampled,
    )


def _entry(trial: Candidate, total: int, progress: Progress) -> dict[str, float]:
    partition = trial.partition
    objective = partition.objective * total / len(trial.baseline.core.rows)
    numbers = {"clusters": partition.clusters, "fuzzifier": partition.fuzzifier}
    return {**numbers, "objective": objective, **trial.indices(progress)}


def _usual_counts(favorites: list[int], row_count: int) -> list[int]:
    """The low numbers, those around the best, and ever longer strides between them."""
    best = favorites[0]
    strides = (
        np.geomspace(SHOWN_COUNTS, max(best, SHOWN_COUNTS), 2 + best // 12).round().astype(int)
    )
    nearby = range(max(best - NEARBY_COUNTS, 2), best + NEARBY_COUNTS + 1)
    counts = {*range(2, SHOWN_COUNTS + 1), *strides.tolist(), *nearby, *favorites}
    return sorted(c for c in counts if c <= max(row_count // ROWS_PER_GROUP, 2))


def _possible(counts: list[int] | range, rows: Baseline) -> list[int]:
    most = max(2, distinct_rows(rows.core.x, max(counts, default=2)))
    return [count for count in counts if 2 <= count <= most]

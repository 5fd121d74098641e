"""The recommended number of clusters, and the indices for each number."""

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from ..analysis.grade import Grading
from ..analysis.indices import INDEX_GUIDE
from ..clustering.methods import DEFAULT_METHOD, METHODS
from ..clustering.partition import distinct_rows
from ..core.frozen import Frozen
from ..core.messages import Fix, Notice, Text
from ..core.parameters import AUTO
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from .answer import Answer
from .candidate import Baseline
from .classes import means_classes
from .counts import ROWS_PER_GROUP
from .quick_fits import FcmPath, trial_rows, try_count
from .search import Search, needs_count

SHOWN_COUNTS = 10  # every number up to this is shown
NEARBY_COUNTS = 3  # and as many on either side of the best

Entry = dict[str, float]  # "clusters", "fuzzifier", "objective" and the indices
Entries = Iterator[Entry]


class Scan(Frozen):
    """A recommended number of clusters, with an entry for each number that was fitted."""

    recommended: int  # 1 where there is no cluster structure
    best: int  # at least 2: what a run fits
    runner_up: int | None
    reason: Text
    entries: tuple[Entry, ...]
    outliers: tuple[int, ...] = ()  # source row numbers; the choice was made without them
    notices: tuple[Notice, ...] = ()
    shaped: bool = False  # whether the groups are not round, so that `graph` would suit them
    sampled: bool = False  # whether the entries come from a sample of the rows

    def adopt(self, clusters: int) -> Fix:
        """The settings that show one of the entries."""
        aside = {"set_aside": self.outliers} if self.outliers else {}
        return Fix(Text("Use {count} clusters", count=clusters), {"clusters": clusters, **aside})


@one_blas_thread()
def scan_clusters(
    baseline: Baseline, progress: Progress = UNWATCHED, counts: range | None = None
) -> Scan:
    """Recommend a number of clusters, whatever was typed: one of `counts`, if they are given."""
    free = baseline.changed(clusters=None, start_centers=None)
    if not needs_count(free.settings):
        free = free.changed(method=DEFAULT_METHOD.name)
    return scan_of(Search(free, progress.part(0, 0.7), counts).run(), progress.part(0.7, 1))


def scan_of(search: Search, progress: Progress) -> Scan:
    """Fit each number of clusters by the named method, or by fuzzy c-means where none was named."""
    best, table = search.best, search.prepared_for(search.best)
    ranking = list(dict.fromkeys(answer.clusters for answer in search.answers(search.aim)))
    sample, total = trial_rows(table), len(table.inliers.rows)
    counts = search.counts or _usual_counts(ranking[:2], total)
    most = max(2, distinct_rows(sample.inliers.x, max(counts)))
    fit_each = _fcm_entries if search.asked.method == AUTO else _method_entries
    entries = tuple(fit_each(sample, [count for count in counts if count <= most], best, progress))
    for entry in entries:
        entry["objective"] *= total / len(sample.inliers.rows)
    lacking = None if means_classes(table.settings) else _lack_of_groups(search.grading)
    return Scan(
        recommended=1 if lacking else best.clusters,
        best=best.clusters,
        runner_up=next(iter(ranking if lacking else ranking[1:]), None),
        reason=_reason(best, entries, lacking),
        entries=entries,
        outliers=search.outliers,
        notices=(Notice("no_structure", lacking),) if lacking else (),
        shaped=not METHODS[best.changes["method"]].has_centers,
        sampled=sample.sampled,
    )


def _lack_of_groups(grading: Grading) -> Text | None:
    if grading.structure in ("groups", "uneven"):
        return None
    if grading.too_few:
        return Text("There are too few rows to tell whether they form natural groups.")
    return Text("The rows form no natural groups: no valley parts them.")


def _reason(best: Answer, entries: tuple[Entry, ...], lacking: Text | None) -> Text:
    """Why the best number won, with a remark if most indices favor another."""
    reason = best.why_best
    if lacking:
        reason = Text("{first} {second}", first=lacking, second=reason)
    favorites = Counter[int]()
    for key, guide in INDEX_GUIDE.items():
        if defined := [entry for entry in entries if np.isfinite(entry[key])]:
            pick = max if guide.better == "higher" else min
            favorites[int(pick(defined, key=itemgetter(key))["clusters"])] += 1
    if not favorites or (favorite := favorites.most_common(1)[0][0]) == best.clusters:
        return reason
    return Text(
        "{reason} The indices lean toward {count}, but they do not decide: they measure only how "
        "round and far apart clusters are, and name a best number even for noise.",
        reason=reason,
        count=favorite,
    )


def _method_entries(rows: Baseline, counts: list[int], best: Answer, progress: Progress) -> Entries:
    """Real fits by the named method, all with the fuzzifier that suits the best number."""
    fuzzifier = try_count(rows, best.clusters, progress.silent()).partition.fuzzifier
    rows = rows.changed(fuzzifier=fuzzifier if fuzzifier > 1 else None)
    for count, part in progress.each(counts):
        fit = (trial := try_count(rows, count, part)).partition
        numbers = {"clusters": fit.clusters, "fuzzifier": fit.fuzzifier, "objective": fit.objective}
        yield numbers | trial.indices(part.silent())


def _fcm_entries(rows: Baseline, counts: list[int], best: Answer, progress: Progress) -> Entries:
    """Quick fits by fuzzy c-means, with the best answer's fuzzifier if it has one."""
    path = FcmPath(rows.inliers)
    m = best.changes.get("fuzzifier") or path.safe_fuzzifier
    for (labels, centers), part in progress.each(path.fit(counts, m, 0, progress)):
        fit = path.assign(centers, m)
        numbers = {"clusters": len(centers), "fuzzifier": m, "objective": fit.objective}
        yield numbers | rows.indices(slice(None), fit.memberships, labels, m, part.silent())


def _usual_counts(favorites: list[int], row_count: int) -> list[int]:
    """The low numbers, the favorites, those around the first, and a few between."""
    best = favorites[0]
    between = np.geomspace(SHOWN_COUNTS, max(best, SHOWN_COUNTS), 2 + best // 12).tolist()
    nearby = range(max(best - NEARBY_COUNTS, 2), best + NEARBY_COUNTS + 1)
    counts = {*range(2, SHOWN_COUNTS + 1), *map(round, between), *nearby, *favorites}
    return sorted(c for c in counts if c <= max(row_count // ROWS_PER_GROUP, 2))

"""The recommended number of clusters, and the indices for each number."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..analysis.indices import INDEX_GUIDE
from ..clustering.methods import DEFAULT_METHOD, METHODS
from ..clustering.methods.fcm import safe_fuzzifier
from ..clustering.partition import distinct_rows
from ..clustering.rows import Rows
from ..clustering.rules import Fuzzy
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


@one_blas_thread()
def scan_clusters(
    baseline: Baseline, progress: Progress = UNWATCHED, counts: range | None = None
) -> Scan:
    """Recommend a number of clusters, whatever was typed: one of `counts`, if they are given."""
    free = baseline.changed(clusters=None, start_centers=None)
    if not needs_count(free.settings):
        free = free.changed(method=DEFAULT_METHOD.name)
    return scan_of(Search(free, progress.part(0, 0.7), counts).run(), progress.part(0.7, 1))


def scan_of(found: Search, progress: Progress) -> Scan:
    """The entries are fits of the named method, or of fuzzy c-means where none was named."""
    best, baseline = found.best, found.prepared_for(found.best)
    ranking = list(dict.fromkeys(answer.clusters for answer in found.answers(found.aim)))
    rows, total = trial_rows(baseline), len(baseline.core.rows)
    shown = _possible(found.counts or _usual_counts(ranking[:2], total), rows)
    if found.asked.method == AUTO:
        fits = _fcm_entries(
            rows, shown, best.changes.get("fuzzifier", rows.settings.fuzzifier), progress
        )
    else:
        fits = _method_entries(rows, shown, best.clusters, progress)
    entries = tuple(
        entry | {"objective": entry["objective"] * total / len(rows.core.rows)} for entry in fits
    )
    lacking = None if means_classes(baseline.settings) else _lack_of_groups(found)
    return Scan(
        recommended=1 if lacking else best.clusters,
        best=best.clusters,
        runner_up=next(iter(ranking[not lacking :]), None),
        reason=_reason(best, entries, lacking),
        entries=entries,
        outliers=found.outliers,
        notices=(Notice("no_structure", lacking),) if lacking else (),
        shaped=not METHODS[best.changes["method"]].has_centers,
        sampled=rows.sampled,
    )


def _lack_of_groups(found: Search) -> Text | None:
    if found.grading.structure in ("groups", "uneven"):
        return None
    if found.grading.too_few:
        return Text("There are too few rows to tell whether they form natural groups.")
    return Text("The rows form no natural groups: no valley parts them.")


def _reason(best: Answer, entries: tuple[dict[str, float], ...], lacking: Text | None) -> Text:
    """It says so where most indices favor another number."""
    reason = (
        Text("{first} {second}", first=lacking, second=best.why_best) if lacking else best.why_best
    )
    favorites = Counter[int]()
    for key, guide in INDEX_GUIDE.items():
        values = np.array([entry[key] for entry in entries]) * (
            1 if guide.better == "higher" else -1
        )
        if np.isfinite(values).any():
            favorites[int(entries[np.nanargmax(values)]["clusters"])] += 1
    if not favorites or (favorite := favorites.most_common(1)[0][0]) == best.clusters:
        return reason
    return Text(
        "{reason} The indices lean toward {count}, but they do not decide: they measure only how "
        "round and far apart clusters are, and name a best number even for noise.",
        reason=reason,
        count=favorite,
    )


def _method_entries(
    rows: Baseline, counts: list[int], best: int, progress: Progress
) -> Iterator[Entry]:
    """Real fits by the named method, all with the fuzzifier that suits the best number."""
    fuzzifier = try_count(rows, best, progress.silent()).partition.fuzzifier
    rows = rows.changed(fuzzifier=fuzzifier if fuzzifier > 1 else None)
    for count, part in progress.each(counts):
        trial = try_count(rows, count, part)
        fit = trial.partition
        numbers = {"clusters": fit.clusters, "fuzzifier": fit.fuzzifier, "objective": fit.objective}
        yield numbers | trial.indices(part.silent())


def _fcm_entries(
    rows: Baseline, counts: list[int], fuzzifier: Any, progress: Progress
) -> Iterator[Entry]:
    path = FcmPath(rows.core)
    rule = Fuzzy(safe_fuzzifier(Rows.of(path.points)) if fuzzifier == AUTO else fuzzifier)
    fits = [*zip(counts, *path.fit(counts, rule, 0, progress), strict=True)]
    for (count, labels, centers), part in progress.each(fits):
        memberships, objective = path.memberships(centers, rule)
        numbers = {"clusters": count, "fuzzifier": rule.fuzzifier, "objective": objective}
        yield numbers | rows.indices(
            slice(None), memberships, labels, rule.fuzzifier, part.silent()
        )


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

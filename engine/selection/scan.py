"""The recommended number of clusters, and the indices for each number."""

from dataclasses import dataclass, replace

import numpy as np

from ..clustering.counting import ROWS_PER_GROUP, SMALLEST_GROUP, Count, count_groups
from ..clustering.method_options import settings_in_use
from ..clustering.partition import Partition, distinct_rows
from ..clustering.rows import Rows
from ..core.messages import Fix, InputError, Notice, Text
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from .candidate import Baseline, Candidate
from .outliers import captors, find_outliers, most_outliers
from .structure import no_structure
from .trials import trial_rows, try_count

USUAL_COUNTS = 10  # every number up to this is shown
NEARBY_COUNTS = 3  # and as many on either side of the best
MOST_PEELINGS = 6  # one outlier can hide the next
RIVALS = 3


@dataclass(frozen=True)
class Scan:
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


@dataclass(frozen=True, eq=False)
class _Choice:
    count: Count
    ranking: list[int]  # the numbers that may be recommended, the best first
    rows: Baseline
    round_fit: Partition  # of the best number, by fuzzy c-means


@one_blas_thread()
def scan_clusters(
    baseline: Baseline, progress: Progress = UNWATCHED, counts: range | None = None
) -> Scan:
    """Recommend a number of clusters: one of `counts`, if they are given."""
    outliers: tuple[int, ...] = ()
    room, choosing = most_outliers(len(baseline.prepared.rows)), progress.part(0, 0.5)
    for peelings in range(MOST_PEELINGS + 1):
        prepared = baseline.prepared
        choice, found = None, find_outliers(prepared)
        if not len(found):
            choice = _choose(baseline, counts, choosing)
            choosing = choosing.silent()
            if not choice.rows.sampled:  # a row in a sample stands for many
                found = captors(prepared, choice.round_fit.labels[baseline.core.rows])
        if not 0 < len(found) <= room - len(outliers) or peelings == MOST_PEELINGS:
            break
        more = tuple(prepared.row_numbers(found))
        try:
            without = baseline.setting_aside(more, progress)
        except InputError:  # too little would be left for the preparation that was asked for
            break
        if distinct_rows(without.core.x, 2) < 2:
            break
        baseline, outliers = without, tuple(sorted((*outliers, *more)))
    choice = _without_lone_clusters(
        choice or _choose(baseline, counts, choosing), progress.silent()
    )
    count, rows, best, total = choice.count, choice.rows, choice.ranking[0], len(baseline.core.rows)
    shown = _possible(counts or _usual_counts(choice.ranking[:2], total), rows)
    trials = (
        (try_count(rows, c, part, fuzzifier=choice.round_fit.fuzzifier), part.silent())
        for c, part in progress.part(0.5, 1).each(shown)
    )
    structured = count.groups > 1
    return Scan(
        recommended=best if structured else 1,
        best=best,
        runner_up=next(iter(choice.ranking[structured:]), None),
        reason=_reason(count, best, total),
        entries=tuple(_entry(trial, total, part) for trial, part in trials),
        outliers=outliers,
        notices=() if structured else (no_structure(total),),
        shaped=count.evidence == "shapes" and best == count.groups,
        sampled=rows.sampled,
    )


def _entry(trial: Candidate, total: int, progress: Progress) -> dict[str, float]:
    partition = trial.partition
    objective = partition.objective * total / len(trial.baseline.core.rows)
    numbers = {"clusters": partition.clusters, "fuzzifier": partition.fuzzifier}
    return {**numbers, "objective": objective, **trial.indices(progress)}


def _choose(baseline: Baseline, counts: range | None, progress: Progress) -> _Choice:
    core, rows = baseline.core, trial_rows(baseline)
    everything = Rows.centered(core.x, core.weights)
    count = count_groups(everything, baseline.settings.seed, progress.part(0, 0.9))
    ranking = _possible([c for c in count.ranking if counts is None or c in counts], rows)
    ranking = ranking or _possible(counts or [2], rows)[:1]
    if not ranking:
        message = Text("There are too few distinct rows for that many clusters.")
        raise InputError(message, "clusters")
    return _Choice(count, ranking, rows, _round_fit(rows, ranking[0], progress.part(0.9, 1)))


def _round_fit(rows: Baseline, count: int, progress: Progress) -> Partition:
    """A cluster of one or two rows in this fit betrays outliers, whatever the user's method."""
    fuzzifier = settings_in_use(rows.settings).fuzzifier
    return try_count(
        rows, count, progress, method="fcm", balance=None, fuzzifier=fuzzifier
    ).partition


def _without_lone_clusters(choice: _Choice, progress: Progress) -> _Choice:
    """Where no more rows can be set aside, another number may avoid isolating them."""
    if choice.rows.sampled or _smallest(choice.round_fit) >= SMALLEST_GROUP:
        return choice
    for rival in dict.fromkeys([*choice.ranking[1 : RIVALS + 1], min(choice.ranking)]):
        if _smallest(fit := _round_fit(choice.rows, rival, progress)) >= SMALLEST_GROUP:
            ranking = choice.ranking[choice.ranking.index(rival) :]
            return replace(choice, ranking=ranking, round_fit=fit)
    return choice


def _smallest(partition: Partition) -> int:
    return int(np.unique_counts(partition.labels[partition.prepared.core.rows]).counts.min())


def _usual_counts(favorites: list[int], row_count: int) -> list[int]:
    """The low numbers, those around the best, and ever longer strides between them."""
    best = favorites[0]
    strides = (
        np.geomspace(USUAL_COUNTS, max(best, USUAL_COUNTS), 2 + best // 12).round().astype(int)
    )
    nearby = range(max(best - NEARBY_COUNTS, 2), best + NEARBY_COUNTS + 1)
    counts = {*range(2, USUAL_COUNTS + 1), *strides.tolist(), *nearby, *favorites}
    return sorted(c for c in counts if c <= max(row_count // ROWS_PER_GROUP, 2))


def _possible(counts: list[int] | range, rows: Baseline) -> list[int]:
    most = max(2, distinct_rows(rows.core.x, max(counts, default=2)))
    return [count for count in counts if 2 <= count <= most]


def _reason(count: Count, best: int, row_count: int) -> Text:
    if count.groups == 1:
        return no_structure(row_count).message
    if best != count.groups:
        return Text("Of the numbers that could be used, {count} fits the rows best.", count=best)
    return {
        "elbow": Text(
            "{count} clusters fit much better than fewer, and more add little.", count=best
        ),
        "peaks": Text(
            "The rows gather in {count} dense groups, with sparse zones between them.", count=best
        ),
        "shapes": Text(
            "The rows gather in {count} dense groups, which are not all round and alike in size.",
            count=best,
        ),
        "within": Text(
            "The rows form {count} groups, although some of them lie close together.", count=best
        ),
        "faint": Text(
            "The groups overlap, but are clearer than by chance. {count} clusters suit them best.",
            count=best,
        ),
        "repeats": Text("The table repeats only {count} distinct rows.", count=best),
    }[count.evidence]

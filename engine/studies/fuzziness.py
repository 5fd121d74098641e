"""How the indices and the assignment change with the fuzzifier m."""

from dataclasses import dataclass

import numpy as np

from ..analysis.agreement import matching_clusters
from ..analysis.indices import INDEX_GUIDE
from ..clustering.geometry import coinciding
from ..clustering.partition import distinct_rows
from ..clustering.rows import Rows
from ..core.arrays import Bools, Floats, Ints
from ..core.messages import Fix, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..preparation.prepared import Prepared
from ..selection.trials import Trial, TrialRows

FUZZIFIERS = (1.1, 1.2, 1.3, 1.5, 1.75, 2.0, 2.5, 3.0)
COUNTS_SHOWN = 7


@dataclass(frozen=True, eq=False)
class FuzzinessMap:
    """Fuzzy c-means over a grid. Each array is counts × fuzzifiers."""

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
def map_fuzziness(
    prepared: Prepared, settings: Settings, clusters: int, progress: Progress = UNWATCHED
) -> FuzzinessMap:
    core = prepared.core
    trial_rows = TrialRows.of(Rows.centered(core.x, core.weights), settings.seed)
    most = max(2, distinct_rows(trial_rows.rows.x, clusters + COUNTS_SHOWN))
    clusters = min(max(clusters, 2), most)
    first = max(2, clusters - COUNTS_SHOWN // 2)
    counts = tuple(range(first, min(first + COUNTS_SHOWN - 1, most) + 1))
    recommended = trial_rows.fit(clusters, AUTO, progress.part(0, 0.05)).fuzzifier
    typed = () if settings.fuzzifier == AUTO else (settings.fuzzifier,)
    fuzzifiers = tuple(sorted({*FUZZIFIERS, recommended, *typed}))

    grid, changed = [], []
    for count, part in progress.part(0.05, 1).each(counts):
        anchor = trial_rows.fit(count, recommended, part.silent())
        start = None if _has_collapsed(anchor, trial_rows) else anchor.centers
        grid.append([trial_rows.fit(count, m, step, start) for m, step in part.each(fuzzifiers)])
        changed.append([_changed_share(trial.labels, anchor.labels) for trial in grid[-1]])
    indices = {
        name: np.array([[trial.entry[name] for trial in line] for line in grid])
        for name in INDEX_GUIDE
    }
    collapsed = np.array([[_has_collapsed(trial, trial_rows) for trial in line] for line in grid])
    own = counts.index(clusters)
    steady = (np.array(changed[own]) <= 0.05) & ~collapsed[own]
    reason = _reason(fuzzifiers, recommended, steady)
    return FuzzinessMap(
        counts,
        fuzzifiers,
        indices,
        np.array(changed),
        collapsed,
        clusters,
        recommended,
        reason,
        trial_rows.sampled,
    )


def _has_collapsed(trial: Trial, trial_rows: TrialRows) -> bool:
    return bool(coinciding(trial.centers, trial_rows.rows.spread)) or trial.entry["fpi"] > 0.99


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

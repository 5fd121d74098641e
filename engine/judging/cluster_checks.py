"""Clusters that another setting would improve. Where it can, a check tries its own fix first."""

from typing import Any

import numpy as np

from ..analysis.agreement import adjusted_rand
from ..analysis.sampling import refit
from ..clustering.density import peak_count
from ..clustering.geometry import separations
from ..clustering.method_options import settings_in_use
from ..clustering.methods import METHODS
from ..clustering.partition import Partition
from ..clustering.rows import Rows
from ..core.arrays import Floats, Ints
from ..core.messages import Fix, InputError, Notice, Text
from ..selection.candidate import Baseline, evaluate
from ..selection.outliers import ISOLATION, SMALLEST_GROUP, find_outliers
from .evidence import Evidence, group_means

MOST_PEELINGS = 5
MOST_PEELED_CELLS = 100_000
SAME_OPTIMUM = 0.01  # objectives within this share of each other
ENOUGH_RESTARTS = 20
UNEQUAL_FROM = 5  # the largest cluster's size over the smallest's
VERY_UNEQUAL_FROM = 20
FEWEST_MEMBERS = 5
FEWEST_ROWS = 60  # for a trial of another method
CLEAN_CUT = 0.005  # of neighbors in different clusters
DENSE_BELOW = 0.4  # the distance to a neighbor over that to the cluster's mean
DIFFERENT_BELOW = 0.85  # ARI
APART_FROM = 4  # SDs; the halves of one cloud are 2.6 to 3.5 apart
MOST_REBALANCED = 12  # clusters; with more, the trial would outlast the run


def harmful_outliers(partition: Partition, searched: bool) -> Ints:
    """Positions among the used rows. `searched` says that a scan has set outliers aside already.

    One outlier can hide the next, so a small table is clustered again without those found.
    """
    prepared = partition.prepared
    found = _captured(partition)
    if len(found) or not searched:
        found = np.union1d(found, find_outliers(prepared))
    workable = found[:0]
    for _ in range(MOST_PEELINGS if len(found) and prepared.x.size <= MOST_PEELED_CELLS else 0):
        try:
            trial = evaluate(
                Baseline.like(partition).setting_aside(prepared.row_numbers(found))
            ).partition
        except InputError:  # too little would be left to cluster
            return workable
        if not len(more := np.union1d(_captured(trial), find_outliers(trial.prepared))):
            break
        workable, found = found, np.union1d(found, more)
    return found


def outlier_notice(partition: Partition, outliers: Ints) -> Notice | None:
    if not len(outliers):
        return None
    rows = partition.prepared.row_numbers(outliers)
    numbers = (*rows, *partition.prepared.row_numbers(partition.prepared.aside))
    fix = Fix(Text("Set these rows aside"), {"set_aside": numbers})
    if len(_captured(partition)):
        message = Text(
            "Outliers have taken a cluster for themselves. Check these rows for mistakes: {rows}.",
            rows=rows,
        )
        return Notice("outlier_cluster", message, "warning", fix)
    message = Text(
        "Outliers distort the scaling and the centers. Check these rows for mistakes: {rows}.",
        rows=rows,
    )
    return Notice("outliers", message, "warning", fix)


def _captured(partition: Partition) -> Ints:
    """The rows of clusters that are too small to be groups."""
    labels, aside = partition.assignment.labels, partition.prepared.aside
    sizes = partition.sizes
    most = max(2, min(FEWEST_MEMBERS - 1, len(labels) // 50))
    tiny = np.flatnonzero((sizes <= most) & (5 * sizes <= np.mean(sizes)))
    rows = np.flatnonzero(np.isin(labels, tiny))
    if len(rows):  # three or four rows are a group, unless they lie far beyond all the others
        centered = Rows.centered(partition.prepared.x)
        remote = np.square(centered.points(rows)).sum(1) > ISOLATION**2 * centered.spread
        rows = rows[remote | (sizes[labels[rows]] < SMALLEST_GROUP)]
    return rows if aside is None else np.setdiff1d(rows, aside)


def disagreeing_restarts(partition: Partition) -> Notice | None:
    """Every start ended elsewhere than the best, so a still better result may have been missed."""
    objectives = np.sort(partition.model.fit.learned.get("restart_objectives", ()))
    settings = settings_in_use(partition.settings)
    # Starts that repeat an earlier one are not run; a reliable start that repeats is the best.
    repeated = len(objectives) < settings.restarts and settings.start == "reliable"
    if len(objectives) < 2 or repeated or objectives[1] <= (1 + SAME_OPTIMUM) * objectives[0]:
        return None
    message = Text(
        "Only one of {count} starts reached this result, so another seed may give other clusters.",
        count=len(objectives),
    )
    if settings.restarts >= ENOUGH_RESTARTS and settings.start == "reliable":
        return Notice("best_start_rare", message)
    changes = {"restarts": max(settings.restarts, ENOUGH_RESTARTS), "start": "reliable"}
    return Notice("restarts_disagree", message, "warning", Fix(Text("Try more starts"), changes))


def unequal_groups(evidence: Evidence) -> Notice | None:
    """A small group that has no center, since a large one was split instead."""
    partition = evidence.partition
    possible = "balance" not in partition.method.without and partition.settings.balance == "none"
    if not possible or partition.clusters > MOST_REBALANCED or not _worth_a_trial(evidence):
        return None
    if _gaps(evidence.prepared.x, evidence.labels).min() >= APART_FROM:
        return None  # nothing was split
    labels = _trial(evidence, balance="weights", restarts=1)
    if labels is None or not (
        has_small_group(evidence, labels) and _parts_better(evidence, labels)
    ):
        return None
    message = Text(
        "The groups seem very unequal: a large one was split, while a small one of about "
        "{share:.1%} of the rows has no cluster of its own.",
        share=float(np.bincount(labels).min() / len(labels)),
    )
    changes = {"balance": "weights", "clusters": partition.clusters}
    return Notice(
        "unequal_groups", message, "warning", Fix(Text("Weight small groups up"), changes)
    )


def has_small_group(evidence: Evidence, labels: Ints) -> bool:
    """Whether the smallest group is much smaller than the largest, yet more than its tail."""
    sizes = np.bincount(labels, minlength=evidence.partition.clusters)
    if sizes.min() < FEWEST_MEMBERS or sizes.max() < UNEQUAL_FROM * sizes.min():
        return False
    return bool(_gaps(evidence.prepared.x, labels)[sizes.argmin()] >= APART_FROM)


def unequal_sizes(partition: Partition) -> Notice | None:
    sizes = partition.sizes[partition.sizes > 0]
    if not len(sizes) or sizes.max() < VERY_UNEQUAL_FROM * sizes.min():
        return None
    message = Text(
        "The clusters differ greatly in size, from {fewest:,} to {most:,} rows.",
        fewest=int(sizes.min()),
        most=int(sizes.max()),
    )
    return Notice("unequal_sizes", message)


def other_shapes(evidence: Evidence) -> Notice | None:
    """Rings, bands and chains, which borders between centers cut through."""
    partition, x = evidence.partition, evidence.prepared.x
    follows_shapes = not partition.method.has_centers
    if follows_shapes or x.shape[1] < 2 or not _worth_a_trial(evidence):
        return None
    radius = np.median(np.linalg.norm(evidence.within(x), axis=1))
    if np.median(evidence.neighbors[0]) > DENSE_BELOW * radius:
        return None  # too sparse for any shape to show
    connected = peak_count(x[evidence.distinct])
    for count in dict.fromkeys((connected, partition.clusters)):
        labels = _trial(evidence, method="graph", clusters=count) if count > 1 else None
        if labels is None or np.bincount(labels, minlength=count).min() < 2 * FEWEST_MEMBERS:
            continue
        # With another count, fewer cut neighbors prove nothing unless centers cannot do the same.
        comparable = count == partition.clusters or _beyond_centers(x, labels)
        if comparable and _parts_better(evidence, labels, 1 / 3):
            message = Text(
                "The rows seem to form {count} groups that are not round, and these clusters cut "
                "through them. {method} follows such shapes.",
                count=count,
                method=METHODS["graph"].label,
            )
            label = Text("Use {what}", what=METHODS["graph"].label)
            fix = Fix(label, {"method": "graph", "clusters": count})
            return Notice("not_round", message, "warning", fix)
    return None


def _worth_a_trial(evidence: Evidence) -> bool:
    enough = len(evidence.distinct) >= max(FEWEST_ROWS, 10 * evidence.partition.clusters)
    return enough and evidence.cut(evidence.labels) > CLEAN_CUT


def _trial(evidence: Evidence, **changes: Any) -> Ints | None:
    sample = evidence.prepared
    try:
        return refit(evidence.partition, sample.x, sample.weights, **changes)
    except InputError:
        return None


def _parts_better(evidence: Evidence, labels: Ints, share: float = 1 / 2) -> bool:
    """Whether these are other groups, and cut no more than a share of the neighbors cut now."""
    cleaner = evidence.cut(labels) <= share * evidence.cut(evidence.labels)
    return cleaner and adjusted_rand(labels, evidence.labels) < DIFFERENT_BELOW


def _distances_to_means(x: Floats, labels: Ints) -> Floats:
    return np.transpose([np.linalg.norm(x - mean, axis=1) for mean in group_means(x, labels)])


def _beyond_centers(x: Floats, labels: Ints) -> bool:
    return bool(np.mean(_distances_to_means(x, labels).argmin(1) != labels) > 0.05)


def _gaps(x: Floats, labels: Ints) -> Floats:
    """For each group, the distance to the nearest other, in their SDs along the line between."""
    means = group_means(x, labels)
    between = separations(means)
    gaps = np.zeros(len(means))
    for group, other in enumerate(between.argmin(1)):
        if (labels == group).any() and (labels == other).any() and group != other:
            along = (x - means[group]) @ (means[other] - means[group])
            deviation = (along[labels == group].std() + along[labels == other].std()) / 2
            gaps[group] = between[group, other] ** 2 / deviation if deviation else np.inf
    return gaps

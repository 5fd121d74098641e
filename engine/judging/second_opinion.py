"""What the automatic search makes of a table that was clustered by a named method."""

import numpy as np

from ..analysis.agreement import adjusted_rand
from ..analysis.valleys import Terrain
from ..clustering.method_options import CLUSTERING
from ..clustering.methods import METHODS
from ..core.arrays import Floats, Ints
from ..core.messages import Fix, InputError, Notice, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..options import configure
from ..preparation.pipeline import PREPARATION
from ..selection.answer import best_answer
from ..selection.candidate import Baseline
from ..selection.proposals import Proposal
from ..selection.reasons import groups_in_words
from ..selection.search import Finding, needs_count, search
from .evidence import Evidence, cut_share, neighbors_of

MOST_CLUSTERS = 20  # with more, the search would long outlast the run
SAME_FROM = 0.8  # adjusted Rand index
# Gains in the agreement that a partition can expect with the right one.
MUCH_BETTER, BETTER = 0.33, 0.2
CLEANER = 1 / 3  # of the neighbors that the present borders cut
UNEQUAL_FROM = 5  # the largest group's size over the smallest's


def second_opinion(evidence: Evidence, asked: Settings, progress: Progress) -> Finding | None:
    """With the same number of clusters, unless that was left open. None if none can be had."""
    partition = evidence.partition
    clusters = None if needs_count(asked) else int(np.count_nonzero(partition.sizes))
    if asked.method == AUTO or not 1 < (clusters or 2) <= MOST_CLUSTERS:
        return None
    # Wild cells have a warning of their own, so that the rows stay as they are prepared.
    kept = {"method": AUTO, "clusters": clusters, "seed": asked.seed, "wild": asked.wild}
    opened = dict.fromkeys(option.name for option in CLUSTERING) | kept
    settings = configure(Baseline.like(partition).settings, **opened)
    try:
        return search(Baseline(partition.prepared, settings), progress)
    except InputError:
        return None


def better_answer(evidence: Evidence, asked: Settings, finding: Finding) -> Notice | None:
    contest, progress = finding.contest, evidence.progress.silent()
    labels = evidence.partition.labels[contest.rows]
    if (labels < 0).any():  # the search places every row, so the two cannot be compared
        return None
    if adjusted_rand(labels, finding.best.labels) >= SAME_FROM or finding.is_one_cloud:
        return None
    best, better = best_answer(finding, progress)
    gain = contest.expected_agreement(better) - contest.expected_agreement(labels)
    much_better = gain >= MUCH_BETTER or _parts_better(best.view.x, better, labels, progress)
    if not much_better and gain < BETTER:
        return None
    wanted = finding.settings_for(best)
    start = configure(asked, method=wanted.method)
    names = (option.name for option in (*CLUSTERING, *PREPARATION))
    changes = {"method": wanted.method} | {n: wanted[n] for n in names if wanted[n] != start[n]}
    fix = Fix(Text("Use {what}", what=METHODS[wanted.method].label), changes)
    if much_better:
        return _warning(evidence, best, fix)
    message = Text("These rows may be better seen as {groups}.", groups=groups_in_words(best))
    return Notice("better_answer", message, "info", fix)


def _parts_better(x: Floats, better: Ints, present: Ints, progress: Progress) -> bool:
    """Whether its borders all run along valleys, and cut far fewer neighbors."""
    neighbors = neighbors_of(x, progress)
    cleaner = cut_share(better, neighbors) < CLEANER * cut_share(present, neighbors)
    return cleaner and not Terrain.of(x).valleys(better, progress).touching


def _warning(evidence: Evidence, best: Proposal, fix: Fix) -> Notice:
    """It names the likeliest cause."""
    partition, method, sizes = evidence.partition, METHODS[best.method], np.bincount(best.labels)
    logged = [*fix.changes.get("column_transform", ())]
    if fix.changes.get("transform") == "log":
        logged = [*partition.features]
    if not method.has_centers:
        message = Text(
            "The rows seem to form {count} groups that are not round, and these clusters cut "
            "through them. {method} follows such shapes.",
            count=best.clusters,
            method=method.label,
        )
        return Notice("not_round", message, "warning", fix)
    if logged:
        message = Text(
            "A few high values shape the clusters, because of skewed features: {names}.",
            names=logged,
        )
        label = Text("Take their logarithms, and use {what}", what=method.label)
        if method is partition.method:
            label = Text("Take their logarithms")
        return Notice("skewed", message, "warning", Fix(label, fix.changes))
    smallest = partition.sizes.min() / partition.sizes.sum()
    if sizes.max() >= UNEQUAL_FROM * sizes.min() and 2 * sizes.min() / sizes.sum() < smallest:
        message = Text(
            "The groups seem very unequal: a large one was split, while a small one of about "
            "{share:.1%} of the rows has no cluster of its own.",
            share=float(sizes.min() / sizes.sum()),
        )
        return Notice("unequal_groups", message, "warning", fix)
    message = Text(
        "These clusters fit the rows much less well than {groups}.", groups=groups_in_words(best)
    )
    return Notice("better_answer", message, "warning", fix)

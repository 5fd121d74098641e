"""What the automatic search makes of a table that was clustered by a named method."""

import numpy as np

from ..clustering.method_options import CLUSTERING
from ..clustering.methods import METHODS
from ..clustering.partition import Partition
from ..core.messages import Fix, InputError, Notice, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..options import configure
from ..preparation.pipeline import PREPARATION
from ..selection.answer import Answer
from ..selection.candidate import Baseline
from ..selection.search import Search, needs_count

MOST_CLUSTERS = 20  # with more, the search would long outlast the run
# Gains in the ARI that a partition can expect with the right one.
MUCH_BETTER, BETTER = 0.42, 0.2
UNEQUAL_GROUPS_FROM = 5  # the largest group's size over the smallest's


def better_answer(partition: Partition, asked: Settings, progress: Progress) -> Notice | None:
    """Offer natural groups that these clusters miss: as many, unless the number was left open."""
    clusters = None if needs_count(asked) else int(np.count_nonzero(partition.sizes))
    if not 1 < (clusters or 2) <= MOST_CLUSTERS or partition.assignment.labels.min() < 0:
        return None
    opened = dict.fromkeys(option.name for option in CLUSTERING)
    opened |= {"method": AUTO, "aim": "groups", "clusters": clusters, "missing": asked.missing}
    settings = configure(Baseline.like(partition).settings, **opened)
    try:
        found = Search(Baseline(partition.prepared, settings), progress).run()
    except InputError:
        return None
    best, expected = found.best, found.consensus.expected_agreement
    gain = expected(best.labels) - expected(partition.labels[best.rows])
    if gain < BETTER or not found.is_natural:
        return None
    wanted = found.settings_for(best)
    start = configure(asked, method=wanted.method)
    names = (option.name for option in (*CLUSTERING, *PREPARATION) if option.name != "aim")
    changes = {"method": wanted.method} | {n: wanted[n] for n in names if wanted[n] != start[n]}
    fix = Fix(Text("Use {what}", what=METHODS[wanted.method].label), changes)
    if gain >= MUCH_BETTER:
        return _warning(partition, best, fix)
    message = Text("These rows may be better seen as {groups}.", groups=best.summary)
    return Notice("better_answer", message, "info", fix)


def _warning(partition: Partition, best: Answer, fix: Fix) -> Notice:
    """A warning that names the likeliest cause of the poor clusters."""
    method, sizes = METHODS[fix.changes["method"]], np.bincount(best.labels)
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
    if (
        sizes.max() >= UNEQUAL_GROUPS_FROM * sizes.min()
        and 2 * sizes.min() / sizes.sum() < smallest
    ):
        message = Text(
            "The groups seem very unequal: a large one was split, while a small one has no "
            "cluster of its own."
        )
        return Notice("unequal_groups", message, "warning", fix)
    message = Text("These clusters fit the rows much less well than {groups}.", groups=best.summary)
    return Notice("better_answer", message, "warning", fix)

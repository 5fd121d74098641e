"""Checks of the clusters themselves: outliers, sizes, borders, and the luck of a start."""

import numpy as np

from ..clustering.partition import Partition
from ..core.messages import Fix, Notice, Text
from ..core.parameters import AUTO, Settings
from ..plugins import has_purpose

SAME_OPTIMUM = 0.01  # objectives within this share of each other
ENOUGH_RESTARTS = 20
VERY_UNEQUAL_FROM = 20  # the largest cluster's size over the smallest's


def outlier_cluster(partition: Partition) -> Notice | None:
    """Warn if unusual rows, which were not set aside, make up most of a cluster."""
    prepared, labels = partition.prepared, partition.assignment.labels
    extreme = np.flatnonzero(prepared.extreme)
    shaping = np.setdiff1d(extreme, () if prepared.aside is None else prepared.aside)
    counts = np.bincount(labels[shaping] + 1, minlength=partition.clusters + 1)[1:]
    are_meant = has_purpose(partition.settings, "scored") or partition.settings.wild != "keep"
    if are_meant or not np.any(2 * counts > partition.sizes):
        return None
    numbers = (*prepared.row_numbers(shaping), *prepared.row_numbers(prepared.aside))
    fix = Fix(Text("Set these rows aside"), {"set_aside": numbers})
    message = Text("Unusual rows have taken a cluster for themselves.")
    return Notice("outlier_cluster", message, "warning", fix)


def disagreeing_restarts(partition: Partition) -> Notice | None:
    """Warn if only one start reached the best result, since a better one may have been missed."""
    objectives = np.sort(partition.model.fit.learned.get("restart_objectives", ()))
    settings = partition.settings_in_use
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


def touching_clusters(
    partition: Partition, asked: Settings, pairs: tuple[tuple[int, int], ...]
) -> Notice | None:
    """Name the pairs of clusters that have no valley, and offer the count without them."""
    islands = int(np.count_nonzero(partition.sizes)) - len(pairs)
    if not pairs or islands < 2:
        return None
    message = Text(
        "These clusters run into each other, with no valley: {pairs}.",
        pairs=[f"{first + 1}–{second + 1}" for first, second in pairs],
    )
    fewer = Fix(Text("Use {count} clusters", count=islands), {"clusters": islands})
    typed = asked.clusters != AUTO and "clusters" not in partition.method.without
    return Notice("no_valley", message, "info", fewer if typed else None)

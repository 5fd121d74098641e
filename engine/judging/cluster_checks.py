"""What is wrong with the clusters themselves: outliers, sizes, borders, the luck of a start."""

import numpy as np

from ..clustering.partition import Partition
from ..clustering.rows import Rows
from ..core.arrays import Ints
from ..core.messages import Fix, Notice, Text
from ..core.parameters import AUTO, Settings
from ..selection.outliers import ISOLATION, SMALLEST_GROUP
from ..table.edits import cell_places

SAME_OPTIMUM = 0.01  # objectives within this share of each other
ENOUGH_RESTARTS = 20
VERY_UNEQUAL_FROM = 20  # the largest cluster's size over the smallest's
FEWEST_MEMBERS = 5


def outlier_notice(partition: Partition, outliers: Ints) -> Notice | None:
    if not len(outliers):
        return None
    rows = partition.prepared.row_numbers(outliers)
    numbers = (*rows, *partition.prepared.row_numbers(partition.prepared.aside))
    fix = Fix(Text("Set these rows aside"), {"set_aside": numbers})
    if len(captured_rows(partition)):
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


def captured_rows(partition: Partition) -> Ints:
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


def is_shaped_by_wild_cells(partition: Partition) -> bool:
    """Whether a cluster is mostly rows whose wild cells were kept."""
    if partition.settings.wild != "keep":
        return False
    cells = (c for n in partition.prepared.notices if n.code == "wild_cells" for c in n.cells)
    rows = {row for cell in cells for _, row in cell_places(partition.table, cell)}
    labels = partition.labels[np.fromiter(rows, np.intp)]
    counts = np.bincount(labels + 1, minlength=partition.clusters + 1)[1:]
    return bool(np.any(2 * counts > partition.sizes))

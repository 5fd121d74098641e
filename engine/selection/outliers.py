"""Lone rows that are far enough out to capture a cluster."""

import numpy as np

from ..clustering.neighbors import nearest
from ..clustering.rows import Rows
from ..core.arrays import Ints
from ..preparation.prepared import Prepared

SMALLEST_GROUP = 3
ISOLATION = 3  # times the typical distance from the middle
REMOTE = 1.5  # likewise
HARMFUL_SHARE = 0.05  # of the total sum of squares
HARMFUL_DISTANCE = 10  # times the root mean square distance from the middle
MOST_OUTLIERS = 50
ROWS_PER_OUTLIER = 8
OUTER_ROWS = 2000


def most_outliers(row_count: int) -> int:
    return min(MOST_OUTLIERS, row_count // ROWS_PER_OUTLIER)


def find_outliers(prepared: Prepared) -> Ints:
    """Positions among the used rows, rising. Rows that are already set aside are not among them.

    An outlier has at most one other row near it. Its gap to the rest is wide beside the usual
    spread, and large enough to matter in a table of this size.
    """
    core = prepared.core
    rows = Rows.centered(core.x)
    squares = np.concatenate([rows.block(span).squares.copy() for span in rows.spans])
    harmful = min(HARMFUL_SHARE * squares.sum(), HARMFUL_DISTANCE**2 * squares.mean())
    limit = max(ISOLATION**2 * _typical_square(rows), harmful)
    far = np.flatnonzero(squares > limit)
    far = far[np.argsort(-squares[far], kind="stable")[: most_outliers(len(rows))]]
    if len(far):
        # A far row's neighbors are far as well, so a large table need not be searched whole.
        outer = np.argpartition(-squares, min(OUTER_ROWS, len(rows)) - 1)[:OUTER_ROWS]
        gaps = nearest(rows.points(outer), rows.points(far), SMALLEST_GROUP)[0][:, -1]
        far = far[np.square(gaps) > limit]
    return np.searchsorted(prepared.rows, core.rows[np.sort(far)])


def captors(prepared: Prepared, labels: Ints) -> Ints:
    """Like `find_outliers`: the remote rows in clusters of one or two, by `labels` of the core."""
    core = prepared.core
    rows = Rows.centered(core.x)
    lone = np.flatnonzero(np.bincount(labels)[labels] < SMALLEST_GROUP)
    lone = lone[np.square(rows.points(lone)).sum(1) > REMOTE**2 * _typical_square(rows)]
    return np.searchsorted(prepared.rows, core.rows[lone])


def _typical_square(rows: Rows) -> float:
    """The mean squared distance from the middle, judged from the median as for Gaussian rows."""
    return rows.spread / (1 - 2 / (9 * rows.width)) ** 3

"""The few hundred rows that stand for a table while many partitions of it are tried."""

import numpy as np

from ..core.arrays import Floats, Ints, sample_indices
from ..core.frozen import Frozen
from ..core.statistics import leading_axes
from .neighbors import nearest
from .ties import BINARY_VALUES, binary_columns, heap_steps, without_copies

TABLE_ROWS = 600
MAP_ROWS, MAP_AXES = 2000, 3  # with so few axes, thin shapes can show, and rows cost little
ROWS_PER_CLUSTER = 50
MAP_ROWS_PER_CLUSTER, MOST_MAP_ROWS = 120, 5000  # for the valleys between groups that touch
MOST_AXES, FEWEST_AXES, ROWS_PER_AXIS = 20, 5, 6
FARTHEST = 1e4  # typical distances; beyond it, squares would lose the other rows' digits
LINKED_FROM, MOST_COMPARED = 5, 300  # standard errors; columns
FAINT_LINK = 0.08  # a squared correlation

SEARCHED_ROWS, SEARCHED_CELLS = 100_000, 2_000_000  # for remote groups
OUTER_SHARE = 0.02
PILOTS = 32  # random rows; a row is the more remote the farther it is from the second nearest
COMPANIONS, MOST_REMOTE = 5, 20  # the neighbors that are followed, and the rows that are added


def subsample_rows(x: Floats, shuffled: Ints, clusters: int) -> Ints:
    """The first of the shuffled rows, without copies, and some rows of any small, remote group."""
    size = max(TABLE_ROWS, ROWS_PER_CLUSTER * clusters)
    if x.shape[1] <= MAP_AXES:
        size = max(size, MAP_ROWS, min(MAP_ROWS_PER_CLUSTER * clusters, MOST_MAP_ROWS))
    rows = shuffled[:size]
    if len(x) > size:
        searched = shuffled[: np.clip(SEARCHED_CELLS // x.shape[1], size, SEARCHED_ROWS)]
        rows = searched[np.union1d(np.arange(size), _remote_groups(x[searched]))]
    return rows[without_copies(x[rows])]


def _remote_groups(x: Floats) -> Ints:
    """Find rows of small, remote groups: outer rows from which no chain of neighbors leads inward.

    From the rows of a mere tail, such a chain does.
    """
    x = x - x[0]
    pilots = x[:PILOTS]
    squares = np.square(pilots).sum(1) - 2 * x @ pilots.T
    remoteness = np.partition(squares, 1, axis=1)[:, 1] + np.einsum("ij,ij->i", x, x)
    count = int(OUTER_SHARE * len(x))
    fringe = np.argsort(-remoteness)[: 2 * count]
    neighbors = nearest(x[fringe], x[fringe[:count]], COMPANIONS + 1)[1]
    remote = np.arange(len(fringe)) < count
    while (leaking := remote[:count] & ~remote[neighbors].all(1)).any():
        remote[:count] &= ~leaking
    return np.sort(fringe[remote])[:MOST_REMOTE]


def axes_for(rows: int, width: int) -> int:
    """How many principal components a table is reduced to, if it is wider than that."""
    if width <= min(MOST_AXES, rows // 3):
        return width
    return min(width, MOST_AXES, max(FEWEST_AXES, rows // ROWS_PER_AXIS), max(rows - 1, 1))


def least_variances(x: Floats) -> Floats:
    """The variance that rounding gives each column, below which no cluster's may fall.

    A column of yes and no counts double, since a category takes two such axes to say one thing.
    """
    gaps = np.diff(np.sort(x, axis=0), axis=0)
    steps = np.count_nonzero(gaps, axis=0)
    smallest = np.where(gaps > 0, gaps, np.inf).min(0, initial=np.inf)
    widths = np.where(steps < BINARY_VALUES, np.sqrt(2) * gaps.sum(0), smallest)
    return np.square(np.maximum(np.where(2 * steps < len(gaps), widths, 0), heap_steps(x))) / 12


def _without_unrelated_binaries(x: Floats) -> Floats:
    """Drop binary columns that go with no other, since they would only cut each group in two."""
    if not (binary := binary_columns(x)).any() or x.shape[1] < 2:
        return x
    scores = (x - x.mean(0)) / (x.std(0) + 1e-300)
    others = sample_indices(x.shape[1], MOST_COMPARED, 0)
    yes = (x > (x.min(0) + x.max(0)) / 2).astype(float)
    # The values of one category never meet. That is how they are written, and says nothing.
    compared = (yes[:, binary].T @ yes[:, others] > 0) | ~binary[others]
    compared &= np.flatnonzero(binary)[:, None] != others
    excess = np.square(scores[:, binary].T @ scores[:, others]) / len(x) - 1
    linked = ~binary
    linked[binary] = (excess * compared).sum(1) > LINKED_FROM * np.sqrt(2 * compared.sum(1))
    if 2 * binary.sum() <= len(binary):  # among numbers, a faint link is not worth that cut
        linked[binary] &= (excess * compared).max(1) > FAINT_LINK * len(x)
    return x[:, linked] if np.ptp(x[:, linked], axis=0).any() else x


class Subsample(Frozen, eq=False):
    """Some prepared rows, brought to a scale and a width that quick fits can work in."""

    x: Floats  # the rows as they were given
    points: Floats  # about 1 from their median, and on few enough axes
    rounding: Floats  # the least covariance of a cluster
    jittered: Floats  # the points, each moved at random within its rounding, so that none are equal
    is_complete: bool  # whether all the columns take part

    @classmethod
    def of(cls, x: Floats) -> "Subsample":
        given, x = x, _without_unrelated_binaries(x)
        points = x - np.median(x, axis=0)
        lengths = np.linalg.norm(points, axis=1)
        typical = np.median(lengths[lengths > 0]) if lengths.any() else 1.0
        least = least_variances(x) / typical**2
        points /= np.maximum(typical, lengths / FARTHEST)[:, None]
        noise = (np.random.default_rng(0).random(x.shape) - 0.5) * np.sqrt(12 * least + 1e-16)
        count = axes_for(*x.shape)
        axes: Floats = np.eye(count)
        if count < x.shape[1]:
            axes = leading_axes(points - points.mean(0), count)[1]
        rounding = (axes.T * least) @ axes + np.eye(count) * 1e-6 / count
        return cls(given, points @ axes, rounding, (points + noise) @ axes, x.shape == given.shape)

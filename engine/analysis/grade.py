"""Whether clusters are natural groups, by their valleys, and how clear, by their distances."""

from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from ..clustering.method import Assignment
from ..clustering.neighbors import nearest
from ..clustering.partition import Partition
from ..clustering.shuffling import Keys, normals, row_keys
from ..clustering.ties import FEWEST_ROWS
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import Progress
from ..preparation.prepared import Prepared
from ..preparation.steps.rotation import unrotated
from ..table.table import Mark
from .sampling import rows_for, steady_sample
from .structure import Structure, structure_of
from .valleys import ValleyFinder, Valleys

CLEAR_SEPARATION = 5.5  # standard deviations between any two clusters
CLEAR_CUT, FAIR_CUT = 0.005, 0.1  # shares of near neighbors that are in another cluster
NEIGHBORS = 5
GRADED_ROWS, ROWS_PER_CLUSTER = 2000, 150
SMALLEST_SHOWN = 30  # the rows of the smallest cluster that a larger sample should hold
ENOUGH_ROWS = 50  # among fewer, real groups often show no valley

Grade = Literal["clear", "fair", "weak", "none"]
NATURAL = ("clear", "fair")


class Grading(Frozen, eq=False):
    """How clearly one partition's clusters stand apart. Each part is computed on demand."""

    finder: ValleyFinder
    labels: Ints  # of the finder's points
    progress: Progress

    @classmethod
    def of(cls, prepared: Prepared, labels: Ints, progress: Progress) -> "Grading":
        keys = row_keys(prepared)
        finder = ValleyFinder.of(_with_nondetects_spread(prepared, keys), keys)
        return cls(finder, labels[finder.kept], progress.silent())

    @cached_property
    def valleys(self) -> Valleys:
        if len(self.labels) < FEWEST_ROWS:
            return Valleys()
        return self.finder.find(self.labels, self.progress)

    @property
    def is_natural(self) -> bool:
        """Whether valleys part most of the clusters, or else few rows lie at any border."""
        mostly = 2 * len(self.valleys.touching) < len(np.unique(self.labels))
        return self.valleys.strongest >= 1 and (mostly or self._cut <= FAIR_CUT)

    @cached_property
    def structure(self) -> Structure:
        parted = self.valleys.strongest >= 1
        return "groups" if parted else structure_of(self.finder, self.progress)

    @property
    def grade(self) -> Grade:
        if not self.is_natural:
            return "weak" if self.structure in ("groups", "uneven") else "none"
        apart = not self.valleys.touching
        wide = apart and (self.valleys.separation >= CLEAR_SEPARATION or self._cut <= CLEAR_CUT)
        return "clear" if wide else "fair"

    @property
    def too_few(self) -> bool:
        """Whether a lack of valleys may be only a lack of rows."""
        return len(self.labels) < ENOUGH_ROWS and self.valleys.strongest < 1

    @cached_property
    def _cut(self) -> float:
        """The share of the rows' nearest neighbors that are in another cluster."""
        points = self.finder.points
        neighbors = nearest(points, points, NEIGHBORS + 1, self.progress)[1][:, 1:]
        return float(np.mean(self.labels[neighbors] != self.labels[:, None]))


# A search grades its winner, and the verdict then need not do so again.
_gradings: WeakKeyDictionary[Assignment, Grading] = WeakKeyDictionary()


def grade_partition(partition: Partition, progress: Progress) -> Grading:
    """Grade a sample of the rows, large enough to show each cluster."""
    progress.check()
    if known := _gradings.get(partition.assignment):
        grading = replace(known, progress=progress.silent())
        vars(grading).update(vars(known))
        return grading
    prepared, sizes = partition.prepared, partition.sizes
    wanted = SMALLEST_SHOWN * len(prepared.rows) // sizes[sizes > 0].min(initial=len(prepared.rows))
    size = max(GRADED_ROWS, ROWS_PER_CLUSTER * len(sizes), int(wanted))
    sample = steady_sample(prepared, rows_for(prepared.x.shape[1], size))
    _gradings[partition.assignment] = Grading.of(sample, partition.labels[sample.rows], progress)
    return _gradings[partition.assignment]


def _with_nondetects_spread(prepared: Prepared, keys: Keys) -> Floats:
    """The unrotated rows, with each value under a detection limit spread out below that limit.

    Otherwise all non-detects would be one sharp peak, with a false valley beside it.
    """
    if not any(column.marks is not None for column in prepared.columns):
        return unrotated(prepared)
    originals = prepared.originals()
    depths = np.abs(normals(~keys, originals.shape[1]))
    for values, depth, column in zip(originals.T, depths.T, prepared.columns, strict=True):
        if column.marks is not None:
            below = column.marks[prepared.rows] == Mark.BELOW
            logs = np.log(values[~below & (values > 0)])
            spread = logs.std() if len(logs) else 1
            values[below] = column.values[prepared.rows[below]] * np.exp(-spread * depth[below])
    return unrotated(prepared, originals)

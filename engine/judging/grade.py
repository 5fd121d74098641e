"""How clear the clusters are. Valleys say whether they are there; distances, how well parted."""

from typing import Literal

import numpy as np

from ..analysis.sampling import core_sample, rows_for
from ..analysis.structure import Structure, structure_of
from ..analysis.valleys import Terrain, Valleys
from ..clustering.ties import FEWEST_ROWS
from ..core.arrays import Floats
from ..core.frozen import Frozen
from ..preparation.prepared import Prepared
from ..table.table import Mark
from .evidence import Evidence

TERRAIN_ROWS = 2000
ROWS_PER_CLUSTER = 150
SMALLEST_SHOWN = 30  # the rows of the smallest cluster that a larger sample should hold
# Kaufman and Rousseeuw's marks for the silhouette, and shares of neighbors in another cluster.
CLEAR_SILHOUETTE, CLEAR_CUT = 0.5, 0.005
FAIR_SILHOUETTE, FAIR_CUT = 0.25, 0.1
CLEAR_ROOM = 6  # standard deviations between any two clusters

Grade = Literal["clear", "fair", "weak", "none"]


class Grading(Frozen):
    grade: Grade
    structure: Structure
    valleys: Valleys
    too_few: bool = False  # whether there are too few distinct rows to tell


def grade_clusters(evidence: Evidence, silhouette: float) -> Grading:
    partition, progress = evidence.partition, evidence.progress
    prepared, sizes = partition.prepared, partition.sizes
    wanted = SMALLEST_SHOWN * len(prepared.rows) // sizes[sizes > 0].min(initial=len(prepared.rows))
    size = max(TERRAIN_ROWS, ROWS_PER_CLUSTER * len(sizes), int(wanted))
    sample = core_sample(prepared, rows_for(prepared.x.shape[1], size))
    terrain = Terrain.of(_as_measured(prepared.subset(sample)))
    if len(terrain.points) < FEWEST_ROWS:
        return Grading("none", "cloud", Valleys(0, 0, ()), too_few=True)
    valleys = terrain.valleys(partition.assignment.labels[sample], progress.silent())
    if valleys.strongest >= 1:
        return Grading(_parted(evidence, valleys, silhouette), "groups", valleys)
    structure = structure_of(terrain, progress.silent())
    return Grading("weak" if structure in ("groups", "uneven") else "none", structure, valleys)


def _as_measured(prepared: Prepared) -> Floats:
    """The unrotated rows, with each value under a detection limit spread out below that limit.

    So the only gap is that between the limit and the measured values.
    """
    if not any(column.marks is not None for column in prepared.columns):
        return prepared.unrotated()
    originals, rng = prepared.originals(), np.random.default_rng(0)
    for line, column in zip(originals.T, prepared.columns, strict=True):
        if column.marks is not None:
            below = column.marks[prepared.rows] == Mark.BELOW
            logs = np.log(line[~below & (line > 0)])
            depths = np.abs(rng.normal(0, logs.std() if len(logs) else 1, below.sum()))
            line[below] = column.values[prepared.rows[below]] * np.exp(-depths)
    return prepared.unrotated(originals)


def _parted(evidence: Evidence, valleys: Valleys, silhouette: float) -> Grade:
    """Any one measure will do. The silhouette is unfair to long shapes and to many features, and
    the neighbors to long groups that lie side by side."""
    if not valleys.touching:
        far = silhouette >= CLEAR_SILHOUETTE or valleys.room >= CLEAR_ROOM
        return "clear" if far or evidence.cut <= CLEAR_CUT else "fair"
    mostly = 2 * len(valleys.touching) < evidence.partition.clusters
    return "fair" if mostly or silhouette >= FAIR_SILHOUETTE or evidence.cut <= FAIR_CUT else "weak"

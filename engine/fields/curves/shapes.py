"""A result's rows as curves, and the cores of its clusters."""

import numpy as np

from ...clustering.partition import Partition
from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen
from ...core.statistics import standardize_rows
from ...preparation.steps.transform import Transform
from .options import CORE
from .series import Series, series_of


class Curves(Frozen, eq=False):
    series: Series
    values: Floats  # used rows × places
    centers: Floats  # clusters × places
    standardized: bool


def is_about_curves(partition: Partition) -> bool:
    return partition.settings.scale == "row" or partition.settings.core != CORE.default


def series_in(partition: Partition) -> Series:
    return series_of(tuple(feature.title for feature in partition.model.pipeline.features))


def curves_of(partition: Partition, standardized: bool) -> Curves:
    """Replicates show as their mean. A center is the u^m-weighted mean of the curves."""
    prepared, series = partition.prepared, series_in(partition)
    lines = np.ascontiguousarray(prepared.originals().T)
    if standardized and (transform := prepared.pipeline.step(Transform)):
        lines = transform.convert(lines)
    lines = series.averaged(lines)
    if standardized:
        standardize_rows(lines)
    pulls = partition.assignment.memberships**partition.fuzzifier + 1e-300
    if prepared.weights is not None:
        pulls *= prepared.weights[:, None]
    if prepared.aside is not None:
        pulls[prepared.aside] = 0
    return Curves(series, lines.T, (lines @ pulls / pulls.sum(0)).T, standardized)


def own_memberships(partition: Partition) -> Floats:
    """Of each used row in its own cluster; 0 for noise."""
    labels = partition.assignment.labels
    return partition.assignment.memberships[np.arange(len(labels)), labels] * (labels >= 0)


def core_of(partition: Partition) -> Ints:
    """Positions among the used rows: by cluster, and the highest membership first."""
    own, labels = own_memberships(partition), partition.assignment.labels
    core = np.flatnonzero((own >= partition.settings.core) & (labels >= 0))
    return core[np.lexsort((-own[core], labels[core]))]


def mfuzz_fuzzifier(rows: int, columns: int) -> float:
    """Schwämmle and Jensen's estimate."""
    power = -0.0406 * np.log(rows) - 0.1134
    return float(1 + (1418 / rows + 22.05) / columns**2 + (12.33 / rows + 0.243) * columns**power)

"""What the verdict's checks look at: a seeded sample of a partition, and what follows from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis.sampling import core_sample, rows_for
from ..clustering.neighbors import nearest
from ..clustering.partition import Partition
from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from ..preparation.prepared import Prepared

SAMPLE_ROWS = 1500
NEIGHBORS = 5


@dataclass(frozen=True, eq=False)
class Evidence:
    partition: Partition
    progress: Progress

    @cached_property
    def sample(self) -> Ints:
        """Positions among the used rows, of some that are in a cluster and not set aside."""
        prepared = self.partition.prepared
        sample = core_sample(prepared, rows_for(len(prepared.pipeline.columns), SAMPLE_ROWS))
        return sample[self.partition.assignment.labels[sample] >= 0]

    @cached_property
    def prepared(self) -> Prepared:
        return self.partition.prepared.subset(self.sample)

    @cached_property
    def labels(self) -> Ints:
        return self.partition.assignment.labels[self.sample]

    @cached_property
    def scaled(self) -> Floats:
        """Rows × features, as prepared but for any rotation."""
        return self.prepared.unrotated()[:, : len(self.prepared.pipeline.features)]

    @property
    def by_feature(self) -> bool:
        """Whether each column of `scaled` is one feature, whatever the row's others are."""
        partition = self.partition
        return partition.settings.scale != "row" and self.scaled.shape[1] == len(partition.features)

    @cached_property
    def distinct(self) -> Ints:
        """Positions in the sample, one for each distinct row."""
        x = np.ascontiguousarray(self.prepared.x)
        return np.sort(np.unique(x.view(f"V{x.itemsize * x.shape[1]}"), return_index=True)[1])

    @cached_property
    def neighbors(self) -> tuple[Floats, Ints]:
        """The distances and the places of each `distinct` row's nearest others among them."""
        x = self.prepared.x[self.distinct]
        distances, places = nearest(x, x, min(NEIGHBORS + 1, len(x)), self.progress.silent())
        return distances[:, 1:], places[:, 1:]

    def cut(self, labels: Ints) -> float:
        """The share of neighbors that some labels of the sample put in different groups."""
        labels, places = labels[self.distinct], self.neighbors[1]
        return float(np.mean(labels[places] != labels[:, None])) if places.size else 1.0

    def within(self, values: Floats) -> Floats:
        """Rows × columns of the sample, less their cluster's means."""
        return values - group_means(values, self.labels)[self.labels]


def group_means(values: Floats, labels: Ints) -> Floats:
    belongs = labels == np.arange(labels.max() + 1)[:, None]
    return belongs @ values / np.maximum(belongs.sum(1, keepdims=True), 1)

"""What the verdict's checks look at: a seeded sample of a partition, and what follows from it."""

from functools import cached_property

import numpy as np

from ..analysis.sampling import core_sample, rows_for
from ..clustering.partition import Partition
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import Progress
from ..preparation.prepared import Prepared
from ..preparation.steps.rotation import unrotated

SAMPLE_ROWS = 1500
LONG_TAIL_FROM = 1.5  # skewness


class Evidence(Frozen, eq=False):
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
        return unrotated(self.prepared)[:, : len(self.prepared.pipeline.features)]

    @property
    def by_feature(self) -> bool:
        """Whether each column of `scaled` is one feature, whatever the row's others are."""
        partition = self.partition
        return partition.settings.scale != "row" and self.scaled.shape[1] == len(partition.features)

    @property
    def is_skewed(self) -> bool:
        """Whether some axis has a long upper tail."""
        centered = self.prepared.x - self.prepared.x.mean(0)
        return bool(np.any(np.mean(centered**3, 0) > LONG_TAIL_FROM * centered.std(0) ** 3))

    def within(self, values: Floats) -> Floats:
        """Rows × columns of the sample, less their cluster's means."""
        belongs = self.labels == np.arange(self.labels.max() + 1)[:, None]
        means = belongs @ values / np.maximum(belongs.sum(1, keepdims=True), 1)
        return values - means[self.labels]

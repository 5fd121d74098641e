"""Centers in standard deviations from the mean: the profiles of the workbook and of the plots."""

from typing import NamedTuple

import numpy as np

from ..clustering.partition import Partition
from ..core.arrays import Floats
from ..preparation.steps.scaling import Scaling
from ..preparation.steps.transform import Transform


class FeatureProfile(NamedTuple):
    """One feature."""

    rows: Floats  # the used ones
    centers: Floats


def standardized(partition: Partition, feature: int) -> FeatureProfile:
    """As the clustering saw the feature, so after its logarithm. Outliers do not set the scale."""
    rows, centers = _as_clustered(partition, feature)
    aside = partition.prepared.aside
    core = rows if aside is None else np.delete(rows, aside)
    mean, spread = core.mean(), core.std() or 1
    return FeatureProfile((rows - mean) / spread, (centers - mean) / spread)


def _as_clustered(partition: Partition, feature: int) -> FeatureProfile:
    prepared, model = partition.prepared, partition.model
    pipeline, name = prepared.pipeline, prepared.pipeline.features[feature].name
    if name in pipeline.own_axes:
        axis, scaling = pipeline.own_axes[name], pipeline.step(Scaling)
        sign = np.sign(scaling.spreads[name]) if scaling else 1  # undoes "lower is better"
        return FeatureProfile(sign * prepared.x[:, axis], sign * model.prepared_centers[:, axis])
    values = prepared.original(feature), model.centers[:, feature]
    if (transform := pipeline.step(Transform)) and name in transform.floors:
        return FeatureProfile(
            *(np.log(np.maximum(part, transform.floors[name])) for part in values)
        )
    return FeatureProfile(*values)

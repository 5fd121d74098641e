"""Centers in standard deviations from the mean: the profiles of the workbook and of the plots."""

from typing import NamedTuple

import numpy as np

from ..clustering.partition import Partition
from ..core.arrays import Floats
from ..preparation.steps.scaling import Scaling
from ..preparation.steps.transform import Transform


class FeatureProfile(NamedTuple):
    """One feature's values in the used rows and in the centers."""

    rows: Floats
    centers: Floats


def standardized(partition: Partition, feature: int) -> FeatureProfile:
    """The z-scores of a feature, after its logarithm if it has one. Outliers set no scale."""
    prepared, model = partition.prepared, partition.model
    pipeline, name = prepared.pipeline, prepared.pipeline.features[feature].name
    if name in pipeline.axis_of_column:
        axis, scaling = pipeline.axis_of_column[name], pipeline.step(Scaling)
        sign = np.sign(scaling.spreads[name]) if scaling else 1  # undoes "lower is better"
        rows, centers = sign * prepared.x[:, axis], sign * model.prepared_centers[:, axis]
    else:
        rows, centers = prepared.original(feature), model.centers[:, feature]
        if (transform := pipeline.step(Transform)) and (floor := transform.floors.get(name)):
            rows, centers = np.log(rows.clip(floor)), np.log(centers.clip(floor))
    core = rows if prepared.aside is None else np.delete(rows, prepared.aside)
    mean, spread = core.mean(), core.std() or 1
    return FeatureProfile((rows - mean) / spread, (centers - mean) / spread)

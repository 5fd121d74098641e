"""Rows and centers as plots show them: on principal components, or as a feature's z-scores."""

from typing import NamedTuple

import numpy as np

from ..clustering.partition import Partition
from ..core.arrays import Floats
from ..core.frozen import Frozen
from ..core.statistics import leading_axes
from ..core.threads import one_blas_thread
from ..preparation.prepared import Prepared
from ..preparation.steps.scaling import Scaling
from ..preparation.steps.transform import Transform
from .sampling import inlier_sample, rows_for

COMPONENTS = 3
BLOCK_CELLS = 1 << 20  # centered at once, which bounds the memory
SAMPLE_ROWS, SAMPLE_CELLS = 50_000, 4_000_000


class Projection(Frozen, eq=False):
    """Rows and centers on the first two or three principal components. A missing second is 0."""

    points: Floats  # used rows × components
    centers: Floats  # clusters × components
    explained: Floats  # each component's share of the variance
    loadings: Floats  # prepared axes × components
    mean: Floats

    def apply(self, x: Floats) -> Floats:
        """Project further prepared rows."""
        return _scores(x, self.mean, self.loadings)


@one_blas_thread()
def project_rows(prepared: Prepared, centers: Floats) -> Projection:
    """Project rows and centers on the components of a sample, without the rows set aside."""
    x = prepared.x
    sample = x[inlier_sample(prepared, rows_for(x.shape[1], SAMPLE_ROWS, SAMPLE_CELLS))]
    mean = sample.mean(0)
    variances, loadings = leading_axes(sample - mean, COMPONENTS)
    lacking = max(2 - len(variances), 0)
    loadings = np.pad(loadings, ((0, 0), (0, lacking)))
    explained = np.pad(variances, (0, lacking)) / (sample.var(0).sum() or 1)
    centers = _scores(centers, mean, loadings)
    return Projection(_scores(x, mean, loadings), centers, explained, loadings, mean)


def _scores(x: Floats, mean: Floats, loadings: Floats) -> Floats:
    step = max(BLOCK_CELLS // len(mean), 1)
    starts = range(0, max(len(x), 1), step)
    return np.concatenate([(x[start : start + step] - mean) @ loadings for start in starts])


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

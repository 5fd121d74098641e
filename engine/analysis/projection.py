"""The first principal components of the prepared rows, for plots."""

import numpy as np

from ..clustering.model import Placement
from ..core.arrays import Floats
from ..core.frozen import Frozen
from ..core.statistics import leading_axes
from ..core.threads import one_blas_thread
from ..preparation.prepared import Prepared
from .sampling import core_sample, rows_for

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


def project(placement: Placement) -> Projection:
    return project_rows(placement.prepared, placement.model.prepared_centers)


@one_blas_thread()
def project_rows(prepared: Prepared, centers: Floats) -> Projection:
    """Project rows and centers on the components of a sample, without the rows set aside."""
    x = prepared.x
    sample = x[core_sample(prepared, rows_for(x.shape[1], SAMPLE_ROWS, SAMPLE_CELLS))]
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

"""End-member mixing: the parts of given sources that best make up each row."""

import numpy as np

from ...core.arrays import Floats
from ...core.progress import UNWATCHED, Progress
from ...core.threads import one_blas_thread

POOR_FIT = 0.5  # a misfit beyond which the sources do not explain a row
MOST_ITERATIONS = 50
TRIALS = 300  # random mixtures to start from, of each kind: nearly pure, uneven and even
TOLERANCE = 0.002  # the relative change of a fitted amount at which a row is done
CELLS_AT_ONCE = 200_000


@one_blas_thread()
def unmix(x: Floats, sources: Floats, progress: Progress = UNWATCHED) -> tuple[Floats, Floats]:
    """Each row's parts p ≥ 0, Σp = 1, that minimize Σ(x / pE − 1)², and those errors' RMS.

    All amounts are above 0. A gap in `x` is left out. A row with fewer values than it takes to
    tell the sources apart gets NaN.
    """
    parts, misfit = np.full((len(x), len(sources)), np.nan), np.full(len(x), np.nan)
    rows = np.flatnonzero(np.isfinite(x).sum(1) >= max(len(sources) - 1, 1))
    # Large errors are not convex, so each row starts from the best of many trial mixtures.
    random = np.random.default_rng(0)
    trials = np.vstack([random.dirichlet([k] * len(sources), TRIALS) for k in (0.1, 0.3, 1)])
    inverse = 1 / (trials @ sources).T
    squared = np.square(inverse)
    step = CELLS_AT_ONCE // (sources.size + TRIALS) + 1
    for start, _ in progress.each(range(0, len(rows), step)):
        chunk = rows[start : start + step]
        known = np.nan_to_num(x[chunk])
        best = (np.square(known) @ squared - 2 * known @ inverse).argmin(1)
        parts[chunk], misfit[chunk] = _newton(x[chunk], sources, trials[best])
    return parts, misfit


def _newton(x: Floats, sources: Floats, parts: Floats) -> tuple[Floats, Floats]:
    """Refine starting `parts` by Newton's method on the simplex. Returns them and the misfits."""
    rows = np.arange(len(x))
    for _ in range(MOST_ITERATIONS):
        fitted = parts[rows] @ sources
        ratios = (x[rows] / fitted)[..., None]
        # Scales each error to its true curvature, which is kept above 0 where it is not convex.
        scale = np.sqrt((3 - 2 / ratios).clip(0.25))
        changes = sources.T / fitted[..., None] - 1
        step = _simplex_least_squares((ratios - 1) / scale - scale * ratios * changes) - parts[rows]
        change = step @ sources
        length = _step_lengths(x[rows], fitted, change)
        parts[rows] += length * step
        rows = rows[np.abs(length * change / fitted).max(1) > TOLERANCE]
        if not len(rows):
            break
    return parts, np.sqrt(np.nanmean(np.square(x / (parts @ sources) - 1), 1))


def _step_lengths(x: Floats, fitted: Floats, change: Floats) -> Floats:
    """For each row, the longest of 1, 1/2, 1/4 and so on that does not make its fit worse."""

    def errors(amounts: Floats) -> Floats:
        return np.nansum(np.square(x / amounts - 1), 1)

    lengths, before = np.ones((len(x), 1)), errors(fitted) + 1e-12
    while (worse := errors(fitted + lengths * change) > before).any():
        lengths[worse] /= 2
    return lengths


def _simplex_least_squares(matrices: Floats) -> Floats:
    """For each matrix M, the p ≥ 0 with Σp = 1 that minimizes |Mp|. NaN counts as 0.

    With the further equation Σp = 1, non-negative least squares finds a multiple of that p.
    """
    from scipy.optimize import nnls

    count, height, width = matrices.shape
    equations = np.hstack([np.nan_to_num(matrices), np.ones((count, 1, width))])
    target = np.append(np.zeros(height), 1)
    parts = np.array([nnls(matrix, target, maxiter=30 * width)[0] for matrix in equations])
    return parts / parts.sum(1, keepdims=True)


def distinctness(sources: Floats) -> Floats:
    """For each source, the RMS of its relative differences from the nearest blend of the others.

    A blend may take a source away as well as add it: where A + B = C + D, no row's parts are
    unique, though none of the four is a mixture of the others.
    """
    found = []
    for k, source in enumerate(sources):
        first, *others = np.delete(sources, k, 0) / source - 1
        directions = np.reshape(others, (-1, len(source))).T - first[:, None]
        nearest = first - directions @ np.linalg.lstsq(directions, first, rcond=None)[0]
        found.append(np.sqrt(np.square(nearest).mean()))
    return np.array(found)

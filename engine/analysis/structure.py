"""Whether the rows fall into groups at all, whatever the clusters that are made of them."""

from statistics import NormalDist
from typing import Literal

import numpy as np

from ..clustering.geometry import nearest_centers
from ..clustering.rows import Rows
from ..clustering.shuffling import Keys, uniforms
from ..clustering.starts import starting_centers
from ..clustering.ties import FEWEST_ROWS, binary_columns
from ..core.arrays import Bools, Floats, sample_indices
from ..core.progress import UNWATCHED, Progress
from ..core.statistics import principal_axes
from .peaks import two_gaussians_strength
from .valleys import ValleyFinder

COUNTS = (2, 4, 12)  # the numbers of pieces between which valleys are sought
ROWS_PER_PIECE = 4
SHAPE_ROWS = 600
SHAPE_COLUMNS = 200
SHAPE_AXES = 10
SKEWNESS_FROM = 2.5  # standard errors
ASSOCIATION_FROM = 4  # likewise
FLAT_FROM = 2  # likewise
BIMODAL_FROM = 0.4  # the strength of two Gaussians
EVEN_BELOW = 2  # kurtosis; evenly spread values have 1.8
FEWEST_EACH_WAY = 8  # rows that say yes, and that say no; fewer can meet by chance
CONTINUUM_FROM = 4  # the first axis's variance over the second's

# groups: a valley parts the rows.
# uneven: there is none, but the rows are no plain cloud either. Groups may overlap in it.
# continuum: one cloud, drawn out along a gradient.
Structure = Literal["groups", "uneven", "continuum", "cloud"]


def structure_of(finder: ValleyFinder, progress: Progress = UNWATCHED) -> Structure:
    """Seek valleys between k-means clusters, and failing that, other signs of several groups."""
    if len(finder.points) < FEWEST_ROWS or not finder.points.any():
        return "cloud"
    rows, rng = Rows.centered(finder.points), np.random.default_rng(0)
    pieces = {}
    for count, part in progress.each([c for c in COUNTS if c * ROWS_PER_PIECE <= len(rows)]):
        centers = starting_centers(rows, count, "kmeans", rng, part.silent()).centers
        pieces[count] = nearest_centers(rows, centers)
        if finder.find(pieces[count], part, curved=False).strongest >= 1:
            return "groups"
    if _is_faintly_bimodal(finder, pieces[2] == 1):
        return "uneven"
    x = finder.x[:, sample_indices(finder.x.shape[1], SHAPE_COLUMNS, 0)]
    x = x[:, np.ptp(x, axis=0) > 0]
    binary = binary_columns(x)
    skewness = _mardia_skewness(x[:SHAPE_ROWS, ~binary], finder.keys[:SHAPE_ROWS])
    if skewness >= SKEWNESS_FROM or _association(x, binary) >= ASSOCIATION_FROM:
        return "uneven"
    first, second = np.append(principal_axes(finder.points)[0], 0)[:2]
    return "continuum" if first >= CONTINUUM_FROM * second else "cloud"


def _is_faintly_bimodal(finder: ValleyFinder, side: Bools) -> bool:
    """Whether two Gaussians fit a little better than one peak, across a cloud too flat for one.

    Evenly filled columns can look so from an angle, and are passed over.
    """
    if min(side.sum(), (~side).sum()) < FEWEST_ROWS or _kurtosis(finder.points).mean() < EVEN_BELOW:
        return False
    line = finder.project(np.arange(len(side)), side)
    flatness = (3 - _kurtosis(line)) / np.sqrt(24 / len(line))
    return bool(flatness >= FLAT_FROM and two_gaussians_strength(line, side) >= BIMODAL_FROM)


def _kurtosis(x: Floats) -> Floats:
    squares = np.square(x - x.mean(0))
    return np.square(squares).mean(0) / (np.square(squares.mean(0)) + 1e-300)


def _normal_scores(x: Floats, keys: Keys) -> Floats:
    """Make every column normally distributed, by its ranks. Ties are broken at random."""
    ranks = np.lexsort((uniforms(keys, x.shape[1] + 1)[:, 1:], x), axis=0).argsort(0)
    return np.array([NormalDist().inv_cdf((rank + 0.5) / len(x)) for rank in range(len(x))])[ranks]


def _mardia_skewness(x: Floats, keys: Keys) -> float:
    """Mardia's skewness of the normal scores, in standard errors.

    A cloud looks the same from opposite sides once its columns are evened out, however skewed they
    were. Overlapping groups of unlike size or shape do not.
    """
    if x.shape[1] < 2:
        return 0
    scores = _normal_scores(x, keys)
    variances, axes = principal_axes(scores)
    kept = min(SHAPE_AXES, max(len(scores) // 10, 2), int(np.sum(variances > 1e-9)))
    white = scores @ axes[:, :kept] / np.sqrt(variances[:kept])
    products = (white @ white.T)[np.triu_indices(len(white), 1)]
    # Clipping keeps one pair of rows from deciding. What every centered cloud has is taken off.
    products = np.clip(products, -2.5 * np.sqrt(kept), 2.5 * np.sqrt(kept))
    cubes = products * (products * products - 3 * products.var())
    return float(cubes.sum() / np.sqrt(np.square(cubes).sum() + 1e-12))


def _association(x: Floats, binary: Bools) -> float:
    """How much more yes/no columns go together, or with other columns, than by chance."""
    yes = x > (x.min(0) + x.max(0)) / 2
    common = np.minimum(yes.sum(0), (~yes).sum(0)) >= FEWEST_EACH_WAY
    values = np.where(binary, yes, x > np.median(x, axis=0))[:, common | ~binary].astype(float)
    binary = binary[common | ~binary]
    together = values.T @ values
    # The values of one category never meet. That is how they are written, and says nothing.
    pairs = np.triu((binary[:, None] | binary) & (together > 0), 1)
    if not pairs.any():
        return 0
    shares = values.mean(0)
    spreads = np.sqrt(shares * (1 - shares)) + 1e-12
    correlations = (together / len(x) - np.outer(shares, shares)) / np.outer(spreads, spreads)
    return float((len(x) * np.square(correlations[pairs]) - 1).sum() / np.sqrt(4 * pairs.sum()))

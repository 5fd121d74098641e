"""Round groups that overlap or differ in size: whether a blunt elbow marks real clusters."""

import numpy as np

from ...core.arrays import Floats, Ints
from ..geometry import separations

BELL = 0.8  # a correlation; pieces of a band, a ring or an even spread have 0.3 to 0.7
SLAB = 0.17  # half a slab's thickness, as a share of the way between two centers
TUBE = 0.6  # of the rows
RIDGE = 1.1  # times the rows at a center; halving a group leaves more than this at the cut
DIP = 3.0  # standard errors


def are_bells(points: Floats, centers: Floats, labels: Ints, reach: Floats) -> bool:
    """Whether the clusters thin out from their centers; `reach` is to each row's neighbors."""
    radii = np.linalg.norm(points - centers[labels], axis=1)
    members = (labels == k for k in np.flatnonzero(np.bincount(labels) > 4))
    with np.errstate(invalid="ignore", divide="ignore"):  # repeated rows are no bell
        trends = [np.corrcoef(radii[own], np.log(reach[own]))[0, 1] for own in members]
    return bool(sum(trends) > BELL * len(trends))


def are_parted(points: Floats, centers: Floats, labels: Ints) -> bool:
    """Whether no ridge joins a center to the nearest, and the valleys together are clear."""
    if len(np.unique(labels)) < len(centers):
        return False
    pairs = np.unique(np.sort(list(enumerate(separations(centers).argmin(1)))), axis=0)
    first, middle, last = np.transpose(
        [_profile(points[np.isin(labels, pair)], *centers[pair]) for pair in pairs]
    )
    if (middle > RIDGE * np.sqrt(first * last)).any():
        return False
    # A harmonic mean, lest a cloud's long tail seem parted from its dense core.
    peaks, valleys = (2 * first * last / np.maximum(first + last, 1)).sum(), middle.sum()
    return bool(peaks - valleys > DIP * np.sqrt(peaks / 2 + valleys + 1))


def _profile(points: Floats, one: Floats, other: Floats) -> Ints:
    """How many rows lie at one center, halfway to the other, and at the other."""
    offsets, way = points - one, other - one
    along = offsets @ way / (way @ way)
    aside = np.square(offsets - np.outer(along, way)).sum(1)
    along = along[aside <= np.quantile(aside, TUBE)]  # whole clusters taper toward any border
    return (abs(along[:, None] - [0, 0.5, 1]) < SLAB).sum(0)

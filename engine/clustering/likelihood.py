"""How well a labeling explains the rows as Gaussian groups, whatever their sizes and spreads.

The objective J cannot tell a large group cut in two from a large group beside a small one.
Gaussian likelihood can, so it judges the results of methods that set out to differ from FCM.
"""

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.statistics import leading_axes
from .geometry import nearest_centers
from .rows import Rows

MODELED_AXES = 12
EM_STEPS, EM_TOLERANCE = 8, 0.01  # the tolerance is of every row's chance of belonging
FEW_STRAYS = 4


class Likelihood:
    """A model of some rows: a Gaussian for each label, over a uniform background of noise."""

    def __init__(self, rows: Rows) -> None:
        points = rows.points()
        if rows.width > MODELED_AXES:
            points = points @ leading_axes(points - points.mean(0), MODELED_AXES)[1]
        self.rows, self.points = rows, points / np.sqrt(rows.spread)
        self.weights = rows.weights_or_ones / rows.weights_or_ones.mean()
        self.log_volume = np.log(np.maximum(np.ptp(self.points, axis=0), 1e-3)).sum()

    def score(self, labels: Ints) -> float:
        """The mean log-likelihood of the rows."""
        return self._fit(labels, np.full(len(labels), 0.95))[0]  # from 5% of noise

    def score_centers(self, centers: Floats) -> float:
        return self.score(nearest_centers(self.rows, centers))

    def noise(self, labels: Ints, trusted: Bools) -> Bools:
        """Find the rows that no group explains, if they are a mere few or spread evenly all around.

        Otherwise they are a diffuse group and no noise. Groups grow from their `trusted` rows.
        """
        strays = self._fit(labels, np.where(trusted, 1, 1e-13))[1] < 0.5
        if strays.sum() <= FEW_STRAYS or strays.all():
            return strays & ~strays.all()
        masses, points = self.weights[strays], self.points[strays]
        as_group = self.log_densities(np.flatnonzero(strays), self.weights) @ masses / masses.sum()
        as_noise = np.log(masses.sum() / len(labels)) - self.log_volume
        off_center = (points.mean(0) - self.points[~strays].mean(0)) / (points.std(0) + 1e-9)
        surrounding = np.square(off_center).mean() < 0.4 + 1 / len(points)
        return strays & (as_noise > as_group and surrounding)

    def _fit(self, labels: Ints, belonging: Floats) -> tuple[float, Floats]:
        """Refine each row's chance of `belonging` to its group by EM. The score comes with it."""
        groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        densities = np.empty(len(labels))
        for _ in range(EM_STEPS):
            masses = belonging * self.weights
            for group in groups:
                densities[group] = self.log_densities(group, masses)
            noise_share = max(1 - float(masses.mean()), 1e-6)
            totals = np.logaddexp(densities, np.log(noise_share) - self.log_volume)
            before, belonging = belonging, np.exp(np.maximum(densities - totals, -30))
            if np.abs(belonging - before).max() < EM_TOLERANCE:
                break
        return float(totals @ self.weights / len(labels)), belonging

    def log_densities(self, group: Ints, masses: Floats) -> Floats:
        """The log-density of a group's rows under its Gaussian, times its share of all rows."""
        mass, width = masses[group], self.points.shape[1]
        offsets = self.points[group] - mass @ self.points[group] / (total := mass.sum())
        scatter = (offsets.T * mass) @ offsets
        # A spherical prior keeps a small or flat group from seeming infinitely dense.
        prior = (scatter.trace() / total + 1e-3 * width) * np.eye(width)
        root = np.linalg.cholesky((scatter + prior) / (total + width))
        peak = np.log(total / len(self.points)) - np.log(np.sqrt(2 * np.pi) * root.diagonal()).sum()
        whitened = offsets @ np.linalg.inv(root).T
        return peak - np.einsum("ij,ij->i", whitened, whitened) / 2

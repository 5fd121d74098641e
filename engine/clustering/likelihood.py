"""How well groups explain the rows, whatever their sizes and spreads.

The objective J cannot tell a large group cut in two from a large group beside a small one.
Gaussian likelihood can, so it judges the results of methods that set out to differ from FCM.
"""

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.statistics import leading_axes
from .rows import Rows

MOST_AXES = 12
BACKGROUND_STEPS = 8
FEW_STRAYS = 4


class Judge:
    """Scores labelings of some rows."""

    def __init__(self, rows: Rows) -> None:
        points = rows.points()
        if rows.width > MOST_AXES:
            points = points @ leading_axes(points - points.mean(0), MOST_AXES)[1]
        self.weights = (
            np.ones(len(rows)) if rows.weights is None else rows.weights / rows.weights.mean()
        )
        self.points = points / np.sqrt(rows.spread)
        self.log_volume = np.log(np.maximum(np.ptp(self.points, axis=0), 1e-3)).sum()

    def score(self, labels: Ints) -> float:
        """Mean log-likelihood of a Gaussian for each group, over a uniform background."""
        return self._explain(labels, np.full(len(labels), 0.95))[0]

    def noise(self, labels: Ints, trusted: Bools) -> Bools:
        """The rows that no group explains, if they are a mere few or spread evenly all around.

        Otherwise they are a diffuse group and no noise. Groups grow from their `trusted` rows.
        """
        strays = self._explain(labels, np.where(trusted, 1, 1e-13))[1] < 0.5
        if strays.sum() <= FEW_STRAYS or strays.all():
            return strays & ~strays.all()
        masses = self.weights[strays]
        as_group = self.log_densities(np.flatnonzero(strays), masses) @ masses / masses.sum()
        as_noise = np.log(masses.sum() / len(labels)) - self.log_volume
        points = self.points[strays]
        off_center = (points.mean(0) - self.points[~strays].mean(0)) / (points.std(0) + 1e-9)
        surrounding = np.square(off_center).mean() < 0.4 + 1 / len(points)
        return strays & (as_noise > as_group and surrounding)

    def _explain(self, labels: Ints, belonging: Floats) -> tuple[float, Floats]:
        """The score, and the chance that each row belongs to its group and not the background."""
        groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        densities = np.empty(len(labels))
        for _ in range(BACKGROUND_STEPS):
            masses = belonging * self.weights
            for group in groups:
                densities[group] = self.log_densities(group, masses[group])
            noise_share = max(1 - masses.mean(), 1e-6)
            totals = np.logaddexp(densities, np.log(noise_share) - self.log_volume)
            belonging = np.exp(np.maximum(densities - totals, -30))
        return float(totals @ self.weights / len(labels)), belonging

    def log_densities(self, group: Ints, masses: Floats) -> Floats:
        """Of a group's rows under the group's own Gaussian, times its share of all rows."""
        mass, width = masses.sum(), self.points.shape[1]
        offsets = self.points[group] - masses @ self.points[group] / mass
        scatter = (offsets.T * masses) @ offsets
        # A few imagined rows keep a small or flat group from seeming infinitely dense.
        imagined = width * (np.trace(scatter) / mass / width + 1e-3)
        variances, axes = np.linalg.eigh((scatter + imagined * np.eye(width)) / (mass + width))
        squares = np.square(offsets @ axes) @ (1 / variances)
        return np.log(mass / len(self.points)) - (squares + np.log(2 * np.pi * variances).sum()) / 2

"""How well groups explain the rows, whatever their sizes and spreads.

The objective J cannot tell a large group cut in two from a large group beside a small one.
Gaussian likelihood can, so it judges the results of methods that set out to differ from FCM.
"""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.statistics import leading_axes
from .rows import Rows

MOST_AXES = 12
BACKGROUND_STEPS = 8
SETTLED = 0.01  # of every row's chance of belonging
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
        as_group = (
            self.log_densities([np.flatnonzero(strays)], self.weights) @ masses / masses.sum()
        )
        as_noise = np.log(masses.sum() / len(labels)) - self.log_volume
        points = self.points[strays]
        off_center = (points.mean(0) - self.points[~strays].mean(0)) / (points.std(0) + 1e-9)
        surrounding = np.square(off_center).mean() < 0.4 + 1 / len(points)
        return strays & (as_noise > as_group and surrounding)

    def _explain(self, labels: Ints, belonging: Floats) -> tuple[float, Floats]:
        """The score, and the chance that each row belongs to its group and not the background."""
        groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        densities, order = np.empty(len(labels)), np.concatenate(groups)
        for _ in range(BACKGROUND_STEPS):
            masses = belonging * self.weights
            densities[order] = self.log_densities(groups, masses)
            noise_share = max(1 - masses.mean(), 1e-6)
            totals = np.logaddexp(densities, np.log(noise_share) - self.log_volume)
            before, belonging = belonging, np.exp(np.maximum(densities - totals, -30))
            if np.abs(belonging - before).max() < SETTLED:
                break
        return float(totals @ self.weights / len(labels)), belonging

    def log_densities(self, groups: Sequence[Ints], masses: Floats) -> Floats:
        """Of each group's rows in turn, under its own Gaussian times its share of all rows."""
        width, offsets, scatters = self.points.shape[1], [], []
        totals = np.array([masses[group].sum() for group in groups])
        for group, total in zip(groups, totals, strict=True):
            points, own = self.points[group], masses[group]
            offsets.append(points - own @ points / total)
            scatters.append((offsets[-1].T * own) @ offsets[-1])
        # A few imagined rows keep a small or flat group from seeming infinitely dense.
        imagined = np.trace(scatters, axis1=1, axis2=2) / totals + 1e-3 * width
        roots = np.linalg.cholesky(
            (scatters + imagined[:, None, None] * np.eye(width)) / (totals + width)[:, None, None]
        )
        log_volumes = np.log(np.sqrt(2 * np.pi) * np.diagonal(roots, axis1=1, axis2=2)).sum(1)
        peaks = np.repeat(np.log(totals / len(self.points)) - log_volumes, [*map(len, groups)])
        white = np.vstack([*map(np.matmul, offsets, np.linalg.inv(roots).mT)])
        return peaks - np.einsum("ij,ij->i", white, white) / 2

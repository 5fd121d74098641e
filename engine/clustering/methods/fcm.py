"""Fuzzy c-means, and the automatic fuzzifier."""

import numpy as np

from ...core.messages import Text
from ...core.parameters import AUTO
from ...core.progress import Progress
from ..geometry import Euclidean, coinciding
from ..method import Assignment, Fit, Method, Task, assign
from ..rows import Rows
from ..rules import Fuzzy

MOST_LOWERINGS = 8


def safe_fuzzifier(rows: Rows) -> float:
    """2, or less where that would let the grand mean attract every center (Yu et al. 2004)."""
    rows = rows.sample(1000 if rows.width > 200 else 8000, 0)
    points = rows.points()
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights
    points -= weights @ points / weights.sum()
    squares = np.einsum("ij,ij->i", points, points)
    points *= np.sqrt(weights / weights.sum() / np.where(squares > 0, squares, 1))[:, None]
    products = points.T @ points if rows.width <= len(rows) else points @ points.T
    largest = np.linalg.eigvalsh(products)[-1]
    return 2.0 if largest >= 0.5 else lowered(1 / (1 - 2 * largest))


def lowered(fuzzifier: float, factor: float = 0.8) -> float:
    """Two digits of m − 1 are kept, so that m can be quoted and typed again."""
    return min(2.0, round(1 + max(float(f"{factor * (fuzzifier - 1):.2g}"), 0.001), 12))


def fit(task: Task) -> Fit:
    typed = task.settings.fuzzifier != AUTO
    fuzzifier = task.settings.fuzzifier if typed else safe_fuzzifier(task.sample)
    for lowerings in range(MOST_LOWERINGS + 1):
        last_chance = typed or lowerings == MOST_LOWERINGS
        trials = task.try_starts(Fuzzy(fuzzifier))
        best = trials[0]
        if last_chance or not coinciding(best.centers, task.rows.spread):
            best = task.finish(best, Fuzzy(fuzzifier))
        if last_chance or not coinciding(best.centers, task.rows.spread):
            break
        fuzzifier = lowered(fuzzifier)

    objectives = np.array([trial.objective for trial in trials])
    return Fit.of(best, fuzzifier, restart_objectives=objectives)


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    return assign(rows, Euclidean(fit.centers), Fuzzy(fit.fuzzifier), progress)


BEZDEK = (
    "Bezdek, J. C. (1981). Pattern Recognition with Fuzzy Objective Function Algorithms. Plenum."
)

YU = (
    "Yu, Cheng and Huang (2004). Analysis of the weighting exponent in the FCM. "
    "IEEE Transactions on Systems, Man, and Cybernetics B 34."
)

FCM = Method(
    name="fcm",
    label=Text("Fuzzy c-means (FCM)"),
    phrase=Text("fuzzy c-means (FCM)"),
    advice=Text("The standard method, and the one to try first: for roughly round groups."),
    sources=(BEZDEK,),
    fit=fit,
    assign=assign_rows,
)

"""Fuzzy c-means, and the automatic fuzzifier."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.messages import Text
from ...core.parameters import AUTO
from ...core.progress import Progress
from ...core.statistics import unit_length
from ..distances import Manhattan, Spherical
from ..geometry import Euclidean, coinciding
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..rows import Rows
from ..rules import Fuzzy

MOST_LOWERINGS = 8
MOST_FUZZIFIER = 3.0  # the estimate grows without bound for a few short curves
YU = (
    "Yu, J., Cheng, Q. and Huang, H. (2004). Analysis of the weighting exponent in the FCM. "
    "IEEE Transactions on Systems, Man, and Cybernetics, Part B 34(1), 634–639."
)
SCHWAMMLE_JENSEN = (
    "Schwämmle, V. and Jensen, O. N. (2010). A simple and fast method to determine the parameters "
    "for fuzzy c-means cluster analysis. Bioinformatics 26(22), 2841–2848."
)


def mfuzz_fuzzifier(rows: int, columns: int) -> float:
    """Schwämmle and Jensen's estimate, to two decimals, so that it can be typed again."""
    power = -0.0406 * np.log(rows) - 0.1134
    m = 1 + (1418 / rows + 22.05) / columns**2 + (12.33 / rows + 0.243) * columns**power
    return float(np.clip(round(m, 2), 1.01, MOST_FUZZIFIER))


def follows_mfuzz(fitted: Fitted) -> bool:
    """Whether a fit's fuzzifier is that estimate, and was not lowered since."""
    settings, estimate = fitted.settings, mfuzz_fuzzifier(*fitted.prepared.core.x.shape)
    automatic = (settings.scale, settings.fuzzifier) == ("row", AUTO)
    return automatic and fitted.fit.fuzzifier == estimate < MOST_FUZZIFIER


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
    fuzzifier = task.settings.fuzzifier if typed else _first_fuzzifier(task)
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


def _first_fuzzifier(task: Task) -> float:
    if (task.settings.method, task.settings.scale) == ("fcm", "row"):
        return mfuzz_fuzzifier(len(task.rows), task.rows.width)
    return safe_fuzzifier(task.shuffled_sample)


def fit_any_distance(task: Task) -> Fit:
    """The Manhattan and the cosine distance start from the Euclidean fit."""
    distance = task.settings.distance
    if distance not in ("manhattan", "cosine"):
        return fit(task)
    plain = fit(task.during(0, 0.3))
    geometry: Euclidean = Spherical(unit_length(plain.centers - task.zero) + task.zero, task.zero)
    if distance == "manhattan":
        geometry, plain = Manhattan.among(task.rows, plain.centers), unsquared(task, plain)
    rule, progress = Fuzzy(plain.fuzzifier), task.progress.part(0.3, 1)
    return plain.refined(task.converge(task.rows, geometry, rule, progress), distance=distance)


def unsquared(task: Task, plain: Fit) -> Fit:
    """With the automatic fuzzifier that is as soft for distances that are not squared."""
    if task.settings.fuzzifier != AUTO:
        return plain
    return replace(plain, fuzzifier=lowered(plain.fuzzifier, 0.5))


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    geometry = Manhattan if fit.learned.get("distance") == "manhattan" else Euclidean
    return assign(rows, geometry(fit.centers), Fuzzy(fit.fuzzifier), progress)


def describe(fitted: Fitted) -> Iterator[Text]:
    if fitted.settings.distance == "manhattan":
        yield Text("Distances were Manhattan distances, so each center is a weighted median.")


BEZDEK = (
    "Bezdek, J. C. (1981). Pattern Recognition with Fuzzy Objective Function Algorithms. "
    "New York: Plenum."
)

FCM = Method(
    name="fcm",
    label=Text("Fuzzy c-means (FCM)"),
    phrase=Text("fuzzy c-means (FCM)"),
    advice=Text("The classic method, for groups that are roughly round and alike in size."),
    sources=(BEZDEK,),
    fit=fit_any_distance,
    assign=assign_rows,
    describe=describe,
    makes_classes=True,
    manhattan=True,
)

"""Fuzzy c-means and its hard limit, k-means; and what the methods that start from FCM share."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Bools, Floats
from ...core.messages import Text
from ...core.parameters import AUTO
from ...core.statistics import unit_length
from ...core.threads import in_parallel
from ..batch import centroids, fit_many
from ..geometry import Euclidean, Manhattan, Spherical, coinciding, nearest_centers, separations
from ..initial import InitialPartitions, ward_kmeans
from ..method import Fit, Fitted, Method, Proposals, SearchedMethod, Task
from ..rows import Rows
from ..rules import Fuzzy, Hard

MOST_LOWERINGS = 8  # of an automatic fuzzifier, while centers coincide
PROPOSAL_ITERATIONS = 15
MOST_MFUZZ = 3.0  # that estimate grows without bound for a few short curves
# A fit keeps FCM's clusters with so much of their centers' distances, and such a Jaccard index.
LEAST_SEPARATION, LEAST_OVERLAP = 0.7, 0.75
BEZDEK = (
    "Bezdek, J. C. (1981). Pattern Recognition with Fuzzy Objective Function Algorithms. "
    "New York: Plenum."
)
YU = (
    "Yu, J., Cheng, Q. and Huang, H. (2004). Analysis of the weighting exponent in the FCM. "
    "IEEE Transactions on Systems, Man, and Cybernetics, Part B 34(1), 634–639."
)
SCHWAMMLE_JENSEN = (
    "Schwämmle, V. and Jensen, O. N. (2010). A simple and fast method to determine the parameters "
    "for fuzzy c-means cluster analysis. Bioinformatics 26(22), 2841–2848."
)


class FCM(SearchedMethod):
    """Fuzzy c-means with the Euclidean, Manhattan or cosine distance."""

    name = "fcm"
    label = Text("Fuzzy c-means (FCM)")
    phrase = Text("fuzzy c-means (FCM)")
    advice = Text("The classic method, for groups that are roughly round and alike in size.")
    sources = (BEZDEK,)
    makes_classes = True
    manhattan = True
    penalty = 0

    def fit(self, task: Task) -> Fit:
        distance = task.settings.distance
        if distance not in ("manhattan", "cosine"):
            return fit_fcm(task)
        plain = fit_fcm(task.during(0, 0.3))
        start: Euclidean = Spherical(unit_length(plain.centers - task.zero) + task.zero, task.zero)
        if distance == "manhattan":
            orders = in_parallel(np.argsort, list(task.rows.x.T))
            start, plain = Manhattan(plain.centers, task.rows, orders), for_unsquared(task, plain)
        rule, progress = Fuzzy(plain.fuzzifier), task.progress.part(0.3, 1)
        return plain.refined(task.converge(task.rows, start, rule, progress), distance=distance)

    def geometry(self, fit: Fit) -> Euclidean:
        return (Manhattan if fit.learned.get("distance") == "manhattan" else Euclidean)(fit.centers)

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        if fitted.settings.distance == "manhattan":
            yield Text("Distances were Manhattan distances, so each center is a weighted median.")

    def propose(self, initial: InitialPartitions, counts: list[int], thorough: bool) -> Proposals:
        rows, progress = Rows.centered(initial.subsample.x), initial.progress
        points, rule = rows.points(), Fuzzy(safe_fuzzifier(rows))
        if initial.subsample.is_complete:
            partitions = initial.kmeans(counts)
        else:  # FCM cannot pass over a column, as the subsample did
            partitions = ward_kmeans(points, counts, progress)
        starts = [centroids(points, labels) for labels in partitions]
        fitted = fit_many(points, starts, rule, progress, max_iter=PROPOSAL_ITERATIONS)[0]
        return (({"clusters": count}, labels) for count, labels in zip(counts, fitted, strict=True))

    def describe_groups(self, options: Mapping[str, Any]) -> Text:
        return Text("{count} round groups", count=options["clusters"])


class KMeans(Method):
    """Lloyd's algorithm: the loop with a hard rule."""

    name = "kmeans"
    label = Text("K-means (hard)")
    phrase = Text("k-means")
    advice = Text("A baseline to compare with: each row belongs wholly to its nearest center.")
    sources = (
        "Lloyd, S. P. (1982). Least squares quantization in PCM. "
        "IEEE Transactions on Information Theory 28(2), 129–137.",
    )
    without = ("fuzzifier",)

    def fit(self, task: Task) -> Fit:
        task = replace(task, rows=task.rows.sorted_if_few())
        return Fit.of(task.finish(task.try_starts(Hard())[0], Hard()), 1.0)


def fit_fcm(task: Task) -> Fit:
    """Fit Euclidean FCM. An automatic fuzzifier is lowered until no centers coincide."""
    settings, fuzzifier = task.settings, task.settings.fuzzifier
    if fuzzifier == AUTO and (settings.method, settings.scale) == ("fcm", "row"):
        fuzzifier = mfuzz_fuzzifier(len(task.rows), task.rows.width)
    elif fuzzifier == AUTO:
        fuzzifier = safe_fuzzifier(task.shuffled_sample)
    for lowerings in range(MOST_LOWERINGS + 1):
        is_final = settings.fuzzifier != AUTO or lowerings == MOST_LOWERINGS
        trials = task.try_starts(Fuzzy(fuzzifier))
        if is_final or not coinciding(trials[0].centers, task.rows.spread):
            best = task.finish(trials[0], Fuzzy(fuzzifier))
            if is_final or not coinciding(best.centers, task.rows.spread):
                break
        fuzzifier = lowered(fuzzifier)
    return Fit.of(best, fuzzifier, restart_objectives=np.array([t.objective for t in trials]))


def safe_fuzzifier(rows: Rows) -> float:
    """The fuzzifier 2, or less if the grand mean would then attract all centers (Yu et al.)."""
    rows = rows.sample(1000 if rows.width > 200 else 8000, 0)
    points, weights = rows.points(), rows.weights_or_ones
    points -= weights @ points / weights.sum()
    squares = np.einsum("ij,ij->i", points, points)
    points *= np.sqrt(weights / weights.sum() / np.where(squares > 0, squares, 1))[:, None]
    products = points.T @ points if rows.width <= len(rows) else points @ points.T
    largest = np.linalg.eigvalsh(products)[-1]
    return 2.0 if largest >= 0.5 else lowered(1 / (1 - 2 * largest))


def lowered(fuzzifier: float, factor: float = 0.8) -> float:
    """Multiply m − 1 by a factor, and keep two digits, so that m can be quoted and typed again."""
    return min(2.0, round(1 + max(float(f"{factor * (fuzzifier - 1):.2g}"), 0.001), 12))


def for_unsquared(task: Task, plain: Fit) -> Fit:
    """Halve an automatic m − 1, which is then as soft for distances that are not squared."""
    is_automatic = task.settings.fuzzifier == AUTO
    return replace(plain, fuzzifier=lowered(plain.fuzzifier, 0.5)) if is_automatic else plain


def mfuzz_fuzzifier(rows: int, columns: int) -> float:
    """Schwämmle and Jensen's fuzzifier for curves, as in Mfuzz, rounded to be typed again."""
    power = -0.0406 * np.log(rows) - 0.1134
    m = 1 + (1418 / rows + 22.05) / columns**2 + (12.33 / rows + 0.243) * columns**power
    return float(np.clip(round(m, 2), 1.01, MOST_MFUZZ))


def follows_mfuzz(fitted: Fitted) -> bool:
    """Whether a fit's fuzzifier is `mfuzz_fuzzifier`, and was not lowered since."""
    settings, estimate = fitted.settings, mfuzz_fuzzifier(*fitted.prepared.inliers.x.shape)
    automatic = (settings.scale, settings.fuzzifier) == ("row", AUTO)
    return automatic and fitted.fit.fuzzifier == estimate < MOST_MFUZZ


def keeps_clusters(
    rows: Rows, start: Floats, centers: Floats, signal: Bools | slice = slice(None)
) -> bool:
    """Whether centers that moved from `start` stay apart, and keep most of their `signal` rows."""
    before, after = (nearest_centers(rows, v)[signal] for v in (start, centers))
    pairs = ((before == cluster, after == cluster) for cluster in np.unique(before))
    overlap = min((old & new).sum() / (old | new).sum() for old, new in pairs)
    stay_apart = (separations(centers) >= LEAST_SEPARATION * separations(start)).all()
    return bool(stay_apart and overlap >= LEAST_OVERLAP)

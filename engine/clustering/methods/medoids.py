"""Fuzzy c-medoids: every center is one of the rows."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import Text, listed
from ...core.progress import Progress
from ..distances import Manhattan
from ..geometry import Euclidean
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..neighbors import in_blocks, nearest
from ..rows import Block, Rows
from ..rules import Fuzzy
from . import fcm

EXHAUSTIVE_ROWS = 3000  # up to here, every row is tried as every medoid
FEWEST_CANDIDATES = 8
# For cosine, the rows have length 1, and the squared distance is 2 (1 − cosine).
METRICS = {"manhattan": "cityblock", "cosine": "sqeuclidean"}


class UnsquaredEuclidean(Euclidean):
    def distances(self, block: Block) -> Floats:
        return np.sqrt(super().distances(block))


def _geometry(centers: Floats, distance: str) -> Euclidean:
    return {"manhattan": Manhattan, "cosine": Euclidean}.get(distance, UnsquaredEuclidean)(centers)


def fit(task: Task) -> Fit:
    """Update memberships and medoids in turn, from FCM's centers, until no medoid changes."""
    rows, distance, plain = task.rows, task.settings.distance, fcm.fit(task.during(0, 0.3))
    fuzzifier = (plain if distance == "cosine" else fcm.unsquared(task, plain)).fuzzifier
    centers, history, converged = plain.centers, list[float](), False
    medoids: Ints = np.empty(0, np.intp)
    while len(history) < task.settings.max_iter and not converged:
        done = 1 - 0.7 ** (len(history) + 1)
        part = task.progress.part(done, 1 - 0.7 * (1 - done))
        assignment = assign(rows, _geometry(centers, distance), Fuzzy(fuzzifier), part.silent())
        pulls = assignment.memberships.T**fuzzifier * (1 if rows.weights is None else rows.weights)
        updated, cost = _update_medoids(rows, pulls, medoids, distance, part)
        converged = np.array_equal(updated, medoids)
        medoids, centers = updated, rows.points(updated)
        history.append(cost)
    learned = {"medoids": medoids, "distance": distance}
    return Fit(centers, fuzzifier, tuple(history), converged and plain.converged, learned)


def _update_medoids(
    rows: Rows, pulls: Floats, medoids: Ints, distance: str, progress: Progress
) -> tuple[Ints, float]:
    """For each cluster, the row that minimizes Σ u^m d; and the objective that they reach."""
    candidates = _candidates(rows, pulls, medoids)
    costs = np.zeros((len(pulls), len(candidates)))
    metric = METRICS.get(distance, "euclidean")
    for span, distances in in_blocks(rows.x, rows.x[candidates], metric, progress):
        costs += pulls[:, span] @ distances
    best = costs.argmin(1)
    return candidates[best], float(costs.min(1).sum())


def _candidates(rows: Rows, pulls: Floats, medoids: Ints) -> Ints:
    """In a large table: each cluster's rows of highest membership, and those nearest its mean."""
    if len(rows) <= EXHAUSTIVE_ROWS:
        return np.arange(len(rows))
    count = max(EXHAUSTIVE_ROWS**2 // (2 * len(rows) * len(pulls)), FEWEST_CANDIDATES)
    highest = np.argpartition(-pulls, count, axis=1)[:, :count]
    means = pulls @ rows.x / (pulls.sum(1, keepdims=True) + 1e-300) - rows.origin
    return np.unique(np.concatenate([medoids, *highest, *nearest(rows.points(), means, count)[1]]))


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    geometry = _geometry(fit.centers, fit.learned["distance"])
    return assign(rows, geometry, Fuzzy(fit.fuzzifier), progress)


def describe(fitted: Fitted) -> Iterator[Text]:
    distances = {"manhattan": Text("Manhattan"), "cosine": Text("cosine")}
    assert fitted.medoids is not None
    yield Text(
        "Starting from fuzzy c-means, each center was the row with the least sum of {kind} "
        "distances, weighted by the memberships to the power m: {names}.",
        kind=distances.get(fitted.settings.distance, Text("Euclidean")),
        names=listed([fitted.prepared.table.distinct_name(row) for row in fitted.medoids.tolist()]),
    )


MEDOIDS = Method(
    name="medoids",
    label=Text("Fuzzy c-medoids"),
    phrase=Text("fuzzy c-medoids"),
    advice=Text("Each center is a real row that you can name, such as a well or a customer."),
    sources=(
        "Krishnapuram, R., Joshi, A., Nasraoui, O. and Yi, L. (2001). Low-complexity fuzzy "
        "relational clustering algorithms for Web mining. IEEE Transactions on Fuzzy Systems 9(4), "
        "595–607.",
    ),
    fit=fit,
    assign=assign_rows,
    describe=describe,
    without=("balance", "stop", "tol"),
    manhattan=True,
)

"""Fuzzy c-medoids: every center is one of the rows."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats, Ints
from ...core.messages import Text, listed
from ..geometry import Euclidean, Manhattan
from ..method import Fit, Fitted, Method, Task
from ..neighbors import in_blocks, nearest
from ..rows import Block, Rows
from .fcm import fit_fcm, for_unsquared

EXHAUSTIVE_ROWS = 3000  # up to here, every row is tried as every medoid
FEWEST_CANDIDATES = 8
# For cosine, the rows have length 1, and the squared distance is 2 (1 − cosine).
METRICS = {"manhattan": "cityblock", "cosine": "sqeuclidean"}


class UnsquaredEuclidean(Euclidean):
    """The plain Euclidean distance. It only assigns rows, and is not for the loop."""

    def distances(self, block: Block) -> Floats:
        return np.sqrt(super().distances(block))


class Medoids(Method):
    """Updates memberships and medoids in turn, from FCM's centers, until no medoid changes."""

    name = "medoids"
    label = Text("Fuzzy c-medoids")
    phrase = Text("fuzzy c-medoids")
    advice = Text("Each center is a real row that you can name, such as a well or a customer.")
    sources = (
        "Krishnapuram, R., Joshi, A., Nasraoui, O. and Yi, L. (2001). Low-complexity fuzzy "
        "relational clustering algorithms for Web mining. IEEE Transactions on Fuzzy Systems 9(4), "
        "595–607.",
    )
    without = ("balance", "stop", "tol")
    manhattan = True

    def fit(self, task: Task) -> Fit:
        rows, distance, plain = task.rows, task.settings.distance, fit_fcm(task.during(0, 0.3))
        fuzzifier = (plain if distance == "cosine" else for_unsquared(task, plain)).fuzzifier
        fit = Fit(plain.centers, fuzzifier, learned={"distance": distance})
        medoids: Ints = np.empty(0, np.intp)
        for done in range(1, task.settings.max_iter + 1):
            part = task.progress.part(1 - 0.7**done, 1 - 0.7 ** (done + 1))
            memberships = self.assign(fit, rows, part.silent()).memberships.T
            weights = memberships**fuzzifier * rows.weights_or_ones
            # Each cluster takes the candidate row with the least Σ u^m d.
            candidates = _candidates(rows, weights, medoids)
            blocks = in_blocks(rows.x, rows.x[candidates], METRICS.get(distance, "euclidean"), part)
            costs = sum(weights[:, span] @ distances for span, distances in blocks)
            earlier, medoids = medoids, candidates[np.argmin(costs, 1)]
            history = (*fit.history, float(np.min(costs, 1).sum()))
            fit = replace(fit, centers=rows.points(medoids), history=history)
            if unchanged := np.array_equal(earlier, medoids):
                break
        return replace(fit, converged=unchanged and plain.converged).adding(medoids=medoids)

    def geometry(self, fit: Fit) -> Euclidean:
        kinds = {"manhattan": Manhattan, "cosine": Euclidean}
        return kinds.get(fit.learned["distance"], UnsquaredEuclidean)(fit.centers)

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        distances = {"manhattan": Text("Manhattan"), "cosine": Text("cosine")}
        assert fitted.medoids is not None
        names = map(fitted.prepared.table.distinct_name, fitted.medoids.tolist())
        yield Text(
            "Starting from fuzzy c-means, each center was the row with the least sum of {kind} "
            "distances, weighted by the memberships to the power m: {names}.",
            kind=distances.get(fitted.settings.distance, Text("Euclidean")),
            names=listed([*names]),
        )


def _candidates(rows: Rows, weights: Floats, medoids: Ints) -> Ints:
    """The rows to try: in a large table, those of highest membership and those near the means."""
    if len(rows) <= EXHAUSTIVE_ROWS:
        return np.arange(len(rows))
    count = max(EXHAUSTIVE_ROWS**2 // (2 * len(rows) * len(weights)), FEWEST_CANDIDATES)
    highest = np.argpartition(-weights, count, axis=1)[:, :count]
    means = weights @ rows.x / (weights.sum(1, keepdims=True) + 1e-300) - rows.origin
    return np.unique(np.concatenate([medoids, *highest, *nearest(rows.points(), means, count)[1]]))

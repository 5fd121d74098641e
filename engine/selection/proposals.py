"""Partitions of the subsample, each with the plain options that would give it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..clustering.gaussians import Moments, indicators
from ..clustering.geometry import Euclidean, nearest_centers
from ..clustering.groupings import FEW, Groupings, KMeansPath
from ..clustering.loop import converge
from ..clustering.methods.fcm import safe_fuzzifier
from ..clustering.rows import Rows
from ..clustering.rules import Fuzzy
from ..clustering.subsample import MAP_AXES
from ..core.arrays import Ints
from ..core.frozen import Frozen
from ..core.progress import Progress
from .views import View

MOST_GROUPS = 60
ROWS_PER_GROUP = 5
USUAL_COUNTS = (*range(2, 11), 12, 14, 16)
LOOK_AHEAD = 8
BLUNT = 1.5  # an elbow
THIN_LINKS = 6
MOST_JOINED = 5  # clusters; further ones would only be stray rows
STARTS = ("kmeans", "whitened", "local", "joined")  # of Gath-Geva
FCM_TOLERANCE, FCM_STEPS = 3e-3, 40


class Proposal(Frozen, eq=False):
    view: View
    options: Mapping[str, Any]  # a method, its options, and the number of clusters
    labels: Ints

    @property
    def clusters(self) -> int:
        return self.options["clusters"]

    @property
    def method(self) -> str:
        return self.options["method"]


def most_groups(row_count: int) -> int:
    return max(min(MOST_GROUPS, row_count // ROWS_PER_GROUP), 2)


def usual_counts(row_count: int) -> set[int]:
    most = min(most_groups(row_count), max(row_count // 15, 10))
    return {count for count in USUAL_COUNTS if count <= most}


def elbows(groupings: Groupings) -> dict[int, float]:
    """For each count, how many times more its last cluster gains than the next few would."""
    path, (row_count, width) = groupings.kmeans, groupings.subsample.points.shape
    counts = np.arange(1, most_groups(row_count) + LOOK_AHEAD + 1)
    errors = np.array([path.inertia.get(count, 0.0) for count in counts.tolist()])
    errors = np.minimum.accumulate(np.maximum(errors, 1e-13 * errors[0]))
    gains = -np.diff(np.log(errors)) * (counts[1:] - 0.5)
    least = 0.3 / width  # less than any cloud on as many axes gains
    ahead = min(LOOK_AHEAD, row_count // 10)  # the last few rows always gain much
    shown = counts[1:-LOOK_AHEAD].tolist()
    later = {c: gains[c - 1 :][: max(2, min(c, ahead))].mean() for c in shown}
    return {count: float(gains[count - 2] / max(gain, least)) for count, gain in later.items()}


def high_counts(groupings: Groupings) -> set[int]:
    """Those beyond the usual ones that k-means speaks for: by elbows, or by Calinski-Harabasz."""
    sharpness, inertia, rows = (
        elbows(groupings),
        groupings.kmeans.inertia,
        len(groupings.subsample.points),
    )
    high = sorted((c for c in sharpness if c not in usual_counts(rows)), key=sharpness.__getitem__)
    ratios = {
        c: (inertia[1] / (inertia[c] + 1e-300) - 1) * (rows - c) / (c - 1)
        for c in sharpness
        if inertia.get(c)
    }
    peak = max(ratios, key=ratios.__getitem__, default=0)
    return {c for c in high[-3:] if sharpness[c] > BLUNT} | ({peak} & {*high})


def propose(
    view: View, groupings: Groupings, counts: Sequence[int], progress: Progress
) -> Iterator[Proposal]:
    """By fuzzy c-means, along the graph, and by Gath-Geva from each start with either shape."""
    points, moments = view.subsample.points, Moments(view.subsample)
    rows = Rows.centered(points if "components" in view.changes else view.x)
    rule, path = Fuzzy(safe_fuzzifier(rows)), groupings.kmeans
    if not view.subsample.is_complete:  # fuzzy c-means cannot pass over a column
        path = KMeansPath.of(rows.points(), max(*counts, FEW), progress.silent())
    thin = groupings.spectrum(points, THIN_LINKS) if points.shape[1] <= MAP_AXES else None
    for count, part in progress.each(counts):
        kinds = STARTS[: 1 if count > FEW else 3 if count > MOST_JOINED else None]
        starts = indicators(np.array([getattr(groupings, k).at(count) for k in kinds]), count)
        members = indicators(path.at(count), count)
        means = Euclidean(members @ rows.points() / np.maximum(members.sum(1), 1)[:, None])
        fcm = converge(rows, means, rule, part.silent(), FCM_TOLERANCE, FCM_STEPS, approximate=True)
        found: list[tuple[dict[str, Any], Ints]] = [
            ({"method": "fcm"}, nearest_centers(rows, fcm.centers))
        ]
        for covariance in ("shared", "own"):
            refined = moments.refine(starts, covariance == "own", progress)[0].argmax(1)
            for kind, labels in zip(kinds, refined, strict=True):
                options: dict[str, Any] = {"method": "gg", "covariance": covariance}
                found.append((options | {"start_groups": kind}, labels))
        if count <= FEW:
            found.append(({"method": "graph"}, groupings.graph.at(count)))
            if thin:
                found.append(({"method": "graph", "links": THIN_LINKS}, thin.at(count)))
        for options, labels in found:
            yield Proposal(view, {**options, "clusters": count}, labels)

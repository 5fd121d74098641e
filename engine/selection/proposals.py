"""Partitions of the sketched rows, each with the plain options that would give it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..clustering.gaussians import Moments, indicators
from ..clustering.groupings import FEW, Groupings
from ..clustering.methods.gg import START_GROUPS
from ..clustering.sketch import MAP_AXES
from ..core.arrays import Ints
from ..core.frozen import Frozen
from ..core.progress import Progress
from .views import View

MOST_GROUPS = 60
ROWS_PER_GROUP = 5
USUAL_COUNTS = (*range(2, 11), 12, 14, 16)
LOOK_AHEAD = 8
BLUNT, SHARP = 1.5, 2.0  # of an elbow
THIN_LINKS = 6
MOST_JOINED = 5  # clusters; further ones would only be stray rows


class Proposal(Frozen, eq=False):
    view: View
    options: Mapping[str, Any]  # a method, its options, and the number of clusters
    labels: Ints

    @property
    def clusters(self) -> int:
        return self.options["clusters"]

    @property
    def method(self) -> str:
        """Empty for a partition that no method gives."""
        return self.options["method"]


def most_groups(row_count: int) -> int:
    return max(min(MOST_GROUPS, row_count // ROWS_PER_GROUP), 2)


def elbows(groupings: Groupings) -> dict[int, float]:
    """For each count, how many times more its last cluster gains than the next few would."""
    ladder, (row_count, width) = groupings.kmeans, groupings.sketch.points.shape
    counts = np.arange(1, most_groups(row_count) + LOOK_AHEAD + 1)
    errors = np.array([ladder.errors.get(count, 0.0) for count in counts.tolist()])
    errors = np.minimum.accumulate(np.maximum(errors, 1e-13 * errors[0]))
    gains = -np.diff(np.log(errors)) * (counts[1:] - 0.5)
    least = 0.3 / width  # less than any cloud on as many axes gains
    ahead = min(LOOK_AHEAD, row_count // 10)  # the last few rows always gain much
    shown = counts[1:-LOOK_AHEAD].tolist()
    later = {c: gains[c - 1 :][: max(2, min(c, ahead))].mean() for c in shown}
    return {count: float(gains[count - 2] / max(gain, least)) for count, gain in later.items()}


def counts_to_try(sharpness: Mapping[int, float], row_count: int) -> list[int]:
    """The low numbers, and those higher ones at which k-means has its best elbows."""
    usual = [c for c in USUAL_COUNTS if c in sharpness and (c <= 12 or 15 * c <= row_count)]
    others = sorted(set(sharpness) - set(usual), key=sharpness.__getitem__, reverse=True)
    return sorted(usual + [count for count in others[:3] if sharpness[count] > BLUNT])


def propose(
    view: View, groupings: Groupings, counts: Sequence[int], progress: Progress
) -> Iterator[Proposal]:
    """Every first grouping, as it is and after Gath-Geva has refined it in either way."""
    sketch, moments = view.sketch, Moments(view.sketch)
    is_map = sketch.points.shape[1] <= MAP_AXES
    thin = groupings.spectrum(sketch.points, THIN_LINKS) if is_map else None
    for count, _ in progress.each(counts):
        kinds = list(START_GROUPS) if count <= FEW else ["kmeans"]
        kinds = [kind for kind in kinds if kind != "joined" or count <= MOST_JOINED]
        firsts = {kind: getattr(groupings, kind).at(count) for kind in kinds}
        found: list[tuple[dict[str, Any], Ints]] = [({"method": "fcm"}, firsts["kmeans"])]
        starts = indicators(np.array([*firsts.values()]), count)
        for covariance in ("shared", "own"):
            refined = moments.refine(starts, covariance == "own", progress)[0].argmax(1)
            for kind, labels in zip(kinds, refined, strict=True):
                options = {"method": "gg", "covariance": covariance, "start_groups": kind}
                found.append((options, labels))
        if count <= FEW:
            found.append(({"method": "graph"}, firsts["graph"]))
            # No method gives these two. They have a vote, but cannot win.
            found += [({"method": ""}, firsts[kind]) for kind in ("local", "whitened")]
            if thin:
                found.append(({"method": "graph", "links": THIN_LINKS}, thin.at(count)))
        for options, labels in found:
            yield Proposal(view, {**options, "clusters": count}, labels)

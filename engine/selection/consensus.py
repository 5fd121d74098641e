"""Natural groups by consensus: methods propose partitions, and the most central good one wins.

A weighted sum of scores gives each partition a chance of being the right one. The winner has the
highest expected agreement (ARI) with the right partition under those chances.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..clustering.initial import FEW_CLUSTERS, InitialPartitions
from ..clustering.methods import SEARCHED
from ..clustering.shuffling import row_keys
from ..clustering.subsample import MAP_AXES, subsample_rows
from ..clustering.ties import binary_columns
from ..core.about import RESOURCES
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Text
from ..core.progress import Progress
from .candidate import Baseline
from .counts import elbows, high_counts, usual_counts
from .scores import Scores, pairwise_ari
from .views import View, views_of

WEIGHTS = RESOURCES / "score_weights.json"  # written by tools/learn_weights.py
FEWEST_MAP_ROWS = 100
LEAST_SUPPORT = 0.07  # the share of the proposals that are like the winner
SAME_COUNT = 0.1  # added to the ARI of two partitions, which alone would miss a small cluster
VIEW_PENALTY = 0.005  # the ARI that each further view must gain


@cache
def weights() -> dict[str, dict[str, float]]:
    """For each kind of table, the weight of each score."""
    return json.loads(WEIGHTS.read_bytes())


class Proposal(Frozen, eq=False):
    """A partition of a view's rows, with the options that would give it."""

    view: View
    options: Mapping[str, Any]  # a method, its own options, and the number of clusters
    labels: Ints
    summary: Text  # such as "3 round groups"
    penalty: float


class Consensus(Frozen, eq=False):
    places: dict[Proposal, int]  # of each one's partition among those that are scored
    scores: Scores
    kind: str  # of table: "table", "map" or "categories"

    @cached_property
    def chances(self) -> Floats:
        """For each partition, the chance that it is the right one."""
        terms = [w * getattr(self.scores, name) for name, w in weights()[self.kind].items()]
        totals = np.sum(terms, axis=0)
        odds = np.exp(totals - totals.max())
        return odds / odds.sum()

    def ranked(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Sort by the expected agreement with the right partition, less the penalty."""
        counts = self.scores.counts
        expected = (self.scores.ari + SAME_COUNT * (counts == counts[:, None])) @ self.chances
        return sorted(proposals, key=lambda each: each.penalty - expected[self.places[each]])

    def is_supported(self, proposal: Proposal) -> bool:
        """Whether enough other proposals are like it. A shape on a map needs none."""
        alike = np.maximum(self.scores.ari[self.places[proposal]], 0) ** 4  # near 0 or near 1
        return (
            self.kind == "map" or np.average(alike, weights=self.scores.proposed) >= LEAST_SUPPORT
        )

    def expected_agreement(self, labels: Ints) -> float:
        """The ARI with the right partition that any partition of the subsample can expect."""
        return float(pairwise_ari(labels[None], self.scores.labels)[0] @ self.chances)


def find_consensus(
    baseline: Baseline, count: int, other_counts: bool, thorough: bool, progress: Progress
) -> Consensus:
    """Weigh partitions into `count` clusters and, with `other_counts`, into any likely number.

    A `thorough` search tries every start and method in every view.
    """
    shuffled = row_keys(baseline.inliers).argsort()
    initials, counts = _initials(baseline, shuffled, count, progress.part(0, 0.1)), {count}
    if other_counts:
        high, size = _high_counts(initials), len(next(iter(initials)).x)
        if high and size < len(shuffled):  # so many groups need more rows
            initials = _initials(
                baseline, shuffled, max(*high, 2 * FEW_CLUSTERS), progress.silent()
            )
            high = _high_counts(initials)
        counts |= high | usual_counts(size)
    scored_view = next(view for view in reversed(initials) if not view.is_relative)
    kind = _kind(scored_view)
    proposals = [*_propose(initials, sorted(counts), thorough, kind, progress.part(0.1, 0.9))]
    places, labels = _distinct(proposals)
    proposed, sharpness = np.bincount([*places.values()]), elbows(initials[scored_view])
    scores = Scores(scored_view, labels, proposed, sharpness, progress.silent())
    return Consensus(places, scores, kind)


def _propose(
    initials: dict[View, InitialPartitions],
    counts: list[int],
    thorough: bool,
    kind: str,
    progress: Progress,
) -> Iterator[Proposal]:
    for (place, view), part in progress.each([*enumerate(initials)]):
        # One count costs little, and thin shapes can show on two or three axes.
        shows_shapes = not view.is_relative and view.subsample.points.shape[1] <= MAP_AXES
        tries_all = thorough or len(counts) == 1 or shows_shapes
        for method, _ in part.each(SEARCHED):
            # The axes of categories have no shape to follow, so compact clusters always win there.
            penalty = float(not method.makes_classes) if kind == "categories" else method.penalty
            for options, labels in method.propose(initials[view], counts, tries_all):
                summary, named = method.describe_groups(options), {"method": method.name, **options}
                yield Proposal(view, named, labels, summary, penalty + VIEW_PENALTY * place)


def _kind(view: View) -> str:
    """Thin shapes show only on a map: many rows, on two or three axes."""
    if binary_columns(view.x).mean() > 0.5:
        return "categories"
    rows, width = view.subsample.points.shape
    return "map" if width <= MAP_AXES and rows >= FEWEST_MAP_ROWS else "table"


def _initials(
    baseline: Baseline, shuffled: Ints, count: int, progress: Progress
) -> dict[View, InitialPartitions]:
    """The views of a subsample that is large enough for `count` clusters, each with its starts."""
    rows = baseline.inliers.rows[subsample_rows(baseline.inliers.x, shuffled, count)]
    views = views_of(baseline, rows, progress)
    return {view: InitialPartitions(view.subsample, progress.silent()) for view in views}


def _high_counts(initials: dict[View, InitialPartitions]) -> set[int]:
    return {c for view, each in initials.items() if not view.is_relative for c in high_counts(each)}


def _distinct(proposals: list[Proposal]) -> tuple[dict[Proposal, int], Ints]:
    """The distinct partitions with more than one cluster, by rising count, and each proposal's."""
    labels = np.array([proposal.labels for proposal in proposals])
    (size, rows), most = labels.shape, labels.max() + 1
    # Equal partitions look equal once their clusters are numbered in the order of their first rows.
    cells, first_rows = labels + most * np.arange(size)[:, None], np.full(size * most, rows)
    np.minimum.at(first_rows, cells.ravel(), np.tile(np.arange(rows), size))
    labels = first_rows.reshape(size, most).argsort().argsort().take(cells)
    counts, known = labels.max(1) + 1, dict[bytes, int]()
    places = {
        proposals[i]: known.setdefault(labels[i].tobytes(), len(known))
        for i in counts.argsort(kind="stable")
        if counts[i] > 1
    }
    return places, np.array([np.frombuffer(key, labels.dtype) for key in known])

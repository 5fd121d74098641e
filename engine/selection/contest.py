"""Many partitions of a sketch compete: each is scored by its merits, and then they all vote."""

import json
from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from ..clustering.groupings import FEW, Groupings
from ..clustering.sketch import MAP_AXES, answer_axes, sketch_rows
from ..core.about import RESOURCES
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import Progress
from .candidate import Baseline
from .merits import ENOUGH_ROWS, NESTED_FROM, Kinship, Merits, as_latent_classes, merits_of
from .proposals import BLUNT, SHARP, Proposal, counts_to_try, elbows, propose
from .views import View, views_of

WEIGHTS = RESOURCES / "merits.json"  # written by tools/learn_merits.py
FEWEST_MAP_ROWS = 100
SAME_COUNT = 0.1
NEARLY_LIKELIEST = -0.4  # in the merit `fit`
APART, FAR_APART = 3.6, 6  # standard deviations between clusters
SIZABLE = 10  # rows
CLEAR_GAP, REMOTE = 2.2, 2.07  # in the merits `gaps` and `separation`
DOUBT = 0.07


@cache
def weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS.read_bytes())


class Contest(Frozen, eq=False):
    rows: Ints  # of the table
    views: list[View]
    view: View  # the one in which all are judged
    places: dict[Proposal, int]  # of each one's partition in what follows
    labels: Ints  # distinct partitions × rows
    merits: Merits
    kinship: Kinship
    kind: str  # the set of weights that the merits get

    @cached_property
    def counts(self) -> Ints:
        return self.labels.max(1) + 1

    @cached_property
    def smallest(self) -> Ints:
        return np.array([np.bincount(labels).min() for labels in self.labels])

    @cached_property
    def likeness(self) -> Floats:
        """Partitions × partitions. The index alone would hardly notice a small cluster."""
        return self.kinship.agreement + SAME_COUNT * (self.counts == self.counts[:, None])

    @cached_property
    def votes(self) -> Floats:
        """For each partition, the chance that it is the right one."""
        scores = sum(weight * self.merits[name] for name, weight in weights()[self.kind].items())
        votes = np.exp(scores - np.max(scores))
        return votes / votes.sum()

    @cached_property
    def standing(self) -> Floats:
        """For each partition, the likeness that it can expect to the right one."""
        return self.likeness @ self.votes - self.doubts

    @cached_property
    def doubts(self) -> Floats:
        """A few rows that no gap sets off are seldom a group: such a cluster must win clearly."""
        few = self.smallest < np.minimum(ENOUGH_ROWS, self.labels.shape[1] / self.counts / 2)
        remote = (self.merits["separation"] >= REMOTE) & (self.smallest < SIZABLE / 2)
        few &= self.counts <= FEW  # among dozens, a sketch leaves the real ones few rows too
        return DOUBT * (few & ~remote & (self.merits["gaps"] < CLEAR_GAP))

    def expected_agreement(self, labels: Ints) -> float:
        """Of any partition of the rows, with the right one."""
        voters = np.flatnonzero(self.votes > 1e-4 / len(self.votes))
        agreement = Kinship.of(labels[None], self.labels[voters]).agreement[0]
        return float(agreement @ self.votes[voters])

    def refinements(self, place: int) -> Bools:
        """Partitions that cut one further, into groups that are surely there.

        One wide gap wins the vote, however real the narrower ones beside it are.
        """
        fit, apart = self.merits["fit"], np.exp(self.merits["separation"])
        nested = (self.counts > self.counts[place]) & (self.kinship.contains[place] > NESTED_FROM)
        sizable = self.smallest >= max(SIZABLE, self.smallest[place] / 2)
        likeliest = (fit > NEARLY_LIKELIEST) & (apart >= APART) & sizable
        likeliest &= self.counts[place] == 2
        far_apart = (apart >= FAR_APART) & (self.merits["gaps"] >= CLEAR_GAP)
        return nested & (fit > fit[place]) & (likeliest | far_apart)


def hold_contest(baseline: Baseline, count: int, others_too: bool, progress: Progress) -> Contest:
    """Among partitions into `count` clusters and, if `others_too`, into any likely number."""
    rows, groupings = _sketched(baseline, count, progress.part(0, 0.1))
    sharpness = _sharpest(groupings)
    many = [c for c in sharpness if c > 12 and sharpness[c] > (BLUNT if c > FEW else SHARP)]
    if others_too and many and len(rows) < len(baseline.core.rows):  # they need more rows
        rows, groupings = _sketched(baseline, count, progress.silent(), max(*many, 2 * FEW))
        sharpness = _sharpest(groupings)
    counts = sorted({count, *(counts_to_try(sharpness, len(rows)) if others_too else ())})
    views = list(groupings)
    places, labels = _distinct(
        proposal
        for view, part in progress.part(0.1, 0.8).each(views)
        for proposal in propose(view, groupings[view], counts, part)
    )
    view = next(view for view in reversed(views) if not view.is_relative)
    kinship, found = Kinship.of(labels, labels), np.bincount([*places.values()])
    merits = merits_of(view.sketch, labels, found, kinship, progress.part(0.8, 1))
    merits["elbow"], sharpness = np.zeros(len(labels)), elbows(groupings[view])
    for proposal, place in places.items():
        if proposal.method == "fcm" and proposal.view is view:
            bend = np.log(np.clip(sharpness.get(proposal.clusters, 1), 1, 2 * SHARP))
            rivals = labels.max(1) == labels[place].max()
            merits["elbow"][rivals] = bend * np.maximum(kinship.agreement[place, rivals], 0) ** 2
    if (kind := _kind(view, others_too)) == "categories":
        merits |= as_latent_classes(view.x, labels)
    return Contest(rows, views, view, places, labels, merits, kinship, kind)


def _kind(view: View, is_count_open: bool) -> str:
    """Valleys of density show only on a map: many rows, on two or three axes."""
    if answer_axes(view.x).mean() > 0.5:
        return "categories"
    rows, width = view.sketch.points.shape
    if width <= MAP_AXES and rows >= FEWEST_MAP_ROWS:
        return "map"
    return "table" if is_count_open else "table_with_count"


def _sketched(
    baseline: Baseline, count: int, progress: Progress, room_for: int = 0
) -> tuple[Ints, dict[View, Groupings]]:
    core = baseline.core
    rows = core.rows[sketch_rows(core.x, max(count, room_for), baseline.settings.seed)]
    views = views_of(baseline, rows, progress)
    return rows, {view: Groupings(view.sketch, count, progress.silent()) for view in views}


def _sharpest(groupings: dict[View, Groupings]) -> dict[int, float]:
    by_view = [elbows(each) for view, each in groupings.items() if not view.is_relative]
    return {count: max(each[count] for each in by_view) for count in by_view[0]}


def _distinct(proposals: Iterable[Proposal]) -> tuple[dict[Proposal, int], Ints]:
    """Those with more than one cluster, and their places among the distinct partitions."""
    places, known = {}, dict[bytes, int]()
    for proposal in proposals:
        firsts = np.sort(np.unique(proposal.labels, return_index=True)[1])
        if len(firsts) > 1:
            numbers = np.zeros(proposal.clusters, np.intp)
            numbers[proposal.labels[firsts]] = np.arange(len(firsts))
            places[proposal] = known.setdefault(numbers[proposal.labels].tobytes(), len(known))
    return places, np.array([np.frombuffer(key, np.intp) for key in known])

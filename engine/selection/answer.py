"""From what the search found to a fit on all rows, with its reasons and other answers."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ..clustering.methods.gk import MOST_FEATURES
from ..clustering.partition import Partition, fit_rows
from ..clustering.rows import Rows
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen, FrozenDict
from ..core.messages import Text, prose
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..core.statistics import principal_axes
from ..options import plain_options
from .candidate import evaluate
from .merits import Kinship
from .proposals import Proposal
from .reasons import reasons_for
from .search import Finding

MOST_FITS = 3
KEPT, ROUGHLY_KEPT = 0.99, 0.93  # agreement; more rows than the sketch's move borders a little
MOST_ALTERNATIVES = 3
DIFFERENT_BELOW = 0.8  # agreement
PLAUSIBLE_FROM = 0.3  # of the best standing


class Alternative(Frozen, eq=False):
    """An answer that was found on some of the rows, and not fitted to all."""

    title: Text
    options: Mapping[str, Any]
    reasons: tuple[Text, ...]
    rows: Ints  # of the table
    labels: Ints  # of those rows, numbered by size
    points: Floats  # their first two principal components

    @property
    def chosen(self) -> dict[str, Any]:
        return dict(self.options)

    @property
    def why(self) -> str:
        return prose(self.reasons)

    @property
    def clusters(self) -> int:
        return self.options["clusters"]

    def __getitem__(self, key: str) -> Any:
        return self.as_json()[key]

    def as_json(self) -> dict[str, Any]:
        return {"chosen": self.chosen, "why": self.why}


class Decision(Frozen, eq=False):
    """What was left to the program, and why it chose as it did."""

    asked: Settings
    reasons: tuple[Text, ...]
    alternatives: tuple[Alternative, ...] = ()


def decide(asked: Settings, finding: Finding, progress: Progress) -> tuple[Partition, Decision]:
    partitions = dict[Proposal, Partition]()

    def fit(way: Proposal) -> Ints:
        part = progress.silent() if partitions else progress.part(0, 0.8)
        partitions[way] = evaluate(finding.baseline_for(way), part).partition
        return partitions[way].labels[finding.contest.rows]

    proposal, labels = _truest(finding, fit)
    others = _alternatives(finding, labels, progress.part(0.8, 1)) if asked.method == AUTO else ()
    return partitions[proposal], Decision(asked, reasons_for(finding, proposal), tuple(others))


def best_answer(finding: Finding, progress: Progress) -> tuple[Proposal, Ints]:
    """What `decide` would come to, with its labels of the searched rows. No other row is fitted."""
    return _truest(finding, lambda way: _rehearsed(finding, way, progress))


def _truest(finding: Finding, labels_of: Callable[[Proposal], Ints]) -> tuple[Proposal, Ints]:
    """A real fit may not give what the quick one promised. Then the next way is tried."""
    free = finding.baseline.settings.method == AUTO and not finding.wants_round
    whole = len(finding.contest.rows) == len(finding.baseline.core.rows)
    tried = []
    for way in islice(_ways(finding), MOST_FITS if free else 1):
        labels = labels_of(way)
        complete = len(np.unique(labels)) == way.clusters
        tried.append((complete * _agreement(labels, finding.winner.labels), way, labels))
        if tried[-1][0] >= (KEPT if whole else ROUGHLY_KEPT):
            break
    return max(tried, key=lambda each: each[0])[1:]


def _ways(finding: Finding) -> Iterator[Proposal]:
    """The best proposal of each method and shape, for the best number of clusters."""
    tried = set()
    for proposal in finding.ranking:
        way = proposal.method, proposal.options.get("covariance")
        if proposal.clusters == finding.best.clusters and way not in tried:
            tried.add(way)
            yield proposal


def _rehearsed(finding: Finding, proposal: Proposal, progress: Progress) -> Ints:
    """The labels from a real fit to the sketched rows."""
    view, settings = proposal.view, finding.settings_for(proposal)
    too_wide = "components" in view.changes or view.x.shape[1] > MOST_FEATURES
    rows = Rows.centered(view.sketch.points if too_wide else view.x)
    return fit_rows(rows, settings, progress.silent(), ())[1].labels


def _agreement(one: Ints, other: Ints) -> float:
    return Kinship.of(one[None], other[None]).agreement.item()


def _alternatives(finding: Finding, answer: Ints, progress: Progress) -> Iterator[Alternative]:
    """The best with fewer clusters, with more and with as many; then the best of any others."""
    contest, shown, count = finding.contest, [answer], finding.best.clusters
    least = PLAUSIBLE_FROM * contest.standing.max()
    rivals = [p for p in finding.eligible if contest.standing[contest.places[p]] >= least]
    if finding.is_one_cloud:
        rivals = [p for p in finding.eligible if p.method == finding.best.method]
    fresh = Kinship.of(answer[None], contest.labels).agreement[0] < DIFFERENT_BELOW
    titles = {-1: Text("Coarser"), 1: Text("Finer"), 0: Text("Another view")}
    for wanted, part in progress.each([*([side] for side in titles), [*titles], [*titles]]):
        sides = ((p, int(np.sign(p.clusters - count))) for p in rivals if fresh[contest.places[p]])
        found = next(((proposal, side) for proposal, side in sides if side in wanted), None)
        if not found or len(shown) > MOST_ALTERNATIVES:
            continue
        proposal, labels = found[0], _rehearsed(finding, found[0], part)
        fresh &= contest.kinship.agreement[contest.places[proposal]] < DIFFERENT_BELOW
        complete = len(np.unique(labels)) == proposal.clusters
        if complete and all(_agreement(labels, other) < DIFFERENT_BELOW for other in shown):
            shown.append(labels)
            yield _alternative(finding, proposal, labels, titles[found[1]])


def _alternative(finding: Finding, proposal: Proposal, labels: Ints, title: Text) -> Alternative:
    points = proposal.view.sketch.points - proposal.view.sketch.points.mean(0)
    points = np.pad(points @ principal_axes(points)[1], ((0, 0), (0, 1)))[:, :2]
    numbers = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    options = FrozenDict(plain_options(finding.settings_for(proposal)))
    reasons = reasons_for(finding, proposal, is_best=False)
    rows = finding.contest.rows
    return Alternative(title, options, reasons, rows, numbers[labels], points)

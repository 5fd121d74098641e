"""Natural groups: the proposals that keep to the user's settings, the best first."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..analysis.sampling import rows_for
from ..clustering.general_options import GENERAL
from ..clustering.method_options import method_parameters, settings_in_use
from ..clustering.methods import DEFAULT_METHOD, METHODS, SEARCHED
from ..clustering.neighbors import REFERENCE_ROWS, nearest
from ..clustering.partition import distinct_rows
from ..core.messages import Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..options import DEFAULTS
from .answer import Answer
from .candidate import Baseline
from .consensus import Consensus, Proposal, find_consensus
from .counts import ROWS_PER_GROUP

SMALLEST_GROUP = 3
NOISE_NEIGHBOR, NOISE_FROM = 10, 3  # a noise row's tenth neighbor is three times as far as usual
MOST_REPEATED = 4  # distinct rows; so few are each a cluster


def consensus_on_groups(baseline: Baseline, counts: range | None, progress: Progress) -> Consensus:
    """Search among the given numbers of clusters, or else among all that are likely."""
    x, method = baseline.inliers.x, METHODS.get(baseline.settings.method)
    count, is_open = counts[0] if counts else 2, not counts or len(counts) > 1
    distinct = distinct_rows(x, MOST_REPEATED + 1)
    if not counts and distinct <= min(MOST_REPEATED, len(x) // ROWS_PER_GROUP):
        count, is_open = distinct, False
    if is_open and method and method.has_noise:
        baseline = _without_noise(baseline, count, progress)
    return find_consensus(baseline, count, is_open, not allows_classes(baseline.settings), progress)


def eligible(consensus: Consensus, settings: Settings, counts: range | None) -> list[Proposal]:
    """The proposals that best keep to the settings, the winner first."""
    ignored: dict[tuple[Any, ...], float] = {}

    def flaws(proposal: Proposal) -> tuple[float, ...]:
        variant = tuple(value for name, value in proposal.options.items() if name != "clusters")
        if variant not in ignored:
            ignored[variant] = _ignored_options(settings, proposal.options)
        count = proposal.options["clusters"]
        smallest = int(np.bincount(proposal.labels, minlength=count).min())
        outside = counts is not None and count not in counts
        return outside, ignored[variant], smallest < SMALLEST_GROUP, smallest == 0

    flawed = {proposal: flaws(proposal) for proposal in consensus.places}
    fewest = min(flawed.values())
    return consensus.ranked(proposal for proposal in flawed if flawed[proposal] == fewest)


def as_answer(proposal: Proposal) -> Answer:
    view, summary = proposal.view, proposal.summary
    why_best = Text("Of all that was tried, {groups} have the most support.", groups=summary)
    changes, x = {**proposal.options, **view.changes}, view.subsample.points
    return Answer("groups", changes, view.reasons, summary, why_best, view.rows, proposal.labels, x)


def allows_classes(settings: Settings) -> bool:
    """False if the user typed options that the method which makes classes would ignore."""
    return not _ignored_options(settings, {"method": DEFAULT_METHOD.name})


def leaves_more_open(settings: Settings) -> bool:
    """Whether more is to be chosen than the number of clusters."""
    used = settings_in_use(settings)
    return AUTO in (used.method, used.transform, used.covariance)


def _ignored_options(settings: Settings, options: Mapping[str, Any]) -> float:
    """How many typed options a proposal with these `options` would not keep."""
    method = METHODS[options["method"]]
    if named := METHODS.get(settings.method):  # any proposal can give it a number of clusters
        return leaves_more_open(settings) and method is not (
            named if named in SEARCHED else DEFAULT_METHOD
        )
    if settings.distance == "manhattan" and not method.manhattan:
        return np.inf
    known = {parameter.name for parameter in (*GENERAL, *method.parameters)} - {*method.without}
    names = {parameter.name for parameter in method_parameters(settings)} - {"method", "clusters"}
    typed = {name: settings[name] for name in names if settings[name] != DEFAULTS[name]}
    return sum(
        name not in known or options.get(name, value) != value for name, value in typed.items()
    )


def _without_noise(baseline: Baseline, fewest: int, progress: Progress) -> Baseline:
    """Keep only the rows in dense places, since scattered rows would count as one more cluster."""
    sample = baseline.sample(rows_for(baseline.inliers.x.shape[1], REFERENCE_ROWS)).inliers
    distances = nearest(sample.x, sample.x, NOISE_NEIGHBOR, progress.silent())[0][:, -1]
    dense = distances <= NOISE_FROM * np.median(distances)
    enough = np.median(distances) > 0 and distinct_rows(sample.x[dense], fewest) == fewest
    return baseline.only(sample.rows[dense]) if enough else baseline

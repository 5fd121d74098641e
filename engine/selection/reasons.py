"""Why a proposal was chosen, in up to three plain sentences."""

import numpy as np

from ..clustering.ties import FEWEST_ROWS
from ..core.messages import Text
from ..core.parameters import AUTO
from .proposals import Proposal
from .search import Finding, needs_count

LONG_FROM = 2  # a cluster's length over its width
UNEQUAL_FROM = 3  # the largest cluster's rows over the smallest's


def reasons_for(finding: Finding, proposal: Proposal, is_best: bool = True) -> tuple[Text, ...]:
    settings, reasons = finding.baseline.settings, proposal.view.reasons
    if not is_best:
        return (
            *reasons,
            Text("The rows can also be seen as {groups}.", groups=groups_in_words(proposal)),
        )
    if settings.method == AUTO:
        return (*reasons, _for_the_method(finding, proposal))
    if settings.transform == AUTO and not reasons:
        reasons = (Text("No transform was made, because none gives clearer groups."),)
    if needs_count(settings):
        return (*reasons, count_reason(finding))
    return reasons or (Text("The best fit is {groups}.", groups=groups_in_words(proposal)),)


def count_reason(finding: Finding) -> Text:
    count = finding.best.clusters
    if finding.is_one_cloud:
        return cloud_reason(finding)
    if finding.structure == "uneven":
        return Text(
            "Any groups overlap. Of the partitions that were tried, those into {count} clusters "
            "fit best and agree most with the others.",
            count=count,
        )
    return Text(
        "The rows gather in groups. Of the partitions that were tried, those into {count} clusters "
        "fit best and agree most with the others.",
        count=count,
    )


def cloud_reason(finding: Finding) -> Text:
    if len(finding.contest.rows) < FEWEST_ROWS:
        return Text(
            "There are too few rows to tell whether they form clusters: at least 10 are needed."
        )
    if finding.structure == "continuum":
        return Text(
            "No valley parts the rows: they form a continuum. Any clusters cut it into classes."
        )
    return Text(
        "No cluster structure was found: the rows form one cloud. Any clusters only cut it into "
        "convenient parts."
    )


def _for_the_method(finding: Finding, proposal: Proposal) -> Text:
    count, groups = proposal.clusters, groups_in_words(proposal)
    if len(finding.contest.rows) < FEWEST_ROWS:
        return Text("The rows are too few to choose by, so they are cut in {count}.", count=count)
    if finding.structure == "continuum":
        return Text("The rows form a continuum, which is cut into {count} classes.", count=count)
    if finding.structure == "cloud":
        return Text("The rows form one cloud, which is cut into {count} parts.", count=count)
    if proposal.method == "fcm":
        return Text(
            "Plain fuzzy c-means will do: no other shape fits better than {groups}.", groups=groups
        )
    return Text("Round clusters fit less well than {groups}.", groups=groups)


def groups_in_words(proposal: Proposal) -> Text:
    count, sizes = proposal.clusters, np.bincount(proposal.labels)
    if proposal.method == "fcm":
        return Text("{count} round groups", count=count)
    if proposal.method == "graph":
        return Text("{count} groups that follow chains of near neighbors", count=count)
    if sizes.max() >= UNEQUAL_FROM * sizes.min():
        return Text(
            "{count} groups of unequal size, from {least:.0%} to {most:.0%} of the rows",
            count=count,
            least=max(float(sizes.min() / sizes.sum()), 0.01),
            most=float(sizes.max() / sizes.sum()),
        )
    if proposal.options["covariance"] == "own":
        return Text("{count} groups that each have their own shape and spread", count=count)
    if _elongation(proposal) >= LONG_FROM:
        return Text("{count} long groups with a common shape", count=count)
    return Text("{count} groups with a common shape", count=count)


def _elongation(proposal: Proposal) -> float:
    points, labels = proposal.view.sketch.points, proposal.labels
    within = np.vstack([points[labels == k] - points[labels == k].mean(0) for k in set(labels)])
    lengths = np.linalg.svd(within, compute_uv=False)
    return float(lengths[0] / (lengths[len(lengths) // 2] + 1e-300))

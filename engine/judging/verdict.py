"""A few plain sentences on how far a result can be trusted, and what would improve it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..clustering.counting import most_groups
from ..clustering.partition import Partition
from ..core.arrays import Ints
from ..core.messages import Notice, Text, prose
from ..core.threads import one_blas_thread
from ..selection.scan import Scan
from ..selection.structure import NO_STRUCTURE, has_structure, no_structure
from . import cluster_checks, feature_checks
from .evidence import Evidence

AMBIGUOUS_BELOW = 0.6  # a row's top membership
# Kaufman and Rousseeuw's marks for the silhouette, and shares of neighbors in another cluster.
CLEAR_SILHOUETTE, CLEAR_CUT = 0.5, 0.005
FAIR_SILHOUETTE, FAIR_CUT = 0.25, 0.1

# With any of these, the clusters are doubtful however well they seem separated.
SPOILING = {
    "collapsed", "centers_coincide", "outlier_cluster", "feature_dominates", "unequal_groups",
    "not_round",
}  # fmt: skip

Grade = Literal["clear", "fair", "weak", "none"]


@dataclass(frozen=True, eq=False)
class Verdict:
    sentences: tuple[Text, ...]
    notices: tuple[Notice, ...]  # the fit's, the scan's and the verdict's own, warnings first
    outliers: Ints  # the table's rows that are set aside, or should be
    grade: Grade
    ambiguous: float  # the share of the used rows

    @property
    def text(self) -> str:
        return prose(self.sentences)


@one_blas_thread()
def judge(partition: Partition, scan: Scan | None, indices: Mapping[str, float]) -> Verdict:
    evidence, prepared = Evidence(partition), partition.prepared
    notices = [*partition.fit_notices, *(scan.notices if scan else ())]
    structured = scan.recommended > 1 if scan else has_structure(prepared, partition.settings.seed)
    outliers = cluster_checks.harmful_outliers(partition, searched=scan is not None)
    if len(evidence.sample):
        notices += _findings(evidence, outliers, structured)
    # A small group that stands apart is structure, though the test may have overlooked it.
    hidden = any(notice.code == "unequal_groups" for notice in notices)
    structured = structured or hidden or cluster_checks.has_small_group(evidence, evidence.labels)
    notices = [notice for notice in notices if notice.code != NO_STRUCTURE.code]
    if not structured:
        notices.insert(0, no_structure(len(prepared.rows)))
    notices.sort(key=lambda notice: notice.level != "warning")

    grade = _grade(evidence, indices["silhouette"]) if structured else "none"
    if grade != "none" and any(notice.code in SPOILING for notice in notices):
        grade = "weak"
    labels, top = partition.assignment.labels, partition.assignment.memberships.max(1)
    ambiguous = int(np.count_nonzero((top < AMBIGUOUS_BELOW) & (labels >= 0)))
    sentences = _sentences(partition, grade, ambiguous, notices)
    if prepared.aside is not None:
        outliers = np.union1d(outliers, prepared.aside)
    return Verdict(
        sentences, tuple(notices), prepared.rows[outliers], grade, ambiguous / len(labels)
    )


def _findings(evidence: Evidence, outliers: Ints, structured: bool) -> list[Notice]:
    partition = evidence.partition
    distortions = [
        cluster_checks.outlier_notice(partition, outliers),
        feature_checks.dominant_features(evidence),
        feature_checks.skewed_features(evidence),
    ]
    found = [*distortions, feature_checks.duplicate_features(evidence)]
    if structured:
        found.append(cluster_checks.disagreeing_restarts(partition))
    # Other settings are tried only once the distances and the memberships can be trusted.
    if not any(distortions) and all(n.code != "collapsed" for n in partition.fit_notices):
        better = cluster_checks.unequal_groups(evidence)
        if structured and not better:
            better = cluster_checks.other_shapes(evidence) or cluster_checks.unequal_sizes(
                partition
            )
        found.append(better)
    return list(filter(None, found))


def _grade(evidence: Evidence, silhouette: float) -> Grade:
    """The silhouette is unfair to long shapes and to many features; neighbors are not."""
    if np.count_nonzero(evidence.partition.sizes) < 2:
        return "weak"
    if silhouette >= CLEAR_SILHOUETTE or (cut := evidence.cut(evidence.labels)) <= CLEAR_CUT:
        return "clear"
    return "fair" if silhouette >= FAIR_SILHOUETTE or cut <= FAIR_CUT else "weak"


def _sentences(
    partition: Partition, grade: Grade, ambiguous: int, notices: list[Notice]
) -> tuple[Text, ...]:
    rows, filled = len(partition.prepared.rows), int(np.count_nonzero(partition.sizes))
    opening = {
        "clear": Text("The {rows:,} rows form {count} clear clusters.", rows=rows, count=filled),
        "fair": Text(
            "The {rows:,} rows form {count} clusters that partly overlap.", rows=rows, count=filled
        ),
        "weak": Text(
            "The {rows:,} rows were divided into {count} clusters, but these are doubtful.",
            rows=rows,
            count=filled,
        ),
        "none": Text(
            "The {rows:,} rows show no cluster structure. The {count} clusters only cut one cloud "
            "into pieces.",
            rows=rows,
            count=filled,
        ),
    }[grade]
    if grade == "none" and most_groups(rows) < 2:
        opening = Text(
            "The {rows:,} rows were divided into {count} clusters, but are too few to judge them.",
            rows=rows,
            count=filled,
        )
    sentences = [opening if filled > 1 else Text("This method found no separate clusters.")]
    if ambiguous == 1:
        sentences.append(
            Text(
                "1 row lies between clusters: its highest membership is below {limit:g}.",
                limit=AMBIGUOUS_BELOW,
            )
        )
    elif ambiguous:
        sentences.append(
            Text(
                "{count:,} rows ({share:.1%}) lie between clusters: their highest membership is "
                "below {limit:g}.",
                count=ambiguous,
                share=ambiguous / rows,
                limit=AMBIGUOUS_BELOW,
            )
        )
    elif partition.fuzzifier > 1:
        sentences.append(Text("No row lies between clusters."))
    if loose := rows - int(partition.sizes.sum()):
        sentences.append(Text("In no cluster: {count:row|rows}.", count=loose))
    if problems := sum(notice.level == "warning" for notice in notices):
        sentences.append(
            Text("The checks found {count:problem|problems}; see below.", count=problems)
        )
    else:
        sentences.append(Text("The checks found nothing wrong with the clusters."))
    return tuple(sentences)

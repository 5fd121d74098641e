"""A few plain sentences on how far a result can be trusted, and what would improve it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.structure import Structure
from ..clustering.partition import Partition
from ..core.arrays import Ints
from ..core.messages import Notice, Text, prose
from ..core.progress import Progress
from ..core.threads import one_blas_thread
from . import cluster_checks, feature_checks
from .evidence import Evidence
from .grade import Grade, Grading, grade_clusters

AMBIGUOUS_BELOW = 0.6  # a row's top membership
MOST_PAIRS = 5  # of touching clusters, to be named

# With any of these, the clusters are doubtful however well they seem separated.
SPOILING = {"collapsed", "centers_coincide", "outlier_cluster", "feature_dominates"}
# Another setting finds groups that these clusters miss.
HIDING = {"unequal_groups", "not_round"}


@dataclass(frozen=True, eq=False)
class Verdict:
    sentences: tuple[Text, ...]
    notices: tuple[Notice, ...]  # the fit's, the scan's and the verdict's own, warnings first
    outliers: Ints  # the table's rows that are set aside, or should be
    grade: Grade
    structure: Structure
    ambiguous: float  # the share of the used rows
    heading: Text | None = None  # in place of the grade's usual one

    @property
    def text(self) -> str:
        return prose(self.sentences)


@one_blas_thread()
def judge(partition: Partition, silhouette: float, searched: bool, progress: Progress) -> Verdict:
    """`searched` says that outliers have been sought, and set aside, already."""
    evidence, prepared = Evidence(partition, progress), partition.prepared
    grading = grade_clusters(evidence, silhouette)
    progress.update(0.3)
    outliers = cluster_checks.harmful_outliers(partition, searched)
    notices = list(partition.fit_notices)
    if len(evidence.sample):
        notices += _findings(evidence, outliers, grading.grade != "none")
    codes = {notice.code for notice in notices}
    if codes & HIDING or (codes & SPOILING and grading.grade != "none"):
        grading = replace(grading, grade="weak")
    if grading.grade == "none":
        notices.insert(0, _no_structure(grading))
    notices.sort(key=lambda notice: notice.level != "warning")

    labels, top = partition.assignment.labels, partition.assignment.memberships.max(1)
    ambiguous = int(np.count_nonzero((top < AMBIGUOUS_BELOW) & (labels >= 0)))
    if prepared.aside is not None:
        outliers = np.union1d(outliers, prepared.aside)
    return Verdict(
        (*_on_the_grade(partition, grading), *_on_the_rest(partition, ambiguous, notices)),
        tuple(notices),
        prepared.rows[outliers],
        grading.grade,
        grading.structure,
        ambiguous / len(labels),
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


def _no_structure(grading: Grading) -> Notice:
    if grading.too_few:
        message = Text(
            "There are too few rows to tell whether they form clusters: at least 10 are needed."
        )
    elif grading.structure == "continuum":
        message = Text(
            "No valley parts the rows, so the borders are a matter of choice. Report the clusters "
            "as classes along a gradient, not as natural groups."
        )
    else:
        message = Text(
            "No cluster structure was found: the rows form one cloud. Any clusters only cut it "
            "into convenient parts."
        )
    return Notice("no_structure", message, "warning")


def _on_the_grade(partition: Partition, grading: Grading) -> Iterator[Text]:
    count = int(np.count_nonzero(partition.sizes))
    facts = {"rows": len(partition.prepared.rows), "count": count}
    if count < 2:
        yield Text("This method found no separate clusters.")
    elif grading.too_few:
        yield Text(
            "The {rows:,} rows were divided into {count} clusters, but are too few to judge them.",
            **facts,
        )
    elif grading.grade == "clear":
        yield Text("The {rows:,} rows form {count} clear clusters.", **facts)
    elif grading.grade == "fair":
        yield Text("The {rows:,} rows form {count} clusters that partly overlap.", **facts)
        if count > 2 and 0 < len(touching := grading.valleys.touching) <= MOST_PAIRS:
            pairs = [f"{first + 1}–{second + 1}" for first, second in touching]
            yield Text("These clusters run into each other, with no valley: {pairs}.", pairs=pairs)
    elif grading.grade == "weak":
        yield Text(
            "The {rows:,} rows were divided into {count} clusters, but these are doubtful.", **facts
        )
        if grading.structure == "uneven":
            yield Text("The rows are no plain cloud, yet no valley parts them: any groups overlap.")
        elif grading.structure == "groups" and grading.valleys.strongest < 1:
            yield Text("There are groups among the rows, but no valley runs along these borders.")
    elif grading.structure == "continuum":
        yield Text(
            "The {rows:,} rows form a continuum: they change gradually, from one end to the other. "
            "The {count} clusters cut it into classes.",
            **facts,
        )
    else:
        yield Text(
            "The {rows:,} rows show no cluster structure. The {count} clusters only cut one cloud "
            "into pieces.",
            **facts,
        )


def _on_the_rest(partition: Partition, ambiguous: int, notices: list[Notice]) -> list[Text]:
    rows, sentences = len(partition.prepared.rows), []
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
    return sentences

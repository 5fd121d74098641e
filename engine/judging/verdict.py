"""A few plain sentences on how far a result can be trusted, and what would improve it."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ..analysis.structure import Structure
from ..clustering.partition import Partition
from ..core.arrays import Ints
from ..core.frozen import Frozen
from ..core.messages import Notice, Text, prose
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..core.threads import one_blas_thread
from ..selection.outliers import find_outliers
from ..selection.search import needs_count
from . import cluster_checks, feature_checks
from .evidence import Evidence
from .grade import Grade, Grading, grade_clusters
from .second_opinion import better_answer, second_opinion

AMBIGUOUS_BELOW = 0.6  # a row's top membership

# With any of these, the clusters are doubtful however well they seem separated.
SPOILING = {"collapsed", "centers_coincide", "outlier_cluster", "feature_dominates"}


class Verdict(Frozen, eq=False):
    sentences: tuple[Text, ...]
    notices: tuple[Notice, ...]  # the fit's and the verdict's own, warnings first
    outliers: Ints  # the table's rows that are set aside, or should be
    grade: Grade
    structure: Structure
    ambiguous: float  # the share of the used rows
    heading: Text | None = None  # in place of the grade's usual one

    @property
    def text(self) -> str:
        return prose(self.sentences)


@one_blas_thread()
def judge(partition: Partition, asked: Settings, silhouette: float, progress: Progress) -> Verdict:
    """`asked` are the settings before the program chose what they left open."""
    evidence, prepared = Evidence(partition, progress), partition.prepared
    grading = grade_clusters(evidence, silhouette)
    notices = [*partition.fit_notices, *_faults(evidence, asked, grading)]
    outliers, better = _improvements(evidence, asked, grading, notices)
    notices[:0] = filter(None, (better, cluster_checks.outlier_notice(partition, outliers)))
    spoiled = cluster_checks.is_shaped_by_wild_cells(partition) or _spoil(notices)
    if grading.grade == "none":  # unless something may hide the groups
        far = len(outliers) > 0 and len(find_outliers(prepared)) > 0
        spoiled = not grading.too_few and (far or _keeps_wild_cells(partition))
    if better and better.level == "warning":
        grading = replace(grading, grade="weak", structure="groups")
    elif spoiled:
        grading = replace(grading, grade="weak")
    if grading.grade == "none":
        notices.insert(0, _no_structure(grading))
    notices.sort(key=lambda notice: notice.level != "warning")

    labels, top = partition.assignment.labels, partition.assignment.memberships.max(1)
    ambiguous = int(np.count_nonzero((top < AMBIGUOUS_BELOW) & (labels >= 0)))
    if prepared.aside is not None:
        outliers = np.union1d(outliers, prepared.aside)
    return Verdict(
        (
            *_on_the_grade(partition, grading),
            *_on_the_rest(partition, grading.grade, ambiguous, notices),
        ),
        tuple(notices),
        prepared.rows[outliers],
        grading.grade,
        grading.structure,
        ambiguous / len(labels),
    )


def _spoil(notices: list[Notice]) -> bool:
    return any(notice.code in SPOILING for notice in notices)


def _faults(evidence: Evidence, asked: Settings, grading: Grading) -> Iterator[Notice]:
    """Those that can be seen without trying anything else."""
    partition, found = evidence.partition, []
    if len(evidence.sample):
        found += [
            feature_checks.dominant_features(evidence),
            feature_checks.duplicate_features(evidence),
        ]
    if grading.grade != "none":
        found += [
            cluster_checks.disagreeing_restarts(partition),
            cluster_checks.unequal_sizes(partition),
        ]
    if grading.grade == "fair":
        found.append(cluster_checks.touching_clusters(partition, asked, grading.valleys.touching))
    return filter(None, found)


def _improvements(
    evidence: Evidence, asked: Settings, grading: Grading, notices: list[Notice]
) -> tuple[Ints, Notice | None]:
    """Outliers to set aside, as positions among the used rows; or else a better answer."""
    partition, prepared = evidence.partition, evidence.partition.prepared
    captured = suspects = cluster_checks.captured_rows(partition)
    if asked.method != AUTO and not needs_count(asked):  # or else they were sought already
        suspects = np.union1d(captured, find_outliers(prepared))
    # Other answers are worth weighing only once the distances and the memberships can be trusted.
    apart = not grading.valleys.touching and grading.valleys.room > 0  # 0 across a bent border
    parted = grading.grade == "fair" and apart and not evidence.is_skewed
    settled = grading.grade == "clear" or parted or _spoil(notices) or _keeps_wild_cells(partition)
    finding = None
    if len(suspects) or not settled:
        finding = second_opinion(evidence, asked, evidence.progress.part(0.3, 1))
    if finding:  # it sees the outliers that hide behind others, and takes no long tail for any
        peeled = np.isin(prepared.table.source_rows[prepared.rows], finding.outliers)
        suspects = np.union1d(captured, np.flatnonzero(peeled))
        if not (settled or finding.outliers) and (
            better := better_answer(evidence, asked, finding)
        ):
            return suspects[:0] if better.code == "skewed" else suspects, better
    return suspects[partition.assignment.labels[suspects] >= 0], None


def _keeps_wild_cells(partition: Partition) -> bool:
    warned = {notice.code for notice in partition.prepared.notices if notice.level == "warning"}
    return partition.settings.wild == "keep" and "wild_cells" in warned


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


def _on_the_rest(
    partition: Partition, grade: Grade, ambiguous: int, notices: list[Notice]
) -> list[Text]:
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
    if any(notice.level == "warning" for notice in notices) or _keeps_wild_cells(partition):
        sentences.append(Text("See the warnings below."))
    elif grade != "weak":
        sentences.append(Text("The checks found nothing wrong with the clusters."))
    return sentences

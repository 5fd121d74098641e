"""A few plain sentences on how far a result can be trusted, and what would improve it."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from ..analysis.grade import NATURAL, Grade, Grading, grade_partition
from ..analysis.repeatability import STABLE_FROM, repeatability, resampled_rows
from ..analysis.structure import Structure
from ..clustering.model import UnusualRow
from ..clustering.partition import Partition
from ..core.arrays import Bools, Ints
from ..core.frozen import Frozen
from ..core.messages import Notice, Text, prose
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..core.threads import one_blas_thread
from ..selection.answer import Decision
from ..selection.classes import means_classes
from ..selection.search import aim_of
from .cluster_checks import disagreeing_restarts, outlier_cluster, touching_clusters, unequal_sizes
from .feature_checks import FeatureChecks
from .second_opinion import better_answer

AMBIGUOUS_BELOW = 0.6  # a row's top membership
MANY_BETWEEN = 0.15  # of the rows
PLAIN_FITS = {
    ("euclidean", "none"),
    ("mahalanobis", "none"),
}  # (distance, balance), as in resamples
MOST_NAMED = 8  # unusual rows

# With any of these warnings, the clusters are doubtful however well they seem separated.
SPOILING = {
    "collapsed", "centers_coincide", "outlier_cluster", "feature_dominates",
    "skewed", "not_round", "unequal_groups", "better_answer",
}  # fmt: skip


class Verdict(Frozen, eq=False):
    """What the user is told of a result: a heading, a few sentences, and notices."""

    sentences: tuple[Text, ...]  # what was found, and how far it can be trusted
    notices: tuple[Notice, ...]  # the fit's and the verdict's own, warnings first
    outliers: Ints  # the table's rows that are set aside, or should be
    grade: Grade
    structure: Structure
    ambiguous: float  # the share of the used rows
    heading: Text
    aim: str = "classes"
    lead: tuple[Text, ...] = ()  # what the heading says, as a sentence
    on_rows: tuple[Text, ...] = ()  # which rows need a look
    lacks_second_opinion: bool = False  # whether one might still find better clusters

    @property
    def trust(self) -> str:
        return prose(self.sentences)

    @property
    def text(self) -> str:
        return prose((*self.lead, *self.sentences, *self.on_rows))


@one_blas_thread()
def judge(
    partition: Partition,
    decision: Decision | None,
    progress: Progress,
    second_opinion: bool = False,
) -> Verdict:
    """Judge a partition. A `second_opinion` runs the automatic search, to find better clusters."""
    asked, prepared = decision.asked if decision else partition.settings, partition.prepared
    checks, grading = FeatureChecks(partition), grade_partition(partition, progress)
    aim = decision.aim if decision and decision.aim != AUTO else aim_of(asked)
    notices = [*partition.fit_notices, *_faults(checks, asked, grading, aim)]
    needs_opinion = _needs_second_opinion(checks, asked, grading) and not _are_spoiling(notices)
    if better := needs_opinion and second_opinion and better_answer(partition, asked, progress):
        notices.insert(0, better)
    grade, spoiled = (decision and decision.grade) or grading.grade, _are_spoiling(notices)
    if spoiled and (grade != "none" or better or prepared.extreme.any()):
        grade = "weak"  # groups that another method finds, or that outliers may hide
    if aim == AUTO:
        as_classes = partition.method.makes_classes and not (grade in NATURAL or spoiled)
        aim = "classes" if as_classes else "groups"
    if aim == "classes" and not spoiled:
        heading, *sentences = _on_classes(partition, grading, progress.silent())
    else:
        heading, *sentences = _on_groups(partition, grading, grade, spoiled)
    lead = [sentences.pop(0)] if aim == "groups" and grade in NATURAL else []

    if grade == "none" and (aim == "groups" or asked.method != AUTO) and aim_of(asked) != "classes":
        message = Text("Report these clusters as classes, not as natural groups.")
        notices.append(Notice("no_structure", message))

    labels, top = partition.assignment.labels, partition.assignment.memberships.max(1)
    between = (top < AMBIGUOUS_BELOW) & (labels >= 0)
    aside = () if prepared.aside is None else prepared.aside
    return Verdict(
        sentences=tuple(sentences),
        notices=tuple(sorted(notices, key=lambda notice: notice.level != "warning")),
        outliers=prepared.rows[prepared.extreme | np.isin(np.arange(len(labels)), aside)],
        grade=grade,
        structure=(decision and decision.structure) or grading.structure,
        ambiguous=float(between.mean()),
        heading=heading,
        aim=aim,
        lead=tuple(lead),
        on_rows=tuple(_on_rows(partition, between, aim)),
        lacks_second_opinion=needs_opinion and not second_opinion,
    )


def _are_spoiling(notices: list[Notice]) -> bool:
    return any(notice.code in SPOILING and notice.level == "warning" for notice in notices)


def _faults(checks: FeatureChecks, asked: Settings, grading: Grading, aim: str) -> Iterator[Notice]:
    """The faults that can be seen without another fit."""
    partition = checks.partition
    found = [outlier_cluster(partition), *checks.notices()]
    if aim != "classes" and grading.structure == "groups":
        found += [disagreeing_restarts(partition), unequal_sizes(partition)]
    if aim != "classes" and grading.is_natural:
        found.append(touching_clusters(partition, asked, grading.valleys.touching))
    return filter(None, found)


def _needs_second_opinion(checks: FeatureChecks, asked: Settings, grading: Grading) -> bool:
    """A named method does, unless straight valleys part all its clusters and no tail pulls them."""
    if asked.method == AUTO or aim_of(asked) == "classes" or grading.grade == "clear":
        return False
    straight = not grading.valleys.touching and grading.valleys.separation > 0
    return not (grading.is_natural and straight) or checks.is_skewed


def _on_classes(partition: Partition, grading: Grading, progress: Progress) -> Iterator[Text]:
    """The heading and then the sentences, for clusters that are meant as useful classes."""
    yield Text("Useful classes")
    yield Text(
        "The {rows:,} rows were divided into {count} clusters: classes of similar rows, to be "
        "compared and treated separately.",
        rows=len(partition.prepared.rows),
        count=int(np.count_nonzero(partition.sizes)),
    )
    settings = partition.settings_in_use
    if partition.method.makes_classes and (settings.distance, settings.balance) in PLAIN_FITS:
        overlaps = repeatability(partition, resampled_rows(partition.prepared), progress)
        overlaps = np.floor(100 * overlaps) / 100
        if overlaps.min() >= STABLE_FROM:
            yield Text(
                "They repeat well: when the rows are drawn again, each comes back with an "
                "overlap of {least:.0%} or more.",
                least=float(overlaps.min()),
            )
        else:
            yield Text(
                "They repeat in part: when the rows are drawn again, they come back with "
                "overlaps of {least:.0%} to {most:.0%}, so take their borders as approximate.",
                least=float(overlaps.min()),
                most=float(overlaps.max()),
            )
    if grading.too_few and not means_classes(partition.settings):
        yield Text("There are too few rows to tell whether they form natural groups.")


def _on_groups(
    partition: Partition, grading: Grading, grade: Grade, spoiled: bool
) -> Iterator[Text]:
    """The heading and then the sentences, for clusters that are meant as natural groups."""
    count = int(np.count_nonzero(partition.sizes))
    facts = {"rows": len(partition.prepared.rows), "count": count}
    if count < 2:
        yield Text("No separate clusters")
        yield Text("This method found no separate clusters.")
    elif grade == "clear":
        yield Text("Clear clusters")
        yield Text("The {rows:,} rows form {count} clear clusters.", **facts)
        yield Text("The rows thin out between all the clusters, as they do between natural groups.")
    elif grade == "fair":
        yield Text("Overlapping clusters")
        yield Text("The {rows:,} rows form {count} clusters that partly overlap.", **facts)
        yield Text("The rows thin out between clusters, but some borders are gradual.")
    elif grading.too_few and not spoiled:
        yield Text("Too few rows to tell")
        yield Text(
            "The {rows:,} rows were divided into {count} clusters, but are too few to tell whether "
            "these are natural groups.",
            **facts,
        )
    elif grade == "weak":
        yield Text("Weak clusters")
        yield Text(
            "The {rows:,} rows were divided into {count} clusters, but these are doubtful.", **facts
        )
        if grading.valleys.strongest < 1:
            yield Text("The rows do not thin out between them.")
        elif grading.is_natural and not spoiled:
            yield Text("The rows thin out between them too little to rely on.")
    elif grading.structure == "continuum":
        yield Text("A continuum")
        yield Text(
            "The {rows:,} rows form a continuum: they change gradually, from one end to the other. "
            "The {count} clusters cut it into classes.",
            **facts,
        )
    else:
        yield Text("No cluster structure")
        yield Text(
            "The {rows:,} rows show no cluster structure. The {count} clusters only cut one cloud "
            "into pieces.",
            **facts,
        )


def on_borders(aim: str, share: float) -> Iterator[Text]:
    """What it means that this share of the rows lies between clusters."""
    if aim == "classes" and share > MANY_BETWEEN:
        yield Text(
            "That is usual for classes, which blend into each other. Each such row is in the one "
            "that it resembles most."
        )


def _first_of_each_site(rows: Iterable[UnusualRow]) -> Iterator[UnusualRow]:
    """Keep one row of each site or region, which may be unusual in every year."""
    seen = set[str]()
    for row in rows:
        site = row.table.identifier.text(row.row) if row.table.identifier else ""
        if not site or site not in seen:
            seen.add(site)
            yield row


def _on_rows(partition: Partition, between: Bools, aim: str) -> Iterator[Text]:
    """The sentences on rows that are unusual, `between` clusters, or in none."""
    rows = len(between)
    ambiguous = int(np.count_nonzero(between & ~partition.unusual[partition.prepared.rows]))
    if unusual := partition.unusual_rows:
        names = [row.text for row in islice(_first_of_each_site(unusual), MOST_NAMED)]
        if more := len(unusual) - len(names):
            names.append(Text("{count:,} more", count=more))
        yield Text("Unusual, and worth a look: {names:all}.", names=names)
    if ambiguous == 1:
        yield Text(
            "1 row lies between clusters: its highest membership is below {limit:g}.",
            limit=AMBIGUOUS_BELOW,
        )
    elif ambiguous:
        yield Text(
            "{count:,} rows ({share:.1%}) lie between clusters: their highest membership is "
            "below {limit:g}.",
            count=ambiguous,
            share=ambiguous / rows,
            limit=AMBIGUOUS_BELOW,
        )
    elif partition.fuzzifier > 1 and not between.any():
        yield Text("No row lies between clusters.")
    yield from on_borders(aim, ambiguous / rows)
    if loose := rows - int(partition.sizes.sum()):
        yield Text("In no cluster: {count:row|rows}.", count=loose)

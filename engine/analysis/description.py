"""What sets each cluster apart, in words and original units."""

from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..clustering.partition import Partition
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Text
from ..core.statistics import standardize_rows
from ..core.threads import one_blas_thread
from ..preparation.steps.transform import Transform
from .categories import CrossTable, Leaning, leanings
from .differences import other_measurements
from .profile import ProfileRow, category_lines, measured_lines
from .sampling import core_sample, rows_for
from .summary import CountedRows, Summary, members, ratio, summarize

MOST_TRAITS = 4
MOST_FACTS = 3
TYPICAL_ROWS = 3
NOTABLE = 0.4  # a member is above (or below) another row 7 times in 10
NARROW = 0.25  # a cluster's variance of ranks beside the table's, for a "medium" feature
SEPARATING = 0.1  # the least η² of a feature that is worth naming
MOST_ROWS = 2 / 3  # a cluster with this share is compared with the other rows
SAMPLE_ROWS = 10_000

Level = Literal["very high", "high", "medium", "low", "very low"]


class Trait(Frozen):
    """A feature that marks a cluster."""

    feature: int  # in `pipeline.features`
    line: ProfileRow
    cluster: int
    level: Level
    contrast: float  # from −1, where all members are below all other rows, to 1
    rest: float | None = None  # the other rows' typical value, if the cluster holds most rows

    @property
    def name(self) -> str:
        return self.line.column.name

    @property
    def value(self) -> float:
        return float(self.line.values[self.cluster])

    @property
    def fact(self) -> Text:
        """Such as "Cl 820 mg/L, against 95 overall"."""
        line, unit = self.line, self.line.column.unit
        value = written = line.written(line.cells[self.cluster])
        if unit and not line.is_share and value[-1:].isdigit():
            value += unit if unit == "%" else f" {unit}"
        facts = {"name": self.name, "value": value}
        percent = "%" if unit == "%" and not line.is_share else ""
        if self.rest is not None:
            rest = line.written(self.rest) + percent
            return Text("{name} {value}, against {rest} in the others", rest=rest, **facts)
        if self.level == "medium" and line.written(line.cells[-1]) == written:
            return Text("{name} {value}, the same as overall", **facts)
        overall = line.written(line.cells[-1]) + percent
        return Text("{name} {value}, against {overall} overall", overall=overall, **facts)


class Wording(Frozen):
    """What a field of work says of a cluster, in place of its traits."""

    name: Text
    facts: tuple[Text, ...] = ()  # none where the traits still hold


class Portrait(Frozen):
    """One cluster."""

    size: int
    share: float  # of the used rows
    mean_membership: float  # of its own rows
    traits: tuple[Trait, ...]  # the most telling first
    leanings: tuple[Leaning, ...]
    typical: tuple[int, ...]  # the table's rows, the most typical first
    typical_names: tuple[str | Text, ...]
    wording: Wording | None = None

    @property
    def facts(self) -> tuple[Text, ...]:
        """What marks it, in numbers. Never empty."""
        if self.wording and self.wording.facts and self.size:
            return self.wording.facts
        facts = [trait.fact for trait in self.traits[:MOST_FACTS]]
        facts += [leaning.fact for leaning in self.leanings[: 1 if facts else MOST_FACTS]]
        return tuple(facts) or (Text("no feature stands out") if self.size else Text("no rows"),)


class Description(Frozen, eq=False):
    clusters: tuple[Portrait, ...]
    profile: tuple[ProfileRow, ...]  # from the column that separates the clusters best
    separation: Floats  # for each feature, the share of its variance that lies between clusters
    sampled: bool  # whether `separation` and the choice of traits rest on a sample

    @property
    def ranking(self) -> Ints:
        """The features, from the one that separates the clusters best."""
        return np.argsort(-np.nan_to_num(self.separation), kind="stable")

    def line(self, name: str) -> ProfileRow:
        """Of a measured column, clustered or not."""
        return next(line for line in self.profile if line.column.name == name)

    def worded(self, wordings: Sequence[Wording]) -> "Description":
        """With a wording for each cluster, if there are any."""
        pairs = zip_longest(self.clusters, wordings)
        return replace(self, clusters=tuple(replace(one, wording=own) for one, own in pairs))

    @property
    def suggested_names(self) -> list[str]:
        """From two traits, or as many as tell the clusters apart. Empty where none stands out."""

        def name(portrait: Portrait, count: int) -> str:
            if portrait.wording:
                return str(portrait.wording.name)
            if not portrait.traits:
                return next((one.title for one in portrait.leanings), "")
            words = str(_in_words(portrait.traits[:count]))
            users_own = words.startswith(tuple(trait.name for trait in portrait.traits))
            return words if users_own else words[0].upper() + words[1:]

        choices = [[name(one, n) for one in self.clusters] for n in range(2, MOST_TRAITS + 1)]
        return [
            next((names[k] for names in choices if names.count(names[k]) == 1), "")
            for k in range(len(self.clusters))
        ]


def _in_words(traits: Sequence[Trait]) -> Text:
    """Such as "high Cl and Na, low pH"."""
    phrases = [
        _phrase(level, joined_with_and([trait.name for trait in traits if trait.level == level]))
        for level in dict.fromkeys(trait.level for trait in traits)
    ]
    return reduce(lambda a, b: Text("{first}, {then}", first=a, then=b), phrases)


def _phrase(level: Level, names: str | Text) -> Text:
    return {
        "very high": Text("very high {names}", names=names),
        "very low": Text("very low {names}", names=names),
        "high": Text("high {names}", names=names),
        "medium": Text("medium {names}", names=names),
        "low": Text("low {names}", names=names),
    }[level]


def joined_with_and(names: list[str]) -> str | Text:
    """Such as "Cl, Na and K"."""
    if len(names) == 1:
        return names[0]
    return Text("{first:all} and {last}", first=names[:-1], last=names[-1])


@one_blas_thread()
def describe(
    partition: Partition,
    counted: CountedRows,
    summary: Summary,
    categories: tuple[CrossTable, ...],
) -> Description:
    """`summary` is that of the features."""
    prepared, labels = partition.prepared, partition.assignment.labels
    features, others = prepared.columns, other_measurements(partition)
    groups = members(labels, partition.clusters)
    sample, sampled = _sample(partition, groups)
    belongs = (labels[sample, None] == np.arange(len(groups))).astype(float)
    values, other_values = (
        np.reshape([counted.values(c, prepared.rows[sample]) for c in columns], (-1, len(sample)))
        for columns in (features, others)
    )
    ranked = compared = values
    if partition.settings.scale == "row":  # high and low are then within a row
        ranked = compared = prepared.subset(sample).originals().T.copy()
        standardize_rows(ranked)
    elif transform := prepared.pipeline.step(Transform):
        compared = transform.logarithms(values.copy())
    contrast, narrowness = _rank_contrasts(ranked, belongs)
    separation = _separation(compared, belongs)

    lines = [*measured_lines(counted, features, summary, values, separation)]
    of_others = summarize(counted, others), other_values, _separation(other_values, belongs)
    lines += measured_lines(counted, others, *of_others)
    for table in categories:
        lines += category_lines(table, table.column.name in prepared.pipeline.categories)

    complete = np.ones(len(partition.table), bool)
    for rows, _ in prepared.filled.values():
        complete[rows] = False
    unusual, portraits = partition.unusual[prepared.rows], []
    for k, group in enumerate(groups):
        telling = _telling(contrast[:, k], narrowness[:, k], separation) if len(group) else []
        own, usual = partition.assignment.memberships[group, k], group[~unusual[group]]
        typical = _typical(partition, k, usual, complete[prepared.rows[usual]])
        portraits.append(
            Portrait(
                size=len(group),
                share=len(group) / len(labels),
                mean_membership=float(own.mean()) if len(own) else np.nan,
                traits=tuple(
                    Trait(j, lines[j], k, level, contrast[j, k], _rest(counted, lines[j], k))
                    for j, level in telling
                ),
                leanings=leanings(categories, k),
                typical=typical,
                typical_names=tuple(partition.table.distinct_name(row) for row in typical),
            )
        )
    clusters = tuple(_told_apart(one, portraits) for one in portraits)
    profile = tuple(sorted(lines, key=lambda line: -line.separation))
    return Description(clusters, profile, separation, sampled)


def _sample(partition: Partition, groups: list[Ints]) -> tuple[Ints, bool]:
    """Positions of rows that have a cluster and shaped it, and whether they are only some."""
    prepared, labels = partition.prepared, partition.assignment.labels
    sample = core_sample(prepared, rows_for(len(partition.features) or 1, SAMPLE_ROWS))
    sampled = len(sample) < len(labels) - (0 if prepared.aside is None else len(prepared.aside))
    if sampled:  # a small cluster must not go unseen
        seen = np.bincount(labels[sample] + 1, minlength=len(groups) + 1)[1:]
        scarce = [group[:10] for group, count in zip(groups, seen, strict=True) if count < 10]
        sample = np.unique(np.concatenate([sample, *scarce]))
    return sample[labels[sample] >= 0], sampled


def _rest(counted: CountedRows, line: ProfileRow, cluster: int) -> float | None:
    """The other rows' typical value, where all rows' would only repeat the cluster's own."""
    placement = counted.placement
    if line.limits or placement.sizes[cluster] < MOST_ROWS * len(placement.prepared.rows):
        return None
    rows, labels = map(counted.of_rows, (placement.prepared.rows, placement.assignment.labels))
    values = counted.values(line.column, rows[labels != cluster])
    if not len(values := values[np.isfinite(values)]):
        return None
    return float(values.mean() if line.averaged else np.median(values))


def _told_apart(portrait: Portrait, portraits: list[Portrait]) -> Portrait:
    """Where clusters would get the same words, the one that goes furthest is "very" high or low."""

    def values(one: Portrait) -> dict[tuple[int, Level], float]:
        return {(trait.feature, trait.level): trait.value for trait in one.traits}

    own = values(portrait).keys()
    twins = [v for one in portraits if one is not portrait and (v := values(one)).keys() == own]

    def graded(trait: Trait) -> Trait:
        others = [twin[trait.feature, trait.level] for twin in twins]
        if others and trait.level == "high" and trait.value > max(others):
            return replace(trait, level="very high")
        if others and trait.level == "low" and trait.value < min(others):
            return replace(trait, level="very low")
        return trait

    return replace(portrait, traits=tuple(map(graded, portrait.traits)))


def _moments(lines: Floats, belongs: Floats) -> tuple[Floats, Floats, Floats]:
    """Count, mean (less the overall mean) and variance, as features × clusters."""
    known = np.isfinite(lines)
    mean = ratio(np.nansum(lines, axis=1), known.sum(1))
    centered = np.where(known, lines - mean[:, None], 0)
    counts = known @ belongs
    means = ratio(centered @ belongs, counts)
    return counts, means, ratio(np.square(centered) @ belongs, counts) - np.square(means)


def _rank_contrasts(lines: Floats, belongs: Floats) -> tuple[Floats, Floats]:
    """Cliff's delta of each cluster against the other rows, and how narrow its ranks are."""
    ranks = np.full(lines.shape, np.nan)
    for line, ranked in zip(lines, ranks, strict=True):
        known = np.isfinite(line)
        _, places, ties = np.unique(line[known], return_inverse=True, return_counts=True)
        ranked[known] = (ties.cumsum() - ties / 2)[places]
    counts, means, variances = _moments(ranks, belongs)
    total = counts.sum(1, keepdims=True)
    contrast = np.nan_to_num(ratio(2 * means, total - counts))
    return contrast, ratio(variances, np.square(total) / 12)


def _separation(lines: Floats, belongs: Floats) -> Floats:
    """η² of each line."""
    counts, means, variances = _moments(lines, belongs)
    between = np.nansum(counts * np.square(means), axis=1)
    return np.clip(ratio(between, between + np.nansum(counts * variances, axis=1)), 0, 1)


def _telling(contrast: Floats, narrowness: Floats, separation: Floats) -> list[tuple[int, Level]]:
    separation = np.nan_to_num(separation)
    strength = np.abs(contrast)
    strongest = np.lexsort((-separation, -strength.round(2)))[:MOST_TRAITS]
    least = max(NOTABLE, 0.6 * float(strength.max(initial=0)))
    notable = strongest[strength[strongest] >= least].tolist()
    telling: list[tuple[int, Level]] = [(j, "high" if contrast[j] > 0 else "low") for j in notable]
    middling = np.flatnonzero((narrowness < NARROW) & (strength < NOTABLE) & (separation > 0.5))
    if len(telling) < 2:
        telling += [(j, "medium") for j in middling[np.argsort(narrowness[middling])][:2].tolist()]
    if not telling and separation.max(initial=0) >= SEPARATING:
        return [(int(separation.argmax()), "medium")]
    return telling


def _typical(partition: Partition, cluster: int, group: Ints, complete: Bools) -> tuple[int, ...]:
    """The table's rows that are nearest to the center."""
    if complete.sum() >= TYPICAL_ROWS:  # a filled gap makes a row look more typical than it is
        group = group[complete]
    lines = zip(partition.prepared.x.T, partition.model.prepared_centers[cluster], strict=True)
    remoteness = sum((np.square(line[group] - v) for line, v in lines), np.zeros(len(group)))
    if len(group) > TYPICAL_ROWS:
        near = remoteness <= np.partition(remoteness, TYPICAL_ROWS)[TYPICAL_ROWS]
        group, remoteness = group[near], remoteness[near]
    best = group[np.argsort(remoteness, kind="stable")[:TYPICAL_ROWS]]
    return tuple(partition.prepared.rows[best].tolist())

"""What sets each cluster apart, in words and original units."""

from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..clustering.batch import one_hot
from ..clustering.partition import Partition
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Text
from ..core.statistics import standardize_rows
from ..core.threads import one_blas_thread
from ..preparation.steps.transform import Transform
from .categories import CrossTable, frequent_values
from .differences import other_measurements
from .profile import ProfileRow, category_rows, measured_rows
from .sampling import inlier_sample, rows_for
from .summary import CountedRows, Summary, centered_ranks, cluster_sizes, members, ratio, summarize

MOST_TRAITS = 4
MOST_FACTS = 3
TYPICAL_ROWS = 3
NOTABLE = 0.4  # Cliff's delta at which a member is above (or below) another row 7 times in 10
NEAR_STRONGEST = 0.6  # a further trait has this share of the strongest one's delta
NARROW = 0.25  # a "medium" feature has at most this share of the table's variance of ranks,
MEDIUM_SEPARATION = 0.5  # and at least this η²
LEAST_SEPARATION = 0.1  # the η² of any feature that is worth naming
MAJORITY = 2 / 3  # a cluster with this share is compared with the other rows, not with all
SAMPLE_ROWS = 10_000
FEWEST_SAMPLED = 10  # of each cluster

Level = Literal["very high", "high", "medium", "low", "very low"]


class Trait(Frozen):
    """A feature in which a cluster is high, low, or narrowly in the middle."""

    feature: int  # in `pipeline.features`
    row: ProfileRow
    cluster: int
    level: Level
    contrast: float  # Cliff's delta: from −1, where all members are below all other rows, to 1
    rest: float | None = None  # the other rows' typical value, if the cluster holds most rows

    @property
    def name(self) -> str:
        return self.row.column.name

    @property
    def value(self) -> float:
        return float(self.row.values[self.cluster])

    @property
    def is_between(self) -> bool:
        return bool((self.row.values < self.value).any() and (self.row.values > self.value).any())

    @property
    def fact(self) -> Text:
        """The trait in numbers, such as "Cl 820 mg/L, against 95 overall"."""
        row, unit = self.row, "" if self.row.is_share else self.row.column.unit
        value = row.written(row.cells[self.cluster])
        if unit and value[-1:].isdigit():
            value += unit if unit == "%" else f" {unit}"
        facts, percent = {"name": self.name, "value": value}, "%" if unit == "%" else ""
        if self.level == "medium":
            return Text("{name} {value}, between the other clusters", **facts)
        if self.rest is not None:
            rest = row.written(self.rest) + percent
            return Text("{name} {value}, against {rest} in the others", rest=rest, **facts)
        overall = row.written(row.cells[-1]) + percent
        return Text("{name} {value}, against {overall} overall", overall=overall, **facts)


class Wording(Frozen):
    """What a field of work says of a cluster, in place of its traits."""

    name: Text
    facts: tuple[Text, ...] = ()  # none where the traits still hold


class ClusterDescription(Frozen):
    """One cluster's size, traits and typical rows."""

    size: int
    share: float  # of the used rows
    mean_membership: float  # of its own rows
    traits: tuple[Trait, ...]  # the strongest first
    frequent: tuple[tuple[str, Text], ...]  # values of categories, see `frequent_values`
    typical: tuple[int, ...]  # the table's rows, the most typical first
    wording: Wording | None = None

    @property
    def stated_traits(self) -> list[Trait]:
        """The traits that set it apart: the high and low ones, or else those of a middle place."""
        extreme = [trait for trait in self.traits if trait.level != "medium"]
        between = [t for t in self.traits if t.is_between]
        return (extreme or between)[:MOST_FACTS]

    @property
    def facts(self) -> tuple[Text, ...]:
        """What sets it apart, in numbers. Never empty."""
        if self.wording and self.wording.facts and self.size:
            return self.wording.facts
        facts = [trait.fact for trait in self.stated_traits]
        facts += [phrase for _, phrase in self.frequent[: 1 if facts else MOST_FACTS]]
        return tuple(facts) or (Text("no feature stands out") if self.size else Text("no rows"),)


class Description(Frozen, eq=False):
    """All clusters' descriptions, and the profile that they come from."""

    clusters: tuple[ClusterDescription, ...]
    profile: tuple[ProfileRow, ...]  # from the column that separates the clusters best
    separation: Floats  # for each feature, the share of its variance that lies between clusters
    sampled: bool  # whether `separation` and the choice of traits rest on a sample

    @property
    def ranking(self) -> Ints:
        """The features, from the one that separates the clusters best."""
        return np.argsort(-np.nan_to_num(self.separation), kind="stable")

    @property
    def suggested_names(self) -> list[str]:
        """Name each cluster by two traits, or by as many as make the name unique. Or else ""."""
        choices = [[_name(c, count) for c in self.clusters] for count in range(2, MOST_TRAITS + 1)]
        return [
            next((names[k] for names in choices if names.count(names[k]) == 1), "")
            for k in range(len(self.clusters))
        ]


def _name(cluster: ClusterDescription, count: int) -> str:
    """A name from the first `count` traits, such as "High Cl and Na, low pH"."""
    if cluster.wording:
        return str(cluster.wording.name)
    if not (traits := cluster.traits[:count]):
        return next((title for title, _ in cluster.frequent), "")
    phrases = [
        _phrase(level, joined_with_and([trait.name for trait in traits if trait.level == level]))
        for level in dict.fromkeys(trait.level for trait in traits)
    ]
    words = str(reduce(lambda a, b: Text("{first}, {then}", first=a, then=b), phrases))
    starts_with_column = words.startswith(tuple(trait.name for trait in cluster.traits))
    return words if starts_with_column else words[0].upper() + words[1:]


def _phrase(level: Level, names: str | Text) -> Text:
    return {
        "very high": Text("very high {names}", names=names),
        "very low": Text("very low {names}", names=names),
        "high": Text("high {names}", names=names),
        "medium": Text("medium {names}", names=names),
        "low": Text("low {names}", names=names),
    }[level]


def joined_with_and(names: list[str]) -> str | Text:
    """List names in a phrase, such as "Cl, Na and K"."""
    if len(names) == 1:
        return names[0]
    return Text("{first:all} and {last}", first=names[:-1], last=names[-1])


@one_blas_thread()
def describe(
    partition: Partition,
    counted: CountedRows,
    summary: Summary,
    categories: tuple[CrossTable, ...],
    wordings: Sequence[Wording],
) -> Description:
    """Describe the clusters. `summary` is the features', and `wordings` are one each, or none."""
    prepared, labels = partition.prepared, partition.assignment.labels
    features, others = prepared.columns, other_measurements(partition)
    groups = members(labels, partition.clusters)
    sample, sampled = _sample(partition, groups)
    belongs = one_hot(labels[sample], len(groups)).T
    ranked = compared = values = counted.by_feature(features, prepared.rows[sample])
    if partition.settings.scale == "row":  # high and low are then within a row
        ranked = compared = prepared.subset(sample).originals().T.copy()
        standardize_rows(ranked)
    elif transform := prepared.pipeline.step(Transform):
        compared = transform.logarithms(values.copy())
    contrast, narrowness = _rank_contrasts(ranked, belongs)
    separation = _eta_squared(compared, belongs)

    profile = [*measured_rows(counted, features, summary, values, separation)]
    other_values = counted.by_feature(others, prepared.rows[sample])
    of_others = summarize(counted, others), other_values, _eta_squared(other_values, belongs)
    profile += measured_rows(counted, others, *of_others)
    for table in categories:
        profile += category_rows(table, table.column.name in prepared.pipeline.categories)

    filled = np.zeros(len(partition.table), bool)
    for rows, _ in prepared.filled.values():
        filled[rows] = True
    clusters = []
    for k, (group, wording) in enumerate(zip_longest(groups, wordings)):
        levels = _levels(contrast[:, k], narrowness[:, k], separation) if len(group) else []
        memberships = partition.assignment.memberships[group, k]
        cluster = ClusterDescription(
            size=len(group),
            share=len(group) / len(labels),
            mean_membership=float(memberships.mean()) if len(group) else np.nan,
            traits=tuple(
                Trait(j, profile[j], k, level, contrast[j, k], _rest(counted, profile[j], k))
                for j, level in levels
            ),
            frequent=tuple(frequent_values(categories, k)),
            typical=_typical_rows(partition, k, group, filled),
            wording=wording,
        )
        clusters.append(cluster)
    profile.sort(key=lambda row: -row.separation)
    graded = tuple(_with_very(cluster, clusters) for cluster in clusters)
    return Description(graded, tuple(profile), separation, sampled)


def _sample(partition: Partition, groups: list[Ints]) -> tuple[Ints, bool]:
    """Positions of rows that have a cluster and shaped it, and whether they are only a sample."""
    prepared, labels = partition.prepared, partition.assignment.labels
    sample = inlier_sample(prepared, rows_for(len(partition.features) or 1, SAMPLE_ROWS))
    sampled = len(sample) < len(labels) - (0 if prepared.aside is None else len(prepared.aside))
    if sampled:  # a small cluster must not go unseen
        scarce = np.flatnonzero(cluster_sizes(labels[sample], len(groups)) < FEWEST_SAMPLED)
        sample = np.unique(np.concatenate([sample, *(groups[k][:FEWEST_SAMPLED] for k in scarce)]))
    return sample[labels[sample] >= 0], sampled


def _rest(counted: CountedRows, row: ProfileRow, cluster: int) -> float | None:
    """The other rows' typical value, for a cluster so large that it sets the overall one."""
    placement = counted.placement
    if row.limits or placement.sizes[cluster] < MAJORITY * len(placement.prepared.rows):
        return None
    values = counted.values(row.column, counted.rows[counted.labels != cluster])
    if not len(values := values[np.isfinite(values)]):
        return None
    return float(values.mean() if row.averaged else np.median(values))


def _with_very(cluster: ClusterDescription, every: list[ClusterDescription]) -> ClusterDescription:
    """Where clusters have the same traits, make the one that goes furthest "very" high or low."""

    def kinds(traits: Sequence[Trait]) -> set[tuple[int, Level]]:
        return {(trait.feature, trait.level) for trait in traits}

    def graded(trait: Trait) -> Trait:
        others = [t.value for twin in twins for t in twin.traits if t.feature == trait.feature]
        if others and trait.level == "high" and trait.value > max(others):
            return replace(trait, level="very high")
        if others and trait.level == "low" and trait.value < min(others):
            return replace(trait, level="very low")
        return trait

    twins = [c for c in every if c is not cluster and kinds(c.traits) == kinds(cluster.traits)]
    return replace(cluster, traits=tuple(map(graded, cluster.traits)))


def _moments(by_feature: Floats, belongs: Floats) -> tuple[Floats, Floats, Floats]:
    """Count, mean (less the overall mean) and variance, as features × clusters."""
    known = np.isfinite(by_feature)
    mean = ratio(np.nansum(by_feature, axis=1), known.sum(1))
    centered = np.where(known, by_feature - mean[:, None], 0)
    counts = known @ belongs
    means = ratio(centered @ belongs, counts)
    return counts, means, ratio(np.square(centered) @ belongs, counts) - np.square(means)


def _rank_contrasts(by_feature: Floats, belongs: Floats) -> tuple[Floats, Floats]:
    """Each cluster's Cliff's delta against the other rows, and its relative variance of ranks."""
    ranks = np.full(by_feature.shape, np.nan)
    for j, known in enumerate(np.isfinite(by_feature)):
        ranks[j, known] = centered_ranks(by_feature[j, known])
    counts, means, variances = _moments(ranks, belongs)
    total = counts.sum(1, keepdims=True)
    contrast = np.nan_to_num(ratio(2 * means, total - counts))
    return contrast, ratio(variances, np.square(total) / 12)


def _eta_squared(by_feature: Floats, belongs: Floats) -> Floats:
    counts, means, variances = _moments(by_feature, belongs)
    between = np.nansum(counts * np.square(means), axis=1)
    return np.clip(ratio(between, between + np.nansum(counts * variances, axis=1)), 0, 1)


def _levels(contrast: Floats, narrowness: Floats, separation: Floats) -> list[tuple[int, Level]]:
    """Choose the features that describe one cluster, each with its level."""
    separation, strength = np.nan_to_num(separation), np.abs(contrast)
    strongest = np.lexsort((-separation, -strength.round(2)))[:MOST_TRAITS]
    least = max(NOTABLE, NEAR_STRONGEST * float(strength.max(initial=0)))
    notable = strongest[strength[strongest] >= least].tolist()
    levels: list[tuple[int, Level]] = [(j, "high" if contrast[j] > 0 else "low") for j in notable]
    if len(levels) < 2:
        medium = (narrowness < NARROW) & (strength < NOTABLE) & (separation > MEDIUM_SEPARATION)
        narrowest = sorted(np.flatnonzero(medium).tolist(), key=lambda j: narrowness[j])
        levels += [(j, "medium") for j in narrowest[:2]]
    if not levels and separation.max(initial=0) >= LEAST_SEPARATION:
        return [(int(separation.argmax()), "medium")]
    return levels


def _typical_rows(partition: Partition, k: int, group: Ints, filled: Bools) -> tuple[int, ...]:
    """The table's rows of cluster `k` that are nearest to its center, and not unusual."""
    prepared, center = partition.prepared, partition.model.prepared_centers[k]
    group = group[~partition.unusual[prepared.rows[group]]]
    if len(complete := group[~filled[prepared.rows[group]]]) >= TYPICAL_ROWS:
        group = complete  # a filled gap makes a row look more typical than it is
    distances = np.zeros(len(group))
    for values, middle in zip(prepared.x.T, center, strict=True):
        distances += np.square(values[group] - middle)
    nearest = group[np.argsort(distances, kind="stable")[:TYPICAL_ROWS]]
    return tuple(prepared.rows[nearest].tolist())

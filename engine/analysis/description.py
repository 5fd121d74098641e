"""What sets each cluster apart, in words and original units."""

from functools import reduce
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..clustering.partition import Partition
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Text
from ..core.statistics import median, standardize_rows
from ..core.threads import one_blas_thread
from ..preparation.steps.censoring import resolve_censored
from ..preparation.steps.transform import Transform
from ..table.table import Column
from .categories import CrossTable, Leaning, leanings
from .sampling import core_sample, rows_for
from .summary import members, ratio

MOST_TRAITS = 4
TYPICAL_ROWS = 3
NOTABLE = 0.4  # a member is above (or below) another row 7 times in 10
NARROW = 0.25  # a cluster's variance of ranks beside the table's, for a "medium" feature
SAMPLE_ROWS = 10_000

Level = Literal["very high", "high", "medium", "low", "very low"]


class Trait(Frozen):
    feature: int  # in `pipeline.features`
    name: str
    unit: str
    level: Level
    median: float  # of the cluster's measured values
    overall: float  # the median of all rows
    contrast: float  # from −1, where all members are below all other rows, to 1


class Portrait(Frozen):
    """One cluster."""

    size: int
    share: float  # of the used rows
    mean_membership: float  # of its own rows
    traits: tuple[Trait, ...]  # the most telling first
    leanings: tuple[Leaning, ...]
    typical: tuple[int, ...]  # the table's rows, the most typical first
    typical_names: tuple[str | Text, ...]

    @property
    def words(self) -> Text:
        """Such as "high Cl and Na, low pH; Land use mostly rural (82% against 40%)"."""
        if not (self.traits or self.leanings):
            return Text("no feature stands out") if self.size else Text("no rows")
        levels = dict.fromkeys(trait.level for trait in self.traits)
        phrases = [
            phrase(level, joined([t.name for t in self.traits if t.level == level]))
            for level in levels
        ]
        if phrases:
            phrases = [reduce(lambda a, b: Text("{first}, {then}", first=a, then=b), phrases)]
        phrases += [leaning.words for leaning in self.leanings]
        return reduce(lambda a, b: Text("{first}; {then}", first=a, then=b), phrases)


class Description(Frozen, eq=False):
    clusters: tuple[Portrait, ...]
    separation: Floats  # for each feature, the share of its variance that lies between clusters
    sampled: bool  # whether `separation` and the choice of traits rest on a sample

    @property
    def ranking(self) -> Ints:
        """The features, from the one that separates the clusters best."""
        return np.argsort(-np.nan_to_num(self.separation), kind="stable")


def phrase(level: Level, names: str | Text) -> Text:
    return {
        "very high": Text("very high {names}", names=names),
        "very low": Text("very low {names}", names=names),
        "high": Text("high {names}", names=names),
        "medium": Text("medium {names}", names=names),
        "low": Text("low {names}", names=names),
    }[level]


def joined(names: list[str]) -> str | Text:
    """Such as "Cl, Na and K"."""
    if len(names) == 1:
        return names[0]
    return Text("{first:all} and {last}", first=names[:-1], last=names[-1])


@one_blas_thread()
def describe(partition: Partition, categories: tuple[CrossTable, ...]) -> Description:
    prepared, labels = partition.prepared, partition.assignment.labels
    columns, groups = prepared.columns, members(labels, partition.clusters)
    sample = core_sample(prepared, rows_for(len(columns) or 1, SAMPLE_ROWS))
    sampled = len(sample) < len(labels) - (0 if prepared.aside is None else len(prepared.aside))
    if sampled:  # a small cluster must not go unseen
        seen = np.bincount(labels[sample] + 1, minlength=len(groups) + 1)[1:]
        scarce = [group[:10] for group, count in zip(groups, seen, strict=True) if count < 10]
        sample = np.unique(np.concatenate([sample, *scarce]))
    sample = sample[labels[sample] >= 0]
    lines = np.array([_known(column, prepared.rows[sample]) for column in columns])
    lines = lines.reshape(len(columns), len(sample))
    if partition.settings.scale == "row":  # high and low are then within a row
        lines = prepared.subset(sample).originals().T.copy()
        standardize_rows(lines)
    belongs = (labels[sample, None] == np.arange(len(groups))).astype(float)

    contrast, narrowness = _rank_contrasts(lines, belongs)
    separation = _separation(partition, lines, belongs)
    overall: dict[int, float] = {}
    measured: dict[int, Floats] = {}

    def trait(cluster: int, feature: int, level: Level) -> Trait:
        column = columns[feature]
        if feature not in measured:
            measured[feature] = column.measured
            overall[feature] = _median(measured[feature][prepared.rows])
        own = _median(measured[feature][prepared.rows[groups[cluster]]])
        strength = float(contrast[feature, cluster])
        return Trait(feature, column.name, column.unit, level, own, overall[feature], strength)

    complete = np.ones(len(partition.table), bool)
    for rows, _ in prepared.filled.values():
        complete[rows] = False
    portraits = []
    for cluster, group in enumerate(groups):
        telling = _telling(contrast[:, cluster], narrowness[:, cluster], separation)
        own = partition.assignment.memberships[group, cluster]
        typical = _typical(partition, cluster, group, complete[prepared.rows[group]])
        portraits.append(
            Portrait(
                size=len(group),
                share=len(group) / len(labels),
                mean_membership=float(own.mean()) if len(own) else np.nan,
                traits=tuple(trait(cluster, *pair) for pair in telling),
                leanings=leanings(categories, cluster),
                typical=typical,
                typical_names=tuple(partition.table.distinct_name(row) for row in typical),
            )
        )
    return Description(tuple(_told_apart(one, portraits) for one in portraits), separation, sampled)


def _told_apart(portrait: Portrait, portraits: list[Portrait]) -> Portrait:
    """Where clusters would get the same words, the one that goes furthest is "very" high or low."""

    def medians(one: Portrait) -> dict[tuple[int, Level], float]:
        return {(trait.feature, trait.level): trait.median for trait in one.traits}

    own = medians(portrait).keys()
    twins = [m for one in portraits if one is not portrait and (m := medians(one)).keys() == own]

    def graded(trait: Trait) -> Trait:
        others = [twin[trait.feature, trait.level] for twin in twins]
        if others and trait.level == "high" and trait.median > max(others):
            return replace(trait, level="very high")
        if others and trait.level == "low" and trait.median < min(others):
            return replace(trait, level="very low")
        return trait

    return replace(portrait, traits=tuple(map(graded, portrait.traits)))


def _known(column: Column, rows: Ints) -> Floats:
    """NaN for gaps. A censored cell still tells which end of the range it is at."""
    line = column.values[rows]
    if column.marks is not None:
        resolve_censored(line, column.marks[rows], "half", 0.0)
    return np.where(np.isfinite(line), line, np.nan)


def _median(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    return median(finite) if len(finite) else np.nan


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


def _separation(partition: Partition, lines: Floats, belongs: Floats) -> Floats:
    """η², on the logarithmic scale for a feature that was clustered on it."""
    transform = partition.prepared.pipeline.step(Transform)
    if transform and partition.settings.scale != "row":
        lines = transform.logarithms(lines.copy())
    counts, means, variances = _moments(lines, belongs)
    between = np.nansum(counts * np.square(means), axis=1)
    return np.clip(ratio(between, between + np.nansum(counts * variances, axis=1)), 0, 1)


def _telling(contrast: Floats, narrowness: Floats, separation: Floats) -> list[tuple[int, Level]]:
    separation = np.nan_to_num(separation)
    strength = np.abs(contrast)
    strongest = np.lexsort((-separation, -strength.round(2)))[:MOST_TRAITS]
    notable = strongest[strength[strongest] >= max(NOTABLE, 0.6 * strength.max(initial=0))].tolist()
    telling: list[tuple[int, Level]] = [(j, "high" if contrast[j] > 0 else "low") for j in notable]
    middling = np.flatnonzero((narrowness < NARROW) & (strength < NOTABLE) & (separation > 0.5))
    if len(telling) < 2:
        telling += [(j, "medium") for j in middling[np.argsort(narrowness[middling])][:2].tolist()]
    return telling


def _typical(partition: Partition, cluster: int, group: Ints, complete: Bools) -> tuple[int, ...]:
    """The highest memberships or, where those are all 1, the rows nearest to the center."""
    if complete.sum() >= TYPICAL_ROWS:  # a filled gap makes a row look more typical than it is
        group = group[complete]
    if partition.fuzzifier > 1:
        remoteness = -partition.assignment.memberships[group, cluster]
    else:
        center = partition.model.prepared_centers[cluster]
        lines = zip(partition.prepared.x.T, center, strict=True)
        remoteness = sum((np.square(line[group] - v) for line, v in lines), np.zeros(len(group)))
    if len(group) > TYPICAL_ROWS:
        near = remoteness <= np.partition(remoteness, TYPICAL_ROWS)[TYPICAL_ROWS]
        group, remoteness = group[near], remoteness[near]
    best = group[np.argsort(remoteness, kind="stable")[:TYPICAL_ROWS]]
    return tuple(partition.prepared.rows[best].tolist())

"""How many groups the rows form, from three kinds of evidence.

An elbow of the k-means error counts round groups, if it is sharp or the density bears it out.
Peaks of density count groups of any shape or size. Where there is neither, a faint elbow has to
beat chance. Last, the groups are searched for more within them.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...core.arrays import Floats, Ints, sample_indices
from ...core.progress import UNWATCHED, Progress
from ..rows import Rows
from .bells import are_bells, are_parted
from .chance import beats_chance
from .elbows import Ladder
from .pairs import is_two_groups
from .peaks import density_peaks
from .survey import MOST_AXES, even_points, ordered_sample, smoothed

MOST_GROUPS = 60
ROWS_PER_GROUP = 5
SMALLEST_GROUP = 3
SHARP, BLUNT = 2.4, 1.4  # of an elbow
RIVAL = 0.6  # of the sharpest elbow just before it
SURE, CLEAR, FAINT = 4.5, 2.25, 1.1  # of the support for a number of peaks
MOST_FAINT_GROUPS = 10
MOST_SEARCHED_GROUPS = 3  # each one searched is a chance of a false pair
CHANCE_ROWS = 600
RECOUNTS = 3  # without stray rows
BULK = 0.8  # at least this share of the rows, with at most this share of the variance
DEEPEST = 2  # bulks within bulks
ALIKE = 0.85  # Jaccard overlap

Evidence = Literal["elbow", "peaks", "shapes", "within", "faint", "repeats", "none"]


@dataclass(frozen=True)
class Count:
    groups: int  # 1 where there is no cluster structure
    evidence: Evidence
    ranking: tuple[int, ...]  # numbers from 2 up, the most plausible first


def group_count(rows: Rows, seed: int, progress: Progress = UNWATCHED) -> int:
    """Round or of any shape; 1 where there is no cluster structure."""
    return count_groups(rows, seed, progress).groups


def shape_count(rows: Rows, seed: int, progress: Progress = UNWATCHED) -> int:
    """By density alone; 1 where no valley parts the rows."""
    sample = smoothed(ordered_sample(rows, seed, progress), progress)
    support = density_peaks(even_points(sample), most_groups(len(rows)), progress).support
    return max((count for count in support if support[count] >= CLEAR), default=1)


def most_groups(row_count: int) -> int:
    return min(MOST_GROUPS, row_count // ROWS_PER_GROUP)


def count_groups(rows: Rows, seed: int, progress: Progress = UNWATCHED) -> Count:
    """Row weights play no part, and the seed only draws the sample of a large table."""
    sample = ordered_sample(rows, seed, progress)
    distinct = 1 + int(np.diff(sample.x, axis=0).any(1).sum())
    if 1 < distinct <= min(4, most_groups(len(sample))):
        return Count(distinct, "repeats", tuple(range(distinct, 1, -1)))
    if distinct == 1 or most_groups(len(sample)) < 2:
        return Count(1, "none", (2,))

    most = min(most_groups(len(sample)), distinct)
    return _count(smoothed(sample, progress), most, rows.width <= MOST_AXES, progress)


def _count(sample: Rows, most: int, own_axes: bool, progress: Progress, depth: int = 0) -> Count:
    sample, ladder = _without_strays(sample, most, progress.part(0, 0.3))
    sharpness, points = ladder.sharpness(most), even_points(sample)
    # Among faint elbows, those at high numbers are the likelier to be noise.
    ranking = sorted(sharpness, key=lambda count: -sharpness[count] / (count + 12))
    peaks = density_peaks(points, most, progress.part(0.3, 0.5))
    likely = [count for count in sharpness if peaks.support.get(count, 0) >= FAINT]
    likely.sort(key=peaks.support.__getitem__, reverse=True)

    def are_round(count: int) -> bool:
        return _alike(peaks.labels(count), ladder.labels(count, points))

    def are_real(count: int) -> bool:
        progress.check()
        centers = ladder.centers[count]
        bells = are_bells(points, centers, ladder.labels(count, points), peaks.reach)
        return bells and are_parted(sample.x, centers, ladder.labels(count, sample.x))

    sharp = _elbow(sharpness)
    found = elbow = next(filter(are_real, _blunt_elbows(sharpness)), sharp)
    needed = SURE if elbow > 1 else CLEAR
    peak = max(
        (count for count in likely if count > elbow and peaks.support[count] >= needed), default=1
    )
    evidence: Evidence = "peaks" if elbow > sharp else "elbow" if elbow > 1 else "none"
    if peak == elbow == 1:
        found = _faint_elbow(points, ranking, own_axes, progress.part(0.5, 0.7))
        if found > 1:  # that there are groups is surer than how many, so fewer are favored
            evidence, found = "faint", min(found, ladder.best_ratio(min(most, MOST_FAINT_GROUPS)))
            peak = next((count for count in likely[:1] if not are_round(count)), 1)
    labels = ladder.labels(found, points)
    if peak > 1:
        evidence = "peaks" if are_round(peak) else "shapes"
        found, labels = peak, peaks.labels(peak)

    # Remote groups dwarf whatever is in the bulk, and groups that touch look like one.
    groups, bulk, last = found, _bulk(points, labels), progress.part(0.7, 1)
    room = min(most - found + 1, most_groups(len(bulk)))
    if found > 1 and room > 1 and depth < DEEPEST:
        inner = Rows.of(points[bulk] - points[bulk].mean(0))
        groups += _count(inner, room, own_axes, last, depth + 1).groups - 1
    elif evidence in ("elbow", "peaks", "none") and found <= MOST_SEARCHED_GROUPS:
        groups += sum(is_two_groups(points[labels == k]) for k, _ in last.each(range(found)))
    groups = min(groups, most)
    rivals = likely if evidence == "shapes" else []
    favored = (count for count in (groups, found, elbow, *rivals, *ranking) if count > 1)
    return Count(groups, "within" if groups > found else evidence, tuple(dict.fromkeys(favored)))


def _bulk(points: Floats, labels: Ints) -> Ints:
    """The group that holds most rows, if the few others add much to the spread; or no rows."""
    inside = labels == np.bincount(labels[labels >= 0]).argmax()
    is_bulk = inside.mean() >= BULK and points[inside].var(0).sum() < BULK * points.var(0).sum()
    return np.flatnonzero(inside & is_bulk)


def _elbow(sharpness: dict[int, float]) -> int:
    """The last sharp one, so that groups of groups are counted at their finest."""
    return max((count for count in sharpness if sharpness[count] >= SHARP), default=1)


def _blunt_elbows(sharpness: dict[int, float]) -> list[int]:
    """Those beyond the sharp one that are worth a closer look, the last first."""

    def stands_out(count: int) -> bool:
        rival = max(sharpness[other] for other in range(max(2, 3 * count // 4), count + 1))
        return sharpness[count] >= max(BLUNT, RIVAL * rival)

    return list(filter(stands_out, range(max(sharpness), _elbow(sharpness), -1)))


def _without_strays(sample: Rows, most: int, progress: Progress) -> tuple[Rows, Ladder]:
    """An elbow that only marks a stray row or two would add to the count, or hide the others."""
    ladder = Ladder.of(sample, most, progress)
    for _ in range(RECOUNTS):
        labels = ladder.labels(_elbow(ladder.sharpness(most)), sample.x)
        kept = np.flatnonzero(np.bincount(labels)[labels] >= SMALLEST_GROUP)
        if not 2 * SMALLEST_GROUP <= len(kept) < len(sample):
            break
        sample = sample.take(kept)
        sample = Rows.of(sample.x - sample.x.mean(0), sample.weights)
        ladder = Ladder.of(sample, most, progress.silent())
    return sample, ladder


def _faint_elbow(points: Floats, ranking: list[int], own_axes: bool, progress: Progress) -> int:
    """The first of the two best that beats chance, or 1."""
    some = points[sample_indices(len(points), CHANCE_ROWS, 0)]
    some = some - some.mean(0)
    each = progress.each([count for count in ranking if count <= MOST_FAINT_GROUPS][:2])
    return next((count for count, part in each if beats_chance(some, count, own_axes, part)), 1)


def _alike(groups: Ints, clusters: Ints) -> bool:
    """Whether each group has a cluster of its own that holds nearly all of it, and little else."""
    table = np.zeros((groups.max() + 2, clusters.max() + 1))
    np.add.at(table, (groups, clusters), 1)
    table = table[:-1]  # the rows in no group
    unions = table.sum(1)[:, None] + table.sum(0) - table
    return bool(((table / np.maximum(unions, 1)).max(1) > ALIKE).all())

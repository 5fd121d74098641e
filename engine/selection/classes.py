"""Useful classes: the finest division by fuzzy c-means whose classes all come back in resamples."""

from collections.abc import Callable, Iterator
from itertools import starmap
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..analysis.repeatability import STABLE_FROM, mean_jaccard, repeatability, resampled_rows
from ..analysis.sampling import rows_for
from ..clustering.methods import DEFAULT_METHOD, METHODS
from ..clustering.methods.fcm import lowered
from ..clustering.partition import Partition, distinct_rows
from ..core.arrays import Floats, Ints
from ..core.messages import Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..plugins import has_purpose
from .answer import Answer
from .candidate import Baseline
from .quick_fits import FcmPath, try_count
from .views import transforms, untransformed

COUNTS = range(3, 9)  # two classes are seldom of use
CURVE_COUNTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16)
FITTED_ROWS, FITTED_CELLS = 3000, 250_000
RESTARTS = 3
ROWS_PER_CLASS = 8  # on average; with fewer, classes come back only because their rows do
TYPICAL_MEMBERSHIP, MOST_HALVINGS = 0.65, 3
SAME_SHAPE = 0.9  # the correlation of two curves
LEAST_SHARE, LEAST_OF_EVEN = 0.05, 0.4  # of the rows, or among many classes of an even share


class Rank(NamedTuple):
    """What a number of classes is judged by, the weightiest first."""

    usability: float
    is_usual: bool
    overlap: float  # of its least stable class, counted up to `STABLE_FROM`
    clusters: int


def means_classes(settings: Settings) -> bool:
    """Whether the work is a division: into zones, ranks, or shapes of curves."""
    return has_purpose(settings, "classes") or settings.scale == "row"


def classes_of(
    baseline: Baseline,
    counts: range | None,
    progress: Progress,
    real_fit: Callable[[Answer], Partition],
) -> list[Answer]:
    """An answer for each number of classes, the best first. Skewed amounts become logarithms."""
    settings, changes = baseline.settings, untransformed(baseline.settings)
    reasons: tuple[Text, ...] = ()
    for change, reason in transforms(baseline, resampled_rows(baseline.inliers).originals(), False):
        changes, reasons = changes | change, (reason,)
    named, are_curves = METHODS.get(settings.method), settings.scale == "row"
    lends_count = named and not named.makes_classes  # to a method that then fits in its own way
    changes["method"] = (DEFAULT_METHOD if lends_count else named or DEFAULT_METHOD).name
    rows = baseline.changed(progress, **changes)
    rows = rows.sample(rows_for(rows.inliers.x.shape[1], FITTED_ROWS, FITTED_CELLS))
    sample = resampled_rows(rows.inliers)
    usual = CURVE_COUNTS if are_curves else COUNTS
    wanted = counts or [c for c in usual if c * ROWS_PER_CLASS <= len(sample.rows)] or [2]
    most = distinct_rows(sample.x, max(wanted))
    wanted = [count for count in wanted if count <= most] or [most]

    middle = wanted[len(wanted) // 2]
    if (settings.method, settings.fuzzifier) == (AUTO, AUTO) and not are_curves:
        path = FcmPath(rows.inliers)
        fuzzifier = changes["fuzzifier"] = _fuzzifier(path, middle, progress)
    else:  # one real fit shows the fuzzifier and the features' weights that the method will use
        fit = try_count(rows, middle, progress.silent()).partition.model.fit
        path, fuzzifier = FcmPath(rows.inliers, fit.learned.get("stretch", 1)), fit.fuzzifier
    quick_fits = path.fit(wanted, fuzzifier, RESTARTS, progress)
    # If no fit of a sample is usable, that of all rows may still be, as it can end elsewhere.
    any_usable = any(_usability(*fit, are_curves) == 1 for fit in quick_fits)
    trusted = any_usable or lends_count or not rows.sampled
    places = rows.inliers.rows.searchsorted(sample.rows)

    def ranked(count: int, labels: Ints, usability: float, overlap: float) -> tuple[Rank, Answer]:
        summary = Text("{count} compact classes", count=count)
        why = _why_best(count, len(wanted) > 1, usability == 1 and overlap >= STABLE_FROM)
        options = changes | {"clusters": count}
        answer = Answer("classes", options, reasons, summary, why, sample.rows, labels, sample.x)
        return Rank(usability, count >= COUNTS[0], min(overlap, STABLE_FROM), count), answer

    def assess(labels: Ints, centers: Floats) -> Iterator[tuple[Rank, Answer]]:
        """Take ever costlier looks at one count: the quick fit, its resamples, and a real fit."""
        usability = _usability(labels, centers, are_curves) if trusted else 1
        count, labels = len(centers), labels[places]
        yield (first := ranked(count, labels, usability, 1))
        overlap = mean_jaccard(sample, path.points[places], centers, labels, fuzzifier, progress)
        yield ranked(count, labels, usability, float(overlap.min()))
        if lends_count:
            return
        fit = real_fit(first[1])
        overlap = repeatability(fit, resampled_rows(fit.prepared), progress)  # as the verdict does
        usability = _usability(fit.assignment.labels, fit.model.prepared_centers, are_curves)
        yield ranked(count, fit.labels[sample.rows], usability, float(overlap.min()))

    # Only the count that leads gets its next look, until one leads after its last.
    latest = {looks: next(looks) for looks in starmap(assess, quick_fits)}
    while len(latest) > 1:
        leader = max(latest, key=lambda looks: latest[looks][0])
        if not (look := next(leader, None)):
            break
        latest[leader] = look
    progress.update(1)
    return [answer for _, answer in sorted(latest.values(), key=itemgetter(0), reverse=True)]


def _usability(labels: Ints, centers: Floats, are_curves: bool) -> float:
    """1 if the smallest class is large enough, and less if not. 0 if two curves are alike."""
    count = len(centers)
    if are_curves and (np.corrcoef(centers) - np.eye(count)).max() >= SAME_SHAPE:
        return 0
    share = np.bincount(labels, minlength=count).min() / len(labels)
    return min(share / min(LEAST_SHARE, LEAST_OF_EVEN / count), 1)


def _why_best(count: int, has_rivals: bool, is_stable: bool) -> Text:
    if not has_rivals:
        return Text("Fuzzy c-means made {count} compact classes.", count=count)
    if is_stable:
        return Text(
            "Of the numbers that were tried, {count} classes are the most that are all usable and "
            "repeat well.",
            count=count,
        )
    return Text("Of the numbers that were tried, {count} classes serve best.", count=count)


def _fuzzifier(path: FcmPath, count: int, progress: Progress) -> float:
    """Halve m − 1 until few rows lie between classes, as most do at the automatic fuzzifier."""
    fuzzifier = path.safe_fuzzifier
    for _ in range(MOST_HALVINGS):
        fuzzifier = lowered(fuzzifier, 0.5)
        [(_, centers)] = path.fit([count], fuzzifier, 0, progress)
        if np.median(path.assign(centers, fuzzifier).memberships.max(1)) >= TYPICAL_MEMBERSHIP:
            break
    return fuzzifier

"""Useful classes: the finest division by fuzzy c-means whose classes all come back in resamples."""

from typing import Any

import numpy as np

from ..analysis.repeatability import COMES_BACK, repeatability, resampled_rows
from ..analysis.sampling import rows_for
from ..clustering.methods import METHODS
from ..clustering.methods.fcm import lowered
from ..clustering.partition import distinct_rows
from ..core.messages import Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..plugins import has_trait
from .answer import Answer
from .candidate import Baseline, evaluate
from .trials import TOLERANCE, try_count
from .views import transforms, untransformed

COUNTS = range(3, 9)  # two classes are seldom of use
CURVE_COUNTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16)
FITTED_ROWS, FITTED_CELLS = 10_000, 250_000
ROWS_PER_CLASS = 8  # on average; with fewer, classes come back only because their rows do
TYPICAL_MEMBERSHIP, MOST_HALVINGS = 0.65, 3
SAME_SHAPE = 0.9  # the correlation of two curves
LEAST_SHARE, LEAST_OF_EVEN = 0.05, 0.4  # of the rows, or among many classes of an even share


def means_classes(settings: Settings) -> bool:
    """Whether the work is a division: into zones, ranks, or shapes of curves."""
    return has_trait(settings, "classes") or settings.scale == "row"


def classes_of(baseline: Baseline, counts: range | None, progress: Progress) -> list[Answer]:
    """One for each number of classes, the best first. Skewed amounts are taken as logarithms."""
    settings, changes = baseline.settings, untransformed(baseline.settings)
    reasons: tuple[Text, ...] = ()
    for change, reason in transforms(baseline, resampled_rows(baseline.core).originals(), False):
        changes, reasons = changes | change, (reason,)
    method = METHODS.get(settings.method)
    changes["method"] = method.name if method and method.makes_classes else "fcm"
    whole = baseline.changed(progress, **changes)
    some = resampled_rows(whole.core)
    rows = whole.sample(rows_for(some.x.shape[1], FITTED_ROWS, FITTED_CELLS))
    rows = rows.changed(tol=TOLERANCE, max_iter=None, stop=None)
    usual = CURVE_COUNTS if settings.scale == "row" else COUNTS
    wanted = counts or [c for c in usual if c * ROWS_PER_CLASS <= len(some.rows)] or [2]
    most = distinct_rows(some.x, max(wanted))
    wanted = [count for count in wanted if count <= most] or [most]
    if (settings.method, settings.fuzzifier) == (AUTO, AUTO) and settings.scale != "row":
        changes["fuzzifier"] = _fuzzifier(rows, wanted[len(wanted) // 2], progress.silent())
    worth: dict[Answer, tuple[Any, ...]] = {}
    for count, part in progress.each(wanted):
        own: dict[str, Any] = changes | {"clusters": count}
        partition = evaluate(rows, part.silent(), **own).partition
        labels = partition.labels[some.rows]
        share = partition.sizes.min() / partition.sizes.sum()
        usable = min(share / min(LEAST_SHARE, LEAST_OF_EVEN / count), 1)
        if settings.scale == "row":  # each class of curves needs a shape of its own
            likeness = np.corrcoef(partition.model.prepared_centers) - np.eye(count)
            usable *= likeness.max() < SAME_SHAPE
        overlap = repeatability(partition, some, part).min() if len(wanted) > 1 else 0
        summary = Text("{count} compact classes", count=count)
        merit = _merit(count, len(wanted) > 1, bool(overlap >= COMES_BACK))
        answer = Answer("classes", own, reasons, summary, merit, some.rows, labels, some.x)
        worth[answer] = usable, count >= COUNTS[0], min(overlap, COMES_BACK), count
    return sorted(worth, key=worth.__getitem__, reverse=True)


def _merit(count: int, has_rivals: bool, comes_back: bool) -> Text:
    """Why this number won, if it did."""
    if not has_rivals:
        return Text("Fuzzy c-means made {count} compact classes.", count=count)
    if comes_back:
        return Text(
            "Of the numbers that were tried, {count} classes are the most that are all usable and "
            "repeat well.",
            count=count,
        )
    return Text("Of the numbers that were tried, {count} classes serve best.", count=count)


def _fuzzifier(rows: Baseline, count: int, progress: Progress) -> float:
    """The automatic one would leave most rows between classes, so m − 1 is halved until few are."""
    fuzzifier = try_count(rows, count, progress).partition.fuzzifier
    for _ in range(MOST_HALVINGS):
        fuzzifier = lowered(fuzzifier, 0.5)
        trial = try_count(rows, count, progress, fuzzifier=fuzzifier).partition
        if np.median(trial.assignment.memberships.max(1)) >= TYPICAL_MEMBERSHIP:
            break
    return fuzzifier

"""Views: the table as it is, as logarithms or as log-ratios, which the search chooses from."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..clustering.methods.gk import MOST_FEATURES
from ..clustering.subsample import Subsample, axes_for
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import InputError, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..core.statistics import leading_axes
from ..options import configure
from ..plugins import has_purpose
from ..preparation.pipeline import prepare
from ..preparation.prepared import Prepared
from .candidate import Baseline

LOGARITHM_FROM = 0.5  # skewness
FEWEST_VALUES = 8  # with fewer, a column holds ratings or codes, and no amounts
FEWEST_PARTS = 3  # columns, for log-ratios
WORTH_REDUCING = 0.85  # components, as a share of the columns


class View(Frozen, eq=False):
    """The rows of the search's subsample, under one transform."""

    changes: Mapping[str, Any]  # the options that give it
    reasons: tuple[Text, ...]
    prepared: Prepared  # the subsample's rows
    shuffled: Ints  # their places, in the subsample's order

    @property
    def rows(self) -> Ints:
        """The table's rows, in the subsample's order."""
        return self.prepared.rows[self.shuffled]

    @cached_property
    def x(self) -> Floats:
        return self.prepared.x[self.shuffled]

    @cached_property
    def subsample(self) -> Subsample:
        """The points that a real fit with these options would start from."""
        if not (count := self.changes.get("components")):
            return Subsample.of(self.x)
        centered = self.x - self.x.mean(0)
        return Subsample.of(centered @ leading_axes(centered, count)[1])

    @property
    def is_relative(self) -> bool:
        """Whether it has dropped the rows' overall level, and so cannot score other views."""
        return self.changes.get("transform") == "clr"


def views_of(baseline: Baseline, rows: Ints, progress: Progress) -> list[View]:
    """The views of some of the table's rows: untransformed first, then those of `transforms`."""
    inliers, rising, shuffled = baseline.inliers, np.sort(rows), rows.argsort().argsort()
    subset = inliers.subset(np.searchsorted(inliers.rows, rising))
    plain = untransformed(baseline.settings)
    views = [View(plain, (), subset, shuffled)]
    for changes, reason in transforms(baseline, subset.originals()):
        settings = configure(baseline.settings, **plain | changes, sample=None)
        try:
            other = prepare(inliers.table, settings, progress.silent(), rising)
        except InputError:  # these rows alone cannot be prepared as the table can
            continue
        if other.x.shape == subset.x.shape:
            views.append(View(plain | changes, (reason,), other, shuffled))
    return [_reduced(baseline, view) for view in views]


def untransformed(settings: Settings) -> dict[str, Any]:
    return {"transform": "none"} if settings.transform == AUTO else {}


def _logarithms(baseline: Baseline, originals: Floats) -> dict[str, str]:
    """The typed `column_transform`, and "log" for each skewed column that it would even out."""
    table, typed = baseline.prepared.table, baseline.settings.column_transform
    fixed = {table.column(name).name for name in typed}
    floors = np.where(originals > 0, originals, 1e300).min(0) / 2  # stand in for zeros
    logs = np.log(np.where(originals > 0, originals, floors))
    before, after = _skewness(originals), _skewness(logs)
    mended = (
        (before > LOGARITHM_FROM) & (np.abs(after) < before) & _are_amounts(baseline, originals)
    )
    mended &= np.ptp(logs, axis=0) > np.log(2)  # or else, as for pH, it would change nothing
    if baseline.settings.scale in ("none", "l2"):  # the columns share a unit, and must keep one
        mended[:] = 2 * mended.sum() > len(mended) and _are_amounts(baseline, originals).all()
    names = np.compress(mended, baseline.prepared.pipeline.names).tolist()
    return {**typed, **{name: "log" for name in names if name not in fixed}}


def transforms(
    baseline: Baseline, originals: Floats, ratios_too: bool = True
) -> Iterator[tuple[dict[str, Any], Text]]:
    """The transforms that are worth trying, each as a change of settings with its reason."""
    settings = baseline.settings
    if settings.transform != AUTO or settings.scale == "row" or has_purpose(settings, "scored"):
        return  # a transform would bend a curve's shape, or a score
    typed, width = settings.column_transform, originals.shape[1]
    rules = _logarithms(baseline, originals)
    if count := len(rules) - len(typed):
        reason = Text(
            "Logarithms were taken, because {count} of {width} columns are skewed.",
            count=count,
            width=width,
        )
        if count == 1:
            reason = Text(
                "The logarithm was taken of “{name}”, because it is skewed.", name=[*rules][-1]
            )
        yield {"transform": "log"} if count == width else {"column_transform": rules}, reason
    may_be_parts = ratios_too and not typed and width >= FEWEST_PARTS
    if may_be_parts and _are_amounts(baseline, originals).all():
        reason = Text(
            "Log-ratios were taken, because the groups differ more in the proportions between the "
            "columns than in their overall level."
        )
        yield {"transform": "clr"}, reason


def _reduced(baseline: Baseline, view: View) -> View:
    """Reduce a wide view to principal components, unless they would blur categories."""
    settings, width = baseline.settings, view.x.shape[1]
    typed = settings.components or settings.distance != "euclidean"
    stepped = baseline.prepared.pipeline.categories and width <= MOST_FEATURES
    is_narrow = axes_for(*view.x.shape) > WORTH_REDUCING * width
    if settings.method != AUTO or typed or stepped or is_narrow:
        return view
    variances = leading_axes(view.x - view.x.mean(0), axes_for(*view.x.shape))[0]
    count = int(np.count_nonzero(variances > 1e-10 * variances[0]))
    reason = Text(
        "The {width} columns are too many to learn the groups' shapes from, so {count} principal "
        "components stand for them.",
        count=count,
        width=width,
    )
    changes = {**view.changes, "components": count}
    return replace(view, changes=changes, reasons=(*view.reasons, reason))


def _are_amounts(baseline: Baseline, originals: Floats) -> Bools:
    """Which columns have many values, and no negative one."""
    values = np.count_nonzero(np.diff(np.sort(originals, axis=0), axis=0), axis=0) + 1
    negative = [(column.values < 0).any() for column in baseline.prepared.columns]
    return (values >= FEWEST_VALUES) & ~np.array(negative, bool) & (originals.min(0) >= 0)


def _skewness(values: Floats) -> Floats:
    scores = (values - values.mean(0)) / (values.std(0) + 1e-300)
    return np.einsum("ij,ij,ij->j", scores, scores, scores) / len(scores)

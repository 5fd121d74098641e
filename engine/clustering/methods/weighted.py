"""Fuzzy c-means with a weight for each feature."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.messages import Fix, InputError, Notice, Text
from ...core.parameters import Choice, Number, PerColumn
from ...core.progress import Progress
from ...core.statistics import entropy
from ...core.threads import in_parallel
from ..method import Assignment, Fit, Fitted, Method, Task
from ..rows import Rows
from .fcm import BEZDEK, fit_fcm

ZOU = (
    "Zou, Z. H., Yun, Y. and Sun, J. N. (2006). Entropy method for determination of weight of "
    "evaluating indicators in fuzzy synthetic evaluation for water quality assessment. Journal of "
    "Environmental Sciences 18(5), 1020–1023."
)
FEATURE_WEIGHT = Text("Feature weight")


class WeightedFCM(Method):
    """Plain FCM on features that were stretched by their weights."""

    name = "weighted"
    label = Text("Weighted FCM")
    phrase = Text("feature-weighted fuzzy c-means")
    advice = Text(
        "For when some features should count more, by their entropy or by your own weights."
    )
    sources = (ZOU, BEZDEK)
    makes_classes = True
    parameters = (
        Choice(
            "weighting",
            Text("Feature weights from"),
            Text(
                "Entropy favors features whose values are unevenly spread. Choose the standard "
                "deviation when a few extreme values decide the entropy."
            ),
            "entropy",
            choices={"entropy": Text("Entropy"), "deviation": Text("Standard deviation")},
        ),
        Choice(
            "weigh",
            Text("Weights apply to"),
            Text(
                "Weighting the differences gives Σ(w·z)² on z-scores, in which the largest weights "
                "count most. Weighting their squares gives the textbooks' Σw·d² on the chosen "
                "scaling."
            ),
            "differences",
            choices={"differences": Text("The differences"), "squares": Text("Their squares")},
            advanced=True,
        ),
        PerColumn(
            "feature_weights",
            Text("Your own feature weights"),
            Text("Replaces the computed weights. A feature that you do not name has the weight 1."),
            of=Number("weight", FEATURE_WEIGHT, FEATURE_WEIGHT, minimum=0, maximum=1e12),
        ),
    )

    def fit(self, task: Task) -> Fit:
        by_feature, typed = list(task.rows.x.T), task.settings.feature_weights
        weigh = partial(_raw_weight, task)
        raw = _typed_weights(task) if typed else np.array(in_parallel(weigh, by_feature))
        weights, notices = raw / raw.sum(), [] if typed else _fragile_weight_notices(task, raw)
        # A feature without weight keeps a trace of it, so that its centers are still known.
        if task.settings.weigh == "squares":
            stretch = np.sqrt(np.maximum(weights, 1e-18))
        else:
            stretch = np.maximum(weights, 1e-9) / [values.std() or 1 for values in by_feature]
        start = None if task.start is None else task.start * stretch
        plain = fit_fcm(replace(task, rows=replace(task.rows, stretch=stretch), start=start))
        fit = replace(plain, centers=plain.centers / stretch)
        return fit.adding(*notices, feature_weights=weights, stretch=stretch)

    def assign(self, fit: Fit, rows: Rows, progress: Progress) -> Assignment:
        stretch = fit.learned["stretch"]
        stretched = replace(fit, centers=fit.centers * stretch)
        return super().assign(stretched, replace(rows, stretch=stretch), progress)

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        if fitted.settings.feature_weights:
            origin = Text("that the analyst gave")
        elif fitted.settings.weighting == "entropy":
            origin = Text("from the entropy of its min-max values (Zou et al. 2006)")
        else:
            origin = Text("from the standard deviation of its min-max values")
        if fitted.settings.weigh == "squares":
            yield Text(
                "In the distance, each feature's squared difference was multiplied by a weight "
                "{origin}.",
                origin=origin,
            )
        else:
            yield Text(
                "In the distance, each feature was divided by its standard deviation and "
                "multiplied by a weight {origin}.",
                origin=origin,
            )


def _raw_weight(task: Task, values: Floats) -> float:
    """A feature's weight before the weights are scaled to sum to 1."""
    task.progress.check()
    if task.settings.weighting == "deviation":
        return float(values.std() / (np.ptp(values) or 1))
    return 1 - entropy(values)


def _typed_weights(task: Task) -> Floats:
    typed = task.settings.feature_weights
    if unknown := [name for name in typed if name not in task.axes]:
        message = Text(
            "These have a weight but are not features: {unknown}. The features are {names}.",
            unknown=unknown,
            names=task.axes,
        )
        raise InputError(message, "feature_weights")
    weights = np.array([typed.get(name, 1.0) for name in task.axes])
    if not weights.any():
        raise InputError(Text("At least one feature needs a weight above zero."), "feature_weights")
    return weights


def _fragile_weight_notices(task: Task, weights: Floats) -> list[Notice]:
    """A notice for the large weights that would halve, or nearly, without a few extreme rows."""
    few = 1 if len(task.rows) < 100 else 3
    names = [
        name
        for name, values, weight in zip(task.axes, task.rows.x.T, weights, strict=True)
        if len(values) >= 10
        and weight > weights.mean()
        and _raw_weight(task, np.partition(values, -few)[:-few]) < 0.6 * weight
    ]
    if not names:
        return []
    message = Text(
        "The large weight of {names} rests on a few extreme rows. Check them for typing errors.",
        names=names,
    )
    fix = Fix(Text("Weight by standard deviation"), {"weighting": "deviation"})
    by_entropy = task.settings.weighting == "entropy"
    return [Notice("fragile_weight", message, "warning", fix if by_entropy else None)]

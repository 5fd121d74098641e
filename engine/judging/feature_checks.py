"""Features that distort the distance. Each check looks inside the clusters too, so that what the
clusters themselves cause (a wide range, a correlation) raises no alarm."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.messages import Fix, Notice, Text
from ..preparation.steps.rotation import Rotation, unrotated
from .evidence import Evidence

DOMINANT_SHARE = 0.9
DOMINANT_RATIO = 25  # of variances: five times the spread
DOMINANT_RATIO_WITHIN = 10
DUPLICATE_FROM = 0.98
DUPLICATE_WITHIN = 0.9
MAKES_CLUSTERS, FOLLOWS_CLUSTERS = 0.6, 0.1  # shares of a column's variance between clusters
FEWEST_ROWS = 20  # for a correlation
MOST_COMPARED = 500  # features; among more, one repeat has no say


def dominant_features(evidence: Evidence) -> Notice | None:
    settings, scaled = evidence.partition.settings, evidence.scaled
    rescaled = settings.distance == "mahalanobis" or evidence.partition.feature_weights is not None
    if scaled.shape[1] < 2 or settings.scale == "zscore" or rescaled or not evidence.by_feature:
        return None
    total, within = scaled.var(0), evidence.within(scaled).var(0)
    order = np.argsort(-total)
    count = int(np.searchsorted(total[order].cumsum(), DOMINANT_SHARE * total.sum())) + 1
    top, rest = order[:count], order[count:]
    if count > max(1, len(order) // 3) or total[top].mean() <= DOMINANT_RATIO * total[rest].mean():
        return None
    if within[top].mean() <= DOMINANT_RATIO_WITHIN * within[rest].mean():
        return None
    message = Text(
        "{share:.0%} of the distance between rows comes from {names} alone, so the other features "
        "hardly count.",
        share=float(total[top].sum() / total.sum()),
        names=_names(evidence, top),
    )
    fix = Fix(Text("Scale with z-scores"), {"scale": "zscore"})
    return Notice("feature_dominates", message, "warning", fix)


def duplicate_features(evidence: Evidence) -> Notice | None:
    partition, (count, width) = evidence.partition, evidence.scaled.shape
    settings = partition.settings
    own_weights = partition.feature_weights is not None and settings.feature_weights
    discounted = settings.distance == "mahalanobis" or partition.method.learns_shapes or own_weights
    # Curves, log-ratios and rows of length 1 tie the features together by construction.
    tied = settings.scale == "row" or not partition.prepared.pipeline.without(Rotation).invertible
    if discounted or tied or count < FEWEST_ROWS + partition.clusters or width > MOST_COMPARED:
        return None
    values = _without_extremes(evidence.scaled)
    overall = _correlations(values)
    alike = np.triu(np.abs(overall) >= DUPLICATE_FROM, 1)
    if alike.any():
        alike &= np.abs(_correlations(evidence.within(values))) >= DUPLICATE_WITHIN
    repeats: dict[int, int] = {}
    for first, second in np.argwhere(alike).tolist():
        if first not in repeats:
            repeats.setdefault(second, first)
    if not repeats:
        return None
    unwanted, kept = _names(evidence, list(repeats)), _names(evidence, list(repeats.values()))
    message = Text(
        "Some features nearly repeat each other, so that one thing counts twice: {pairs}.",
        pairs=[f"{first} ≈ {second}" for first, second in zip(kept, unwanted, strict=True)],
    )
    changes: dict[str, object] = {"roles": dict.fromkeys(unwanted, "ignored")}
    if settings.components:
        changes["components"] = min(settings.components, width - len(unwanted))
    if settings.start_centers is not None:
        changes["start_centers"] = None
    fix = Fix(Text("Leave out {names}", names=unwanted), changes)
    return Notice("duplicate_features", message, "warning", fix)


def lone_column(evidence: Evidence) -> Notice | None:
    """One column makes the clusters and no other follows it, as a clock time or a code may."""
    x, pipeline = unrotated(evidence.prepared), evidence.prepared.pipeline.without(Rotation)
    names, places = np.unique([axis.column or "" for axis in pipeline.layout], return_inverse=True)
    if len(names) < 2 or not evidence.by_feature:
        return None
    total, within = (np.bincount(places, each.var(0)) for each in (x, evidence.within(x)))
    explained = 1 - np.divide(within, total, out=np.ones(len(names)), where=total > 0)
    second, first = explained.argsort()[-2:]
    chance = 2 * (evidence.partition.clusters - 1) / len(x)
    if explained[first] < MAKES_CLUSTERS or explained[second] > FOLLOWS_CLUSTERS + chance:
        return None
    name = str(names[first])
    message = Text(
        "“{name}” alone makes these clusters, and no other column follows it. Leave it out if it "
        "is a time, a direction or a code.",
        name=name,
    )
    fix = Fix(Text("Leave out {names}", names=[name]), {"roles": {name: "ignored"}})
    return Notice("lone_column", message, "info", fix)


def _names(evidence: Evidence, features: Ints | Sequence[int]) -> list[str]:
    names = evidence.partition.features
    return [names[feature] for feature in features]


def _standardized(values: Floats) -> Floats:
    deviations = values.std(0)
    return (values - values.mean(0)) / np.where(deviations > 0, deviations, 1)


def _correlations(values: Floats) -> Floats:
    scores = _standardized(values)
    return scores.T @ scores / len(scores)


def _without_extremes(values: Floats) -> Floats:
    """The lowest and highest 1% of each column, and at least two rows each, are pulled in."""
    ordered, extremes = np.sort(values, axis=0), max(len(values) // 100, 2)
    return np.clip(values, ordered[extremes], ordered[-1 - extremes])

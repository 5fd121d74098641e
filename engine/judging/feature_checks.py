"""Features that distort the distance. Each check looks inside the clusters too, so that what the
clusters themselves cause (a wide range, a lopsided histogram, a correlation) raises no alarm."""

from collections.abc import Sequence

import numpy as np

from ..analysis.agreement import adjusted_rand
from ..analysis.sampling import rows_for
from ..core.arrays import Floats, Ints
from ..core.messages import Fix, InputError, Notice, Text
from ..options import apply_fix, configure
from ..preparation.steps.censoring import Censoring
from ..preparation.steps.rotation import Rotation
from ..preparation.steps.transform import Transform
from ..selection.candidate import Baseline, evaluate
from .evidence import SAMPLE_ROWS, Evidence

DOMINANT_SHARE = 0.9
DOMINANT_RATIO = 25  # of variances: five times the spread
DOMINANT_RATIO_WITHIN = 10
SKEWED_FROM = 1.5
LOPSIDED = 1.0
SAME_FROM = 0.9  # ARI
DUPLICATE_FROM = 0.98
DUPLICATE_WITHIN = 0.9
FEWEST_ROWS = 20  # for a skewness or a correlation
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


def skewed_features(evidence: Evidence) -> Notice | None:
    """Long upper tails that a logarithm evens out, if the clusters then change."""
    if len(evidence.sample) < FEWEST_ROWS or not evidence.by_feature:
        return None
    prepared = evidence.partition.prepared
    censoring, transform = prepared.pipeline.step(Censoring), prepared.pipeline.step(Transform)
    assert censoring and transform
    floors = np.array([censoring.floors[name] for name in transform.rules])
    plain = (floors > 0) & np.array([rule == "none" for rule in transform.rules.values()], bool)
    suspects = np.flatnonzero(plain & (_skewness(_without_extremes(evidence.scaled)) > LOPSIDED))
    suspects = suspects[
        np.array([prepared.original(j).min() >= 0 for j in suspects.tolist()], bool)
    ]
    if not len(suspects):
        return None
    values = evidence.scaled[:, suspects]
    originals = np.transpose([evidence.prepared.original(j) for j in suspects.tolist()])
    logs = np.log(np.maximum(originals, floors[suspects]))
    skewness, within = _skewness(values), _skewness(evidence.within(values))
    mended = np.abs(_skewness(logs)) < skewness / 2
    strong = (skewness > SKEWED_FROM) & (within > LOPSIDED)
    if not (strong & mended).any():
        return None
    # The milder cases come along, or they would shape the clusters in their turn.
    order = np.argsort(-skewness)
    names = _names(evidence, suspects[order[mended[order]]])
    message = Text(
        "A few high values shape the clusters, because of skewed features: {names}.", names=names
    )
    fix = Fix(Text("Take their logarithms"), {"column_transform": dict.fromkeys(names, "log")})
    return Notice("skewed", message, "warning", fix) if _matters(evidence, fix) else None


def duplicate_features(evidence: Evidence) -> Notice | None:
    partition, (count, width) = evidence.partition, evidence.scaled.shape
    settings = partition.settings
    own_weights = partition.feature_weights is not None and settings.feature_weights
    discounted = settings.distance == "mahalanobis" or settings.method == "gk" or own_weights
    # Log-ratios and rows of length 1 tie the features together by construction.
    tied = not partition.prepared.pipeline.without(Rotation).invertible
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


def _matters(evidence: Evidence, fix: Fix) -> bool:
    """Whether a change of the preparation gives other clusters, tried on a sample."""
    partition = evidence.partition
    size = min(rows_for(len(partition.features), SAMPLE_ROWS), partition.settings.sample or np.inf)
    baseline = Baseline.like(partition)
    try:
        trial = evaluate(
            baseline, **configure(apply_fix(baseline.settings, fix), sample=size)
        ).partition
    except InputError:
        return True
    before = partition.labels[trial.prepared.rows]
    return adjusted_rand(before[before >= 0], trial.assignment.labels[before >= 0]) < SAME_FROM


def _names(evidence: Evidence, features: Ints | Sequence[int]) -> list[str]:
    names = evidence.partition.features
    return [names[feature] for feature in features]


def _standardized(values: Floats) -> Floats:
    deviations = values.std(0)
    return (values - values.mean(0)) / np.where(deviations > 0, deviations, 1)


def _skewness(values: Floats) -> Floats:
    scores = _standardized(values)
    return np.einsum("ij,ij,ij->j", scores, scores, scores) / len(scores)


def _correlations(values: Floats) -> Floats:
    scores = _standardized(values)
    return scores.T @ scores / len(scores)


def _without_extremes(values: Floats) -> Floats:
    """The lowest and highest 1% of each column, and at least two rows each, are pulled in."""
    ordered, extremes = np.sort(values, axis=0), max(len(values) // 100, 2)
    return np.clip(values, ordered[extremes], ordered[-1 - extremes])

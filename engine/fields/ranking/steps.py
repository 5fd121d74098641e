"""The composite index: a weighted sum of the features, each scaled from 0 (worst) to 1 (best)."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats
from ...core.messages import InputError, Text
from ...core.parameters import Settings, Switch
from ...core.statistics import entropy
from ...preparation.prepared import Pipeline, Prepared, Step
from ...preparation.steps.scaling import mirrored_columns
from ...preparation.working_copy import WorkingCopy

RANK = Switch(
    "rank",
    Text("Score and rank the rows"),
    Text(
        "Gives each row a score from 0 to 1 and a rank, and numbers the clusters from the best to "
        "the worst. Say in which features lower is better."
    ),
    purposes=("classes", "scored"),
)


class Scoring(Step):
    """Learns each feature's range and entropy, by its name, and changes no value."""

    worst: Mapping[str, float]
    best: Mapping[str, float]
    entropies: Mapping[str, float]

    key, saved = "scoring", "worst best entropies"
    follows = "outliers_aside"
    options = (RANK,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if not settings.rank:
            return None
        if settings.zones:
            raise InputError(Text("Zones are numbered from low to high, and not ranked."), "rank")
        mirrored, inliers = mirrored_columns(work.table, settings), work.inliers
        worst, best, entropies = {}, {}, {}
        for column, values in work.by_column().items():
            work.progress.check()
            name, sign = column.name, -1 if column.name in mirrored else 1
            values = sign * values[inliers]
            worst[name], best[name] = sign * float(values.min()), sign * float(values.max())
            entropies[name] = entropy(values)
        if worst == best:
            raise InputError(Text("A ranking needs a column of numbers that vary."), "rank")
        return cls(worst, best, entropies)

    def weights(self, pipeline: Pipeline, learned: Mapping[str, Any]) -> Floats:
        """The features' weights, adding up to 1: the method's, or else the entropy weights."""
        if (weights := method_weights(pipeline, learned)) is None:
            weights = 1 - np.array([self.entropies[name] for name in pipeline.names])
        return weights / weights.sum()

    def row_scores(self, prepared: Prepared, learned: Mapping[str, Any]) -> Floats:
        scores, weights = np.zeros(len(prepared.rows)), self.weights(prepared.pipeline, learned)
        for k, name in enumerate(prepared.pipeline.names):
            span = self.best[name] - self.worst[name]
            scores += weights[k] * ((prepared.original(k) - self.worst[name]) / (span or np.inf))
        return scores


def method_weights(pipeline: Pipeline, learned: Mapping[str, Any]) -> Floats | None:
    """The weights that the clustering method gave the features; None if it weighted other axes."""
    weights, axes = learned.get("feature_weights"), pipeline.axis_of_column
    if weights is None or not axes.keys() >= set(pipeline.names):
        return None
    weights = weights[[axes[name] for name in pipeline.names]]
    return weights if weights.any() else None


STEPS = (Scoring,)

"""Checks for features that distort the distance.

Each also looks within the clusters, so that what the clusters themselves cause (a wide range, a
correlation) raises no alarm.
"""

import numpy as np

from ..analysis.sampling import inlier_sample, rows_for
from ..clustering.batch import one_hot
from ..clustering.partition import Partition
from ..core.arrays import Floats
from ..core.messages import Fix, Notice, Text
from ..core.statistics import unit_length
from ..preparation.steps.rotation import Rotation, unrotated

SAMPLE_ROWS = 1500
LONG_TAIL_FROM = 1.5  # skewness
DOMINANT_SHARE = 0.9
DOMINANT_RATIO = 25  # of variances: five times the spread
DOMINANT_RATIO_WITHIN = 10
DUPLICATE_FROM = 0.98
DUPLICATE_WITHIN = 0.9
MAKES_CLUSTERS, FOLLOWS_CLUSTERS = 0.6, 0.1  # shares of a column's variance between clusters
FEWEST_ROWS = 20  # for a correlation
MOST_COMPARED = 500  # features; among more, one repeat has no say


class FeatureChecks:
    """The checks, on a sample of the rows that are in a cluster and not set aside."""

    def __init__(self, partition: Partition) -> None:
        prepared, labels = partition.prepared, partition.assignment.labels
        sample = inlier_sample(prepared, rows_for(len(prepared.pipeline.columns), SAMPLE_ROWS))
        sample = sample[labels[sample] >= 0]
        self.partition, self.settings = partition, partition.settings
        self.sample, self.labels = prepared.subset(sample), labels[sample]
        self.names = np.array(partition.features, object)
        self.x = unrotated(self.sample)
        self.scaled = self.x[:, : len(self.names)]  # without the axes of categories
        # Whether each column of `scaled` is one feature, whatever the row's others are.
        self.are_separate = self.settings.scale != "row" and self.scaled.shape[1] == len(self.names)

    def notices(self) -> list[Notice | None]:
        return [self._dominant(), self._duplicates(), self._lone_column()] if len(self.x) else []

    @property
    def is_skewed(self) -> bool:
        """Whether some axis has a long upper tail."""
        centered = self.sample.x - self.sample.x.mean(0)
        return bool(np.any(np.mean(centered**3, 0) > LONG_TAIL_FROM * centered.std(0) ** 3))

    def _within(self, values: Floats) -> Floats:
        """Subtract from each row the mean of its cluster."""
        members = one_hot(self.labels, self.labels.max() + 1)
        return (
            values - (members @ values / np.maximum(members.sum(1, keepdims=True), 1))[self.labels]
        )

    def _dominant(self) -> Notice | None:
        """Warn if a few features with a wide range make nearly all of the distance."""
        settings, weighted = self.settings, self.partition.feature_weights is not None
        rescaled = settings.scale == "zscore" or settings.distance == "mahalanobis" or weighted
        if len(self.names) < 2 or rescaled or not self.are_separate:
            return None
        total, within = self.scaled.var(0), self._within(self.scaled).var(0)
        order = np.argsort(-total)
        count = int(np.searchsorted(total[order].cumsum(), DOMINANT_SHARE * total.sum())) + 1
        top, rest = order[:count], order[count:]
        if (
            count > max(1, len(order) // 3)
            or total[top].mean() <= DOMINANT_RATIO * total[rest].mean()
            or within[top].mean() <= DOMINANT_RATIO_WITHIN * within[rest].mean()
        ):
            return None
        message = Text(
            "{share:.0%} of the distance between rows comes from {names} alone, so the other "
            "features hardly count.",
            share=float(total[top].sum() / total.sum()),
            names=self.names[top].tolist(),
        )
        fix = Fix(Text("Scale with z-scores"), {"scale": "zscore"})
        return Notice("feature_dominates", message, "warning", fix)

    def _duplicates(self) -> Notice | None:
        """Warn of features that nearly repeat others, unless the method discounts them."""
        partition, settings, (rows, width) = self.partition, self.settings, self.scaled.shape
        typed_weights = partition.feature_weights is not None and settings.feature_weights
        discounted = (
            settings.distance == "mahalanobis" or partition.method.learns_shapes or typed_weights
        )
        # Curves, log-ratios and rows of length 1 tie the features together by construction.
        tied = settings.scale == "row" or not self.sample.pipeline.without(Rotation).invertible
        if discounted or tied or rows < FEWEST_ROWS + partition.clusters or width > MOST_COMPARED:
            return None
        values = _winsorized(self.scaled)
        alike = np.triu(np.abs(_correlations(values)) >= DUPLICATE_FROM, 1)
        if not alike.any():
            return None
        alike &= np.abs(_correlations(self._within(values))) >= DUPLICATE_WITHIN
        originals: dict[str, str] = {}  # by their repeats
        for first, second in self.names[np.argwhere(alike)]:
            if first not in originals:
                originals.setdefault(second, first)
        if not originals:
            return None
        message = Text(
            "Some features nearly repeat each other, so that one thing counts twice: {pairs}.",
            pairs=[f"{original} ≈ {repeat}" for repeat, original in originals.items()],
        )
        changes: dict[str, object] = {"roles": dict.fromkeys(originals, "ignored")}
        if settings.components:
            changes["components"] = min(settings.components, width - len(originals))
        if settings.start_centers is not None:
            changes["start_centers"] = None
        fix = Fix(Text("Leave out {names}", names=[*originals]), changes)
        return Notice("duplicate_features", message, "warning", fix)

    def _lone_column(self) -> Notice | None:
        """Say if one column makes the clusters and no other follows it, as a time or a code may."""
        axes = self.sample.pipeline.without(Rotation).layout
        names, places = np.unique([axis.column or "" for axis in axes], return_inverse=True)
        if len(names) < 2 or not self.are_separate:
            return None
        total, within = (np.bincount(places, x.var(0)) for x in (self.x, self._within(self.x)))
        explained = 1 - np.divide(within, total, out=np.ones(len(names)), where=total > 0)
        second, first = explained.argsort()[-2:]
        chance = 2 * (self.partition.clusters - 1) / len(self.x)
        if explained[first] < MAKES_CLUSTERS or explained[second] > FOLLOWS_CLUSTERS + chance:
            return None
        message = Text(
            "“{name}” alone makes these clusters, and no other column follows it. Leave it out if "
            "it is a time, a direction or a code.",
            name=(name := str(names[first])),
        )
        fix = Fix(Text("Leave out {names}", names=[name]), {"roles": {name: "ignored"}})
        return Notice("lone_column", message, "info", fix)


def _correlations(values: Floats) -> Floats:
    """Between the columns, with 0 for a constant one."""
    scores = unit_length((values - values.mean(0)).T)
    return scores @ scores.T


def _winsorized(values: Floats) -> Floats:
    """Pull in the lowest and the highest 1% of each column, and at least two rows of each."""
    ordered, extremes = np.sort(values, axis=0), max(len(values) // 100, 2)
    return np.clip(values, ordered[extremes], ordered[-1 - extremes])

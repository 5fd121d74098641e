"""What the axes of the scatter plot can show, and which two show the clusters best."""

from collections import Counter
from itertools import combinations

import numpy as np

from engine.analysis.sampling import core_sample
from engine.clustering.model import Placement
from engine.core.arrays import Bools, Floats, sample_indices
from engine.core.frozen import Frozen
from engine.core.messages import tr
from engine.preparation.steps.transform import Transform
from engine.result import Result

# A component's title names features that correlate with it this well, up to 3 and 30 letters.
NAMED_CORRELATION, MOST_NAMED, MOST_LETTERS = 0.5, 3, 30
TRIED_FEATURES, TRIED_ROWS = 10, 1000
MOST_DISTANCES = 20_000  # from rows to cluster means, for one pair of axes
MOST_TIED = 0.12  # the share of the rows at one value of a feature, beyond which points pile up
COMPONENT_PENALTY = 0.03  # features are easier to read, so they win even if this much less accurate


class Variable(Frozen):
    """What one axis shows."""

    kind: str  # "feature", "component", "membership" or "row"
    index: int = 0

    def title(self, result: Result) -> str:
        if self.kind == "feature":
            return result.model.pipeline.features[self.index].title
        if self.kind == "component":
            return _component_title(result, self.index)
        return tr("Top membership") if self.kind == "membership" else tr("Row number")

    def values(self, rows: Placement, result: Result) -> Floats:
        if self.kind == "feature":
            return rows.prepared.original(self.index)
        if self.kind == "component":
            projection = result.projection
            points = projection.points if rows is result else projection.apply(rows.prepared.x)
            return np.ascontiguousarray(points[:, self.index])
        if self.kind == "membership":
            return rows.assignment.memberships.max(1)
        return rows.table.source_rows[rows.prepared.rows].astype(float)

    def centers(self, result: Result) -> Floats:
        if self.kind == "feature":
            return result.centers[:, self.index]
        if self.kind == "component":
            return result.projection.centers[:, self.index]
        return np.full(result.clusters, np.nan)

    def prefers_log(self, result: Result) -> bool:
        """Whether it is a feature that was clustered by its logarithm, and spans a factor of 10."""
        pipeline = result.model.pipeline
        logs = transform.floors if (transform := pipeline.step(Transform)) else ()
        if self.kind != "feature" or pipeline.names[self.index] not in logs:
            return False
        values = self.values(result, result)
        return bool(values.max() > 10 * values.min())


def _component_title(result: Result, component: int) -> str:
    """A title such as "Rising Na, Cl; falling pH (PC 1, 51%)", from the features' correlations."""
    sample = core_sample(result.prepared, TRIED_ROWS)
    names, scores = result.model.pipeline.names, result.projection.points[sample, component]
    by_feature = result.prepared.subset(sample).originals().T.copy()
    if transform := result.model.pipeline.step(Transform):
        by_feature = transform.logarithms(by_feature)
    with np.errstate(invalid="ignore", divide="ignore"):
        r = np.nan_to_num([np.corrcoef(values, scores)[0, 1] for values in by_feature])
    named = [k for k in np.argsort(-abs(r))[:MOST_NAMED] if abs(r[k]) >= NAMED_CORRELATION]
    while len(named) > 1 and sum(len(names[k]) for k in named) > MOST_LETTERS:
        named.pop()
    up, down = ([names[k] for k in named if sign * r[k] > 0] for sign in (1, -1))
    trend = tr("Main trend {number}", number=component + 1)
    if up and down:
        trend = tr("Rising {up}; falling {down}", up=up, down=down)
    elif named:
        trend = tr("Rising {names}", names=up) if up else tr("Falling {names}", names=down)
    share = result.projection.explained[component]
    return tr("{trend} (PC {number}, {share:.0%})", trend=trend, number=component + 1, share=share)


def far_rows(result: Result) -> Bools:
    """Which of the used rows are unusual or set aside."""
    far = result.unusual[result.prepared.rows]
    far[[] if result.prepared.aside is None else result.prepared.aside] = True
    return far


def clearest_axes(result: Result) -> tuple[Variable, Variable]:
    """The two features that separate the clusters best, unless the first components do better."""
    rows = np.flatnonzero((result.assignment.labels >= 0) & ~far_rows(result))
    rows = rows[sample_indices(len(rows), min(TRIED_ROWS, MOST_DISTANCES // result.clusters), 0)]
    clusters, labels = np.unique(result.assignment.labels[rows], return_inverse=True)
    components = Variable("component", 0), Variable("component", 1)
    best = [Variable("feature", k) for k in result.description.ranking[:TRIED_FEATURES].tolist()]
    values = {variable: variable.values(result, result)[rows] for variable in (*components, *best)}
    ties = {v: max(Counter(values[v].tolist()).values(), default=0) for v in best}
    features = [v for v in best if ties[v] <= 2 + MOST_TIED * len(rows)]
    logs = {variable for variable in features if variable.prefers_log(result)}

    def accuracy(pair: tuple[Variable, Variable]) -> float:
        """The share of the points that lie nearest to their cluster's mean in a square plot."""
        log = not logs.isdisjoint(pair)
        xy = [np.log(values[v]) if log and values[v].min() > 0 else values[v] for v in pair]
        points = np.transpose(xy) / (np.ptp(xy, axis=1) + 1e-300)
        means = np.array([points[labels == k].mean(0) for k in range(len(clusters))])
        nearest = np.square(points[:, None] - means).sum(2).argmin(1)
        return float(np.mean(nearest == labels)) - COMPONENT_PENALTY * (pair == components)

    return max([components, *combinations(features, 2)], key=accuracy) if len(rows) else components

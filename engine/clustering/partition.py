"""One fit of one method to a prepared table."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats, Ints, sample_indices
from ..core.memory import require_memory
from ..core.messages import Fix, InputError, Notice, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import UNWATCHED, Progress
from ..core.statistics import cluster_means, median
from ..core.threads import one_blas_thread
from ..preparation.prepared import Pipeline, Prepared
from .balance import balanced
from .geometry import coinciding
from .method import Assignment, Fit, Fitted, Method, Task
from .method_options import settings_in_use
from .methods import METHODS
from .model import Model, Placement
from .rows import PROBE_ROWS, Rows
from .shuffling import row_keys


class Partition(Placement):
    """A model, together with the rows that it was fitted to and their memberships."""

    fit_notices: tuple[Notice, ...]  # what the fit itself shows, before any further analysis

    @property
    def settings(self) -> Settings:
        return self.model.settings

    @property
    def settings_in_use(self) -> Settings:
        return settings_in_use(self.settings)

    @property
    def method(self) -> Method:
        return self.model.method

    @property
    def features(self) -> tuple[str, ...]:
        return self.model.pipeline.names

    @property
    def centers(self) -> Floats:
        """Clusters × features, in original units."""
        return self.model.centers

    @property
    def fuzzifier(self) -> float:
        return self.model.fit.fuzzifier

    @property
    def objective(self) -> float:
        return self.assignment.objective

    @property
    def history(self) -> tuple[float, ...]:
        return self.model.fit.history

    @property
    def iterations(self) -> int:
        return len(self.history)

    @property
    def converged(self) -> bool:
        return self.model.fit.converged

    @property
    def medoids(self) -> Ints | None:
        """The table's row (from 0) that is each cluster's center, if the centers are rows."""
        places = self.model.fit.learned.get("medoids")
        return None if places is None else self.prepared.inliers.rows[places[self.model.order]]

    @property
    def feature_weights(self) -> Floats | None:
        """One for each of `prepared.pipeline.axes`, if the method weights them."""
        return self.model.fit.learned.get("feature_weights")


def fitted_of(partition: Partition) -> Fitted:
    settings, fit = partition.settings_in_use, partition.model.fit
    return Fitted(settings, partition.prepared, fit, partition.assignment, partition.medoids)


@one_blas_thread()
def fit_partition(
    prepared: Prepared,
    settings: Settings,
    progress: Progress = UNWATCHED,
    begin: Floats | None = None,
) -> Partition:
    """Fit `settings.method`, from the prepared centers `begin` if they are given."""
    inliers, pipeline, source = prepared.inliers, prepared.pipeline, prepared.table.source
    rows = replace(Rows.centered(inliers.x, inliers.weights), keys=partial(row_keys, inliers))
    origin, axes = rows.origin, pipeline.axes
    begin = _typed_centers(pipeline, settings_in_use(settings)) if begin is None else begin
    start = None if begin is None else begin - origin
    placed = rows if inliers is prepared else Rows(prepared.x, prepared.weights, origin)
    fit, assignment = fit_rows(rows, settings, progress, axes, start, placed)
    centers, scaled = _centers(prepared, METHODS[settings.method], fit, assignment, origin)

    # Number the clusters by their mean score if a step ranks the rows, and else by their size.
    sizes, by_step = assignment.sizes, (s.row_scores(prepared, fit.learned) for s in pipeline.steps)
    if (scores := next((each for each in by_step if each is not None), None)) is not None:
        order = np.argsort(-cluster_means(scores, assignment.labels, len(sizes)), kind="stable")
    else:  # ties go by the centers, in a way that the columns' order does not change
        by_name = (scaled - origin)[:, np.argsort(axes)[::-1]] / np.sqrt(rows.spread)
        order = np.lexsort((*by_name.round(3).T, by_name.sum(1).round(3), -sizes))
    assignment, centers, scaled = assignment.renumbered(order), centers[order], scaled[order]

    usual_labels = np.where(prepared.extreme, -1, assignment.labels)
    reach = reach_of(prepared.x, usual_labels, scaled, placed.spread)
    model = Model(settings, pipeline, origin, fit, order, centers, scaled, reach, source)
    notices = (*fit.notices, *_fit_notices(model, assignment, placed.spread))
    return Partition(prepared, model, assignment, notices)


def fit_rows(
    rows: Rows,
    settings: Settings,
    progress: Progress,
    axes: tuple[str, ...],
    start: Floats | None = None,
    placed: Rows | None = None,
) -> tuple[Fit, Assignment]:
    """Fit `settings.method` to some rows, and assign them or the `placed` rows."""
    method, used = METHODS[settings.method], settings_in_use(settings)
    if used.distance == "manhattan" and not method.manhattan:
        message = Text(
            "{method} cannot use the Manhattan distance. These can: {others:all}.",
            method=method.label,
            others=[other.label for other in METHODS.values() if other.manhattan],
        )
        fix = Fix(Text("Use the Euclidean distance"), {"distance": "euclidean"})
        raise InputError(message, "distance", (fix,))
    clusters = used.clusters if start is None else len(start)
    if clusters == AUTO:
        require_distinct_rows(rows.x, 2)
        clusters = method.count_clusters(rows, used, progress.part(0, 0.4))
        progress = progress.part(0.4, 1)
    require_distinct_rows(rows.x, clusters)
    require_memory(len(rows), rows.width, clusters)
    task = Task(rows, clusters, used, progress.part(0, 0.8), axes, start, -rows.origin)
    placed = placed or rows
    fit = method.fit(task if used.balance == "none" else balanced(task))
    assignment = method.assign(fit, placed, progress.part(0.8, 0.9))
    correcting = replace(task, rows=placed, progress=progress.part(0.9, 1))
    return fit, method.correct(assignment, correcting)


def distinct_rows(x: Floats, enough: int) -> int:
    """The number of distinct rows, counted no further than `enough`."""
    for size in (4 * enough, 200 * enough, len(x)):
        sample = np.ascontiguousarray(x[sample_indices(len(x), size, 0)]) + 0.0  # no negative zero
        count = len(np.unique(sample.view(f"V{sample.itemsize * sample.shape[1]}")))
        if count >= enough or size >= len(x):
            break
    return min(count, enough)


def require_distinct_rows(x: Floats, clusters: int) -> None:
    count = distinct_rows(x, clusters)
    if count < 2:
        raise InputError(Text("Nothing varies: all rows are the same in every feature."))
    if count < clusters:
        message = Text(
            "There are only {count} distinct rows, so {clusters} clusters cannot be formed. "
            "The largest possible number is {count}.",
            count=count,
            clusters=clusters,
        )
        raise InputError(message, "clusters")


def _typed_centers(pipeline: Pipeline, settings: Settings) -> Floats | None:
    """The starting centers that the user typed, if any, in prepared units."""
    if settings.start_centers is None:
        return None
    centers = np.array(settings.start_centers)
    if centers.shape[1] == len(pipeline.offered):
        centers = centers[:, np.isin(pipeline.offered, pipeline.names)]
    count = max(len(centers), 2) if settings.clusters == AUTO else settings.clusters
    if centers.shape != (count, len(pipeline.features)):
        message = Text(
            "The starting centers must be {count} rows of {width:number|numbers}, for {names}.",
            count=count,
            width=len(pipeline.features),
            names=pipeline.names,
        )
        raise InputError(message, "start_centers")
    return pipeline.forward(centers)


def _centers(
    prepared: Prepared, method: Method, fit: Fit, assignment: Assignment, origin: Floats
) -> tuple[Floats, Floats]:
    """The centers in original and in prepared units: u^m-weighted means if there is no way back."""
    if (medoids := fit.learned.get("medoids")) is not None:
        chosen = prepared.inliers.subset(medoids)
        return chosen.originals(), chosen.x
    if method.has_centers and prepared.pipeline.invertible:
        return prepared.pipeline.backward(fit.centers + origin), fit.centers + origin
    weights = assignment.memberships**fit.fuzzifier
    if prepared.weights is not None:
        weights *= prepared.weights[:, None]
    if prepared.aside is not None:
        weights[prepared.aside] = 0
    weights[:, weights.sum(0) == 0] = 1  # a cluster without any members is put at the grand mean
    weights /= weights.sum(0)
    original = [prepared.original(j) @ weights for j in range(len(prepared.pipeline.features))]
    placed = fit.centers + origin if method.has_centers else weights.T @ prepared.x
    return np.reshape(original, (len(original), len(placed))).T, placed


def reach_of(x: Floats, labels: Ints, centers: Floats, spread: float) -> Floats:
    """For each cluster, the distance beyond which a row is far from it.

    That is 1.5 times the 98th percentile of its rows' distances, or 3 times the overall median.
    """
    probe = sample_indices(len(x), PROBE_ROWS, 0)
    probe = probe[labels[probe] >= 0]
    labels = labels[probe]
    distances = np.linalg.norm(x[probe] - centers[labels], axis=1)
    usual = max(2 * median(distances) if len(probe) else 0, 0.01 * np.sqrt(spread))
    by_cluster = [np.sort(distances[labels == cluster]) for cluster in range(len(centers))]
    return 1.5 * np.maximum([d[int(0.98 * len(d))] if len(d) else 0 for d in by_cluster], usual)


def _fit_notices(model: Model, assignment: Assignment, spread: float) -> Iterator[Notice]:
    """Warn of collapsed, coinciding or empty clusters, and of a run that did not converge."""
    settings, fit, clusters = model.settings, model.fit, len(model.order)
    automatic = Fix(Text("Use the automatic fuzzifier"), {"fuzzifier": AUTO})

    def fewer(surplus: int) -> Fix | None:
        count = clusters - surplus
        if count < 2 or "clusters" in model.method.without:
            return None
        return Fix(Text("Use {count} clusters", count=count), {"clusters": count})

    typed = settings_in_use(settings).fuzzifier != AUTO
    probe = assignment.memberships[sample_indices(len(assignment.labels), PROBE_ROWS, 0)]
    # The partition coefficient, from 0 where all memberships are 1/c to 1 where all are hard.
    crispness = (clusters * np.square(probe).sum(1).mean() - 1) / max(clusters - 1, 1)
    pairs = coinciding(model.prepared_centers, spread) if model.method.has_centers else []
    flat = crispness < 0.01 or (typed and len(pairs) == clusters * (clusters - 1) // 2)
    if fit.fuzzifier > 1 and flat and (pairs or typed):
        message = Text(
            "The clusters have collapsed: with the fuzzifier at {m:g}, every row belongs about "
            "equally to all of them.",
            m=fit.fuzzifier,
        )
        yield Notice("collapsed", message, "warning", automatic if typed else None)
    if pairs and not any(notice.code == "centers_coincide" for notice in fit.notices):
        message = Text(
            "Some centers coincide, so there are fewer clusters than it seems: {pairs}.",
            pairs=[f"{first + 1} = {second + 1}" for first, second in pairs],
        )
        fix = automatic if typed else fewer(len({second for _, second in pairs}))
        yield Notice("centers_coincide", message, "warning", fix)
    if empty := (np.flatnonzero(assignment.sizes == 0) + 1).tolist():
        message = Text("These clusters are no row's first choice: {numbers}.", numbers=empty)
        yield Notice("empty_cluster", message, "warning", fewer(len(empty)))
    if not typed and 1 < fit.fuzzifier < 2:
        message = Text(
            "The fuzzifier is {m:g}, because the usual 2 can blur clusters in data like this.",
            m=fit.fuzzifier,
        )
        yield Notice("fuzzifier_lowered", message)
    if not fit.converged:
        message = Text(
            "The centers were still moving after {count:iteration|iterations}.",
            count=len(fit.history),
        )
        longer = Fix(Text("Allow more iterations"), {"max_iter": max(5 * settings.max_iter, 1000)})
        yield Notice("not_converged", message, "warning", longer)

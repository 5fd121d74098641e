"""A result's rows as curves: the clusters' mean curves, their cores, and their shapes in words."""

import numpy as np

from ...analysis.description import Wording, joined_with_and
from ...clustering.partition import Partition
from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen, cached_on_argument
from ...core.messages import Text
from ...core.statistics import cluster_means, standardize_rows
from ...preparation.steps.transform import Transform
from .series import Series, series_of
from .steps import Replicates

CORE_CORRELATION = 0.5  # the least, of a core's curve with its cluster's
HIGH_FROM = 0.7  # of the way from a curve's lowest value to its highest
MOST_STRETCHES = 3  # in a cluster's name


class Curves(Frozen, eq=False):
    """The used rows and the clusters' centers, as values along a series."""

    series: Series
    values: Floats  # used rows × places
    centers: Floats  # clusters × places: the u^m-weighted means of the curves


class Cores(Frozen, eq=False):
    """How well each used row fits its cluster, and which rows fit well enough for its core."""

    memberships: Floats  # in the row's own cluster; 0 for noise
    correlations: Floats  # with that cluster's curve
    rows: Ints  # the cores' positions among the used rows: by cluster, highest membership first
    sizes: Ints


def series_in(partition: Partition) -> Series:
    """The places that were clustered: replicates share one only if the run averaged them."""
    titles = tuple(feature.title for feature in partition.model.pipeline.features)
    series = series_of(titles)
    if partition.model.pipeline.step(Replicates) or not series.has_replicates:
        return series
    order = np.argsort(series.places, kind="stable")  # the replicates stand side by side
    labels, positions = tuple(titles[k] for k in order), np.arange(len(order), dtype=float)
    return Series(series.title, positions, labels, np.argsort(order), series.recognized)


def curves_of(partition: Partition, standardized: bool) -> Curves:
    """The curves in the original units, or else each as its own z-scores."""
    prepared, series = partition.prepared, series_in(partition)
    by_feature = np.ascontiguousarray(prepared.originals().T)
    if standardized and (transform := prepared.pipeline.step(Transform)):
        by_feature = transform.convert(by_feature)
    by_place = series.averaged(by_feature)
    if standardized:
        standardize_rows(by_place)
    weights = partition.assignment.memberships**partition.fuzzifier + 1e-300
    if prepared.weights is not None:
        weights *= prepared.weights[:, None]
    if prepared.aside is not None:
        weights[prepared.aside] = 0
    return Curves(series, by_place.T, (by_place @ weights / weights.sum(0)).T)


@cached_on_argument
def cores_of(partition: Partition) -> Cores:
    curves, labels = curves_of(partition, standardized=True), partition.assignment.labels
    standardize_rows(curves.centers.T)
    correlations = (curves.values * curves.centers[labels]).mean(1)
    memberships = partition.assignment.memberships[np.arange(len(labels)), labels] * (labels >= 0)
    # A curve that is like no cluster's may still be much nearer to one than to the others.
    follows = partition.settings.scale != "row" or correlations >= CORE_CORRELATION
    rows = np.flatnonzero((memberships >= partition.settings.core) & (labels >= 0) & follows)
    rows = rows[np.lexsort((-memberships[rows], labels[rows]))]
    sizes = np.bincount(labels[rows], minlength=partition.clusters)
    return Cores(memberships, correlations, rows, sizes)


def core_rule(partition: Partition) -> Text:
    """What a curve in a core has, as part of a sentence."""
    core = partition.settings.core
    if partition.settings.scale != "row":
        return Text("a membership of at least {core:g}", core=core)
    return Text(
        "a membership of at least {core:g}, and a correlation of at least {least:g} with the "
        "cluster's curve",
        core=core,
        least=CORE_CORRELATION,
    )


def wordings(partition: Partition) -> list[Wording]:
    """Describe clusters of shapes as "High at 6–9 h", since the columns' levels say nothing."""
    if partition.settings.scale != "row":
        return []
    curves, cores, described = curves_of(partition, standardized=True), cores_of(partition), []
    means = cluster_means(cores.correlations, partition.assignment.labels, partition.clusters)
    for center, size, mean in zip(curves.centers, cores.sizes, np.nan_to_num(means), strict=True):
        high, low = (curves.series.name(place) for place in (center.argmax(), center.argmin()))
        facts = (
            Text("Highest at {high}, lowest at {low}", high=high, low=low),
            Text("{count:curve|curves} in the core", count=int(size)),
            Text("Mean correlation with its curve {mean:.2f}", mean=float(mean)),
        )
        name = Text("High at {places}", places=high_stretches(center, curves.series))
        described.append(Wording(name, facts))
    return described


def high_stretches(curve: Floats, series: Series) -> str | Text:
    """Name the stretches where a curve is highest, in their order."""
    high = curve >= curve.min() + HIGH_FROM * np.ptp(curve)
    runs = np.flatnonzero(np.diff(np.r_[0, high, 0])).reshape(-1, 2).tolist()
    highest = sorted(runs, key=lambda run: -curve[slice(*run)].max())[:MOST_STRETCHES]
    return joined_with_and([series.name(start, stop - 1) for start, stop in sorted(highest)])

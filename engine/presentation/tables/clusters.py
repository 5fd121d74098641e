"""Listings that describe and judge the clusters of one result."""

from typing import Any

import numpy as np

from ...analysis.description import phrase
from ...analysis.indices import INDEX_GUIDE, silhouette_is_sampled
from ...core.arrays import Ints
from ...core.formats import Format, format_number
from ...core.messages import prose, tr
from ...preparation.steps.transform import Transform
from ...result import Result
from ..listing import Listing

MOST_CATEGORIES = 100


def cluster_columns(result: Result) -> list[tuple[str, Format]]:
    """`Cluster`, and `Name` if the user has named any."""
    columns: list[tuple[str, Format]] = [(tr("Cluster"), "integer")]
    return [*columns, (tr("Name"), "text")] if _named(result) else columns


def cluster_cells(result: Result) -> list[tuple[Any, ...]]:
    """For each cluster, what stands under `cluster_columns`."""
    named = _named(result)
    return [(k, name) if named else (k,) for k, name in enumerate(result.names, 1)]


def feature_titles(result: Result) -> list[str]:
    return [feature.title for feature in result.model.pipeline.features]


def headed(titles: list[str], hint: Format) -> list[tuple[str, Format]]:
    return [(title, hint) for title in titles]


def clusters_listing(result: Result) -> Listing:
    """The first column is the cluster's name, which is "Cluster 1" unless the user gave one."""
    columns: list[tuple[str, Format]] = [
        (tr("Cluster"), "text"),
        (tr("Rows"), "integer"),
        (tr("Share"), "percent"),
        (tr("Mean membership"), "index"),
        (tr("What sets it apart"), "text"),
        (tr("Typical rows"), "text"),
    ]
    rows = [
        (
            name,
            portrait.size,
            portrait.share,
            portrait.mean_membership,
            portrait.words,
            tr(", ").join(map(str, portrait.typical_names)),
        )
        for name, portrait in zip(result.names, result.description.clusters, strict=True)
    ]
    return Listing.of(tr("Clusters"), columns, rows, clusters=range(result.clusters))


def traits_listing(result: Result) -> Listing:
    """The words of `clusters_listing`, with their numbers in original units."""
    columns: list[tuple[str, Format]] = [
        (tr("Cluster"), "text"),
        (tr("What sets it apart"), "text"),
        (tr("Median in the cluster"), "measure"),
        (tr("Median of all rows"), "measure"),
        (tr("Unit"), "text"),
    ]
    names, portraits = result.names, result.description.clusters
    traits = [(k, trait) for k, portrait in enumerate(portraits) for trait in portrait.traits]
    rows = [
        (names[k], phrase(t.level, t.name), t.median, t.overall, t.unit or None) for k, t in traits
    ]
    if not any(trait.unit for _, trait in traits):
        del columns[-1]
    cells = [row[: len(columns)] for row in rows]
    return Listing.of(tr("Telling features"), columns, cells, clusters=(k for k, _ in traits))


def centers_listing(result: Result) -> Listing:
    columns = [*cluster_columns(result), *headed(feature_titles(result), "number")]
    leads = cluster_cells(result)
    rows = [(*lead, *center) for lead, center in zip(leads, result.centers.tolist(), strict=True)]
    pipeline, note = result.model.pipeline, ""
    if pipeline.invertible and result.method.has_centers and (step := pipeline.step(Transform)):
        note = tr("After a logarithm, a center is a geometric mean, and so lies below the mean.")
        note *= bool(step.floors)
    return Listing.of(tr("Centers"), columns, rows, note, range(result.clusters))


def upright_centers(result: Result, most: int) -> Listing:
    """With a row for each feature, if there are more than `most`, and more than clusters."""
    listing, count = centers_listing(result), len(result.features)
    if count <= max(result.clusters, most):
        return listing
    columns: list[tuple[str, Format]] = [(tr("Feature"), "text")]
    columns += [(name, "measure") for name in result.names]
    rows = zip(listing.headers[-count:], *result.centers.tolist(), strict=True)
    return Listing.of(listing.title, columns, rows, listing.note)


def summary_listing(result: Result) -> Listing:
    summary, titles = result.summary, feature_titles(result)
    statistics = {
        tr("Mean"): summary.mean,
        tr("SD"): summary.sd,
        tr("Min"): summary.minimum,
        tr("Q1"): summary.q1,
        tr("Median"): summary.median,
        tr("Q3"): summary.q3,
        tr("Max"): summary.maximum,
        tr("Fuzzy mean"): summary.fuzzy_mean,
    }
    columns: list[tuple[str, Format]] = [
        *cluster_columns(result),
        (tr("Feature"), "text"),
        (tr("Count"), "integer"),
        *headed(list(statistics), "measure"),
    ]
    counts, values = summary.count.tolist(), np.dstack(list(statistics.values())).tolist()
    rows = [
        (*lead, title, counts[k][j], *values[k][j])
        for k, lead in enumerate(cluster_cells(result))
        for j, title in enumerate(titles)
    ]
    note = tr(
        "Of measured values only, without gaps and censored values. The fuzzy mean weights every "
        "row by its membership to the power m."
    )
    clusters = (k for k in range(result.clusters) for _ in titles)
    return Listing.of(tr("Summary"), columns, rows, note, clusters)


def ranking_listing(result: Result) -> Listing:
    description, titles = result.description, feature_titles(result)
    columns: list[tuple[str, Format]] = [
        (tr("Rank"), "integer"),
        (tr("Feature"), "text"),
        (tr("Separation"), "percent"),
    ]
    rows = [(k, titles[j], description.separation[j]) for k, j in enumerate(description.ranking, 1)]
    notes = [tr("Separation is the share of a feature's variance that lies between the clusters.")]
    if description.sampled:
        notes.append(tr("Measured on a sample of the rows."))
    return Listing.of(tr("Features that separate the clusters"), columns, rows, prose(notes))


def indices_listing(result: Result) -> Listing:
    columns: list[tuple[str, Format]] = [
        (tr("Index"), "text"),
        (tr("Value"), "index"),
        (tr("Better"), "text"),
        (tr("How to read it"), "text"),
    ]
    higher, lower = tr("higher"), tr("lower")
    better = {"higher": higher, "lower": lower}
    rows: list[tuple[Any, ...]] = [
        (guide.label, result.indices[name], better[guide.better], guide.reading)
        for name, guide in INDEX_GUIDE.items()
    ]
    if agreement := result.agreement:
        matched = tr("The share of labeled rows in the cluster that is matched to their label.")
        by_chance = tr("Agreement with the labels: 1 is perfect, and 0 is no better than chance.")
        shared = tr("What the clusters tell about the labels, from 0 for nothing to 1 for all.")
        rows += [
            (tr("Accuracy"), agreement.accuracy, higher, matched),
            (tr("Adjusted Rand index (ARI)"), agreement.ari, higher, by_chance),
            (tr("Normalized mutual information (NMI)"), agreement.nmi, higher, shared),
        ]
    sampled = silhouette_is_sampled(result)
    note = tr("The silhouettes were measured on a sample of the rows.") if sampled else ""
    return Listing.of(tr("Indices"), columns, rows, note)


def convergence_listing(result: Result) -> Listing | None:
    """None for a method that does not iterate."""
    if not result.history:
        return None
    columns: list[tuple[str, Format]] = [
        (tr("Converged"), "text"),
        (tr("Iterations"), "integer"),
        (tr("First objective"), "number"),
        (tr("Final objective"), "number"),
    ]
    converged = tr("Yes") if result.converged else tr("No")
    row = (converged, result.iterations, result.history[0], result.objective)
    return Listing.of(tr("Convergence"), columns, [row])


def confusion_listing(result: Result) -> Listing | None:
    """None without labels."""
    agreement, label = result.agreement, result.table.label
    if agreement is None or label is None:
        return None
    counts, headers = agreement.confusion, result.names
    if agreement.unassigned.any():
        counts = np.column_stack([counts, agreement.unassigned])
        headers = [*headers, tr("No cluster")]
    note = tr(
        "{right:,} of {rows:,} labeled rows ({accuracy:.1%}) are in the cluster that is matched to "
        "their label. ARI {ari}, NMI {nmi}.",
        right=agreement.rows - agreement.errors,
        rows=agreement.rows,
        accuracy=agreement.accuracy,
        ari=format_number(agreement.ari, "index"),
        nmi=format_number(agreement.nmi, "index"),
    )
    columns = [*headed([label.title], "text"), *headed(headers, "integer")]
    return Listing.of(tr("Confusion matrix"), columns, counted(agreement.classes, counts), note)


def _named(result: Result) -> bool:
    return any(style.name for style in result.styles)


def counted(names: tuple[str, ...], counts: Ints) -> list[tuple[Any, ...]]:
    """A row for each name, and one for all that are too many to show."""
    rows = [(name, *line) for name, line in zip(names[:MOST_CATEGORIES], counts, strict=False)]
    if rest := max(len(names) - MOST_CATEGORIES, 0):
        rows.append((tr("({count:,} more)", count=rest), *counts[MOST_CATEGORIES:].sum(0)))
    return rows

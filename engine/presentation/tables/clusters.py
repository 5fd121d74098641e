"""Listings that describe and judge the clusters of one result."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...analysis.indices import INDEX_GUIDE, silhouette_is_sampled
from ...analysis.profile import ProfileRow, is_amount, is_yes_or_no
from ...analysis.summary import members
from ...core.arrays import Floats, Ints
from ...core.formats import Format, format_number
from ...core.messages import prose, tr
from ...plugins import all_fields
from ...preparation.steps.censoring import CENSORED
from ...preparation.steps.transform import Transform
from ...result import Result
from ...table.table import Column, Kind, Table
from ..listing import Listing, display_width

MOST_CATEGORIES = 100
FEW_MEMBERS = 60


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


def censored_column(columns: Sequence[Column]) -> list[tuple[str, Format]]:
    return headed([tr("Censored")] if any(column.censored for column in columns) else [], "integer")


def what_counts(result: Result, columns: Sequence[Column]) -> Iterator[str]:
    """The note on cells that statistics of these columns do not take as they stand."""
    if any(column.censored for column in columns):
        rule = str(CENSORED.choices[result.settings.censored]).lower()
        yield tr("Values below a detection limit count as in the clustering: {rule}.", rule=rule)
    if result.counted_rows.on_map and (aside := result.prepared.aside) is not None:
        yield tr("Without the {count:point|points} that shaped no zone.", count=len(aside))


def medians_or_means(lines: Sequence[ProfileRow]) -> Iterator[str]:
    means = [line.column.name for line in lines if line.averaged]
    if len(means) < len(lines):
        yield tr("Medians, but means for {names}.", names=means) if means else tr("Medians.")
    elif means:
        yield tr("Means.")


def has_row_names(table: Table) -> bool:
    return table.identifier is not None and table.identifier.kind == Kind.TEXT


def clusters_listing(result: Result) -> Listing:
    """The first column is the cluster's name, which is "Cluster 1" unless the user gave one."""
    columns = [*_size_columns(), *headed([tr("Mean membership")], "index"), _facts_column()]
    if result.field_fit:  # the zones' own table has shares of the area
        columns[2] = tr("Share of the rows"), "percent"
    rows = []
    for name, one in zip(result.names, result.description.clusters, strict=True):
        labels = [result.table.row_label(row) for row in one.typical]
        typical = [tr("Typical rows: {names}", names=labels)]
        text = "\n".join(
            [*map(str, one.facts), *typical * bool(one.typical and not result.field_fit)]
        )
        rows.append((name, one.size, one.share, one.mean_membership, text))
    return Listing.of(tr("Clusters"), columns, rows, clusters=range(result.clusters))


def cards_listing(result: Result, _: int) -> Listing:
    """The same for a first page: with suggested names, and the members if they are few."""
    description, columns, rows = result.description, [*_size_columns(), _facts_column()], []
    heading, named = _named_members(result) or ("", [])
    columns += headed([heading] if named else [], "text")
    for k, (one, suggested) in enumerate(
        zip(description.clusters, description.suggested_names, strict=True)
    ):
        name, facts = [result.names[k]], [f"•\N{NO-BREAK SPACE}{fact}" for fact in one.facts]
        if suggested and not result.styles[k].name:
            # Beside a column of members, there is no room for it under the name.
            name, facts = (name, [suggested, *facts]) if named else ([*name, suggested], facts)
        rows.append(("\n".join(name), one.size, one.share, "\n".join(facts), *named[k : k + 1]))
    cited = {trait.row for one in description.clusters for trait in one.stated_traits}
    note = prose(
        medians_or_means([n for n in description.profile if n in cited and not n.is_share])
    )
    return Listing.of(tr("Clusters"), columns, rows, note, range(result.clusters))


def _size_columns() -> list[tuple[str, Format]]:
    return [(tr("Cluster"), "text"), (tr("Rows"), "integer"), (tr("Share"), "percent")]


def _facts_column() -> tuple[str, Format]:
    return tr("What sets it apart"), "text"


def _named_members(result: Result) -> tuple[str, list[str]] | None:
    """A heading, and for each cluster all its members if they are few, or else the typical ones."""
    if own := next(filter(None, (field.members(result) for field in all_fields())), None):
        return own
    if not has_row_names(result.table):
        return None
    typical = tr("Typical rows"), [_labels(result, rows) for rows in result.typical]
    return few_members(result) or typical


def few_members(result: Result, scores: Floats | None = None) -> tuple[str, list[str]] | None:
    """All, if there is room: the surest first, or those with the highest `scores`."""
    if len(rows := result.prepared.rows) > FEW_MEMBERS or not has_row_names(result.table):
        return None
    groups = [rows[own] for own in surest(result)]
    if scores is not None:
        groups = [own[np.argsort(-scores[own], kind="stable")] for own in groups]
    everyone = [_labels(result, own.tolist()) for own in groups]
    fits = display_width("".join(everyone)) <= 8 * FEW_MEMBERS
    return (tr("Members"), everyone) if fits else None


def surest(result: Result) -> list[Ints]:
    """For each cluster, its places among the used rows, by falling membership."""
    assignment = result.assignment
    return [
        own[np.argsort(-assignment.memberships[own, k], kind="stable")]
        for k, own in enumerate(members(assignment.labels, result.clusters))
    ]


def _labels(result: Result, rows: Sequence[int]) -> str:
    """A short name is not broken between lines."""
    names = (str(result.table.row_label(row)) for row in rows)
    return tr(", ").join(n.replace(" ", "\N{NO-BREAK SPACE}") if len(n) < 12 else n for n in names)


def centers_listing(result: Result) -> Listing:
    """The method's own centers. Those of a yes/no column are shares."""
    pipeline, centers = result.model.pipeline, result.centers.copy()
    step = pipeline.step(Transform)
    logged = step.floors if step and pipeline.invertible and result.method.has_centers else {}
    columns = cluster_columns(result)
    for feature, column, line in zip(
        pipeline.features, result.prepared.columns, centers.T, strict=True
    ):
        line[np.abs(line) < 1e-9 * np.abs(line).max()] = 0  # the pull of other clusters' rows
        share = line.max() <= 1 and is_yes_or_no(column.values)
        if share and (floor := logged.get(feature.name)):  # a "no" counted as the floor
            line[:] = (1 - np.log(line) / np.log(floor)).round(9).clip(0)
        columns.append((feature.title, "percent" if share else "number"))
    leads = cluster_cells(result)
    rows = [(*lead, *center) for lead, center in zip(leads, centers.tolist(), strict=True)]
    note = tr("After a logarithm, a center is a geometric mean, and so lies below the mean.")
    return Listing.of(tr("Centers"), columns, rows, note * bool(logged), range(result.clusters))


def upright_centers(result: Result, most: int) -> Listing:
    """With a row for each feature, if there are more than `most`, and more than clusters."""
    listing, count = centers_listing(result), len(result.features)
    if count <= max(result.clusters, most):
        return listing
    columns: list[tuple[str, Format]] = [(tr("Feature"), "text")]
    columns += headed(result.names, "typical")
    rows = zip(listing.headers[-count:], *(row[-count:] for row in listing.rows), strict=True)
    hints = ("percent" if hint == "percent" else "typical" for hint in listing.formats[-count:])
    upright = Listing.of(listing.title, columns, rows, listing.note)
    return replace(upright, row_formats=tuple(hints))


def summary_listing(result: Result) -> Listing:
    summary, titles, features = result.summary, feature_titles(result), result.prepared.columns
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
        (tr("Share of total"), "percent"),
        *censored_column(features),
    ]
    counts, values = summary.count.tolist(), np.dstack(list(statistics.values())).tolist()
    shares = np.where([*map(is_amount, features)], summary.share_of_total, np.nan).tolist()
    censored = [result.counted_rows.censored(column).tolist() for column in features]
    rows = [
        (*lead, title, counts[k][j], *values[k][j], shares[k][j], censored[j][k])[: len(columns)]
        for k, lead in enumerate(cluster_cells(result))
        for j, title in enumerate(titles)
    ]
    fuzzy = tr("The fuzzy mean weights every row by its membership to the power m.")
    note = prose([*what_counts(result, features), fuzzy])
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
    all_fitted = result.prepared.aside is None and not result.field_fit
    final = result.objective if all_fitted else result.history[-1]  # of the same rows as the first
    row = (converged, result.iterations, result.history[0], final)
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

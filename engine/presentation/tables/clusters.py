"""Listings that describe and judge the clusters of one result, and what other listings share."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ...analysis.indices import INDEX_GUIDE, silhouette_is_sampled
from ...analysis.profile import ProfileRow, is_amount, is_yes_or_no
from ...analysis.summary import members
from ...core.arrays import Floats, Ints
from ...core.formats import Format, format_number
from ...core.messages import Text, prose, tr
from ...field import all_fields
from ...preparation.steps.censoring import CENSORED
from ...preparation.steps.transform import Transform
from ...result import Result
from ...table.table import Column, Kind, Table
from ..listing import Listing, ListingColumn, display_width

MOST_CATEGORIES = 100  # values of one category, or labels, that get a row
FEW_MEMBERS = 60  # of all clusters, which a first page can name
MEMBERS_WIDTH = 8 * FEW_MEMBERS  # the characters that it has for them
SHORT_NAME = 12  # characters


def by_cluster(
    result: Result, title: str, clusters: Ints, columns: Sequence[ListingColumn], note: str
) -> Listing:
    """A listing whose rows begin with the numbers of their `clusters`, and any names given."""
    named = any(style.name for style in result.styles)
    names = np.array(result.names, object)[clusters] if named else None
    columns = [(tr("Cluster"), "integer", clusters + 1), (tr("Name"), "text", names), *columns]
    return Listing.by_columns(title, columns, note, clusters=clusters.tolist())


def with_sizes(result: Result, title: str, columns: list[ListingColumn], note: str = "") -> Listing:
    """A listing with a row for each cluster, which begins with its name and its number of rows."""
    sizes: ListingColumn = tr("Rows"), "integer", result.sizes
    columns = [(tr("Cluster"), "text", result.names), sizes, *columns]
    return Listing.by_columns(title, columns, note, clusters=range(result.clusters))


def headed(titles: list[str], hint: Format) -> list[tuple[str, Format]]:
    """Pair each title with one format, as headers for `Listing.of`."""
    return [(title, hint) for title in titles]


def yes_or_no(answer: object) -> str:
    return tr("Yes") if answer else tr("No")


def feature_titles(result: Result) -> list[str]:
    return [feature.title for feature in result.model.pipeline.features]


def censored_counts(result: Result, columns: Sequence[Column]) -> Ints | None:
    """Count the censored cells, as columns × clusters. None if these columns have none."""
    counts = np.array([result.counted_rows.censored(column) for column in columns])
    return counts if any(column.censored for column in columns) else None


def counting_notes(result: Result, columns: Sequence[Column]) -> Iterator[str]:
    """The notes on cells that statistics of these columns do not take as they stand."""
    if any(column.censored for column in columns):
        rule = str(CENSORED.choices[result.settings.censored]).lower()
        yield tr("Values below a detection limit count as in the clustering: {rule}.", rule=rule)
    if result.counted_rows.on_map and (aside := result.prepared.aside) is not None:
        yield tr("Without the {count:point|points} that shaped no zone.", count=len(aside))


def sampling_note(sentences: list[Text], sampled: bool, rows: int | None = None) -> str:
    """Join the sentences, and say if the study took a sample, of how many `rows` if known."""
    counted = Text("Measured on a sample of {count:,} rows.", count=rows)
    sample = Text("Measured on a sample of the rows.") if rows is None else counted
    return prose([*sentences, sample] if sampled else sentences)


def medians_or_means(profile: Sequence[ProfileRow]) -> Iterator[str]:
    """The note that says which statistic these rows show."""
    means = [row.column.name for row in profile if row.averaged]
    if len(means) < len(profile):
        yield tr("Medians, but means for {names}.", names=means) if means else tr("Medians.")
    elif means:
        yield tr("Means.")


def has_row_names(table: Table) -> bool:
    return table.identifier is not None and table.identifier.kind == Kind.TEXT


def clusters_listing(result: Result) -> Listing:
    """Each cluster's name, size, mean membership, traits and typical rows."""
    clusters, texts = result.description.clusters, []
    for cluster in clusters:
        lines = [*map(str, cluster.facts)]
        if cluster.typical and not result.field_fit:
            labels = [*map(result.table.row_label, cluster.typical)]
            lines.append(tr("Typical rows: {names}", names=labels))
        texts.append("\n".join(lines))
    share = tr("Share of the rows") if result.field_fit else tr("Share")  # zones also share an area
    columns: list[ListingColumn] = [
        (share, "percent", [cluster.share for cluster in clusters]),
        (tr("Mean membership"), "index", [cluster.mean_membership for cluster in clusters]),
        (tr("What sets it apart"), "text", texts),
    ]
    return with_sizes(result, tr("Clusters"), columns)


def cards_listing(result: Result, _: int) -> Listing:
    """The clusters for a first page: with suggested names, and the members if they are few."""
    description, names, texts = result.description, [*result.names], []
    clusters, (heading, named) = description.clusters, _named_members(result) or ("", None)
    for k, suggested in enumerate(description.suggested_names):
        facts = [f"•\N{NO-BREAK SPACE}{fact}" for fact in clusters[k].facts]
        if suggested and not result.styles[k].name:
            if named:  # beside a column of members, there is no room for it under the name
                facts.insert(0, suggested)
            else:
                names[k] += "\n" + suggested
        texts.append("\n".join(facts))
    columns: list[ListingColumn] = [
        (tr("Cluster"), "text", names),
        (tr("Rows"), "integer", result.sizes),
        (tr("Share"), "percent", [cluster.share for cluster in clusters]),
        (tr("What sets it apart"), "text", texts),
        (heading, "text", named or None),
    ]
    cited = {trait.row for cluster in clusters for trait in cluster.stated_traits}
    note = medians_or_means([r for r in description.profile if r in cited and not r.is_share])
    return Listing.by_columns(tr("Clusters"), columns, prose(note), clusters=range(len(names)))


def _named_members(result: Result) -> tuple[str, list[str]] | None:
    """A heading, and for each cluster all its members if they are few, or else the typical ones."""
    of_field = next(filter(None, (field.members(result) for field in all_fields())), None)
    if of_field or not has_row_names(result.table):
        return of_field
    typical = tr("Typical rows"), [_labels(result, rows) for rows in result.typical]
    return few_members(result) or typical


def few_members(result: Result, scores: Floats | None = None) -> tuple[str, list[str]] | None:
    """A heading and each cluster's members, if all fit: by falling `scores` or membership."""
    if len(rows := result.prepared.rows) > FEW_MEMBERS or not has_row_names(result.table):
        return None
    groups = [rows[places] for places in members_by_membership(result)]
    if scores is not None:
        groups = [group[np.argsort(-scores[group], kind="stable")] for group in groups]
    everyone = [_labels(result, group.tolist()) for group in groups]
    return (tr("Members"), everyone) if display_width("".join(everyone)) <= MEMBERS_WIDTH else None


def members_by_membership(result: Result) -> list[Ints]:
    """Each cluster's positions among the used rows, by falling membership."""
    groups = enumerate(members(result.assignment.labels, result.clusters))
    memberships = result.assignment.memberships
    return [group[np.argsort(-memberships[group, k], kind="stable")] for k, group in groups]


def _labels(result: Result, rows: Sequence[int]) -> str:
    """List the rows' names. A short name is not broken between lines."""
    names, space = (str(result.table.row_label(row)) for row in rows), "\N{NO-BREAK SPACE}"
    return tr(", ").join(n.replace(" ", space) if len(n) < SHORT_NAME else n for n in names)


def centers_listing(result: Result) -> Listing:
    """The method's own centers. Those of a yes/no column are shares."""
    pipeline, step = result.model.pipeline, result.model.pipeline.step(Transform)
    logged = step.floors if step and pipeline.invertible and result.method.has_centers else {}
    columns: list[ListingColumn] = []
    for j, feature in enumerate(pipeline.features):
        values = result.centers[:, j].copy()
        values[np.abs(values) < 1e-9 * np.abs(values).max()] = 0  # a trace of other clusters' rows
        share = values.max() <= 1 and is_yes_or_no(result.prepared.columns[j].values)
        if share and (floor := logged.get(feature.name)):  # a "no" counted as the floor
            values = (1 - np.log(values) / np.log(floor)).round(9).clip(0)
        columns.append((feature.title, "percent" if share else "number", values))
    note = tr("After a logarithm, a center is a geometric mean, and so lies below the mean.")
    clusters = np.arange(result.clusters)
    return by_cluster(result, tr("Centers"), clusters, columns, note if logged else "")


def transposed_centers(result: Result, most: int) -> Listing:
    """The centers with a row for each feature, if features outnumber `most` and the clusters."""
    listing, count = centers_listing(result), len(result.features)
    if count <= max(result.clusters, most):
        return listing
    columns = [*headed([tr("Feature")], "text"), *headed(result.names, "typical")]
    rows = zip(listing.headers[-count:], *(row[-count:] for row in listing.rows), strict=True)
    hints = ("percent" if hint == "percent" else "typical" for hint in listing.formats[-count:])
    return replace(Listing.of(listing.title, columns, rows, listing.note), row_formats=tuple(hints))


def summary_listing(result: Result) -> Listing:
    """The statistics, with a row for each cluster and feature."""
    summary, features = result.summary, result.prepared.columns
    shares = np.where([*map(is_amount, features)], summary.share_of_total, np.nan)
    censored = censored_counts(result, features)
    columns: list[ListingColumn] = [
        (tr("Feature"), "text", feature_titles(result) * result.clusters),
        (tr("Count"), "integer", summary.count.ravel()),
        (tr("Mean"), "measure", summary.mean.ravel()),
        (tr("SD"), "measure", summary.sd.ravel()),
        (tr("Min"), "measure", summary.minimum.ravel()),
        (tr("Q1"), "measure", summary.q1.ravel()),
        (tr("Median"), "measure", summary.median.ravel()),
        (tr("Q3"), "measure", summary.q3.ravel()),
        (tr("Max"), "measure", summary.maximum.ravel()),
        (tr("Fuzzy mean"), "measure", summary.fuzzy_mean.ravel()),
        (tr("Share of total"), "percent", shares.ravel()),
        (tr("Censored"), "integer", None if censored is None else censored.T.ravel()),
    ]
    fuzzy = tr("The fuzzy mean weights every row by its membership to the power m.")
    note = prose([*counting_notes(result, features), fuzzy])
    clusters = np.arange(result.clusters).repeat(len(features))
    return by_cluster(result, tr("Summary"), clusters, columns, note)


def ranking_listing(result: Result) -> Listing:
    description, order = result.description, result.description.ranking
    columns: list[ListingColumn] = [
        (tr("Rank"), "integer", range(1, len(order) + 1)),
        (tr("Feature"), "text", np.array(feature_titles(result), object)[order]),
        (tr("Separation"), "percent", description.separation[order]),
    ]
    about = Text("Separation is the share of a feature's variance that lies between the clusters.")
    note = sampling_note([about], description.sampled)
    return Listing.by_columns(tr("Features that separate the clusters"), columns, note)


def indices_listing(result: Result) -> Listing:
    better = {"higher": (higher := tr("higher")), "lower": tr("lower")}
    rows: list[tuple[object, ...]] = [
        (guide.label, result.indices[name], better[guide.better], guide.interpretation)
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
    columns: list[tuple[str, Format]] = [(tr("Index"), "text"), (tr("Value"), "index")]
    columns += headed([tr("Better"), tr("How to read it")], "text")
    note = tr("The silhouettes were measured on a sample of the rows.")
    return Listing.of(tr("Indices"), columns, rows, note * silhouette_is_sampled(result))


def convergence_listing(result: Result) -> Listing | None:
    if not result.history:  # the method does not iterate
        return None
    all_fitted = result.prepared.aside is None and not result.field_fit
    final = result.objective if all_fitted else result.history[-1]  # of the same rows as the first
    columns: list[ListingColumn] = [
        (tr("Converged"), "text", [yes_or_no(result.converged)]),
        (tr("Iterations"), "integer", [result.iterations]),
        (tr("First objective"), "number", [result.history[0]]),
        (tr("Final objective"), "number", [final]),
    ]
    return Listing.by_columns(tr("Convergence"), columns)


def confusion_listing(result: Result) -> Listing | None:
    """The counts of each label in each cluster. Labels beyond `MOST_CATEGORIES` share a row."""
    if not ((agreement := result.agreement) and (label := result.table.label)):
        return None
    counts, headers = agreement.confusion, result.names
    if agreement.unassigned.any():
        counts = np.column_stack([counts, agreement.unassigned])
        headers = [*headers, tr("No cluster")]
    rows = [(name, *counts[k]) for k, name in enumerate(agreement.classes[:MOST_CATEGORIES])]
    if len(rest := counts[MOST_CATEGORIES:]):
        rows.append((tr("({count:,} more)", count=len(rest)), *rest.sum(0)))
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
    return Listing.of(tr("Confusion matrix"), columns, rows, note)

"""Listings of who is in which cluster."""

import numpy as np

from ...analysis.agreement import aligned_labelings
from ...core.arrays import Ints
from ...core.formats import Format
from ...core.messages import Text, prose, tr
from ...result import Result
from ...table.table import Table
from ..listing import Listing
from .clusters import cluster_cells, cluster_columns, has_row_names, headed, surest

MOST_LISTED = 5000  # of one cluster, on a sheet
MOST_NAMED = 60  # of one cluster, in a sentence
MOST_PRINTED = 60  # rows of a comparison, on a page


def members_listing(result: Result) -> Listing:
    """A row for each member, the surest of each cluster first."""
    table, memberships = result.table, result.assignment.memberships
    columns: list[tuple[str, Format]] = [
        *cluster_columns(result),
        *_naming_columns(table),
        (tr("Membership"), "index"),
    ]
    rows, clusters = [], []
    for k, (lead, own) in enumerate(zip(cluster_cells(result), surest(result), strict=True)):
        own = own[:MOST_LISTED]
        shares = memberships[own, k].tolist()
        named = zip(_naming(table, result.prepared.rows[own]), shares, strict=True)
        rows += [(*lead, *names, membership) for names, membership in named]
        clusters += [k] * len(own)
    cut = tr("Of a larger cluster, the {count:,} surest are listed.", count=MOST_LISTED)
    note = cut * bool(result.sizes.max() > MOST_LISTED)
    return Listing.of(tr("Members"), columns, rows, note, clusters)


def roster_listing(result: Result, _: int) -> Listing | None:
    """The same with a row for each cluster, as a paper prints it. None for rows without names."""
    table, names = result.table, result.names
    if not has_row_names(table):
        return None
    columns: list[tuple[str, Format]] = [
        (tr("Cluster"), "text"),
        (tr("Rows"), "integer"),
        (tr("Members"), "text"),
    ]

    def named(own: Ints) -> Text:
        rows = result.prepared.rows[own[:MOST_NAMED]].tolist()
        items = Text("{phrases:all}", phrases=[table.distinct_name(row) for row in rows])
        more = len(own) - len(rows)
        return Text("{items} and {more} more", items=items, more=more) if more else items

    rows = [(name, len(own), named(own)) for name, own in zip(names, surest(result), strict=True)]
    notes = [tr("In order of falling membership.")] * (result.fuzzifier > 1)
    return Listing.of(tr("Members"), columns, rows, prose(notes), range(result.clusters))


def compared_rows_listing(result: Result, most_columns: int | None = None) -> Listing | None:
    """Each row's cluster under each variant. On a page, a long table keeps the disputed rows."""
    comparison = result.comparison
    if comparison is None or (rows := comparison.plotted) is None:
        return None
    if not (entries := [entry for entry in comparison.entries if entry.labels is not None]):
        return None
    found = [entry.labels for entry in entries if entry.labels is not None]
    labels = np.transpose(aligned_labelings([result.labels[rows], *found])[1:])
    notes = [tr("A group has the same number under every variant that finds it.")]
    if comparison.sampled:
        notes.append(tr("Measured on a sample of {count:,} rows.", count=len(rows)))
    if most_columns and len(rows) > MOST_PRINTED:
        disputed = np.flatnonzero(np.ptp(labels, axis=1))
        counts = {"count": len(disputed), "rows": len(rows)}
        notes.append(tr("The variants disagree on {count:,} of {rows:,} rows.", **counts))
        if len(disputed) > MOST_PRINTED:
            notes.append(tr("These are the first {count}.", count=MOST_PRINTED))
        rows, labels = rows[disputed[:MOST_PRINTED]], labels[disputed[:MOST_PRINTED]]
    naming = _naming_columns(result.table)[: 1 if most_columns else None]
    cells = [
        (*names[: len(naming)], *(label + 1 or None for label in own))
        for names, own in zip(_naming(result.table, rows), labels.tolist(), strict=True)
    ]
    columns = [*naming, *headed([str(entry.title) for entry in entries], "integer")]
    return Listing.of(tr("Clusters by variant"), columns, cells, prose(notes))


def _naming_columns(table: Table) -> list[tuple[str, Format]]:
    names = headed([table.identifier.title] if table.identifier else [], "text")
    return [*names, (tr("Source row"), "integer")]


def _naming(table: Table, rows: Ints) -> list[tuple[str | int | None, ...]]:
    numbers = table.source_rows[rows].tolist()
    if (identifier := table.identifier) is None:
        return [(number,) for number in numbers]
    return list(zip((identifier.text(row) or None for row in rows.tolist()), numbers, strict=True))

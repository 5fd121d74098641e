"""Listings of single rows: who is in which cluster, and which rows need a look."""

import numpy as np

from ...analysis.agreement import aligned_labelings
from ...analysis.indices import top_two
from ...core.arrays import Ints
from ...core.messages import Text, prose, tr
from ...judging.verdict import AMBIGUOUS_BELOW
from ...result import Result
from ...table.table import Table
from ..listing import Listing, ListingColumn
from .clusters import by_cluster, has_row_names, members_by_membership, sampling_note, with_sizes

MOST_LISTED = 5000  # of one cluster, on a sheet
MOST_NAMED = 60  # of one cluster, in a sentence
MOST_PRINTED = 60  # rows of a comparison, on a page
MOST_EXAMPLES = 6  # of unusual rows, and of rows between clusters
MOST_BETWEEN = 50  # if more named rows lie between clusters, examples tell nothing


def members_listing(result: Result) -> Listing:
    """List each cluster's members, the highest membership first."""
    places = np.concatenate([group[:MOST_LISTED] for group in members_by_membership(result)])
    clusters = result.assignment.labels[places]
    columns = _naming_columns(result.table, result.prepared.rows[places])
    columns.append((tr("Membership"), "index", result.assignment.memberships[places, clusters]))
    note = tr("Of a larger cluster, the {count:,} surest are listed.", count=MOST_LISTED)
    cut = result.sizes.max() > MOST_LISTED
    return by_cluster(result, tr("Members"), clusters, columns, note if cut else "")


def roster_listing(result: Result, _: int) -> Listing | None:
    """The members' names with a row for each cluster, as a paper prints them."""
    if not has_row_names(result.table):
        return None

    def named(places: Ints) -> Text:
        rows = result.prepared.rows[places[:MOST_NAMED]].tolist()
        items = Text("{phrases:all}", phrases=[*map(result.table.distinct_name, rows)])
        more = len(places) - len(rows)
        return Text("{items} and {more} more", items=items, more=more) if more else items

    names = map(named, members_by_membership(result))
    note = tr("In order of falling membership.") if result.fuzzifier > 1 else ""
    return with_sizes(result, tr("Members"), [(tr("Members"), "text", names)], note)


def compared_rows_listing(result: Result, most_columns: int | None = None) -> Listing | None:
    """Each row's cluster under each variant. On a page, a long table keeps the disputed rows."""
    if (comparison := result.comparison) is None or (rows := comparison.plotted) is None:
        return None
    if not (found := [(e.title, e.labels) for e in comparison.entries if e.labels is not None]):
        return None
    titles, labelings = zip(*found, strict=True)
    labels = np.array(aligned_labelings([result.labels[rows], *labelings])[1:])
    about = Text("A group has the same number under every variant that finds it.")
    notes = [sampling_note([about], comparison.sampled, len(rows))]
    if most_columns and len(rows) > MOST_PRINTED:
        disputed = np.flatnonzero(np.ptp(labels, axis=0))
        counts = {"count": len(disputed), "rows": len(rows)}
        notes.append(tr("The variants disagree on {count:,} of {rows:,} rows.", **counts))
        if len(disputed) > MOST_PRINTED:
            notes.append(tr("These are the first {count}.", count=MOST_PRINTED))
        rows, labels = rows[disputed[:MOST_PRINTED]], labels[:, disputed[:MOST_PRINTED]]
    columns = _naming_columns(result.table, rows)[: 1 if most_columns else None]
    for title, numbers in zip(titles, (labels + 1).tolist(), strict=True):
        columns.append((str(title), "integer", [number or None for number in numbers]))
    return Listing.by_columns(tr("Clusters by variant"), columns, prose(notes))


def _naming_columns(table: Table, rows: Ints) -> list[ListingColumn]:
    """The rows' identifiers, if the table has any, and their numbers in the source."""
    numbers: ListingColumn = tr("Source row"), "integer", table.source_rows[rows]
    if (names := table.identifier) is None:
        return [numbers]
    return [(names.title, "text", [names.text(row) or None for row in rows.tolist()]), numbers]


def attention_listing(result: Result) -> Listing:
    """The most unusual rows, and those most evenly split between clusters."""
    unusual = result.unusual_rows[:MOST_EXAMPLES]
    causes = {each.row: Text("Unusual: {cause}", cause=each.cause) for each in unusual}
    return _reasons_listing(result, causes | _split_rows(result))


def between_listing(result: Result) -> Listing:
    """List the rows between clusters, for a page whose verdict names the unusual ones."""
    return _reasons_listing(result, _split_rows(result))


def _split_rows(result: Result) -> dict[int, Text]:
    """Examples of usual rows without a clear cluster, the most evenly split first."""
    memberships, rows, names = result.assignment.memberships, result.prepared.rows, result.names
    unclear = (memberships.max(1) < AMBIGUOUS_BELOW) & (result.assignment.labels >= 0)
    places = np.flatnonzero(unclear & ~result.unusual[rows])
    most = MOST_BETWEEN if has_row_names(result.table) else MOST_EXAMPLES
    if result.clusters < 2 or len(places) > most:
        return {}
    top, second, runner_up = top_two(memberships[places])
    return {
        int(rows[places[i]]): Text(
            "Between {name} and {other} (memberships {share:.2f} and {rest:.2f})",
            name=names[memberships[places[i]].argmax()],
            share=min(float(top[i]), AMBIGUOUS_BELOW - 0.01),  # never rounded up to the limit
            other=names[runner_up[i]],
            rest=float(second[i]),
        )
        for i in np.argsort(top - second, kind="stable")[:MOST_EXAMPLES]
    }


def _reasons_listing(result: Result, reasons: dict[int, Text]) -> Listing:
    clusters = [k if k >= 0 else None for k in result.labels[[*reasons]].tolist()]
    columns: list[ListingColumn] = [
        (tr("Row"), "text", map(result.table.row_label, reasons)),
        (tr("Cluster"), "text", [None if k is None else result.names[k] for k in clusters]),
        (tr("Why"), "text", reasons.values()),
    ]
    note = tr("The most extreme come first. The workbook's sheet Memberships has every row.")
    title = tr("Rows that need a look")
    return Listing.by_columns(title, columns, note * (len(reasons) > 3), clusters=clusters)

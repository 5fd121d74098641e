"""Listings of the clusters' shapes, and of the curves in their cores."""

import numpy as np

from ...core.formats import Format
from ...core.messages import Text, prose, tr
from ...presentation.listing import Listing
from ...presentation.spec import ListingSpec, never
from ...presentation.tables.clusters import clusters_listing
from ...presentation.tables.profile import profile_listing
from ...result import Result
from .shapes import core_of, core_rule, correlations, curves_of, is_about_curves, own_memberships
from .words import place_name, spans

Columns = list[tuple[str, Format]]
MOST_SHOWN = 10_000


def shapes_listing(result: Result) -> Listing:
    curves = curves_of(result, result.settings.scale == "row")
    series, cores = curves.series, result.assignment.labels[core_of(result)]
    rows = zip(
        result.names,
        result.sizes,
        np.bincount(cores, minlength=result.clusters),
        (str(spans(center, series)) for center in curves.centers),
        (place_name(series, place) for place in curves.centers.argmax(1)),
        (place_name(series, place) for place in curves.centers.argmin(1)),
        strict=True,
    )
    columns: Columns = [(tr("Cluster"), "text"), (tr("Rows"), "integer")]
    columns += [
        (tr("In the core"), "integer"),
        (tr("High at"), "text"),
        (tr("Highest at"), "text"),
        (tr("Lowest at"), "text"),
    ]
    note = tr(
        "The curves in a core have {rule}. The workbook's sheet Curves lists them.",
        rule=core_rule(result),
    )
    return Listing.of(tr("Shapes"), columns, rows, note, range(result.clusters))


def curves_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Each cluster's core; but where room is short, only its most typical curves."""
    core = whole = core_of(result)
    labels = result.assignment.labels
    if most_columns:
        ranks = np.arange(len(core)) - np.searchsorted(labels[core], labels[core])
        core = core[ranks < MOST_SHOWN // result.clusters]
    rows = zip(
        (labels[core] + 1).tolist(),
        map(result.table.row_name, result.prepared.rows[core].tolist()),
        result.prepared.row_numbers(core),
        own_memberships(result)[core].tolist(),
        correlations(result)[core].tolist(),
        strict=True,
    )
    columns: Columns = [(tr("Cluster"), "integer"), (tr("Name"), "text")]
    columns += [(tr("Source row"), "integer"), (tr("Membership"), "index")]
    columns += [(tr("Correlation"), "index")]
    note = tr(
        "{count:,} of {total:curve|curves} are in a core: they have {rule}.",
        count=len(whole),
        total=len(labels),
        rule=core_rule(result),
    )
    if len(core) < len(whole):
        note = prose([note, tr("The workbook lists them all.")])
    nobody = [(None, tr("No curve is in a core."), None, None, None)]
    return Listing.of(tr("Curves"), columns, rows if len(core) else nobody, note)


LISTINGS = (
    ListingSpec(
        shapes_listing,
        Text("Shapes"),
        "clusters",
        "overview",
        applies=is_about_curves,
        replaces=(clusters_listing, profile_listing),
        on_first_page=True,
        figures=("curves",),
    ),
    ListingSpec(
        curves_listing,
        Text("Cores"),
        "clusters",
        Text("The curves in each cluster's core, the most typical first."),
        applies=is_about_curves,
        note_only=True,
        in_short_report=never,
        compact=curves_listing,
    ),
)

"""Listings of the clusters' shapes, and of the curves in their cores."""

import numpy as np
from msgspec.structs import replace

from ...core.messages import Text, prose, tr
from ...presentation.listing import Listing, ListingColumn
from ...presentation.spec import ListingSpec, never
from ...presentation.tables.clusters import clusters_listing, with_sizes
from ...presentation.tables.profile import profile_listing
from ...result import Result
from .options import CORE
from .shapes import core_rule, cores_of, curves_of, high_stretches

MOST_SHOWN = 10_000  # curves in the window


def is_about_curves(result: Result) -> bool:
    return result.settings.scale == "row" or result.settings.core != CORE.default


def shapes_listing(result: Result) -> Listing:
    curves = curves_of(result, result.settings.scale == "row")
    series, centers = curves.series, curves.centers
    columns: list[ListingColumn] = [
        (tr("In the core"), "integer", cores_of(result).sizes),
        (tr("High at"), "text", [high_stretches(center, series) for center in centers]),
        (tr("Highest at"), "text", map(series.name, centers.argmax(1))),
        (tr("Lowest at"), "text", map(series.name, centers.argmin(1))),
    ]
    note = tr(
        "The curves in a core have {rule}. The workbook's sheet Curves lists them.",
        rule=core_rule(result),
    )
    return with_sizes(result, tr("Shapes"), columns, note)


def curves_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Each cluster's core. The compact form has only the most typical of very many curves."""
    cores, labels = cores_of(result), result.assignment.labels
    ranks = np.arange(len(cores.rows)) - np.searchsorted(labels[cores.rows], labels[cores.rows])
    rows = cores.rows[ranks < MOST_SHOWN // result.clusters] if most_columns else cores.rows
    columns: list[ListingColumn] = [
        (tr("Cluster"), "integer", labels[rows] + 1),
        (tr("Name"), "text", map(result.table.row_name, result.prepared.rows[rows].tolist())),
        (tr("Source row"), "integer", result.prepared.row_numbers(rows)),
        (tr("Membership"), "index", cores.memberships[rows]),
        (tr("Correlation"), "index", cores.correlations[rows]),
    ]
    note = tr(
        "{count:,} of {total:curve|curves} are in a core: they have {rule}.",
        count=len(cores.rows),
        total=len(labels),
        rule=core_rule(result),
    )
    if len(rows) < len(cores.rows):
        note = prose([note, tr("The workbook lists them all.")])
    listing = Listing.by_columns(tr("Curves"), columns, note)
    placeholder = None, tr("No curve is in a core."), None, None, None
    return replace(listing, rows=listing.rows or (placeholder,))


LISTINGS = (
    ListingSpec(
        shapes_listing,
        Text("Shapes"),
        sheet="overview",
        applies=is_about_curves,
        replaces=(clusters_listing, profile_listing),
        on_first_page=True,
        figures=("curves",),
    ),
    ListingSpec(
        curves_listing,
        Text("Cores"),
        sheet=Text("The curves in each cluster's core, the most typical first."),
        applies=is_about_curves,
        note_only=True,
        in_short_report=never,
        compact=curves_listing,
    ),
)

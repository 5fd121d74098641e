"""Listings of the zones, and of what other numbers of zones would give."""

import numpy as np

from ...core.formats import format_number
from ...core.messages import Text, tr
from ...field import required
from ...presentation.listing import Listing, ListingColumn
from ...presentation.spec import ListingSpec, never
from ...presentation.tables.clusters import clusters_listing
from ...result import Result
from .verdict import uncertain_areas
from .zoning import zoning_of


def zones_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Each zone's area, means and patches. The compact form has the area and the first means."""
    zoning, zones = required(zoning_of(result)), range(result.clusters)
    means = zoning.means(result)[:most_columns]
    columns: list[ListingColumn] = [
        (tr("Zone"), "text", result.names),
        (tr("Area (ha)"), "number", zoning.areas),
        (tr("Share"), "percent", zoning.areas / zoning.raster.area),
    ]
    if most_columns:
        columns += [(mean.title, "estimate", map(mean.written, mean.values)) for mean in means]
        note = tr("The values are the zones' means.")
        return Listing.by_columns(tr("Zones"), columns, note, clusters=zones)
    _, patch_zones, areas = zoning.find_patches()
    smallest = [min(areas[patch_zones == zone], default=None) for zone in zones]
    columns += [
        *((tr("Mean {name}", name=mean.title), "number", mean.values) for mean in means),
        (tr("Patches"), "integer", np.bincount(patch_zones, minlength=zoning.count)),
        (tr("Smallest (ha)"), "number", smallest),
        (tr("Uncertain (ha)"), "number", uncertain_areas(result, zoning)),
    ]
    note = tr(
        "The field has {area} ha. The memberships were smoothed over {count:neighbor|neighbors}, "
        "and patches under {least} ha were merged.",
        area=format_number(zoning.raster.area),
        count=zoning.neighbors,
        least=format_number(zoning.min_patch),
    )
    return Listing.by_columns(tr("Zones"), columns, note, clusters=zones)


def divisions_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Each number of zones' variance reduction. A page prefers the columns that took no part."""
    zoning = required(zoning_of(result))
    names, divisions = zoning.columns, zoning.divisions
    shown = sorted(range(len(names)), key=lambda k: names[k] in result.features)
    shown = sorted(shown[: most_columns and max(most_columns - 3, 1)])
    if len(result.model.pipeline.columns) == 1:  # "All features" is that one
        shown = [k for k in shown if names[k] not in result.features]
    columns: list[ListingColumn] = [
        (tr("Zones"), "integer", [each.count for each in divisions]),
        (tr("Patches"), "integer", [each.patches for each in divisions]),
        (tr("All features"), "percent", [each.variance_reduction for each in divisions]),
        *((names[k], "percent", [each.by_column[k] for each in divisions]) for k in shown),
        ("FPI", "index", [each.fpi for each in divisions]),
        ("NCE", "index", [each.nce for each in divisions]),
    ]
    note = tr(
        "The percentages are the share of the variance that the zones account for. Stop where "
        "another zone adds little. FPI and NCE (H / ln c) are lowest for the crispest clusters."
    )
    marked = divisions.index(zoning.division)
    return Listing.by_columns(tr("Variance reduction"), columns, note, marked=marked)


LISTINGS = (
    ListingSpec(
        zones_listing,
        Text("Zones"),
        sheet=Text("The area, the means and the patches of each zone."),
        applies=zoning_of,
        compact=zones_listing,
        in_terminal=True,
        replaces=(clusters_listing,),
        on_first_page=True,
        figures=("zones", "doubt"),
    ),
    ListingSpec(
        divisions_listing,
        Text("Variance reduction"),
        sheet=Text("What each number of zones would achieve."),
        applies=zoning_of,
        compact=divisions_listing,
        in_short_report=never,
        figures=("reduction",),
    ),
)

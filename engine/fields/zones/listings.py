"""Listings of the zones, and of what other numbers of zones would give."""

import numpy as np

from ...analysis.profile import ProfileRow
from ...core.arrays import Floats
from ...core.formats import Format, format_number
from ...core.messages import Text, tr
from ...presentation.listing import Listing
from ...presentation.spec import ListingSpec, never
from ...presentation.tables.clusters import clusters_listing
from ...result import Result
from .verdict import uncertain_areas
from .zoning import zoning_of

Columns = list[tuple[str, Format]]


def zones_listing(result: Result) -> Listing:
    zoning = zoning_of(result)
    assert zoning
    areas, zones = zoning.patch_areas
    means = zone_means(result).items()
    rows = zip(
        result.names,
        zoning.areas,
        zoning.areas / zoning.ground.area,
        *(values for _, values in means),
        np.bincount(zones, minlength=zoning.count),
        (min(areas[zones == zone], default=None) for zone in range(zoning.count)),
        uncertain_areas(result, zoning),
        strict=True,
    )
    columns: Columns = [(tr("Zone"), "text"), (tr("Area (ha)"), "number"), (tr("Share"), "percent")]
    columns += [(tr("Mean {name}", name=title), "number") for title, _ in means]
    columns += [
        (tr("Patches"), "integer"),
        (tr("Smallest (ha)"), "number"),
        (tr("Uncertain (ha)"), "number"),
    ]
    note = tr(
        "The field has {area} ha. The memberships were smoothed over {count:neighbor|neighbors}, "
        "and patches under {least} ha were merged.",
        area=format_number(zoning.ground.area),
        count=zoning.neighbors,
        least=format_number(zoning.least),
    )
    return Listing.of(tr("Zones"), columns, rows, note, range(zoning.count))


def brief_zones_listing(result: Result, most_columns: int) -> Listing:
    """The areas, and the means of as many measurements as there is room for."""
    whole, zones = zones_listing(result), range(result.clusters)
    lines = zone_lines(result)[:most_columns]
    columns: Columns = [(tr("Zone"), "text"), (tr("Area (ha)"), "number"), (tr("Share"), "percent")]
    columns += [(line.title, "estimate") for line in lines]
    rows = [(*whole.rows[k][:3], *(line.written(line.values[k]) for line in lines)) for k in zones]
    return Listing.of(tr("Zones"), columns, rows, tr("The values are the zones' means."), zones)


def zone_means(result: Result) -> dict[str, Floats]:
    return {line.title: line.values for line in zone_lines(result)}


def zone_lines(result: Result) -> list[ProfileRow]:
    """Of each measurement, clustered or not. Those that order the zones come first."""
    zoning = zoning_of(result)
    assert zoning
    names = dict.fromkeys((*zoning.ordered_by, *zoning.columns, *result.features))
    lines = {line.column.name: line for line in result.description.profile}
    return [lines[name] for name in names if name in lines]


def divisions_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Where room is short, the measurements that took no part come before the features."""
    zoning = zoning_of(result)
    assert zoning
    shown = sorted(range(len(zoning.columns)), key=lambda k: zoning.columns[k] in result.features)
    shown = sorted(shown[:most_columns])
    if len(result.model.pipeline.columns) == 1:  # "All features" is that one
        shown = [k for k in shown if zoning.columns[k] not in result.features]
    columns: Columns = [(tr("Zones"), "integer"), (tr("Patches"), "integer")]
    columns += [(tr("All features"), "percent"), *((zoning.columns[k], "percent") for k in shown)]
    columns += [("FPI", "index"), ("NCE", "index")]
    rows = [
        (d.count, d.patches, d.variance_reduction, *(d.by_column[k] for k in shown), d.fpi, d.nce)
        for d in zoning.divisions
    ]
    note = tr(
        "The percentages are the share of the variance that the zones account for. Stop where "
        "another zone adds little. FPI and NCE (H / ln c) are lowest for the crispest clusters."
    )
    marked = zoning.divisions.index(zoning.division)
    return Listing.of(tr("Variance reduction"), columns, rows, note, marked=marked)


LISTINGS = (
    ListingSpec(
        zones_listing,
        Text("Zones"),
        "clusters",
        Text("The area, the means and the patches of each zone."),
        applies=zoning_of,
        compact=brief_zones_listing,
        in_terminal=True,
        replaces=(clusters_listing,),
        on_first_page=True,
        figures=("zones", "doubt"),
    ),
    ListingSpec(
        divisions_listing,
        Text("Variance reduction"),
        "clusters",
        Text("What each number of zones would achieve."),
        applies=zoning_of,
        compact=lambda result, most: divisions_listing(result, max(most - 3, 1)),
        in_short_report=never,
        figures=("reduction",),
    ),
)

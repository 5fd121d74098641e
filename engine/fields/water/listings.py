"""Listings of the water types, of every analysis, and of the sites."""

from collections import Counter

import numpy as np

from ...core.messages import Text, prose, tr
from ...field import required
from ...presentation.listing import Listing, ListingColumn
from ...presentation.spec import ListingSpec
from ...result import Result
from .analyses import DOUBTFUL, UNRELIABLE, analyses_of
from .ions import ALKALINITY
from .sites import Visits, visits_of

MOST_TYPES = 3  # that are named for one cluster
MOST_STEPS = 8  # of a site's way through the clusters
MOST_CHANGED, MOST_SHOWN = 200, 5000  # sites that changed cluster, and analyses in the window


def water_types_listing(result: Result) -> Listing:
    """Each cluster's typical water, and the commonest types among its samples."""
    analyses, clusters, shares = required(analyses_of(result)), range(result.clusters), []
    typical = analyses.typical(result.counted_rows)
    for cluster in clusters:
        counts = Counter(analyses.types[(result.labels == cluster) & analyses.complete])
        commonest = counts.most_common(MOST_TYPES)
        shares.append(tr(", ").join(f"{kind} {n / counts.total():.0%}" for kind, n in commonest))
    columns: list[ListingColumn] = [
        (tr("Cluster"), "text", result.names),
        (tr("Water type"), "text", typical.types),
        (tr("Types of its samples"), "text", shares),
        (tr("Cations (meq/L)"), "number", typical.sums[0]),
    ]
    note = tr("A cluster's type is the leading cation and anion of its typical analysis.")
    return Listing.by_columns(tr("Water types"), columns, note, clusters=clusters)


def water_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Every row's analysis. The compact form has only the least balanced of very many."""
    analyses, table = required(analyses_of(result)), result.table
    errors = np.abs(analyses.balance)
    rows = np.sort(np.argsort(-errors, kind="stable")[: most_columns and MOST_SHOWN])
    flags = np.select([errors > UNRELIABLE, errors > DOUBTFUL, np.isnan(errors)], [1, 2, 3])
    beyond = (tr("beyond ±{limit}%", limit=limit) for limit in (UNRELIABLE, DOUBTFUL))
    remarks = np.array([None, *beyond, tr("a major ion is missing")])
    places = (visits.site_column, visits.date_column) if (visits := visits_of(result)) else ()
    ions = {q.ion.replace(ALKALINITY, "HCO3"): q.counts_as for q in analyses.columns.values()}
    columns: list[ListingColumn] = [
        (tr("Sample"), "text", map(table.row_name, rows)),
        *((c.name, "text", map(c.text, rows)) for c in places if c and c is not table.identifier),
        (tr("Cluster"), "integer", [label + 1 or None for label in result.labels[rows].tolist()]),
        (tr("Water type"), "text", analyses.types[rows]),
        (tr("Charge balance (%)"), "number", analyses.balance[rows]),
        (tr("Remark"), "text", remarks[flags[rows]]),
        *((f"{name} (meq/L)", "number", analyses.of(ion)[rows]) for name, ion in ions.items()),
    ]
    note = tr(
        "Cations and anions balance within ±{low}% in {good:,} of "
        "{count:complete analysis|complete analyses}.",
        low=DOUBTFUL,
        good=int((errors <= DOUBTFUL).sum()),
        count=int(analyses.complete.sum()),
    )
    if len(rows) < len(table):
        note = prose([note, tr("The workbook lists them all.")])
    return Listing.by_columns(tr("Water"), columns, note)


def sites_listing(result: Result) -> Listing:
    visits = required(visits_of(result))
    samples = visits.counts.sum(1)
    changed = np.where(visits.counts.max(1) < samples, tr("Yes"), tr("No"))
    columns: list[ListingColumn] = [
        (visits.site_column.name, "text", visits.site_names),
        (tr("Samples"), "integer", samples),
        *((name, "integer", visits.counts[:, k]) for k, name in enumerate(result.names)),
        (tr("Changed cluster"), "text", changed),
        (tr("Clusters in turn"), "text", _cluster_sequences(visits)),
    ]
    return Listing.by_columns(tr("Sites"), columns, _changes_note(visits))


def changed_sites_listing(result: Result) -> Listing:
    visits = required(visits_of(result))
    sites, sequences = visits.changed[:MOST_CHANGED], _cluster_sequences(visits)
    first = visits.moves[np.searchsorted(visits.sites[visits.moves], sites)]
    columns: list[ListingColumn] = [
        (visits.site_column.name, "text", [visits.site_names[site] for site in sites]),
        (tr("Clusters in turn"), "text", [sequences[site] for site in sites]),
        (tr("First change"), "text", [visits.date_names[date] for date in visits.dates[first]]),
        (tr("Samples"), "integer", visits.counts[sites].sum(1)),
    ]
    note = _changes_note(visits) if len(sites) < len(visits.changed) else ""
    return Listing.by_columns(tr("Sites that changed cluster"), columns, note)


def _cluster_sequences(visits: Visits) -> list[str]:
    """Each site's way through the clusters, such as "1 → 3 → 1"."""
    ways: list[list[str]] = [[] for _ in visits.site_names]
    for site, label in zip(visits.sites.tolist(), visits.labels.tolist(), strict=True):
        if ways[site][-1:] != [str(label + 1)]:
            ways[site].append(str(label + 1))
    return [" → ".join(way[:MOST_STEPS]) + " …" * (len(way) > MOST_STEPS) for way in ways]


def _changes_note(visits: Visits) -> str:
    changed, count = len(visits.changed), len(visits.site_names)
    return tr("{changed:,} of {count:site|sites} changed cluster.", changed=changed, count=count)


LISTINGS = (
    ListingSpec(
        water_types_listing,
        Text("Water types"),
        sheet="overview",
        applies=analyses_of,
        on_first_page=True,
        figures=("piper", "map", "stiff"),
    ),
    ListingSpec(
        water_listing,
        Text("Ions in meq/L"),
        sheet=Text("Each sample's ions in meq/L, its charge balance and its water type."),
        applies=analyses_of,
        for_new_rows=True,
        note_only=True,
        compact=water_listing,
    ),
    ListingSpec(
        sites_listing,
        sheet=Text("Each site's samples, counted by cluster."),
        applies=visits_of,
        note_only=True,
        figures=("site_map", "visits"),
    ),
    ListingSpec(
        changed_sites_listing,
        Text("Sites that changed cluster"),
        sheet="overview",
        applies=lambda result: (visits := visits_of(result)) and len(visits.changed),
    ),
)

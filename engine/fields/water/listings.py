"""Listings of the water types, of every analysis, and of the sites."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ...core.arrays import Ints
from ...core.formats import Format
from ...core.messages import Text, prose, tr
from ...presentation.listing import Listing
from ...presentation.spec import ListingSpec
from ...result import Result
from .analyses import DOUBTFUL, UNRELIABLE, Analyses, analyses_of
from .ions import NA_AND_K
from .sites import Visits, visits_of

Columns = list[tuple[str, Format]]
MOST_TYPES = 3
MOST_STEPS = 8  # of a site's way through the clusters
MOST_CHANGED, MOST_SHOWN = 200, 5000


def water_types_listing(result: Result) -> Listing:
    """Each cluster's typical water."""
    analyses, labels = analyses_of(result), result.labels
    assert analyses
    typical, rows = analyses.typical(result.counted_rows), []
    for cluster, name in enumerate(result.names):
        counts = Counter(analyses.types[(labels == cluster) & analyses.complete])
        shares = [f"{kind} {n / counts.total():.0%}" for kind, n in counts.most_common(MOST_TYPES)]
        kind, cations = typical.types[cluster], typical.sums[0][cluster]
        rows.append((name, kind, tr(", ").join(shares), cations))
    columns: Columns = [(tr("Cluster"), "text"), (tr("Water type"), "text")]
    columns += [(tr("Types of its samples"), "text"), (tr("Cations (meq/L)"), "number")]
    note = tr("A cluster's type is the leading cation and anion of its typical analysis.")
    return Listing.of(tr("Water types"), columns, rows, note, range(result.clusters))


def water_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Every row's analysis; but where room is short, only so many of the least balanced."""
    analyses, table = analyses_of(result), result.table
    assert analyses
    errors = np.abs(analyses.balance)
    rows = np.sort(np.argsort(-errors, kind="stable")[: most_columns and MOST_SHOWN])
    flags = np.select([errors > UNRELIABLE, errors > DOUBTFUL, np.isnan(errors)], [1, 2, 3])
    beyond = (tr("beyond ±{limit}%", limit=limit) for limit in (UNRELIABLE, DOUBTFUL))
    remarks = np.array([None, *beyond, tr("a major ion is missing")])
    places = (visits.site_column, visits.date_column) if (visits := visits_of(result)) else ()
    cells: dict[tuple[str, Format], Iterable[object]] = {
        (tr("Sample"), "text"): map(table.row_name, rows.tolist()),
        **{
            (c.name, "text"): map(c.text, rows.tolist())
            for c in places
            if c and c is not table.identifier
        },
        (tr("Cluster"), "integer"): [label + 1 or None for label in result.labels[rows].tolist()],
        (tr("Water type"), "text"): analyses.types[rows],
        (tr("Charge balance (%)"), "number"): analyses.balance[rows].tolist(),
        (tr("Remark"), "text"): remarks[flags[rows]],
        **{
            (_titled(ion, analyses), "number"): analyses.of(ion)[rows].tolist()
            for ion in analyses.ions
        },
    }
    note = tr(
        "Cations and anions balance within ±{low}% in {good:,} of "
        "{count:complete analysis|complete analyses}.",
        low=DOUBTFUL,
        good=int((errors <= DOUBTFUL).sum()),
        count=int(analyses.complete.sum()),
    )
    if len(rows) < len(table):
        note = prose([note, tr("The workbook lists them all.")])
    return Listing.of(tr("Water"), list(cells), zip(*cells.values(), strict=True), note)


def sites_listing(result: Result) -> Listing:
    """Every site."""
    visits = visits_of(result)
    assert visits
    counts = visits.counts
    columns: Columns = [(visits.site_column.name, "text"), (tr("Samples"), "integer")]
    columns += [(name, "integer") for name in result.names]
    columns += [(tr("Changed cluster"), "text"), (tr("Clusters in turn"), "text")]
    courses = _courses(visits, np.arange(len(counts)))
    rows = [
        (name, own.sum(), *own, tr("Yes") if own.max() < own.sum() else tr("No"), course)
        for name, own, course in zip(visits.site_names, counts, courses, strict=True)
    ]
    return Listing.of(tr("Sites"), columns, rows, _changes(visits))


def changed_sites_listing(result: Result) -> Listing:
    visits = visits_of(result)
    assert visits
    sites = visits.changed[:MOST_CHANGED]
    first = visits.moves[np.searchsorted(visits.sites[visits.moves], sites)]
    rows = zip(
        (visits.site_names[site] for site in sites),
        _courses(visits, sites),
        (visits.date_names[date] for date in visits.dates[first]),
        visits.counts[sites].sum(1),
        strict=True,
    )
    columns: Columns = [(visits.site_column.name, "text"), (tr("Clusters in turn"), "text")]
    columns += [(tr("First change"), "text"), (tr("Samples"), "integer")]
    note = _changes(visits) if len(sites) < len(visits.changed) else ""
    return Listing.of(tr("Sites that changed cluster"), columns, rows, note)


def _titled(ion: str, analyses: Analyses) -> str:
    return f"{NA_AND_K if ion == 'Na' and analyses.combined else ion} (meq/L)"


def _courses(visits: Visits, sites: Ints) -> list[str]:
    """Such as "1 → 3 → 1"."""
    starts = np.searchsorted(visits.sites, np.arange(len(visits.site_names)))
    steps = np.union1d(starts, visits.moves)
    parts = np.split(visits.labels[steps] + 1, np.searchsorted(steps, starts[1:]))
    return [
        " → ".join(map(str, parts[site][:MOST_STEPS])) + " …" * (len(parts[site]) > MOST_STEPS)
        for site in sites
    ]


def _changes(visits: Visits) -> str:
    return tr(
        "{changed:,} of {count:site|sites} changed cluster.",
        changed=len(visits.changed),
        count=len(visits.site_names),
    )


WATER_LISTINGS = (
    ListingSpec(
        water_types_listing,
        Text("Water types"),
        "clusters",
        "overview",
        applies=analyses_of,
        on_first_page=True,
        figures=("piper", "map", "stiff"),
    ),
    ListingSpec(
        water_listing,
        Text("Ions in meq/L"),
        "clusters",
        Text("Each sample's ions in meq/L, its charge balance and its water type."),
        applies=analyses_of,
        for_new_rows=True,
        note_only=True,
        compact=water_listing,
    ),
)
SITE_LISTINGS = (
    ListingSpec(
        sites_listing,
        None,
        "clusters",
        Text("Each site's samples, counted by cluster."),
        applies=visits_of,
        note_only=True,
        figures=("site_map", "visits"),
    ),
    ListingSpec(
        changed_sites_listing,
        Text("Sites that changed cluster"),
        "clusters",
        "overview",
        applies=lambda result: (visits := visits_of(result)) and len(visits.changed),
    ),
)

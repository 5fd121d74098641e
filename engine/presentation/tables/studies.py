"""Listings of the studies: choosing c and m, stability, comparison and noise."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from ...analysis.indices import INDEX_GUIDE
from ...core.messages import Text, prose, tr
from ...result import Result
from ...selection.scan import Scan
from ...studies.comparison import Comparison
from ...studies.noise import BOX
from ...studies.stability import DISSOLVED_UP_TO, GRADES
from ..listing import Listing, ListingColumn
from .clusters import feature_titles, headed, sampling_note, with_sizes

# NCE says what the other entropies do, on a fixed scale.
SCANNED = tuple(name for name in INDEX_GUIDE if name != "entropy")
MAPPED = ("partition_coefficient", "fpi", "nce", "xie_beni", "fuzzy_silhouette")
COMPARED = (
    "silhouette", "partition_coefficient", "entropy", "xie_beni", "calinski_harabasz",
    "davies_bouldin",
)  # fmt: skip


def scan_listing(scan: Scan) -> Listing:
    """List the indices of each number of clusters, with the recommended one marked."""
    counts = [int(entry["clusters"]) for entry in scan.entries]
    columns: list[ListingColumn] = [
        (tr("Cluster count"), "integer", counts),
        (tr("Objective"), "number", [entry["objective"] for entry in scan.entries]),
        *(_index_column(name, [entry[name] for entry in scan.entries]) for name in SCANNED),
    ]
    marked = counts.index(scan.recommended) if scan.recommended in counts else None
    note = sampling_note([scan.reason], scan.sampled)
    return Listing.by_columns(tr("Number of clusters"), columns, note, marked=marked)


def counts_listing(result: Result) -> Listing | None:
    return scan_listing(result.scan) if result.scan else None


def fuzziness_listing(result: Result) -> Listing | None:
    """List the indices of each number of clusters at each fuzzifier m."""
    if (grid := result.fuzziness) is None:
        return None
    pairs = [*product(grid.counts, grid.fuzzifiers)]
    columns: list[ListingColumn] = [
        (tr("Cluster count"), "integer", [count for count, _ in pairs]),
        ("m", "number", [fuzzifier for _, fuzzifier in pairs]),
        *(_index_column(name, grid.indices[name].ravel()) for name in MAPPED),
        (tr("Rows that change cluster"), "percent", grid.changed.ravel()),
        (tr("Centers coincide"), "text", [tr("Yes") if c else None for c in grid.collapsed.flat]),
    ]
    note, best = sampling_note([grid.reason], grid.sampled), (grid.clusters, grid.recommended)
    return Listing.by_columns(tr("Fuzzifier m"), columns, note, marked=pairs.index(best))


def stability_listing(result: Result) -> Listing | None:
    if (stability := result.stability) is None:
        return None
    columns: list[ListingColumn] = [
        (tr("Jaccard overlap"), "index", stability.jaccard),
        (tr("Dissolved"), "percent", stability.dissolved),
        (tr("Stability"), "text", map(stability.grade, range(result.clusters))),
    ]
    grades = [Text("{grade} from {lowest}", grade=g, lowest=j) for j, g in GRADES.items() if j]
    explanation = Text(
        "The rows were drawn again with replacement and clustered, {count} times. The grades are "
        "Hennig's, by the mean overlap: {grades:all}. A cluster dissolves when the overlap is "
        "{dissolved} or less.",
        count=stability.resamples,
        grades=grades,
        dissolved=DISSOLVED_UP_TO,
    )
    note = sampling_note([explanation], stability.sampled, stability.rows)
    return with_sizes(result, tr("Stability"), columns, note)


def intervals_listing(result: Result) -> Listing | None:
    """The stability study's intervals for the centers. Like a p, they need independent rows."""
    if (stability := result.stability) is None or result.dependence:
        return None
    clusters = np.arange(result.clusters).repeat(len(result.features)).tolist()
    columns: list[ListingColumn] = [
        (tr("Cluster"), "text", np.array(result.names, object)[clusters]),
        (tr("Feature"), "text", feature_titles(result) * result.clusters),
        (tr("Center"), "measure", result.centers.ravel()),
        (tr("Lower limit"), "measure", stability.low.ravel()),
        (tr("Upper limit"), "measure", stability.high.ravel()),
    ]
    return Listing.by_columns(tr("95% intervals of the centers"), columns, clusters=clusters)


def comparison_listing(comparison: Comparison) -> Listing:
    """List the compared variants with their indices."""
    entries = comparison.entries
    labeled = any(entry.accuracy is not None for entry in entries)
    unassigned = [entry.unassigned for entry in entries]
    remarks = [prose([e.failure] if e.failure else e.warnings) or None for e in entries]
    columns: list[ListingColumn] = [
        (tr("Variant"), "text", [entry.title for entry in entries]),
        (tr("Cluster count"), "integer", [entry.clusters or None for entry in entries]),
        (tr("Accuracy"), "percent", [entry.accuracy for entry in entries] if labeled else None),
        ("ARI", "index", [entry.ari for entry in entries] if labeled else None),
        *(_index_column(name, [entry.indices.get(name) for entry in entries]) for name in COMPARED),
        (tr("No cluster"), "percent", unassigned if any(unassigned) else None),
        (tr("Iterations"), "integer", [entry.iterations or None for entry in entries]),
        (tr("Seconds"), "index", [entry.seconds for entry in entries]),
        (tr("Note"), "text", remarks if any(remarks) else None),
    ]
    explanation = Text(
        "All indices are measured on the table as it is prepared now. They favor round clusters "
        "and this preparation, and leave out rows that are in no cluster."
    )
    warnings = [notice.message for notice in comparison.notices if notice.level == "warning"]
    note = sampling_note([*warnings, explanation], comparison.sampled, comparison.rows)
    return Listing.by_columns(tr("Comparison"), columns, note)


def variants_listing(result: Result) -> Listing | None:
    return comparison_listing(result.comparison) if result.comparison else None


def agreement_listing(result: Result) -> Listing | None:
    """The ARI of each pair of variants, which are numbered so that the headers stay short."""
    if (comparison := result.comparison) is None:
        return None
    titles = [f"{number}. {entry.title}" for number, entry in enumerate(comparison.entries, 1)]
    numbers = [str(k + 1) for k in range(len(titles))]
    rows = zip(titles, *comparison.agreement.T, strict=True)
    columns = [*headed([tr("Variant")], "text"), *headed(numbers, "index")]
    note = tr("The adjusted Rand index: 1 for the same clusters, and 0 for unrelated ones.")
    return Listing.of(tr("Agreement between the variants"), columns, rows, note)


def noise_listing(result: Result) -> Listing | None:
    if (test := result.noise_test) is None:
        return None
    levels = [tr("{level:.0%} noise", level=level) for level in test.levels]
    columns = [*headed([tr("Method")], "text"), *headed(levels, "percent")]
    rows = [(title, *errors) for title, errors in zip(test.titles, test.errors, strict=True)]
    explanation = Text(
        "{measure}, after random rows were added in a box {times} times as wide as the data. Only "
        "the real rows count. Each value is the mean of {count} trials.",
        measure=test.measure,
        times=BOX,
        count=test.repeats,
    )
    note = sampling_note([explanation, *test.failures], test.sampled, test.rows)
    return Listing.of(tr("Noise test"), columns, rows, note)


def _index_column(name: str, cells: Iterable[float | None]) -> ListingColumn:
    return name.upper() if name in ("fpi", "nce") else str(INDEX_GUIDE[name].label), "index", cells

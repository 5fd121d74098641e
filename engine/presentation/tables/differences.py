"""Listings of how the clusters differ in each measured column and each category."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...analysis.categories import CrossTable
from ...analysis.differences import LEVEL, Difference
from ...analysis.summary import cluster_sizes
from ...core.formats import format_number, shared_decimals
from ...core.messages import Text, listed, prose, tr
from ...result import Result
from ..listing import Listing, ListingColumn
from .clusters import MOST_CATEGORIES, by_cluster, censored_counts, counting_notes, yes_or_no

UNCLUSTERED = "†"
UNBROKEN_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
P_DESCRIBES = Text("For a feature that was clustered, p only describes; for others it is a test.")
ABOUT_LETTERS = Text(
    "Clusters that share a letter do not differ (Tukey's test at the {level} level).", level=LEVEL
)


def differences_listing(result: Result) -> Listing:
    """The means and tests, with a row for each measured column and cluster."""
    measured = [test.column for test in result.contrasts]
    clusters = np.tile(np.arange(result.clusters), len(measured))
    tests = [test for test in result.contrasts for _ in range(result.clusters)]
    pairs, censored = [*zip(tests, clusters, strict=True)], censored_counts(result, measured)
    columns: list[ListingColumn] = [
        (tr("Feature"), "text", [test.column.title for test in tests]),
        (tr("Count"), "integer", [test.counts[k] for test, k in pairs]),
        (tr("Mean"), "measure", [test.means[k] for test, k in pairs]),
        (tr("SD"), "measure", [test.sds[k] for test, k in pairs]),
        (tr("Letters"), "text", [test.letters[k] or None for test, k in pairs]),
        *_test_columns(tests, "p (ANOVA)", "p (Kruskal-Wallis)"),
        (tr("Clustered"), "text", [yes_or_no(test.clustered) for test in tests]),
        (tr("Censored"), "integer", None if censored is None else censored.ravel()),
    ]
    sentences = [result.dependence] if result.dependence else [ABOUT_LETTERS, P_DESCRIBES]
    note = prose([*sentences, *counting_notes(result, measured)])
    return by_cluster(result, tr("Differences"), clusters, columns, note)


def means_listing(result: Result) -> Listing:
    """Mean ± SD with a column for each cluster, as a paper prints it, in the profile's order."""
    by_name = {test.column.name: test for test in result.contrasts}
    tests = [by_name[row.column.name] for row in result.description.profile if not row.category]
    sizes = cluster_sizes(result.counted_rows.labels, result.clusters).tolist()
    titles = [marked(test.column.title, test.clustered) for test in tests]
    estimates = [[*_estimates(test, sizes)] for test in tests]
    columns: list[ListingColumn] = [(tr("Feature"), "text", titles)]
    for k, name in enumerate(result.names):
        header = tr("{name} (n = {count:,})", name=name, count=sizes[k])
        cells = [row[k] for row in estimates]
        columns.append((header.replace(" = ", UNBROKEN_EQUALS), "estimate", cells))
    # Of the tests, η² alone needs no independent rows.
    shown = _test_columns(tests, "p", "p")[-1 if result.dependence else 0 :]
    title, note = tr("Differences between the clusters"), prose(_means_note(result, tests, sizes))
    clusters = (None, *range(result.clusters), *[None] * len(shown))
    return Listing.by_columns(title, columns + shown, note, column_clusters=clusters)


def marked(title: str, clustered: bool) -> str:
    return title if clustered else f"{title}\N{NO-BREAK SPACE}{UNCLUSTERED}"


def _means_note(result: Result, tests: list[Difference], sizes: list[int]) -> Iterator[str | Text]:
    yield tr("Mean ± standard deviation.")
    if any((test.counts < sizes).any() for test in tests):
        yield tr("Where there are gaps, the number of values is in parentheses.")
    yield from counting_notes(result, [test.column for test in tests])
    counts = {test.column.name: result.counted_rows.censored(test.column).sum() for test in tests}
    if censored := [f"{name} {count:,}" for name, count in counts.items() if count]:
        yield tr("Censored values: {counts}.", counts=listed(censored))
    yield tr("η² is the share of the variance that lies between the clusters.")
    unclustered = not all(test.clustered for test in tests)
    if result.dependence:
        yield result.dependence
        yield from [tr("{mark} Not clustered.", mark=UNCLUSTERED)] * unclustered
        return
    yield ABOUT_LETTERS
    yield tr("F is from a one-way ANOVA, and H from the Kruskal-Wallis test.")
    if any(test.clustered for test in tests):
        yield tr("The clusters were made from the features, so their p only describes.")
    yield from [tr("{mark} Not clustered, so p is a test.", mark=UNCLUSTERED)] * unclustered


def _test_columns(tests: Sequence[Difference], anova: str, kruskal: str) -> list[ListingColumn]:
    return [
        ("F", "statistic", [test.f for test in tests]),
        (anova, "p", [test.p for test in tests]),
        ("H", "statistic", [test.h for test in tests]),
        (kruskal, "p", [test.p_kruskal for test in tests]),
        ("η²", "index", [test.eta_squared for test in tests]),
    ]


def _estimates(test: Difference, sizes: list[int]) -> Iterator[str]:
    """A text for each cluster, such as "5.01 ± 0.35 c": three digits of a mean, two of an SD."""
    means, sds = test.means.tolist(), test.sds.tolist()
    rising = sorted(sd for sd in sds if sd > 0)
    wanted = shared_decimals(means, 3), shared_decimals(rising[len(rising) // 2 :][:1], 2)
    decimals = max((each for each in wanted if each is not None), default=None)
    for k, count in enumerate(test.counts):
        numbers = [format_number(x, "number", decimals) for x in (means[k], sds[k])]
        counted = f"({count:,})" if 0 < count < sizes[k] else ""
        parts = " ± ".join(filter(None, numbers)) or "—", test.letters[k], counted
        yield " ".join(filter(None, parts))


def categories_listing(result: Result) -> Listing:
    """The cross tables, with a row for each category, value and cluster."""
    cells = [(table, j, k) for table, j in _values(result) for k in range(result.clusters)]
    columns: list[ListingColumn] = [
        (tr("Category"), "text", [table.column.title for table, _, _ in cells]),
        (tr("Value"), "text", [table.values[j] for table, j, _ in cells]),
        (tr("Count"), "integer", [table.counts[j, k] for table, j, k in cells]),
        (tr("Share"), "percent", [table.shares[j, k] for table, j, k in cells]),
        (tr("Share of all rows"), "percent", [table.overall[j] for table, j, _ in cells]),
        *_chi2_columns(result, [table for table, _, _ in cells]),
    ]
    clusters = np.array([k for _, _, k in cells], int)
    return by_cluster(result, tr("Categories"), clusters, columns, _categories_note(result))


def shares_listing(result: Result, _: int) -> Listing:
    """The cross tables with a column of shares for each cluster, as a paper prints them."""
    values = _values(result)
    firsts = [None if j else table for table, j in values]  # a category is named and tested once
    columns: list[ListingColumn] = [
        (tr("Category"), "text", [table and table.column.title for table in firsts]),
        (tr("Value"), "text", [table.values[j] for table, j in values]),
    ]
    for k, name in enumerate(result.names):
        columns.append((name, "percent", [table.shares[j, k] for table, j in values]))
    columns.append((tr("All"), "percent", [table.overall[j] for table, j in values]))
    tests = _chi2_columns(result, firsts)
    columns += (test for test in tests if test[0] != "p" or not result.dependence)
    return Listing.by_columns(tr("Categories"), columns, _categories_note(result))


def _values(result: Result) -> list[tuple[CrossTable, int]]:
    return [(t, j) for t in result.categories for j in range(min(len(t.values), MOST_CATEGORIES))]


def _chi2_columns(result: Result, tables: Sequence[CrossTable | None]) -> list[ListingColumn]:
    """The columns of the test, given each row's cross table, or None for blank cells."""
    clustered = result.model.pipeline.categories
    return [
        ("χ²", "statistic", [table and table.chi_squared for table in tables]),
        ("p", "p", [None if result.dependence else table and table.p for table in tables]),
        (tr("Cramér's V"), "index", [table and table.cramers_v for table in tables]),
        (tr("Clustered"), "text", [t and yes_or_no(t.column.name in clustered) for t in tables]),
    ]


def _categories_note(result: Result) -> str:
    shares = tr(
        "Shares are of the rows that have a value. Cramér's V goes from 0 for no tie with the "
        "clusters to 1."
    )
    return prose([shares, result.dependence or P_DESCRIBES])

"""Listings of how the clusters differ in each measured column."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...analysis.differences import Difference
from ...analysis.summary import cluster_sizes
from ...analysis.tukey import LEVEL
from ...core.formats import Format, format_number, shared_decimals
from ...core.messages import Text, listed, prose, tr
from ...result import Result
from ..listing import Listing
from .clusters import censored_column, cluster_cells, cluster_columns, headed, what_counts

UNCLUSTERED = "†"
UNBROKEN_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


def differences_listing(result: Result) -> Listing:
    """A row for each column and cluster."""
    measured = [one.column for one in result.contrasts]
    columns: list[tuple[str, Format]] = [
        *cluster_columns(result),
        (tr("Feature"), "text"),
        (tr("Count"), "integer"),
        *headed([tr("Mean"), tr("SD")], "measure"),
        (tr("Letters"), "text"),
        *_test_columns("p (ANOVA)", "p (Kruskal-Wallis)"),
        (tr("Clustered"), "text"),
        *censored_column(measured),
    ]
    leads, answers, rows = cluster_cells(result), (tr("No"), tr("Yes")), []
    for one in result.contrasts:
        censored, tests = result.counted_rows.censored(one.column), _tests(one)
        for k, lead in enumerate(leads):
            own = one.counts[k], one.means[k], one.sds[k], one.letters[k] or None
            row = *lead, one.column.title, *own, *tests, answers[one.clustered], censored[k]
            rows.append(row[: len(columns)])
    tested = tr("For a feature that was clustered, p only describes; for others it is a test.")
    sentences = [result.dependence] if result.dependence else [_about_letters(), tested]
    note = prose([*sentences, *what_counts(result, measured)])
    clusters = [*range(result.clusters)] * len(result.contrasts)
    return Listing.of(tr("Differences"), columns, rows, note, clusters)


def means_listing(result: Result) -> Listing:
    """Mean ± SD with a column for each cluster, as a paper prints it, in the profile's order."""
    by_name = {one.column.name: one for one in result.contrasts}
    lines = [line for line in result.description.profile if not line.category]
    contrasts = [by_name[line.column.name] for line in lines]
    sizes = cluster_sizes(result.counted_rows.labels, result.clusters).tolist()
    names = [
        tr("{name} (n = {count:,})", name=name, count=size).replace(" = ", UNBROKEN_EQUALS)
        for name, size in zip(result.names, sizes, strict=True)
    ]
    tests = slice(-1 if result.dependence else 0, None)  # η² alone needs no independent rows
    columns = [*headed([tr("Feature")], "text"), *headed(names, "estimate")]
    columns += _test_columns()[tests]
    rows = [
        (marked(one.column.title, one.clustered), *_estimates(one, sizes), *_tests(one)[tests])
        for one in contrasts
    ]
    title, note = tr("Differences between the clusters"), _means_note(result, contrasts, sizes)
    return replace(
        Listing.of(title, columns, rows, prose(note)),
        column_clusters=(None, *range(result.clusters), *[None] * len(_test_columns()[tests])),
    )


def marked(title: str, clustered: bool) -> str:
    return title if clustered else f"{title}\N{NO-BREAK SPACE}{UNCLUSTERED}"


def _means_note(
    result: Result, contrasts: list[Difference], sizes: list[int]
) -> Iterator[str | Text]:
    yield tr("Mean ± standard deviation.")
    if any((one.counts < sizes).any() for one in contrasts):
        yield tr("Where there are gaps, the number of values is in parentheses.")
    yield from what_counts(result, [one.column for one in contrasts])
    counts = {one.column.name: result.counted_rows.censored(one.column).sum() for one in contrasts}
    if censored := [f"{name} {count:,}" for name, count in counts.items() if count]:
        yield tr("Censored values: {counts}.", counts=listed(censored))
    yield tr("η² is the share of the variance that lies between the clusters.")
    unclustered = not all(one.clustered for one in contrasts)
    if result.dependence:
        yield result.dependence
        yield from [tr("{mark} Not clustered.", mark=UNCLUSTERED)] * unclustered
        return
    yield _about_letters()
    yield tr("F is from a one-way ANOVA, and H from the Kruskal-Wallis test.")
    if any(one.clustered for one in contrasts):
        yield tr("The clusters were made from the features, so their p only describes.")
    yield from [tr("{mark} Not clustered, so p is a test.", mark=UNCLUSTERED)] * unclustered


def _about_letters() -> str:
    return tr(
        "Clusters that share a letter do not differ (Tukey's test at the {level} level).",
        level=LEVEL,
    )


def _test_columns(anova: str = "p", kruskal: str = "p") -> list[tuple[str, Format]]:
    return [("F", "statistic"), (anova, "p"), ("H", "statistic"), (kruskal, "p"), ("η²", "index")]


def _tests(one: Difference) -> tuple[Any, ...]:
    return one.f, one.p, one.h, one.p_kruskal, one.eta_squared


def _estimates(one: Difference, sizes: list[int]) -> Iterator[str]:
    """Such as "5.01 ± 0.35 c", with three digits of a typical mean and two of a typical SD."""
    sds = sorted(sd for sd in one.sds.tolist() if sd > 0)
    wanted = shared_decimals(one.means.tolist(), 3), shared_decimals(sds[len(sds) // 2 :][:1], 2)
    decimals = max((each for each in wanted if each is not None), default=None)
    for mean, sd, letters, count, size in zip(
        one.means.tolist(), one.sds.tolist(), one.letters, one.counts, sizes, strict=True
    ):
        numbers = [format_number(x, "number", decimals) for x in (mean, sd) if np.isfinite(x)]
        parts = " ± ".join(numbers) or "—", letters, f"({count:,})" * bool(0 < count < size)
        yield " ".join(filter(None, parts))

"""Listings of how the clusters differ in each measured column."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...analysis.differences import Difference
from ...analysis.tukey import LEVEL
from ...core.formats import Format, format_number, shared_decimals
from ...core.messages import prose, tr
from ...result import Result
from ..listing import Listing
from .clusters import cluster_cells, cluster_columns, headed

UNCLUSTERED = "†"
UNBROKEN_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


def differences_listing(result: Result) -> Listing:
    """A row for each column and cluster."""
    columns: list[tuple[str, Format]] = [
        *cluster_columns(result),
        (tr("Feature"), "text"),
        (tr("Count"), "integer"),
        *headed([tr("Mean"), tr("SD")], "measure"),
        (tr("Letters"), "text"),
        *_test_columns("p (ANOVA)", "p (Kruskal-Wallis)"),
        (tr("Clustered"), "text"),
    ]
    leads, answers = cluster_cells(result), (tr("No"), tr("Yes"))
    rows = [
        (*lead, one.column.title, *numbers, letters or None, *_tests(one), answers[one.clustered])
        for one in result.contrasts
        for lead, letters, *numbers in zip(
            leads, one.letters, one.counts, one.means, one.sds, strict=True
        )
    ]
    sentences = [
        _about_letters(),
        tr("Gaps and censored values are left out."),
        tr("For a feature that was clustered, p only describes; for other columns it is a test."),
    ]
    clusters = [*range(result.clusters)] * len(result.contrasts)
    return Listing.of(tr("Differences"), columns, rows, prose(sentences), clusters)


def means_listing(result: Result, _: int) -> Listing:
    """The same with a column for each cluster, as a paper prints it."""
    contrasts, sizes = result.contrasts, result.sizes
    names = [
        tr("{name} (n = {count:,})", name=name, count=size).replace(" = ", UNBROKEN_EQUALS)
        for name, size in zip(result.names, sizes.tolist(), strict=True)
    ]
    columns = [*headed([tr("Feature")], "text"), *headed(names, "estimate"), *_test_columns()]
    rows = [
        (
            one.column.title + f"\N{NO-BREAK SPACE}{UNCLUSTERED}" * (not one.clustered),
            *_estimates(one, sizes.tolist()),
            *_tests(one),
        )
        for one in contrasts
    ]
    sentences = [
        tr("Mean ± standard deviation."),
        _about_letters(),
        tr(
            "F is from a one-way ANOVA and H from the Kruskal-Wallis test; η² is the share of the "
            "variance between clusters."
        ),
    ]
    if any((one.counts < sizes).any() for one in contrasts):
        sentences.append(
            tr("Gaps and censored values are left out; the number that remains is in parentheses.")
        )
    if any(one.clustered for one in contrasts):
        sentences.append(tr("The clusters were made from the features, so their p only describes."))
    if not all(one.clustered for one in contrasts):
        sentences.append(tr("{mark} Not clustered, so p is a test.", mark=UNCLUSTERED))
    return Listing.of(tr("Differences between the clusters"), columns, rows, prose(sentences))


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

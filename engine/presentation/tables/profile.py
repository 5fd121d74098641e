"""The profile: the clusters as columns, and a row for each column of the table."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ...analysis.profile import ProfileRow, is_amount
from ...core.formats import Format
from ...core.messages import Text, prose, tr
from ...result import Result
from ...table.table import Column
from ...table.vocabulary import known, tokens
from ..listing import Listing
from ..spec import PAGE_COLUMNS
from .clusters import headed, medians_or_means, what_counts
from .differences import UNCLUSTERED, marked, means_listing

MOST_LINES, PRINTED_LINES, MOST_SUMS = 100, 21, 6
FULL_SHADE = 0.3  # between a cluster's share of a total and its share of the rows
CURRENCIES = "$€£¥￥₹"


def profile_listing(result: Result, most: int = MOST_LINES) -> Listing:
    """Typical values, from the column that separates the clusters best."""
    every = [line for line in result.description.profile if line.clustered or line.separation]
    few = 2 * sum(line.clustered for line in every) <= most  # then none of those is cut off
    lines = [line for place, line in enumerate(every) if place < most or (few and line.clustered)]
    columns: list[tuple[str, Format]] = [(tr("Feature"), "text")]
    columns += headed([*result.names, tr("All")], "typical")
    rows = [(marked(line.title, line.clustered), *line.cells) for line in lines]
    hidden = len(every) - len(lines)
    cut = [tr("Not shown: {count:,} more.", count=hidden)] if hidden else []
    key = tr("Orange is high, and blue is low.")
    notes = [*_about_values(result, lines), *cut, *_about_unclustered(lines), key]
    return replace(
        Listing.of(tr("Profile of the clusters"), columns, rows, prose(notes)),
        column_clusters=(None, *range(result.clusters), None),
        row_formats=tuple(line.format for line in lines),
        shades=tuple((0, *line.shades.tolist(), 0) for line in lines),
        shade_key=key,
    )


def adds_to_first_page(result: Result) -> bool:
    """That page has the values of a single column, and for zones those of a few."""
    return len(result.description.profile) > (PAGE_COLUMNS if result.field_fit else 1)


def totals_listing(result: Result, lines: Sequence[ProfileRow] | None = None) -> Listing:
    """Each cluster's share of the rows, and below it of each amount's total."""
    lines = amounts(result) if lines is None else lines
    sizes = np.array([portrait.share for portrait in result.description.clusters])
    columns = [*headed([tr("Feature")], "text"), *headed(result.names, "percent")]
    shares = np.array([sizes, *(line.share_of_total for line in lines)])
    titles = [tr("Rows"), *(marked(line.title, line.clustered) for line in lines)]
    shades = ((shares - sizes) / FULL_SHADE).clip(-1, 1)
    key = tr("Orange is more than a cluster's share of the rows, and blue is less.")
    notes = [*_about_unclustered(lines), key]
    rows = ((title, *own) for title, own in zip(titles, shares.tolist(), strict=True))
    return replace(
        Listing.of(tr("Shares of the total"), columns, rows, prose(notes)),
        column_clusters=(None, *range(result.clusters)),
        shades=tuple((0, *own) for own in shades.tolist()),
        shade_key=key,
    )


def amounts(result: Result) -> list[ProfileRow]:
    return [
        line
        for line in result.description.profile
        if line.share_of_total is not None
        and line.separation
        and np.isfinite(line.share_of_total).all()
        and is_amount(line.column)
    ]


def money(result: Result) -> list[ProfileRow]:
    return [line for line in amounts(result) if _is_money(line.column)]


def _is_money(column: Column) -> bool:
    words = tokens(column.title)
    counted = not {"num", "number", "count"}.isdisjoint(words)  # such as a number of purchases
    return (known.money.among(words) and not counted) or any(s in column.title for s in CURRENCIES)


def money_listing(result: Result) -> Listing | None:
    """For a first page: the shares of the largest sums of money, if the table has any."""
    if result.settings.rank:  # the indicators of a ranking are rates, and have no total
        return None
    lines = sorted(money(result), key=lambda line: -np.nansum(line.column.values))
    return totals_listing(result, [*_added_up(lines), *lines[:MOST_SUMS]]) if lines else None


def _added_up(lines: Sequence[ProfileRow]) -> list[ProfileRow]:
    """The sum of columns that are parts of one spending: named alike, in one unit, and no total."""
    words = [set(tokens(line.column.name)) for line in lines]
    alike = known.money.among(set.intersection(*words)) and not any(map(known.totals.among, words))
    if len(lines) < 3 or not alike or len({line.column.unit for line in lines}) > 1:
        return []
    sums = [np.nansum(line.column.values) for line in lines]
    shares = np.average(np.array([line.share_of_total for line in lines]), 0, sums)
    column = replace(lines[0].column, name=tr("All {count} together", count=len(lines)), unit="")
    return [replace(lines[0], column=column, clustered=True, share_of_total=shares)]


def profile_views(result: Result) -> dict[Text, Callable[[Result], Listing]]:
    """What the profile can switch to, by name. The first is the default."""
    views: dict[Text, Callable[[Result], Listing]] = {Text("Typical values"): profile_listing}
    if any(not line.category for line in result.description.profile):
        views[Text("Mean ± SD")] = means_listing
    if amounts(result):
        views[Text("Shares of the total")] = totals_listing
    return views


def _about_values(result: Result, lines: Sequence[ProfileRow]) -> Iterator[str]:
    numbers = [line for line in lines if not line.is_share]
    yield from medians_or_means(numbers)
    if len(numbers) < len(lines):
        yield tr("Percentages are shares of a cluster's rows.")
    if len(lines) > 1:
        yield tr("What separates the clusters best comes first.")
    yield from what_counts(result, [line.column for line in numbers if line.averaged])


def _about_unclustered(lines: Sequence[ProfileRow]) -> Iterator[str]:
    if not all(line.clustered for line in lines):
        yield tr("{mark} Not clustered.", mark=UNCLUSTERED).replace(" ", "\N{NO-BREAK SPACE}")

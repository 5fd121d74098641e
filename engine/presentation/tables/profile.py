"""The profile: the clusters as columns, and a row for each column of the table."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ...analysis.profile import ProfileRow, is_amount
from ...core.messages import Text, prose, tr
from ...plugins import has_purpose
from ...result import Result
from ...table.table import Column
from ...table.vocabulary import known, tokens
from ..listing import Listing
from ..spec import PAGE_COLUMNS
from .clusters import counting_notes, headed, medians_or_means
from .differences import UNCLUSTERED, marked, means_listing

MOST_ROWS, PRINTED_ROWS = 100, 21  # of the profile in the window, and on a page
MOST_SUMS = 6  # of money, on a first page
FULL_SHADE = 0.3  # between a cluster's share of a total and its share of the rows
CURRENCIES = "$€£¥￥₹"


def profile_listing(result: Result, most: int = MOST_ROWS) -> Listing:
    """Typical values, from the column that separates the clusters best."""
    every = [row for row in result.description.profile if row.clustered or row.separation]
    few = 2 * sum(row.clustered for row in every) <= most  # then none of those is cut off
    rows = [row for place, row in enumerate(every) if place < most or (few and row.clustered)]
    columns = [*headed([tr("Feature")], "text"), *headed([*result.names, tr("All")], "typical")]
    cells = [(marked(row.title, row.clustered), *row.cells) for row in rows]
    hidden = len(every) - len(rows)
    cut = [tr("Not shown: {count:,} more.", count=hidden)] if hidden else []
    key = tr("Orange is high, and blue is low.")
    notes = [*_about_values(result, rows), *cut, *_about_unclustered(rows), key]
    return replace(
        Listing.of(tr("Profile of the clusters"), columns, cells, prose(notes)),
        column_clusters=(None, *range(result.clusters), None),
        row_formats=tuple(row.format for row in rows),
        shades=tuple((0, *row.shades.tolist(), 0) for row in rows),
        shade_key=key,
    )


def adds_to_first_page(result: Result) -> bool:
    """Whether the profile has more than the first page: one column, or a few for zones."""
    return len(result.description.profile) > (PAGE_COLUMNS if result.field_fit else 1)


def totals_listing(result: Result, rows: Sequence[ProfileRow] | None = None) -> Listing:
    """Each cluster's share of the rows, and below it of each amount's total."""
    rows = amounts(result) if rows is None else rows
    sizes = np.array([cluster.share for cluster in result.description.clusters])
    columns = [*headed([tr("Feature")], "text"), *headed(result.names, "percent")]
    shares = np.array([sizes, *(row.share_of_total for row in rows)])
    titles = [tr("Rows"), *(marked(row.title, row.clustered) for row in rows)]
    shades = ((shares - sizes) / FULL_SHADE).clip(-1, 1)
    key = tr("Orange is more than a cluster's share of the rows, and blue is less.")
    notes = [*_about_unclustered(rows), key]
    cells = zip(titles, *shares.T, strict=True)
    return replace(
        Listing.of(tr("Shares of the total"), columns, cells, prose(notes)),
        column_clusters=(None, *range(result.clusters)),
        shades=tuple((0, *row) for row in shades.tolist()),
        shade_key=key,
    )


def amounts(result: Result) -> list[ProfileRow]:
    """The profile's rows whose columns have a total to share out."""
    rows = (row for row in result.description.profile if row.separation and is_amount(row.column))
    return [r for r in rows if r.share_of_total is not None and np.isfinite(r.share_of_total).all()]


def _is_money(column: Column) -> bool:
    words = tokens(column.title)
    counted = not {"num", "number", "count"}.isdisjoint(words)  # such as a number of purchases
    return (known.money.among(words) and not counted) or any(s in column.title for s in CURRENCIES)


def money_listing(result: Result) -> Listing | None:
    """The clusters' shares of the largest sums of money, if the table has any."""
    if has_purpose(result.settings, "scored"):  # such indicators are rates, and have no total
        return None
    money = (row for row in amounts(result) if _is_money(row.column))
    rows = sorted(money, key=lambda row: -np.nansum(row.column.values))
    return totals_listing(result, [*_added_up(rows), *rows[:MOST_SUMS]]) if rows else None


def _added_up(rows: Sequence[ProfileRow]) -> list[ProfileRow]:
    """A row for the sum of columns that are parts of one spending: named alike, in one unit."""
    words = [set(tokens(row.column.name)) for row in rows]
    alike = known.money.among(set.intersection(*words)) and not any(map(known.totals.among, words))
    if len(rows) < 3 or not alike or len({row.column.unit for row in rows}) > 1:
        return []
    sums = [np.nansum(row.column.values) for row in rows]
    shares = np.average(np.array([row.share_of_total for row in rows]), 0, sums)
    column = replace(rows[0].column, name=tr("All {count} together", count=len(rows)), unit="")
    return [replace(rows[0], column=column, clustered=True, share_of_total=shares)]


def profile_views(result: Result) -> dict[Text, Callable[[Result], Listing]]:
    """The listings that the profile can switch to, by name. The first is the default."""
    views: dict[Text, Callable[[Result], Listing]] = {Text("Typical values"): profile_listing}
    if any(not row.category for row in result.description.profile):
        views[Text("Mean ± SD")] = means_listing
    if amounts(result):
        views[Text("Shares of the total")] = totals_listing
    return views


def _about_values(result: Result, rows: Sequence[ProfileRow]) -> Iterator[str]:
    numbers = [row for row in rows if not row.is_share]
    yield from medians_or_means(numbers)
    if len(numbers) < len(rows):
        yield tr("Percentages are shares of a cluster's rows.")
    if len(rows) > 1:
        yield tr("What separates the clusters best comes first.")
    yield from counting_notes(result, [row.column for row in numbers if row.averaged])


def _about_unclustered(rows: Sequence[ProfileRow]) -> Iterator[str]:
    if not all(row.clustered for row in rows):
        yield tr("{mark} Not clustered.", mark=UNCLUSTERED).replace(" ", "\N{NO-BREAK SPACE}")

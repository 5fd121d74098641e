"""What is offered and said about rows that are curves."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Settings
from ...table.table import Role, Table
from ..field import Field
from .options import AVERAGE_REPLICATES, CORE
from .series import Series, named_series
from .shapes import is_about_curves, mfuzz_fuzzifier, series_in

if TYPE_CHECKING:
    from ...result import Result

MOST_FUZZIFIER = 5


def _recognized(table: Table) -> Series | None:
    series = named_series(tuple(column.title for column in table.measurements))
    return series if series and series.recognized else None


def _strays(table: Table, series: Series) -> dict[str, Any]:
    """The change that leaves out the features that are no part of the series."""
    pairs = zip(table.measurements, series.places, strict=True)
    roles = {column.name: Role.IGNORED.value for column, place in pairs if place < 0}
    return {"roles": roles} if roles else {}


def _offer(table: Table, settings: Settings) -> Notice | None:
    if settings.scale == "row" or not (series := _recognized(table)):
        return None
    own = [c.name for c, place in zip(table.measurements, series.places, strict=True) if place >= 0]
    message = Text(
        "The columns “{first}” to “{last}” make each row a curve.", first=own[0], last=own[-1]
    )
    fix = Fix(Text("Cluster by shape"), {"scale": "row", **_strays(table, series)}, view="curves")
    return Notice("curves", message, fix=fix)


def _notices(result: "Result") -> Iterator[Notice]:
    settings = result.settings
    if settings.scale != "row":
        return
    if (series := _recognized(result.table)) and (strays := _strays(result.table, series)):
        message = Text(
            "These are no part of the curves, and so distort their shapes: {names}.",
            names=list(strays["roles"]),
        )
        yield Notice("not_of_the_curve", message, "warning", Fix(Text("Leave them out"), strays))
    if series_in(result).has_replicates and not settings.average_replicates:
        message = Text("Some columns look like replicates. Each counts by itself.")
        fix = Fix(AVERAGE_REPLICATES.label, {"average_replicates": True})
        yield Notice("replicates", message, fix=fix)
    places = series_in(result).positions if settings.average_replicates else result.features
    m = round(mfuzz_fuzzifier(len(result.prepared.rows), len(places)), 2)
    if (
        result.asked.fuzzifier == AUTO
        and result.fuzzifier > 1
        and result.fuzzifier != m <= MOST_FUZZIFIER
    ):
        message = Text(
            "The fuzzifier is {ours:g}. Mfuzz would take {theirs:g} for a table of this size.",
            ours=result.fuzzifier,
            theirs=m,
        )
        yield Notice("mfuzz_fuzzifier", message, fix=Fix(Text("Use Mfuzz's"), {"fuzzifier": m}))


def _describe(result: "Result") -> Iterator[Text]:
    if is_about_curves(result):
        yield Text(
            "A cluster's core was its rows with a membership of at least {core:g}.",
            core=result.settings.core,
        )


CURVES = Field(
    Text("Curves"),
    (AVERAGE_REPLICATES, CORE),
    lambda table, settings: settings.scale == "row" or _recognized(table),
    _offer,
    _notices,
    _describe,
)

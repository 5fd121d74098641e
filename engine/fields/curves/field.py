"""The field of work for rows that are curves: when it applies, its offer and its notices."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.messages import Fix, Notice, Text
from ...core.parameters import Settings
from ...field import Field
from ...result import Result
from ...table.table import Role, Table
from .listings import is_about_curves
from .options import AVERAGE_REPLICATES, CORE, MIN_SD
from .series import FEWEST_PLACES, Series, named_series, series_of
from .shapes import core_rule, wordings
from .steps import WholeCurves

# In the name of the column that names the rows. Their columns are a series, whatever their names.
_OF_GENES = re.compile(
    r"(?<![a-z])(?:genes?(?:id|name|symbol)?|transcript|orf)(?![a-z])|基因|转录本"
)


def _recognized(table: Table) -> Series | None:
    """The series that the table's names show its measurements to be."""
    titles = tuple(column.title for column in table.measurements)
    if (series := named_series(titles)) and series.recognized:
        return series
    if any(_OF_GENES.search(column.name.casefold()) for column in table.with_role(Role.ID)):
        return series if len((series := series_of(titles)).positions) >= FEWEST_PLACES else None
    return None


def _ignore_rest(table: Table, series: Series) -> dict[str, Any]:
    """The change of settings that leaves out the features that are no part of the series."""
    pairs = zip(table.measurements, series.places, strict=True)
    roles = {column.name: Role.IGNORED.value for column, place in pairs if place < 0}
    return {"roles": roles} if roles else {}


def _offer(table: Table, settings: Settings) -> Notice | None:
    if settings.scale == "row" or not (series := _recognized(table)):
        return None
    first, *_, last = (table.measurements[k].name for k in np.flatnonzero(series.places >= 0))
    offer = Text("The columns “{first}” to “{last}” make each row a curve.", first=first, last=last)
    changes = {"scale": "row", **_ignore_rest(table, series)}
    if series.has_replicates:
        changes["average_replicates"] = True
    return Notice("curves", offer, fix=Fix(Text("Cluster by shape"), changes, view="curves"))


def _notices(result: Result) -> Iterator[Notice]:
    settings = result.settings
    if settings.scale != "row":
        return
    if (series := _recognized(result.table)) and (changes := _ignore_rest(result.table, series)):
        message = Text(
            "These are no part of the curves, and so distort their shapes: {names}.",
            names=list(changes["roles"]),
        )
        yield Notice("not_of_the_curve", message, "warning", Fix(Text("Leave them out"), changes))
    titles = tuple(feature.title for feature in result.model.pipeline.features)
    if series_of(titles).has_replicates and not settings.average_replicates:
        message = Text("Some columns look like replicates. Each counts by itself.")
        fix = Fix(AVERAGE_REPLICATES.label, {"average_replicates": True})
        yield Notice("replicates", message, fix=fix)


def _describe(result: Result) -> Iterator[Text]:
    if is_about_curves(result):
        yield Text("A cluster's core was its rows with {rule}.", rule=core_rule(result))


def _settled(result: Result) -> dict[str, Any]:
    step = result.model.pipeline.step(WholeCurves)
    return {"min_sd": step.min_sd} if step else {}


CURVES = Field[Result](
    lambda table, settings: settings.scale == "row" or _recognized(table),
    (AVERAGE_REPLICATES, MIN_SD, CORE),
    Text("Curves"),
    _offer,
    _notices,
    _describe,
    _settled,
    wordings=wordings,
)
FIELDS = (CURVES,)

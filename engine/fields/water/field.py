"""What is offered and said about major ions, and about sites that recur."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Settings
from ...table.table import Table
from ..field import Field
from .analyses import DOUBTFUL, UNRELIABLE, Analyses
from .ions import ALKALINITY, MAJOR, ion_columns
from .options import ION_UNIT, WATER_OPTIONS
from .sites import site_and_date

if TYPE_CHECKING:
    from ...result import Result


def _offer_types(table: Table, settings: Settings) -> Notice | None:
    fix = Fix(Text("Show water types"), {}, view="piper")
    offer = Notice("major_ions", Text("These are major ions."), fix=fix)
    return offer if ion_columns(table, settings.ions) else None


def _notices(result: "Result") -> Iterator[Notice]:
    if unknown := [name for name in result.settings.ions if not result.table.find(name)]:
        message = Text("These are named as ions, but are no columns: {names}.", names=unknown)
        yield Notice("ions_not_found", message, "warning")
    if not (analyses := result.analyses):
        message = Text("Water types need all of these ions: {names}.", names=MAJOR)
        yield Notice("ions_not_found", message, "warning")
        return
    yield from _assumptions(analyses, result.settings)
    numbers, errors = result.table.source_rows, np.abs(analyses.balance)
    used = result.prepared.rows
    if len(poor := used[errors[used] > UNRELIABLE]):
        message = Text(
            "Cations and anions differ by more than {limit}% in {count:analysis|analyses}. "
            "Check for a typing error or an ion that was not measured. Row numbers: {rows}.",
            limit=UNRELIABLE,
            count=len(poor),
            rows=numbers[poor].tolist(),
        )
        few = len(poor) < len(used) / 2
        fix = Fix(Text("Leave them out"), {"leave_out": numbers[poor].tolist()}) if few else None
        yield Notice("charge_balance", message, "warning", fix)
    if len(doubtful := used[(errors[used] > DOUBTFUL) & (errors[used] <= UNRELIABLE)]):
        message = Text(
            "Cations and anions differ by {low} to {high}% in {count:analysis|analyses}. "
            "Row numbers: {rows}.",
            low=DOUBTFUL,
            high=UNRELIABLE,
            count=len(doubtful),
            rows=numbers[doubtful].tolist(),
        )
        yield Notice("charge_balance_doubtful", message)
    if len(incomplete := used[~analyses.complete[used]]):
        message = Text(
            "Without a water type, as a major ion is missing: {count:row|rows}. "
            "Row numbers: {rows}.",
            count=len(incomplete),
            rows=numbers[incomplete].tolist(),
        )
        yield Notice("analysis_incomplete", message)


def _assumptions(analyses: Analyses, settings: Settings) -> Iterator[Notice]:
    unitless = [column for column, quantity in analyses.stated.items() if not quantity.unit]
    if unitless and settings.ion_unit == AUTO:
        message = Text(
            "These ions have no unit, and are taken to be in {unit}: {names:all}.",
            unit=ION_UNIT.choices[analyses.columns[unitless[0]].unit + "/l"],
            names=[column.name for column in unitless],
        )
        yield Notice("ion_unit_assumed", message)
    for column, quantity in analyses.columns.items():
        by_mass = quantity.ion == ALKALINITY and quantity.unit.endswith("g")
        if by_mass and not analyses.stated[column].basis:
            taken, other = ("CaCO3", "HCO3")[:: 1 if quantity.basis == "caco3" else -1]
            message = Text(
                "“{name}” is taken as alkalinity as {base}.", name=column.name, base=taken
            )
            fix = Fix(Text("Take it as {base}", base=other), {"ions": {column.name: other}})
            yield Notice("alkalinity_assumed", message, fix=fix)


def _describe(result: "Result") -> Iterator[Text]:
    if analyses := result.analyses:
        yield Text(
            "The ions ({ions:all}) were converted to meq/L. The charge balance was 100 × (cations "
            "− anions) / (cations + anions), and the water type names the leading cation and "
            "anion.",
            ions=[quantity.ion for quantity in analyses.columns.values()],
        )


def _offer_sites(table: Table, settings: Settings) -> Notice | None:
    found = site_and_date(table, settings)
    assert found
    message = Text("The sites in “{name}” were sampled more than once.", name=found[0].name)
    return Notice("repeated_sites", message, fix=Fix(Text("Show them by date"), {}, view="visits"))


WATER = Field(
    Text("Water"),
    WATER_OPTIONS,
    lambda table, settings: settings.ions or ion_columns(table, settings.ions),
    _offer_types,
    _notices,
    _describe,
)
SITES = Field(Text("Sites"), (), site_and_date, _offer_sites)

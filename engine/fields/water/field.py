"""The fields of work for major ions and for recurring sites: their offers and notices."""

from collections.abc import Iterator

import numpy as np

from ...analysis.description import Wording
from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Settings
from ...field import Field, required
from ...result import Result
from ...table.table import Role, Table
from .analyses import DOUBTFUL, UNRELIABLE, Analyses, analyses_of
from .ions import ALKALINITY, MAJOR, OPEN_BASIS, ion_columns
from .options import ION_UNIT, OPTIONS
from .sites import site_and_date, visits_of


def _offer_types(table: Table, settings: Settings) -> Notice | None:
    """Offer water types, which come from the ions alone and not from a well's depth or pH."""
    ions = ion_columns(table, settings.ions)
    if not ions or settings.features is not None:
        return None
    names = [c.name for c, held in ions.items() if c.role == Role.FEATURE or held.ion in MAJOR]
    message, changes = Text("These are major ions."), {}
    if any(column not in ions for column in table.with_role(Role.FEATURE)):
        message = Text("The table has the major ions. Water types are found from those alone.")
        changes = {"features": names}
    return Notice("major_ions", message, fix=Fix(Text("Show water types"), changes, view="piper"))


def _notices(result: Result) -> Iterator[Notice]:
    if unknown := [name for name in result.settings.ions if not result.table.find(name)]:
        message = Text("These are named as ions, but are no columns: {names}.", names=unknown)
        yield Notice("ions_not_found", message, "warning")
    if not (analyses := analyses_of(result)):
        message = Text("Water types need all of these ions: {names}.", names=MAJOR)
        yield Notice("ions_not_found", message, "warning")
        return
    yield from _assumptions(analyses, result.settings)
    table, used, errors = result.table, result.prepared.rows, np.abs(analyses.balance)
    if len(poor := used[errors[used] > UNRELIABLE]):
        message = Text(
            "Cations and anions differ by more than {limit}% in {count:analysis|analyses}. "
            "Check for a typing error or an ion that was not measured.",
            limit=UNRELIABLE,
            count=len(poor),
        )
        few = len(poor) < len(used) / 2
        fix = Fix(Text("Leave them out"), {"leave_out": table.source_rows[poor].tolist()})
        message = table.concerning(message, poor.tolist())
        yield Notice("charge_balance", message, "warning", fix if few else None)
    if len(doubtful := used[(errors[used] > DOUBTFUL) & (errors[used] <= UNRELIABLE)]):
        message = Text(
            "Cations and anions differ by {low} to {high}% in {count:analysis|analyses}.",
            low=DOUBTFUL,
            high=UNRELIABLE,
            count=len(doubtful),
        )
        yield Notice("charge_balance_doubtful", table.concerning(message, doubtful.tolist()))
    if len(incomplete := used[~analyses.complete[used]]):
        message = Text(
            "A major ion is missing in {count:row|rows}, so there is no water type.",
            count=len(incomplete),
        )
        yield Notice("analysis_incomplete", table.concerning(message, incomplete.tolist()))


def _assumptions(analyses: Analyses, settings: Settings) -> Iterator[Notice]:
    """Notices of the units and the bases that the headers left open."""
    unitless = [column for column, quantity in analyses.stated.items() if not quantity.unit]
    if unitless and settings.ion_unit == AUTO:
        message = Text(
            "These ions have no unit, and are taken to be in {unit}: {names:all}.",
            unit=ION_UNIT.choices[analyses.columns[unitless[0]].unit + "/l"],
            names=[column.name for column in unitless],
        )
        yield Notice("ion_unit_assumed", message)
    for column, quantity in analyses.columns.items():
        ion, as_caco3 = quantity.counts_as, quantity.basis == "caco3"
        doubtful = quantity.unit.endswith("g") or (as_caco3 and quantity.unit.endswith("mol"))
        if doubtful and analyses.stated[column].basis == OPEN_BASIS:
            taken, other = ("CaCO3", ion) if as_caco3 else (ion, "CaCO3")
            message = Text(
                "“{name}” is taken as alkalinity as {base}.", name=column.name, base=taken
            )
            fix = Fix(Text("Take it as {base}", base=other), {"ions": {column.name: other}})
            yield Notice("alkalinity_assumed", message, fix=fix)


def _describe(result: Result) -> Iterator[Text]:
    if analyses := analyses_of(result):
        yield Text(
            "The ions ({ions:all}) were converted to meq/L. The charge balance was 100 × (cations "
            "− anions) / (cations + anions), and the water type names the leading cation and "
            "anion.",
            ions=[q.ion.replace(ALKALINITY, "HCO3") for q in analyses.columns.values()],
        )


def _wordings(result: Result) -> list[Wording]:
    """Name clusters of ions by their water types, where those tell them apart."""
    analyses = analyses_of(result)
    if not analyses or not all(column in analyses.columns for column in result.prepared.columns):
        return []
    types = analyses.typical(result.counted_rows).types.tolist()
    distinct = all(types) and len(set(types)) == len(types)
    return [Wording(Text("{type} water", type=kind)) for kind in types] if distinct else []


def _offer_sites(table: Table, settings: Settings) -> Notice | None:
    site, _ = required(site_and_date(table, settings))
    message = Text("The sites in “{name}” were sampled more than once.", name=site.name)
    return Notice("repeated_sites", message, fix=Fix(Text("Show them by date"), {}, view="visits"))


WATER = Field[Result](
    lambda table, settings: settings.ions or ion_columns(table, settings.ions),
    OPTIONS,
    Text("Water"),
    _offer_types,
    _notices,
    _describe,
    wordings=_wordings,
    figure=lambda result: "piper" if analyses_of(result) else None,
    attributes={"water": lambda rows: (analyses := analyses_of(rows)) and analyses.as_frame()},
)
SITES = Field[Result](
    site_and_date,
    offer=_offer_sites,
    repeated=lambda result: visits.site_column if (visits := visits_of(result)) else None,
)
FIELDS = (WATER, SITES)

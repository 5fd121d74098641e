"""Each row's ions in meq/L, and what follows from them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...analysis.summary import CountedRows, summarize
from ...clustering.model import Placement
from ...core import statistics
from ...core.arrays import Bools, Floats, Ints, Objects, sample_indices
from ...core.frozen import Frozen, cached_on_argument
from ...core.parameters import AUTO
from ...preparation.steps.censoring import resolve_censored
from ...table.table import Column
from .ions import ALKALINITY, IONS, MAJOR, NA_AND_K, OPEN_BASIS, Quantity, ion_columns

DOUBTFUL, UNRELIABLE = 5, 10  # the charge balance, in percent
WELL_BALANCED = 4  # a median balance that another unit than mg/L must beat
BETTER_BALANCED = 1  # by so many points, the rarer basis of an alkalinity must beat the usual one
TRIAL_ROWS = 2000
# The corners of Piper's two triangles.
GROUPS = (("Ca",), ("Mg",), ("Na", "K"), ("HCO3", "CO3"), ("SO4",), ("Cl",))
_CATIONS = np.array([charge > 0 for _, charge in IONS.values()])
_NAMES = list(IONS)


class Analyses(Frozen, eq=False):
    meq: Floats  # rows × IONS; NaN for a gap, and for an ion that the table lacks
    columns: Mapping[Column, Quantity]  # with what their headers left open filled in
    stated: Mapping[Column, Quantity]  # as their headers have them

    @property
    def ions(self) -> list[str]:
        """Those that the table has."""
        return [quantity.counts_as for quantity in self.columns.values()]

    @property
    def combined(self) -> bool:
        """Whether K is counted in Na."""
        return any(quantity.ion == NA_AND_K for quantity in self.columns.values())

    def of(self, ion: str) -> Floats:
        return self.meq[:, _NAMES.index(ion)]

    @cached_property
    def sums(self) -> tuple[Floats, Floats]:
        """Of the cations and of the anions. NaN where a major ion is missing."""
        lacking = np.isnan(np.array([self.of(ion) for ion in MAJOR])).any(0)
        cations, anions = (np.nansum(self.meq[:, side], 1) for side in (_CATIONS, ~_CATIONS))
        lacking |= (cations == 0) | (anions == 0)
        return np.where(lacking, np.nan, cations), np.where(lacking, np.nan, anions)

    @property
    def complete(self) -> Bools:
        return np.isfinite(self.sums[0])

    @property
    def balance(self) -> Floats:
        """In percent; above 0 where the cations are in excess."""
        cations, anions = self.sums
        return 100 * (cations - anions) / (cations + anions)

    @cached_property
    def types(self) -> Objects:
        """The leading cation and anion, such as "Ca-HCO3"; None for an incomplete analysis."""
        names = np.array([[f"{first}-{second}" for second in IONS] for first in IONS], object)
        meq = np.nan_to_num(self.meq)
        leading = ((meq * side).argmax(1) for side in (_CATIONS, ~_CATIONS))
        types = names[tuple(leading)]
        types[~self.complete] = None
        return types

    def grouped(self) -> Floats:
        """Rows × GROUPS, in meq/L."""
        sums = [np.nansum([self.of(ion) for ion in group], 0) for group in GROUPS]
        return np.where(self.complete, sums, np.nan).T

    def typical(self, counted: CountedRows) -> "Analyses":
        """A row for each cluster, with the typical value of each ion."""
        values = summarize(counted, list(self.columns)).typical
        return replace(self, meq=_in_meq(list(values.T), self.columns))

    def as_frame(self) -> Any:
        import pandas as pd

        ions = {ion: self.of(ion) for ion in IONS if ion in (*self.ions, "K")}
        return pd.DataFrame(ions | {"charge_balance": self.balance, "water_type": self.types})


@cached_on_argument
def analyses_of(placement: Placement) -> Analyses | None:
    """None unless the major ions are there. Gaps stay gaps, whatever the clustering fills in."""
    table, settings = placement.table, placement.model.settings
    if not (stated := ion_columns(table, settings.ions)):
        return None
    values = [_resolved(column, settings.censored) for column in stated]

    some = sample_indices(len(table), TRIAL_ROWS, 0)

    def reading(unit: str, usual_basis: bool, rows: Ints | slice = some) -> Analyses:
        columns = {c: _filled_in(quantity, unit, usual_basis) for c, quantity in stated.items()}
        return Analyses(_in_meq([line[rows] for line in values], columns), columns, stated)

    units = ("mg", "meq", "mmol") if settings.ion_unit == AUTO else (settings.ion_unit[:-2],)
    errors = np.array([[_typical_error(reading(u, b)) for b in (True, False)] for u in units])
    by_unit = errors.min(1)
    unit = by_unit.argmin() if by_unit.min() < min(WELL_BALANCED, by_unit[0] / 2) else 0
    usual, other = errors[unit]
    return reading(units[unit], bool(usual <= other + BETTER_BALANCED), slice(None))


def piper_points(grouped: Floats, gap: float) -> Floats:
    """The cation, anion and diamond points × x and y × rows. The triangles' sides are 1 long."""
    with np.errstate(invalid="ignore"):
        _, mg, na = grouped[:, :3].T / grouped[:, :3].sum(1)
        _, so4, cl = grouped[:, 3:].T / grouped[:, 3:].sum(1)
    height, strong = np.sqrt(0.75), so4 + cl
    return np.array(
        [
            (na + mg / 2, height * mg),
            (1 + gap + cl + so4 / 2, height * so4),
            ((1 + gap + na + strong) / 2, height * (1 + gap - na + strong)),
        ]
    )


def _resolved(column: Column, rule: str) -> Floats:
    """As the clustering counts censored values. No concentration is below 0."""
    line = column.values.copy()
    if column.marks is not None:
        floor = statistics.half_smallest_positive(column.measured)
        resolve_censored(line, column.marks, rule, floor or statistics.half_smallest_positive(line))
    return np.where(line < 0, np.nan, line)


def _filled_in(quantity: Quantity, unit: str, usual_basis: bool) -> Quantity:
    """An alkalinity is usually given as CaCO3 by mass, and as the ion in moles."""
    unit, basis = quantity.unit or unit, quantity.basis
    if basis == OPEN_BASIS:
        basis = "caco3" if unit.endswith("g") == usual_basis else ""
    return Quantity(quantity.ion, unit, basis)


def _in_meq(values: list[Floats], columns: Mapping[Column, Quantity]) -> Floats:
    meq = np.full((len(IONS), len(values[0])), np.nan)
    line = dict(zip(IONS, meq, strict=True))
    for numbers, quantity in zip(values, columns.values(), strict=True):
        line[quantity.counts_as][:] = numbers * quantity.in_meq
    held = {quantity.ion for quantity in columns.values()}
    if ALKALINITY in held:  # which includes the carbonate
        line["HCO3"][:] = (line["HCO3"] - np.nan_to_num(line["CO3"])).clip(0)
    if NA_AND_K in held:
        line["K"][:] = 0
    return meq.T


def _typical_error(analyses: Analyses) -> float:
    errors = np.abs(analyses.balance[analyses.complete])
    return float(np.median(errors)) if len(errors) >= 5 else np.inf

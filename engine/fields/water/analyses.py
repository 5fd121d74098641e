"""Water analyses: each row's ions in meq/L, its charge balance and its water type."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...analysis.summary import CountedRows, summarize
from ...clustering.model import Placement
from ...core.arrays import Bools, Floats, Ints, Objects, sample_indices
from ...core.frozen import Frozen, cached_on_argument
from ...core.parameters import AUTO
from ...preparation.steps.censoring import detection_floor, resolve_censored
from ...table.table import Column
from .ions import ALKALINITY, IONS, MAJOR, NA_AND_K, OPEN_BASIS, Quantity, ion_columns

DOUBTFUL, UNRELIABLE = 5, 10  # the charge balance, in percent
WELL_BALANCED = 4  # a median balance that another unit than mg/L must beat
BETTER_BALANCED = 1  # by so many points, the rarer basis of an alkalinity must beat the usual one
TRIAL_ROWS = 2000  # on which the possible units are compared
USUAL_UNITS = ("mg", "meq", "mmol")  # per liter, the likeliest first
# The corners of Piper's two triangles.
GROUPS = (("Ca",), ("Mg",), ("Na", "K"), ("HCO3", "CO3"), ("SO4",), ("Cl",))
_CATIONS = np.array([charge > 0 for _, charge in IONS.values()])


class Analyses(Frozen, eq=False):
    """The chemical analyses of some water samples."""

    meq: Floats  # rows × IONS; NaN for a gap, and for an ion that the table lacks
    columns: Mapping[Column, Quantity]  # with what their headers left open filled in
    stated: Mapping[Column, Quantity]  # as their headers have them

    def of(self, ion: str) -> Floats:
        return self.meq[:, list(IONS).index(ion)]

    @cached_property
    def sums(self) -> tuple[Floats, Floats]:
        """Each row's sum of cations, and of anions. NaN where a major ion is missing."""
        lacking = np.isnan(np.array([self.of(ion) for ion in MAJOR])).any(0)
        cations, anions = (np.nansum(self.meq[:, side], 1) for side in (_CATIONS, ~_CATIONS))
        lacking |= (cations == 0) | (anions == 0)
        return np.where(lacking, np.nan, cations), np.where(lacking, np.nan, anions)

    @property
    def complete(self) -> Bools:
        return np.isfinite(self.sums[0])

    @property
    def balance(self) -> Floats:
        """The charge balance error in percent; above 0 where the cations are in excess."""
        cations, anions = self.sums
        return 100 * (cations - anions) / (cations + anions)

    @cached_property
    def types(self) -> Objects:
        """The leading cation and anion, such as "Ca-HCO3"; None for an incomplete analysis."""
        names = np.array([[f"{first}-{second}" for second in IONS] for first in IONS], object)
        meq = np.nan_to_num(self.meq)
        leading = ((meq * side).argmax(1) for side in (_CATIONS, ~_CATIONS))
        return np.where(self.complete, names[tuple(leading)], np.array(None))

    def grouped(self) -> Floats:
        """Rows × GROUPS, in meq/L."""
        sums = [np.nansum([self.of(ion) for ion in group], 0) for group in GROUPS]
        return np.where(self.complete, sums, np.nan).T

    def typical(self, counted: CountedRows) -> "Analyses":
        """A row for each cluster, with the typical value of each ion."""
        values = summarize(counted, list(self.columns)).typical
        return replace(self, meq=_in_meq(values.T, self.columns))

    def as_frame(self) -> Any:
        import pandas as pd

        held = {"K", *(quantity.counts_as for quantity in self.columns.values())}
        ions = {ion: self.of(ion) for ion in IONS if ion in held}
        return pd.DataFrame(ions | {"charge_balance": self.balance, "water_type": self.types})


@cached_on_argument
def analyses_of(placement: Placement) -> Analyses | None:
    """The rows' analyses, if the major ions are there. Gaps stay gaps, whatever was filled in."""
    table, settings = placement.table, placement.model.settings
    if not (stated := ion_columns(table, settings.ions)):
        return None
    rule, every_row = settings.censored, slice(None)
    by_column = np.array([resolve_censored(c, every_row, rule, detection_floor(c)) for c in stated])
    by_column[by_column < 0] = np.nan
    subsample = sample_indices(len(table), TRIAL_ROWS, 0)

    def reading(unit: str, usual_basis: bool, rows: Ints | slice = subsample) -> Analyses:
        columns = {c: _filled_in(quantity, unit, usual_basis) for c, quantity in stated.items()}
        return Analyses(_in_meq(by_column[:, rows], columns), columns, stated)

    # What the headers leave open is read in the way that balances the charges best.
    units = USUAL_UNITS if settings.ion_unit == AUTO else (settings.ion_unit.removesuffix("/l"),)
    errors = np.array([[_median_imbalance(reading(u, b)) for b in (True, False)] for u in units])
    by_unit = errors.min(1)
    unit = by_unit.argmin() if by_unit.min() < min(WELL_BALANCED, by_unit[0] / 2) else 0
    usual, other = errors[unit]
    return reading(units[unit], bool(usual <= other + BETTER_BALANCED), every_row)


def piper_points(grouped: Floats, gap: float) -> Floats:
    """The cation, anion and diamond points × x and y × rows. The triangles' sides are 1 long."""
    with np.errstate(invalid="ignore"):
        _, mg, na = grouped[:, :3].T / grouped[:, :3].sum(1)
        _, so4, cl = grouped[:, 3:].T / grouped[:, 3:].sum(1)
    height, strong = np.sqrt(0.75), so4 + cl
    cations, anions = (na + mg / 2, height * mg), (1 + gap + cl + so4 / 2, height * so4)
    diamond = (1 + gap + na + strong) / 2, height * (1 + gap - na + strong)
    return np.array([cations, anions, diamond])


def _filled_in(quantity: Quantity, unit: str, usual_basis: bool) -> Quantity:
    """Complete a header. An alkalinity is usually given as CaCO3 by mass, or the ion in moles."""
    unit, basis = quantity.unit or unit, quantity.basis
    if basis == OPEN_BASIS:
        basis = "caco3" if unit.endswith("g") == usual_basis else ""
    return Quantity(quantity.ion, unit, basis)


def _in_meq(by_column: Floats, columns: Mapping[Column, Quantity]) -> Floats:
    meq = {ion: np.full(by_column.shape[1], np.nan) for ion in IONS}
    for values, quantity in zip(by_column, columns.values(), strict=True):
        meq[quantity.counts_as] = values * quantity.in_meq
    held = {quantity.ion for quantity in columns.values()}
    if ALKALINITY in held:  # which includes the carbonate
        meq["HCO3"] = (meq["HCO3"] - np.nan_to_num(meq["CO3"])).clip(0)
    if NA_AND_K in held:
        meq["K"][:] = 0
    return np.transpose([*meq.values()])


def _median_imbalance(analyses: Analyses) -> float:
    errors = np.abs(analyses.balance[analyses.complete])
    return float(np.median(errors)) if len(errors) >= 5 else np.inf  # fewer prove nothing

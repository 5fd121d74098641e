"""Finding the columns of amounts, such as concentrations, since only those mix in proportion."""

import re
from collections.abc import Iterable

import numpy as np

from ...core.arrays import Floats, Ints, sample_indices
from ...core.frozen import Frozen
from ...core.parameters import Settings
from ...preparation.steps.censoring import detection_floor, resolve_censored
from ...reading.units import split_unit
from ...table.table import Column, Kind, Role, Table
from ...table.vocabulary import known, tokens
from ..water.ions import ion_columns

SUBSAMPLE = 500
MOST_NEGATIVE = 0.02  # of a column: a laboratory's blank correction leaves a few values below 0
MOST_UNSTATED = 300  # features without units of concentration; more are genes or spectra
HIGHEST_SCORE = 10  # whole numbers up to this are answers or codes
_CONCENTRATION = re.compile(
    r"[mμµunpk]?(g|mol|eq|val|bq|克|摩尔|克当量) ?[/·].*(l|g|m\^?-?[3³]|升|克).*|[毫微]克.*/.*"
    r"|c?mol.*/.*|pp[mbt]v?|epm|(wt|vol|mol|at)\.? ?%|[mμµ]s/cm",
    re.IGNORECASE,
)
_SHARED_AMOUNT = re.compile(r"%|[mμµunk]?(g|mol|l)|t|counts?|cps|", re.IGNORECASE)


class Amounts(Frozen, eq=False):
    """The columns that rows are unmixed by."""

    columns: tuple[Column, ...]
    stated: bool  # whether the headers say that they are concentrations; or else they only may be
    censored: str  # the rule for values beyond a detection limit

    def values(self, table: Table, rows: Ints) -> Floats:
        """The amounts in some rows of any table. NaN for a gap, and for a column that it lacks.

        A relative error needs a value above 0, so 0 counts as half the smallest that was measured.
        """
        x = np.full((len(rows), len(self.columns)), np.nan)
        for values, fitted in zip(x.T, self.columns, strict=True):
            if (column := table.find(fitted.name)) and column.kind == Kind.NUMBER:
                values[:] = resolve_censored(column, rows, self.censored, 0)
                if (absent := values <= 0).any():
                    values[absent] = detection_floor(fitted)
        return x


def amounts_in(table: Table, settings: Settings) -> Amounts | None:
    """The major ions; or the concentrations, if most features are such; or else the features.

    Of those, levels such as pH or depth are left out. The rest must be most of them, and share a
    unit that may be an amount's, or have none.
    """
    if settings.zones or settings.rank or settings.scale == "row":
        return None
    features, ions = table.with_role(Role.FEATURE), ion_columns(table, settings.ions)

    def amounts(columns: Iterable[Column], stated: bool) -> Amounts:
        return Amounts(tuple(filter(detection_floor, columns)), stated, settings.censored)

    if any(column in ions for column in features):
        return amounts(ions, stated=True)
    rows, enough = sample_indices(len(table), SUBSAMPLE, 0), max(len(features) // 2 + 1, 2)
    found = [c for c in features if _CONCENTRATION.fullmatch(_unit(c)) and _is_positive(c, rows)]
    if len(found) >= enough:
        return amounts(found, stated=True)
    if len(features) > MOST_UNSTATED and not settings.sources:
        return None
    found = [c for c in features if not known.levels.among(tokens(c.name))]
    units = set(map(_unit, found))
    alike = settings.sources or (len(units) == 1 and _SHARED_AMOUNT.fullmatch(units.pop()))
    possible = (_is_positive(c, rows) and not _is_score(c, rows) for c in found)
    usable = alike and len(found) >= enough and all(possible)
    return amounts(found, stated=bool(settings.sources)) if usable else None


def _unit(column: Column) -> str:
    return column.unit or split_unit(column.name)[1]  # a DataFrame's names still hold their units


def _is_positive(column: Column, rows: Ints) -> bool:
    return not column.is_category and bool(np.mean(column.values[rows] < 0) <= MOST_NEGATIVE)


def _is_score(column: Column, rows: Ints) -> bool:
    values = column.values[rows]
    values = values[values > 0]
    return bool(len(values) and values.max() <= HIGHEST_SCORE and not (values % 1).any())

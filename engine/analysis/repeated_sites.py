"""Whether several rows stand for one site or subject, so that the rows are not independent."""

import numpy as np

from ..core.arrays import Ints
from ..table.table import Column, Role, Table
from ..table.vocabulary import key, known
from .coordinates import coordinates

FEWEST_SITES = 5  # fewer are groups to compare
ROWS_PER_SITE = 1.2  # from which the sites count as repeated


def repeated_column(table: Table, rows: Ints) -> Column | None:
    """Find the identifier, site column or coordinate in which these rows share values."""
    for column in table.columns:
        named = column.role != Role.FEATURE and key(column.name) in known.sampled
        if (named or column is table.identifier) and _has_repeats(column):
            codes = column.categories[1][rows]
            if _recur(codes[codes >= 0]):
                return column
    if found := coordinates(table):
        places = found.east.values[rows] + 1j * found.north.values[rows]
        return found.east if _recur(places[np.isfinite(places)]) else None
    return None


def _recur(sites: np.ndarray) -> bool:
    return FEWEST_SITES <= len(np.unique(sites)) <= len(sites) / ROWS_PER_SITE


def _has_repeats(column: Column) -> bool:
    """Whether any cell repeats. This spares sorting a column of distinct names."""
    return column.cells is None or len(set(column.cells.tolist())) < len(column.cells)

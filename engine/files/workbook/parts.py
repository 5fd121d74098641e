"""What a workbook is made of: sheets, bands of rows, and the styles of their cells."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, Literal

import numpy as np

from ...core.frozen import Frozen
from ...core.messages import InputError, Text

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
RULE_COLOR = "#D9DEE4"


class CellStyle(Frozen):
    """How a cell looks."""

    number_format: str = "General"
    align: Literal["left", "center", "right"] | None = None
    vertical: Literal["top", "center", "bottom"] | None = None
    wrap: bool = False
    indent: int = 0
    bold: bool = False
    size: int = 11
    color: str | None = None
    fill: str | None = None
    ruled: bool = False  # with a light line below


PLAIN = CellStyle()


class Band(Frozen, eq=False):
    """Rows that look alike, from column A. A column holds floats, or `cells.storable` objects."""

    columns: tuple[np.ndarray, ...]
    styles: tuple[CellStyle, ...]
    height: float | None = None  # of each row, in points
    merged: bool = False  # of a single row: whether its last cell reaches to the last column
    starts_page: bool = False  # in print
    charts: tuple[tuple[Any, float, float], ...] = ()  # each between two shares of the width

    def __len__(self) -> int:
        return len(self.columns[0])


class Shade(Frozen):
    """Colors a column's cells that are `equal` to a number, or else all by value, from 0 to 1."""

    column: int
    color: str
    equal: int | None = None


class Worksheet(Frozen, eq=False):
    """One sheet, as bands below one another."""

    name: str
    bands: tuple[Band, ...]
    widths: tuple[float, ...]  # in characters
    is_table: bool = False  # one table, whose header in row 1 is frozen and has filters
    frozen_columns: int = 0
    shades: tuple[Shade, ...] = ()
    hidden: bool = False

    @property
    def rows(self) -> int:
        return sum(map(len, self.bands))

    def placed_bands(self) -> Iterator[tuple[int, Band]]:
        """Pair the number of each band's first row, from 0, with the band."""
        return zip(accumulate(map(len, self.bands), initial=0), self.bands, strict=False)


def require_sheet_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        message = Text(
            "The result is too large for an Excel sheet, which holds {rows:,} rows and "
            "{columns:,} columns. Export it as CSV, with a name that ends in .csv.",
            rows=MOST_ROWS,
            columns=MOST_COLUMNS,
        )
        raise InputError(message, "output")

"""What a workbook is made of, in terms that no library dictates."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ...core.frozen import Frozen
from ...core.messages import Text

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LINE_HEIGHT = 15  # points
RULE_COLOR = "#D9DEE4"


class CellStyle(Frozen):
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
    looks: tuple[CellStyle, ...]
    height: float | None = None  # of each row, in points
    spreads: bool = False  # whether the last cell reaches to the sheet's last column

    def __len__(self) -> int:
        return len(self.columns[0])


class Shade(Frozen):
    """Colors a column's cells that are `equal` to a number, or else all by value, from 0 to 1."""

    column: int
    color: str
    equal: int | None = None


class Span(Frozen):
    """One column of the sheet of chart data, below its title."""

    column: int
    cells: tuple[str | float, ...]


class ChartSeries(Frozen):
    name: str
    x: Span
    y: Span
    colors: tuple[str, ...]  # one, or one for each bar
    marker: str = ""
    marker_size: int = 5


class Chart(Frozen):
    kind: Literal["bars", "lines", "points"]
    title: str
    x_title: str
    y_title: str
    series: tuple[ChartSeries, ...]
    limits: tuple[tuple[float, float, float], ...] = ()  # start, end and step of the x and y axes


class PlacedChart(Frozen):
    """Fills one row of a sheet, between two shares of the sheet's width."""

    chart: Chart
    row: int
    left: float
    right: float


class Worksheet(Frozen, eq=False):
    name: str
    bands: tuple[Band, ...]
    widths: tuple[float, ...]  # in characters
    is_table: bool = False  # one table, whose header in row 1 is frozen and has filters
    frozen_columns: int = 0
    shades: tuple[Shade, ...] = ()
    charts: tuple[PlacedChart, ...] = ()
    page_starts: tuple[int, ...] = ()  # rows that begin a printed page
    hidden: bool = False

    @property
    def rows(self) -> int:
        return sum(map(len, self.bands))

    @property
    def cells(self) -> int:
        return sum(len(band) * len(band.columns) for band in self.bands)

    def placed_bands(self) -> Iterator[tuple[int, Band]]:
        """Each with its first row, from 0."""
        row = 0
        for band in self.bands:
            yield row, band
            row += len(band)


CHART_DATA = Text("Chart data")

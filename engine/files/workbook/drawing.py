"""Native Excel charts, through openpyxl, and the hidden sheet of the numbers that they draw."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from lxml import etree
from openpyxl.chart import data_source, text
from openpyxl.chart.marker import Marker
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
)
from openpyxl.utils.cell import range_to_tuple

from ...core.messages import tr
from ...table.table import column_letters
from .cells import listed_column, storables
from .parts import PLAIN, RULE_COLOR, Band, Worksheet

POINT, CHARACTER = 12_700, 7 * 9_525  # in the English metric units of a drawing
GAP = 0.01  # between charts, as a share of the sheet's width
LONGEST_LEGEND = 16
TEXT_COLOR, AXIS_COLOR, GRID_COLOR = "#404850", "#A8B0B8", "#ECEFF2"
OUTLINED_MARKERS = ("star", "plus", "x")  # Excel cannot fill them


class ChartData:
    """Gathers the columns of the hidden sheet, and gives the charts references to them."""

    def __init__(self) -> None:
        self._name = tr("Chart data")
        self._columns: list[list[Any]] = []

    def numbers(self, title: str, cells: Sequence[float]) -> Any:
        cache = data_source.NumData("General", len(cells))  # `with_cached_numbers` fills it
        return data_source.NumRef(self._add(title, cells), cache)

    def labels(self, title: str, cells: Sequence[str]) -> Any:
        points = [data_source.StrVal(index, cell) for index, cell in enumerate(cells)]
        cache = data_source.StrData(len(points), points)
        return data_source.AxDataSource(strRef=data_source.StrRef(self._add(title, cells), cache))

    def sheet(self) -> Worksheet:
        titles, *rows = zip_longest(*self._columns)
        parts = storables(titles)[:, None], map(listed_column, zip(*rows, strict=True))
        bands = tuple(Band(tuple(columns), (PLAIN,) * len(titles)) for columns in parts)
        return Worksheet(self._name, bands, (14,) * len(titles), hidden=True)

    def _add(self, title: str, cells: Sequence[Any]) -> str:
        self._columns.append([title, *cells])
        letters = column_letters(len(self._columns))
        return f"'{self._name}'!${letters}$2:${letters}${len(cells) + 1}"


def with_cached_numbers(xml: bytes, data: Worksheet) -> bytes:
    """Copy a saved chart's numbers into it, since previews and Protected View draw from the copy.

    As openpyxl's objects, the points would take longer than all the rows of most tables.
    """
    root = etree.fromstring(xml)
    for address, cache in root.iter("{*}numRef"):
        _, (column, _, _, last_row) = range_to_tuple(address.text)
        cells = enumerate(data.bands[-1].columns[column - 1][: last_row - 1].tolist())
        points = "".join(f'<pt idx="{k}"><v>{v}</v></pt>' for k, v in cells if v is not None)
        cache.extend(etree.fromstring(f'<points xmlns="{root.nsmap[None]}">{points}</points>'))
    return etree.tostring(root)


def styled(chart: Any, series: list[Any], title: str, x_title: str, y_title: str) -> Any:
    """Give a new chart its series, its titles and the look that all charts share."""
    chart.series, chart.title = series, _title(title, 12)
    chart.varyColors = chart.roundedCorners = False
    chart.graphical_properties = paint(fill="#FFFFFF", line=RULE_COLOR)
    if 1 < len(series) <= LONGEST_LEGEND:
        chart.legend.position, chart.legend.overlay, chart.legend.txPr = "b", False, lettering()
    else:
        chart.legend = None
    for axis, name in ((chart.x_axis, x_title), (chart.y_axis, y_title)):
        axis.delete, axis.tickLblPos, axis.majorTickMark = False, "low", "none"
        axis.title = _title(name, 9) if name else None
        axis.txPr, axis.spPr = lettering(), paint(line=AXIS_COLOR)
        if axis.majorGridlines:
            axis.majorGridlines.spPr = paint(line=GRID_COLOR)
    chart.x_axis.axPos = "b"
    return chart


def paint(fill: str | None = None, line: str | None = None, points: float = 0.75) -> Any:
    outline = line and LineProperties(w=int(points * POINT), solidFill=line[1:])
    return GraphicalProperties(solidFill=fill and fill[1:], ln=outline)


def marker(symbol: str, size: int, color: str) -> Any:
    properties = paint(color, color)
    if symbol in OUTLINED_MARKERS:
        properties = GraphicalProperties(noFill=True, ln=paint(line=color, points=1.25).ln)
    return Marker(symbol, size, properties)


def lettering() -> Any:
    """The font of axis labels, legends and data labels."""
    return text.RichText(p=[Paragraph(ParagraphProperties(defRPr=_font(9)), _font(9), r=[])])


def _font(size: int) -> Any:
    return CharacterProperties(sz=100 * size, b=size > 10, solidFill=TEXT_COLOR[1:])


def _title(words: str, size: int) -> Any:
    run = RegularTextRun(_font(size), words)
    paragraph = Paragraph(ParagraphProperties(defRPr=_font(size)), r=[run])
    return Title(text.Text(rich=text.RichText(p=[paragraph])), overlay=False)


def anchor(row: int, left: float, right: float, widths: Sequence[float]) -> Any:
    """The place of a chart that fills one row, between two shares of the sheet's width."""

    def corner(share: float, row: int) -> Any:
        offset, column = share * sum(widths), 0
        while column < len(widths) and offset >= widths[column] - 1e-6:
            offset, column = offset - widths[column], column + 1
        return AnchorMarker(column, int(max(offset, 0) * CHARACTER), row, 0)

    return TwoCellAnchor(_from=corner(left and left + GAP, row), to=corner(right, row + 1))

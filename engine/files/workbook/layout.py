"""Lays out tables and text on sheets: styles, number formats, widths and heights."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, zip_longest
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...clustering.styles import Style
from ...core.formats import DIGITS, Cell, typical_decimals
from ...presentation.listing import Listing, shade_color, tint
from .cells import cell_width, fixed, likely_widest, listed_column, storables, text_width, wrapped
from .parts import PLAIN, Band, CellStyle, Worksheet

ACCENT, MUTED = "#1F4E79", "#5F6B76"
TITLE = CellStyle(bold=True, size=18, color=ACCENT, vertical="center")
HEADING = CellStyle(bold=True, size=13, color=ACCENT, vertical="bottom")
BODY = CellStyle(vertical="top", wrap=True)
SMALL = replace(BODY, size=10, color=MUTED)
HEADER = CellStyle(align="center", vertical="center", wrap=True, bold=True, fill="#DDE6F0")
TEXT = CellStyle(align="left", indent=1)
PAGE_TEXT = CellStyle(align="left", vertical="center", wrap=True, indent=1, ruled=True)
PAGE_NUMBER = CellStyle(align="right", vertical="center", ruled=True)
MARKED = "#FFF4CE"

# Widths are in characters, and heights in points.
PAGE_WIDTH, WIDEST_COLUMN, WIDEST_MERGED, WIDEST_HEADER = 112, 40, 64, 18
MARGIN, INDENT, FILTER_BUTTON = 2, 1.5, 3
BOLD = 1.08  # times as wide as regular text
LINE_HEIGHT, SPACER_HEIGHT, CHART_HEIGHT, TALLEST_ROW = 15, 9, 265, 409
MOST_FORMATS = 2000  # a listing with more rows does not get a number format for each

_FORMATS = {
    "text": "General",
    "integer": "#,##0",
    "year": "0",
    "index": "0.000",
    "score": "0.0000",
    "percent": "0.0%",
    "statistic": "#,##0.00",
    "p": '[<0.001]"<0.001";0.000',
}


def number_format(values: Iterable[Cell]) -> str:
    """A format with the digits that matter in a typical value, and enough to tell values apart."""
    numbers = sorted(v for v in values if isinstance(v, int | float))
    sizes = sorted(abs(number) for number in numbers if number)
    if not sizes:
        return "0"
    decimals = DIGITS - 1 - math.floor(math.log10(sizes[(len(sizes) - 1) // 2]))
    if (spread := numbers[-1] - numbers[0]) > 1e-12 * sizes[-1]:
        decimals = max(decimals, 1 - math.floor(math.log10(spread)))
    if decimals > 7 or sizes[-1] >= 1e12:
        return "0.000E+00"
    return "#,##" + fixed(max(decimals, 0))


def table_sheet(
    name: str, headers: Sequence[str], body: Sequence[Band], frozen: int = 0
) -> Worksheet:
    """Lay out a sheet of one plain table, with its header in row 1."""
    widths = [
        max(_header_width(header) + FILTER_BUTTON, _column_width(body, index) + MARGIN + 1)
        for index, header in enumerate(headers)
    ]
    lines = max(len(wrapped(h, w - MARGIN)) for h, w in zip(headers, widths, strict=True))
    header = _row(headers, [HEADER] * len(headers), height=LINE_HEIGHT * min(lines, 6) + 9)
    return Worksheet(name, (header, *body), tuple(widths), is_table=True, frozen_columns=frozen)


def listing_sheet(listing: Listing, styles: Sequence[Style]) -> Worksheet:
    base = [replace(TEXT if hint == "text" else PLAIN, ruled=True) for hint in listing.formats]
    base[0] = replace(base[0], align="center")
    rows = zip(listing.rows, _row_styles(listing, base, styles), strict=True)
    body = [
        Band(tuple(map(listed_column, zip(*(row for row, _ in alike), strict=True))), shared)
        for shared, alike in groupby(rows, lambda pair: pair[1])
    ]
    return table_sheet(listing.title, listing.headers, body, listing.label_columns)


def page(name: str, parts: Sequence[Band | Listing], styles: Sequence[Style]) -> Worksheet:
    """A sheet of paragraphs, charts and listings below one another."""
    rows: list[Band] = []
    for part in parts:
        if rows and (isinstance(part, Listing) or part.charts or part.styles == (HEADING,)):
            rows.append(_row([None], [PLAIN], height=SPACER_HEIGHT))
        rows += _listing_rows(part, styles) if isinstance(part, Listing) else [part]
    # All tables share the page's columns. So that the clusters' columns of a profile are equally
    # wide, the other tables' text must wrap early.
    profiled = any(isinstance(part, Listing) and part.shades for part in parts)
    widths = _page_widths(rows, WIDEST_HEADER if profiled else WIDEST_COLUMN)
    fitted = (replace(row, height=row.height or _height(row, widths)) for row in rows)
    return Worksheet(name, tuple(fitted), tuple(widths))


def paragraph(text: str, style: CellStyle = BODY, starts_page: bool = False) -> Band:
    return _row([text], [style], merged=True, starts_page=starts_page)


def chart_row(*charts: tuple[Any, float, float]) -> Band:
    """A row that holds charts, each with where it starts and ends across the page."""
    return _row([None], [PLAIN], height=CHART_HEIGHT, charts=charts)


def _row(cells: Sequence[Cell], styles: Sequence[CellStyle], **fields: Any) -> Band:
    return Band(tuple(storables(cells)[:, None]), tuple(styles), **fields)


def _listing_rows(listing: Listing, styles: Sequence[Style]) -> Iterator[Band]:
    """A band for each row of a listing on a page, from its title to its note."""
    merged = listing.formats[-1] == "text"
    base = [PAGE_TEXT] + [PAGE_TEXT if f == "text" else PAGE_NUMBER for f in listing.formats[1:]]
    yield paragraph(listing.title, HEADING)
    if any(listing.headers):
        headers = [replace(HEADER, align=style.align, indent=style.indent) for style in base]
        yield _row(listing.headers, headers, merged=merged)
    for cells, row_styles in zip(listing.rows, _row_styles(listing, base, styles), strict=True):
        yield _row(cells, row_styles, merged=merged)
    if listing.note:
        yield paragraph(listing.note, SMALL)


def _row_styles(
    listing: Listing, base: Sequence[CellStyle], styles: Sequence[Style]
) -> Iterator[tuple[CellStyle, ...]]:
    """Yield each row's styles: `base` with number formats, shades and the cluster's color."""
    formats = [_FORMATS.get(hint, "General") for hint in listing.formats]
    for column in listing.columns_with("number"):
        formats[column] = number_format(row[column] for row in listing.rows)
    measures = listing.columns_with("measure") if len(listing.rows) <= MOST_FORMATS else []

    @cache
    def styled(measured: str, marked: bool, cluster: int | None) -> tuple[CellStyle, ...]:
        shown = (measured if column in measures else usual for column, usual in enumerate(formats))
        cells = [replace(style, number_format=f) for style, f in zip(base, shown, strict=True)]
        if marked:
            cells = [replace(style, bold=True, fill=MARKED) for style in cells]
        if cluster is not None:
            cells[0] = replace(cells[0], fill=tint(styles[cluster].color))
        return tuple(cells)

    for number, (row, cluster) in enumerate(zip_longest(listing.rows, listing.clusters)):
        measured = number_format(row[column] for column in measures) if measures else ""
        cells = styled(measured, number == listing.marked, cluster)
        yield tuple(_shaded(listing, number, cells)) if listing.shades else cells


def _shaded(listing: Listing, row: int, styles: Sequence[CellStyle]) -> Iterator[CellStyle]:
    """Shade a row of typical values, with the digits that it has in the window and report."""
    decimals = typical_decimals(listing.rows[row])
    formats = _FORMATS | {"typical": "General" if decimals is None else "#,##" + fixed(decimals)}
    for column, style in enumerate(styles):
        fill = shade_color(listing.shade(row, column))
        yield replace(style, number_format=formats[listing.format(row, column)], fill=fill)


def _header_width(header: str) -> float:
    """The width for a header. A long one takes two lines or more, but Latin words stay whole."""
    width, one_line = BOLD * text_width(header[:200]), 0.6 * WIDEST_HEADER
    if width <= one_line:
        return width
    word = max((BOLD * text_width(w) for w in header[:200].split() if w.isascii()), default=0)
    return min(max(word, 0.55 * width + 1, one_line), 1.5 * WIDEST_HEADER)


def _column_width(bands: Sequence[Band], index: int) -> float:
    by_format = defaultdict(list)
    for band in bands:
        by_format[band.styles[index].number_format].append(band.columns[index])
    widths = (
        cell_width(cell, shown)
        for shown, columns in by_format.items()
        for cell in likely_widest(np.concatenate(columns))
    )
    return min(max(widths, default=0), WIDEST_COLUMN)


def _page_widths(rows: Sequence[Band], widest_text: float) -> list[float]:
    """The columns' widths. Merged text widens no column, but may add a last one."""
    rows = [row for row in rows if len(row.columns) > 1]
    widths, merged = [6.0] * max((len(row.columns) for row in rows), default=1), []
    for row in rows:
        for index, ((cell,), style) in enumerate(zip(row.columns, row.styles, strict=True)):
            header = style.fill == HEADER.fill
            need = _header_width(cell or "") if header else cell_width(cell, style.number_format)
            need += MARGIN + INDENT * style.indent
            if row.merged and index == len(row.columns) - 1:
                merged.append((index, min(need, WIDEST_MERGED)))
            else:
                widest = widest_text if index and style.wrap else WIDEST_COLUMN
                widths[index] = max(widths[index], min(need, widest))
    lacking = max(need - sum(widths[index:]) for index, need in [*merged, (0, PAGE_WIDTH)])
    return [*widths, lacking] if lacking > 1 else widths


def _height(row: Band, widths: Sequence[float]) -> float:
    """The height that a row's text needs, which Excel does not find for merged cells."""
    lines, line_height, last = 1, 1.0 * LINE_HEIGHT, len(row.columns) - 1
    for index, ((cell,), style) in enumerate(zip(row.columns, row.styles, strict=True)):
        if isinstance(cell, str):
            room = sum(widths[index:]) if row.merged and index == last else widths[index]
            scale = style.size / PLAIN.size * (BOLD if style.bold else 1)
            lines = max(lines, len(wrapped(cell, max(room - 1 - INDENT * style.indent, 4) / scale)))
            if max(cell) >= "\u2e80":  # Chinese fonts are taller
                line_height = 1.15 * LINE_HEIGHT
    size = row.styles[-1].size  # the cells of a row share their font's size
    padding = 3 if size <= PLAIN.size else 6
    return min(line_height * size / PLAIN.size * lines + padding, TALLEST_ROW)

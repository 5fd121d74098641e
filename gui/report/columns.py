"""The widths of a table's columns on a page, in pixels. A table that is too wide is split."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from gui.plots.drawing.fonts import SMALL, text_width
from gui.report.blocks import TableBlock

TEXT_WIDTH = 650  # of a page, between its margins
PADDING, MARKER_ROOM = 4, 15
GUTTER = 10  # more padding, before a column of text
NARROWEST_PROSE, WIDEST_WORD = 105, 170  # longer words are broken
# What should stay on one line: a word up to its hyphen, or a few Chinese or other characters.
WORD = re.compile(r"[^ \t\n\u2e80-\u9fff\uff00-\uffef-]+-?|[\u2e80-\u9fff]{1,5}|\S{1,3}")


class TablePart(NamedTuple):
    """Some of a table's columns, which fit across a page together."""

    texts: list[list[str]]  # the header first
    columns: list[int]  # their positions in the listing
    widths: Floats
    left_padding: Floats
    right_padding: Floats
    alignments: Floats  # 0 is left, 0.5 centered and 1 right
    font_size: int


def table_parts(table: TableBlock, font_size: int = SMALL, markers: bool = True) -> list[TablePart]:
    """Split a table, unless a smaller font makes it fit. Each part repeats the rows' names."""
    texts, listing = table.texts(), table.listing
    formats = np.array(listing.formats[: len(texts[0])])
    alignments = np.select([formats == "text", formats == "estimate"], [0, 0.5], 1)
    left = PADDING + float(GUTTER) * (formats == "text")
    alignments[0], left[0] = 0, PADDING + MARKER_ROOM * bool(markers and listing.clusters)
    columns = list(zip(*texts, strict=True))
    bold, padding = listing.marked is not None, left + PADDING + 1
    needs = np.transpose([*map(partial(_width_range, bold=bold), columns, formats == "text")])
    sizes = range(font_size, font_size - 3, -1)
    fitting = (size for size in sizes if (needs[0] * size / SMALL + padding).sum() <= TEXT_WIDTH)
    size = next(fitting, font_size - 1)
    least, wanted = needs * size / SMALL + padding
    repeated = min(listing.label_columns, max(int(np.sum(np.cumsum(least) <= TEXT_WIDTH / 2)), 1))
    letters, parts = np.array([1 + len("".join(cells)) for cells in columns]), []
    # The parts are most even at the least width that needs no more of them.
    splits = [_split(least, repeated, width) for width in np.linspace(0.5, 1, 11) * TEXT_WIDTH]
    for part in min(splits, key=len):
        widths = _widths(least[part], wanted[part], letters[part])
        # Numbers line up at the right, but stand in the middle of a roomy column.
        right = PADDING + (alignments[part] == 1) * (widths - wanted[part]).clip(0) / 2
        cells = [[row[column] for column in part] for row in texts]
        parts.append(TablePart(cells, part, widths, left[part], right, alignments[part], size))
    return parts


def _width_range(column: tuple[str, ...], is_text: bool, bold: bool) -> tuple[float, float]:
    """The least width at which a column reads well, and the one at which nothing in it wraps."""

    def widest(texts: list[str], bold: bool) -> float:
        lines = {line for text in texts for line in text.split("\n")}
        return max((text_width(line, SMALL, bold) for line in lines), default=0)

    header, *cells = column
    header_width, least = widest([header], True), (cell_width := widest(cells, bold))
    if is_text:
        word = widest([word for cell in cells for word in WORD.findall(cell[:2000])], bold)
        least = min(cell_width, np.clip(word, NARROWEST_PROSE, WIDEST_WORD))
    wrapped_header = min(max(widest(WORD.findall(header), True), header_width / 3), WIDEST_WORD)
    return max(least, wrapped_header), max(cell_width, header_width)


def _split(widths: Floats, repeated: int, part_width: float) -> list[list[int]]:
    """The columns of each part, which begins with the first `repeated` columns."""
    parts = [[*range(repeated)]]
    for column in range(repeated, len(widths)):
        if len(parts[-1]) > repeated and widths[[*parts[-1], column]].sum() > part_width:
            parts.append([*range(repeated)])
        parts[-1].append(column)
    return parts


def _widths(least: Floats, wanted: Floats, letters: Ints) -> Floats:
    """Share out the page. If not all get the width they want, it goes by their amounts of text."""
    if wanted.sum() <= TEXT_WIDTH:
        return wanted + (TEXT_WIDTH - wanted.sum()) / len(wanted)
    widths, spare = least.copy(), max(TEXT_WIDTH - float(least.sum()), 0)
    order = np.argsort((wanted - least) / letters)
    for done, column in enumerate(order):
        share = letters[column] / letters[order[done:]].sum()
        more = min(wanted[column] - least[column], spare * share)
        widths[column] += more
        spare -= more
    return widths

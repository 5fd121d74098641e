"""Typesetting the report on A4 pages, in pixels of 1/96 inch, and writing them as a PDF.

`QTextDocument` is not used, because it strands headings and captions at the foot of a page.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPageSize

from engine.core.messages import prose, tr
from engine.core.progress import UNWATCHED, Progress
from gui.plots.drawing import palette
from gui.plots.drawing.artists import Artist, Label, Line, Markers, Rectangles
from gui.plots.drawing.fonts import NORMAL, elided, wrapped
from gui.plots.drawing.print_style import DEFAULT_STYLE, PrintStyle
from gui.plots.export import pdf_bytes
from gui.report.blocks import Block, FigureBlock, Heading, Paragraph, TableBlock, Title, body_start
from gui.report.columns import MARKER_ROOM, PADDING, TEXT_WIDTH, TablePart, table_parts
from gui.report.equations import as_box

BODY = QRectF(72, 68, TEXT_WIDTH, 975)  # a page without its margins
BODY_SIZE, NOTE_SIZE, LEADING = 13, 10, 1.5
HEADING_HEIGHT, CELL_LINE_HEIGHT = 48, 15
THICK, THIN = 1.3, 0.6  # a table's rules
KEPT_WHOLE = 480  # a table lower than this is not split between pages
MOST_LINES = 30  # of a cell at once
SQUEEZED = 0.78  # of a figure's height, if that saves leaving the rest of a page empty
# To save a last page of which less than this share is filled, the figures are made lower.
NEARLY_EMPTY, FIGURE_SCALES = 0.15, (0.95, 0.9, 0.85)


def as_pdf(blocks: list[Block], style: PrintStyle, progress: Progress) -> bytes:
    title = next(block for block in blocks if isinstance(block, Title))
    pages = lay_out(blocks, style, progress)
    if pages.length % 1 < NEARLY_EMPTY:
        tighter = (lay_out(blocks, style, progress, scale) for scale in FIGURE_SCALES)
        pages = next((fewer for fewer in tighter if len(fewer.artists) < len(pages.artists)), pages)
    with style.applied():
        a4 = QPageSize(QPageSize.PageSizeId.A4)
        return pdf_bytes(a4, _with_footers(pages, title.text, progress), title.text, title.author)


def _with_footers(pages: "Pages", title: str, progress: Progress) -> Iterator[list[Artist]]:
    name, y = elided(title, 0.7 * BODY.width()), BODY.bottom() + 30
    left = Label(BODY.left(), y, name, (0, 0), color=palette.MUTED)
    for number, (artists, _) in enumerate(progress.each(pages.artists), 1):
        text = tr("Page {number} of {count}", number=number, count=len(pages.artists))
        yield [*artists, left, replace(left, x=BODY.right(), text=text, anchor=(1, 0))]


class Pages:
    """The artists of each page so far, and the height `y` at which the next block begins."""

    def __init__(self) -> None:
        self.artists: list[list[Artist]] = [[]]
        self.y = BODY.top()
        self.heading = ""  # waits to share a page with what follows it

    def add(self, *artists: Artist) -> None:
        self.artists[-1] += artists

    @property
    def room(self) -> float:
        """The height that is left on this page."""
        return BODY.bottom() - self.y - HEADING_HEIGHT * bool(self.heading)

    @property
    def length(self) -> float:
        """The number of pages, with only the filled share of the last."""
        return len(self.artists) - max(self.room, 0) / BODY.height()

    def need(self, height: float) -> None:
        """Turn the page unless this much fits, and write any heading that waits."""
        if height > self.room and self.artists[-1]:
            self.artists.append([])
            self.y = BODY.top()
        heading, self.heading = self.heading, ""
        if heading:
            self.y += 14 * bool(self.artists[-1])
            self.write(heading, 17, after=6, indent=0, bold=True)

    def write(
        self, text: str, size: int, after: float, indent: float | None = None, **options: Any
    ) -> None:
        """Write wrapped text, and leave space `after` it. Without an `indent`, it is centered."""
        x, anchor = (BODY.center().x(), 0.5) if indent is None else (BODY.left() + indent, 0)
        width, bold = BODY.width() - (indent or 0), options.get("bold", False)
        for line in wrapped(text, width, size, bold) if text else ():
            self.need(size * LEADING)
            self.add(Label(x, self.y, line, (anchor, 0), size, **options))
            self.y += size * LEADING
        self.y += after


def lay_out(
    blocks: list[Block],
    style: PrintStyle = DEFAULT_STYLE,
    progress: Progress = UNWATCHED,
    figure_scale: float = 1,  # of their heights, after the first page
) -> Pages:
    """Put the blocks on pages. A figure that does not fit floats past the tables that follow it."""
    pages, floats, page_break = Pages(), deque[_FloatingFigure](), body_start(blocks)

    def place_floats(next_height: float = np.inf) -> None:
        """Place the figures that fit, and all of them if the next block does not fit either."""
        while floats and (next_height > pages.room or floats[0].least_height <= pages.room):
            floats.popleft().place(pages)

    with style.applied():
        for k, block in enumerate(blocks):
            progress.check()
            if k == page_break:
                place_floats()
                pages.need(np.inf)
            match block:
                case Title():
                    pages.write(block.text, 23, after=6, bold=True)
                    pages.write(block.author, 15, after=4)
                    pages.write(block.details, NORMAL, after=0, color=palette.MUTED)
                case Heading():
                    place_floats()
                    pages.heading = block.text
                case Paragraph() if block.formula:
                    box = as_box(block.formula, BODY_SIZE)
                    pages.need(_text_height(block.text, BODY_SIZE) + 9 + box.bottom - box.top)
                    pages.write(block.text, BODY_SIZE, after=9, indent=0)
                    y = pages.y - box.top
                    pages.add(*box.moved(BODY.center().x() - box.width / 2, y).artists)
                    pages.add(Label(BODY.right(), y, f"({block.number})", (1, 0.55), BODY_SIZE))
                    pages.y = y + box.bottom + 9
                case Paragraph():
                    place_floats()
                    pages.need(2 * BODY_SIZE * LEADING)
                    pages.add(Label(BODY.left(), pages.y, block.bullet, (0, 0), BODY_SIZE))
                    after, indent = (4, 8 + 7 * len(block.bullet)) if block.bullet else (9, 0)
                    pages.write(block.text, BODY_SIZE, after, indent)
                case FigureBlock():
                    scale = 1 if block.on_first_page else figure_scale
                    floats.append(_FloatingFigure(block, style, scale))
                case TableBlock():
                    first, *rest = (_Table(pages, block, part) for part in table_parts(block))
                    place_floats(first.least_height)
                    first.place(block.caption())
                    for table in rest:
                        pages.y += 10
                        table.place(block.continued_caption)
                    pages.write(block.note, NOTE_SIZE, after=16, indent=0)
            place_floats(0)
        place_floats()
    return pages


def _text_height(text: str, size: int, bold: bool = False) -> float:
    return LEADING * size * len(wrapped(text, BODY.width(), size, bold))


class _FloatingFigure:
    """A figure with its caption and notes, which waits for a page with room for it."""

    def __init__(self, block: FigureBlock, style: PrintStyle, scale: float) -> None:
        self.printout, self.caption = block.printout(style), block.caption()
        self.notes, self.height = prose(self.printout.notes()), scale * self.printout.height
        self.text_height = 4 + _text_height(self.caption, NORMAL, bold=True)
        self.text_height += _text_height(self.notes, NOTE_SIZE) if self.notes else 0
        self.least_height = SQUEEZED * self.printout.height + self.text_height

    def place(self, pages: Pages) -> None:
        pages.need(self.least_height)
        height = int(min(self.height, pages.room - self.text_height))
        corner = BODY.center().x() - self.printout.width / 2, pages.y
        pages.add(replace(self.printout, height=height, corner=corner))
        pages.y += height + 2
        pages.write(self.caption, NORMAL, after=0, bold=True)
        pages.write(self.notes, NOTE_SIZE, after=18)


class _Table:
    """A part of a table, with three rules, and with its header repeated on every page."""

    def __init__(self, pages: Pages, block: TableBlock, part: TablePart) -> None:
        self.pages, self.block, self.part = pages, block, part
        self.styles = palette.adapted(block.styles)
        self.edges = BODY.center().x() - part.widths.sum() / 2 + np.append(0, part.widths.cumsum())
        rooms = part.widths - part.left_padding - part.right_padding
        self.text_xs = self.edges[:-1] + part.left_padding + rooms * part.alignments
        size, bold = part.font_size, (-1, block.listing.marked)
        header, *self.rows = (  # each cell as its lines
            [wrapped(text, room, size, k in bold) for text, room in zip(row, rooms, strict=True)]
            for k, row in enumerate(part.texts, -1)
        )
        self.header = [cell[:MOST_LINES] for cell in header]
        self.note_height = _text_height(block.note, NOTE_SIZE) + 5
        body = sum(map(_row_height, self.rows))
        body = body + self.note_height if body < KEPT_WHOLE else 6 * CELL_LINE_HEIGHT
        self.least_height = 24 + _row_height(self.header) + body  # with the caption

    def place(self, caption: str) -> None:
        self._begin(caption, self.least_height)
        for k, row in enumerate(self.rows):
            together = 0.0
            if k == len(self.rows) - 3:  # the last rows stay together, and with the note
                together = min(sum(map(_row_height, self.rows[k:])) + self.note_height, KEPT_WHOLE)
            for first in range(0, max(map(len, row)), MOST_LINES):
                piece = [cell[first : first + MOST_LINES] for cell in row]
                if (height := max(_row_height(piece), together)) > self.pages.room:
                    self._rule(THIN)
                    self._begin(self.block.continued_caption, height)
                self._decorate(k, _row_height(piece))
                self._write_row(piece, bold=k == self.block.listing.marked)
        self._rule(THICK)
        self.pages.y += 5

    def _begin(self, caption: str, needed_height: float) -> None:
        self.pages.need(needed_height)
        self.pages.write(caption, NORMAL, after=3, bold=True)
        self._rule(THICK)
        self._write_row(self.header, bold=True)
        self._rule(THIN)

    def _rule(self, width: float) -> None:
        self.pages.add(Line(self.edges[[0, -1]], self.pages.y, palette.FOREGROUND, width))

    def _write_row(self, row: list[list[str]], bold: bool) -> None:
        for cell, x, alignment in zip(row, self.text_xs, self.part.alignments, strict=True):
            for k, text in enumerate(cell):
                y = self.pages.y + 3 + k * CELL_LINE_HEIGHT
                self.pages.add(Label(x, y, text, (alignment, 0), self.part.font_size, bold=bold))
        self.pages.y += _row_height(row)

    def _decorate(self, row: int, height: float) -> None:
        """Shade a row's cells, and draw its cluster's marker."""
        y, clusters = self.pages.y, self.block.listing.clusters
        for column, left, right in zip(self.part.columns, self.edges, self.edges[1:], strict=False):
            if color := self.block.fill(row, column):
                self.pages.add(Rectangles(left + 1, y + 1, right - 1, y + height, color))
        if clusters and (cluster := clusters[row]) is not None and cluster >= 0:
            style, x = self.styles[cluster], self.edges[0] + PADDING + MARKER_ROOM / 3
            self.pages.add(Markers(x, y + 10, style.color, style.marker, 8))


def _row_height(row: list[list[str]]) -> float:
    return max(map(len, row)) * CELL_LINE_HEIGHT + 5

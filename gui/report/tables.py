"""A listing as a ruled table. Long ones repeat their header, and wide ones continue below."""

import re
from dataclasses import dataclass, replace

import numpy as np

from engine.clustering.styles import Style
from engine.core.messages import tr
from engine.presentation.listing import Listing
from gui.plots.drawing.look import PAPER, SMALL, TYPE_SIZE, text_width
from gui.plots.drawing.marks import Boxes, Dots, Label, Line
from gui.report.pages import BODY, Pages, wrapped

MOST_ROWS = 400
MOST_COLUMNS = 60
LINE = 15
PADDING = 5
MARKER_ROOM = 15
WIDEST_WORD = 105  # longer words are broken
WIDEST_NAMING = BODY.width() / 2  # of the columns that every part of a wide table repeats
KEPT_WHOLE = 380  # a table lower than this is not split between pages
MOST_LINES = 30  # of a cell at once
UNBROKEN = re.compile(r"[^\s\u2e80-\u9fff\uff00-\uffef-]+-?|\S{1,3}")

WrappedRow = list[list[str]]  # the lines of each cell


@dataclass(frozen=True)
class Tabulation:
    listing: Listing
    styles: tuple[Style, ...]

    def lay_out(self, pages: Pages) -> None:
        whole = self.listing
        shown = replace(whole, rows=whole.rows[:MOST_ROWS])
        lines = [line[:MOST_COLUMNS] for line in (list(whole.headers), *shown.texts())]
        title = tr("Table {number}. {title}", number=pages.number("table"), title=whole.title)
        continued = tr("{title} (continued)", title=title)
        least, wanted = self._widths(lines)
        naming = min(whole.naming, max(int(np.sum(np.cumsum(least) <= WIDEST_NAMING)), 1))
        for k, columns in enumerate(_groups(least, naming)):
            widths = _shared_out(least[columns], wanted[columns])
            part = [[line[column] for column in columns] for line in lines]
            self._write(pages, (continued if k else title, continued), part, widths, columns)
        if len(whole.rows) > MOST_ROWS or len(whole.headers) > MOST_COLUMNS:
            pages.write(
                tr("This table is cut short. The workbook has all of it."), SMALL, PAPER.muted
            )
        if whole.note:
            pages.write(whole.note, SMALL, PAPER.muted)
        pages.y += 14

    def _widths(self, lines: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """For each column, the least that reads well, and what it takes to wrap nothing."""
        least, wanted = [], []
        for (header, *cells), hint in zip(
            zip(*lines, strict=True), self.listing.formats, strict=False
        ):
            title = text_width(header, SMALL, True)
            sizes = [text_width(cell, SMALL, self.listing.marked is not None) for cell in cells]
            body = max(sizes)
            if hint == "text" and len(sizes) > 10:  # a few long cells do not widen it for all
                body = np.clip(WIDEST_WORD, np.quantile(sizes, 0.9), body)
            word = max((text_width(w, SMALL, True) for w in UNBROKEN.findall(header)), default=0)
            narrowest = min(body, WIDEST_WORD) if hint == "text" else body
            least.append(max(narrowest, min(max(word, title / 3), WIDEST_WORD)))
            wanted.append(max(body, title))
        extra = self._indents()[: len(least)] + PADDING + 1
        return least + extra, wanted + extra

    def _indents(self) -> np.ndarray:
        """Room for the markers, and between numbers and the text that follows them."""
        text = np.array(self.listing.formats) == "text"
        after_number = text[1:] & ~text[:-1]
        return PADDING + np.append(MARKER_ROOM * bool(self.listing.clusters), 10.0 * after_number)

    def _write(
        self,
        pages: Pages,
        titles: tuple[str, str],  # on the first page, and on later ones
        lines: list[list[str]],
        widths: np.ndarray,
        columns: list[int],
    ) -> None:
        edges = BODY.left() + np.concatenate([[0], np.cumsum(widths)])
        starts, stops = edges[:-1] + self._indents()[columns], edges[1:] - PADDING
        places = [
            (start, 0) if self.listing.formats[column] == "text" else (stop, 1)
            for start, stop, column in zip(starts, stops, columns, strict=True)
        ]
        marked = self.listing.marked
        header, *rows = (
            [
                wrapped(t, w, SMALL, k in (-1, marked))
                for t, w in zip(line, stops - starts, strict=True)
            ]
            for k, line in enumerate(lines, -1)
        )

        def rule(color: str, width: float) -> None:
            pages.add(Line(edges[[0, -1]], pages.y, color, width))

        def put(row: WrappedRow, bold: bool) -> None:
            for cell, (x, side) in zip(row, places, strict=True):
                for k, text in enumerate(cell):
                    y = pages.y + 3 + k * LINE
                    pages.add(Label(x, y, text, PAPER.foreground, (side, 0), SMALL, bold))
            pages.y += _height(row)

        def begin(title: str) -> None:
            pages.write(title, TYPE_SIZE, PAPER.foreground, bold=True)
            pages.y += 3
            rule(PAPER.foreground, 1)
            put([cell[:MOST_LINES] for cell in header], True)
            rule(PAPER.foreground, 0.6)

        total = sum(map(_height, rows))
        pages.need(28 + _height(header) + (total + 2 * LINE if total < KEPT_WHOLE else 6 * LINE))
        begin(titles[0])
        for k, row in enumerate(rows):
            for first in range(0, max(map(len, row)), MOST_LINES):
                piece = [cell[first : first + MOST_LINES] for cell in row]
                if pages.need(_height(piece)):
                    begin(titles[1])
                self._decorate(pages, k, edges, _height(piece))
                put(piece, k == marked)
        rule(PAPER.foreground, 1)
        pages.y += 8

    def _decorate(self, pages: Pages, row: int, edges: np.ndarray, height: float) -> None:
        """A stripe behind every other row, and the cluster's marker."""
        listing = self.listing
        if row % 2 or row == listing.marked:
            tint = (PAPER.accent, 0.14) if row == listing.marked else (PAPER.muted, 0.07)
            pages.add(Boxes(edges[0], pages.y, edges[-1], pages.y + height, PAPER.faded(*tint)))
        if listing.clusters and (cluster := listing.clusters[row]) is not None and cluster >= 0:
            style = self.styles[cluster]
            pages.add(Dots(edges[0] + PADDING + 5, pages.y + 10, style.color, style.marker, 8))


def _height(row: WrappedRow) -> float:
    return max(map(len, row)) * LINE + 5


def _groups(least: np.ndarray, naming: int) -> list[list[int]]:
    """The columns that fit across a page together. Each group starts with the naming ones."""
    fullest = _filled(least, naming, BODY.width())
    narrower = (_filled(least, naming, width) for width in np.linspace(0.5, 1, 11) * BODY.width())
    return next(groups for groups in narrower if len(groups) == len(fullest))  # the most even


def _filled(least: np.ndarray, naming: int, width: float) -> list[list[int]]:
    groups = [[*range(naming)]]
    for column in range(naming, len(least)):
        if len(groups[-1]) > naming and least[[*groups[-1], column]].sum() > width:
            groups.append([*range(naming)])
        groups[-1].append(column)
    return groups


def _shared_out(least: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where not all can have the width they want, those that want least more get it first."""
    if wanted.sum() <= BODY.width():
        return wanted + min((BODY.width() - wanted.sum()) / len(wanted), 36)
    widths, spare = least.copy(), max(BODY.width() - least.sum(), 0)
    for done, column in enumerate(np.argsort(wanted - least)):
        more = min(wanted[column] - least[column], spare / (len(least) - done))
        widths[column] += more
        spare -= more
    return widths

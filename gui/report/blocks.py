"""The blocks that a report consists of, as plain values that both the PDF and Word can typeset."""

from collections import Counter

from msgspec.structs import replace

from engine.clustering.styles import Style
from engine.core.formats import typeset
from engine.core.formulas import Formula
from engine.core.frozen import Frozen
from engine.core.messages import prose, tr
from engine.presentation.listing import Listing, shade_color
from gui.plots.drawing.print_style import PrintStyle
from gui.plots.export import Printout
from gui.plots.figure import Figure

MOST_ROWS, MOST_COLUMNS = 400, 60
FIGURE_WIDTH, TALLEST_FIGURE = 560, 780  # pixels


class Block(Frozen, kw_only=True):
    """The base of all blocks."""

    on_first_page: bool = False  # of the short report, which has a page break after it
    drop_order: int = 0  # the higher, the sooner it goes where the pages run out; 0 stays
    number: int = 0  # of a figure, a table or a formula


class Title(Block):
    """The report's title, with its author and a line on the input file and the date."""

    text: str
    author: str
    details: str


class Heading(Block):
    """The heading of a section."""

    text: str


class Paragraph(Block):
    """A paragraph, or with a `bullet` an item of a list."""

    text: str
    bullet: str = ""
    formula: Formula = ""  # follows the text on a line of its own, with a number


class FigureBlock(Block):
    """A figure with a caption."""

    figure: Figure
    title: str
    tallest: float = TALLEST_FIGURE

    def printout(self, style: PrintStyle) -> Printout:
        height = min(self.figure.height(FIGURE_WIDTH), self.tallest)
        return Printout(self.figure, FIGURE_WIDTH, int(height), style=style, captions=False)

    def caption(self, number: object = None) -> str:
        return tr("Figure {number}. {caption}", number=number or self.number, caption=self.title)


class TableBlock(Block):
    """A listing, with limits on how much of it is printed."""

    listing: Listing
    styles: tuple[Style, ...]
    captioned: bool = True  # or else the heading above it says what it is
    most_rows: int = MOST_ROWS
    most_lines: int = 5  # of a cell that has line breaks

    @property
    def n_rows(self) -> int:
        return min(len(self.listing.rows), self.most_rows)

    def caption(self, number: object = None) -> str:
        text = tr("Table {number}. {title}", number=number or self.number, title=self.listing.title)
        return text if self.captioned else ""

    @property
    def continued_caption(self) -> str:
        return tr("{title} (continued)", title=self.caption() or self.listing.title)

    @property
    def note(self) -> str:
        listing = self.listing
        cut = len(listing.rows) > self.n_rows or len(listing.headers) > MOST_COLUMNS
        cut &= self.captioned or not listing.note  # a first page's table says so itself
        sentences = listing.note, tr("This table is cut short. The workbook has all of it.") * cut
        return tr("Note: {text}", text=prose(filter(None, sentences))) if any(sentences) else ""

    def texts(self) -> list[list[str]]:
        """The header and the rows, as they are printed."""
        listing, header = self.listing, list(self.listing.headers[:MOST_COLUMNS])

        def text(row: int, column: int) -> str:
            shown = listing.text(row, column)
            is_words = listing.formats[column] != "estimate" and shown == listing.rows[row][column]
            return "\n".join(shown.split("\n")[: self.most_lines]) if is_words else typeset(shown)

        return [header, *([text(row, k) for k in range(len(header))] for row in range(self.n_rows))]

    def fill(self, row: int, column: int) -> str | None:
        """The background color of a cell below the header."""
        return shade_color(self.listing.shade(row, column))


def body_start(blocks: list[Block]) -> int | None:
    """The position of the block that starts the short report's second page; else None."""
    return sum(block.on_first_page for block in blocks) or None


def numbered(blocks: list[Block]) -> list[Block]:
    """The blocks, with the figures, tables and formulas each counted from 1."""
    counts, counted = Counter[type](), []
    for block in blocks:
        only_text = isinstance(block, Paragraph) and not block.formula
        uncaptioned = isinstance(block, TableBlock) and not block.captioned
        counts[type(block)] += not (only_text or uncaptioned)
        counted.append(replace(block, number=counts[type(block)]))
    return counted

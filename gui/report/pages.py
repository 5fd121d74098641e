"""Text and figures flowed onto numbered A4 pages, in a figure's pixels of 1/96 inch."""

from collections import Counter
from dataclasses import dataclass
from typing import Protocol

from PySide6.QtCore import QBuffer, QIODevice, QRectF
from PySide6.QtGui import QPageSize, QPainter, QTextLayout, QTextOption

from engine.core.formats import one_line
from engine.core.messages import tr
from engine.core.progress import Progress
from gui.plots.drawing.look import PAPER, SMALL, TYPE_SIZE, elided, font
from gui.plots.drawing.marks import Drawable, Label, Line, Viewport, paint_all
from gui.plots.drawing.surface import MARGIN
from gui.plots.export import Printout, pdf_writer, searchable
from gui.plots.figure import Figure

PAGE = QRectF(0, 0, 794, 1123)
BODY = PAGE.adjusted(72, 68, -72, -80)
BODY_SIZE = 13
LEADING = 1.5
FIGURE_WIDTH = 580
WARNING_COLOR = "#A85B00"
GRID = Viewport.of_pixels(PAGE)


class Passage(Protocol):
    def lay_out(self, pages: "Pages") -> None: ...


class Pages:
    def __init__(self) -> None:
        self.marks: list[list[Drawable]] = [[]]  # for each page
        self.y = BODY.top()
        self._counts: Counter[str] = Counter()
        self._heading: SectionTitle | None = None  # waits to share a page with what follows it

    def number(self, kind: str) -> int:
        self._counts[kind] += 1
        return self._counts[kind]

    def add(self, *marks: Drawable) -> None:
        self.marks[-1] += marks

    def head(self, heading: "SectionTitle") -> None:
        self._heading = heading

    @property
    def room(self) -> float:
        """What is left of this page."""
        return BODY.bottom() - self.y - SectionTitle.HEIGHT * bool(self._heading)

    def need(self, height: float) -> bool:
        """Turn the page unless this much fits, and say whether it was turned."""
        turned = height > self.room and bool(self.marks[-1])
        heading, self._heading = self._heading, None
        if turned:
            self.marks.append([])
            self.y = BODY.top()
        if heading:
            heading.write(self)
        return turned

    def write(
        self, text: str, size: int, color: str, bold: bool = False, indent: float = 0
    ) -> None:
        for line in wrapped(text, BODY.width() - indent, size, bold):
            self.need(size * LEADING)
            self.add(Label(BODY.left() + indent, self.y, line, color, (0, 0), size, bold))
            self.y += size * LEADING

    def as_pdf(self, title: str, source: str, progress: Progress) -> bytes:
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4))
        writer.setTitle(title)
        name, y = elided(source or title, 0.7 * BODY.width(), SMALL), BODY.bottom() + 30
        with QPainter(writer) as painter:
            for number, (marks, _) in enumerate(progress.each(self.marks), 1):
                if number > 1:
                    writer.newPage()
                place = tr("Page {number} of {count}", number=number, count=len(self.marks))
                footer = [
                    Label(BODY.left(), y, name, PAPER.muted, (0, 0), SMALL),
                    Label(BODY.right(), y, place, PAPER.muted, (1, 0), SMALL),
                ]
                paint_all([*marks, *footer], painter, GRID)
        return searchable(bytes(buffer.data().data()))


@dataclass(frozen=True)
class SectionTitle:
    text: str
    is_title: bool = False
    HEIGHT = 52

    def lay_out(self, pages: Pages) -> None:
        if self.is_title:
            pages.write(self.text, 26, PAPER.foreground, bold=True)
            pages.y += 4
        else:
            pages.head(self)

    def write(self, pages: Pages) -> None:
        pages.y += 16 * bool(pages.marks[-1])
        pages.write(self.text, 17, PAPER.accent, bold=True)
        pages.add(Line((BODY.left(), BODY.right()), pages.y, PAPER.grid, 1))
        pages.y += 10


@dataclass(frozen=True)
class Prose:
    text: str
    muted: bool = False
    bullet: str = ""
    warning: bool = False

    def lay_out(self, pages: Pages) -> None:
        pages.need(2 * BODY_SIZE * LEADING)
        if self.bullet:
            ink = WARNING_COLOR if self.warning else PAPER.muted
            x = BODY.left() + 7
            pages.add(Label(x, pages.y, self.bullet, ink, (0.5, 0), BODY_SIZE, self.warning))
        color = PAPER.muted if self.muted else PAPER.foreground
        pages.write(self.text, BODY_SIZE, color, indent=22 * bool(self.bullet))
        pages.y += 0 if self.muted else 9


@dataclass(frozen=True)
class Illustration:
    figure: Figure
    caption: str

    def lay_out(self, pages: Pages) -> None:
        caption = tr(
            "Figure {number}. {caption}", number=pages.number("figure"), caption=self.caption
        )
        height = min(self.figure.height(FIGURE_WIDTH), BODY.height() - 120)
        # Somewhat lower, if that saves leaving the rest of the page empty.
        if 0.75 * height <= pages.room - 44 < height:
            height = pages.room - 44
        pages.need(height + 42)
        picture = Printout(self.figure, FIGURE_WIDTH, int(height))
        indent = (BODY.width() - FIGURE_WIDTH) / 2
        pages.add(_Placed(picture, BODY.left() + indent, pages.y))
        pages.y += height + 4
        pages.write(caption, TYPE_SIZE, PAPER.foreground, bold=True, indent=indent + MARGIN)
        pages.y += 18


@dataclass(frozen=True)
class _Placed:
    picture: Printout
    x: float
    y: float

    def paint(self, painter: QPainter, frame: Viewport) -> None:
        painter.save()
        painter.translate(self.x, self.y)
        self.picture.paint(painter)
        painter.restore()


def wrapped(text: str, width: float, size: int, bold: bool = False) -> list[str]:
    """Broken between words or Chinese characters, and inside a word that is too long."""
    text = one_line(text)
    layout, option = QTextLayout(text, font(size, bold)), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    units, lines = text.encode("utf-16-le", "replace"), []  # Qt counts in UTF-16
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        start, stop = 2 * line.textStart(), 2 * (line.textStart() + line.textLength())
        lines.append(units[start:stop].decode("utf-16-le").rstrip())
    layout.endLayout()
    return lines or [""]

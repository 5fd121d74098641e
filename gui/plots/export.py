"""Printing a figure on white, as PNG, SVG or PDF, from any thread and with or without a display."""

import re
import sys
import threading
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QBuffer, QMarginsF, QMimeData, QPointF, QRectF, QSizeF
from PySide6.QtGui import QFontDatabase, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from engine.core.child_process import run_isolated
from engine.core.messages import InputError, Text, language
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import replacing
from engine.table.table import Source
from gui.platform import theme
from gui.plots.drawing import Surface
from gui.plots.drawing.artists import Artist, Viewport
from gui.plots.drawing.print_style import CM_PER_INCH, DEFAULT_STYLE, DESIGN_DPI, PrintStyle
from gui.plots.figure import Figure

Drawn = TypeVar("Drawn")
MOST_DOTS = 100_000_000
MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
# The radicals that Unicode's normalization does not turn into their simplified characters.
RADICALS = str.maketrans(
    "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳⼾",
    "民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟户",
)


class Printout(Artist):
    """A figure with the style, and the size in layout pixels, in which it is printed."""

    figure: Figure
    width: float
    height: float
    limits: Sequence[QRectF | None] = ()  # of the subplots that are zoomed
    style: PrintStyle = DEFAULT_STYLE
    captions: bool = True  # or else a report sets them below it
    corner: tuple[float, float] = (0, 0)  # on a report's page

    @classmethod
    def styled(
        cls, figure: Figure, style: PrintStyle, limits: Sequence[QRectF | None] = ()
    ) -> "Printout":
        width, height = style.width * style.pixels_per_cm, style.height * style.pixels_per_cm
        return cls(figure, width, height or figure.height(width), limits, style)

    @property
    def inches(self) -> QSizeF:
        return QSizeF(self.width, self.height) / (self.style.pixels_per_cm * CM_PER_INCH)

    @property
    def dot_count(self) -> float:
        return self.inches.width() * self.inches.height() * self.style.dpi**2

    def _surface(self) -> Surface:
        return self.figure.render(Surface(self.width, self.height, self.captions), self.limits)

    def notes(self) -> list[str]:
        """The figure's captions and hints."""
        with self.style.applied():
            return self._surface().notes

    def paint(self, painter: QPainter, view: Viewport | None = None) -> None:
        """Paint it on a device that has `DESIGN_DPI`."""
        zoom = self.inches.width() * DESIGN_DPI / self.width
        painter.save()
        painter.translate(*self.corner)
        painter.scale(zoom, zoom)
        with self.style.applied():
            self._surface().paint(painter)
        painter.restore()

    def _paint_on(self, device: QPaintDevice, dpi: float) -> None:
        with QPainter(device) as painter:
            painter.scale(dpi / DESIGN_DPI, dpi / DESIGN_DPI)
            self.paint(painter)

    def image(self) -> QImage:
        if self.dot_count > MOST_DOTS:
            message = Text("The picture would be too large. Lower its resolution, or its size.")
            raise InputError(message)
        dpi = self.style.dpi
        image = QImage((self.inches * dpi).toSize(), QImage.Format.Format_RGB32)
        image.fill("white")
        self._paint_on(image, dpi)
        image.setDotsPerMeterX(round(100 * dpi / CM_PER_INCH))
        image.setDotsPerMeterY(round(100 * dpi / CM_PER_INCH))
        return image

    def as_bytes(self, kind: str, _: Progress = UNWATCHED) -> bytes:
        """The content of a file. `kind` is one of `MEDIA_TYPES`."""
        if kind == "pdf":
            exactly = QPageSize.SizeMatchPolicy.ExactMatch
            return pdf_bytes(QPageSize(self.inches, QPageSize.Unit.Inch, "", exactly), [[self]])
        buffer = QBuffer()
        if kind == "png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
            svg.setOutputDevice(buffer)
            svg.setTitle("")
            svg.setDescription("FuzzyDesk")
            svg.setResolution(DESIGN_DPI)
            svg.setSize((self.inches * DESIGN_DPI).toSize())
            svg.setViewBox(QRectF(QPointF(), self.inches * DESIGN_DPI))
            self._paint_on(svg, DESIGN_DPI)
        return bytes(buffer.data().data())

    def save(
        self, path: str | Path, inputs: Iterable[Source] = (), progress: Progress = UNWATCHED
    ) -> None:
        # Links serve the mouse, and cannot be sent to a child process.
        unlinked = replace(self, figure=self.figure.having(links=()))
        with replacing(path, [f".{kind}" for kind in MEDIA_TYPES], inputs) as temporary:
            kind = Path(path).suffix.lower()[1:]
            temporary.write_bytes(run_with_qt(Printout.as_bytes, unlinked, kind, progress=progress))

    def copy(self, kind: str = "png") -> None:
        if kind == "png":
            QApplication.clipboard().setImage(self.image())
            return
        content = QMimeData()
        content.setData(MEDIA_TYPES[kind], self.as_bytes(kind))
        QApplication.clipboard().setMimeData(content)


def pdf_bytes(
    size: QPageSize, pages: Iterable[Iterable[Artist]], title: str = "", author: str = ""
) -> bytes:
    """A PDF file, from the artists of each page. They are positioned in pixels of `DESIGN_DPI`."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("FuzzyDesk")
    writer.setTitle(title)
    writer.setAuthor(author)
    writer.setResolution(DESIGN_DPI)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    view = Viewport.of_pixels(QRectF(size.rectPixels(DESIGN_DPI)))
    with QPainter(writer) as painter:
        for number, artists in enumerate(pages):
            if number:
                writer.newPage()
            for artist in artists:
                artist.paint(painter, view)
    return _with_searchable_chinese(bytes(buffer.data().data()))


def _with_searchable_chinese(pdf: bytes) -> bytes:
    """Correct the character maps, where Qt lists characters such as 文 as look-alike radicals.

    The codes are changed in place, so that no offset in the file moves.
    """

    def character(code: re.Match[bytes]) -> bytes:
        radical = chr(int(code[1], 16))
        return b"<%04X>" % ord(unicodedata.normalize("NFKC", radical.translate(RADICALS)))

    # A character map holds nothing but codes and brackets, and ends in "endbfrange".
    return re.sub(rb"<(2[EF][0-9A-F]{2})>(?=[][<>0-9A-F\s]*endbfrange)", character, pdf)


def run_with_qt(draw: Callable[..., Drawn], *values: Any, progress: Progress) -> Drawn:
    """Call `draw(*values, progress)` on a main thread with Qt; a worker uses a child process."""
    if threading.current_thread() is threading.main_thread():
        return _in_application(draw, values, progress)
    return run_isolated(_in_application, draw, values, progress=progress)


def _in_application(draw: Callable[..., Drawn], values: Sequence[Any], progress: Progress) -> Drawn:
    if QApplication.instance() is None:
        # Windows and macOS need no display, and only their own platforms find their fonts.
        platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
        theme.use_fonts(QApplication(["fuzzydesk", *platform]))
    chinese = QFontDatabase.WritingSystem.SimplifiedChinese
    if language() == "zh" and not QFontDatabase.families(chinese):
        message = Text(
            "This computer has no Chinese font. Install one, such as Noto Sans CJK SC, or write "
            "the report in English."
        )
        raise InputError(message)
    return draw(*values, progress)

"""A figure on white, as PNG, SVG or PDF."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QMimeData, QPointF, QRectF, QSizeF
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsScene

from engine.clustering.styles import MARKERS, Style
from engine.core.frozen import Frozen
from engine.core.messages import InputError, Text
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import replacing
from engine.table.table import Source
from gui.plots.drawing.look import PAPER, drawing_on, grays, is_monochrome
from gui.plots.drawing.surface import Destination, Surface
from gui.plots.figure import Figure
from gui.plots.offscreen import drawn
from gui.plots.print_style import CM_PER_INCH, DESIGN_DPI, USUAL_STYLE, PrintStyle

MOST_DOTS = 100_000_000
MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
# The radicals that Unicode's normalization does not turn into their simplified characters.
RADICALS = str.maketrans(
    "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳⼾",
    "民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟户",
)


class Printout(Frozen):
    """A figure at a size in its own pixels, which the style's type size enlarges."""

    figure: Figure
    width: float
    height: float
    views: Sequence[QRectF | None] = ()
    style: PrintStyle = USUAL_STYLE
    destination: Destination = "picture"

    @classmethod
    def styled(
        cls, figure: Figure, style: PrintStyle, views: Sequence[QRectF | None] = ()
    ) -> "Printout":
        width = style.pixels(style.width)
        return cls(figure, width, style.pixels(style.height) or figure.height(width), views, style)

    @property
    def centimeters(self) -> tuple[float, float]:
        return self.width / self.style.pixels(1), self.height / self.style.pixels(1)

    def dots(self, dpi: float) -> QSizeF:
        return QSizeF(*self.centimeters) * (dpi / CM_PER_INCH)

    def paint(self, painter: QPainter) -> None:
        """In the figure's pixels, with the top left corner at the painter's origin."""
        with self._drawn() as surface:
            painter.fillRect(surface.rect, QColor(PAPER.background))
            surface.scene.render(painter, surface.rect, surface.rect)

    def notes(self) -> list[str]:
        """What a caption should say of it."""
        with self._drawn() as surface:
            return surface.notes

    def image(self) -> QImage:
        dpi = self.style.dpi
        if (size := self.dots(dpi).toSize()).width() * size.height() > MOST_DOTS:
            message = Text("The picture would be too large. Lower its resolution, or its size.")
            raise InputError(message)
        image = QImage(size, QImage.Format.Format_RGB32)
        image.fill(QColor(PAPER.background))
        self._paint_on(image, dpi)
        image.setDotsPerMeterX(round(100 * dpi / CM_PER_INCH))
        image.setDotsPerMeterY(round(100 * dpi / CM_PER_INCH))
        return image

    def as_bytes(self, kind: str, _: Progress = UNWATCHED) -> bytes:
        """`kind` is one of `MEDIA_TYPES`."""
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        if kind == "png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            self._paint_on(self._svg(buffer) if kind == "svg" else self._pdf(buffer), DESIGN_DPI)
        content = bytes(buffer.data().data())
        return searchable(content) if kind == "pdf" else content

    def save(
        self, path: str | Path, inputs: Iterable[Source] = (), progress: Progress = UNWATCHED
    ) -> None:
        """From any thread."""
        kind, still = Path(path).suffix.lower()[1:], replace(self, figure=self.figure.still())
        with replacing(path, [f".{known}" for known in MEDIA_TYPES], inputs) as temporary:
            temporary.write_bytes(drawn(Printout.as_bytes, still, kind, progress=progress))

    def copy(self, kind: str = "png") -> None:
        if kind == "png":
            QGuiApplication.clipboard().setImage(self.image())
            return
        content = QMimeData()
        content.setData(MEDIA_TYPES[kind], self.as_bytes(kind))
        QGuiApplication.clipboard().setMimeData(content)

    @contextmanager
    def _drawn(self) -> Iterator[Surface]:
        with drawing_on(self.style.medium):
            surface = Surface(QGraphicsScene(), self.width, self.height, PAPER, self.destination)
            figure = replace(self.figure, styles=in_medium(self.figure.styles))
            figure.show_on(surface, self.views)
            yield surface
            surface.clear()

    def _paint_on(self, device: QPaintDevice, dpi: float) -> None:
        with QPainter(device) as painter:
            painter.scale(*[self.style.zoom * dpi / DESIGN_DPI] * 2)
            self.paint(painter)

    def _svg(self, buffer: QBuffer) -> QSvgGenerator:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
        generator.setOutputDevice(buffer)
        generator.setTitle("")
        generator.setDescription("FuzzyDesk")
        generator.setResolution(DESIGN_DPI)
        generator.setSize(self.dots(DESIGN_DPI).toSize())
        generator.setViewBox(QRectF(QPointF(), self.dots(DESIGN_DPI)))
        return generator

    def _pdf(self, buffer: QBuffer) -> QPdfWriter:
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        return pdf_writer(buffer, QPageSize(self.dots(1), QPageSize.Unit.Inch, "", exactly))


def in_medium(styles: tuple[Style, ...]) -> tuple[Style, ...]:
    """In black and white, the clusters get grays that can be told apart."""
    if not is_monochrome():
        return styles
    # Where markers come round again, three grays keep those that share one well apart.
    shades = cycle(grays(len(styles) if len(styles) <= len(MARKERS) else 3))
    return tuple(replace(style, color=next(shades)) for style in styles)


def pdf_writer(buffer: QBuffer, page: QPageSize) -> QPdfWriter:
    """Without margins, and measured in a figure's pixels."""
    writer = QPdfWriter(buffer)
    writer.setCreator("FuzzyDesk")
    writer.setResolution(DESIGN_DPI)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    return writer


def searchable(pdf: bytes) -> bytes:
    """Qt records characters such as 文 as the radicals that share their glyphs, which spoils
    searching and copying. The codes are mended in place, so that no offset in the file moves."""

    def character(code: re.Match[bytes]) -> bytes:
        radical = chr(int(code[1], 16))
        return b"<%04X>" % ord(unicodedata.normalize("NFKC", radical.translate(RADICALS)))

    def table(codes: re.Match[bytes]) -> bytes:
        return re.sub(rb"<(2[EF][0-9A-F]{2})>", character, codes[0])

    return re.sub(rb"beginbfrange\n.*?endbfrange", table, pdf, flags=re.DOTALL)

"""A figure on white, as PNG at 300 dpi, SVG or PDF."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QMimeData, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsScene

from engine.files.atomic import replacing
from engine.table.table import Source
from gui.plots.drawing.look import PAPER
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Figure

DESIGN_DPI = 96  # what a figure's pixels mean on paper
PRINT_DPI = 300
MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
# The radicals that Unicode's normalization does not turn into their simplified characters.
RADICALS = str.maketrans(
    "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳⼾",
    "民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟户",
)


@dataclass(frozen=True)
class Printout:
    """A figure at a size in pixels."""

    figure: Figure
    width: int
    height: int
    views: Sequence[QRectF | None] = ()

    def paint(self, painter: QPainter) -> None:
        """With the top left corner at the painter's origin."""
        scene = QGraphicsScene()
        surface = Surface(scene, self.width, self.height, PAPER)
        self.figure.show_on(surface, self.views)
        painter.fillRect(surface.rect, QColor(PAPER.background))
        scene.render(painter, surface.rect, surface.rect)
        surface.clear()

    def image(self) -> QImage:
        ratio = PRINT_DPI / DESIGN_DPI
        image = QImage(QSize(self.width, self.height) * ratio, QImage.Format.Format_RGB32)
        image.fill(QColor(PAPER.background))
        with QPainter(image) as painter:
            painter.scale(ratio, ratio)
            self.paint(painter)
        image.setDotsPerMeterX(round(PRINT_DPI / 0.0254))
        image.setDotsPerMeterY(round(PRINT_DPI / 0.0254))
        return image

    def as_bytes(self, kind: str) -> bytes:
        """`kind` is one of `MEDIA_TYPES`."""
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        if kind == "png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            device = self._svg(buffer) if kind == "svg" else self._pdf(buffer)
            with QPainter(device) as painter:
                self.paint(painter)
        content = bytes(buffer.data().data())
        return searchable(content) if kind == "pdf" else content

    def save(self, path: str | Path, inputs: Iterable[Source] = ()) -> None:
        kind = Path(path).suffix.lower().removeprefix(".")
        with replacing(path, [f".{known}" for known in MEDIA_TYPES], inputs) as temporary:
            temporary.write_bytes(self.as_bytes(kind))

    def copy(self, kind: str = "png") -> None:
        if kind == "png":
            QGuiApplication.clipboard().setImage(self.image())
            return
        content = QMimeData()
        content.setData(MEDIA_TYPES[kind], self.as_bytes(kind))
        QGuiApplication.clipboard().setMimeData(content)

    def _svg(self, buffer: QBuffer) -> QSvgGenerator:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
        generator.setOutputDevice(buffer)
        generator.setTitle("")
        generator.setDescription("FuzzyDesk")
        generator.setResolution(DESIGN_DPI)
        generator.setSize(QSize(self.width, self.height))
        generator.setViewBox(QRectF(0, 0, self.width, self.height))
        return generator

    def _pdf(self, buffer: QBuffer) -> QPdfWriter:
        inches = QSizeF(self.width, self.height) / DESIGN_DPI
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        return pdf_writer(buffer, QPageSize(inches, QPageSize.Unit.Inch, "", exactly))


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

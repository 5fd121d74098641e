"""The manual, read offline from resources/manual."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from engine.core.about import RESOURCES
from engine.core.messages import language, tr
from gui.platform.theme import colors
from gui.widgets import fill

FOLDER = RESOURCES / "manual"
PICTURE_WIDTH = 700


class ManualText(QTextBrowser):
    def __init__(self, path: Path) -> None:
        super().__init__(openLinks=False)
        self.folder = path.parent
        self.document().setDocumentMargin(22)
        # Qt leaves out a picture that has no description.
        self.setMarkdown(path.read_text("utf-8").replace("![](", "![-]("))
        self.headings: list[tuple[int, str, int]] = []  # level, text and position
        self._set_out()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Pictures from the manual's folder, smoothly made to fit."""
        image, ratio = QImage(str(self.folder / QUrl(name).path())), self.devicePixelRatioF()
        if not image.isNull():
            width = round(min(image.width(), PICTURE_WIDTH) * ratio)
            image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def scroll_to(self, position: int) -> None:
        block = self.document().findBlock(position)
        self.setTextCursor(QTextCursor(block))
        top = self.document().documentLayout().blockBoundingRect(block).top()
        self.verticalScrollBar().setValue(round(top) - 10)

    def _set_out(self) -> None:
        """More air and lighter tables than Qt gives to Markdown."""
        block = self.document().begin()
        while block.isValid():
            cursor, form = QTextCursor(block), block.blockFormat()
            if level := form.headingLevel():
                self.headings.append((level, block.text(), block.position()))
                form.setTopMargin(20)
                form.setBottomMargin(8)
            form.setNonBreakableLines(False)
            cursor.setBlockFormat(form)
            if table := cursor.currentTable():
                grid = table.format()
                grid.setCellPadding(5)
                grid.setBorderCollapse(True)
                grid.setBorderBrush(QColor(colors().border))
                table.setFormat(grid)
            block = block.next()


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("FuzzyDesk manual"))
        self.resize(1020, 640)
        self.pages = ManualText(FOLDER / f"{language()}.md")
        self.pages.anchorClicked.connect(self._follow)
        self._chapters = [heading for heading in self.pages.headings if heading[0] <= 2]
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setSpacing(3)
        self.contents.addItems([text for _, text, _ in self._chapters])
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self._show_chapter)
        self.search = QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True)
        self.search.returnPressed.connect(self.find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        for widget in (self.search, self.contents):
            widget.setFixedWidth(220)
        side = fill(QVBoxLayout(), self.search, self.contents)
        fill(QHBoxLayout(self), side, self.pages, margin=8)

    def find_next(self) -> None:
        document, text = self.pages.document(), self.search.text()
        found = document.find(text, self.pages.textCursor())
        if not (found := document.find(text) if found.isNull() else found).isNull():
            self.pages.setTextCursor(found)

    def _show_chapter(self, row: int) -> None:
        self.pages.scroll_to(self._chapters[row][2])

    def _follow(self, url: QUrl) -> None:
        """Links to headings, spelled as on GitHub."""
        for _, text, position in self.pages.headings:
            if _letters(text) == _letters(url.fragment()):
                self.pages.scroll_to(position)


def show_manual(window: QWidget) -> None:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.activateWindow()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))

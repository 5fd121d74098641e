"""The manual, read offline from resources/manual."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QKeySequence, QShortcut, QTextBlock, QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from engine.core.about import RESOURCES
from engine.core.messages import language, tr
from gui.platform.theme import colors
from gui.widgets import hbox, vbox

FOLDER = RESOURCES / "manual"
PICTURE_WIDTH = 700


class ManualText(QTextBrowser):
    """A Markdown file with its pictures."""

    def __init__(self, path: Path) -> None:
        super().__init__(openLinks=False)
        self.folder = path.parent
        self.document().setDocumentMargin(22)
        # Qt leaves out a picture that has no description.
        self.setMarkdown(path.read_text("utf-8").replace("![](", "![-]("))
        self.chapters: list[QTextBlock] = []  # their headings
        self._restyle()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """A picture from the manual's folder, smoothly scaled to fit."""
        image, ratio = QImage(str(self.folder / QUrl(name).path())), self.devicePixelRatioF()
        if not image.isNull():
            width = round(min(image.width(), PICTURE_WIDTH) * ratio)
            image.convertTo(QImage.Format.Format_RGB32)  # one with a palette scales coarsely
            image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def show_chapter(self, number: int) -> None:
        self.setTextCursor(QTextCursor(block := self.chapters[number]))
        top = self.document().documentLayout().blockBoundingRect(block).top()
        self.verticalScrollBar().setValue(round(top) - 10)

    def _restyle(self) -> None:
        """Give more space and lighter tables than Qt gives to Markdown, and note the chapters."""
        block = self.document().begin()
        while block.isValid():
            cursor, form = QTextCursor(block), block.blockFormat()
            if level := form.headingLevel():
                self.chapters += [block] if level <= 2 else []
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
    """The manual's text, beside its chapters and a search field."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("FuzzyDesk manual"))
        self.resize(1020, 640)
        self.pages = ManualText(FOLDER / f"{language()}.md")
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setSpacing(3)
        self.contents.addItems([chapter.text() for chapter in self.pages.chapters])
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self.pages.show_chapter)
        self.search = QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True)
        self.search.returnPressed.connect(self.find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        for widget in (self.search, self.contents):
            widget.setFixedWidth(220)
        hbox(vbox(self.search, self.contents), self.pages, parent=self, margin=8)

    def find_next(self) -> None:
        document, text = self.pages.document(), self.search.text()
        found = document.find(text, self.pages.textCursor())
        if not (found := document.find(text) if found.isNull() else found).isNull():
            self.pages.setTextCursor(found)


def show_manual(window: QWidget) -> None:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.activateWindow()

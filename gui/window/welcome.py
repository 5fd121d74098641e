"""The page that an empty window shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from engine.core.examples import EXAMPLES
from engine.core.messages import tr
from gui.platform import preferences
from gui.platform.theme import colors, icon
from gui.widgets import button, fill, label, tooltip
from gui.window.dialogs import app_icon
from gui.window.opening import Opener

WIDTH = 860
EXAMPLES_ACROSS = 4
RECENT_SHOWN = 6


class Welcome(QScrollArea):
    def __init__(self, opener: Opener) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.open_tile = _tile(
            tr("Open a file…"),
            tr("An Excel workbook, a CSV file or a project. You can also drop it on this window."),
            opener.browse,
            "open",
        )
        self.paste_tile = _tile(
            tr("Paste from Excel"),
            tr("Copy a range of cells with its header, then click here or press Ctrl+V."),
            opener.paste,
            "paste",
        )
        self.examples = [
            _tile(str(example.title), str(example.shows), partial(opener.open, example.path))
            for example in EXAMPLES
        ]
        column = fill(QVBoxLayout(page := QWidget(maximumWidth=WIDTH)), _masthead(), spacing=10)
        column.addSpacing(14)
        column.addLayout(fill(QHBoxLayout(), self.open_tile, self.paste_tile, spacing=10))
        column.addSpacing(12)
        origin = label(tr("Iris and Wines are real data. The others are generated."), "muted")
        heading = label(tr("Or see an example clustered"), "heading")
        column.addLayout(fill(QHBoxLayout(), heading, None, origin))
        column.addLayout(shelf := QGridLayout())
        shelf.setSpacing(10)
        for place, tile in enumerate(self.examples):
            tile.setToolTip(tooltip(EXAMPLES[place].credit))
            shelf.addWidget(tile, *divmod(place, EXAMPLES_ACROSS))
            shelf.setColumnStretch(place % EXAMPLES_ACROSS, 1)
        self.recent: list[QPushButton] = []
        if paths := preferences.recent_files()[:RECENT_SHOWN]:
            column.addSpacing(12)
            column.addWidget(label(tr("Recent files"), "heading"))
            column.addLayout(grid := QGridLayout())
            grid.setVerticalSpacing(2)
            for place, path in enumerate(paths):
                name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 370)
                self.recent.append(link := button(name, partial(opener.open, path), "link"))
                link.setToolTip(tooltip(path))
                grid.addWidget(link, *divmod(place, 2), Qt.AlignmentFlag.AlignLeft)
                grid.setColumnStretch(place % 2, 1)
        across = fill(QHBoxLayout(), None, page, None)
        across.setStretch(1, 100)
        self.setWidget(canvas := QWidget())
        down = fill(QVBoxLayout(canvas), None, across, None, margin=16)
        down.setStretch(0, 2)
        down.setStretch(2, 3)


def _masthead() -> QBoxLayout:
    motto = label(tr("Fuzzy clustering on your own computer: Excel in, Excel out."), "muted")
    words = fill(QVBoxLayout(), None, label("FuzzyDesk", "title"), motto, None, spacing=0)
    return fill(QHBoxLayout(), QLabel(pixmap=app_icon().pixmap(64, 64)), words, None, spacing=16)


def _tile(title: str, text: str, on_click: Callable[[], object], sign: str = "") -> QPushButton:
    tile = button("", on_click, "tile")
    tile.setAccessibleName(title)
    lines = tile.fontMetrics().lineSpacing()
    tile.setFixedHeight(max(4 * lines + 40, 100) if not sign else max(3 * lines + 44, 92))
    words = fill(
        QVBoxLayout(), label(title, "heading"), label(text, "muted", True), None, spacing=4
    )
    row = fill(QHBoxLayout(tile), margin=14, spacing=14)
    if sign:
        words.insertStretch(0, 1)
        row.addWidget(QLabel(pixmap=icon(sign, colors().accent).pixmap(34, 34)))
    row.addLayout(words, 1)
    return tile

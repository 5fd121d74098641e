"""The page of an empty window."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QScrollArea

from engine.core.examples import EXAMPLES
from engine.core.messages import tr
from gui.platform import preferences
from gui.platform.theme import colors, icon
from gui.widgets import Callback, button, described, fill, frame, hbox, label, vbox
from gui.window.dialogs import app_icon
from gui.window.opening import Opener

EXAMPLES_ACROSS = 4
RECENT_SHOWN = 6


class Welcome(QScrollArea):
    """Offers to open a file, pasted cells, an example or a recent file."""

    def __init__(self, opener: Opener) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        motto = label(tr("Fuzzy clustering on your own computer: Excel in, Excel out."), "muted")
        name = vbox(None, label("FuzzyDesk", "title"), motto, None, spacing=0)
        top = hbox(QLabel(pixmap=app_icon().pixmap(64, 64)), name, None, spacing=16)
        text = tr(
            "An Excel workbook, a CSV file or a project. You can also drop it on this window."
        )
        self.open_tile = _tile(tr("Open a file…"), text, opener.browse, "open")
        text = tr("Copy a range of cells with its header, then click here or press Ctrl+V.")
        paste_tile = _tile(tr("Paste from Excel"), text, opener.paste, "paste")
        origin = label(tr("Iris and Wines are real data. The others are generated."), "muted")
        heading = hbox(label(tr("Or see an example clustered"), "heading"), None, origin)
        self.examples = [
            _tile(each.title, each.shows, partial(opener.open, each.path), tip=each.credit)
            for each in EXAMPLES
        ]
        tiles = hbox(self.open_tile, paste_tile, spacing=10)
        examples = _grid(self.examples, EXAMPLES_ACROSS, gap=10)
        column = vbox(top, 14, tiles, 12, heading, examples, spacing=10)
        links = []
        for path in preferences.recent_files()[:RECENT_SHOWN]:
            text = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 370)
            links.append(button(text, partial(opener.open, path), "link", path))
        if links:
            recent = _grid(links, 2, 2, Qt.AlignmentFlag.AlignLeft)
            fill(column, 12, label(tr("Recent files"), "heading"), recent, spacing=10)
        page = frame(column)
        page.setMaximumWidth(860)
        across = hbox(None, page, None)
        across.setStretch(1, 100)
        self.setWidget(frame(vbox(None, None, across, None, None, None, margin=16)))


def _grid(
    widgets: list[QPushButton], columns: int, gap: int, *align: Qt.AlignmentFlag
) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(gap)
    for place, widget in enumerate(widgets):
        grid.addWidget(widget, *divmod(place, columns), *align)
        grid.setColumnStretch(place % columns, 1)
    return grid


def _tile(
    title: object, text: object, on_click: Callback, icon_name: str = "", tip: object = ""
) -> QPushButton:
    """A large button with a title and a sentence."""
    tile = described(button("", on_click, "tile"), title, tip)
    line = tile.fontMetrics().lineSpacing()
    tile.setFixedHeight(max(3 * line + 44, 92) if icon_name else max(4 * line + 40, 100))
    words = vbox(label(title, "heading"), label(text, "muted", wrap=True), None, spacing=4)
    row = hbox(words, parent=tile, margin=14, spacing=14, grow=words)
    if icon_name:
        words.insertStretch(0, 1)
        row.insertWidget(0, QLabel(pixmap=icon(icon_name, colors().accent).pixmap(34, 34)))
    return tile

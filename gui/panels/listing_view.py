"""Any `Listing` as a small table that can be copied to a spreadsheet or a document."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QSizePolicy,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from engine.clustering.styles import Style
from engine.core.messages import tr
from engine.presentation.listing import HIGH_COLOR, LOW_COLOR, Listing, shade_color
from gui.panels.clipboard import copy_listing
from gui.panels.glossary import explanations, show_explained
from gui.panels.marker import marker_icon
from gui.platform.theme import colors
from gui.plots.drawing.fonts import wrapped_name
from gui.widgets import ROOT, Index, button, fill, label, tooltip

MOST_ROWS, SCROLLED_ROWS = 30, 14  # a longer table scrolls, and shows fewer
MEASURED_ROWS, MEASURED_COLUMNS = 40, 60
MOST_FITTED_ROWS = 100
WIDEST, NARROWEST_PROSE = 200, 150
NARROWEST_HEADER, WIDE_HEADER, MARKER_WIDTH = 42, 90, 16
PADDING = 18
EMPTY = Listing("", (), (), ())

_ROLE = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ListingModel(QAbstractTableModel):
    listing = EMPTY
    headers: Sequence[str] = ()  # with long ones in several lines
    current: int | None = None  # the row that stands for the present result

    def show(self, listing: Listing, styles: Sequence[Style], current: int | None) -> None:
        same = listing == self.listing  # the keyboard's place then stays
        if not same:
            self.beginResetModel()
        self.listing, self.current = listing, current
        self._markers = list(map(marker_icon, styles))
        self.headers = listing.headers
        if not same:
            self.endResetModel()

    def wrap_headers(self, widths: Sequence[float]) -> None:
        """Wrap the headers to these widths. A cluster's is its number where words do not fit."""
        headers, clusters = list(self.listing.headers), self.listing.column_clusters
        for column, width in enumerate(widths):
            cluster = clusters[column] if clusters else None
            lines = wrapped_name(headers[column], max(width, WIDE_HEADER * (cluster is None)))
            too_narrow = cluster is not None and width < NARROWEST_HEADER
            headers[column] = f"{(cluster or 0) + 1}" if too_narrow else "\n".join(lines)
        self.headers = headers
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.headers) - 1)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.headers)

    def text(self, row: int, column: int) -> str:
        return self.listing.text(row, column)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        listing, row, column = self.listing, index.row(), index.column()
        match role:
            case _ROLE.DisplayRole:
                return self.text(row, column)
            case _ROLE.ToolTipRole if isinstance(text := listing.rows[row][column], str):
                return _explained(text)
            case _ROLE.TextAlignmentRole:
                return self._alignment(column)
            case _ROLE.DecorationRole if column == 0 and self._markers and listing.clusters:
                cluster = listing.clusters[row]
                return None if cluster is None else self._markers[cluster]
            case _ROLE.BackgroundRole if row == self.current:
                return QColor(colors().accent_tint)
            case _ROLE.BackgroundRole:
                return _shade(listing.shade(row, column))
            case _ROLE.FontRole if row == listing.marked:
                font = QFont()
                font.setBold(True)
                return font
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        match role:
            case _ROLE.DisplayRole:
                return self.headers[section]
            case _ROLE.DecorationRole if self._markers and self.listing.column_clusters:
                cluster = self.listing.column_clusters[section]
                return None if cluster is None else self._markers[cluster]
            case _ROLE.ToolTipRole:
                return _explained(self.listing.headers[section])
            case _ROLE.TextAlignmentRole:
                return self._alignment(section)
        return None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        worded = self.listing.formats[column] == "text" or (column == 0 and self.listing.clusters)
        if self.listing.formats[column] == "estimate":
            return Qt.AlignmentFlag.AlignCenter
        return _LEFT if worded else _RIGHT


class ListingTable(QTableView):
    """A listing's cells: as tall as its rows or, if it `fills`, as its room allows."""

    chosen = Signal(int)  # a row was clicked, or Enter was pressed on it

    def __init__(self, fills: bool) -> None:
        super().__init__(showGrid=False)
        self.fills = fills
        self.setTabKeyNavigation(False)
        self.source = ListingModel(self)
        self.setModel(self.source)
        self.setStyleSheet("QTableView::item { padding: 0 3px; }")
        self.setIconSize(QSize(12, 12))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.clicked.connect(self._choose)

    def show_listing(self, listing: Listing, styles: Sequence[Style], current: int | None) -> None:
        self.source.show(listing, styles, current)
        self.setAccessibleName(listing.title)
        self.setAlternatingRowColors(not listing.shades)
        self.viewport().update()
        self._fit()

    def copy(self, everything: bool = False) -> None:
        """Copy the selected cells if there are several, or else all, with their headers."""
        listing, cells = self.source.listing, [] if everything else self.selectedIndexes()
        if len(cells) > 1:
            rows, columns = sorted({c.row() for c in cells}), sorted({c.column() for c in cells})
            listing = listing.part(rows, columns)
        copy_listing(listing)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(index.row())

    def _fit(self) -> None:
        listing, header = self.source.listing, self.horizontalHeader()
        if not listing.headers:
            return
        count, frame = len(listing.rows), 2 * self.frameWidth()
        scrolls = count > MOST_ROWS and not self.fills
        room = (
            self.width()
            - frame
            - (scrolls or self.fills) * self.verticalScrollBar().sizeHint().width()
        )
        needed = list(map(self._needed, range(min(len(listing.headers), MEASURED_COLUMNS))))
        each = (room - min(needed[0], WIDEST)) / max(len(listing.headers) - 1, 1)
        beside = PADDING + MARKER_WIDTH * bool(listing.column_clusters)
        self.source.wrap_headers([max(each, width) - beside for width in needed])
        for column, text in enumerate(self.source.headers[: len(needed)]):
            header_width = max(map(self.fontMetrics().horizontalAdvance, text.split("\n")))
            needed[column] = max(needed[column], header_width + beside)
        widths = [min(width, WIDEST) for width in needed]
        if wraps := listing.formats[-1] == "text" and needed[-1] > WIDEST:
            widths[-1] = max(room - sum(widths[:-1]), NARROWEST_PROSE)
        if NARROWEST_PROSE <= (squeezed := room - sum(widths[1:])) < widths[0]:
            widths[0] = squeezed  # better than scrolling for a few pixels
        for column, width in enumerate(widths):  # spare room goes first to text that was cut
            widths[column] += max(min(needed[column] - width, room - sum(widths)), 0)
        stretch = max(room / sum(widths), 1)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, int(width * stretch))
        self.setWordWrap(wraps)
        shown = range(SCROLLED_ROWS if scrolls else min(count, MOST_FITTED_ROWS))
        for row in shown:
            usual = self.verticalHeader().defaultSectionSize()
            self.setRowHeight(row, max(self.sizeHintForRow(row) + 4, usual) if wraps else usual)
        wide = header.length() > room
        self.setHorizontalScrollBarPolicy(_bar(wide))
        height = header.sizeHint().height() + sum(map(self.rowHeight, shown)) + frame
        height += wide * self.horizontalScrollBar().sizeHint().height()
        if self.fills:
            self.setMaximumHeight(height)
        else:
            self.setVerticalScrollBarPolicy(_bar(scrolls))
            self.setFixedHeight(height)

    def _needed(self, column: int) -> int:
        listing, measure = self.source.listing, self.fontMetrics().horizontalAdvance
        rows = range(min(len(listing.rows), MEASURED_ROWS))
        widest = max((measure(self.source.text(row, column)) for row in rows), default=0)
        widest += 18 * (column == 0 and bool(listing.clusters))
        return widest + PADDING


class ListingView(QWidget):
    """The title, a Copy button, the table and its note. `heading` takes the title's place."""

    def __init__(
        self, heading: QWidget | None = None, clickable: bool = False, fills: bool = False
    ) -> None:
        super().__init__()
        self.title = None if heading else label(role="heading")
        self.note = label(role="muted", wrap=True)
        self.table = ListingTable(fills)
        self.copy_button = button(tr("Copy"), self._copy, "link")
        self.copy_button.setToolTip(tooltip(tr("Copy this table, to paste it into Excel or Word.")))
        top = fill(QHBoxLayout(), heading or self.title, None, self.copy_button)
        column = fill(QVBoxLayout(self), top, self.table, self.note, spacing=3)
        if fills:
            column.setStretch(1, 1000)
            column.addStretch(1)
        if clickable:
            self.table.setSelectionMode(QTableView.SelectionMode.NoSelection)
            self.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def listing(self) -> Listing:
        return self.table.source.listing

    def show_listing(
        self, listing: Listing | None, styles: Sequence[Style] = (), current: int | None = None
    ) -> None:
        """Show a listing, or with None only the `heading`."""
        shown = listing or EMPTY
        if self.title:
            self.title.setText(shown.title)
        show_explained(self.note, shown.note)
        self.note.setVisible(bool(shown.note))
        self.table.setVisible(listing is not None)
        self.copy_button.setVisible(listing is not None)
        self.table.show_listing(shown, styles, current)

    def _copy(self) -> None:
        self.table.copy(everything=True)


def _explained(text: str) -> str:
    return tooltip("\n".join([text, *explanations(text)]))


def _shade(shade: float) -> QColor | None:
    """A cell's background: as in the report, or translucent in the dark theme."""
    if (on_white := shade_color(shade)) is None:
        return None
    veil = QColor(HIGH_COLOR if shade > 0 else LOW_COLOR)
    veil.setAlphaF(0.55 * abs(shade))
    return veil if colors().dark else QColor(on_white)


def _bar(shown: bool) -> Qt.ScrollBarPolicy:
    policy = Qt.ScrollBarPolicy
    return policy.ScrollBarAlwaysOn if shown else policy.ScrollBarAlwaysOff

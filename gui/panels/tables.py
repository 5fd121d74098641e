"""The Tables tab, and the view of a `Listing`, which can be copied to Excel or Word."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTableView, QWidget

from engine.clustering.styles import Style
from engine.core.messages import tr
from engine.core.progress import Progress
from engine.presentation.listing import HIGH_COLOR, LOW_COLOR, Listing, shade_color
from engine.presentation.registry import LISTINGS
from engine.presentation.tables.profile import profile_listing, profile_views
from gui import widgets
from gui.panels.base import Panel
from gui.panels.clipboard import copy_listing
from gui.panels.marker import marker_icon
from gui.panels.notices import explanations, show_explained
from gui.platform.theme import colors, faded
from gui.plots.drawing.fonts import wrapped_name
from gui.state.session import Session
from gui.widgets import DISPLAY, LEFT, RIGHT, Index, ItemRole, button, hbox, label, vbox

SCROLLS_ABOVE, SCROLLED_ROWS = 30, 14  # a longer table scrolls, and shows fewer
ROWS_FOR_WIDTHS, FITTED_COLUMNS, FITTED_ROWS = 40, 60, 100  # beyond these, nothing is measured
# Widths in pixels: of a column, of a column of sentences, and of a header's line of text.
WIDEST_CELL, NARROWEST_PROSE, NARROWEST_HEADER, WIDE_HEADER = 200, 150, 42, 90
CELL_PADDING, MARKER_WIDTH = 18, 16
BAR_SHOWN, BAR_HIDDEN = Qt.ScrollBarPolicy.ScrollBarAlwaysOn, Qt.ScrollBarPolicy.ScrollBarAlwaysOff
NO_LISTING = Listing("", (), (), ())
LISTED_COLUMNS = 4  # of the table, in a listing that is made compact


class ListingModel(widgets.TableModel):
    """A listing with its shades, and with the markers of the clusters that it names."""

    listing = NO_LISTING
    headers: Sequence[str] = ()  # with long ones in several lines
    current: int | None = None  # the row that stands for the present result

    def show(self, listing: Listing, styles: Sequence[Style], current: int | None) -> None:
        before, self.listing, self.current = self.listing, listing, current
        self._markers = dict[int | None, QIcon](enumerate(map(marker_icon, styles)))
        self.headers = listing.headers
        if listing != before:  # otherwise the current cell stays
            self.reset(len(listing.rows), len(listing.headers))

    def wrap_headers(self, widths: Sequence[float]) -> None:
        """Wrap the headers to these widths. In a narrow column, a cluster shows its number."""
        headers, clusters = list(self.listing.headers), self.listing.column_clusters
        for column, width in enumerate(widths):
            cluster = clusters[column] if clusters else None
            lines = wrapped_name(headers[column], max(width, WIDE_HEADER * (cluster is None)))
            too_narrow = cluster is not None and width < NARROWEST_HEADER
            headers[column] = f"{(cluster or 0) + 1}" if too_narrow else "\n".join(lines)
        self.headers = headers
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.headers) - 1)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        listing, row, column = self.listing, index.row(), index.column()
        match role:
            case ItemRole.DisplayRole:
                return listing.text(row, column)
            case ItemRole.ToolTipRole if isinstance(text := listing.rows[row][column], str):
                return _explained(text)
            case ItemRole.TextAlignmentRole:
                return self._alignment(column)
            case ItemRole.DecorationRole if column == 0 and listing.clusters:
                return self._markers.get(listing.clusters[row])
            case ItemRole.BackgroundRole if row == self.current:
                return QColor(colors().accent_tint)
            case ItemRole.BackgroundRole:
                return _shade(listing.shade(row, column))
            case ItemRole.FontRole if row == listing.marked:
                (font := QFont()).setBold(True)
                return font
        return None

    def headerData(self, section: int, side: Qt.Orientation, role: int = DISPLAY) -> Any:
        match role if side == Qt.Orientation.Horizontal else None:
            case ItemRole.DisplayRole:
                return self.headers[section]
            case ItemRole.DecorationRole if self.listing.column_clusters:
                return self._markers.get(self.listing.column_clusters[section])
            case ItemRole.ToolTipRole:
                return _explained(self.listing.headers[section])
            case ItemRole.TextAlignmentRole:
                return self._alignment(section)
        return None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        if (kind := self.listing.formats[column]) == "estimate":
            return Qt.AlignmentFlag.AlignCenter
        return LEFT if kind == "text" or (column == 0 and self.listing.clusters) else RIGHT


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

    def copy(self) -> None:
        """Copy the selected cells if there are several, or else all, with their headers."""
        listing, cells = self.source.listing, self.selectedIndexes()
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
        """Fit the columns to the table's width, and the table's height to its rows."""
        listing, header = self.source.listing, self.horizontalHeader()
        if not listing.headers:
            return
        count, frame = len(listing.rows), 2 * self.frameWidth()
        scrolls = count > SCROLLS_ABOVE and not self.fills
        bar = self.verticalScrollBar().sizeHint().width() if scrolls or self.fills else 0
        self._fit_columns(room := self.width() - frame - bar)
        rows = range(SCROLLED_ROWS if scrolls else min(count, FITTED_ROWS))
        usual = self.verticalHeader().defaultSectionSize()
        for row in rows:
            wrapped = self.sizeHintForRow(row) + 4 if self.wordWrap() else 0
            self.setRowHeight(row, max(wrapped, usual))
        too_wide = header.length() > room
        self.setHorizontalScrollBarPolicy(BAR_SHOWN if too_wide else BAR_HIDDEN)
        height = header.sizeHint().height() + sum(map(self.rowHeight, rows)) + frame
        height += too_wide * self.horizontalScrollBar().sizeHint().height()
        if self.fills:
            self.setMaximumHeight(height)
        else:
            self.setVerticalScrollBarPolicy(BAR_SHOWN if scrolls else BAR_HIDDEN)
            self.setFixedHeight(height)

    def _fit_columns(self, room: int) -> None:
        listing, measure = self.source.listing, self.fontMetrics().horizontalAdvance
        rows = range(min(len(listing.rows), ROWS_FOR_WIDTHS))
        needed = [
            max((measure(listing.text(row, column)) for row in rows), default=0) + CELL_PADDING
            for column in range(min(len(listing.headers), FITTED_COLUMNS))
        ]
        needed[0] += (MARKER_WIDTH + 2) * bool(listing.clusters)
        share = (room - min(needed[0], WIDEST_CELL)) / max(len(listing.headers) - 1, 1)
        beside = CELL_PADDING + MARKER_WIDTH * bool(listing.column_clusters)  # a header's text
        self.source.wrap_headers([max(share, width) - beside for width in needed])
        for column, text in enumerate(self.source.headers[: len(needed)]):
            needed[column] = max(needed[column], max(map(measure, text.split("\n"))) + beside)
        widths = [min(width, WIDEST_CELL) for width in needed]
        self.setWordWrap(listing.formats[-1] == "text" and needed[-1] > WIDEST_CELL)
        if self.wordWrap():  # a last column of sentences gets all the room that is left
            widths[-1] = max(room - sum(widths[:-1]), NARROWEST_PROSE)
        if NARROWEST_PROSE <= (squeezed := room - sum(widths[1:])) < widths[0]:
            widths[0] = squeezed  # better than scrolling for a few pixels
        for column, width in enumerate(widths):  # spare room goes first to text that was cut
            widths[column] += max(min(needed[column] - width, room - sum(widths)), 0)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, int(width * max(room / sum(widths), 1)))


class ListingView(QWidget):
    """A listing's title, Copy button, table and note. `on_click` gets the row that is chosen.

    With a `heading` in the title's place, the view is a tab of its own and takes all its height.
    """

    def __init__(self, heading: QWidget | None = None, on_click: Callable | None = None) -> None:
        super().__init__()
        self.title = None if heading else label(role="heading")
        self.note = label(role="muted", wrap=True)
        self.table = ListingTable(fills=heading is not None)
        tip = tr("Copy this table, to paste it into Excel or Word.")
        self.copy_button = button(tr("Copy"), lambda: copy_listing(self.listing), "link", tip)
        top = hbox(heading or self.title, None, self.copy_button)
        column = vbox(top, self.table, self.note, parent=self, spacing=3)
        if heading:
            column.setStretch(1, 1000)
            column.addStretch(1)
        if on_click:
            self.table.chosen.connect(on_click)
            self.table.setSelectionMode(QTableView.SelectionMode.NoSelection)
            self.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def listing(self) -> Listing:
        return self.table.source.listing

    def show_listing(
        self, listing: Listing | None, styles: Sequence[Style] = (), current: int | None = None
    ) -> None:
        """Show a listing, or with None only the `heading`."""
        shown = listing or NO_LISTING
        if self.title:
            self.title.setText(shown.title)
        show_explained(self.note, shown.note)
        self.note.setVisible(bool(shown.note))
        self.table.setVisible(listing is not None)
        self.copy_button.setVisible(listing is not None)
        self.table.show_listing(shown, styles, current)


def _explained(text: str) -> str:
    return widgets.tooltip("\n".join([text, *explanations(text)]))


def _shade(shade: float) -> QColor | None:
    """A cell's background: as in the report, or translucent in the dark theme."""
    if (on_white := shade_color(shade)) is None:
        return None
    on_dark = faded(HIGH_COLOR if shade > 0 else LOW_COLOR, 0.55 * abs(shade))
    return on_dark if colors().dark else QColor(on_white)


class TablesPanel(Panel):
    """A list of the result's tables. Only the chosen one is computed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.result_changed, session.styles_changed)
        self.specs = {str(each.heading): each for each in LISTINGS if each.heading}
        self.chooser = widgets.ComboBox(tr("Table"), letters=20)
        self.views = widgets.ComboBox(tr("What the profile shows"), letters=20)
        for box in (self.chooser, self.views):
            box.activated.connect(self.invalidate)
        self.view = ListingView(widgets.frame(hbox(self.chooser, self.views)))
        vbox(self.view, parent=self, margin=8)

    def refresh(self) -> None:
        self.view.show_listing(None)
        self.view.setVisible((result := self.session.result) is not None)
        if result is None:
            return
        self.chooser.set_items(name for name, each in self.specs.items() if each.applies(result))
        spec = self.specs[self.chooser.currentText()]
        views = {str(name): view for name, view in profile_views(result).items()}
        self.views.set_items(views)
        view = views[self.views.currentText()] if spec.make is profile_listing else None
        self.views.setVisible(view is not None and len(views) > 1)

        def work(progress: Progress) -> Listing | None:
            return view(result) if view else spec.listing(result, LISTED_COLUMNS, progress)

        self.compute(result.table, work, partial(self.view.show_listing, styles=result.styles))

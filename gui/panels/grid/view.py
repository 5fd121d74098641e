"""The grid's widget: selection, column widths, and the keys that a spreadsheet has."""

import csv
import io

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QStyle, QStyleOptionViewItem, QTableView

from engine.core.arrays import Bools, Ints, sample_indices
from engine.core.messages import tr
from gui.panels.grid import painting
from gui.panels.grid.model import MOST_PASTED_CELLS, Content, GridModel
from gui.panels.grid.painting import CellDelegate, ColumnHeader, RowHeader
from gui.widgets import Index, described

MEASURED_COLUMNS, MEASURED_ROWS = 60, 20  # for the columns' widths
WIDEST = 170  # pixels
_VISIBLE = QTableView.ScrollHint.EnsureVisible
SelectionFlag = QItemSelectionModel.SelectionFlag


class GridView(QTableView):
    """A table view with two selections: the marked cells, and the selected rows of the session.

    Qt's selection holds the marked cells. The selected rows are a mask in the model, since
    a plot may select 100,000 scattered rows, and Qt would search as many ranges for every cell.
    """

    rows_picked = Signal(object)  # the table's rows
    cell_menu_requested = Signal(int, QPoint)
    content_shown = Signal()
    copy_requested = Signal()
    leave_out_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        described(self, tr("Data")).setTabKeyNavigation(False)
        self.grid = GridModel(self)
        self.columns, self.row_numbers = ColumnHeader(self.grid), RowHeader(self.grid)
        self._widths: dict[tuple[str, str], int] = {}  # those that the user has set
        self._kept_rows: Bools | None = None  # rows selected elsewhere, which Ctrl+click adds to
        self._updating = False  # so that changes by the program do not count as the user's
        self.setHorizontalHeader(self.columns)
        self.setVerticalHeader(self.row_numbers)
        self.setModel(self.grid)
        self.setItemDelegate(CellDelegate(self))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.columns.sectionResized.connect(self._remember_width)

    def show_content(self, content: Content, row_ids: Ints) -> None:
        self._updating = True
        self.columns.has_units = any(field.unit for field in content.fields)
        current = self.currentIndex()
        row, fields = current.row(), self.grid.content.fields
        field = content.find(fields[current.column()].key) if current.isValid() else None
        self.grid.show(content, row_ids)
        self.content_shown.emit()
        if field and not self.currentIndex().isValid():
            index = self.grid.index(min(row, len(row_ids) - 1), content.fields.index(field))
            self.setAutoScroll(False)
            self.selectionModel().setCurrentIndex(index, SelectionFlag.NoUpdate)
            self.setAutoScroll(True)
        for column, field in enumerate(content.fields):
            if field.key in self._widths or column < MEASURED_COLUMNS:
                width = self._widths.get(field.key) or self.sizeHintForColumn(column)
                self.setColumnWidth(column, width)
        self._updating = False
        if not self.selectionModel().hasSelection():
            self._kept_rows = self.grid.selected
        self.updateGeometries()
        self._repaint()

    def show_selection(self, rows: Ints) -> None:
        selected = np.zeros(len(self.grid.content.table), bool)
        selected[rows] = True
        if np.array_equal(selected, self.grid.selected):
            return
        self._updating = True
        self.clearSelection()
        self._updating = False
        self.grid.selected = self._kept_rows = selected
        places, bar = self.selected_places(), self.verticalScrollBar()
        in_view = (places >= bar.value()) & (places < bar.value() + bar.pageStep())
        if len(places) and not in_view.any():
            bar.setValue(int(places[0]) - 2)
        self._repaint()

    def go_to(self, row: int, column: int) -> None:
        index = self.grid.index(row, column)
        self._kept_rows = None
        self.selectionModel().setCurrentIndex(index, SelectionFlag.ClearAndSelect)
        self.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def selected_places(self) -> Ints:
        """The grid's rows, counted from the top, that show a selected row of the table."""
        row_ids = self.grid.row_ids
        return np.flatnonzero(self.grid.selected[row_ids.clip(0)] & (row_ids >= 0))

    def marked(self) -> tuple[Ints, Ints]:
        """The grid's rows and columns that hold a marked cell."""
        rows = np.zeros(self.grid.rowCount(), bool)
        columns = np.zeros(self.grid.columnCount(), bool)
        for block in self.selectionModel().selection():  # type: ignore[attr-defined]
            rows[block.top() : block.bottom() + 1] = True
            columns[block.left() : block.right() + 1] = True
        return np.flatnonzero(rows), np.flatnonzero(columns)

    def marked_addresses(self) -> list[str]:
        """The addresses of the marked cells that can be corrected, unless they are very many."""
        rows, columns = self.marked()
        if len(rows) * len(columns) > MOST_PASTED_CELLS:
            return []
        return list(filter(None, map(self.grid.address, self.selectedIndexes())))

    def pasted(self) -> dict[str, str]:
        """The corrections that the clipboard would make. One cell fills all that are marked."""
        rows, columns = self.marked()
        text = QApplication.clipboard().text() if len(rows) else ""
        if not text or len(text) > csv.field_size_limit():
            return {}
        block = [cells or [""] for cells in csv.reader(io.StringIO(text, newline=""), "excel-tab")]
        if len(block) == len(block[0]) == 1:
            return dict.fromkeys(self.marked_addresses(), block[0][0])
        return self.grid.pasted(block, int(rows[0]), int(columns[0]))

    def sizeHintForColumn(self, column: int) -> int:
        """A width that fits a fixed sample of rows, so that sorting or a filter leaves it."""
        field, measure = self.grid.content.fields[column], self.fontMetrics().horizontalAdvance
        rows = sample_indices(len(self.grid.content.table), MEASURED_ROWS, 0).tolist()
        widest = max((measure(field.text(row)) for row in rows), default=0)
        has_markers = field.key[0] in ("cluster", "second")
        widest += 2 * painting.PADDING + 4 + painting.MARKER_ROOM * has_markers
        return min(max(widest, self.columns.width_for(field)), WIDEST)

    def selectionCommand(self, index: Index, event: QEvent | None = None) -> SelectionFlag:
        command = super().selectionCommand(index, event)
        if command & SelectionFlag.Clear:
            self._kept_rows = None
        return command

    def selectionChanged(self, *changes: object) -> None:
        if self._updating:
            return
        rows, columns = self.marked()
        count = self.grid.rowCount()
        if len(rows) == count > 1 and len(columns) < self.grid.columnCount():
            rows = rows[:0]  # whole columns say nothing about rows
        row_ids = self.grid.row_ids[rows]
        kept = self._kept_rows
        mask = np.zeros_like(self.grid.selected) if kept is None else kept.copy()
        mask[row_ids[row_ids >= 0]] = True
        self.grid.selected = mask
        self._repaint()
        self.rows_picked.emit(np.flatnonzero(mask))

    def indexAt(self, point: QPoint) -> QModelIndex:
        return self.grid.index(self.rowAt(point.y()), self.columns.column_at(point.x()))

    def visualRect(self, index: Index) -> QRect:
        rect = super().visualRect(index)
        if index.isValid():
            rect.moveLeft(self.columns.left_of(index.column()))
        return rect

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = _VISIBLE) -> None:
        """Scroll to a cell, also out from under the frozen column, which is always in view."""
        bar, column = self.horizontalScrollBar(), index.column()
        before, frozen = bar.value(), self.columns.frozen()
        super().scrollTo(index, hint)
        if frozen and frozen[0] == column:
            bar.setValue(before)
        elif index.isValid() and (frozen := self.columns.frozen()):
            left = self.columnViewportPosition(column)
            under_right = max(left + self.columnWidth(column) - frozen[1], 0)
            under_left = min(left - self.columnWidth(frozen[0]), 0)
            bar.setValue(bar.value() + (under_right if frozen[1] else under_left))

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        if across:
            self._repaint()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if frozen := self.columns.frozen():
            self._paint_frozen(frozen[0])
        if self.grid.columnCount() and not self.grid.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                middle = Qt.AlignmentFlag.AlignCenter
                painter.drawText(self.viewport().rect(), middle, tr("No row passes this filter."))

    def event(self, event: QEvent) -> bool:
        is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
        if is_paste and event.type() == QEvent.Type.ShortcutOverride and self.pasted():
            event.accept()  # otherwise the window opens the clipboard as a new table
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        alt = event.modifiers() & Qt.KeyboardModifier.AltModifier
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_requested.emit()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.grid.corrected.emit(self.pasted())
        elif event.matches(QKeySequence.StandardKey.Delete):
            self._delete()
        elif alt and event.key() == Qt.Key.Key_Down:
            self.columns.open_menu(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        index, point = self.indexAt(event.pos()), event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            index = self.currentIndex()
            point = self.viewport().mapToGlobal(self.visualRect(index).center())
        if index.isValid():
            self.cell_menu_requested.emit(index.column(), point)

    def _paint_frozen(self, column: int) -> None:
        height, option, state = self.viewport().height(), QStyleOptionViewItem(), QStyle.StateFlag
        rows = range(max(self.rowAt(0), 0), self.rowAt(height) + 1 or self.grid.rowCount())
        with QPainter(self.viewport()) as painter:
            for index in (self.grid.index(row, column) for row in rows):
                self.initViewItemOption(option)
                option.rect = rect = self.visualRect(index)
                option.state = state.State_None
                if self.selectionModel().isSelected(index):
                    option.state |= state.State_Selected
                if self.hasFocus() and index == self.currentIndex():
                    option.state |= state.State_HasFocus
                painter.fillRect(rect.adjusted(0, 0, 1, 0), self.palette().base())
                self.itemDelegate().paint(painter, option, index)
                painting.paint_divider(painter, rect.adjusted(0, 0, 1, 1))

    def _delete(self) -> None:
        """Turn the marked cells into gaps, or leave out the rows if whole rows are marked."""
        if 0 < len(self.marked()[1]) < self.grid.columnCount():
            self.grid.corrected.emit(dict.fromkeys(self.marked_addresses(), ""))
        elif self.grid.content.editable:
            self.leave_out_requested.emit()

    def _remember_width(self, column: int, _: int, width: int) -> None:
        if not self._updating:
            self._widths[self.grid.content.fields[column].key] = width

    def _repaint(self) -> None:
        for widget in (self, self.columns, self.row_numbers):
            widget.viewport().update()

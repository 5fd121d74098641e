"""The import dialog's own editors, and its view of the source's cells."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from engine.core.messages import tr
from engine.core.parameters import Parameter
from engine.reading.read_options import ENCODINGS, bounds
from engine.table.table import column_letters
from gui.panels.forms.editors import AutomaticEditor, ChoiceEditor
from gui.panels.grid.model import ROOT
from gui.platform.theme import colors
from gui.widgets import Index, tooltip

PREVIEW_ROWS = 200
Cells = tuple[tuple[str, ...], ...]
_ROLE = Qt.ItemDataRole


class SheetEditor(ChoiceEditor):
    sheets: tuple[str, ...] = ()
    opened: str | None = None

    def choices(self) -> dict[Any, str]:
        return {name: name for name in self.sheets}

    def refresh(self) -> None:
        self.value = self.value or self.opened
        super().refresh()


class EncodingEditor(AutomaticEditor):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.box.addItems(ENCODINGS)


class _CellsModel(QAbstractTableModel):
    cells: Cells = ()
    width = 0
    read: tuple[range, range] | None = None  # the rows and columns that make the table

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.cells)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.width

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        text = "".join(self.cells[row][column : column + 1])
        outside = self.read and not (row in self.read[0] and column in self.read[1])
        match role:
            case _ROLE.DisplayRole:
                return text
            case _ROLE.ToolTipRole if text:
                return tooltip(text[:600])
            case _ROLE.ForegroundRole if outside:
                return QColor(colors().muted)
            case _ROLE.BackgroundRole if outside:
                return QColor(colors().window)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        if role != _ROLE.DisplayRole:
            return None
        across = orientation == Qt.Orientation.Horizontal
        return column_letters(section + 1) if across else str(section + 1)


class CellsView(QTableView):
    """The first cells of the source. Those outside the table are dimmed."""

    range_marked = Signal()

    def __init__(self) -> None:
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(tr("All cells"))
        self.source = _CellsModel(self)
        self.setModel(self.source)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)

    def show_cells(self, cells: Cells, read: str | None) -> None:
        model = self.source
        model.beginResetModel()
        model.cells, model.width, model.read = cells, max(map(len, cells), default=0), None
        if read:
            rows, columns = bounds(read)
            model.read = range(len(cells))[rows], range(model.width)[columns]
        model.endResetModel()
        self.horizontalHeader().setDefaultSectionSize(520 if model.width == 1 else 92)

    def marked_range(self) -> str:
        """Such as "C5:K80". Where it reaches the end of the preview, it goes on to the last row."""
        blocks = list(self.selectionModel().selection())  # type: ignore[call-overload]
        if not blocks:
            return ""
        block = blocks[0]
        start = f"{column_letters(block.left() + 1)}{block.top() + 1}"
        if block.width() == block.height() == 1:
            return start
        cut = block.bottom() + 1 == PREVIEW_ROWS
        right = (
            ""
            if cut and block.right() + 1 == self.source.width
            else column_letters(block.right() + 1)
        )
        end = f"{right}{'' if cut else block.bottom() + 1}"
        return f"{start}:{end}" if end else start

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        self.range_marked.emit()

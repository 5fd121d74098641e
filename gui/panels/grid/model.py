"""The grid's content as a Qt model. Sorting and filtering only change an array of rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal

from engine.core.arrays import Bools, Ints
from engine.core.messages import tr
from engine.table.table import Kind, Table, cell_text
from gui.panels.grid.content import Content, Sorting
from gui.panels.grid.fields import short_text
from gui.widgets import Index, tooltip

ROOT = QModelIndex()
NOTHING = Content(Table((), np.empty(0, np.intp)), ())
LONGEST_TIP = 600
MOST_PASTED_CELLS = 20_000

_ROLE = Qt.ItemDataRole
_READABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READABLE | Qt.ItemFlag.ItemIsEditable


class GridModel(QAbstractTableModel):
    corrected = Signal(object)  # cell addresses → their new texts

    content = NOTHING
    lines: Ints = np.empty(0, np.intp)
    selected: Bools = np.empty(0, bool)  # for each of the table's rows
    sorting: Sorting | None = None
    filtered: frozenset[tuple[str, str]] = frozenset()  # the keys of the columns with a filter

    def show(self, content: Content, lines: Ints) -> None:
        """The current cell and the cell selection stay, if the same cells are in their places."""
        keys, old_keys = ([field.key for field in c.fields] for c in (content, self.content))
        moved = keys != old_keys or not np.array_equal(lines, self.lines)
        if moved:
            self.beginResetModel()
        if len(content.table) != len(self.selected):
            self.selected = np.zeros(len(content.table), bool)
        self.content, self.lines = content, lines
        if moved:
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.content.fields)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.correctable(index.row(), index.column()) else _READABLE

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.DisplayRole:
            return self.text(index.row(), index.column())
        if role == _ROLE.EditRole:
            return cell_text(self.cell(index.row(), index.column()))
        return self._tip(index.row(), index.column()) if role == _ROLE.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        if value != self.data(index, _ROLE.EditRole):
            self.corrected.emit({self.address(index.row(), index.column()): value})
        return True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Horizontal:
            field = self.content.fields[section]
            label, details = field.title, [field.title, field.help]
        else:
            line = int(self.lines[section])
            label, details = str(self.content.source_row(line)), self.content.row_remarks(line)
        return label if role == _ROLE.DisplayRole else _as_tooltip(details)

    def cell(self, row: int, column: int) -> Any:
        return self.content.cell(int(self.lines[row]), self.content.fields[column])

    def text(self, row: int, column: int) -> str:
        line, field = int(self.lines[row]), self.content.fields[column]
        return short_text(self.content.cell(line, field)) if line < 0 else field.text(line)

    def correctable(self, row: int, column: int) -> bool:
        is_data = row >= 0 and self.lines[row] >= 0
        return self.content.editable and is_data and self.content.fields[column].key[0] == "data"

    def address(self, row: int, column: int) -> str:
        """The place in the source of a cell that can be corrected; else nothing."""
        source = self.content.fields[column].column
        if source is None or not self.correctable(row, column):
            return ""
        return self.content.table.address(self.lines[row], source)

    def pasted(self, block: Sequence[Sequence[str]], row: int, column: int) -> dict[str, str]:
        """The corrections that put a block of cells there; none if it is another table."""
        width = max(map(len, block), default=0)
        fields = self.content.fields[column : column + width]
        fits = row + len(block) <= len(self.lines) and len(fields) == width
        if not fits or not 0 < width * len(block) <= MOST_PASTED_CELLS:
            return {}
        pairs = list(zip(block[0], fields, strict=False))
        wordy = [
            text[:1].isalpha()
            for text, field in pairs
            if field.column and field.column.kind == Kind.NUMBER
        ]
        if len(block) > 2 and len(wordy) > 1 and all(wordy):  # it has a header of its own
            return {}
        texts = {
            self.address(row + down, column + across): text
            for down, cells in enumerate(block)
            for across, text in enumerate(cells)
        }
        return {} if "" in texts else texts

    def _tip(self, row: int, column: int) -> str | None:
        line, field = int(self.lines[row]), self.content.fields[column]
        text = cell_text(self.cell(row, column))[:LONGEST_TIP]
        remarks = self.content.row_remarks(line)
        if line < 0:
            return _as_tooltip([text, *remarks])
        place = tr("{row} · {column}", row=self.content.table.row_name(line), column=field.title)
        return _as_tooltip([place, text, *field.remarks(line), *remarks])


def _as_tooltip(parts: Iterable[str]) -> str | None:
    text = "\n".join(filter(None, parts))
    return tooltip(text) if text else None

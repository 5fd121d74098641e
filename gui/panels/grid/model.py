"""What the grid shows, and its Qt model. Sorting and filtering only change an array of row ids.

A row id is a row's position in the table, or `~n` for the nth row that the reader skipped.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from engine.core.arrays import Bools, Ints
from engine.core.frozen import Frozen
from engine.core.messages import Text, tr
from engine.core.progress import Progress
from engine.preparation.prepared import Prepared
from engine.table.table import Kind, Table, cell_text
from gui.panels.clipboard import rounded
from gui.panels.grid.fields import DataField, GridField, index_in, short_text
from gui.widgets import DISPLAY, Index, ItemRole, TableModel, tooltip

LONGEST_TIP = 600  # characters of a cell
MOST_PASTED_CELLS = 20_000


class Sorting(Frozen):
    """The key of the field to sort by, and the direction."""

    key: tuple[str, str]  # the field's kind and name
    descending: bool = False


class Content(Frozen, eq=False):
    """The grid's fields in their order, with the table and the preparation behind them."""

    table: Table
    fields: Sequence[GridField]
    prepared: Prepared | None = None
    editable: bool = False

    def find(self, key: tuple[str, str]) -> GridField | None:
        return next((field for field in self.fields if field.key == key), None)

    @cached_property
    def id_column(self) -> int | None:
        field = self.table.identifier and self.find(("data", self.table.identifier.name))
        return self.fields.index(field) if field else None

    def source_row(self, row_id: int) -> int:
        table = self.table
        return table.skipped[~row_id].source_row if row_id < 0 else int(table.source_rows[row_id])

    def cell(self, row_id: int, field: GridField) -> object:
        if row_id >= 0:
            return field.cell(row_id)
        cells = self.table.skipped[~row_id].cells
        return cells[field.index] if isinstance(field, DataField) else None

    def text(self, row_id: int, field: GridField) -> str:
        return short_text(self.cell(row_id, field)) if row_id < 0 else field.text(row_id)

    def why_left_out(self, row_id: int) -> Text | None:
        if row_id < 0:
            return self.table.skipped[~row_id].reason
        for reason, rows in self.prepared.left_out.items() if self.prepared else ():
            if index_in(rows, row_id) is not None:
                return reason.label
        return None

    def row_remarks(self, row_id: int) -> list[str]:
        """Why a row is left out, or else why it is unusual."""
        if reason := self.why_left_out(row_id):
            return [tr("Left out: {reason}", reason=reason)]
        cause = self._unusual and self._unusual.text(row_id)
        remarks = [tr("Unusual: {cause}", cause=cause)] if cause else []
        prepared = self.prepared
        if prepared and prepared.aside is not None and row_id in prepared.rows[prepared.aside]:
            remarks.append(tr("Set aside as an outlier"))
        return remarks

    def row_ids(
        self, visible: Ints | None, sorting: Sorting | None, on_top: Bools | None = None
    ) -> Ints:
        """The rows from top to bottom, with those marked in `on_top` first. Blanks sort last."""
        rows = np.arange(len(self.table)) if visible is None else visible
        field = self.find(sorting.key) if sorting else None
        if sorting and field:
            keys = field.sort_keys()[rows]
            rows = rows[np.argsort(-keys if sorting.descending else keys, kind="stable")]
        if on_top is not None:
            rows = np.concatenate([rows[on_top[rows]], rows[~on_top[rows]]])
        if visible is not None or not self.table.skipped:
            return rows
        # Skipped rows stand where the source has them or, in any other order, at the end.
        places = self.table.source_rows.searchsorted([a.source_row for a in self.table.skipped])
        if field or on_top is not None:
            places[:] = len(rows)
        return np.insert(rows, places, ~np.arange(len(places)))

    def copied_rows(self, ids: Ints, columns: Ints, header: bool, progress: Progress) -> Iterator:
        """Rows of cells for the clipboard, in which computed numbers are rounded."""
        fields = [self.fields[column] for column in columns]
        if header:
            yield [field.title for field in fields]
        for row_id, _ in progress.each(ids.tolist()):
            cells = ((self.cell(row_id, field), isinstance(field, DataField)) for field in fields)
            yield [cell if as_read else rounded(cell) for cell, as_read in cells]

    @cached_property
    def _unusual(self) -> GridField | None:
        return next((field for field in self.fields if field.key[0] == "unusual"), None)


EMPTY = Content(Table((), np.empty(0, np.intp)), ())


class GridModel(TableModel):
    """Shows a `Content` in some order of rows, and signals the cells that the user corrects."""

    corrected = Signal(object)  # cell addresses → their new texts

    content = EMPTY
    row_ids: Ints = np.empty(0, np.intp)
    selected: Bools = np.empty(0, bool)  # the table's rows that are selected here and in the plots
    sorting: Sorting | None = None
    filtered: frozenset[tuple[str, str]] = frozenset()  # the keys of the fields with a filter

    def show(self, content: Content, row_ids: Ints) -> None:
        """Show other content. Qt's current and highlighted cells stay, unless a cell has moved."""
        keys, old_keys = ([field.key for field in c.fields] for c in (content, self.content))
        moved = keys != old_keys or not np.array_equal(row_ids, self.row_ids)
        if len(content.table) != len(self.selected):
            self.selected = np.zeros(len(content.table), bool)
        self.content, self.row_ids = content, row_ids
        if moved:
            self.reset(len(row_ids), len(keys))

    def at(self, index: Index) -> tuple[int, GridField]:
        """The row id and the field of a cell."""
        return int(self.row_ids[index.row()]), self.content.fields[index.column()]

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if self.address(index) else flags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        content, (row_id, field) = self.content, self.at(index)
        match role:
            case ItemRole.DisplayRole:
                return content.text(row_id, field)
            case ItemRole.EditRole:
                return cell_text(content.cell(row_id, field))
            case ItemRole.ToolTipRole:
                lines = [cell_text(content.cell(row_id, field))[:LONGEST_TIP]]
                if row_id >= 0:
                    name = content.table.row_name(row_id)
                    where = tr("{row} · {column}", row=name, column=field.title)
                    lines = [where, *lines, *field.remarks(row_id)]
                return _as_tooltip(lines + content.row_remarks(row_id))
        return None

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        if value != self.data(index, ItemRole.EditRole):
            self.corrected.emit({self.address(index): value})
        return True

    def headerData(self, section: int, side: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (ItemRole.DisplayRole, ItemRole.ToolTipRole):
            return None
        if side == Qt.Orientation.Horizontal:
            field = self.content.fields[section]
            label, details = field.title, [field.title, field.help]
        else:
            row_id = int(self.row_ids[section])
            label, details = str(self.content.source_row(row_id)), self.content.row_remarks(row_id)
        return label if role == ItemRole.DisplayRole else _as_tooltip(details)

    def address(self, index: Index) -> str:
        """The address in the source, such as "B2", of a cell that can be corrected. Else empty."""
        if not (self.content.editable and index.isValid()):
            return ""
        row_id, field = self.at(index)
        if row_id < 0 or not isinstance(field, DataField):
            return ""
        return field.table.address(row_id, field.column)

    def pasted(self, block: Sequence[Sequence[str]], row: int, column: int) -> dict[str, str]:
        """The corrections that paste a block at a cell. Empty if it has a header or cannot fit."""
        if len(block) * max(map(len, block)) > MOST_PASTED_CELLS:
            return {}
        words_for_numbers = [
            text[:1].isalpha()
            for text, field in zip(block[0], self.content.fields[column:], strict=False)
            if field.column and field.column.kind == Kind.NUMBER
        ]
        has_header = len(block) > 2 and len(words_for_numbers) > 1 and all(words_for_numbers)
        texts = {
            self.address(self.index(row + down, column + across)): text
            for down, cells in enumerate(block)
            for across, text in enumerate(cells)
        }
        return {} if has_header or "" in texts else texts


def _as_tooltip(lines: Iterable[str]) -> str:
    return tooltip("\n".join(filter(None, lines)))

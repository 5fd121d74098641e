"""Which settings still hold when a source is read again, and has other rows or columns."""

import re
from typing import Any

import numpy as np

from engine.core.messages import Notice, Text
from engine.core.parameters import ColumnName, ColumnNames, PerColumn, RowNumbers, Settings
from engine.options import PARAMETERS, configure
from engine.table.table import Table, column_position


def carry_over(settings: Settings, old: Table, new: Table) -> tuple[Settings, tuple[Notice, ...]]:
    """Without what names a column that is gone, or a row that now holds something else."""
    same_row = None if _origin(old) == _origin(new) else _unchanged_rows(old, new)
    kept: dict[str, Any] = {}
    for name, value in settings.items():
        parameter = PARAMETERS[name]
        if not value:
            continue
        if isinstance(parameter, ColumnName):
            kept[name] = value if new.find(value) else None
        elif isinstance(parameter, ColumnNames):
            kept[name] = tuple(filter(new.find, value)) or None
        elif isinstance(parameter, PerColumn):
            kept[name] = {column: item for column, item in value.items() if new.find(column)}
        elif isinstance(parameter, RowNumbers) and same_row is not None:
            kept[name] = tuple(row for row in value if row in same_row)
        elif name == "corrections" and same_row is not None:
            kept[name] = {cell: to for cell, to in value.items() if _row_of(cell, old) in same_row}
    lost = [PARAMETERS[name].label for name, value in kept.items() if value != settings[name]]
    if not lost:
        return settings, ()
    message = Text(
        "The rows or columns have changed, so what no longer fits was taken out of: {options}.",
        options=lost,
    )
    return configure(settings, **kept), (Notice("settings_dropped", message, "warning"),)


def _origin(table: Table) -> tuple[object, ...]:
    source = table.source
    return source.checksum, source.sheet, source.transposed


def _unchanged_rows(old: Table, new: Table) -> set[int]:
    """The source rows that hold the same cells in both tables."""
    rows, before, after = np.intersect1d(old.source_rows, new.source_rows, return_indices=True)
    placed = {column.position: column for column in new.columns}
    same = np.full(len(rows), old.source.transposed == new.source.transposed)
    for column in old.columns:
        if (other := placed.get(column.position)) is None:
            return set()
        if column.cells is not None and other.cells is not None:
            same &= column.cells[before] == other.cells[after]
        else:
            a, b = column.values[before], other.values[after]
            same &= (a == b) | (np.isnan(a) & np.isnan(b))
    return set(rows[same].tolist())


def _row_of(address: str, table: Table) -> int | None:
    if match := re.fullmatch(r"([A-Z]+)(\d+)", address.upper()):
        return column_position(match[1]) if table.source.transposed else int(match[2])
    return None

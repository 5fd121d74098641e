"""Columns and rows that the workbook's author has hidden."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Ints
from ...core.messages import Fix, InputError, Notice, Text
from ...table.table import column_letters
from .grid import Grid, RawColumn, number_piece


def without_hidden_columns(grid: Grid) -> tuple[Grid, list[Notice]]:
    """Not even their names are kept, since notices go into reports."""
    filled = set((np.flatnonzero(grid.types.any(0)) + grid.left).tolist())
    if not (hidden := filled.intersection(grid.hidden_columns)):
        return grid, []
    place = str if grid.transposed else column_letters
    message = Text(
        "Hidden in the workbook, and so left out of everything: {places}.",
        places=[place(column + 1) for column in sorted(hidden)],
    )
    fix = Fix(Text("Read them too"), {"keep_hidden": True})
    if hidden == filled:
        raise InputError(message, "keep_hidden", (fix,))
    blank = RawColumn.of([number_piece(np.full(grid.height, np.nan))])
    raws = tuple(blank if i in hidden else s for i, s in enumerate(grid.columns, grid.left))
    return replace(grid, columns=raws), [Notice("hidden_columns", message, fix=fix)]


def hidden_rows(grid: Grid, rows: Ints) -> list[Notice]:
    if not grid.hidden_rows:
        return []
    numbers = (np.intersect1d(rows + grid.top, grid.hidden_rows) + 1).tolist()
    message = Text(
        "Hidden in the workbook, but read as data: {count:row|rows} ({rows}).",
        count=len(numbers),
        rows=numbers,
    )
    fix = Fix(Text("Leave them out"), {"leave_out": tuple(numbers)})
    return [Notice("hidden_rows", message, "warning", fix)] if numbers else []

"""A table from an array, nested lists or a DataFrame."""

from typing import Any

import numpy as np

from ..core.messages import InputError, Text
from ..table.table import Column, Kind, Role, Table


def table_from(data: Any) -> Table:
    """An array is taken as it is. A DataFrame keeps its names and rows, and gets roles."""
    if isinstance(data, Table):
        return data
    if hasattr(data, "iloc") and data.ndim == 2:
        return _from_frame(data)
    matrix = _matrix(data)
    columns = (
        Column(str(position), position, Kind.NUMBER, Role.FEATURE, values)
        for position, values in enumerate(matrix.T, 1)
    )
    return Table(tuple(columns), np.arange(1, len(matrix) + 1))


def _matrix(data: Any) -> np.ndarray:
    try:
        if isinstance(data, np.ma.MaskedArray):
            data = np.ma.filled(data.astype(float), np.nan)
        elif hasattr(data, "iloc"):
            data = data.to_numpy(float, na_value=np.nan)
        matrix = np.asarray(data)
        if matrix.dtype.kind in "cmMV" or matrix.ndim not in (1, 2):
            raise TypeError(matrix.dtype)
        matrix = matrix.astype(float)  # a copy, which later edits of `data` cannot reach
    except (TypeError, ValueError):
        message = Text("The data must be a table of numbers, with rows of equal length.")
        raise InputError(message) from None
    _check_shape(matrix.shape)
    matrix.flags.writeable = False
    return matrix.reshape(len(matrix), -1)


def _check_shape(shape: tuple[int, ...]) -> None:
    if 0 in shape:
        raise InputError(Text("There are no cells to read."))


@np.errstate(over="ignore", invalid="ignore")  # a frame may hold infinities
def _from_frame(frame: Any) -> Table:
    from .columns.interpretation import interpret
    from .layout.block import BlockColumn, TableBlock
    from .layout.headings import Heading
    from .sources.raw_column import RawColumn, number_piece, piece
    from .units import split_unit

    _check_shape(frame.shape)
    columns = []
    for position, (name, series) in enumerate(frame.items(), 1):
        if series.dtype.kind == "f" or (series.dtype.kind in "iu" and not _is_long(series)):
            cells = number_piece(series.to_numpy(float, na_value=np.nan, copy=True))
        else:
            objects = series.astype(object).to_numpy(object, na_value=None, copy=True)
            cells = piece([_native(cell) for cell in objects])
        heading = Heading(str(name), parts=(split_unit(str(name))[0],))
        columns.append(BlockColumn(heading, RawColumn.of([cells]), position))
    block = TableBlock(tuple(columns), np.arange(1, len(frame) + 1))
    read = interpret(block, {}, prepared=True)
    return Table(tuple(read.columns), block.source_rows, notices=tuple(read.notices))


def _is_long(series: Any) -> bool:
    """Whether whole numbers have more digits than a float keeps."""
    return bool((series.abs() >= 2**53).any())


def _native(cell: Any) -> Any:
    if type(cell) is str:
        return cell
    if hasattr(cell, "to_pydatetime"):
        return cell.to_pydatetime(warn=False)
    if isinstance(cell, np.generic):
        return cell.item()
    return str(cell) if isinstance(cell, list | dict | set | np.ndarray) else cell

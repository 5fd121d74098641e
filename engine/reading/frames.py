"""A table from an array, nested lists or a DataFrame."""

from typing import Any

import numpy as np

from ..core.messages import InputError, Text
from ..table.table import Column, Kind, Role, Table, column_letters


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
    from .columns.roles import assign_roles
    from .columns.values import Contents, as_typed
    from .layout.headings import Heading, distinct_names
    from .sources.grid import RawColumn, number_piece, piece
    from .units import split_unit

    _check_shape(frame.shape)
    raws = []
    for _, series in frame.items():
        if series.dtype.kind == "f" or (series.dtype.kind in "iu" and not _is_long(series)):
            raws.append(
                RawColumn.of([number_piece(series.to_numpy(float, na_value=np.nan, copy=True))])
            )
        else:
            cells = series.astype(object).to_numpy(object, na_value=None, copy=True)
            raws.append(RawColumn.of([piece([_native(cell) for cell in cells])]))
    headings = [Heading(str(name)) for name in frame.columns]
    positions = range(1, len(headings) + 1)
    contents = Contents(lambda row, position: f"{column_letters(position)}{row + 1}")
    columns = contents.read(raws, headings, distinct_names(headings, positions), positions)
    names = [split_unit(heading.name)[0] for heading in headings]
    columns, guessed = assign_roles(columns, names, prepared=True)
    notices = (*contents.notices(columns), *guessed)
    return Table(tuple(map(as_typed, columns, raws)), np.arange(1, len(frame) + 1), notices=notices)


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

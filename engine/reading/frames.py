"""Making a table from an array, nested lists or a DataFrame."""

from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.frozen import freeze
from ..core.messages import InputError, Text
from ..core.threads import in_parallel
from ..table.table import Column, Kind, Role, Table

_CHUNK_CELLS = 1 << 16  # so many stay in the processor's cache while they are transposed


def table_from(data: Any) -> Table:
    """Makes every column of an array a feature. A DataFrame keeps its names, and gets roles."""
    if isinstance(data, Table):
        return data
    is_frame = hasattr(data, "iloc") and data.ndim == 2
    data = data if is_frame else _to_array(data)
    if 0 in data.shape:
        raise InputError(Text("There are no cells to read."))
    if is_frame:
        return _from_frame(data)
    # A copy, which later edits of the caller's data cannot reach.
    x = data.reshape(len(data), -1)
    by_feature, size = np.empty(x.shape[::-1]), max(_CHUNK_CELLS // x.shape[1], 64)
    spans = [slice(start, start + size) for start in range(0, len(x), size)]
    in_parallel(lambda span: np.copyto(by_feature[:, span], x[span].T), spans)
    numbered = enumerate(freeze(by_feature), 1)
    columns = (Column(str(i), i, Kind.NUMBER, Role.FEATURE, values) for i, values in numbered)
    return Table(tuple(columns), np.arange(1, len(x) + 1))


def _to_array(data: Any) -> Floats:
    try:
        if isinstance(data, np.ma.MaskedArray):
            data = np.ma.filled(data.astype(float), np.nan)
        elif hasattr(data, "iloc"):
            data = data.to_numpy(float, na_value=np.nan)
        array = np.asarray(data)
        if array.dtype.kind in "cmMV" or array.ndim not in (1, 2):  # complex, times, records
            raise TypeError(array.dtype)
        return array.astype(float, copy=False)
    except (TypeError, ValueError):
        message = Text("The data must be a table of numbers, with rows of equal length.")
        raise InputError(message) from None


@np.errstate(over="ignore", invalid="ignore")  # a frame may hold infinities
def _from_frame(frame: Any) -> Table:
    from .columns.interpretation import interpret
    from .layout.block import BlockColumn, TableBlock
    from .layout.headings import Heading
    from .sources.raw_column import MAX_EXACT, Piece, RawColumn
    from .units import split_unit

    sources = []
    for position, (name, series) in enumerate(frame.items(), 1):
        exact = series.dtype.kind in "iu" and not (series.abs() >= MAX_EXACT).any()
        if series.dtype.kind == "f" or exact:
            raw = RawColumn.join([Piece(series.to_numpy(float, na_value=np.nan, copy=True))])
        else:
            cells = series.astype(object).to_numpy(object, na_value=None, copy=True).tolist()
            all_text = set(map(type, cells)) <= {str, type(None)}
            raw = RawColumn.of(cells if all_text else [*map(_to_builtin, cells)])
        heading = Heading(str(name), parts=(split_unit(str(name))[0],))
        sources.append(BlockColumn(heading, raw, position))
    block = TableBlock(tuple(sources), np.arange(1, len(frame) + 1))
    columns, notices, _ = interpret(block, {})
    return Table(tuple(columns), block.source_rows, notices=tuple(notices))


def _to_builtin(cell: Any) -> Any:
    if hasattr(cell, "to_pydatetime"):
        return cell.to_pydatetime(warn=False)
    if isinstance(cell, np.generic):
        return cell.item()
    return str(cell) if isinstance(cell, list | dict | set | np.ndarray) else cell

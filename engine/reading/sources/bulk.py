"""The fast way through a large text file: pandas converts the columns of plain numbers."""

import io
import itertools
import re
import warnings
from typing import Any

import numpy as np

from ...core.messages import InputError
from ...core.parameters import AUTO
from ...core.progress import Progress
from ..read_options import DECIMALS
from .documents import Document
from .grid import check_size
from .raw_column import Piece, number_piece, piece

HEAD = 90  # the rows that show the form of the rest
_STEPWISE_BYTES, _CELLS_A_STEP = 64 << 20, 2_000_000
_BULK_GAPS = ("", "NA", "N/A", "NaN", "nan", "NULL", "null", "#N/A")
_BULK_NUMBER = {
    mark: re.compile(rf" *-?(0|[1-9]\d{{0,13}})([{mark}]\d+)?([eE][-+]?\d\d?)? *") for mark in ".,"
}
_THOUSANDS = re.compile(r" *-?[1-9]\d{0,2}[.,]\d{3} *")
_COMMA_NUMBER = re.compile(r" *-?[\d.]+,\d+ *")


def read_in_bulk(
    document: Document,
    sign: str,
    decimal: str,
    head: list[list[str]],
    height: int,
    progress: Progress,
) -> tuple[list[list[Piece]], str | None] | None:
    """The pieces of each column and the decimal mark, if any; None if the rows are ragged."""
    columns = list(itertools.zip_longest(*head, fillvalue=""))
    samples = [column[len(head) // 3 :] for column in columns]  # past any titles and headers
    names = list(DECIMALS) if decimal == AUTO else [decimal]
    tidy = {n: _tidy_columns(samples, DECIMALS[n], settled=decimal != AUTO) for n in names}
    name = max(tidy, key=lambda name: len(tidy[name]))
    mark, numeric = DECIMALS[name], tidy[name]
    if mark == sign:
        return None
    rest: list[list[Piece]] = [[] for _ in columns]
    while len(head) == HEAD:
        try:
            rest = _pieces(document, sign, mark, numeric, len(columns), height, progress)
        except InputError:
            raise
        except (ValueError, Warning):
            return None
        if not (codes := {i for i in numeric if _may_hold_codes(samples[i], rest[i])}):
            break
        numeric -= codes
    for i, (pieces, column) in enumerate(zip(rest, columns, strict=True)):
        pieces.insert(0, piece(_converted(column, mark) if i in numeric else column))
    marked = any(mark in cell for i in numeric for cell in samples[i])
    return rest, name if marked else None


def _converted(cells: tuple[str, ...], mark: str) -> list[str | float]:
    is_number = _BULK_NUMBER[mark].fullmatch
    return [float(cell.replace(mark, ".")) if is_number(cell) else cell for cell in cells]


def _tidy_columns(columns: list[tuple[str, ...]], mark: str, settled: bool) -> set[int]:
    """Those of plain numbers, where nothing suggests that the mark groups thousands."""
    texts = [[cell for cell in column if cell not in _BULK_GAPS] for column in columns]
    tidy = {i for i, t in enumerate(texts) if t and all(map(_BULK_NUMBER[mark].fullmatch, t))}
    if settled:
        return tidy
    marked = {i: [text for text in texts[i] if mark in text] for i in tidy}
    doubtful = {i for i in tidy if marked[i] and all(map(_THOUSANDS.fullmatch, marked[i]))}
    if not doubtful or any(marked[i] for i in tidy - doubtful):
        return tidy
    if mark == "." and not any(_COMMA_NUMBER.fullmatch(t) for column in texts for t in column):
        return tidy - {i for i in doubtful if len(marked[i]) < len(texts[i])}
    return tidy - doubtful


def _may_hold_codes(head: tuple[str, ...], pieces: list[Piece]) -> bool:
    """Whether conversion may have cost a column of whole numbers leading zeros or last digits."""
    texts = [cell for cell in head if cell not in _BULK_GAPS]
    if not all(map(str.isdigit, texts)):
        return False
    widths = set(map(len, texts))
    least = 10 ** (min(widths) - 1) if len(widths) == 1 and min(widths) > 2 else -np.inf
    return any(((numbers < least) | (numbers >= 1e15)).any() for numbers, _, _ in pieces)


def _pieces(
    document: Document,
    sign: str,
    mark: str,
    numeric: set[int],
    width: int,
    height: int,
    progress: Progress,
) -> list[list[Piece]]:
    import pandas as pd

    # In one step pandas uses several cores, but shows no progress and cannot be cancelled.
    stepwise = len(document.raw) > _STEPWISE_BYTES
    columns: list[list[Piece]] = [[] for _ in range(width)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)
        frames: Any = pd.read_csv(
            document.path or io.BytesIO(document.raw),
            sep=sign,
            decimal=mark,
            encoding=document.encoding.replace("ascii", "utf-8"),  # which it reads soonest
            compression=None,
            header=None,
            names=range(width),
            index_col=False,
            skiprows=HEAD,
            skip_blank_lines=False,
            skipinitialspace=sign != "\t" and f"{sign} ".encode() in document.raw[:50_000],
            dtype={column: object for column in range(width) if column not in numeric} or None,
            keep_default_na=False,
            na_values=dict.fromkeys(numeric, _BULK_GAPS),
            chunksize=max(_CELLS_A_STEP // width, 100) if stepwise else None,
        )
        done = HEAD
        for frame in frames if stepwise else [frames]:
            done += len(frame)
            check_size(done, width)
            for pieces, (_, series) in zip(columns, frame.items(), strict=True):
                pieces.append(_series_piece(series))
            progress.update(min(done / height, 1))
    return columns


def _series_piece(series: Any) -> Piece:
    if series.dtype.kind in "iu":
        return number_piece(series.to_numpy())  # joining the pieces makes floats of them
    numeric = series.dtype.kind == "f"
    numbers, at, others = (
        number_piece(series.to_numpy(float)) if numeric else piece(series.to_numpy(object))
    )
    infinite = np.isinf(numbers)
    return np.where(infinite, np.nan, numbers) if infinite.any() else numbers, at, others

"""Reading a large text file with pandas, which converts plain numbers 16 times as fast.

The file's first rows, its head, show which columns hold them, and with which decimal mark.
"""

import io
import re
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Ints, Objects
from ...core.frozen import Frozen
from ...core.messages import InputError
from ...core.parameters import AUTO
from ...core.progress import Progress
from ...table.cells import CellType, parse
from ..read_options import DECIMALS
from .encoded_text import EncodedText
from .grid import check_size
from .raw_column import Piece, objects, to_piece

SHORTEST_HEAD = 30  # rows; a head with fewer is the whole file
_STEPWISE_BYTES, _CELLS_A_STEP = 128 << 20, 2_000_000
_WIDE = 200  # columns, from which options for single ones cost pandas more than their cells do
_GAPS = ("", "NA", "N/A", "NaN", "nan", "NULL", "null", "#N/A")
_NUMBER = r" *-?(?:0|[1-9]\d{0,13})(?:[%s]\d+)?(?:[eE][-+]?\d\d?)? *"  # with its decimal mark
_THOUSANDS = re.compile(r" *-?[1-9]\d{0,2}[.,]\d{3} *")  # or three decimals
_COMMA_NUMBER = re.compile(r" *-?[\d.]+,\d+ *")


def read_in_bulk(
    text: EncodedText,
    sign: str,
    decimal: str,
    head: list[list[str]],
    height: int,
    progress: Progress,
) -> tuple[list[list[Piece]], dict[str, str]] | None:
    """The pieces of each column, and the decimal mark if one was found; None for ragged rows."""
    columns = list(zip_longest(*head, fillvalue=""))
    top = len(head) // 3  # past any titles and headers
    typed = [[cell for cell in column[top:] if cell not in _GAPS] for column in columns]
    samples = list(map(_uncensored, typed))
    names = list(DECIMALS) if decimal == AUTO else [decimal]
    by_name = {name: _numeric_columns(samples, DECIMALS[name], decimal != AUTO) for name in names}
    name = max(by_name, key=lambda name: len(by_name[name]))
    mark, numeric = DECIMALS[name], by_name[name]
    if mark == sign:
        return None
    censored = any(samples[i] != typed[i] for i in numeric)
    pieces: list[list[Piece]] = [[] for _ in columns]
    top = top if len(head) >= SHORTEST_HEAD else len(head)  # so few are sooner done without pandas
    body = _Body(text, sign, mark, top, len(columns), height)
    while top < len(head):
        try:
            pieces = body.read(numeric, censored, progress)
        except InputError:
            raise
        except (ValueError, Warning):
            return None
        if not (codes := {i for i in numeric if _may_hold_codes(samples[i], pieces[i])}):
            break
        numeric -= codes  # read again, with these as text
    is_number = re.compile(_NUMBER % mark).fullmatch
    for i, column in enumerate(columns):
        converted = (float(c.replace(mark, ".")) if is_number(c) else c for c in column[:top])
        pieces[i].insert(0, to_piece([*converted] if i in numeric else column[:top]))
    has_decimals = any(mark in cell for i in numeric for cell in samples[i])
    return pieces, {"decimal": name} if has_decimals else {}


def _uncensored(cells: list[str]) -> list[str]:
    """The cells with 0.5 for <0.5, and without the words for "not detected"."""
    if max(cells, default="")[:1] <= "9":
        return cells
    kept = (c for c in cells if c[-1].isdigit() or parse(c).type != CellType.UNDETECTED)
    return [cell.lstrip("<>≤≥") for cell in kept]


def _numeric_columns(samples: list[list[str]], mark: str, mark_is_given: bool) -> set[int]:
    """The columns of plain numbers, less those in which the mark may as well group thousands."""
    all_numbers = re.compile(rf"(?:{_NUMBER % mark}\0)++").fullmatch
    numeric = {i for i, cells in enumerate(samples) if all_numbers("\0".join([*cells, ""]))}
    marked = {i: [cell for cell in samples[i] if mark in cell] for i in numeric}
    doubtful = {i for i in numeric if marked[i] and all(map(_THOUSANDS.fullmatch, marked[i]))}
    if mark_is_given or not doubtful or any(marked[i] for i in numeric - doubtful):
        return numeric
    if mark == "." and not any(_COMMA_NUMBER.fullmatch(c) for cells in samples for c in cells):
        return numeric - {i for i in doubtful if len(marked[i]) < len(samples[i])}  # 1.234 and 987
    return numeric - doubtful


def _may_hold_codes(sample: list[str], pieces: list[Piece]) -> bool:
    """Whether conversion may have cost a column of whole numbers leading zeros or last digits."""
    if not all(map(str.isdigit, sample)):
        return False
    widths = set(map(len, sample))
    least = 10 ** (min(widths) - 1) if len(widths) == 1 and min(widths) > 2 else -np.inf
    return any(((piece.numbers < least) | (piece.numbers >= 1e15)).any() for piece in pieces)


class _Body(Frozen):
    """The rows of a text file from `top` on, which pandas reads."""

    text: EncodedText
    sign: str  # the separator
    mark: str  # the decimal mark
    top: int
    width: int
    height: int  # an estimate

    def read(self, numeric: set[int], censored: bool, progress: Progress) -> list[list[Piece]]:
        """The columns' pieces. If `censored`, a first pass finds the cells such as <0.5."""
        from pandas.errors import DtypeWarning, ParserWarning

        columns: list[list[Piece]] = [[] for _ in range(self.width)]
        texts = {column: object for column in range(self.width) if column not in numeric}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DtypeWarning)
            warnings.simplefilter("error", ParserWarning)
            as_bytes = self._frames(progress.part(0, 0.4), dtype="S16") if censored else ()
            found = [{i: _censored_cells(f[i].to_numpy()) for i in numeric} for f in as_bytes]
            gaps = {*_GAPS}.union(*(cells for step in found for _, cells in step.values()))
            read = partial(self._frames, progress.part(0.4 * censored, 1))
            if self.width < _WIDE:
                frames = read(dtype=texts, na_values=dict.fromkeys(numeric, gaps))
            else:  # as bytes, a name such as NA is no gap
                frames = read(converters=dict.fromkeys(texts, str.encode), na_values=gaps)
            for step, frame in enumerate(frames):
                for i, series in frame.items():
                    piece, restore = _piece(series.to_numpy()), censored and i in numeric
                    columns[i].append(_with_cells(piece, *found[step][i]) if restore else piece)
        return columns

    def _frames(self, progress: Progress, **options: Any) -> Iterator[Any]:
        import pandas as pd

        # In one step pandas uses several cores, but shows no progress and cannot be cancelled.
        raw, stepwise, done = self.text.raw, len(self.text.raw) > _STEPWISE_BYTES, 0
        frames = pd.read_csv(
            self.text.path or io.BytesIO(raw),
            sep=self.sign,
            decimal=self.mark,
            encoding=self.text.encoding.replace("ascii", "utf-8"),  # which it reads soonest
            compression=None,
            header=None,
            names=range(self.width),
            index_col=False,
            skiprows=self.top,
            skip_blank_lines=False,
            skipinitialspace=self.sign != "\t" and f"{self.sign} ".encode() in raw[:50_000],
            keep_default_na=False,
            low_memory=self.height > self.width,  # few long rows are sooner read in one piece
            chunksize=max(_CELLS_A_STEP // self.width, 100) if stepwise else None,
            **options,
        )
        for frame in frames if stepwise else [frames]:
            check_size(done := done + len(frame), self.width)
            progress.update(min(done / self.height, 1))
            yield frame


def _censored_cells(cells: np.ndarray) -> tuple[Ints, Objects]:
    """The rows and the texts of the cells such as <0.5 or ND, in a column of bytes."""
    at = np.flatnonzero(cells.astype("S1").view(np.uint8) > ord("9"))  # by their first byte
    spellings, which = np.unique(cells[at], return_inverse=True)
    texts = [spelling.decode(errors="replace") for spelling in spellings.tolist()]
    uncut = np.char.str_len(spellings) < cells.itemsize
    kept = (uncut & np.array([parse(text).mark > 0 for text in texts], bool))[which]
    return at[kept], objects(texts)[which[kept]]


def _with_cells(piece: Piece, at: Ints, cells: Objects) -> Piece:
    rows, firsts = np.unique(np.r_[piece.at, at], return_index=True)
    return Piece(piece.numbers, rows, np.r_[piece.others, cells][firsts])


def _piece(cells: np.ndarray) -> Piece:
    """A column as pandas gives it, with gaps for infinities."""
    if cells.dtype.kind in "iu":
        return Piece(cells)  # joining the pieces makes floats of them
    if type(cells[0]) is bytes:
        return to_piece([*map(bytes.decode, cells)])
    piece = Piece(cells) if cells.dtype.kind == "f" else to_piece(np.asarray(cells, object))
    inf = np.isinf(piece.numbers)
    return replace(piece, numbers=np.where(inf, np.nan, piece.numbers)) if inf.any() else piece

"""Writes sheets with xlsxturbo: fast and in little memory, but without charts or shading."""

import math
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxturbo

from ...core.progress import Cancelled, Progress
from ..atomic import no_working_room
from .parts import PLAIN, RULE_COLOR, Band, CellStyle, Worksheet

CELLS_AT_ONCE = 200_000
FEWEST_ROWS = 200  # at once, since each frame has a cost for each column
ROWS_SHARE = 0.7  # of the time; the rest goes into compressing
LEAST_CELL_BYTES = 20  # before it is compressed
LARGEST_FONT = 12  # that fits a row, whose height cannot be set
UPDATE_SECONDS = 0.05
STDERR = 2

# Some rows of a band: the first one's place in it, the columns' names, their source, and options.
_Piece = tuple[int, pd.Index, Callable[[], np.ndarray], dict[str, Any]]


class _LazyFrame(pd.DataFrame):
    """Column names, with rows that are fetched when xlsxturbo comes to them.

    It takes nothing but frames. A whole sheet as a real one would need 40 bytes a cell and hold the
    interpreter's lock to the end, and a filter spans only the frame that has the header.
    """

    _metadata = ["fetch"]  # noqa: RUF012 (pandas' own convention)
    fetch: Callable[[], np.ndarray]

    @property
    def values(self) -> np.ndarray:
        return self.fetch()


class _Gauge:
    """How far the writing is. Compressing gives no sign of life, so its share goes by the clock."""

    def __init__(self, cells: int) -> None:
        self.stopped, self._total = False, cells
        self._done, self._began, self._latest = 0, time.monotonic(), time.monotonic()

    def add(self, cells: int) -> None:
        if self.stopped:
            raise Cancelled
        self._done, self._latest = self._done + cells, time.monotonic()

    @property
    def share(self) -> float:
        if self._done < self._total:
            return ROWS_SHARE * self._done / self._total
        usual = (self._latest - self._began) * (1 - ROWS_SHARE) + 0.01
        return 1 - (1 - ROWS_SHARE) * math.exp((self._latest - time.monotonic()) / usual)


def write_streamed(sheets: Sequence[Worksheet], path: Path, progress: Progress) -> None:
    total = sum(sheet.cells for sheet in sheets)
    if shutil.disk_usage(tempfile.gettempdir()).free < LEAST_CELL_BYTES * total:
        raise no_working_room()
    gauge = _Gauge(total)
    frames = [frame for sheet in sheets for frame in _frames(sheet, gauge)]
    with _native_errors_muted(), ThreadPoolExecutor(1) as pool:
        job = pool.submit(_write, frames, path)
        try:
            while not wait([job], UPDATE_SECONDS).done:
                progress.update(gauge.share)
        finally:
            gauge.stopped = True
    job.result()


@contextmanager
def _native_errors_muted() -> Iterator[None]:
    """Rust prints a panic before Python can explain it. What Python prints still shows."""
    with ExitStack() as undo:
        with suppress(OSError):  # there is no console
            console = os.dup(STDERR)
            stream = undo.enter_context(os.fdopen(console, "w", 1, errors="backslashreplace"))
            if sys.stderr is sys.__stderr__:
                undo.enter_context(redirect_stderr(stream))
            undo.callback(os.dup2, console, STDERR)
            os.dup2(undo.enter_context(Path(os.devnull).open("wb")).fileno(), STDERR)
        yield


def _write(frames: list[Any], path: Path) -> None:
    try:
        xlsxturbo.dfs_to_xlsx(frames, path, constant_memory=True, compression_level=1)
    except BaseException as error:
        # A failure to write its working files is a Rust panic, whose class cannot be imported.
        if type(error).__name__ == "PanicException" and "Os {" in str(error):
            raise no_working_room() from None
        raise


def _frames(sheet: Worksheet, gauge: _Gauge) -> Iterator[tuple[_LazyFrame, str, dict[str, Any]]]:
    once: dict[str, Any] = {"column_widths": dict(enumerate(sheet.widths))}
    for first, band in sheet.placed_bands():
        pieces = _header(sheet, band, gauge) if sheet.is_table and not first else _body(band, gauge)
        for start, names, fetch, options in pieces:
            frame = _LazyFrame(columns=names)
            frame.fetch = fetch
            yield frame, sheet.name, {**options, **once, "startrow": first + start}
            once = {}


def _header(sheet: Worksheet, band: Band, gauge: _Gauge) -> Iterator[_Piece]:
    def fetch() -> np.ndarray:
        gauge.add(len(band.columns))
        return np.empty((sheet.rows - 1, 0), object)  # rows without cells, for the filter to span

    options = {
        "header_format": _format(band.looks[0]),
        "autofilter": True,
        "freeze_panes": (1, sheet.frozen_columns),
    }
    yield 0, pd.Index([column[0] or "" for column in band.columns]), fetch, options


def _body(band: Band, gauge: _Gauge) -> Iterator[_Piece]:
    def fetch(rows: slice) -> np.ndarray:
        cells = np.stack([column[rows] for column in band.columns], 1, dtype=object)
        gauge.add(cells.size)
        return cells

    names = pd.Index([str(index) for index in range(len(band.columns))])
    looks = zip(names, band.looks, strict=True)
    formats = {name: _format(look) for name, look in looks if look != PLAIN}
    options = {"header": False, "column_formats": formats}
    step = max(CELLS_AT_ONCE // len(names), FEWEST_ROWS)
    for start in range(0, len(band), step):
        yield start, names, partial(fetch, slice(start, start + step)), options


def _format(look: CellStyle) -> dict[str, Any]:
    options = {
        "num_format": look.number_format != PLAIN.number_format and look.number_format,
        "align_horizontal": look.align,
        "align_vertical": look.vertical,
        "bold": look.bold,
        "font_size": min(look.size, LARGEST_FONT),
        "font_color": look.color,
        "bg_color": look.fill,
        "border_bottom": look.ruled,
        "border_color": look.ruled and RULE_COLOR,
    }
    return {key: value for key, value in options.items() if value}

"""Writes sheets with xlsxturbo: fast and in little memory, but without charts or shading."""

import math
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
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


class _Piece(pd.DataFrame):
    """xlsxturbo asks for each frame's values as it comes to them, which tells how far it is."""

    _metadata = ["announce"]  # noqa: RUF012 (pandas' own convention)
    announce: Callable[[], None]

    @property
    def values(self) -> np.ndarray:
        self.announce()
        return super().values


class _Gauge:
    """How far the writing is. Compressing gives no sign of life, so its share goes by the clock."""

    def __init__(self) -> None:
        self.stopped = False
        self._rows, self._began, self._latest = 0.0, time.monotonic(), time.monotonic()

    def reach(self, share: float) -> None:
        if self.stopped:
            raise Cancelled
        self._rows, self._latest = share, time.monotonic()

    @property
    def share(self) -> float:
        if self._rows < 1:
            return ROWS_SHARE * self._rows
        usual = (self._latest - self._began) * (1 - ROWS_SHARE) + 0.01
        return 1 - (1 - ROWS_SHARE) * math.exp((self._latest - time.monotonic()) / usual)


def write_streamed(sheets: Sequence[Worksheet], path: Path, progress: Progress) -> None:
    frames, gauge = [], _Gauge()
    done, total = 0, sum(sheet.cells for sheet in sheets)
    if shutil.disk_usage(tempfile.gettempdir()).free < LEAST_CELL_BYTES * total:
        raise no_working_room()
    for sheet in sheets:
        for frame, options in _frames(sheet):
            progress.check()
            done += max(len(frame), 1) * len(frame.columns)
            frame.announce = partial(gauge.reach, done / total)
            frames.append((frame, sheet.name, options))
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(_write, frames, path)
        try:
            while not wait([job], UPDATE_SECONDS).done:
                progress.update(gauge.share)
        finally:
            gauge.stopped = True
    job.result()


def _write(frames: list[Any], path: Path) -> None:
    try:
        xlsxturbo.dfs_to_xlsx(frames, path, constant_memory=True, compression_level=1)
    except BaseException as error:
        # A failure to write its working files is a Rust panic, whose class cannot be imported.
        if type(error).__name__ == "PanicException" and "Os {" in str(error):
            raise no_working_room() from None
        raise


def _frames(sheet: Worksheet) -> Iterator[tuple[_Piece, Any]]:
    once: dict[str, Any] = {"column_widths": dict(enumerate(sheet.widths))}
    for first, band in sheet.placed_bands():
        pieces = _header(sheet, band) if sheet.is_table and not first else _body(band)
        for frame, options in pieces:
            yield frame, {**options, **once, "startrow": first}
            first, once = first + len(frame), {}


def _header(sheet: Worksheet, band: Band) -> Iterator[tuple[_Piece, dict[str, Any]]]:
    """Only a frame's own header can have filters. Excel extends them to the rows below."""
    options = {
        "header_format": _format(band.looks[0]),
        "autofilter": True,
        "freeze_panes": (1, sheet.frozen_columns),
    }
    yield _Piece(columns=[column[0] or "" for column in band.columns]), options


def _body(band: Band) -> Iterator[tuple[_Piece, dict[str, Any]]]:
    names = [str(index) for index in range(len(band.columns))]
    looks = zip(names, band.looks, strict=True)
    formats = {name: _format(look) for name, look in looks if look != PLAIN}
    options = {"header": False, "column_formats": formats}
    if len(band) <= FEWEST_ROWS:
        yield _Piece(np.column_stack(band.columns), columns=names, dtype=object), options
        return
    columns = (pd.Series(column, dtype=column.dtype, copy=False) for column in band.columns)
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)
    step = max(CELLS_AT_ONCE // len(names), FEWEST_ROWS)
    for start in range(0, len(frame), step):
        yield _Piece(frame.iloc[start : start + step]), options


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

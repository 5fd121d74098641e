"""Values as a worksheet can hold them, and how much room they need."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...core.arrays import Floats, Objects
from ...table.table import cell_text

LONGEST_TEXT = 32_767  # in UTF-16 units
LARGEST_EXACT = 10**15  # Excel keeps 15 digits
SAMPLE_ROWS = 2500  # that decide the width of a column
DATE, DATE_AND_TIME = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"

_FIRST_DAY = dt.date(1900, 3, 1).toordinal()  # Excel's calendar is wrong before it
_NO_CHARACTER = re.compile("[\ud800-\udfff\ufffe\uffff]")
_WORD = re.compile(r"[^\s\u2e80-\uffef]+ *|.")


def storable(cell: Any) -> Any:
    """Convert to None, a number, a bool, a date or a text. What Excel would spoil becomes text."""
    if type(cell) is str and cell.isascii() and len(cell) <= LONGEST_TEXT:
        return cell or None
    if cell is None or isinstance(cell, bool):
        return cell
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None if math.isnan(cell) else str(cell)
    if isinstance(cell, int) and abs(cell) < LARGEST_EXACT:
        return cell
    if isinstance(cell, np.generic):
        return storable(cell.item())
    zoned = getattr(cell, "tzinfo", None)
    if isinstance(cell, dt.date) and cell.toordinal() >= _FIRST_DAY and not zoned:
        return cell
    text = _NO_CHARACTER.sub("\ufffd", cell_text(cell))
    if len(text) > LONGEST_TEXT // 2 and len(units := text.encode("utf-16")) > 2 * LONGEST_TEXT + 2:
        text = units[: 2 * LONGEST_TEXT].decode("utf-16", "ignore") + "…"
    return text or None


def storables(cells: Iterable[Any]) -> Objects:
    return np.fromiter(map(storable, cells), object)


def listed_column(cells: Sequence[Any]) -> np.ndarray:
    """A listing's cells as a column: floats if they are many numbers, which are written sooner."""
    if len(cells) > 20 and set(map(type, cells)) <= {float, int, type(None)}:
        numbers = np.array(cells, float)
        if not (np.abs(numbers) >= LARGEST_EXACT).any():
            return numbers
    return storables(cells)


def storable_column(cells: np.ndarray) -> tuple[np.ndarray, str]:
    """Convert one of the user's columns, and find the number format that shows it as it was."""
    if cells.dtype != object:
        return storables(cells.tolist()) if np.isinf(cells).any() else cells, _as_typed(cells)
    kinds = set(map(type, cells)) - {type(None)}
    if kinds & {dt.time, dt.timedelta} and kinds <= {dt.time, dt.timedelta, str}:
        return storables(map(_in_days, cells)), "[h]:mm:ss" if dt.timedelta in kinds else "hh:mm:ss"
    stored = storables(cells)
    if not kinds & {dt.date, dt.datetime}:
        numbers = (cell for cell in stored if type(cell) in (int, float))
        return stored, _as_typed(np.fromiter(numbers, float))
    if kinds & {int, float}:  # each date gets a format of its own
        return stored, "General"
    timed = any(isinstance(cell, dt.datetime) and cell.time() != dt.time() for cell in stored)
    return stored, DATE_AND_TIME if timed else DATE


def _in_days(cell: Any) -> Any:
    if isinstance(cell, dt.time):
        cell = dt.datetime.combine(dt.date.min, cell, None) - dt.datetime.min
    if isinstance(cell, dt.timedelta) and cell >= dt.timedelta():
        return cell / dt.timedelta(1)
    return cell


def _as_typed(values: Floats) -> str:
    """A number format with the same decimals throughout, if a few are enough."""
    largest = np.fmax.reduce(np.abs(values), initial=0)
    long = largest >= 1e10  # General would show 1.23E+12
    if largest >= LARGEST_EXACT:
        return "General"
    for decimals in range(4):
        tried = (values[:100], values)  # the first few are enough to rule out most
        if all(np.array_equal(part.round(decimals), part, equal_nan=True) for part in tried):
            return fixed(decimals) if decimals or long else "General"
    return "General"


def fixed(decimals: int) -> str:
    return "0." + "0" * decimals if decimals else "0"


def likely_widest(cells: np.ndarray) -> list[Any]:
    """The least and the greatest number, and the longest cells of a sample."""
    if cells.dtype != object:
        return [float(np.fmin.reduce(cells)), float(np.fmax.reduce(cells)), *cells[:20].tolist()]
    sample = dict.fromkeys([*cells[:: len(cells) // SAMPLE_ROWS + 1], cells[-1]])
    numbers = np.array([cell for cell in sample if type(cell) in (int, float)], float)
    others = sorted((c for c in sample if type(c) not in (int, float)), key=lambda c: len(str(c)))
    return others[-50:] + (likely_widest(numbers) if len(numbers) else [])


@lru_cache(2000)
def text_width(text: str) -> float:
    """A text's rough width, in widths of a digit."""
    return sum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    if character in " .,:;'!|ijlIrtf()-":
        return 0.56
    if unicodedata.east_asian_width(character) in "WF" or character in "“”—…":
        return 2.1
    return 1.55 if character in "mwMW%@" else 1.2 if character.isupper() else 1.02


def cell_width(cell: Any, number_format: str) -> float:
    if isinstance(cell, str):
        return max(map(text_width, cell[:500].split("\n")))
    if isinstance(cell, dt.date):
        return len(DATE if number_format == DATE else DATE_AND_TIME)
    if cell is None or cell != cell:
        return 0
    if number_format == "General":
        return min(len(cell_text(cell)), 11)
    number_format = number_format.rpartition(";")[2]
    digits = len(f"{cell:,.0f}" if "," in number_format else f"{cell:.0f}")
    if "E" in number_format or ":" in number_format:
        return len(number_format) + 1
    return digits + len(number_format.lstrip("#,")) - 1 + 2 * ("%" in number_format)


def wrapped(text: str, width: float) -> list[str]:
    """Break a text into the lines that it takes up. Chinese may break anywhere."""
    lines = []
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for word in _WORD.findall(paragraph):
            for piece in word if text_width(word.rstrip()) > width else (word,):
                if line and used + text_width(piece.rstrip()) > width:
                    lines.append(line)
                    line, used = "", 0.0
                line, used = line + piece, used + text_width(piece)
        lines.append(line)
    return lines

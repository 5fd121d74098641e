"""Numbers as people read them, and text that a spreadsheet cannot take for a formula."""

import math
import re
from collections.abc import Iterable
from typing import Literal

Cell = str | int | float | None
Format = Literal[
    "text",
    "integer",
    "number",  # a value of any magnitude, in its column's unit
    "measure",  # the same, in its row's unit
    "typical",  # a measure with no more digits than it takes to compare it with its row
    "year",
    "index",  # near the range from 0 to 1
    "score",  # a weight or a composite score, which theses print to four decimals
    "percent",  # a share of 1
    "statistic",  # of a test
    "p",
    "estimate",  # numbers that are already written out, such as "5.0 ± 0.4"
]

DIGITS = 4  # significant ones
MOST_DECIMALS = 9
LARGEST_WRITTEN_OUT = 1e12
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# All that starts like a formula, but for signed numbers and the dashes that stand for gaps.
_FORMULA = re.compile(r"(?![-+]+$|[-+]?[\d.,]+([eE][-+]?\d+)?%?$)[=+\-@\t\r]")


def format_number(value: Cell, hint: Format = "number", decimals: int | None = None) -> str:
    """Format a cell with four significant digits, and all of those before the decimal point.

    `decimals` fixes the number of decimals, for a cell that must match its neighbors.
    """
    if value is None or isinstance(value, str):
        return value or ""
    if not math.isfinite(value):
        return ""
    value = nudged_from_zero(value)
    if hint == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if hint in ("score", "year"):
        return f"{value:z.{DIGITS * (hint == 'score')}f}"
    if hint == "percent":
        return f"{value:z.1%}"
    if hint == "index" and abs(value) < 10:
        return f"{value:z.3f}"
    if abs(value) >= LARGEST_WRITTEN_OUT and hint != "integer":
        return f"{value:.{DIGITS}g}"
    if hint == "statistic":
        return f"{value:z,.2f}"
    if decimals is not None:
        return f"{value:z,.{decimals}f}"
    if hint == "integer" or abs(value) >= 10 ** (DIGITS - 1):
        return f"{value:z,.0f}"
    if 10 ** (DIGITS - 1 - MOST_DECIMALS) <= abs(value) < 1e-4:
        return f"{value:.{_decimals(value, DIGITS)}f}".rstrip("0")
    return f"{value:z.{DIGITS}g}"


def nudged_from_zero(value: float) -> float:
    """Move a value by a rounding error, so that 0.3315 shows as 33.2% as in Excel, not 33.1%."""
    return value * (1 + 2**-50) if abs(value) < LARGEST_WRITTEN_OUT else value


def typeset(numbers: str) -> str:
    """Give formatted numbers true minus signs, and write 1e-5 as 1×10⁻⁵."""

    def power(found: re.Match[str]) -> str:
        return "×10" + str(int(found[1])).translate(_RAISED)

    return re.sub(r"(?<=\d)e([-+]\d+)", power, numbers).replace("-", "−")


def shared_decimals(cells: Iterable[Cell], digits: int = DIGITS) -> int | None:
    """The decimals that show `digits` digits of the median number, and two of the smallest.

    None if the numbers are too small or too unlike to be written out alike.
    """
    sizes = sorted(abs(c) for c in cells if isinstance(c, int | float) and c and math.isfinite(c))
    if not (sizes := [size for size in sizes if size > 1e-12 * sizes[-1]]):  # not rounding errors
        return None
    usual = _decimals(sizes[(len(sizes) - 1) // 2], digits)
    decimals = max(usual, _decimals(sizes[0], 2))
    if decimals > min(usual + 3, MOST_DECIMALS):
        return None
    while decimals and all(math.isclose(round(s, decimals - 1), s) for s in sizes):
        decimals -= 1
    return decimals


def typical_decimals(cells: Iterable[Cell]) -> int | None:
    """The shared decimals for three digits, two if most numbers are below 1, or more if alike."""
    numbers = [c for c in cells if isinstance(c, int | float) and math.isfinite(c)]
    low, high = min(numbers, default=0), max(numbers, default=0)
    digits = 3 if 2 * sum(abs(number) >= 1 for number in numbers) > len(numbers) else 2
    if low * high > 0 and not math.isclose(low, high):
        digits = max(digits, math.ceil(1.5 + math.log10(abs(high) / (high - low))))
    return shared_decimals(numbers, digits)


def _decimals(value: float, digits: int) -> int:
    return max(digits - 1 - math.floor(math.log10(abs(value))), 0)


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)

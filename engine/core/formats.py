"""Numbers as people read them, and text that a spreadsheet cannot take for a formula."""

import math
import re
from typing import Literal

Cell = str | int | float | None
# "number" is a value of any magnitude, in its column's unit, and "measure" one in its row's unit.
# "index" lies near 0 to 1, "percent" is a share of 1, and "p" is a test's p-value.
Format = Literal["text", "integer", "number", "measure", "index", "percent", "p"]

DIGITS = 4
# All that starts like a formula, but for signed numbers and the dashes that stand for gaps.
_FORMULA = re.compile(r"(?![-+]+$|[-+]?[\d.,]+([eE][-+]?\d+)?%?$)[=+\-@\t\r]")


def format_number(value: Cell, hint: Format = "number") -> str:
    """A cell as people read it: four digits that matter, and all before the decimal point."""
    if value is None or isinstance(value, str):
        return value or ""
    if not math.isfinite(value):
        return ""
    if hint == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if hint == "percent":
        return f"{value:z.1%}"
    if hint == "index" and abs(value) < 10:
        return f"{value:z.3f}"
    if hint == "integer" or 10 ** (DIGITS - 1) <= abs(value) < 1e12:
        return f"{value:z,.0f}"
    return f"{value:z.{DIGITS}g}"


def inert(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)

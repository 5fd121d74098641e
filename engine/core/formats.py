"""Numbers as people read them."""

import math
from typing import Literal

Cell = str | int | float | None
# "number" is a value of any magnitude; "index" lies near 0 to 1; "percent" is a share of 1.
Format = Literal["text", "integer", "number", "index", "percent"]

DIGITS = 4


def format_number(value: Cell, hint: Format = "number") -> str:
    """A cell as people read it: four digits that matter, and all before the decimal point."""
    if value is None or isinstance(value, str):
        return value or ""
    if not math.isfinite(value):
        return ""
    if hint == "percent":
        return f"{value:z.1%}"
    if hint == "index" and abs(value) < 10:
        return f"{value:z.3f}"
    if hint == "integer" or 10 ** (DIGITS - 1) <= abs(value) < 1e12:
        return f"{value:z,.0f}"
    return f"{value:z.{DIGITS}g}"

"""Numbers as the shortest text that reads back exactly, or as nothing unless they are finite.

orjson spells an array twenty times sooner than `repr` does.
"""

import numpy as np
import orjson

from ..core.arrays import Floats


def digits(column: Floats) -> list[bytes]:
    """A text for each number."""
    return _listed(column)[1:-1].split(b",")


def digit_rows(table: Floats) -> list[bytes]:
    """A text for each row, with commas between its numbers."""
    return [row[:-1] for row in _listed(table)[2:].split(b"[")]


def _listed(numbers: Floats) -> bytes:
    """With [ before each row, and a comma after each number."""
    numbers = np.ascontiguousarray(numbers, float)
    text = orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"]", b"") + b","
    if (numbers == np.trunc(numbers)).any():
        text = text.replace(b".0,", b",")
    return text if np.isfinite(numbers).all() else text.replace(b"null", b"")

"""Numbers as the shortest text that reads back exactly, or as nothing unless they are finite.

msgspec spells an array many times sooner than `repr` does.
"""

import msgspec
import numpy as np

from ..core.arrays import Floats


def digits(column: Floats) -> list[bytes]:
    """A text for each number."""
    return _as_json(column)[1:-1].split(b",")


def digit_rows(table: Floats) -> list[bytes]:
    """A text for each row, with commas between its numbers."""
    return _as_json(table)[2:-2].split(b"],[")


def _as_json(numbers: Floats) -> bytes:
    text = msgspec.json.encode((numbers + 0.0).tolist())  # the sum has no −0
    if (numbers == np.trunc(numbers)).any():
        text = text.replace(b".0,", b",").replace(b".0]", b"]")
    return text if np.isfinite(numbers).all() else text.replace(b"null", b"")

"""Numbers as text for a file, a whole column at a time."""

import numpy as np
import orjson

from ..core.arrays import Floats


def digits(numbers: Floats) -> list[bytes]:
    """The shortest text that reads back as each number exactly. Empty unless it is finite.

    orjson finds these twenty times sooner than `repr`.
    """
    numbers = np.ascontiguousarray(numbers, float)
    text = orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1] + b","
    if (numbers == np.trunc(numbers)).any():
        text = text.replace(b".0,", b",")
    if not np.isfinite(numbers).all():
        text = text.replace(b"null", b"")
    return text[:-1].split(b",")

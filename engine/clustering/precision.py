"""Single precision: its name, and when it is safe. It doubles the speed of work on arrays."""

import numpy as np
from numpy.typing import DTypeLike

# Always safe for values of about 1 that need few digits: indicators, probabilities, scaled rows.
SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)
SINGLE_NOISE = 3e-7  # the relative rounding error of a long sum
SAFE_FROM, SAFE_TO = 1e-9, 1e12  # products of such magnitudes neither underflow nor overflow


def distance_dtype(typical: float, largest: float, checked: bool = False) -> DTypeLike:
    """The dtype in which a matrix product gives squared distances of a `typical` size.

    Its error grows with the rows' `largest` squared length. Ten times as much error is allowed if
    the outcome will be `checked` in double precision.
    """
    is_safe = SAFE_FROM < typical < SAFE_TO and largest < (1e5 if checked else 1e4) * typical
    return SINGLE if is_safe else DOUBLE


def lowest_exponent(values: np.ndarray) -> float:
    """The exponent below which exp() of these values would near the slow, subnormal numbers."""
    return -40.0 if values.dtype == SINGLE else -500.0

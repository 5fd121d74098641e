"""Single precision: its name, and when it is safe. It doubles the speed of work on arrays."""

import numpy as np

from ..core.arrays import Floats

# Always safe for values of about 1 that need few digits: indicators, probabilities, scaled rows.
SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)
SINGLE_NOISE = 3e-7  # the relative rounding error of a long sum
SAFE_FROM, SAFE_TO = 1e-9, 1e12  # products of such magnitudes neither underflow nor overflow
PAYS_FROM_ROWS = 1024


def loop_dtype(rows: int, weights: Floats | None) -> np.dtype:
    """The dtype worth trying for iterations over so many rows, which may have weights."""
    weights_fit = weights is None or SAFE_FROM < weights.max() < 1 / SAFE_FROM
    return SINGLE if rows >= PAYS_FROM_ROWS and weights_fit else DOUBLE


def distance_dtype(typical: float, largest: float, checked: bool = False) -> np.dtype:
    """The dtype in which a matrix product gives squared distances of a `typical` size.

    Its error grows with the rows' `largest` squared length. Ten times as much error is allowed if
    the outcome will be `checked` in double precision.
    """
    is_safe = SAFE_FROM < typical < SAFE_TO and largest < (1e5 if checked else 1e4) * typical
    return SINGLE if is_safe else DOUBLE


def lowest_exponent(values: Floats) -> float:
    """The exponent below which exp() of these values would near the slow, subnormal numbers."""
    return -40.0 if values.dtype == SINGLE else -500.0

"""The kinds of array that the engine passes around, and seeded samples of them."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Objects = NDArray[np.object_]


def sample_indices(count: int, size: int, seed: int) -> Ints:
    """A sorted random sample of at most `size` indices below `count`."""
    return np.arange(count) if count <= size else _cached_sample(count, size, seed).copy()


@lru_cache(16)
def _cached_sample(count: int, size: int, seed: int) -> Ints:
    return np.sort(np.random.default_rng(seed).choice(count, size, replace=False, shuffle=False))

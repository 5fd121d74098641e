"""Random numbers that belong to a row, by its values and not by its place in the table.

Samples and resamples that are drawn with them are the same in any order of the rows, and stay the
same but for one row when that row is added or deleted.
"""

import zlib

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Ints
from ..core.frozen import cached_on_argument
from ..preparation.prepared import Prepared
from ..table.table import Column

Keys = NDArray[np.uint64]

KEY_COLUMNS = 3  # a row keeps its key when a cell in a later column changes
TIE_BITS = np.uint64(24)


@cached_on_argument
def row_keys(prepared: Prepared) -> Keys:
    """A hash for each used row. Equal rows get different ones."""
    total = leading = np.zeros(len(prepared.rows), np.uint64)
    for place, name in enumerate(prepared.pipeline.columns):
        total = _mixed(total + _bits(prepared.table.column(name), prepared.rows))
        if place < KEY_COLUMNS:
            leading = total >> TIE_BITS
    order = np.argsort((leading << TIE_BITS) | (total >> (64 - TIE_BITS)))
    ordered = leading[order]
    repeats = (np.arange(len(order)) - ordered.searchsorted(ordered)).astype(np.uint64)
    keys = np.empty_like(total)
    keys[order] = _mixed(_mixed(ordered) + repeats)
    return keys


def uniforms(keys: Keys, count: int) -> Floats:
    """Rows × `count` independent numbers between 0 and 1."""
    streams = _mixed(keys[:, None] + _mixed(np.arange(count, dtype=np.uint64)))
    return ((streams >> np.uint64(12)) + 0.5) / 2.0**52


def normals(keys: Keys, count: int) -> Floats:
    """Rows × `count` independent standard normal numbers, by Box and Muller's method."""
    radii, angles = uniforms(keys, 2 * count).reshape(len(keys), count, 2).transpose(2, 0, 1)
    return np.sqrt(-2 * np.log(radii)) * np.cos(2 * np.pi * angles)


def _bits(column: Column, rows: Ints) -> Keys:
    """A column's cells as integers that are equal where the cells are."""
    if column.is_category:
        names, codes = column.categories
        return np.array([*(zlib.crc32(name.encode()) for name in names), 0], np.uint64)[codes[rows]]
    values = column.values[rows]
    return np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)


def _mixed(values: Keys) -> Keys:
    """The SplitMix64 hash."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))

"""Tables on which round clusters on z-scores go wrong. Wild cells are returned with them."""

from collections.abc import Callable

import numpy as np

from engine.core.arrays import Floats, Ints

from .groups import Case, Random, stacked

Spoiled = tuple[Floats, Ints, list[tuple[int, int]]]  # rows, groups, and wild (row, column)


def around(rng: Random, centers: list[list[float]], sizes: list[int]) -> Case:
    clouds = zip(centers, sizes, strict=True)
    return stacked([rng.normal(center, 1, (size, len(center))) for center, size in clouds])


def two_groups(rng: Random) -> Case:
    return around(rng, [[10, 10, 10], [16, 16, 15.3]], [100, 100])


def three_groups(rng: Random) -> Case:
    return around(rng, [[10, 20, 30, 12], [18, 12, 24, 20], [26, 26, 16, 14]], [50, 50, 50])


def spoiled(
    make: Callable[[Random], Case], count: int, slip: Callable[[float], float], columns: int
) -> Callable[[Random], Spoiled]:
    def draw(rng: Random) -> Spoiled:
        x, groups = make(rng)
        rows = rng.choice(len(x), count, replace=False).tolist()
        cells = [(row, int(rng.integers(columns))) for row in rows]
        for cell in cells:
            x[cell] = slip(x[cell])
        return x, groups, cells

    return draw


def log_normal(rng: Random) -> Case:
    x, groups = around(rng, [[0, 0, 0, 0], [4, 4, 0, 3], [0, 4, 5, 6]], [70, 70, 70])
    return np.exp(0.7 * x), groups


def with_a_coin(rng: Random) -> Case:
    x, groups = around(
        rng, [[0] * 3, [5] * 3] if rng.random() < 0.5 else [[0, 0], [8, 0]], [100] * 2
    )
    return np.c_[x, rng.integers(0, 2, len(x))], groups


def repeated(rng: Random) -> Case:
    x, groups = around(rng, [[0, 0, 0], [8, 0, 3], [0, 8, 6]], [20, 20, 20])
    return np.repeat(x, 5, axis=0), np.repeat(groups, 5)


WITH_WILD_CELLS = {
    "5 cells multiplied by 1,000": spoiled(two_groups, 5, lambda value: 1000 * value, 3),
    "3 cells multiplied by 1,000": spoiled(two_groups, 3, lambda value: 1000 * value, 3),
    "8 cells of 999": spoiled(two_groups, 8, lambda _: 999, 3),
    "6 slips of the decimal point in a column": spoiled(three_groups, 6, lambda v: 10 * v, 1),
    "10 zeros that mean “not measured”": spoiled(three_groups, 10, lambda _: 0, 1),
}
MISLEADING: dict[str, Callable[[Random], Case]] = {
    "Groups of 300 and 30": lambda rng: around(rng, [[0, 0, 0], [8, 0, 0]], [300, 30]),
    "Groups of 1,000, 30 and 10": lambda rng: around(rng, [[0, 0], [8, 0], [0, 8]], [1000, 30, 10]),
    "The same among 5 columns": lambda rng: around(
        rng, (8 * np.eye(3, 5, -1)).tolist(), [1000, 30, 10]
    ),
    "Log-normal groups": log_normal,
    "Two groups, and a column of random 0 and 1": with_a_coin,
    "60 rows, each five times": repeated,
}

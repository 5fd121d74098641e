"""The grades of generated clouds, which should get none, and of groups, which should be clear.

python -m benchmarks.grading [METHOD [FIRST_SEED]]
"""

import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

import engine
from engine.core.arrays import Floats

from .common import print_table

SEEDS = 20
GRADES = ("clear", "fair", "weak", "none")


def correlated(rng: Generator, rows: int, width: int, share: float = 0.6) -> Floats:
    common, own = rng.normal(size=(rows, 1)), rng.normal(size=(rows, width))
    return np.sqrt(share) * common + np.sqrt(1 - share) * own


def censored(x: Floats) -> Floats:
    """With half the limit for what lies under 9.5."""
    return np.where(x < 9.5, 4.75, x)


def groups(rng: Generator, sizes: list[int], width: int, apart: float) -> Floats:
    """No two centers are closer than `apart` standard deviations."""
    centers, reach = list[Floats](), 0.7 * apart / np.sqrt(width)
    while len(centers) < len(sizes):
        center, reach = rng.uniform(-reach, reach, width), reach * 1.005
        if all(np.linalg.norm(center - other) > apart for other in centers):
            centers.append(center)
    return np.repeat(centers, sizes, axis=0) + rng.normal(size=(sum(sizes), width))


# The table, and the number of clusters that is typed.
KINDS: dict[str, tuple[Callable[[Generator], Floats], int]] = {
    "Gaussian cloud, 200 × 3": (lambda rng: rng.normal(size=(200, 3)), 3),
    "Gaussian cloud, 25 × 6": (lambda rng: rng.normal(size=(25, 6)), 2),
    "Gaussian cloud, 60 × 200": (lambda rng: rng.normal(size=(60, 200)), 3),
    "Uniform cloud, 500 × 2": (lambda rng: rng.random((500, 2)), 4),
    "Uniform cloud, 3,000 × 12": (lambda rng: rng.random((3000, 12)), 6),
    "Gradient": (lambda rng: rng.uniform(0, 10, (200, 1)) + 0.3 * rng.normal(size=(200, 3)), 2),
    "Censored cloud": (lambda rng: censored(rng.normal(10, 2, (200, 3))), 3),
    "Censored, correlated cloud": (lambda rng: censored(10 + 2 * correlated(rng, 200, 4)), 2),
    "Log-normal cloud": (lambda rng: np.exp(correlated(rng, 200, 4)), 2),
    "Ratings with one factor": (
        lambda rng: np.clip(np.rint(3 + 1.2 * correlated(rng, 300, 6)), 1, 5),
        2,
    ),
    "Cloud, every row five times": (lambda rng: np.repeat(rng.normal(size=(60, 3)), 5, 0), 3),
    "3 groups of 60, 8 SD apart": (lambda rng: groups(rng, [60] * 3, 4, 8), 3),
    "3 groups of 6, 10 SD apart": (lambda rng: groups(rng, [6] * 3, 4, 10), 3),
    "2 groups of 6, 10 SD apart": (lambda rng: groups(rng, [6] * 2, 3, 10), 2),
    "3 groups of 20 in 300 columns": (lambda rng: groups(rng, [20] * 3, 300, 25), 3),
    "40 groups of 20, 8 SD apart": (lambda rng: groups(rng, [20] * 40, 3, 8), 40),
    "Groups of 300 and 8, 20 SD apart": (lambda rng: groups(rng, [300, 8], 4, 20), 2),
    "3 groups of 60, 4 SD apart": (lambda rng: groups(rng, [60] * 3, 4, 4), 3),
    "2 groups of 150, 3 SD apart": (lambda rng: groups(rng, [150] * 2, 3, 3), 2),
}


def main(method: str = "fcm", first_seed: str = "1000") -> None:
    rows = []
    for name, (make, clusters) in KINDS.items():
        tables = (make(np.random.default_rng(int(first_seed) + seed)) for seed in range(SEEDS))
        results = (engine.cluster(x, method=method, clusters=clusters) for x in tables)
        counts = Counter[str](result.verdict.grade for result in results)
        rows.append((name, *(str(counts[grade]) for grade in GRADES)))
    print_table(f"Grades with `{method}`, on {SEEDS} seeds", ("Table", *GRADES), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])

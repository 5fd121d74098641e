"""How often the recommended number of clusters is right.

python -m benchmarks.choosing [FOLDER of CSV files whose last column is `class`]
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

import engine
from engine.core.arrays import Floats
from tools.dev import ROOT

from .common import print_table

Random = np.random.Generator
Case = tuple[Floats, int]  # rows, and the right answer

TRIALS = 20
SEED = 2


def separated(rng: Random, groups: int, width: int, gap: float) -> Floats:
    """Centers whose nearest two are `gap` apart."""
    rivals = rng.uniform(size=(30 * groups, width))
    centers = rivals[:1]
    while len(centers) < groups:
        room = np.linalg.norm(rivals[:, None] - centers, axis=2).min(1)
        centers = np.vstack([centers, rivals[rng.choice(np.argsort(room)[-15 * groups :])]])
    distances = np.linalg.norm(centers[:, None] - centers, axis=2)
    return centers * gap / distances[distances > 0].min()


def gaussians(rng: Random, gap: float = 6, most: int = 40) -> Case:
    groups, width = int(rng.integers(2, most + 1)), int(rng.choice([2, 3, 5, 10, 20, 30]))
    x = np.repeat(separated(rng, groups, width, gap), rng.integers(25, 120, groups), axis=0)
    return x + rng.normal(size=x.shape), groups


def unequal(rng: Random) -> Case:
    groups, width = int(rng.integers(2, 51)), int(rng.choice([2, 3, 5, 10, 20, 30]))
    group = np.repeat(np.arange(groups), rng.integers(20, 201, groups))
    noise = rng.normal(size=(len(group), width)) * rng.uniform(0.4, 1, (groups, 1))[group]
    return separated(rng, groups, width, 5)[group] + noise, groups


def overlapping(rng: Random) -> Case:
    groups = int(rng.integers(5, 21))
    x = np.repeat(separated(rng, groups, 2, 3), 300, axis=0)
    return x + rng.normal(size=x.shape), groups


def ellipsoids(rng: Random) -> Case:
    groups, width = int(rng.integers(2, 9)), int(rng.choice([2, 4, 8]))
    parts = []
    for center in separated(rng, groups, width, 10):
        turn = np.linalg.qr(rng.normal(size=(width, width)))[0]
        cloud = rng.normal(size=(rng.integers(40, 200), width)) * rng.uniform(0.3, 2.2, width)
        parts.append(center + cloud @ turn)
    return np.vstack(parts), groups


def concentrations(rng: Random) -> Case:
    groups, width = int(rng.integers(2, 6)), int(rng.integers(8, 30))
    x = np.repeat(rng.normal(size=(groups, width)), rng.integers(10, 30, groups), axis=0)
    return np.exp(0.8 * x + 0.4 * rng.normal(size=x.shape)), groups


def ratings(rng: Random) -> Case:
    groups, width = int(rng.integers(2, 6)), int(rng.integers(6, 20))
    x = np.repeat(rng.uniform(1, 5, (groups, width)), rng.integers(40, 150, groups), axis=0)
    return np.clip(np.round(x + 0.8 * rng.normal(size=x.shape)), 1, 5), groups


def waves(rng: Random) -> Case:
    groups = int(rng.integers(2, 5))
    along = rng.uniform(0, 8, 300 * groups)
    x = np.c_[along, np.sin(along) + 2.2 * (np.arange(len(along)) % groups)]
    return x + rng.normal(size=x.shape) * rng.uniform(0.1, 0.2), groups


def ring_around_blobs(rng: Random) -> Case:
    blobs, angles = int(rng.integers(1, 4)), rng.uniform(0, 2 * np.pi, 500)
    ring = np.c_[np.cos(angles), np.sin(angles)] * rng.normal(10, 0.5, (500, 1))
    turns = np.repeat(np.arange(blobs) * 2 * np.pi / blobs, 120)
    inside = 3.5 * np.c_[np.cos(turns), np.sin(turns)] + 0.7 * rng.normal(size=(len(turns), 2))
    return np.vstack([ring, inside]), blobs + 1


def pinwheel(rng: Random) -> Case:
    groups = int(rng.integers(3, 7))
    radii = rng.normal(1, 0.22, 150 * groups)
    angles = np.arange(len(radii)) * 2 * np.pi / groups + 0.9 * radii
    x = radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    return x + 0.04 * rng.normal(size=x.shape), groups


def linked_rings(rng: Random) -> Case:
    groups = int(rng.integers(2, 5))
    ring, angles = np.arange(400 * groups) % groups, rng.uniform(0, 2 * np.pi, 400 * groups)
    x = np.c_[np.cos(angles) + 1.35 * ring, np.sin(angles)[:, None] * np.eye(2)[ring % 2]]
    return x + rng.normal(size=x.shape) * rng.uniform(0.04, 0.09), groups


def cloud_size(rng: Random) -> tuple[int, int]:
    return int(rng.choice([40, 100, 300, 1000, 5000])), int(rng.choice([2, 3, 5, 10, 30]))


def correlated(rng: Random) -> Case:
    x = rng.normal(size=cloud_size(rng))
    return x @ rng.normal(size=(x.shape[1], x.shape[1])), 1


FAMILIES: dict[str, Callable[[Random], Case]] = {
    "2 to 40 Gaussians, 2 to 30 features, 6 SD apart": gaussians,
    "2 to 10 Gaussians, 4 SD apart": lambda rng: gaussians(rng, 4, 10),
    "Ellipsoids": ellipsoids,
    "Log-normal concentrations, 10 to 30 rows a group": concentrations,
    "Ratings from 1 to 5": ratings,
    "Parallel waves": waves,
    "A ring around blobs": ring_around_blobs,
    "Pinwheel": pinwheel,
    "One uniform cloud": lambda rng: (rng.random(cloud_size(rng)), 1),
    "One Gaussian cloud": lambda rng: (rng.normal(size=cloud_size(rng)), 1),
    "One correlated Gaussian cloud": correlated,
    "A chain of rings in 3-D": linked_rings,
    "2 to 50 Gaussians of 20 to 200 rows and unequal spread, 5 SD apart": unequal,
    "5 to 20 Gaussians in a plane, 3 SD apart": overlapping,
}


def generated() -> Iterator[tuple[str, str]]:
    for family, (name, make) in enumerate(FAMILIES.items()):
        cases = (make(np.random.default_rng([SEED, family, trial])) for trial in range(TRIALS))
        hits = sum(engine.choose(x).recommended == groups for x, groups in cases)
        yield name, f"{hits} of {TRIALS}"


def labelled(folder: Path) -> Iterator[tuple[str, int, int]]:
    """Sets with two features are taken raw, and the others z-scored."""
    frames = {path.stem: pd.read_csv(path) for path in sorted(folder.glob("*.csv"))}
    sets = {name: (f.drop(columns="class").to_numpy(), f["class"]) for name, f in frames.items()}
    sets["scikit-learn's breast cancer"] = datasets.load_breast_cancer(return_X_y=True)
    sets["scikit-learn's digits"] = datasets.load_digits(return_X_y=True)
    for name, (x, classes) in sets.items():
        scan = engine.choose(x, scale="none" if x.shape[1] == 2 else "zscore")
        yield name, len(set(classes)), scan.recommended


def main(folder: str | Path = ROOT.parent / "shared" / "data" / "labelled") -> None:
    print_table("Labelled sets", ("Set", "Classes", "Recommended"), labelled(Path(folder)))
    print_table("Generated tables, default settings", ("Family", "Right"), generated())


if __name__ == "__main__":
    main(*sys.argv[1:])

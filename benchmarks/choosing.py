"""How good and how quick the automatic answer is.

python -m benchmarks.choosing [speed | generated | FOLDER]...

A folder holds CSV files whose last column is `class`.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import engine
from engine.core.arrays import Floats
from tools.dev import ROOT

from .common import print_table
from .groups import CLOUDS, GROUPS
from .mistakes import MISLEADING, WITH_WILD_CELLS

TRIALS = 10
SEED = 2  # the weights were learned with another
SHARED = ROOT.parent / "shared" / "data"


def labelled(folder: Path) -> Iterator[tuple[object, ...]]:
    scores = []
    for path in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(path)
        classes = frame.pop("class")
        run = partial(engine.cluster, frame, features=list(frame))
        results = run(), run(clusters=classes.nunique()), run(method="fcm")
        scores.append([adjusted_rand_score(classes, result.labels) for result in results])
        found = f"`{results[0].settings.method}`, {results[0].clusters}"
        yield path.stem, classes.nunique(), found, *(f"{score:.2f}" for score in scores[-1])
    yield "Mean", "", "", *(f"{score:.3f}" for score in np.mean(scores, axis=0))


def generated() -> Iterator[tuple[str, str, str]]:
    def draws(family: int) -> list[np.random.Generator]:
        return [np.random.default_rng([SEED, family, trial]) for trial in range(TRIALS)]

    kinds: dict[str, Callable[..., Any]] = {**GROUPS, **MISLEADING, **WITH_WILD_CELLS}
    for family, (name, make) in enumerate(kinds.items()):
        scores, right = [], 0
        for x, groups, *_ in map(make, draws(family)):
            result, known = engine.cluster(x), groups >= 0
            scores.append(adjusted_rand_score(groups[known], result.labels[known]))
            right += result.clusters == groups.max() + 1
        yield name, f"{right} of {TRIALS}", f"{np.mean(scores):.2f}"
    for family, (name, cloud) in enumerate(CLOUDS.items()):
        right = sum(engine.choose(cloud(rng)).recommended == 1 for rng in draws(family))
        yield name, f"{right} of {TRIALS}", ""


@threadpool_limits.wrap(limits=1)  # idle threads would spin, and count against it
def bic_scan(x: Floats) -> None:
    for kind in ("full", "tied", "diag", "spherical"):
        for count in range(1, 11):
            GaussianMixture(count, covariance_type=kind, random_state=0).fit(x).bic(x)


def processor_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def speed() -> Iterator[tuple[str, ...]]:
    """The click is a run with its verdict. Libraries are loaded first, on both sides."""
    warnings.simplefilter("ignore")
    engine.cluster(few := make_blobs(200, 10, random_state=0)[0]).precompute()
    bic_scan(few)
    for rows in (1000, 100_000):
        blobs = make_blobs(rows, 10, centers=5, cluster_std=2, random_state=0)[0]
        cloud = np.random.default_rng(0).normal(size=(rows, 10))
        tables = {"5 groups": blobs, "5 log-normal groups": np.exp(blobs / 5), "one cloud": cloud}
        for name, x in list(tables.items())[: 3 if rows == 1000 else 1]:  # the peer takes a minute
            ours = processor_seconds(lambda: engine.cluster(x).precompute())  # noqa: B023
            peer = processor_seconds(partial(bic_scan, (x - x.mean(0)) / x.std(0)))
            yield f"{rows:,} × 10, {name}", f"{ours:.2f}", f"{peer:.2f}", f"{peer / ours:.1f}"


def main(*parts: str) -> None:
    folders = (str(SHARED / name) for name in ("real", "labelled", "mixed"))
    for part in parts or (
        *filter(lambda folder: Path(folder).is_dir(), folders),
        "generated",
        "speed",
    ):
        if part == "speed":
            headers = ("Table", "The click", "scikit-learn's BIC scan", "Times sooner")
            print_table("Processor seconds", headers, speed())
        elif part == "generated":
            print_table("Generated tables", ("Kind", "Right count", "Mean ARI"), generated())
        else:
            columns = ("Table", "Classes", "Chosen", "Automatic", "With c given", "`fcm`")
            print_table(f"ARI on {Path(part).name}", columns, labelled(Path(part)))


if __name__ == "__main__":
    main(*sys.argv[1:])

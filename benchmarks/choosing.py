"""How right, how fuzzy, how steady and how quick the automatic answer is.

python -m benchmarks.choosing [accuracy | memberships | steadiness | generated | speed] [FOLDER]...

A folder holds CSV files whose last column is `class`. Without one, those of ../shared/data are
used. The scores' weights were learned from these, so each is then judged by weights that were
learned without it.
"""

import json
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import engine
from engine.core.arrays import Floats, Ints
from engine.selection import consensus
from tools.learn_weights import FOLD_WEIGHTS, FOLDERS, fold_of

from .common import best_times, print_table
from .groups import CLOUDS, GROUPS
from .lifelike import LIFELIKE
from .mistakes import MISLEADING, WITH_WILD_CELLS
from .waters import waters

TRIALS = 10
CHANGES = 4  # of each kind, to each table
SEED = 2  # the weights were learned with another
SAME_FROM = 0.8  # ARI
Rows = Iterator[tuple[object, ...]]


def tables(folder: Path) -> Iterator[tuple[str, Any, Any]]:
    """Each one's name, features and classes. Meanwhile the search has weights that never saw it."""
    folds = json.loads(FOLD_WEIGHTS.read_bytes())
    for path in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(path)
        weights = folds[fold_of(path.stem)] if folder in FOLDERS else consensus.weights()
        with patch.object(consensus, "weights", return_value=weights):
            yield path.stem, frame.drop(columns="class"), frame["class"]


def cluster(frame: Any, **options: Any) -> engine.Result:
    return engine.cluster(frame, features=list(frame), **options)


def scaled(frame: Any) -> Floats:
    x = pd.get_dummies(frame).astype(float)
    return ((x - x.mean()) / x.std()).fillna(0).to_numpy()


def kmeans_by_silhouette(x: Floats) -> Ints:
    tried = (KMeans(count, n_init=3, random_state=0).fit_predict(x) for count in range(2, 11))
    return max(tried, key=lambda own: silhouette_score(x, own, sample_size=1500, random_state=0))


def accuracy(folder: Path) -> Rows:
    yield "Table", "Chosen", "Defaults", "Groups", "Groups, c given", "k-means", "FCM, c given"
    scores = []
    for name, frame, classes in tables(folder):
        run, count = partial(cluster, frame), classes.nunique()
        usual = run()
        groups = usual if usual.aim == "groups" else run(aim="groups")
        answers = [usual.labels, groups.labels, run(aim="groups", clusters=count).labels]
        answers += [kmeans_by_silhouette(scaled(frame)), run(method="fcm", clusters=count).labels]
        scores.append([adjusted_rand_score(classes, labels) for labels in answers])
        chosen = f"{usual.clusters} {usual.aim} of {count}, `{usual.settings.method}`"
        yield name, chosen, *(f"{score:.2f}" for score in scores[-1])
    yield "Mean ARI", "", *(f"{score:.3f}" for score in np.mean(scores, axis=0))


def memberships(folder: Path) -> Rows:
    yield "Rows", "Share"
    mixed, pure, misplaced = list[float](), list[float](), list[float]()
    for seed in range(4 * TRIALS):
        frame, parts = waters(100 + seed, 2 + seed % 4)
        top = cluster(frame).memberships.max(1)
        mixed.extend(top[parts.max(1) < 0.65])
        pure.extend(top[parts.max(1) == 1])
    for _, frame, classes in tables(folder):
        result, codes = cluster(frame), pd.factorize(classes, sort=True)[0]
        held = result.labels >= 0
        counts = contingency_matrix(codes[held], result.labels[held])
        matches = dict(zip(*linear_sum_assignment(counts, maximize=True), strict=True))
        wrong = held & (result.labels != [matches.get(code, -1) for code in codes])
        misplaced.extend(result.memberships[wrong].max(1))
    yield "Even mixtures with a top membership under 0.8", f"{np.mean(np.less(mixed, 0.8)):.0%}"
    yield "Pure waters with 0.8 or more", f"{np.mean(np.greater_equal(pure, 0.8)):.0%}"
    yield "Misplaced rows with 0.99 or more", f"{np.mean(np.greater_equal(misplaced, 0.99)):.1%}"


def steadiness(folder: Path) -> Rows:
    yield "Change", "The answer changes", "In"
    changes: dict[str, Callable[[Any], Any]] = {
        "The order of the rows": lambda frame: frame.iloc[rng.permutation(len(frame))],
        "One row less": lambda frame: frame.drop(index=rng.integers(len(frame))),
        "3% blank cells": lambda frame: frame.mask(rng.random(frame.shape) < 0.03),
    }
    changed, trials = {change: list[str]() for change in changes}, 0
    for name, frame, _ in tables(folder):
        labels, rng = cluster(frame).labels, np.random.default_rng(SEED)
        trials += CHANGES
        for change, make in [*changes.items()] * CHANGES:
            other = make(frame)
            if adjusted_rand_score(labels[other.index], cluster(other).labels) < SAME_FROM:
                changed[change].append(name)
    for change, names in changed.items():
        yield change, f"{len(names) / trials:.0%}", ", ".join(dict.fromkeys(names))


def generated() -> Rows:
    def draws(family: int) -> list[np.random.Generator]:
        return [np.random.default_rng([SEED, family, trial]) for trial in range(TRIALS)]

    yield "Kind", "Right count", "Mean ARI"
    kinds: dict[str, Callable[..., Any]] = {**GROUPS, **MISLEADING, **WITH_WILD_CELLS, **LIFELIKE}
    for family, (name, make) in enumerate(kinds.items()):
        scores, right = [], 0
        for x, groups, *_ in map(make, draws(family)):
            result, known = cluster(pd.DataFrame(x).add_prefix("v")), groups >= 0
            scores.append(adjusted_rand_score(groups[known], result.labels[known]))
            right += result.clusters == groups.max() + 1
        yield name, f"{right} of {TRIALS}", f"{np.mean(scores):.2f}"
    for family, (name, cloud) in enumerate(CLOUDS.items()):
        right = sum(engine.cluster(cloud(rng)).aim == "classes" for rng in draws(family))
        yield f"{name}: not called groups", f"{right} of {TRIALS}", ""


def bic_scan(x: Floats, threads: int | None) -> None:
    with threadpool_limits(threads):
        for kind in ("full", "tied", "diag", "spherical"):
            for count in range(1, 11):
                GaussianMixture(count, covariance_type=kind, random_state=0).fit(x).bic(x)


def speed(folder: Path) -> Rows:
    """The click is a run with its verdict. The peer has one thread or all, whichever is quicker.

    Before it shows a result, the window also describes the clusters and finds the other answers.
    """
    yield "Table", "The click, s", "scikit-learn's BIC scan, s", "Times sooner", "In the window"
    large = make_blobs(100_000, 10, centers=5, cluster_std=2, random_state=0)[0]

    def timed(frame: Any) -> tuple[float, float, float, float]:
        ours = (lambda: cluster(frame).verdict, lambda: cluster(frame).precompute())
        scans = (partial(bic_scan, scaled(frame), threads) for threads in (1, None))
        click, window, *peers = best_times(*ours, *scans, repeats=2)
        return click, min(peers), min(peers) / click, min(peers) / window

    times = {name: timed(frame) for name, frame, _ in tables(folder) if frame.shape[1] <= 100}
    ratios = np.array([*times.values()])[:, 2:]
    yield from ((name, *numbers) for name, numbers in times.items())
    yield "Real tables: geometric mean", "", "", *np.exp(np.log(ratios).mean(0))
    yield "Real tables: worst", "", "", *ratios.min(0)
    yield "100,000 × 10, generated", *timed(pd.DataFrame(large).add_prefix("v"))


def main(*arguments: str) -> None:
    warnings.simplefilter("ignore")
    of_folders = {work.__name__: work for work in (accuracy, memberships, steadiness, speed)}
    parts: Sequence[str] = [a for a in arguments if a in (*of_folders, "generated")]
    given = [Path(argument) for argument in arguments if argument not in parts]
    shared = [folder for folder in FOLDERS if folder.is_dir()]
    for part in parts or (*of_folders, "generated"):
        if part == "generated":
            _show("Generated tables", generated())
            continue
        for folder in given or (shared if part == "accuracy" else shared[:1]):
            _show(f"{part.capitalize()}: {folder.name}", of_folders[part](folder))


def _show(title: str, rows: Rows) -> None:
    print_table(title, [*map(str, next(rows))], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])

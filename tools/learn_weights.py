"""Learn how much each score of a partition counts, and write resources/score_weights.json.

python -m tools.learn_weights

It learns from the labelled tables of ../shared/data, from parts of them, and from generated tables.
For the benchmark it also writes weights that were learned without each quarter of the real tables.
"""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.groups import GROUPS
from benchmarks.lifelike import LIFELIKE
from benchmarks.mistakes import MISLEADING
from engine.core.arrays import Floats, Ints
from engine.core.progress import UNWATCHED
from engine.core.threads import one_blas_thread
from engine.options import configure
from engine.reading import table_from
from engine.selection.candidate import Baseline
from engine.selection.consensus import SAME_COUNT, WEIGHTS, find_consensus
from engine.selection.scores import pairwise_ari
from tools.dev import ROOT

FOLDERS = [ROOT.parent / "shared" / "data" / name for name in ("real", "labelled", "mixed")]
FOLD_WEIGHTS = ROOT / "benchmarks" / "fold_weights.json"
FOLDS = 4
SEED = 1  # the benchmark draws with another
PARTS, DRAWS, LIFELIKE_DRAWS = 3, 5, 16  # of each real table, and of each kind of generated one
PENALTY = 2e-4  # on the squared weights of standardized scores
SCORES = {
    "table": "agreement shared_fit neighbors transition straight_borders balance elbow",
    "map": "fit independent_fit gaps weakest_border islands straight_borders balance elbow",
    "categories": "independent_fit weakest_border balance",
}


class Case(NamedTuple):
    family: str  # a real table's name, which its parts share; empty for a generated table
    frame: Any
    classes: Ints  # −1 for a row in none


class Lesson(NamedTuple):
    family: str
    kind: str
    scores: Floats  # partitions × scores
    rewards: Floats  # each partition's likeness to the classes


def fold_of(family: str) -> int:
    return zlib.crc32(family.encode()) % FOLDS


def real_cases() -> Iterator[Case]:
    """Each table, and parts of it with fewer rows, columns and classes."""
    for path in sorted(path for folder in FOLDERS for path in folder.glob("*.csv")):
        frame, rng = pd.read_csv(path), np.random.default_rng(zlib.crc32(path.stem.encode()))
        classes = pd.factorize(frame.pop("class"))[0]
        yield Case(path.stem, frame, classes)
        for part in range(PARTS):
            width = 3 if part == PARTS - 1 else np.clip(round(0.6 * frame.shape[1]), 4, 30)
            kept = rng.permutation(classes.max() + 1)
            kept = kept[: rng.integers(2, len(kept) + 1)] if part else kept
            rows = np.isin(classes, kept) & (rng.random(len(classes)) < 0.85)
            if rows.sum() >= 30 and np.sort(np.bincount(classes[rows]))[-2] >= 8:
                yield Case(
                    path.stem, frame.loc[rows, rng.permutation(list(frame))[:width]], classes[rows]
                )


def generated_cases() -> Iterator[Case]:
    kinds: dict[str, Callable[..., Any]] = {**GROUPS, **MISLEADING, **LIFELIKE}
    for family, (name, make) in enumerate(kinds.items()):
        for draw in range(LIFELIKE_DRAWS if name in LIFELIKE else DRAWS):
            x, classes = make(np.random.default_rng([SEED, family, draw]))
            yield Case("", pd.DataFrame(x).add_prefix("v"), classes)


@one_blas_thread()
def lessons_of(case: Case) -> list[Lesson]:
    """One with the number of clusters open, and one with the right number given."""
    baseline = Baseline.of(table_from(case.frame), configure(features=list(case.frame)))
    consensus = find_consensus(baseline, 2, True, False, UNWATCHED)
    scores, kind = consensus.scores, consensus.kind
    classes = case.classes[scores.view.rows]
    truth = np.unique(classes[classes >= 0], return_inverse=True)[1]
    right_count = scores.labels.max(1) == truth.max()
    rewards = (
        pairwise_ari(truth[None], scores.labels[:, classes >= 0])[0] + SAME_COUNT * right_count
    )
    values = np.transpose([getattr(scores, name) for name in SCORES[kind].split()])
    choices = (rows for rows in (np.ones_like(right_count), right_count) if rows.sum() > 1)
    return [Lesson(case.family, kind, values[rows], rewards[rows]) for rows in choices]


def learn(lessons: Sequence[Lesson]) -> Floats:
    """The weights under which a partition that is drawn by its chance has the highest reward."""
    centered = [lesson.scores - lesson.scores.mean(0) for lesson in lessons]
    spreads = np.vstack(centered).std(0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        total, slope = PENALTY * weights @ weights, 2 * PENALTY * weights
        for scores, lesson in zip(centered, lessons, strict=True):
            chances = softmax(scores @ (weights / spreads))
            expected = chances @ lesson.rewards
            total -= expected / len(lessons)
            slope -= chances * (lesson.rewards - expected) @ scores / spreads / len(lessons)
        return float(total), slope

    return minimize(loss, np.zeros(len(spreads)), jac=True, method="L-BFGS-B").x / spreads


def weights_from(lessons: Sequence[Lesson]) -> dict[str, dict[str, float]]:
    learned = {kind: learn([each for each in lessons if each.kind == kind]) for kind in SCORES}
    return {
        kind: dict(zip(SCORES[kind].split(), weights.round(2).tolist(), strict=True))
        for kind, weights in learned.items()
    }


def main() -> None:
    with ProcessPoolExecutor() as pool:
        taught = pool.map(lessons_of, [*real_cases(), *generated_cases()])
        lessons = [lesson for each in taught for lesson in each]
    folds = [
        weights_from([each for each in lessons if not each.family or fold_of(each.family) != fold])
        for fold in range(FOLDS)
    ]
    WEIGHTS.write_text(json.dumps(weights_from(lessons), indent=2) + "\n")
    FOLD_WEIGHTS.write_text(json.dumps(folds) + "\n")


if __name__ == "__main__":
    main()

"""Learn how much each merit of a partition counts, and write resources/merits.json.

python -m tools.learn_merits FOLDER... (of CSV files whose last column is `class`)

docs/choosing.md lists the tables. Parts of them, and generated tables, are learned from as well.
"""

import json
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.groups import GROUPS
from engine.core.arrays import Floats, Ints
from engine.options import configure
from engine.reading import table_from
from engine.selection.candidate import Baseline
from engine.selection.contest import SAME_COUNT, WEIGHTS
from engine.selection.merits import Kinship
from engine.selection.search import search

PARTS, DRAWS = 5, 15  # of each real table, and of each kind of generated one
SEED = 1  # the benchmark draws with another
DECISIVENESS = 20  # how much a lead in standing favors a partition, while learning
BOLDNESS = 0.4  # higher fits these tables better, and others worse
PENALTY = 2e-4
FOLDS = 5
# Merits that a kind of table does as well without.
UNUSED = {
    "categories": "plain_fit certainty straight_borders gaps valleys valleys_within neighbors",
    "map": "separation found_again",
    "table": "gaps neighbors",
    "table_with_count": "gaps neighbors valleys_within borders_kept agreement",
}


@dataclass(frozen=True)
class Lesson:
    family: str  # a table and its parts are never in different folds
    is_whole: bool  # a real table as it was published
    kind: str
    merits: pd.DataFrame  # partitions × merits
    likeness: Floats
    scores: Floats  # each partition's adjusted Rand index with the classes
    rewards: Floats  # and its likeness to them
    handicaps: Floats  # taken from its standing; great where it cannot be the answer

    def votes(self, weights: Floats) -> Floats:
        return softmax(self.merits.to_numpy() @ weights)

    def score(self, weights: Floats) -> float:
        """Of the partition that wins the vote."""
        return float(self.scores[(self.likeness @ self.votes(weights) - self.handicaps).argmax()])


def lesson(family: str, is_whole: bool, frame: pd.DataFrame, classes: Ints) -> Lesson:
    """Rows of class −1 belong to none, and are not scored."""
    settings = configure(features=list(map(str, frame.columns)))
    finding = search(Baseline.of(table_from(frame), settings))
    contest = finding.contest
    eligible = np.isin(range(len(contest.labels)), [contest.places[p] for p in finding.eligible])
    known = classes[contest.rows] >= 0
    scores = Kinship.of(contest.labels[:, known], classes[contest.rows][None, known]).agreement
    merits = pd.DataFrame(contest.merits)
    rewards = scores[:, 0] + SAME_COUNT * (contest.counts == len(np.unique(classes[classes >= 0])))
    parts = merits, contest.likeness, scores[:, 0], rewards, contest.doubts + ~eligible
    return Lesson(family, is_whole, contest.kind, *parts)


def real_lessons(path: Path) -> Iterator[Lesson]:
    """The table, and parts with some of its classes, rows and columns."""
    frame, rng = pd.read_csv(path), np.random.default_rng(zlib.crc32(path.stem.encode()))
    classes = pd.factorize(frame.pop("class"))[0]
    yield lesson(path.stem, True, frame, classes)
    large, width = np.flatnonzero(np.bincount(classes) >= 8), frame.shape[1]
    for part in range(PARTS if len(frame) >= 40 and width > 2 else 0):
        kept = rng.permutation(large)[: rng.integers(2, np.clip(len(large), 2, 7) + 1)]
        rows = rng.permutation(np.flatnonzero(np.isin(classes, kept)))
        rows = rows[: max(int(rng.uniform(0.5, 1) * min(len(rows), 400)), 40)]
        columns = rng.permutation(width)[: max(int(width * rng.uniform(0.4, 0.8)), 4)]
        some = frame.iloc[rows, columns] if part % 2 else frame.iloc[rows]
        if len(kept) > 1 and len(rows) >= 25:
            yield lesson(path.stem, False, some.reset_index(drop=True), classes[rows])
            if part < 2 and width > 4:
                yield lesson(path.stem, False, in_words(some.iloc[:, :30], rng), classes[rows])


def in_words(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """With most columns of numbers cut into a few categories, as few real tables have them."""
    share, frame = rng.uniform(0.6, 1.2), frame.reset_index(drop=True)
    for name in frame.select_dtypes("number"):
        if rng.random() < share:
            cuts = frame[name].quantile(np.sort(rng.uniform(0.15, 0.85, rng.integers(1, 4))))
            frame[name] = [f"k{code}" for code in np.searchsorted(cuts, frame[name])]
    return frame


def generated_lessons() -> Iterator[Lesson]:
    for family, (name, make) in enumerate(GROUPS.items()):
        for draw in range(DRAWS):
            x, classes = make(rng := np.random.default_rng([SEED, family, draw]))
            if draw % 2 and x.min() < 0:  # as coordinates are, which invites a logarithm
                x = x - x.min(0) + 0.1 * x.std(0)
            if draw % 3 == 2:  # sparse
                rows = rng.permutation(len(x))[: max(len(x) // 3, 60 * (classes.max() + 1))]
                x, classes = x[rows], classes[rows]
            yield lesson(name, False, pd.DataFrame(x).add_prefix("v"), classes)


def learn(lessons: Sequence[Lesson]) -> Floats:
    """The weights under which the vote can expect the highest reward."""
    units = pd.concat([each.merits for each in lessons]).std().to_numpy()
    says = np.array([1 + each.is_whole for each in lessons])

    def loss(scaled: Floats, boldness: float) -> tuple[float, Floats]:
        """How far the standing is from the rewards, which is steady; and the winner's reward."""
        total, slope = PENALTY * scaled @ scaled, 2 * PENALTY * scaled
        for each, say in zip(lessons, says / says.sum(), strict=True):
            votes = each.votes(scaled / units)
            standing = each.likeness @ votes
            odds = softmax(DECISIVENESS * (standing - each.handicaps))
            won = odds @ each.rewards
            total += say * (votes @ (standing / 2 - each.rewards) - boldness * won)
            by_vote = standing - each.rewards
            by_vote -= boldness * DECISIVENESS * each.likeness @ (odds * (each.rewards - won))
            slope += say * (votes * (by_vote - votes @ by_vote)) @ each.merits.to_numpy() / units
        return float(total), slope

    scaled = np.zeros(len(units))
    for boldness in (0, BOLDNESS):
        scaled = minimize(loss, scaled, (boldness,), "L-BFGS-B", True, options={"maxiter": 20}).x
    return scaled / units


def with_count(each: Lesson) -> Lesson:
    """Among the partitions with the right number of clusters only."""
    right = each.rewards > each.scores
    parts = each.merits[right], each.likeness[np.ix_(right, right)], each.scores[right]
    more = each.rewards[right], each.handicaps[right]
    return Lesson(each.family, each.is_whole, "table_with_count", *parts, *more)


def syllabus(lessons: Sequence[Lesson]) -> list[Lesson]:
    typed = (with_count(each) for each in lessons if each.kind == "table")
    return [
        replace(
            each, merits=(each.merits - each.merits.mean()).drop(columns=UNUSED[each.kind].split())
        )
        for each in (*lessons, *typed)
        if len(each.scores)
    ]


def by_kind(lessons: Sequence[Lesson]) -> dict[str, Floats]:
    kinds = sorted({each.kind for each in lessons})
    return {kind: learn([each for each in lessons if each.kind == kind]) for kind in kinds}


def cross_validated(lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, float]]:
    """Each lesson's score under weights that were learned without its family."""
    families = sorted({each.family for each in lessons})
    for held in (families[fold::FOLDS] for fold in range(FOLDS)):
        weights = by_kind([each for each in lessons if each.family not in held])
        for each in (each for each in lessons if each.family in held):
            yield each, each.score(weights[each.kind])


def write(lessons: Sequence[Lesson]) -> None:
    names = {each.kind: each.merits.columns for each in lessons}
    weights = {
        kind: dict(zip(names[kind], values.round(2).tolist(), strict=True))
        for kind, values in by_kind(lessons).items()
    }
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


def main(*folders: str) -> None:
    paths = [path for folder in folders for path in sorted(Path(folder).glob("*.csv"))]
    if not paths:
        sys.exit(__doc__)
    lessons = [*(each for path in paths for each in real_lessons(path)), *generated_lessons()]
    write(lessons := syllabus(lessons))
    found = ((each, score) for each, score in cross_validated(lessons) if each.is_whole)
    scores = {each.family: score for each, score in found if each.kind != "table_with_count"}
    for folder in folders:
        mean = np.mean([scores[path.stem] for path in Path(folder).glob("*.csv")])
        print(f"{folder}: mean ARI {mean:.3f}, cross-validated by table")


if __name__ == "__main__":
    main(*sys.argv[1:])

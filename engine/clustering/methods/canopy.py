"""Canopy clustering: a hard baseline, and a quick estimate of the number of clusters."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from ...core.arrays import Floats
from ...core.formats import format_number
from ...core.messages import InputError, Text
from ...core.parameters import AUTO, Number, Settings
from ...core.progress import Progress
from ..density import peak_count
from ..general_options import GENERAL, MOST_CLUSTERS
from ..geometry import nearest_centers
from ..method import Fit, Fitted, Method, Task
from ..rows import Rows
from ..starts import starting_centers
from ..subsample import Subsample, subsample_rows
from . import kmeans

SAMPLE_ROWS = 2000
RUNS = 10
SMALLEST_CANOPY = 6
MOST_AUTOMATIC_CLUSTERS = 60
THRESHOLDS = (
    Number(
        "tight",
        Text("Tight threshold T₂"),
        Text(
            "Rows this close to a canopy's center, in prepared units, cannot start another. "
            "A smaller one gives more clusters. Automatic tries a wide range."
        ),
        AUTO,
        minimum=0,
        above=True,
        advanced=True,
    ),
    Number(
        "loose",
        Text("Loose threshold T₁"),
        Text("Rows this close to a canopy's center belong to it. Automatic is twice T₂."),
        AUTO,
        minimum=0,
        above=True,
        advanced=True,
    ),
)


def canopies(points: Floats, tight: float, rng: np.random.Generator, most: int) -> Floats:
    """Pick random rows as centers, each removing the rows within `tight`; stop after `most`."""
    remaining, centers = points[rng.permutation(len(points))], list[Floats]()
    while len(remaining) and len(centers) <= most:
        centers.append(remaining[0].copy())  # a view would keep all the waiting rows in memory
        offsets = remaining - remaining[0]
        remaining = remaining[np.einsum("ij,ij->i", offsets, offsets) > tight**2]
    return np.array(centers)


def _typed_thresholds(settings: Settings) -> tuple[float, float] | None:
    tight, loose = settings.tight, settings.loose
    if tight == AUTO and loose == AUTO:
        return None
    tight, loose = loose / 2 if tight == AUTO else tight, 2 * tight if loose == AUTO else loose
    if loose <= tight:
        raise InputError(Text("The loose threshold must be larger than the tight one."), "loose")
    return tight, loose


def _runs_at_threshold(rows: Rows, tight: float, seed: int, progress: Progress) -> list[Floats]:
    rng, points = np.random.default_rng(seed), rows.points()
    runs = [canopies(points, tight, rng, MOST_CLUSTERS) for _ in progress.each(range(RUNS))]
    if max(map(len, runs)) > MOST_CLUSTERS:
        message = Text("This threshold gives over {most} clusters. Raise it.", most=MOST_CLUSTERS)
        raise InputError(message, "tight")
    return runs


def _runs_over_thresholds(rows: Rows, seed: int, progress: Progress) -> list[tuple[float, Floats]]:
    """Runs over a wide range of thresholds, without the canopies that hold hardly any rows."""
    rng, points, runs = np.random.default_rng(seed), rows.points(), list[tuple[float, Floats]]()
    radius = np.sqrt(min(rows.variance, 100 * rows.spread))  # capped, against outliers
    smallest = min(SMALLEST_CANOPY, len(rows) // 5)
    for tight, _ in progress.each((radius * np.geomspace(2.5, 2.5 / 32, 24)).tolist()):
        for _ in range(RUNS):
            progress.check()
            centers = canopies(points, tight, rng, 3 * MOST_AUTOMATIC_CLUSTERS)
            if len(centers) > 3 * MOST_AUTOMATIC_CLUSTERS:
                return runs
            sizes = np.bincount(nearest_centers(rows, centers), minlength=len(centers))
            runs.append((tight, centers[sizes >= smallest]))
    return runs


def _calinski_harabasz(rows: Rows, seed: int, progress: Progress) -> Callable[[int], float]:
    """The Calinski-Harabasz index of the k-means partition, by the number of clusters."""
    total = len(rows) * rows.variance

    @cache
    def index(count: int) -> float:
        rng = np.random.default_rng(seed)
        error = starting_centers(rows, count, "reliable", rng, progress).error
        error = max(error, 1e-9 * len(rows) * rows.spread)
        return (total - error) / (count - 1) / error * max(len(rows) - count, 0)

    return index


def _best_count(rows: Rows, runs: list[tuple[float, Floats]], seed: int, progress: Progress) -> int:
    """The count with the best Calinski-Harabasz index; for other than round groups, the peaks."""
    index = _calinski_harabasz(rows, seed, progress)
    most = min(MOST_AUTOMATIC_CLUSTERS, max(2, len(rows) // 5), len(np.unique(rows.x, axis=0)))
    found = sorted({min(max(len(centers), 2), most) for _, centers in runs} | {2})
    best, earlier = max((c for c, _ in progress.each(found)), key=index), 0
    while best != earlier:
        earlier, best = best, max(range(max(best - 2, 2), min(best + 2, most) + 1), key=index)
    round_groups = index(best) >= 1.1 * index(min(2 * best, len(rows)))
    density_peaks = (
        1
        if round_groups
        else peak_count(
            Subsample.of(rows.points(subsample_rows(rows.x, rows.shuffled(), 2))).jittered
        )
    )
    return min(density_peaks, most) if density_peaks > 1 else best


def _sample(rows: Rows, seed: int) -> Rows:
    return Rows.of(rows.sample(SAMPLE_ROWS, seed).sorted_if_few().points())


def count(rows: Rows, settings: Settings, progress: Progress) -> int:
    rows, seed = _sample(rows, settings.seed), settings.seed
    if typed := _typed_thresholds(settings):
        runs = _runs_at_threshold(rows, typed[0], seed, progress)
        if (mean := int(np.mean([len(centers) for centers in runs]) + 0.5)) < 2:
            raise InputError(Text("This threshold gives a single cluster. Lower it."), "tight")
        return mean
    scanned = _runs_over_thresholds(rows, seed, progress.part(0, 0.4))
    return _best_count(rows, scanned, seed, progress.part(0.4, 1))


def fit(task: Task) -> Fit:
    """Of the runs whose number of canopies is nearest the estimate, the least squared error."""
    seed, progress = task.settings.seed, task.progress
    rows = _sample(task.rows, seed)
    if typed := _typed_thresholds(task.settings):
        runs = [
            (typed[0], centers) for centers in _runs_at_threshold(rows, typed[0], seed, progress)
        ]
        target = float(np.mean([len(centers) for _, centers in runs]))
    else:
        runs = _runs_over_thresholds(rows, seed, progress.part(0, 0.4))
        target = _best_count(rows, runs, seed, progress.part(0.4, 1))
    runs = [run for run in runs if len(run[1])]
    least_difference = min(abs(len(centers) - target) for _, centers in runs)
    points, fits = rows.points(), []
    closest = [run for run in runs if abs(len(run[1]) - target) == least_difference]
    for tight, centers in closest[-2 * RUNS :]:
        progress.check()
        loose = typed[1] if typed else 2 * tight
        labels = nearest_centers(rows, centers)
        covered = np.linalg.norm(points - centers[labels], axis=1) <= loose
        means = np.array([points[covered & (labels == k)].mean(0) for k in np.unique(labels)])
        error = float(np.square(points - means[nearest_centers(rows, means)]).sum())
        fits.append((error, Fit(means, 1.0, learned={"tight": tight, "loose": loose})))
    return min(fits, key=lambda pair: pair[0])[1]


def describe_count(settings: Settings) -> Text:
    if typed := _typed_thresholds(settings):
        return Text(
            "The number of clusters was the rounded mean of {runs} Canopy runs with the threshold "
            "T₂ = {tight}.",
            runs=RUNS,
            tight=format_number(typed[0]),
        )
    return Text(
        "The number of clusters came from Canopy runs over a range of thresholds, judged by "
        "the Calinski-Harabasz index or, for groups that are not round, by their connectivity."
    )


def describe(fitted: Fitted) -> Iterator[Text]:
    automatic = fitted.settings.tight == fitted.settings.loose == AUTO
    yield Text(
        "The threshold T₂ = {tight} was {origin}, and T₁ was {loose}; each row joined the nearest "
        "canopy's mean.",
        tight=fitted.fit.quoted("tight"),
        loose=fitted.fit.quoted("loose"),
        origin=Text("learned from the data") if automatic else Text("set by the analyst"),
    )


MCCALLUM = (
    "McCallum, A., Nigam, K. and Ungar, L. H. (2000). Efficient clustering of high-dimensional "
    "data sets with application to reference matching. Proceedings of KDD 2000, 169–178."
)

CANOPY = Method(
    name="canopy",
    label=Text("Canopy (hard)"),
    phrase=Text("Canopy clustering"),
    advice=Text(
        "A baseline to compare with: a rough grouping that finds its own number of clusters."
    ),
    sources=(MCCALLUM,),
    fit=fit,
    assign=kmeans.assign_rows,
    describe=describe,
    weighs_rows=False,
    parameters=THRESHOLDS,
    without=tuple(parameter.name for parameter in GENERAL if parameter.name != "seed"),
)

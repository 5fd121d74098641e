"""Canopy clustering as a hard baseline, and Canopy kernel FCM, whose clusters it counts."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats, sample_indices
from ...core.formats import format_number
from ...core.messages import InputError, Text
from ...core.parameters import AUTO, Settings
from ...core.progress import UNWATCHED, Progress
from ..general_options import GENERAL, MOST_CLUSTERS, PositiveNumber, WholeNumber
from ..geometry import nearest_centers
from ..method import Assignment, Fit, Fitted, Method, Task
from ..neighbors import REFERENCE_ROWS, nearest
from ..rows import Rows
from ..starts import starting_centers
from ..subsample import Subsample, subsample_rows
from .kfcm import WIDTH, ZHANG_CHEN, KernelFCM

CANOPY_ROWS = 2000  # of a larger table, a sample is used
RUNS = 10  # at each threshold
SMALLEST_CANOPY = 6
MOST_AUTOMATIC_CLUSTERS = 60
# For the peaks of the density, which is estimated from the distances to near neighbors.
NEIGHBOR_COUNTS = (7, 9, 11, 14)
LONGEST_LINK = 1.3  # of the distance from the linked row to its own last neighbor
LEAST_DEPTH, FULL_DEPTH = 2.7, 30.0  # of a valley; a gap counts as the full depth
CLEAR_LEAD = 0.3  # of a valley's log-depth over that of the next
CERTAIN_RATIO = 4  # of the two highest memberships; in a large table, such a row is not checked
MCCALLUM = (
    "McCallum, A., Nigam, K. and Ungar, L. H. (2000). Efficient clustering of high-dimensional "
    "data sets with application to reference matching. Proceedings of KDD 2000, 169–178."
)
THRESHOLDS = (
    PositiveNumber(
        "tight",
        Text("Tight threshold T₂"),
        Text(
            "Rows this close to a canopy's center, in prepared units, cannot start another. "
            "A smaller one gives more clusters. Automatic tries a wide range."
        ),
        AUTO,
        advanced=True,
    ),
    PositiveNumber(
        "loose",
        Text("Loose threshold T₁"),
        Text("Rows this close to a canopy's center belong to it. Automatic is twice T₂."),
        AUTO,
        advanced=True,
    ),
)

Run = tuple[float, Floats]  # a tight threshold, and the centers of its canopies


class Canopy(Method):
    """The means of canopies as centers, with every row assigned to the nearest."""

    name = "canopy"
    label = Text("Canopy (hard)")
    phrase = Text("Canopy clustering")
    advice = Text(
        "A baseline to compare with: a rough grouping that finds its own number of clusters."
    )
    sources = (MCCALLUM,)
    weighs_rows = False
    parameters = THRESHOLDS
    without = tuple(parameter.name for parameter in GENERAL if parameter.name != "seed")
    counts_itself = True

    def fit(self, task: Task) -> Fit:
        """Keep the run with the least squared error, among those nearest the estimated count."""
        rows, runs, target = _run_canopies(task.rows, task.settings, task.progress)
        typed, points = _typed_thresholds(task.settings), rows.points()
        misses = [abs(len(centers) - target) if len(centers) else np.inf for _, centers in runs]
        closest = [runs[k] for k in np.flatnonzero(np.equal(misses, min(misses)))]

        def fit_of(tight: float, centers: Floats) -> Fit:
            task.progress.check()
            loose, labels = typed[1] if typed else 2 * tight, nearest_centers(rows, centers)
            covered = np.linalg.norm(points - centers[labels], axis=1) <= loose
            means = np.array([points[covered & (labels == k)].mean(0) for k in np.unique(labels)])
            return Fit(means, 1.0, learned={"tight": tight, "loose": loose})

        fits = [fit_of(*run) for run in closest[-2 * RUNS :]]
        return min(fits, key=lambda fit: self.assign(fit, rows, UNWATCHED).objective)

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        typed = _typed_thresholds(fitted.settings)
        yield Text(
            "The threshold T₂ = {tight} was {origin}, and T₁ was {loose}; each row joined the "
            "nearest canopy's mean.",
            tight=fitted.fit.quoted("tight"),
            loose=fitted.fit.quoted("loose"),
            origin=Text("set by the analyst") if typed else Text("learned from the data"),
        )


def _typed_thresholds(settings: Settings) -> tuple[float, float] | None:
    """The tight and the loose threshold, if the user typed at least one."""
    tight, loose = settings.tight, settings.loose
    if tight == AUTO and loose == AUTO:
        return None
    tight, loose = loose / 2 if tight == AUTO else tight, 2 * tight if loose == AUTO else loose
    if loose <= tight:
        raise InputError(Text("The loose threshold must be larger than the tight one."), "loose")
    return tight, loose


def _run_canopies(
    rows: Rows, settings: Settings, progress: Progress
) -> tuple[Rows, list[Run], float]:
    """A sample of the rows, many runs on it, and the number of clusters that they suggest."""
    rows = Rows.of(rows.sample(CANOPY_ROWS, settings.seed).sorted_if_few().points())
    rng = np.random.default_rng(settings.seed)
    if not (typed := _typed_thresholds(settings)):
        runs = list(_scan_thresholds(rows, rng, progress.part(0, 0.4)))
        return rows, runs, _best_count(rows, runs, settings.seed, progress.part(0.4, 1))
    tights = progress.each([typed[0]] * RUNS)
    runs = [(tight, _canopies(rows.x, tight, rng, MOST_CLUSTERS)) for tight, _ in tights]
    counts = [len(centers) for _, centers in runs]
    if max(counts) > MOST_CLUSTERS:
        message = Text("This threshold gives over {most} clusters. Raise it.", most=MOST_CLUSTERS)
        raise InputError(message, "tight")
    return rows, runs, float(np.mean(counts))


def _canopies(points: Floats, tight: float, rng: np.random.Generator, most: int) -> Floats:
    """Pick random rows as centers, each removing the rows within `tight`; stop after `most`."""
    remaining, centers = points[rng.permutation(len(points))], list[Floats]()
    while len(remaining) and len(centers) <= most:
        centers.append(remaining[0].copy())  # a view would keep all the waiting rows in memory
        offsets = remaining - remaining[0]
        remaining = remaining[np.einsum("ij,ij->i", offsets, offsets) > tight**2]
    return np.array(centers)


def _scan_thresholds(rows: Rows, rng: np.random.Generator, progress: Progress) -> Iterator[Run]:
    """Yield runs at ever smaller thresholds, without the canopies that hold hardly any rows."""
    radius = np.sqrt(min(rows.variance, 100 * rows.spread))  # capped, against outliers
    smallest, most = min(SMALLEST_CANOPY, len(rows) // 5), 3 * MOST_AUTOMATIC_CLUSTERS
    for tight, _ in progress.each((radius * np.geomspace(2.5, 2.5 / 32, 24)).repeat(RUNS).tolist()):
        if len(centers := _canopies(rows.x, tight, rng, most)) > most:
            return
        sizes = np.bincount(nearest_centers(rows, centers), minlength=len(centers))
        yield tight, centers[sizes >= smallest]


def _best_count(rows: Rows, runs: list[Run], seed: int, progress: Progress) -> int:
    """The count with the best Calinski-Harabasz index; for other than round groups, the peaks."""

    @cache
    def index(count: int) -> float:
        start = starting_centers(rows, count, "reliable", np.random.default_rng(seed), progress)
        within = max(start.inertia, 1e-9 * len(rows) * rows.spread)
        between = len(rows) * rows.variance - within
        return between / (count - 1) / within * max(len(rows) - count, 0)

    most = min(MOST_AUTOMATIC_CLUSTERS, max(2, len(rows) // 5), len(np.unique(rows.x, axis=0)))
    found = sorted({min(max(len(centers), 2), most) for _, centers in runs} | {2})
    best, earlier = max((count for count, _ in progress.each(found)), key=index), 0
    while best != earlier:
        earlier, best = best, max(range(max(best - 2, 2), min(best + 2, most) + 1), key=index)
    if index(best) >= 1.1 * index(min(2 * best, len(rows))):  # halving round groups lowers it
        return best
    peaks = _peak_count(Subsample.of(rows.x[subsample_rows(rows.x, rows.shuffled(), 2)]).jittered)
    return min(peaks, most) if peaks > 1 else best


def _peak_count(points: Floats) -> int:
    """The most groups whose valleys are all clearly deeper than the next. Points must differ."""
    leads = np.zeros(len(points))
    for count in NEIGHBOR_COUNTS:
        depths = _valley_depths(points, max(min(count, len(points) // 2 - 1), 1))
        lead = np.minimum(-np.diff(np.log(3 + np.append(depths, 0))), 1) * (depths >= LEAST_DEPTH)
        leads[: len(lead)] += lead / len(NEIGHBOR_COUNTS)
    return int(np.flatnonzero(leads >= CLEAR_LEAD).max(initial=-1)) + 2


def _valley_depths(points: Floats, count: int) -> Floats:
    """The persistence of the density's peaks, largest first, in units of the density's noise."""
    from scipy.cluster.hierarchy import DisjointSet

    distances, neighbors = nearest(points, points, count + 1)
    distances, neighbors = distances[:, 1:], neighbors[:, 1:]
    raw = np.log(distances.mean(1) + 1e-300)
    smooth = (raw + raw[neighbors].sum(1)) / (count + 1)
    noise = max(1.4826 * float(np.median(np.abs(raw - smooth))), 0.005)  # by the MAD
    sparseness = (raw + smooth) / (2 * noise)
    rows, places = np.nonzero(distances <= LONGEST_LINK * distances[:, -1][neighbors])
    links = np.column_stack([rows, neighbors[rows, places]])
    levels = sparseness[links].max(1)
    order = levels.argsort()

    # Links join the rows from the densest on down. Where two peaks meet, the lower one ends.
    groups, peaks, depths = DisjointSet(range(len(points))), dict[int, float](), []
    for (one, other), level in zip(links[order].tolist(), levels[order].tolist(), strict=True):
        roots = groups[one], groups[other]
        if groups.merge(*roots):
            met = [peaks.pop(root) for root in roots if root in peaks]
            depths += [min(level - max(met), FULL_DEPTH)] if len(met) == 2 else []
            if groups.subset_size(one) > count // 2 + 1:  # a mere handful of rows is no peak
                peaks[groups[one]] = min(met, default=level)
    return np.sort(depths + [FULL_DEPTH] * (len(peaks) - 1))[::-1]


class CanopyKernelFCM(KernelFCM):
    """Canopy counts the clusters, Gaussian kernel FCM fits them, and neighbors correct edges."""

    name = "ckfcm"
    label = Text("Canopy kernel FCM (C-KFCM)")
    phrase = Text("Canopy kernel fuzzy c-means")
    advice = Text(
        "Finds the number of clusters by itself, and lets neighbors correct rows at the edges."
    )
    parameters = (
        *THRESHOLDS,
        WIDTH,
        WholeNumber(
            "neighbors",
            Text("Neighbors that vote"),
            Text("A row is corrected when most of these are in another cluster. 0 corrects none."),
            10,
            minimum=0,
            maximum=100,
            advanced=True,
        ),
    )
    sources = (MCCALLUM, ZHANG_CHEN)
    counts_itself = True

    def count_clusters(self, rows: Rows, settings: Settings, progress: Progress) -> int:
        if (count := int(_run_canopies(rows, settings, progress)[2] + 0.5)) < 2:
            raise InputError(Text("This threshold gives a single cluster. Lower it."), "tight")
        return count

    def correct(self, assignment: Assignment, task: Task) -> Assignment:
        """Give a row its neighbors' mean memberships if most of them are in another cluster."""
        rows, labels, memberships = task.rows, assignment.labels, assignment.memberships
        reference = sample_indices(len(rows), REFERENCE_ROWS, task.settings.seed)
        count = min(task.settings.neighbors, len(reference) - 1)
        # The rows of a cluster too small to win the vote would all be corrected away.
        eligible = np.bincount(labels[reference], minlength=task.clusters)[labels] > count
        if len(reference) < len(rows):  # to save time, pass over rows deep in their cluster
            second, first = np.partition(memberships, -2, axis=1)[:, -2:].T
            eligible &= first < CERTAIN_RATIO * second
        corrected, revised = np.zeros(len(rows), bool), memberships.copy(order="K")
        points = rows.points(reference)
        for span, part in task.progress.each(rows.spans if count else []):
            queries = span.start + np.flatnonzero(eligible[span])
            found = reference[nearest(points, rows.points(queries), count + 1, part)[1]]
            self_last = np.argsort(found == queries[:, None], axis=1, kind="stable")
            neighbors = np.take_along_axis(found, self_last[:, :count], 1)
            outvoted = (labels[neighbors] != labels[queries, None]).sum(1) > count / 2
            corrected[queries[outvoted]] = True
            revised[queries[outvoted]] = memberships[neighbors[outvoted]].mean(1)
        labels = np.where(corrected, revised.argmax(1), labels)
        return replace(assignment, memberships=revised, labels=labels, corrected=corrected)

    def describe_count(self, settings: Settings) -> Text:
        if typed := _typed_thresholds(settings):
            return Text(
                "The number of clusters was the rounded mean of {runs} Canopy runs with the "
                "threshold T₂ = {tight}.",
                runs=RUNS,
                tight=format_number(typed[0]),
            )
        return Text(
            "The number of clusters came from Canopy runs over a range of thresholds, judged by "
            "the Calinski-Harabasz index or, for groups that are not round, by their connectivity."
        )

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        yield from super().describe(fitted)
        if fitted.settings.neighbors and (corrected := fitted.assignment.corrected) is not None:
            yield Text(
                "After the fit, a row took the mean memberships of its {neighbors} nearest "
                "neighbors when most of them were in another cluster; this changed "
                "{count:row|rows}.",
                neighbors=fitted.settings.neighbors,
                count=int(corrected.sum()),
            )

"""What a method is given, what it returns, and how it is declared."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
from msgspec import field
from msgspec.structs import replace

from ..core.arrays import Bools, Floats, Ints
from ..core.formats import format_number
from ..core.frozen import Frozen
from ..core.messages import Notice, Text
from ..core.parameters import Parameter, Settings
from ..core.progress import Progress
from ..core.threads import in_parallel, in_passes
from ..preparation.prepared import Prepared
from .geometry import Euclidean, Geometry, coinciding
from .loop import Solution, converge, rounding_error
from .rows import Rows
from .rules import Fuzzy, Rule
from .starts import fuzzy_swaps, is_among, random_rows, starting_centers, trial_sample

RESTARTS_PER_SCOUT = 3
SCOUTING_STEPS = 20
MOST_IMPROVEMENTS = 5
NEGLIGIBLE = 0.1  # of the tolerance


class Task(Frozen, eq=False):
    rows: Rows
    clusters: int
    settings: Settings
    progress: Progress
    axes: tuple[str, ...] = ()  # the names of the rows' coordinates
    start: Floats | None = None  # centers to run from, instead of trying starts
    zero: Floats | float = 0  # where the prepared values are all 0, in the rows' coordinates

    def during(self, start: float, stop: float) -> "Task":
        """The same task and sample, within a stretch of this one's progress."""
        task = replace(self, progress=self.progress.part(start, stop))
        vars(task)["sample"] = self.sample
        return task

    @cached_property
    def sample(self) -> Rows:
        return trial_sample(self.rows, self.clusters, self.settings.seed, self.progress)

    @cached_property
    def shuffled_sample(self) -> Rows:
        """The sample, in the order in which starts are drawn from it."""
        rows = self.sample
        return (
            rows.take(rows.shuffled()) if rows.keys and self.settings.start == "reliable" else rows
        )

    @cached_property
    def starts(self) -> list[Floats]:
        """The centers to try, without those that repeat an earlier start."""
        if self.start is not None:
            return [self.start]
        rng, starts = np.random.default_rng(self.settings.seed), dict[float, Floats]()
        for _ in range(self.settings.restarts):
            start = starting_centers(
                self.shuffled_sample, self.clusters, self.settings.start, rng, self.progress, starts
            )
            if not is_among(start.error, starts):
                starts[start.error] = start.centers
            if start.is_unbeatable:
                break
        return list(starts.values())

    def converge(
        self, rows: Rows, geometry: Geometry, rule: Rule, progress: Progress | None = None
    ) -> Solution[Geometry]:
        """The loop, with the user's limits. On a sample, the answer need only be rough."""
        tol, max_iter, stop = self.settings.tol, self.settings.max_iter, self.settings.stop
        if rough := rows is not self.rows:
            tol, stop = max(tol, 1e-3), "centers"
        progress = progress or self.progress.silent()
        return converge(rows, geometry, rule, progress, tol, max_iter, rough, stop)

    def converge_via_sample(
        self, geometry: Geometry, rule: Rule, progress: Progress
    ) -> Solution[Geometry]:
        """Converge on all rows, by way of the sample."""
        if self.sample is not self.rows and self.settings.tol:
            geometry = self.converge(self.sample, geometry, rule).geometry
        return self.converge(self.rows, geometry, rule, progress)

    def try_starts(self, rule: Rule) -> list[Solution[Euclidean]]:
        """Every start, run on the sample, best first."""
        rows = self.rows if self.start is not None else self.sample
        starts = self.progress.part(0, 1 if rows is self.rows else 0.3).each(self.starts)
        trials = [self.converge(rows, Euclidean(centers), rule, part) for centers, part in starts]
        if self.start is None and self.settings.start == "reliable" and isinstance(rule, Fuzzy):
            trials += self._improvements(rule, min(trials, key=lambda trial: trial.objective))
        return sorted(trials, key=lambda trial: trial.objective)

    def _improvements(
        self, rule: Fuzzy, best: Solution[Euclidean]
    ) -> Iterator[Solution[Euclidean]]:
        """Runs that each beat the one before: from a swap of centers, or else from random rows.

        K-means spends centers on tiny classes and stray rows, which FCM's optimum may not do.
        """
        rows, rng = self.shuffled_sample, np.random.default_rng(self.settings.seed)
        count = self.settings.restarts // RESTARTS_PER_SCOUT * (1 + (self.sample is self.rows))
        for _ in range(MOST_IMPROVEMENTS if count else 0):
            swaps = [*islice(fuzzy_swaps(rows, best.centers, rule, rng), count)]
            starts = chain(swaps, (random_rows(rows, self.clusters, rng) for _ in swaps))
            scouts = (self._scout(start, rule, best.objective) for start in starts)
            if (better := next(filter(None, scouts), None)) is None:
                return
            yield (best := better)

    def _scout(self, start: Floats, rule: Rule, bar: float) -> Solution[Euclidean] | None:
        """The run from a start, if a few rough steps bring it below the bar."""
        rows, limit = self.sample, min(self.settings.max_iter, SCOUTING_STEPS)
        scout = converge(rows, Euclidean(start), rule, self.progress.silent(), 3e-3, limit, True)
        if scout.objective >= bar * (1 - 1e-5):
            return None
        trial = self.converge(rows, scout.geometry, rule)
        # A collapse can have the lower objective, but it is no clustering.
        return None if coinciding(trial.centers, rows.spread) else trial

    def finish(self, trial: Solution[Euclidean], rule: Rule) -> Solution[Euclidean]:
        """One of `try_starts`, on all the rows. Only in single precision, if that will do."""
        if self.start is not None or self.sample is self.rows:
            return trial
        tol, max_iter, stop = self.settings.tol, self.settings.max_iter, self.settings.stop
        single = rounding_error(self.sample, trial.geometry, rule) < NEGLIGIBLE * tol
        progress = self.progress.part(0.3, 1)
        return converge(self.rows, trial.geometry, rule, progress, tol, max_iter, single, stop)


class Fit(Frozen, eq=False):
    """What a method learned: plain numbers and arrays, enough to assign any row.

    Projects save `learned` under its keys, so a released key keeps its name and its meaning.
    """

    centers: Floats  # in the method's own space
    fuzzifier: float  # 1 for a hard partition
    history: tuple[float, ...] = ()
    converged: bool = True
    learned: Mapping[str, Any] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(
        cls, solution: Solution[Any], fuzzifier: float, *notices: Notice, **learned: Any
    ) -> "Fit":
        return cls(
            solution.centers, fuzzifier, solution.history, solution.converged, learned, notices
        )

    def refined(self, solution: Solution[Any], *notices: Notice, **learned: Any) -> "Fit":
        """A fit that started from this one."""
        return Fit.of(solution, self.fuzzifier, *self.notices, *notices, **self.learned, **learned)

    def quoted(self, name: str) -> str:
        """A learned number, for a sentence."""
        return format_number(float(self.learned[name]))


class Assignment(Frozen, eq=False):
    """Rows in clusters."""

    memberships: Floats  # rows × clusters, summing to 1 (or to 0 for a row in no cluster)
    labels: Ints  # −1 for a row in no cluster
    objective: float
    typicalities: Floats | None = None  # rows × clusters; these do not sum to 1
    outlier_scores: Floats | None = None
    corrected: Bools | None = None  # rows that their neighbors moved to another cluster

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels + 1, minlength=self.memberships.shape[1] + 1)[1:]

    def renumbered(self, order: Ints) -> "Assignment":
        rows = len(self.labels)

        def reordered(values: Floats) -> Floats:
            lines = np.empty(values.shape[::-1], values.dtype)
            in_passes(lambda k: np.copyto(lines[k], values[:, order[k]]), range(len(order)), rows)
            return lines.T

        numbers = np.append(np.argsort(order), -1)  # so that −1 stays −1
        return replace(
            self,
            memberships=reordered(self.memberships),
            labels=numbers.take(self.labels),
            typicalities=None if self.typicalities is None else reordered(self.typicalities),
        )


class Fitted(Frozen, eq=False):
    """A finished fit with its inputs: what a method may read when it describes itself."""

    settings: Settings
    prepared: Prepared
    fit: Fit
    assignment: Assignment
    order: Ints  # the fit's clusters, in the order in which they are numbered

    @property
    def medoids(self) -> Ints | None:
        """The table's row (from 0) that is each cluster's center, if the centers are rows."""
        places = self.fit.learned.get("medoids")
        return None if places is None else self.prepared.core.rows[places[self.order]]


class Method(Frozen, kw_only=True):
    name: str
    label: Text
    phrase: Text | None = None  # its name within a sentence, if that is not the label
    advice: Text  # one sentence on when to use it
    sources: tuple[str, ...]
    fit: Callable[[Task], Fit]
    assign: Callable[[Fit, Rows, Progress], Assignment]
    # Its sentences in the methods paragraph. Without them, its options are listed.
    describe: Callable[[Fitted], Iterable[Text]] | None = None
    parameters: tuple[Parameter, ...] = ()  # its own options
    without: tuple[str, ...] = ()  # the general options that it has no use for
    # Whether `Fit.centers` are points among the rows. If not, centers are the clusters' means.
    has_centers: bool = True
    can_collapse: bool = True  # whether a high fuzzifier draws the centers together
    learns_shapes: bool = False  # whether it has covariances, which discount repeated features
    has_noise: bool = False  # whether it has a cluster for scattered rows, which is not counted
    makes_classes: bool = False  # whether its clusters are compact, and so serve as classes
    manhattan: bool = False  # whether it can measure Manhattan distances
    weighs_rows: bool = True  # whether it heeds a column of row weights
    # The method's own way to a number of clusters, for `--clusters auto`.
    count: Callable[[Rows, Settings, Progress], int] | None = None
    describe_count: Callable[[Settings], Text] | None = None
    # A last step on the rows that were fitted, which new rows do not get.
    correct: Callable[[Assignment, Task], Assignment] | None = None


def assign(rows: Rows, geometry: Euclidean, rule: Rule, progress: Progress) -> Assignment:
    return assign_with_costs(rows, geometry, rule, progress)[0]


def assign_with_costs(
    rows: Rows, geometry: Euclidean, rule: Rule, progress: Progress
) -> tuple[Assignment, Floats]:
    """The memberships that belong to the geometry's centers, and each row's share of J."""
    memberships = np.empty((len(geometry.centers), len(rows)))
    labels, costs = np.empty(len(rows), np.intp), np.empty(len(rows))

    def assign_block(index: int) -> None:
        progress.check()
        span = rows.spans[index]
        shares, costs[span] = rule.memberships(geometry.distances(rows.exact_block(index)))
        memberships[:, span], labels[span] = shares, _first_largest(shares)

    in_parallel(assign_block, range(len(rows.spans)))
    objective = costs.sum() if rows.weights is None else costs @ rows.weights
    return Assignment(memberships.T, labels, float(objective)), costs


def _first_largest(shares: Floats) -> Ints:
    """`argmax(0)`, without the transposed copy that makes that several times slower."""
    countdown = np.arange(len(shares), 0, -1, dtype=np.int16)[:, None]
    return len(shares) - ((shares == shares.max(0)) * countdown).max(0)

"""The base class of all clustering methods, what they are given, and what they return."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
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
from ..core.threads import in_parallel
from ..preparation.prepared import Prepared
from .batch import one_hot
from .geometry import Euclidean, Geometry, coinciding
from .initial import InitialPartitions
from .loop import Solution, converge, sweep
from .rows import Rows
from .rules import Fuzzy, Hard, Rule, first_largest
from .starts import MOST_FAILED_SWAPS, coreset, fuzzy_swaps, is_among, random_rows, starting_centers

SAMPLE_TOLERANCE = 1e-3  # less than a sample's centers differ from the table's anyway
RESTARTS_PER_SWAP = 3  # so many restarts earn one of FCM's swaps a round; two in a small table
MOST_SWAP_ROUNDS = 5
SCREENING_TOLERANCE, SCREENING_STEPS = 3e-3, 20  # for a first look at a swap

Trial = Solution[Euclidean]
Proposals = Iterator[tuple[dict[str, Any], Ints]]  # a method's options, and the labels they give


class Task(Frozen, eq=False):
    """The input of one fit, with the runs of the loop that methods build on."""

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
        """The rows on which starts and parameters are tried: `rows` itself, unless it is large."""
        return coreset(self.rows, self.clusters, self.settings.seed, self.progress)

    @cached_property
    def shuffled_sample(self) -> Rows:
        """The sample, in the order in which starts are drawn from it."""
        if self.sample.keys and self.settings.start == "reliable":
            return self.sample.take(self.sample.shuffled())
        return self.sample

    def _starts(self, patience: int) -> list[Floats]:
        """The distinct starting centers of the restarts, each after `patience` failed swaps."""
        rows, kind, known = self.shuffled_sample, self.settings.start, dict[float, Floats]()
        rng = np.random.default_rng(self.settings.seed)
        for _ in range(self.settings.restarts):
            start = starting_centers(rows, self.clusters, kind, rng, self.progress, known, patience)
            if not is_among(start.inertia, known):
                known[start.inertia] = start.centers
            if start.is_unbeatable:
                break
        return list(known.values())

    def converge(
        self, rows: Rows, geometry: Geometry, rule: Rule, progress: Progress | None = None
    ) -> Solution[Geometry]:
        """Run the loop with the user's limits; on other rows than the task's, approximately."""
        tol, max_iter, stop = self.settings.tol, self.settings.max_iter, self.settings.stop
        if approximate := rows is not self.rows:
            tol, stop = max(tol, SAMPLE_TOLERANCE), "centers"
        progress = progress or self.progress.silent()
        return converge(rows, geometry, rule, progress, tol, max_iter, approximate, stop)

    def converge_via_sample(
        self, start: Geometry, rule: Rule, progress: Progress
    ) -> Solution[Geometry]:
        """Converge on the sample, and from there on all rows."""
        if self.sample is not self.rows and self.settings.tol:
            start = self.converge(self.sample, start, rule).geometry
        return self.converge(self.rows, start, rule, progress)

    def try_starts(self, rule: Rule) -> list[Trial]:
        """Converge from every start on the sample. The lowest objective comes first."""
        if self.start is not None:
            return [self.converge(self.rows, Euclidean(self.start), rule, self.progress)]
        # On a coreset, long searches for the best k-means only delay FCM's own swaps.
        patience = MOST_FAILED_SWAPS if self.sample is self.rows or isinstance(rule, Hard) else 1
        progress = self.progress.part(0, 1 if self.sample is self.rows else 0.3)
        starts = progress.each(self._starts(patience))
        trials = [self.converge(self.sample, Euclidean(v), rule, part) for v, part in starts]
        if self.settings.start == "reliable" and isinstance(rule, Fuzzy):
            trials += self._swap_search(rule, min(trials, key=lambda trial: trial.objective))
        return sorted(trials, key=lambda trial: trial.objective)

    def _swap_search(self, rule: Fuzzy, best: Trial) -> Iterator[Trial]:
        """Yield ever better runs: from a swap of centers, or else from random rows.

        K-means spends centers on tiny classes and stray rows, which FCM's optimum may not do.
        """
        rows, rng = self.shuffled_sample, np.random.default_rng(self.settings.seed)
        count = self.settings.restarts // RESTARTS_PER_SWAP * (1 + (self.sample is self.rows))
        limits = SCREENING_TOLERANCE, min(self.settings.max_iter, SCREENING_STEPS)
        for _ in range(MOST_SWAP_ROUNDS if count else 0):
            swaps = [*islice(fuzzy_swaps(rows, best.centers, rule, rng), count)]
            for start in chain(swaps, (random_rows(rows, self.clusters, rng) for _ in swaps)):
                progress = self.progress.silent()
                trial = converge(self.sample, Euclidean(start), rule, progress, *limits, True)
                if trial.objective < best.objective * (1 - 1e-5):
                    trial = self.converge(self.sample, trial.geometry, rule)
                    # A collapse can have the lower objective, but it is no clustering.
                    if not coinciding(trial.centers, self.sample.spread):
                        yield (best := trial)
                        break
            else:
                return

    def finish(self, trial: Trial, rule: Rule) -> Trial:
        """Continue one of `try_starts` on all the rows."""
        if self.start is not None or self.sample is self.rows:
            return trial
        tol, max_iter, stop = self.settings.tol, self.settings.max_iter, self.settings.stop
        # No step in double precision is needed if it hardly differs on the sample.
        fast, exact = (
            trial.geometry.updated(sweep(blocks, trial.geometry, rule)[1]).centers
            for blocks in (self.sample.fast_blocks, self.sample.blocks)
        )
        approximate = np.abs(fast - exact).max() < 0.1 * tol * np.sqrt(self.sample.spread)
        progress = self.progress.part(0.3, 1)
        return converge(self.rows, trial.geometry, rule, progress, tol, max_iter, approximate, stop)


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
    def of(cls, solution: Solution[Any], fuzzifier: float, **learned: Any) -> "Fit":
        return cls(solution.centers, fuzzifier, solution.history, solution.converged, learned)

    def adding(self, *notices: Notice, **learned: Any) -> "Fit":
        """The same fit with more notices and learned values."""
        return replace(self, learned={**self.learned, **learned}, notices=(*self.notices, *notices))

    def refined(self, solution: Solution[Any], **learned: Any) -> "Fit":
        """The fit of a run that started from this one."""
        return Fit.of(solution, self.fuzzifier, **self.learned, **learned).adding(*self.notices)

    def quoted(self, name: str) -> str:
        """A learned number, formatted for a sentence."""
        return format_number(float(self.learned[name]))


class Assignment(Frozen, eq=False):
    """The memberships and labels of some rows."""

    memberships: Floats  # rows × clusters, summing to 1 (or to 0 for a row in no cluster)
    labels: Ints  # −1 for a row in no cluster
    objective: float
    typicalities: Floats | None = None  # rows × clusters; these do not sum to 1
    outlier_scores: Floats | None = None
    corrected: Bools | None = None  # rows that their neighbors moved to another cluster

    @classmethod
    def hard(cls, labels: Ints, clusters: int, objective: float) -> "Assignment":
        return cls(one_hot(labels, clusters).T, labels, objective)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels + 1, minlength=self.memberships.shape[1] + 1)[1:]

    def renumbered(self, order: Ints) -> "Assignment":
        """The same assignment, in which the cluster `order[k]` has become the cluster k."""
        memberships = self.memberships.T[order].T  # keeps each cluster's column in one piece
        typicalities = None if self.typicalities is None else self.typicalities.T[order].T
        labels = np.append(np.argsort(order), -1).take(self.labels)  # −1 stays −1
        return replace(self, memberships=memberships, labels=labels, typicalities=typicalities)


class Fitted(Frozen, eq=False):
    """A finished fit with its inputs: what a method may read when it describes itself."""

    settings: Settings
    prepared: Prepared
    fit: Fit
    assignment: Assignment
    medoids: Ints | None


class Method(ABC):
    """A clustering method. It holds no state: `fit` returns all that `assign` needs."""

    name: str
    label: Text
    phrase: Text | None = None  # its name within a sentence, if that is not the label
    advice: Text  # one sentence on when to use it
    sources: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()  # its own options
    without: tuple[str, ...] = ()  # the general options that it has no use for
    has_centers = True  # whether `Fit.centers` lie among the rows; if not, means are reported
    can_collapse = True  # whether a high fuzzifier draws the centers together
    learns_shapes = False  # whether it has covariances, which discount repeated features
    has_noise = False  # whether it has a cluster for scattered rows, which is not counted
    makes_classes = False  # whether its clusters are compact, and so serve as classes
    manhattan = False  # whether it can measure Manhattan distances
    weighs_rows = True  # whether it heeds a column of row weights
    counts_itself = False  # whether it has its own way to an automatic number of clusters

    @abstractmethod
    def fit(self, task: Task) -> Fit: ...

    def geometry(self, fit: Fit) -> Euclidean:
        return Euclidean(fit.centers)

    def rule(self, fit: Fit) -> Rule:
        return Fuzzy(fit.fuzzifier) if fit.fuzzifier > 1 else Hard()

    def assign(self, fit: Fit, rows: Rows, progress: Progress) -> Assignment:
        """Place any rows, fitted or new, in the clusters."""
        return assign(rows, self.geometry(fit), self.rule(fit), progress)[0]

    def correct(self, assignment: Assignment, task: Task) -> Assignment:
        """Take a last step on the rows that were fitted, which new rows do not get."""
        return assignment

    def count_clusters(self, rows: Rows, settings: Settings, progress: Progress) -> int:
        """The automatic number of clusters. Where `fit` finds it, the least possible will do."""
        return 2

    def describe_count(self, settings: Settings) -> Text | None:
        return None

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        """Its sentences in the methods paragraph. By default, its options are listed."""
        for option in self.parameters:
            if option.applies(fitted.settings):
                value = option.spell(fitted.settings[option.name])
                yield Text("{option} was {value}.", option=option.label, value=value)


class SearchedMethod(Method):
    """A method that takes part in the automatic search for natural groups."""

    penalty: float  # the adjusted Rand index that its proposals must gain over the simplest ones

    @abstractmethod
    def propose(self, initial: InitialPartitions, counts: list[int], thorough: bool) -> Proposals:
        """Fit a subsample roughly, for rising numbers of clusters. `thorough` tries more ways."""

    @abstractmethod
    def describe_groups(self, options: Mapping[str, Any]) -> Text:
        """What a proposal with these options finds, such as "3 round groups"."""


def assign(
    rows: Rows, geometry: Euclidean, rule: Rule, progress: Progress
) -> tuple[Assignment, Floats]:
    """Compute the memberships for the geometry's centers, and each row's term of the objective."""
    memberships = np.empty((len(geometry.centers), len(rows)))
    labels, costs = np.empty(len(rows), np.intp), np.empty(len(rows))

    def assign_block(span: slice) -> None:
        progress.check()
        shares, costs[span] = rule.memberships(geometry.distances(rows.block(span)))
        memberships[:, span], labels[span] = shares, first_largest(shares)

    in_parallel(assign_block, rows.spans)
    objective = costs.sum() if rows.weights is None else costs @ rows.weights
    return Assignment(memberships.T, labels, float(objective)), costs

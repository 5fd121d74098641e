"""Gath-Geva: each cluster is a Gaussian, with a center, a share of the rows and a covariance."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen
from ...core.messages import Text
from ...core.parameters import AUTO, Choice
from ...core.progress import Progress
from ...preparation.steps.rotation import require_few_axes
from ..gaussians import Moments, covariances, indicators, prior_strength
from ..geometry import Euclidean, Sums, nearest_centers
from ..groupings import FEW, Groupings
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..rows import Block, Rows
from ..rules import Rule, at_least
from ..subsample import Subsample, least_variances, subsample_rows
from .gk import MOST_FEATURES

USUAL_FUZZIFIER = 2.0
# Graded, and at m = 2, a cluster's median row has at most these log-odds against another cluster.
# Memberships then fall between two centers about as steeply as those of fuzzy c-means do.
GRADED_LOG_ODDS = 3.25
START_GROUPS = {
    "kmeans": Text("k-means"),
    "graph": Text("spectral clustering"),
    "local": Text("spectral clustering in the metric of near neighbors"),
    "whitened": Text("k-means on whitened rows"),
    "joined": Text("small k-means clusters, joined by single linkage"),
}


class Posterior(Frozen):
    """u ∝ d^(−2/(m−1)), from ln d². A row pulls with u, so that m = 2 is a Gaussian mixture."""

    fuzzifier: float

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        nearest = distances.min(0)
        distances -= nearest
        distances *= -1 / (self.fuzzifier - 1)
        shares = np.exp(at_least(distances, -500.0), out=distances)
        totals = shares.sum(0)
        shares *= 1 / totals
        return shares, nearest - (self.fuzzifier - 1) * np.log(totals)

    weights = memberships


class Graded(Frozen):
    """Posteriors whose log-odds are divided by a temperature. No row changes its cluster."""

    posterior: Posterior
    temperatures: Floats  # a row's own cluster × the other cluster

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        log_odds, others = distances - distances.min(0), 1 - np.eye(len(distances))
        # Near a border the temperatures of both sides blend, so that no membership jumps there.
        lowest = np.where(others, self.temperatures, np.inf).min()
        sides = np.exp(at_least(-log_odds / lowest, -500.0))
        cooled = log_odds * (others @ sides) / ((self.temperatures * others).T @ sides)
        return self.posterior.memberships(cooled)[0], self.posterior.memberships(distances)[1]

    weights = memberships


class Probabilistic(Euclidean):
    """ln d² = ½ ln det F − ln π + ½ (x − v)ᵀ F⁻¹ (x − v)."""

    shares: Floats
    covariances: Floats  # one for each cluster, or one for all
    least: Floats  # the least variance on each axis
    row_weight: float = 1.0  # the mean one

    needs_double = True
    jitter = 1e-7  # shrinkage leaves the steps slightly off the objective's own minimum

    def state(self, radius: float) -> Floats:
        return np.r_[super().state(radius), self.shares, self.covariances.ravel() / radius**2]

    def at(self, state: Floats, radius: float) -> Self:
        centers, shares, rest = np.split(state, np.cumsum([self.centers.size, len(self.shares)]))
        shapes, shares = rest.reshape(self.covariances.shape), np.maximum(shares, 1e-12)
        moved = super().at(centers, radius)
        return replace(moved, shares=shares / shares.sum(), covariances=shapes * radius**2)

    @cached_property
    def _whiteners(self) -> tuple[Floats, Floats]:
        """And each cluster's ln d² at its center."""
        units = np.sqrt(self.least)
        variances, axes = np.linalg.eigh(self.covariances / np.outer(units, units))
        variances = np.maximum(variances, 1)
        whiteners = np.swapaxes(axes / np.sqrt(2 * variances)[:, None], 1, 2) / units
        log_volumes = np.log(2 * np.pi * variances * self.least).sum(1) / 2
        return whiteners, log_volumes - np.log(self.shares)

    def distances(self, block: Block) -> Floats:
        whiteners, at_centers = self._whiteners
        distances = np.empty((len(self.centers), len(block.squares)))
        white, offsets = np.empty((2, *block.points.shape))
        for cluster, center in enumerate(self.centers):
            if cluster < len(whiteners):
                whitener = whiteners[cluster]
                np.matmul(whitener, block.points, out=white)
            np.subtract(white, (whitener @ center)[:, None], out=offsets)
            np.einsum("ij,ij->j", offsets, offsets, out=distances[cluster])
        return distances + at_centers[:, None]

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        return self.add_up(block, *rule.weights(self.distances(block)))

    def add_up(self, block: Block, pulls: Floats, costs: Floats) -> Sums:
        objective, moments = super().add_up(block, pulls, costs)
        scatters = np.empty((len(self.centers), *self.covariances.shape[1:]))
        for center, pull, scatter in zip(self.centers, pulls, scatters, strict=True):
            felt = np.flatnonzero(pull > 1e-14 * self.row_weight)
            some = felt if 2 * len(felt) < len(pull) else slice(None)
            offsets = (block.points[:, some] - center[:, None]) * np.sqrt(pull[some])
            np.matmul(offsets, offsets.T, out=scatter)
        return objective, moments, scatters

    def moved(self, moments: Floats, *more: Floats) -> Self:
        moved, masses = super().moved(moments), moments[:, -2] / self.row_weight + 1e-200
        shifts = (moved.centers - self.centers) * np.sqrt(masses)[:, None]
        scatters = more[0] / self.row_weight - shifts[:, None] * shifts[..., None]
        shapes = covariances(masses, scatters, len(self.covariances) > 1, np.diag(self.least))
        return replace(moved, shares=masses / masses.sum(), covariances=shapes)


def fit(task: Task) -> Fit:
    require_few_axes(task.rows.x, MOST_FEATURES, GG.label)
    settings, rows = task.settings, task.rows
    some = Rows.of(rows.points(subsample_rows(rows.x, rows.shuffled(), task.clusters)))
    if len(np.unique(some.x, axis=0)) < task.clusters:  # nearly all rows are equal
        some = Rows.of(np.unique(rows.points(), axis=0))
    fuzzifier = USUAL_FUZZIFIER if settings.fuzzifier == AUTO else settings.fuzzifier
    row_weight = 1.0 if rows.weights is None else float(rows.weights.mean())
    start = replace(_start(task, some), row_weight=row_weight)
    solution = task.converge(rows, start, Posterior(fuzzifier), task.progress.part(0.3, 1))
    learned = {
        name: getattr(solution.geometry, name) for name in ("shares", "covariances", "least")
    }
    if settings.memberships == "graded":
        distances = solution.geometry.distances(some.block(slice(None)))
        learned["temperatures"] = _temperatures(distances)
    return Fit.of(solution, fuzzifier, **learned)


def _temperatures(costs: Floats) -> Floats:
    """From clusters × rows of negative log-posteriors, less any constant for each row."""
    labels, log_odds = costs.argmin(0), costs - costs.min(0)
    medians = np.zeros((len(costs), len(costs)))
    for cluster in np.unique(labels):
        medians[cluster] = np.median(log_odds[:, labels == cluster], axis=1)
    return np.maximum(medians / GRADED_LOG_ODDS, 1)


def _start(task: Task, some: Rows) -> Probabilistic:
    """The likeliest of the mixtures that grow from some groupings of a subsample."""
    own, subsample = task.settings.covariance != "shared", Subsample.of(some.x)
    starts = indicators(np.array(list(_first_groups(task, some, subsample))), task.clusters)
    least = 1e-6 * _typical_variances(some.x)
    if len(np.unique(some.x, axis=0)) > task.clusters:  # or else nothing is left to round
        memberships, likelihoods = Moments(subsample).refine(starts, own, task.progress)
        starts, least = memberships[[likelihoods.argmax()]], least + least_variances(some.x)
    pulls = starts[0] + 1e-100
    centers = pulls @ some.x / pulls.sum(1)[:, None]
    blank = np.zeros((task.clusters if own else 1, some.width, some.width))
    rough = Probabilistic(centers, pulls.mean(1), blank, least)
    return rough.moved(*rough.add_up(some.block(slice(None)), pulls, pulls[0])[1:])


def _first_groups(task: Task, some: Rows, subsample: Subsample) -> Iterator[Ints]:
    if task.start is not None:
        yield nearest_centers(some, task.start)
        return
    groupings = Groupings(subsample, task.clusters, task.progress.silent())
    usual = list(START_GROUPS) if task.clusters <= FEW else ["kmeans"]
    asked = task.settings.start_groups
    for kind, _ in task.progress.part(0, 0.3).each(usual if asked == "best" else [asked]):
        yield getattr(groupings, kind).at(task.clusters)


def _typical_variances(points: Floats) -> Floats:
    """Of each column, unmoved by outliers, and never 0."""
    squares = np.square(points - np.median(points, axis=0))
    typical = np.where(np.median(squares, axis=0) > 0, np.median(squares, axis=0), squares.mean(0))
    return np.maximum(typical, 1e-24 * typical.max())


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    learned, posterior = dict(fit.learned), Posterior(fit.fuzzifier)
    temperatures = learned.pop("temperatures", None)
    rule = posterior if temperatures is None else Graded(posterior, temperatures)
    return assign(rows, Probabilistic(fit.centers, **learned), rule, progress)


def describe(fitted: Fitted) -> Iterator[Text]:
    settings = fitted.settings
    if settings.covariance == "shared":
        yield Text("All clusters shared one fuzzy covariance.")
    else:
        yield Text(
            "Each cluster had its own fuzzy covariance, shrunk toward the pooled one as if by "
            "{count} more rows.",
            count=prior_strength(fitted.fit.centers.shape[1]),
        )
    if settings.start_centers is None and settings.start_groups in START_GROUPS:
        yield Text("The first groups came from {kind}.", kind=START_GROUPS[settings.start_groups])
    elif settings.start_centers is None:
        yield Text("Of several first groupings, the one with the highest likelihood was kept.")
    if settings.memberships == "graded":
        yield Text(
            "Memberships were graded: the log-odds between a row's cluster and each other one were "
            "scaled down until their median in the cluster was about {most:g}, or less.",
            most=round(GRADED_LOG_ODDS / (fitted.fit.fuzzifier - 1), 2),
        )


COVARIANCE = Choice(
    "covariance",
    Text("Shapes of the clusters"),
    Text("Each cluster can have its own shape and spread. One shape for all suits small tables."),
    "own",
    choices={AUTO: Text("Automatic"), "own": Text("Each its own"), "shared": Text("One for all")},
)

GG = Method(
    name="gg",
    label=Text("Gath-Geva"),
    phrase=Text("the Gath-Geva algorithm"),
    advice=Text("For groups that are long, tilted or unequal in size, as most real groups are."),
    sources=(
        "Gath, I. and Geva, A. B. (1989). Unsupervised optimal fuzzy clustering. IEEE Transactions "
        "on Pattern Analysis and Machine Intelligence 11(7), 773–780.",
    ),
    fit=fit,
    assign=assign_rows,
    learns_shapes=True,
    describe=describe,
    parameters=(
        COVARIANCE,
        Choice(
            "memberships",
            Text("Kind of memberships"),
            Text(
                "Graded memberships fall gradually from one cluster to the next. Probabilities are "
                "nearly all 0 or 1. The clusters are the same."
            ),
            "graded",
            choices={"graded": Text("Graded"), "probabilities": Text("Probabilities")},
            advanced=True,
        ),
        Choice(
            "start_groups",
            Text("First groups"),
            Text("Where Gath-Geva starts, which can change its result. Usually, try them all."),
            "best",
            choices={
                "best": Text("The best of all"),
                "kmeans": Text("K-means"),
                "graph": Text("Neighbor graph"),
                "local": Text("Neighbor graph, for long groups"),
                "whitened": Text("K-means on whitened rows"),
                "joined": Text("Joined pieces, for unequal groups"),
            },
            advanced=True,
        ),
    ),
    without=("balance", "start", "restarts"),
    can_collapse=False,
)

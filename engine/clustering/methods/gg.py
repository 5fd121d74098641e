"""Gath-Geva: each cluster is a Gaussian, with a center, a share of the rows and a covariance."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.frozen import Frozen
from ...core.messages import Text
from ...core.parameters import AUTO, Choice
from ...preparation.steps.rotation import require_few_axes
from ..batch import one_hot
from ..gaussians import MixtureFitter, prior_strength, shrunk_covariances
from ..geometry import Euclidean, nearest_centers
from ..initial import FEW_CLUSTERS, InitialPartitions
from ..method import Fit, Fitted, Proposals, SearchedMethod, Task
from ..rows import Block, Rows
from ..rules import Rule, safe_exp
from ..subsample import Subsample, least_variances, subsample_rows
from .gk import MOST_FEATURES, Mahalanobis

USUAL_FUZZIFIER = 2.0
# Graded, and at m = 2, a cluster's median row has at most these log-odds against another cluster.
# Memberships then fall between two centers about as steeply as those of fuzzy c-means do.
GRADED_LOG_ODDS = 3.25
START_ITERATIONS, THOROUGH_ITERATIONS, QUICK_ITERATIONS = 30, 8, 4  # of EM on the subsample
MOST_JOINED = 5  # clusters; further ones would only be stray rows
MOST_OWN_SHAPES = 6  # clusters, in a quick search
LEARNED = ("shares", "covariances", "least")  # of a `Mixture`
START_GROUPS = {
    "kmeans": Text("k-means"),
    "graph": Text("spectral clustering"),
    "local": Text("spectral clustering in the metric of near neighbors"),
    "whitened": Text("k-means on whitened rows"),
    "joined": Text("small k-means clusters, joined by single linkage"),
}


class Posterior(Frozen):
    """The rule u ∝ d^(−2/(m−1)), from ln d². The weights are u, so m = 2 is a Gaussian mixture."""

    fuzzifier: float

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        nearest = distances.min(0)
        distances -= nearest
        distances *= -1 / (self.fuzzifier - 1)
        memberships = safe_exp(distances)
        totals = memberships.sum(0)
        memberships *= 1 / totals
        return memberships, nearest - (self.fuzzifier - 1) * np.log(totals)

    weights = memberships


class Graded(Posterior):
    """Posteriors whose log-odds are divided by a temperature. No row changes its cluster."""

    temperatures: Floats  # a row's own cluster × the other cluster

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        log_odds, others = distances - distances.min(0), 1 - np.eye(len(distances))
        # Near a border the temperatures of both sides blend, so that no membership jumps there.
        blend = safe_exp(-log_odds / np.where(others, self.temperatures, np.inf).min())
        tempered = log_odds * (others @ blend) / ((self.temperatures * others).T @ blend)
        return super().memberships(tempered)[0], super().memberships(distances)[1]


class Mixture(Mahalanobis):
    """Gath and Geva's distance, as ln d² = ½ ln det F − ln π + ½ (x − v)ᵀ F⁻¹ (x − v)."""

    shares: Floats  # π
    covariances: Floats  # F: one for each cluster, or one for all
    least: Floats  # the least variance on each axis
    mean_row_weight: float = 1.0

    objective_noise = 1e-7  # shrinkage leaves the steps slightly off the objective's own minimum

    def to_vector(self, radius: float) -> Floats:
        covariances = self.covariances.ravel() / radius**2
        return np.concatenate([super().to_vector(radius), self.shares, covariances])

    def from_vector(self, vector: Floats, radius: float) -> Self:
        centers, shares, rest = np.split(vector, np.cumsum([self.centers.size, len(self.shares)]))
        shapes, shares = rest.reshape(self.covariances.shape), np.maximum(shares, 1e-12)
        moved = super().from_vector(centers, radius)
        return replace(moved, shares=shares / shares.sum(), covariances=shapes * radius**2)

    @cached_property
    def whiteners(self) -> Floats:
        units = np.sqrt(self.least)
        variances, axes = np.linalg.eigh(self.covariances / np.outer(units, units))
        return (axes / np.sqrt(2 * np.maximum(variances, 1))[:, None]).mT / units

    def distances(self, block: Block) -> Floats:
        # The density at a center is det W / π^(p/2), since WᵀW = F⁻¹/2.
        log_peaks = np.linalg.slogdet(self.whiteners / np.sqrt(np.pi))[1] + np.log(self.shares)
        return super().distances(block) - log_peaks[:, None]

    fast_distances = distances  # logarithms may be negative

    def updated(self, moments: Floats, *more: Floats) -> Self:
        moved, masses = super().updated(moments), moments[:, -2] / self.mean_row_weight + 1e-200
        shifts = (moved.centers - self.centers) * np.sqrt(masses)[:, None]
        scatters = more[0] / self.mean_row_weight - shifts[:, None] * shifts[..., None]
        per_cluster = len(self.covariances) > 1
        shapes = shrunk_covariances(masses, scatters, per_cluster, np.diag(self.least))
        return replace(moved, shares=masses / masses.sum(), covariances=shapes)


class GathGeva(SearchedMethod):
    """A Gaussian mixture, fitted by EM from the likeliest of several first groupings."""

    name = "gg"
    label = Text("Gath-Geva")
    phrase = Text("the Gath-Geva algorithm")
    advice = Text("For groups that are long, tilted or unequal in size, as most real groups are.")
    sources = (
        "Gath, I. and Geva, A. B. (1989). Unsupervised optimal fuzzy clustering. IEEE Transactions "
        "on Pattern Analysis and Machine Intelligence 11(7), 773–780.",
    )
    learns_shapes = True
    parameters = (
        Choice(
            "covariance",
            Text("Shapes of the clusters"),
            Text(
                "Each cluster can have its own shape and spread. One shape for all suits small "
                "tables."
            ),
            "own",
            choices={
                AUTO: Text("Automatic"),
                "own": Text("Each its own"),
                "shared": Text("One for all"),
            },
        ),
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
    )
    without = ("balance", "start", "restarts")
    can_collapse = False
    penalty = 0.01

    def fit(self, task: Task) -> Fit:
        require_few_axes(task.rows.x, MOST_FEATURES, self.label)
        settings, rows = task.settings, task.rows
        points = rows.points(subsample_rows(rows.x, rows.shuffled(), task.clusters))
        if len(np.unique(points, axis=0)) < task.clusters:  # nearly all rows are equal
            points = np.unique(rows.points(), axis=0)
        rule = Posterior(USUAL_FUZZIFIER if settings.fuzzifier == AUTO else settings.fuzzifier)
        start = replace(_start(task, points), mean_row_weight=rows.weights_or_ones.mean())
        solution = task.converge(rows, start, rule, task.progress.part(0.3, 1))
        mixture = solution.geometry
        learned = {name: getattr(mixture, name) for name in LEARNED}
        if settings.memberships == "graded":
            learned["temperatures"] = _temperatures(mixture.distances(Rows.of(points).block()))
        return Fit.of(solution, rule.fuzzifier, **learned)

    def geometry(self, fit: Fit) -> Euclidean:
        return Mixture(fit.centers, **{name: fit.learned[name] for name in LEARNED})

    def rule(self, fit: Fit) -> Rule:
        if "temperatures" in fit.learned:
            return Graded(fit.fuzzifier, fit.learned["temperatures"])
        return Posterior(fit.fuzzifier)

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        settings = fitted.settings
        if settings.covariance == "shared":
            yield Text("All clusters shared one fuzzy covariance.")
        else:
            yield Text(
                "Each cluster had its own fuzzy covariance, shrunk toward the pooled one as if by "
                "{count} more rows.",
                count=prior_strength(fitted.fit.centers.shape[1]),
            )
        kind = START_GROUPS.get(settings.start_groups)
        if settings.start_centers is None and kind:
            yield Text("The first groups came from {kind}.", kind=kind)
        elif settings.start_centers is None:
            yield Text("Of several first groupings, the one with the highest likelihood was kept.")
        if settings.memberships == "graded":
            yield Text(
                "Memberships were graded: the log-odds between a row's cluster and each other one "
                "were scaled down until their median in the cluster was about {most:g}, or less.",
                most=round(GRADED_LOG_ODDS / (fitted.fit.fuzzifier - 1), 2),
            )

    def propose(self, initial: InitialPartitions, counts: list[int], thorough: bool) -> Proposals:
        """A quick search tries a covariance for each cluster only from k-means."""
        most = {
            "kmeans": counts[-1],
            "whitened": FEW_CLUSTERS,
            "local": FEW_CLUSTERS * thorough,
            "joined": MOST_JOINED,
        }
        starts = {
            (count, kind): labels
            for kind, limit in most.items()
            if (tried := [count for count in counts if count <= limit])
            for count, labels in zip(tried, getattr(initial, kind)(tried), strict=True)
        }
        shared = sorted(starts, key=lambda start: start[0])
        few = [(count, "kmeans") for count in counts if count <= max(MOST_OWN_SHAPES, counts[0])]
        fitter = MixtureFitter(initial.subsample)
        max_iter = THOROUGH_ITERATIONS if thorough else QUICK_ITERATIONS
        for covariance, chosen in (("shared", shared), ("own", shared if thorough else few)):
            partitions = np.array([starts[start] for start in chosen])
            refined = fitter.refine(partitions, covariance == "own", max_iter, initial.progress)
            for (count, kind), labels in zip(chosen, refined, strict=True):
                yield {"covariance": covariance, "start_groups": kind, "clusters": count}, labels

    def describe_groups(self, options: Mapping[str, Any]) -> Text:
        count = options["clusters"]
        if options["covariance"] == "own":
            return Text("{count} groups that each have their own shape and spread", count=count)
        return Text("{count} groups with a common shape", count=count)


def _temperatures(distances: Floats) -> Floats:
    """The temperatures of `Graded`, from a mixture's distances to some rows."""
    labels, log_odds = distances.argmin(0), distances - distances.min(0)
    medians = np.zeros((len(distances), len(distances)))
    for cluster in np.unique(labels):
        medians[cluster] = np.median(log_odds[:, labels == cluster], axis=1)
    return np.maximum(medians / GRADED_LOG_ODDS, 1)


def _start(task: Task, points: Floats) -> Mixture:
    """The likeliest of the mixtures that EM reaches from some groupings of a subsample."""
    own, subsample = task.settings.covariance != "shared", Subsample.of(points)
    if task.start is None:
        initial = InitialPartitions(subsample, task.progress.silent())
        usual = list(START_GROUPS) if task.clusters <= FEW_CLUSTERS else ["kmeans"]
        asked = task.settings.start_groups
        kinds = task.progress.part(0, 0.3).each(usual if asked == "best" else [asked])
        labels = [getattr(initial, kind)([task.clusters])[0] for kind, _ in kinds]
    else:
        labels = [nearest_centers(Rows.of(points), task.start)]
    starts, least = one_hot(np.array(labels), task.clusters), 1e-6 * _typical_variances(points)
    if len(np.unique(points, axis=0)) > task.clusters:  # or else nothing is left to round
        fitter = MixtureFitter(subsample)
        memberships, likelihoods = fitter.converge(starts, own, START_ITERATIONS, task.progress)
        starts, least = memberships[[likelihoods.argmax()]], least + least_variances(points)
    # One M step turns these memberships into a mixture on all the features.
    weights, width = starts[0] + 1e-100, points.shape[1]
    shapes = np.zeros((task.clusters if own else 1, width, width))
    blank = Mixture(weights @ points / weights.sum(1)[:, None], weights.mean(1), shapes, least)
    return blank.updated(*blank.weighted_sums(Rows.of(points).block(), weights, weights[0])[1:])


def _typical_variances(points: Floats) -> Floats:
    """A robust variance of each column, which is never 0."""
    squares = np.square(points - np.median(points, axis=0))
    typical = np.where(np.median(squares, axis=0) > 0, np.median(squares, axis=0), squares.mean(0))
    return np.maximum(typical, 1e-24 * typical.max())

"""Possibilistic c-means, alone and mixed with fuzzy memberships."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.frozen import Frozen
from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Number
from ...core.progress import Progress
from ..geometry import Euclidean, coinciding
from ..guard import keeps_clusters
from ..loop import sweep
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..rows import Rows
from ..rules import Fuzzy, at_least
from . import fcm

MOST_REDUCTIONS = 8  # of an automatic b


class Possibilistic(Frozen, eq=False):
    """PCM's rule: typicalities t = 1/(1 + (d²/η)^(1/(m−1))), and centers weighted by t^m."""

    fuzzifier: float
    etas: Floats  # each cluster's η: the squared distance at which the typicality is ½

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        logs = self.log_typicalities(distances)
        damping = np.exp(logs * (self.fuzzifier - 1))
        pulls = np.exp(at_least(logs * self.fuzzifier, -40.0))
        return pulls, np.einsum("ij,ij->j", distances, damping)

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        """The typicalities, in the place of memberships."""
        distances = np.maximum(distances, 1e-150 * self.etas[:, None])
        return np.exp(self.log_typicalities(distances)), self.weights(distances)[1]

    def log_typicalities(self, distances: Floats) -> Floats:
        exponents = np.log(distances / self.etas.astype(distances.dtype)[:, None])
        exponents *= 1 / (self.fuzzifier - 1)
        tails = np.exp(at_least(-np.abs(exponents), -40.0))
        return -(np.maximum(exponents, 0) + np.log(1 + tails))


class NormalizedPossibilistic(Possibilistic):
    """Typicalities scaled to sum to 1, with coinciding centers counted as the first of them."""

    merged_into: list[int]  # for each cluster, the first one that has the same center

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        distances = np.maximum(distances, 1e-150 * self.etas[:, None])
        logs = self.log_typicalities(distances)
        for cluster, first in enumerate(self.merged_into):
            if first != cluster:
                logs[first], logs[cluster] = np.maximum(logs[first], logs[cluster]), -np.inf
        shares = np.exp(logs - logs.max(0))
        return shares / shares.sum(0), self.weights(distances)[1]


class PossibilisticFuzzy(Frozen, eq=False):
    """PFCM's rule: centers weighted by a·u^m + b·t², where t = 1/(1 + b·d²/η)."""

    fuzzy: Fuzzy
    etas: Floats
    a: float
    b: float

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        typicalities, typical_costs = self._typicalities_and_costs(distances)
        pulls, costs = self.fuzzy.weights(distances)
        pulls *= self.a
        pulls += self.b * np.square(typicalities, out=typicalities)
        return pulls, self.a * costs + typical_costs

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        typical_costs = self._typicalities_and_costs(distances)[1]
        memberships, costs = self.fuzzy.memberships(distances)
        return memberships, self.a * costs + typical_costs

    def _typicalities_and_costs(self, distances: Floats) -> tuple[Floats, Floats]:
        typicalities = 1 / (1 + distances * (self.b / self.etas).astype(distances.dtype)[:, None])
        return typicalities, self.b * np.einsum("ij,ij->j", distances, typicalities)


def _etas(task: Task, plain: Fit) -> Floats:
    """η = Σ u^m d² / Σ u^m, for each cluster of the FCM solution."""
    centers, rule = plain.centers, Fuzzy(plain.fuzzifier)
    moments = sweep(task.rows.blocks(), Euclidean(centers), rule, task.progress)[1]
    means = moments / np.maximum(moments[:, -2:-1], 1e-300)
    squares = np.square(centers).sum(1)
    etas = means[:, -1] - 2 * (means[:, :-2] * centers).sum(1) + squares
    return np.maximum(etas, 1e-12 * (task.rows.spread + squares))


def fit_pcm(task: Task) -> Fit:
    """From FCM's centers, with a warning if some of them then coincide."""
    plain = fcm.fit(task.during(0, 0.4))
    rule = Possibilistic(plain.fuzzifier, _etas(task, plain))
    solution = task.converge_via_sample(Euclidean(plain.centers), rule, task.progress.part(0.4, 1))
    merged_into, notices = np.arange(task.clusters), []
    for first, second in coinciding(solution.centers, task.rows.spread):
        merged_into[second] = merged_into[first]
    if (distinct := len(set(merged_into))) < task.clusters:
        message = Text(
            "Some centers coincide, as often happens with this method. They count as one, which "
            "leaves {count:cluster|clusters}. Possibilistic fuzzy c-means keeps them apart.",
            count=distinct,
        )
        fix = Fix(Text("Use possibilistic fuzzy c-means"), {"method": "pfcm"})
        notices.append(Notice("centers_coincide", message, "warning", fix))
    return plain.refined(solution, *notices, reaches=rule.etas, repeats=merged_into)


def assign_pcm(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    geometry, etas = Euclidean(fit.centers), fit.learned["reaches"]
    rule = NormalizedPossibilistic(fit.fuzzifier, etas, fit.learned["repeats"].tolist())
    possibilistic = assign(rows, geometry, Possibilistic(fit.fuzzifier, etas), progress)
    return replace(assign(rows, geometry, rule, progress), typicalities=possibilistic.memberships)


def fit_pfcm(task: Task) -> Fit:
    """From FCM's centers. An automatic b is reduced until FCM's clusters survive."""
    plain = fcm.fit(task.during(0, 0.4))
    a, b = task.settings.membership_weight, task.settings.typicality_weight
    rule = PossibilisticFuzzy(
        Fuzzy(plain.fuzzifier), _etas(task, plain), a, 1.0 if b == AUTO else b
    )
    start = Euclidean(plain.centers)
    for _ in range(MOST_REDUCTIONS if b == AUTO else 0):
        trial = task.converge(task.sample, start, rule)
        if keeps_clusters(task.sample, plain.centers, trial.centers):
            break
        rule = replace(rule, b=rule.b / 3)
    solution = task.converge_via_sample(start, rule, task.progress.part(0.4, 1))
    return plain.refined(solution, reaches=rule.etas, a=a, b=rule.b)


def assign_pfcm(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    geometry, learned = Euclidean(fit.centers), fit.learned
    rule = PossibilisticFuzzy(Fuzzy(fit.fuzzifier), learned["reaches"], learned["a"], learned["b"])
    possibilistic = assign(rows, geometry, Possibilistic(2, rule.etas / rule.b), progress)
    return replace(assign(rows, geometry, rule, progress), typicalities=possibilistic.memberships)


FIXED_SCALES = Text("Each cluster's scale η was fixed from a preliminary fuzzy c-means fit.")


def describe_pcm(fitted: Fitted) -> Iterator[Text]:
    yield FIXED_SCALES
    yield Text(
        "Memberships are the typicalities scaled to sum to 1, with coinciding centers counted "
        "as one."
    )


def describe_pfcm(fitted: Fitted) -> Iterator[Text]:
    yield FIXED_SCALES
    yield Text(
        "Memberships and typicalities had the weights a = {a} and b = {b}.",
        a=fitted.fit.quoted("a"),
        b=fitted.fit.quoted("b"),
    )


PCM = Method(
    name="pcm",
    label=Text("Possibilistic c-means (PCM)"),
    phrase=Text("possibilistic c-means (PCM)"),
    advice=Text(
        "Tells how typical each row is of each cluster; centers of close groups may merge."
    ),
    sources=(
        "Krishnapuram, R. and Keller, J. M. (1993). A possibilistic approach to clustering. "
        "IEEE Transactions on Fuzzy Systems 1(2), 98–110.",
    ),
    fit=fit_pcm,
    assign=assign_pcm,
    describe=describe_pcm,
)
PFCM = Method(
    name="pfcm",
    label=Text("Possibilistic fuzzy c-means (PFCM)"),
    phrase=Text("possibilistic fuzzy c-means (PFCM)"),
    advice=Text(
        "Gives memberships and typicalities, so that a row between groups differs from a stray one."
    ),
    sources=(
        "Pal, N. R., Pal, K., Keller, J. M. and Bezdek, J. C. (2005). A possibilistic fuzzy "
        "c-means clustering algorithm. IEEE Transactions on Fuzzy Systems 13(4), 517–530.",
    ),
    fit=fit_pfcm,
    assign=assign_pfcm,
    describe=describe_pfcm,
    parameters=(
        Number(
            "membership_weight",
            Text("Weight of memberships a"),
            Text("Raise it to keep centers further apart, as in fuzzy c-means."),
            1.0,
            minimum=0,
            above=True,
            maximum=1000,
            advanced=True,
        ),
        Number(
            "typicality_weight",
            Text("Weight of typicalities b"),
            Text(
                "Raise it to give outliers less say. "
                "Automatic is 1, or less if clusters would be lost."
            ),
            AUTO,
            minimum=0,
            above=True,
            maximum=1000,
            advanced=True,
        ),
    ),
)

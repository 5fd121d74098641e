"""Possibilistic c-means, alone and mixed with fuzzy memberships."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen
from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO
from ...core.progress import Progress
from ..general_options import PositiveNumber
from ..geometry import Euclidean, coinciding
from ..loop import sweep
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..rows import Rows
from ..rules import Fuzzy, Rule, at_least
from .fcm import fit_fcm, keeps_clusters

MOST_REDUCTIONS = 8  # of an automatic b
FIXED_SCALES = Text("Each cluster's scale η was fixed from a preliminary fuzzy c-means fit.")
LOWEST_EXPONENT = -40.0  # keeps exp() above the subnormal numbers, which are slow


class Possibilistic(Frozen, eq=False):
    """PCM's rule: typicalities t = 1/(1 + (d²/η)^(1/(m−1))), and centers weighted by t^m."""

    fuzzifier: float
    etas: Floats  # each cluster's η: the squared distance at which the typicality is ½
    merged_into: Ints | None = None  # for each cluster, the first one that has the same center

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        logs = self._log_typicalities(distances)
        # With the optimal t, the objective's t^m·d² + η·(1 − t)^m comes to d²·t^(m−1).
        costs = np.einsum("ij,ij->j", distances, np.exp(logs * (self.fuzzifier - 1)))
        return np.exp(at_least(logs * self.fuzzifier, LOWEST_EXPONENT)), costs

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        """The typicalities; or, given `merged_into`, these merged and scaled to sum to 1."""
        distances = np.maximum(distances, 1e-150 * self.etas[:, None])
        logs, costs = self._log_typicalities(distances), self.weights(distances)[1]
        if self.merged_into is None:
            return np.exp(logs), costs
        for cluster, first in enumerate(self.merged_into):
            if first != cluster:
                logs[first], logs[cluster] = np.maximum(logs[first], logs[cluster]), -np.inf
        typicalities = np.exp(logs - logs.max(0))
        return typicalities / typicalities.sum(0), costs

    def _log_typicalities(self, distances: Floats) -> Floats:
        exponents = np.log(distances / self.etas.astype(distances.dtype)[:, None])
        exponents *= 1 / (self.fuzzifier - 1)
        # This is −logaddexp(0, exponents), which NumPy computes several times more slowly.
        tails = np.exp(at_least(-np.abs(exponents), LOWEST_EXPONENT))
        return -(np.maximum(exponents, 0) + np.log(1 + tails))


class PossibilisticFuzzy(Fuzzy, eq=False):
    """PFCM's rule: centers weighted by a·u^m + b·t², where t = 1/(1 + b·d²/η)."""

    etas: Floats
    a: float
    b: float

    def weights(self, distances: Floats) -> tuple[Floats, Floats]:
        typicalities, typical_costs = self._typicalities_and_costs(distances)
        weights, costs = super().weights(distances)
        weights *= self.a
        weights += self.b * np.square(typicalities, out=typicalities)
        return weights, self.a * costs + typical_costs

    def memberships(self, distances: Floats) -> tuple[Floats, Floats]:
        typical_costs = self._typicalities_and_costs(distances)[1]
        memberships, costs = super().memberships(distances)
        return memberships, self.a * costs + typical_costs

    def _typicalities_and_costs(self, distances: Floats) -> tuple[Floats, Floats]:
        typicalities = 1 / (1 + distances * (self.b / self.etas).astype(distances.dtype)[:, None])
        return typicalities, self.b * np.einsum("ij,ij->j", distances, typicalities)


class PCM(Method):
    """Starts from FCM's centers, and warns if some of them then coincide."""

    name = "pcm"
    label = Text("Possibilistic c-means (PCM)")
    phrase = Text("possibilistic c-means (PCM)")
    advice = Text(
        "Tells how typical each row is of each cluster; centers of close groups may merge."
    )
    sources = (
        "Krishnapuram, R. and Keller, J. M. (1993). A possibilistic approach to clustering. "
        "IEEE Transactions on Fuzzy Systems 1(2), 98–110.",
    )

    def fit(self, task: Task) -> Fit:
        plain = fit_fcm(task.during(0, 0.4))
        start, rule = Euclidean(plain.centers), Possibilistic(plain.fuzzifier, _etas(task, plain))
        solution = task.converge_via_sample(start, rule, task.progress.part(0.4, 1))
        merged_into = np.arange(task.clusters)
        for first, second in coinciding(solution.centers, task.rows.spread):
            merged_into[second] = merged_into[first]
        fit = plain.refined(solution, reaches=rule.etas, repeats=merged_into)  # the saved names
        if (distinct := len(set(merged_into))) == task.clusters:
            return fit
        message = Text(
            "Some centers coincide, as often happens with this method. They count as one, which "
            "leaves {count:cluster|clusters}. Possibilistic fuzzy c-means keeps them apart.",
            count=distinct,
        )
        fix = Fix(Text("Use possibilistic fuzzy c-means"), {"method": "pfcm"})
        return fit.adding(Notice("centers_coincide", message, "warning", fix))

    def rule(self, fit: Fit) -> Rule:
        return Possibilistic(fit.fuzzifier, fit.learned["reaches"], fit.learned["repeats"])

    def typicality_rule(self, fit: Fit) -> Rule:
        return Possibilistic(fit.fuzzifier, fit.learned["reaches"])

    def assign(self, fit: Fit, rows: Rows, progress: Progress) -> Assignment:
        typical = assign(rows, self.geometry(fit), self.typicality_rule(fit), progress)[0]
        return replace(super().assign(fit, rows, progress), typicalities=typical.memberships)

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        yield FIXED_SCALES
        yield Text(
            "Memberships are the typicalities scaled to sum to 1, with coinciding centers counted "
            "as one."
        )


class PFCM(PCM):
    """Starts from FCM's centers. An automatic b is reduced until FCM's clusters survive."""

    name = "pfcm"
    label = Text("Possibilistic fuzzy c-means (PFCM)")
    phrase = Text("possibilistic fuzzy c-means (PFCM)")
    advice = Text(
        "Gives memberships and typicalities, so that a row between groups differs from a stray one."
    )
    sources = (
        "Pal, N. R., Pal, K., Keller, J. M. and Bezdek, J. C. (2005). A possibilistic fuzzy "
        "c-means clustering algorithm. IEEE Transactions on Fuzzy Systems 13(4), 517–530.",
    )
    parameters = (
        PositiveNumber(
            "membership_weight",
            Text("Weight of memberships a"),
            Text("Raise it to keep centers further apart, as in fuzzy c-means."),
            1.0,
            maximum=1000,
            advanced=True,
        ),
        PositiveNumber(
            "typicality_weight",
            Text("Weight of typicalities b"),
            Text(
                "Raise it to give outliers less say. "
                "Automatic is 1, or less if clusters would be lost."
            ),
            AUTO,
            maximum=1000,
            advanced=True,
        ),
    )

    def fit(self, task: Task) -> Fit:
        plain = fit_fcm(task.during(0, 0.4))
        start, etas = Euclidean(plain.centers), _etas(task, plain)
        a, b = task.settings.membership_weight, task.settings.typicality_weight
        rule = PossibilisticFuzzy(plain.fuzzifier, etas, a, 1.0 if b == AUTO else b)
        for _ in range(MOST_REDUCTIONS if b == AUTO else 0):
            trial = task.converge(task.sample, start, rule)
            if keeps_clusters(task.sample, plain.centers, trial.centers):
                break
            rule = replace(rule, b=rule.b / 3)
        solution = task.converge_via_sample(start, rule, task.progress.part(0.4, 1))
        return plain.refined(solution, reaches=rule.etas, a=a, b=rule.b)

    def rule(self, fit: Fit) -> Rule:
        etas, a, b = (fit.learned[name] for name in ("reaches", "a", "b"))
        return PossibilisticFuzzy(fit.fuzzifier, etas, a, b)

    def typicality_rule(self, fit: Fit) -> Rule:
        """PFCM's t = 1/(1 + b·d²/η) is PCM's at m = 2, with η/b for η."""
        return Possibilistic(2, fit.learned["reaches"] / fit.learned["b"])

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        yield FIXED_SCALES
        yield Text(
            "Memberships and typicalities had the weights a = {a} and b = {b}.",
            a=fitted.fit.quoted("a"),
            b=fitted.fit.quoted("b"),
        )


def _etas(task: Task, plain: Fit) -> Floats:
    """The scale η = Σ u^m d² / Σ u^m of each cluster of the FCM solution."""
    centers, rule = plain.centers, Fuzzy(plain.fuzzifier)
    moments = sweep(task.rows.blocks, Euclidean(centers), rule, task.progress)[1]
    means = moments / np.maximum(moments[:, -2:-1], 1e-300)  # of x, of 1 and of |x|²
    squares = np.square(centers).sum(1)
    etas = means[:, -1] - 2 * np.vecdot(means[:, :-2], centers) + squares  # |x|² − 2x·v + |v|²
    return np.maximum(etas, 1e-12 * (task.rows.spread + squares))

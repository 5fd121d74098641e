"""The formulas that a thesis prints: of the weights, the scores and fuzzy c-means."""

from collections.abc import Iterator

from ...core.formulas import Formula, fraction, scripts, summed
from ...core.messages import Text
from ...result import Result
from .ranks import ranks_of

Explained = tuple[Text, Formula]  # a sentence, and the line that follows it

X, Y, Z, P = (scripts(letter, "ij") for letter in "xyzp")
LOW, HIGH = (scripts("x", "j", end) for end in ("min", "max"))
W, V, U_TO_M = scripts("w", "j"), scripts("v", "kj"), scripts("u", "ik", "m")
NEXT = ",\u2003\u2003"  # between two equations on a line
SQUARED_DISTANCE = scripts("d", "ik", "2")


def formulas(result: Result) -> Iterator[Explained]:
    """The formulas that this run used, if it ranked the rows or weighted the features."""
    if ranks_of(result) or result.feature_weights is not None:
        yield from _weights_and_scores(result)
        yield from _fuzzy_c_means(result)


def _weights_and_scores(result: Result) -> Iterator[Explained]:
    settings, ranks = result.settings_in_use, ranks_of(result)
    by_method = not ranks or ranks.by_method
    weighting = "typed" if settings.feature_weights else settings.weighting
    weighting = weighting if by_method else "entropy"
    if weighting == "typed" and not ranks:
        return
    span = HIGH, "−", LOW
    rising, falling = ((Y, "=", fraction(top, span)) for top in ((X, "−", LOW), (HIGH, "−", X)))
    mirrored = Text(", by the second formula where lower is better")
    opening = Text(
        "With x the value of feature j (1 to q) in row i (1 to n), each feature is scaled from 0 "
        "to 1{mirrored}:",
        mirrored=mirrored if settings.lower_is_better else "",
    )
    yield opening, (rising, NEXT, falling) if settings.lower_is_better else rising
    if by_method and weighting != "typed" and not _only_scaled(result):
        yield Text("For the weights, x is the value after the preparation described above."), ""
    if weighting == "entropy":
        shares = P, "=", fraction(Y, summed("h", "n", scripts("y", "hj")))
        entropy = scripts("e", "j"), "=−", fraction("1", "ln n"), summed("i", "n", P, " ln ", P)
        redundancies = summed("h", "q", "(1−", scripts("e", "h"), ")")
        weight = W, "=", fraction(("1−", scripts("e", "j")), redundancies)
        lead = Text("The shares p give the entropy e, where 0 ln 0 = 0, and the weight w:")
        yield lead, (shares, NEXT, entropy, NEXT, weight)
    elif weighting == "deviation":
        weight = W, "=", fraction(scripts("σ", "j"), summed("h", "q", scripts("σ", "h")))
        yield Text("The weight w follows from the standard deviation σ of y:"), weight
    if ranks:
        score = scripts("S", "i"), "=", summed("j", "q", W, Y)
        yield Text("A row's score S is the weighted sum:"), score


def _only_scaled(result: Result) -> bool:
    """Whether each axis is a feature, at most shifted and stretched."""
    settings, pipeline = result.settings, result.model.pipeline
    plain = {settings.transform, *settings.column_transform.values()} <= {"none", "auto"}
    return plain and pipeline.invertible and pipeline.axes == pipeline.names


def _fuzzy_c_means(result: Result) -> Iterator[Explained]:
    settings = result.settings_in_use
    unweighted_rows = result.prepared.weights is None and settings.balance == "none"
    euclidean = settings.distance not in ("manhattan", "cosine")
    if not (settings.method in ("fcm", "weighted") and unweighted_rows and euclidean):
        return
    square: Formula = scripts(("(", Z, "−", V, ")"), "", "2")
    spread: Text | str = ""
    if settings.method == "weighted" and settings.weigh == "squares":
        square = W, square
    elif settings.method == "weighted":
        square = fraction(scripts("w", "j", "2"), scripts("s", "j", "2")), square
        spread = Text(", s their standard deviation")
    lead = Text(
        "With z the prepared values{spread} and v the center of cluster k (1 to c), fuzzy "
        "c-means minimizes J over the distances d and the memberships u, which add up to 1 in "
        "each row:",
        spread=spread,
    )
    objective = "J=", summed("i", "n", summed("k", "c", U_TO_M, SQUARED_DISTANCE))
    yield lead, (objective, NEXT, SQUARED_DISTANCE, "=", summed("j", "q", square))
    nearness, others = (scripts("d", index, "−2/(m−1)") for index in ("ik", "ih"))
    membership = scripts("u", "ik"), "=", fraction(nearness, summed("h", "c", others))
    center = V, "=", fraction(summed("i", "n", U_TO_M, Z), summed("i", "n", U_TO_M))
    lead = Text(
        "Memberships and centers are updated in turn, with n = {n:,}, c = {c} and m = {m:g}:",
        n=len(result.prepared.inliers.rows),
        c=result.clusters,
        m=result.fuzzifier,
    )
    yield lead, (membership, NEXT, center)

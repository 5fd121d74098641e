"""The part of the methods paragraph on the clustering itself."""

from collections.abc import Iterator

import numpy as np

from ..analysis.repeatability import RESAMPLES, STABLE_FROM
from ..clustering.method import RESTARTS_PER_SWAP
from ..clustering.methods.fcm import follows_mfuzz
from ..clustering.partition import fitted_of
from ..core.messages import Text
from ..core.parameters import AUTO
from ..result import Result
from ..selection.search import needs_count

BALANCING = {
    "weights": Text(
        "To even out unequal groups, each row was weighted by the inverse size of its group in a "
        "preliminary fit."
    ),
    "undersample": Text(
        "To even out unequal groups, the groups of a preliminary fit were undersampled to equal "
        "size; all rows were then assigned."
    ),
    "smote": Text(
        "To even out unequal groups, the groups of a preliminary fit were oversampled to equal "
        "size with SMOTE; only the real rows were then assigned."
    ),
}
STARTS = {
    "reliable": Text("k-means++ refined by k-means and by swapping centers"),
    "kmeans": Text("k-means++ refined by k-means"),
    "random": Text("randomly chosen rows"),
}
STOPPING_RULES = {"objective": Text("the objective"), "memberships": Text("every membership")}


def method_sentences(result: Result) -> Iterator[Text]:
    yield Text(
        "The rows were divided into {count:cluster|clusters} with {method}.",
        count=result.clusters,
        method=result.method.phrase or result.method.label,
    )
    yield from _count(result)
    yield from _search(result)
    yield from _fuzzifier(result)
    yield from result.method.describe(fitted_of(result))
    if balancing := BALANCING.get(result.settings_in_use.balance):
        yield balancing
    yield from _iteration(result)
    if result.fuzzifier > 1:
        yield Text("Each row was assigned to the cluster in which its membership was highest.")


def _count(result: Result) -> Iterator[Text]:
    settings = result.settings_in_use
    if "clusters" in result.method.without:
        return
    if result.decision and needs_count(result.asked):
        if not _chose_method(result):
            yield Text("The number of clusters was chosen automatically.")
    elif settings.clusters != AUTO or settings.start_centers is not None:
        yield Text("The number of clusters was set by the analyst.")
    elif sentence := result.method.describe_count(settings):
        yield sentence
    else:  # a run that version 1.0.0 saved
        yield Text(
            "The number of clusters was chosen automatically, from the elbow of the k-means error "
            "and from the peaks of the rows' density."
        )
        if result.scan and result.scan.recommended == result.clusters:
            yield result.scan.reason


def _search(result: Result) -> Iterator[Text]:
    if not result.decision or result.field_fit:
        return
    if _chose_method(result) and needs_count(result.asked):
        yield Text("The method and the number of clusters were chosen automatically.")
    elif _chose_method(result):
        yield Text("The method was chosen automatically.")
    yield from result.decision.reasons
    if result.decision.aim == "groups":
        yield Text(
            "Partitions from several fuzzy methods and starts were scored by a weighted sum of "
            "criteria, such as their likelihood (BIC) and the near neighbors that they part. The "
            "one with the highest mean adjusted Rand index with all of them, weighted by their "
            "scores, was kept."
        )
    elif counted_classes(result):
        yield Text(
            "To choose among the numbers, each was fitted to {count} bootstrap resamples. A class "
            "came back if its mean Jaccard index was at least {least:g} (Hennig 2007).",
            count=RESAMPLES,
            least=STABLE_FROM,
        )


def _chose_method(result: Result) -> bool:
    return result.asked.method == AUTO and not result.field_fit


def counted_classes(result: Result) -> bool:
    """Whether the search chose the number of classes."""
    return bool(result.decision and result.decision.aim == "classes" and needs_count(result.asked))


def _fuzzifier(result: Result) -> Iterator[Text]:
    if (m := result.fuzzifier) <= 1:
        return
    automatic = result.settings_in_use.fuzzifier == AUTO and result.method.can_collapse
    if automatic and follows_mfuzz(fitted_of(result)):
        yield Text(
            "The fuzzifier was m = {m:g}, estimated from the numbers of rows and columns as in "
            "Mfuzz (Schwämmle and Jensen 2010).",
            m=m,
        )
    elif automatic and m < 2:
        yield Text(
            "The fuzzifier was lowered automatically from 2 to m = {m:g}, to keep the centers from "
            "collapsing onto each other (after Yu et al. 2004).",
            m=m,
        )
    elif automatic and m == 2:
        yield Text("The fuzzifier was m = {m:g}, which the bound of Yu et al. (2004) allows.", m=m)
    else:
        yield Text("The fuzzifier was m = {m:g}.", m=m)


def _iteration(result: Result) -> Iterator[Text]:
    settings = result.settings_in_use
    if not result.history:
        yield Text("The random seed was {seed}.", seed=settings.seed)
        return
    if settings.start_centers is not None:
        yield Text("The search began from centers that the analyst gave.")
    elif "restarts" not in result.method.without:
        yield Text(
            "The best of {count:start|starts} was kept ({kind}; random seed {seed}).",
            count=settings.restarts,
            kind=STARTS[settings.start],
            seed=settings.seed,
        )
        swapped = settings.start == "reliable" and settings.restarts >= RESTARTS_PER_SWAP
        if swapped and result.fuzzifier > 1:
            yield Text("Further swaps of centers were kept where they lowered the objective.")
    if result.converged and "tol" in result.method.without:
        yield Text("The fit converged after {count:iteration|iterations}.", count=result.iterations)
    elif not settings.tol:
        yield Text("A fixed number of iterations was run ({count:,}).", count=result.iterations)
    elif result.converged and settings.stop != "centers":
        yield Text(
            "The final fit converged after {count:iteration|iterations}, when {what} changed by "
            "at most {tol:g}.",
            count=result.iterations,
            what=STOPPING_RULES[settings.stop],
            tol=settings.tol,
        )
    elif result.converged:
        yield Text(
            "The final fit converged after {count:iteration|iterations}, when no center moved by "
            "more than {tol:g} times the data's spread.",
            count=result.iterations,
            tol=settings.tol,
        )
    else:
        yield Text(
            "The fit was stopped after {count:iteration|iterations}, before it had converged.",
            count=result.iterations,
        )


def center_sentences(result: Result) -> Iterator[Text]:
    pipeline = result.model.pipeline
    if not pipeline.features or result.medoids is not None:
        return
    if not (result.method.has_centers and pipeline.invertible):
        if result.fuzzifier > 1:
            yield Text(
                "Centers are reported as means of the original rows, weighted by their memberships "
                "to the power m."
            )
        else:
            yield Text("Centers are reported as the means of each cluster's original rows.")
    elif not np.array_equal(result.centers, result.model.prepared_centers):
        yield Text("Centers were converted back to the original units.")

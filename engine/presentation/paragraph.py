"""The methods paragraph: exactly what was done, in words that are fit for a paper."""

from collections.abc import Iterator

import numpy as np

from ..analysis.indices import silhouette_is_sampled
from ..analysis.repeatability import RESAMPLES, STABLE_FROM
from ..clustering.method import RESTARTS_PER_SWAP
from ..clustering.methods.fcm import SCHWAMMLE_JENSEN, YU, follows_mfuzz
from ..clustering.partition import fitted_of
from ..core.about import VERSION
from ..core.formats import format_number
from ..core.messages import Text, language, listed, prose
from ..core.parameters import AUTO
from ..result import Result
from ..selection.search import needs_count
from ..studies.noise import BOX
from ..table.table import Role
from .references import in_gb_t_7714

ROUSSEEUW = (
    "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of "
    "cluster analysis. Journal of Computational and Applied Mathematics 20, 53–65."
)
XIE_BENI = (
    "Xie, X. L. and Beni, G. (1991). A validity measure for fuzzy clustering. IEEE Transactions on "
    "Pattern Analysis and Machine Intelligence 13(8), 841–847."
)
HUBERT_ARABIE = (
    "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of Classification 2, 193–218."
)
HENNIG = (
    "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics & "
    "Data Analysis 52(1), 258–271."
)
CHAWLA = (
    "Chawla, N. V., Bowyer, K. W., Hall, L. O. and Kegelmeyer, W. P. (2002). SMOTE: synthetic "
    "minority over-sampling technique. Journal of Artificial Intelligence Research 16, 321–357."
)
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
TESTS = Text(
    "The clusters were compared by one-way ANOVA with Tukey's test, and by the Kruskal-Wallis test."
)
STARTS = {
    "reliable": Text("k-means++ refined by k-means and by swapping centers"),
    "kmeans": Text("k-means++ refined by k-means"),
    "random": Text("randomly chosen rows"),
}
STOPPING_RULES = {"objective": Text("the objective"), "memberships": Text("every membership")}


def methods_paragraph(result: Result, short: bool = False) -> str:
    """Write the paragraph in the current language. A `short` one omits centers and tests."""
    sentences = [*_preparation(result), *_method(result)]
    sentences += (sentence for field in result.fields for sentence in field.describe(result))
    sentences += _evaluation(result)
    if not short:
        sentences += _centers(result)
        if result.features and not result.dependence:
            sentences.append(TESTS)
    closing = Text("The analysis was done with FuzzyDesk {version}.", version=VERSION)
    return prose([*sentences, *_studies(result), closing])


def sources(result: Result) -> list[str]:
    """The method's sources, and then those of the other steps that the paragraph names."""
    automatic = result.method.can_collapse and result.settings_in_use.fuzzifier == AUTO
    mfuzz = follows_mfuzz(fitted_of(result))
    used = {
        YU: result.fuzzifier > 1 and automatic and not mfuzz,
        SCHWAMMLE_JENSEN: mfuzz,
        CHAWLA: result.settings_in_use.balance == "smote",
        ROUSSEEUW: _index(result, "silhouette"),
        XIE_BENI: _has_fuzzy_indices(result),
        HUBERT_ARABIE: result.agreement,
        HENNIG: result.stability or _chose_class_count(result),
    }
    of_steps = (source for step in result.model.pipeline.steps for source in step.sources)
    of_fields = (source for field in result.fields for source in field.sources(result))
    cited = [*result.method.sources, *of_steps, *of_fields, *filter(used.get, used)]
    return [*map(in_gb_t_7714, cited)] if language() == "zh" else cited


def _preparation(result: Result) -> Iterator[Text]:
    prepared, pipeline = result.prepared, result.model.pipeline
    yield Text(
        "The analysis used {rows:row|rows} and {count:feature|features} ({names}).",
        rows=len(prepared.rows),
        count=len(pipeline.columns),
        names=listed(pipeline.columns),
    )
    if skipped := result.table.skipped:
        yield Text(
            "Totals and other rows that are not samples were ignored ({count:row|rows}).",
            count=len(skipped),
        )
    if corrections := result.settings.corrections:
        yield Text("The analyst corrected {count:cell|cells}.", count=len(corrections))
    for step in pipeline.steps:
        yield from step.describe(prepared)
    if (weights := result.table.with_role(Role.WEIGHT)) and result.method.weighs_rows:
        yield Text("The rows were weighted by “{name}”.", name=weights[0].name)


def _method(result: Result) -> Iterator[Text]:
    yield Text(
        "The rows were divided into {count:cluster|clusters} with {method}.",
        count=result.clusters,
        method=result.method.phrase or result.method.label,
    )
    yield from _cluster_count(result)
    yield from _search(result)
    yield from _fuzzifier(result)
    yield from result.method.describe(fitted_of(result))
    if balancing := BALANCING.get(result.settings_in_use.balance):
        yield balancing
    yield from _iteration(result)
    if result.fuzzifier > 1:
        yield Text("Each row was assigned to the cluster in which its membership was highest.")


def _cluster_count(result: Result) -> Iterator[Text]:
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
    elif _chose_class_count(result):
        yield Text(
            "The classes were tested on {count} bootstrap resamples. A class "
            "came back if its mean Jaccard index was at least {least:g} (Hennig 2007).",
            count=RESAMPLES,
            least=STABLE_FROM,
        )


def _chose_method(result: Result) -> bool:
    return result.asked.method == AUTO and not result.field_fit


def _chose_class_count(result: Result) -> bool:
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
    settings, count = result.settings_in_use, result.iterations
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
        yield Text("The fit converged after {count:iteration|iterations}.", count=count)
    elif not settings.tol:
        yield Text("A fixed number of iterations was run ({count:,}).", count=count)
    elif result.converged and settings.stop != "centers":
        yield Text(
            "The final fit converged after {count:iteration|iterations}, when {what} changed by "
            "at most {tol:g}.",
            count=count,
            what=STOPPING_RULES[settings.stop],
            tol=settings.tol,
        )
    elif result.converged:
        yield Text(
            "The final fit converged after {count:iteration|iterations}, when no center moved by "
            "more than {tol:g} times the data's spread.",
            count=count,
            tol=settings.tol,
        )
    else:
        yield Text(
            "The fit was stopped after {count:iteration|iterations}, before it had converged.",
            count=count,
        )


def _centers(result: Result) -> Iterator[Text]:
    pipeline = result.model.pipeline
    if not pipeline.features or result.medoids is not None:
        return
    if result.method.has_centers and pipeline.invertible:
        if not np.array_equal(result.centers, result.model.prepared_centers):
            yield Text("Centers were converted back to the original units.")
    elif result.fuzzifier > 1:
        yield Text(
            "Centers are reported as means of the original rows, weighted by their memberships "
            "to the power m."
        )
    else:
        yield Text("Centers are reported as the means of each cluster's original rows.")


def _index(result: Result, name: str) -> str:
    """A validity index as it is printed. Empty if it is undefined."""
    return format_number(result.indices[name], "index")


def _has_fuzzy_indices(result: Result) -> bool:
    return result.fuzzifier > 1 and bool(_index(result, "xie_beni"))


def _evaluation(result: Result) -> Iterator[Text]:
    yield Text("The cluster sizes were {sizes:all}.", sizes=[str(n) for n in result.sizes.tolist()])
    if noise := len(result.prepared.rows) - int(result.sizes.sum()):
        yield Text("Noise, in no cluster, made up {count:row|rows}.", count=noise)
    if (silhouette := _index(result, "silhouette")) and silhouette_is_sampled(result):
        yield Text("The mean silhouette, on a random sample, was {value}.", value=silhouette)
    elif silhouette:
        yield Text("The mean silhouette was {value}.", value=silhouette)
    if _has_fuzzy_indices(result):
        yield Text(
            "The partition coefficient was {coefficient}, and the Xie-Beni index {xie_beni}.",
            coefficient=_index(result, "partition_coefficient"),
            xie_beni=_index(result, "xie_beni"),
        )
    if result.aim == "groups" and result.verdict.grade == "none":
        yield Text("A test found no valley of density between the clusters.")
    if (agreement := result.agreement) and (label := result.table.label):
        yield Text(
            "The column “{name}” took no part in the clustering; after the best one-to-one "
            "matching, it agreed with the clusters in {accuracy:.1%} of {rows:,} labeled rows "
            "(adjusted Rand index {ari}).",
            name=label.name,
            accuracy=agreement.accuracy,
            rows=agreement.rows,
            ari=format_number(agreement.ari, "index"),
        )


def _studies(result: Result) -> Iterator[Text]:
    if stability := result.stability:
        yield Text(
            "In {count} bootstrap refits of {rows:,} rows each, the clusters' mean Jaccard "
            "overlaps ranged from {low:.2f} to {high:.2f}.",
            count=stability.resamples,
            rows=stability.rows,
            low=stability.jaccard.min(),
            high=stability.jaccard.max(),
        )
    if comparison := result.comparison:
        yield Text(
            "These alternatives were compared on {rows:,} rows: {titles:all}.",
            rows=comparison.rows,
            titles=[entry.title for entry in comparison.entries if not entry.failure],
        )
    if test := result.noise_test:
        yield Text(
            "Robustness was tested by adding up to {level:.0%} uniform noise, in a box {times} "
            "times as wide as the data, to {rows:,} rows.",
            level=max(test.levels),
            times=BOX,
            rows=test.rows,
        )

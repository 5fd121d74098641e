"""The methods paragraph: exactly what was done, in words that are fit for a paper."""

from collections.abc import Iterator

from ..analysis.indices import silhouette_is_sampled
from ..clustering.methods.fcm import SCHWAMMLE_JENSEN, YU, follows_mfuzz
from ..clustering.partition import fitted_of
from ..core.about import VERSION
from ..core.formats import format_number
from ..core.messages import Text, language, listed, prose
from ..core.parameters import AUTO
from ..result import Result
from ..studies.noise import BOX
from ..table.table import Role
from .method_sentences import center_sentences, counted_classes, method_sentences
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


def methods_paragraph(result: Result, short: bool = False) -> str:
    """Write the paragraph in the current language. A `short` one omits centers and tests."""
    sentences = [*_preparation(result), *method_sentences(result)]
    sentences += (sentence for field in result.fields for sentence in field.describe(result))
    sentences += _evaluation(result)
    if not short:
        sentences += [*center_sentences(result), *_tests(result)]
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
        XIE_BENI: _fuzzy_indices(result),
        HUBERT_ARABIE: result.agreement,
        HENNIG: result.stability or counted_classes(result),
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


def _index(result: Result, name: str) -> str:
    return format_number(result.indices[name], "index")


def _fuzzy_indices(result: Result) -> bool:
    return result.fuzzifier > 1 and bool(_index(result, "xie_beni"))


def _evaluation(result: Result) -> Iterator[Text]:
    yield Text("The cluster sizes were {sizes:all}.", sizes=[str(n) for n in result.sizes.tolist()])
    if noise := len(result.prepared.rows) - int(result.sizes.sum()):
        yield Text("Noise, in no cluster, made up {count:row|rows}.", count=noise)
    if (silhouette := _index(result, "silhouette")) and silhouette_is_sampled(result):
        yield Text("The mean silhouette, on a random sample, was {value}.", value=silhouette)
    elif silhouette:
        yield Text("The mean silhouette was {value}.", value=silhouette)
    if _fuzzy_indices(result):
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


def _tests(result: Result) -> Iterator[Text]:
    if result.features and not result.dependence:
        yield Text(
            "The clusters were compared by one-way ANOVA with Tukey's test, and by the "
            "Kruskal-Wallis test."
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

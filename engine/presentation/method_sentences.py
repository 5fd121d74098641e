"""The part of the methods paragraph on the clustering itself."""

from collections.abc import Callable, Iterator

from ..clustering.general_options import GENERAL
from ..clustering.method import RESTARTS_PER_SCOUT
from ..clustering.method_options import method_parameters, settings_in_use
from ..clustering.methods.canopy import RUNS
from ..clustering.methods.gk import SHRINKAGE
from ..core.messages import Text
from ..core.parameters import AUTO
from ..result import Result
from .listing import format_number
from .preparation_sentences import listed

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


def method_sentences(result: Result) -> Iterator[Text]:
    yield Text(
        "The rows were divided into {count:cluster|clusters} with {method}.",
        count=result.clusters,
        method=_NAMES.get(result.method.name, result.method.label),
    )
    yield from _count(result)
    yield from _fuzzifier(result)
    yield from _DETAILS.get(result.method.name, _own_options)(result)
    if balancing := BALANCING.get(settings_in_use(result.settings).balance):
        yield balancing
    yield from _iteration(result)
    if result.fuzzifier > 1:
        yield Text("Each row was assigned to the cluster in which its membership was highest.")
    yield from _centers(result)


def _count(result: Result) -> Iterator[Text]:
    settings = settings_in_use(result.settings)
    if "clusters" in result.method.without:
        return
    if settings.clusters != AUTO or settings.start_centers is not None:
        yield Text("The number of clusters was set by the analyst.")
    elif result.method.name == "ckfcm" and (settings.tight, settings.loose) != (AUTO, AUTO):
        tight = settings.loose / 2 if settings.tight == AUTO else settings.tight
        yield Text(
            "The number of clusters was the rounded mean of {runs} Canopy runs with the threshold "
            "T₂ = {tight}.",
            runs=RUNS,
            tight=format_number(tight),
        )
    elif result.method.name == "ckfcm":
        yield Text(
            "The number of clusters came from Canopy runs over a range of thresholds, judged by "
            "the Calinski-Harabasz index or, for groups that are not round, by their connectivity."
        )
    else:
        yield Text(
            "The number of clusters was chosen automatically, from the elbow of the k-means error "
            "and from the peaks of the rows' density."
        )
        if result.scan and result.scan.recommended == result.clusters:
            yield result.scan.reason


def _fuzzifier(result: Result) -> Iterator[Text]:
    if settings_in_use(result.settings).fuzzifier == AUTO and 1 < result.fuzzifier < 2:
        yield Text(
            "The fuzzifier was lowered automatically from 2 to m = {m:g}, to keep the centers from "
            "collapsing onto each other.",
            m=result.fuzzifier,
        )
    elif result.fuzzifier > 1:
        yield Text("The fuzzifier was m = {m:g}.", m=result.fuzzifier)


def _iteration(result: Result) -> Iterator[Text]:
    settings = settings_in_use(result.settings)
    if not result.history:
        yield Text("The random seed was {seed}.", seed=settings.seed)
        return
    if settings.start_centers is not None:
        yield Text("The search began from centers that the analyst gave.")
    else:
        yield Text(
            "The best of {count:start|starts} was kept ({kind}; random seed {seed}).",
            count=settings.restarts,
            kind=STARTS[settings.start],
            seed=settings.seed,
        )
        scouted = settings.start == "reliable" and settings.restarts >= RESTARTS_PER_SCOUT
        if scouted and result.fuzzifier > 1:
            yield Text("Starts from random rows competed with these.")
    if not settings.tol:
        yield Text("A fixed number of iterations was run ({count:,}).", count=result.iterations)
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


def _centers(result: Result) -> Iterator[Text]:
    recipe = result.model.recipe
    if not (result.method.has_centers and recipe.invertible):
        if result.fuzzifier > 1:
            yield Text(
                "Centers are reported as means of the original rows, weighted by their memberships "
                "to the power m."
            )
        else:
            yield Text("Centers are reported as the means of each cluster's original rows.")
    elif result.settings.scale != "none" or any(f.transform != "none" for f in recipe.features):
        yield Text("Centers were converted back to the original units.")


def _learned(result: Result, name: str) -> str:
    return format_number(float(result.model.fit.learned[name]))


def _own_options(result: Result) -> Iterator[Text]:
    """For a method that has no sentences of its own."""
    settings = result.settings
    for parameter in method_parameters(settings)[1:]:
        if parameter not in GENERAL:
            value = parameter.spell(settings[parameter.name])
            yield Text("{option} was {value}.", option=parameter.label, value=value)


def _weighted(result: Result) -> Iterator[Text]:
    if result.settings.feature_weights:
        origin = Text("that the analyst gave")
    elif result.settings.weighting == "entropy":
        origin = Text("from the entropy of its min-max values")
    else:
        origin = Text("from the standard deviation of its min-max values")
    pairs = zip(result.model.recipe.axes, result.model.fit.learned["feature_weights"], strict=True)
    yield Text(
        "In the distance, each feature was divided by its standard deviation and multiplied by a "
        "weight {origin} ({weights}).",
        origin=origin,
        weights=listed([f"{name} {weight:.3g}" for name, weight in pairs]),
    )


def _possibilistic(result: Result) -> Iterator[Text]:
    yield Text("Each cluster's scale η was fixed from a preliminary fuzzy c-means fit.")
    if result.method.name == "pcm":
        yield Text(
            "Memberships are the typicalities scaled to sum to 1, with coinciding centers counted "
            "as one."
        )
    else:
        yield Text(
            "Memberships and typicalities had the weights a = {a} and b = {b}.",
            a=_learned(result, "a"),
            b=_learned(result, "b"),
        )


def _gaussian(result: Result) -> Iterator[Text]:
    typed = settings_in_use(result.settings).width != AUTO
    yield Text(
        "Starting from fuzzy c-means, distances were measured with the Gaussian kernel exp(−d²/s), "
        "whose width s = {width} was {origin}.",
        width=_learned(result, "width"),
        origin=Text("set by the analyst") if typed else Text("learned from the data"),
    )


def _kernel(result: Result) -> Iterator[Text]:
    kernel = result.settings.kernel
    if kernel == "gaussian":
        yield from _gaussian(result)
    elif kernel == "linear":
        yield Text("The kernel was linear, which is the same as fuzzy c-means.")
    else:
        inner = f"({_learned(result, 'gamma')} x·v + {_learned(result, 'offset')})"
        inner = inner.replace("+ -", "− ")
        formula = f"tanh{inner}" if kernel == "sigmoid" else f"{inner}^{result.settings.degree}"
        yield Text(
            "Starting from fuzzy c-means, distances were measured with the kernel {formula}, on "
            "rows centered on their median.",
            formula=formula,
        )


def _row_weighted(result: Result) -> Iterator[Text]:
    yield from _gaussian(result)
    yield Text(
        "Rows far from every center were discounted by row weights with the exponent q = {q}.",
        q=_learned(result, "exponent"),
    )


def _corrected(result: Result) -> Iterator[Text]:
    yield from _gaussian(result)
    if result.settings.neighbors and (corrected := result.assignment.corrected) is not None:
        yield Text(
            "After the fit, a row took the mean memberships of its {neighbors} nearest neighbors "
            "when most of them were in another cluster; this changed {count:row|rows}.",
            neighbors=result.settings.neighbors,
            count=int(corrected.sum()),
        )


def _graph(result: Result) -> Iterator[Text]:
    yield Text(
        "A graph linked each of {count:,} distinct rows to its {links} nearest neighbors, with "
        "locally scaled Gaussian weights, and fuzzy c-means was run on the lowest {clusters} "
        "eigenvectors of its normalized Laplacian, with each row scaled to length 1.",
        count=(landmarks := len(result.model.fit.learned["landmarks"])),
        links=result.settings.links,
        clusters=result.clusters,
    )
    if landmarks < len(result.prepared.rows):
        yield Text("The other rows were placed by their nearest rows in the graph.")


def _elliptic(result: Result) -> Iterator[Text]:
    yield Text(
        "Starting from fuzzy c-means, each cluster measured distance by its own fuzzy covariance, "
        "shrunk by {share:.0%} toward the pooled covariance.",
        share=SHRINKAGE,
    )


def _dense(result: Result) -> Iterator[Text]:
    automatic = result.settings.radius == AUTO
    knee = Text("taken from the knee of the neighbor distances")
    yield Text(
        "A core row had at least {count} rows within a radius of {radius}, which was {origin}.",
        count=_learned(result, "min_rows"),
        radius=_learned(result, "radius"),
        origin=knee if automatic else Text("set by the analyst"),
    )
    yield from (n.message for n in result.fit_notices if n.code == "fitted_on_sample")


def _canopies(result: Result) -> Iterator[Text]:
    automatic = result.settings.tight == result.settings.loose == AUTO
    yield Text(
        "The threshold T₂ = {tight} was {origin}, and T₁ was {loose}; each row joined the nearest "
        "canopy's mean.",
        tight=_learned(result, "tight"),
        loose=_learned(result, "loose"),
        origin=Text("learned from the data") if automatic else Text("set by the analyst"),
    )


_NAMES = {
    "fcm": Text("fuzzy c-means (FCM)"),
    "weighted": Text("feature-weighted fuzzy c-means"),
    "pcm": Text("possibilistic c-means (PCM)"),
    "pfcm": Text("possibilistic fuzzy c-means (PFCM)"),
    "kfcm": Text("kernel fuzzy c-means"),
    "hfcm": Text("kernel fuzzy c-means with row weights (HFCM)"),
    "ckfcm": Text("Canopy kernel fuzzy c-means"),
    "graph": Text("fuzzy c-means on a spectral embedding"),
    "gk": Text("the Gustafson-Kessel algorithm"),
    "kmeans": Text("k-means"),
    "dbscan": Text("DBSCAN"),
    "canopy": Text("Canopy clustering"),
}
_DETAILS: dict[str, Callable[[Result], Iterator[Text]]] = {
    "weighted": _weighted,
    "pcm": _possibilistic,
    "pfcm": _possibilistic,
    "kfcm": _kernel,
    "hfcm": _row_weighted,
    "ckfcm": _corrected,
    "graph": _graph,
    "gk": _elliptic,
    "dbscan": _dense,
    "canopy": _canopies,
}

"""Fuzzy equivalence clustering: the classes of a similarity's transitive closure at a level λ."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import asdict

from ...core.arrays import Floats, Ints, sample_indices
from ...core.messages import InputError, Notice, Text
from ...core.parameters import AUTO, Choice, Number, Settings
from ...core.progress import Progress
from ...preparation.steps.scaling import SENTENCES
from ..equivalence import Similarity, classes_at, cuts, f_statistic
from ..general_options import GENERAL, MOST_CLUSTERS
from ..method import Assignment, Fit, Fitted, Method, Task
from ..neighbors import REFERENCE_ROWS
from ..rows import Rows

SIMILARITY = Choice(
    "similarity",
    Text("Similarity"),
    Text(
        "How alike two rows are, from 0 to 1. Distance suits most tables. Cosine and correlation "
        "compare the rows' profiles, whatever their level."
    ),
    "distance",
    choices={
        "distance": Text("1 − c · distance"),
        "maxmin": Text("Max-min"),
        "cosine": Text("Cosine of the angle"),
        "correlation": Text("Correlation"),
    },
)
CUT = Number(
    "cut",
    Text("Cut level λ"),
    Text(
        "Rows share a class if a chain of rows at least this similar links them. Automatic takes "
        "the highest F statistic. You can also drag the line in the dendrogram."
    ),
    AUTO,
    minimum=0,
    maximum=1,
    when={"clusters": (AUTO,)},
)


class Closure(Method):
    """Orders the rows along a maximum spanning tree, whose links give the closure, and cuts it."""

    name = "closure"
    label = Text("Fuzzy equivalence (transitive closure)")
    phrase = Text("fuzzy equivalence clustering")
    advice = Text(
        "The textbook method for small tables: a similarity matrix, its closure, and a dendrogram "
        "cut at a level λ."
    )
    sources = (
        "Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences 3(2), "
        "177–200.",
    )
    parameters = (SIMILARITY, CUT)
    without = tuple(p.name for p in GENERAL if p.name not in ("clusters", "seed"))
    has_centers = False
    manhattan = True
    weighs_rows = False
    counts_itself = True

    def fit(self, task: Task) -> Fit:
        rows, settings = task.rows, task.settings
        kept = sample_indices(len(rows), REFERENCE_ROWS, settings.seed)
        similarity = Similarity.of(settings.similarity, settings.distance, rows.x[kept])
        order, levels = similarity.chain(rows.x[kept], task.progress)
        points = rows.x[kept[order]]
        cut = _cut_level(points, levels, settings)
        classes = classes_at(levels, cut)
        if classes[-1] >= MOST_CLUSTERS:
            message = Text("This level gives over {most} clusters. Lower it.", most=MOST_CLUSTERS)
            raise InputError(message, "cut")
        means = np.array([points[classes == k].mean(0) for k in range(classes[-1] + 1)])
        learned = {"points": points, "chain": kept[order], "levels": levels, "cut": cut}
        fit = Fit(means - rows.origin, 1.0, learned=learned | asdict(similarity))
        return fit.adding(*_notices(task, len(points), len(means)))

    def assign(self, fit: Fit, rows: Rows, progress: Progress) -> Assignment:
        """A row joins the class of the most similar fitted row. The objective is Σ|x − v|²."""
        closest = similarity_of(fit).most_similar(fit.learned["points"], rows.x, progress)
        labels = classes_of(fit)[closest]
        within = np.square(rows.points() - fit.centers[labels]).sum()
        return Assignment.hard(labels, len(fit.centers), float(within))

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        fit, similarity = fitted.fit, similarity_of(fitted.fit)
        distance = Text("Manhattan") if similarity.metric == "cityblock" else Text("Euclidean")
        formulas = {
            "distance": Text("1 − d/max d, for their {kind} distance d", kind=distance),
            "maxmin": Text("Σ min/Σ max over their features"),
            "cosine": Text("their cosine r, or (1 + r)/2 if any was negative"),
            "correlation": Text("their correlation r, or (1 + r)/2 if any was negative"),
        }
        if similarity.low.any():
            yield SENTENCES["minmax"]
        yield Text(
            "The similarity of two rows was {formula}. Its max-min transitive closure was cut at "
            "λ = {cut}.",
            formula=formulas[similarity.kind],
            cut=fit.quoted("cut"),
        )
        yield from (n.message for n in fitted.fit.notices if n.code == "fitted_on_sample")

    def describe_count(self, settings: Settings) -> Text:
        if settings.cut != AUTO:
            return Text("The level λ was set by the analyst.")
        return Text("The level λ was that with the highest F statistic.")


def _cut_level(points: Floats, levels: Floats, settings: Settings) -> float:
    """The λ that was typed, that gives the typed count, or that has the highest F statistic."""
    if settings.cut != AUTO:
        return settings.cut
    lambdas, counts = cuts(levels)
    if settings.clusters != AUTO:  # the nearest count, and the higher of two
        best = np.abs(counts - settings.clusters - 0.25).argmin()
    else:  # F grows without bound as the classes dwindle to single rows
        few = counts <= min(len(points) / 2, 2 * np.sqrt(len(points)))
        scores = [f_statistic(points, classes_at(levels, cut)) for cut in lambdas[few][1:]]
        best = 1 + np.argmax(scores) if scores else min(1, len(lambdas) - 1)
    # The level with the fewest digits that gives these classes, so that it can be quoted.
    high, low = lambdas[best], lambdas[best - 1] if best else -1
    short = (np.floor(high * 10**digits) / 10**digits for digits in range(2, 12))
    return float(next((cut for cut in short if low < cut <= high), high))


def _notices(task: Task, used: int, found: int) -> Iterator[Notice]:
    if used < len(task.rows):
        message = Text(
            "The closure was taken of a sample of {count:,} rows. Every other row joined the class "
            "of the most similar of these.",
            count=used,
        )
        yield Notice("fitted_on_sample", message)
    if task.settings.clusters not in (AUTO, found):
        message = Text(
            "No level gives {wanted} classes, because some similarities are equal. The nearest "
            "gives {found}.",
            wanted=task.settings.clusters,
            found=found,
        )
        yield Notice("count_not_reached", message, "warning")


def similarity_of(fit: Fit) -> Similarity:
    return Similarity(*(fit.learned[name] for name in ("kind", "metric", "low", "span")))


def classes_of(fit: Fit) -> Ints:
    return classes_at(fit.learned["levels"], fit.learned["cut"])

"""Fuzzy equivalence clustering: the classes of a similarity's transitive closure at a level λ.

The closure is single linkage, so no matrix is ever squared. Put the rows in the order in which a
tree grows by the most similar row outside it, and note each row's similarity to the tree. The
closure of two rows is then the least such level between them, and every class is a run of rows.
"""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import asdict

from ...core.arrays import Floats, Ints, sample_indices
from ...core.frozen import Frozen
from ...core.messages import InputError, Notice, Text
from ...core.parameters import AUTO, Choice, Number, Settings
from ...core.progress import UNWATCHED, Progress
from ...core.statistics import unit_length
from ...preparation.steps.scaling import SENTENCES
from ..general_options import GENERAL, MOST_CLUSTERS
from ..method import Assignment, Fit, Fitted, Method, Task
from ..neighbors import REFERENCE_ROWS, in_blocks, nearest
from ..rows import Rows

LEVEL_DIGITS = 12  # so that equal similarities are equal, and a typed λ meets them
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


class Similarity(Frozen, eq=False):
    """A similarity between rows, computed from a distance between their `transformed` forms."""

    kind: str
    metric: str
    low: Floats  # with `span`, what brings the columns into 0 to 1 for max-min
    span: Floats

    @classmethod
    def of(cls, kind: str, distance: str, x: Floats) -> "Similarity":
        plain = "cityblock" if distance == "manhattan" else "euclidean"
        metric = {"distance": plain, "maxmin": "braycurtis"}.get(kind, "sqeuclidean")
        if kind == "maxmin" and x.min() < 0:
            return cls(kind, metric, x.min(0), np.where(np.ptp(x, axis=0), np.ptp(x, axis=0), 1))
        return cls(kind, metric, np.zeros(x.shape[1]), np.ones(x.shape[1]))

    def transformed(self, x: Floats) -> Floats:
        if self.kind == "distance":
            return x
        if self.kind == "correlation":
            x = (x - x.mean(1, keepdims=True)) * (np.ptp(x, axis=1, keepdims=True) > 0)
        x = np.maximum((x - self.low) / self.span, 0) if self.kind == "maxmin" else unit_length(x)
        # Rows of zeros are like each other, and like no other row.
        return np.column_stack([x, ~x.any(1)])

    def levels(self, distances: Floats, longest: float) -> Floats:
        """Similarities from 0 to 1. `longest` is the largest distance between any two rows."""
        if self.kind == "distance":
            levels = 1 - distances / (longest or 1)
        elif self.kind == "maxmin":
            levels = (1 - distances) / (1 + distances)
        else:  # a cosine r, or (1 + r)/2 if any is negative
            levels = 1 - distances / (4 if longest > 2 + 1e-9 else 2)
        return np.round(levels, LEVEL_DIGITS).clip(0, 1)

    def matrix(self, x: Floats) -> Floats:
        points = self.transformed(x)
        distances = np.vstack([d for _, d in in_blocks(points, points, self.metric, UNWATCHED)])
        return self.levels(distances, distances.max())

    def most_similar(self, tree: Floats, x: Floats, progress: Progress) -> Ints:
        """For each row of `x`, the index of the most similar row of the `tree`."""
        tree, points = self.transformed(tree), self.transformed(x)
        if self.metric.endswith("euclidean"):
            middle = np.median(tree, axis=0)
            return nearest(tree - middle, points - middle, 1, progress)[1][:, 0]
        blocks = in_blocks(points, tree, self.metric, progress)
        return np.concatenate([distances.argmin(1) for _, distances in blocks])

    def chain(self, x: Floats, progress: Progress) -> tuple[Ints, Floats]:
        """The rows in the tree's order, and the level between each and the next (Prim)."""
        from scipy.spatial.distance import cdist

        points, order = np.array(self.transformed(x), order="C"), np.arange(len(x))
        to_tree, longest = np.full(len(x), np.inf), 0.0
        for done in range(1, len(x)):
            if done % 64 == 1:
                progress.update(1 - (1 - done / len(x)) ** 2)
            distances = cdist(points[done - 1 : done], points[done:], self.metric)[0]
            longest = max(longest, distances.max())
            closest = done + np.minimum(to_tree[done:], distances, out=to_tree[done:]).argmin()
            for values in (points, order, to_tree):
                values[[done, closest]] = values[[closest, done]]
        return order, self.levels(to_tree[1:], longest)


def classes_at(levels: Floats, cut: float) -> Ints:
    """Each row's class, in the tree's order. Rows share one where their closure reaches the cut."""
    return np.append(0, np.cumsum(levels < cut))


def closure(levels: Floats) -> Floats:
    """The matrix of the transitive closure, in the tree's order."""
    matrix = np.eye(len(levels) + 1)
    for row in range(len(levels)):
        matrix[row, row + 1 :] = matrix[row + 1 :, row] = np.minimum.accumulate(levels[row:])
    return matrix


def cuts(levels: Floats) -> tuple[Floats, Ints]:
    """Every λ at which the classes change, rising, and the number of classes there."""
    rising = np.unique(np.append(levels, 1))
    return rising, 1 + np.searchsorted(np.sort(levels), rising)


def f_statistic(x: Floats, classes: Ints) -> float:
    """The variance between the classes over that within them. Rows are in the tree's order."""
    count, sizes = int(classes[-1]) + 1, np.bincount(classes)
    if not 1 < count < len(x):
        return np.nan
    x = x - x.mean(0)
    means = np.add.reduceat(x, np.cumsum(sizes) - sizes) / sizes[:, None]
    between, within = sizes @ np.square(means).sum(1), np.square(x - means[classes]).sum()
    with np.errstate(divide="ignore"):
        return float(between / (count - 1) / (within / (len(x) - count)))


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
        if len(points) < len(rows):
            message = Text(
                "The closure was taken of a sample of {count:,} rows. Every other row joined the "
                "class of the most similar of these.",
                count=len(points),
            )
            fit = fit.adding(Notice("fitted_on_sample", message))
        if settings.clusters not in (AUTO, len(means)):
            message = Text(
                "No level gives {wanted} classes, because some similarities are equal. The nearest "
                "gives {found}.",
                wanted=settings.clusters,
                found=len(means),
            )
            fit = fit.adding(Notice("count_not_reached", message, "warning"))
        return fit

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


def similarity_of(fit: Fit) -> Similarity:
    return Similarity(*(fit.learned[name] for name in ("kind", "metric", "low", "span")))


def classes_of(fit: Fit) -> Ints:
    return classes_at(fit.learned["levels"], fit.learned["cut"])

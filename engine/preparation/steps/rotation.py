"""The steps that mix the axes: principal components, and Mahalanobis and cosine distances."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Fix, InputError, Text
from ...core.parameters import Choice, Number, Settings
from ...core.statistics import first_principal_axes, unit_length, whitening
from ...core.threads import interruptible
from ..prepared import Prepared, Step
from ..working_copy import Axis, WorkingCopy
from .categories import Categories

MOST_WHITENED = 5000  # features
PRODUCTS_A_SECOND = 2e10  # on a small laptop

DISTANCE = Choice(
    "distance",
    Text("Distance"),
    Text(
        "Mahalanobis discounts features that repeat each other. Manhattan gives one extreme value "
        "less say. Cosine compares the proportions within rows, whatever their size."
    ),
    "euclidean",
    choices={
        "euclidean": Text("Euclidean"),
        "mahalanobis": Text("Mahalanobis"),
        "manhattan": Text("Manhattan"),
        "cosine": Text("Cosine"),
    },
    advanced=True,
)
COMPONENTS = Number(
    "components",
    Text("Principal components to keep"),
    Text(
        "Cluster on the first few principal components instead of on all features. "
        "It helps when there are very many, noisy features."
    ),
    whole=True,
    minimum=1,
    advanced=True,
)


class Rotation(Step, eq=False):
    """Projects on principal components, or whitens, or both: (row − mean) @ matrix."""

    mean: Floats
    matrix: Floats
    reduces: bool  # to principal components; or else the axes stay in place
    whitens: bool

    key, saved = "rotation", "mean matrix reduces whitens"
    options = (DISTANCE, COMPONENTS)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        count, whitens = settings.components, settings.distance == "mahalanobis"
        if count is None and not whitens:
            return None
        if count is None:
            require_few_axes(work.by_feature.T, MOST_WHITENED, Text("The Mahalanobis distance"))
        mean = work.by_feature[:, work.inliers].mean(1)
        centered = work.by_feature[:, work.inliers].T - mean
        short, long = sorted(centered.shape)
        seconds, progress = short**2 * (long + 4 * short) / PRODUCTS_A_SECOND, work.progress
        if count is None:
            matrix = interruptible(lambda: whitening(centered, progress), progress, seconds)
            return cls(mean, matrix, reduces=False, whitens=True)
        variances, axes = interruptible(
            lambda: first_principal_axes(centered, progress, count), progress, seconds
        )
        available = int(np.count_nonzero(variances > 1e-12 * variances[0]))
        if count > available:
            message = Text("This table has only {count} principal components.", count=available)
            raise InputError(message, "components")
        matrix = axes / np.sqrt(variances) if whitens else axes
        return cls(mean, matrix, reduces=True, whitens=whitens)

    def convert(self, by_feature: Floats) -> Floats:
        by_feature -= self.mean[:, None]
        return self.matrix.T @ by_feature

    @property
    def invertible(self) -> bool:
        return not self.reduces

    def invert(self, by_feature: Floats) -> Floats:
        return (by_feature.T @ self._inverse + self.mean).T

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self.matrix)

    def axes(self, before: tuple[Axis, ...]) -> tuple[Axis, ...]:
        if not self.reduces:
            return before
        numbers = range(1, self.matrix.shape[1] + 1)
        return tuple(Axis(Text("PC {number}", number=number), None) for number in numbers)

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        if self.reduces:
            yield Text(
                "The rows were reduced to {count:principal component|principal components}.",
                count=self.matrix.shape[1],
            )
        if self.whitens:
            yield Text(
                "The data were whitened by their covariance, which gives Mahalanobis distances."
            )


class Directions(Step):
    """Scales each row to length 1, after which the squared distance is 2 (1 − cosine)."""

    key = "directions"
    invertible = False

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        return cls() if settings.distance == "cosine" else None

    def convert(self, by_feature: Floats) -> Floats:
        return unit_length(by_feature.T).T

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text("The rows were then scaled to length 1, which gives cosine distances.")


def unrotated(prepared: Prepared, originals: Floats | None = None) -> Floats:
    """The prepared rows before any rotation, so that each axis still stands for one column.

    `originals` are values to prepare in place of the table's.
    """
    pipeline = prepared.pipeline
    if originals is None and pipeline.step(Rotation) is None:
        return prepared.x
    x = pipeline.without(Rotation).forward(prepared.originals() if originals is None else originals)
    if step := pipeline.step(Categories):
        step.write(x.T, [*map(prepared.table.column, pipeline.categories)], prepared.rows)
    return x


def require_few_axes(x: Floats, most: int, method: Text) -> None:
    """Refuse more than `most` axes, for a `method` that keeps a matrix of axes × axes."""
    if (width := x.shape[1]) > most:
        message = Text(
            "{method} takes at most {most} features, and there are {count}.",
            method=method,
            most=most,
            count=width,
        )
        count = min(10, len(x) - 1)
        fix = Fix(Text("Use {count} principal components", count=count), {"components": count})
        raise InputError(message, "components", (fix,))

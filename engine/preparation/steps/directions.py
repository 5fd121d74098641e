"""For the cosine distance: only a row's direction counts."""

from collections.abc import Iterator
from typing import Self

from ...core.arrays import Floats
from ...core.messages import Text
from ...core.parameters import Settings
from ...core.statistics import unit_length
from ..prepared import Prepared, Step
from ..working_copy import WorkingCopy


class Directions(Step):
    """Between rows of length 1, the squared distance is 2 (1 − cosine)."""

    key = "directions"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        return cls() if settings.distance == "cosine" else None

    def convert(self, by_feature: Floats) -> Floats:
        return unit_length(by_feature.T).T

    @property
    def invertible(self) -> bool:
        return False

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text("The rows were then scaled to length 1, which gives cosine distances.")

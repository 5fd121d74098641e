"""For the cosine distance: only a row's direction counts."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

from ...core.arrays import Floats
from ...core.messages import Text
from ...core.parameters import Settings
from ...core.statistics import unit_length
from ..draft import Draft
from ..step import Step

if TYPE_CHECKING:
    from ..prepared import Prepared


class Directions(Step):
    """Between rows of length 1, the squared distance is 2 (1 − cosine)."""

    key = "directions"

    @classmethod
    def fit(cls, draft: Draft, settings: Settings) -> Self | None:
        return cls() if settings.distance == "cosine" else None

    def convert(self, lines: Floats) -> Floats:
        return unit_length(lines.T).T

    @property
    def invertible(self) -> bool:
        return False

    def describe(self, prepared: "Prepared") -> Iterator[Text]:
        yield Text("The rows were then scaled to length 1, which gives cosine distances.")

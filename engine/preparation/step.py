"""What a step of the preparation can do. Steps work on lines: an array of axes × rows."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from ..core.arrays import Floats
from ..core.frozen import Frozen
from ..core.messages import Notice, Text
from ..core.parameters import Parameter, Settings

if TYPE_CHECKING:
    from .draft import Draft
    from .prepared import Prepared

Learned = Mapping[Text, Mapping[str, Any]]  # heading → feature → value


class Axis(Frozen):
    """One coordinate of the prepared rows."""

    name: str | Text
    column: str | None  # the one that it stands for; None where it mixes several


class Step(Frozen):
    """Its fields are what was learned. It overrides only what it does."""

    key: ClassVar[str]  # its record's name in a project
    saved: ClassVar[str] = ""  # that record's fields
    options: ClassVar[tuple[Parameter, ...]] = ()
    follows: ClassVar[str]  # for a field's step, the key of the one before it

    @classmethod
    def fit(cls, draft: "Draft", settings: Settings) -> Self | None:
        """None if there is nothing to do. What concerns this table alone is done at once."""
        raise NotImplementedError

    def apply(self, draft: "Draft") -> None:
        """To the rows that it was fitted to, or to new ones."""
        draft.lines = self.convert(draft.lines)

    def convert(self, lines: Floats) -> Floats:
        """Complete rows. The lines may be changed in place."""
        return lines

    @property
    def invertible(self) -> bool:
        return True

    def invert(self, lines: Floats) -> Floats:
        return lines

    def axes(self, before: tuple[Axis, ...]) -> tuple[Axis, ...]:
        return before

    def row_scores(self, prepared: "Prepared", learned: Mapping[str, Any]) -> Floats | None:
        """A score for each row, if the clusters are to be numbered from the highest mean down.

        `learned` is what the clustering method learned, such as weights.
        """
        return None

    def describe(self, prepared: "Prepared") -> Iterable[Text]:
        """Its sentences in the methods paragraph."""
        return ()

    @property
    def sources(self) -> tuple[str, ...]:
        return ()

    def notices(self, draft: "Draft") -> Iterable[Notice]:
        """About the rows and columns that are left after all steps."""
        return ()

    def learned(self, prepared: "Prepared") -> Learned:
        """Its columns in the table of the scaling."""
        return {}


SomeStep = TypeVar("SomeStep", bound=Step)

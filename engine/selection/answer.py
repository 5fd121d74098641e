"""The answers of the search, and the record of it that a result keeps."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..analysis.grade import Grade
from ..analysis.structure import Structure
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen, freeze
from ..core.messages import Text, prose
from ..core.parameters import AUTO, Settings
from ..core.progress import UNWATCHED, Progress


class Answer(Frozen, eq=False):
    """A partition of some of the rows, with the options that give it."""

    aim: str
    changes: Mapping[str, Any]  # of the settings
    reasons: tuple[Text, ...]  # why the table was prepared so
    summary: Text  # such as "3 round groups"
    why_best: Text  # said only of the one that wins
    rows: Ints  # of the table
    labels: Ints  # of those rows
    x: Floats  # those rows, prepared

    @property
    def clusters(self) -> int:
        return self.changes["clusters"]


class Alternative(Frozen, eq=False):
    """An answer that was not chosen, with enough rows to draw a thumbnail."""

    title: Text
    options: Mapping[str, Any]
    reasons: tuple[Text, ...]
    rows: Ints  # of the table
    labels: Ints  # of those rows, numbered by size
    points: Floats  # their first two principal components

    @property
    def chosen(self) -> dict[str, Any]:
        return dict(self.options)

    @property
    def why(self) -> str:
        return prose(self.reasons)

    @property
    def clusters(self) -> int:
        return self.options["clusters"]

    def __getitem__(self, key: str) -> Any:
        return self.as_json()[key]

    def as_json(self) -> dict[str, Any]:
        return {"chosen": self.chosen, "why": self.why}


class Decision(Frozen, eq=False):
    """What was left to the program, and why it chose as it did."""

    asked: Settings
    reasons: tuple[Text, ...]
    alternatives: Sequence[Alternative] = ()
    aim: str = AUTO  # the aim that was followed, if there was a search
    # How the best natural groups were graded. None if they are the answer, or were not sought.
    grade: Grade | None = None
    structure: Structure | None = None


class LazyAlternatives(Sequence[Alternative]):
    """The other answers of a search, which are found only when they are first asked for."""

    def __init__(self, search: Callable[[Progress], Iterable[Alternative]]) -> None:
        self._search = search

    def find(self, progress: Progress = UNWATCHED) -> tuple[Alternative, ...]:
        found = freeze(tuple(self._search(progress)))
        self._search = lambda _: found  # lets go of the search, and of the tables that it prepared
        return found

    def __getitem__(self, index: Any) -> Any:
        return self.find()[index]

    def __len__(self) -> int:
        return len(self.find())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self.find(),)

"""The hooks through which a field of work adds to the program. The fields are in `fields`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

from msgspec import field

from .analysis.description import Wording
from .clustering.model import Placement
from .core.arrays import Floats
from .core.formulas import Formula
from .core.frozen import Frozen
from .core.messages import Notice, Text
from .core.parameters import Parameter, Settings
from .core.progress import Progress
from .core.record import Record
from .judging.verdict import Verdict
from .plugins import declared
from .table.table import Column, Table

Found = TypeVar("Found")
Result = TypeVar("Result")  # always `result.Result`, which calls the hooks and so imports them


class Field(Frozen, Generic[Result]):
    """A field of work, such as hydrochemistry, as the hooks that the rest of the program calls."""

    suits: Callable[[Table, Settings], object]  # must be quick, as every table is asked
    options: tuple[Parameter, ...] = ()
    title: Text | str = ""  # above its options in the window

    # These hooks are called only for a table that suits.
    # The one notice that says what can be done with the table; None once it is taken up.
    offer: Callable[[Table, Settings], Notice | None] = lambda *_: None
    notices: Callable[[Result], Iterable[Notice]] = lambda _: ()
    describe: Callable[[Result], Iterable[Text]] = lambda _: ()  # in the methods paragraph
    settled: Callable[[Result], Mapping[str, Any]] = lambda _: {}  # its automatic options' values
    sources: Callable[[Result], Iterable[str]] = lambda _: ()  # the papers to cite
    formulas: Callable[[Result], Iterable[tuple[Text, Formula]]] = lambda _: ()  # each introduced
    wordings: Callable[[Result], Iterable[Wording]] = lambda _: ()  # the clusters' descriptions
    tooltip: Callable[[Result, int], Iterable[str]] = lambda *_: ()  # lines about one row
    figure: Callable[[Result], str | None] = lambda _: None  # in a report, for the scatter plot

    # These hooks are called for every result.
    # Columns beside each row: their keys, titles, values and decimals.
    columns: Callable[[Placement], Iterable[tuple[str, str, Floats, int]]] = lambda _: ()
    # For the report's first page: a heading, and who is in each cluster.
    members: Callable[[Result], tuple[str, list[str]] | None] = lambda _: None
    # What Python's callers find on a result, and on new rows.
    attributes: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    # The column of sites or regions that recur, whose rows are therefore not independent.
    repeated: Callable[[Result], Column | None] = lambda _: None
    # It may make the clusters itself, judge them, and keep a `FieldFit` that `records` can save.
    fit: Callable[[Table, Settings, Progress], Result | None] = lambda *_: None
    judge: Callable[[Result], Verdict | None] = lambda _: None
    records: tuple[Record, ...] = ()

    def relevant(self, table: Table, settings: Settings) -> list[Parameter]:
        """Its options, for a table that suits; and otherwise only those that have been set."""
        suited = self.suits(table, settings)
        applicable = (option for option in self.options if option.applies(settings))
        return [each for each in applicable if suited or settings[each.name] != each.default]


def all_fields() -> tuple[Field[Any], ...]:
    return declared("field", "FIELDS")


def offers(table: Table, settings: Settings) -> tuple[Notice, ...]:
    """The notices in which fields say what they can do with a table."""
    suited = (each for each in all_fields() if each.suits(table, settings))
    return tuple(filter(None, (each.offer(table, settings) for each in suited)))


def required(found: Found | None) -> Found:
    """Assert that something was found, in a listing or a plot that applies only if it was."""
    assert found is not None
    return found

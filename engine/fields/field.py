"""All that a field of work adds to the engine. Its plots are in `gui/plots/fields`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import field

from ..analysis.description import Wording
from ..clustering.model import Placement
from ..core.frozen import Frozen
from ..core.messages import Notice, Text
from ..core.parameters import Parameter, Settings
from ..core.progress import Progress
from ..core.record import Record
from ..judging.verdict import Verdict
from ..presentation.rows import ResultColumn
from ..presentation.spec import ListingSpec
from ..result import Result
from ..selection.candidate import Baseline
from ..table.table import Column, Table


class Field(Frozen):
    title: Text  # above its options in the window
    options: tuple[Parameter, ...]
    suits: Callable[[Table, Settings], object]  # must be quick, as every table is asked
    # The one notice that says what can be done with a table that suits; None once it is taken up.
    offer: Callable[[Table, Settings], Notice | None] = lambda *_: None
    notices: Callable[[Result], Iterable[Notice]] = lambda _: ()
    describe: Callable[[Result], Iterable[Text]] = lambda _: ()  # in the methods paragraph
    # What its options that were left to the program came to.
    settled: Callable[[Result], Mapping[str, Any]] = lambda _: {}
    sources: Callable[[Result], Iterable[str]] = lambda _: ()
    wordings: Callable[[Result], Iterable[Wording]] = lambda _: ()  # of the clusters

    # The rest is asked of every result, whether or not its table suits.
    listings: tuple[ListingSpec, ...] = ()
    columns: Callable[[Placement], Iterable[ResultColumn]] = lambda _: ()  # beside each row
    # For the report's first page: a heading, and who is in each cluster.
    members: Callable[[Result], tuple[str, list[str]] | None] = lambda _: None
    # What Python's callers find on a result, and on new rows.
    attributes: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    # The column of sites or regions that recur, whose rows are therefore not independent.
    repeated: Callable[[Result], Column | None] = lambda _: None
    # Where it `fits`, it makes the clusters itself, and keeps a `FieldFit` of these `records`.
    fits: Callable[[Settings], bool] = lambda _: False
    fit: Callable[[Baseline, Progress], Result] | None = None
    judge: Callable[[Result], Verdict | None] = lambda _: None  # the clusters that it made
    records: tuple[Record, ...] = ()

    def relevant(self, table: Table, settings: Settings) -> list[Parameter]:
        """Its options, for a table that suits; and otherwise only those that have been set."""
        suited = self.suits(table, settings)
        return [
            option
            for option in self.options
            if option.applies(settings) and (suited or settings[option.name] != option.default)
        ]

"""What a field of work adds to the program, besides its listings and plots."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..core.frozen import Frozen
from ..core.messages import Notice, Text
from ..core.parameters import Parameter, Settings
from ..table.table import Table

if TYPE_CHECKING:
    from ..result import Result


class Field(Frozen):
    title: Text  # above its options in the window
    options: tuple[Parameter, ...]
    suits: Callable[[Table, Settings], object]  # must be quick, as every table is asked
    # The one notice that says what can be done with a table that suits; None once it is taken up.
    offer: Callable[[Table, Settings], Notice | None]
    notices: Callable[["Result"], Iterable[Notice]] = lambda _: ()
    describe: Callable[["Result"], Iterable[Text]] = lambda _: ()  # in the methods paragraph
    # What its options that were left to the program came to.
    settled: Callable[["Result"], Mapping[str, Any]] = lambda _: {}
    sources: Callable[["Result"], Iterable[str]] = lambda _: ()

    def relevant(self, table: Table, settings: Settings) -> list[Parameter]:
        """Its options, for a table that suits; and otherwise only those that have been set."""
        suited = self.suits(table, settings)
        return [
            option
            for option in self.options
            if option.applies(settings) and (suited or settings[option.name] != option.default)
        ]

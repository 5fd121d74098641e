"""The declaration of a listing: how it is made, when it applies and where it is shown."""

from collections.abc import Callable
from typing import Literal

from ..core.frozen import Frozen
from ..core.messages import Text
from ..core.progress import UNWATCHED, Progress
from ..result import Result
from .listing import Listing

Chapter = Literal["clusters", "quality", "studies", "appendix"]
PAGE_COLUMNS = 6  # on a page, of a table that can be turned
Page = Literal["overview", "quality", "settings"]


def never(_: Result) -> bool:
    return False


class ListingSpec(Frozen):
    """One entry of the registry of listings."""

    make: Callable[[Result], Listing | None]
    heading: Text | None = None  # of its fold in the window; None if it is shown in another way
    chapter: Chapter = "clusters"  # of the whole report
    # In the workbook: a page that it shares, or else what the key says of its own sheet.
    sheet: Page | Text = "quality"
    applies: Callable[[Result], object] = lambda _: True  # must be quick
    in_terminal: bool = False
    for_new_rows: bool = False
    note_only: bool = False  # the report and the terminal give only its note
    # Makes its form for a page or the window, given about how many columns fit.
    compact: Callable[[Result, int], Listing | None] | None = None
    in_short_report: Callable[[Result], object] = lambda _: True  # the appendix never is
    replaces: tuple[Callable[[Result], Listing | None], ...] = ()  # in that report
    on_first_page: bool = False  # of that report
    figures: tuple[str, ...] = ()  # the keys of the plots that go with it, the main one first
    # Slow work that the listing rests on, done first so that it can be watched and cancelled.
    precompute: Callable[[Result, Progress], object] = lambda *_: None

    def listing(
        self, result: Result, most_columns: int | None = None, progress: Progress = UNWATCHED
    ) -> Listing | None:
        """Make the listing, compact if `most_columns` is given. None if it has nothing to show."""
        if not self.applies(result):
            return None
        self.precompute(result, progress)
        narrow = self.compact
        listing = narrow(result, most_columns) if narrow and most_columns else self.make(result)
        return listing if listing and listing.rows else None

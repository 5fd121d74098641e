"""Progress and cancellation of long work."""

from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import TypeVar

from msgspec import field
from msgspec.structs import replace

from .frozen import Frozen
from .messages import Text

Item = TypeVar("Item")


class Cancelled(Exception):
    """Raised inside the work, once `Progress.cancel` has been called from any thread."""


class Progress(Frozen):
    """One part of a job. `report` is called with the share of the whole job done, and the stage."""

    report: Callable[[float, Text | None], None] | None = None
    start: float = 0.0
    stop: float = 1.0
    stage: Text | None = None
    cancelled: Event = field(default_factory=Event)

    def cancel(self) -> None:
        self.cancelled.set()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def update(self, share: float) -> None:
        """Say that `share` (0 to 1) of this part is done."""
        self.check()
        if self.report:
            self.report(self._overall(share), self.stage)

    def part(self, start: float, stop: float, stage: Text | None = None) -> "Progress":
        """Begin the part between two shares of this one."""
        part = replace(
            self, start=self._overall(start), stop=self._overall(stop), stage=stage or self.stage
        )
        part.update(0)
        return part

    def each(self, items: Sequence[Item]) -> Iterator[tuple[Item, "Progress"]]:
        """Yield every item with an equal share of this part."""
        for done, item in enumerate(items):
            yield item, self.part(done / len(items), (done + 1) / len(items))

    def silent(self) -> "Progress":
        """A progress for inner work, which can be cancelled but does not move the bar."""
        return Progress(cancelled=self.cancelled)

    def _overall(self, share: float) -> float:
        return self.start + share * (self.stop - self.start)


# For callers that neither watch nor cancel.
UNWATCHED = Progress()

"""Whether the rows fall into groups at all."""

from dataclasses import replace

from ..clustering.counting import group_count, most_groups
from ..clustering.rows import Rows
from ..core.messages import Notice, Text
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..preparation.prepared import Prepared

NO_STRUCTURE = Notice(
    "no_structure",
    Text(
        "No cluster structure was found: the rows form one cloud. Any clusters only cut it into "
        "convenient parts."
    ),
    "warning",
)


def no_structure(row_count: int) -> Notice:
    """The warning, with its cause."""
    if most_groups(row_count) >= 2:
        return NO_STRUCTURE
    message = Text(
        "There are too few rows to tell whether they form clusters: at least 10 are needed."
    )
    return replace(NO_STRUCTURE, message=message)


@one_blas_thread()
def has_structure(prepared: Prepared, seed: int, progress: Progress = UNWATCHED) -> bool:
    core = prepared.core
    return group_count(Rows.centered(core.x, core.weights), seed, progress) > 1

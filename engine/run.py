"""From a table and settings to a result: the one path of the window, command line and Python."""

from .clustering.partition import fit_partition
from .clustering.styles import default_style, ordered_styles
from .core.messages import Text
from .core.parameters import Settings
from .core.progress import UNWATCHED, Progress
from .core.threads import one_blas_thread
from .field import all_fields
from .plugins import has_purpose
from .preparation.pipeline import PREPARATION
from .preparation.steps.outliers import sets_aside
from .result import Result
from .selection.candidate import Baseline
from .selection.decision import decide
from .selection.scan import scan_of
from .selection.search import Search, needs_count, needs_search
from .table.edits import COLUMNS
from .table.table import Table


@one_blas_thread()
def cluster_table(
    table: Table, settings: Settings, progress: Progress = UNWATCHED, earlier: Result | None = None
) -> Result:
    """Cluster a table as it was read. An `earlier` result of this same table saves work."""
    for field in all_fields():
        if result := field.fit(table, settings, progress):
            return result
    if earlier and _prepares_alike(earlier, settings):
        baseline = Baseline.like(earlier).changed(progress, **settings)
    else:
        baseline = Baseline.of(table, settings, progress.part(0, 0.1, Text("Preparing")))
    scan = decision = None
    if needs_search(settings):
        searching = progress.part(0.1, 0.7, Text("Searching for the best clusters"))
        found = Search(baseline, searching).run()
        scan = scan_of(found, progress.part(0.7, 0.8)) if needs_count(settings) else None
        partition, decision = decide(settings, found, progress.part(0.8, 1, Text("Clustering")))
    else:
        fitting = progress.part(0.1, 1, Text("Clustering"))
        partition = fit_partition(baseline.prepared, settings, fitting)
    styles = tuple(map(default_style, range(partition.clusters)))
    if has_purpose(settings, "scored"):
        styles = ordered_styles(partition.clusters, "class")[::-1]
    parts = (partition.prepared, partition.model, partition.assignment, partition.fit_notices)
    return Result(*parts, styles, scan=scan, decision=decision)


def _prepares_alike(earlier: Result, settings: Settings) -> bool:
    """Whether the settings would prepare the table as it was prepared for an earlier result."""
    # Where a field made the clusters, its own options shaped the preparation.
    same_kind = not earlier.field_fit and sets_aside(settings) == sets_aside(earlier.asked)
    return same_kind and settings.agree(earlier.settings, (*COLUMNS, *PREPARATION))

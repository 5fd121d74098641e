"""From a table and settings to a result: the one path of the window, command line and Python."""

from .analysis.agreement import matching_clusters
from .clustering.partition import Partition, fit_partition, needs_scan
from .clustering.styles import default_style
from .core.memory import require_memory
from .core.messages import Text
from .core.parameters import Settings
from .core.progress import UNWATCHED, Progress
from .options import configure
from .preparation.pipeline import PREPARATION, prepare
from .preparation.prepared import Prepared
from .result import Result
from .selection.scan import Scan, scan_clusters
from .table.edits import COLUMNS, arrange
from .table.table import Role, Table


def prepare_table(table: Table, settings: Settings, progress: Progress = UNWATCHED) -> Prepared:
    """A table as it was read, with the settings' roles, corrections and preparation."""
    table = arrange(table, settings)
    require_memory(
        min(len(table), settings.sample or len(table)), len(table.with_role(Role.FEATURE))
    )
    return prepare(table, settings, progress)


def cluster_table(
    table: Table, settings: Settings, progress: Progress = UNWATCHED, earlier: Result | None = None
) -> Result:
    """Cluster a table as it was read. An `earlier` result of this same table saves work."""
    if earlier and not settings.agree(earlier.settings, (*COLUMNS, *PREPARATION)):
        earlier = None
    # With `auto`, an earlier run may have set outliers aside that the settings do not name.
    if earlier and (earlier.prepared.aside is None or not needs_scan(earlier.settings)):
        prepared = earlier.prepared
    else:
        prepared = prepare_table(table, settings, progress.part(0, 0.1, Text("Preparing")))
    scan, clusters, done = None, None, 0.1
    if needs_scan(settings):
        done = 0.6
        choosing = progress.part(0.1, done, Text("Choosing the number of clusters"))
        scan = scan_clusters(prepared, settings, choosing)
        clusters = scan.best
        if scan.outliers:
            aside = configure(settings, set_aside=(*settings.set_aside, *scan.outliers))
            prepared = prepare(prepared.table, aside, progress.silent())
    partition = fit_partition(
        prepared, settings, clusters, progress.part(done, 1, Text("Clustering"))
    )
    return as_result(partition, scan)


def as_result(partition: Partition, scan: Scan | None = None) -> Result:
    styles = tuple(map(default_style, range(partition.clusters)))
    parts = (partition.prepared, partition.model, partition.assignment, partition.fit_notices)
    return Result(*parts, styles, scan)


def styled_like(result: Result, earlier: Result) -> Result:
    """Give clusters the names and colors of those that held mostly the same rows before."""
    if len(result.table) != len(earlier.table):
        return result
    matches = matching_clusters(result.labels, earlier.labels)
    kept = {cluster: earlier.styles[old] for cluster, old in matches.items()}
    taken = {style.color for style in kept.values()}
    spare = (
        s for s in map(default_style, range(10_000)) if s.color not in taken or len(taken) > 20
    )
    styles = (kept.get(cluster) or next(spare) for cluster in range(result.clusters))
    return result.having(styles=tuple(styles))

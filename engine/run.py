"""From a table and settings to a result: the one path of the window, command line and Python."""

from dataclasses import replace

from .analysis.agreement import matching_clusters
from .clustering.partition import Partition, fit_partition, needs_scan
from .clustering.styles import default_style
from .core.messages import Text
from .core.parameters import Settings
from .core.progress import UNWATCHED, Progress
from .fields.zones.dividing import divide_field
from .preparation.pipeline import PREPARATION
from .result import Result
from .selection.candidate import Baseline
from .selection.scan import Scan, scan_clusters
from .table.edits import COLUMNS
from .table.table import Table


def cluster_table(
    table: Table, settings: Settings, progress: Progress = UNWATCHED, earlier: Result | None = None
) -> Result:
    """Cluster a table as it was read. An `earlier` result of this same table saves work."""
    if earlier and settings.agree(earlier.settings, (*COLUMNS, *PREPARATION)):
        baseline = Baseline.like(earlier).changed(progress, **settings)
    else:
        baseline = Baseline.of(table, settings, progress.part(0, 0.1, Text("Preparing")))
    if settings.zones:
        partition, zoning, _ = divide_field(baseline, progress.part(0.1, 1, Text("Making zones")))
        partition = replace(partition, model=replace(partition.model, settings=settings))
        return as_result(partition).having(zones=zoning)
    scan, done = None, 0.1
    if needs_scan(settings):
        done = 0.6
        choosing = progress.part(0.1, done, Text("Choosing the number of clusters"))
        scan = scan_clusters(baseline, choosing)
        baseline = baseline.setting_aside(scan.outliers, progress)
    fitting = progress.part(done, 1, Text("Clustering"))
    clusters = scan.best if scan else None
    return as_result(fit_partition(baseline.prepared, settings, fitting, clusters=clusters), scan)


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

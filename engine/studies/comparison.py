"""Several methods or scalings on the same table, measured in one common space."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from msgspec import field
from msgspec.structs import replace

from ..analysis.agreement import adjusted_rand, agreement_with_labels, aligned_labelings
from ..analysis.projection import project_rows
from ..analysis.sampling import rows_for
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Fix, InputError, Notice, Text, failure_message
from ..core.parameters import AUTO, Choice, Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..options import PARAMETERS, configure
from ..selection.candidate import Baseline, Candidate, evaluate
from ..selection.scan import scan_clusters
from ..selection.search import needs_count
from ..table.table import Table

COMPARED_ROWS, COMPARED_CELLS = 20_000, 4_000_000  # of a larger table, a sample is compared


class Entry(Frozen, eq=False):
    """The result of one variant. If it has a `failure`, it has no numbers."""

    title: Text
    variant: Mapping[str, Any]
    fix: Fix  # adopts it
    failure: Text | None = None
    clusters: int = 0
    fuzzifier: float = np.nan
    indices: Mapping[str, float] = field(default_factory=dict)
    accuracy: float | None = None
    ari: float | None = None
    unassigned: float | None = None  # the share of rows in no cluster
    seconds: float = np.nan
    # Of `Comparison.points`, numbered alike in all entries; −1 for no cluster.
    labels: Ints | None = None
    warnings: tuple[Text, ...] = ()
    iterations: int = 0


class Comparison(Frozen, eq=False):
    """The results of several variants of the settings, side by side."""

    entries: tuple[Entry, ...]
    agreement: Floats  # entries × entries: the ARI between their clusters; NaN for a failure
    points: Floats  # the compared rows × the first two principal components of the common space
    rows: int
    sampled: bool
    notices: tuple[Notice, ...] = ()  # from choosing the number of clusters
    plotted: Ints | None = None  # the table's row for each of `points`


@one_blas_thread()
def compare(
    table: Table,
    settings: Settings,
    variants: Sequence[Mapping[str, Any]],
    progress: Progress = UNWATCHED,
) -> Comparison:
    """Fit each variant of `settings`, and measure it on the table as `settings` prepare it.

    An automatic number of clusters is chosen once, for all variants that do not count themselves.
    """
    if settings.method == AUTO:  # every entry is one plain fit
        settings = configure(settings, method="fcm")
    common = Baseline.of(table, settings, progress.part(0, 0.05, Text("Preparing")))
    chosen: dict[str, Any] = {}
    notices: tuple[Notice, ...] = ()
    if any(needs_count(configure(settings, **variant)) for variant in variants):
        choosing = progress.part(0.05, 0.3, Text("Choosing the number of clusters"))
        scan = scan_clusters(common, choosing)
        common = common.changed(progress, set_aside=(*settings.set_aside, *scan.outliers))
        chosen, notices = {"clusters": scan.best}, scan.notices
        if scan.outliers:
            chosen["set_aside"] = common.settings.set_aside
    size = rows_for(common.prepared.x.shape[1], COMPARED_ROWS, COMPARED_CELLS)
    common = common.sample(max(size, 50 * chosen.get("clusters", 0)))
    kept = common.prepared.rows

    # Every fix sets all that any variant changes, so that one can be adopted after another.
    unchanged = {name: settings[name] for each in (["clusters"], *variants) for name in each}
    entries, labels = list[Entry](), dict[int, Ints]()  # the labels by the entry's place
    for variant, part in progress.part(0.3, 1, Text("Comparing")).each(variants):
        scanned = needs_count(configure(settings, **variant))
        applying = {name: value for name, value in chosen.items() if scanned or name != "clusters"}
        changes = {**unchanged, **variant, **applying}
        phrases = [_describe_option(name, value) for name, value in variant.items()]
        title = Text("{phrases:all}", phrases=phrases) if phrases else Text("Current settings")
        entry = Entry(title, dict(variant), Fix(Text("Use {what}", what=title), changes))
        try:
            candidate = evaluate(common, part, **changes)
            entry = _measured(entry, candidate, part.silent())
            labels[len(entries)] = candidate.partition.labels[kept]
        except (InputError, MemoryError) as error:
            entry = replace(entry, failure=failure_message(error))
        entries.append(entry)

    agreement = np.full((len(entries), len(entries)), np.nan)
    for i, j in combinations_with_replacement(labels, 2):
        agreement[i, j] = agreement[j, i] = adjusted_rand(labels[i], labels[j])
    for i, aligned in zip(labels, aligned_labelings(list(labels.values())), strict=True):
        entries[i] = replace(entries[i], labels=aligned)
    points = project_rows(common.prepared, common.prepared.x[:0]).points[:, :2]
    return Comparison(tuple(entries), agreement, points, len(kept), common.sampled, notices, kept)


def _describe_option(name: str, value: Any) -> Text:
    parameter = PARAMETERS[name]
    if isinstance(parameter, Choice) and value in parameter.choices:
        return parameter.choices[value]
    spelled = AUTO if value is None else parameter.spell(parameter.parse(value))
    return Text("{subject}: {text}", subject=parameter.label, text=spelled)


def _measured(entry: Entry, candidate: Candidate, progress: Progress) -> Entry:
    """Fill an entry with the numbers of its fit."""
    partition = candidate.partition
    agreement = agreement_with_labels(partition)
    return replace(
        entry,
        clusters=int(np.count_nonzero(partition.sizes)),
        fuzzifier=partition.fuzzifier,
        indices=candidate.indices(progress),
        seconds=candidate.seconds,
        iterations=partition.iterations,
        accuracy=agreement.accuracy if agreement else None,
        ari=agreement.ari if agreement else None,
        unassigned=float(np.mean(partition.assignment.labels < 0)),
        warnings=tuple(n.message for n in partition.fit_notices if n.level == "warning"),
    )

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

SAMPLE_ROWS = 20_000


class Entry(Frozen, eq=False):
    """One variant. If it could not be fitted, `failure` says why, and there are no numbers."""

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
    """The common space is the table as `settings` prepare it. A variant changes `settings`.

    An automatic number of clusters is chosen once, for all variants that do not count themselves.
    """
    if settings.method == AUTO:  # every entry is one plain fit
        settings = configure(settings, method="fcm")
    common = Baseline.of(table, settings, progress.part(0, 0.05, Text("Preparing")))
    chosen: dict[str, Any] = {}
    notices: tuple[Notice, ...] = ()
    if any(needs_count(configure(settings, **variant)) for variant in variants):
        scan = scan_clusters(
            common, progress.part(0.05, 0.3, Text("Choosing the number of clusters"))
        )
        common, notices = (
            common.changed(progress, set_aside=(*settings.set_aside, *scan.outliers)),
            scan.notices,
        )
        chosen = {
            "clusters": scan.best,
            **({"set_aside": common.settings.set_aside} if scan.outliers else {}),
        }
    size = rows_for(common.prepared.x.shape[1], SAMPLE_ROWS, 4_000_000)
    common = common.sample(max(size, 50 * chosen.get("clusters", 0)))
    kept = common.prepared.rows
    # Every fix sets all that any variant changes, so that one can be adopted after another.
    common_ground = {name: settings[name] for each in (["clusters"], *variants) for name in each}
    entries, labels = list[Entry](), dict[int, Ints]()
    for variant, part in progress.part(0.3, 1, Text("Comparing")).each(variants):
        scanned = needs_count(configure(settings, **variant))
        applying = {name: value for name, value in chosen.items() if scanned or name != "clusters"}
        changes = {**common_ground, **variant, **applying}
        title = variant_title(variant)
        entry = Entry(title, dict(variant), Fix(Text("Use {what}", what=title), changes))
        try:
            candidate = evaluate(common, part, **changes)
            entry = _measured(entry, candidate, part.silent())
            labels[len(entries)] = candidate.partition.labels[kept]
        except (InputError, MemoryError) as error:
            entry = replace(entry, failure=failure_message(error))
        entries.append(entry)
    for place, matched in zip(labels, aligned_labelings(list(labels.values())), strict=True):
        entries[place] = replace(entries[place], labels=matched)
    points = project_rows(common.prepared, common.prepared.x[:0]).points[:, :2]
    agreement = _agreement(labels, len(entries))
    return Comparison(tuple(entries), agreement, points, len(kept), common.sampled, notices, kept)


def variant_title(variant: Mapping[str, Any]) -> Text:
    def part(name: str, value: Any) -> Text:
        parameter = PARAMETERS[name]
        if isinstance(parameter, Choice) and value in parameter.choices:
            return parameter.choices[value]
        spelled = AUTO if value is None else parameter.spell(parameter.parse(value))
        return Text("{subject}: {text}", subject=parameter.label, text=spelled)

    parts = [part(name, value) for name, value in variant.items()]
    return Text("{phrases:all}", phrases=parts) if parts else Text("Current settings")


def _measured(entry: Entry, candidate: Candidate, progress: Progress) -> Entry:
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


def _agreement(labels: Mapping[int, Ints], count: int) -> Floats:
    agreement = np.full((count, count), np.nan)
    for first, second in combinations_with_replacement(labels, 2):
        ari = adjusted_rand(labels[first], labels[second])
        agreement[first, second] = agreement[second, first] = ari
    return agreement

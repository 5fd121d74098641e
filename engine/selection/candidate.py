"""Trying other settings: the table is prepared as they say, fitted, and measured."""

from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..analysis.indices import measure
from ..analysis.sampling import repeating, steady_sample
from ..analysis.silhouette import distances_to, widths
from ..clustering.batch import one_hot
from ..clustering.partition import Partition, fit_partition
from ..clustering.rows import Rows
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.memory import require_memory
from ..core.parameters import AUTO, Settings
from ..core.progress import UNWATCHED, Progress
from ..options import configure
from ..preparation.pipeline import PREPARATION, prepare
from ..preparation.prepared import Prepared
from ..preparation.steps.categories import MOST_VALUES
from ..table.edits import COLUMNS, arrange
from ..table.table import Column, Role, Table

MOST_PAIRED_ROWS = 1500  # up to here, candidates share one table of the rows' distances


class Baseline(Frozen, eq=False):
    """Some settings, and the table as they prepare it. Candidates are changes of these."""

    prepared: Prepared
    settings: Settings
    sampled: bool = False  # whether `prepared` holds only some of the rows

    @classmethod
    def of(cls, table: Table, settings: Settings, progress: Progress = UNWATCHED) -> "Baseline":
        """Prepare a table as it was read, after the settings' roles and corrections."""
        table = arrange(table, settings)
        rows = min(len(table), settings.sample or len(table))
        require_memory(rows, sum(map(_axes_at_most, table.with_role(Role.FEATURE))))
        return cls(prepare(table, settings, progress), settings)

    @classmethod
    def like(cls, partition: Partition) -> "Baseline":
        """The baseline that repeats a partition: its count, its fuzzifier, its rows set aside."""
        aside = partition.prepared.row_numbers(partition.prepared.aside)
        return cls(partition.prepared, configure(repeating(partition), set_aside=aside))

    def changed(self, progress: Progress = UNWATCHED, **changes: Any) -> "Baseline":
        """Change some settings, and prepare again if they call for it. A sample keeps its rows."""
        settings = configure(self.settings, **{"missing": self.settings.missing, **changes})
        used = self.settings
        if (used.transform, settings.transform) == (AUTO, "none"):  # which prepare alike
            used = configure(used, missing=used.missing, transform="none")
        if settings.agree(used, (*COLUMNS, *PREPARATION)):
            return replace(self, settings=settings)
        whole = Baseline.of(self.prepared.table, settings, progress.silent())
        return whole.only(self.prepared.rows) if self.sampled else whole

    def only(self, rows: Ints) -> "Baseline":
        """Keep only these rows of the table. Those that are set aside stay so."""
        prepared = self.prepared
        kept = np.flatnonzero(np.isin(prepared.rows, rows))
        if len(kept) == len(prepared.rows):
            return self
        aside = np.flatnonzero(np.isin(kept, () if prepared.aside is None else prepared.aside))
        subset = replace(prepared.subset(kept), aside=aside if len(aside) else None)
        return Baseline(subset, self.settings, sampled=True)

    def sample(self, size: int) -> "Baseline":
        """At most `size` of the rows that shape the clusters."""
        is_small = len(self.inliers.rows) <= size
        return self if is_small else self.only(steady_sample(self.inliers, size).rows)

    @cached_property
    def inliers(self) -> Prepared:
        """The rows that are not set aside."""
        return self.prepared.inliers

    @cached_property
    def distances(self) -> Floats:
        rows = Rows.centered(self.inliers.x)
        return distances_to(rows.block(slice(None)), rows.points())

    def indices(
        self,
        places: Ints | slice,
        memberships: Floats,
        labels: Ints,
        fuzzifier: float,
        progress: Progress,
    ) -> dict[str, float]:
        """The validity indices of a partition of some inliers, about its u^m-weighted means."""
        x, weights = self.inliers.x[places], memberships**fuzzifier + 1e-300  # never all 0
        silhouettes = None
        if len(x) == len(self.inliers.rows) <= MOST_PAIRED_ROWS:
            members = one_hot(labels, memberships.shape[1]).T
            silhouettes = widths(self.distances @ members, members.sum(0), labels)
        centers = (weights / weights.sum(0)).T @ x
        return measure(x, memberships, labels, centers, fuzzifier, progress, silhouettes)


class Candidate(Frozen, eq=False):
    """A fit with some of a baseline's settings changed."""

    baseline: Baseline
    partition: Partition
    seconds: float  # of the fit alone

    def indices(self, progress: Progress = UNWATCHED) -> dict[str, float]:
        """The validity indices, in the baseline's space so that candidates can be compared."""
        partition, assignment = self.partition, self.partition.assignment
        placed = np.flatnonzero(assignment.labels >= 0)
        _, in_baseline, among_placed = np.intersect1d(
            self.baseline.inliers.rows, partition.prepared.rows[placed], True, True
        )
        rows = placed[among_placed]
        memberships, labels = assignment.memberships[rows], assignment.labels[rows]
        return self.baseline.indices(
            in_baseline, memberships, labels, partition.fuzzifier, progress
        )


def _axes_at_most(column: Column) -> int:
    return min(len(column.categories[0]), MOST_VALUES + 1) if column.is_category else 1


def evaluate(
    baseline: Baseline, progress: Progress = UNWATCHED, begin: Floats | None = None, **changes: Any
) -> Candidate:
    """Fit the baseline with some changes, from the prepared centers `begin` if they are given."""
    changed = baseline.changed(progress, **changes)
    started = perf_counter()
    partition = fit_partition(changed.prepared, changed.settings, progress, begin)
    return Candidate(baseline, partition, perf_counter() - started)

"""Choosing one batch of rows, where batches were measured on different columns."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Bools
from ...core.messages import Fix, Notice, Text, listed
from ...core.parameters import Settings
from ...table.table import Role
from ..prepared import Prepared, Step
from ..working_copy import LeftOut, WorkingCopy
from .sparse import MOST_MISSING

_MOST_OFFERS = 3
_FEWEST_ROWS = 4


class Batch(NamedTuple):
    columns: Bools
    rows: Bools


class LargestBatch(Step):
    """Only where leaving out the sparse columns would leave one at most."""

    left_out: tuple[str, ...]  # the names of the other columns

    key, saved = "largest_batch", "left_out"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        sparse = [c for c in work.columns if c in work.gaps and work.gaps[c].mean() > MOST_MISSING]
        dense = len(work.columns) - len(sparse)
        insisted = Role.FEATURE in map(settings.roles.get, (column.name for column in sparse))
        if dense > 1 or len(sparse) < 2 or insisted or settings.features is not None:
            return None
        given = np.isfinite(work.by_feature)
        batches = _batches(given)
        if not batches or batches[0].columns.sum() <= 2 * dense:
            return None
        for batch in batches[1 : 1 + _MOST_OFFERS]:
            work.notices.append(_offer(work, batch, given))
        columns, rows = batches[0]
        others = [column for column, kept in zip(work.columns, columns, strict=True) if not kept]
        work.drop_rows(~rows, LeftOut.OTHER_BATCH)
        work.drop_columns(dict.fromkeys(others, Text("it was measured on other rows")))
        return cls(tuple(column.name for column in others))

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text(
            "The samples were measured in batches, on different columns. The largest complete "
            "block was clustered, without {names}.",
            names=listed(self.left_out),
        )


def _batches(given: Bools) -> list[Batch]:
    """The largest first. Each takes the rows that lack few of its columns, and adds new columns."""
    sample = given[:, :: given.shape[1] // 5000 + 1]
    patterns, counts = np.unique(sample, axis=1, return_counts=True)
    found = []
    for columns in patterns.T[np.argsort(-counts, kind="stable")[:30]]:
        rows = given[columns].sum(0) >= (1 - MOST_MISSING) * columns.sum()
        shares = given[:, rows].mean(1)
        columns = shares >= 1 - MOST_MISSING
        # Gaps that fall at random make no batch, since few rows have just the same ones.
        typical = (given[:, rows] == columns[:, None]).all(0).sum()
        if typical >= max(_FEWEST_ROWS, rows.sum() / 2) and columns.any() and not columns.all():
            found.append(Batch(columns, rows))
    found.sort(key=lambda batch: (batch.columns.sum() < 2, -batch.columns.sum() * batch.rows.sum()))
    batches, covered = [], np.zeros(len(given), bool)
    for batch in found:
        batches += [batch] * bool((batch.columns & ~covered).any())
        covered |= batch.columns
    return batches


def _offer(work: WorkingCopy, batch: Batch, given: Bools) -> Notice:
    names = tuple(c.name for c, kept in zip(work.columns, batch.columns, strict=True) if kept)
    partial = work.rows[~batch.rows & given[batch.columns].any(0)]
    message = Text(
        "Another batch, of {count:row|rows}, was measured on {names}.",
        count=int(batch.rows.sum()),
        names=names,
    )
    changes = {"features": names, "leave_out": tuple(work.table.source_rows[partial].tolist())}
    return Notice("other_batch", message, "warning", Fix(Text("Cluster that batch"), changes))

"""Setting rows aside, so that they get memberships but shape nothing."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from ...core.messages import Fix, InputError, Notice, Text, citing, listed
from ...core.parameters import AUTO, RowNumbers, Settings
from ...plugins import has_trait
from ..prepared import Prepared, Step
from ..working_copy import WorkingCopy
from .extremes import rows_of

SET_ASIDE = RowNumbers(
    "set_aside",
    Text("Rows set aside"),
    Text(
        "Outliers, by row number. They get memberships like any other row, but shape neither "
        "the scaling nor the centers."
    ),
    (),
    advanced=True,
)


def sets_aside(settings: Settings) -> bool:
    """Whether extreme rows are set aside unasked: where the program chooses the clusters.

    On a map the neighbors decide, and a ranking compares all rows.
    """
    open_count = settings.clusters == AUTO and settings.start_centers is None
    return (settings.method == AUTO or open_count) and not (
        has_trait(settings, "spatial") or has_trait(settings, "scored")
    )


class OutliersAside(Step):
    key = "outliers_aside"
    options = (SET_ASIDE,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        replaced = {name: rows for name, (rows, _) in work.replaced.items()}
        kept = {n: np.setdiff1d(rows, replaced.get(n, rows[:0])) for n, rows in work.wild.items()}
        extreme = np.isin(work.rows, np.union1d(rows_of(kept), work.remote))
        numbers = work.table.source_rows[work.rows]
        aside = np.isin(numbers, settings.set_aside) | (extreme & sets_aside(settings))
        shaping = bool((extreme & ~aside).any())
        if cells := work.addresses(kept):
            work.notices.append(_kept_cells(cells, shaping, can_replace=settings.wild == "keep"))
        if shaping:
            message = Text("Unusual rows can distort the scaling and the centers.")
            message = citing(message, numbers[extreme & ~aside].tolist())
            changes = {"set_aside": tuple(numbers[extreme | aside].tolist())}
            fix = Fix(Text("Set these rows aside"), changes)
            work.notices.append(Notice("outliers", message, "warning", fix))
        if not aside.any():
            return None
        if aside.sum() > len(numbers) - 2:
            message = Text("Too many rows are set aside: at least 2 must remain.")
            raise InputError(message, "set_aside")
        message = Text(
            "Set aside as outliers: {count:row|rows}. They keep their values and get memberships, "
            "but shape neither the scaling nor the centers.",
            count=int(aside.sum()),
        )
        work.aside = np.flatnonzero(aside)
        work.notices.append(Notice("rows_set_aside", citing(message, numbers[aside].tolist())))
        return cls()

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        rows = prepared.rows[prepared.aside].tolist()
        count = Text("{count:row|rows}", count=len(rows))
        yield Text(
            "Outliers ({rows}) were given memberships, but shaped neither the scaling nor the "
            "centers.",
            rows=prepared.table.few_labels(rows) or count,
        )


def _kept_cells(cells: tuple[str, ...], shaping: bool, can_replace: bool) -> Notice:
    message = Text(
        "Far from the rest of their columns, and kept as they are: {cells}. If they are mistakes, "
        "correct them in the table.",
        cells=listed(cells),
    )
    fix = Fix(Text("Replace them from similar rows"), {"wild": "replace"}) if can_replace else None
    return Notice("wild_cells", message, "warning" if shaping else "info", fix, cells)

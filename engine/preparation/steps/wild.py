"""Replacing wild cells, for a user who knows that they are mistakes."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints, sample_indices
from ...core.messages import Fix, Notice, Text, listed
from ...core.parameters import Choice, Settings
from ..prepared import Prepared, Step
from ..working_copy import WorkingCopy
from .extremes import Extremes, cells_beyond, rows_of

WILD = Choice(
    "wild",
    Text("Wild cells"),
    Text(
        "Cells far from the rest of their column are kept, and their rows are marked as unusual. "
        "Replace them only if you know that they are mistakes."
    ),
    "keep",
    choices={"keep": Text("Keep as they are"), "replace": Text("Replace from similar rows")},
    advanced=True,
)
DONOR_ROWS = 500
NEIGHBORS = 5


class WildCells(Step, eq=False):
    lows: Floats  # for each line; cells beyond these are replaced
    highs: Floats
    donors: Floats  # by_feature × some rows without wild cells

    key, saved = "wild_cells", "lows highs donors"
    options = (WILD,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if settings.wild == "keep" or not _slips(work, work.wild):
            return None
        fences, tame = work.step(Extremes), ~np.isin(work.rows, rows_of(work.wild))
        donors = np.flatnonzero(tame)[sample_indices(int(tame.sum()), DONOR_ROWS, 0)]
        return cls(fences.lows, fences.highs, work.by_feature[:, donors])

    def apply(self, work: WorkingCopy) -> None:
        slips = _slips(work, cells_beyond(work, self.lows, self.highs))
        if not slips:
            return
        by_feature, names = work.by_feature, [column.name for column in work.columns]
        wild = {names.index(name): work.rows.searchsorted(rows) for name, rows in slips.items()}
        for line, rows in wild.items():
            by_feature[line, rows] = np.median(self.donors[line])
        values = {
            line: np.median(
                self.donors[line][_similar(self.donors, by_feature[:, rows], line)], axis=1
            )
            for line, rows in wild.items()
        }
        for line, rows in wild.items():
            by_feature[line, rows] = values[line]
            work.replaced[names[line]] = work.rows[rows], values[line]
        cells = work.addresses(slips)
        message = Text(
            "Far from the rest of their columns, and replaced by the values of similar rows: "
            "{cells}. If they are mistakes, correct them in the table.",
            cells=listed(cells),
        )
        fix = None if work.is_new else Fix(Text("Keep these values"), {"wild": "keep"})
        work.notices.append(
            Notice("wild_cells", message, "warning", fix, () if work.is_new else cells)
        )

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text(
            "Isolated extreme values ({count:,}, in {names}) were replaced by the median of the "
            "{neighbors} rows that were most alike in the other features.",
            count=sum(len(rows) for rows, _ in prepared.replaced.values()),
            names=listed(list(prepared.replaced)),
            neighbors=NEIGHBORS,
        )


def _slips(work: WorkingCopy, wild: dict[str, Ints]) -> dict[str, Ints]:
    """The cells that can be replaced: the rest of a row must be there to find similar ones."""
    counts = np.bincount(np.concatenate([work.rows[:0], *wild.values()]))
    most = max(len(work.columns) / 2, 2) if len(work.columns) > 1 else 0
    slips = {name: rows[counts[rows] < most] for name, rows in wild.items()}
    return {name: rows for name, rows in slips.items() if len(rows)}


def _similar(donors: Floats, rows: Floats, unseen: int) -> Ints:
    """For each row, the nearest donors by all by_feature but one."""
    from scipy.spatial import KDTree

    low, middle, high = np.quantile(donors, [0.1, 0.5, 0.9], axis=1)
    spreads = np.where(high > low, high - low, np.ptp(donors, axis=1))
    weights = np.divide(1, spreads, out=np.zeros(len(spreads)), where=spreads > 0)
    weights[unseen] = 0
    tree = KDTree((donors.T - middle) * weights)
    return tree.query((rows.T - middle) * weights, min(NEIGHBORS, donors.shape[1]))[1]

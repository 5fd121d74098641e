"""What is done about extreme values: wild cells are replaced, or their rows are set aside."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints, sample_indices
from ...core.messages import Fix, InputError, Level, Notice, Text, citing, listed
from ...core.parameters import AUTO, Choice, RowNumbers, Settings
from ...plugins import has_purpose
from ..prepared import Prepared, Step
from ..working_copy import Cells, WorkingCopy, rows_of
from .extremes import Extremes, cells_beyond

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
DONOR_ROWS = 500
NEAREST_DONORS = 5


class WildCells(Step, eq=False):
    """Replaces wild cells by the median of similar rows, if the user asks for it."""

    lows: Floats  # for each column; cells beyond these are replaced
    highs: Floats
    donors: Floats  # columns × a subsample of the rows without wild cells

    key, saved = "wild_cells", "lows highs donors"
    options = (WILD,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if settings.wild == "keep" or not _replaceable(work, work.wild):
            return None
        fences, usual = work.step(Extremes), ~np.isin(work.rows, rows_of(work.wild))
        donors = np.flatnonzero(usual)[sample_indices(int(usual.sum()), DONOR_ROWS, 0)]
        return cls(fences.lows, fences.highs, work.by_feature[:, donors])

    def apply(self, work: WorkingCopy) -> None:
        wild = _replaceable(work, cells_beyond(work, self.lows, self.highs))
        if not wild:
            return
        by_feature, names = work.by_feature, [column.name for column in work.columns]
        places = {names.index(name): work.rows.searchsorted(rows) for name, rows in wild.items()}
        for k, rows in places.items():  # first, so that no wild cell says which rows are similar
            by_feature[k, rows] = np.median(self.donors[k])
        similar = {k: _nearest(self.donors, by_feature[:, rows], k) for k, rows in places.items()}
        for k, rows in places.items():
            by_feature[k, rows] = np.median(self.donors[k][similar[k]], axis=1)
            work.replaced[names[k]] = work.rows[rows], by_feature[k, rows]
        cells = work.addresses(wild)
        message = Text(
            "Far from the rest of their columns, and replaced by the values of similar rows: "
            "{cells}. If they are mistakes, correct them in the table.",
            cells=listed(cells),
        )
        fix = None if work.is_new else Fix(Text("Keep these values"), {"wild": "keep"})
        work.notices.append(Notice("wild_cells", message, "warning", fix, cells if fix else ()))

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text(
            "Isolated extreme values ({count:,}, in {names}) were replaced by the median of the "
            "{neighbors} rows that were most alike in the other features.",
            count=sum(len(rows) for rows, _ in prepared.replaced.values()),
            names=listed(list(prepared.replaced)),
            neighbors=NEAREST_DONORS,
        )


def _replaceable(work: WorkingCopy, wild: Cells) -> Cells:
    """The wild cells in rows that have enough other cells to find similar rows by."""
    counts = np.bincount(np.concatenate([work.rows[:0], *wild.values()]))
    most = max(len(work.columns) / 2, 2) if len(work.columns) > 1 else 0
    cells = {name: rows[counts[rows] < most] for name, rows in wild.items()}
    return {name: rows for name, rows in cells.items() if len(rows)}


def _nearest(donors: Floats, by_feature: Floats, ignored: int) -> Ints:
    """For each row, the nearest donors by all columns but the `ignored` one."""
    from scipy.spatial import KDTree

    low, middle, high = np.quantile(donors, [0.1, 0.5, 0.9], axis=1)
    spreads = np.where(high > low, high - low, np.ptp(donors, axis=1))
    weights = np.divide(1, spreads, out=np.zeros(len(spreads)), where=spreads > 0)
    weights[ignored] = 0
    tree = KDTree((donors.T - middle) * weights)
    return tree.query((by_feature.T - middle) * weights, min(NEAREST_DONORS, donors.shape[1]))[1]


def sets_aside(settings: Settings) -> bool:
    """Whether extreme rows are set aside unasked, as they are where the program chooses."""
    open_count = settings.clusters == AUTO and settings.start_centers is None
    keeps_all = has_purpose(settings, "spatial") or has_purpose(settings, "scored")
    return (settings.method == AUTO or open_count) and not keeps_all


class OutliersAside(Step):
    """Sets rows aside, so that they get memberships but shape neither scaling nor centers."""

    key = "outliers_aside"
    options = (SET_ASIDE,)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        if not (work.wild or len(work.remote) or settings.set_aside):
            return None
        replaced = {name: rows for name, (rows, _) in work.replaced.items()}
        kept = {n: np.setdiff1d(rows, replaced.get(n, rows[:0])) for n, rows in work.wild.items()}
        extreme = np.isin(work.rows, np.union1d(rows_of(kept), work.remote))
        numbers = work.table.source_rows[work.rows]
        aside = np.isin(numbers, settings.set_aside) | (extreme & sets_aside(settings))
        distorts = bool((extreme & ~aside).any())
        if cells := work.addresses(kept):
            message = Text(
                "Far from the rest of their columns, and kept as they are: {cells}. If they are "
                "mistakes, correct them in the table.",
                cells=listed(cells),
            )
            replacing = Fix(Text("Replace them from similar rows"), {"wild": "replace"})
            fix = replacing if settings.wild == "keep" else None
            level: Level = "warning" if distorts else "info"
            work.notices.append(Notice("wild_cells", message, level, fix, cells))
        if distorts:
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

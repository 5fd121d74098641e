"""Cells far from the rest of their column: typing errors, and codes for “not measured”."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

import numpy as np

from ...core.arrays import Bools, Floats, Ints, sample_indices
from ...core.messages import Fix, Notice, Text, listed
from ...core.parameters import Choice, Settings
from ..draft import Draft
from ..step import Step

if TYPE_CHECKING:
    from ..prepared import Prepared

WILD = Choice(
    "wild",
    Text("Wild cells"),
    Text(
        "Cells far from the rest of their column are often typing errors. The automatic method "
        "replaces them by the values of similar rows; other methods keep them unless you say so."
    ),
    "keep",
    choices={"keep": Text("Keep as they are"), "replace": Text("Replace from similar rows")},
    advanced=True,
)
FEWEST_ROWS = 15
MOST_COLUMNS = 500  # among more, one cell has no say, and some are far out by chance
MOST_WILD = 0.12  # of a column
MOST_ALIKE = 8  # more cells than this, close together but not equal, are a group
SAMPLE_ROWS, DONOR_ROWS, SAMPLE_CELLS = 2000, 500, 200_000
NEIGHBORS = 5


class WildCells(Step, eq=False):
    lows: Floats  # for each line; cells beyond these are wild
    highs: Floats
    donors: Floats  # lines × some rows without wild cells

    key, saved = "wild_cells", "lows highs donors"
    options = (WILD,)

    @classmethod
    def fit(cls, draft: Draft, settings: Settings) -> Self | None:
        """They are named even where they are kept."""
        lines = draft.lines
        enough = 2 <= len(lines) <= MOST_COLUMNS and len(draft.rows) >= FEWEST_ROWS
        if not enough or settings.scale == "row":
            return None
        size = max(SAMPLE_CELLS // len(lines), 100)
        some = sample_indices(len(draft.rows), min(size, SAMPLE_ROWS), 0)
        lows, highs = _limits(draft, some)
        if not (wild := _beyond(lines, lows, highs)):
            return None
        if settings.wild == "keep":
            draft.notices.append(_kept(draft, wild))
            return None
        tame = np.setdiff1d(some, np.concatenate([*wild.values()]))
        donors = tame[sample_indices(len(tame), DONOR_ROWS, 0)] if len(tame) else some
        return cls(lows, highs, lines[:, donors])

    def apply(self, draft: Draft) -> None:
        lines, wild = draft.lines, _beyond(draft.lines, self.lows, self.highs)
        if not wild:
            return
        for line, rows in wild.items():
            lines[line, rows] = np.median(self.donors[line])
        values = {
            line: np.median(self.donors[line][_similar(self.donors, lines[:, rows], line)], axis=1)
            for line, rows in wild.items()
        }
        for line, rows in wild.items():
            lines[line, rows] = values[line]
            draft.replaced[draft.columns[line].name] = draft.rows[rows], values[line]
        cells = _addresses(draft, wild)
        message = Text(
            "Far from the rest of their columns, and replaced by the values of similar rows: "
            "{cells}. If they are mistakes, correct them in the table.",
            cells=listed(cells),
        )
        fix = None if draft.is_new else Fix(Text("Keep these values"), {"wild": "keep"})
        draft.notices.append(
            Notice("wild_cells", message, "warning", fix, () if draft.is_new else cells)
        )

    def describe(self, prepared: "Prepared") -> Iterator[Text]:
        yield Text(
            "Isolated extreme values ({count:,}, in {names}) were replaced by the median of the "
            "{neighbors} rows that were most alike in the other features.",
            count=sum(len(rows) for rows, _ in prepared.replaced.values()),
            names=listed(list(prepared.replaced)),
            neighbors=NEIGHBORS,
        )


def _kept(draft: Draft, wild: dict[int, Ints]) -> Notice:
    cells = _addresses(draft, wild)
    message = Text(
        "Far from the rest of their columns, so that they can decide the clusters: {cells}. If "
        "they are mistakes, correct them in the table.",
        cells=listed(cells),
    )
    harmless = draft.aside is not None and all(np.isin(r, draft.aside).all() for r in wild.values())
    fix = Fix(Text("Replace them from similar rows"), {"wild": "replace"})
    return Notice("wild_cells", message, "info" if harmless else "warning", fix, cells)


def _addresses(draft: Draft, wild: dict[int, Ints]) -> tuple[str, ...]:
    cells = sorted((row, line) for line, rows in wild.items() for row in draft.rows[rows].tolist())
    return tuple(draft.table.address(row, draft.columns[line]) for row, line in cells)


def _beyond(lines: Floats, lows: Floats, highs: Floats) -> dict[int, Ints]:
    """Line → rows. A row that is far out in most of its columns is an outlier, and no slip."""
    limited = np.flatnonzero(np.isfinite(lows) | np.isfinite(highs)).tolist()
    outside = {j: (lines[j] < lows[j]) | (lines[j] > highs[j]) for j in limited}
    slips = sum(outside.values()) < max(len(lines) / 2, 2)
    return {j: rows for j in limited if len(rows := np.flatnonzero(outside[j] & slips))}


def _limits(draft: Draft, some: Ints) -> tuple[Floats, Floats]:
    """A gap in a column is a gap in its sample too, so only few columns are searched whole."""
    lines, (lowest, highest) = draft.lines, np.transpose([*draft.ranges().values()])
    ordered = np.sort(np.c_[lowest, lines[:, some], highest], axis=1)
    # With fewer rows or more columns, a wide gap is likelier to come by chance.
    width = 1.1 + 20 / len(draft.rows) + 0.1 * np.log(len(lines))
    limits = np.full((2, len(lines)), np.inf)
    for side, sign in enumerate((-1, 1)):
        suspects = _gaps(sign * ordered[:, ::sign], width).any(1)
        if sign < 0:
            suspects |= (lowest == 0) & (ordered[:, ordered.shape[1] // 5] > 0)
        for line in np.flatnonzero(suspects).tolist():
            draft.progress.check()
            values = sign * lines[line]
            cuts = (cut for cut in _cuts(np.sort(values), width))
            wild = (cut for cut in cuts if _are_slips(draft, line, values > cut, some))
            limits[side, line] = next(wild, np.inf)
    return -limits[0], limits[1]


def _gaps(ordered: Floats, width: float) -> Bools:
    """For each of the highest values: whether the gap below it is wide beside the rest's range."""
    most = int(MOST_WILD * ordered.shape[-1])
    below = ordered[..., -most - 1 : -1]
    ranges = below - ordered[..., most, None]
    return (ordered[..., -most:] - below > width * ranges) & (ranges > 0)


def _cuts(ordered: Floats, width: float) -> Iterator[float]:
    """The places above which cells look wild, lowest first."""
    wide = _gaps(ordered, width)
    base, middle = ordered[len(wide)], ordered[len(ordered) // 2]
    for first in (np.flatnonzero(wide) + len(ordered) - len(wide)).tolist():
        last, tail = ordered[first - 1], ordered[first:]
        if base >= 0 and last - middle > 2 * (middle - base):  # skewed: judge by the logarithms
            positive = ordered[ordered > 0]
            if tail[0] < last * min(np.sqrt(last / positive[len(positive) // 10]), 10):
                continue
        if len(np.unique(tail)) <= MOST_ALIKE or tail.std() > last - base:
            yield (last + tail[0]) / 2
    if ordered[-1] == 0 and _zeros_stand_off(-ordered[::-1]):
        yield ordered[ordered < 0][-1] / 2


def _zeros_stand_off(ordered: Floats) -> bool:
    """Whether a few zeros lie well below measurements that never come near zero."""
    rest = ordered[ordered > 0]
    steps = np.diff(np.unique(rest))
    if len(rest) < (1 - MOST_WILD) * len(ordered) or len(steps) < FEWEST_ROWS:
        return False
    low, high = rest[len(rest) // 10], rest[-len(rest) // 20]
    return bool(rest[0] > max(low - rest[0], 0.08 * (high - rest[0]), 3 * steps.min()))


def _are_slips(draft: Draft, line: int, far: Bools, some: Ints) -> bool:
    """Not if they are censored or filled, nor if their rows are a group in other columns too."""
    column, rows = draft.columns[line], np.flatnonzero(far)
    if not np.isfinite(column.measured[draft.rows[rows]]).all():
        return False
    if len(rows) < 3:
        return True
    rows = rows[sample_indices(len(rows), 50, 0)]
    pool = np.union1d(rows, some)
    neighbors = _similar(draft.lines[:, pool], draft.lines[:, rows], line)[:, 1:3]
    return bool(far[pool[neighbors]].mean() <= 0.5)


def _similar(donors: Floats, rows: Floats, unseen: int) -> Ints:
    """For each row, the nearest donors by all lines but one."""
    from scipy.spatial import KDTree

    low, middle, high = np.quantile(donors, [0.1, 0.5, 0.9], axis=1)
    spreads = np.where(high > low, high - low, np.ptp(donors, axis=1))
    weights = np.divide(1, spreads, out=np.zeros(len(spreads)), where=spreads > 0)
    weights[unseen] = 0
    tree = KDTree((donors.T - middle) * weights)
    return tree.query((rows.T - middle) * weights, min(NEIGHBORS, donors.shape[1]))[1]

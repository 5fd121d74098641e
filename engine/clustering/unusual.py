"""The rows that a user should look at, and why."""

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import Text
from ..preparation.prepared import Prepared
from ..table.table import Table


class UnusualRow(Frozen, eq=False):
    """A row that has a wild cell, or lies far from every cluster."""

    table: Table
    row: int
    columns: tuple[str, ...]  # those of its wild cells, or else the one in which it is farthest
    wild: bool
    remote: bool  # from the other rows, though it may have a cluster to itself

    @property
    def name(self) -> str | Text:
        return self.table.row_label(self.row)

    @property
    def cause(self) -> Text:
        """Why the row is unusual, such as "As = 150 µg/L", with the cells as they were typed."""
        columns = map(self.table.column, self.columns)
        typed = ((column, column.text(self.row)) for column in columns)
        cells = [f"{column.name} = {text} {column.unit}".strip() for column, text in typed if text]
        if self.wild:
            return Text("{phrases}", phrases=cells)
        far = Text("far from the other rows") if self.remote else Text("far from every cluster")
        return Text("{far}, above all in {cell}", far=far, cell=cells[0]) if cells else far

    @property
    def text(self) -> Text:
        """The row's name and cause for a sentence, which has room for two of its cells."""
        shortened = replace(self, columns=self.columns[:2])
        return Text("{name} ({cause})", name=self.name, cause=shortened.cause)


def unusual_cells(prepared: Prepared, labels: Ints) -> dict[int, tuple[str, ...]]:
    """Map rows to the columns of their wild cells, but for those that make up most of a cluster."""
    cells: dict[int, tuple[str, ...]] = {}
    none, sizes = prepared.rows[:0], np.bincount(labels + 1)
    named = {**prepared.wild, **prepared.grouped}
    for name in sorted(named, key=lambda name: prepared.table.column(name).position):
        grouped = np.isin(prepared.rows, prepared.grouped.get(name, none))
        outnumbered = 2 * np.bincount(labels[grouped] + 1, minlength=len(sizes)) <= sizes
        wild = np.isin(prepared.rows, prepared.wild.get(name, none))
        for row in prepared.rows[wild | (grouped & outnumbered[labels + 1])].tolist():
            cells[row] = (*cells.get(row, ()), name)
    return cells


def farthest_columns(prepared: Prepared, places: Ints, centers: Floats) -> list[tuple[str, ...]]:
    """For each of some used rows, the column in which it is farthest from its nearest center."""
    x = prepared.x[places]
    offsets = x - centers[(np.square(centers).sum(1) - 2 * x @ centers.T).argmin(1)]
    names = [(axis.column,) if axis.column else () for axis in prepared.pipeline.layout]
    return [names[axis] for axis in np.abs(offsets).argmax(1)]

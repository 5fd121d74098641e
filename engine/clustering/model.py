"""A fitted model, and the placement of a table's rows, fitted or new, in its clusters."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen, freeze
from ..core.messages import Notice, Text, citing
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..plugins import has_purpose
from ..preparation.pipeline import prepare_new
from ..preparation.prepared import Pipeline, Prepared
from ..table.table import Source, Table
from .geometry import Euclidean
from .method import Assignment, Fit, Method
from .methods import METHODS
from .rows import Rows


class Model(Frozen, eq=False):
    """A fitted preparation and a fitted method, with the clusters numbered for the user."""

    settings: Settings
    pipeline: Pipeline
    origin: Floats  # of the coordinates that the method saw
    fit: Fit
    order: Ints  # the fit's clusters, in the order in which they are numbered
    centers: Floats  # in original units
    prepared_centers: Floats
    reach: Floats  # how far from each prepared center a row may be and not count as far
    source: Source  # of the rows that it was fitted to

    @property
    def method(self) -> Method:
        return METHODS[self.settings.method]

    @one_blas_thread()
    def assign(self, x: Floats, progress: Progress = UNWATCHED) -> Assignment:
        """Place prepared rows."""
        rows = Rows(x, None, self.origin)
        return self.method.assign(self.fit, rows, progress).renumbered(self.order)

    def remoteness(self, x: Floats) -> Floats:
        """Each prepared row's least squared distance from a center, as a share of its reach."""
        rows, geometry = Rows(x, None, self.origin), Euclidean(self.prepared_centers - self.origin)
        limits = np.square(self.reach)[:, None]
        by_block = (geometry.distances(rows.block(span)) for span in rows.spans)
        return np.concatenate([(distances / limits).min(0) for distances in by_block])

    def predict(self, table: Table, progress: Progress = UNWATCHED) -> "Prediction":
        prepared = prepare_new(table, self.pipeline)
        assignment = self.assign(prepared.x, progress.part(0.3, 1))
        far = (self.remoteness(prepared.x) > 1) | prepared.extreme
        return Prediction(prepared, self, assignment, far)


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


class Placement(Frozen, eq=False):
    """A table's rows in a model's clusters.

    `assignment` covers the used rows, `prepared.rows`. The properties cover all the table's rows:
    one that was left out has NaN memberships and the label −1.
    """

    prepared: Prepared
    model: Model
    assignment: Assignment

    @property
    def table(self) -> Table:
        return self.prepared.table

    @property
    def inputs(self) -> tuple[Source, ...]:
        """The files that no output may replace."""
        return self.table.source, self.model.source

    @property
    def clusters(self) -> int:
        return len(self.model.order)

    @property
    def memberships(self) -> Floats:
        return self.prepared.spread_out(self.assignment.memberships)

    @property
    def labels(self) -> Ints:
        return self.prepared.spread_out(self.assignment.labels, -1)

    @property
    def typicalities(self) -> Floats | None:
        values = self.assignment.typicalities
        return None if values is None else self.prepared.spread_out(values)

    @property
    def outlier_scores(self) -> Floats | None:
        values = self.assignment.outlier_scores
        return None if values is None else self.prepared.spread_out(values)

    @property
    def corrected(self) -> Bools | None:
        values = self.assignment.corrected
        return None if values is None else self.prepared.spread_out(values, False)

    @property
    def sizes(self) -> Ints:
        return self.assignment.sizes

    @cached_property
    def unusual_rows(self) -> tuple[UnusualRow, ...]:
        """The rows that have a wild cell or are far from every cluster, the most extreme first."""
        prepared, remoteness = self.prepared, self.model.remoteness(self.prepared.x)
        cells, extreme = _unusual_cells(prepared, self.assignment.labels), prepared.extreme
        # On a map, the neighbors decide.
        far = (remoteness > 1) & (not has_purpose(self.model.settings, "spatial"))
        found = np.flatnonzero(far | extreme | np.isin(prepared.rows, [*cells]))
        found = found[np.argsort(-remoteness[found], kind="stable")]
        # A row without wild cells names the column in which it is farthest from its nearest center.
        x, centers = prepared.x[found], self.model.prepared_centers
        offsets = x - centers[(np.square(centers).sum(1) - 2 * x @ centers.T).argmin(1)]
        names = [(axis.column,) if axis.column else () for axis in prepared.pipeline.layout]
        rows, farthest = prepared.rows[found].tolist(), np.abs(offsets).argmax(1)
        return tuple(
            UnusualRow(self.table, row, cells.get(row, names[axis]), row in cells, remote)
            for row, axis, remote in zip(rows, farthest, extreme[found], strict=True)
        )

    @property
    def unusual(self) -> Bools:
        return np.isin(np.arange(len(self.table)), [each.row for each in self.unusual_rows])


class Prediction(Placement):
    """The placement of new rows, which the model was not fitted to."""

    far: Bools  # for each used row: whether it lies far from every cluster

    def __post_init__(self) -> None:
        freeze(self)

    @property
    def notices(self) -> tuple[Notice, ...]:
        notices = (*self.table.notices, *self.prepared.notices)
        if not self.far.any():
            return notices
        message = Text(
            "Far from every cluster, so that their memberships mean little: {count:row|rows}.",
            count=int(self.far.sum()),
        )
        message = citing(message, self.prepared.row_numbers(np.flatnonzero(self.far)))
        return (*notices, Notice("far_rows", message, "warning"))


def _unusual_cells(prepared: Prepared, labels: Ints) -> dict[int, tuple[str, ...]]:
    """Map rows to the columns of their wild cells, but for those that make up most of a cluster."""
    cells: dict[int, tuple[str, ...]] = {}
    named, sizes = {**prepared.wild, **prepared.grouped}, np.bincount(labels + 1)
    for name in sorted(named, key=lambda name: prepared.table.column(name).position):
        grouped = np.isin(prepared.rows, prepared.grouped.get(name, ()))
        outnumbered = 2 * np.bincount(labels[grouped] + 1, minlength=len(sizes)) <= sizes
        wild = np.isin(prepared.rows, prepared.wild.get(name, ()))
        for row in prepared.rows[wild | (grouped & outnumbered[labels + 1])].tolist():
            cells[row] = (*cells.get(row, ()), name)
    return cells

"""The sources (end members) that a result's clusters stand for, and each row's parts of them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress

import numpy as np
from msgspec.structs import replace

from ...clustering.model import Placement
from ...core.arrays import Bools, Floats, Ints, sample_indices
from ...core.frozen import Frozen, cached_on_argument, freeze
from ...core.messages import InputError, Text
from ...core.progress import UNWATCHED, Progress
from ...core.statistics import column_medians
from ...result import NewRows, NewRowsAsResult
from ...table.table import Kind, Table
from .amounts import Amounts, amounts_in
from .unmixing import POOR_FIT, distinctness, unmix

PURE = 0.85  # a row with less than this of every source is a mixture
SAMPLE_ROWS = 400  # of a cluster, to find its source
ROUNDS = 4  # of unmixing a cluster's rows, and taking the median of the purer ones
IMPURE = 0.25  # the share of the rows that this leaves out
# A source must differ from a blend of the others by the clusters' own scatter, within these limits.
LEAST_DIFFERENCE = (0.05, 0.15)
ERRATIC_FROM, ERRATIC_RATIO = 0.7, 3  # a scatter by a factor of two, and thrice the usual one


class Sources(Frozen, eq=False):
    """The end members of a result: one for each cluster, and then the rows that the user named."""

    amounts: Amounts
    clusters: int
    members: Mapping[int, Floats]  # for each cluster that is a source, some of its rows × columns
    named: Mapping[str, Floats]
    erratic: tuple[str, ...]  # the columns that are left out, as they do not mix

    @property
    def places(self) -> list[int]:
        """Each source's place among all clusters and then the named rows."""
        return [*self.members, *range(self.clusters, self.clusters + len(self.named))]

    @cached_property
    def medians(self) -> Floats:
        """The medians of each source's rows, as sources × columns."""
        return np.array([*map(column_medians, self.members.values()), *self.named.values()])

    @cached_property
    def compositions(self) -> Floats:
        """The end members, as sources × columns. A cluster's is the median of its purer rows."""
        found = self.medians.copy()
        for _ in range(ROUNDS):
            before = found.copy()
            for source, rows in enumerate(self.members.values()):
                purity = np.nan_to_num(unmix(rows, before)[0][:, source])
                purer = column_medians(rows[purity >= np.quantile(purity, IMPURE, method="lower")])
                np.copyto(found[source], purer, where=np.isfinite(purer))
        return freeze(found)

    @cached_property
    def obstacle(self) -> Text | None:
        """Why the parts cannot be determined, if they cannot. This is quick."""
        count, columns = len(self.places), len(self.amounts.columns)
        if count < 2:
            return Text("they need at least two sources")
        if count > columns + 1:
            return Text(
                "{sources} sources need at least {needed} columns that all of them have, and "
                "there are {columns}",
                sources=count,
                needed=count - 1,
                columns=columns,
            )
        if (place := self.blended) is None:
            return None
        name = [*map(type_name, range(self.clusters)), *self.named][place]
        return Text("{name} is nearly a mixture of the others", name=name)

    @cached_property
    def blended(self) -> int | None:
        """The place of a source that is nearly a blend of the others."""
        if not self.amounts.columns:
            return None
        scatter = np.median(_scatters(self.members.values()))
        count, least = len(self.members), np.clip(scatter, *LEAST_DIFFERENCE)
        for source in reversed(range(count, len(self.medians))):
            misfit = unmix(self.medians[[source]], np.delete(self.medians, source, 0))[1]
            if misfit[0] < 1.5 * least:  # a single row has its own scatter besides
                return self.places[source]
        differences = distinctness(self.medians)[:count]
        if differences.min() >= least:
            return None
        # Each of several may be written as a blend of the rest. The mixture is the middle one.
        alike = np.flatnonzero(differences < 3 * least)
        logs = np.log(self.medians[[*alike, *range(count, len(self.medians))]])
        spans = np.abs(logs[: len(alike), None] - logs).sum((1, 2))
        return self.places[alike[spans.argmin()]]

    def unblended(self) -> "Sources":
        """Drop the clusters that are blends of the rest, one at a time."""
        sources = self
        while len(sources.members) > 1 and sources.blended in sources.members:
            kept = {k: rows for k, rows in sources.members.items() if k != sources.blended}
            sources = replace(sources, members=kept)
        return sources


class Parts(Frozen, eq=False):
    """The mixing proportions of all the table's rows, with NaN for a row that has none."""

    shares: Floats  # rows × the clusters and then the named sources
    misfit: Floats  # the root mean square of a row's relative errors

    @property
    def unexplained(self) -> Bools:
        return self.misfit > POOR_FIT

    @property
    def mixed(self) -> Bools:
        """The rows that are mixtures, and are explained as such."""
        return (self.shares.max(1) < PURE) & ~self.unexplained


def type_name(cluster: int) -> Text:
    return Text("type {number}", number=cluster + 1)


@cached_on_argument
def sources_of(placement: Placement) -> Sources | None:
    """The sources, if the features are amounts. New rows take those of the fitted table."""
    if isinstance(placement, NewRows | NewRowsAsResult) and placement.fitted:
        return sources_of(placement.fitted)
    table, settings, labels = placement.table, placement.model.settings, placement.labels.copy()
    if not (amounts := amounts_in(table, settings)):
        return None
    named = {name: _rows_named(table, name) for name in settings.sources}
    for name, rows in list(named.items()):
        others = np.delete(labels, rows)
        if any(label >= 0 and label not in others for label in labels[rows]):
            del named[name]  # it is a cluster of its own, and so a source already
        else:
            labels[rows] = -1
    clusters = {k: np.flatnonzero(labels == k) for k in np.unique(labels[labels >= 0]).tolist()}
    subsamples = [rows[sample_indices(len(rows), SAMPLE_ROWS, 0)] for rows in clusters.values()]
    values = [amounts.values(table, rows) for rows in (*subsamples, *named.values())]
    if not clusters:
        return Sources(amounts, placement.clusters, {}, {}, ())
    shared = np.all([np.isfinite(x).any(0) for x in values], 0)
    # Columns that react scatter far more within the clusters than the rest.
    scatters = _scatters(values[: len(clusters)])
    usual = float(np.median(np.nan_to_num(scatters)))
    erratic = shared & (scatters > max(ERRATIC_FROM, ERRATIC_RATIO * usual))
    values, count = [x[:, shared & ~erratic] for x in values], len(clusters)
    sources = Sources(
        replace(amounts, columns=tuple(compress(amounts.columns, shared & ~erratic))),
        placement.clusters,
        dict(zip(clusters, values, strict=False)),
        dict(zip(named, map(column_medians, values[count:]), strict=True)),
        tuple(column.name for column in compress(amounts.columns, erratic)),
    )
    # A named source that lies beyond the clusters, such as seawater, replaces a brackish one.
    if named and 1 < count <= len(sources.amounts.columns):
        _, misfit = unmix(sources.medians[count:], sources.medians[:count])
        return sources.unblended() if (misfit > POOR_FIT).all() else sources
    return sources


def computed_parts(placement: Placement) -> Parts | None:
    """The parts, if `parts_of` has already computed them."""
    return vars(placement).get("_parts")


def parts_of(placement: Placement, progress: Progress = UNWATCHED) -> Parts | None:
    """Unmix the used rows, which takes time, once. None if their parts cannot be determined."""
    sources, table, rows = sources_of(placement), placement.table, placement.prepared.rows
    if sources and not (computed_parts(placement) or sources.obstacle):
        x = np.full((len(table), len(sources.amounts.columns)), np.nan)
        x[rows] = sources.amounts.values(table, rows)
        shares, misfit = unmix(x, sources.compositions, progress)
        shares = shares @ np.eye(sources.clusters + len(sources.named))[sources.places]
        vars(placement)["_parts"] = freeze(Parts(shares, misfit))
    return computed_parts(placement)


def _scatters(clusters: Iterable[Floats]) -> Floats:
    """For each column, a robust SD of the logarithms within the clusters."""
    deviations = np.vstack([np.log(rows / column_medians(rows)) for rows in clusters])
    return column_medians(np.abs(deviations)) / 0.6745  # the MAD of a standard normal variable


def _rows_named(table: Table, name: str) -> Ints:
    """The rows with this identifier, or this text in any column, or this number in the file."""
    texts = (column for column in table.columns if column.kind == Kind.TEXT)
    for column in filter(None, (table.identifier, *texts)):
        names, codes = column.categories
        if name in names:
            return np.flatnonzero(codes == names.index(name))
    if name.isdecimal() and len(rows := np.flatnonzero(table.source_rows == int(name))):
        return rows
    message = Text("No row is named “{name}”, so it cannot be a source.", name=name)
    raise InputError(message, "sources")

"""Each row's parts of the sources. They take time, and so are computed only when needed."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ...clustering.model import Placement
from ...core.arrays import Bools, Floats, Ints
from ...core.frozen import Frozen, cached_on_argument, freeze
from ...core.messages import tr
from ...core.progress import UNWATCHED, Progress
from ...result import NewRows, NewRowsAsResult
from ...table.table import Table
from .amounts import amounts_in
from .sources import Sources, sources_of
from .unmixing import POOR_FIT, unmix

PURE = 0.85  # a row with less than this of every source is a mixture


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

    def in_words(self, rows: Ints, names: Sequence[str]) -> list[str]:
        """Each row's parts as "62% type 1, 38% type 3"; empty for one that is not explained."""
        explained = self.misfit[rows, None] <= POOR_FIT
        percents = np.where(explained, 100 * self.shares[rows], 0).round().astype(int)
        phrases = [[tr("{n}% {name}", n=n, name=name) for n in range(101)] for name in names]
        orders, comma = np.argsort(-self.shares[rows], 1, "stable").tolist(), tr(", ")
        return [
            comma.join([phrases[source][row[source]] for source in order if row[source]])
            for row, order in zip(percents.tolist(), orders, strict=True)
        ]


class Mixtures(Frozen, eq=False):
    """The rows of a table, as mixtures of some sources."""

    sources: Sources
    table: Table
    rows: Ints  # those that get parts
    censored: str  # the rule for values beyond a detection limit

    @property
    def computed(self) -> Parts | None:
        """The parts, if they have been computed."""
        return vars(self).get("_parts")

    def parts(self, progress: Progress = UNWATCHED) -> Parts | None:
        """Unmix the rows, once. None if their parts cannot be determined."""
        sources, table = self.sources, self.table
        if not (self.computed or sources.obstacle):
            x = np.full((len(table), len(sources.amounts.columns)), np.nan)
            x[self.rows] = sources.amounts.values(table, self.rows, self.censored)
            found, misfit = unmix(x, sources.compositions, progress)
            shares = found @ np.eye(sources.clusters + len(sources.named))[sources.places]
            vars(self)["_parts"] = freeze(Parts(shares, misfit))
        return self.computed


@cached_on_argument
def mixtures_of(placement: Placement) -> Mixtures | None:
    """The rows as mixtures, if the features are amounts. It is quick: nothing is unmixed yet."""
    table, rows, settings = placement.table, placement.prepared.rows, placement.model.settings
    if isinstance(placement, NewRows | NewRowsAsResult) and placement.fitted:
        saved = mixtures_of(placement.fitted)
        return saved and replace(saved, table=table, rows=rows)
    if not (amounts := amounts_in(table, settings)):
        return None
    return Mixtures(sources_of(placement, amounts, settings), table, rows, settings.censored)


def parts_of(placement: Placement, progress: Progress = UNWATCHED) -> Parts | None:
    mixtures = mixtures_of(placement)
    return mixtures.parts(progress) if mixtures else None

"""Each row's parts of the sources. They take time, and so are computed only when needed."""

import numpy as np

from ...clustering.model import Placement
from ...core.arrays import Bools, Floats
from ...core.frozen import Frozen, freeze
from ...core.progress import UNWATCHED, Progress
from .sources import sources_of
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


def computed_parts(placement: Placement) -> Parts | None:
    """The parts, if `parts_of` has already computed them."""
    return vars(placement).get("_parts")


def parts_of(placement: Placement, progress: Progress = UNWATCHED) -> Parts | None:
    """Unmix the used rows, once. None if their parts cannot be determined."""
    sources, table, rows = sources_of(placement), placement.table, placement.prepared.rows
    if sources and not (computed_parts(placement) or sources.obstacle):
        x = np.full((len(table), len(sources.amounts.columns)), np.nan)
        x[rows] = sources.amounts.values(table, rows)
        shares, misfit = unmix(x, sources.compositions, progress)
        shares = shares @ np.eye(sources.clusters + len(sources.named))[sources.places]
        vars(placement)["_parts"] = freeze(Parts(shares, misfit))
    return computed_parts(placement)

"""The one loop: memberships from the centers, and centers from the memberships, until they rest."""

from collections.abc import Sequence
from typing import Generic

from ..core.arrays import Floats
from ..core.frozen import Frozen
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel
from .acceleration import Pace
from .geometry import Euclidean, Geometry, Sums
from .rows import Block, Rows
from .rules import Rule

TOLERANCE = 1e-5
MOST_ITERATIONS = 1000


class Solution(Frozen, Generic[Geometry], eq=False):
    geometry: Geometry
    history: tuple[float, ...]  # the objective before each step
    converged: bool

    @property
    def centers(self) -> Floats:
        return self.geometry.centers

    @property
    def objective(self) -> float:
        return self.history[-1]


def sweep(
    blocks: Sequence[Block], geometry: Euclidean, rule: Rule, progress: Progress = UNWATCHED
) -> Sums:
    """The geometry's sums over all rows, added in the blocks' order and in double precision."""

    def gather(block: Block) -> Sums:
        progress.check()
        return geometry.block_sums(block, rule)

    if len(blocks) == 1:
        return tuple(part.astype(float) for part in gather(blocks[0]))
    return geometry.total(in_parallel(gather, blocks))


def rounding_error(rows: Rows, geometry: Euclidean, rule: Rule) -> float:
    """How far single precision puts the centers off in one step, in units of √R."""
    single, double = (
        geometry.moved(*sweep(blocks, geometry, rule)[1:]).centers
        for blocks in (rows.fast_blocks, rows.blocks())
    )
    return float(abs(single - double).max() / rows.spread**0.5)


def converge(
    rows: Rows,
    geometry: Geometry,
    rule: Rule,
    progress: Progress = UNWATCHED,
    tol: float = TOLERANCE,
    max_iter: int = MOST_ITERATIONS,
    approximate: bool = False,
    stop: str = "centers",
) -> Solution[Geometry]:
    """Iterate until no center coordinate moves by more than tol·√R, or else until what `stop`
    names changes by no more than `tol`.

    The last step is in double precision, unless the answer may be `approximate`.
    With `tol` 0 all `max_iter` steps are taken, and none is a leap.
    """
    history, pace = list[float](), Pace(rows, geometry, rule, tol, max_iter, approximate, stop)
    while len(history) < max_iter and not pace.has_arrived:
        objective, *sums = sweep(pace.blocks(), geometry, rule, progress)
        if history and (retreat := pace.retreat(geometry, float(objective), history[-1])):
            geometry = retreat
            continue
        history.append(float(objective))
        geometry = pace.advance(geometry, geometry.moved(*sums), history)
        progress.update(pace.share_done)
    return Solution(geometry, tuple(history), pace.change <= (tol or TOLERANCE))

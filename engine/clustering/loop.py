"""The one loop: sweep the blocks, move the centers, and leap ahead where that is safe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from ..core.arrays import Floats
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel
from .geometry import Euclidean, Sums
from .rows import Block, Rows
from .rules import Hard, Rule

Geometry = TypeVar("Geometry", bound=Euclidean)

TOLERANCE = 1e-5
MOST_ITERATIONS = 1000
REMEMBERED_STEPS = 8
LEAP_FROM = 0.03  # of √R: with longer steps, a leap might land in another valley
PATIENCE = 10  # steps in single precision that may fail to shrink
SINGLE_JITTER = 3e-7


@dataclass(frozen=True, eq=False)
class Descent(Generic[Geometry]):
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
        return geometry.gather(block, rule)

    if len(blocks) == 1:
        return tuple(part.astype(float) for part in gather(blocks[0]))
    parts = zip(*in_parallel(gather, blocks), strict=True)
    return tuple(np.sum(part, axis=0, dtype=float) for part in parts)


def converge(
    rows: Rows,
    geometry: Geometry,
    rule: Rule,
    progress: Progress = UNWATCHED,
    tol: float = TOLERANCE,
    max_iter: int = MOST_ITERATIONS,
    rough: bool = False,
) -> Descent[Geometry]:
    """Iterate until no center coordinate moves by more than tol·√R.

    Early steps may be in single precision; the last is in double, unless the answer may be
    `rough`. With `tol` 0 all `max_iter` steps are taken, and none is a leap.
    """
    radius = float(np.sqrt(rows.spread))
    blocks = rows.blocks() if geometry.delicate else rows.quick_blocks
    single = blocks[0].lines.dtype == np.float32
    may_leap = tol > 0 and geometry.descends and not isinstance(rule, Hard)
    leaps, history = _Leaps(), list[float]()
    previous, replaced = geometry, None  # before the last step, and the step that a leap replaced
    movement = shortest = np.inf
    patience = PATIENCE
    while len(history) < max_iter:
        if single and not rough and (not patience or len(history) == max_iter - 1):
            blocks, single = rows.blocks(), False
        objective, *sums = sweep(blocks, geometry, rule, progress)
        jitter = max(geometry.jitter, SINGLE_JITTER if single else 0)
        if history and not objective <= history[-1] * (1 + jitter):
            if replaced is not None:
                geometry, replaced, leaps = replaced, None, _Leaps()
                continue
            if geometry.overshoots and movement > 1e-12:
                halfway = (previous.state(radius) + geometry.state(radius)) / 2
                geometry, movement = geometry.at(halfway, radius), movement / 2
                if movement <= tol:
                    break
                continue
        history.append(float(objective))
        previous, geometry, replaced = geometry, geometry.moved(*sums), None
        arrival = geometry.state(radius)
        step = arrival - previous.state(radius)
        movement = float(np.abs(step).max())

        # Single precision has done its part when the next step is likely to be small enough, or
        # when the steps stop shrinking.
        if single and movement < 1e-3:
            foreseen = (
                movement
                if rough or len(history) < 2
                else movement * min(3 * movement / (shortest or 1), 1)
            )
            patience = 0 if foreseen <= tol else patience - 1 if movement >= shortest else PATIENCE
        if (rough and not patience) or (not single and 0 < tol >= movement):
            break
        shortest = min(shortest, movement)
        progress.update(_share_done(shortest, tol, len(history) / max_iter))
        if may_leap and movement < LEAP_FROM and tol < movement and len(history) < max_iter - 1:
            target = leaps.propose(arrival, step)
            if target is not None and (patience or not single):
                geometry, replaced = geometry.at(target, radius), geometry
    return Descent(geometry, tuple(history), movement <= (tol or TOLERANCE))


def _share_done(movement: float, tol: float, share_of_limit: float) -> float:
    by_steps = math.log(movement) / math.log(tol) if 0 < tol < movement < 1 else 0
    return max(by_steps, share_of_limit)


class _Leaps:
    """Anderson acceleration near a minimum, and ever longer strides away from a saddle."""

    def __init__(self) -> None:
        self.arrivals: list[Floats] = []
        self.steps: list[Floats] = []
        self.stride = 0.0

    def propose(self, arrival: Floats, step: Floats) -> Floats | None:
        self.arrivals = [*self.arrivals[-REMEMBERED_STEPS:], arrival]
        self.steps = [*self.steps[-REMEMBERED_STEPS:], step]
        if len(self.steps) < 2:
            return None
        changes = np.array(self.steps[:-1]) - step
        gram = changes @ changes.T
        gram.flat[:: len(gram) + 1] += 1e-10 * gram.diagonal() + 1e-20 * (step @ step)
        leap = np.linalg.solve(gram, changes @ step) @ (arrival - np.array(self.arrivals[:-1]))
        if (leap + step) @ step >= 0:
            self.stride = 0
            return arrival + leap
        # The leap points uphill, back to the saddle that the centers are leaving.
        self.stride = min(2 * self.stride + 1, 1000)
        return arrival + self.stride * step

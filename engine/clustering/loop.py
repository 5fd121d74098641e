"""Alternating optimization: memberships from centers and centers from memberships, in turn."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Generic

import numpy as np

from ..core.arrays import Floats
from ..core.frozen import Frozen
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel
from .geometry import Euclidean, Geometry, Sums
from .precision import DOUBLE, SINGLE_NOISE
from .rows import Block, Rows
from .rules import Hard, Rule

TOLERANCE = 1e-5
MOST_ITERATIONS = 1000
ANDERSON_DEPTH = 8  # the earlier steps that are used
EXTRAPOLATE_BELOW = 0.03  # of √R: from longer steps, it might land near another local minimum
# Of the steps in single precision that are shorter than this, so many may fail to shrink.
SHORT_STEP, PATIENCE = 1e-3, 10


class Solution(Frozen, Generic[Geometry], eq=False):
    """Where one run of the loop ended."""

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
    """One pass over all rows. The blocks' sums are added in order, however many threads run."""

    def block_sums(block: Block) -> Sums:
        progress.check()
        return geometry.block_sums(block, rule)

    if len(blocks) == 1:
        return block_sums(blocks[0])
    return geometry.total(in_parallel(block_sums, blocks))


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
    """Iterate until no center coordinate moves by more than tol·√R, where R is `rows.spread`.

    Early steps may be in single precision, and the last too if the answer may be `approximate`.
    With `tol` 0, all `max_iter` steps are taken, without acceleration. If `stop` is "objective" or
    "memberships", plain steps, which count as a textbook's, are taken until that changes by `tol`.
    """

    def all_memberships(geometry: Geometry) -> Floats:
        return np.hstack([rule.memberships(geometry.distances(block))[0] for block in rows.blocks])

    textbook, radius, history = stop != "centers", math.sqrt(rows.spread), list[float]()
    blocks = rows.blocks if textbook or geometry.needs_double else rows.fast_blocks
    single, patience = blocks[0].augmented.dtype != DOUBLE, PATIENCE
    is_smooth = geometry.can_extrapolate and not isinstance(rule, Hard)
    accelerated = is_smooth and tol > 0 and not textbook
    anderson, plain_step = Anderson(), None  # the step that an extrapolation replaced
    position = before = geometry.to_vector(radius)
    watched = all_memberships(geometry) if stop == "memberships" else np.inf
    movement = shortest = change = np.inf

    while len(history) < max_iter:
        if single and (not patience or (len(history) == max_iter - 1 and not approximate)):
            single, blocks = False, rows.blocks
        objective, *sums = sweep(blocks, geometry, rule, progress)

        # If the objective has risen, take back the extrapolation, or half of the step.
        noise = max(geometry.objective_noise, SINGLE_NOISE * single)
        if history and not objective <= history[-1] + abs(history[-1]) * noise:
            if plain_step is not None:
                (geometry, position), anderson, plain_step = plain_step, Anderson(), None
                continue
            if geometry.overshoots and movement > 1e-12:
                position, movement = (before + position) / 2, movement / 2
                geometry = geometry.from_vector(position, radius)
                if movement <= tol:
                    return Solution(geometry, tuple(history), True)
                continue

        history.append(float(objective))
        geometry, plain_step = geometry.updated(*sums), None
        before, position = position, geometry.to_vector(radius)
        step = position - before
        movement = change = float(np.abs(step).max())
        if textbook:
            latest = history[-1] if stop == "objective" else all_memberships(geometry)
            change, watched = float(np.abs(latest - watched).max()), latest
        if 0 < tol >= change and (approximate or not single):
            break

        # Single precision ends when the next step is expected to be the last, or steps stagnate.
        if single and movement < SHORT_STEP:
            rate = 1 if approximate or len(history) == 1 else min(3 * movement / (shortest or 1), 1)
            patience = patience - 1 if movement >= shortest else PATIENCE
            patience = 0 if rate * movement <= tol else patience
        shortest = min(shortest, movement)

        if accelerated and tol < movement < EXTRAPOLATE_BELOW and len(history) < max_iter - 1:
            target = anderson.extrapolate(position, step)
            if target is not None and (patience or not single):
                plain_step = geometry, position
                geometry, position = geometry.from_vector(target, radius), target
        digits_won = math.log(max(shortest, tol), tol) if 0 < tol < 1 and shortest < 1 else 0
        progress.update(max(digits_won, len(history) / max_iter))
    return Solution(geometry, tuple(history), change <= (tol or TOLERANCE))


class Anderson:
    """Anderson acceleration: extrapolates a fixed-point iteration from its last few steps."""

    def __init__(self) -> None:
        self._earlier = deque[tuple[Floats, Floats]](maxlen=ANDERSON_DEPTH)
        self._stride = 0.0

    def extrapolate(self, position: Floats, step: Floats) -> Floats | None:
        """A better point to go on from than the `position` that `step` has just reached."""
        earlier = np.array(self._earlier)
        self._earlier.append((position, step))
        if not len(earlier):
            return None
        changes = earlier[:, 1] - step
        gram = changes.dot(changes.T)
        diagonal = gram.ravel()[:: len(gram) + 1]
        diagonal += 1e-10 * diagonal + 1e-20 * step.dot(step)  # in case steps are parallel
        shift = np.linalg.solve(gram, changes.dot(step)).dot(position - earlier[:, 0])
        if (shift + step).dot(step) >= 0:
            self._stride = 0
            return position + shift
        # The shift points back to a saddle that the centers are leaving: stride away from it.
        self._stride = min(2 * self._stride + 1, 1000)
        return position + self._stride * step

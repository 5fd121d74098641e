"""What makes the loop quick and keeps it safe: single precision, leaps ahead, and retreats."""

import math
from typing import Generic

import numpy as np

from ..core.arrays import Floats
from .geometry import Geometry
from .rows import Block, Rows
from .rules import Hard, Rule

REMEMBERED_STEPS = 8
LEAP_FROM = 0.03  # of √R: with longer steps, a leap might land in another valley
PATIENCE = 10  # steps in single precision that may fail to shrink
SINGLE_JITTER = 3e-7


class Pace(Generic[Geometry]):
    """Watches the steps of one run, and says where the next starts and when the run is over.

    With another `stop` than the centers, all steps are plain, so that they count as a textbook's.
    """

    def __init__(
        self,
        rows: Rows,
        start: Geometry,
        rule: Rule,
        tol: float,
        max_iter: int,
        approximate: bool,
        stop: str,
    ) -> None:
        self.movement = np.inf  # of the last step, in units of √R
        self.change = np.inf  # in the last step, of what `stop` names
        self.has_arrived = False
        self._rule, self._stop, self._memberships = rule, stop, list[Floats]()
        self._rows, self._tol, self._max_iter, self._approximate = rows, tol, max_iter, approximate
        self._radius, self._steps, self._shortest = float(np.sqrt(rows.spread)), 0, np.inf
        plain = stop != "centers"
        self._single = (
            not (plain or start.needs_double) and rows.fast_blocks[0].augmented.dtype == np.float32
        )
        self._patience = PATIENCE
        self._may_leap = not plain and tol > 0 and start.descends and not isinstance(rule, Hard)
        self._leaps = _Leaps()
        self._origin = start  # of the last step
        self._skipped: Geometry | None = None  # the plain step that a leap replaced

    def blocks(self) -> list[Block]:
        """The rows, in the precision that the next step needs."""
        if not self._patience or (self._steps == self._max_iter - 1 and not self._approximate):
            self._single = False
        return self._rows.fast_blocks if self._single else self._rows.blocks()

    def retreat(self, geometry: Geometry, objective: float, before: float) -> Geometry | None:
        """Where the objective has risen: the plain step in place of a leap, or half a step."""
        jitter = max(geometry.jitter, SINGLE_JITTER if self._single else 0)
        if objective <= before + abs(before) * jitter:
            return None
        if (plain := self._skipped) is not None:
            self._skipped, self._leaps = None, _Leaps()
            return plain
        if geometry.overshoots and self.movement > 1e-12:
            self.movement /= 2
            if self.movement <= self._tol:
                self.change, self.has_arrived = self.movement, True
            halfway = (self._origin.state(self._radius) + geometry.state(self._radius)) / 2
            return geometry.at(halfway, self._radius)
        return None

    def advance(self, origin: Geometry, moved: Geometry, history: list[float]) -> Geometry:
        """Where to go on from after a step: its end, or a point further along."""
        self._origin, self._skipped, self._steps = origin, None, self._steps + 1
        arrival = moved.state(self._radius)
        step = arrival - origin.state(self._radius)
        self.movement = float(np.abs(step).max())
        if self._stop == "objective":
            self.change = abs(history[-2] - history[-1]) if len(history) > 1 else np.inf
        else:
            self.change = self.movement if self._stop == "centers" else self._shift(origin, moved)
        if self._single:
            self._spend_patience()
        self.has_arrived = 0 < self._tol >= self.change and (self._approximate or not self._single)
        self._shortest = min(self._shortest, self.movement)
        near = self._tol < self.movement < LEAP_FROM and self._steps < self._max_iter - 1
        if self._may_leap and near and not self.has_arrived:
            target = self._leaps.propose(arrival, step)
            if target is not None and (self._patience or not self._single):
                self._skipped = moved
                return moved.at(target, self._radius)
        return moved

    @property
    def share_done(self) -> float:
        tol, shortest = self._tol, max(self._shortest, self._tol)
        by_movement = math.log(shortest) / math.log(tol) if tol > 0 and shortest < 1 else 0
        return max(by_movement, self._steps / self._max_iter)

    def _shift(self, origin: Geometry, moved: Geometry) -> float:
        """The largest change of a membership."""

        def memberships(geometry: Geometry) -> list[Floats]:
            return [self._rule.memberships(geometry.distances(b))[0] for b in self._rows.blocks()]

        before, self._memberships = self._memberships or memberships(origin), memberships(moved)
        pairs = zip(before, self._memberships, strict=True)
        return max(float(np.abs(new - old).max()) for old, new in pairs)

    def _spend_patience(self) -> None:
        """Single precision is done when the next step will be short enough, or steps stagnate."""
        movement = foreseen = self.movement
        if movement >= 1e-3:
            return
        if not self._approximate and self._steps > 1:
            foreseen *= min(3 * movement / (self._shortest or 1), 1)
        if foreseen <= self._tol:
            self._patience = 0
        else:
            self._patience = self._patience - 1 if movement >= self._shortest else PATIENCE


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

"""Whether the rows thin out between clusters, as they do between real groups.

Any cloud can be cut into parts with a good silhouette. Only groups have a valley between them: a
stretch with fewer rows than there are on either side. A valley's strength is 1 where chance alone,
in one cloud, would hardly ever make it.
"""

from itertools import combinations

import numpy as np

from ..clustering.geometry import separations
from ..clustering.neighbors import nearest
from ..clustering.shuffling import Keys, normals, uniforms
from ..clustering.ties import binary_columns, rounding_steps, spread_heaps, without_copies
from ..core.arrays import Bools, Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import UNWATCHED, Progress
from ..core.statistics import leading_axes
from . import peaks

FEWEST_MEMBERS = 3  # a smaller cluster has no peak
PARTNERS = 3  # the neighboring clusters that each one is held against
CROWDING = 0.15  # how fast the bar rises with the logarithm of the number of valleys
MOST_AXES = 30
HINT_FROM = 0.5  # a valley that is too faint to count alone
APART_FROM = 4.2  # standard deviations; the halves of one cloud are 2.6 to 3.5 apart
BENT_ROWS = (10, 1500)  # the fewest in a cluster, and the most in a pair, to follow a bent border
THINNING_ROWS, THINNING_FROM = 100, 5.3  # the fewest rows, and standard errors
CURVE_ROWS, CURVE_NEIGHBORS = 300, 10
BENT_DEPTH = 0.6  # a bent border can wind through chance gaps, so its valley must be this low


class Valleys(Frozen):
    """Neighboring clusters are joined across their weakest valleys, until all hang together."""

    strongest: float  # at the last join: from 1, the rows are no single cloud
    weakest: float  # at the first: from 1, every cluster is a group of its own
    touching: tuple[tuple[int, int], ...]  # clusters with neither a valley nor room between them
    room: float = 0  # standard deviations between the closest two; 0 if no straight line parts them


class Terrain(Frozen, eq=False):
    """Rows, made fit for seeking valleys among them. One terrain serves many partitions."""

    kept: Ints  # the rows that are no copies, shuffled, so that the first ones are a sample
    columns: Floats  # those rows
    points: Floats  # the same with their heaps spread, centered, on the leading axes if wide
    steps: Floats  # rounded columns × axes: how far one step in the column moves a point
    binary: Bools  # which of those columns say yes or no
    keys: Keys
    noise: Floats  # a standard normal number for each row

    @classmethod
    def of(cls, x: Floats, keys: Keys | None = None) -> "Terrain":
        """`x` is scaled but not rotated, so that equal values can still be seen."""
        keys = np.arange(len(x), dtype=np.uint64) if keys is None else keys
        shuffled = uniforms(keys, 1)[:, 0].argsort()
        kept = shuffled[without_copies(x[shuffled])]
        x, keys = x[kept], keys[kept]
        steps, points = rounding_steps(x), spread_heaps(x, keys)
        points -= points.mean(0)
        axes: Floats = np.eye(min(x.shape[1], MOST_AXES))
        if x.shape[1] > MOST_AXES:
            axes = leading_axes(points, min(MOST_AXES, max(len(x) // 3, 1)))[1]
        moves, binary = (steps[:, None] * axes)[steps > 0], binary_columns(x[:, steps > 0])
        return cls(kept, x, points @ axes, moves, binary, keys, normals(keys, 2)[:, 1])

    def valleys(self, labels: Ints, progress: Progress = UNWATCHED, bent: bool = True) -> Valleys:
        """For labels of all the rows of `x`. Clusters of one or two rows are passed over."""
        return self.among(labels[self.kept], progress, bent)

    def among(self, labels: Ints, progress: Progress, bent: bool) -> Valleys:
        """For labels of the `points`. `bent` also follows borders that are not straight."""
        members = self._members(labels)
        if len(members) < 2:
            return Valleys(0, 0, ())
        strengths, touching, narrowest = {}, {}, np.inf
        means = {cluster: self.points[rows].mean(0) for cluster, rows in members.items()}
        homeward = np.zeros(len(self.points))  # each row's squared distance from its own mean
        for cluster, rows in members.items():
            homeward[rows] = np.square(self.points[rows] - means[cluster]).sum(1)
        for pair, _ in progress.each(_neighbors(means)):
            first, second = (members[cluster] for cluster in pair)
            halfway = (means[pair[0]] + means[pair[1]]) / 2
            near = np.square(self.points - halfway).sum(1) < homeward
            near[first] = near[second] = False
            strengths[pair], room = self._between(first, second, np.flatnonzero(near), bent)
            narrowest = min(narrowest, room)
            if strengths[pair] < 1 and room < APART_FROM:
                touching[pair] = strengths[pair]
        joins = [strengths[pair] for pair in _spanning(strengths)]
        # Among many valleys, one is strong by chance; but hardly several at once.
        bars = 1 + CROWDING * np.log(len(joins) / np.arange(len(joins), 0, -1) ** 1.5)
        return Valleys(
            float(np.max(joins / bars)), joins[0], tuple(sorted(_spanning(touching))), narrowest
        )

    def across(self, side: Bools) -> Floats:
        """The `points` along the line that best parts those on one side from the others."""
        return self._across(np.arange(len(side)), side)

    def _members(self, labels: Ints) -> dict[int, Ints]:
        """Rows in no cluster join the nearest, or their absence would pass for a valley."""
        labels, loose = labels.copy(), labels < 0
        if loose.any() and not loose.all():
            closest = nearest(self.points[~loose], self.points[loose], 1)[1][:, 0]
            labels[loose] = labels[~loose][closest]
        groups = {int(cluster): np.flatnonzero(labels == cluster) for cluster in np.unique(labels)}
        return {cluster: rows for cluster, rows in groups.items() if len(rows) >= FEWEST_MEMBERS}

    def _between(self, first: Ints, second: Ints, near: Ints, bent: bool) -> tuple[float, float]:
        """The valley's strength, and how many standard deviations lie between the two means.

        A third cluster may have taken the rows `near` the border. They still fill the valley.
        """
        rows = np.union1d(first, second)
        points, noise, side = self.points[rows], self.noise[rows], np.isin(rows, second)
        line, others = np.split(self._across(np.append(rows, near), side), [len(rows)])
        deviation = float(line[side].std() + line[~side].std()) / 2
        room = float(line[side].mean() - line[~side].mean()) / max(deviation, 1e-12)
        others = others[(others > 0) & (others < 1)]
        line, sides = np.append(line, others), np.append(side, others > 0.5)
        strength = peaks.valley_strength(line, int(np.sum(~sides)))
        if HINT_FROM <= strength < 1:
            strength = max(strength, peaks.two_gaussians_strength(line, sides))
        some = slice(BENT_ROWS[1])
        if (strength >= 1 or room >= APART_FROM) and _is_one_curve(points, side):
            strength = room = 0
        doubtful = strength < 1 or (strength < 2 and room < 1.5 * APART_FROM)
        if bent and doubtful and np.bincount(side[some], minlength=2).min() >= BENT_ROWS[0]:
            strength = max(strength, self._bent(points[some], side[some], noise[some]))
        return strength, room

    def _bent(self, points: Floats, side: Bools, noise: Floats) -> float:
        """For a border of any shape, rows are lined up by how much nearer one cluster they are."""

        def reach(own: Bools) -> Floats:
            distances = nearest(points[own], points, 3)[0]
            return np.where(own[:, None], distances[:, 1:], distances[:, :-1]).mean(1)

        blur = 1.5 * np.linalg.norm(self.steps, axis=1).max(initial=0)
        line = reach(~side) - reach(side) + blur * noise
        strength = peaks.valley_strength(line, int(np.sum(~side)), BENT_DEPTH)
        if strength < 1 and 1 < points.shape[1] <= 3 and len(points) >= THINNING_ROWS:
            return max(strength, min(_thinning(points, side, blur), 1))
        return strength

    def _across(self, rows: Ints, side: Bools) -> Floats:
        """Positions along the direction that best parts two clusters, 0 and 1 at their means.

        Among many features some line always has a gap, so each row is placed by a ridge regression
        that leaves it out. Rows beyond those that have a `side` are only placed.
        """
        points = self.points[rows] - self.points[rows[: len(side)]].mean(0)
        known, target = points[: len(side)], side - side.mean()
        apart = known[side].mean(0) - known[~side].mean(0)
        scatter = known.T @ known + len(side) * self.steps.T @ self.steps / 12
        within = np.trace(scatter) / len(side) - target.var() * apart @ apart
        inverse = np.linalg.inv(scatter + np.eye(len(apart)) * max(within, 1e-12 * scatter.max()))
        direction = inverse @ (known.T @ target)
        positions = points @ direction
        leverages = np.vecdot(known @ inverse, known) + 1 / len(side)
        positions[: len(side)] = target - (target - positions[: len(side)]) / (1 - leverages)
        length = direction @ apart or 1
        return positions / length + side.mean() + self._blur(direction / length) * self.noise[rows]

    def _blur(self, direction: Floats) -> float:
        """Enough to fill the gap that one step in a column leaves, or a change of category.

        A step that is most of the way between the clusters is blurred more.
        """
        jumps = self.steps @ direction
        step = np.abs(jumps[~self.binary]).max(initial=0)
        return float(max(np.ptp(np.append(jumps[self.binary], 0)), step * (1 + min(step, 1))) / 2)


def _neighbors(means: dict[int, Floats]) -> list[tuple[int, int]]:
    """Each cluster with those whose means are nearest, and enough others to link them all."""
    clusters = list(means)
    gaps = separations(np.array([*means.values()]))
    close = gaps.argsort(1).argsort(1) < PARTNERS
    pairs = list(combinations(range(len(gaps)), 2))
    links = set(_spanning({pair: gaps[pair] for pair in pairs}))
    return [
        (clusters[i], clusters[j])
        for i, j in pairs
        if close[i, j] or close[j, i] or (i, j) in links
    ]


def _is_one_curve(points: Floats, side: Bools) -> bool:
    """Whether two clusters meet, as dense as anywhere, but away from halfway between their means.

    Seen from the side, an arch or a ring seems thin in the middle.
    """
    if len(side) < 4 * CURVE_NEIGHBORS:
        return False
    halfway = (points[side].mean(0) + points[~side].mean(0)) / 2
    points, side = points[:CURVE_ROWS], side[:CURVE_ROWS]
    distances, places = nearest(points, np.vstack([points, halfway]), CURVE_NEIGHBORS)
    reaches, emptiness = distances[:-1, -1], distances[-1, -1]
    meeting = reaches[(side[places[:-1]] != side[:, None]).any(1)]
    dense = np.minimum(0.8 * emptiness, 1.4 * np.median(reaches))
    return len(meeting) > 1 and bool(np.median(meeting) < dense)


def _thinning(points: Floats, side: Bools, blur: float) -> float:
    """How surely the rows at the border have farther neighbors than the rows around them have.

    Where rows are evenly spaced, this shows a valley too narrow for counts to tell from chance.
    """
    distances, places = nearest(points, points, 30)
    reaches = distances[:, 8]
    meeting = (side[places[:, :5]] != side[:, None]).any(1)
    around = np.setdiff1d(places[meeting], np.flatnonzero(meeting))
    if min(int(meeting.sum()), len(around)) < 5 or reaches.min() <= blur:
        return 0
    border, usual = np.log(reaches[meeting]), np.log(reaches[around])
    excess = (border.mean() - usual.mean()) / max(float(usual.std()), 0.1)
    return float(excess * np.sqrt(min(len(border), 10)) / THINNING_FROM)


def _spanning(lengths: dict[tuple[int, int], float]) -> list[tuple[int, int]]:
    """The shortest links that join all that can be joined, shortest first."""
    island, links = np.arange(max(map(max, lengths), default=0) + 1), []
    for one, other in sorted(lengths, key=lengths.__getitem__):
        if island[one] != island[other]:
            island[island == island[other]] = island[one]
            links.append((one, other))
    return links

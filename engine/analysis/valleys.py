"""Whether the rows thin out between clusters, as they do between real groups.

Any cloud can be cut into parts with a good silhouette. Only groups have a valley between them: a
stretch with fewer rows than there are on either side. For each pair of neighboring clusters, the
rows are projected on the line that best parts the two, and `peaks` tests that line for a valley.
A valley's strength is 1 where chance alone, in one cloud, would hardly ever make it.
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
from .peaks import two_gaussians_strength, valley_strength

FEWEST_MEMBERS = 3  # a smaller cluster has no peak
NEAREST_CLUSTERS = 3  # those that each cluster is tested against
MULTIPLE_TESTING = 0.15  # how fast the bar rises with the logarithm of the number of valleys
MOST_AXES = 30
FAINT_FROM = 0.5  # the strength of a valley that counts only if two Gaussians confirm it
APART_FROM = 4.2  # standard deviations; the halves of one cloud are 2.6 to 3.5 apart
CURVED_FEWEST, CURVED_MOST = 10, 1500  # rows of a cluster and of a pair, for a curved border
CURVED_DEPTH = 0.6  # a curved border can wind through chance gaps, so its valley must be this low
THINNING_ROWS, THINNING_FROM = 100, 5.3  # the fewest rows, and standard errors
ARCH_ROWS, ARCH_NEIGHBORS = 300, 10

Pair = tuple[int, int]


class Valleys(Frozen):
    """What is found when clusters are joined across their weakest valleys, until all are one."""

    strongest: float = 0  # at the last join: from 1, the rows are no single cloud
    weakest: float = 0  # at the first: from 1, every cluster is a group of its own
    touching: tuple[Pair, ...] = ()  # clusters with neither a valley nor a wide gap between them
    separation: float = 0  # standard deviations between the closest two; 0 if no line parts them


class ValleyFinder(Frozen, eq=False):
    """A table's rows, freed of the false peaks that copies and rounding make, for any partition."""

    kept: Ints  # the rows that are no copies, shuffled, so that the first ones are a sample
    x: Floats  # those rows
    points: Floats  # the same with their heaps spread, centered, on the leading axes if wide
    steps: Floats  # rounded columns × axes: how far one step in the column moves a point
    binary: Bools  # which of those columns say yes or no
    keys: Keys
    noise: Floats  # a standard normal number for each row, to blur the steps with

    @classmethod
    def of(cls, x: Floats, keys: Keys | None = None) -> "ValleyFinder":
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

    def find(self, labels: Ints, progress: Progress = UNWATCHED, curved: bool = True) -> Valleys:
        """The valleys between the clusters of the `kept` rows, along `curved` borders too."""
        members = self._members(labels)
        if len(members) < 2:
            return Valleys()
        strengths, touching, narrowest = {}, {}, np.inf
        means = {cluster: self.points[rows].mean(0) for cluster, rows in members.items()}
        to_own_mean = np.zeros(len(self.points))
        for cluster, rows in members.items():
            to_own_mean[rows] = np.square(self.points[rows] - means[cluster]).sum(1)
        for pair, _ in progress.each(_neighboring_pairs(means)):
            first, second = (members[cluster] for cluster in pair)
            # A third cluster may have taken rows at this border. They still fill the valley.
            halfway = (means[pair[0]] + means[pair[1]]) / 2
            taken = np.square(self.points - halfway).sum(1) < to_own_mean
            taken[first] = taken[second] = False
            strength, separation = self._test_pair(first, second, np.flatnonzero(taken), curved)
            strengths[pair], narrowest = strength, min(narrowest, separation)
            if strength < 1 and separation < APART_FROM:
                touching[pair] = strength
        joins = [strengths[pair] for pair in _spanning_tree(strengths)]
        # Among many valleys, one is strong by chance; but hardly several at once.
        bars = 1 + MULTIPLE_TESTING * np.log(len(joins) / np.arange(len(joins), 0, -1) ** 1.5)
        pairs = tuple(sorted(_spanning_tree(touching)))
        return Valleys(float(np.max(joins / bars)), joins[0], pairs, narrowest)

    def project(self, rows: Ints, side: Bools) -> Floats:
        """Place rows on the line that best parts two sides, whose means are then at 0 and 1.

        Among many features some line always has a gap, so each row is placed by a ridge regression
        that leaves it out. Rows beyond those that have a `side` are only placed.
        """
        points = self.points[rows] - self.points[rows[: len(side)]].mean(0)
        known, target = points[: len(side)], side - side.mean()
        difference = known[side].mean(0) - known[~side].mean(0)
        scatter = known.T @ known + len(side) * self.steps.T @ self.steps / 12
        within = np.trace(scatter) / len(side) - target.var() * difference @ difference
        ridge = np.eye(len(difference)) * max(within, 1e-12 * scatter.max())
        inverse = np.linalg.inv(scatter + ridge)
        direction = inverse @ (known.T @ target)
        positions = points @ direction
        leverages = np.vecdot(known @ inverse, known) + 1 / len(side)
        positions[: len(side)] = target - (target - positions[: len(side)]) / (1 - leverages)
        length = direction @ difference or 1
        # Noise fills the gap that a change of category leaves, or one step in a rounded column.
        # A step that is most of the way between the sides is blurred more.
        jumps = self.steps @ direction / length
        step = np.abs(jumps[~self.binary]).max(initial=0)
        blur = max(np.ptp(np.append(jumps[self.binary], 0)), step * (1 + min(step, 1))) / 2
        return positions / length + side.mean() + blur * self.noise[rows]

    def _members(self, labels: Ints) -> dict[int, Ints]:
        """Each cluster's rows. Those in none join the nearest, or would leave a false valley."""
        labels, loose = labels.copy(), labels < 0
        if loose.any() and not loose.all():
            closest = nearest(self.points[~loose], self.points[loose], 1)[1][:, 0]
            labels[loose] = labels[~loose][closest]
        groups = {int(cluster): np.flatnonzero(labels == cluster) for cluster in np.unique(labels)}
        return {cluster: rows for cluster, rows in groups.items() if len(rows) >= FEWEST_MEMBERS}

    def _test_pair(
        self, first: Ints, second: Ints, taken: Ints, curved: bool
    ) -> tuple[float, float]:
        """The valley's strength, and how many standard deviations lie between the two means."""
        rows = np.union1d(first, second)
        side = np.isin(rows, second)
        line, others = np.split(self.project(np.append(rows, taken), side), [len(rows)])
        deviation = float(line[side].std() + line[~side].std()) / 2
        separation = float(line[side].mean() - line[~side].mean()) / max(deviation, 1e-12)
        others = others[(others > 0) & (others < 1)]
        line, sides = np.append(line, others), np.append(side, others > 0.5)
        strength = valley_strength(line, int(np.sum(~sides)))
        if FAINT_FROM <= strength < 1:
            strength = max(strength, two_gaussians_strength(line, sides))
        if (strength >= 1 or separation >= APART_FROM) and _is_arch(self.points[rows], side):
            strength = separation = 0
        doubtful = strength < 1 or (strength < 2 and separation < 1.5 * APART_FROM)
        rows, side = rows[:CURVED_MOST], side[:CURVED_MOST]
        if curved and doubtful and np.bincount(side, minlength=2).min() >= CURVED_FEWEST:
            strength = max(strength, self._curved_strength(rows, side))
        return strength, separation

    def _curved_strength(self, rows: Ints, side: Bools) -> float:
        """Test a border of any shape, by lining rows up by how much nearer one side they are."""
        points = self.points[rows]

        def distances_to(members: Bools) -> Floats:
            """The mean distance to the two nearest members, other than the row itself."""
            distances = nearest(points[members], points, 3)[0]
            return np.where(members[:, None], distances[:, 1:], distances[:, :-1]).mean(1)

        blur = 1.5 * np.linalg.norm(self.steps, axis=1).max(initial=0)
        line = distances_to(~side) - distances_to(side) + blur * self.noise[rows]
        strength = valley_strength(line, int(np.sum(~side)), CURVED_DEPTH)
        if strength < 1 and 1 < points.shape[1] <= 3 and len(points) >= THINNING_ROWS:
            return max(strength, min(_thinning(points, side, blur), 1))
        return strength


def _neighboring_pairs(means: dict[int, Floats]) -> list[Pair]:
    """Pair each cluster with those whose means are nearest, and with enough to link them all."""
    clusters, gaps = list(means), separations(np.array([*means.values()]))
    close = gaps.argsort(1).argsort(1) < NEAREST_CLUSTERS
    pairs = list(combinations(range(len(gaps)), 2))
    for link in _spanning_tree({pair: gaps[pair] for pair in pairs}):
        close[link] = True
    return [(clusters[i], clusters[j]) for i, j in pairs if close[i, j] or close[j, i]]


def _is_arch(points: Floats, side: Bools) -> bool:
    """Whether two clusters meet, as dense as anywhere, but away from halfway between their means.

    Projected on a line, an arch or a ring seems thin in the middle, though it is one group.
    """
    if len(side) < 4 * ARCH_NEIGHBORS:
        return False
    halfway = (points[side].mean(0) + points[~side].mean(0)) / 2
    points, side = points[:ARCH_ROWS], side[:ARCH_ROWS]
    distances, neighbors = nearest(points, np.vstack([points, halfway]), ARCH_NEIGHBORS)
    radii, radius_halfway = distances[:-1, -1], distances[-1, -1]
    at_border = radii[(side[neighbors[:-1]] != side[:, None]).any(1)]
    dense_below = min(0.8 * radius_halfway, 1.4 * np.median(radii))
    return len(at_border) > 1 and bool(np.median(at_border) < dense_below)


def _thinning(points: Floats, side: Bools, blur: float) -> float:
    """How surely the rows at the border have farther neighbors than the rows around them have.

    Where rows are evenly spaced, this shows a valley too narrow for counts to tell from chance.
    """
    distances, neighbors = nearest(points, points, 30)
    radii = distances[:, 8]
    at_border = (side[neighbors[:, :5]] != side[:, None]).any(1)
    around = np.setdiff1d(neighbors[at_border], np.flatnonzero(at_border))
    if min(int(at_border.sum()), len(around)) < 5 or radii.min() <= blur:
        return 0
    border, usual = np.log(radii[at_border]), np.log(radii[around])
    excess = (border.mean() - usual.mean()) / max(float(usual.std()), 0.1)
    return float(excess * np.sqrt(min(len(border), 10)) / THINNING_FROM)


def _spanning_tree(lengths: dict[Pair, float]) -> list[Pair]:
    """Kruskal's shortest links that join all that can be joined, the shortest first."""
    component, links = np.arange(max(map(max, lengths), default=0) + 1), []
    for one, other in sorted(lengths, key=lengths.__getitem__):
        if component[one] != component[other]:
            component[component == component[other]] = component[one]
            links.append((one, other))
    return links

"""What speaks for a partition. Arrays have one entry for each of many partitions of one sketch."""

from collections.abc import Iterator

import numpy as np

from ..clustering.density import Density
from ..clustering.gaussians import Mixtures, Moments, imagined_rows, indicators, posteriors
from ..clustering.neighbors import nearest
from ..clustering.sketch import Sketch, answer_axes
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import Progress

Merits = dict[str, Floats]

COMPARED_ROWS = 700
SEPARATIONS = (0.5, 8)  # standard deviations; less or more makes no difference
NESTED_FROM = 0.9
NEIGHBORS = 10
ENOUGH_ROWS = 20


class Kinship(Frozen, eq=False):
    """How partitions relate to each other. Both are partitions × partitions, and 0 by chance."""

    agreement: Floats  # the adjusted Rand index
    contains: Floats  # the share of the second one's pairs that the first one keeps together

    @classmethod
    def of(cls, first: Ints, second: Ints) -> "Kinship":
        ones = _Members(first)
        others = ones if second is first else _Members(second)
        shared = ones.members @ others.members.T
        shared = np.add.reduceat(np.square(shared, out=shared), others.starts, axis=1)
        together = ones.as_share(np.add.reduceat(shared, ones.starts, axis=0, dtype=float))
        chance = np.outer(ones.together, others.together)
        most = (ones.together[:, None] + others.together) / 2
        beyond = together - chance + 1e-12
        return cls(beyond / (most - chance + 1e-12), beyond / (others.together - chance + 1e-12))


class _Members:
    """The clusters of many partitions, stacked: one matrix product then crosses them all."""

    def __init__(self, labels: Ints) -> None:
        counts = labels.max(1) + 1
        labels = labels[:, :: -(-labels.shape[1] // COMPARED_ROWS)]
        self.rows, self.starts = labels.shape[1], counts.cumsum() - counts
        self.members = np.zeros((counts.sum(), self.rows), np.float32)
        self.members[labels + self.starts[:, None], np.arange(self.rows)] = 1
        sizes = self.members.sum(1, dtype=float)
        self.together = self.as_share(np.add.reduceat(np.square(sizes), self.starts))

    def as_share(self, squares: Floats) -> Floats:
        """From a sum of squared counts of rows, the share of all pairs that lie within them."""
        return (squares - self.rows) / (self.rows * (self.rows - 1))


def merits_of(
    sketch: Sketch, labels: Ints, found: Ints, kinship: Kinship, progress: Progress
) -> Merits:
    """`found` says how often each partition was proposed."""
    counts, moments = labels.max(1) + 1, Moments(sketch)
    merits: Merits = {}
    for count, _ in progress.each(np.unique(counts).tolist()):
        for name, values in _as_gaussians(moments, labels[counts == count]):
            merits.setdefault(name, np.empty(len(labels)))[counts == count] = values
    merits |= {name: _behind(merits[name]) for name in ("fit", "plain_fit")}
    for name, neighbors in (("gaps", 6), ("valleys", 15)):
        progress.check()
        merits[name] = np.log(3 + Density.of(sketch.loosened, neighbors).depths(labels))
    merits["neighbors"] = _neighbors_kept(sketch, labels)
    finer = counts > counts[:, None]
    nested = finer & (kinship.contains > NESTED_FROM)
    merits["valleys_within"] = np.maximum((nested * merits["valleys"]).max(1), np.log(3))
    rivals = (counts == counts[:, None]) * found
    alike = (np.maximum(kinship.agreement, 0) ** 4 * rivals).sum(1)
    merits["found_again"] = (alike - 1) / np.maximum(rivals.sum(1) - 1, 1)
    merits["agreement"] = kinship.agreement @ found / found.sum()
    merits["borders_kept"] = ((kinship.contains * finer) @ found + 0.8) / (finer @ found + 1)
    return merits


def as_latent_classes(x: Floats, labels: Ints) -> Merits:
    """For rows that are mostly categories, with every column independent within a cluster."""
    answers, rows = answer_axes(x), len(x)
    yes = (x > (x.min(0) + x.max(0)) / 2)[:, answers].astype(float)
    numbers = (x - x.mean(0))[:, ~answers] / x.std(0)[~answers]
    price = np.log(rows) / 2 * (0.6 * yes.shape[1] + numbers.shape[1] + 1)
    fits = np.empty(len(labels))
    for index, own in enumerate(labels):
        members = indicators(own, own.max() + 1)
        sizes = members.sum(1, keepdims=True)
        chances, means = (
            (members @ yes + yes.mean(0) / 2) / (sizes + 0.5),
            members @ numbers / sizes,
        )
        variances = np.square(numbers - means[own]).mean(0) + 0.02
        logs = np.log(chances + 1e-9) @ yes.T + np.log(sizes) + (means / variances) @ numbers.T
        logs -= (np.square(means) @ (0.5 / variances))[:, None] + np.log(variances).sum() / 2
        by_row = posteriors(logs)[1] - np.square(numbers) @ (0.5 / variances)
        fits[index] = by_row.sum() - price * len(sizes)
    return {"class_fit": _behind(fits), "class_lead": (fits - fits.max()) / (np.ptp(fits) + 10)}


def _behind(fits: Floats) -> Floats:
    """From log-likelihoods: a small lag behind the best counts, and a great one hardly more."""
    return -np.log1p((fits.max() - fits) / 10)


def _neighbors_kept(sketch: Sketch, labels: Ints) -> Floats:
    """High where borders part far fewer neighbors than random ones would."""
    count = min(NEIGHBORS + 1, max(labels.shape[1] // 2, 2))
    neighbors = nearest(sketch.loosened, sketch.loosened, count)[1][:, 1:]
    short = labels.astype(np.int16)
    parted = (short[:, neighbors] != short[..., None]).mean((1, 2))
    by_chance = [1 - np.square(np.bincount(each) / len(each)).sum() for each in labels]
    return -np.log(parted / by_chance + 0.01)


def _as_gaussians(moments: Moments, labels: Ints) -> Iterator[tuple[str, Floats]]:
    """For partitions with one number of clusters."""
    (rows, width), count = moments.sketch.points.shape, labels.max() + 1
    parts = moments.scatters(indicators(labels, count))
    shared, own = moments.mixtures(*parts, own=False), moments.mixtures(*parts, own=True)
    shares = shared.masses / rows
    entropy, chance = -(shares * np.log(shares)).sum(1), np.square(shares).sum(1)
    within = np.einsum("mii->mi", shared.covariances[:, 0])
    total = moments.sketch.points.var(0).sum() + np.trace(moments.sketch.rounding)
    price = np.log(rows) / 2 * count  # of one more number for each cluster, as in the BIC

    def certainty(log_densities: Floats) -> Floats:
        held = np.take_along_axis(posteriors(log_densities)[0], labels[:, None], 1)
        return (held.mean((1, 2)) - chance) / (1 - chance)

    densities = moments.log_densities(own)
    # The shapes are shrunk toward each other, so only a quarter of their numbers are paid for.
    yield (
        "fit",
        posteriors(densities)[1].sum(1, dtype=float) - price * (width + 1) * (1 + width / 8),
    )
    yield "plain_fit", -rows * (np.log(within).sum(1) / 2 + entropy) - price * (width + 1)
    yield "explained", 1 - within.sum(1) / total
    yield "separation", np.log(_least_separation(shared, parts[2]))
    yield "certainty", certainty(_left_out(densities, own, labels))
    yield "straight_borders", certainty(moments.log_densities(shared))
    yield "smallest", np.log(np.minimum(shared.masses.min(1), ENOUGH_ROWS))
    yield "evenness", entropy / np.log(count)


def _least_separation(shared: Mixtures, scatters: Floats) -> Floats:
    """In standard deviations, between the closest two centers: by the pooled spread, less what
    chance would add, or by the two clusters' own spreads, whichever is less."""
    centers, (_, count, width) = shared.centers, shared.centers.shape
    slopes = centers @ shared.precisions[:, 0]
    products = slopes @ np.swapaxes(centers, 1, 2)
    lengths, chance = np.einsum("mkk->mk", products), width / shared.masses
    squares = lengths[:, None] + lengths[..., None] - 2 * products + 1e12 * np.eye(count)
    pooled = (squares - chance[:, None] - chance[..., None]).min((1, 2))
    partners = np.arange(len(centers))[:, None], squares.argmin(2)
    ways, shapes = slopes[partners] - slopes, scatters / shared.masses[..., None, None]
    variances = (
        (ways[..., None, :] @ s @ ways[..., None])[..., 0, 0] for s in (shapes, shapes[partners])
    )
    own = 2 * squares.min(2) / sum(np.sqrt(np.maximum(v, 1e-12)) for v in variances)
    return np.clip(np.minimum(np.sqrt(np.maximum(pooled, 0)), own.min(1)), *SEPARATIONS)


def _left_out(densities: Floats, own: Mixtures, labels: Ints) -> Floats:
    """In place: with each row judged by its cluster as that would be without the row."""
    width, where = own.centers.shape[-1], labels[:, None]
    held = np.take_along_axis(densities, where, 1)[:, 0]
    heights = np.log(own.masses / labels.shape[1]) - own.log_volumes
    squares = 2 * (np.take_along_axis(heights, labels, 1) - held)
    sizes = np.take_along_axis(own.masses, labels, 1)
    stretch, support = sizes / np.maximum(sizes - 1, 0.5), sizes + imagined_rows(width)
    slack, shrink = 1 - np.minimum(stretch * squares / support, 0.9), 1 - 1 / support
    loss = squares * (stretch**2 * shrink / slack - 1) + np.log(slack) - width * np.log(shrink)
    np.put_along_axis(densities, where, (held - loss / 2)[:, None], 1)
    return densities

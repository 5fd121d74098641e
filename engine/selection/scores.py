"""The scores that speak for a partition. Each is an array with a value for each of many."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..clustering.batch import batches, one_hot
from ..clustering.gaussians import MixtureFitter, posteriors
from ..clustering.neighbors import nearest
from ..clustering.precision import SINGLE
from ..clustering.ties import binary_columns
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.progress import Progress
from .views import View

COMPARED_ROWS = 700
NEIGHBORS, CLOSE_NEIGHBORS = 10, 6
LONGEST_LINK = 1.3  # of the distance within which the other row has its own close neighbors
ISLAND_BELOW = 0.003  # the share of a cluster's links that leave it
SHARPEST_ELBOW = 4


def pairwise_ari(first: Ints, second: Ints) -> Floats:
    """The adjusted Rand index of each of some partitions with each of some others."""
    stride = -(-first.shape[1] // COMPARED_ROWS)
    members, starts, together = _stacked(first[:, ::stride])
    other_members, other_starts, other_together = (
        (members, starts, together) if second is first else _stacked(second[:, ::stride])
    )
    overlaps = members @ other_members.T
    squares = np.add.reduceat(np.square(overlaps, out=overlaps), other_starts, axis=1)
    both = _share_of_pairs(np.add.reduceat(squares, starts, axis=0, dtype=float), members.shape[1])
    chance = np.outer(together, other_together)
    return (both - chance + 1e-12) / ((together[:, None] + other_together) / 2 - chance + 1e-12)


def _stacked(labels: Ints) -> tuple[Floats, Ints, Floats]:
    """All clusters' indicators, where each partition's begin, and its share of pairs together."""
    counts, rows = labels.max(1) + 1, labels.shape[1]
    starts, members = counts.cumsum() - counts, np.zeros((counts.sum(), rows), SINGLE)
    members[labels + starts[:, None], np.arange(rows)] = 1
    squares = np.add.reduceat(np.square(members.sum(1, dtype=float)), starts)
    return members, starts, _share_of_pairs(squares, rows)


def _share_of_pairs(squared_counts: Floats, rows: int) -> Floats:
    return (squared_counts - rows) / (rows * (rows - 1))


class Scores(Frozen, eq=False):
    """The public properties are the scores. Each kind of table weighs, and computes, only some."""

    view: View
    labels: Ints  # distinct partitions × rows, by rising number of clusters
    proposed: Ints  # how often each was proposed
    elbows: Mapping[int, float]
    progress: Progress

    @cached_property
    def counts(self) -> Ints:
        return self.labels.max(1) + 1

    @cached_property
    def ari(self) -> Floats:
        return pairwise_ari(self.labels, self.labels)

    @property
    def agreement(self) -> Floats:
        """The partition's mean squared ARI with all proposals."""
        return np.square(np.maximum(self.ari, 0)) @ self.proposed / self.proposed.sum()

    @property
    def elbow(self) -> Floats:
        sharpness = [self.elbows.get(count, 1) for count in self.counts.tolist()]
        return np.log(np.clip(sharpness, 1, SHARPEST_ELBOW))

    @property
    def balance(self) -> Floats:
        """The smallest cluster's size, as a share of the mean size."""
        return (
            np.array([np.bincount(labels).min() for labels in self.labels])
            * self.counts
            / self.labels.shape[1]
        )

    @property
    def fit(self) -> Floats:
        """By the BIC of a Gaussian mixture in which each cluster has its own covariance."""
        likelihoods = self._for_each(lambda members: self._fitter.step(members, True)[1])
        # The covariances are shrunk toward each other, so a quarter of their numbers are counted.
        width = self.view.subsample.points.shape[1]
        return self._by_bic(likelihoods, (width + 1) * (1 + width / 8))

    @property
    def shared_fit(self) -> Floats:
        """By the BIC of a Gaussian mixture with one covariance."""
        return self._by_bic(self._discriminant[0], self.view.subsample.points.shape[1] + 1)

    @property
    def straight_borders(self) -> Floats:
        """How surely linear discriminants place a row in its own cluster, beyond chance."""
        return self._discriminant[1]

    @property
    def independent_fit(self) -> Floats:
        """By the BIC of a latent class model: within a cluster, the columns are independent."""
        x, binary = self.view.x, binary_columns(self.view.x)
        yes = (x > (x.min(0) + x.max(0)) / 2)[:, binary].astype(float)
        numbers = (x - x.mean(0))[:, ~binary] / x.std(0)[~binary]

        def likelihoods(members: Floats) -> Floats:
            sizes = members.sum(2, keepdims=True) + 1e-300
            chances = (members @ yes + yes.mean(0) / 2) / (sizes + 0.5)
            means = members @ numbers / sizes
            variances = 1.02 - (sizes * np.square(means)).sum(1, keepdims=True) / len(x)
            logs = np.log(chances + 1e-9) @ yes.T + (means / variances) @ numbers.T + np.log(sizes)
            logs -= ((np.square(means) + 1) / variances + np.log(variances)).sum(
                2, keepdims=True
            ) / 2
            return posteriors(logs)[1]

        # A category's axes add up to 1, so each counts as 0.6 of a parameter.
        return self._by_bic(self._for_each(likelihoods), 0.6 * yes.shape[1] + numbers.shape[1] + 1)

    @property
    def transition(self) -> Floats:
        """High where a cluster is only thinly spread rows amid the others, as mixtures are."""
        sparseness = np.log(self._nearest[0][:, 1:CLOSE_NEIGHBORS].mean(1) + 1e-9)
        values = np.column_stack([self.view.subsample.jittered, sparseness - np.median(sparseness)])

        def transitions(members: Floats) -> Floats:
            sizes = members.sum(2, keepdims=True)
            means, shares = (
                members @ values / np.maximum(sizes, 1),
                (sizes > 0) / (sizes > 0).sum(1, keepdims=True),
            )
            centers = means[..., :-1]
            offsets = np.linalg.norm(centers - shares.mT @ centers, axis=2, keepdims=True)
            centrality = np.maximum(1 - offsets / (shares.mT @ offsets + 1e-300), 0)
            return (centrality * np.clip(means[..., -1:], 0, 1.5)).max((1, 2))

        return self._for_each(transitions)

    @property
    def neighbors(self) -> Floats:
        return 1 - self._cut

    @property
    def gaps(self) -> Floats:
        return -np.log(self._cut + 0.03)

    @property
    def weakest_border(self) -> Floats:
        return -np.log([spectrum[-1] + 0.01 for spectrum in self._spectra])

    @property
    def islands(self) -> Floats:
        """The logarithm of the number of clusters, or sets of them, that hardly any link leaves."""
        return np.log(
            [np.sum(1 / (1 + np.square(spectrum / ISLAND_BELOW))) for spectrum in self._spectra]
        )

    def _for_each(self, score: Callable[[Floats], Floats]) -> Floats:
        """Apply a function of partitions × clusters × rows of memberships, batch by batch."""
        scores: list[Any] = []
        for batch, _ in self.progress.each([*batches(self.counts, self.labels.shape[1])]):
            scores.append(score(one_hot(self.labels[batch], int(self.counts[batch].max()))))
        return np.concatenate(scores, -1)

    def _by_bic(self, mean_likelihoods: Floats, parameters_per_cluster: float) -> Floats:
        """0 for the best BIC. A small lag behind it counts, and a great one hardly more."""
        rows = self.labels.shape[1]
        bic = parameters_per_cluster * self.counts * np.log(rows) - 2 * rows * mean_likelihoods
        return -np.log1p((bic - bic.min()) / 6)

    @cached_property
    def _fitter(self) -> MixtureFitter:
        return MixtureFitter(self.view.subsample)

    @cached_property
    def _discriminant(self) -> Floats:
        """Under one covariance: the mean log-likelihoods, and the sureness of the rows' labels."""

        def measure(members: Floats) -> Floats:
            chances, likelihoods = self._fitter.step(members, False)
            sureness = np.einsum("pcr,pcr->p", chances, members) / members.shape[2]
            by_chance = np.square(members.mean(2)).sum(1)
            return np.array([likelihoods, (sureness - by_chance) / (1 - by_chance)])

        return self._for_each(measure)

    @cached_property
    def _nearest(self) -> tuple[Floats, Ints]:
        points = self.view.subsample.jittered
        return nearest(points, points, min(NEIGHBORS + 1, max(len(points) // 2, 2)))

    @cached_property
    def _cut(self) -> Floats:
        """The share of links between neighbors that are cut, over that cut by random borders."""
        neighbors, by_row = self._nearest[1][:, 1:], np.ascontiguousarray(self.labels.T, np.int16)
        cut = np.mean(by_row[neighbors] != by_row[:, None], axis=(0, 1))
        ends = neighbors.shape[1] + np.bincount(neighbors.ravel(), minlength=len(neighbors))
        return cut / [
            1 - np.square(np.bincount(labels, ends / ends.sum())).sum() for labels in self.labels
        ]

    @cached_property
    def _spectra(self) -> list[Floats]:
        """The eigenvalues of the normalized Laplacian of each partition's clusters, which are
        linked by their rows' close neighbors. One is near 0 for each island."""
        close = np.s_[:, 1 : CLOSE_NEIGHBORS + 1]
        distances, neighbors = self._nearest[0][close], self._nearest[1][close]
        is_close = distances <= LONGEST_LINK * distances[:, -1][neighbors]
        starts, ends, spectra = np.nonzero(is_close)[0], neighbors[is_close], list[Floats]()
        for labels, count in zip(self.labels, self.counts.tolist(), strict=True):
            cells = np.bincount(count * labels[starts] + labels[ends], minlength=count**2)
            links = cells.reshape(count, count) + cells.reshape(count, count).T + 1e-9
            scaling = links.sum(1) ** -0.5
            spectra.append(
                np.maximum(1 - np.linalg.eigvalsh(scaling[:, None] * links * scaling)[::-1], 0)
            )
        return spectra

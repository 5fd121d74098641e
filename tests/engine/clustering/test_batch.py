"""Many fits at once give what single fits by other libraries give."""

import numpy as np
import pytest
import skfuzzy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from engine.clustering.batch import BATCH_CELLS, batches, fit_many, one_hot
from engine.clustering.gaussians import MixtureFitter
from engine.clustering.initial import cut_tree
from engine.clustering.rules import Fuzzy, Hard
from engine.clustering.subsample import Subsample
from engine.core.progress import UNWATCHED


def blobs(seed, rows=120):
    x, truth = make_blobs(rows, 3, centers=3, random_state=seed)
    return x - x.mean(0), truth


@given(st.integers(0, 999), st.sampled_from(["ward", "single"]))
def test_a_tree_is_cut_as_scipy_cuts_it(seed, method):
    tree, counts = linkage(blobs(seed)[0], method), [1, 2, 7, 120, 130]
    for count, labels in zip(counts, cut_tree(tree, counts), strict=True):
        assert set(labels) == set(range(min(count, 120)))
        assert adjusted_rand_score(labels, fcluster(tree, count, "maxclust")) == 1


@given(st.lists(st.integers(2, 60), min_size=1, max_size=40), st.integers(10, 5000))
def test_batches_cover_all_partitions_and_stay_small(counts, rows):
    parts = [sorted(counts)[batch] for batch in batches(sorted(counts), rows)]
    assert [count for part in parts for count in part] == sorted(counts)
    assert all(len(part) == 1 or len(part) * part[-1] * rows <= BATCH_CELLS for part in parts)


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_a_step_of_k_means_with_weights_is_scikit_learns(seed):
    x, weights = blobs(seed)[0], np.random.default_rng(seed).uniform(0.5, 2, 120)
    starts = [x[:2], x[:3], x[:6]]
    labels, centers, _ = fit_many(x, starts, Hard(), UNWATCHED, weights, max_iter=1)
    for start, own_labels, own_centers in zip(starts, labels, centers, strict=True):
        peer = KMeans(len(start), init=start, max_iter=1).fit(x, sample_weight=weights)
        assert own_centers == pytest.approx(peer.cluster_centers_, abs=1e-4)
        assert np.mean(own_labels == peer.labels_) > 0.98


@pytest.mark.parametrize("m", [1.3, 2])
def test_fuzzy_c_means_reaches_scikit_fuzzys_objective(m):
    x, truth = blobs(1)
    starts = [[x[truth == group].mean(0) for group in range(count)] for count in (2, 3)]
    objectives = fit_many(x, [*map(np.array, starts)], Fuzzy(m), UNWATCHED)[2]
    peers = [skfuzzy.cmeans(x.T, count, m, 1e-8, 500, seed=0)[4][-1] for count in (2, 3)]
    assert objectives == pytest.approx(peers, rel=1e-3)


@pytest.mark.parametrize("per_cluster", [False, True])
def test_a_step_of_em_gives_the_gaussian_likelihood_whatever_the_padding(per_cluster):
    x, truth = blobs(2, 6000)
    subsample = Subsample.of(x)
    groups = [subsample.points[truth == group] for group in range(3)]
    pooled = np.mean([np.cov(group.T) for group in groups], axis=0)
    densities = [
        multivariate_normal(g.mean(0), np.cov(g.T) if per_cluster else pooled).pdf(subsample.points)
        for g in groups
    ]
    memberships, likelihood = MixtureFitter(subsample).step(one_hot(truth[None], 5), per_cluster)
    expected = np.log(np.mean(densities, axis=0)).mean() + 1.5 * np.log(2 * np.pi)
    assert likelihood[0] == pytest.approx(expected, abs=1e-3)
    assert memberships[0, :3] == pytest.approx(densities / np.sum(densities, axis=0), abs=0.01)

"""The noise cluster, medoids, other distances and other stopping rules, against their formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import engine
from engine.presentation.paragraph import methods_paragraph

METRICS = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}


def groups(rng, width=3, size=100):
    truth = np.repeat([0, 1, 2], size)
    centers = np.zeros((3, width))
    centers[:, :2] = [[0, 0], [10, 0], [5, 9]]
    return 3 + centers[truth] + rng.normal(size=(len(truth), width)), truth


def memberships(distances, fuzzifier):
    shares = np.maximum(distances, 1e-100) ** (-1 / (fuzzifier - 1))
    return shares / shares.sum(1, keepdims=True)


@settings(max_examples=20)
@given(st.sampled_from([2, 3, 8]), st.sampled_from(["zscore", "none"]), st.integers(0, 999))
def test_noise_is_marked_and_the_groups_are_kept(width, scale, seed):
    rng = np.random.default_rng(seed)
    x, truth = groups(rng, width)
    noise = rng.uniform(x.min(0) - np.ptp(x, axis=0), x.max(0) + np.ptp(x, axis=0), (75, width))
    labels = engine.cluster(np.r_[x, noise], method="noise", clusters=3, scale=scale).labels
    assert np.mean(labels[300:] == -1) >= 0.8
    assert adjusted_rand_score(truth, labels[:300]) > 0.95


def test_the_noise_is_not_counted_as_a_cluster():
    rng = np.random.default_rng(1)
    x = np.r_[groups(rng)[0], rng.uniform(-15, 30, (75, 3))]
    assert engine.cluster(x, method="noise").clusters == 3


def test_noise_follows_daves_formulas():
    x = np.r_[groups(np.random.default_rng(0))[0], [[40, 40, 40]]]
    options = {"clusters": 3, "fuzzifier": 2, "scale": "none", "tol": 1e-10}
    result = engine.cluster(x, method="noise", noise_distance=4, **options)
    u = memberships(np.c_[cdist(x, result.centers, "sqeuclidean"), np.full(len(x), 16)], 2)
    pulls = u[:, :3] ** 2
    assert np.allclose(result.centers, pulls.T @ x / pulls.sum(0)[:, None])
    assert np.allclose(result.outlier_scores, u[:, 3])
    assert np.array_equal(result.labels, np.where(u.argmax(1) == 3, -1, u.argmax(1)))


@pytest.mark.parametrize("distance", METRICS)
@pytest.mark.parametrize("size", [40, 1200])
def test_each_medoid_is_the_best_row_by_brute_force(distance, size):
    x = np.exp(groups(np.random.default_rng(1), size=size)[0] / 5)
    result = engine.cluster(x, method="medoids", clusters=3, distance=distance, scale="none")
    costs = result.memberships.T**result.fuzzifier @ cdist(x, x, METRICS[distance])
    assert np.array_equal(result.medoids, costs.argmin(1))
    assert np.array_equal(result.centers, x[result.medoids])
    expected = memberships(cdist(x, result.centers, METRICS[distance]), result.fuzzifier)
    assert np.allclose(result.memberships, expected, atol=1e-6)


def test_medoids_count_the_rows_of_the_table(iris, tmp_path):
    result = engine.cluster(iris[0], method="medoids", clusters=3, leave_out=[2], set_aside=[5])
    assert np.array_equal(result.centers, iris[0][result.medoids])
    assert result.labels[result.medoids].tolist() == [0, 1, 2]
    engine.save(result, tmp_path / "a.fuzzydesk")
    assert np.array_equal(engine.load(tmp_path / "a.fuzzydesk").medoids, result.medoids)


@pytest.mark.parametrize("size", [50, 10_000])
def test_manhattan_centers_are_weighted_medians(size):
    x = groups(np.random.default_rng(2), size=size)[0]
    options = {"clusters": 3, "fuzzifier": 2, "scale": "none", "tol": 1e-12}
    result = engine.cluster(x, method="fcm", distance="manhattan", **options)
    assert np.allclose(result.memberships, memberships(cdist(x, result.centers, "cityblock"), 2))
    for center, pulls in zip(result.centers, result.memberships.T**2, strict=True):
        assert np.allclose(center, np.quantile(x, 0.5, 0, weights=pulls, method="inverted_cdf"))
    assert "weighted median" in methods_paragraph(result)


@pytest.mark.parametrize("balance", ["none", "undersample"])
def test_cosine_heeds_only_the_direction(balance):
    rng = np.random.default_rng(3)
    x = groups(rng)[0] * rng.lognormal(size=(300, 1))
    options = {"clusters": 3, "fuzzifier": 2, "scale": "none", "balance": balance, "tol": 1e-10}
    result = engine.cluster(x, method="fcm", distance="cosine", **options)
    centers = result.model.prepared_centers
    assert np.allclose(result.memberships, memberships(cdist(x, centers, "cosine"), 2))
    assert np.allclose(result.predict(7 * x), result.memberships)


def test_a_method_that_cannot_measure_manhattan_says_so(iris):
    with pytest.raises(ValueError, match="cannot use the Manhattan"):
        engine.cluster(iris[0], method="gk", clusters=3, distance="manhattan")


@pytest.mark.parametrize("stop", ["objective", "memberships"])
def test_the_iterations_are_those_of_a_textbook(iris, stop):
    x, start = iris[0], iris[0][[0, 1, 60]] + 0.01
    options = {"start_centers": start, "fuzzifier": 2, "scale": "none", "tol": 1e-5}
    result = engine.cluster(x, method="fcm", stop=stop, **options)
    centers, objectives, change = start, [np.inf], np.inf
    while change > 1e-5:
        u = memberships(squares := cdist(x, centers, "sqeuclidean"), 2)
        objectives.append(np.sum(u**2 * squares))
        centers = (u**2).T @ x / (u**2).sum(0)[:, None]
        shift = np.abs(memberships(cdist(x, centers, "sqeuclidean"), 2) - u).max()
        change = shift if stop == "memberships" else objectives[-2] - objectives[-1]
    assert result.converged and np.allclose(result.history, objectives[1:])


@pytest.mark.parametrize("method", ["pcm", "pfcm", "kfcm", "hfcm", "gk", "kmeans", "noise"])
@pytest.mark.parametrize("stop", ["objective", "memberships"])
def test_every_stop_ends_at_the_same_clusters(method, stop):
    x = groups(np.random.default_rng(4))[0]
    usual, other = (engine.cluster(x, method=method, clusters=3, stop=s) for s in ("centers", stop))
    assert other.converged and np.allclose(usual.memberships, other.memberships, atol=0.01)

"""Fuzzy c-means against independent oracles."""

from functools import partial

import numpy as np
import pytest
import skfuzzy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

import engine
from engine.clustering.rows import Rows
from engine.clustering.starts import starting_centers
from engine.core import threads
from engine.core.progress import UNWATCHED

fcm = partial(engine.cluster, method="fcm")


def textbook_step(x, centers, m, weights=1):
    squares = np.square(x[:, None] - centers).sum(2)
    shares = (squares / squares.min(1, keepdims=True)) ** (-1 / (m - 1))
    memberships = shares / shares.sum(1, keepdims=True)
    pulls = (memberships.T**m * weights).T
    return memberships, pulls.T @ x / pulls.sum(0)[:, None], (pulls * squares).sum()


def test_iris_reference_figures(iris):
    result = fcm(iris[0], clusters=3, scale="none")
    assert result.fuzzifier == 2
    assert result.objective == pytest.approx(60.5057, abs=5e-5)
    assert sum(np.bincount(iris[1][result.labels == k]).max() for k in range(3)) == 150 - 16


@pytest.mark.parametrize("fuzzifier", [1.4, 2, 3])
@pytest.mark.parametrize("rows", [300, 30_000])
def test_agrees_with_scikit_fuzzy_from_the_same_start(fuzzifier, rows):
    x = make_blobs(rows, 4, centers=3, cluster_std=3, random_state=1)[0]
    start = x[:3] + 0.1
    first = textbook_step(x, start, fuzzifier)[0]
    centers, memberships, *_ = skfuzzy.cmeans(x.T, 3, fuzzifier, 1e-9, 1000, init=first.T)
    result = fcm(x, fuzzifier=fuzzifier, scale="none", start_centers=start, tol=1e-9)
    order = np.argsort(-np.bincount(memberships.argmax(0)))
    assert np.allclose(result.centers, centers[order], rtol=0, atol=1e-6)
    assert np.allclose(result.memberships, memberships[order].T, rtol=0, atol=1e-6)


def test_tolerance_zero_takes_exactly_the_textbook_steps(iris):
    x, centers = iris[0], iris[0][[0, 1, 2]] + 0.01
    result = fcm(x, scale="none", start_centers=centers, tol=0, max_iter=7)
    for _ in range(7):
        centers = textbook_step(x, centers, 2)[1]
    assert result.iterations == 7
    assert np.allclose(np.sort(result.centers, axis=0), np.sort(centers, axis=0), atol=1e-10)


@given(st.integers(0, 999), st.integers(1, 6), st.integers(2, 6), st.floats(1.1, 3))
def test_the_result_is_a_fixed_point_and_the_objective_never_rises(seed, width, clusters, m):
    x = np.random.default_rng(seed).lognormal(size=(200, width))
    result = fcm(x, clusters=clusters, fuzzifier=m, scale="none")
    memberships, centers, objective = textbook_step(x, result.centers + 1e-13, m)
    assert np.allclose(result.memberships, memberships, atol=1e-6)
    assert np.allclose(result.centers, centers, atol=1e-3)
    assert result.objective == pytest.approx(objective)
    assert np.all(np.diff(result.history) <= 1e-9 * objective)


@pytest.mark.parametrize("name", ["d31", "s1", "unbalance", "r15"])
def test_the_start_finds_the_best_optimum(labelled, name):
    x, classes = labelled(name)
    means = [x[classes == k].mean(0) for k in range(classes.max() + 1)]
    best = fcm(x, scale="none", start_centers=means).objective
    for seed in range(10):
        result = fcm(x, clusters=len(means), scale="none", seed=seed)
        assert result.objective <= best * (1 + 1e-6)


@pytest.mark.parametrize("scale", ["none", "zscore"])
def test_tiny_classes_do_not_lead_the_start_astray(labelled, scale):
    options = {"clusters": 6, "fuzzifier": 2, "scale": scale}
    x = labelled("glass")[0]
    best = fcm(x, start="random", restarts=20, **options).objective
    assert fcm(x, **options).objective <= best * (1 + 1e-6)


def test_the_automatic_fuzzifier_rescues_digits():
    x, digits = load_digits(return_X_y=True)
    result = fcm(x, clusters=10, scale="none")
    assert 1.2 < result.fuzzifier < 1.45
    assert adjusted_rand_score(result.labels, digits) > 0.6


def test_a_small_distant_group_survives_the_sample():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100_000, 3))
    x[:50_000, 0] += 10
    x[:15] += 400
    assert fcm(x, clusters=3, scale="none").sizes.tolist()[2] == 15


def test_the_number_of_threads_changes_nothing(monkeypatch):
    x = make_blobs(60_000, 5, centers=4, cluster_std=4, random_state=0)[0]
    outcomes = []
    for count in (1, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        outcomes.append(fcm(x, clusters=4).memberships)
    assert np.array_equal(*outcomes)


@pytest.mark.parametrize(("name", "clusters"), [("labelled/glass", 6), ("real/ecoli", 8)])
def test_tiny_classes_do_not_keep_the_start_from_the_best_objective(shared_data, name, clusters):
    table = engine.read(shared_data / f"{name}.csv")
    fit = partial(engine.cluster, table, method="fcm", clusters=clusters, fuzzifier=2)
    best = fit(start="random", restarts=30).objective
    assert max(fit(seed=seed).objective for seed in range(10)) < best * 1.0001


@pytest.mark.parametrize("fuzzifier", [1.1, 2])
@pytest.mark.parametrize("apart", [3, 1000])
def test_a_large_table_rests_within_the_tolerance_in_any_precision(apart, fuzzifier):
    """Single precision can hardly tell two small groups apart that lie far from all others."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40_000, 3)) * 4
    x[:4000] = apart + 0.05 * rng.normal(size=(4000, 3)) + rng.integers(2, size=(4000, 1))
    result = fcm(x, clusters=4, fuzzifier=fuzzifier, scale="none")
    memberships, centers, objective = textbook_step(x, result.centers, fuzzifier)
    radius = np.median(np.linalg.norm(x - np.median(x, 0), axis=1))
    assert result.converged
    assert np.abs(centers - result.centers).max() < 1.2e-5 * radius
    assert np.allclose(result.memberships, memberships, rtol=0, atol=1e-7)
    assert result.objective == pytest.approx(objective, rel=1e-9)


def test_only_a_start_among_separate_groups_is_unbeatable():
    def start(x):
        rows, rng = Rows.centered(x), np.random.default_rng(0)
        return starting_centers(rows, 4, "reliable", rng, UNWATCHED)

    corners = [[0, 0], [0, 30], [30, 0], [30, 30]]
    assert start(make_blobs(400, centers=corners, random_state=0)[0]).is_unbeatable
    assert not start(np.linspace(0, 1, 400)[:, None]).is_unbeatable  # its borders could be anywhere
    five = make_blobs(400, centers=[*corners, [60, 0]], random_state=0)[0]
    assert not start(five).is_unbeatable  # another pair could share a center

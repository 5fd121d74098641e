import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn import metrics

from engine.analysis.indices import (
    INDEX_GUIDE,
    compute_indices,
    measure,
    row_silhouettes,
    silhouette_is_sampled,
    top_two,
)
from engine.analysis.silhouette import silhouettes
from engine.options import configure
from engine.reading import table_from
from engine.run import cluster_table

ORACLES = {
    "silhouette": metrics.silhouette_score,
    "calinski_harabasz": metrics.calinski_harabasz_score,
    "davies_bouldin": metrics.davies_bouldin_score,
}


def fitted(x, **options):
    return cluster_table(table_from(x), configure(**options))


def test_a_small_case_worked_out_from_the_definitions():
    x = np.array([[0.0], [2], [8], [10]])
    memberships = np.array([[1, 0], [0.8, 0.2], [0.4, 0.6], [0, 1]])
    indices = measure(x, memberships, np.array([0, 0, 1, 1]), np.array([[1.0], [9]]), 2)
    entropy = -sum(u * np.log(u) for u in (0.8, 0.2, 0.4, 0.6)) / 4
    outer, inner = 7 / 9, 5 / 7
    assert indices == pytest.approx(
        {
            "partition_coefficient": 0.8,
            "entropy": entropy,
            "fpi": 0.4,
            "nce": entropy / np.log(2),
            "xie_beni": (1 + 0.64 + 0.04 * 49 + 0.16 * 49 + 0.36 + 1) / (4 * 64),
            "silhouette": (outer + inner) / 2,
            "fuzzy_silhouette": (2 * outer + 0.8 * inner) / 2.8,
            "calinski_harabasz": 64 / (4 / 2),
            "davies_bouldin": 2 / 8,
        }
    )
    assert list(indices) == list(INDEX_GUIDE)


@given(st.integers(0, 999), st.integers(8, 60), st.integers(1, 5), st.integers(2, 7))
def test_any_partition_agrees_with_scikit_learn(seed, count, width, clusters):
    """Clusters of one row, and empty ones, included."""
    rng = np.random.default_rng(seed)
    x, memberships = rng.normal(size=(count, width)), rng.dirichlet(np.ones(clusters), count)
    memberships[:2] = np.eye(clusters)[:2]
    labels = memberships.argmax(1)
    indices = measure(x + 1e6, memberships, labels, rng.normal(size=(clusters, width)), 1.7)
    for name, oracle in ORACLES.items():
        assert indices[name] == pytest.approx(oracle(x, labels), rel=1e-5, abs=1e-6)


def test_a_run_agrees_with_scikit_learn_row_by_row(iris):
    result = fitted(iris[0], method="fcm", clusters=3, scale="none")
    assert not silhouette_is_sampled(result)
    expected = metrics.silhouette_samples(iris[0], result.labels)
    assert row_silhouettes(result) == pytest.approx(expected, abs=1e-7)
    gap = min(np.square(result.centers[i] - result.centers[i - 1]).sum() for i in range(3))
    assert result.indices["xie_beni"] == pytest.approx(60.5057 / 150 / gap, rel=1e-5)


def test_rows_set_aside_and_noise_do_not_count(iris):
    x = np.vstack([iris[0], [[500, 3, 3, 1]]])
    result = fitted(x, clusters=3, set_aside=[int(table_from(x).source_rows[-1])])
    assert result.indices == pytest.approx(fitted(iris[0], clusters=3).indices, rel=1e-3)
    labels = np.where(np.arange(len(x)) < 10, -1, result.labels)
    noisy = replace(result, assignment=replace(result.assignment, labels=labels))
    expected = metrics.silhouette_score(result.prepared.x[10:-1], labels[10:-1])
    assert compute_indices(noisy)["silhouette"] == pytest.approx(expected, abs=1e-7)
    assert np.flatnonzero(np.isnan(row_silhouettes(noisy))).tolist() == [*range(10), 150]


def test_a_large_table_is_sampled_closely_even_for_a_small_cluster():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6000, 3)) + np.repeat([0, 4, 30], [3000, 2990, 10])[:, None]
    result = fitted(x, method="fcm", clusters=3)
    exact = metrics.silhouette_samples(result.prepared.x, result.labels)
    assert silhouette_is_sampled(result)
    assert result.indices["silhouette"] == pytest.approx(exact.mean(), abs=0.01)
    assert row_silhouettes(result) == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize(("far", "unit"), [(1e5, 1), (30, 1e-25), (30, 1e25)])
def test_sampled_silhouettes_hold_at_any_scale(far, unit):
    labels = np.repeat([0, 1, 2], [1500, 1500, 3000])
    x = np.random.default_rng(0).normal(size=(6000, 3)) + np.array([0, 4, far])[labels, None]
    exact = metrics.silhouette_samples(x, labels)
    assert silhouettes(x * unit, labels) == pytest.approx(exact, abs=0.05)


def test_one_cluster_leaves_the_comparing_indices_undefined():
    x = np.arange(5.0)[:, None]
    indices = measure(x, np.ones((5, 1)), np.zeros(5, int), np.array([[2.0]]), 1)
    defined = {name: value for name, value in indices.items() if not np.isnan(value)}
    assert defined == {"partition_coefficient": 1, "entropy": 0}


@given(st.integers(0, 999), st.integers(2, 6))
def test_the_top_two_are_those_of_a_sort(seed, clusters):
    memberships = np.random.default_rng(seed).dirichlet(np.ones(clusters), 20)
    first, second, rival = top_two(memberships)
    ordered = np.sort(memberships)
    assert np.array_equal([first, second], [ordered[:, -1], ordered[:, -2]])
    assert np.array_equal(rival, memberships.argsort()[:, -2])


def test_a_lone_cluster_and_a_noise_row_have_no_second_choice():
    assert [part.tolist() for part in top_two(np.ones((1, 1)))] == [[1], [0], [-1]]
    assert [part.tolist() for part in top_two(np.zeros((1, 3)))] == [[0], [0], [-1]]

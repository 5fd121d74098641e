import numpy as np
import pytest
from sklearn import datasets

from engine.clustering.counting import count_groups, group_count, shape_count
from engine.clustering.rows import Rows
from engine.core.threads import one_blas_thread


@pytest.fixture(autouse=True)
def quick_products():
    with one_blas_thread():
        yield


def scaled(x):
    return (x - x.mean(0)) / x.std(0)


def count(x, seed=0):
    return group_count(Rows.centered(np.asarray(x, float)), seed)


def around(centers, sizes, seed=0):
    middles = np.repeat(np.asarray(centers, float), sizes, axis=0)
    return middles + np.random.default_rng(seed).normal(size=middles.shape)


@pytest.mark.parametrize(
    ("name", "groups"),
    {
        **{"iris": 3, "wine": 3, "breast_cancer": 2, "spiral": 3, "jain": 2, "aggregation": 7},
        **{"flame": 2, "d31": 31, "r15": 15, "s1": 15, "unbalance": 8},
    }.items(),
)
def test_labelled_sets(labelled, name, groups):
    x = labelled(name)[0]
    assert count(x if x.shape[1] == 2 else scaled(x)) == groups


@pytest.mark.parametrize(
    ("load", "groups"),
    [(datasets.load_iris, 3), (datasets.load_wine, 3), (datasets.load_breast_cancer, 2)],
)
def test_the_order_of_rows_and_columns_and_the_seed_do_not_matter(load, groups):
    x, rng = scaled(load().data), np.random.default_rng(0)
    for seed in range(3):
        assert count(rng.permutation(rng.permutation(x), axis=1), seed) == groups


@pytest.mark.parametrize(("groups", "width"), [(2, 30), (7, 3), (23, 10), (50, 30)])
def test_separated_mixtures(groups, width):
    rng = np.random.default_rng(groups)
    centers = 30 / np.sqrt(width) * rng.normal(size=(groups, width))
    assert count(around(centers, rng.integers(20, 60, groups))) == groups


def test_fifty_groups_on_a_grid():
    assert count(around([(7 * i, 7 * j) for i in range(10) for j in range(5)], 40)) == 50


def test_overlapping_groups_are_counted_though_their_elbow_is_blunt():
    found = count_groups(Rows.centered(scaled(datasets.load_wine().data)), 0)
    assert (found.groups, found.evidence) == (3, "peaks")


def test_fifteen_overlapping_groups():
    centers = [(3.1 * i + 1.55 * (j % 2), 2.7 * j) for i in range(5) for j in range(3)]
    assert count(around(centers, 330)) == 15


def test_small_groups_among_large_ones_in_many_features():
    assert count(around(5 * np.eye(20, 30), [25, 200] * 10, 1)) == 20


def test_two_groups_of_five_rows_are_mostly_found():
    tables = (around([[0, 0, 0], [6, 6, 6]], 5, seed) for seed in range(10))
    assert sum(count(scaled(x)) == 2 for x in tables) >= 9


def test_long_tails_are_not_groups():
    tables = (np.random.default_rng(seed).lognormal(size=(2000, 5)) for seed in range(4))
    assert [count(scaled(x)) for x in tables] == [1] * 4


@pytest.mark.parametrize("kind", ["uniform", "gaussian", "correlated", "ratings", "counts"])
def test_one_cloud_is_one_group_nine_times_in_ten(kind):
    rng = np.random.default_rng(1)
    make = {
        "uniform": rng.random,
        "gaussian": rng.standard_normal,
        "correlated": lambda size: rng.normal(size=size) @ rng.normal(size=(size[1], size[1])),
        "ratings": lambda size: rng.integers(1, 6, size),
        "counts": lambda size: rng.poisson(2, size),
    }[kind]
    sizes = [(rows, width) for rows in (50, 300) for width in (2, 3, 5, 10, 30)]
    assert sum(count(scaled(make(size))) == 1 for size in sizes) >= 9


@pytest.mark.parametrize(
    "x",
    [
        datasets.make_moons(400, noise=0.06, random_state=0)[0],
        datasets.make_circles(600, noise=0.05, factor=0.4, random_state=0)[0],
    ],
    ids=["moons", "rings"],
)
def test_shapes_are_counted_and_named(x):
    found = count_groups(Rows.centered(x), 0)
    assert (found.groups, found.evidence) == (2, "shapes")
    assert shape_count(Rows.centered(x), 0) == 2


def test_density_does_not_overcount_large_overlapping_groups():
    assert shape_count(Rows.centered(around([[0, 0], [4, 0], [2, 3.5]], 3000)), 0) == 3
    assert shape_count(Rows.centered(around([[0, 0]], 3000)), 0) == 1


HARD_CASES = {
    "overlap in 50 features": (around(0.45 * around(np.zeros((3, 50)), 1, 1), 100), 3),
    "more features than rows": (around(around(np.zeros((3, 400)), 1, 1), 10), 3),
    "one column": (around([[0], [7], [14]], 40), 3),
    "groups of groups": (around([[a + b, b] for a in (0, 90, 200) for b in (0, 8)], 40), 6),
    "very unequal": (around([[0, 0, 0], [9, 0, 0], [0, 12, 0]], [1500, 60, 20]), 3),
    "small beside large": (scaled(around([[0] * 6, [7] + [0] * 5], [1960, 40])), 2),
    "a remote handful": (around(np.r_[4 * np.eye(3, 6), [[60] * 6]], [80, 80, 80, 5]), 4),
    "a remote handful among very many": (
        around([[0, 0], [9, 0], [900, 900]], [30_000] * 2 + [9]),
        3,
    ),
    "a stray row": (around([[0, 0], [8, 0], [900, 900]], [60, 60, 1]), 2),
    "very tight": (around(1e5 * np.eye(5), 300), 5),
    "three distinct rows": (np.repeat([[0, 0], [5, 5], [9, 1]], 20, axis=0), 3),
    "nine rows": (around([[0, 0], [50, 50]], [4, 5]), 1),
    "ten rows": (around([[0, 0], [50, 50]], 5), 2),
}


@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases(name):
    x, groups = HARD_CASES[name]
    assert count(x) == groups


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_units_do_not_matter(factor, offset):
    assert count(around(8 * np.eye(4), 40) * factor + offset) == 4

"""Fuzzy equivalence against the textbook's way: a whole matrix, squared until it stays."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score

import engine
from engine.presentation.tables.methods import closure_listing, cuts_listing, similarity_listing


def textbook_similarity(x, kind, distance="euclidean"):
    first, second = x[:, None], x[None]
    if kind == "maxmin":
        return np.minimum(first, second).sum(2) / np.maximum(first, second).sum(2)
    if kind == "distance":
        lengths = np.linalg.norm(first - second, 1 if distance == "manhattan" else 2, axis=2)
        return 1 - lengths / lengths.max()
    norms = np.linalg.norm(x, axis=1)
    r = np.corrcoef(x) if kind == "correlation" else x @ x.T / np.outer(norms, norms)
    return (1 + r) / 2 if r.min() < 0 else r


def squared_to_closure(r):
    while not np.array_equal(r, square := np.minimum(r[:, :, None], r[None]).max(1)):
        r = square
    return r


def closure(x, **options):
    return engine.cluster(x, method="closure", **{"scale": "none", **options})


def numbers(listing):
    return np.array([row[1:] for row in listing.rows], float)


@settings(max_examples=40)
@given(
    st.sampled_from(["distance", "maxmin", "cosine", "correlation"]),
    st.sampled_from(["euclidean", "manhattan"]),
    st.integers(4, 25),
    st.floats(0.3, 0.999),
    st.integers(0, 999),
)
def test_it_agrees_with_max_min_squaring(kind, distance, count, cut, seed):
    x = np.random.default_rng(seed).random((count, 4))
    similar = textbook_similarity(x, kind, distance)
    closed = squared_to_closure(np.maximum(similar, np.eye(count)).clip(0, 1))
    result = closure(x, similarity=kind, distance=distance, cut=cut)
    assert np.allclose(numbers(similarity_listing(result)), similar)
    assert np.allclose(numbers(closure_listing(result)), closed)
    assert np.array_equal(result.labels[:, None] == result.labels, closed >= cut)


def test_the_table_of_cuts_and_the_best_f(iris):
    x = iris[0][::6]
    result = closure(x)
    listing = cuts_listing(result)
    assert [listing.rows[end][1] for end in (0, -1)] == [25, 1]
    for cut, count, f, _, classes in listing.rows[1:-1]:
        again = closure(x, cut=cut)
        assert again.clusters == count == classes.count("{")
        assert f == pytest.approx(calinski_harabasz_score(x, again.labels))
    best = max((row for row in listing.rows if 1 < row[1] <= 10), key=lambda row: row[2])
    assert listing.rows[listing.marked] == best and result.clusters == best[1]


@pytest.mark.parametrize(("cut", "count"), [(0, 1), (1, 30)])
def test_the_extreme_cuts_can_be_judged_and_exported(cut, count, tmp_path):
    result = closure(np.random.default_rng(0).random((30, 3)), cut=cut)
    assert result.clusters == count and result.verdict.grade in ("none", "weak")
    engine.export(result, tmp_path / "out.xlsx")


def test_max_min_takes_z_scores_to_the_range_from_0_to_1(iris):
    options = {"similarity": "maxmin", "clusters": 3}
    scored, ranged = (closure(iris[0], scale=scale, **options) for scale in ("zscore", "minmax"))
    assert adjusted_rand_score(scored.labels, ranged.labels) == 1


def test_a_count_that_ties_rule_out_gets_a_warning():
    result = closure(np.array([[0.0], [1], [10], [11], [20], [21]]), clusters=2)
    assert result.clusters == 3 and "count_not_reached" in [n.code for n in result.notices]

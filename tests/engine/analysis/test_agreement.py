from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from engine import cluster
from engine.analysis.agreement import adjusted_rand, matching_clusters, relabeled

pairs = st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3)), min_size=1, max_size=40)


def with_labels(x, labels):
    return pd.DataFrame(x, columns=list("abcd")).assign(label=labels)


@given(pairs)
def test_the_matching_shares_as_many_rows_as_any_permutation(pairs):
    first, second = np.transpose(pairs)

    def shared(matches):
        return sum(np.sum((first == a) & (second == b)) for a, b in matches)

    matches = matching_clusters(first, second)
    assert shared(matches.items()) == max(shared(enumerate(p)) for p in permutations(range(4)))
    assert len(set(matches.values())) == len(matches)
    assert all(shared([pair]) for pair in matches.items())


@given(pairs)
def test_ari_is_scikit_learns_and_survives_relabeling(pairs):
    first, second = np.transpose(pairs)
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))
    assert adjusted_rand(relabeled(first, second), first) == 1


def test_ari_does_not_overflow_on_a_million_rows():
    first, second = np.arange(10**6) % 2, np.arange(10**6) % 4
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))


def test_raw_iris_has_sixteen_errors_off_the_diagonal(iris):
    x, y = iris
    result = cluster(
        with_labels(x, np.array(list("pqr"))[y]), method="fcm", clusters=3, scale="none"
    )
    agreement = result.agreement
    assert agreement.errors == 16 == 150 - np.trace(agreement.confusion)
    assert agreement.accuracy == pytest.approx(134 / 150)
    assert agreement.ari == pytest.approx(adjusted_rand_score(y, result.labels))
    assert agreement.nmi == pytest.approx(normalized_mutual_info_score(y, result.labels))


@pytest.mark.parametrize("clusters", [2, 3, 5])
def test_only_labeled_rows_count_whatever_the_number_of_clusters(iris, clusters):
    x, y = iris
    names, known = np.array(list("pqr"), object)[y], np.arange(150) % 5 > 0
    names[~known] = None
    result = cluster(with_labels(x, names), clusters=clusters)
    agreement = result.agreement
    assert agreement.rows == 120
    assert agreement.ari == pytest.approx(adjusted_rand_score(y[known], result.labels[known]))
    for name, line in zip(agreement.classes, agreement.confusion, strict=True):
        assert line.tolist() == np.bincount(result.labels[names == name], None, clusters).tolist()
    matched = [k for k in agreement.matches if k >= 0]
    assert matched == sorted(matched) and len(matched) == min(clusters, 3)


def test_noise_counts_as_an_error(iris):
    x, y = iris
    result = cluster(with_labels(x, np.array(list("pqr"))[y]), method="dbscan", radius=0.6)
    noise = np.count_nonzero(result.labels < 0)
    assert result.agreement.errors >= result.agreement.unassigned.sum() == noise > 0


def test_no_labels_no_agreement(iris):
    assert cluster(iris[0], clusters=3).agreement is None

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import engine
from engine.core.progress import Cancelled, Progress
from engine.judging.verdict import judge
from engine.options import apply_fix
from engine.run import cluster_table


def cluster(data, **options):
    return engine.second_opinion(engine.cluster(data, **{"method": "fcm"} | options))


def blobs(clusters=3, width=4, size=60, seed=0, apart=10):
    rng, centers, reach = np.random.default_rng(seed), [], float(apart)
    while len(centers) < clusters:
        center = rng.uniform(-reach, reach, width)
        if all(np.linalg.norm(center - other) > apart for other in centers):
            centers.append(center)
        else:
            reach *= 1.02
    classes = np.repeat(np.arange(clusters), size)
    return np.array(centers)[classes] + rng.normal(size=(len(classes), width)), classes


def warnings(result):
    return {n.code: n for n in result.verdict.notices if n.level == "warning"}


def mended(result, code):
    """The result after the warning's fix, which must no longer have that warning."""
    again = cluster_table(result.table, apply_fix(result.settings, warnings(result)[code].fix))
    again = engine.second_opinion(again)
    assert code not in warnings(again)
    return again


@settings(max_examples=25)
@given(
    st.sampled_from([2, 3, 5, 12, 40]),
    st.sampled_from([2, 3, 10, 30]),
    st.sampled_from(["zscore", "none"]),
    st.integers(0, 999),
)
def test_clean_data_gets_no_warning(clusters, width, scale, seed):
    x = blobs(clusters, width, 30, seed)[0]
    result = cluster(x - x.min(), clusters=clusters, scale=scale)
    assert not warnings(result)
    assert result.verdict.grade == "clear"


@pytest.mark.parametrize("scale", ["zscore", "mad", "none"])
@pytest.mark.parametrize("direction", [(1, 1, 1), (1, 0.2, 0.2)])
def test_what_the_clusters_cause_is_no_fault_of_the_features(scale, direction):
    """These features are skewed, correlated and unequal in spread, but not within a cluster."""
    far = np.arange(500) < 40
    x = 10 + np.random.default_rng(0).normal(size=(500, 3)) + 60 * np.outer(far, direction)
    assert not warnings(cluster(x, clusters=2, scale=scale))


def test_the_sentences_count_the_ambiguous_rows(iris):
    result = cluster(iris[0], clusters=3)
    count = np.count_nonzero(result.memberships.max(1) < 0.6)
    assert result.verdict.ambiguous == count / 150
    assert result.verdict.text.startswith("The 150 rows form 3 clusters that partly overlap.")
    assert f"{count} rows" in result.verdict.text and not warnings(result)


@pytest.mark.parametrize("clusters", ["auto", 3])
def test_one_cloud_has_no_structure(clusters):
    result = cluster(np.random.default_rng(0).normal(size=(400, 3)), clusters=clusters)
    assert result.aim == "classes" and not warnings(result)
    assert result.verdict.grade == "none"


@pytest.mark.parametrize("method", ["fcm", "kmeans", "gk", "graph"])
def test_a_gradient_is_called_a_continuum_and_still_cut(method):
    rng = np.random.default_rng(0)
    along = rng.uniform(0, 10, (200, 1))
    result = cluster(
        along + 0.3 * rng.normal(size=(200, 3)), method=method, clusters=2, aim="groups"
    )
    assert result.indices["silhouette"] > 0.4 and result.sizes.min() > 40
    assert result.verdict.grade == "none" and "continuum" in result.verdict.text


def test_values_under_a_detection_limit_are_no_group():
    x = np.random.default_rng(0).normal(10, 2, (200, 3))
    typed = pd.DataFrame(np.where(x < 9.5, "<9.5", x.round(2).astype(str)), columns=[*"abc"])
    assert cluster(typed, method="fcm").verdict.grade == "none"


@pytest.mark.parametrize("width", [1, 3])
def test_clean_wells_are_a_group_where_the_others_lie_far_above_the_limit(width):
    high = np.random.default_rng(0).normal(50, 5, (60, width)).round(2).astype(str)
    typed = pd.DataFrame(np.r_[np.full((80, width), "<5"), high], columns=[*"abc"][:width])
    assert cluster(typed, method="fcm", clusters=2).verdict.grade == "clear"


def test_independent_categories_have_no_structure_but_latent_classes_do():
    rng = np.random.default_rng(0)
    chance, typical = rng.integers(0, 3, (300, 10)), np.repeat(rng.integers(0, 3, (3, 10)), 100, 0)
    for share, grades in ((0, ["none"]), (0.5, ["weak", "fair"]), (0.9, ["clear"])):
        answers = np.where(rng.random(chance.shape) < share, typical, chance)
        survey = pd.DataFrame(np.array(["red", "green", "blue"])[answers]).add_prefix("q")
        assert cluster(survey, method="fcm", clusters=3).verdict.grade in grades


def test_a_group_that_was_cut_in_two_is_not_clear():
    verdict = cluster(blobs(3, 2, 100, apart=20)[0], method="fcm", clusters=4, scale="none").verdict
    (notice,) = (notice for notice in verdict.notices if notice.code == "no_valley")
    assert (
        verdict.grade == "fair" and "3–4" in notice.text and notice.fix.changes == {"clusters": 3}
    )


def test_groups_that_overlap_get_a_modest_grade():
    tables = (np.random.default_rng(seed).normal(size=(300, 3)) for seed in range(10))
    shift = np.outer(np.arange(300) < 150, [2, 2, 2])
    grades = [cluster(x + shift, method="fcm", clusters=2).verdict.grade for x in tables]
    assert sum(grade in ("fair", "weak") for grade in grades) >= 9


def test_the_verdict_can_be_cancelled(iris):
    result, progress = cluster(iris[0], method="fcm", clusters=3), Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        judge(result, None, progress)


def test_a_handful_of_rows_is_not_judged():
    verdict = cluster(blobs(2, size=3)[0], clusters=2).verdict
    assert "too few" in verdict.text and verdict.grade == "none"


def test_a_dominant_feature():
    x, classes = load_wine(return_X_y=True)
    result = cluster(x, clusters=3, scale="none")
    assert "from 13 alone" in warnings(result)["feature_dominates"].text
    assert adjusted_rand_score(classes, mended(result, "feature_dominates").labels) > 0.85


def test_skew():
    x, classes = blobs(apart=6)
    result = cluster(np.exp(x), clusters=3)
    assert adjusted_rand_score(classes, mended(result, "skewed").labels) > 0.9


def test_skew_that_leaves_the_clusters_alone_is_no_problem():
    x = blobs(width=10)[0]
    tail = np.random.default_rng(0).lognormal(0, 0.7, len(x))
    assert not warnings(cluster(np.c_[x, tail], clusters=3))


@pytest.mark.parametrize("named", [None, list("123456")])
def test_duplicates_leave_one_of_each_kind(named):
    x = blobs()[0]
    jitter = np.random.default_rng(1).normal(0, 0.02, len(x))
    result = cluster(np.c_[x, 2 * x[:, 0] + jitter, -x[:, 0]], clusters=3, features=named)
    assert mended(result, "duplicate_features").features == tuple("1234")


@pytest.mark.parametrize("scale", ["zscore", "none"])
def test_outliers_that_hide_behind_each_other(scale):
    x, classes = blobs()
    x[5, 1], x[70, 2], x[9] = 1e5, -3000, 200
    result = cluster(x, clusters=3, scale=scale)
    assert result.verdict.outliers.tolist() == [5, 9, 70]
    again = mended(result, "outlier_cluster")
    assert not warnings(again) and again.verdict.outliers.tolist() == [5, 9, 70]
    assert adjusted_rand_score(classes, again.labels) > 0.9


def test_four_rows_are_a_group_among_others_but_outliers_far_beyond_them():
    x = blobs(8, 2, 40)[0][36:]
    assert not warnings(cluster(x, clusters=8, scale="none"))
    x[:4] += 1000
    assert cluster(x, clusters=8, scale="none").verdict.outliers.tolist() == [0, 1, 2, 3]


def test_a_small_group_beside_a_large_one():
    x, small = np.random.default_rng(0).normal(size=(2000, 2)), np.arange(2000) < 100
    x[small, 0] += 6
    result = cluster(x, clusters=2)
    again = mended(result, "unequal_groups")
    assert adjusted_rand_score(small, again.labels) > 0.9
    assert list(warnings(result)) == ["unequal_groups"] and not warnings(again)


def test_unequal_sizes_that_were_found_are_only_noted():
    x = np.random.default_rng(0).normal(size=(1000, 2))
    x[:30] += 50
    notices = cluster(x, clusters=2).verdict.notices
    assert [(notice.code, notice.level) for notice in notices] == [("unequal_sizes", "info")]


@pytest.mark.parametrize("clusters", ["auto", 2])
@pytest.mark.parametrize("make", [make_moons, lambda *a, **k: make_circles(*a, factor=0.4, **k)])
def test_shapes_that_centers_cannot_follow(make, clusters):
    x, classes = make(500, noise=0.05, random_state=0)
    result = cluster(x, clusters=clusters)
    assert result.verdict.grade == "weak"
    assert adjusted_rand_score(classes, mended(result, "not_round").labels) > 0.95


def test_a_named_method_is_searched_beyond_only_on_request(monkeypatch):
    x = make_moons(300, noise=0.05, random_state=0)[0]
    with monkeypatch.context() as patch:
        patch.delattr("engine.judging.second_opinion.Search")
        first = engine.cluster(x, method="fcm", clusters=2).precompute()
    second = engine.second_opinion(first)
    assert first.verdict.lacks_second_opinion and not warnings(first)
    assert not second.verdict.lacks_second_opinion and list(warnings(second)) == ["not_round"]
    assert np.array_equal(first.memberships, second.memberships)


def test_a_column_of_chance_answers_does_not_pass_for_the_groups():
    rng, classes = np.random.default_rng(0), np.repeat([0, 1], 100)
    x = np.c_[8 * classes + rng.normal(size=200), rng.normal(size=200), rng.integers(0, 2, 200)]
    result = cluster(x, clusters=2)
    assert result.verdict.grade == "weak" and adjusted_rand_score(classes, result.labels) < 0.1
    assert adjusted_rand_score(classes, mended(result, "better_answer").labels) > 0.95


def test_groups_that_differ_in_shape_are_not_cut_by_size():
    rng, classes = np.random.default_rng(0), np.repeat([0, 1], 100)
    x = (
        rng.normal(30, 6, (200, 1))
        + np.outer(classes, [2, -2, 1, 0])
        + rng.normal(0, 0.5, (200, 4))
    )
    result = cluster(x, clusters=2)
    assert adjusted_rand_score(classes, mended(result, "better_answer").labels) > 0.95


def test_a_cluster_of_mistyped_values_is_not_clear():
    x = blobs()[0] + 50
    x[::30, 1] += 200
    result = cluster(x, clusters=4)
    assert result.sizes[-1] == 6 and result.verdict.grade == "weak"
    assert len(next(n for n in result.notices if n.code == "wild_cells").cells) == 6


def test_rows_that_are_called_noise_are_no_harmful_outliers():
    x = blobs()[0]
    x[:2] += [[60], [-60]]
    assert not warnings(cluster(x, method="noise", clusters=3))


def test_restarts_that_disagree():
    x, classes = blobs(15, 2, 30)
    results = (cluster(x, clusters=15, start="random", seed=seed) for seed in range(20))
    result = next(result for result in results if "restarts_disagree" in warnings(result))
    assert adjusted_rand_score(classes, mended(result, "restarts_disagree").labels) == 1


def test_the_faults_of_the_fit_are_part_of_the_verdict(iris):
    mended(cluster(iris[0], clusters=3, max_iter=1), "not_converged")
    mended(cluster(iris[0], clusters=3, method="pcm", scale="none"), "centers_coincide")
    x = np.random.default_rng(0).normal(size=(300, 50)) + np.repeat(4 * np.eye(3, 50), 100, 0)
    collapsed = cluster(x, clusters=3, fuzzifier=2, scale="none")
    assert collapsed.verdict.grade in ("weak", "none")
    mended(collapsed, "collapsed")


@pytest.mark.parametrize("name", ["unbalance", "r15", "s1", "d31", "iris", "wine"])
def test_reference_sets_that_fuzzy_c_means_gets_right(labelled, name):
    x, classes = labelled(name)
    assert not warnings(cluster(x, clusters=classes.max() + 1))

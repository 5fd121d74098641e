"""What each method is known for, and its formulas written out directly."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_breast_cancer, load_wine, make_circles
from sklearn.metrics import adjusted_rand_score, confusion_matrix

import engine
from engine.clustering.neighbors import nearest


def raw(x, method, clusters=3, **options):
    return engine.cluster(x, method=method, clusters=clusters, **{"scale": "none", **options})


def errors(labels, classes):
    counts = confusion_matrix(classes, labels)
    return len(labels) - counts[linear_sum_assignment(-counts)].sum()


def codes(result):
    return {notice.code for notice in result.fit_notices}


def normalized(values):
    return values / values.sum(1, keepdims=True)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("weighted", 7),
        ("pcm", 50),
        ("pfcm", 13),
        ("kfcm", 11),
        ("hfcm", 11),
        ("ckfcm", 5),
        ("gk", 15),
    ],
)
def test_errors_on_iris(iris, method, expected):
    assert errors(raw(iris[0], method).labels, iris[1]) == expected


@pytest.mark.parametrize(("method", "expected"), [("fcm", 30), ("kfcm", 24), ("hfcm", 22)])
def test_errors_on_breast_cancer(labelled, method, expected):
    x, classes = labelled("breast_cancer")
    assert errors(raw(x, method, 2).labels, classes) == expected


@pytest.mark.parametrize("scale", ["none", "zscore", "minmax", "mad"])
def test_entropy_weights_are_the_published_ones_under_any_scaling(iris, scale):
    result = raw(iris[0], "weighted", scale=scale)
    assert result.feature_weights == pytest.approx([0.1932, 0.1126, 0.3181, 0.3761], abs=5e-5)
    assert errors(result.labels, iris[1]) == 7


def test_lower_is_better_mirrors_the_entropy(iris):
    mirrored = raw(iris[0] * [1, 1, -1, 1], "weighted").feature_weights
    assert raw(iris[0], "weighted", lower_is_better="3").feature_weights == pytest.approx(mirrored)


def test_typed_weights(iris):
    result = raw(iris[0], "weighted", feature_weights="1=0,2=0")
    petals = raw(iris[0][:, 2:], "fcm", scale="zscore")
    assert np.allclose(result.memberships, petals.memberships, atol=1e-4)
    assert 5 < result.centers[:, 0].max() < 7


def test_a_weight_that_rests_on_a_typing_error_gets_a_notice(iris):
    x = iris[0].copy()
    assert "fragile_weight" not in codes(raw(x, "weighted"))
    x[10, 1] *= 10
    assert "fragile_weight" in codes(raw(x, "weighted"))


def test_pcm_merges_two_centers_and_pfcm_does_not(iris):
    pcm, pfcm = raw(iris[0], "pcm"), raw(iris[0], "pfcm")
    notice = next(notice for notice in pcm.fit_notices if notice.code == "centers_coincide")
    assert notice.fix.changes == {"method": "pfcm"}
    assert not codes(pfcm) and pfcm.sizes.min() > 30


@pytest.mark.parametrize("method", ["pcm", "pfcm"])
def test_typicalities_follow_their_formula(iris, method):
    x, plain, result = iris[0], raw(iris[0], "fcm", tol=1e-9), raw(iris[0], method, tol=1e-9)
    pulls = plain.memberships**2
    reaches = (pulls * cdist(x, plain.centers, "sqeuclidean")).sum(0) / pulls.sum(0)
    squares = cdist(x, result.centers, "sqeuclidean")
    own_reaches = squares[0] / (1 / result.typicalities[0] - 1)
    assert np.sort(own_reaches) == pytest.approx(np.sort(reaches))
    pulls = result.typicalities**2 + (normalized(1 / squares) ** 2 if method == "pfcm" else 0)
    assert np.allclose(normalized(pulls.T) @ x, result.centers, atol=1e-6)


def test_the_gaussian_kernel_follows_its_formula(iris):
    result = raw(iris[0], "kfcm", width=3, tol=1e-9)
    kernel = np.exp(-cdist(iris[0], result.centers, "sqeuclidean") / 3)
    assert np.allclose(result.memberships, normalized(1 / (1 - kernel)), atol=1e-9)
    pulls = result.memberships**2 * kernel
    assert np.allclose(normalized(pulls.T) @ iris[0], result.centers, atol=1e-6)


def test_the_linear_kernel_is_fcm(iris):
    assert np.array_equal(
        raw(iris[0], "kfcm", kernel="linear").centers, raw(iris[0], "fcm").centers
    )


@pytest.mark.parametrize(
    ("options", "curve"),
    [
        ({"kernel": "polynomial", "degree": 3, "offset": 1}, lambda s: (0.1 * s + 1) ** 3),
        ({"kernel": "sigmoid", "offset": -2}, lambda s: np.tanh(0.1 * s - 2)),
    ],
)
def test_product_kernels_reach_a_minimum(iris, options, curve):
    x = iris[0] - np.median(iris[0], axis=0)
    result = raw(x, "kfcm", gamma=0.1, tol=1e-8, **options)

    def objective(v):
        q = curve((x * x).sum(1))[:, None] + curve((v * v).sum(1)) - 2 * curve(x @ v.T)
        return (1 / (1 / q).sum(1)).sum()

    assert result.converged and np.all(np.diff(result.history) <= 1e-12 * result.objective)
    assert result.objective == pytest.approx(objective(result.centers))
    for nudge in np.random.default_rng(0).normal(size=(20, 3, 4)):
        assert objective(result.centers + 1e-3 * nudge) > result.objective


def test_a_clamped_sigmoid_says_so(iris):
    assert "kernel_clamped" in codes(raw(iris[0], "kfcm", kernel="sigmoid", gamma=1, offset=1))


def test_hfcm_resists_noise_and_scores_it(iris):
    x, classes = iris
    counts = []
    for seed in range(10):
        box = np.random.default_rng(seed).uniform(-1, 2, (60, 4))
        noisy = np.vstack([x, x.min(0) + box * np.ptp(x, axis=0)])
        plain, robust = raw(noisy, "fcm"), raw(noisy, "hfcm")
        counts.append([errors(result.labels[:150], classes) for result in (plain, robust)])
        assert np.median(robust.outlier_scores[150:]) > np.quantile(
            robust.outlier_scores[:150], 0.9
        )
    assert np.mean(counts, axis=0)[1] <= np.mean(counts, axis=0)[0] / 2


def tight_and_diffuse(seed):
    rng = np.random.default_rng(seed)
    classes = np.repeat([0, 1, 2], [300, 35, 30])
    centers = np.array([[0, 0, 0, 0], [7, 3, 0, 1], [-2, -7, 4, 0]])
    return centers[classes] + rng.normal(size=(365, 4)) * np.c_[[0.8, 2.2, 2.5]][classes], classes


@pytest.mark.parametrize("method", ["kfcm", "hfcm", "pfcm"])
def test_small_diffuse_classes_are_not_abandoned(method):
    for x, classes in [*map(tight_and_diffuse, range(5)), load_breast_cancer(return_X_y=True)]:
        fits = [raw(x, m, classes.max() + 1, scale="zscore") for m in ("fcm", method)]
        plain, refined = (adjusted_rand_score(classes, fit.labels) for fit in fits)
        assert plain < 0.6 or refined > plain - 0.1


@pytest.mark.parametrize(
    ("name", "count"), [("d31", 31), ("r15", 15), ("s1", 15), ("aggregation", 7), ("spiral", 3)]
)
def test_canopy_counts(labelled, name, count):
    assert raw(labelled(name)[0], "ckfcm", "auto").clusters == count


def test_canopy_counts_three_wines_and_obeys_thresholds():
    assert engine.cluster(load_wine().data, method="ckfcm").clusters == 3
    line = np.repeat([0.0, 3, 20, 23], 10) + np.tile(np.linspace(0, 0.5, 10), 4)
    assert [raw(line, "ckfcm", "auto", tight=tight).clusters for tight in (1, 6)] == [4, 2]
    with pytest.raises(ValueError, match="must be larger"):
        raw(line, "ckfcm", "auto", tight=2, loose=1)


def test_corrected_rows_take_their_neighbors_memberships(iris):
    x = iris[0] + np.random.default_rng(0).normal(0, 1e-3, iris[0].shape)
    result = raw(x, "ckfcm")
    before, neighbors = result.predict(x), cdist(x, x).argsort(1)[:, 1:11]
    outvoted = (before.argmax(1)[neighbors] != before.argmax(1)[:, None]).sum(1) > 5
    assert outvoted.any() and np.array_equal(result.corrected, outvoted)
    assert np.allclose(result.memberships[outvoted], before[neighbors[outvoted]].mean(1))


@pytest.mark.parametrize(
    ("name", "least"), [("spiral", 0.99), ("jain", 0.99), ("aggregation", 0.9), ("flame", 0.9)]
)
def test_graph_follows_shapes(labelled, name, least):
    x, classes = labelled(name)
    assert adjusted_rand_score(raw(x, "graph", classes.max() + 1).labels, classes) >= least


def test_graph_places_rows_that_are_no_landmarks():
    x, rings = make_circles(30_000, noise=0.04, factor=0.4, random_state=0)
    assert adjusted_rand_score(raw(x, "graph", 2).labels, rings) > 0.99


def test_gk_separates_long_groups_even_with_a_collinear_column():
    rng, classes = np.random.default_rng(0), np.repeat([0, 1], 200)
    x = rng.normal(size=(400, 2)) * [4, 0.3] + np.outer(classes, [5, 3])
    assert adjusted_rand_score(raw(x, "fcm", 2).labels, classes) < 0.6
    assert adjusted_rand_score(raw(np.c_[x, x.sum(1)], "gk", 2).labels, classes) > 0.95


def test_dbscan_agrees_with_scikit_learn(iris):
    theirs = DBSCAN(0.45, min_samples=5).fit(iris[0])
    ours, cores = (
        raw(iris[0], "dbscan", radius=0.45, min_rows=5).labels,
        theirs.core_sample_indices_,
    )
    assert np.array_equal(ours < 0, theirs.labels_ < 0)
    assert adjusted_rand_score(ours[cores], theirs.labels_[cores]) == 1


@pytest.mark.parametrize("scale", ["none", "zscore"])
@pytest.mark.parametrize(
    ("balance", "least"), [("weights", 0.85), ("undersample", 0.8), ("smote", 0.8)]
)
def test_balancing_finds_the_small_group(balance, least, scale):
    classes = np.repeat([0, 1], [1900, 100])
    for seed in range(3):
        x = np.random.default_rng(seed).normal(size=(2000, 2)) + np.outer(classes, [5, 0])
        result = raw(x, "fcm", 2, scale=scale, balance=balance)
        assert adjusted_rand_score(result.labels, classes) >= least


@pytest.mark.parametrize(("size", "width"), [(200, 12), (3000, 2)])
def test_nearest_agrees_with_all_pairs(size, width):
    reference, points = np.random.default_rng(0).normal(size=(2, size, width))
    distances, found = nearest(reference, points, 4)
    assert np.allclose(distances, np.sort(cdist(points, reference))[:, :4])
    assert np.array_equal(found[:, 0], cdist(points, reference).argmin(1))

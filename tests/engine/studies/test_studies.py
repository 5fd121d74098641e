import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, silhouette_score

from engine import cluster
from engine.clustering.methods import METHODS
from engine.core.progress import Cancelled, Progress
from engine.options import apply_fix, configure
from engine.reading import table_from
from engine.run import cluster_table
from engine.studies.comparison import compare
from engine.studies.noise import noise_test
from engine.studies.stability import bootstrap

CORNERS = [[0, 0], [30, 0], [0, 30]]


@pytest.fixture
def flowers(iris):
    x, y = iris
    return pd.DataFrame(x, columns=list("abcd")).assign(label=np.array(list("pqr"))[y])


@pytest.mark.parametrize("rows", [600, 60_000])
def test_the_intervals_of_separate_clusters_are_those_of_a_mean(rows):
    result = cluster(make_blobs(rows, centers=CORNERS, random_state=0)[0], clusters=3)
    stability = bootstrap(result, resamples=60)
    assert stability.sampled == (rows > 5000)
    assert (stability.jaccard == 1).all() and not stability.dissolved.any()
    assert ((stability.low < result.centers) & (result.centers < stability.high)).all()
    width = np.mean(stability.high - stability.low)
    assert width == pytest.approx(2 * 1.96 / np.sqrt(rows / 3), rel=0.2)


def test_pieces_of_one_cloud_are_not_stable():
    result = cluster(np.random.default_rng(0).normal(size=(200, 3)), clusters=5)
    stability = bootstrap(result, resamples=20)
    assert stability.jaccard.mean() < 0.8
    assert str(stability.grade(stability.jaccard.argmin())) not in ("stable", "highly stable")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_be_bootstrapped(method):
    x = make_blobs(150, centers=CORNERS, random_state=0)[0]
    result = cluster(x, clusters=3, method=method)
    stability = bootstrap(result, resamples=2)
    assert stability.jaccard.min() > 0.8
    assert_allclose(stability.low, result.centers, atol=1)


def test_variants_are_measured_in_one_space_and_can_be_adopted(flowers):
    table, settings = table_from(flowers), configure(clusters=3)
    variants = [{"method": "fcm"}, {"method": "gk"}, {"scale": "none"}, {"scale": "l2"}]
    comparison = compare(table, settings, variants)
    results = [cluster_table(table, apply_fix(settings, entry.fix)) for entry in comparison.entries]
    common = results[0].prepared.x
    for entry, result, line in zip(comparison.entries, results, comparison.agreement, strict=True):
        assert (entry.accuracy, entry.ari) == (result.accuracy, result.ari)
        assert entry.indices["silhouette"] == pytest.approx(silhouette_score(common, result.labels))
        separation = calinski_harabasz_score(common, result.labels)
        assert entry.indices["calinski_harabasz"] == pytest.approx(separation)
        assert_allclose(line, [adjusted_rand_score(result.labels, r.labels) for r in results])
        assert adjusted_rand_score(entry.labels, result.labels) == 1
        assert np.mean(entry.labels == results[0].labels) > 0.7  # the same colors in every plot
    assert_allclose(comparison.points, results[0].projection.points[:, :2])


def test_adopting_one_variant_undoes_another(flowers):
    settings, variants = configure(), [{"scale": "mad"}, {"method": "ckfcm"}]
    first, second = (e.fix for e in compare(table_from(flowers), settings, variants).entries)
    assert apply_fix(apply_fix(settings, first), second) == configure(method="ckfcm")


def test_a_variant_that_fails_is_an_entry_with_its_message(flowers):
    comparison = compare(table_from(flowers), configure(clusters=3), [{"components": 9}, {}])
    failed, current = comparison.entries
    assert "only 4" in str(failed.failure) and failed.labels is None
    assert current.clusters == 3 and np.isnan(comparison.agreement[0]).all()


def test_variants_may_use_different_rows(flowers):
    flowers.loc[::10, "a"] = np.nan
    variants = [{"missing": "median"}, {"missing": "drop"}]
    entries = compare(table_from(flowers), configure(clusters=3), variants).entries
    assert (entries[1].labels[::10] == -1).all() and (entries[0].labels >= 0).all()


def test_an_automatic_count_and_its_outliers_are_adopted_too():
    x = make_blobs(150, centers=CORNERS, random_state=0)[0]
    x[7] = 1e4
    table = table_from(x)
    (entry,) = compare(table, configure(), [{"method": "kmeans"}]).entries
    settings = apply_fix(configure(), entry.fix)
    assert (settings.method, settings.clusters, settings.set_aside) == ("kmeans", 3, (8,))
    assert adjusted_rand_score(cluster_table(table, settings).labels, entry.labels) == 1


def test_a_large_table_is_compared_on_a_sample():
    table = table_from(make_blobs(30_000, centers=CORNERS, random_state=0)[0])
    comparison = compare(table, configure(clusters=3), [{}, {"scale": "mad"}])
    assert comparison.sampled and comparison.rows == 20_000
    assert comparison.points.shape == (20_000, 2) and (comparison.agreement == 1).all()


def test_row_weights_resist_noise_better_than_plain_fcm(flowers):
    test = noise_test(cluster(flowers, clusters=3, scale="none"), ["fcm", "hfcm"])
    assert test.labeled and test.errors[0, 0] == pytest.approx(16 / 150)
    assert test.errors[1, -1] < 0.12 < 0.15 < test.errors[0, -1]


def test_without_labels_the_noise_test_counts_changes(iris):
    test = noise_test(cluster(iris[0], clusters=3, components=2), ["kmeans"])
    assert not test.labeled and test.errors[0, 0] == 0 < test.errors[0, -1]


@pytest.mark.parametrize(
    "study",
    [
        bootstrap,
        lambda result, progress: noise_test(result, ["fcm"], progress),
        lambda result, progress: compare(result.table, result.settings, [{}] * 3, progress),
    ],
)
def test_studies_report_rising_progress_and_can_be_cancelled(iris, study):
    shares = []

    def report(share, stage):
        shares.append(share)
        if share > 0.4:
            progress.cancel()

    progress = Progress(report)
    with pytest.raises(Cancelled):
        study(cluster(iris[0], clusters=3), progress)
    assert np.diff(shares).min() > -1e-9 and shares[-1] < 0.8

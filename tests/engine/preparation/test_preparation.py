import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn import preprocessing
from sklearn.decomposition import PCA

import engine
from engine.core import memory, statistics
from engine.core.examples import EXAMPLES
from engine.core.messages import InputError
from engine.options import apply_fix, configure
from engine.preparation.pipeline import prepare_new
from engine.reading import read_again, table_from
from engine.selection.candidate import Baseline
from engine.table.table import Source

nan = np.nan


def prepared(data, **options):
    table = (
        read_again(Source(pasted=data), configure()) if isinstance(data, str) else table_from(data)
    )
    return Baseline.of(table, configure(**{"scale": "none", **options})).prepared


def codes(prepared):
    return [notice.code for notice in prepared.notices]


@pytest.mark.parametrize(
    ("scale", "oracle"),
    [
        ("zscore", preprocessing.scale),
        ("minmax", preprocessing.minmax_scale),
        ("l2", preprocessing.normalize),
        ("mad", lambda x: (x - np.median(x, 0)) / (1.4826 * stats.median_abs_deviation(x))),
    ],
)
def test_scalings(iris, scale, oracle):
    assert np.allclose(prepared(iris[0], scale=scale).x, oracle(iris[0]))


def test_a_mad_of_zero_falls_back_on_the_mean_deviation():
    assert prepared([0.0, 0, 0, 0, 5], scale="mad").x[-1, 0] == pytest.approx(5 / 1.2533)


@pytest.mark.parametrize(
    ("options", "filled", "new"),
    [
        ({"missing": "median"}, 3, 3),
        ({}, 2, 1),
        ({"missing": "mean"}, 4, 4),
        ({"missing": "linear"}, 1.5, 3),
        ({"missing": "constant", "fill_value": -1}, -1, -1),
        ({"missing": "drop", "column_missing": "1=mean"}, 4, 4),
    ],
)
def test_gap_rules(options, filled, new):
    result = prepared([[1, 1], [nan, 2], [2, 3], [4, 4], [9, 5]], **options)
    assert result.x[1, 0] == result.original(0)[1] == filled
    assert codes(result) == ["values_filled"]
    assert prepare_new(table_from([[nan, 0], [7, 7]]), result.pipeline).x[0, 0] == new


def test_rows_that_are_left_out_keep_their_place():
    x = [[1, 1], [nan, 2], [nan, nan], [2, 3], [4, 4], [9, 5], [9, 6]]
    result = engine.cluster(x, clusters=2, missing="drop", leave_out="1")
    assert (result.labels < 0).tolist() == [True] * 3 + [False] * 4
    assert codes(result.prepared) == ["row_left_out"] * 3


def test_sparse_and_constant_columns_are_left_out_and_can_be_taken_back():
    x = np.c_[np.arange(10.0), [1, 2, 3, 4, 5, 6] + [nan] * 4, [0.3, 0.1 + 0.2] * 5]
    result = prepared(x)
    assert result.pipeline.names == ("1",) and codes(result) == ["column_left_out"] * 2
    settings = apply_fix(configure(), result.notices[0].fix)
    assert Baseline.of(table_from(x), settings).prepared.pipeline.names == ("1", "2")


@pytest.mark.parametrize(
    ("rule", "expected"), [("half", [0.05, 0.2, 9]), ("zero", [0, 0, 9]), ("gap", [2, 2, 2])]
)
def test_censored_values(rule, expected):
    cells = ["<0.1", "ND", ">9", 0.4, 1, 1.5, 2, 2, 2, 3, 4, 5]
    text = "Fe\tCl\n" + "".join(f"{cell}\t{row * 1.5}\n" for row, cell in enumerate(cells))
    result = prepared(text, censored=rule, missing="median")
    assert result.x[:3, 0].tolist() == expected
    assert "values_censored" in codes(result)


def test_logarithm_with_zeros_and_negatives():
    result = prepared([[0, -1], [2, 1], [8, 3]], transform="log")
    assert np.allclose(result.x, np.c_[np.log([1, 2, 8]), [-1, 1, 3]])
    assert codes(result) == ["not_transformed", "zeros_replaced"]


def test_centered_log_ratio(iris):
    expected = np.log(iris[0] / stats.gmean(iris[0], axis=1)[:, None])
    assert np.allclose(prepared(iris[0], transform="clr").x, expected)


def test_mahalanobis_distance_also_with_collinear_columns(iris):
    x = iris[0]
    expected = pdist(x, "mahalanobis", VI=np.linalg.inv(np.cov(x.T, ddof=0)))
    assert np.allclose(pdist(prepared(x, distance="mahalanobis").x), expected)
    doubled = prepared(np.c_[x, 2 * x[:, 0]], distance="mahalanobis").x
    assert np.corrcoef(pdist(doubled), expected)[0, 1] > 0.98


def test_principal_components(iris):
    assert np.allclose(abs(prepared(iris[0], components=2).x), abs(PCA(2).fit_transform(iris[0])))
    with pytest.raises(InputError, match="only 4 principal components"):
        prepared(iris[0], components=5)


@pytest.mark.parametrize("options", [{"scale": "l2"}, {"transform": "clr"}, {"components": 2}])
def test_centers_without_an_inverse_are_weighted_means(iris, options):
    result = engine.cluster(iris[0], clusters=3, **options)
    pulls = result.memberships**result.fuzzifier
    assert np.allclose(result.centers, pulls.T @ iris[0] / pulls.sum(0)[:, None])


def test_a_row_weight_counts_like_repeated_rows(iris):
    counts = np.random.default_rng(0).integers(1, 4, 150)
    frame = pd.DataFrame(iris[0], columns=list("abcd")).assign(w=counts)
    weighted = engine.cluster(frame, method="fcm", clusters=3, scale="none", weight="w")
    repeated = engine.cluster(
        np.repeat(iris[0], counts, axis=0), method="fcm", clusters=3, scale="none"
    )
    assert np.allclose(np.sort(weighted.centers, 0), np.sort(repeated.centers, 0), atol=1e-3)
    assert weighted.objective == pytest.approx(repeated.objective)


def test_rows_set_aside_are_placed_but_shape_nothing(iris):
    result = engine.cluster(np.vstack([iris[0], [500, 3, 3, 1]]), clusters=3, set_aside="151")
    without = engine.cluster(iris[0], clusters=3)
    assert np.allclose(sorted(result.centers.tolist()), sorted(without.centers.tolist()))
    assert result.labels[-1] >= 0


@given(
    st.integers(0, 999),
    st.sampled_from(["zscore", "minmax", "mad", "none"]),
    st.sampled_from(["none", "log"]),
    st.sampled_from(["euclidean", "mahalanobis"]),
)
def test_a_recipe_repeats_and_inverts_itself(seed, scale, transform, distance):
    x = np.random.default_rng(seed).lognormal(size=(12, 3))
    result = prepared(x, scale=scale, transform=transform, distance=distance, lower_is_better="2")
    assert np.allclose(prepare_new(table_from(x), result.pipeline).x, result.x)
    assert np.allclose(result.pipeline.forward(x), result.x)
    assert np.allclose(result.pipeline.backward(result.x), x)


def test_work_beyond_the_memory_is_refused_and_a_sample_offered(monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "available_memory", lambda: 500_000)
    x = np.random.default_rng(0).normal(size=(20_000, 2))
    with pytest.raises(InputError, match="of memory") as refusal:
        engine.cluster(x, clusters=2)
    changes = refusal.value.fixes[0].changes
    assert (engine.cluster(x, clusters=2, **changes).labels >= 0).sum() == changes["sample"]


def test_a_sheet_beyond_the_memory_is_refused_before_it_is_loaded(monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "available_memory", lambda: 10_000)
    with pytest.raises(InputError, match="save the sheet as CSV"):
        engine.read(EXAMPLES[0].path)


@pytest.mark.parametrize("options", [{"components": 2}, {"distance": "mahalanobis"}])
def test_a_cancel_does_not_wait_for_a_decomposition(iris, monkeypatch, options):
    progress, over = engine.Progress(), threading.Event()

    def endless(*_):
        progress.cancel()
        over.wait()

    monkeypatch.setattr(statistics, "principal_axes", endless)
    with pytest.raises(engine.Cancelled):
        Baseline.of(table_from(iris[0]), configure(**options), progress)
    over.set()


def test_a_cancelled_decomposition_stops_before_its_long_call(monkeypatch):
    progress = engine.Progress()
    progress.cancel()
    monkeypatch.delattr(np.linalg, "eigh")
    with pytest.raises(engine.Cancelled):
        statistics.principal_axes(np.ones((9000, 3)), progress)


def test_components_of_many_rows_match_scikit_learn():
    x = np.random.default_rng(0).normal(size=(4500, 4)) @ np.triu(np.ones((4, 4)))
    assert np.allclose(abs(prepared(x, components=2).x), abs(PCA(2).fit_transform(x)))


@pytest.mark.parametrize("shape", [(300, 120), (120, 300)])
def test_a_few_components_of_a_wide_table_need_no_whole_decomposition(monkeypatch, shape):
    x = np.random.default_rng(0).normal(size=shape)
    expected = prepared(x, components=5).x
    monkeypatch.setattr(statistics, "LANCZOS_FROM", 100)
    monkeypatch.delattr(statistics, "principal_axes")
    assert np.allclose(prepared(x, components=5).x, expected, atol=1e-6)
    progress = engine.Progress()
    progress.cancel()
    with pytest.raises(engine.Cancelled):
        statistics.first_principal_axes(x, progress, 5)
    with pytest.raises(InputError, match="only 3 principal components"):
        prepared(x[:, :3] @ x[:3], components=5)


def test_too_many_features_to_whiten_are_refused_with_a_fix():
    x = np.random.default_rng(0).normal(size=(20, 5001))
    with pytest.raises(InputError, match="Mahalanobis distance takes at most 5000") as refusal:
        prepared(x, distance="mahalanobis")
    changes = refusal.value.fixes[0].changes
    assert prepared(x, distance="mahalanobis", **changes).x.shape == (20, 10)

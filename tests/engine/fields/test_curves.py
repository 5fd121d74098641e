import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score

import engine
from benchmarks.generated import curves
from engine.clustering.methods import METHODS
from engine.clustering.methods.fcm import mfuzz_fuzzifier
from engine.core.examples import EXAMPLES
from engine.fields.curves.series import named_series, series_of
from engine.fields.curves.shapes import cores_of, curves_of
from engine.options import DEFAULTS, apply_fix
from engine.presentation.paragraph import methods_paragraph, sources

FCM = {"method": "fcm", "clusters": 6, "scale": "row"}


def codes(result):
    return {notice.code: notice for notice in result.notices}


@pytest.mark.parametrize(
    ("titles", "title", "positions"),
    [
        ("0h,2h,6h,24h", "Time (h)", [0, 2, 6, 24]),
        ("0 min,30 min,1 h,2 h,4 h", "Time (h)", [0, 0.5, 1, 2, 4]),
        ("T0,T1,T2,T3", "Time", [0, 1, 2, 3]),
        ("Day 7,Day 1,Day 3,Day 14", "Time (day)", [1, 3, 7, 14]),
        ("第1天,第3天,第5天,第7天", "Time (天)", [1, 3, 5, 7]),
        ("0h_1,0h_2,1h_rep1,1h (2),2h.1,2h-2,5h_a", "Time (h)", [0, 1, 2, 5]),
        ("00:00,06:30,12:00,18:00", "Time (h)", [0, 6.5, 12, 18]),
        ("0-10 cm,10-20 cm,20-40 cm,40-60 cm", "Depth (cm)", [5, 15, 30, 50]),
        ("400nm,410nm,420nm,430nm", "Wavelength (nm)", [400, 410, 420, 430]),
        (
            "1000.5 nm,1002.5 nm,1004.5 nm,1006.5 nm",
            "Wavelength (nm)",
            [1000.5, 1002.5, 1004.5, 1006.5],
        ),
        (
            "4000 (cm-1),3990 (cm-1),3980 (cm-1),3970 (cm-1)",
            "Wavenumber (cm-1)",
            [3970, 3980, 3990, 4000],
        ),
        ("1100,1102,1104,1106", "", [1100, 1102, 1104, 1106]),
        ("X400,X410,X420,X430,X440", "x", [400, 410, 420, 430, 440]),
        ("2001年,2002年,2003年,2005年", "Year", [2001, 2002, 2003, 2005]),
        ("cdc28_0,cdc28_10,cdc28_20,cdc28_30,cdc28_40", "Time", [0, 10, 20, 30, 40]),
        ("H2O2_0min,H2O2_10min,H2O2_30min,H2O2_100min", "Time (min)", [0, 10, 30, 100]),
        ("Zygote,2-cell,4-cell,8-cell,16-cell,Morula", "Stage", [0, 1, 2, 3, 4, 5]),
        ("Egg_1,Egg_2,Larva_1,Larva_2,Pupa_1,Pupa_2,Adult_1,Adult_2", "Stage", [0, 1, 2, 3]),
        ("Stage I,Stage II,Stage III,Stage IV", "Stage", [0, 1, 2, 3]),
        ("苗期,拔节期,抽穗期,成熟期", "Stage", [0, 1, 2, 3]),
        ("Oct,Nov,Dec,Jan", "Date", [0, 1, 2, 3]),
        ("NDVI_2024-05-01,NDVI_2024-05-11,NDVI_2024-06-01,NDVI_20240603", "Date", [0, 10, 31, 33]),
    ],
)
def test_names_give_the_true_axis(titles, title, positions):
    series = named_series(tuple(titles.split(",")))
    assert series.recognized and str(series.title) == title and (series.places >= 0).all()
    np.testing.assert_allclose(
        series.positions - bool(series.labels) * series.positions[0], positions
    )


@pytest.mark.parametrize(
    "titles",
    ["1,2,3,4,5", "v3026,v3027,v3028,v3029,v3030",
     "0,1,2,3,4", "V1,V2,V3,V4,V5", "Q1,Q2,Q5,Q7,Q8", "S1,S2,S3,S4", "M1,M2,M3,M4",
     "D1,D2,D3,D4", "C14,C16,C18,C20", "PM1,PM2.5,PM10,PM100", "Ca,Mg,NO3,SO4", "0h,2h,Mass,Age",
     "Adult height,Adult weight,Adult literacy,Egg mass", "Q1_1,Q1_2,Q1_3,Q1_4,Q1_5"],
)  # fmt: skip
def test_other_names_are_no_axis(titles):
    series = named_series(tuple(titles.split(",")))
    assert not (series and series.recognized)


def test_replicates_need_no_axis():
    series = series_of(("Clay", "Clay (2)", "Carbon_1", "Carbon_2", "pH"))
    assert series.places.tolist() == [0, 0, 1, 1, 2] and series.labels == ("Clay", "Carbon", "pH")


@pytest.mark.parametrize("columns", [8, 24])
def test_six_shapes_are_found_whatever_their_levels(columns):
    table, truth = curves(5000, columns)
    result = engine.cluster(table, scale="row")
    assert result.clusters == 6 and adjusted_rand_score(truth, result.labels) > 0.9
    assert not [notice.text for notice in result.notices if notice.level == "warning"]


def test_rows_are_their_own_z_scores_and_flat_ones_are_left_out():
    table, _ = curves(200)
    table.iloc[3] = 7.1
    table = table.sub(table["0h"], axis=0)  # all start at 0, which is part of the shape
    result = engine.cluster(table, **FCM)
    np.testing.assert_allclose(result.prepared.x, zscore(table.drop(index=3), axis=1), atol=1e-12)
    assert result.labels[3] == -1 and "flat" in codes(result)["row_left_out"].text
    np.testing.assert_allclose(result.predict(3 * table + 100), result.memberships)


def test_gaps_are_closed_along_the_true_axis():
    table, _ = curves(200, 6)
    table.columns = ["0h", "1h", "2h", "8h", "24h", "4h"]
    table.iloc[0, 2] = table.iloc[1, 0] = table.iloc[2, :4] = np.nan
    result = engine.cluster(table, **FCM)
    whole = table.drop(index=2).set_axis([0, 1, 2, 8, 24, 4], axis=1)
    whole = whole.T.sort_index().interpolate("index", limit_direction="both").T[whole.columns]
    np.testing.assert_allclose(result.prepared.x, zscore(whole, axis=1))
    np.testing.assert_allclose(result.predict(table), result.memberships)
    assert engine.cluster(table, missing="drop", **FCM).labels[:3].tolist() == [-1] * 3


def test_replicates_are_averaged_on_request_and_in_a_project(tmp_path):
    table = curves(300, 18, 0.1)[0].set_axis([f"{k // 2}h_{k % 2 + 1}" for k in range(18)], axis=1)
    table = table.drop(columns="4h_2")
    table.iloc[0, 2] = np.nan
    assert codes(engine.cluster(table, **FCM))["replicates"].fix.changes == {
        "average_replicates": True
    }
    result = engine.cluster(table, average_replicates=True, core=0.8, **FCM)
    means = table.T.groupby(lambda name: int(name.split("h")[0])).mean().T
    np.testing.assert_allclose(result.prepared.x, zscore(means, axis=1), atol=1e-12)
    engine.save(result, tmp_path / "genes.fuzzydesk")
    saved = engine.load(tmp_path / "genes.fuzzydesk")
    np.testing.assert_allclose(saved.predict(table), result.memberships)
    engine.export(saved, tmp_path / "out.xlsx", prepared_values=True)
    core, top = pd.read_excel(tmp_path / "out.xlsx", "Curves"), result.memberships.max(1)
    np.testing.assert_allclose(np.sort(core.Membership), np.sort(top[top >= 0.8]))
    assert core.Cluster.is_monotonic_increasing


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_averaged_shapes(method, tmp_path):
    table, _ = curves(90, 10, 0.1)
    table.columns = [f"{k // 2}h_{k % 2 + 1}" for k in range(10)]
    result = engine.cluster(table, method=method, clusters=3, scale="row", average_replicates=True)
    assert result.prepared.x.shape == (90, 5) and result.centers.shape[1] == 10
    assert all(notice.text for notice in result.precompute().notices)
    assert result.predict(table).shape == result.memberships.shape


def test_the_offer_leaves_out_what_is_no_part_of_the_curve(iris):
    table = curves(200)[0].assign(Length=np.linspace(1e3, 2e3, 200))
    offer = codes(engine.cluster(table, method="fcm", clusters=2))["curves"]
    assert offer.fix.changes == {"scale": "row", "roles": {"Length": "ignored"}}
    assert "not_of_the_curve" in codes(engine.cluster(table, **FCM))
    assert not engine.cluster(iris[0], clusters=3).offers


def test_what_has_no_shape_or_no_replicates_says_so():
    table, _ = curves(50)
    with pytest.raises(engine.InputError, match="at least 3"):
        engine.cluster(table.iloc[:, :2], scale="row")
    with pytest.raises(engine.InputError, match="replicates"):
        engine.cluster(table, average_replicates=True)


def test_curves_get_mfuzzs_fuzzifier():
    """Mfuzz's own tutorial gets 1.15 for its 3,000 yeast genes at 17 times."""
    assert mfuzz_fuzzifier(3000, 17) == 1.15
    for options in ({"scale": "row"}, FCM):
        result = engine.cluster(curves(300)[0], **options)
        assert (result.settings.method, result.fuzzifier) == ("fcm", mfuzz_fuzzifier(300, 12))
        assert "as in Mfuzz" in methods_paragraph(result)
        assert any(source.startswith("Schwämmle") for source in sources(result))
    assert "Mfuzz" not in methods_paragraph(engine.cluster(curves(300)[0], fuzzifier=2, **FCM))


def test_a_table_of_genes_is_offered_as_curves_whatever_its_columns_are_called():
    table = curves(60, 5)[0].set_axis(["Naive", "Primed", "Mesoderm", "Cardiac", "Beating"], axis=1)
    names = [f"Abc{k}" for k in range(60)]
    for heading, offered in (("Gene symbol", True), ("General name", False)):
        result = engine.cluster(table.assign(**{heading: names}), method="fcm", clusters=2)
        assert ("curves" in codes(result)) == offered


def test_no_figure_averages_what_the_run_did_not():
    table = curves(90, 8)[0].set_axis([f"{k % 4}h_{k // 4 + 1}" for k in range(8)], axis=1)
    drawn = curves_of(engine.cluster(table, **FCM), standardized=False)
    assert drawn.series.labels == tuple(sorted(table))
    np.testing.assert_allclose(drawn.values, table[sorted(table)])
    drawn = curves_of(engine.cluster(table, average_replicates=True, **FCM), standardized=False)
    assert drawn.series.positions.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("columns", [6, 17])
def test_rows_that_hardly_vary_are_left_out_and_can_be_taken_back(columns):
    rng = np.random.default_rng(0)
    signal = zscore(curves(600, columns, 0.05)[0], axis=1) * rng.uniform(0.7, 2, (600, 1))
    x = np.r_[signal, np.zeros((900, columns))] + rng.normal(8, 0.2, (1500, columns))
    result = engine.cluster(x, **FCM)
    assert (result.labels[:600] >= 0).all() and (result.labels[600:] < 0).mean() > 0.9
    limit = result.settled_by_fields["min_sd"]
    assert np.array_equal(result.labels < 0, x.std(1) < limit)
    assert f"below {limit:g}" in methods_paragraph(result)
    np.testing.assert_allclose(result.predict(x), result.memberships)
    assert np.array_equal(engine.cluster(x[::-1], **FCM).labels[::-1] < 0, result.labels < 0)
    again = apply_fix(result.settings, codes(result)["row_left_out"].fix)
    assert (engine.cluster(x, **again).labels >= 0).all()
    with pytest.raises(engine.InputError, match="vary that much"):
        engine.cluster(x, min_sd=50, **FCM)


@pytest.mark.parametrize("rows", [80, 400, 3000])
def test_small_curves_with_shapes_stay_and_so_does_a_table_of_noise(rows):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        shaped = curves(rows, 8, 0.6)[0] * rng.lognormal(0, 3, (rows, 1))
        for x in (shaped, rng.normal(size=(rows, 8))):
            assert not engine.cluster(x, **FCM, restarts=1, max_iter=2).prepared.left_out


def by_shape(path):
    """As in the window: open the file, take up the offer, and run."""
    offer = codes(engine.cluster(path, method="kmeans", clusters=2))["curves"]
    return engine.cluster(path, **apply_fix(DEFAULTS, offer.fix))


def assert_cores_follow(result):
    drawn, core = curves_of(result, standardized=True), cores_of(result).rows
    labels = result.assignment.labels
    follows = [np.corrcoef(drawn.values[k], drawn.centers[labels[k]])[0, 1] for k in core]
    assert min(follows) >= 0.5 - 1e-9 and len(core) > len(labels) / 2
    assert result.sizes.max() < 0.35 * len(labels)


def test_the_example_gives_its_six_courses_without_the_genes_that_do_not_respond():
    result = by_shape(EXAMPLES[6].path)
    assert result.prepared.x.shape[1] == 9 and 6 <= result.clusters <= 8
    assert {"High at 1–2 h", "High at 6–9 h"} <= {*result.description.suggested_names}
    assert 560 < len(result.prepared.rows) < 650
    assert_cores_follow(result)


def test_the_yeast_genes_give_several_shapes_at_17_times(shared_data):
    result = by_shape(shared_data / "jobs/yeast_cell_cycle.txt")
    series = curves_of(result, standardized=True).series
    assert (str(series.title), series.positions.tolist()) == ("Time", [*range(0, 170, 10)])
    assert result.clusters >= 4
    assert_cores_follow(result)

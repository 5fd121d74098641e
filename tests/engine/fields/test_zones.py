import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score, r2_score
from sklearn.neighbors import KNeighborsRegressor

import engine
from benchmarks.generated import LAYOUTS, field
from engine.clustering.methods import METHODS
from engine.core.examples import EXAMPLES
from engine.core.progress import UNWATCHED
from engine.fields.zones.patches import merge_small_patches, outlines, patches_of
from engine.fields.zones.raster import Raster

MAPS = arrays(
    np.int16,
    st.tuples(st.integers(1, 9), st.integers(1, 9)),
    elements=st.integers(-1, 2),
    fill=st.nothing(),
)


@pytest.fixture(scope="module")
def small():
    table, zones = field(1800, grid=True)
    return table, zones, engine.cluster(table, zones=True)


def codes(result):
    return {notice.code: notice for notice in result.notices}


def exported(result, folder):
    notices = engine.export(result, folder / "out.geojson")
    return json.loads((folder / "out.geojson").read_bytes()), [notice.code for notice in notices]


@pytest.mark.parametrize("grid", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_four_noisy_zones_are_found_in_few_patches(layout, grid):
    table, truth = field(5000, layout, grid)
    result, plain = (
        engine.cluster(table, zones=True),
        engine.cluster(table, method="fcm", clusters=4),
    )
    assert result.clusters == 4 and result.zones.patches <= 12
    assert adjusted_rand_score(truth, result.labels) > 0.2 + adjusted_rand_score(
        truth, plain.labels
    )
    assert result.zones.areas.sum() == pytest.approx(50, rel=1e-9 if grid else 0.015)
    np.testing.assert_allclose(result.zones.areas / 50, result.sizes / len(table), atol=0.02)
    np.testing.assert_array_equal(result.memberships.argmax(1), result.labels)
    np.testing.assert_allclose(result.memberships.sum(1), 1)
    assert result.verdict.grade in ("clear", "fair") and "no_structure" not in codes(result)


def test_smoothing_is_the_mean_over_the_nearest_neighbors():
    table, _ = field(600)
    result = engine.cluster(table, zones=True, clusters=4, smooth=7, min_patch=0)
    places, x = table[["Easting", "Northing"]], result.prepared.x

    def mean(values):
        return KNeighborsRegressor(8).fit(places, values).predict(places)

    plain = result.model.assign(x / 3 + 2 * mean(x) / 3).memberships
    np.testing.assert_allclose(result.memberships, mean(plain))


def test_without_smoothing_and_merging_it_is_plain_fcm(small):
    options = {"method": "fcm", "clusters": 4}
    result = engine.cluster(small[0], zones=True, smooth=0, min_patch=0, **options)
    plain = engine.cluster(small[0], **options)
    order = [np.argsort(each.centers[:, 0]) for each in (result, plain)]
    np.testing.assert_allclose(result.memberships[:, order[0]], plain.memberships[:, order[1]])
    grid = plain.labels.reshape(60, 30)
    assert result.zones.patches == sum(ndimage.label(grid == zone)[1] for zone in range(4))
    assert codes(result)["many_patches"].fix.changes == {"smooth": "auto", "min_patch": "auto"}
    u = plain.memberships
    assert result.zones.division.fpi == pytest.approx(1 - (4 * (u**2).sum(1).mean() - 1) / 3)
    assert result.zones.division.nce == pytest.approx(-(u * np.log(u)).sum() / 1800 / np.log(4))


def test_the_variance_reduction_covers_a_yield_that_took_no_part(small):
    table = small[0].copy()
    table.loc[:50, "Yield"] = np.nan
    result = engine.cluster(table, zones=True, features=["ECa", "Clay"])
    for name, share in result.zones.by_column.items():
        means, known = table[name].groupby(result.labels).transform("mean"), table[name].notna()
        assert share == pytest.approx(r2_score(table[name][known], means[known]))
    shares = result.zones.by_column
    assert result.zones.variance_reduction == pytest.approx((shares["ECa"] + shares["Clay"]) / 2)
    assert "“Yield”, which took no part" in result.verdict.text
    assert [each.count for each in result.zones.divisions] == list(range(2, 9))


def test_each_figure_has_one_source():
    table = field(5000, noise=2)[0]
    table.loc[::400, "Yield"] = 300
    result = engine.cluster(table, zones=True)
    share = f"{result.zones.variance_reduction:.0%} of the variance"
    assert share in result.why and share in result.verdict.text
    for index in ("fpi", "nce"):
        assert getattr(result.zones.division, index) == pytest.approx(result.indices[index])


def test_a_cluster_of_scattered_points_does_not_cost_a_zone(small):
    rng, x = np.random.default_rng(0), (small[0].Easting - 500_000) / 1000
    poor = rng.random(len(x)) < 0.12
    table = small[0].iloc[:, :2].assign(Yield=np.where(poor, rng.uniform(0, 5, len(x)), 6 + 2 * x))
    result = engine.cluster(table, zones=True, clusters=3, smooth=0)
    assert result.zones.scattered and result.sizes.min() > 300


@pytest.mark.parametrize("yield_name", ["Yield", "产量", "Tg"])
def test_zones_rise_with_the_yield_or_else_with_the_most_telling_feature(small, yield_name):
    table = small[0].rename(columns={"Yield": yield_name})
    result = engine.cluster(table, zones=True)
    shares = result.zones.by_column
    name = max(shares, key=shares.get) if yield_name == "Tg" else yield_name
    assert table[name].groupby(result.labels).mean().is_monotonic_increasing
    assert f"from low to high {name}." in result.verdict.text
    tested = engine.cluster(table, zones=True, features=["ECa", "Clay"])
    assert table[yield_name].groupby(tested.labels).mean().is_monotonic_increasing
    assert tested.zones.ordered_by == (yield_name,)
    assert result.names == ["Zone 1", "Zone 2", "Zone 3", "Zone 4"]


def test_noise_is_no_pattern(small):
    table = small[0].copy()
    table[["Easting", "Northing"]] = (
        table[["Easting", "Northing"]].sample(frac=1, random_state=0).values
    )
    result = engine.cluster(table, zones=True)
    assert (result.verdict.grade, result.clusters) == ("none", 2)
    assert "no_spatial_pattern" in codes(result)


@pytest.mark.parametrize("shape", ["corner", "ring", "turned", "tracks", "two fields"])
def test_the_area_follows_the_outline(shape):
    table, _ = field(8000, grid=shape == "turned")
    x, y, area = table.Easting - 500_000, table.Northing - 4_000_000, 50
    if shape == "corner":
        table, area = table[(x < 500) | (y < 250)], 37.5
    elif shape == "ring":
        table, area = table[np.hypot(x - 500, y - 250) > 150], 50 - np.pi * 2.25
    elif shape == "turned":
        table = table.assign(Easting=0.8 * x - 0.6 * y, Northing=0.6 * x + 0.8 * y)
    elif shape == "tracks":
        table = table.assign(Northing=y // 12.5 * 12.5)
    else:
        table = table.assign(Easting=x + 1500 * (x > 500))
    result = engine.cluster(table, zones=True, clusters=2)
    assert result.zones.areas.sum() == pytest.approx(area, rel=0.03)


def test_degrees_feet_and_stray_points_give_the_same_field(small):
    table, _, result = small
    x, y, values = table.Easting - 500_000, table.Northing - 4_000_000, table.iloc[:, 2:]
    # At 45°, a degree of WGS 84 is 78,847 m eastward and 111,132 m northward.
    degrees = values.assign(lon=10 + x / 78_847, lat=45 + (y - 250) / 111_132)
    feet = values.assign(**{"Easting (ft)": x / 0.3048, "Northing (ft)": y / 0.3048})
    degrees.loc[len(table)] = [10, 10, 10, 0, 0]
    for other in (engine.cluster(each, zones=True) for each in (feet, degrees)):
        np.testing.assert_allclose(other.zones.areas, result.zones.areas, rtol=0.02)
        assert other.zones.areas.sum() == pytest.approx(50, rel=1e-4)
    assert "rows_unplaced" in codes(other)


def test_the_axes_can_be_named_and_are_no_features(small):
    table, _, result = small
    for names, options in ((["x", "y"], {}), (["a", "b"], {"x": "a", "y": "b"})):
        renamed = table.set_axis([*names, *table.columns[2:]], axis=1)
        other = engine.cluster(renamed, zones=True, **options)
        np.testing.assert_array_equal(other.labels, result.labels)
        np.testing.assert_array_equal(other.place(renamed).labels, result.labels)


def test_what_cannot_be_zoned_says_why(small):
    table = small[0]
    for bad, options, words in (
        (table.iloc[:, 2:], {}, "need coordinates"),
        (table.iloc[:, :2], {}, "besides the coordinates"),
        (table.assign(Northing=2 * table.Easting), {}, "one line"),
        (table[::150], {}, "at least 20"),
        (table, {"min_patch": 30}, "50 ha"),
        (table, {"crs": "UTM"}, "EPSG"),
        (table, {"crs": 99999}, "EPSG"),
        (table, {"crs": 5703}, "EPSG"),  # heights
        (table, {"x": "Clay", "y": "Clay"}, "two different"),
    ):
        with pytest.raises(engine.InputError, match=words):
            engine.cluster(bad, zones=True, **options)


@given(MAPS, st.integers(1, 8))
def test_merging_leaves_no_small_patch_with_a_neighbor(zones, least):
    owners = np.where(zones < 0, -1, np.arange(zones.size).reshape(zones.shape))
    raster = Raster((0, 0), (1, 1), owners, owners.ravel(), np.ones(len(zones)))
    after = merge_small_patches(zones, raster, np.eye(3)[zones.ravel()], least, UNWATCHED)
    islands = ndimage.label(zones >= 0)[0]
    assert ((after < 0) == (zones < 0)).all()
    for zone in range(3):
        for one_map in (zones, after):
            patches, count = ndimage.label(one_map == zone)
            for cells in (patches == number for number in range(1, count + 1)):
                if one_map is after:
                    assert cells.sum() >= min(least, (islands == islands[cells][0]).sum())
                elif cells.sum() >= least:
                    assert (after[cells] == zone).all()


def test_a_small_patch_joins_the_neighbor_that_suits_it():
    zones = np.array([[0, 0, 0, 0, 1, 2, 2]], np.int16)
    raster = Raster((0, 0), (1, 1), np.arange(7)[None], np.arange(7), np.ones(1))
    memberships = np.eye(3)[zones[0]]
    memberships[4] = 0.1, 0.6, 0.3
    assert merge_small_patches(zones, raster, memberships, 2, UNWATCHED).tolist() == [
        [0, 0, 0, 0, 2, 2, 2]
    ]


@given(MAPS)
def test_outlines_are_valid_and_cover_exactly_their_cells(zones):
    shapely = pytest.importorskip("shapely")
    patches = patches_of(zones)[0]
    for patch, (shell, *holes) in enumerate(outlines(patches)):
        polygon, (y, x) = shapely.Polygon(shell, holes), np.nonzero(patches == patch)
        assert polygon.is_valid and polygon.exterior.is_ccw
        assert polygon.equals(shapely.union_all(shapely.box(x, y, x + 1, y + 1)))


def test_geojson_has_the_patches_and_says_where_they_are(small, tmp_path):
    table, _, result = small
    content, notices = exported(result, tmp_path)
    assert notices == ["crs_unknown"] and len(content["features"]) == result.zones.patches
    areas = np.zeros(4)
    for feature in content["features"]:
        for x, y in map(np.transpose, feature["geometry"]["coordinates"]):
            areas[feature["properties"]["Zone"] - 1] += (x[:-1] - x[0]) @ np.diff(y) / 10_000
    np.testing.assert_allclose(areas, result.zones.areas)
    content, notices = exported(engine.cluster(table, clusters=2, crs=32650), tmp_path)
    assert not notices and "crs" not in content
    # 500,000 m east is the zone's central meridian, and 4,000,000 m north of it is 36.1447°.
    assert content["features"][0]["geometry"]["coordinates"] == pytest.approx([117, 36.1447], 1e-5)
    assert content["features"][5]["properties"]["Cluster"] in (1, 2)


def test_the_examples_points_lie_in_the_polygons_of_their_zones(tmp_path):
    shapely = pytest.importorskip("shapely")
    result = engine.cluster(next(e.path for e in EXAMPLES if e.path.stem == "field"), zones=True)
    content, notices = exported(result, tmp_path)
    x, y = (result.table.column(name).values for name in ("Longitude", "Latitude"))
    found = np.full(len(x), -1)
    for feature in content["features"]:
        polygon = shapely.geometry.shape(feature["geometry"])
        assert polygon.is_valid
        found[shapely.contains_xy(polygon, x, y)] = feature["properties"]["Zone"] - 1
    assert not notices and result.clusters == 4
    np.testing.assert_array_equal(found, result.labels)
    yields = result.table.column("Yield").values
    assert (yields[result.labels == 0] == 0).mean() > 0.95 and result.verdict.grade == "clear"
    assert result.unusual[yields > 15].all() and result.unusual.sum() < 45


def test_zones_survive_in_a_project_and_place_new_points(small, tmp_path):
    table, _, result = small
    engine.save(result, tmp_path / "field.fuzzydesk")
    saved = engine.load(tmp_path / "field.fuzzydesk")
    assert saved.verdict.text == result.verdict.text and saved.settings == result.settings
    assert exported(saved, tmp_path) == exported(result, tmp_path)
    np.testing.assert_allclose(saved.predict(table), result.memberships)
    half = saved.place(table[::2].reset_index(drop=True))
    assert np.mean(half.labels == result.labels[::2]) > 0.9 and not half.far.any()
    typical = table.iloc[:, 2:].groupby(result.labels).mean()
    alone = saved.place(typical)
    assert alone.labels.tolist() == [0, 1, 2, 3] and "own values" in alone.notices[-1].text
    engine.export(saved, tmp_path / "out.xlsx")
    sheet = pd.read_excel(tmp_path / "out.xlsx", "Zones")
    np.testing.assert_allclose(sheet["Area (ha)"], result.zones.areas)


def test_good_zones_are_stable_although_their_points_are_noisy(small):
    assert engine.stability(small[2]).stability.jaccard.min() > 0.85


def test_what_was_chosen_gives_the_same_zones_again(small):
    table, _, result = small
    assert "4 zones account for" in result.why
    np.testing.assert_array_equal(engine.cluster(table, **result.chosen).labels, result.labels)


def test_a_few_wild_values_do_not_blind_a_measurement():
    table, truth = field(1200)
    table.loc[::100, "Yield"] = 900
    assert adjusted_rand_score(truth, engine.cluster(table, zones=True).labels) > 0.85


@pytest.mark.parametrize("method", METHODS)
def test_every_method_makes_zones_that_a_project_keeps(method, tmp_path):
    table, _ = field(200, noise=0.3)
    result = engine.cluster(table, zones=True, method=method, clusters=3)
    engine.save(result, tmp_path / "field.fuzzydesk")
    np.testing.assert_array_equal(
        engine.load(tmp_path / "field.fuzzydesk").place(table).labels, result.labels
    )


def test_only_a_field_is_offered_zones(small):
    result = engine.cluster(small[0], method="fcm", clusters=2)
    assert result.zones is None and codes(result)["field_points"].fix.changes == {"zones": True}
    for other in (small[2], engine.cluster(EXAMPLES[0].path, method="fcm", clusters=2)):
        assert "field_points" not in codes(other)

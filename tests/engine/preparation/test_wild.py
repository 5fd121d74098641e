import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from sklearn.metrics import adjusted_rand_score

import engine
from benchmarks.mistakes import WITH_WILD_CELLS, around, three_groups
from engine.core.examples import EXAMPLES
from engine.options import DEFAULTS, apply_fix, configure
from engine.preparation.pipeline import prepare
from engine.presentation.paragraph import methods_paragraph
from engine.reading import table_from
from engine.run import cluster_table


def prepared(x):
    return prepare(table_from(x), DEFAULTS)


def wild_cells(x):
    return {(row, int(name) - 1) for name, rows in prepared(x).wild.items() for row in rows}


def notice(result, code="wild_cells"):
    return next(notice for notice in result.notices if notice.code == code)


def are_shown(result, rows):
    """Whether each of the rows is unusual, or else in a cluster that is mostly such rows."""
    shares = np.bincount(result.labels[rows], minlength=result.clusters) / result.sizes
    return (result.unusual[rows] | (shares[result.labels[rows]] > 0.5)).all()


def wells(seed):
    rng = np.random.default_rng(seed)
    ions = np.exp(0.25 * around(rng, [[16, 10, 12], [20, 15, 18]], [40, 40])[0])
    frame = pd.DataFrame(ions.round(1), columns=["Ca", "Mg", "Cl"])
    frame["As (µg/L)"] = rng.lognormal(np.log(2), 0.4, 80).round(1)
    polluted = np.sort(rng.choice(80, 6, replace=False))
    frame.loc[polluted, "As (µg/L)"] = [64, 71, 90, 112, 133, 150]
    frame.insert(0, "Well", [f"W{number:02}" for number in range(80)])
    return frame, polluted


@pytest.mark.parametrize("name", WITH_WILD_CELLS)
def test_exactly_the_spoiled_cells_are_found(name):
    for seed in range(10):
        x, _, cells = WITH_WILD_CELLS[name](np.random.default_rng(seed))
        assert wild_cells(x) == set(cells)


@pytest.mark.parametrize("name", WITH_WILD_CELLS)
def test_they_keep_their_values_and_never_decide_the_answer(name):
    x, groups, cells = WITH_WILD_CELLS[name](np.random.default_rng(0))
    result = engine.cluster(x)
    assert set(np.flatnonzero(result.unusual)) == {row for row, _ in cells}
    assert adjusted_rand_score(result.labels[~result.unusual], groups[~result.unusual]) == 1
    assert all(f"{'ABCD'[column]}{row + 1}" in notice(result).text for row, column in cells)
    assert np.array_equal(result.prepared.originals(), x)
    assert np.allclose(result.predict(x), result.memberships)
    assert np.allclose(engine.cluster(x, **result.chosen).memberships, result.memberships)


@pytest.mark.parametrize("seed", range(3))
def test_polluted_wells_are_marked_with_their_cells(seed, tmp_path):
    frame, polluted = wells(seed)
    frame.to_csv(tmp_path / "wells.csv", index=False)
    result = engine.cluster(tmp_path / "wells.csv")
    assert np.flatnonzero(result.unusual).tolist() == polluted.tolist()
    assert str(result.unusual_rows[0].text).startswith("W")
    assert np.array_equal(result.prepared.original(3), frame["As (µg/L)"])
    engine.export(result, tmp_path / "wells.xlsx")
    header, *rows = load_workbook(tmp_path / "wells.xlsx")["Memberships"].values
    causes = [row[header.index("Unusual")] for row in rows]
    assert [k for k, cause in enumerate(causes) if cause] == polluted.tolist()
    assert causes[polluted[-1]] == "As = 150 µg/L"


@pytest.mark.parametrize(
    ("rows", "count", "spread"),
    [(80, 6, 1), (80, 10, 0.4), (80, 18, 0.7), (40, 6, 0.4), (24, 4, 0.4)],
)
def test_polluted_wells_are_shown_however_many_and_whatever_the_background(rows, count, spread):
    rng, shown = np.random.default_rng(1), 0
    for _ in range(20):
        ions = np.exp(0.25 * around(rng, [[16, 10, 12], [20, 15, 18]], [rows // 2] * 2)[0])
        x = np.c_[rng.permutation(ions), rng.lognormal(np.log(2), spread, rows)]
        x[:count, 3] = np.linspace(64, 150, count)
        shown += are_shown(engine.cluster(x, method="fcm", clusters=2), np.arange(count))
    assert shown >= 19


def test_a_fifth_of_the_rows_with_an_amount_where_the_rest_have_none_is_not_unusual():
    x, _ = three_groups(np.random.default_rng(0))
    loans = np.where(np.arange(150) % 5, 0, np.linspace(1e5, 3e5, 150))
    assert not prepared(np.c_[x, loans]).grouped and not wild_cells(np.c_[x, loans])


@pytest.mark.parametrize("spread", [2, 3])
def test_a_long_tail_is_not_extreme_however_long(spread):
    rng = np.random.default_rng(0)
    assert sum(prepared(rng.lognormal(0, spread, (80, 4))).extreme.any() for _ in range(50)) <= 4


@pytest.mark.parametrize("options", [{}, {"clusters": 2}, {"method": "fcm", "clusters": 3}])
def test_the_customers_that_hold_most_of_the_revenue_are_a_cluster_or_unusual(options):
    rng = np.random.default_rng(0)
    x = np.c_[around(rng, [[10, 30, 9], [17, 22, 16]], [150, 150])[0], rng.lognormal(7.6, 0.4, 300)]
    large = rng.choice(300, 20, replace=False)
    x[large, 3] = rng.uniform(35_000, 85_000, 20)
    result = engine.cluster(x, **options)
    assert np.array_equal(result.prepared.originals(), x)
    assert result.prepared.aside is None
    assert are_shown(result, large)


def test_the_well_that_seawater_has_reached_keeps_its_analysis(shared_data):
    result = engine.cluster(shared_data / "files/semarang.csv")
    assert not result.prepared.replaced
    assert "cl = 15752.8" in str(result.unusual_rows[0].cause)


def test_the_groundwater_example_has_two_such_wells():
    result = engine.cluster(EXAMPLES[0].path)
    assert {each.name for each in result.unusual_rows} == {"GW-002", "GW-020"}
    assert all("Cl = " in str(each.cause) for each in result.unusual_rows)


@pytest.mark.parametrize(
    "options", [{}, {"method": "fcm"}, {"method": "fcm", "clusters": 4}, {"wild": "replace"}]
)
@pytest.mark.parametrize("column", [1, 2])
def test_a_new_row_with_such_a_value_is_far(options, column, tmp_path):
    x, _ = three_groups(np.random.default_rng(0))
    new = x[:3].copy()
    new[1, column] *= 100
    x[7, 1] *= 100
    engine.save(engine.cluster(x, **options), tmp_path / "p.fuzzydesk")
    prediction = engine.predict(engine.load(tmp_path / "p.fuzzydesk"), new)
    assert prediction.far.tolist() == prediction.unusual.tolist() == [False, True, False]


def test_a_typed_count_fits_all_rows_and_offers_both_remedies(tmp_path):
    x, groups, cells = WITH_WILD_CELLS["8 cells of 999"](np.random.default_rng(0))
    kept = engine.cluster(x, method="fcm", clusters=2)
    assert kept.prepared.aside is None
    assert adjusted_rand_score(kept.labels, groups) < 0.1
    assert kept.unusual[[row for row, _ in cells]].all()
    assert notice(kept).level == "warning"
    aside = engine.cluster(x, **apply_fix(kept.settings, notice(kept, "outliers").fix))
    assert adjusted_rand_score(aside.labels[~aside.unusual], groups[~aside.unusual]) == 1
    mended = engine.cluster(x, **apply_fix(kept.settings, notice(kept).fix))
    assert adjusted_rand_score(mended.labels, groups) == 1
    assert "Isolated extreme values (8," in methods_paragraph(mended)
    engine.save(mended, tmp_path / "p.fuzzydesk")
    assert np.allclose(engine.load(tmp_path / "p.fuzzydesk").predict(x), mended.memberships)


def test_an_earlier_run_does_not_decide_what_is_set_aside():
    table = table_from(wells(0)[0])
    typed, left_open = configure(method="fcm", clusters=2), configure(method="fcm")
    first = cluster_table(table, typed)
    second = cluster_table(table, left_open, earlier=first)
    assert len(second.prepared.aside) == 6
    assert cluster_table(table, typed, earlier=second).prepared.aside is None


def test_a_cell_is_replaced_on_request_or_corrected_by_its_address(tmp_path):
    x, _ = three_groups(np.random.default_rng(0))
    x[120, 1] = -500
    pd.DataFrame(x, columns=list("pqrs")).to_csv(path := tmp_path / "t.csv", index=False)
    result = engine.cluster(path, wild="replace")
    assert ": B122." in notice(result).text
    assert result.prepared.original(1)[120] == pytest.approx(26, abs=2)
    assert result.prepared.aside is None and result.unusual[120]
    assert not engine.cluster(path, corrections={"B122": "26"}).unusual.any()


@pytest.mark.parametrize("rows", [40, 300, 5000])
def test_ordinary_columns_seldom_have_any(rows):
    rng, size = np.random.default_rng(0), (rows, 4)
    kinds = [
        lambda: rng.normal(size=size),
        lambda: rng.lognormal(size=size),
        lambda: rng.poisson(3, size),
        lambda: rng.integers(0, 6, size),
        lambda: rng.exponential(size=size) * (rng.random(size) < 0.5),
        lambda: np.c_[rng.normal(size=rows), rng.random(size) < 0.05],
    ]
    for draw in kinds:
        assert sum(prepared(draw()).extreme.any() for _ in range(75)) <= 3


@given(st.integers(0, 9999), st.sampled_from([12, 60, 3000]))
def test_neither_the_order_of_the_rows_nor_a_unit_matters(seed, rows):
    rng = np.random.default_rng(seed)
    x = np.c_[rng.standard_t(1.5, (rows, 2)), rng.pareto(1, rows), rng.normal(50, 5, rows)]
    order = rng.permutation(rows)
    assert np.array_equal(prepared(x[order] * 1024).extreme, prepared(x).extreme[order])


@pytest.mark.parametrize(("center", "size"), [([60, 9, 9], 12), ([30, 0, 0], 20), ([8, 0, 0], 10)])
def test_many_alike_rows_are_a_cluster(center, size):
    x, groups = around(np.random.default_rng(0), [[0, 0, 0], center], [400, size])
    assert prepared(x).aside is None
    result = engine.cluster(x, method="gg", clusters=2, start_centers=[[0, 0, 0], center])
    assert adjusted_rand_score(result.labels, groups) == 1
    assert not result.unusual.any()


def test_many_zeros_are_a_group_but_a_few_are_wild():
    x, _ = around(np.random.default_rng(0), [[10, 10]], [400])
    x[:12, 0] = 0
    assert len(prepared(x).aside) == 12
    x[:40, 0] = 0
    assert prepared(x).aside is None


def test_a_mistake_beyond_such_a_group_is_still_found():
    x, _ = around(np.random.default_rng(0), [[5, 5, 5], [60, 9, 9]], [400, 20])
    x[-1, 0] *= 100
    assert wild_cells(x) == {(419, 0)}


def test_a_row_that_is_far_only_as_a_whole_is_set_aside():
    x, _ = around(np.random.default_rng(0), [[0] * 12, [5] * 12], [200, 1])
    result = engine.cluster(x)
    assert not result.prepared.wild and result.prepared.aside.tolist() == [200]
    column = int(x[200].argmax())
    assert str(result.unusual_rows[0].text).startswith("row 201 (far from the other rows, above")
    assert f" in {column + 1} = {x[200, column]:.15g})" in str(result.unusual_rows[0].text)


def test_a_row_that_is_far_from_every_cluster_is_unusual():
    x, _ = around(np.random.default_rng(0), [[0, 0], [14, 14], [0, 0]], [100, 100, 1])
    x[200] = 15, 1.5
    result = engine.cluster(x, method="fcm", clusters=2)
    assert [str(each.text) for each in result.unusual_rows] == [
        "row 201 (far from every cluster, above all in 2 = 1.5)"
    ]


def test_values_below_a_detection_limit_are_not_extreme_but_one_above_them_is():
    frame = pd.DataFrame(three_groups(np.random.default_rng(0))[0]).astype({0: object, 1: object})
    frame.iloc[:150:20, 0] = "ND"
    assert not engine.cluster(frame, censored="zero", clusters=3).prepared.wild
    frame[1] = ["<1"] * 148 + [80, 120]
    wild = engine.cluster(frame, features=["0", "1", "2"], clusters=3).prepared.wild
    assert wild["1"].tolist() == [148, 149]


@pytest.mark.parametrize("seed", range(12))
def test_screening_long_columns_finds_what_sorting_them_finds(seed, monkeypatch):
    rng, rows = np.random.default_rng(seed), 9000
    x = np.c_[rng.normal(50, 3, (rows, 12)), rng.lognormal(size=rows), rng.poisson(2, rows)]
    x[rng.integers(rows, size=seed * 3 + 1), seed] *= (0.01, 3, -5)[seed % 3]
    x[rng.integers(rows), :12] += 1.5 * seed  # far in all columns together, or in none

    def extremes():
        prepared = prepare(table_from(x), configure())
        cells = [{k: v.tolist() for k, v in c.items()} for c in (prepared.wild, prepared.grouped)]
        return cells, prepared.remote.tolist()

    screened = extremes()
    monkeypatch.setattr("engine.preparation.steps.extremes.SUBSAMPLED_FROM", rows + 1)
    assert screened == extremes()
    assert any(screened[0])

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import engine
from benchmarks.mistakes import WITH_WILD_CELLS, around, three_groups
from engine.options import DEFAULTS, apply_fix
from engine.preparation.pipeline import prepare
from engine.presentation.paragraph import methods_paragraph
from engine.reading import table_from


def wild_cells(x):
    prepared = prepare(table_from(x), DEFAULTS)
    names = prepared.pipeline.names
    return {(r, names.index(name)) for name, (rows, _) in prepared.replaced.items() for r in rows}


def notice(result):
    return next(notice for notice in result.notices if notice.code == "wild_cells")


@pytest.mark.parametrize("name", WITH_WILD_CELLS)
def test_exactly_the_spoiled_cells_are_found(name):
    for seed in range(10):
        x, _, cells = WITH_WILD_CELLS[name](np.random.default_rng(seed))
        assert wild_cells(x) == set(cells)


@pytest.mark.parametrize("name", WITH_WILD_CELLS)
def test_they_never_decide_the_answer(name):
    x, groups, cells = WITH_WILD_CELLS[name](np.random.default_rng(0))
    result = engine.cluster(x)
    assert adjusted_rand_score(result.labels, groups) == 1
    assert all(f"{'ABCD'[column]}{row + 1}" in notice(result).text for row, column in cells)
    assert f"Isolated extreme values ({len(cells)}," in methods_paragraph(result)
    assert np.allclose(result.predict(x), result.memberships)
    assert result.table.columns[cells[0][1]].values[cells[0][0]] == x[cells[0]]


def test_a_named_method_keeps_them_and_warns_with_the_fix(tmp_path):
    x, groups, _ = WITH_WILD_CELLS["8 cells of 999"](np.random.default_rng(0))
    kept = engine.cluster(x, method="fcm", clusters=2)
    assert adjusted_rand_score(kept.labels, groups) < 0.1
    assert notice(kept).level == "warning"
    mended = engine.cluster(x, **apply_fix(kept.settings, notice(kept).fix))
    assert adjusted_rand_score(mended.labels, groups) == 1
    engine.save(mended, tmp_path / "p.fuzzydesk")
    assert np.allclose(engine.load(tmp_path / "p.fuzzydesk").predict(x), mended.memberships)


def test_a_cell_is_replaced_by_what_its_group_has_or_corrected_by_its_address(tmp_path):
    x, _ = three_groups(np.random.default_rng(0))
    x[120, 1] = -500
    pd.DataFrame(x, columns=list("pqrs")).to_csv(path := tmp_path / "t.csv", index=False)
    result = engine.cluster(path)
    assert ": B122." in notice(result).text
    assert result.prepared.original(1)[120] == pytest.approx(26, abs=2)
    assert not engine.cluster(path, corrections={"B122": "26"}).prepared.replaced


@given(
    st.integers(0, 9999),
    st.sampled_from([40, 300, 5000]),
    st.sampled_from(["normal", "lognormal", "counts", "ratings", "mostly zeros", "rare yes"]),
)
def test_ordinary_columns_have_none(seed, rows, kind):
    rng, size = np.random.default_rng(seed), (rows, 4)
    x = {
        "normal": rng.normal(size=size),
        "lognormal": rng.lognormal(size=size),
        "counts": rng.poisson(3, size),
        "ratings": rng.integers(1, 6, size),
        "mostly zeros": rng.exponential(size=size) * (rng.random(size) < 0.5),
        "rare yes": np.c_[rng.normal(size=rows), rng.random(size) < 0.05],
    }[kind]
    assert not wild_cells(x)


@pytest.mark.parametrize(
    ("center", "size"), [([60, 9, 9], 5), ([60, 60, 60], 1), ([30, 0, 0], 20), ([8, 0, 0], 10)]
)
def test_small_groups_and_whole_outliers_are_no_wild_cells(center, size):
    assert not wild_cells(around(np.random.default_rng(0), [[0, 0, 0], center], [400, size])[0])


def test_values_below_a_detection_limit_are_none_either():
    frame = pd.DataFrame(three_groups(np.random.default_rng(0))[0]).astype({0: object})
    frame.iloc[:150:20, 0] = "ND"
    result = engine.cluster(frame, censored="zero", clusters=3)
    assert not result.prepared.replaced

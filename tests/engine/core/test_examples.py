import numpy as np
import openpyxl
import pytest
from sklearn.datasets import load_iris, load_wine

import engine
from engine.core.examples import EXAMPLES
from engine.fields.ranking.ranks import panel_of
from tools import make_examples
from tools.examples import workbook

WELLS, CUSTOMERS, IRIS, WINE, SITES, FIELD, CURVES, REGIONS = (example.path for example in EXAMPLES)


def cells(path):
    return [list(sheet.values) for sheet in openpyxl.load_workbook(path)]


@pytest.mark.parametrize(
    ("path", "counts"), [(WELLS, {4}), (SITES, {4}), (IRIS, {2, 3}), (WINE, {3})]
)
def test_the_defaults_give_a_good_result(path, counts):
    result = engine.cluster(path)
    assert result.clusters in counts
    assert result.verdict.grade in ("clear", "fair")
    assert not [notice.text for notice in result.notices if notice.level == "warning"]


@pytest.mark.parametrize(("path", "load"), [(IRIS, load_iris), (WINE, load_wine)])
def test_public_data_is_unchanged_and_credited(path, load):
    table = engine.read(path)
    values = [column.values for column in table.with_role("feature")]
    np.testing.assert_allclose(np.transpose(values), load().data)
    np.testing.assert_array_equal(table.label.categories[1], load().target)
    assert "scikit-learn" in str(cells(path)[1])


def test_the_laboratory_workbook_has_what_such_workbooks_have():
    table = engine.read(WELLS)
    assert table.column("NO3").censored > 0 < table.column("Fe").censored
    assert (table.column("Ca").unit, table.column("Easting").axis) == ("mg/L", "x")
    assert len(table.with_role("feature")) == 12
    assert table.label is None


def test_the_customers_have_what_real_ones_have():
    table = engine.read(CUSTOMERS)
    spending = np.sort(table.column("Spending").values)
    assert spending[-5:].sum() > 0.2 * spending.sum()
    assert np.isnan(table.column("Income").values).any()
    assert table.label is None
    assert engine.cluster(CUSTOMERS).verdict.grade in ("none", "weak")


def test_the_regions_are_ranked_by_year_without_the_national_averages():
    lower = [column.name for column in engine.read(REGIONS).measurements[-2:]]
    result = engine.cluster(REGIONS, method="weighted", rank=True, lower_is_better=lower)
    assert panel_of(result).rows.shape == (24, 5)
    assert result.ranking["rank"].max() == 24
    first, last = panel_of(result).ends
    assert {-1, 1} <= set(np.sign(result.labels[first] - result.labels[last]))


@pytest.mark.parametrize("path", [WELLS, SITES, FIELD, CURVES, CUSTOMERS, REGIONS])
def test_generated_data_says_so(path):
    assert all("not real data" in str(sheet[:2]) for sheet in cells(path))


def test_the_tool_makes_these_files(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "FOLDER", tmp_path)
    make_examples.main()
    for example in EXAMPLES:
        assert cells(tmp_path / example.path.name) == cells(example.path)

"""Categories describe every result, and can shape it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import engine
from engine.clustering.methods import METHODS
from engine.core.messages import set_language
from engine.options import apply_fix, configure
from engine.preparation.steps.rotation import unrotated
from engine.presentation.paragraph import methods_paragraph
from engine.selection.candidate import Baseline

FCM = {"method": "fcm", "clusters": 3}
GROUPS = np.repeat([0, 1, 2], [90, 60, 50])


def answers(questions=6, seed=0, faithful=0.93):
    """Each group has its own usual answer to every question."""
    rng, words = np.random.default_rng(seed), np.array(["tea", "milk", "juice"], object)
    return pd.DataFrame(
        {
            f"Drink {name}": words[
                np.where(rng.random(200) < faithful, (GROUPS + k) % 3, rng.integers(3, size=200))
            ]
            for k, name in enumerate("ABCDEFGHIJ"[:questions])
        }
    )


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(200, 3)) + 9 * np.eye(3)[GROUPS], columns=list("pqr"))
    home = np.where((GROUPS == 0) ^ (rng.random(200) < 0.1), "rural", "urban").astype(object)
    home[:5] = None
    return frame.assign(Home=home, Coin=rng.choice(["heads", "tails"], 200))


def test_shares_and_tests_agree_with_pandas_and_scipy(customers):
    result = engine.cluster(customers, **FCM)
    assert not result.model.pipeline.categories
    shares = result.shares.set_index(["column", "value", "cluster"])
    for table in result.categories:
        counts = pd.crosstab(customers[table.column.name], result.labels)
        own = shares.loc[table.column.name]
        assert np.array_equal(own["count"].unstack().sort_index(), counts)
        assert np.allclose(own["share"].unstack().sort_index(), counts / counts.sum())
        oracle = stats.chi2_contingency(counts, correction=False)
        assert (table.chi_squared, table.p) == pytest.approx(oracle[:2], rel=1e-9)
        assert table.cramers_v == pytest.approx(stats.contingency.association(counts), rel=1e-9)
    assert len(result.categories) == 2


def test_a_cluster_is_described_by_what_it_leans_to_and_not_by_chance(customers):
    result = engine.cluster(customers, **FCM)
    words = [str([*map(str, portrait.facts)]) for portrait in result.description.clusters]
    rural = customers.Home.dropna() == "rural"
    assert f"Home: rural ({rural[:85].mean():.1%}, against {rural.mean():.1%} overall)" in words[0]
    assert "Coin" not in "".join(words)


def test_the_workbook_has_a_plain_sheet_of_categories(customers, tmp_path):
    result = engine.cluster(customers, **FCM)
    engine.export(result, tmp_path / "out.xlsx")
    sheet = pd.read_excel(tmp_path / "out.xlsx", "Categories")
    assert sheet.Count.tolist() == result.shares["count"].tolist()
    assert {"χ²", "p", "Cramér's V"} <= set(sheet)


def test_a_table_of_mostly_categories_is_clustered_by_them_and_one_click_undoes_that():
    frame = answers().assign(Age=np.random.default_rng(0).uniform(20, 70, 200))
    result = engine.cluster(frame, **FCM)
    assert adjusted_rand_score(result.labels, GROUPS) > 0.95
    assert result.features == ("Age",) and result.centers.shape == (3, 1)
    fix = next(notice.fix for notice in result.notices if notice.code == "categories_used")
    undone = engine.cluster(frame, **apply_fix(result.settings, fix))
    assert undone.model.pipeline.axes == ("Age",)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_clusters_categories_alone_and_saves_them(method, tmp_path):
    frame = answers(10, faithful=0.99)
    result = engine.cluster(frame, method=method, clusters=3)
    placed = result.labels >= 0
    assert adjusted_rand_score(result.labels[placed], GROUPS[placed]) > 0.8
    engine.save(result, tmp_path / "drinks.fuzzydesk")
    again = engine.load(tmp_path / "drinks.fuzzydesk")
    kept = slice(None) if result.corrected is None else ~result.corrected
    assert np.allclose(again.predict(frame)[kept], result.memberships[kept], atol=1e-9)
    assert "one indicator for each value" in methods_paragraph(again)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_result_without_numbers_is_exported(language, tmp_path):
    result = engine.stability(engine.cluster(answers(), **FCM))
    set_language(language)
    engine.export(result, tmp_path / "out.xlsx", prepared_values=True)
    engine.export(engine.predict(result, answers(seed=1)), tmp_path / "new.xlsx")
    assert len(pd.read_excel(tmp_path / "out.xlsx", 1)) == 200


@given(st.integers(0, 999), st.integers(2, 40), st.sampled_from(["zscore", "minmax", "none"]))
def test_a_category_has_the_say_of_one_numeric_feature(seed, values, scale):
    rng = np.random.default_rng(seed)
    words = [f"kind {code}" for code in rng.zipf(1.6, 400) % values]
    table = engine.read(pd.DataFrame({"Length": rng.normal(50, 7, 400), "Sort": words}))
    x = Baseline.of(table, configure(features="Length,Sort", scale=scale)).prepared.x
    assert x[:, 1:].var(0).sum() == pytest.approx(x[:, 0].var())
    assert np.allclose(x[:, 1:].mean(0), 0)


def test_a_value_first_seen_in_new_rows_counts_as_a_gap():
    result = engine.cluster(answers(), **FCM)
    odd, blank = (answers().head(30).assign(**{"Drink A": word}) for word in ("cocoa", None))
    prediction = engine.predict(result, odd)
    assert np.allclose(prediction.memberships, result.predict(blank))
    assert "cocoa" in next(n.text for n in prediction.notices if n.code == "unknown_category")


def test_gaps_in_categories_follow_the_rule_to_drop(customers):
    result = engine.cluster(customers, features="p,q,Home", missing="drop", **FCM)
    assert (result.labels < 0).tolist() == customers.Home.isna().tolist()


def test_a_column_of_many_words_is_never_expanded():
    rng = np.random.default_rng(0)
    words = [f"word {k % 10_000}" for k in range(30_000)]
    frame = pd.DataFrame({"Length": rng.normal(size=30_000), "Remark": words})
    result = engine.cluster(frame, features="Length,Remark", **FCM)
    assert result.prepared.x.shape[1] == 1
    assert "too many values" in result.prepared.notices[0].text


def test_categories_go_through_principal_components(customers):
    plain, reduced = (
        engine.cluster(customers, categories="features", components=k, **FCM) for k in (None, 2)
    )
    assert np.allclose(unrotated(reduced.prepared), plain.prepared.x)


def test_one_click_on_categories_finds_their_groups_with_round_clusters():
    result = engine.cluster(answers(10, faithful=0.8))
    assert (result.chosen["method"], result.clusters) == ("fcm", 3)
    assert adjusted_rand_score(result.labels, GROUPS) > 0.95

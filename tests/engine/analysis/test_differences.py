from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import engine
from engine.analysis.differences import shared_letters, tukey_differing
from engine.presentation.tables.differences import differences_listing, means_listing


def laboratory(folder, seed, lone=False):
    """Four groups with gaps and censored cells, and columns that are not clustered."""
    random = np.random.default_rng(seed)
    groups = np.repeat(range(4), (25, 14, 9, 1 if lone else 5))
    numbers = pd.DataFrame(
        {
            "Ca": 100 + 30 * groups**2 + random.normal(size=len(groups)),
            "Fe": np.round(3 + 0.4 * groups + random.normal(size=len(groups)), 1),
            "yield": np.round(8 + 0.5 * groups + random.normal(size=len(groups))),
            "stamp": 1e6 + 0.3 * groups + random.normal(size=len(groups)),
        }
    )
    numbers.loc[[3, 30], "Fe"] = numbers.loc[[5, 41], "yield"] = np.nan
    cells = numbers.astype(object).mask(low := numbers < [0, 2, 0, 0], "<2")
    cells.to_csv(path := folder / "laboratory.csv", index=False)
    options = {"method": "fcm", "clusters": 4, "scale": "none", "features": ["Ca", "Fe"]}
    return engine.cluster(path, **options), numbers.mask(low, 1.0)


def share_a_letter(letters, first, second):
    return bool(set(letters[first]) & set(letters[second]))


@pytest.mark.parametrize("seed", range(4))
def test_the_tests_agree_with_scipy(tmp_path, seed):
    result, numbers = laboratory(tmp_path, seed, lone=(lone := seed % 2))
    table = result.differences.set_index("feature")
    assert table.clustered.to_dict() == {"Ca": True, "Fe": True, "yield": False, "stamp": False}
    assert (result.sizes.min() == 1) == lone
    for name, row in table.iterrows():
        groups = [numbers[name][result.labels == k].dropna().to_numpy() for k in range(4)]
        assert [bool(letters) for letters in row.letters] == [len(g) > 0 for g in groups]
        letters, groups = [*filter(None, row.letters)], [g for g in groups if len(g)]
        assert (row.f, row.p) == pytest.approx(stats.f_oneway(*groups), rel=1e-9)
        assert (row.h, row.p_kruskal) == pytest.approx(stats.kruskal(*groups), rel=1e-9)
        within, every = sum(len(g) * g.var() for g in groups), np.concatenate(groups)
        assert row.eta_squared == pytest.approx(1 - within / every.var() / len(every), rel=1e-9)
        assert "a" in letters[np.argmax([g.mean() for g in groups])]
        freedom = len(every) - len(groups)
        # SciPy's own test refuses a group of one, so Tukey and Kramer's formula stands in there.
        critical = stats.studentized_range.isf(0.05, len(groups), freedom) if lone else None
        p = None if lone else stats.tukey_hsd(*groups).pvalue
        for (i, first), (j, second) in combinations(enumerate(groups), 2):
            error = np.sqrt(within / freedom / 2 * (1 / len(first) + 1 / len(second)))
            alike = abs(first.mean() - second.mean()) < critical * error if lone else p[i, j] > 0.05
            assert share_a_letter(letters, i, j) == alike


@pytest.mark.parametrize(("groups", "size"), [(2, 2), (3, 50), (10, 3), (4, 20_000)])
def test_groups_differ_from_just_beyond_the_critical_range(groups, size):
    critical = stats.studentized_range.isf(0.05, groups, groups * (size - 1))
    for factor in (0.5, 0.9999, 1.0001, 2):
        means = np.r_[factor * critical / np.sqrt(size), np.zeros(groups - 1)]
        assert tukey_differing(means, np.full(groups, size), 1.0)[0, 1] == (factor > 1)


@given(st.integers(1, 70), st.floats(0, 1), st.integers(0, 1000))
def test_groups_share_a_letter_exactly_when_they_do_not_differ(count, share, seed):
    random = np.random.default_rng(seed)
    upper = np.triu(random.random((count, count)) < share, 1)
    letters = shared_letters(means := random.normal(size=count), differ := upper | upper.T)
    shared = [[share_a_letter(letters, i, j) for j in range(count)] for i in range(count)]
    assert np.array_equal(shared, ~differ) and "a" in letters[means.argmax()]


def test_a_chain_of_means_gets_the_letters_of_a_textbook():
    means = np.array([2.0, 4, 3, 1])
    assert shared_letters(means, abs(means[:, None] - means) > 1.5) == ["bc", "a", "ab", "c"]


def test_columns_that_allow_no_test_or_have_no_spread():
    x = np.repeat([0.1, 9.3], 6)
    frame = pd.DataFrame({"x": x, "same": 0.1, "half": np.where(x < 1, np.arange(12) / 7, np.nan)})
    frame["huge"] = 1e200 * (x + np.arange(12))
    result = engine.cluster(frame, method="fcm", clusters=2, features=["x"])
    table = result.differences.set_index("feature")
    assert (table.f.x, table.p.x, table.eta_squared.x) == (np.inf, 0, 1)
    assert sorted(table.letters.x) == ["a", "b"]
    assert table.loc[["same", "half"], ["f", "p", "h"]].isna().all(axis=None)
    assert table.f.huge == pytest.approx(stats.f_oneway(*(x + np.arange(12)).reshape(2, 6))[0])


def test_the_papers_layout(iris):
    frame = pd.DataFrame(iris[0], columns=[*"abcd"]).assign(group=100.0 * iris[1])
    frame.loc[0, "b"] = np.nan
    options = {"method": "fcm", "clusters": 3, "scale": "none"}
    result = engine.cluster(frame, features=["a", "group"], **options)
    listing = means_listing(result)
    assert listing.headers[1] == "Cluster 1 (n\xa0=\xa050)"
    rows = {texts[0]: texts for texts in listing.texts()}
    first, second = rows["a"], rows["b\xa0†"]
    assert first == [
        *("a", "5.01 ± 0.35 c", "5.94 ± 0.52 b", "6.59 ± 0.64 a"),
        *("119.26", "<0.001", "96.94", "<0.001", "0.619"),
    ]
    assert second[:3] == ["b\xa0†", "3.43 ± 0.38 a (49)", "2.77 ± 0.31 c"]
    assert "† Not clustered" in listing.note and "parentheses" in listing.note
    plain = differences_listing(result)
    assert len(plain.rows) == 15 and plain.rows[0][:3] == (1, "a", 50)
    assert plain.rows[0][3] == pytest.approx(result.summary.mean[0, 0])

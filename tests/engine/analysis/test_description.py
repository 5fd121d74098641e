import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import mannwhitneyu
from sklearn.feature_selection import f_classif

import engine
from engine import cluster


def waters(rows=90):
    rng, salty = np.random.default_rng(0), np.arange(rows) % 3 == 0
    noise = rng.normal(size=(4, rows))
    return pd.DataFrame(
        {
            "Cl": 50 + 400 * salty + 10 * noise[0],
            "Na": 40 + 200 * salty + 10 * noise[1],
            "pH": 7.5 - salty + 0.1 * noise[2],
            "T": 15 + noise[3],
            "site": np.where(salty, "coast", "inland"),
        }
    )


def test_a_cluster_is_described_in_words_and_original_units():
    frame = waters()
    description = cluster(frame, clusters=2).description
    salty = description.clusters[1]
    assert description.suggested_names == ["Low Cl and Na", "High Cl and Na"]
    assert [(t.level, t.name) for t in salty.traits] == [
        ("high", "Cl"),
        ("high", "Na"),
        ("low", "pH"),
    ]
    assert str(salty.facts[-1]) == "site: coast (100.0%, against 33.3% overall)"
    assert (salty.size, salty.share) == (30, 1 / 3)
    assert salty.traits[0].value == pytest.approx(frame.Cl[::3].median())
    assert salty.traits[0].row.overall == pytest.approx(frame.Cl.median())


def test_the_numbers_agree_with_the_usual_tests(iris):
    x = iris[0]
    result = cluster(x, clusters=3)
    ratio = f_classif(x, result.labels)[0] * 2 / 147
    assert_allclose(result.description.separation, ratio / (1 + ratio))
    assert result.description.ranking.tolist() == np.argsort(-ratio).tolist()
    for k, portrait in enumerate(result.description.clusters):
        own = result.labels == k
        assert portrait.mean_membership == pytest.approx(result.memberships[own, k].mean())
        for trait in portrait.traits:
            wins = mannwhitneyu(x[own, trait.feature], x[~own, trait.feature]).statistic
            assert trait.contrast == pytest.approx(2 * wins / own.sum() / (~own).sum() - 1)


def test_a_cluster_between_two_others_is_medium():
    x = np.repeat([0, 10, 20], [30, 40, 30]) + np.random.default_rng(0).normal(size=100)
    result = cluster(pd.DataFrame({"Cl": x}), clusters=3, method="kmeans")
    middle = result.description.clusters[0]
    assert result.description.suggested_names[0] == "Medium Cl"
    assert middle.typical[0] == np.abs(x - result.centers[0, 0]).argmin()


def test_a_middle_value_is_a_fact_only_where_nothing_else_sets_the_cluster_apart():
    centers = np.repeat([[0, 0, 0], [10, 10, 0], [20, 20, 0], [10, 10, 9]], [30, 40, 30, 20], 0)
    x = centers + np.random.default_rng(0).normal(size=centers.shape)
    frame = pd.DataFrame(x, columns=["Cl", "Na", "Fe"])
    iron = cluster(frame, clusters=4, method="kmeans").description.clusters[3]
    assert [trait.level for trait in iron.traits] == ["high", "medium"]
    assert [fact.values["name"] for fact in iron.facts] == ["Fe"]
    middle = cluster(frame[:100][["Cl"]], clusters=3, method="kmeans").description.clusters[0]
    assert [*map(str, middle.facts)] == [
        f"Cl {np.median(x[30:70, 0]):.2f}, between the other clusters"
    ]


def test_a_filled_row_is_not_called_typical():
    frame = waters()
    row = cluster(frame, clusters=2).description.clusters[0].typical[0]
    frame.loc[row, "T"] = np.nan
    assert row not in cluster(frame, clusters=2).description.clusters[0].typical


def test_a_large_table_is_sampled_without_losing_a_small_cluster():
    x = np.random.default_rng(0).normal(size=(100_000, 2))
    x[:4, 1] += 1e4
    description = cluster(x, method="fcm", clusters=2, scale="none").description
    assert description.sampled
    assert [(t.name, t.level) for t in description.clusters[1].traits] == [("2", "high")]


def test_the_cross_table_leaves_blanks_out():
    frame = waters()
    frame.loc[0, "site"] = None
    result = cluster(frame, clusters=2, categories="describe")
    cross = next(table for table in result.categories if table.column.name == "site")
    assert cross.values == ("inland", "coast")
    assert cross.counts.tolist() == [[60, 0], [0, 29]]


def test_two_clusters_on_the_same_side_get_different_words():
    levels = np.repeat([0, 3, 10, 20], [30, 25, 6, 3])[:, None]
    x = levels + np.random.default_rng(0).normal(0, 0.2, (64, 2))
    description = engine.cluster(x, method="fcm", clusters=4).description
    portraits = description.clusters
    assert [{trait.level for trait in one.traits} for one in portraits[2:]] == [
        {"high"},
        {"very high"},
    ]
    assert description.suggested_names[3].startswith("Very high ")

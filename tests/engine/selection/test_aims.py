"""Natural groups or useful classes, graded memberships, and an answer that stays put."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import engine
from benchmarks import groups, lifelike
from benchmarks.mistakes import MISLEADING, around, three_groups
from benchmarks.waters import waters
from engine.analysis.repeatability import repeatability
from engine.clustering.methods import METHODS
from engine.clustering.shuffling import row_keys, uniforms
from engine.core.about import RESOURCES
from engine.core.progress import UNWATCHED
from engine.presentation.paragraph import methods_paragraph, sources


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.fixture(scope="module")
def customers():
    return engine.cluster(RESOURCES / "examples" / "customers.xlsx")


@pytest.fixture(scope="module")
def jobs(shared_data):
    return shared_data / "jobs"


def test_a_table_without_groups_gets_classes_and_no_apology(customers):
    assert (customers.aim, customers.settings.method) == ("classes", "fcm")
    assert 3 <= customers.clusters <= 8 and customers.sizes.min() >= 0.05 * customers.sizes.sum()
    assert customers.verdict.grade in ("weak", "none") and not customers.verdict.notices
    assert "repeat" in customers.verdict.text and "natural" not in customers.verdict.text
    assert customers.verdict.ambiguous < 0.4


def test_the_paragraph_says_how_the_classes_were_counted(customers):
    assert "bootstrap resamples" in methods_paragraph(customers)
    assert any("Hennig" in source for source in sources(customers))


def test_the_other_aim_is_the_first_other_answer(customers, iris):
    assert customers.alternatives[0].chosen["aim"] == "groups"
    first = engine.cluster(iris[0]).alternatives[0]
    assert engine.cluster(iris[0], **first.chosen).aim == first.chosen["aim"] == "classes"


def test_other_answers_differ_and_say_how(customers, iris):
    for result in (customers, engine.cluster(iris[0])):
        others = result.alternatives
        assert len({str(other.title) for other in others}) == len(others) > 1
        assert all(adjusted_rand_score(o.labels, result.labels[o.rows]) < 0.8 for o in others)


def test_an_aim_that_is_asked_for_is_followed_and_the_grade_stays_the_tables():
    x, cloud = three_groups(rng())[0], rng().normal(size=(300, 3))
    classes, natural = engine.cluster(x, aim="classes"), engine.cluster(cloud, aim="groups")
    assert (classes.aim, classes.verdict.grade) == ("classes", "clear")
    assert (natural.aim, natural.verdict.grade) == ("groups", "none")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_take_its_count_from_the_classes(method):
    x = rng().normal(size=(120, 3))
    result = engine.cluster(x, method=method)
    if not result.method.counts_itself:
        assert result.clusters == engine.cluster(x, method="fcm").clusters or method == "weighted"
    assert result.verdict.text


@pytest.mark.parametrize("seed", range(8))
def test_the_reason_and_the_verdict_agree_on_whether_classes_repeat(seed):
    result = engine.cluster(rng(seed).lognormal(size=(150, 2)), aim="classes")
    assert "repeat well" not in result.why or "repeat well" in result.verdict.text


def test_with_few_rows_it_cannot_tell():
    x = around(rng(), [[0, 0, 0], [3, 0, 0]], [12, 11])[0]
    for aim in ("auto", "groups"):
        text = engine.cluster(x, aim=aim).verdict.text
        assert "too few" in text and "no cluster structure" not in text


@pytest.mark.parametrize(("apart", "clusters"), [(0, 4), (3, 2), (10, 2), (10, 5)])
def test_the_quick_resamples_agree_with_the_stability_study(apart, clusters):
    x = around(rng(), [[0, 0, 0], [apart, apart, 0]], [150, 150])[0]
    result = engine.cluster(x, method="fcm", clusters=clusters, fuzzifier=1.5)
    quick = repeatability(result, result.prepared, UNWATCHED)
    assert quick == pytest.approx(result.test_stability().jaccard, abs=0.13)


def test_mixtures_lie_between_and_pure_waters_do_not():
    tables = [waters(seed, 2 + seed % 4) for seed in range(200, 208)]
    top = np.concatenate([engine.cluster(frame).memberships.max(1) for frame, _ in tables])
    purity = np.concatenate([parts.max(1) for _, parts in tables])
    assert np.mean(top[purity < 0.65] < 0.8) > 0.8 and np.mean(top[purity == 1] >= 0.8) > 0.93


def test_the_examples_mixtures_lie_between_its_four_waters():
    result = engine.cluster(RESOURCES / "examples" / "groundwater.xlsx")
    top = result.memberships.max(1)
    assert result.clusters == 4 and result.verdict.ambiguous > 0.02
    assert 0.08 < np.mean(top < 0.8) < 0.3 and top.mean() < 0.95


@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from([lifelike.long_tails, groups.ratings, groups.moons]))
def test_the_order_of_the_rows_never_matters(seed, make):
    x = make(rng(seed))[0]
    order = rng(seed).permutation(len(x))
    first, second = engine.cluster(x), engine.cluster(x[order])
    assert first.chosen.keys() == second.chosen.keys() and first.aim == second.aim
    assert first.memberships[order] == pytest.approx(second.memberships, abs=1e-3)


def test_nor_does_it_in_a_table_that_is_sampled():
    x = rng().normal(size=(12_000, 4))
    assert (
        adjusted_rand_score(engine.cluster(x).labels[::-1], engine.cluster(x[::-1]).labels) > 0.99
    )


@given(st.integers(0, 999), st.sampled_from([2, 1000]))
def test_a_rows_key_goes_with_its_values(seed, values):
    x = rng(seed).integers(values, size=(60, 5)).astype(float)
    keys, shuffled = (
        row_keys(engine.cluster(rows, method="kmeans", clusters=2).prepared)
        for rows in (x, rng(seed).permutation(x))
    )
    assert len(set(keys)) == 60 and set(keys) == set(shuffled)
    assert uniforms(keys, 50).mean() == pytest.approx(0.5, abs=0.03)


def test_one_column_that_makes_the_clusters_is_named_and_can_be_left_out():
    frame = pd.DataFrame(rng().normal(size=(300, 4)), columns=[*"abc", "pass"])
    frame["pass"] += 12 * (np.arange(300) % 2)
    (notice,) = (n for n in engine.cluster(frame).notices if n.code == "lone_column")
    assert "pass" in notice.text and notice.fix.changes == {"roles": {"pass": "ignored"}}
    assert "lone_column" not in {n.code for n in engine.cluster(three_groups(rng())[0]).notices}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "make", [groups.small_beside_large, MISLEADING["The same among 5 columns"]]
)
def test_small_groups_beside_a_large_one_reach_the_final_fit(make, seed):
    x, truth = make(rng([7, seed]))
    assert adjusted_rand_score(truth, engine.cluster(x).labels) > 0.85


def test_dozens_of_round_groups_that_touch():
    centers = 4.0 * np.array([[i + j % 2 / 2, 0.87 * j] for i in range(7) for j in range(5)])
    x, truth = around(rng(), (centers + rng(1).normal(0, 0.3, (35, 2))).tolist(), [150] * 35)
    result = engine.cluster(x)
    assert abs(result.clusters - 35) <= 1 and adjusted_rand_score(truth, result.labels) > 0.7


def test_the_mall_gets_compact_segments_and_its_scan_says_why(jobs):
    result = engine.cluster(jobs / "mall_customers.csv")
    assert 4 <= result.clusters <= 7 and result.sizes.min() >= 10
    assert "do not decide" in str(result.scan.reason) and result.scan.best == result.clusters


@pytest.mark.parametrize("clusters", ["auto", 4])
def test_the_store_gets_usable_segments(jobs, clusters):
    frame = pd.read_csv(jobs / "store_customers.csv", sep=None, engine="python")[:2000]
    result = engine.cluster(frame, clusters=clusters)
    assert result.aim == "classes" and result.clusters >= 4 and result.sizes.min() >= 100
    assert "%" not in result.why  # the sizes are told once, from the final fit


@pytest.mark.parametrize("name", ["provinces_2015_2019.xlsx", "barley_yield.csv"])
def test_repeated_regions_and_a_long_tail_make_no_clusters_of_their_own(jobs, name):
    result = engine.cluster(jobs / name)
    assert result.aim == "classes" and result.sizes.min() >= 0.05 * result.sizes.sum()


@pytest.mark.parametrize("name", ["fish", "hawks"])
def test_one_answer_in_any_order_and_with_any_seed(shared_data, name):
    frame = pd.read_csv(shared_data / "real" / f"{name}.csv").drop(columns="class")
    first = engine.cluster(frame).labels
    for seed in (1, 2):
        other = frame.sample(frac=1, random_state=seed)
        assert (
            adjusted_rand_score(first[other.index], engine.cluster(other, seed=seed).labels) > 0.99
        )


def test_a_site_that_is_unusual_at_every_visit_is_named_once():
    frame = pd.DataFrame(rng().normal(50, 3, (120, 3)), columns=[*"abc"])
    frame.insert(0, "Sample", [f"W{row // 3}" for row in range(120)])
    frame.loc[:2, "a"] = [900, 950, 980]
    text = engine.cluster(frame, id="Sample").verdict.text
    assert text.count("W0") == 1 and "2 more" in text

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

import engine
from benchmarks import groups
from benchmarks.mistakes import MISLEADING, around, log_normal, three_groups
from engine.core.messages import set_language
from engine.core.progress import UNWATCHED, Cancelled, Progress
from engine.options import DEFAULTS, changed, configure
from engine.presentation.paragraph import methods_paragraph
from engine.reading import table_from
from engine.selection.candidate import Baseline
from engine.selection.consensus import weights
from engine.selection.scores import Scores, pairwise_ari
from engine.selection.views import views_of


def drawn(make, seed=0):
    return make(np.random.default_rng(seed))


def finds(x, truth, least=0.95, **options):
    result = engine.cluster(x, **options)
    known = truth >= 0
    score = adjusted_rand_score(truth[known], result.labels[known])
    return result.clusters == truth.max() + 1 and score >= least


@pytest.fixture(scope="module")
def skewed():
    return drawn(log_normal)[0]


@pytest.fixture(scope="module")
def flowers(iris):
    return engine.cluster(iris[0])


@pytest.mark.parametrize("name", MISLEADING)
def test_tables_that_mislead_round_clusters(name):
    assert finds(*drawn(MISLEADING[name]))


@pytest.mark.parametrize(
    "make", [groups.moons, groups.shells, groups.pinwheel, groups.stripes, groups.ellipsoids]
)
def test_other_shapes(make):
    assert finds(*drawn(make))


@pytest.mark.parametrize("name", ["spiral", "jain", "flame", "d31", "r15", "s1", "unbalance"])
def test_published_shapes(labelled, name):
    assert finds(*labelled(name), least=0.9)


def test_crabs_are_not_sorted_by_size(shared_data):
    frame = pd.read_csv(shared_data / "real" / "crabs.csv")
    assert engine.cluster(frame, label="class").ari > 0.45  # the species alone give 0.5


@pytest.mark.parametrize(
    ("load", "least"),
    [(datasets.load_iris, 0.9), (datasets.load_wine, 0.85), (datasets.load_breast_cancer, 0.65)],
)
def test_classic_tables_in_any_order_and_with_any_seed(load, least):
    (x, truth), rng = load(return_X_y=True), np.random.default_rng(0)
    first, rows = engine.cluster(x, aim="groups"), rng.permutation(len(x))
    second = engine.cluster(rng.permutation(x[rows], axis=1), aim="groups", seed=5)
    assert first.clusters == truth.max() + 1
    assert adjusted_rand_score(first.labels, truth) > least
    assert np.array_equal(first.labels[rows], second.labels)


HARD = {
    "fifty on a grid": ([[7 * i, 7 * j] for i in range(10) for j in range(5)], [40] * 50),
    "forty in 30 columns": (6 * np.random.default_rng(0).normal(size=(40, 30)), [40] * 40),
    "more columns than rows": (np.random.default_rng(1).normal(size=(3, 400)), [10] * 3),
    "one column": ([[0], [7], [14]], [40] * 3),
    "groups of groups": ([[a + b, b] for a in (0, 90, 200) for b in (0, 8)], [40] * 6),
    "very unequal": ([[0, 0, 0], [9, 0, 0], [0, 12, 0]], [1500, 60, 20]),
    "a remote dozen": (np.r_[6 * np.eye(3, 6), [[60] * 6]], [80, 80, 80, 12]),
    "a few among very many": ([[0, 0], [9, 0], [900, 900]], [30_000, 30_000, 400]),
    "very tight": (1e5 * np.eye(5), [300] * 5),
    "ten rows": ([[0, 0], [50, 50]], [5, 5]),
}


@pytest.mark.parametrize("name", HARD)
def test_hard_counts(name):
    assert finds(*around(np.random.default_rng(0), *HARD[name]))


@pytest.mark.parametrize("sizes", [[80, 80, 5], [30_000, 30_000, 9]])
def test_a_remote_handful_is_unusual_and_the_groups_stay(sizes):
    x, truth = around(np.random.default_rng(0), [[0, 0], [9, 0], [900, 900]], sizes)
    assert finds(x, np.where(truth < 2, truth, -1))
    assert engine.cluster(x).unusual[truth == 2].all()


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_units_do_not_matter(factor, offset):
    x, truth = drawn(three_groups)
    assert finds(x * factor + offset, truth, scale="none")


@pytest.mark.parametrize("distinct", [2, 3, 4])
def test_a_few_repeated_rows_are_each_a_cluster(distinct):
    truth = np.arange(20 * distinct) % distinct
    assert finds(np.random.default_rng(0).normal(size=(distinct, 5))[truth], truth)


@pytest.mark.parametrize("name", groups.CLOUDS)
def test_one_cloud_is_cut_into_plain_classes_and_called_one(name):
    results = [engine.cluster(drawn(groups.CLOUDS[name], seed)) for seed in range(2, 7)]
    assert {(result.aim, result.chosen["method"]) for result in results} == {("classes", "fcm")}
    # The tests for an uneven cloud raise a false alarm about once in 30 times.
    findings = [(result.scan.recommended, result.verdict.grade) for result in results]
    assert findings.count((1, "none")) >= 4


def test_round_groups_get_plain_fuzzy_c_means():
    result = engine.cluster(drawn(three_groups)[0])
    assert result.chosen == {"method": "fcm", "clusters": 3}
    assert "3 round groups" in result.why


def test_the_reasons_name_the_logarithm_and_reach_the_paragraph(skewed):
    result = engine.cluster(skewed)
    assert result.why.startswith("Logarithms were taken, because 4 of 4 columns are skewed.")
    assert result.why in methods_paragraph(result)
    set_language("zh")
    assert "对数" in result.why


def test_alternatives_differ_and_give_what_they_show(iris, flowers):
    assert 1 <= len(flowers.alternatives) <= 3
    for other in flowers.alternatives:
        adopted = engine.cluster(iris[0], **other.chosen)
        assert adjusted_rand_score(adopted.labels[other.rows], other.labels) > 0.85
        assert adjusted_rand_score(adopted.labels, flowers.labels) < 0.85
        assert other.points.shape == (len(other.labels), 2)
        assert str(other.clusters) in other.why


def test_alternatives_can_be_asked_for_after_the_job_has_ended(iris):
    result = engine.cluster(iris[0], progress=(progress := Progress()))
    progress.cancel()
    assert result.alternatives[0].chosen["aim"] == "classes"


def test_the_search_for_alternatives_can_be_cancelled_and_begun_again(iris, flowers):
    result, progress = engine.cluster(iris[0]), Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        result.decision.alternatives.find(progress)
    assert [a.chosen for a in result.alternatives] == [a.chosen for a in flowers.alternatives]


def test_a_project_keeps_the_decision(flowers, tmp_path):
    engine.save(flowers, tmp_path / "p.fuzzydesk")
    loaded = engine.load(tmp_path / "p.fuzzydesk")
    assert (loaded.asked, loaded.chosen, loaded.why) == (DEFAULTS, flowers.chosen, flowers.why)
    for before, after in zip(flowers.alternatives, loaded.alternatives, strict=True):
        assert before.as_json() == after.as_json()
        assert np.array_equal(before.points, after.points)


@pytest.mark.parametrize(
    "typed",
    [
        {"clusters": 5},
        {"transform": "none"},
        {"transform": "clr"},
        {"column_transform": {"1": "none"}},
        {"scale": "minmax"},
        {"components": 2},
        {"covariance": "own"},
        {"covariance": "shared"},
        {"links": 7},
        {"balance": "weights"},
        {"distance": "manhattan"},
        {"method": "auto", "fuzzifier": 1.4},
    ],
    ids=str,
)
def test_whatever_was_typed_is_kept(skewed, typed):
    used = engine.cluster(skewed, **typed).settings_in_use
    assert used.method != "auto"
    for name, value in typed.items():
        kept = (
            value.items() <= used[name].items() if isinstance(value, dict) else used[name] == value
        )
        assert kept or name == "method"
    assert "covariance" not in typed or used.method == "gg"


@pytest.mark.parametrize(
    "typed", [{"fuzzifier": 2}, {"start": "reliable"}, {"start_centers": [[1], [2]]}]
)
def test_a_typed_fuzzifier_or_start_means_fcm_and_its_defaults(typed):
    assert configure(**typed) == configure(method="fcm", transform="none", wild="keep", **typed)


def test_defaults_follow_the_method_but_typed_values_stay():
    named = configure(method="fcm")
    assert changed(named) == {"method": "fcm"}
    assert configure(named, method="auto") == DEFAULTS
    assert configure(configure(transform="log"), method="gk").transform == "log"


def test_a_named_method_gets_a_transform_only_when_asked(skewed):
    assert engine.cluster(skewed, method="fcm").chosen.keys() <= {"method", "clusters", "set_aside"}
    asked = engine.cluster(skewed, method="kfcm", clusters=3, transform="auto")
    assert asked.chosen == {"method": "kfcm", "clusters": 3, "transform": "log"}
    assert not asked.alternatives


@settings(max_examples=40)
@given(
    st.integers(0, 9999),
    st.sampled_from([2, 3, 5, 9, 14, 30, 80]),
    st.sampled_from([1, 2, 5, 40]),
    st.sampled_from(["ratings", "skewed", "sparse", "repeats", "words", "collinear", "gaps"]),
    st.sampled_from(["auto", 2]),
)
def test_any_table_gets_a_fuzzy_answer_that_its_options_repeat(seed, rows, width, kind, clusters):
    rng, size = np.random.default_rng(seed), (rows, width)
    x = {
        "skewed": np.exp(3 * rng.normal(size=size)),
        "sparse": rng.normal(size=size) * (rng.random(size) < 0.05),
        "repeats": rng.normal(size=(6, width))[rng.integers(6, size=rows)],
        "collinear": rng.lognormal(size=(rows, 1)) * rng.random(width),
        "gaps": np.where(rng.random(size) < 0.1, np.nan, rng.random(size)),
    }.get(kind, rng.integers(1, 4, size).astype(float))
    x[:2] = [[7.0], [0.0]]  # so that something varies
    frame = pd.DataFrame(x).add_prefix("v")
    frame = frame.map("k{:g}".format) if kind == "words" and rows > 9 else frame
    result = engine.cluster(frame, clusters=clusters, features=list(frame))
    again = engine.cluster(frame, **json.loads(json.dumps(result.chosen)))
    assert result.fuzzifier > 1 and 1 <= len(result.decision.reasons) <= 3
    assert np.array_equal(result.memberships, again.memberships, equal_nan=True)


def test_progress_only_rises_and_cancel_is_heard_throughout(skewed):
    shares = []
    engine.cluster(skewed, progress=Progress(lambda share, _: shares.append(share)))
    assert min(np.diff(shares)) > -0.05 and max(np.diff(shares)) < 0.25 and shares[-1] > 0.9
    for moment in (0.12, 0.4, 0.65, 0.75):
        progress = Progress(lambda share, _: share > moment and progress.cancel())  # noqa: B023
        with pytest.raises(Cancelled):
            engine.cluster(skewed, progress=progress)


@given(st.integers(0, 9999))
def test_pairwise_ari_is_the_adjusted_rand_index(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, [[2], [3], [7]], (3, 60))
    expected = [[adjusted_rand_score(one, other) for other in labels] for one in labels]
    assert np.allclose(pairwise_ari(labels, labels), expected)


def test_every_weight_has_its_score_and_scores_mean_what_they_say():
    x, truth = around(np.random.default_rng(0), [[0, 0], [5, 0]], [300, 300])
    labels = np.array([truth, x[:, 1] > 0, np.where(x[:, 1] > 1, 2, truth)])
    view = views_of(Baseline.of(table_from(x), DEFAULTS), np.arange(600), UNWATCHED)[0]
    scores = Scores(view, labels, np.array([3, 1, 0]), {}, UNWATCHED)
    for name in {name for kind in weights().values() for name in kind}:
        assert np.isfinite(getattr(scores, name)).sum() == 3
    links = kneighbors_graph(view.x, 10).tocoo()
    cuts = [np.mean(own[links.row] != own[links.col]) / (2 * own.var()) for own in labels[:2]]
    assert scores.neighbors[:2] == pytest.approx(1 - np.array(cuts), abs=1e-3)
    assert scores.agreement[:2] == pytest.approx([0.75, 0.25], abs=1e-3)
    assert scores.fit[0] == scores.independent_fit[0] == 0 > scores.fit[1]
    alone = Scores(view, labels[:2], np.array([3, 1]), {}, UNWATCHED)  # so with no empty clusters
    for name in ("shared_fit", "straight_borders", "transition", "islands", "balance"):
        assert getattr(scores, name)[:2] == pytest.approx(getattr(alone, name), abs=1e-5)

"""Nothing is lost or leaked, and nothing that is stated contradicts the run."""

import re
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import engine
from engine.clustering.methods import METHODS, gk
from engine.core.examples import EXAMPLES
from engine.files.project import Project, save_project
from engine.options import DEFAULTS
from engine.presentation.paragraph import methods_paragraph, sources
from engine.presentation.tables.clusters import clusters_listing, indices_listing
from engine.presentation.tables.inputs import settings_listing
from engine.studies.stability import Stability

FCM = {"method": "fcm", "clusters": 3}


@pytest.fixture
def training(tmp_path):
    return Path(shutil.copy(EXAMPLES[2].path, tmp_path))


def test_a_prediction_never_replaces_the_training_file(training, tmp_path):
    result = engine.cluster(training, **FCM)
    engine.save(result, tmp_path / "model.fuzzydesk")
    new = [[5.0, 3.4, 1.5, 0.2]]
    for model in (result, engine.load(tmp_path / "model.fuzzydesk")):
        with pytest.raises(engine.InputError, match="input file"):
            engine.export(engine.predict(model, new), training)
    assert training.read_bytes() == EXAMPLES[2].path.read_bytes()


def test_an_input_is_known_after_it_was_moved(training, tmp_path):
    result = engine.cluster(training, **FCM)
    (tmp_path / "elsewhere").mkdir()
    moved = Path(shutil.move(training, tmp_path / "elsewhere"))
    with pytest.raises(engine.InputError, match="input file"):
        engine.export(result, moved)


def test_no_output_replaces_a_file_of_another_type(iris, training, tmp_path):
    result = engine.cluster(iris[0], **FCM)
    with pytest.raises(engine.InputError, match="must end in"):
        engine.save(result, training)
    assert training.read_bytes() == EXAMPLES[2].path.read_bytes()


def test_one_result_does_not_replace_a_project_of_several_runs(iris, tmp_path):
    result, path = engine.cluster(iris[0], **FCM), tmp_path / "work.fuzzydesk"
    engine.save(result, path)
    engine.save(engine.load(path), path)
    save_project(Project(result.table, result.settings, (result, result), 0), path)
    with pytest.raises(engine.InputError, match="holds 2 runs"):
        engine.save(engine.load(path), path)


@pytest.mark.parametrize("kind", [np.array, pd.DataFrame])
def test_editing_the_data_afterwards_changes_no_result(iris, kind):
    data = kind(iris[0].copy())
    result = engine.cluster(data, **FCM)
    (data.iloc if kind is pd.DataFrame else data)[0, 0] = 1e6
    assert result.summary.maximum.max() < 10


def test_neither_results_nor_defaults_can_be_edited(iris):
    result = engine.cluster(iris[0], **FCM)
    with pytest.raises(TypeError):
        result.settings.column_transform["1"] = "log"
    with pytest.raises(TypeError):
        result.settings.clusters = 5
    for array in (result.centers, result.memberships, result.labels, result.summary.mean):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert not DEFAULTS.column_transform


def test_an_unknown_name_is_an_error_everywhere(iris):
    result = engine.cluster(iris[0], **FCM)
    with pytest.raises(TypeError, match="stabilty"):
        result.having(stabilty=1)
    with pytest.raises(engine.InputError, match="no option"):
        engine.predict(result, iris[0], shete="a")


def test_canopy_stays_small_on_a_wide_table():
    x = np.random.default_rng(0).normal(size=(600, 1000))
    tracemalloc.start()
    engine.cluster(x, method="canopy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * x.nbytes


def test_a_method_that_runs_out_of_memory_loses_only_its_entry(iris, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(gk.AdaptiveNorm, "block_sums", exhausted)
    first, failed, last = engine.compare(iris[0], "fcm,gk,kmeans", **FCM).entries
    assert "not enough memory" in str(failed.failure)
    assert first.clusters == last.clusters == 3


@pytest.mark.parametrize("method", ["kmeans", "canopy"])
@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_few_wide_rows_does_not_matter(method, seed):
    rng = np.random.default_rng(seed)
    x, order = rng.normal(size=(12, 33)), rng.permutation(12)
    first, second = (engine.cluster(rows, method=method, clusters=3) for rows in (x, x[order]))
    assert adjusted_rand_score(first.labels[order], second.labels) == 1


def test_the_paragraph_says_which_sparse_column_was_kept(iris):
    frame = pd.DataFrame(iris[0], columns=list("abcd")).assign(e=1.5)
    frame.loc[::2, ["c", "d"]] = np.nan
    text = methods_paragraph(engine.cluster(frame, roles={"c": "feature"}, **FCM))
    assert "values missing were left out (d)" in text
    assert "The analyst kept c " in text
    assert "Constant columns were left out (e)" in text


def test_typical_rows_of_one_site_are_told_apart(iris):
    frame = pd.DataFrame(iris[0], columns=list("abcd")).assign(
        well=np.repeat(["W1", "W2", "W3"], 50)
    )
    dated = frame.assign(day=pd.date_range("2024-01-01", periods=150))
    for table, told in ((frame, " (row "), (dated, " (2024-")):
        for line in clusters_listing(engine.cluster(table, id="well", **FCM)).rows:
            typical = line[-1].splitlines()[-1]
            assert len(set(typical.split(", "))) == typical.count(told) == 3


def test_stability_is_graded_as_hennig_does():
    overlaps = np.array([0.85, 0.8, 0.75, 0.6, 0.59])
    stability = Stability(overlaps, overlaps, overlaps, overlaps, 100, 100, False)
    grades = ["highly stable", "stable", "stable", "doubtful", "not to be trusted"]
    assert [str(stability.grade(cluster)) for cluster in range(5)] == grades


def test_there_is_one_classification_entropy_and_its_formula_is_given(iris):
    result = engine.cluster(iris[0], **FCM)
    entropy = -(result.memberships * np.log(result.memberships)).sum() / 150
    (shown,) = (row for row in indices_listing(result).rows if "NCE" in row[0])
    assert shown[1] == pytest.approx(entropy / np.log(3)) and "H / ln c" in str(shown[2:])


def test_references_are_complete_and_the_automatic_fuzzifier_is_credited(iris):
    assert "2011, 28(8)" in METHODS["hfcm"].sources[0]
    assert all(re.search(r"\b(19|20)\d\d\b", s) for m in METHODS.values() for s in m.sources)
    for fuzzifier, credited in (("auto", True), (2, False)):
        result = engine.cluster(iris[0], fuzzifier=fuzzifier, **FCM)
        assert any(source.startswith("Yu, J., Cheng") for source in sources(result)) == credited


def test_the_settings_say_what_was_chosen_automatically(iris):
    for options, marked in (({}, True), (FCM, False)):
        shown = dict(settings_listing(engine.cluster(iris[0], **options)).rows)
        assert [
            shown[name].endswith("(automatic)") for name in ("Method", "Number of clusters")
        ] == [marked] * 2


@pytest.mark.parametrize("options", [{}, {"method": "fcm", "clusters": 5}])
def test_no_verdict_reassures_where_most_rows_lie_between_clusters(options):
    x = np.random.default_rng(0).normal(size=(300, 6))
    x[:150, 0] += 3.5
    for result in (engine.cluster(x, **options), engine.cluster(x, **options, fuzzifier=2.5)):
        between = int((result.memberships.max(1) < 0.6).sum())
        assert "nothing wrong" not in result.verdict.text
        assert f" {between} rows ({between / 300:.1%}) lie between" in result.verdict.text


def test_the_shares_in_a_sentence_are_those_of_the_final_clusters(shared_data):
    result = engine.cluster(shared_data / "jobs/store_customers.csv", clusters=4, aim="groups")
    shares = {f"{share:.0%}" for share in result.sizes / result.sizes.sum()}
    assert set(re.findall(r"\d+%", result.why)) <= shares


@pytest.mark.parametrize(
    "name", ["files/semarang.csv", "jobs/provinces_2019.xlsx", "real/fish.csv"]
)
def test_each_other_answer_is_another_and_has_its_own_caption(shared_data, name):
    result = engine.cluster(shared_data / name)
    others = result.alternatives
    assert len({str(other.title) for other in others}) == len(others) > 0
    for other in others:
        labels = engine.cluster(shared_data / name, **other.chosen).labels
        assert adjusted_rand_score(labels, result.labels) < 0.95

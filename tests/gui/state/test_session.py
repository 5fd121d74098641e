import shutil
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QObject
from sklearn.datasets import make_moons

from engine.core.messages import Fix, Text
from engine.run import cluster_table
from gui.state import history, loading
from gui.state.document import RowFilter

SIGNALS = ["table", "settings", "result", "styles", "prediction", "selection", "filter"]


def listen(session):
    heard = []
    for name in SIGNALS:
        getattr(session, f"{name}_changed").connect(lambda name=name: heard.append(name))
    return heard


def rerun(session, wait, **changes):
    session.change(**changes)
    session.run()
    wait(session)
    assert session.error is None


def test_the_result_is_the_engines_and_is_digested(iris_session):
    result = iris_session.result
    direct = cluster_table(iris_session.source_table, iris_session.settings)
    np.testing.assert_array_equal(result.memberships, direct.memberships)
    assert {"indices", "verdict", "description", "projection"} <= vars(result).keys()


def test_a_second_opinion_comes_after_the_result_and_is_no_work_to_save(session, wait, tmp_path):
    x = make_moons(300, noise=0.05, random_state=0)[0]
    np.savetxt(path := tmp_path / "moons.csv", x, delimiter=",", header="a,b", comments="")
    session.open(path)
    wait(session)
    seen = []

    def note():
        codes = [notice.code for notice in session.result.notices]
        seen.append(("not_round" in codes, session.state, len(session.history.past)))

    session.result_changed.connect(note)
    session.verdict_changed.connect(note)
    rerun(session, wait, method="fcm", clusters=2)
    (warned_at_once, *before), (warned_later, *after) = seen
    assert warned_later and not warned_at_once and before == after


def test_only_a_setting_that_matters_makes_the_result_out_of_date(iris_session):
    assert not iris_session.out_of_date
    iris_session.change(scale="mad")
    assert iris_session.out_of_date
    iris_session.change(scale="zscore")
    assert not iris_session.out_of_date


def test_a_refused_setting_changes_nothing(iris_session):
    before = iris_session.state
    for changes, option in (({"fuzzifier": 0.8}, "fuzzifier"), ({"label": "nope"}, "label")):
        iris_session.change(**changes)
        assert iris_session.error.option == option
        assert iris_session.state is before


def test_a_failed_run_keeps_the_last_result(iris_session, wait):
    result = iris_session.result
    iris_session.change(clusters=400)
    iris_session.run()
    wait(iris_session)
    assert iris_session.error.option == "clusters"
    assert iris_session.result is result


@pytest.mark.parametrize("name", ["absent.xlsx", "damaged.xlsx", "damaged.fuzzydesk"])
def test_a_failed_open_keeps_the_table_and_the_result(iris_session, wait, tmp_path, name):
    if name.startswith("damaged"):
        (tmp_path / name).write_bytes(b"PK\x03\x04" + bytes(range(200)))
    before = iris_session.state
    iris_session.open(tmp_path / name)
    wait(iris_session)
    assert name in str(iris_session.error)
    assert iris_session.state is before


def test_everything_is_undone_and_redone(iris_session, wait):
    session, states = iris_session, [iris_session.state]
    for step in (
        lambda: session.restyle(0, name="Small", color="#112233"),
        lambda: session.change(corrections={"B2": "9.9"}),
        lambda: session.change(roles={"Sepal width": "ignored"}),
        session.run,
        lambda: session.show_run(0),
    ):
        step()
        wait(session)
        assert session.state is not states[-1]
        states.append(session.state)
    for state in states[-2::-1]:
        session.undo()
        assert session.state is state
    assert session.table.columns[1].values[0] == 5.1
    for state in states[1:]:
        session.redo()
        assert session.state is state


def test_each_change_sends_only_its_own_signals(iris_session):
    heard = listen(iris_session)
    iris_session.restyle(1, name="B")
    iris_session.undo()
    iris_session.change(seed=5)
    iris_session.change(seed=5)
    iris_session.change(roles={"Sepal width": "ignored"})
    assert heard == ["styles", "styles", "settings", "table", "settings"]


def test_a_rerun_keeps_names_and_earlier_runs_bring_their_settings(iris_session, wait):
    iris_session.restyle(int(iris_session.result.labels[0]), name="Setosa")
    rerun(iris_session, wait, clusters=2, scale="none")
    result = iris_session.result
    assert result.names[result.labels[0]] == "Setosa"
    iris_session.show_run(0)
    assert (iris_session.settings.scale, iris_session.result.clusters) == ("zscore", 3)
    assert not iris_session.out_of_date


def test_leaving_the_selection_out_reruns_without_it(iris_session, wait):
    iris_session.select([7, 3, 7])
    assert iris_session.selection.tolist() == [3, 7]
    iris_session.leave_out_selection()
    wait(iris_session)
    assert np.flatnonzero(iris_session.result.labels < 0).tolist() == [3, 7]
    assert iris_session.settings.leave_out == (5, 9)


def test_filters_follow_the_result(iris_session, wait):
    session = iris_session
    session.set_filter(RowFilter("cluster", 2))
    assert session.visible_rows.tolist() == np.flatnonzero(session.result.labels == 2).tolist()
    rerun(session, wait, clusters=2)
    assert session.visible_rows is None
    session.set_filter(RowFilter("ambiguous", threshold=0.8))
    rerun(session, wait, clusters=4)
    expected = np.flatnonzero(session.result.memberships.max(1) < 0.8)
    assert session.visible_rows.tolist() == expected.tolist()


def test_a_fix_of_the_reading_reads_again_and_reruns(iris_session, wait):
    iris_session.select([149])
    iris_session.apply_fix(Fix(Text("Open"), {"range": "A1:F101"}))
    wait(iris_session)
    assert len(iris_session.table) == len(iris_session.result.table) == 100
    assert len(iris_session.runs) == 1
    assert not len(iris_session.selection)
    iris_session.undo()
    iris_session.undo()
    assert len(iris_session.table) == len(iris_session.result.table) == 150


def test_reload_keeps_settings_but_none_for_rows_that_changed(session, wait, iris_file, tmp_path):
    path = shutil.copy(iris_file, tmp_path / "flowers.csv")
    session.open(path)
    wait(session)
    session.change(scale="mad", leave_out=[3, 60, 120], corrections={"B4": "1", "B130": "2"})
    session.change(roles={"Sepal width": "ignored"})
    lines = path.read_text().splitlines()
    lines[59] = "F059,5,3,1,0.2,setosa"
    path.write_text("\n".join([*lines[:50], "F999,5,3,1,0.2,setosa", *lines[50:]]))
    session.reload()
    wait(session)
    settings = session.settings
    assert len(session.table) == 151
    assert (settings.scale, settings.roles) == ("mad", {"Sepal width": "ignored"})
    assert (settings.leave_out, settings.corrections) == ((3, 121), {"B4": "1", "B131": "2"})
    assert session.table.notices[0].code == "settings_dropped"


def test_a_large_file_is_read_in_a_child_process(session, wait, iris_file, monkeypatch):
    monkeypatch.setattr(loading, "ISOLATED_FROM_BYTES", 100)
    monkeypatch.setattr("engine.reading.sources.opening.open_source", pytest.fail)
    session.open(iris_file)
    wait(session)
    assert len(session.table) == 150


def test_a_study_stays_with_its_run_through_a_rename(iris_session, wait):
    iris_session.study("stability", lambda _: "studied")
    iris_session.restyle(0, name="A")
    wait(iris_session)
    assert (iris_session.result.stability, iris_session.result.names[0]) == ("studied", "A")


def test_a_study_goes_onto_the_run_that_adopts_one_of_its_entries(iris_session, wait):
    iris_session.apply_fix(Fix(Text("Run"), {"clusters": 4}), keep={"stability": "studied"})
    wait(iris_session)
    assert (iris_session.result.clusters, iris_session.result.stability) == (4, "studied")


def test_quiet_work_is_dropped_when_it_is_stale(iris_session, wait):
    class View(QObject):
        def show(self, value):
            shown.append(value)

    shown, view = [], View()
    iris_session.view_jobs.compute(lambda _: "replaced", view.show)
    iris_session.view_jobs.compute(lambda _: "wanted", view.show)
    assert not iris_session.busy
    wait(iris_session)
    iris_session.view_jobs.compute(lambda _: "of the old table", view.show)
    iris_session.change(roles={"Sepal width": "ignored"})
    wait(iris_session)
    assert shown == ["wanted"]


def test_memory_of_old_runs_is_given_back(iris_session, wait, monkeypatch):
    first = weakref.ref(iris_session.result.assignment.memberships)
    budget = 1.5 * history.footprint([iris_session.state])
    monkeypatch.setattr(history, "MOST_BYTES", budget)
    for seed in range(1, 12):
        rerun(iris_session, wait, seed=seed)
        assert history.footprint([iris_session.state, *iris_session.history.past]) <= budget
    assert first() is None
    assert 1 < len(iris_session.runs) < 12
    while iris_session.history.past:
        iris_session.undo()
    assert iris_session.settings.seed == 0


def test_work_is_unsaved_only_after_a_change(session, wait, iris_file):
    session.open(iris_file)
    wait(session)
    assert not session.unsaved
    session.change(seed=1)
    assert session.unsaved
    session.undo()
    assert not session.unsaved

"""The automatic answer in the window: its reasons, the other answers, and wild cells."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from engine.selection import decision


@pytest.fixture
def answered(window, wait, iris_file):
    window.session.open(iris_file, run=True)
    wait(window.session)
    window.workspace.go_to("results")
    return window.workspace


def shown_fields(form):
    return {name for name, field in form.fields.items() if not field.isHidden()}


def test_the_answer_explains_itself_and_the_settings_say_what_was_chosen(answered):
    result, form = answered.session.result, answered.setup.algorithm
    assert result.why in answered.results.verdict.why.text()
    assert shown_fields(form) == {"method", "aim", "clusters", "seed"}
    box = form.fields["method"].box
    assert box.currentText() == f"Automatic: {result.method.label}"
    assert [box.itemText(k) for k in (0, 1)] == ["Automatic", "Fuzzy c-means (FCM)"]
    box.activated.emit(1)
    assert answered.session.settings.method == "fcm" and "fuzzifier" in shown_fields(form)


def test_other_answers_can_be_tried_in_turn(answered, wait):
    session, others = answered.session, answered.results.verdict.others
    first = session.result
    assert len(others.buttons) == len(first.alternatives) > 1 and others.back.isHidden()
    for place, answer in enumerate(first.alternatives):
        others.buttons[place].click()
        wait(session)
        assert session.result.clusters == answer.clusters and not session.out_of_date
        assert [button.isEnabled() for button in others.buttons].index(False) == place
    others.back.click()
    assert session.result is first and session.settings.method == "auto"


def test_other_answers_are_never_sought_in_the_windows_thread(window, wait, iris_file, monkeypatch):
    threads, seek = [], decision._alternatives

    def watched(*arguments):
        threads.append(threading.current_thread())
        return seek(*arguments)

    monkeypatch.setattr(decision, "_alternatives", watched)
    session = window.session
    session.open(iris_file, run=True)
    wait(session)
    window.workspace.go_to("results")
    session.restyle(0, name="Kept")
    session.change(leave_out=[5])
    page = window.workspace.studies.open("scan")
    page.last.setValue(3)
    page.start()  # a second run, and then a study of it
    wait(session)
    assert all(run.alternatives for run in session.runs)
    assert len(threads) == 2 and threading.main_thread() not in threads


def test_wild_cells_can_be_visited_and_corrected(window, wait, qtbot, tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 3)) + np.repeat([20, 30], 100)[:, None]
    x[[10, 150], [1, 2]] *= 1000
    pd.DataFrame(x, columns=["Ca", "Mg", "Na"]).to_csv(tmp_path / "a.csv", index=False)
    session, workspace = window.session, window.workspace
    session.open(tmp_path / "a.csv", run=True)
    wait(session)
    view, notices = workspace.data.view, workspace.data.decisions.list
    for address in ("B12", "C152"):
        workspace.go_to("data")
        wait(session)
        notices.messages[[n.code for n in notices.notices].index("wild_cells")].buttons[0].click()
        wait(session)
        assert view.isVisible() and view.marked_addresses() == [address]
    qtbot.keyClick(view, Qt.Key.Key_3)
    qtbot.keyClicks(view.focusWidget(), "0")
    qtbot.keyClick(view.focusWidget(), Qt.Key.Key_Return)
    wait(session)
    assert session.settings.corrections == {"C152": "30"}

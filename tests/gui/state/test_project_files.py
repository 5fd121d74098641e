"""No save drops work that the user was not asked about."""

import random

import numpy as np
import pandas as pd
import pytest

from engine.files.project import load_project
from gui.state import history
from gui.state.project_files import WouldLoseWork
from gui.state.session import Session

SHEETS = ("Spring", "Autumn")


def write_book(path, seed=0):
    rng = np.random.default_rng(seed)
    with pd.ExcelWriter(path) as book:
        for sheet, rows in zip(SHEETS, (30, 24), strict=True):
            values = rng.normal(size=(rows, 3)) + 8 * (np.arange(rows) % 2)[:, None]
            pd.DataFrame(values, columns=["Ca", "Mg", "Na"]).to_excel(
                book, sheet_name=sheet, index=False
            )


def work_in(project):
    """Told apart in another way than the program's own."""
    runs = project.runs
    return {
        *(("run", run.table.source.checksum, run.memberships.round(9).tobytes()) for run in runs),
        *(("name", style.name) for run in runs for style in run.styles if style.name),
        *(
            ("cell", *cell)
            for each in (project, *runs)
            for cell in each.settings.corrections.items()
        ),
    }


class User:
    def __init__(self, session, wait, folder):
        self.session, self.wait = session, wait
        self.book, self.path = folder / "wells.xlsx", folder / "wells.fuzzydesk"

    def do(self, step, *args, **keywords):
        step(*args, **keywords)
        self.wait(self.session)

    def open_book(self):
        self.do(self.session.open, self.book)
        self.session.change(method="fcm", clusters=2)

    def work(self):
        self.session.change(corrections={"A3": "7.5"})
        self.do(self.session.run)
        self.session.restyle(0, name="Fresh")

    def save(self, agreed=False):
        """The question that was put instead, if any."""
        errors = []
        self.do(self.session.save, self.path, lambda: None, errors.append, agreed)
        assert all(isinstance(error, WouldLoseWork) for error in errors)
        return next(map(str, errors), None)

    def saved_work(self):
        return work_in(load_project(self.path)) if self.path.exists() else set()


@pytest.fixture
def user(session, wait, tmp_path):
    user = User(session, wait, tmp_path)
    write_book(user.book)
    user.open_book()
    return user


def test_a_sheet_comes_back_with_its_work(user, session):
    user.work()
    user.save()
    state, saved = session.state, user.saved_work()
    user.do(session.change, sheet="Autumn")
    assert (len(session.table), session.project_path) == (24, None)
    user.do(session.change, sheet="Spring")
    assert (session.state, session.project_path, session.unsaved) == (state, user.path, False)
    assert user.save() is None
    assert user.saved_work() == saved and len(saved) == 3


def test_work_on_a_sheet_that_was_left_still_counts_as_unsaved(user, session):
    user.work()
    state = session.state
    user.do(session.change, sheet="Autumn")
    user.save()
    assert not session.unsaved
    assert session.saves.unsaved == [state]


def test_reloading_an_unchanged_file_changes_nothing(user, session):
    user.work()
    state = session.state
    user.do(session.reload)
    assert session.state is state


def reload_other_data(user):
    write_book(user.book, seed=1)
    user.do(user.session.reload)


def run_until_the_first_is_dropped(user):
    for fuzzifier in (1.5, 1.6):
        user.session.change(fuzzifier=fuzzifier)
        user.do(user.session.run)


def recover_less(user):
    state = user.session.state
    user.session.begin(history.State(state.source_table, state.source_table), saved=False)


@pytest.mark.parametrize(
    "lose",
    [
        reload_other_data,
        run_until_the_first_is_dropped,
        recover_less,
        User.open_book,
        lambda user: user.do(user.session.change, sheet="Autumn"),
        lambda user: user.do(user.session.change, range="A1:C20"),
        lambda user: user.do(user.session.paste, "a\tb\n1\t2\n3\t5\n4\t4\n"),
        lambda user: user.session.undo(),
    ],
)
def test_a_project_is_replaced_with_less_only_by_consent(user, lose, monkeypatch):
    monkeypatch.setattr(history, "MOST_RUNS", 2)
    user.work()
    user.save()
    before = user.path.read_bytes()
    lose(user)
    assert "would be lost: 1 " in user.save()
    assert user.path.read_bytes() == before
    assert user.save(agreed=True) is None
    assert user.path.read_bytes() != before


def test_what_another_window_saved_meanwhile_is_kept(user, session, wait, tmp_path):
    user.save()
    other = User(Session(session), wait, tmp_path)
    other.do(other.session.open, user.path)
    other.work()
    assert other.save() is None
    session.change(seed=3)
    assert "1 run, 1 cluster name, 1 corrected cell" in user.save()


def test_what_was_taken_out_by_hand_needs_no_question(user, session):
    user.work()
    session.change(corrections={"A3": "7.5", "B5": "1"}, leave_out=[9])
    user.save()
    session.restyle(0, name="Young")
    session.change(corrections=None, leave_out=None)
    assert user.save() is None


def test_opening_does_not_displace_what_is_done_meanwhile(user, session, wait):
    user.work()
    session.open(user.book)
    session.restyle(1, name="Saline")
    wait(session)
    assert session.result.names == ["Fresh", "Saline"]
    assert "Open it again" in str(session.error)


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_steps_drops_saved_work_unasked(user, session, seed, monkeypatch):
    monkeypatch.setattr(history, "MOST_RUNS", 3)
    rng, overwritten, outcomes = random.Random(seed), set(), []

    def by_hand(edit):
        before = work_in(session.state)
        edit()
        overwritten.update(before - work_in(session.state))

    def correct():
        cell = {f"A{rng.randint(2, 5)}": str(rng.random())}
        by_hand(lambda: session.change(corrections={**session.settings.corrections, **cell}))

    def name():
        by_hand(lambda: session.restyle(rng.randrange(2), name=f"Name {rng.random()}"))

    def save():
        before = user.saved_work()
        question, lost = user.save(), before - work_in(session.state)
        outcomes.append(bool(question))
        if question:
            assert lost, "a needless question"
            assert user.saved_work() == before
            user.save(agreed=rng.random() < 0.5)
        else:
            assert lost <= overwritten
            assert user.saved_work() == work_in(session.state)

    steps = {
        user.open_book: 1,
        lambda: user.path.exists() and session.open(user.path): 1,
        lambda: session.change(sheet=rng.choice(SHEETS)): 2,
        lambda: session.change(range=rng.choice([None, "A1:C20"])): 1,
        lambda: (write_book(user.book, rng.randrange(3)), session.reload()): 1,
        lambda: session.runs and session.show_run(rng.randrange(len(session.runs))): 1,
        correct: 3,
        session.run: 3,
        name: 3,
        session.undo: 3,
        session.redo: 1,
        save: 6,
    }
    for step in rng.choices(list(steps), list(steps.values()), k=70):
        session.change(method="fcm", clusters=2) if step == session.run else None
        user.do(step)
    assert set(outcomes) == {True, False}

"""The child imports the functions that it runs, so they come from a module on the path."""

import importlib
import multiprocessing

import numpy as np
import pytest

from engine.core.child_process import run_isolated
from engine.core.messages import InputError, set_language
from engine.core.progress import Cancelled, Progress
from engine.options import configure
from engine.reading import read_table

WORK = """
import os, time
from engine.core.messages import Text, language

def echo(*args, progress):
    progress.part(0.5, 1, Text("Sheet"))
    return language(), args

def hang(progress):
    progress.update(0.5)
    time.sleep(600)

def die(progress):
    os._exit(1)

def fail(progress):
    raise KeyError("a fault")
"""


@pytest.fixture
def work(tmp_path, monkeypatch):
    (tmp_path / "isolated_work.py").write_text(WORK)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("isolated_work")
    assert not multiprocessing.active_children()


def test_values_language_and_progress_cross_over(work):
    numbers = np.random.default_rng(0).random((70_000, 3))
    cells = np.array(["水", None, 1.5] * 15_000, object)
    sent = (numbers, np.asfortranarray(numbers), numbers[:, 1], numbers[::2, :2], cells, cells)
    heard = []
    set_language("zh")
    progress = Progress(lambda share, stage: heard.append((share, stage.template)), stop=0.5)
    code, received = run_isolated(work.echo, *sent, progress=progress)
    assert (code, heard) == ("zh", [(0.25, "Sheet")])
    for before, after in zip(sent, received, strict=True):
        np.testing.assert_array_equal(after, before, strict=True)
    assert received[-1] is received[-2]


def test_a_cancel_ends_the_child(work):
    progress = Progress(lambda share, stage: progress.cancel())
    with pytest.raises(Cancelled):
        run_isolated(work.hang, progress=progress)


def test_a_dead_child_and_a_fault_are_reported(work):
    with pytest.raises(InputError, match="stopped unexpectedly"):
        run_isolated(work.die)
    with pytest.raises(RuntimeError, match="a fault"):
        run_isolated(work.fail)


def test_reading_and_its_refusals(tmp_path):
    (path := tmp_path / "table.csv").write_text("n;load\n4;1,234\n2;2,345\n")
    with pytest.raises(InputError) as refusal:
        run_isolated(read_table, path, configure())
    table = run_isolated(read_table, path, configure(**refusal.value.fixes[0].changes))
    assert table.column("load").values.tolist() == [1234, 2345]

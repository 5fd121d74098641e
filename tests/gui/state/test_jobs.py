import gc
import threading

import pytest
from PySide6.QtCore import QObject

from engine.core.messages import InputError, Text
from gui.state.jobs import GarbageCollector, Job
from gui.state.session import ANALYZE


def endless(progress):
    while True:
        progress.part(0.25, 1, Text("Working"))
        progress.cancelled.wait(0.005)


def test_work_is_done_in_another_thread_and_delivered_in_this_one(session, wait):
    seen = []

    def done(worker):
        seen.extend([worker, threading.get_ident()])

    session.start(Job(lambda _: threading.get_ident(), done, pytest.fail))
    assert session.busy
    wait(session)
    assert seen[0] != seen[1] == threading.get_ident()
    assert not session.busy


def test_progress_is_reported_and_cancel_ends_it_at_once(session, wait, qtbot):
    heard = []
    session.jobs.progressed.connect(lambda job: heard.append((job.share, str(job.stage))))
    session.start(Job(endless, pytest.fail, pytest.fail))
    qtbot.waitUntil(lambda: (0.25, "Working") in heard)
    session.jobs.cancel()
    assert not session.busy
    wait(session)


def test_work_that_ignores_cancel_is_dropped_and_the_next_job_follows(session, wait):
    release, outcomes = threading.Event(), []
    session.start(Job(lambda _: release.wait(), outcomes.append, pytest.fail))
    session.jobs.cancel()
    session.start(Job(lambda _: "second", outcomes.append, pytest.fail))
    release.set()
    wait(session)
    assert outcomes == ["second"]


def test_lack_of_memory_is_a_plain_message(session, wait):
    def work(_):
        raise MemoryError

    session.start(Job(work, pytest.fail, session.set_error))
    wait(session)
    assert isinstance(session.error, InputError)
    assert "not enough memory" in str(session.error)


def test_an_unexpected_error_reaches_the_hook_and_frees_the_queue(session, wait, qtbot):
    with qtbot.captureExceptions() as caught:
        session.start(Job(lambda _: 1 / 0, pytest.fail, pytest.fail))
        wait(session)
    assert [kind for kind, _, _ in caught] == [ZeroDivisionError]
    assert not session.busy


@pytest.mark.parametrize("pause", [0, 300])
def test_a_cancelled_analysis_that_cannot_stop_holds_up_nothing(session, wait, qtbot, pause):
    stuck, done = threading.Event(), []
    session.start(Job(lambda _: stuck.wait(20), pytest.fail, pytest.fail, kind=ANALYZE))
    session.jobs.cancel()
    assert not session.busy
    qtbot.wait(pause)
    session.start(Job(lambda _: "next", done.append, pytest.fail))
    qtbot.waitUntil(lambda: done == ["next"], timeout=5000)
    assert not session.jobs.idle
    stuck.set()
    wait(session)


def test_closing_waits_for_the_worker(session):
    session.start(Job(endless, pytest.fail, pytest.fail))
    worker = session.jobs._worker
    session.close()
    assert worker.isFinished()


def test_garbage_is_collected_only_by_the_timer(qtbot):
    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            threads.append(threading.get_ident())

    threads, owner = [], QObject()
    gc.enable()
    collector = GarbageCollector(owner)
    worker = threading.Thread(target=lambda: [Cycle() and None for _ in range(5000)])
    worker.start()
    worker.join()
    assert not threads
    collector.collect()
    assert set(threads) == {threading.get_ident()}

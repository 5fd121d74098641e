"""How soon the window is up, and how long its event loop ever pauses on a large table.

Run as `python -m benchmarks.window [ROWS]`. Without a display, Qt paints off screen.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unittest.mock import patch

import numpy as np

from tools.dev import ROOT

from .common import mixture, print_table, whole_process, write_workbook

if TYPE_CHECKING:
    from gui.window.main_window import MainWindow

ROWS, FEATURES, CLUSTERS = 300_000, 20, 5
STARTS = 5
START_GOAL, MEMORY_GOAL = 1.5, 2048  # seconds, MiB
PAUSE_GOAL = 300  # ms
BRISK, BRISK_GOAL = ("run", "scroll", "select"), 100  # on up to `ROWS` rows
Gesture = Callable[[], object]


class Timing(NamedTuple):
    """In seconds."""

    total: float
    pause: float  # the longest of the event loop
    effort: float  # the most processor time in a pause, which other programs do not lengthen
    standstill: float  # the longest of the progress bar


_FIRST_PAINT = """
import gui.window.app
from PySide6.QtTest import QTest
window = gui.window.app.start()
assert QTest.qWaitForWindowExposed(window)
window.repaint()
print(flush=True)
window.close()
"""


def report(rows: int = ROWS) -> None:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, FUZZYDESK_HOME=folder):
        if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        start = float(np.median([_start_time() for _ in range(STARTS)]))
        path = write_workbook(Path(folder, "large.xlsx"), mixture(rows, FEATURES, CLUSTERS, 2))
        code = "import sys, benchmarks.window as w; w.record_timings(sys.argv[1])"
        peak = whole_process([sys.executable, "-c", code, path]).memory
        timings = json.loads(path.with_suffix(".json").read_text())
    goals = dict.fromkeys(BRISK if rows <= ROWS else (), BRISK_GOAL)
    print_table(
        f"The window on {rows:,} × {FEATURES}: the longest pauses",
        ["Work", "In all (s)", "Pause (ms)", "CPU in a pause (ms)", "Goal (ms)", "Bar still (s)"],
        [
            (name, total, 1e3 * pause, 1e3 * effort, goals.get(name, PAUSE_GOAL), round(still, 1))
            for name, (total, pause, effort, still) in timings.items()
        ],
    )
    print_table(
        "The window's start and memory",
        ["", "Measured", "Goal"],
        [
            ("Until the window is up (s)", start, START_GOAL),
            ("Peak, with child processes (MiB)", round(peak), MEMORY_GOAL),
        ],
    )


def record_timings(name: str) -> None:
    """In a process of its own, which the window sets up as it does for a user."""
    import gui.window.app

    window, path = gui.window.app.start(), Path(name)
    sys.excepthook = sys.__excepthook__
    window.showNormal()
    window.resize(1366, 700)
    timed(window, [lambda: None])  # the welcome page is read for a moment
    timings = {work: timed(window, steps) for work, steps in _work(window, path)}
    path.with_suffix(".json").write_text(json.dumps(timings))
    window.session.begin(window.session.state)  # with nothing to save
    window.close()


def _start_time() -> float:
    begun, command = time.perf_counter(), [sys.executable, "-c", _FIRST_PAINT]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as child:
        assert child.stdout and child.stdout.readline()
        return time.perf_counter() - begun


def _work(window: "MainWindow", path: Path) -> Iterator[tuple[str, Iterable[Gesture]]]:
    from gui.panels.grid.model import Sorting
    from gui.panels.grid.view import GridView

    session, workspace = window.session, window.workspace
    yield "open", [partial(window.opener.open, path)]
    yield "run", [window.run]
    assert session.result
    workspace.go_to("data")
    grid = workspace.data.findChild(GridView)
    assert grid
    bar, rows = grid.verticalScrollBar(), len(session.result.table)
    yield "scroll", [partial(bar.setValue, row) for row in range(0, rows, rows // 20)]
    scattered = np.flatnonzero(session.result.labels == 0)
    selections = grid.selectAll, partial(grid.selectRow, 9), partial(session.select, scattered)
    yield "select", [*selections, partial(session.select, ())]
    fields, orders = grid.grid.content.fields, ((0, 0), (1, 0), (1, 1), (4, 0), (4, 1))
    sortings = [Sorting(fields[column].key, bool(descending)) for column, descending in orders]
    yield "sort", [partial(grid.columns.sort_requested.emit, each) for each in sortings]
    yield "redraw", [partial(workspace.plots.show_plot, plot) for plot in workspace.plots.plots]
    with patch("gui.window.saving.file_to_write", return_value=path.with_name("clusters.xlsx")):
        window.recovery.copy_now()  # at the worst moment for memory
        yield "export", [window.saver.export]
    assert path.with_name("clusters.xlsx").exists() and window.recovery.path().exists()


def timed(window: "MainWindow", steps: Iterable[Gesture]) -> Timing:
    """Each step is taken within the event loop, and lasts until its work has ended and is drawn."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    session, loop = window.session, QEventLoop()
    queues = *session.queues, window.recovery.jobs
    total = pause = effort = standstill = share = 0.0
    last = moved = busy_until = time.perf_counter()
    clock = time.thread_time()

    def beat() -> None:
        nonlocal pause, effort, clock, standstill, share, last, moved, busy_until
        now, job = time.perf_counter(), session.jobs.current
        if now - last > 0.05 or not all(queue.idle for queue in queues):
            busy_until = now
        if job is None or job.share != share:
            share, moved = job.share if job else 0, now
        pause, standstill, last = max(pause, now - last), max(standstill, now - moved), now
        effort, clock = max(effort, time.thread_time() - clock), time.thread_time()
        if now - busy_until > 0.2:
            loop.quit()

    pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    pulse.timeout.connect(beat)
    pulse.start()
    for step in steps:
        begun = last = moved = busy_until = time.perf_counter()
        QTimer.singleShot(0, step)
        loop.exec()
        total += busy_until - begun
        assert session.error is None, session.error
    pulse.stop()
    return Timing(total, pause, effort, standstill)


if __name__ == "__main__":
    report(*map(int, sys.argv[1:]))

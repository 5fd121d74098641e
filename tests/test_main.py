"""The program as a process of its own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from engine.core.examples import EXAMPLES

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = [sys.executable, ROOT / "main.py"]
WELLS = EXAMPLES[0].path
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, pipes and links")


def finished(command, **environment):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    kept = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(command, capture_output=True, env=kept | {"LANGUAGE": "en"} | environment)
    assert done.returncode == 0, done.stderr
    return done


def test_a_console_without_chinese_gets_lossless_json_and_no_error():
    command = [*PROGRAM, "inspect", WELLS, "--lang", "zh"]
    answer = json.loads(finished([*command, "--json"], PYTHONIOENCODING="ascii").stdout)
    assert "µS/cm" in [column["unit"] for column in answer["columns"]]
    assert not answer["notices"][0]["text"].isascii()
    assert b"uS/cm" in finished(command, PYTHONIOENCODING="ascii").stdout


def test_a_run_needs_neither_qt_nor_a_console(tmp_path):
    script = (
        "import sys, main; sys.stdout = sys.stderr = None;"
        "assert main.main() == 0; assert 'PySide6' not in sys.modules"
    )
    command = [sys.executable, "-c", script, "run", WELLS, "-o", tmp_path / "out.xlsx"]
    finished(command, PYTHONPATH=str(ROOT))
    assert (tmp_path / "out.xlsx").exists()


def test_the_report_needs_no_display(tmp_path):
    done = finished([*PROGRAM, "run", WELLS, "--report", tmp_path / "报告.pdf", "--json"])
    assert json.loads(done.stdout)["clusters"] == 4
    assert (tmp_path / "报告.pdf").read_bytes().startswith(b"%PDF")


@posix
def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "--help"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_printing_to_a_full_disk_is_a_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*PROGRAM, "--help"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@posix
def test_ctrl_c_ends_quietly_and_leaves_nothing(tmp_path):
    watcher, terminal = os.openpty()
    endless = ["--clusters", "4", "--tol", "0", "--max-iter", "100000000", "--folder", tmp_path]
    with subprocess.Popen(
        [*PROGRAM, "run", WELLS, *endless],
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        os.close(terminal)  # so that reading ends with the child
        try:
            assert b"%" in os.read(watcher, 200)
            child.send_signal(signal.SIGINT)
            assert child.wait(30) == 130
        finally:
            child.kill()
    with suppress(OSError):  # Linux says so when nothing is left to read
        assert b"Traceback" not in os.read(watcher, 10_000)
    assert not list(tmp_path.iterdir())
    os.close(watcher)


@posix
def test_the_engine_works_as_part_of_the_installed_package(tmp_path):
    (tmp_path / "fuzzydesk").symlink_to(ROOT)
    script = """
import sys
from fuzzydesk import engine
assert "numpy" not in sys.modules
result = engine.cluster([[0], [1], [10], [11], [12]], clusters=2)
engine.save(result, sys.argv[1])
assert engine.load(sys.argv[1]).labels.tolist() == [1, 1, 0, 0, 0]
assert not {"engine", "gui", "PySide6", "pandas"} & set(sys.modules)
"""
    command = [sys.executable, "-P", "-c", script, tmp_path / "p.fuzzydesk"]
    finished(command, PYTHONPATH=str(tmp_path))

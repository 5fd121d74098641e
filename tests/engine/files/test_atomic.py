import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.core.progress import Cancelled
from engine.files.atomic import OutputError, free_name, replacing
from engine.table.table import Source


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "结果 一.xlsx"
    path.write_text("old")
    return path


def write(path, inputs=(), failure=None):
    with replacing(path, [".xlsx"], inputs) as temporary:
        temporary.write_text("new")
        temporary.with_name("a library's own").write_text("litter")
        if failure:
            raise failure


def only(path):
    return list(path.parent.iterdir()) == [path] and path.read_text()


def test_replaces_without_litter(old):
    write(old)
    assert only(old) == "new"


@pytest.mark.parametrize("failure", [Cancelled, KeyboardInterrupt, MemoryError])
def test_a_failure_leaves_the_old_file(old, failure):
    with pytest.raises(failure):
        write(old, failure=failure)
    assert only(old) == "old"


def test_a_full_disk_is_named(old):
    with pytest.raises(OutputError, match="disk is full") as raised:
        write(old, failure=OSError(errno.ENOSPC, "No space"))
    assert raised.value.option == "output"
    assert only(old) == "old"


def refuse(*_, **__):
    raise PermissionError(errno.EACCES, "Permission denied")


@pytest.mark.parametrize("step", ["open", "replace"])
def test_a_file_that_is_open_in_excel_gets_another_name_offered(old, monkeypatch, step):
    with monkeypatch.context() as patch, pytest.raises(OutputError, match="Excel") as raised:
        patch.setattr(Path, step, refuse)
        write(old)
    assert raised.value.suggestion.name == "结果 一 (2).xlsx"
    assert raised.value.suggestion.name in str(raised.value)
    assert only(old) == "old"


@pytest.mark.parametrize("step", ["open", "replace"])
def test_a_file_that_is_held_for_a_moment_is_tried_again(old, monkeypatch, step):
    real, attempts = getattr(Path, step), []

    def held_at_first(path, *args, **keywords):
        if args in (("r+b",), (old,)):
            attempts.append(path)
            if attempts.count(path) < 3:
                refuse()
        return real(path, *args, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, held_at_first)
        write(old)
    assert len(attempts) >= 3
    assert only(old) == "new"


def test_a_held_new_file_is_not_blamed_on_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(OutputError, match="virus scanner"):
        write(tmp_path / "new.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_read_only_file_is_named_as_such(old, monkeypatch):
    monkeypatch.setattr(Path, "open", refuse)
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(OutputError, match="It is read-only"):
        write(old)


def test_a_read_only_folder_gets_another_one_offered(old, monkeypatch):
    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(OutputError, match="folder is read-only") as raised:
        write(old)
    assert raised.value.suggestion.parent == Path.home()
    assert only(old) == "old"


def test_a_missing_folder_and_a_folder_as_the_name(tmp_path):
    with pytest.raises(OutputError, match="no folder"):
        write(tmp_path / "absent" / "a.xlsx")
    with pytest.raises(OutputError, match="is a folder"):
        write(tmp_path)


def test_the_input_is_refused_under_any_name(old):
    alias = old.with_name("alias.xlsx")
    os.link(old, alias)
    with pytest.raises(OutputError, match="input file"):
        write(alias, [Source(path=name) for name in (None, "absent.csv", str(old))])
    assert old.read_text() == "old"


@pytest.mark.skipif(os.name == "nt", reason="POSIX links and modes")
def test_a_link_and_the_mode_are_kept(old):
    link = old.with_name("link.xlsx")
    link.symlink_to(old)
    old.chmod(0o640)
    write(link)
    assert link.is_symlink() and old.read_text() == "new"
    assert old.stat().st_mode & 0o777 == 0o640


def test_only_what_an_ended_process_left_is_swept(old):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    dead, alive = (old.with_name(f".fuzzydesk-{p}-0123abcd.tmp") for p in (ended.pid, os.getpid()))
    dead.mkdir()
    alive.mkdir()
    write(old)
    assert set(old.parent.iterdir()) == {old, alive}


def test_free_name(old):
    second = free_name(old)
    assert second == free_name(second) == old.with_name("结果 一 (2).xlsx")
    second.touch()
    assert free_name(old).name == free_name(second).name == "结果 一 (3).xlsx"

import configparser
import plistlib
import shlex
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QFileInfo

from engine.core.about import WINDOWED_PROGRAM
from engine.core.messages import InputError
from gui.platform import shortcut

AWKWARD = ["/opt/模糊 聚类/100% $sure/python", "main.py"]


def test_the_command_starts_this_installation():
    command = shortcut.launch_command()
    assert all(Path(word).is_file() for word in command)
    assert command[1].endswith("main.py")


def test_linux_gets_a_desktop_entry(tmp_path, monkeypatch):
    monkeypatch.setattr(shortcut, "launch_command", lambda: AWKWARD)
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(shortcut.create_shortcut(tmp_path, "linux"), "utf-8")
    fields = entry["Desktop Entry"]
    assert fields["Exec"] == r'"/opt/模糊 聚类/100%% \\$sure/python" "main.py" %f'
    assert Path(fields["Icon"]).is_file()


def test_macos_gets_an_application(tmp_path, monkeypatch):
    monkeypatch.setattr(shortcut, "launch_command", lambda: AWKWARD)
    contents = shortcut.create_shortcut(tmp_path, "darwin") / "Contents"
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    script = (contents / "MacOS" / facts["CFBundleExecutable"]).read_text("utf-8")
    assert shlex.split(script.splitlines()[1]) == ["exec", *AWKWARD]
    assert (contents / "Resources" / facts["CFBundleIconFile"]).is_file()


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' shell")
def test_windows_gets_a_link(tmp_path, monkeypatch):
    command = [sys.executable, r"C:\我的 程序\main.py"]
    monkeypatch.setattr(shortcut, "launch_command", lambda: command)
    (folder := tmp_path / "桌面").mkdir()
    link = shortcut.create_shortcut(folder)
    assert QFileInfo(link).symLinkTarget() == Path(sys.executable).as_posix()
    assert f'"{command[1]}"'.encode("utf-16-le") in link.read_bytes()


def test_a_bundle_is_started_without_a_console(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "fuzzydesk"))
    assert shortcut.launch_command() == [sys.executable]
    (tmp_path / WINDOWED_PROGRAM).touch()
    assert shortcut.launch_command() == [str(tmp_path / WINDOWED_PROGRAM)]


def test_a_failure_is_a_plain_message(tmp_path):
    with pytest.raises(InputError, match="could not be made"):
        shortcut.create_shortcut(tmp_path / "absent", "linux")

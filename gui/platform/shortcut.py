"""A shortcut to the window on the user's desktop. It needs no display."""

import plistlib
import shlex
import shutil
import sys
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from engine.core.about import RESOURCES, WINDOWED_PROGRAM
from engine.core.messages import InputError, Text
from gui.platform.windows_link import write_link

ICONS = RESOURCES / "icons"
Place = QStandardPaths.StandardLocation


def create_shortcut(folder: Path | None = None, system: str = sys.platform) -> Path:
    """Returns the shortcut's path. On Linux, the applications menu gets one too."""
    make = {"win32": _windows_link, "darwin": _mac_app}.get(system, _desktop_entry)
    try:
        if folder is None and make is _desktop_entry:
            make(_place(Place.ApplicationsLocation), launch_command())
        return make(folder or _place(Place.DesktopLocation), launch_command())
    except OSError as error:
        message = Text("The shortcut could not be made: {reason}", reason=str(error))
        raise InputError(message) from error


def launch_command() -> list[str]:
    """What starts this very installation, without a console."""
    bundled, program = getattr(sys, "frozen", False), Path(sys.executable)
    windowed = program.with_name(WINDOWED_PROGRAM if bundled else "pythonw.exe")
    script = [] if bundled else [str(RESOURCES.parent / "main.py")]
    return [str(windowed if windowed.exists() else program), *script]


def _place(kind: Place) -> Path:
    folder = Path(QStandardPaths.writableLocation(kind))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _windows_link(folder: Path, command: list[str]) -> Path:
    path = folder / "FuzzyDesk.lnk"
    write_link(path, command, ICONS / "fuzzydesk.ico")
    return path


def _mac_app(folder: Path, command: list[str]) -> Path:
    contents = folder / "FuzzyDesk.app" / "Contents"
    for part in ("MacOS", "Resources"):
        (contents / part).mkdir(parents=True, exist_ok=True)
    facts = {
        "CFBundleName": "FuzzyDesk",
        "CFBundleExecutable": "fuzzydesk",
        "CFBundleIconFile": "fuzzydesk.icns",
        "CFBundlePackageType": "APPL",
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(facts))
    shutil.copyfile(ICONS / "fuzzydesk.icns", contents / "Resources" / "fuzzydesk.icns")
    _write_program(contents / "MacOS" / "fuzzydesk", ["#!/bin/sh", "exec " + shlex.join(command)])
    return contents.parent


def _desktop_entry(folder: Path, command: list[str]) -> Path:
    # The format unescapes twice: once as a string, and once as a command.
    escapes = {ord(sign): "\\\\" + sign for sign in '"`$'} | {ord("\\"): "\\" * 4, ord("%"): "%%"}
    words = " ".join(f'"{word.translate(escapes)}"' for word in command)
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=FuzzyDesk",
        "GenericName=Fuzzy clustering",
        "GenericName[zh_CN]=模糊聚类",
        f"Exec={words} %f",
        f"Icon={ICONS / 'fuzzydesk.png'}",
        "Terminal=false",
        "Categories=Science;DataVisualization;Education;",
        "StartupWMClass=FuzzyDesk",
    ]
    return _write_program(folder / "fuzzydesk.desktop", lines)


def _write_program(path: Path, lines: list[str]) -> Path:
    path.write_text("\n".join(lines) + "\n", "utf-8")
    path.chmod(0o755)
    return path

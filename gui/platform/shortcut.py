"""A shortcut to the window on the user's desktop. It needs no display."""

import ctypes
import plistlib
import shlex
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from engine.core.about import RESOURCES, WINDOWED_PROGRAM
from engine.core.messages import InputError, Text

ICONS = RESOURCES / "icons"
Location = QStandardPaths.StandardLocation

# The identifiers of Windows' class and interfaces for links.
_SHELL_LINK, _I_SHELL_LINK_W, _I_PERSIST_FILE = (
    uuid.UUID(f"{number:08x}-0000-0000-c000-000000000046").bytes_le
    for number in (0x21401, 0x214F9, 0x10B)
)
_IN_PROCESS = 1
# The slots of the methods in their interfaces.
_QUERY_INTERFACE, _RELEASE, _SAVE, _SET_ARGUMENTS, _SET_ICON, _SET_PATH = 0, 2, 6, 11, 17, 20


def create_shortcut(folder: Path | None = None, system: str = sys.platform) -> Path:
    """Make the shortcut, and return its path. On Linux, the applications menu gets one too."""
    make = {"win32": _windows_link, "darwin": _mac_app}.get(system, _desktop_entry)
    try:
        if folder is None and make is _desktop_entry:
            make(_standard_folder(Location.ApplicationsLocation), launch_command())
        return make(folder or _standard_folder(Location.DesktopLocation), launch_command())
    except OSError as error:
        message = Text("The shortcut could not be made: {reason}", reason=str(error))
        raise InputError(message) from error


def launch_command() -> list[str]:
    """The command that starts this very installation, without a console."""
    bundled, program = getattr(sys, "frozen", False), Path(sys.executable)
    windowed = program.with_name(WINDOWED_PROGRAM if bundled else "pythonw.exe")
    script = [] if bundled else [str(RESOURCES.parent / "main.py")]
    return [str(windowed if windowed.exists() else program), *script]


def _standard_folder(kind: Location) -> Path:
    folder = Path(QStandardPaths.writableLocation(kind))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _windows_link(folder: Path, command: list[str]) -> Path:
    """Write a .lnk file through the shell's COM interface. Scripts would garble Chinese paths."""
    if sys.platform != "win32":
        raise OSError("not on Windows")

    def call(interface: ctypes.c_void_p, slot: int, *arguments: object) -> None:
        methods = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
        kinds = [ctypes.c_void_p] * (1 + len(arguments))  # which take text and small numbers too
        ctypes.WINFUNCTYPE(ctypes.HRESULT, *kinds)(methods[slot])(interface, *arguments)

    path = folder / "FuzzyDesk.lnk"
    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    with ExitStack() as cleanup:
        if ctypes.windll.ole32.CoInitialize(None) >= 0:  # or else this thread has done it already
            cleanup.callback(ctypes.windll.ole32.CoUninitialize)
        create = ctypes.oledll.ole32.CoCreateInstance
        create(_SHELL_LINK, None, _IN_PROCESS, _I_SHELL_LINK_W, ctypes.byref(link))
        cleanup.callback(call, link, _RELEASE)
        call(link, _SET_PATH, command[0])
        call(link, _SET_ARGUMENTS, subprocess.list2cmdline(command[1:]))
        call(link, _SET_ICON, str(ICONS / "fuzzydesk.ico"), 0)
        call(link, _QUERY_INTERFACE, _I_PERSIST_FILE, ctypes.byref(file))
        cleanup.callback(call, file, _RELEASE)
        call(file, _SAVE, str(path), True)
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

"""Writing a .lnk file with Windows' own shell. Its scripting hosts would garble Chinese paths."""

import ctypes
import subprocess
import sys
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

_SHELL_LINK, _I_SHELL_LINK_W, _I_PERSIST_FILE = (
    uuid.UUID(f"{number:08x}-0000-0000-c000-000000000046").bytes_le
    for number in (0x21401, 0x214F9, 0x10B)
)
_IN_PROCESS = 1
# The places of the methods in their interfaces.
_QUERY_INTERFACE, _RELEASE, _SAVE, _SET_ARGUMENTS, _SET_ICON, _SET_PATH = 0, 2, 6, 11, 17, 20


def write_link(path: Path, command: Sequence[str], icon: Path) -> None:
    """Raises OSError when Windows refuses."""
    if sys.platform != "win32":
        raise OSError("not on Windows")

    def call(interface: ctypes.c_void_p, place: int, *arguments: object) -> None:
        methods = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
        kinds = [ctypes.c_void_p] * (1 + len(arguments))  # which take text and small numbers too
        ctypes.WINFUNCTYPE(ctypes.HRESULT, *kinds)(methods[place])(interface, *arguments)

    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    with ExitStack() as cleanup:
        if ctypes.windll.ole32.CoInitialize(None) >= 0:  # or else this thread has done it already
            cleanup.callback(ctypes.windll.ole32.CoUninitialize)
        create = ctypes.oledll.ole32.CoCreateInstance
        create(_SHELL_LINK, None, _IN_PROCESS, _I_SHELL_LINK_W, ctypes.byref(link))
        cleanup.callback(call, link, _RELEASE)
        call(link, _SET_PATH, command[0])
        call(link, _SET_ARGUMENTS, subprocess.list2cmdline(command[1:]))
        call(link, _SET_ICON, str(icon), 0)
        call(link, _QUERY_INTERFACE, _I_PERSIST_FILE, ctypes.byref(file))
        cleanup.callback(call, file, _RELEASE)
        call(file, _SAVE, str(path), True)

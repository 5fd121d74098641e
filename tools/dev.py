"""Set up an environment in .venv if need be, then run, test or lint FuzzyDesk in it.

python tools/dev.py run [ARGUMENTS]     the window, or the command line
python tools/dev.py test [ARGUMENTS]    pytest, on all cores
python tools/dev.py lint                ruff, mypy and the layers
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Qt's wheels leave these to the system. Desktops have most of them; servers have few.
QT_LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "glib-2.0": "libglib2.0-0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-shape": "libxcb-shape0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
}
FONTS = ["fonts-dejavu-core", "fonts-wqy-microhei"]


def environment(folder: Path, requirements: list[str]) -> str:
    """The Python of a virtual environment that has these packages, made now if need be."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    record = folder / "installed.txt"
    if not python.exists() or not record.exists():
        venv.create(folder, with_pip=True)
        record.write_text("")
    installed = record.read_text().splitlines()
    if not set(requirements) <= set(installed):
        print(f"Installing into {folder.name}. This happens once, and needs a network.", flush=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        record.write_text("\n".join({*installed, *requirements}))
    return str(python)


def requirements(*extras: str) -> list[str]:
    import tomllib  # not at the top, so that an old Python gets the message below

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    optional = project["optional-dependencies"]
    return [*project["dependencies"], *(package for extra in extras for package in optional[extra])]


def provide_system_libraries() -> None:
    """On Linux: install what Qt lacks where that takes no password, and otherwise name it."""
    if sys.platform != "linux":
        return
    lacking = [p for library, p in QT_LIBRARIES.items() if not ctypes.util.find_library(library)]
    chinese = shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])
    if not chinese:
        lacking += ["fontconfig", *FONTS]
    if lacking and os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        subprocess.run(["apt-get", "install", "-y", "-qq", *lacking], check=True)
    elif lacking:
        print("The window may need: sudo apt-get install", *lacking, file=sys.stderr)


def main(task: str = "", *arguments: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("FuzzyDesk needs Python 3.11 or later.")
    if task not in ("run", "test", "lint"):
        sys.exit(__doc__)
    provide_system_libraries()
    extras = {"run": [], "test": ["test"], "lint": ["test", "lint"]}[task]
    python = environment(ROOT / ".venv", requirements(*extras))
    if task == "run":
        return subprocess.call([python, ROOT / "main.py", *arguments])
    if task == "test":
        return subprocess.call([python, "-m", "pytest", "-n", "auto", *arguments], cwd=ROOT)
    checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
    programs = Path(python).parent
    return max(subprocess.call([programs / name, *rest], cwd=ROOT) for name, *rest in checks)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

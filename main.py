"""FuzzyDesk's entry point: the window, or a subcommand."""

import gc
import os
import sys
from pathlib import Path
from typing import Any

INTERRUPTED = 130  # the exit status after Ctrl+C


# The engine may not import the window's code, so the command line is handed these functions.
def _open_window(path: str | None, language: str | None) -> int:
    from gui.window.app import launch

    return launch(path, language)


def _write_report(*values: Any) -> None:
    from gui.report import write_report

    write_report(*values)


def _create_shortcut() -> Path:
    from gui.platform.shortcut import create_shortcut

    return create_shortcut()


def main() -> int:
    # Installed, this folder is the package `fuzzydesk`; `engine` and `gui` are found only so.
    folder = str(Path(__file__).resolve().parent)
    if sys.path[:1] != [folder]:
        sys.path.insert(0, folder)
    # The engine brings its own threads. Those of BLAS would only spin while NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and tables make many objects and little garbage, so it is looked for less often.
    gc.set_threshold(1_000_000)
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # started without a console
            setattr(sys, stream, Path(os.devnull).open("w"))  # noqa: SIM115
    try:
        if getattr(sys, "frozen", False):
            import multiprocessing

            multiprocessing.freeze_support()
        from engine.cli.program import Desktop, start

        return start(sys.argv[1:], Desktop(_open_window, _write_report, _create_shortcut))
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())

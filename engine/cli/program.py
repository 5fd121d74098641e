"""Deciding what a command asks for, and ending with the right message and exit status."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from ..core.about import VERSION
from ..core.messages import LANGUAGES, InputError, Text, set_language, tr
from ..core.system_language import system_language
from ..presentation.command import ESCAPED, unescaped
from .commands import COMMANDS, GENERAL, Command, files_among, parse, take_flags
from .console import accept_any_text, print_blocks
from .help import BAD_INPUT, explain, overview, page

CLOSED_PIPE = 141  # the exit status, as after SIGPIPE
_PIPE_ERRORS = (errno.EPIPE, errno.EINVAL)  # Windows says EINVAL


class Desktop(NamedTuple):
    """The functions that need Qt, which `main` provides."""

    open_window: Callable[[str | None, str | None], int]  # a file, and a language
    write_report: Callable[..., None]  # as `gui.report.write_report`
    create_shortcut: Callable[[], Path]


def start(words: Sequence[str], desktop: Desktop) -> int:
    """Carry out a command line, and return the exit status."""
    accept_any_text()
    set_language(system_language())
    try:
        return _dispatch([word for word in unescaped(words) if word != ESCAPED], desktop)
    except (InputError, MemoryError) as error:
        print(explain(error), file=sys.stderr)
        return BAD_INPUT
    except OSError as error:
        if error.errno not in (*_PIPE_ERRORS, errno.ENOSPC) or error.filename:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        if error.errno in _PIPE_ERRORS:
            return CLOSED_PIPE
        print(tr("The disk is full. Free some space, or save to another disk."), file=sys.stderr)
        return BAD_INPUT


def _dispatch(words: list[str], desktop: Desktop) -> int:
    general, words = take_flags(words, GENERAL)
    if "lang" in general:
        if general["lang"] not in LANGUAGES:
            raise InputError(Text("--lang must be one of: {values:all}.", values=list(LANGUAGES)))
        set_language(general["lang"])
    if words[:1] == ["help"]:
        general["help"], words = True, words[1:]
    command = COMMANDS.get(words[0]) if words else None
    if "version" in general:
        print_blocks([f"FuzzyDesk {VERSION}"])
    elif "help" in general:
        print_blocks(page(command) if command else overview())
    elif command:
        return _carry_out(command, words[1:], desktop)
    else:
        path = _file_to_open(words)
        _require_display()
        return desktop.open_window(path, general.get("lang"))
    return 0


def _carry_out(command: Command, words: list[str], desktop: Desktop) -> int:
    request = parse(command, words)
    if command.name == "shortcut":
        print_blocks([tr("Written: {path}", path=desktop.create_shortcut())])
        return 0
    from . import actions  # not before, since the window and --help need none of it

    atexit.register(gc.freeze)  # a last search for garbage would only delay the exit
    if command.name == "run":
        return actions.run(request, desktop.write_report)
    getattr(actions, command.name)(request)
    return 0


def _file_to_open(words: list[str]) -> str | None:
    """The file that the window is to open: the first, if several were dropped on the program."""
    first = words[0] if words else ""
    if first and first[0] != "-" and not Path(first).suffix and not os.path.lexists(first):
        close = get_close_matches(first.lower(), COMMANDS, 1) or list(COMMANDS)
        message = Text(
            "“{word}” is neither a command nor a file. Did you mean: {close}?",
            word=first,
            close=close,
        )
        raise InputError(message)
    files = files_among(words)
    for name in files:
        if name in COMMANDS:
            raise InputError(Text("The command comes first: {usage}", usage=COMMANDS[name].usage))
        if not os.path.lexists(name):
            raise InputError(Text("There is no file “{name}”.", name=name))
    return files[0] if files else None


def _require_display() -> None:
    """Refuse to open the window without a display, where Qt would abort the process."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, displays)):
        message = Text(
            "There is no display to open the window on. The commands work without one: "
            "see fuzzydesk --help."
        )
        raise InputError(message)

"""Printing for any terminal, pipe or encoding."""

import codecs
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from ..core.messages import Text
from ..core.progress import Progress
from ..presentation.listing import display_width as width

LONGEST_LINE = 100
QUIET_SECONDS = 0.5  # work that is done sooner shows no bar
BAR = 20  # characters

_ASCII_LOOKALIKES = str.maketrans("“”‘’–—−×·µ", "\"\"''---x.u")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")  # users' text must not steer the terminal
# A Chinese character or a Latin word, with the spaces before it and the punctuation after it.
_WORD = re.compile(r"\s*(?:[（“]*[\u3400-\u9fff]|\S[^\s\u3000-\u9fff（，：；]*)[，。、：；）”]*")


def accept_any_text() -> None:
    """Print characters that the console's encoding lacks as ASCII look-alikes or escapes."""

    def spell(error: Any) -> tuple[str, int]:
        text = error.object[error.start : error.end].translate(_ASCII_LOOKALIKES)
        return text.encode("ascii", "backslashreplace").decode(), error.end

    codecs.register_error("fuzzydesk", spell)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="fuzzydesk")


def print_blocks(blocks: Iterable[str]) -> None:
    print("\n\n".join(filter(None, blocks)), flush=True)


def wrap(text: Text | str, prefix: str = "") -> str:
    """Wrap text to the terminal, after a prefix. Unlike `textwrap`, this can measure Chinese."""
    columns = shutil.get_terminal_size((LONGEST_LINE + 1, 0)).columns
    lines, most = [prefix], max(40, min(columns - 1, LONGEST_LINE))
    for number, word in enumerate(_WORD.findall(_CONTROLS.sub(" ", str(text)))):
        if number and width(lines[-1] + word) > most:
            lines.append(" " * width(prefix) + word.lstrip())
        else:
            lines[-1] += word
    return "\n".join(lines)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress if on a terminal. Leaving the block wipes the bar, and stops all threads."""
    due, shown_width = monotonic() + QUIET_SECONDS, 0

    def show(share: float, stage: Text | None) -> None:
        nonlocal due, shown_width
        if monotonic() >= due:
            line = f"[{'#' * round(share * BAR):.<{BAR}}] {share:4.0%} {stage or ''}"
            blanks = " " * (shown_width - width(line))
            due, shown_width = monotonic() + 0.1, width(line)
            print(f"\r{line}{blanks}", end="", file=sys.stderr, flush=True)

    progress = Progress(show if sys.stderr.isatty() else None)
    try:
        yield progress
    finally:
        progress.cancel()
        if shown_width:
            print(f"\r{' ' * shown_width}", end="\r", file=sys.stderr, flush=True)

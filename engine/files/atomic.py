"""Writing a file so that it is either replaced whole or not touched at all."""

import errno
import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import TypeVar

from ..core.messages import InputError, Text
from ..table.table import Source

_SCRATCH_NAME = re.compile(r"\.fuzzydesk-(\d{1,9})-[0-9a-f]{8}\.tmp")
# On Windows, a virus scanner or a sync client holds a file for a moment. Seconds between attempts:
RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5)

Outcome = TypeVar("Outcome")


class OutputError(InputError):
    """A file cannot be written. `suggestion` is another path to offer."""

    suggestion: Path | None = None


@contextmanager
def replacing(
    path: str | Path, suffixes: Sequence[str], inputs: Iterable[Source] = ()
) -> Iterator[Path]:
    """Give a temporary path, whose file takes the place of `path` if the block ends well.

    It has the same suffix and a folder to itself, so a library's own temporary files go with it.
    A file of another type than `suffixes` is never replaced, and nor is one of the `inputs`.
    """
    named, path = Path(path), Path(os.path.realpath(path))
    scratch = _scratch_folder(path.parent)
    temporary = scratch / f"new{path.suffix}"
    try:
        _require_replaceable(path, inputs)
        if wrong := [file.name for file in (named, path) if file.suffix.lower() not in suffixes]:
            message = Text(
                "The name “{name}” must end in one of: {suffixes}.",
                name=wrong[0],
                suffixes=suffixes,
            )
            raise InputError(message, "output")
        _remove_stale_scratch(path.parent)
        scratch.mkdir()
        yield temporary
        with _with_retries(partial(temporary.open, "r+b")) as file:
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(path, temporary)
        _with_retries(partial(temporary.replace, path))
    except OSError as error:
        raise _as_output_error(error, path) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def free_name(path: str | Path) -> Path:
    """Return `path`, or if that is taken the first free one of "name (2)", "name (3)"…."""
    path = Path(path)
    stem = re.sub(r" \(\d{1,3}\)$", "", path.stem)
    others = (path.with_name(f"{stem} ({number}){path.suffix}") for number in count(2))
    return next(name for name in chain([path], others) if not os.path.lexists(name))


def _with_retries(attempt: Callable[[], Outcome]) -> Outcome:
    for pause in RETRY_SECONDS:
        with suppress(PermissionError):
            return attempt()
        time.sleep(pause)
    return attempt()


def _scratch_folder(folder: Path) -> Path:
    return folder / f".fuzzydesk-{os.getpid()}-{os.urandom(4).hex()}.tmp"


def _require_replaceable(path: Path, inputs: Iterable[Source]) -> None:
    """Refuse an input, a folder or a locked file, before any work is done."""
    if not path.exists():
        return
    other = free_name(path)
    if any(_is_source(path, source) for source in inputs):
        message = Text(
            "“{name}” is the input file, which is never changed. Choose another name, such as "
            "“{other}”.",
            name=path.name,
            other=other.name,
        )
        raise _output_error(message, other)
    if not path.is_file():
        message = Text("“{name}” is a folder or a device. Give the name of a file.", name=str(path))
        raise _output_error(message, other)
    _with_retries(partial(path.open, "r+b")).close()


def _is_source(path: Path, source: Source) -> bool:
    """Whether `path` is the source file: by any link to it, or by the same name and checksum."""
    if source.path and Path(source.path).exists() and path.samefile(source.path):
        return True
    return path.name == source.name and path.is_file() and checksum(path) == source.checksum


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _remove_stale_scratch(folder: Path) -> None:
    """Remove what a killed process left behind."""
    for left in folder.glob(".fuzzydesk-*.tmp"):
        if match := _SCRATCH_NAME.fullmatch(left.name):
            import psutil

            if not psutil.pid_exists(int(match[1])):
                shutil.rmtree(left, ignore_errors=True)


def _as_output_error(error: OSError, path: Path) -> OutputError:
    refused = isinstance(error, PermissionError) or error.errno == errno.EROFS
    other = free_name(Path.home() / path.name)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause = Text("The disk is full. Free some space, or save to another disk.")
    elif refused and _accepts_files(path.parent):
        other = free_name(path)
        cause = _why_locked(path, other)
    elif refused:
        cause = Text(
            "Its folder is read-only. Save elsewhere, such as “{other}”.", other=str(other)
        )
    elif not os.path.isdir(path.parent):  # noqa: PTH112 (unlike Path's, this never raises)
        cause = Text("There is no folder “{folder}”.", folder=str(path.parent))
    else:
        cause = Text("The system says: {reason}.", reason=error.strerror or str(error))
    message = Text(
        "“{name}” could not be written. {cause} No file was changed.", name=path.name, cause=cause
    )
    return _output_error(message, other)


def _why_locked(path: Path, other: Path) -> Text:
    if not os.path.lexists(path):
        return Text(
            "Another program, such as a virus scanner, was holding the new file. Try again."
        )
    if not os.access(path, os.W_OK):
        return Text("It is read-only. Save as “{other}”.", other=other.name)
    return Text(
        "It is open in another program, such as Excel or a sync client. Close it and try again, "
        "or save as “{other}”.",
        other=other.name,
    )


def _accepts_files(folder: Path) -> bool:
    """Whether a folder is writable. It is tried, since `os.access` ignores Windows' permissions."""
    probe = _scratch_folder(folder)
    with suppress(OSError):
        probe.mkdir()
        probe.rmdir()
        return True
    return False


def _output_error(message: Text, suggestion: Path) -> OutputError:
    error = OutputError(message, "output")
    error.suggestion = suggestion
    return error

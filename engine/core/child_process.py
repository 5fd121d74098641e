"""Work in a child process, for libraries that hold the interpreter's lock or cannot be stopped."""

import io
import multiprocessing
import pickle
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from .messages import InputError, Text, language, set_language
from .progress import UNWATCHED, Progress
from .threads import POLL_SECONDS, Outcome


def run_isolated(
    function: Callable[..., Outcome], *args: Any, progress: Progress = UNWATCHED
) -> Outcome:
    """Call `function(*args, progress=…)` in a new process, which a cancel kills at once."""
    progress.check()
    context = multiprocessing.get_context("spawn")
    pipe, child_end = context.Pipe()
    child = context.Process(target=_child_main, args=(child_end, language()), daemon=True)
    child.start()
    child_end.close()
    try:
        _receive(pipe, progress)  # until the child listens, sending would block and delay a cancel
        _send(pipe, function, args)
        while (reply := _receive(pipe, progress))[0] == "progress":
            _, share, stage = reply
            progress.part(share, share, stage)
    except (EOFError, OSError):  # the child has ended
        message = Text(
            "The work stopped unexpectedly. The file may be damaged, or too large for this "
            "computer's memory."
        )
        raise InputError(message) from None
    finally:
        child.kill()
        child.join()
        child.close()
        pipe.close()
    if reply[0] == "error":
        raise reply[1]
    return reply[1]


def _child_main(pipe: Any, language_code: str) -> None:
    set_language(language_code)
    with suppress(EOFError, OSError, KeyboardInterrupt):  # the parent has ended
        _send(pipe, "ready")
        function, args = _receive(pipe, UNWATCHED)
        progress = Progress(partial(_send, pipe, "progress"))
        try:
            _send(pipe, "result", function(*args, progress=progress))
        except (InputError, OSError, MemoryError) as error:
            _send(pipe, "error", error)
        except Exception:
            _send(pipe, "error", RuntimeError(traceback.format_exc()))


def _send(pipe: Any, *message: Any) -> None:
    pipe.send_bytes(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))


def _receive(pipe: Any, progress: Progress) -> tuple[Any, ...]:
    progress.check()
    while not pipe.poll(POLL_SECONDS):
        progress.check()
    return pickle.load(_GilReleasingBuffer(pipe.recv_bytes()))


class _GilReleasingBuffer(io.BytesIO):
    """A buffer that is read through Python, so that other threads run during a long unpickling."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size)

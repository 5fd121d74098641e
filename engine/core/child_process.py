"""Work in a child process, for libraries that hold the interpreter's lock for seconds."""

import io
import multiprocessing
import pickle
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from .messages import InputError, Text, language, set_language
from .progress import UNWATCHED, Progress

Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.05
_BYTES_AT_ONCE = 1 << 20
_OBJECTS_AT_ONCE = 20_000
_LEAST_APART = 1000  # elements of an array that travels on its own


def run_isolated(
    function: Callable[..., Outcome], *args: Any, progress: Progress = UNWATCHED
) -> Outcome:
    """`function(*args, progress=…)` in a new process, which a cancel kills at once."""
    progress.check()
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_serve, args=(theirs, language()), daemon=True)
    child.start()
    theirs.close()
    channel = _Channel(ours, progress)
    try:
        channel.receive()  # until the child listens, sending would block and delay a cancel
        channel.send((function, args))
        while True:
            kind, content = channel.receive()
            if kind == "result":
                return content
            if kind == "error":
                raise content
            share, stage = content
            progress.part(share, share, stage)
    except _Broken:
        message = Text(
            "The work stopped unexpectedly. The file may be damaged, or too large for this "
            "computer's memory."
        )
        raise InputError(message) from None
    finally:
        child.kill()
        child.join()
        child.close()
        ours.close()


def _serve(connection: Any, code: str) -> None:
    set_language(code)
    channel = _Channel(connection, UNWATCHED)
    with suppress(_Broken, KeyboardInterrupt):  # the parent has gone
        channel.send(None)
        function, args = channel.receive()
        progress = Progress(lambda share, stage: channel.send(("progress", (share, stage))))
        try:
            channel.send(("result", function(*args, progress=progress)))
        except (InputError, OSError, MemoryError) as error:
            channel.send(("error", error))
        except Exception:
            channel.send(("error", RuntimeError(traceback.format_exc())))


class _Broken(Exception):
    """The other process has ended."""


class _Channel:
    """Sends values with their large arrays apart, in pieces that other threads can run between."""

    def __init__(self, connection: Any, progress: Progress) -> None:
        self._connection, self._progress = connection, progress

    def send(self, value: Any) -> None:
        arrays: dict[int, tuple[int, np.ndarray]] = {}

        def set_apart(item: Any) -> int | None:
            if (
                type(item) is np.ndarray
                and item.size >= _LEAST_APART
                and item.dtype.kind in "biufO"
            ):
                return arrays.setdefault(id(item), (len(arrays), item))[0]
            return None

        outline = io.BytesIO()
        pickler = pickle.Pickler(outline, pickle.HIGHEST_PROTOCOL)
        pickler.persistent_id = set_apart  # type: ignore[method-assign]
        pickler.dump(value)
        forms = [(array.shape, array.dtype, np.isfortran(array)) for _, array in arrays.values()]
        self._write(pickle.dumps((forms, outline.getvalue())))
        for _, array in arrays.values():
            ordered = array.T if np.isfortran(array) else array
            flat = (
                ordered.reshape(-1)
                if ordered.ndim == 1 or ordered.flags.c_contiguous
                else ordered.flat
            )
            for piece in _pieces(array):
                part = flat[piece]
                self._write(
                    pickle.dumps(part.tolist()) if array.dtype == object else part.tobytes()
                )

    def receive(self) -> Any:
        forms, outline = pickle.loads(self._read())
        arrays = []
        for shape, dtype, fortran in forms:
            flat = np.empty(np.prod(shape), dtype)
            for piece in _pieces(flat):
                raw = self._read()
                objects = dtype.hasobject
                flat[piece] = (
                    np.fromiter(pickle.loads(raw), object) if objects else np.frombuffer(raw, dtype)
                )
            arrays.append(flat.reshape(shape, order="F" if fortran else "C"))
        unpickler = pickle.Unpickler(io.BytesIO(outline))
        unpickler.persistent_load = arrays.__getitem__  # type: ignore[method-assign]
        return unpickler.load()

    def _write(self, raw: bytes) -> None:
        self._progress.check()
        try:
            self._connection.send_bytes(raw)
        except OSError:
            raise _Broken from None

    def _read(self) -> bytes:
        try:
            self._progress.check()
            while not self._connection.poll(_POLL_SECONDS):
                self._progress.check()
            return self._connection.recv_bytes()
        except (EOFError, OSError):
            raise _Broken from None


def _pieces(array: np.ndarray) -> list[slice]:
    step = _OBJECTS_AT_ONCE if array.dtype.hasobject else _BYTES_AT_ONCE // array.itemsize
    return [slice(start, start + step) for start in range(0, array.size, step)]

"""The members of a project's zip: JSON and arrays. Naming them by a hash stores equal ones once."""

import hashlib
import json
import math
from collections.abc import Callable
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from ...core.progress import Progress

# Measurements hardly shrink, and compressing them is slow. So only a project's first bytes are,
# which also bounds the size to which a real project unpacks.
COMPRESSED_BYTES = 4 << 20
MOST_GROWTH = 64 << 20  # bytes by which any project may unpack, besides the factor
GROWTH_FACTOR = 50  # leaves room for a project that someone has zipped anew
ARRAY_KINDS = "biuf"


class Packer:
    """Writes arrays and JSON into the zip, and returns each member's name."""

    def __init__(self, archive: ZipFile, progress: Progress, expected_bytes: int) -> None:
        self._archive, self._progress, self._expected = archive, progress, max(expected_bytes, 1)
        self._names: set[str] = set()
        self._written = 0

    def add_array(self, array: np.ndarray) -> str:
        if array.dtype.kind not in ARRAY_KINDS:
            raise TypeError(f"A project cannot hold an array of {array.dtype}")
        digest = hashlib.sha256(f"{array.dtype.str} {array.shape} {array.flags.fnc}".encode())
        digest.update(array.ravel("A").view(np.uint8).data)
        name = f"arrays/{digest.hexdigest()[:24]}.npy"
        if name not in self._names:
            with self._member(name, array.nbytes + 128) as file:  # with the header
                npy.write_array(file, array, (1, 0), allow_pickle=False)
        return name

    def add_json(
        self, content: Any, name: str = "", default: Callable[[Any], Any] | None = None
    ) -> str:
        """Without a `name`, the content is a column's cells, and is named by its hash."""
        text = json.dumps(content, ensure_ascii=False, allow_nan=False, default=default)
        raw = text.encode("utf-8", "surrogatepass")  # a cell may hold broken Unicode
        name = name or f"cells/{hashlib.sha256(raw).hexdigest()[:24]}.json"
        if name not in self._names:
            with self._member(name, len(raw)) as file:
                file.write(raw)
        return name

    def _member(self, name: str, size: int) -> IO[bytes]:
        self._progress.update(min(self._written / self._expected, 1))
        self._names.add(name)
        self._written += size
        member = ZipInfo(name)
        member.compress_type = ZIP_DEFLATED if self._written < COMPRESSED_BYTES else ZIP_STORED
        member.file_size = size  # tells whether 64-bit sizes are needed
        return self._archive.open(member, "w")


class Unpacker:
    """Reads the zip's members. A damaged file may raise any kind of exception."""

    def __init__(self, archive: ZipFile, progress: Progress, file_size: int) -> None:
        self._archive, self._progress = archive, progress
        self._arrays: dict[str, np.ndarray] = {}
        self._read = 0
        self._total = sum(member.file_size for member in archive.infolist())
        if self._total > MOST_GROWTH + GROWTH_FACTOR * file_size:
            raise ValueError("it unpacks to far more than any project")

    def array(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            with self._member(name) as file:
                npy.read_magic(file)
                shape, _, dtype = npy.read_array_header_1_0(file)
                room = self._archive.getinfo(name).file_size - file.tell()
                if dtype.kind not in ARRAY_KINDS or math.prod(shape) * dtype.itemsize != room:
                    raise ValueError(f"{name} is not the array that it claims to be")
                file.seek(0)
                self._arrays[name] = npy.read_array(file, allow_pickle=False)
        return self._arrays[name]

    def json(self, name: str, hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
        with self._member(name) as file:
            raw = file.read(self._archive.getinfo(name).file_size)  # never more than it declares
        return json.loads(raw, object_hook=hook)

    def _member(self, name: str) -> IO[bytes]:
        member = self._archive.getinfo(name)
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError(f"{name} is packed in an unknown way")
        self._progress.update(min(self._read / max(self._total, 1), 1))
        self._read += member.file_size
        return self._archive.open(member)

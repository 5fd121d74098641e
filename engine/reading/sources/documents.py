"""Text as bytes, and its encoding."""

import io
import itertools
import re
from pathlib import Path

from ...core.frozen import Frozen

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_FEW_BYTES = 40
_ACCENTS_IN_A_WORD = re.compile(rb"[a-z][\xdf-\xff]{2}(?![\x80-\xff])")  # such as Größe
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")


class Document(Frozen):
    """Bytes of text, and the file that holds them, if any."""

    raw: bytes
    encoding: str
    path: Path | None = None

    def open(self) -> io.TextIOWrapper:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(io.BytesIO(self.raw), encoding, newline="")


def detect_encoding(raw: bytes) -> str | None:
    """None if the bytes are no text, or if it cannot be told."""
    import chardet

    # Rows of plain numbers only blur the picture, so after the first line they are left out.
    lines = Document(raw[:1000] if raw.isascii() else raw, "latin-1").open()
    telling = [lines.readline(), *itertools.islice(itertools.filterfalse(str.isascii, lines), 1000)]
    sample = "".join(telling).encode("latin-1")
    return chardet.detect(
        sample,
        include_encodings=(*_UNICODE, *_older_encodings(sample)),
        max_bytes=max(len(sample), 1),
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]


def _older_encodings(sample: bytes) -> tuple[str, ...]:
    """Those worth offering. On a few characters, the rarer ones win too often by chance.

    Simplified Chinese has its bytes beyond ASCII in pairs, and Western text mostly has them singly.
    """
    runs = [len(run) for run in set(_BEYOND_ASCII.findall(sample))]
    if sum(runs) <= _FEW_BYTES and not any(length % 2 for length in runs):
        return ("gb18030", "cp1252") if _ACCENTS_IN_A_WORD.search(sample) else ("gb18030",)
    if sum(runs) <= _FEW_BYTES and max(runs) < 3:
        return ("cp1252",)
    return "gb18030", "big5", "cp932", "cp1252"

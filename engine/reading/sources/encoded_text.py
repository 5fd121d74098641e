"""The bytes of a text file, and finding their encoding."""

import io
import re
from itertools import filterfalse, islice
from pathlib import Path

from ...core.frozen import Frozen

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_FEW_BYTES = 40  # beyond ASCII; on so few, a rare encoding often wins by chance
_ACCENTS_IN_A_WORD = re.compile(rb"[a-z][\xdf-\xff]{2}(?![\x80-\xff])")  # such as Größe


class EncodedText(Frozen):
    """Text as bytes, with their encoding and the file that holds them, if any."""

    raw: bytes
    encoding: str
    path: Path | None = None

    def open(self) -> io.TextIOWrapper:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(io.BytesIO(self.raw), encoding, newline="")


def detect_encoding(raw: bytes) -> str | None:
    """The encoding's name; None if the bytes are no text, or if it cannot be told."""
    import chardet

    # Lines of plain ASCII say nothing of the encoding, so after the first they are left out.
    lines = EncodedText(raw[:1000] if raw.isascii() else raw, "latin-1").open()
    telling = [lines.readline(), *islice(filterfalse(str.isascii, lines), 1000)]
    sample = "".join(telling).encode("latin-1")
    return chardet.detect(
        sample,
        include_encodings=(*_UNICODE, *_legacy_candidates(sample)),
        max_bytes=max(len(sample), 1),
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]


def _legacy_candidates(sample: bytes) -> tuple[str, ...]:
    """The encodings besides Unicode that are worth trying on this sample."""
    # Simplified Chinese has its bytes beyond ASCII in pairs, and Western text mostly singly.
    runs = [len(run) for run in set(re.findall(rb"[\x80-\xff]+", sample))]
    if sum(runs) <= _FEW_BYTES and not any(length % 2 for length in runs):
        return ("gb18030", "cp1252") if _ACCENTS_IN_A_WORD.search(sample) else ("gb18030",)
    if sum(runs) <= _FEW_BYTES and max(runs) < 3:
        return ("cp1252",)
    return "gb18030", "big5", "cp932", "cp1252"

"""Text as bytes, and its encoding."""

import io
import itertools
from dataclasses import dataclass
from pathlib import Path

_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be",
    "gb18030", "big5", "cp932", "cp1252",
)  # fmt: skip


@dataclass(frozen=True)
class Document:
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
        include_encodings=_ENCODINGS,
        max_bytes=max(len(sample), 1),
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]

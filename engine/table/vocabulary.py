"""The words that tables use for their parts, from the files in resources/words, one a language.

All languages count at once, since a table may mix them. `en.toml` explains each list.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from ..core.about import RESOURCES

_PLAIN_SIGNS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–—―‐‑﹣﹤﹥≦≧。’\u3000\xa0\u202f\u2009\t\n\r",
    "-------<>≤≥.'       ",
    "\u200b\u200e\u200f\ufeff\x1a",
)
_NO_LETTER = re.compile(r"[\W_]")
_WORD_BOUNDARY = re.compile(  # within camelCase, and between Latin letters and Chinese
    r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z])(?=[^\x00-\u052f])|(?<=[^\x00-\u052f])(?=[A-Za-z])"
)
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[#±]")


def plain(text: str) -> str:
    """The text with ordinary digits, dashes and spaces in place of wide and typographic ones."""
    return text.translate(_PLAIN_SIGNS).strip()


@lru_cache(10_000)
def key(text: str) -> str:
    """A text as the lists spell it: lower case, with letters and digits only."""
    return _NO_LETTER.sub("", plain(text).casefold())


def tokens(name: str) -> list[str]:
    """The words of a name such as "SampleID" or "coord_x2", in lower case."""
    return _TOKEN.findall(_WORD_BOUNDARY.sub(" ", plain(name)).casefold())


class WordList:
    """A list of exact words, and of patterns with a star: `begin*`, `*end` and `*part*`."""

    def __init__(self, entries: list[str]) -> None:
        self.exact = frozenset(entry for entry in entries if "*" not in entry)
        self._beginnings = tuple(e[:-1] for e in entries if e[0] != "*" and e[-1] == "*")
        self._endings = tuple(e[1:] for e in entries if e[0] == "*" and e[-1] != "*")
        self._parts = tuple(e[1:-1] for e in entries if e[0] == e[-1] == "*")

    def __contains__(self, word: str) -> bool:
        if word in self.exact or word.startswith(self._beginnings) or word.endswith(self._endings):
            return True
        return bool(self._parts) and any(map(word.__contains__, self._parts))

    def among(self, words: Iterable[str]) -> bool:
        """Whether any of the words is in the list."""
        return any(map(self.__contains__, words))

    def without_ending(self, word: str) -> str:
        """The word without the longest ending that is listed; empty if the word itself is."""
        ending = max(filter(word.endswith, self._endings), key=len, default="")
        return "" if word in self.exact else word.removesuffix(ending)


@cache
def languages() -> list[dict[str, Any]]:
    import tomllib

    files = sorted((RESOURCES / "words").glob("*.toml"))
    return [tomllib.loads(file.read_text("utf-8")) for file in files]


class _Lists:
    """The word lists as attributes, such as `known.totals`, each loaded when it is first used."""

    def __getattr__(self, name: str) -> WordList:
        texts = [language[name] for language in languages() if name in language]
        if not texts:
            raise AttributeError(name)
        self.__dict__[name] = found = WordList(" ".join(texts).split())
        return found


known = _Lists()

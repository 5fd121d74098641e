"""Recognizing FuzzyDesk's own results, in any language, when they are opened again."""

import itertools
import re
from collections.abc import Sequence

from ..core.messages import LANGUAGES, Text


def _spellings(*texts: Text) -> set[str]:
    return {text.render(code) for text in texts for code in LANGUAGES}


def membership_sheets() -> set[str]:
    return _spellings(Text("Memberships"))


def first_result(headers: Sequence[str]) -> int:
    """The index of the first result column; the number of columns if there is none."""
    clusters = _spellings(Text("Cluster"))
    memberships = _spellings(Text("Membership {number}", number=1))
    bare = (re.sub(r"( \(\d+\))+$", "", header) for header in headers)
    pairs = enumerate(itertools.pairwise(bare))
    return next((i for i, (a, b) in pairs if a in clusters and b in memberships), len(headers))

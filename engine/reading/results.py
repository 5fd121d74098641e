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
    # The last of each is the Chinese of 1.0.0, whose workbooks people still have.
    clusters = {*_spellings(Text("Cluster")), "簇"}
    memberships = {*_spellings(Text("Membership {number}", number=1)), "隶属度 1"}
    bare = (re.sub(r"( \(\d+\))+$", "", header) for header in headers)
    pairs = enumerate(itertools.pairwise(bare))
    return next((i for i, (a, b) in pairs if a in clusters and b in memberships), len(headers))

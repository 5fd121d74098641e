"""The evidence that whole numbers name the rows or their groups, and measure nothing."""

import re

import numpy as np

from ...table.vocabulary import known
from ..evidence import weigh
from .facts import ColumnFacts


def as_identifier(facts: ColumnFacts) -> float:
    words, name = facts.words, facts.name
    if facts.has_unit or facts.is_statement:
        return 0
    if not facts.whole:
        return weigh((6, name in known.plain_ids or (len(words) > 1 and is_id_name(facts))))
    numbering = words == [name] and (name in known.numberings or name == "sn")
    substance = facts.column.name.endswith(("NO", "Sn"))
    unique = (numbering or facts.place < 2) and facts.distinct == facts.filled
    return weigh(
        (6, is_id_name(facts)),
        (4.5, facts.stem in known.things and (name == facts.stem or facts.stem == "unnamed")),
        (4, numbering and unique and np.ptp(facts.span) < 2 * len(facts.values)),
        (4, numbering and facts.place == 0 and not substance and facts.name != "index"),
        (4, numbering and facts.place == 0 and not substance and unique),
        (3, len(name) > 3 and name.endswith("id") and name not in known.not_ids),
        (0 if facts.table.prepared else min(_as_serial(facts, unique), 5), True),
    )


def is_id_name(facts: ColumnFacts) -> bool:
    name, words = facts.name, [word for word in facts.words if not word.isdigit()]
    if name in known.plain_ids:
        return True
    if len(words) > 1 and words[-1] in known.numberings:
        numbered = (known.numbered, known.things, known.ids, known.categories)
        return any(words[-2] in nouns for nouns in numbered) and words[-1] != "index"
    stem = name.removesuffix("id")
    joined = stem != name and any(
        stem in n for n in (known.numbered, known.things, known.categories)
    )
    return bool(words) and (
        words[-1] in known.ids or words[0] == "id" or (joined and len(stem) > 2)
    )


def _as_serial(facts: ColumnFacts, unique: bool) -> float:
    """Whole numbers that count the rows, with or without gaps."""
    count = len(facts.values)
    stepped = facts.is_quantity or (facts.name in ("x", "y") and facts.place > 0)
    if len(set(facts.values[:5].tolist())) < 5 or stepped:
        return 0
    steps, (low, high), early = facts.steps, facts.span, facts.place < 2
    rising, ones = bool((steps > 0).all()), float((steps == 1).mean())
    counting = ones == 1 and high - low == count - 1
    digits = len(f"{low:.0f}") if len(f"{low:.0f}") == len(f"{high:.0f}") else 0
    long = count >= 10
    return weigh(
        (4, counting and low in (0, 1) and (facts.place == 0 or long)),
        (4, counting and long and (low >= 100 or not facts.words)),
        (2, rising and long and early),
        (1, rising and long and early and ones > 0.2 and not 3 < low < 100),
        (1, rising and long and early and ones > 0.5 and not 3 < low < 100),
        (1.5, rising and long and facts.place == 0 and digits > 3 and not facts.ticks),
        (3, early and not rising and ones > 0.7 and count >= 20 and not 3 < low < 100),  # restarts
        (4, unique and long and high - low == count - 1 and low in (0, 1)),  # shuffled
        (4, unique and long and facts.place == 0 and digits > 10),
        (2, unique and long and facts.place == 0 and digits > 5 and high < 1.2 * low),
    )


def as_category(facts: ColumnFacts) -> float:
    if not facts.whole or facts.has_unit:
        return 0
    words, table = facts.words, facts.table
    if len(words) > 1 and (words[-1] in known.ids or words[-1] in known.numberings):
        words = words[:-1]
    last = "".join(words[-1:])
    named = last in known.categories or facts.name in known.categories or is_label_name(facts)
    named &= not (facts.is_statement and last.isascii()) and not known.counting.among(words[:-1])
    if not named and not facts.is_small and last not in known.doubtful_categories:
        return 0
    low, high = facts.span
    codes = (
        not table.prepared
        and low in (0, 1)
        and 1 < facts.distinct == high - low + 1 < facts.filled / 3
    )
    among_measurements = codes and len(table.wide_ranging) >= max(table.small / 2, 2)
    changes = np.count_nonzero(facts.steps) if codes else 0
    return weigh(
        (7, named and facts.is_few),
        (3, named and not facts.is_few and facts.lies_within(0, 2 * facts.filled)),
        (2, last in known.doubtful_categories and facts.is_few and not table.prepared),
        (1, among_measurements),
        (2, among_measurements and facts.distinct == 2),
        (1, among_measurements and low == 1 and 2 < facts.distinct < 5),
        (1, among_measurements and low == 1 and facts.place < table.wide_ranging[0]),
        (2, codes and changes == facts.distinct - 1 and facts.filled > 14),  # in blocks
        (-4, facts.is_quantity and not named),
        (-2, not named and table.stems[facts.stem] > 2 and table.small > 2 and facts.stem),
    )


def is_label_name(facts: ColumnFacts) -> bool:
    words = facts.words
    if len(words) > 1 and (words[-1] in known.ids or words[-1] in known.numberings):
        words = words[:-1]
    last = re.sub("(编号|代码|号)$", "", "".join(words[-1:]))
    counted = known.counting.among(words[:-1])
    plural = len(words) > 1 and last in ("classes", "groups", "labels", "species")
    return last in known.labels and not (
        counted or plural or (facts.is_statement and last.isascii())
    )

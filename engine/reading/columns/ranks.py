"""Reading ordered words, such as a questionnaire's degrees of agreement, as ranks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from ...core.frozen import Frozen
from ...core.messages import Fix, Notice, Text
from ...table.cells import CellType, is_number, parse
from ...table.table import Column, Kind, Role, with_ranks
from ...table.vocabulary import key, known, languages, plain

_MOST_WORDS = 20  # different cells in a column of answers
_FEWEST_LEVELS = 3
_FEWEST_RATINGS = 3  # grades such as "high" in this many columns are ratings, and not classes
_NUMBERING = re.compile(  # "4 - " or "A." before an answer, or "(4)" after it
    r"(?i)^\(?(\d+|[a-g](?=[.、)]))[\s.、):=-]*(?=\D)|\s*[(=:-]\s*(\d+)\s*分?\)?$"
)


class ScaleMatch(Frozen):
    """How a column's different words fit the ordinal scale that knows most of them."""

    scale: str
    levels: dict[str, float]  # of the words that are on the scale
    off_scale: tuple[str, ...]  # the others, such as "Don't know"


def words_as_ranks(
    columns: list[Column], missing_words: Sequence[str], notices: list[Notice]
) -> list[Column]:
    """Gives ordered words their ranks, which all the columns on one scale share.

    A column with an answer that is not on its scale is clustered as categories.
    """
    by_scale: dict[str, dict[Column, ScaleMatch]] = defaultdict(dict)
    changed, gaps = dict[Column, Column](), set(map(key, missing_words))
    for column in columns:
        if _match_scale(column, rows=2000) and (match := _match_scale(column)):  # the head first
            unknown = [w for w in match.off_scale if _answer_key(w) not in known.no_answers]
            if not (unknown := [word for word in unknown if key(word) not in gaps]):
                by_scale[match.scale][column] = match
            elif len(set(match.levels.values())) >= _FEWEST_LEVELS:
                role = column.role if match.scale in _scales("grades") else Role.FEATURE
                changed[column] = replace(column, role=role)
                notices.append(_unranked_notice(column, unknown, missing_words))
    for scale, group in by_scale.items():
        levels = {word: level for match in group.values() for word, level in match.levels.items()}
        with_numbers = any(np.isfinite(column.values).any() for column in group)
        if len(set(levels.values())) >= _FEWEST_LEVELS - with_numbers:
            ranks = _ranks(levels, with_numbers)
            by_key = {key(word): rank for word, rank in ranks.items()}
            rated = scale not in _scales("grades") or len(group) >= _FEWEST_RATINGS
            for c in group:  # classes stay text until the user makes them a feature
                changed[c] = replace(with_ranks(c, by_key), kind=Kind.NUMBER if rated else c.kind)
            notices += _ranked_notices(group, ranks) if rated else []
    return [changed.get(column, column) for column in columns]


def _match_scale(column: Column, rows: int | None = None) -> ScaleMatch | None:
    if column.cells is None or column.kind == Kind.DATE:
        return None
    if len(cells := dict.fromkeys(column.cells[:rows].tolist())) > _MOST_WORDS:
        return None
    texts = [cell for cell in cells if isinstance(cell, str) and not is_number(cell)]
    words = [text for text in texts if parse(text).type >= CellType.TEXT]  # "none" parses as a gap
    scales = {"attitude": {word: _attitude(_answer_key(word)) for word in words}}
    for name, steps in (_scales("frequencies") | _scales("grades")).items():
        scales[name] = {text: steps.get(_answer_key(text)) for text in texts}
    best = max(scales, key=lambda name: sum(scales[name][word] is not None for word in words))
    levels = {word: level for word, level in scales[best].items() if level is not None}
    off_scale = tuple(word for word in words if word not in levels)
    if np.isfinite(column.values).any() and not all(map(_answer_number, levels)):
        return None  # a few words among numbers, and not labels at the ends of a scale
    return ScaleMatch(best, levels, off_scale) if len(off_scale) < len(words) else None


def _unranked_notice(column: Column, unknown: list[str], missing_words: Sequence[str]) -> Notice:
    message = Text(
        "The answers in “{column}” count as categories, not ranks, since some are on no scale: "
        "{answers}.",
        column=column.name,
        answers=unknown,
    )
    fix = Fix(Text("Treat those as gaps"), {"missing_words": (*missing_words, *unknown)})
    return Notice("answers_unranked", message, fix=fix)


def _answer_key(answer: str) -> str:
    return key(_NUMBERING.sub("", plain(answer)))


def _answer_number(answer: str) -> str:
    """The "4" of an answer such as "4 - Agree"; empty if it is not numbered."""
    found = _NUMBERING.search(plain(answer))
    return next(filter(str.isdigit, found.groups("")), "") if found else ""


@cache
def _scales(kind: str) -> dict[str, dict[str, int]]:
    """For each of the word lists' scales of this kind, the level of each word."""
    scales: dict[str, dict[str, int]] = defaultdict(dict)
    for language in languages():
        for name, steps in language.get(kind, {}).items():
            scales[name] |= {word: i for i, step in enumerate(steps) for word in step.split()}
    return dict(scales)


@cache
def _degrees() -> dict[str, int]:
    """The strength, from 1, of each word such as "somewhat" or "strongly", and of none."""
    steps = (step for each in languages() for step in enumerate(each.get("degrees", ()), 1))
    return {word: strength for strength, words in steps for word in words.split() or [""]}


def _attitude(answer: str) -> float | None:
    """The level of an answer such as "strongly disagree": above 0 if for, below if against."""
    if answer in known.neutral:
        return 0
    degrees = _degrees()
    for word in (*known.attitudes.exact, *known.opposites.exact):
        before, found, after = answer.partition(word)
        if not found:
            continue
        sign = -1 if word in known.opposites else 1
        if answer in known.strong_denials:
            return -sign * max(degrees.values())
        if answer in known.mild_denials:
            return -sign * degrees["somewhat"]
        for negation in ("", *known.negations.exact):
            degree = before.removesuffix(negation) + after
            if before.endswith(negation) and degree in degrees:
                return (-sign if negation else sign) * degrees[degree]
    return None


def _ranks(levels: dict[str, float], with_numbers: bool) -> dict[str, float]:
    """The answers' own numbers if they have them; or else ranks from 1 of the levels that occur."""
    if with_numbers or all(map(_answer_number, levels)):
        return {word: float(_answer_number(word) or "nan") for word in levels}
    ordered = sorted(set(levels.values()))
    against = sum(level < 0 for level in ordered)
    # If nobody was strongly against, the middle answer is still the middle of the scale.
    unchosen = max(len(ordered) - 1 - 2 * against, 0) if against and 0 in ordered else 0
    return {word: 1.0 + unchosen + ordered.index(level) for word, level in levels.items()}


def _ranked_notices(group: dict[Column, ScaleMatch], ranks: dict[str, float]) -> list[Notice]:
    steps = sorted({rank: word.strip() for word, rank in ranks.items()}.items())
    message = Text(
        "Ordered words in {names} were read as ranks: {steps:all}.",
        names=[column.name[:30] for column in group],
        steps=[f"{word} = {rank:g}" for rank, word in steps],
    )
    notices = [Notice("words_as_ranks", message)]
    if gaps := sorted({word for match in group.values() for word in match.off_scale}):
        message = Text("Answers outside the scale were treated as gaps: {answers}.", answers=gaps)
        notices.append(Notice("words_as_gaps", message, "warning"))
    return notices

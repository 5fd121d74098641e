"""Guessing each column's role: first by its own clues, and then by the other columns."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ...table.table import Column, Kind, Reason, Role
from ...table.vocabulary import key, known
from ..layout.headings import Heading
from . import clues
from .facts import SAMPLE_ROWS, ColumnFacts, TableFacts

# From the first score a feature is marked as doubtful, and from the second it gets the other
# role, which from the third is beyond doubt.
_POSSIBLE, _LIKELY, _SURE = 2, 3, 4
_SERIES = 10  # so many names that differ only in a number are no coordinates
_MEANINGLESS_NAME = re.compile(r"(?i)([fvx]|var|col|column|field)?_?\d+")


class Guess(NamedTuple):
    """A column's role. The fields are those of `Column`."""

    role: Role
    reason: Reason = Reason.NONE
    rival: Role | None = None


Guesses = dict[ColumnFacts, Guess]
Axes = dict[ColumnFacts, str]  # "x" or "y" for each map coordinate
_SCORES = {
    Guess(Role.CATEGORY): clues.category_score,
    Guess(Role.ID): clues.identifier_score,
    Guess(Role.IGNORED, Reason.DATE): clues.date_score,
    Guess(Role.UNCERTAINTY): clues.uncertainty_score,
}


def assign_roles(
    columns: Sequence[Column], headings: Sequence[Heading], survey: bool, from_python: bool
) -> list[Column]:
    table = TableFacts(columns, headings, from_python)
    guesses = {facts: _guess(facts, survey) for facts in table.columns}
    axes, surely = _find_axes(table)
    _choose_label(guesses, axes)
    _choose_identifiers(guesses)
    _ignore_coordinates(guesses, axes, surely)
    _ignore_machine_records(guesses, axes)
    guesses |= dict.fromkeys(_find_one_hot(table), Guess(Role.CATEGORY, Reason.ONE_HOT))
    _keep_something_to_cluster(guesses)
    return [
        replace(c, role=role, reason=c.reason or reason, rival=rival, axis=axes.get(facts, ""))
        for c, (facts, (role, reason, rival)) in zip(columns, guesses.items(), strict=True)
    ]


def _guess(facts: ColumnFacts, survey: bool) -> Guess:
    """The role that the column's own name and values suggest."""
    column = facts.column
    if column.kind == Kind.EMPTY:
        return Guess(Role.IGNORED, Reason.EMPTY)
    if (role := facts.heading.role) and (role != Role.FEATURE or column.kind == Kind.NUMBER):
        return Guess(role, Reason.TEXT if role == Role.IGNORED else Reason.NONE)
    padded = column.kind == Kind.TEXT and facts.first >= 0  # such as the months 01, 02
    if column.kind == Kind.DATE or (padded and clues.date_score(facts) >= _SURE):
        return Guess(Role.IGNORED, Reason.DATE)
    if survey and known.survey_records.among(map(key, facts.heading.parts)):
        return Guess(Role.IGNORED, Reason.SURVEY_RECORD)
    if column.kind == Kind.TEXT and column.role != Role.FEATURE:
        few = 1 < facts.n_distinct < facts.n_filled and facts.has_few_values
        grouping = few and not known.remarks.among(facts.words)
        return Guess(Role.CATEGORY) if grouping else Guess(Role.IGNORED, Reason.TEXT)
    if column.reason == Reason.RANKS or column.role == Role.FEATURE:  # answers, found earlier
        return Guess(Role.FEATURE)
    scores = {guess: score(facts) for guess, score in _SCORES.items()}
    best = max(scores, key=scores.__getitem__)
    if scores[best] >= _LIKELY:
        return best if scores[best] >= _SURE else best._replace(rival=Role.FEATURE)
    return Guess(Role.FEATURE, rival=best.role if scores[best] >= _POSSIBLE else None)


def _with_role(guesses: Guesses, role: Role) -> list[ColumnFacts]:
    return [facts for facts, guess in guesses.items() if guess.role == role]


def _choose_label(guesses: Guesses, axes: Axes) -> None:
    """Makes the label of the category most plainly named as one; or of a last "y" of classes."""
    categories = _with_role(guesses, Role.CATEGORY)
    named = [facts for facts in categories if clues.has_label_name(facts) and facts.has_few_values]
    named.sort(key=lambda facts: facts.name not in known.plain_labels)
    last = next(reversed(guesses), None)
    if last and last.index > 1 and last.name == "y" and last not in axes:
        named += [last] if np.isin(last.column.values, range(-1, 10)).all() else []
    guesses |= dict.fromkeys(named[:1], Guess(Role.LABEL))


def _choose_identifiers(guesses: Guesses) -> None:
    """Makes identifiers of text that is named so; or else of the first that mostly differs."""
    texts = [f for f in guesses if f.column.kind == Kind.TEXT and guesses[f].role != Role.LABEL]
    texts = [f for f in texts if f.n_filled > 0.7 * min(len(f.column.values), SAMPLE_ROWS / 2)]
    texts = [f for f in texts if f.n_distinct > f.n_filled / 2 and not f.heading.role]
    texts = [facts for facts in texts if not known.remarks.among(facts.words)]
    named = [facts for facts in texts if clues.has_id_name(facts) or facts.is_called(known.names)]
    varied = [facts for facts in texts if facts.n_distinct > 0.7 * facts.n_filled]
    guesses |= dict.fromkeys(named or varied[:1], Guess(Role.ID))


def _ignore_coordinates(guesses: Guesses, axes: Axes, surely: bool) -> None:
    """Ignores coordinates, unless nothing else was measured or they are a DataFrame's x and y."""
    others = (f for f in _with_role(guesses, Role.FEATURE) if f not in axes and f.name != "z")
    if any(facts.span[0] < facts.span[1] for facts in others):
        guess = Guess(Role.IGNORED, Reason.COORDINATE, None if surely else Role.FEATURE)
        guesses |= {f: guess for f in axes if not (f.table.from_python and len(f.name) == 1)}


def _ignore_machine_records(guesses: Guesses, axes: Axes) -> None:
    """Ignores a harvester's speed and heading, in a table with coordinates or a yield."""
    features = _with_role(guesses, Role.FEATURE)
    channels = [facts for facts in features if facts.name in known.machine_records]
    if 1 < len(channels) < len(features):
        signs = bool(axes) + any(known.yields.among(facts.words) for facts in features)
        guess = Guess(Role.IGNORED, Reason.MACHINE_RECORD, None if signs == 2 else Role.FEATURE)
        guesses |= dict.fromkeys(channels if signs else (), guess)


def _find_one_hot(table: TableFacts) -> list[ColumnFacts]:
    """Three or more binary neighbors that add up to 1 in each row, if there are measurements."""
    found = []
    for binary, group in groupby(table.numeric, lambda f: f.is_small and f.span == (0, 1)):
        run, start, sums = list(group) if binary else [], 0, np.asarray(0.0)
        for end, facts in enumerate(run):
            if (sums := sums + facts.column.values).max() != 1:
                start, sums = end, facts.column.values
            elif sums.min() == 1 and end - start > 1:
                found += run[start : end + 1]
    return found if found and len(table.measured) > 1 else []


def _keep_something_to_cluster(guesses: Guesses) -> None:
    """If no feature is left, makes features of the numbers that only looked like codes."""
    for facts, guess in () if _with_role(guesses, Role.FEATURE) else guesses.items():
        named = facts.name in known.things or facts.name in known.numberings
        serial = guess.role == Role.ID and facts.column.kind == Kind.NUMBER
        if guess.rival or (serial and not named and not clues.has_id_name(facts)):
            guesses[facts] = Guess(Role.FEATURE)


def _find_axes(table: TableFacts) -> tuple[Axes, bool]:
    """The map coordinates, and whether they are beyond doubt. Short names count only in pairs."""
    axes: Axes = {}
    pairs: dict[str, dict[str, ColumnFacts]] = {}  # by what else their names say
    for facts in (facts for facts in table.numeric if table.stems[facts.stem] < _SERIES):
        rest = [word for word in facts.words if word not in known.map_words]
        telling = rest if rest != facts.words else ("lat", "lon", "long", "lng")
        if known.east.among(facts.words) or known.north.among(facts.words):
            axes[facts] = "x" if known.east.among(facts.words) else "y"
        elif axis := _short_axis("".join(rest)) or _short_axis(facts.name):
            pairs.setdefault("x, y" if len(facts.name) == 1 else "", {}).setdefault(axis, facts)
        elif short := [word for word in rest if word in telling and _short_axis(word)]:
            family = " ".join(word for word in rest if word not in short)  # start_lat, CoordX_SM
            pairs.setdefault(family, {}).setdefault(_short_axis(short[0]), facts)
    letters = pairs.pop("x, y", {})
    for family, pair in pairs.items():
        if len(pair) == 2 or (not family and len({*axes.values(), *pair}) == 2):
            axes |= {facts: axis for axis, facts in pair.items()}
    sure = len(letters) == 2 and (table.from_python or _look_like_a_map(*letters.values()))
    if sure or (len(letters) == 2 and not _look_like_lengths(*letters.values())):
        return axes | {facts: axis for axis, facts in letters.items()}, sure or bool(axes)
    return (axes, True) if axes or table.from_python else (_unnamed_degrees(table), False)


def _short_axis(name: str) -> str:
    return "x" if name in known.short_east else "y" if name in known.short_north else ""


def _look_like_a_map(*pair: ColumnFacts) -> bool:
    """Whether they lie far from 0 for their range, or form a grid with one row at each node."""
    nodes = {*zip(*(facts.column.values[:SAMPLE_ROWS].tolist() for facts in pair), strict=True)}
    distinct = len(nodes) > 0.9 * min(pair[0].n_filled, SAMPLE_ROWS / 2)
    remote = any(np.abs(f.span).min() > min(5 * np.ptp(f.span), 10_000) for f in pair)
    return remote or (distinct and all(facts.has_few_values for facts in pair))


def _look_like_lengths(*pair: ColumnFacts) -> bool:
    """Whether they correlate as closely as two lengths of one thing do."""
    values = np.array([facts.column.values[:SAMPLE_ROWS] for facts in pair])
    values = values[:, ~np.isnan(values).any(0)]
    return bool(values.shape[1] > 9 and values.std(1).all() and np.corrcoef(values)[0, 1] > 0.95)


def _unnamed_degrees(table: TableFacts) -> Axes:
    """Two neighbors with meaningless names, whose values look like longitude and latitude."""
    for pair in pairwise(table.numeric[:20]):
        if all(_MEANINGLESS_NAME.fullmatch(f.column.name) and _is_degrees(f) for f in pair):
            return dict(zip(pair, "yx" if abs(pair[1].span[0]) > 90 else "xy", strict=True))
    return {}


def _is_degrees(facts: ColumnFacts) -> bool:
    """Whether the values have many decimals, and vary by less than about 10 km in degrees."""
    near = 0 < np.ptp(facts.span) < 0.1 and 1 < abs(facts.span[0]) < 180
    return bool(near and (facts.sample != facts.sample.round(3)).mean() > 0.5)

"""What each column is for, guessed from its name and its values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Fix, Notice, Text
from ...table import vocabulary as known
from ...table.table import Column, Kind, Role
from ..results import first_result
from ..units import is_unit
from .values import as_features

_MOST_CLASSES = 100
_LOOK = 2000  # rows that show what a column is like


def assign_roles(
    columns: Sequence[Column], names: Sequence[str], prepared: bool = False
) -> tuple[list[Column], list[Notice]]:
    """`names` are the columns' own, without groups or units; empty where a column has none.

    In data that a program has `prepared`, numbers that count upward, and x and y, are features.
    """
    count = first_result([column.title for column in columns])
    words = [known.tokens(name) for name in names[:count]]
    roles = [
        _number_role(column, words[i], i, prepared) if column.kind == Kind.NUMBER else Role.IGNORED
        for i, column in enumerate(columns[:count])
    ]
    axes = _axes(columns, words)
    _choose_label(columns, words, roles, axes)
    _choose_identifier(columns, words, roles)
    for i, column in enumerate(columns[:count]):
        if roles[i] == Role.IGNORED and column.kind == Kind.TEXT:
            distinct, filled = _distinct(column)
            if 1 < distinct < filled and _is_few(distinct, filled):
                roles[i] = Role.IGNORED if set(words[i]) & known.REMARKS else Role.CATEGORY

    measured = (i for i, role in enumerate(roles) if role == Role.FEATURE and i not in axes)
    if any(words[i] != ["z"] and _varies(columns[i].values) for i in measured):
        for i in axes:
            roles[i] = roles[i] if prepared and len("".join(words[i])) == 1 else Role.IGNORED
    if Role.FEATURE not in roles:  # numbers that merely count upward may be all that there is
        for i, column in enumerate(columns[:count]):
            named = _is_id_name(words[i]) or set(words[i]) & (known.THINGS | known.NUMBERINGS)
            if column.kind == Kind.NUMBER and roles[i] == Role.ID and not named:
                roles[i] = Role.FEATURE
    roles += [Role.IGNORED] * (len(columns) - count)
    assigned = [replace(c, role=roles[i], axis=axes.get(i, "")) for i, c in enumerate(columns)]
    return assigned, _notices(assigned, count)


def _varies(values: Floats) -> bool:
    return any(np.fmin.reduce(part) < np.fmax.reduce(part) for part in (values[:50], values))


def _number_role(column: Column, words: list[str], place: int, prepared: bool) -> Role:
    ending, has_unit = "".join(words), is_unit(column.unit)
    if not has_unit and (ending in known.PLAIN_IDS or known.ID_ENDINGS.search(ending)):
        return Role.LABEL if _is_label_name(words) else Role.ID
    if set(words) & known.DATES and not has_unit and not {"since", "to"} & set(words):
        return Role.IGNORED
    head = column.values[:50]
    if (head % 1 > 0).any():
        clock = ending in known.TIMES and _rises(column.values)
        numbered = len(words) > 1 and _is_id_name(words)
        return Role.IGNORED if clock else Role.ID if numbered and not has_unit else Role.FEATURE
    gaps = np.isnan(column.values)
    values = column.values[~gaps] if gaps.any() else column.values
    if (
        not len(values)
        or column.marks is not None
        or (values[:: len(values) // _LOOK + 1] % 1).any()
    ):
        return Role.FEATURE
    if _is_calendar(words, values):
        return Role.IGNORED
    if has_unit and not _is_label_name(words):
        return Role.FEATURE
    if _is_label_name(words) and _is_few(len(np.unique(values)), len(values)):
        return Role.LABEL
    if _is_id_name(words) or _is_numbering(column, words, values, place):
        return Role.ID
    return Role.ID if not prepared and _is_serial(words, values, place) else Role.FEATURE


def _rises(values: Floats) -> bool:
    """As a clock's readings do, in even steps; a table may also be sorted by a measured time."""
    steps = np.diff(values[:_LOOK])
    return len(values) > 4 and steps[0] > 0 and np.isclose(steps, steps[0], 0.02).mean() > 0.7


def _is_few(distinct: int, rows: int) -> bool:
    return distinct <= min(_MOST_CLASSES, max(rows / 2, 3))


def _is_calendar(words: list[str], values: Floats) -> bool:
    low, high, name = values.min(), values.max(), "".join(words)
    if (
        set(words) & known.YEARS or name.endswith(("年份", "年度"))
    ) and 1000 <= low <= high <= 2200:
        return True
    if (name in known.MONTHS and high <= 12) or (name in known.DAYS and high <= 31):
        return True
    if name in known.TIMES | known.YEARS | known.MONTHS | known.DAYS:
        years = 1900 <= low <= high <= 2100
        return _rises(values) or years or low > 190_000 or (name == "hour" and high <= 24)
    stamped = 19_000_101 <= low <= high <= 21_001_231  # such as 20240301
    return bool(stamped and (values % 100 <= 31).all() and (values // 100 % 100 <= 12).all())


def _is_label_name(words: list[str]) -> bool:
    if known.LABEL_ENDINGS.search("".join(words)):
        return True
    if len(words) > 1 and words[-1] in known.IDS | known.NUMBERINGS:
        words = words[:-1]
    counted = bool(set(words[:-1]) & {"of", "n", "num", "number", "count", "per", "in"})
    plural = len(words) > 1 and words[-1] in ("classes", "groups", "labels", "species")
    return bool(words) and words[-1] in known.LABELS and not counted and not plural


def _is_id_name(words: list[str]) -> bool:
    name = "".join(words)
    words = [word for word in words if not word.isdigit()]
    if name in known.PLAIN_IDS or known.ID_ENDINGS.search(name):
        return True
    if len(words) > 1 and words[-1] in known.NUMBERINGS:
        return words[-2] in known.NUMBERED | known.IDS and words[-1] != "index"
    joined = name.endswith("id") and name[:-2] in known.NUMBERED
    return bool(words) and (words[-1] in known.IDS or words[0] == "id" or joined)


def _is_numbering(column: Column, words: list[str], values: Floats, place: int) -> bool:
    """Whether a name such as "Well" or "No." makes these whole numbers an identifier."""
    count, name = len(values), "".join(word for word in words if not word.isdigit())
    if name in known.THINGS and not (words[-1].isdigit() and name != "unnamed"):
        return True
    if words == [name] and name in known.NUMBERINGS | {"sn"} and len(np.unique(values)) == count:
        substance = column.name.endswith(("NO", "Sn"))
        return bool((place == 0 and not substance) or np.ptp(values) < 2 * count)
    return False


def _is_serial(words: list[str], values: Floats, place: int) -> bool:
    count = len(values)
    if count < 5 or set(words) & known.STEPPED or (words in (["x"], ["y"]) and place > 0):
        return False
    if len(set(values[:20].tolist())) < min(count, 20):
        return False
    steps = np.diff(values)
    if (steps == 1).all():
        if values[0] in (0, 1):
            return place == 0 or count >= 10
        return count >= 10 and (values[0] >= 100 or not words)
    if place > 1 or count < 10:
        return False
    if (steps > 0).all() and (steps == 1).mean() > 0.7 and not 3 < values[0] < 100:
        return True
    shuffled = np.ptp(values) == count - 1 and values.min() in (0, 1)
    long = values.min() >= 1e10 and len(str(int(values.min()))) == len(str(int(values.max())))
    return bool(shuffled or (long and place == 0)) and len(np.unique(values)) == count


def _axes(columns: Sequence[Column], words: list[list[str]]) -> dict[int, str]:
    """The map coordinates. Short names such as X, Y or Long count only in pairs."""
    axes: dict[int, str] = {}
    short: dict[str, dict[str, int]] = {}
    for i, name in enumerate(words):
        if columns[i].kind != Kind.NUMBER:
            continue
        rest = [word for word in name if word not in known.MAP_WORDS]
        if any(map(known.EAST.fullmatch, name)) and "longitudinal" not in name:
            axes[i] = "x"
        elif any(map(known.NORTH.fullmatch, name)):
            axes[i] = "y"
        elif axis := known.SHORT_AXES.get("".join(rest)) or known.SHORT_AXES.get("".join(name)):
            short.setdefault(str(len("".join(rest)) == 1), {}).setdefault(axis, i)
        elif degrees := {"lat", "lon", "long", "lng"} & set(rest):
            short.setdefault(" ".join(w for w in rest if w not in degrees), {}).setdefault(
                known.SHORT_AXES[degrees.pop()], i
            )
    for letters, pair in short.items():
        if len(pair) == 2 or (letters == "False" and len({*axes.values(), *pair}) == 2):
            axes |= {i: axis for axis, i in pair.items()}
    return axes


def _distinct(column: Column) -> tuple[int, int]:
    """How many different texts a sample of the column has, and how many in all."""
    assert column.cells is not None
    cells = [cell for cell in column.cells[:: len(column.cells) // _LOOK + 1] if cell is not None]
    return len(set(cells)), len(cells)


def _choose_label(
    columns: Sequence[Column], words: list[list[str]], roles: list[Role], axes: dict[int, str]
) -> None:
    """The column best named for a label; or the only column of a few words; or a last "y"."""
    named = [i for i, role in enumerate(roles) if role == Role.LABEL]
    unnamed = []
    for i, column in enumerate(columns[: len(roles)]):
        if column.kind == Kind.TEXT:
            distinct, filled = _distinct(column)
            if distinct > 1 and _is_few(distinct, filled) and distinct < filled:
                if _is_label_name(words[i]):
                    named.append(i)
                elif not set(words[i]) & known.REMARKS and not _is_id_name(words[i]):
                    unnamed += [i] * (
                        distinct <= 30 and filled > 0.7 * min(len(column.values), 1000)
                    )
    last = len(roles) - 1
    if not named and last > 1 and words[last] == ["y"] and last not in axes:
        values = columns[last].values
        if roles[last] == Role.FEATURE and np.isin(values, range(-1, 10)).all():
            named.append(last)
    for i in named:
        roles[i] = Role.IGNORED
    plainest = (["class"], ["label"], ["类别"], ["标签"], ["target"], ["species"], ["group"])
    named.sort(key=lambda i: (plainest.index(words[i]) if words[i] in plainest else 99, i))
    for i in named[:1] or (unnamed if len(unnamed) == 1 else []):
        roles[i] = Role.LABEL


def _choose_identifier(
    columns: Sequence[Column], words: list[list[str]], roles: list[Role]
) -> None:
    """Columns of text that are named so; failing those, the first whose cells mostly differ."""
    texts = [i for i, r in enumerate(roles) if r == Role.IGNORED and columns[i].kind == Kind.TEXT]
    spread = {
        i: distinct / max(filled, 1) for i in texts for distinct, filled in [_distinct(columns[i])]
    }
    texts = [i for i in texts if spread[i] > 0.5 and not set(words[i]) & known.REMARKS]
    full = [i for i in texts if _distinct(columns[i])[1] > 0.7 * min(len(columns[i].values), 1000)]
    named = [i for i in full if _is_id_name(words[i])]
    for i in named or [i for i in full if spread[i] > 0.7][:1]:
        roles[i] = Role.ID


def _notices(columns: list[Column], count: int) -> list[Notice]:
    notices = []
    numeric = [c for c in columns[:count] if c.kind == Kind.NUMBER and c.role != Role.FEATURE]
    for column in numeric:
        if column.role == Role.ID:
            message = Text(
                "“{column}” numbers the rows, so it is not a feature.", column=column.name
            )
        elif column.role == Role.LABEL:
            message = Text("“{column}” is taken as the label, not a feature.", column=column.name)
        elif column.axis:
            continue
        else:
            message = Text(
                "“{column}” looks like a date or a category, so it is not a feature.",
                column=column.name,
            )
        notices.append(Notice("role_guessed", message, fix=as_features([column])))
    for column in columns:
        if column.role == Role.LABEL and column.kind == Kind.TEXT:
            message = Text("“{column}” is taken as the label, not a feature.", column=column.name)
            fix = Fix(Text("Use no label"), {"roles": {column.name: Role.IGNORED.value}})
            notices.append(Notice("role_guessed", message, fix=fix))
    if places := [column for column in numeric if column.axis]:
        message = Text("Map coordinates are not features: {names}.", names=[c.name for c in places])
        notices.append(Notice("role_guessed", message, fix=as_features(places)))
    if count < len(columns):
        message = Text(
            "The results of an earlier run, from “{column}” on, are ignored.",
            column=columns[count].name,
        )
        notices.append(Notice("results_ignored", message))
    return notices

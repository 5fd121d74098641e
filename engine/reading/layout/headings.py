"""Making one name and one unit for each column, from a header of any number of rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise

from msgspec.structs import replace

from ...core.arrays import Bools
from ...core.frozen import Frozen
from ...table.cells import CellType, is_number, parse
from ...table.table import Role
from ...table.vocabulary import key, known
from ..sources.grid import Grid
from ..units import STATED_UNIT, is_unit, split_unit
from .row_facts import is_unit_row

# Spaces that spread out a Chinese word, as in "地  区", and line breaks within one.
_SPACE_IN_CHINESE = re.compile(
    r"(?<=[一-鿿])(?:(?<![一-鿿]{2})\s+(?![一-鿿]{2})|\s*\n\s*|\s{2,})(?=[一-鿿])"
)
_SURE_UNIT = re.compile(r"pp[mb]|[cm]m|%|[a-zµμ]+/.+")  # others, such as S or V/Cr, may be names


class Heading(Frozen):
    """What the header says of one column."""

    name: str = ""  # empty where the column has none
    unit: str = ""
    typed: str = ""  # the header's one cell, where it has no more
    parts: tuple[str, ...] = ()  # the name's part in each row, from the top: its groups first
    role: Role | None = None  # where it is beyond doubt, as that of a long table's analyte is

    @property
    def title(self) -> str:
        return f"{self.name} {self.unit}"

    @property
    def short_name(self) -> str:
        """The name without its groups, unless only a number would be left, as of "Year 2019"."""
        return self.parts[-1] if self.parts and not self.parts[-1].isdigit() else self.name

    def without_top_group(self) -> "Heading":
        return replace(self, name=" ".join(self.parts[1:]), parts=self.parts[1:])


def read_headings(grid: Grid, header: list[int], numeric: Bools) -> list[Heading]:
    """A heading for each of the grid's columns, of which `numeric` marks those of numbers."""
    rows = [[_tidy(text) for text in grid.texts(row)] for row in header]
    unit_rows = [is_unit_row(row, numeric) for row in rows]
    if rows and all(unit_rows):
        unit_rows[0] = False
    kept = [i for i, row in enumerate(rows) if i == 0 or not _only_numbers_columns(row)]
    for above, row in pairwise(rows):
        # "Time" before a row of times says what they are, and is no part of the first name.
        if above[0] and key(split_unit(row[0])[0]) in known.scale_rows and not numeric[0]:
            row[0] = ""
    if len(header) > 1 and not _repeat_merged_groups(rows, grid, header):
        _repeat_groups(rows, unit_rows, numeric)
    table_unit = _unit_stated_above(grid, header[0]) if header else ""
    headings = []
    for column, raw in enumerate(grid.columns):
        heading = _heading([(rows[i][column], unit_rows[i]) for i in kept if rows[i][column]])
        unit = heading.unit or (raw.unit or table_unit if numeric[column] else "")
        headings.append(replace(heading, unit=unit))
    # A group such as "Results", which stands above all numbers alike, is dropped.
    grouped = [heading.parts for heading in compress(headings, numeric) if len(heading.parts) > 1]
    common = len(grouped) >= max(int(numeric.sum()) - 1, 3) and len({p[0] for p in grouped}) == 1
    common = common and not any(parts[1][0].isdigit() for parts in grouped)
    return [h.without_top_group() if common and h.parts in grouped else h for h in headings]


def _tidy(text: str) -> str:
    text = re.sub(r"[\ufeff\u200b]|_x000D_", "", text)
    return " ".join(_SPACE_IN_CHINESE.sub("", text).split())


def _only_numbers_columns(row: list[str]) -> bool:
    """Whether the row is such as 甲, 1, 2, 3; or the marks of footnotes, such as (a), (b), (c)."""
    if all(re.fullmatch(r"(\([a-z]\))?", text) for text in row) and {"(a)", "(b)"} & {*row}:
        return True
    numbers = [text.strip("()（）") for text in row if is_number(text)]
    counting = numbers == [str(number) for number in range(1, len(numbers) + 1)]
    return counting and known.column_number_rows.among(map(key, row))


def _repeat_merged_groups(rows: list[list[str]], grid: Grid, header: list[int]) -> bool:
    """Repeats each merged name over its columns. Returns whether there is any."""
    merges = [(top, left, right) for top, left, _, right in grid.merges if top in header]
    for top, left, right in merges:
        row = rows[header.index(top)]
        for column in range(max(left, 0) + 1, min(right + 1, len(row))):
            row[column] = row[column] or row[left]
    return any(right > left for _, left, right in merges)


def _repeat_groups(rows: list[list[str]], unit_rows: list[bool], numeric: Bools) -> None:
    """Repeats each group's name to the right, up to the next name."""
    for index, row in enumerate(rows[:-1]):
        lower = [names for i, names in enumerate(rows) if i > index and not unit_rows[i]]
        named = [any(cells) for cells in zip(*lower, strict=True)]
        for column in range(1, len(named)):
            same_group = all(upper[column] == upper[column - 1] for upper in rows[:index])
            same_group &= numeric[column] or not numeric[column - 1]  # names begin a new part
            same_group &= bool(row[0]) or any(names[column] != names[0] for names in lower)
            if not row[column] and named[column] and named[column - 1] and same_group:
                row[column] = row[column - 1]


def _heading(cells: list[tuple[str, bool]]) -> Heading:
    """Joins a column's header cells, each of which comes with whether its row is one of units."""
    parts, unit = list[str](), ""
    for text, among_units in cells:
        name, bracketed = split_unit(text)
        if stated := STATED_UNIT.fullmatch(bracketed):
            bracketed = re.split("[，,；;]", stated[1])[0]
        if among_units and (len(cells) > 1 or is_unit(text)):
            given = is_unit(text) or parse(text).type != CellType.GAP
            if given and key(text) not in known.unit_rows:
                unit = (text if name else bracketed).strip("-") or unit
        elif parts and _SURE_UNIT.fullmatch(text) and is_unit(text):
            unit = text
        elif len(cells) == 1 and not name:
            parts.append(text)
        else:
            unit = bracketed.strip("-") or unit
            parts += [name] if name.strip("-–—") and not _repeats_a_part(name, parts) else []
    if not parts and (len(cells) > 1 or (cells and not unit)):
        parts = [cells[0][0]]
    return Heading(" ".join(parts), unit, cells[0][0] if len(cells) == 1 else "", tuple(parts))


def _repeats_a_part(name: str, parts: list[str]) -> bool:
    """Whether the name adds nothing, as "Start Date" below "StartDate", or 15 below "t_15"."""
    said = (key(part) or part for part in parts)
    return (key(name) or name) in said or any(re.split(r"\D", p)[-1] == name for p in parts)


def _unit_stated_above(grid: Grid, top: int) -> str:
    """The one unit of a line such as "单位：万吨" above the table."""
    texts = (text for row in range(top)[-3:] for text in grid.texts(row))
    stated = (match[1].strip() for text in texts if (match := STATED_UNIT.fullmatch(text)))
    return next((unit for unit in stated if is_unit(unit) and not re.search("[、，,; ]", unit)), "")


def distinct_names(headings: Sequence[Heading]) -> list[str]:
    """Names all columns differently: the nameless by number, and namesakes by unit or by count."""
    counts, pairs = Counter(h.name for h in headings), Counter((h.name, h.unit) for h in headings)
    wished = [
        f"{h.name} ({h.unit})"
        if h.unit and h.name and pairs[h.name, h.unit] < counts[h.name]
        else h.name
        for h in headings
    ]
    reserved, names, tries = set(wished), dict[str, None](), Counter[str]()
    for number, wish in enumerate(wished, 1):
        name = base = wish or str(number)
        while name in names or (name != wish and name in reserved):
            tries[base] += 1
            name = f"{base} ({tries[base] + 1})"
        names[name] = None
    return list(names)

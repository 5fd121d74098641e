"""The steps from a block's raw columns to a table's columns, with their values and roles."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...core.messages import LANGUAGES, Notice, Text
from ...core.parameters import AUTO, Settings
from ...table.guesses import role_notices
from ...table.panel import region_column, year_column
from ...table.table import Column, Kind, Reason, Role
from ...table.vocabulary import key, known
from ..layout.block import TableBlock
from .gaps import codes_as_gaps
from .ranks import words_as_ranks
from .roles import assign_roles
from .values import ValueReader, keep_names_as_typed

_GROUPING_ROLES = (Role.CATEGORY, Role.LABEL)
# How the results begin. The last of each is the Chinese of 1.0.0, whose workbooks people have.
_CLUSTER = {*map(Text("Cluster").render, LANGUAGES), "簇"}
_MEMBERSHIP = {*map(Text("Membership {number}", number=1).render, LANGUAGES), "隶属度 1"}


def interpret(
    block: TableBlock, found: Mapping[str, Any], settings: Settings | None = None
) -> tuple[list[Column], list[Notice], str | None]:
    """The columns, their notices and the decimal mark. A DataFrame has no `settings`."""
    reader = ValueReader(block, settings.decimal if settings else AUTO, found)
    headings, notices = [column.heading for column in block.columns], list[Notice]()
    first_names = {key(h.typed or name) for h in headings[:30] for name in h.parts}
    survey = sum(name in known.survey_marks for name in first_names) > 2  # a survey tool's export
    count = _count_before_results(reader.columns)
    columns, results = reader.columns[:count], reader.columns[count:]
    if settings and not settings.keep_codes:
        columns = codes_as_gaps(columns, survey, notices)
    columns = words_as_ranks(columns, settings.missing_words if settings else (), notices)
    columns = assign_roles(columns, headings, survey, from_python=not settings)
    columns += [replace(column, reason=Reason.RESULT) for column in results]
    columns = [*map(keep_names_as_typed, columns, (source.raw for source in block.columns))]
    columns = _regions_as_identifier(columns, notices)
    notices = [*reader.notices(columns), *notices, *role_notices(columns)]
    notices += _spelling_notices(columns)
    if results:
        message = Text(
            "The results of an earlier run, from “{column}” on, are ignored.",
            column=results[0].name,
        )
        notices.append(Notice("results_ignored", message))
    return columns, notices, reader.used_decimal


def _count_before_results(columns: Sequence[Column]) -> int:
    """How many columns come before those that FuzzyDesk itself exported, in any language."""
    titles = (re.sub(r"( \(\d+\))+$", "", column.title) for column in columns)
    pairs = enumerate(itertools.pairwise(titles))
    return next((i for i, (a, b) in pairs if a in _CLUSTER and b in _MEMBERSHIP), len(columns))


def _spelling_notices(columns: Sequence[Column]) -> Iterator[Notice]:
    """Points out categories such as Male and male. They stay apart, since AA is not Aa."""
    for column in (c for c in columns if c.kind == Kind.TEXT and c.role in _GROUPING_ROLES):
        spellings = defaultdict(set)
        for cell in {str(cell).strip() for cell in set(column.typed_cells()) - {None}}:
            spellings[unicodedata.normalize("NFKC", cell).casefold().rstrip(".")].add(cell)
        if alike := sorted(" / ".join(sorted(s)) for s in spellings.values() if len(s) > 1):
            message = Text(
                "In “{column}”, these spellings count as different categories: {names}.",
                column=column.name,
                names=alike,
            )
            yield Notice("spellings_differ", message)


def _regions_as_identifier(columns: list[Column], notices: list[Notice]) -> list[Column]:
    """Makes the regions of panel data the identifier, and fills them and the years down."""
    if not (year := year_column(columns)):
        return columns
    filled = [_filled_down(c) if c is year or c.kind == Kind.TEXT else c for c in columns]
    if not (regions := region_column(filled)):
        return columns
    for index in (filled.index(regions), columns.index(year)):
        if filled[index] is not columns[index]:
            column = columns[index] = filled[index]
            message = Text("Blanks in “{name}” were read as the cell above.", name=column.name)
            notices.append(Notice("filled_down", message))
    return [replace(c, role=Role.ID, reason=Reason.NONE) if c is regions else c for c in columns]


def _filled_down(column: Column) -> Column:
    """Fills blanks from above, if each value is typed once and 40% or more of cells are blank."""
    names, codes = column.categories
    typed = codes >= 0
    if not typed[0] or typed.sum() != len(names) or typed.mean() > 0.6:
        return column
    above = np.flatnonzero(typed)[typed.cumsum() - 1]
    cells = None if column.cells is None else column.cells[above]
    return replace(column, values=column.values[above], cells=cells)

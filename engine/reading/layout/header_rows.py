"""Which rows of a sheet head columns, and which of those make up the table's header."""

import re

import numpy as np

from ...core.arrays import Bools
from ...table import vocabulary
from ...table.cells import CellType
from ..sources.grid import Grid
from ..units import is_unit, split_unit
from .numeric_headers import heads_columns
from .profile import MOST_LOOKS, SheetProfile

_MOST_HEADER_ROWS = 8


def find_headings(rows: SheetProfile) -> list[int]:
    """Rows that head columns of numbers, whether in words or in numbers such as years."""
    solid = max(int(rows.solid.sum()), 1)
    worded = (rows.words > 0) & (rows.words >= rows.numbers) & (2 * rows.words >= solid)
    after_break = rows.core & np.r_[True, rows.numbers[:-1] == 0]
    opening = np.flatnonzero(rows.core)[:1].tolist()
    candidates = {*np.flatnonzero(worded)[:MOST_LOOKS].tolist(), *opening}
    candidates |= {*np.flatnonzero(after_break)[:50].tolist()}
    headings: list[int] = []
    seen: set[tuple[str, ...]] = set()
    records_before = np.cumsum(rows.core & ~worded)
    for row in sorted(candidates):
        above = (
            headings[-1] if headings and not rows.numbers[headings[-1] + 1 : row].any() else None
        )
        early = records_before[row] - rows.core[row] < 3
        if worded[row]:
            texts = tuple(rows.measured_texts(row))
            is_heading = texts in seen or _heads(rows, row, texts, headings, above, early)
            seen |= {texts} if is_heading and len(set(texts)) > 1 else set()
        else:
            is_heading = heads_columns(
                rows, row, above, first=row in opening or (early and not headings)
            )
        if is_heading:
            headings.append(row)
            # The row below a header of numbers is as likely to belong to it as any first row.
            if rows.numbers[row] and row + 1 < len(worded) and row + 1 not in candidates:
                headings += [row + 1] * heads_columns(rows, row + 1, row, first=False)
    return headings


def _heads(
    rows: SheetProfile,
    row: int,
    texts: tuple[str, ...],
    earlier: list[int],
    above: int | None,
    early: bool,
) -> bool:
    """Whether words across the columns of numbers are a header, not a sample marked "dry"."""
    if rows.shares_words(row) and (rows.numbers[row] or not any(map(is_unit, texts))):
        return False
    if not earlier:
        return early or not rows.numbers[row - 1] or rows.words[row] > 2
    column, stub = rows.first_cell(row)
    units = sum(is_unit(text) or not split_unit(text)[0] for text in texts) * 2 >= len(texts)
    wider = rows.filled[row] > max(rows.filled[heading] for heading in earlier)
    if above is not None and (units or wider or vocabulary.key(stub) in vocabulary.UNIT_ROWS):
        return True
    if rows.named_like_data(row, numbered=True) or rows.grid.types[row, column] == CellType.NUMBER:
        return False
    if above is not None:
        if rows.numbers[row] and rows.grid.types[above, rows.used].all():
            return False
        alone = rows.filled[above] < rows.filled[row] or above < row - 1
        return alone or len(set(texts)) > 1 or bool(rows.measured[column])
    previous = rows.first_cell(row - 1)[1]
    after_record = rows.numbers[row - 1] and rows.filled[row - 1] > 0.6 * rows.filled[row]
    if after_record and not previous.endswith((":", "：")):
        return rows.is_limit(row - 1) and units
    return wider or early or len(set(texts)) > 1


def find_header(rows: SheetProfile, first: int, headings: set[int]) -> tuple[list[int], list[int]]:
    """The header's rows, found upward from the data, and rows of limits that lie among them."""
    grid = rows.grid
    header: list[int] = []
    limits: list[int] = []
    named = np.zeros(len(grid.columns), bool)
    width, left = int(rows.used.sum()), int(np.argmax(rows.used))
    for row in range(first - 1, max(first - 200, -1), -1):
        complete = named[rows.solid].mean() > 0.7 if rows.solid.any() else named.any()
        if not rows.filled[row]:
            if complete:
                break
            continue
        column, stub = rows.first_cell(row)
        texts = grid.texts(row)
        if rows.is_limit(row):
            limits.append(row)
            continue
        if row in headings and vocabulary.DETAIL_ROWS.fullmatch(vocabulary.key(stub)):
            if complete:
                break
            wide = [r for r in headings if row - 4 < r < row and rows.filled[r] >= rows.filled[row]]
            if wide:
                continue
        lone = rows.filled[row] == 1 and width > 1 and column == left
        stated = rows.filled[row] < 3 and any(map(vocabulary.STATED_UNIT.fullmatch, texts))
        if stated or (lone and (header or not _names_stubs(rows, row, headings))):
            if header and (complete or vocabulary.NOTE.match(stub)):
                break
            continue
        if not header:
            if row not in headings and not _is_sparse_header(rows, row, headings):
                continue
        elif (rows.numbers[row] and row not in headings and not _spans(grid, row, width)) or (
            complete and not _belongs_above(rows, row, header, named)
        ):
            break
        header.insert(0, row)
        if not is_unit_row(texts, rows.measured):
            named |= np.array([bool(text) for text in texts])
        if len(header) == _MOST_HEADER_ROWS:
            break
    if header and sum(rows.filled[header]) == 1 and width > 2:
        return [], []
    return header, limits


def _is_sparse_header(rows: SheetProfile, row: int, headings: set[int]) -> bool:
    """A last header row with few words: a unit here and there, or names such as "ND" and "NA"."""
    if rows.named_like_data(row, numbered=True):
        return False
    types = rows.grid.types[row]
    if _names_stubs(rows, row, headings):
        return True
    if any(heading < row for heading in headings):
        stubs = types[rows.used & ~rows.measured]
        return (
            bool(rows.words[row]) and not rows.numbers[row] and not (stubs >= CellType.DATE).any()
        )
    topmost = not (rows.filled[:row] >= rows.filled[row]).any()
    return (
        topmost
        and (types >= CellType.DATE).any()
        and (types[rows.measured] != CellType.BLANK).any()
    )


def _names_stubs(rows: SheetProfile, row: int, headings: set[int]) -> bool:
    """Whether a row below the header names a first column that is still without a name."""
    above = [heading for heading in headings if row - _MOST_HEADER_ROWS < heading < row]
    column, name = rows.first_cell(row)
    unnamed = bool(above) and not rows.grid.types[above, column].any()
    return unnamed and not rows.numbers[row] and vocabulary.key(name) in vocabulary.STUB_NAMES


def is_unit_row(texts: list[str], measured: Bools) -> bool:
    if any(vocabulary.key(text) in vocabulary.UNIT_ROWS for text in texts[:3]):
        stubs = [text for text, number in zip(texts, measured, strict=True) if text and not number]
        if len(stubs) == 1 and vocabulary.key(stubs[0]) in vocabulary.UNIT_ROWS:
            return True
    words = [t for t, m in zip(texts, measured, strict=True) if m and t.strip("-–—/ ")]
    units = sum(is_unit(word) or not split_unit(word)[0] for word in words)
    return 2 * units >= len(words) > 0


def _spans(grid: Grid, row: int, width: int) -> bool:
    """Whether cells of the row are merged across some of the table's columns, but not all."""
    return any(top == row and 0 < right - left < width - 1 for top, left, _, right in grid.merges)


def _belongs_above(rows: SheetProfile, row: int, header: list[int], named: Bools) -> bool:
    """Whether a row above the names groups or translates them, and is not a title or a detail."""
    grid = rows.grid
    texts = grid.texts(row)
    filled = np.flatnonzero(grid.types[row] != CellType.BLANK)
    if any(texts[column].endswith((":", "：")) or len(texts[column]) > 80 for column in filled):
        return False
    if (grid.types[row, ~rows.measured] == CellType.DATE).any():  # such as "Sampled on, 1.3.2024"
        return False
    if texts[filled[0]].startswith("#") or vocabulary.STATED_UNIT.fullmatch(texts[filled[-1]]):
        return False
    if grid.lengths is not None and grid.lengths[row] < grid.lengths[header[0]] and len(filled) < 3:
        return False
    if _spans(grid, row, int(rows.used.sum())) or (rows.used & ~named)[filled].any():
        return True
    below = [*zip(*(np.array(grid.texts(r), object)[rows.solid] for r in header), strict=True)]
    if len(set(below)) < len(below) or is_unit_row(grid.texts(header[0]), rows.measured):
        return True
    if sum(map(is_unit, texts)) > max(len(filled) / 2, 1):
        return True
    pair = len(filled) == 2 and filled[1] == filled[0] + 1  # such as "Project, Hindon"
    prose = any(re.search(r"[:：]", texts[column]) for column in filled)
    return len(filled) > 1 and not pair and not prose and bool(rows.words[row])

"""Splitting a text file into cells: at a separator, which is guessed, or in aligned columns."""

import csv
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from unicodedata import east_asian_width

import numpy as np

from ...core.messages import InputError, Text
from ...core.parameters import AUTO
from ...core.progress import Progress
from ...table.cells import CellType, is_number, parse
from ..read_options import SEPARATORS
from .bulk import SHORTEST_HEAD, read_in_bulk
from .encoded_text import EncodedText
from .grid import Grid, check_size, join_pieces, rows_to_pieces

_BULK_BYTES = 1 << 20  # below this, reading cell by cell is sooner done than importing pandas
_LONGEST_HEAD = 90  # the first rows, which show the form of the rest
_MOST_BYTES_A_CELL = 100  # on average over a line
# Any separator but spaces. One comma between digits may be a decimal mark.
_OTHER_SIGN = re.compile(r"[\t;|]|(?<!\d),|,(?!\d)|[.,]\d+,(?!\d{3}\b)")
_SIGNS = {SEPARATORS[name]: name for name in ("tab", "semicolon", "bar", "comma")}  # surest first
_DRAWN_LINE = " -=\r\n"  # the characters of a blank line, or of one that underlines the header
_FILLER = "\ue000"  # follows each Chinese character, which is two places wide


def read_delimited(text: EncodedText, separator: str, decimal: str, progress: Progress) -> Grid:
    file = text.open()
    lines = [*islice(file, SHORTEST_HEAD), *file.readlines(200_000)[:600]]  # fewer if long
    check_size(1, max(map(len, lines), default=0) // _MOST_BYTES_A_CELL)
    separator = _guess_separator(lines) if separator == AUTO else separator
    sign, aligned = SEPARATORS[separator], separator == "aligned"
    rows = _aligned_rows([*text.open()]) if aligned else _separated_rows(text.open(), sign)
    head = list(islice(rows, min(max(len(lines), SHORTEST_HEAD), _LONGEST_HEAD)))
    if _lacks_first_name(head):
        head[0].insert(0, "")
    height = len(text.raw) * len(lines) // max(len("".join(lines).encode(text.encoding)), 1)
    check_size(height // 3, len(head[-1]) if head else 0)  # a rough estimate, so with room to spare

    found, lengths = {"encoding": text.encoding, "separator": separator}, None
    large = len(text.raw) > _BULK_BYTES and len(head) > 2 and sign.strip(" ")
    if large and (bulk := read_in_bulk(text, sign, decimal, head, height, progress.part(0, 0.8))):
        pieces, found = bulk[0], found | bulk[1]
    else:
        pieces, lengths = rows_to_pieces(chain(head, rows), height, progress.part(0, 0.8))
    grid = Grid(join_pieces(pieces, progress.part(0.8, 1)), lengths=lengths, found=found)
    if sign and not aligned and b'"' in text.raw:
        _check_quotes(grid, sign, line_end=lines[0][-1])
    return grid


def _guess_separator(lines: list[str]) -> str:
    """The name of the separator, judged from the lines with most digits, which are data."""
    sample = sorted(filter(str.strip, lines), key=_count_digits, reverse=True)
    affordable = 2 + 1500 // max(map(len, sample), default=1)  # lines of 1,500 characters in all
    sample = sample[: min(max(len(sample) // 4, 3), affordable, 20)]
    if sample and not _OTHER_SIGN.search("".join(sample)) and all(map(_has_spaced_numbers, sample)):
        return "space" if _splits_evenly(lines) else "aligned"
    padded = sample and all(map(_is_padded_with_tabs, sample))
    if padded and len({len(line.split()) for line in lines[:9]}) == 1:
        return "space"
    sample = [re.sub(r'"[^"]*"', "text", line) for line in sample]
    scores = {name: _consistency(sample, sign) for sign, name in _SIGNS.items()}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else "none"


def _consistency(lines: list[str], sign: str) -> float:
    """Scores a sign high if it gives rows of one length, whose cells hold no further separators.

    After the data consistency measure of van den Burg, Nazábal and Sutton (2019).
    """
    rows = [line.split(sign) for line in lines if sign in line]
    if 2 * len(rows) <= len(lines):
        return 0
    cells = [cell for row in rows for cell in row]
    clean = sum(_SIGNS.keys().isdisjoint(c) or parse(c).type <= CellType.DATE for c in cells)
    return len(rows) / len({len(row) for row in rows}) * (clean + 1) / (len(cells) + 1)


def _count_digits(line: str) -> int:
    return sum(map(line.count, "0123456789"))


@lru_cache(1000)
def _count_numbers(line: str) -> int:
    return sum(map(is_number, line.split(maxsplit=30)[:30]))


def _has_spaced_numbers(line: str) -> bool:
    """Whether spaces stand between cells here, and not within one, as in "Well 7" or "1 234"."""
    parts, numbers = line.split(maxsplit=30), _count_numbers(line)
    enough = numbers >= (1 if "  " in line.strip() else 2) and numbers >= len(parts) / 4
    return len(parts) > 1 and enough and not is_number(line)


def _is_padded_with_tabs(line: str) -> bool:
    """Whether tabs only line up the columns, as the spaces between other numbers do."""
    cells = line.split("\t")
    return len(cells) > 1 and any("  " in c.strip() and _count_numbers(c) > 1 for c in cells)


def _splits_evenly(lines: list[str]) -> bool:
    """Whether splitting at spaces gives rows of one length, and no longer header."""
    table = (line for line in lines[_table_lines(lines)] if line.strip(_DRAWN_LINE))
    header, *rows = (len(line.split()) for line in table)
    widths = {width for width in rows if width > 1}
    return len(widths) < 2 and header <= max(widths, default=header)


def _table_lines(lines: list[str]) -> slice:
    """The lines of a table with spaces between its cells, from its header to its last numbers."""
    ends = {*range(len(lines))[:200], *range(len(lines))[-50:]}
    counts = {i: _count_numbers(lines[i]) for i in ends if _has_spaced_numbers(lines[i])}
    usual = np.median([*counts.values()] or [0])
    data = [i for i, count in counts.items() if count > usual / 2]
    top = first = min(data, default=0)
    for i in reversed(range(first)[-3:]):  # the header may have a line of units and one of dashes
        if lines[i].strip(_DRAWN_LINE):
            if "  " not in lines[i].strip():
                break
            top = i
    return slice(top - (top == first > 0), max(data, default=len(lines) - 1) + 1)


def _aligned_rows(lines: list[str]) -> Iterator[list[str]]:
    """Cuts the table's lines where all of them have a space. Titles and notes stay whole."""
    import pandas as pd

    span = _table_lines(lines)
    body = [_widened(line) if line.strip(_DRAWN_LINE) else "" for line in lines[span]]
    frame = pd.read_fwf(
        io.StringIO("\n".join(body)),
        header=None,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        infer_nrows=len(body),
    )
    for right in reversed(frame.columns[1:]):  # every name may have a space in one place: Well 7
        left, name = frame[right - 1], frame.at[0, right - 1]
        if name and not frame.at[0, right] and left[1:].str.contains(r"[^\W\d]").mean() > 0.5:
            frame[right - 1] = (left + " " + frame.pop(right)).str.strip()
    yield from ([line.strip()] for line in lines[: span.start])
    yield from ([cell.replace(_FILLER, "") for cell in row] for row in frame.to_numpy().tolist())
    yield from ([line.strip()] for line in lines[span.stop :])


def _widened(line: str) -> str:
    line = line.rstrip().expandtabs()
    return re.sub(r"[^\0-~]", lambda c: c[0] + _FILLER * (east_asian_width(c[0]) in "WF"), line)


def _separated_rows(lines: Iterator[str], sign: str) -> Iterator[list[str]]:
    if sign == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    csv.field_size_limit(1 << 30)
    return csv.reader(lines, delimiter=sign or "\x1f", skipinitialspace=sign != "\t")


def _lacks_first_name(head: list[list[str]]) -> bool:
    """Whether the header is one cell short since, as R writes it, the rows' names have none."""
    rows = [row for row in head[1:] if row]
    if len(rows) < 2 or len(head[0]) < 2 or {len(row) for row in rows} != {len(head[0]) + 1}:
        return False
    names = [row[0] for row in rows]
    serial = names == [str(number) for number in range(1, len(rows) + 1)]
    named = len(set(names)) == len(names) and all(parse(n).type == CellType.TEXT for n in names)
    has_header = all(parse(name).type == CellType.TEXT for name in head[0])
    has_first_name = re.search(r"(?i)name|id\b|sample|site|station|编号|名", head[0][0])
    return has_header and (serial or named) and not has_first_name and all(r[-1] for r in rows)


def _check_quotes(grid: Grid, sign: str, line_end: str) -> None:
    """Refuses a quotation mark that is never closed, whose cell holds the rows after it."""
    least = max(len(grid.columns) - 1, 1)  # separators in a row
    for column, raw in enumerate(grid.columns):
        for text in [c for c in raw.others.tolist() if type(c) is str and line_end in c]:
            lines = text.splitlines()[1:]
            rows = sum(x.count(sign) >= least and 10 * _count_digits(x) > len(x) for x in lines)
            if rows > len(lines) / 2 and (rows > 1 or least > 2):
                row = int(raw.at[raw.others.tolist().index(text)])
                message = Text(
                    "A quotation mark in cell {cell} is never closed, so the rows below it cannot "
                    "be told apart. Please remove it or close it.",
                    cell=grid.address(row, column),
                )
                raise InputError(message)

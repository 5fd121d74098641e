"""Reshaping a long table to one row a sample and one column an analyte."""

import unicodedata
from collections import Counter

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Ints
from ...core.messages import Fix, Notice, Text
from ...table.cells import CellType, parse
from ...table.table import cell_text
from ...table.vocabulary import known, plain
from ..columns.decimals import evidence, prevailing
from ..sources.grid import check_size
from ..sources.raw_column import RawColumn, piece
from ..units import split_unit
from .block import BlockColumn, TableBlock
from .headings import Heading
from .long_tables import LongColumn, LongForm, combine, names_samples

_SIGNS = {
    "<": "<",
    "<=": "<",
    "≤": "<",
    "U": "<",
    "L": "<",
    "ND": "<",
    ">": ">",
    ">=": ">",
    "≥": ">",
}


def pivot(block: TableBlock, form: LongForm) -> tuple[TableBlock, list[Notice]]:
    """A sample takes the number of its first row, and keeps the columns that are its own."""
    firsts = np.unique(form.samples, return_index=True)[1]
    own = [c.column for c in form.others if c.follows(form.samples) and _is_of_samples(c, form)]
    columns = [BlockColumn(c.heading, c.raw.pick(firsts), 0, block.origins(c)[firsts]) for c in own]
    headings, analytes = _analytes(form)
    check_size(len(firsts), len(columns) + len(headings))
    values, origins = _with_signs(form), block.origins(form.values.column)
    values, repeats = _averaged(values, combine(form.samples, analytes))
    results = np.delete(np.arange(len(block)), repeats)
    rows = np.full((len(headings), len(firsts)), -1)
    rows[analytes[results], form.samples[results]] = results
    for heading, at in zip(headings, rows, strict=True):
        columns.append(BlockColumn(heading, values.pick(at), 0, origins[at] * (at >= 0)[:, None]))

    numbered = tuple(replace(column, position=i) for i, column in enumerate(columns, 1))
    kept = [block.columns.index(column) for column in own]
    skipped = tuple(
        replace(row, cells=(*(row.cells[i] for i in kept), *[None] * len(headings)))
        for row in block.skipped
    )
    wide = TableBlock(numbered, block.source_rows[firsts], block.transposed, skipped)
    return wide, [_reshaped(block, wide, form), *_repeated(block, repeats), *_mixed_units(headings)]


def _is_of_samples(column: LongColumn, form: LongForm) -> bool:
    """Not what merely has one value throughout, as a unit or a detection limit may."""
    of_results = column.is_called(known.long_units) or column.is_called(known.long_details)
    return not of_results and (names_samples(column) or not column.follows(form.analytes))


def _analytes(form: LongForm) -> tuple[list[Heading], Ints]:
    """The new columns' headings, and the one that each row goes to. Units are never mixed."""
    fractions, units = form.called(known.long_fractions), form.called(known.long_units)
    analytes = combine(form.analytes, units.codes) if units else form.analytes
    firsts = np.unique(analytes, return_index=True)[1]
    names, parts, typed_units = (_texts(c, firsts) for c in (form.names, fractions, units))
    usual = {name: unit for name, unit in zip(names[::-1], typed_units[::-1], strict=True) if unit}
    parted = Counter(name for name, _ in set(zip(names, parts, strict=True)))
    headings, places = dict[tuple[str, str], tuple[int, Heading]](), []
    for typed, part, unit in zip(names, parts, typed_units, strict=True):
        name, bracketed = (typed, "") if units else split_unit(typed)
        name = (name or typed) + (f", {part}" if part and parted[typed] > 1 else "")
        unit = unit or usual.get(typed) or bracketed or form.values.column.heading.unit
        heading = Heading(name, unit, parts=(name,), measured=True)
        spelling = _spelling(name), _spelling(unit).casefold().replace("μ", "u")
        places.append(headings.setdefault(spelling, (len(headings), heading))[0])
    return [heading for _, heading in headings.values()], np.array(places)[analytes]


def _texts(column: LongColumn | None, rows: Ints) -> list[str]:
    """Tidied; and blank for a unit or a fraction that is only a dash or "None"."""
    cells = column.raw.pick(rows).cells() if column else [None] * len(rows)
    texts = [" ".join(cell_text(cell).split()) for cell in cells]
    return [
        "" if parse(text).type == CellType.GAP and text.upper() != "NA" else text for text in texts
    ]


def _spelling(text: str) -> str:
    """The same for a name however it was typed, but Co is not CO."""
    text = unicodedata.normalize("NFKC", text).replace(" ", "").strip(".*\0")
    return text.casefold() if len(text) > 2 else text


def _with_signs(form: LongForm) -> RawColumn:
    """The values, with the "<" or "not detected" that another column holds for them."""
    values = form.values.raw
    for column in form.others:
        if column.raw.holds_numbers or column.codes.max() > 30 or column.follows(form.samples):
            continue
        firsts = np.unique(column.codes, return_index=True)[1]
        words = [plain(cell_text(cell)) for cell in column.raw.pick(firsts).cells()]
        signed = any(word in _SIGNS for word in words if not word.isalpha())
        if not signed and not column.is_called(known.long_details):
            continue
        cells, types = values.cells().copy(), values.types()
        for code, word in enumerate(words):
            undetected = parse(word).type == CellType.UNDETECTED
            if sign := _SIGNS.get(word, "<" * undetected):
                rows = np.flatnonzero((column.codes == code) & (types == CellType.NUMBER))
                cells[rows] = [sign + cell_text(cell).lstrip("<>≤≥= ") for cell in cells[rows]]
                cells[(column.codes == code) & (types == CellType.BLANK)] = (
                    word if undetected else None
                )
                values = RawColumn.of([piece(cells)])
    return values


def _averaged(values: RawColumn, pairs: Ints) -> tuple[RawColumn, Ints]:
    """With the mean of a pair's plain numbers in its first row; and the rows that repeat one."""
    firsts = np.unique(pairs, return_index=True)[1]
    repeats = np.delete(np.arange(len(pairs)), firsts)
    if not len(repeats):
        return values, repeats
    numbers = values.values(prevailing(evidence(values)) or "point")
    numbers[values.at[values.parsed.mark > 0]] = np.nan
    given = ~np.isnan(numbers)
    counts = np.bincount(pairs[given], minlength=len(firsts))
    sums = np.bincount(pairs[given], numbers[given], len(firsts))
    cells, types = values.cells().copy(), values.types()
    for row in repeats[types[repeats] > 0][::-1]:  # a censored repeat says more than a blank
        if not types[firsts[pairs[row]]]:
            cells[firsts[pairs[row]]] = cells[row]
    averaged = np.intersect1d(pairs[repeats], np.flatnonzero(counts))
    cells[firsts[averaged]] = (sums[averaged] / counts[averaged]).tolist()
    return RawColumn.of([piece(cells)]), repeats


def _reshaped(long: TableBlock, wide: TableBlock, form: LongForm) -> Notice:
    message = Text(
        "This is a long table: “{names}” says what each “{values}” is. Its {rows:row|rows} became "
        "{samples:sample|samples}.",
        names=form.names.name,
        values=form.values.name,
        rows=len(long),
        samples=len(wide),
    )
    return Notice("reshaped", message, fix=Fix(Text("Keep it long"), {"keep_long": True}))


def _repeated(block: TableBlock, repeats: Ints) -> list[Notice]:
    message = Text(
        "Some analytes were measured more than once in a sample, and their mean was taken. The "
        "repeats are in rows {rows}.",
        rows=block.source_rows[repeats].tolist(),
    )
    return [Notice("pairs_repeated", message, "warning")] if len(repeats) else []


def _mixed_units(headings: list[Heading]) -> list[Notice]:
    counts = Counter(heading.name for heading in headings)
    mixed = [f"{h.name} ({h.unit})" for h in headings if counts[h.name] > 1]
    message = Text(
        "Some analytes come in more than one unit. Nothing was converted, and each unit has its "
        "own column: {names}.",
        names=mixed,
    )
    return [Notice("units_mixed", message, "warning")] if mixed else []

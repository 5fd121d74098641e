"""Reshaping a long table to one row a sample and one column an analyte."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Ints
from ..core.messages import Fix, Notice, Text, citing
from ..table.cells import CellType, parse
from ..table.table import Mark, Role, cell_text
from ..table.vocabulary import known, plain
from .columns.gaps import find_missing_codes
from .columns.values import prevailing_decimal
from .layout.block import BlockColumn, TableBlock
from .layout.headings import Heading
from .long_tables import LongColumn, LongForm, combine, first_rows
from .sources.grid import check_size
from .sources.raw_column import RawColumn
from .units import split_unit

_SIGNS = {"<": "<", "<=": "<", "≤": "<", ">": ">", ">=": ">", "≥": ">"}
_MOST_FLAGS = 30  # different ones in a column


def pivot(block: TableBlock, form: LongForm, keep_codes: bool, notices: list[Notice]) -> TableBlock:
    """The wide table. Every value and column stays, and a sample takes its first row's number."""
    fractions, units = form.text_column(known.long_fractions), form.text_column(known.long_units)
    headings, analytes = _analyte_columns(form, fractions, units)
    firsts = first_rows(form.samples)
    check_size(len(firsts), len(form.others) + len(headings))
    others = [c for c in form.others if c not in (fractions, units) and c.raw.types().any()]
    columns = [_per_sample(block, column, form) for column in others]
    values, repeats = _average_repeats(_flagged_values(form), form.samples, analytes, keep_codes)
    results = np.delete(np.arange(len(block)), repeats)
    rows = np.full((len(headings), len(firsts)), -1)  # the long row of each new cell
    rows[analytes[results], form.samples[results]] = results
    for heading, at in zip(headings, rows, strict=True):
        origins = block.origins(form.values.column, at) * (at >= 0)[:, None]
        columns.append(BlockColumn(heading, values.take(at), 0, origins))
    columns.sort(key=lambda column: column.heading.role == Role.IGNORED)
    notices += _notices(form, headings, block.source_rows[repeats])
    wide = block.with_columns(columns, block.source_rows[firsts])
    return replace(wide, columns=tuple(replace(c, position=i) for i, c in enumerate(columns, 1)))


def _per_sample(block: TableBlock, column: LongColumn, form: LongForm) -> BlockColumn:
    """Each sample's one value; or, where it has one for each result, a list: "Ca: ICP; Cl: IC"."""
    rows, listed = column.first_values(form.samples), column.varies_in(form.samples)
    rows = column.typed_rows[rows] if column in form.keys else rows
    heading, raw = column.column.heading, column.raw.take(rows)
    if listed.mean() > 0.5 or column.key in known.long_details:
        listed[:], heading = True, replace(heading, role=Role.IGNORED)
    if listed.any():
        results = np.flatnonzero(listed[form.samples] & column.has_value)
        # Each different entry is written once, since there may be millions of results.
        pairs = combine(form.names.codes, column.codes)[results]
        _, firsts, pairs = np.unique(pairs, return_index=True, return_inverse=True)
        names = form.names.raw.take(form.names.typed_rows[results[firsts]]).cells()
        named_cells = zip(names, column.raw.take(results[firsts]).cells(), strict=True)
        entries = [f"{cell_text(name)}: {cell_text(cell)}" for name, cell in named_cells]
        lists, cells = defaultdict(list), raw.cells()
        for sample, pair in zip(form.samples[results].tolist(), pairs.tolist(), strict=True):
            lists[sample].append(entries[pair])
        cells[list(lists)] = ["; ".join(each) for each in lists.values()]
        raw = RawColumn.of(cells)
    origins = block.origins(column.column, rows) * ~listed[:, None]
    return BlockColumn(heading, raw, column.column.position, origins)


def _analyte_columns(
    form: LongForm, fractions: LongColumn | None, units: LongColumn | None
) -> tuple[list[Heading], Ints]:
    """The new columns' headings, and the one that each row goes to. Units are never mixed."""
    analytes = combine(form.analytes, units.codes) if units else form.analytes
    firsts = first_rows(analytes)
    names, parts, typed_units = (_texts(c, firsts) for c in (form.names, fractions, units))
    usual = {name: unit for name, unit in zip(names[::-1], typed_units[::-1], strict=True) if unit}
    n_fractions = Counter(name for name, _ in set(zip(names, parts, strict=True)))
    headings, indices = dict[tuple[str, str], tuple[int, Heading]](), []
    for typed, part, unit in zip(names, parts, typed_units, strict=True):
        name, bracketed = (typed, "") if units else split_unit(typed)
        name = (name or typed) + (f", {part}" if part and n_fractions[typed] > 1 else "")
        unit = unit or usual.get(typed) or bracketed or form.values.column.heading.unit
        heading = Heading(name, unit, parts=(name,), role=Role.FEATURE)
        spelling = _normalized(name), _normalized(unit).casefold().replace("μ", "u")
        indices.append(headings.setdefault(spelling, (len(headings), heading))[0])
    return [heading for _, heading in headings.values()], np.array(indices)[analytes]


def _texts(column: LongColumn | None, rows: Ints) -> list[str]:
    """The cells as tidy text, with "" for a dash or "None". NA stays, as it may be sodium."""
    cells = column.raw.take(column.typed_rows[rows]).cells() if column else [None] * len(rows)
    texts = [" ".join(cell_text(cell).split()) for cell in cells]
    return ["" if parse(t).type == CellType.GAP and t.upper() != "NA" else t for t in texts]


def _normalized(name: str) -> str:
    """One spelling for a name however it was typed. Short ones keep their case: Co is not CO."""
    name = unicodedata.normalize("NFKC", name).replace(" ", "").strip(".*\0")
    return name.casefold() if len(name) > 2 else name


def _flagged_values(form: LongForm) -> RawColumn:
    """The values, with the "<" or "not detected" that a column of flags holds for them."""
    values = form.values.raw
    for column in form.others:
        if column.raw.holds_numbers or (codes := column.raw.codes).max() > _MOST_FLAGS:
            continue
        flags = [plain(cell_text(cell)) for cell in column.raw.take(first_rows(codes)).cells()]
        if _SIGNS.keys().isdisjoint(flags) and column.key not in known.long_flags:
            continue
        for code, flag in enumerate(flags):
            flagged, undetected = codes == code, parse(flag).type == CellType.UNDETECTED
            below = undetected or flag == "U"
            if flag == "L" and "H" not in flags:  # limits recur for an analyte; low results do not
                pairs = combine(form.analytes, form.values.codes)[flagged]
                below |= len(pairs) >= 2 * len(np.unique(pairs))
            if sign := _SIGNS.get(flag, "<" * below):
                cells, types = values.cells(), values.types()
                rows = np.flatnonzero(flagged & (types == CellType.NUMBER))
                cells[rows] = [cell_text(cell).lstrip("<>≤≥= ") for cell in cells[rows]]
                cells[flagged & (types == CellType.BLANK)] = flag if undetected else "ND" * below
                values = RawColumn.of(cells)
                at = values.at.searchsorted(rows)  # bare numbers are parsed sooner
                values.others[at] = sign + values.others[at]
                values.parsed.mark[at] = Mark.BELOW if sign == "<" else Mark.ABOVE
    return values


def _average_repeats(
    values: RawColumn, samples: Ints, analytes: Ints, keep_codes: bool
) -> tuple[RawColumn, Ints]:
    """Puts the mean of a repeated result into its first row. Also returns its further rows."""
    pairs = combine(samples, analytes)
    firsts = first_rows(pairs)
    if not len(repeats := np.delete(np.arange(len(pairs)), firsts)):
        return values, repeats
    numbers, cells = values.values(prevailing_decimal([values]) or "point"), values.cells()
    censored = values.at[values.parsed.mark > 0]
    numbers[censored] = np.nan
    for analyte in () if keep_codes else np.unique(analytes[repeats]):
        results = np.flatnonzero(analytes == analyte)
        numbers[results[find_missing_codes(numbers[results])]] = np.nan
    # Where none is a plain number, "not detected" says more than a gap, and that than a blank.
    for rows in (np.flatnonzero(values.types()), censored):
        cells[firsts[pairs[rows[::-1]]]] = values.cells()[rows[::-1]]
    given = ~np.isnan(numbers)
    counts = np.bincount(pairs[given], minlength=len(firsts))
    sums = np.bincount(pairs[given], numbers[given], len(firsts))
    averaged = np.intersect1d(pairs[repeats], np.flatnonzero(counts))
    cells[firsts[averaged]] = (sums[averaged] / counts[averaged]).tolist()
    return RawColumn.of(cells), repeats


def _notices(form: LongForm, headings: list[Heading], repeats: Ints) -> Iterator[Notice]:
    message = Text(
        "This is a long table: “{names}” says what each “{values}” is. Its {rows:row|rows} became "
        "{samples:sample|samples}.",
        names=form.names.name,
        values=form.values.name,
        rows=len(form.samples),
        samples=int(form.samples.max()) + 1,
    )
    yield Notice("reshaped", message, fix=Fix(Text("Keep it long"), {"keep_long": True}))
    if len(repeats):
        message = Text(
            "Some analytes were measured more than once in a sample, and their mean was taken."
        )
        yield Notice("pairs_repeated", citing(message, repeats.tolist()), "warning")
    counts = Counter(heading.name for heading in headings)
    if mixed := [f"{h.name} ({h.unit})" for h in headings if counts[h.name] > 1]:
        message = Text(
            "Some analytes come in more than one unit. Nothing was converted, and each unit has "
            "its own column: {names}.",
            names=mixed,
        )
        yield Notice("units_mixed", message, "warning")

"""Giving each raw column its kind and its numbers, which includes finding the decimal mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.messages import Fix, InputError, Notice, Text
from ...core.parameters import AUTO
from ...table.cells import ANNOTATED, NEGATED, CellType, says_percent
from ...table.guesses import use_as_features
from ...table.table import Column, Kind, Reason, Role, as_cells, cell_text
from ...table.vocabulary import key, known
from ..layout.block import BlockColumn, TableBlock
from ..layout.headings import distinct_names
from ..sources.raw_column import RawColumn, objects

# Longer columns show NA and the like as blanks, which spares an object for each of their numbers.
_LONGEST_WITH_TYPED_GAPS = 50_000
_MOST_CLASSES = 20
_NAMING_ROLES = (Role.ID, Role.LABEL, Role.CATEGORY)  # their cells are names, not amounts
_CODE = re.compile(r"0\d+|\d{16,}|\d{17}[xX]")  # the last is a Chinese identity number
_WORD = "word"  # like ANNOTATED and NEGATED, a reason to cite a cell


class ValueReader:
    """Makes a `Column` of each of a block's columns, and collects the notices about their cells."""

    def __init__(self, block: TableBlock, decimal: str, found: Mapping[str, Any]) -> None:
        self.block, self.decimal = block, decimal
        self.commas_separate = found.get("separator") == "comma"
        self._notices: list[tuple[str, Notice]] = []  # each with its column's name
        self._cited: dict[str, list[tuple[str, Text]]] = defaultdict(list)  # likewise, by reason
        self._used_decimals = [found["decimal"]] if "decimal" in found else []  # one a column
        sources = [*map(_without_percent_signs, block.columns)]
        kinds = [_prevailing_kind(source.raw) for source in sources]
        numeric = (s.raw for s, kind in zip(sources, kinds, strict=True) if kind == Kind.NUMBER)
        self._file_decimal = found.get("decimal") or prevailing_decimal(numeric)
        names = distinct_names([source.heading for source in sources])
        self.columns = [*map(self._read, sources, names, kinds)]

    def _read(self, source: BlockColumn, name: str, kind: Kind) -> Column:
        heading, raw, parsed = source.heading, source.raw, source.raw.parsed
        column = Column(
            name,
            source.position,
            kind,
            Role.IGNORED,
            raw.numbers,
            heading.unit,
            header=heading.typed if name in (heading.name, heading.typed) else "",
            aliases=(heading.parts[0], heading.parts[-1]) if len(heading.parts) > 1 else (),
            origins=source.origins,
        )
        if not len(raw.at):
            return column
        plain_numbers = raw.number_count - np.count_nonzero(parsed.is_number & (parsed.mark > 0))
        if kind != Kind.NUMBER and not plain_numbers:
            return replace(column, cells=raw.cells())
        numbers = self._parsed_numbers(column, source)
        in_unit = (parsed.type == CellType.QUANTITY) & (parsed.suffix == column.unit)
        numeric = (parsed.is_number | in_unit) & ~np.isnan(numbers)
        censored = (numeric | (parsed.type == CellType.UNDETECTED)) & (parsed.mark > 0)
        values, marks = raw.numbers.copy(), np.zeros(len(raw.numbers), np.int8)
        values[raw.at[numeric]], marks[raw.at[censored]] = numbers[numeric], parsed.mark[censored]
        column = replace(column, values=values, marks=marks if censored.any() else None)
        if kind != Kind.NUMBER:
            if kind == Kind.TEXT and np.isfinite(values).mean() > 0.25 and not _holds_codes(raw):
                message = Text(
                    "Column “{column}” holds some numbers but more text, so it is not a feature.",
                    column=name,
                )
                fix = use_as_features([column])
                self._notices.append((name, Notice("column_is_text", message, fix=fix)))
            return replace(column, cells=raw.cells())
        odd = {_WORD: ~numeric & ((parsed.type >= CellType.DATE) | parsed.is_number)}
        odd |= {suffix: numeric & (parsed.suffix == suffix) for suffix in (ANNOTATED, NEGATED)}
        for reason, which in odd.items():
            first_rows = np.flatnonzero(which)[:1000].tolist()
            self._cited[reason] += (self._cite(name, source, row) for row in first_rows)
        shown_gaps = (parsed.type == CellType.GAP) & (len(values) <= _LONGEST_WITH_TYPED_GAPS)
        if not (typed := odd[_WORD] | odd[ANNOTATED] | censored | shown_gaps).any():
            return column
        cells = as_cells(values)
        cells[raw.at[typed]] = raw.others[typed]
        return replace(column, cells=cells)

    def _parsed_numbers(self, column: Column, source: BlockColumn) -> Floats:
        """The numbers that are written as text, by the column's decimal mark or else the file's."""
        parsed = source.raw.parsed
        if self.decimal != AUTO or (parsed.point == parsed.comma).all():
            return parsed.comma if self.decimal == "comma" else parsed.point
        if column.kind != Kind.NUMBER:
            return parsed.numbers(self._file_decimal or "point")
        decimal = prevailing_decimal([source.raw]) or self._file_decimal
        decimal = decimal or self._guess_decimal(column.name, source)
        if ((parsed.point != parsed.comma) & parsed.is_number).any():
            self._used_decimals.append(decimal)
        return parsed.numbers(decimal)

    def _guess_decimal(self, name: str, source: BlockColumn) -> str:
        """Reads cells such as 1,234 so that they fit the column's other numbers, or else asks."""
        raw, parsed = source.raw, source.raw.parsed
        if not (ambiguous := (np.abs(parsed.point - parsed.comma) > 0) & parsed.is_number).any():
            return "point"
        readings = {"point": parsed.point[ambiguous], "comma": parsed.comma[ambiguous]}
        sure = np.r_[raw.numbers, np.fmin(parsed.point, parsed.comma)[~ambiguous]]
        sure = np.abs(sure[np.isfinite(sure) & (sure != 0)])
        # A reading fits if it comes within a factor of 5 of the numbers that are beyond doubt.
        low, high = (sure.min() / 5, sure.max() * 5) if len(sure) > 1 else (np.inf, 0)
        fitting = [d for d, r in readings.items() if abs(r).min() < high and abs(r).max() > low]
        if (np.abs(readings["point"]) < np.abs(readings["comma"])).all():  # all are like 1.234
            if self.commas_separate:
                return "point"
            # They are fractions, unless they stand among integers such as 987.
            fractions = not len(sure) or np.median(sure) < 100 or fitting == ["point"]
            fitting = ["point"] if fractions else []
        first = int(np.argmax(ambiguous))
        if len(fitting) != 1:
            message = Text(
                "In column “{column}”, “{text}” (cell {cell}) could mean {point:.15g} or "
                "{comma:.15g}. Please choose the decimal mark.",
                column=name,
                text=raw.others[first],
                cell=self.block.address(int(raw.at[first]), source),
                point=float(parsed.point[first]),
                comma=float(parsed.comma[first]),
            )
            raise InputError(message, "decimal", (_use_decimal("point"), _use_decimal("comma")))
        other = "point" if fitting == ["comma"] else "comma"
        message = Text(
            "In column “{column}”, “{text}” was read as {value:.15g}, not {other:.15g}.",
            column=name,
            text=raw.others[first],
            value=float(readings[fitting[0]][0]),
            other=float(readings[other][0]),
        )
        if all(notice.code != "decimal_mark" for _, notice in self._notices):
            self._notices.append((name, Notice("decimal_mark", message, fix=_use_decimal(other))))
        return fitting[0]

    def _cite(self, name: str, source: BlockColumn, index: int) -> tuple[str, Text]:
        text = cell_text(source.raw.others[index])[:30]
        cell = self.block.address(int(source.raw.at[index]), source)
        return name, Text("“{text}” ({column}, {cell})", text=text, column=name, cell=cell)

    def notices(self, columns: Sequence[Column]) -> Iterator[Notice]:
        """The notices, except about the columns whose roles keep their cells as typed."""
        typed = {c.name for c in columns if c.role in _NAMING_ROLES or c.reason == Reason.RANKS}
        yield from (notices := [notice for name, notice in self._notices if name not in typed])
        cited = {why: [c for n, c in cells if n not in typed] for why, cells in self._cited.items()}
        if cells := cited.get(_WORD):
            message = Text("Text among numbers was treated as a gap: {cells}.", cells=cells)
            yield Notice("words_as_gaps", message, "warning")
        if cells := cited.get(ANNOTATED):
            message = Text("Only the number was read, without its remark: {cells}.", cells=cells)
            yield Notice("remarks_ignored", message)
        if cells := cited.get(NEGATED):
            message = Text("Numbers in brackets were read as negative: {cells}.", cells=cells)
            yield Notice("brackets_negative", message, "warning")
        told = self.decimal != AUTO or any(notice.code == "decimal_mark" for notice in notices)
        if self.used_decimal == "comma" and not told:
            message = Text("Numbers were read with a decimal comma: 1,5 is one and a half.")
            yield Notice("decimal_mark", message, fix=_use_decimal("point"))

    @property
    def used_decimal(self) -> str | None:
        """The decimal mark that most columns were read with, if any number in text has one."""
        usual = max(self._used_decimals, key=Counter(self._used_decimals).__getitem__, default=None)
        return usual if self.decimal == AUTO else self.decimal


def prevailing_decimal(columns: Iterable[RawColumn]) -> str | None:
    """The decimal mark that over three times as many cells need as need the other, if any."""
    parsed = [raw.parsed for raw in columns if len(raw.at)]
    point = sum(np.count_nonzero(np.isnan(cells.comma) & cells.is_number) for cells in parsed)
    comma = sum(np.count_nonzero(np.isnan(cells.point) & cells.is_number) for cells in parsed)
    return "point" if point > 3 * comma else "comma" if comma > 3 * point else None


def _use_decimal(decimal: str) -> Fix:
    label = Text("Use a decimal comma") if decimal == "comma" else Text("Use a decimal point")
    return Fix(label, {"decimal": decimal})


def _without_percent_signs(source: BlockColumn) -> BlockColumn:
    """Drops the cells' percent signs where the header has one, so that 12% is 12."""
    raw = source.raw
    if not (len(raw.at) and says_percent(source.heading.title) and raw.holds_numbers):
        return source
    cells = [c.rstrip("%％‰ ") if isinstance(c, str) else c for c in raw.others.tolist()]
    return replace(source, raw=RawColumn.join([replace(raw, others=objects(cells))]))


def keep_names_as_typed(column: Column, raw: RawColumn) -> Column:
    """Makes text of identifiers and labels such as 1.1, 1.10 and 3a, so that they stay apart."""
    parsed, naming = raw.parsed, column.role in _NAMING_ROLES and not column.rival
    if naming and column.kind == Kind.NUMBER:
        decimals = (parsed.point != parsed.comma) & parsed.is_number
        if ((parsed.type >= CellType.DATE) | (parsed.mark > 0) | decimals).any():
            return replace(column, kind=Kind.TEXT, cells=raw.cells(), marks=None)
    return column


def _prevailing_kind(raw: RawColumn) -> Kind:
    if not len(raw.at):
        return Kind.NUMBER if raw.number_count else Kind.EMPTY
    counts, numbers = np.bincount(raw.parsed.type, minlength=CellType.COUNT), raw.number_count
    texts, dates = counts[CellType.TEXT] + counts[CellType.QUANTITY], counts[CellType.DATE]
    if not numbers + texts + dates + counts[CellType.UNDETECTED]:
        return Kind.EMPTY
    if _holds_classes(raw, numbers, int(texts)):
        return Kind.TEXT
    # Words for "not detected" make no column of text into one of numbers: ND is a state too.
    if numbers + (counts[CellType.UNDETECTED] if numbers or not texts else 0) > texts + dates:
        return Kind.TEXT if _holds_codes(raw) else Kind.NUMBER
    return Kind.DATE if dates > texts else Kind.TEXT


def _holds_classes(raw: RawColumn, numbers: int, texts: int) -> bool:
    """Whether cells are such as "<1", "1-2" and ">2"; or a few integers beside "3-5" or "1b"."""
    marks = raw.parsed.mark[raw.parsed.is_number]
    if 0 < numbers == np.count_nonzero(marks):
        return texts > numbers / 10 or len(set(marks.tolist())) > 1
    if not numbers or not texts or (raw.values() % 1 > 0).any():
        return False
    words = [key(str(word)) for word in raw.others[raw.parsed.type >= CellType.TEXT].tolist()]
    words = [word for word in words if word not in known.no_answers]
    often = len(words) > numbers / 4 or sum(not word.isalpha() for word in words) > numbers / 20
    most = min(_MOST_CLASSES, len(raw.numbers) / 3)
    return often and len(words) > 2 and int(raw.codes.max()) < most


def _holds_codes(raw: RawColumn) -> bool:
    """Whether cells such as 007 or an eighteen-digit number would lose something as numbers."""
    if (raw.parsed.point[:30] % 1 > 0).any() or (raw.values("comma") % 1 > 0).any():
        return False
    texts = Counter(raw.others[raw.parsed.is_number].tolist())
    widths = {text: len(str(text).strip()) for text in texts}
    codes = [text for text in texts if _CODE.fullmatch(str(text).strip())]
    one_width = len(set(widths.values())) == 1 and texts.total() == raw.number_count
    often = sum(texts[code] for code in codes) > raw.number_count / 10
    return bool(codes) and (one_width or often or max(widths[code] for code in codes) > 15)

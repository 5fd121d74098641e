"""From a column's raw cells to its kind, its numbers and the cells that need a word of notice."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO
from ...table.cells import ANNOTATED, NEGATED, CellType
from ...table.table import Column, Kind, Role, as_cells, cell_text
from ..layout.headings import Heading
from ..sources.grid import RawColumn
from . import decimals

# Longer columns show NA and the like as blanks, which spares an object for each of their numbers.
_LONGEST_AS_TYPED = 50_000
_CODE = re.compile(r"0\d+|\d{16,}|\d{17}[xX]")


@dataclass
class Contents:
    """Reads the columns of one table, and gathers what was decided on the way."""

    address: Callable[[int, int], str]  # of a data row and a column's position
    decimal: str = AUTO
    commas_separate: bool = False
    marks: list[str] = field(default_factory=list)  # of the columns that have decimals in text
    _notices: list[tuple[str, Notice]] = field(default_factory=list)
    _remarks: list[tuple[str, str, Text]] = field(default_factory=list)

    def read(
        self,
        raws: Sequence[RawColumn],
        headings: Sequence[Heading],
        names: Sequence[str],
        positions: Sequence[int],
    ) -> list[Column]:
        kinds = [_kind(raw) for raw in raws]
        votes = [decimals.evidence(s) for s, k in zip(raws, kinds, strict=True) if k == Kind.NUMBER]
        elsewhere = next(iter(self.marks), decimals.prevailing(sum(votes, np.zeros(2, int))))
        columns = []
        for raw, heading, name, position, kind in zip(
            raws, headings, names, positions, kinds, strict=True
        ):
            column = Column(
                name,
                position,
                kind,
                Role.IGNORED,
                raw.numbers,
                heading.unit,
                header=heading.typed if name in (heading.name, heading.typed) else "",
                aliases=heading.parts[-1:] if len(heading.parts) > 1 else (),
            )
            columns.append(self._fill(column, raw, elsewhere) if len(raw.at) else column)
        return columns

    def _fill(self, column: Column, raw: RawColumn, elsewhere: str | None) -> Column:
        parsed = raw.parsed
        if column.kind != Kind.NUMBER and not (parsed.type == CellType.NUMBER).any():
            return replace(column, cells=raw.cells())
        numeric = parsed.type == CellType.NUMBER
        if column.unit:
            numeric |= (parsed.type == CellType.QUANTITY) & (parsed.suffix == column.unit)
        read = self._numbers(column, raw, elsewhere)
        numeric &= ~np.isnan(read)
        values = raw.numbers.copy()
        values[raw.at[numeric]] = read[numeric]
        censored = (numeric | (parsed.type == CellType.UNDETECTED)) & (parsed.mark > 0)
        marks = None
        if censored.any():
            marks = np.zeros(len(values), np.int8)
            marks[raw.at[censored]] = parsed.mark[censored]
        if column.kind != Kind.NUMBER:
            if numeric.sum() + np.isfinite(raw.numbers).sum() > len(values) / 4:
                self._mostly_text(column, raw)
            return replace(column, values=values, marks=marks, cells=raw.cells())

        if numeric.all() and not censored.any() and not any(parsed.suffix):
            return replace(column, values=values)
        words = ~numeric & ~np.isin(
            parsed.type, (CellType.BLANK, CellType.GAP, CellType.UNDETECTED)
        )
        annotated = numeric & (parsed.suffix == ANNOTATED)
        self._remark("words", column, raw, words)
        self._remark(ANNOTATED, column, raw, annotated)
        self._remark(NEGATED, column, raw, numeric & (parsed.suffix == NEGATED))
        typed = words | censored | annotated
        if len(values) <= _LONGEST_AS_TYPED:
            typed |= parsed.type == CellType.GAP
        cells = None
        if typed.any():
            cells = as_cells(values)
            cells[raw.at[typed]] = raw.others[typed]
        return replace(column, values=values, marks=marks, cells=cells)

    def _numbers(self, column: Column, raw: RawColumn, elsewhere: str | None) -> Floats:
        point, comma = raw.parsed.point, raw.parsed.comma
        if self.decimal != AUTO:
            return comma if self.decimal == "comma" else point
        mark = elsewhere or "point"
        if column.kind == Kind.NUMBER:
            mark, guessed = decimals.settle(
                raw,
                elsewhere,
                self.commas_separate,
                column.name,
                lambda row: self.address(row, column.position),
            )
            if ((point != comma) & (raw.parsed.type == CellType.NUMBER)).any():
                self.marks.append(mark)
            if guessed and not any(notice.code == "decimal_mark" for _, notice in self._notices):
                self._guessed_mark(column, raw, mark)
        first, second = (comma, point) if mark == "comma" else (point, comma)
        return np.where(np.isnan(first), second, first)

    def _guessed_mark(self, column: Column, raw: RawColumn, mark: str) -> None:
        first = int(np.argmax(decimals.doubtful(raw)))
        other = "point" if mark == "comma" else "comma"
        message = Text(
            "In column “{column}”, “{text}” was read as {value:.15g}, not {other:.15g}.",
            column=column.name,
            text=raw.others[first],
            value=float(getattr(raw.parsed, mark)[first]),
            other=float(getattr(raw.parsed, other)[first]),
        )
        notice = Notice("decimal_mark", message, fix=decimals.decimal_fix(other))
        self._notices.append((column.name, notice))

    def _mostly_text(self, column: Column, raw: RawColumn) -> None:
        if column.kind == Kind.TEXT and not _holds_codes(raw):
            message = Text(
                "Column “{column}” holds some numbers but more text, so it is not a feature.",
                column=column.name,
            )
            notice = Notice("column_is_text", message, fix=as_features([column]))
            self._notices.append((column.name, notice))

    def _remark(self, kind: str, column: Column, raw: RawColumn, which: Bools) -> None:
        for index in np.flatnonzero(which)[:1000]:
            cell = Text(
                "“{text}” ({column}, {cell})",
                text=cell_text(raw.others[index])[:30],
                column=column.name,
                cell=self.address(int(raw.at[index]), column.position),
            )
            self._remarks.append((kind, column.name, cell))

    def notices(self, columns: Sequence[Column]) -> list[Notice]:
        """What was decided, except about identifiers and labels, which stay as they were typed."""
        typed = {column.name for column in columns if column.role in (Role.ID, Role.LABEL)}
        notices = [notice for name, notice in self._notices if name not in typed]
        remarks: dict[str, list[Text]] = defaultdict(list)
        for kind, name, cell in self._remarks:
            remarks[kind] += [] if name in typed else [cell]
        if cells := remarks["words"]:
            message = Text("Text among numbers was treated as a gap: {cells}.", cells=cells)
            notices.append(Notice("words_as_gaps", message, "warning"))
        if cells := remarks[ANNOTATED]:
            message = Text("Only the number was read, without its remark: {cells}.", cells=cells)
            notices.append(Notice("remarks_ignored", message))
        if cells := remarks[NEGATED]:
            message = Text("Numbers in brackets were read as negative: {cells}.", cells=cells)
            notices.append(Notice("brackets_negative", message, "warning"))
        return notices


def as_typed(column: Column, raw: RawColumn) -> Column:
    """Identifiers and labels such as 1.1, 1.10 and 3a stay apart."""
    if column.role not in (Role.ID, Role.LABEL) or column.kind != Kind.NUMBER or not len(raw.at):
        return column
    parsed = raw.parsed
    if (
        (parsed.type >= CellType.DATE).any()
        or parsed.mark.any()
        or (parsed.point != parsed.comma)[parsed.type == CellType.NUMBER].any()
    ):
        return replace(column, kind=Kind.TEXT, cells=raw.cells(), marks=None)
    return column


def as_features(columns: Sequence[Column]) -> Fix:
    roles = {column.name: Role.FEATURE.value for column in columns}
    return Fix(Text("Use as a feature"), {"roles": roles})


def _kind(raw: RawColumn) -> Kind:
    counts = np.bincount(raw.parsed.type, minlength=len(CellType)) if len(raw.at) else None
    if counts is None:
        empty = np.isnan(raw.numbers[:1]).all() and np.isnan(raw.numbers).all()
        return Kind.EMPTY if empty else Kind.NUMBER
    numbers = np.count_nonzero(raw.numbers == raw.numbers) + counts[CellType.NUMBER]
    texts, dates = counts[CellType.TEXT] + counts[CellType.QUANTITY], counts[CellType.DATE]
    if not numbers + texts + dates + counts[CellType.UNDETECTED]:
        return Kind.EMPTY
    limits = np.count_nonzero(raw.parsed.mark[raw.parsed.type == CellType.NUMBER])
    if numbers == limits and texts > numbers / 10:  # classes such as <1, 1-2 and >2
        numbers = 0
    # Words for "not detected" make no column of text into one of numbers: ND is a state too.
    if numbers + (counts[CellType.UNDETECTED] if numbers or not texts else 0) > texts + dates:
        return Kind.TEXT if _holds_codes(raw) else Kind.NUMBER
    return Kind.DATE if dates > texts else Kind.TEXT


def _holds_codes(raw: RawColumn) -> bool:
    """Whether cells such as 007 or an eighteen-digit number would lose something as numbers."""
    parsed = raw.parsed
    numeric = parsed.type == CellType.NUMBER
    values = np.concatenate([raw.numbers[:1000], parsed.point[numeric][:1000]])
    if (
        not numeric.any()
        or (values > np.floor(values)).any()
        or np.isnan(parsed.point[numeric][:1000]).any()
    ):
        return False
    texts = [str(cell).strip() for cell in raw.others[numeric]]
    codes = [text for text in texts if (text[0] == "0" or len(text) > 15) and _CODE.fullmatch(text)]
    count = len(texts) + np.isfinite(raw.numbers).sum()
    one_width = len(set(map(len, texts))) == 1 and len(texts) == count
    return bool(codes) and (one_width or len(codes) > count / 10 or max(map(len, codes)) > 15)

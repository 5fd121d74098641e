"""From a column's raw cells to its kind, its numbers and the cells that need a word of notice."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.messages import Fix, Notice, Text
from ..core.parameters import AUTO
from ..table.cells import ANNOTATED, NEGATED, Sort
from ..table.table import Column, Kind, Role, as_cells, cell_text
from . import decimals
from .grid import Strip
from .headers import Heading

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
        strips: Sequence[Strip],
        headings: Sequence[Heading],
        names: Sequence[str],
        positions: Sequence[int],
    ) -> list[Column]:
        kinds = [_kind(strip) for strip in strips]
        votes = [
            decimals.evidence(s) for s, k in zip(strips, kinds, strict=True) if k == Kind.NUMBER
        ]
        elsewhere = next(iter(self.marks), decimals.prevailing(sum(votes, np.zeros(2, int))))
        columns = []
        for strip, heading, name, position, kind in zip(
            strips, headings, names, positions, kinds, strict=True
        ):
            column = Column(
                name,
                position,
                kind,
                Role.IGNORED,
                strip.numbers,
                heading.unit,
                header=heading.typed if name in (heading.name, heading.typed) else "",
                aliases=heading.parts[-1:] if len(heading.parts) > 1 else (),
            )
            columns.append(self._fill(column, strip, elsewhere) if len(strip.at) else column)
        return columns

    def _fill(self, column: Column, strip: Strip, elsewhere: str | None) -> Column:
        parsed = strip.parsed
        if column.kind != Kind.NUMBER and not (parsed.sort == Sort.NUMBER).any():
            return replace(column, cells=strip.cells())
        numeric = parsed.sort == Sort.NUMBER
        if column.unit:
            numeric |= (parsed.sort == Sort.QUANTITY) & (parsed.suffix == column.unit)
        read = self._numbers(column, strip, elsewhere)
        numeric &= ~np.isnan(read)
        values = strip.numbers.copy()
        values[strip.at[numeric]] = read[numeric]
        censored = (numeric | (parsed.sort == Sort.UNDETECTED)) & (parsed.mark > 0)
        marks = None
        if censored.any():
            marks = np.zeros(len(values), np.int8)
            marks[strip.at[censored]] = parsed.mark[censored]
        if column.kind != Kind.NUMBER:
            if numeric.sum() + np.isfinite(strip.numbers).sum() > len(values) / 4:
                self._mostly_text(column, strip)
            return replace(column, values=values, marks=marks, cells=strip.cells())

        if numeric.all() and not censored.any() and not any(parsed.suffix):
            return replace(column, values=values)
        words = ~numeric & ~np.isin(parsed.sort, (Sort.BLANK, Sort.GAP, Sort.UNDETECTED))
        annotated = numeric & (parsed.suffix == ANNOTATED)
        self._remark("words", column, strip, words)
        self._remark(ANNOTATED, column, strip, annotated)
        self._remark(NEGATED, column, strip, numeric & (parsed.suffix == NEGATED))
        typed = words | censored | annotated
        if len(values) <= _LONGEST_AS_TYPED:
            typed |= parsed.sort == Sort.GAP
        cells = None
        if typed.any():
            cells = as_cells(values)
            cells[strip.at[typed]] = strip.others[typed]
        return replace(column, values=values, marks=marks, cells=cells)

    def _numbers(self, column: Column, strip: Strip, elsewhere: str | None) -> Floats:
        point, comma = strip.parsed.point, strip.parsed.comma
        if self.decimal != AUTO:
            return comma if self.decimal == "comma" else point
        mark = elsewhere or "point"
        if column.kind == Kind.NUMBER:
            mark, guessed = decimals.settle(
                strip,
                elsewhere,
                self.commas_separate,
                column.name,
                lambda row: self.address(row, column.position),
            )
            if ((point != comma) & (strip.parsed.sort == Sort.NUMBER)).any():
                self.marks.append(mark)
            if guessed and not any(notice.code == "decimal_mark" for _, notice in self._notices):
                self._guessed_mark(column, strip, mark)
        first, second = (comma, point) if mark == "comma" else (point, comma)
        return np.where(np.isnan(first), second, first)

    def _guessed_mark(self, column: Column, strip: Strip, mark: str) -> None:
        first = int(np.argmax(decimals.doubtful(strip)))
        other = "point" if mark == "comma" else "comma"
        message = Text(
            "In column “{column}”, “{text}” was read as {value:.15g}, not {other:.15g}.",
            column=column.name,
            text=strip.others[first],
            value=float(getattr(strip.parsed, mark)[first]),
            other=float(getattr(strip.parsed, other)[first]),
        )
        notice = Notice("decimal_mark", message, fix=decimals.decimal_fix(other))
        self._notices.append((column.name, notice))

    def _mostly_text(self, column: Column, strip: Strip) -> None:
        if column.kind == Kind.TEXT and not _holds_codes(strip):
            message = Text(
                "Column “{column}” holds some numbers but more text, so it is not a feature.",
                column=column.name,
            )
            notice = Notice("column_is_text", message, fix=as_features([column]))
            self._notices.append((column.name, notice))

    def _remark(self, kind: str, column: Column, strip: Strip, which: Bools) -> None:
        for index in np.flatnonzero(which)[:1000]:
            cell = Text(
                "“{text}” ({column}, {cell})",
                text=cell_text(strip.others[index])[:30],
                column=column.name,
                cell=self.address(int(strip.at[index]), column.position),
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


def as_typed(column: Column, strip: Strip) -> Column:
    """Identifiers and labels such as 1.1, 1.10 and 3a stay apart."""
    if column.role not in (Role.ID, Role.LABEL) or column.kind != Kind.NUMBER or not len(strip.at):
        return column
    parsed = strip.parsed
    if (
        (parsed.sort >= Sort.DATE).any()
        or parsed.mark.any()
        or (parsed.point != parsed.comma)[parsed.sort == Sort.NUMBER].any()
    ):
        return replace(column, kind=Kind.TEXT, cells=strip.cells(), marks=None)
    return column


def as_features(columns: Sequence[Column]) -> Fix:
    roles = {column.name: Role.FEATURE.value for column in columns}
    return Fix(Text("Use as a feature"), {"roles": roles})


def _kind(strip: Strip) -> Kind:
    counts = np.bincount(strip.parsed.sort, minlength=len(Sort)) if len(strip.at) else None
    if counts is None:
        empty = np.isnan(strip.numbers[:1]).all() and np.isnan(strip.numbers).all()
        return Kind.EMPTY if empty else Kind.NUMBER
    numbers = np.count_nonzero(strip.numbers == strip.numbers) + counts[Sort.NUMBER]
    texts, dates = counts[Sort.TEXT] + counts[Sort.QUANTITY], counts[Sort.DATE]
    if not numbers + texts + dates + counts[Sort.UNDETECTED]:
        return Kind.EMPTY
    limits = np.count_nonzero(strip.parsed.mark[strip.parsed.sort == Sort.NUMBER])
    if numbers == limits and texts > numbers / 10:  # classes such as <1, 1-2 and >2
        numbers = 0
    # Words for "not detected" make no column of text into one of numbers: ND is a state too.
    if numbers + (counts[Sort.UNDETECTED] if numbers or not texts else 0) > texts + dates:
        return Kind.TEXT if _holds_codes(strip) else Kind.NUMBER
    return Kind.DATE if dates > texts else Kind.TEXT


def _holds_codes(strip: Strip) -> bool:
    """Whether cells such as 007 or an eighteen-digit number would lose something as numbers."""
    parsed = strip.parsed
    numeric = parsed.sort == Sort.NUMBER
    values = np.concatenate([strip.numbers[:1000], parsed.point[numeric][:1000]])
    if (
        not numeric.any()
        or (values > np.floor(values)).any()
        or np.isnan(parsed.point[numeric][:1000]).any()
    ):
        return False
    texts = [str(cell).strip() for cell in strip.others[numeric]]
    codes = [text for text in texts if (text[0] == "0" or len(text) > 15) and _CODE.fullmatch(text)]
    count = len(texts) + np.isfinite(strip.numbers).sum()
    one_width = len(set(map(len, texts))) == 1 and len(texts) == count
    return bool(codes) and (one_width or len(codes) > count / 10 or max(map(len, codes)) > 15)

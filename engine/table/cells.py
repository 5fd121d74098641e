"""Parsing a cell: a number in one of its many spellings, a gap, a date or plain text."""

import datetime
import math
import re
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import astuple

from ..core.arrays import Bools, Floats, Ints, Objects
from ..core.frozen import Frozen
from .table import Mark
from .vocabulary import known, plain


class CellType:
    """What a cell holds. These are plain ints, since NumPy compares with an `IntEnum` slowly."""

    BLANK = 0
    NUMBER = 1  # censored ones included, if they give their limit
    UNDETECTED = 2  # a word for "not detected"
    GAP = 3  # a word for "no value"
    DATE = 4  # this and those after it count as words
    TEXT = 5
    QUANTITY = 6  # a number and a suffix, which may be its unit
    COUNT = 7


class Parsed(NamedTuple):
    """One cell, parsed before the decimal mark is known."""

    type: int  # a `CellType`
    point: float = math.nan  # the value if the decimal mark is a point; NaN if it cannot be
    comma: float = math.nan  # likewise if it is a comma
    mark: Mark = Mark.PLAIN
    suffix: str = ""  # a possible unit, or NEGATED or ANNOTATED


NEGATED, ANNOTATED = "()", "*"  # for cells such as (3.5), and such as 3.5* or 3.5 ± 0.1
BELOW_SUFFIXES = ("L", "U", "(L)")  # laboratories write 0.01L for <0.01

_GAP = re.compile(
    r"[-/\\?_*…·:#×]*|#[a-z/0_]+[!?]|\[[xzcu]\]|:[a-z]{1,3}|#n/a|#nv|#getting_data|err:\d+|-?1#(ind|inf|qnan)"
)
_NAME = re.compile(r"[A-Za-z]{1,2}[-_]?\d+")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{4})|(19|20)\d\d[-/](0?[1-9]|1[0-2])"
    r"|\d{4}年(\d\d?月(\d\d?日)?)?|\d\d?月\d\d?日"
    rf"|(\d\d?[-. ]+)?{_MONTH}[- ]+(\d\d?,? )?\d{{2,4}}|\d\d?[- ]{_MONTH})([t ]+{_CLOCK})?|{_CLOCK}"
)
_NUMBER = re.compile(
    r"(?P<limit>(?:N\.?D\.? ?)?[<≤]=?|[>≥]=?|N\.?D\.? ?(?=\()|未检出(?=\())? ?"
    r"(?P<open>\()?(?P<inner><)?(?P<sign>[-+])? ?(?:[$€£¥￥] ?)?(?P<late_sign>-)?"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?\.?|[.,][0-9]+)"
    r"(?:[eE](?P<power>[-+]?[0-9]{1,3})| ?[x×*] ?10(?:\^|(?=[-+]))(?P<tens>[-+]?[0-9]{1,3}))?"
    r" ?(?P<suffix>.{0,16}?)(?(open)\))"
)
_ANNOTATION = re.compile(r"[*†‡#]+|(±|\+/-) ?[\d.,]+ ?[a-hA-H*]{0,4}|\^\d")
_FLAG_LETTERS = re.compile(r"[a-fpu]{1,3}|J|[A-F]{1,2}[a-f]{1,2}")
_DIGITS = {  # for each decimal mark; thousands may be grouped, the Indian way too
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{other} '])\d{{3}}(\2\d{{3}})*|[1-9]\d?(,\d\d)+,\d{{3}}(?!,))"
        rf"([{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
_PERCENT = re.compile(r"(?i)[%％‰]|per ?cent(?!il)|prozent|百分")
_RAISED = re.compile(r"(?<=\d)[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LOWERED = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")


def says_percent(title: str) -> bool:
    """Whether a header is in percent. Below it, 83.7% is 83.7, and not 0.837."""
    return bool(_PERCENT.search(title))


def is_number(text: str) -> bool:
    return parse(text).type == CellType.NUMBER


def parse(cell: Any) -> Parsed:
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return Parsed(CellType.DATE)
    if isinstance(cell, bool | np.bool_):
        return Parsed(CellType.TEXT)
    if cell is None or not (text := plain(str(cell))):
        return Parsed(CellType.BLANK)
    if len(text) > 40 or text == "Na" or _NAME.fullmatch(text):  # sodium; W31
        return Parsed(CellType.TEXT)
    word = text.lower().replace(".", "").replace(" ", "")
    if word in known.gaps.exact or _GAP.fullmatch(word):
        return Parsed(CellType.GAP)
    if word in known.undetected.exact or word.removeprefix("<") in known.undetected.exact:
        return Parsed(CellType.UNDETECTED, mark=Mark.UNDETECTED)
    if _DATE.fullmatch(text.lower()):
        return Parsed(CellType.DATE)
    text = _RAISED.sub(lambda raised: "^" + raised[0].translate(_LOWERED), text.removeprefix("'"))
    match = _NUMBER.fullmatch(text)
    if not match or match["suffix"]:
        match = _NUMBER.fullmatch(_with_sign(text))
    return _parse_number(match) if match else Parsed(CellType.TEXT)


@cache
def _limit_in_words() -> re.Pattern[str]:
    lists = known.below, known.above, known.or_below, known.or_above
    below, above, or_below, or_above = ("|".join(map(re.escape, words.exact)) for words in lists)
    return re.compile(rf"(?:({below})|({above}))?([\d.,]+\D*?)(?:({or_below})|({or_above}))?")


def _with_sign(text: str) -> str:
    """Rewrites "fewer than 3" as <3, and "3 or more" as >3."""
    match = _limit_in_words().fullmatch(text.replace(" ", "").casefold())
    if not match or match[3] == match[0]:
        return text
    return ("<" if match[1] or match[4] else ">") + match[3]


def _parse_number(match: re.Match[str]) -> Parsed:
    limit, suffix = match["limit"] or match["inner"], match["suffix"]
    power = int(match["power"] or match["tens"] or 0) - {"%": 2, "‰": 3}.get(suffix, 0)
    negated = bool(match["open"]) and not limit and not match["sign"]
    sign = "-" if negated or "-" in (match["sign"], match["late_sign"], suffix) else ""
    point, comma = (_value(sign, match["digits"], mark, power) for mark in ".,")
    if math.isnan(point) and math.isnan(comma):
        return Parsed(CellType.TEXT)
    if math.isinf(point) or math.isinf(comma):
        return Parsed(CellType.GAP)
    mark = Mark.PLAIN if not limit else Mark.ABOVE if limit[0] in ">≥" else Mark.BELOW
    if suffix in ("", "%", "‰", "-", "€", "$"):
        return Parsed(CellType.NUMBER, point, comma, mark, NEGATED if negated else "")
    if suffix in BELOW_SUFFIXES:
        return Parsed(CellType.NUMBER, point, comma, Mark.BELOW, suffix)
    is_flag = point != comma or match.string.endswith(f" {suffix}")  # 3a is a name, 3 a is not
    if _ANNOTATION.fullmatch(suffix) or (is_flag and _FLAG_LETTERS.fullmatch(suffix)):
        return Parsed(CellType.NUMBER, point, comma, mark, ANNOTATED)
    return Parsed(CellType.QUANTITY, point, comma, mark, suffix)


def _value(sign: str, digits: str, mark: str, power: int) -> float:
    """The number that the digits spell with this decimal mark; NaN if they spell none."""
    integer, _, fraction = digits.partition(mark)
    if not _DIGITS[mark].fullmatch(digits) or "," in fraction:
        return math.nan
    return float(f"{sign}{re.sub(r'[^0-9]', '', integer)}.{fraction}e{power}")


# The spellings that make up nearly all of a column, as groups 1 to 5: 1.234, 1,234, 1.5, 1,5, 15.
_COMMON = re.compile(
    r" *-?(?:[1-9]\d{0,2}(?:(\.\d{3})|(,\d{3}))"
    r"|\d{1,30}(?:(\.\d+(?:[eE][-+]?\d\d?)?)|(,\d+)|())) *",
    re.ASCII,
)


class ParsedCells(Frozen):
    """The fields of `Parsed` for many cells."""

    type: Ints
    point: Floats
    comma: Floats
    mark: Ints
    suffix: Objects

    @classmethod
    def full(cls, count: int, cell_type: int) -> "ParsedCells":
        """So many cells of one type, without numbers."""
        types, marks = np.full(count, cell_type, np.int8), np.zeros(count, np.int8)
        point, comma = np.full((2, count), np.nan)
        return cls(types, point, comma, marks, np.array([""], object).repeat(count))

    @property
    def is_number(self) -> Bools:
        return self.type == CellType.NUMBER

    def numbers(self, decimal: str) -> Floats:
        """The values by this decimal mark where a cell allows it, and else by the other."""
        first, second = (self.comma, self.point) if decimal == "comma" else (self.point, self.comma)
        return np.where(np.isnan(first), second, first)

    def __getitem__(self, which: Any) -> "ParsedCells":
        return ParsedCells(*[values[which] for values in astuple(self)])

    def __setitem__(self, which: Any, other: "ParsedCells") -> None:
        for values, new_values in zip(astuple(self), astuple(other), strict=True):
            values[which] = new_values


def parse_all(cells: Objects) -> ParsedCells:
    """Parses every cell, and converts the common spellings of numbers in bulk."""
    if len(cells) == 1:  # such as the name above a column of stored numbers
        return _parse_distinct(cells.tolist())
    parsed = ParsedCells.full(len(cells), CellType.NUMBER)
    common = _COMMON.fullmatch
    spelling = np.array(
        [(type(c) is str and (match := common(c)) and match.lastindex) or 0 for c in cells], np.int8
    )
    for group in np.flatnonzero(np.bincount(spelling)):
        at = np.flatnonzero(spelling == group)
        if group == 0:
            parsed[at] = _parse_distinct(cells[at].tolist())
        elif group == 5:
            parsed.point[at] = parsed.comma[at] = cells[at].astype(float)
        elif group in (1, 3):
            parsed.point[at] = cells[at].astype(float)
        else:
            parsed.comma[at] = np.array([text.replace(",", ".") for text in cells[at]], float)
    # By the other decimal mark, 1.234 and 1,234 are 1234.
    parsed.comma[spelling == 1] = np.round(parsed.point[spelling == 1] * 1000)
    parsed.point[spelling == 2] = np.round(parsed.comma[spelling == 2] * 1000)
    return parsed


def _parse_distinct(cells: list[Any]) -> ParsedCells:
    """Parses each different cell once."""
    indices = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
    fields = zip(*map(parse, indices), strict=True)
    arrays: list[Any] = [*map(np.array, fields, (np.int8, float, float, np.int8, object))]
    distinct = ParsedCells(*arrays)
    return distinct[np.fromiter(map(indices.__getitem__, cells), np.intp, len(cells))]

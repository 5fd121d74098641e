"""The options of reading a file: each overrides something that is otherwise found or guessed."""

import codecs
import re
from functools import partial
from typing import Any

from ..core.messages import Text
from ..core.parameters import AUTO, Choice, Number, Parameter, Switch, Words
from ..table.table import column_position

_SEPARATORS = (  # name, sign and label
    ("comma", ",", Text("Comma")),
    ("semicolon", ";", Text("Semicolon")),
    ("tab", "\t", Text("Tab")),
    ("bar", "|", Text("Vertical bar")),
    ("space", " ", Text("Spaces")),
    ("aligned", "  ", Text("Aligned columns")),
    ("none", "", Text("None (one column)")),
)
SEPARATORS = {name: sign for name, sign, _ in _SEPARATORS}
SEPARATOR_LABELS = {name: label for name, _, label in _SEPARATORS}
DECIMALS = {"point": ".", "comma": ","}
# Offered in the import dialog. Any other name that Python knows may be typed.
ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5", "cp932", "cp1252", "cp1250", "cp1251", "cp949")

_RANGE = re.compile(r"([A-Z]{1,3})?([1-9]\d{0,8})?(?::([A-Z]{1,3})?([1-9]\d{0,8})?)?")


def bounds(cells: str) -> tuple[slice, slice]:
    """The rows and columns of a range such as "C5:K80", "C5", "C:K" or "5:80", from 0."""
    match = _RANGE.fullmatch(cells)
    if not match or not any(match.groups()):
        raise ValueError(cells)
    left, top, right, bottom = match.groups()
    rows = slice(int(top or 1) - 1, int(bottom) if bottom else None)
    columns = slice(column_position(left or "A") - 1, column_position(right) if right else None)
    if any(span.stop is not None and span.stop <= span.start for span in (rows, columns)):
        raise ValueError(cells)
    return rows, columns


class CellRange(Parameter):
    """An option that holds a range of cells, such as C5:K80."""

    def parse(self, value: Any) -> Any:
        cells = re.sub(r"[$\s]", "", str(value)).replace("：", ":").upper()
        try:
            bounds(cells)
        except ValueError:
            raise self.refusal(value, Text("a range of cells, such as C5:K80")) from None
        return cells


class Encoding(Parameter):
    """An option that holds the name of a text encoding, or "auto"."""

    def parse(self, value: Any) -> Any:
        if value == AUTO:
            return AUTO
        try:
            "a".encode(str(value))
        except (LookupError, ValueError):
            allowed = Text("one of: {values:all}", values=[AUTO, *ENCODINGS])
            raise self.refusal(value, allowed) from None
        return codecs.lookup(str(value)).name


class Sign(Choice, kw_only=True):
    """A choice of character, which may be given by its name or as itself."""

    def parse(self, value: Any) -> Any:
        names = {sign: name for name, sign in (SEPARATORS | DECIMALS).items()} | {"\\t": "tab"}
        return super().parse(names.get(str(value), value))


_keep = partial(Switch, default=False, advanced=True)  # each reverses one of the reader's guesses
READING: tuple[Parameter, ...] = (
    Parameter(
        "sheet",
        Text("Sheet"),
        Text("The sheet to read. By default, the one with most numbers."),
    ),
    CellRange(
        "range",
        Text("Cell range"),
        Text("The cells that hold the table and its header, such as C5:K80."),
    ),
    Number(
        "header_rows",
        Text("Header rows"),
        Text("How many rows above the data hold names and units. 0 means that there is no header."),
        AUTO,
        whole=True,
        minimum=0,
        maximum=20,
    ),
    Switch(
        "transpose",
        Text("Samples are in columns"),
        Text("Swap rows and columns, for a table with one column for each sample."),
        False,
    ),
    Encoding(
        "encoding",
        Text("Encoding"),
        Text("The character set of a text file, such as utf-8 or gb18030."),
        AUTO,
    ),
    Sign(
        "separator",
        Text("Separator"),
        Text("What stands between the cells of a text file."),
        AUTO,
        choices={AUTO: Text("Automatic")} | SEPARATOR_LABELS,
    ),
    Sign(
        "decimal",
        Text("Decimal mark"),
        Text("Whether numbers stored as text are written 1,234.5 or 1.234,5."),
        AUTO,
        choices={
            AUTO: Text("Automatic"),
            "point": Text("Point (1,234.5)"),
            "comma": Text("Comma (1.234,5)"),
        },
    ),
    Words(
        "missing_words",
        Text("Words for a gap"),
        Text("Further words or numbers that mean “no value”, besides NA, a dash and the like."),
        (),
    ),
    Parameter(
        "names_from",
        Text("Long table: names from"),
        Text("In a table with one row for each sample and analyte, the column of the analytes."),
        advanced=True,
    ),
    Parameter(
        "values_from",
        Text("Long table: values from"),
        Text("In a table with one row for each sample and analyte, the column of the results."),
        advanced=True,
    ),
    _keep(
        "keep_long",
        Text("Keep a long table long"),
        Text("Do not reshape a table with one row for each sample and analyte."),
    ),
    _keep(
        "keep_sides",
        Text("Keep parts side by side"),
        Text("Do not join a table that continues at its side, or cut off one that stands there."),
    ),
    _keep(
        "keep_totals",
        Text("Keep rows of totals"),
        Text("Treat rows that look like totals, means or limits as data."),
    ),
    _keep(
        "keep_hidden",
        Text("Read hidden columns"),
        Text("Read the columns that are hidden in the workbook. They then appear in every output."),
    ),
    _keep(
        "keep_codes",
        Text("Keep -999 as a number"),
        Text("Treat -999, -9999 and the like as measurements, even far from all other values."),
    ),
    _keep(
        "keep_blanks",
        Text("Keep blanks as gaps"),
        Text("Treat blanks as gaps, not zeros, even in rows that add up to about 100."),
    ),
)

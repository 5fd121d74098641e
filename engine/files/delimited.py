"""The rows and their results as CSV, in a form that Excel opens rightly in any country."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from ..core.formats import inert
from ..core.messages import Notice, Text
from ..core.progress import Progress
from ..table.table import cell_text
from .digits import digit_rows

CELLS_AT_ONCE = 50_000
FEWEST_ROWS = 50  # at once, since each column has a cost

_CODE = re.compile(r"0\d+|\d{16,}")
_NEEDS_QUOTES = re.compile('[",\r\n]')


def write_csv(
    titles: Sequence[str], columns: Sequence[np.ndarray], path: Path, progress: Progress
) -> tuple[Notice, ...]:
    encoder = _CellEncoder()
    rows, step = len(columns[0]), max(CELLS_AT_ONCE // len(columns), FEWEST_ROWS)
    with path.open("wb") as file:
        # Without the byte order mark, Excel reads UTF-8 in the system's own encoding.
        file.write(codecs.BOM_UTF8 + b",".join(map(encoder.cell, titles)) + b"\r\n")
        for start in range(0, rows, step):
            progress.update(start / rows)
            fields = encoder.fields([column[start : start + step] for column in columns])
            file.write(b"\r\n".join(map(b",".join, zip(*fields, strict=True))) + b"\r\n")
    return encoder.notices()


class _CellEncoder:
    """Turns cells into text, and notes what a spreadsheet would misread."""

    def __init__(self) -> None:
        self._escaped_formulas, self._first_code = 0, ""

    def fields(self, columns: Sequence[np.ndarray]) -> Iterator[list[bytes]]:
        """The rows' texts in each column. Neighboring columns of numbers come as one."""
        for numeric, run in groupby(columns, lambda c: c.dtype != object and not np.isinf(c).any()):
            if numeric:
                yield digit_rows(np.column_stack([*run]))
            else:
                yield from ([*map(self.cell, column.tolist())] for column in run)

    def cell(self, cell: Any) -> bytes:
        if isinstance(cell, str) and cell.isidentifier():  # most names, and they need no care
            return cell.encode()
        if isinstance(cell, float):
            return str(cell).removesuffix(".0").encode() if cell == cell else b""
        text = cell_text(cell)
        if not self._first_code and _CODE.fullmatch(text):
            self._first_code = text
        safe = inert(text)
        self._escaped_formulas += safe != text
        if _NEEDS_QUOTES.search(safe):
            safe = '"' + safe.replace('"', '""') + '"'
        return safe.encode(errors="replace")

    def notices(self) -> tuple[Notice, ...]:
        notices = []
        if self._escaped_formulas:
            message = Text(
                "An apostrophe was put before text that Excel would run as a formula, in "
                "{count:cell|cells}. A workbook (.xlsx) keeps such text unchanged.",
                count=self._escaped_formulas,
            )
            notices.append(Notice("csv_text_guarded", message))
        if self._first_code:
            message = Text(
                "Codes such as “{code}” are whole in the CSV file, but Excel turns them into "
                "numbers when it opens it. A workbook (.xlsx) keeps them as they are.",
                code=self._first_code,
            )
            notices.append(Notice("csv_codes", message))
        return tuple(notices)

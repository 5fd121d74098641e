"""The rows and their results as CSV, in a form that Excel opens rightly in any country."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.formats import inert
from ..core.messages import Notice, Text
from ..core.progress import Progress
from ..table.table import cell_text

CELLS_AT_ONCE = 20_000

_CODE = re.compile(r"0\d+|\d{16,}")


def write_csv(
    titles: Sequence[str], columns: Sequence[np.ndarray], path: Path, progress: Progress
) -> tuple[Notice, ...]:
    speller = _Speller()
    rows, step = len(columns[0]), max(CELLS_AT_ONCE // len(columns), 1)
    # Without the byte order mark, Excel reads UTF-8 in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([speller.cell(title) for title in titles])
        for start in range(0, rows, step):
            progress.update(start / rows)
            texts = (speller.column(column[start : start + step]) for column in columns)
            writer.writerows(zip(*texts, strict=True))
    return speller.notices()


class _Speller:
    """Turns cells into text, and notes what a spreadsheet would misread."""

    def __init__(self) -> None:
        self._guarded, self._code = 0, ""

    def column(self, cells: np.ndarray) -> list[str]:
        return list(map(self.cell if cells.dtype == object else _number, cells.tolist()))

    def cell(self, cell: Any) -> str:
        if isinstance(cell, float):
            return _number(float(cell))
        text = cell_text(cell)
        if not self._code and _CODE.fullmatch(text):
            self._code = text
        safe = inert(text)
        self._guarded += safe != text
        return safe

    def notices(self) -> tuple[Notice, ...]:
        notices = []
        if self._guarded:
            message = Text(
                "An apostrophe was put before text that Excel would run as a formula, in "
                "{count:cell|cells}. A workbook (.xlsx) keeps such text unchanged.",
                count=self._guarded,
            )
            notices.append(Notice("csv_text_guarded", message))
        if self._code:
            message = Text(
                "Codes such as “{code}” are whole in the CSV file, but Excel turns them into "
                "numbers when it opens it. A workbook (.xlsx) keeps them as they are.",
                code=self._code,
            )
            notices.append(Notice("csv_codes", message))
        return tuple(notices)


def _number(value: float) -> str:
    return repr(value).removesuffix(".0") if value == value else ""

"""A small table as neutral data, for the window, the workbook, the report and the terminal."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..core.formats import Cell, Format, format_number, one_line, shared_decimals, typical_decimals
from ..core.frozen import Frozen
from ..core.messages import Text

HIGH_COLOR, LOW_COLOR = "#E8873A", "#4E95CF"  # of shades, told apart without color vision too

Headers = Sequence[tuple[str, Format]]  # each with the format of its column
ListingColumn = tuple[str, Format, Iterable[Any] | None]  # header, format and cells, if shown


class Listing(Frozen):
    """A titled table of plain cells, with their formats and what to emphasize."""

    title: str
    headers: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]  # None is a blank; no number is NaN or infinite
    formats: tuple[Format, ...]  # one for each column
    note: str = ""
    clusters: tuple[int | None, ...] = ()  # for each row, the cluster (from 0) that it is about
    marked: int | None = None  # the row to emphasize, such as the recommended one
    # Where the clusters are columns:
    column_clusters: tuple[int | None, ...] = ()  # for each column, the cluster that it is about
    row_formats: tuple[Format, ...] = ()  # for each row, what its "typical" cells are
    shades: tuple[tuple[float, ...], ...] = ()  # for each cell, from −1 for low to 1 for high
    shade_key: str = ""  # the sentence of the note that explains them

    @classmethod
    def of(
        cls, title: str, columns: Headers, rows: Iterable[Any], note: str = "", **fields: Any
    ) -> "Listing":
        """Build it from headers with their formats, rows of any cells, and further `fields`."""
        headers, formats = zip(*columns, strict=True)
        fields["clusters"] = tuple(fields.get("clusters", ()))
        return cls(title, headers, tuple(map(_plain_cells, rows)), formats, note, **fields)

    @classmethod
    def by_columns(
        cls, title: str, columns: Sequence[ListingColumn], note: str = "", **fields: Any
    ) -> "Listing":
        """Build it from each column's header, format and cells, and any further `fields`."""
        headers, formats, cells = zip(*(c for c in columns if c[2] is not None), strict=True)
        rows = tuple(zip(*map(_plain_cells, cells), strict=True))
        fields["clusters"] = tuple(fields.get("clusters", ()))
        return cls(title, headers, rows, formats, note, **fields)

    @property
    def label_columns(self) -> int:
        """How many leading columns say what a row is about."""
        return 1 + len([*takewhile("text".__eq__, self.formats[1:-1])])

    def columns_with(self, wanted: str) -> list[int]:
        return [column for column, hint in enumerate(self.formats) if hint == wanted]

    def texts(self) -> list[list[str]]:
        """Every cell as it is shown."""
        columns = range(len(self.headers))
        return [[self.text(row, column) for column in columns] for row in range(len(self.rows))]

    def text(self, row: int, column: int) -> str:
        """A cell as it is shown. Numbers in one unit get the same decimals."""
        hint, (of_rows, of_columns) = self.format(row, column), self._decimals
        decimals = of_rows[row] if hint in ("measure", "typical") else of_columns.get(column)
        return format_number(self.rows[row][column], hint, decimals)

    def format(self, row: int, column: int) -> Format:
        hint = self.formats[column]
        return self.row_formats[row] if hint == "typical" and self.row_formats else hint

    def shade(self, row: int, column: int) -> float:
        return self.shades[row][column] if self.shades else 0

    def unshaded(self) -> "Listing":
        """A copy without shades and their explanation, for output that has no color."""
        return replace(self, shades=(), note=self.note.replace(self.shade_key, "").strip())

    def part(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> "Listing":
        """A copy with some of the rows, and some or all of the columns."""
        columns = range(len(self.headers)) if columns is None else columns

        def picked(items: Sequence[Any], places: Sequence[int]) -> tuple[Any, ...]:
            return tuple(items[place] for place in places) if items else ()

        return replace(
            self,
            headers=picked(self.headers, columns),
            rows=tuple(picked(row, columns) for row in picked(self.rows, rows)),
            formats=picked(self.formats, columns),
            clusters=picked(self.clusters, rows),
            marked=rows.index(self.marked) if self.marked in rows else None,
            column_clusters=picked(self.column_clusters, columns),
            row_formats=picked(self.row_formats, rows),
            shades=tuple(picked(row, columns) for row in picked(self.shades, rows)),
        )

    @cached_property
    def _decimals(self) -> tuple[list[int | None], dict[int, int | None]]:
        """The decimals that the cells of each row share, and those of each "number" column."""
        measures, typical, numbers = map(self.columns_with, ("measure", "typical", "number"))
        decimals, alike = (typical_decimals, typical) if typical else (shared_decimals, measures)
        of_rows = [decimals(row[k] for k in alike) for row in self.rows if alike]
        return of_rows, {k: shared_decimals(row[k] for row in self.rows) for k in numbers}

    def as_text(self) -> str:
        """The title, the aligned table and the note, for a terminal."""
        lines = [list(map(one_line, line)) for line in (self.headers, *self.texts())]
        widths = [max(map(display_width, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        table = ["  ".join(map(_padded, line, widths, self.formats)).rstrip() for line in lines]
        return "\n".join(filter(None, (one_line(self.title), *table, one_line(self.note))))


def tint(color: str, strength: float = 0.3) -> str:
    """Mix a color with white, so that black text stays readable on it."""
    channels = (round(255 - (255 - channel) * strength) for channel in bytes.fromhex(color[1:]))
    return "#" + bytes(channels).hex().upper()


def shade_color(shade: float) -> str | None:
    """The color of a shade on white paper, in four steps. None for a usual value."""
    strength = round(4 * abs(shade) - 0.2) / 4  # rounded down a little, so that fewer cells show
    return tint(HIGH_COLOR if shade > 0 else LOW_COLOR, 0.7 * strength) if strength else None


def _plain_cells(cells: Iterable[Any]) -> tuple[Cell, ...]:
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "if" and np.isfinite(cells).all():
        return tuple(cells.tolist())
    return tuple(map(_plain, cells))


def _plain(value: Any) -> Cell:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Text) else value


def display_width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def _padded(text: str, width: int, hint: Format) -> str:
    padding = " " * (width - display_width(text))
    return text + padding if hint == "text" else padding + text

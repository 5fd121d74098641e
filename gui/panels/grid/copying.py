"""Cells of the grid for a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from engine.core.arrays import Ints
from engine.core.messages import InputError, Text
from engine.core.progress import Progress
from gui.panels import clipboard
from gui.panels.grid.content import Content
from gui.panels.grid.fields import DataField, GridField

MOST_COPIED_CELLS = 2_000_000
BLOCK = 500


def check_size(lines: Ints, columns: Ints) -> None:
    if len(lines) * len(columns) > MOST_COPIED_CELLS:
        message = Text(
            "The clipboard takes up to {most:,} cells. Select fewer, or export the table.",
            most=MOST_COPIED_CELLS,
        )
        raise InputError(message)


def encoded(
    content: Content, lines: Ints, columns: Ints, headed: bool, progress: Progress
) -> clipboard.Copied:
    fields = [content.fields[column] for column in columns]

    def cell(line: int, field: GridField) -> Any:
        value = content.cell(line, field)
        return value if isinstance(field, DataField) else clipboard.rounded(value)

    def blocks() -> Iterator[list[list[Any]]]:
        if headed:
            yield [[field.title for field in fields]]
        for start, _ in progress.each(range(0, len(lines), BLOCK)):
            part = lines[start : start + BLOCK].tolist()
            yield [[cell(line, field) for field in fields] for line in part]

    return clipboard.encoded(blocks())

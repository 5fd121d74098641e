"""Warns where the file that a project's table came from has changed since."""

from pathlib import Path

from msgspec.structs import replace

from ...core.messages import Notice, Text
from ...table.table import Source, Table
from ..atomic import checksum

SOURCE_CHANGED = "source_changed"


def source_notices(source: Source) -> tuple[Notice, ...]:
    """A warning if the file has changed. A missing file gives none: projects travel alone."""
    try:
        path = Path(source.path or "")
        if not (source.checksum and path.is_file()) or checksum(path) == source.checksum:
            return ()
    except OSError:
        return ()
    message = Text(
        "“{name}” has changed since it was read. The project holds the table as it was then.",
        name=source.name,
    )
    return (Notice(SOURCE_CHANGED, message, "warning"),)


def with_source_notices(table: Table, notices: tuple[Notice, ...]) -> Table:
    """The table with these notices about its source, instead of any that were saved with it."""
    notices += tuple(notice for notice in table.notices if notice.code != SOURCE_CHANGED)
    return table if notices == table.notices else replace(table, notices=notices)

"""Reading a table or a project into a `State`, in a worker thread."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from engine.core.child_process import run_isolated
from engine.core.examples import EXAMPLES
from engine.core.messages import Fix, Notice, Text
from engine.core.parameters import Settings
from engine.core.progress import Progress
from engine.files.project import SUFFIX, load_project
from engine.options import apply_fix
from engine.reading import read_again
from engine.table.edits import arrange
from engine.table.table import Kind, Source, Table
from gui.platform import preferences
from gui.state.carry_over import carry_over
from gui.state.history import State

# Readers hold the interpreter's lock. From this size, they do so for longer than a window may
# pause, and a child process is worth the time that it takes to start.
ISOLATED_FROM_BYTES = 1 << 20


def source_of(path: str | Path) -> Source:
    path = Path(path).absolute()
    return Source(path.name, str(path))


def project_path(source: Source) -> Path | None:
    path = Path(source.path or "")
    return path if path.suffix.lower() == SUFFIX else None


def is_example(path: Path) -> bool:
    return any(path == example.path for example in EXAMPLES)


def run_reader(reader: Callable[..., Any], source: Source, *args: Any, progress: Progress) -> Any:
    """Call a function that reads a source, in a child process if the source is large."""
    try:
        size = Path(source.path).stat().st_size if source.path else len(source.pasted or "")
    except OSError:
        size = 0  # the reader says what is wrong
    if size < ISOLATED_FROM_BYTES:
        return reader(source, *args, progress=progress)
    return run_isolated(reader, source, *args, progress=progress)


def read(source: Source, settings: Settings, progress: Progress) -> Table:
    return run_reader(read_again, source, settings, progress=progress)


def load(source: Source, settings: Settings, progress: Progress) -> State:
    """Open a project, or read a table and give its columns the roles that were remembered."""
    if path := project_path(source):
        return open_project(path, progress)
    table = read(source, settings, progress)
    roles = {n: to for n, to in _recall_roles(table).items() if table.column(n).kind == Kind.NUMBER}
    if roles:
        message = Text(
            "The roles of {names} are those that you chose for a file with the same headers.",
            names=list(roles),
        )
        table = replace(table, notices=(Notice("roles_remembered", message), *table.notices))
        settings = apply_fix(settings, Fix(message, {"roles": roles}))
    return State(table, arrange(table, settings), settings)


def load_again(before: Table, source: Source, settings: Settings, progress: Progress) -> State:
    """Read a source anew, keeping those settings for the table `before` that still fit."""
    table = read(source, settings, progress)
    settings, notices = carry_over(settings, before, table)
    table = replace(table, notices=(*notices, *table.notices))
    return State(table, arrange(table, settings), settings)


def fingerprint(state: State) -> tuple[object, ...]:
    """A value that is equal if the same bytes were read by the same settings, to the same roles."""
    table = state.source_table
    assert table is not None
    columns = [(column.name, column.role) for column in table.columns]
    return state.settings, table.source.checksum, len(table), columns


def open_project(path: Path, progress: Progress) -> State:
    project = load_project(path, progress.part(0, 0.6))
    for run, part in progress.part(0.6, 1).each(project.runs):
        run.precompute(part)
    table = arrange(project.table, project.settings)
    return State(project.table, table, project.settings, project.runs, project.current)


def remember_roles(table: Table, settings: Settings) -> None:
    """Keep the roles chosen for a source's doubtful columns, for files with the same headers."""
    earlier = _recall_roles(table)
    asked = {column.name for column in table.columns if column.rival} | earlier.keys()
    roles = earlier | {name: role for name, role in settings.roles.items() if name in asked}
    if roles != earlier and all(notice.code != "no_header" for notice in table.notices):
        preferences.remember(_roles_key(table), json.dumps(roles))


def _recall_roles(table: Table) -> dict[str, str]:
    return dict(json.loads(preferences.recall(_roles_key(table), "{}")))


def _roles_key(table: Table) -> str:
    names = json.dumps(sorted(column.name for column in table.columns))
    return f"answers/{hashlib.sha256(names.encode()).hexdigest()[:16]}"

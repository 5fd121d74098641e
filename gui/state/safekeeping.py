"""Which work is in which file.

One rule guards every project: a save never replaces it with one that lacks any of its work, unless
the user took that out by hand or agrees. So nothing else needs to know what may be dropped.
"""

import weakref
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from engine.core.messages import InputError, Text
from engine.core.progress import Progress
from engine.files.atomic import OutputError, free_name
from engine.files.project import load_project, save_project
from gui.state.history import State
from gui.state.holdings import Holding, counted, holdings


class WouldLoseWork(OutputError):
    """The project at this path holds work that the one to be saved lacks."""


class ProjectFile(NamedTuple):
    """A project on disk, as it was when it was opened or saved."""

    path: Path
    stamp: tuple[int, int] | None
    holdings: frozenset[Holding]


class SheetWork(Struct, eq=False):
    """A project holds one sheet, so the work on each sheet of a workbook has a file of its own."""

    latest: State
    file: ProjectFile | None = None
    saved: weakref.ref[State] | None = None  # the state that needs no saving

    @property
    def unsaved(self) -> bool:
        return self.latest.table is not None and self.latest is not (self.saved and self.saved())


class Ledger:
    """The work on every sheet that was saved or changed, and on the present one."""

    def __init__(self, state: State, file: ProjectFile | None = None, saved: bool = False) -> None:
        self.present = SheetWork(state, file, weakref.ref(state) if saved else None)
        self.sheets = {state.sheet: self.present}

    @property
    def unsaved(self) -> list[State]:
        """The present sheet's comes first."""
        works = sorted(self.sheets.values(), key=lambda work: work is not self.present)
        return [work.latest for work in works if work.unsaved]

    def follow(self, state: State) -> None:
        if state.sheet != self.present.latest.sheet:  # one that was only looked at is forgotten
            self.sheets = {name: w for name, w in self.sheets.items() if w.file or w.unsaved}
        untouched = SheetWork(state, saved=weakref.ref(state))
        self.present = self.sheets.setdefault(state.sheet, untouched)
        self.present.latest = state

    def note_saved(self, work: SheetWork, state: State, file: ProjectFile) -> None:
        """Any other sheet whose project was at that path has none any more."""
        for other in self.sheets.values():
            if other.file and other.file.path == file.path:
                other.file = other.saved = None
        work.file, work.saved = file, weakref.ref(state)

    def forget_changes(self) -> None:
        for work in self.sheets.values():
            work.saved = weakref.ref(work.latest)


def stamp_of(path: Path) -> tuple[int, int] | None:
    """Changes whenever the file is written. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def save(
    state: State, path: Path, known: ProjectFile | None, agreed: bool, progress: Progress
) -> ProjectFile:
    """`agreed` is the user's consent to a loss. `known` spares reading the file, if it is that."""
    if not agreed and (lost := _held(path, known, progress) - state.holdings - state.taken_out):
        message = Text(
            "Nothing was saved, since “{name}” holds work that would be lost: {lost}.",
            name=path.name,
            lost=counted(lost),
        )
        error = WouldLoseWork(message)
        error.suggestion = free_name(path)
        raise error
    save_project(state.as_project(), path, progress)
    return ProjectFile(path, stamp_of(path), state.holdings)


def _held(path: Path, known: ProjectFile | None, progress: Progress) -> frozenset[Holding]:
    if known and (known.path, known.stamp) == (path, stamp_of(path)):
        return known.holdings
    try:
        project = load_project(path, progress.silent())
    except InputError:  # there is no file, or it is no project
        return frozenset()
    return holdings(project.settings, project.runs)

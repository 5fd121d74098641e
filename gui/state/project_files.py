"""Saving projects, and tracking which work is saved in which file.

One rule guards every project: a save never replaces it with one that lacks any of its work, unless
the user took that out by hand or agrees. So nothing else needs to know what may be dropped.
"""

import weakref
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from engine.core.messages import InputError, Text
from engine.core.progress import Progress
from engine.files.atomic import OutputError, free_name
from engine.files.project import load_project, save_project
from gui.state.history import State, WorkItem, work_items_of


class WouldLoseWork(OutputError):
    """The project at this path holds work that the one to be saved lacks."""


class ProjectFile(NamedTuple):
    """A project on disk, as it was when it was opened or saved."""

    path: Path
    stamp: tuple[int, int] | None
    work_items: frozenset[WorkItem]


class SheetWork(Struct, eq=False):
    """The latest state of one sheet, and the project file that it is saved in."""

    latest: State
    file: ProjectFile | None = None
    saved: weakref.ref[State] | None = None  # the state that needs no saving

    @property
    def unsaved(self) -> bool:
        return self.latest.table is not None and self.latest is not (self.saved and self.saved())


class SaveTracker:
    """Tracks, for each sheet of a workbook, whether its work is saved, and where."""

    def __init__(self, state: State, file: ProjectFile | None = None, saved: bool = False) -> None:
        self.present = SheetWork(state, file, weakref.ref(state) if saved else None)
        self.sheets = {state.sheet: self.present}

    @property
    def unsaved(self) -> list[State]:
        """The states that need saving, the present sheet's first."""
        works = sorted(self.sheets.values(), key=lambda work: work is not self.present)
        return [work.latest for work in works if work.unsaved]

    def follow(self, state: State) -> None:
        """Record the present state, which may be of another sheet."""
        if state.sheet != self.present.latest.sheet:  # one that was only looked at is forgotten
            self.sheets = {name: w for name, w in self.sheets.items() if w.file or w.unsaved}
        untouched = SheetWork(state, saved=weakref.ref(state))
        self.present = self.sheets.setdefault(state.sheet, untouched)
        self.present.latest = state

    def note_saved(self, work: SheetWork, state: State, file: ProjectFile) -> None:
        """Record a save. Any other sheet that was saved at that path now counts as unsaved."""
        for other in self.sheets.values():
            if other.file and other.file.path == file.path:
                other.file = other.saved = None
        work.file, work.saved = file, weakref.ref(state)


def stamp_of(path: Path) -> tuple[int, int] | None:
    """A file's time and size, which change when it is written. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def save(
    state: State, path: Path, known: ProjectFile | None, agreed: bool, progress: Progress
) -> ProjectFile:
    """Write a project, unless it would replace one with more work and the user has not `agreed`."""
    at_risk = frozenset() if agreed else _work_in_file(path, known, progress)
    if lost := at_risk - state.work_items - state.taken_out:
        message = Text(
            "Nothing was saved, since “{name}” holds work that would be lost: {lost}.",
            name=path.name,
            lost=_count_in_words(lost),
        )
        error = WouldLoseWork(message)
        error.suggestion = free_name(path)
        raise error
    save_project(state.as_project(), path, progress)
    return ProjectFile(path, stamp_of(path), state.work_items)


def _work_in_file(path: Path, known: ProjectFile | None, progress: Progress) -> frozenset[WorkItem]:
    if known and (known.path, known.stamp) == (path, stamp_of(path)):
        return known.work_items
    try:
        project = load_project(path, progress.silent())
    except InputError:  # there is no file, or it is no project
        return frozenset()
    return work_items_of(project.settings, project.runs)


def _count_in_words(lost: frozenset[WorkItem]) -> list[Text]:
    """The items in words, such as "2 runs" and "1 cluster name"."""
    count = Counter(kind for kind, _ in lost)
    words = {
        "run": Text("{count:run|runs}", count=count["run"]),
        "study": Text("{count:study|studies}", count=count["study"]),
        "name": Text("{count:cluster name|cluster names}", count=count["name"]),
        "correction": Text("{count:corrected cell|corrected cells}", count=count["correction"]),
        "choice": Text("{count:choice|choices} of rows or columns", count=count["choice"]),
    }
    return [text for kind, text in words.items() if kind in count]

"""What the program remembers from one start to the next, in one folder of the user's."""

import os
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, QStandardPaths

MOST_RECENT = 8
SYSTEM = "system"  # the "language" and the "theme", until the user chooses others


def home() -> Path:
    """The folder of the preferences, the log and the recovery files. `FUZZYDESK_HOME` moves it."""
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("FUZZYDESK_HOME") or Path(data, "FuzzyDesk"))


def recall(key: str, default: Any) -> Any:
    """The stored value, or the default if there is none of the default's type."""
    value = _store().value(key, default)
    return value if isinstance(value, type(default)) else default


def remember(key: str, value: object) -> None:
    _store().setValue(key, value)


def recent_files() -> list[Path]:
    """The files opened last, newest first. None is checked: a lost network drive would stall."""
    return [Path(line) for line in recall("recent", "").split("\n") if line]


def add_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path, *recent_files()]))[:MOST_RECENT]
    remember("recent", "\n".join(map(str, paths)))


def clear_recent() -> None:
    remember("recent", "")


def last_folder() -> Path:
    """The folder of the newest recent file, or else the user's documents."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = (*(path.parent for path in recent_files()[:1]), Path(documents))
    return next(filter(os.path.isdir, folders), Path.home())


def _store() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)

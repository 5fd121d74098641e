"""Asking for a file to open or to write."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.core.messages import tr
from engine.files.atomic import free_name
from gui.platform import preferences


def file_to_open(parent: QWidget, title: str, kind: str, *suffixes: str) -> Path | None:
    """Ask for a file to open. `kind` describes the files with these suffixes."""
    filters = f"{kind} (*{' *'.join(suffixes)});;{tr('All files')} (*)"
    name, _ = QFileDialog.getOpenFileName(parent, title, str(preferences.last_folder()), filters)
    return Path(name) if name else None


def file_to_write(parent: QWidget, title: str, path: Path, kinds: Mapping) -> Path | None:
    """Ask where to save, suggesting `path`. `kinds` maps a suffix to its description."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    first = next((text for text, suffix in filters.items() if suffix == path.suffix), "")
    name, picked = QFileDialog.getSaveFileName(parent, title, str(path), ";;".join(filters), first)
    if not name or Path(name).suffix.lower() in kinds:
        return Path(name) if name else None
    # The dialog has not asked about replacing a file of this longer name.
    return free_name(name + filters.get(picked, path.suffix))

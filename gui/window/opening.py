"""All the ways in which data comes into the window."""

import weakref
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QApplication, QWidget

from engine.clustering.model import Prediction
from engine.core.messages import InputError, Text, tr
from engine.core.parameters import Settings
from engine.core.progress import Progress
from engine.files.project import (
    FILE_SPECIFIC,
    SOURCE_CHANGED,
    SUFFIX,
    Project,
    load_project,
    portable,
)
from engine.reading import SUFFIXES
from engine.table.table import Source, Table
from gui.panels.notices import Action
from gui.platform import preferences
from gui.state import loading
from gui.state.jobs import Job, OnDone
from gui.state.project_files import stamp_of
from gui.state.session import READ, Session
from gui.widgets import file_to_open
from gui.window.bars import Banners, joined
from gui.window.saving import Saver


def local_file(data: QMimeData | None) -> Path | None:
    """The first of the files that are dragged or copied."""
    urls = data.urls() if data else []
    return next((Path(url.toLocalFile()) for url in urls if url.isLocalFile()), None)


class Opener(QObject):
    """Opens files and pasted cells, and watches whether the open file changes on disk."""

    def __init__(self, window: QWidget, session: Session, banners: Banners, saver: Saver) -> None:
        super().__init__(window)
        self.window, self.session, self.banners, self.saver = window, session, banners, saver
        self._stamps = weakref.WeakKeyDictionary[Table, object]()  # of their files, when last seen
        session.opened.connect(self._remember)
        session.ambiguous.connect(self._ask_how_to_read)
        session.source_changed.connect(self._note_source)
        session.prediction_changed.connect(self._announce_new_rows)

    def browse(self) -> None:
        title = tr("Open a table or a project")
        if path := file_to_open(self.window, title, tr("Tables and projects"), *SUFFIXES, SUFFIX):
            self.open(path)

    def open(self, path: Path) -> None:
        """Open a file, and cluster it at once if it is an example."""
        self.saver.before_discarding(partial(self.session.open, path, loading.is_example(path)))

    def paste(self) -> None:
        clipboard = QApplication.clipboard()
        if path := local_file(clipboard.mimeData()):
            self.open(path)
        elif (text := clipboard.text()).strip():
            self.saver.before_discarding(partial(self.session.paste, text))
        else:
            message = Text("There is nothing to paste. Copy a range of cells in Excel first.")
            self.session.set_error(InputError(message))

    def reload(self) -> None:
        self.banners.withdraw("changed")
        self.session.reload()

    def edit_reading(self) -> None:
        session = self.session
        assert session.table is not None
        self._ask_how_to_read(session.table.source, session.settings, None, session.reload)

    def assign(self) -> None:
        """Ask for a file, and assign its rows to the present clusters."""
        session, result = self.session, self.session.result
        assert result

        def work(source: Source, settings: Settings, progress: Progress) -> Prediction:
            table = loading.read(source, settings, progress.part(0, 0.7))
            return result.place_table(table, progress.part(0.7, 1, Text("Assigning")))

        def show(prediction: Prediction) -> None:
            if session.result and session.result.model is result.model:
                session.commit(replace(session.state, prediction=prediction))

        if path := file_to_open(self.window, tr("Assign new data"), tr("Tables"), *SUFFIXES):
            session.read(loading.source_of(path), portable(result.settings), work, show)

    def apply_project_settings(self) -> None:
        session = self.session

        def adopt(project: Project) -> None:
            settings = project.settings.items()
            session.change(**{name: to for name, to in settings if name not in FILE_SPECIFIC})
            if session.error is None:
                text = Text("The project's settings are applied. Press Run to use them.")
                self.banners.post("done", text, "success", [(Text("Run"), session.run)])

        title = tr("Apply a project's settings")
        if path := file_to_open(self.window, title, tr("FuzzyDesk project"), SUFFIX):
            stage = Text("Reading {name}", name=path.name)
            session.start(Job(partial(load_project, path), adopt, session.set_error, stage, READ))

    def look_for_changes(self) -> None:
        """Offer to reload a source that was saved again, now or while its project was closed."""
        table = self.session.source_table
        if table is None or not table.source.path:
            return
        stamp = stamp_of(Path(table.source.path))
        if table in self._stamps:
            changed = stamp not in (None, self._stamps[table])
        else:
            changed = any(notice.code == SOURCE_CHANGED for notice in table.notices)
        self._stamps[table] = stamp
        if changed:
            text = Text("“{name}” has changed on disk.", name=table.source.name)
            self.banners.post("changed", text, "warning", [(Text("Reload"), self.reload)])

    def _note_source(self) -> None:
        self.banners.withdraw("changed")
        self.look_for_changes()

    def _remember(self, source: Source) -> None:
        self.banners.withdraw("unwritten")
        if source.path and not loading.is_example(Path(source.path)):
            preferences.add_recent(Path(source.path))

    def _ask_how_to_read(
        self, source: Source, settings: Settings, error: InputError | None, read: OnDone
    ) -> None:
        from gui.panels.data.import_dialog import ImportDialog

        dialog = ImportDialog(source, settings, error, self.window)
        dialog.accepted.connect(lambda: read(dialog.settings))
        dialog.open()

    def _announce_new_rows(self) -> None:
        prediction = self.session.prediction
        if prediction is None:
            self.banners.withdraw("new rows")
            return
        text = Text(
            "Assigned to these clusters: {count:row|rows} of “{name}”.",
            count=len(prediction.prepared.rows),
            name=prediction.table.source.name,
        )
        warnings = [notice.message for notice in prediction.notices if notice.level == "warning"]
        text = joined([text, *warnings[:2]])  # the Data tab has them all
        actions: list[Action] = [
            (Text("Export the new rows…"), partial(self.saver.export, new_rows=True)),
            (Text("Remove them"), self._remove_new_rows),
        ]
        self.banners.post("new rows", text, "warning" if warnings else "success", actions)

    def _remove_new_rows(self) -> None:
        self.session.commit(replace(self.session.state, prediction=None))

"""All that the window writes: workbooks, reports and projects."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from engine.analysis.coordinates import coordinates
from engine.core.frozen import Frozen
from engine.core.messages import InputError, Notice, Text, tr
from engine.core.progress import Progress
from engine.files.atomic import OutputError, free_name
from engine.files.project import SUFFIX
from engine.presentation.command import command_line
from engine.presentation.outline import Outline
from engine.table.table import Source
from gui.panels.notices import Action
from gui.platform import preferences
from gui.platform.shortcut import create_shortcut
from gui.state import loading
from gui.state.history import State
from gui.state.jobs import Job, OnError
from gui.state.project_files import WouldLoseWork
from gui.state.session import WRITE, Session
from gui.widgets import Callback, file_to_write
from gui.window import dialogs
from gui.window.bars import Banners, joined

WORKBOOKS = {".xlsx": Text("Excel workbook"), ".csv": Text("CSV file")}
MAPS = {".geojson": Text("GeoJSON, for a GIS")}
LONGEST_COMMAND = 200  # characters in a banner
PROJECTS = {SUFFIX: Text("FuzzyDesk project")}


class Output(Frozen):
    """A kind of file to write: the dialog's title, the formats, and how to start writing."""

    title: Text
    kinds: Mapping[str, Text]
    start: Callable[..., None]  # with a path and an `OnError`


class Saver(QObject):
    """Asks where to write, starts the job, and tells in a banner how it went."""

    def __init__(self, window: QWidget, session: Session, banners: Banners) -> None:
        super().__init__(window)
        self.window, self.session, self.banners = window, session, banners
        self._report_title = ""
        session.state_changed.connect(self._withdraw_consent)

    def export(
        self, prepared_values: bool = False, new_rows: bool = False, suffix: str = ".xlsx"
    ) -> None:
        """Export the result's own rows, or those that were assigned to its clusters."""
        result = self.session.result
        placement = self.session.prediction if new_rows else result
        assert result and placement

        def write(path: Path, progress: Progress) -> Any:
            from engine.files.export import export

            return export(placement, path, prepared_values, progress, styles=result.styles)

        kinds = WORKBOOKS | MAPS if coordinates(placement.table) else WORKBOOKS
        title = Text("Export the new rows") if new_rows else Text("Export the result")
        ending = ("-assigned" if new_rows else "-clusters") + suffix
        self._write_result(title, kinds, write, _beside(placement.table.source, ending))

    def report(self) -> None:
        from gui.report import write_report
        from gui.report.dialog import REPORTS, ReportDialog

        def ask_where(outline: Outline, monochrome: bool, suffix: str) -> None:
            result, self._report_title = self.session.result, outline.title
            assert result
            write = partial(write_report, result, outline=outline, monochrome=monochrome)
            usual = _beside(result.table.source, "-report" + suffix)
            self._write_result(Text("Save a report"), REPORTS, write, usual)

        dialog = ReportDialog(self.window, self._report_title)
        dialog.chosen.connect(ask_where)
        dialog.open()

    def export_figures(self) -> None:
        from gui.plots.drawing.point_names import MOST_NAMES
        from gui.plots.drawing.print_style import PrintStyle
        from gui.plots.export import Printout
        from gui.plots.figure import PlotData
        from gui.plots.print_dialog import PrintDialog
        from gui.plots.result.scatter import SCATTER
        from gui.report.figures import is_worth_labeling, printable, write_figures

        result = self.session.result
        assert result
        sample = cache(partial(printable, PlotData.of(result), SCATTER))

        def printout(style: PrintStyle, labeled: bool) -> Printout:
            return Printout.styled(sample(labeled), style)

        def ask_where(style: PrintStyle, labeled: bool, kind: str) -> None:
            usual = _beside(result.table.source, "-figures")
            title = tr("Choose where to make the folder “{name}”", name=usual.name)
            if place := QFileDialog.getExistingDirectory(self.window, title, str(usual.parent)):
                folder = Path(place, usual.name)
                write = partial(write_figures, result, folder, style, labeled, kind)
                announce = partial(self._announce, stale=self.session.out_of_date, notices=())
                self.session.start(Job(write, announce, self.session.set_error, kind=WRITE))

        labeled = is_worth_labeling(result) if len(result.prepared.rows) <= MOST_NAMES else None
        dialog = PrintDialog(self.window, tr("Export all figures"), printout, labeled)
        dialog.chosen.connect(ask_where)
        dialog.open()

    def save(self, rename: bool = False, then: Callback | None = None) -> None:
        """Save a project. `then` is called once nothing is left unsaved."""
        session = self.session
        assert session.table is not None
        output = Output(Text("Save the project"), PROJECTS, partial(self._save_project, then))
        if session.project_path and not rename:
            self._write(output, session.project_path)
        else:
            new = free_name(_beside(session.table.source, SUFFIX))
            self._ask(output, session.project_path or new)

    def before_discarding(self, proceed: Callback) -> None:
        """Proceed when the work on every sheet is saved, or the user does without it."""
        session, unsaved = self.session, self.session.saves.unsaved
        if not unsaved:
            proceed()
        elif (answer := dialogs.ask_to_save(self.window, _names(unsaved))) == answer.Save:
            session.stop_analysis()
            if unsaved[0] is not session.state:
                session.commit(unsaved[0])
            self.save(then=partial(self.before_discarding, proceed))
        elif answer == answer.Discard:
            proceed()

    def copy_command(self) -> None:
        session = self.session
        assert session.table is not None
        settings = session.result.asked if session.result else session.settings
        line = command_line(session.table.source, settings)
        QApplication.clipboard().setText(line)
        shown = line if len(line) < LONGEST_COMMAND else line[:LONGEST_COMMAND] + "…"
        self.banners.post("done", Text("Copied: {command}", command=shown), "success")

    def add_shortcut(self) -> None:
        def announce(path: Path) -> None:
            self.banners.post("done", Text("Saved “{name}”.", name=str(path)), "success")

        job = Job(lambda _: create_shortcut(), announce, self.session.set_error, kind=WRITE)
        self.session.start(job)

    def _ask(self, output: Output, suggestion: Path) -> None:
        if path := file_to_write(self.window, str(output.title), suggestion, output.kinds):
            self._write(output, path)

    def _write(self, output: Output, path: Path, **consent: bool) -> None:
        self.banners.withdraw("done")
        self.banners.withdraw("unwritten")
        output.start(path, partial(self._offer_other_name, output, path), **consent)

    def _offer_other_name(self, output: Output, path: Path, error: InputError) -> None:
        actions: list[Action] = []
        if isinstance(error, OutputError):
            other = error.suggestion or path
            if other != path:
                name = other.name if other.parent == path.parent else str(other)
                write = partial(self._write, output, other)
                actions.append((Text("Save as “{name}”", name=name), write))
            again = partial(self._write, output, path)
            if isinstance(error, WouldLoseWork):
                actions.append((Text("Replace it anyway"), partial(again, agreed=True)))
            else:
                actions.append((Text("Try again"), again))
            path = other
        actions.append((Text("Choose another name…"), partial(self._ask, output, path)))
        self.banners.post("unwritten", error, "error", actions)

    def _withdraw_consent(self) -> None:
        """Remove the offer to replace a project, since the work has changed since."""
        if (post := self.banners.posts.get("unwritten")) and isinstance(post[0], WouldLoseWork):
            self.banners.withdraw("unwritten")

    def _save_project(
        self, then: Callback | None, path: Path, on_error: OnError, agreed: bool = False
    ) -> None:
        """Save the work as it is now, which may be long after a first attempt failed."""
        history = self.session.history

        def finish() -> None:
            preferences.add_recent(path)
            self.banners.post("done", Text("Saved “{name}”.", name=path.name), "success")
            if then and self.session.history is history and not self.session.unsaved:
                then()

        self.session.save(path, finish, on_error, agreed)

    def _write_result(self, title: Text, kinds: Mapping, write: Callable, suggestion: Path) -> None:
        """Ask for a path, and call `write(path, progress)` in a job."""
        stale = self.session.out_of_date

        def start(path: Path, on_error: OnError) -> None:
            announce = partial(self._announce, path, stale)
            stage = Text("Writing {name}", name=path.name)
            self.session.start(Job(partial(write, path), announce, on_error, stage, WRITE))

        self._ask(Output(title, kinds, start), suggestion)

    def _announce(self, path: Path, stale: bool, notices: Iterable[Notice] | None) -> None:
        sentences = [Text("Saved “{name}”.", name=path.name), *(n.message for n in notices or ())]
        if stale:
            sentences.append(Text("It holds the last run, without your changes since then."))
        actions = [
            (text, partial(QDesktopServices.openUrl, QUrl.fromLocalFile(target)))
            for text, target in ((Text("Open it"), path), (Text("Show the folder"), path.parent))
        ]
        self.banners.post("done", joined(sentences), "warning" if stale else "success", actions)


def _beside(source: Source, ending: str) -> Path:
    """A path named after the source, in its folder unless that is gone or the program's own."""
    path = Path(source.path or source.name)
    usable = source.path and not loading.is_example(path) and path.parent.is_dir()
    return (path.parent if usable else preferences.last_folder()) / (path.stem + ending)


def _names(states: list[State]) -> str:
    """The file's name for each state, with the sheet's if there are several."""
    sources = [state.table.source for state in states if state.table is not None]
    return tr(", ").join(f"{s.name} › {s.sheet}" if len(s.sheets) > 1 else s.name for s in sources)

"""The window: its parts around one session, made anew when the language or the theme changes."""

import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QLibraryInfo, QObject, QSize, Qt, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from engine.core.about import RESOURCES
from engine.core.messages import LANGUAGES, language, set_language
from engine.core.system_language import system_language
from gui.panels.notices import fix_actions
from gui.platform import preferences
from gui.platform.preferences import SYSTEM
from gui.platform.theme import colors, use_theme
from gui.state.session import WRITE, Session
from gui.widgets import discard, frame, vbox
from gui.window.bars import Banners, StatusBar, ToolBar
from gui.window.commands import MenuBar
from gui.window.manual import Manual
from gui.window.opening import Opener, local_file
from gui.window.recovery import Recovery
from gui.window.saving import Saver
from gui.window.welcome import Welcome
from gui.window.workspace import Workspace, tab_stops

FIRST_SIZE = QSize(1440, 860)  # on a smaller screen, the window starts maximized
CLOSING_WAIT_MS = 500  # for cancelled work to end
_QT_FOLDER = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
# For Qt's own dialogs, buttons and menus.
QT_CATALOGS = {"zh": (_QT_FOLDER / "qtbase_zh_CN.qm", RESOURCES / "translations" / "qt_zh.qm")}


class MainWindow(QMainWindow):
    """Holds the menus, bars and pages, takes dropped files, and asks about saving on closing."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = session
        self.banners = Banners()
        self.saver = Saver(self, session, self.banners)
        self.opener = Opener(self, session, self.banners, self.saver)
        self.recovery = Recovery(self, session, self.banners, self.saver)
        self._workspace: Workspace | None = None
        self._close_when_written = False
        self._closable: Callable[[], object] = lambda: None  # the state that the user let go
        self._column = vbox(self.banners, spacing=0)
        self.setCentralWidget(frame(self._column))
        self._build()
        session.state_changed.connect(self._follow_state)
        session.error_changed.connect(self._show_error)
        session.command_wanted.connect(self._trigger)
        session.busy_changed.connect(self._close_if_written)
        theme_changed = QApplication.styleHints().colorSchemeChanged
        theme_changed.connect(self._follow_system_theme, Qt.ConnectionType.QueuedConnection)

    @property
    def workspace(self) -> Workspace:
        """The workspace, built when it is first needed, since its libraries are slow to load."""
        if self._workspace is None:
            self._workspace = Workspace(self.session)
            self.pages.addWidget(self._workspace)
        return self._workspace

    def run(self) -> None:
        """Confirm what is being typed, and start a run."""
        if self.workspace.setup.commit():
            if (focus := self.workspace.tabs.focusWidget()) and focus.hasFocus():
                focus.clearFocus()  # confirms a cell or a name that is being edited
                focus.setFocus()
            self.banners.withdraw("done")
            self.session.run()

    def show_as_remembered(self) -> None:
        if not self.restoreGeometry(preferences.recall("geometry", QByteArray())):
            room = self.screen().availableSize()
            self.resize(room.boundedTo(FIRST_SIZE))
            if self.width() == room.width() or self.height() == room.height():
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show()

    def choose(self, aspect: str, value: str) -> None:
        """Switch to another "language" or "theme"."""
        preferences.remember(aspect, value)
        self.rebuild(None if aspect == "language" else language())

    def rebuild(self, language_code: str | None) -> None:
        """Make all parts anew, in the chosen theme. None stands for the chosen language."""
        self.session.view_jobs.cancel()
        if old := self._workspace:
            old.remember_layout()
        self.removeToolBar(self.toolbar)
        discard(self.toolbar, self.pages, old, *self.findChildren(Manual))
        apply_appearance(language_code)
        self._build()
        self.banners.redraw()
        if old and self._workspace:
            self.workspace.tabs.setCurrentIndex(old.tabs.currentIndex())

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Let Tab go in reading order. Qt's own order is that in which the widgets were made."""
        stops, focus = list(tab_stops(self)), self.focusWidget()
        if focus not in stops:
            return super().focusNextPrevChild(forward)
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        stops[(stops.index(focus) + (1 if forward else -1)) % len(stops)].setFocus(reason)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source deletes it
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := local_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            # Later, so that a question does not hold up the program that the file came from.
            QTimer.singleShot(0, self, lambda: self.opener.open(path))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Open a file that is dropped on the program's icon in the Dock of macOS."""
        if isinstance(event, QFileOpenEvent) and Path(event.file()).suffix not in ("", ".py"):
            self.opener.open(Path(event.file()))
            return True
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.opener.look_for_changes()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Ask about unsaved work, let a file that is being written finish, and cancel the rest."""
        writing = partial(self.session.jobs.has, WRITE)
        if writing():
            self.session.stop_analysis()
        elif self.session.state is not self._closable():
            self.saver.before_discarding(self._allow_closing)
        self._close_when_written = writing()
        if writing() or self.session.state is not self._closable():
            event.ignore()
            return
        preferences.remember("geometry", self.saveGeometry())
        if self._workspace:
            self._workspace.remember_layout()
        self.hide()
        self.session.close(CLOSING_WAIT_MS)
        self.recovery.close()

    def _allow_closing(self) -> None:
        self._closable = weakref.ref(self.session.state)

    def _close_if_written(self) -> None:
        if self._close_when_written and not self.session.busy:
            self._close_when_written = False
            if "unwritten" not in self.banners.messages:  # or else the writing has failed
                QTimer.singleShot(0, self, self.close)

    def _build(self) -> None:
        session = self.session
        self.pages, self.welcome, self._workspace = QStackedWidget(), Welcome(self.opener), None
        self.pages.addWidget(self.welcome)
        self._column.addWidget(self.pages, 1)
        self.pages.show()
        self.menus = MenuBar(self.opener, lambda: self.workspace, self.run, self.choose)
        self.toolbar = ToolBar(session, self.menus.commands, self.menus.submenus["language"])
        self.status = StatusBar(session)
        self.setMenuBar(self.menus)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.welcome.open_tile.setFocus()
        self._follow_state()
        self._show_error()

    def _trigger(self, command: str) -> None:
        self.menus.commands[command].trigger()

    def _follow_state(self) -> None:
        session, table = self.session, self.session.table
        self.banners.withdraw("done")
        if table is not None:
            self.workspace.restore_layout()
        self.pages.setCurrentWidget(self.welcome if table is None else self.workspace)
        name = session.project_path.name if session.project_path else table and table.source.name
        self.setWindowTitle(f"{name}[*] – FuzzyDesk" if name else "FuzzyDesk[*]")
        self.setWindowModified(session.unsaved)

    def _show_error(self) -> None:
        """Show the error across the top, unless it stands beside the setting that it names."""
        error, workspace = self.session.error, self._workspace
        beside = workspace and workspace.setup.isVisible() and workspace.setup.shows_error
        if error is None or beside:
            self.banners.withdraw("error")
        else:
            actions = fix_actions(error.fixes, self.session.apply_fix)
            self.banners.post("error", error, "error", actions)

    def _follow_system_theme(self) -> None:
        dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        if preferences.recall("theme", SYSTEM) == SYSTEM and dark != colors().dark:
            self.rebuild(language())


def apply_appearance(code: str | None = None) -> None:
    """Set the chosen theme and language for new widgets. `code` gives another language."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    use_theme(app, preferences.recall("theme", SYSTEM))
    code = code or preferences.recall("language", SYSTEM)
    code = code if code in LANGUAGES else system_language()
    set_language(code)
    for old in app.findChildren(QTranslator):
        app.removeTranslator(old)
        old.deleteLater()
    for catalog in QT_CATALOGS.get(code, ()):
        if (translator := QTranslator(app)).load(str(catalog)):
            app.installTranslator(translator)

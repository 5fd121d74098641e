"""The window: its parts around one session, made anew when the language or the theme changes."""

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from engine.clustering.method_options import CLUSTERING
from engine.core.messages import language
from engine.preparation.pipeline import PREPARATION
from gui.panels.notices import offers
from gui.platform import preferences
from gui.platform.theme import colors
from gui.state.session import Session
from gui.widgets import fill
from gui.window import appearance
from gui.window.banners import Banners
from gui.window.manual import Manual
from gui.window.menus import MenuBar, ToolBar
from gui.window.opening import Opener, local_file
from gui.window.recovery import Recovery
from gui.window.saving import Saver
from gui.window.status import StatusBar
from gui.window.tab_order import move_focus
from gui.window.welcome import Welcome

if TYPE_CHECKING:
    from gui.window.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session: Session = session
        self.banners, self.pages = Banners(), QStackedWidget()
        self.saver: Saver = Saver(self, session, self.banners)
        self.opener: Opener = Opener(self, session, self.banners, self.saver)
        self.recovery = Recovery(self, session, self.banners, self.saver)
        self._workspace: Workspace | None = None
        self._close_when_written = False
        self._closable: Callable[[], object] = lambda: None  # the state that the user let go of
        self.setCentralWidget(body := QWidget())
        fill(QVBoxLayout(body), self.banners, self.pages, spacing=0).setStretch(1, 1)
        self._build()
        session.state_changed.connect(self._follow_state)
        session.error_changed.connect(self._show_error)
        session.busy_changed.connect(self._close_if_written)
        QApplication.styleHints().colorSchemeChanged.connect(
            self._follow_system_theme, Qt.ConnectionType.QueuedConnection
        )

    @property
    def workspace(self) -> "Workspace":
        """Made when it is first needed, since its libraries are slow to load."""
        if self._workspace is None:
            from gui.window.workspace import Workspace

            self._workspace = Workspace(self.session)
            self._workspace.setup.run_requested.connect(self.run)
            self._workspace.data.reading_requested.connect(self.opener.edit_reading)
            self.pages.addWidget(self._workspace)
        return self._workspace

    def show_as_remembered(self) -> None:
        if not self.restoreGeometry(preferences.recall("geometry", QByteArray())):
            room = self.screen().availableSize()
            self.resize(room.boundedTo(QSize(1440, 860)))
            if self.width() == room.width() or self.height() == room.height():
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show()

    def run(self) -> None:
        if self.workspace.setup.commit():
            if (focus := QApplication.focusWidget()) and self.workspace.tabs.isAncestorOf(focus):
                focus.clearFocus()  # confirms a cell or a name that is being edited
                focus.setFocus()
            self.banners.withdraw("done")
            self.session.run()

    def flip_run(self, step: int) -> None:
        self.session.show_run((self.session.state.current or 0) + step)

    def restore_defaults(self) -> None:
        self.session.change(**{parameter.name: None for parameter in (*PREPARATION, *CLUSTERING)})

    def copy(self) -> None:
        """Whatever has the keyboard knows best what there is to copy."""
        if focus := QApplication.focusWidget():
            keys = Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier
            focus.keyPressEvent(QKeyEvent(QEvent.Type.KeyPress, *keys))

    def show_manual(self) -> None:
        manual = self.findChild(Manual) or Manual(self)
        manual.show()
        manual.activateWindow()

    def choose(self, aspect: str, value: str) -> None:
        """Another "language" or "theme"."""
        preferences.remember(aspect, value)
        self.rebuild(None if aspect == "language" else language())

    def rebuild(self, language_code: str | None) -> None:
        tab = self._workspace.tabs.currentIndex() if self._workspace else 0
        self.session.quiet_jobs.cancel()
        if self._workspace:
            self._workspace.remember_layout()
        self.removeToolBar(self.toolbar)
        for old in (self.toolbar, self.welcome, self._workspace, *self.findChildren(Manual)):
            if old:
                old.hide()
                old.deleteLater()
        while page := self.pages.widget(0):
            self.pages.removeWidget(page)
        self._workspace = None
        appearance.apply_appearance(language_code)
        self._build()
        self.banners.redraw()
        if self._workspace:
            self._workspace.tabs.setCurrentIndex(tab)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward) or super().focusNextPrevChild(forward)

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

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.opener.look_for_changes()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        """A file that is being written is finished first. Other work is cancelled."""
        if self.saver.writing:
            self.session.stop_analysis()
        elif self.session.state is not self._closable():
            self.saver.before_discarding(self._allow_closing)
        self._close_when_written = self.saver.writing
        if self.saver.writing or self.session.state is not self._closable():
            event.ignore()
            return
        preferences.remember("geometry", self.saveGeometry())
        if self._workspace:
            self._workspace.remember_layout()
        self.hide()
        self.session.close()
        self.recovery.close()
        event.accept()

    def _allow_closing(self) -> None:
        self._closable = weakref.ref(self.session.state)

    def _close_if_written(self) -> None:
        if self._close_when_written and not self.session.busy:
            self._close_when_written = False
            if not self.saver.failed:
                QTimer.singleShot(0, self, self.close)

    def _build(self) -> None:
        self.menus = MenuBar(self)
        self.toolbar, self.status = ToolBar(self.menus), StatusBar(self.session)
        self.setMenuBar(self.menus)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.welcome = Welcome(self.opener)
        self.pages.addWidget(self.welcome)
        self.welcome.open_tile.setFocus()
        self._follow_state()
        self._show_error()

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
        """Beside the setting that it names, or else across the top."""
        error, workspace = self.session.error, self._workspace
        beside = workspace and workspace.setup.isVisible() and workspace.setup.shows_error
        if error is None or beside:
            self.banners.withdraw("error")
        else:
            self.banners.post("error", error, "error", offers(error.fixes, self.session.apply_fix))

    def _follow_system_theme(self) -> None:
        dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        if appearance.chosen("theme") == appearance.SYSTEM and dark != colors().dark:
            self.rebuild(language())

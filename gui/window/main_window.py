"""The window: its parts around one session, made anew when the language or the theme changes."""

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QVBoxLayout, QWidget

from engine.core.messages import language
from gui.panels.notices import offers
from gui.platform import preferences
from gui.platform.theme import colors
from gui.state.session import Session
from gui.widgets import fill
from gui.window import appearance
from gui.window.banners import Banners
from gui.window.commands import TOOLBAR, command_table
from gui.window.manual import Manual
from gui.window.menus import MenuBar, ToolBar
from gui.window.opening import Opener, local_file
from gui.window.pages import PageStack
from gui.window.recovery import Recovery
from gui.window.saving import Saver
from gui.window.status import StatusBar
from gui.window.tab_order import move_focus

if TYPE_CHECKING:
    from gui.window.workspace import Workspace

WIND_DOWN_SECONDS = 0.5  # that closing waits for cancelled work


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = session
        self.banners = Banners()
        self.saver = Saver(self, session, self.banners)
        self.opener = Opener(self, session, self.banners, self.saver)
        self.recovery = Recovery(self, session, self.banners, self.saver)
        self._close_when_written = False
        self._closable: Callable[[], object] = lambda: None  # the state that the user let go of
        self.setCentralWidget(body := QWidget())
        self._column = fill(QVBoxLayout(body), self.banners, spacing=0)
        self._build()
        session.state_changed.connect(self._follow_state)
        session.error_changed.connect(self._show_error)
        session.busy_changed.connect(self._close_if_written)
        QApplication.styleHints().colorSchemeChanged.connect(
            self._follow_system_theme, Qt.ConnectionType.QueuedConnection
        )

    @property
    def workspace(self) -> "Workspace":
        return self.pages.workspace

    def show_as_remembered(self) -> None:
        if not self.restoreGeometry(preferences.recall("geometry", QByteArray())):
            room = self.screen().availableSize()
            self.resize(room.boundedTo(QSize(1440, 860)))
            if self.width() == room.width() or self.height() == room.height():
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show()

    def choose(self, aspect: str, value: str) -> None:
        """Switch to another "language" or "theme"."""
        preferences.remember(aspect, value)
        self.rebuild(None if aspect == "language" else language())

    def rebuild(self, language_code: str | None) -> None:
        old = self.pages.made
        self.session.view_jobs.cancel()
        self.pages.remember_layout()
        self.removeToolBar(self.toolbar)
        for widget in (self.toolbar, self.pages, old, *self.findChildren(Manual)):
            if widget:
                widget.hide()
                widget.deleteLater()
        appearance.apply_appearance(language_code)
        self._build()
        self.banners.redraw()
        if old and self.pages.made:
            self.workspace.tabs.setCurrentIndex(old.tabs.currentIndex())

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
        self.pages.remember_layout()
        self.hide()
        self.session.close(WIND_DOWN_SECONDS)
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
        session = self.session
        self.pages = PageStack(session, self.opener)
        self._column.addWidget(self.pages, 1)
        self.pages.show()
        table = command_table(self.pages, self.opener, self.saver, self.choose)
        self.menus = MenuBar(session, table)
        self.pages.command_wanted.connect(self.menus.trigger)
        self.toolbar, self.status = ToolBar(session, self.menus, TOOLBAR), StatusBar(session)
        self.setMenuBar(self.menus)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.pages.welcome.open_tile.setFocus()
        self._follow_state()
        self._show_error()

    def _follow_state(self) -> None:
        session, table = self.session, self.session.table
        self.banners.withdraw("done")
        self.pages.follow_session()
        name = session.project_path.name if session.project_path else table and table.source.name
        self.setWindowTitle(f"{name}[*] – FuzzyDesk" if name else "FuzzyDesk[*]")
        self.setWindowModified(session.unsaved)

    def _show_error(self) -> None:
        """Show the error across the top, unless it stands beside the setting that it names."""
        error, workspace = self.session.error, self.pages.made
        beside = workspace and workspace.setup.isVisible() and workspace.setup.shows_error
        if error is None or beside:
            self.banners.withdraw("error")
        else:
            self.banners.post("error", error, "error", offers(error.fixes, self.session.apply_fix))

    def _follow_system_theme(self) -> None:
        dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        if appearance.chosen("theme") == appearance.SYSTEM and dark != colors().dark:
            self.rebuild(language())

"""What the window shows once it has a table: settings, tabs and plots, side by side."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import QByteArray, QMargins, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from engine.core.messages import tr
from gui.platform import preferences
from gui.state.session import Session

AT_LEFT, AT_RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
SETUP_WIDTH = 276
PLOTS_SHARE = 0.34  # of the window's width
NARROWEST_PLOTS = 380
FLOATING_SIZE = QSize(900, 620)
FRAME = QMargins(8, 40, 8, 8)  # room around a floating dock, for its title and borders


class Workspace(QMainWindow):
    """The tabs, between two docks. It is a `QMainWindow` since no other widget takes docks."""

    def __init__(self, session: Session) -> None:
        # These load the plotting library, which the welcome page must not wait for.
        from gui.panels.data.panel import DataPanel
        from gui.panels.results.panel import ResultsPanel
        from gui.panels.setup.panel import SetupPanel
        from gui.panels.studies.panel import StudiesPanel
        from gui.panels.tables import TablesPanel
        from gui.plots.dock import PlotPanel

        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.session = session
        self.setup = SetupPanel(session)
        self.data, self.results = DataPanel(session), ResultsPanel(session)
        self.tables = TablesPanel(session)
        self.studies, self.plots = StudiesPanel(session), PlotPanel(session)
        self.plots.setMinimumWidth(NARROWEST_PLOTS)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.data, tr("Data"))
        self.tabs.addTab(self.results, tr("Results"))
        self.tabs.addTab(self.tables, tr("Tables"))
        self.tabs.addTab(self.studies, tr("Studies"))
        self.setCentralWidget(self.tabs)
        self.setup_dock = self._dock("setup", tr("Settings"), self.setup)
        self.plot_dock = self._dock("plots", tr("Plots"), self.plots)
        self._place_docks()
        self._laid_out, self._had_result = False, session.result is not None
        # Queued, so that taking in a result and laying it out are two short pauses, not one long.
        session.result_changed.connect(self._show_first_result, Qt.ConnectionType.QueuedConnection)
        session.opened.connect(self._show_data)
        session.prediction_changed.connect(self._show_new_rows)
        session.state_changed.connect(self._mark_results)
        self._mark_results()

    @property
    def shows_new_rows(self) -> bool:
        return self.tabs.currentWidget() is self.data and self.data.modes.current == "new"

    def restore_layout(self) -> None:
        """Place the docks as they were last time. Only the first call does anything."""
        if not self._laid_out:
            self._laid_out = True
            self.resize(self.window().size())  # or the docks would be squeezed into a small one
            if not self.restoreState(preferences.recall("layout", QByteArray())):
                self.reset_layout()
            QTimer.singleShot(0, self, self._keep_plots_on_screen)  # once Qt has placed them

    def remember_layout(self) -> None:
        if self._laid_out:
            preferences.remember("layout", self.saveState())

    def reset_layout(self) -> None:
        self._place_docks()
        widths = [SETUP_WIDTH, round(PLOTS_SHARE * self.window().width())]
        self.resizeDocks([self.setup_dock, self.plot_dock], widths, Qt.Orientation.Horizontal)
        self._take_focus()

    def go_to(self, name: str) -> None:
        """Show the panel in the attribute `name`, and give it the keyboard focus."""
        part: QWidget = getattr(self, name)
        if isinstance(dock := part.parentWidget(), QDockWidget):
            dock.show()
            dock.activateWindow()
        else:
            self.tabs.setCurrentWidget(part)
            self.activateWindow()
        first = part.focusProxy() or next(tab_stops(part), part)
        first.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def search(self) -> None:
        self.go_to("data")
        self.data.finder.begin()

    def toggle(self, name: str) -> None:
        dock = getattr(self, name).parentWidget()
        dock.setVisible(dock.isHidden())
        self._take_focus()

    def float_plots(self) -> None:
        """Detach the plots into a window of their own, or dock them again."""
        dock = self.plot_dock
        dock.setFloating(not dock.isFloating())
        dock.show()
        if dock.isFloating():
            wanted = QRect(dock.pos(), FLOATING_SIZE)
            wanted.moveCenter(self.window().geometry().center())
            self._keep_plots_on_screen(wanted)
        self._take_focus()

    def _keep_plots_on_screen(self, wanted: QRect | None = None) -> None:
        """Move floating plots to the `wanted` place or leave them, as far as a screen allows."""
        if not self.plot_dock.isFloating():
            return
        wanted = wanted or self.plot_dock.geometry()
        screen = QGuiApplication.screenAt(wanted.center()) or self.screen()
        room = screen.availableGeometry().marginsRemoved(FRAME)
        size = wanted.size().boundedTo(room.size())
        left = min(max(wanted.left(), room.left()), room.right() + 1 - size.width())
        top = min(max(wanted.top(), room.top()), room.bottom() + 1 - size.height())
        self.plot_dock.setGeometry(left, top, size.width(), size.height())

    def _take_focus(self) -> None:
        """Give the main window the keyboard focus once no floating dock is shown."""
        if not (self.plot_dock.isFloating() and self.plot_dock.isVisible()):
            self.activateWindow()

    def _dock(self, name: str, title: str, panel: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self, allowedAreas=AT_LEFT | AT_RIGHT)
        dock.setObjectName(name)
        dock.setWidget(panel)
        # Docked, it needs no title: the height is better spent on its contents.
        dock.setTitleBarWidget(QWidget(dock))
        dock.topLevelChanged.connect(self._title_floating_docks)
        return dock

    def _title_floating_docks(self) -> None:
        for dock in (self.setup_dock, self.plot_dock):
            if old := dock.titleBarWidget():
                old.deleteLater()
            title = None if dock.isFloating() else QWidget(dock)
            dock.setTitleBarWidget(title)  # type: ignore[arg-type]

    def _place_docks(self) -> None:
        for dock, side in ((self.setup_dock, AT_LEFT), (self.plot_dock, AT_RIGHT)):
            dock.setFloating(False)
            self.addDockWidget(side, dock)
            dock.show()

    def _show_data(self) -> None:
        if self.session.result is None:
            self.tabs.setCurrentWidget(self.data)

    def _show_new_rows(self) -> None:
        if self.session.prediction:
            self.tabs.setCurrentWidget(self.data)

    def _show_first_result(self) -> None:
        had, self._had_result = self._had_result, self.session.result is not None
        if self._had_result and not had and self.tabs.currentWidget() is self.data:
            self.tabs.setCurrentWidget(self.results)

    def _mark_results(self) -> None:
        title = tr("Results (out of date)") if self.session.out_of_date else tr("Results")
        self.tabs.setTabText(self.tabs.indexOf(self.results), title)
        self.tabs.setTabVisible(self.tabs.indexOf(self.tables), self.session.result is not None)


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    """The widgets within `parent` that Tab stops at, in reading order."""
    shown = [c for c in parent.children() if isinstance(c, QWidget) and c.isVisible()]
    for child in sorted(shown, key=cmp_to_key(_reading_order)):
        if child.isEnabled() and not child.isWindow():
            tabbable = child.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
            is_stop = tabbable and not isinstance(child, QTabWidget)
            yield from [child] if is_stop else tab_stops(child)


def _reading_order(first: QWidget, second: QWidget) -> int:
    a, b = first.geometry(), second.geometry()
    side_by_side = a.top() < b.bottom() and b.top() < a.bottom() and not a.intersects(b)
    return a.left() - b.left() if side_by_side else a.top() - b.top()

"""The menu bar, which holds every command of the window."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar

from engine.analysis.coordinates import coordinates
from engine.clustering.method_options import CLUSTERING
from engine.core.examples import EXAMPLES
from engine.core.messages import LANGUAGES, tr
from engine.options import FIELD_OPTIONS
from engine.preparation.pipeline import PREPARATION
from gui.platform import preferences, theme
from gui.widgets import Callback, add_item
from gui.window import appearance
from gui.window.dialogs import show_about
from gui.window.manual import show_manual
from gui.window.pages import PageStack
from gui.window.workspace import Workspace


class MenuBar(QMenuBar):
    """The menus. `choose` switches the "language" or the "theme" to another value."""

    def __init__(self, pages: PageStack, choose: Callable[[str, str], object]) -> None:
        super().__init__()
        self.pages, self.session, self.choose = pages, pages.session, choose
        self.opener, self.saver = pages.opener, pages.opener.saver
        self.commands: dict[str, QAction] = {}
        self.submenus: dict[str, QMenu] = {}
        self._conditions: dict[QAction, Callback] = {}  # for being enabled
        for title, build in (
            (tr("&File"), self._file_menu),
            (tr("&Edit"), self._edit_menu),
            (tr("&Clustering"), self._clustering_menu),
            (tr("&View"), self._view_menu),
            (tr("&Help"), self._help_menu),
        ):
            self.addMenu(menu := QMenu(title, self))
            build(menu, partial(self._add_command, menu))
        self.session.state_changed.connect(self._enable)
        self.session.busy_changed.connect(self._enable)
        self.session.selection_changed.connect(self._enable)
        self._enable()

    def trigger(self, name: str) -> None:
        self.commands[name].trigger()

    def _file_menu(self, menu: QMenu, add: Callable) -> None:
        session, opener, saver = self.session, self.opener, self.saver
        table, result = self._has_table, self._has_result

        def has_file() -> object:
            return session.table and session.table.source.path

        def has_coordinates() -> object:
            return session.result and coordinates(session.result.table)

        def export(prepared_values: bool = False) -> None:
            saver.export(prepared_values, self.pages.workspace.shows_new_rows)

        add("open", tr("Open…"), opener.browse, keys="Ctrl+O", icon="open")
        self._add_submenu(menu, "recent", tr("Recent files"), self._list_recent)
        self._add_submenu(menu, "examples", tr("Examples"), self._list_examples)
        add("reload", tr("Reload"), opener.reload, has_file, "Ctrl+R", "reload")
        add("reading", tr("Reading options…"), opener.edit_reading, table, "Ctrl+I")
        menu.addSeparator()
        add("save", tr("Save project"), saver.save, table, "Ctrl+S", "save")
        add("save_as", tr("Save project as…"), lambda: saver.save(True), table, "Ctrl+Shift+S")
        menu.addSeparator()
        add("export", tr("Export to Excel or CSV…"), export, result, "Ctrl+E", "table")
        add("export_prepared", tr("Export with prepared values…"), lambda: export(True), result)
        export_map = partial(saver.export, suffix=".geojson")
        add("export_map", tr("Export for a GIS…"), export_map, has_coordinates)
        export_new = partial(saver.export, new_rows=True)
        add("export_new", tr("Export the new rows…"), export_new, lambda: session.prediction)
        add("report", tr("Save a report as PDF or Word…"), saver.report, result, "Ctrl+P", "report")
        add("figures", tr("Export all figures…"), saver.export_figures, result)
        menu.addSeparator()
        add("quit", tr("Quit"), self.pages.window().close, keys="Ctrl+Q")

    def _edit_menu(self, menu: QMenu, add: Callable) -> None:
        session, table = self.session, self._has_table

        def selection() -> int:
            return len(session.selection)

        add("undo", tr("Undo"), session.undo, lambda: session.history.past, "Ctrl+Z", "undo")
        keys = "Ctrl+Y; Ctrl+Shift+Z"
        add("redo", tr("Redo"), session.redo, lambda: session.history.future, keys, "redo")
        menu.addSeparator()
        add("copy", tr("Copy"), _copy, table, "Ctrl+C")
        add("paste", tr("Paste as a new table"), self.opener.paste, keys="Ctrl+V", icon="paste")
        add("find", tr("Find in the table"), lambda: self.pages.workspace.search(), table, "Ctrl+F")
        add("command", tr("Copy as command"), self.saver.copy_command, table)
        menu.addSeparator()
        add("deselect", tr("Select nothing"), lambda: session.select(()), selection, "Ctrl+Shift+A")
        leave_out, take_back = session.leave_out_selection, partial(session.change, leave_out=None)
        add("leave_out", tr("Leave out the selected rows"), leave_out, selection, "Ctrl+L")
        text = tr("Take back the rows that were left out")
        add("take_back", text, take_back, lambda: session.settings.leave_out)

    def _clustering_menu(self, menu: QMenu, add: Callable) -> None:
        session, opener, table = self.session, self.opener, self._has_table
        defaults = {p.name: None for p in (*PREPARATION, *CLUSTERING, *FIELD_OPTIONS)}

        def step(by: int) -> None:
            session.show_run((session.state.current or 0) + by)

        def has_later_run() -> object:
            return session.result and session.result is not session.runs[-1]

        add("run", tr("Run"), self.pages.run, lambda: table() and not session.busy, "F5", "run")
        add("cancel", tr("Cancel"), session.cancel, lambda: session.busy, "Esc", "stop")
        menu.addSeparator()
        add("earlier", tr("Earlier run"), lambda: step(-1), lambda: session.state.current, "Ctrl+[")
        add("later", tr("Later run"), lambda: step(1), has_later_run, "Ctrl+]")
        menu.addSeparator()
        add("assign", tr("Assign new data…"), opener.assign, self._has_result, "Ctrl+N", "assign")
        add("apply", tr("Apply a project's settings…"), opener.apply_project_settings, table)
        restore = partial(session.change, **defaults)
        add("defaults", tr("Restore the default settings"), restore, table)

    def _view_menu(self, menu: QMenu, add: Callable) -> None:
        table = self._has_table

        def later(method: Callable, *args: str) -> Callback:
            """A call of the workspace's method. The workspace does not exist yet."""
            return lambda: method(self.pages.workspace, *args)

        go_to, toggle = partial(later, Workspace.go_to), partial(later, Workspace.toggle)
        add("setup", tr("Settings"), go_to("setup"), table, "Ctrl+1")
        add("data", tr("Data"), go_to("data"), table, "Ctrl+2")
        add("results", tr("Results"), go_to("results"), table, "Ctrl+3")
        add("tables", tr("Tables"), go_to("tables"), self._has_result, "Ctrl+6")
        add("studies", tr("Studies"), go_to("studies"), table, "Ctrl+4")
        add("plots", tr("Plots"), go_to("plots"), table, "Ctrl+5")
        menu.addSeparator()
        add("toggle_setup", tr("Show or hide the settings"), toggle("setup"), table, "F7")
        add("toggle_plots", tr("Show or hide the plots"), toggle("plots"), table, "F8")
        add("float_plots", tr("Detach or attach the plots"), later(Workspace.float_plots), table)
        add("reset_layout", tr("Reset the layout"), later(Workspace.reset_layout), table)
        menu.addSeparator()
        # This title is in both languages, for whoever cannot read the present one.
        languages = partial(self._list_choices, "language", LANGUAGES)
        self._add_submenu(menu, "language", "Language / 语言", languages)
        themes = partial(self._list_choices, "theme", {"light": tr("Light"), "dark": tr("Dark")})
        self._add_submenu(menu, "theme", tr("Theme"), themes)

    def _help_menu(self, menu: QMenu, add: Callable) -> None:
        window = self.pages.window()
        add("manual", tr("Manual"), partial(show_manual, window), keys="F1", icon="help")
        add("shortcut", tr("Create a desktop shortcut"), self.saver.add_shortcut)
        add("about", tr("About FuzzyDesk"), partial(show_about, window))

    def _add_command(
        self,
        menu: QMenu,
        name: str,
        text: str,
        on_click: Callback,
        enabled_if: Callback = lambda: True,
        keys: str = "",  # alternatives are separated by "; "
        icon: str = "",
    ) -> None:
        self.commands[name] = action = add_item(menu, text, on_click)
        self._conditions[action] = enabled_if
        action.setShortcuts(QKeySequence.listFromString(keys) if keys else [])
        if icon:
            action.setIcon(theme.icon(icon))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(text.removesuffix("…") + (f" ({keys})" if keys else ""))

    def _add_submenu(self, menu: QMenu, name: str, title: str, fill: Callable) -> None:
        """Add a submenu that is filled anew whenever it opens."""
        self.submenus[name] = submenu = QMenu(title, self, toolTipsVisible=True)
        menu.addMenu(submenu)
        submenu.aboutToShow.connect(submenu.clear)
        submenu.aboutToShow.connect(partial(fill, submenu))
        fill(submenu)  # macOS never opens an empty one

    def _enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def _has_table(self) -> bool:
        return self.session.table is not None

    def _has_result(self) -> bool:
        return self.session.result is not None

    def _list_recent(self, menu: QMenu) -> None:
        paths = preferences.recent_files()
        for path in paths:
            add_item(menu, path.name, partial(self.opener.open, path), tip=path)
        menu.addSeparator()
        add_item(menu, tr("Clear this list"), preferences.clear_recent).setEnabled(bool(paths))

    def _list_examples(self, menu: QMenu) -> None:
        for each in EXAMPLES:
            add_item(menu, each.title, partial(self.opener.open, each.path), tip=each.shows)

    def _list_choices(self, aspect: str, values: Mapping[str, str], menu: QMenu) -> None:
        chosen = appearance.chosen(aspect)
        for value, text in {appearance.SYSTEM: tr("As the system"), **values}.items():
            add_item(menu, text, partial(self.choose, aspect, value), value == chosen)


def _copy() -> None:
    """Pass Ctrl+C to the widget that has the focus."""
    if focus := QApplication.focusWidget():
        keys = Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier
        focus.keyPressEvent(QKeyEvent(QEvent.Type.KeyPress, *keys))

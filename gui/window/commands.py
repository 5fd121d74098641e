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
from gui.window.dialogs import show_about
from gui.window.manual import show_manual
from gui.window.opening import Opener
from gui.window.workspace import Workspace


class MenuBar(QMenuBar):
    """The menus. `workspace` gives the workspace, and `choose` sets the "language" or "theme"."""

    def __init__(
        self, opener: Opener, workspace: Callable, run: Callback, choose: Callable
    ) -> None:
        super().__init__()
        self.opener, self.saver, self.session = opener, opener.saver, opener.session
        self.workspace, self.run, self.choose = workspace, run, choose
        self.commands: dict[str, QAction] = {}
        self.submenus: dict[str, QMenu] = {}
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

    def _file_menu(self, menu: QMenu, add: Callable) -> None:
        opener, saver = self.opener, self.saver

        def export(prepared_values: bool = False) -> None:
            saver.export(prepared_values, self.workspace().shows_new_rows)

        add("open", tr("Open…"), opener.browse, "Ctrl+O", "open")
        self._add_submenu(menu, "recent", tr("Recent files"), self._list_recent)
        self._add_submenu(menu, "examples", tr("Examples"), self._list_examples)
        add("reload", tr("Reload"), opener.reload, "Ctrl+R", "reload")
        add("reading", tr("Reading options…"), opener.edit_reading, "Ctrl+I")
        menu.addSeparator()
        add("save", tr("Save project"), saver.save, "Ctrl+S", "save")
        add("save_as", tr("Save project as…"), partial(saver.save, rename=True), "Ctrl+Shift+S")
        menu.addSeparator()
        add("export", tr("Export to Excel or CSV…"), export, "Ctrl+E", "table")
        add("export_prepared", tr("Export with prepared values…"), partial(export, True))
        add("export_map", tr("Export for a GIS…"), partial(saver.export, suffix=".geojson"))
        add("export_new", tr("Export the new rows…"), partial(saver.export, new_rows=True))
        add("report", tr("Save a report as PDF or Word…"), saver.report, "Ctrl+P", "report")
        add("figures", tr("Export all figures…"), saver.export_figures)
        menu.addSeparator()
        add("quit", tr("Quit"), self.opener.window.close, "Ctrl+Q")

    def _edit_menu(self, menu: QMenu, add: Callable) -> None:
        session = self.session
        add("undo", tr("Undo"), session.undo, "Ctrl+Z", "undo")
        add("redo", tr("Redo"), session.redo, "Ctrl+Y; Ctrl+Shift+Z", "redo")
        menu.addSeparator()
        add("copy", tr("Copy"), _copy, "Ctrl+C")
        add("paste", tr("Paste as a new table"), self.opener.paste, "Ctrl+V", "paste")
        add("find", tr("Find in the table"), self._in_workspace(Workspace.search), "Ctrl+F")
        add("command", tr("Copy as command"), self.saver.copy_command)
        menu.addSeparator()
        add("deselect", tr("Select nothing"), partial(session.select, ()), "Ctrl+Shift+A")
        add("leave_out", tr("Leave out the selected rows"), session.leave_out_selection, "Ctrl+L")
        take_back = partial(session.change, leave_out=None)
        add("take_back", tr("Take back the rows that were left out"), take_back)

    def _clustering_menu(self, menu: QMenu, add: Callable) -> None:
        session = self.session
        defaults = {p.name: None for p in (*PREPARATION, *CLUSTERING, *FIELD_OPTIONS)}

        def step(by: int) -> None:
            session.show_run((session.state.current or 0) + by)

        add("run", tr("Run"), self.run, "F5", "run")
        add("cancel", tr("Cancel"), session.jobs.cancel, "Esc", "stop")
        menu.addSeparator()
        add("earlier", tr("Earlier run"), partial(step, -1), "Ctrl+[")
        add("later", tr("Later run"), partial(step, 1), "Ctrl+]")
        menu.addSeparator()
        add("assign", tr("Assign new data…"), self.opener.assign, "Ctrl+N", "assign")
        add("apply", tr("Apply a project's settings…"), self.opener.apply_project_settings)
        add("defaults", tr("Restore the default settings"), partial(session.change, **defaults))

    def _view_menu(self, menu: QMenu, add: Callable) -> None:
        call = self._in_workspace
        add("setup", tr("Settings"), call(Workspace.go_to, "setup"), "Ctrl+1")
        add("data", tr("Data"), call(Workspace.go_to, "data"), "Ctrl+2")
        add("results", tr("Results"), call(Workspace.go_to, "results"), "Ctrl+3")
        add("tables", tr("Tables"), call(Workspace.go_to, "tables"), "Ctrl+6")
        add("studies", tr("Studies"), call(Workspace.go_to, "studies"), "Ctrl+4")
        add("plots", tr("Plots"), call(Workspace.go_to, "plots"), "Ctrl+5")
        menu.addSeparator()
        add("toggle_setup", tr("Show or hide the settings"), call(Workspace.toggle, "setup"), "F7")
        add("toggle_plots", tr("Show or hide the plots"), call(Workspace.toggle, "plots"), "F8")
        add("float_plots", tr("Detach or attach the plots"), call(Workspace.float_plots))
        add("reset_layout", tr("Reset the layout"), call(Workspace.reset_layout))
        menu.addSeparator()
        # This title is in both languages, for whoever cannot read the present one.
        languages = partial(self._list_choices, "language", LANGUAGES)
        self._add_submenu(menu, "language", "Language / 语言", languages)
        themes = partial(self._list_choices, "theme", {"light": tr("Light"), "dark": tr("Dark")})
        self._add_submenu(menu, "theme", tr("Theme"), themes)

    def _help_menu(self, menu: QMenu, add: Callable) -> None:
        window = self.opener.window
        add("manual", tr("Manual"), partial(show_manual, window), "F1", "help")
        add("shortcut", tr("Create a desktop shortcut"), self.saver.add_shortcut)
        add("about", tr("About FuzzyDesk"), partial(show_about, window))

    def _in_workspace(self, method: Callable, *args: str) -> Callback:
        """A later call of one of the workspace's methods. The workspace does not exist yet."""
        return lambda: method(self.workspace(), *args)

    def _add_command(
        self, menu: QMenu, name: str, text: str, on_click: Callback, keys: str = "", icon: str = ""
    ) -> None:
        self.commands[name] = action = add_item(menu, text, on_click)
        action.setShortcuts(QKeySequence.listFromString(keys) if keys else [])  # split at "; "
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
        """Enable the commands that are possible now. Those not listed here just need a table."""
        session, table, result = self.session, self.session.table, self.session.result
        possible: dict[str, object] = {
            **dict.fromkeys(("open", "paste", "quit", "manual", "shortcut", "about"), True),
            **dict.fromkeys(("export", "export_prepared", "report", "figures"), result),
            **dict.fromkeys(("assign", "tables"), result),
            **dict.fromkeys(("deselect", "leave_out"), len(session.selection)),
            "reload": table and table.source.path,
            "export_map": result and coordinates(result.table),
            "export_new": session.prediction,
            "undo": session.history.past,
            "redo": session.history.future,
            "take_back": session.settings.leave_out,
            "run": table is not None and not session.busy,
            "cancel": session.busy,
            "earlier": session.state.current,
            "later": result and result is not session.runs[-1],
        }
        for name, action in self.commands.items():
            action.setEnabled(bool(possible.get(name, table is not None)))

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
        chosen = preferences.recall(aspect, preferences.SYSTEM)
        for value, text in {preferences.SYSTEM: tr("As the system"), **values}.items():
            add_item(menu, text, partial(self.choose, aspect, value), value == chosen)


def _copy() -> None:
    """Pass Ctrl+C to the widget that has the focus."""
    if focus := QApplication.focusWidget():
        keys = Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier
        focus.keyPressEvent(QKeyEvent(QEvent.Type.KeyPress, *keys))

"""Every command of the window, in one table. The menus and the toolbar are made from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.core.messages import Text
from gui.state.session import Session
from gui.window import dialogs

if TYPE_CHECKING:
    from gui.window.main_window import MainWindow


@dataclass(frozen=True)
class Command:
    name: str
    text: Text
    do: Callable[["MainWindow"], object]
    possible: Callable[[Session], object] = lambda session: True
    keys: str = ""  # alternatives are separated by "; "
    icon: str = ""
    caption: Text | None = None  # beside its icon in the toolbar


def has_table(session: Session) -> bool:
    return session.table is not None


def has_file(session: Session) -> bool:
    return session.table is not None and session.table.source.path is not None


def has_result(session: Session) -> bool:
    return session.result is not None


def can_run(session: Session) -> bool:
    return session.table is not None and not session.busy


def _part(name: str, text: Text, keys: str) -> Command:
    return Command(name, text, lambda w: w.workspace.go_to(name), has_table, keys)


# A string stands for a submenu of gui/menus.py, and None for a line.
MENUS: dict[Text, tuple[Command | str | None, ...]] = {
    Text("&File"): (
        Command("open", Text("Open…"), lambda w: w.opener.browse(),
                keys="Ctrl+O", icon="open", caption=Text("Open")),
        "recent",
        "examples",
        Command("reload", Text("Reload"), lambda w: w.opener.reload(),
                has_file, "Ctrl+R", "reload"),
        Command("reading", Text("Reading options…"), lambda w: w.opener.edit_reading(),
                has_table, "Ctrl+I"),
        None,
        Command("save", Text("Save project"), lambda w: w.saver.save(),
                has_table, "Ctrl+S", "save", Text("Save")),
        Command("save_as", Text("Save project as…"), lambda w: w.saver.save(rename=True),
                has_table, "Ctrl+Shift+S"),
        None,
        Command("export", Text("Export to Excel or CSV…"), lambda w: w.saver.export(),
                has_result, "Ctrl+E", "table", Text("Export")),
        Command("export_prepared", Text("Export with prepared values…"),
                lambda w: w.saver.export(prepared_values=True), has_result),
        Command("export_new", Text("Export the new rows…"), lambda w: w.saver.export_new_rows(),
                lambda s: s.prediction),
        Command("report", Text("Save a PDF report…"), lambda w: w.saver.report(),
                has_result, "Ctrl+P", "report", Text("Report")),
        None,
        Command("quit", Text("Quit"), lambda w: w.close(), keys="Ctrl+Q"),
    ),
    Text("&Edit"): (
        Command("undo", Text("Undo"), lambda w: w.session.undo(),
                lambda s: s.history.past, "Ctrl+Z", "undo"),
        Command("redo", Text("Redo"), lambda w: w.session.redo(),
                lambda s: s.history.future, "Ctrl+Y; Ctrl+Shift+Z", "redo"),
        None,
        Command("copy", Text("Copy"), lambda w: w.copy(), has_table, "Ctrl+C"),
        Command("paste", Text("Paste as a new table"), lambda w: w.opener.paste(),
                keys="Ctrl+V", icon="paste", caption=Text("Paste")),
        Command("command", Text("Copy as command"), lambda w: w.saver.copy_command(), has_table),
        None,
        Command("deselect", Text("Select nothing"), lambda w: w.session.select(()),
                lambda s: len(s.selection), "Ctrl+Shift+A"),
        Command("leave_out", Text("Leave out the selected rows"),
                lambda w: w.session.leave_out_selection(), lambda s: len(s.selection), "Ctrl+L"),
        Command("take_back", Text("Take back the rows that were left out"),
                lambda w: w.session.change(leave_out=None), lambda s: s.settings.leave_out),
    ),
    Text("&Clustering"): (
        Command("run", Text("Run"), lambda w: w.run(), can_run, "F5", "run"),
        Command("cancel", Text("Cancel"), lambda w: w.session.cancel(),
                lambda s: s.busy, "Esc", "stop"),
        None,
        Command("earlier", Text("Earlier run"), lambda w: w.flip_run(-1),
                lambda s: s.state.current, "Ctrl+["),
        Command("later", Text("Later run"), lambda w: w.flip_run(1),
                lambda s: s.result and s.result is not s.runs[-1], "Ctrl+]"),
        None,
        Command("assign", Text("Assign new data…"), lambda w: w.opener.assign_new_rows(),
                has_result, "Ctrl+N", "assign", Text("Assign new data")),
        Command("apply", Text("Apply a project's settings…"),
                lambda w: w.opener.apply_project_settings(), has_table),
        Command("defaults", Text("Restore the default settings"), lambda w: w.restore_defaults(),
                has_table),
    ),
    Text("&View"): (
        _part("setup", Text("Settings"), "Ctrl+1"),
        _part("data", Text("Data"), "Ctrl+2"),
        _part("results", Text("Results"), "Ctrl+3"),
        _part("studies", Text("Studies"), "Ctrl+4"),
        _part("plots", Text("Plots"), "Ctrl+5"),
        None,
        Command("toggle_setup", Text("Show or hide the settings"),
                lambda w: w.workspace.toggle("setup"), has_table, "F7"),
        Command("toggle_plots", Text("Show or hide the plots"),
                lambda w: w.workspace.toggle("plots"), has_table, "F8"),
        Command("float_plots", Text("Detach or attach the plots"),
                lambda w: w.workspace.toggle_plot_window(), has_table),
        Command("reset_layout", Text("Reset the layout"), lambda w: w.workspace.reset_layout(),
                has_table),
        None,
        "language",
        "theme",
    ),
    Text("&Help"): (
        Command("manual", Text("Manual"), lambda w: w.show_manual(), keys="F1", icon="help"),
        Command("shortcut", Text("Create a desktop shortcut"), lambda w: w.saver.add_shortcut()),
        Command("about", Text("About FuzzyDesk"), dialogs.show_about),
    ),
}  # fmt: skip

COMMANDS = {c.name: c for entries in MENUS.values() for c in entries if isinstance(c, Command)}
TOOLBAR = ("open", "paste", "save", None, "undo", "redo", None, "export", "report", "assign")

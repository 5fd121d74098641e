"""The menu bar and the toolbar, made from the table of commands."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar, QToolButton, QWidget

from engine.core.examples import EXAMPLES
from engine.core.messages import LANGUAGES, tr
from gui.platform import preferences
from gui.platform.theme import icon
from gui.widgets import literal, tool_button, tooltip
from gui.window import appearance
from gui.window.commands import COMMANDS, MENUS, TOOLBAR, Command
from gui.window.run_history import RunHistory

if TYPE_CHECKING:
    from gui.window.main_window import MainWindow


class MenuBar(QMenuBar):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self.main, self.session = window, window.session
        self.commands = {name: self._action(command) for name, command in COMMANDS.items()}
        follow = {appearance.SYSTEM: tr("As the system")}
        themes = follow | {"light": tr("Light"), "dark": tr("Dark")}
        self.submenus = {
            "recent": QMenu(tr("Recent files"), self, toolTipsVisible=True),
            "examples": QMenu(tr("Examples"), self, toolTipsVisible=True),
            # In both languages, for whoever cannot read the present one.
            "language": self._choices("language", "Language / 语言", follow | LANGUAGES),
            "theme": self._choices("theme", tr("Theme"), themes),
        }
        self.submenus["recent"].aboutToShow.connect(self._list_recent)
        for example in EXAMPLES:
            action = self.submenus["examples"].addAction(
                str(example.title), partial(window.opener.open, example.path)
            )
            action.setToolTip(str(example.credit))
        for title, entries in MENUS.items():
            self.addMenu(menu := QMenu(str(title), self))
            for entry in entries:
                if isinstance(entry, Command):
                    menu.addAction(self.commands[entry.name])
                elif entry:
                    menu.addMenu(self.submenus[entry])
                else:
                    menu.addSeparator()
        session = self.session
        for signal in (session.state_changed, session.busy_changed, session.selection_changed):
            signal.connect(self._enable)
        self._enable()

    def _action(self, command: Command) -> QAction:
        action = QAction(str(command.text), self)
        action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
        if command.icon:
            action.setIcon(icon(command.icon))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(action.text().removesuffix("…") + (f" ({keys})" if keys else ""))
        action.setIconText(str(command.caption or ""))
        action.triggered.connect(lambda: command.do(self.main))
        return action

    def _choices(self, aspect: str, title: str, choices: Mapping[str, str]) -> QMenu:
        menu = QMenu(title, self)
        group = QActionGroup(menu)
        for value, text in choices.items():
            action = menu.addAction(text, partial(self.main.choose, aspect, value))
            action.setCheckable(True)
            action.setChecked(value == appearance.chosen(aspect))
            group.addAction(action)
        return menu

    def _list_recent(self) -> None:
        menu, paths = self.submenus["recent"], preferences.recent_files()
        menu.clear()
        for path in paths:
            action = menu.addAction(literal(path.name), partial(self.main.opener.open, path))
            action.setToolTip(tooltip(path))
        menu.addSeparator()
        menu.addAction(tr("Clear this list"), preferences.clear_recent).setEnabled(bool(paths))

    def _enable(self) -> None:
        for name, action in self.commands.items():
            action.setEnabled(bool(COMMANDS[name].possible(self.session)))


class ToolBar(QToolBar):
    def __init__(self, menus: MenuBar) -> None:
        super().__init__(movable=False, iconSize=QSize(18, 18))
        self.toggleViewAction().setVisible(False)
        for name in TOOLBAR:
            if name is None:
                self.addSeparator()
                continue
            self.addAction(action := menus.commands[name])
            if COMMANDS[name].caption and isinstance(
                b := self.widgetForAction(action), QToolButton
            ):
                b.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.history = RunHistory(menus.session)
        self._history_place = self.addWidget(self.history)
        languages = tool_button(menus.submenus["language"].title(), picture=icon("language"))
        languages.setMenu(menus.submenus["language"])
        languages.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.addWidget(languages)
        self.addAction(menus.commands["manual"])
        menus.session.result_changed.connect(self._show_history)
        self._show_history()

    def _show_history(self) -> None:
        self._history_place.setVisible(bool(self.history.session.runs))

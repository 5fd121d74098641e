"""A menu bar and a toolbar, made from a table of items."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar, QToolButton, QWidget

from engine.core.frozen import Frozen
from engine.core.messages import Text
from gui.platform.theme import icon
from gui.state.session import Session
from gui.widgets import tool_button
from gui.window.run_history import RunHistory


class MenuItem(Frozen):
    name: str
    text: Text
    do: Callable[[], object]
    possible: Callable[[], object] = lambda: True
    keys: str = ""  # alternatives are separated by "; "
    icon: str = ""
    caption: Text | None = None  # beside its icon in the toolbar


class Submenu(Frozen):
    name: str
    text: Text | str
    fill: Callable[[QMenu], object]  # anew, whenever it opens


MenuTable = Mapping[Text, Sequence[MenuItem | Submenu | None]]  # None is a line


class MenuBar(QMenuBar):
    def __init__(self, session: Session, table: MenuTable) -> None:
        super().__init__()
        self.items: dict[str, MenuItem] = {}
        self.commands: dict[str, QAction] = {}
        self.submenus: dict[str, QMenu] = {}
        for title, entries in table.items():
            self.addMenu(menu := QMenu(str(title), self))
            for entry in entries:
                if isinstance(entry, MenuItem):
                    menu.addAction(self._action(entry))
                elif entry:
                    menu.addMenu(self._submenu(entry))
                else:
                    menu.addSeparator()
        for signal in (session.state_changed, session.busy_changed, session.selection_changed):
            signal.connect(self._enable)
        self._enable()

    def trigger(self, name: str) -> None:
        self.commands[name].trigger()

    def _action(self, item: MenuItem) -> QAction:
        action = QAction(str(item.text), self)
        action.setShortcuts(QKeySequence.listFromString(item.keys) if item.keys else [])
        if item.icon:
            action.setIcon(icon(item.icon))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(action.text().removesuffix("…") + (f" ({keys})" if keys else ""))
        action.setIconText(str(item.caption or ""))
        action.triggered.connect(lambda: item.do())
        self.items[item.name], self.commands[item.name] = item, action
        return action

    def _submenu(self, submenu: Submenu) -> QMenu:
        self.submenus[submenu.name] = menu = QMenu(str(submenu.text), self, toolTipsVisible=True)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(partial(submenu.fill, menu))
        submenu.fill(menu)  # macOS never opens an empty one
        return menu

    def _enable(self) -> None:
        for name, action in self.commands.items():
            action.setEnabled(bool(self.items[name].possible()))


class ToolBar(QToolBar):
    def __init__(self, session: Session, menus: MenuBar, names: Iterable[str | None]) -> None:
        super().__init__(movable=False, iconSize=QSize(18, 18))
        self.toggleViewAction().setVisible(False)
        for name in names:
            if name is None:
                self.addSeparator()
                continue
            self.addAction(menus.commands[name])
            button = self.widgetForAction(menus.commands[name])
            if menus.items[name].caption and isinstance(button, QToolButton):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.history = RunHistory(session)
        self._history_place = self.addWidget(self.history)
        languages = tool_button(menus.submenus["language"].title(), lambda: None, "language")
        languages.setMenu(menus.submenus["language"])
        languages.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.addWidget(languages)
        session.result_changed.connect(self._show_history)
        self._show_history()

    def _show_history(self) -> None:
        self._history_place.setVisible(len(self.history.session.runs) > 1)

"""The dialogs in which columns are checked, or given a value each."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractItemModel, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from engine.core.messages import InputError, tr
from engine.core.parameters import Choice, Parameter, PerColumn
from gui.widgets import Dialog, button, check_state, hbox, label, vbox


class ColumnDialog(Dialog):
    """A searchable list of columns, given as name → title, in which a parameter is set."""

    chosen = Signal(object)

    def __init__(self, parameter: Parameter, columns: Mapping[str, str], parent: QWidget) -> None:
        super().__init__(parent, parameter.label)
        self.resize(420, 480)
        self.parameter = parameter
        self.search = QLineEdit(placeholderText=tr("Find a column"), clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setHeaderHidden(True)
        self.tree.setStyleSheet("QTreeView::item { min-height: 24px; }")
        self.items = {name: QTreeWidgetItem(self.tree, [title]) for name, title in columns.items()}
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        self.bottom = hbox(None, self.buttons)
        parts = label(parameter.help, "muted", wrap=True), self.search, self.tree, self.problem
        vbox(*parts, self.bottom, parent=self, margin=14, spacing=8)

    def value(self) -> Any:
        raise NotImplementedError

    def accept(self) -> None:
        self.search.setFocus()  # ends the editing of a cell
        try:
            value = self.parameter.parse(self.value())
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
            return
        self.chosen.emit(value)
        super().accept()

    def _filter(self, text: str) -> None:
        for item in self.items.values():
            item.setHidden(text.casefold() not in item.text(0).casefold())


class ColumnChecklist(ColumnDialog):
    """Gives each column a check box."""

    def show_value(self, checked: Collection[str]) -> None:
        for name, item in self.items.items():
            item.setCheckState(0, check_state(name in checked))
        for text, state in ((tr("Select none"), False), (tr("Select all"), True)):
            self.bottom.insertWidget(0, button(text, partial(self.check_shown, state), "link"))

    def check_shown(self, checked: bool) -> None:
        for item in self.items.values():
            if not item.isHidden():
                item.setCheckState(0, check_state(checked))

    def value(self) -> list[str]:
        return [n for n, item in self.items.items() if item.checkState(0) == Qt.CheckState.Checked]


class ColumnValues(ColumnDialog):
    """Gives each column a cell for its own value."""

    def show_value(self, values: Mapping[str, Any]) -> None:
        assert isinstance(self.parameter, PerColumn)
        of = self.parameter.of
        choices = of.choices if isinstance(of, Choice) else {}
        self._values = {str(text): value for value, text in choices.items()}
        self.tree.setHeaderLabels([tr("Column"), str(of.label)])
        self.tree.setHeaderHidden(False)
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.tree.setItemDelegate(_ValueDelegate(list(self._values), self))
        self.tree.setEditTriggers(QTreeWidget.EditTrigger.AllEditTriggers)
        self.tree.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        for name, item in self.items.items():
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            value = values.get(name)
            item.setText(1, tr("Default") if value is None else str(choices.get(value, value)))

    def value(self) -> dict[str, str]:
        texts = {name: item.text(1).strip() for name, item in self.items.items()}
        unset = ("", tr("Default"))
        return {name: self._values.get(t, t) for name, t in texts.items() if t not in unset}


class _ValueDelegate(QStyledItemDelegate):
    """Edits the second column, from a list if there are choices."""

    def __init__(self, choices: list[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._choices = choices

    def createEditor(self, parent: QWidget, option: Any, index: Any) -> Any:
        if index.column() == 0:
            return None
        if not self._choices:
            return QLineEdit(parent)
        box = QComboBox(parent)
        box.addItems([tr("Default"), *self._choices])
        box.activated.connect(lambda: self.commitData.emit(box))
        return box

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Any) -> None:
        text = editor.property("currentText" if self._choices else "text")
        model.setData(index, text.strip() or tr("Default"))

"""The dialogs in which columns are checked, or given a value each."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import QAbstractItemModel, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.core.messages import InputError, tr
from engine.core.parameters import Choice, Parameter, PerColumn
from gui.widgets import button, fill, label


class ColumnDialog(QDialog):
    """A searchable list of columns, given as name → title."""

    chosen = Signal(object)

    def __init__(self, parameter: Parameter, columns: Mapping[str, str], parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(str(parameter.label))
        self.resize(420, 480)
        self.parameter = parameter
        self.search = QLineEdit(placeholderText=tr("Find a column"), clearButtonEnabled=True)
        self.search.textChanged.connect(self._narrow)
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setHeaderHidden(True)
        self.tree.setStyleSheet("QTreeView::item { min-height: 24px; }")
        self.items = {name: QTreeWidgetItem(self.tree, [title]) for name, title in columns.items()}
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.bottom = fill(QHBoxLayout(), None, buttons)
        advice = label(parameter.help, "muted", wrap=True)
        parts = advice, self.search, self.tree, self.problem, self.bottom
        fill(QVBoxLayout(self), *parts, margin=14, spacing=8)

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

    def _narrow(self, text: str) -> None:
        for item in self.items.values():
            item.setHidden(text.casefold() not in item.text(0).casefold())


class ColumnChecklist(ColumnDialog):
    def __init__(
        self, parameter: Parameter, columns: Mapping[str, str], checked: Collection, parent: QWidget
    ) -> None:
        super().__init__(parameter, columns, parent)
        for name, item in self.items.items():
            item.setCheckState(0, _state(name in checked))
        self.bottom.insertWidget(
            0, button(tr("Select all"), lambda: self.check_shown(True), "link")
        )
        self.bottom.insertWidget(
            1, button(tr("Select none"), lambda: self.check_shown(False), "link")
        )

    def check_shown(self, checked: bool) -> None:
        for item in self.items.values():
            if not item.isHidden():
                item.setCheckState(0, _state(checked))

    def value(self) -> list[str]:
        return [name for name, item in self.items.items() if item.checkState(0) == _state(True)]


class ColumnValues(ColumnDialog):
    def __init__(
        self, parameter: Parameter, columns: Mapping[str, str], values: Any, parent: QWidget
    ) -> None:
        super().__init__(parameter, columns, parent)
        assert isinstance(parameter, PerColumn)
        of = parameter.of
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


def _state(checked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked

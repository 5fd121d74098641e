"""An editor for each kind of parameter."""

import unicodedata
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QLineEdit, QWidget

from engine.core import parameters as kinds
from engine.core.messages import tr
from engine.core.parameters import AUTO, Parameter
from engine.table.table import Kind, Table
from gui.panels.forms.dialogs import ColumnChecklist, ColumnValues
from gui.widgets import ComboBox, button, escape_mnemonic, fill

CAPTION = object()  # stands in a list of choices for an editor's caption


class Editor(QWidget):
    """Sends what the user enters, unchecked. None asks for the default."""

    edited = Signal(object)

    def __init__(self, parameter: Parameter, field: QWidget) -> None:
        super().__init__()
        self.parameter, self.value = parameter, parameter.default
        self.table: Table | None = None
        self.caption = ""  # shown in the value's place, where it says more
        field.setAccessibleName(str(parameter.label))
        self.setFocusProxy(field)
        fill(QHBoxLayout(self), field)

    def show_value(self, value: Any, table: Table | None) -> None:
        self.value, self.table = value, table
        self.refresh()

    @property
    def typed_in(self) -> bool:
        return False

    def refresh(self) -> None:
        raise NotImplementedError

    def commit(self) -> None:
        """Send what has been typed but not yet confirmed."""


class TextEditor(Editor):
    """Anything that can be typed as on the command line."""

    def __init__(self, parameter: Parameter, field: QComboBox | None = None) -> None:
        line = (field and field.lineEdit()) or QLineEdit()
        super().__init__(parameter, field or line)
        self.line, self.shown = line, ""
        line.setMaxLength(2**31 - 1)
        line.setPlaceholderText(self._spell(parameter.default) or tr("Not set"))
        line.editingFinished.connect(self.commit)
        (field or line).installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """With no typing to take back, undo and redo are the window's."""
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
        return not self.typed_in and any(map(event.matches, keys))

    @property
    def typed_in(self) -> bool:
        return self.line.text() != self.shown

    def refresh(self) -> None:
        self.shown = self.caption or self._spell(self.value)
        self.line.setText(self.shown)
        self.line.setCursorPosition(0)

    def commit(self) -> None:
        if not self.typed_in:
            return
        self.shown = self.line.text()
        text = self.shown.strip()
        if text.startswith(tr("Automatic")):  # and perhaps a value, typed over the one it found
            text = text.removeprefix(tr("Automatic")).lstrip(":： ")
        if isinstance(self.parameter, kinds.Number | kinds.RowNumbers | kinds.Matrix):
            # As a Chinese input method types them.
            text = unicodedata.normalize("NFKC", text).replace("。", ".").replace("、", ",")
        self.edited.emit(text or None)

    def _spell(self, value: Any) -> str:
        if value == AUTO:
            return tr("Automatic")
        text = "" if value is None else self.parameter.spell(value)
        return text.removesuffix(".0") if isinstance(value, float) else text


class AutomaticEditor(TextEditor):
    """A value that is typed, or left to the program."""

    def __init__(self, parameter: Parameter) -> None:
        self.box = box = ComboBox()
        box.setEditable(True)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setCompleter(None)  # type: ignore[arg-type]
        box.addItem(tr("Automatic"))
        if isinstance(parameter, kinds.Number) and parameter.whole:
            first = int(max(parameter.minimum, 0))
            box.addItems([str(n) for n in range(first, first + 9) if n <= parameter.maximum])
        super().__init__(parameter, box)
        box.activated.connect(self.commit)

    def refresh(self) -> None:
        self.box.setCurrentIndex(self.box.findText(self._spell(self.value)))
        super().refresh()


class ChoiceEditor(Editor):
    def __init__(self, parameter: Parameter) -> None:
        self.box = box = ComboBox()
        super().__init__(parameter, box)
        self._choices: dict[Any, str] = {}
        box.activated.connect(self._choose)

    def choices(self) -> dict[Any, str]:
        assert isinstance(self.parameter, kinds.Choice)
        return {value: str(text) for value, text in self.parameter.choices.items()}

    def refresh(self) -> None:
        choices = self.choices() | ({CAPTION: self.caption} if self.caption else {})
        if list(choices.items()) != list(self._choices.items()):
            self._choices = choices
            self.box.clear()
            self.box.addItems(list(choices.values()))
        shown = CAPTION if self.caption else self.value
        self.box.setCurrentIndex(list(choices).index(shown) if shown in choices else -1)

    def _choose(self, index: int) -> None:
        value = list(self._choices)[index]
        if value is not CAPTION and (self.caption or value != self.value):
            self.edited.emit(value)


class ColumnEditor(ChoiceEditor):
    def choices(self) -> dict[Any, str]:
        columns = self.table.columns if self.table else ()
        return {None: tr("Not set")} | {c.name: c.title for c in columns if c.kind != Kind.EMPTY}


class SwitchEditor(Editor):
    def __init__(self, parameter: Parameter) -> None:
        self.box = box = QCheckBox(escape_mnemonic(parameter.label))
        super().__init__(parameter, box)
        box.clicked.connect(self._toggle)

    def refresh(self) -> None:
        self.box.setChecked(bool(self.value))

    def _toggle(self) -> None:
        self.edited.emit(self.box.isChecked())


class ColumnsEditor(Editor):
    """Several columns, or a value for each column, chosen in a dialog."""

    def __init__(self, parameter: Parameter) -> None:
        self.button = field = button("", lambda: self.choose(), "field")
        super().__init__(parameter, field)

    def refresh(self) -> None:
        count = len(self.value or ())
        text = tr("{count:column|columns}…", count=count) if count else tr("Choose…")
        self.button.setText(self.caption or text)
        self.setEnabled(self.table is not None)

    def choose(self) -> None:
        assert self.table is not None
        measurements = set(self.table.measurements)
        columns = {
            column.name: column.title
            for column in self.table.columns
            if column in measurements
            or column.name in (self.value or ())
            or (
                self.parameter.name == "features"
                and (column.kind == Kind.NUMBER or column.is_category)
            )
        }
        kind = ColumnValues if isinstance(self.parameter, kinds.PerColumn) else ColumnChecklist
        dialog = kind(self.parameter, columns, self.value or {}, self)
        dialog.chosen.connect(self.edited)
        dialog.open()


def editor_for(parameter: Parameter) -> Editor:
    match parameter:
        case kinds.Choice():
            return ChoiceEditor(parameter)
        case kinds.Switch():
            return SwitchEditor(parameter)
        case kinds.ColumnName():
            return ColumnEditor(parameter)
        case kinds.ColumnNames() | kinds.PerColumn():
            return ColumnsEditor(parameter)
    return AutomaticEditor(parameter) if parameter.default == AUTO else TextEditor(parameter)

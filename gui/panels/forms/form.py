"""A form generated from the declarations of parameters, with an editor for each kind of them."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QWidget

from engine.core import parameters as kinds
from engine.core.messages import InputError, tr
from engine.core.parameters import AUTO, Parameter, Settings
from engine.options import defaults_for
from engine.table.table import Kind, Table
from gui import widgets
from gui.panels.forms.dialogs import ColumnChecklist, ColumnValues
from gui.panels.notices import MessageBar, fix_actions
from gui.widgets import ComboBox, Fold, discard, frame, hbox, label, tooltip, vbox

CAPTION = object()  # stands in a list of choices for an editor's caption
MOST_DIRECTIONS_IN_VIEW = 14


class Editor(QWidget):
    """One line of a form: a parameter's label, its input widget, and room for a message below."""

    edited = Signal(str, object)  # the name, and the unchecked value; None asks for the default

    def __init__(self, parameter: Parameter, field: QWidget, labeled: bool = True) -> None:
        super().__init__()
        self.parameter, self.value = parameter, parameter.default
        self.table: Table | None = None
        self.caption = ""  # shown in the value's place, where it says more
        self.setToolTip(tooltip(parameter.help))
        self.setFocusProxy(widgets.described(field, parameter.label))
        self.column = vbox(row := hbox(field, grow=field), parent=self, spacing=4)
        if labeled:
            row.insertWidget(0, name := label(parameter.label, wrap=True))
            name.setFixedWidth(92)

    def refresh(self) -> None:
        """Show the `value`, or the `caption`."""
        raise NotImplementedError

    def send(self, value: Any) -> None:
        self.edited.emit(self.parameter.name, value)


class TextEditor(Editor):
    """A field for anything that can be typed as on the command line."""

    def __init__(self, parameter: Parameter, box: QComboBox | None = None) -> None:
        line = (box and box.lineEdit()) or QLineEdit()
        super().__init__(parameter, box or line)
        self.line, self.shown = line, ""
        line.setMaxLength(2**31 - 1)
        line.setPlaceholderText(self._spell(parameter.default) or tr("Not set"))
        line.editingFinished.connect(self.commit)
        (box or line).installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leave undo and redo to the window, unless there is typing to take back."""
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
        return not self.typed_in and any(map(event.matches, keys))

    @property
    def typed_in(self) -> bool:
        """Whether something has been typed but not yet confirmed."""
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
            # A Chinese input method types wide digits and other punctuation.
            text = unicodedata.normalize("NFKC", text).replace("。", ".").replace("、", ",")
        self.send(text or None)

    def _spell(self, value: Any) -> str:
        if value == AUTO:
            return tr("Automatic")
        text = "" if value is None else self.parameter.spell(value)
        return text.removesuffix(".0") if isinstance(value, float) else text


class AutomaticEditor(TextEditor):
    """An editable list, for a value that is typed or left to the program."""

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
    """A list of a parameter's choices, or of the table's columns."""

    def __init__(self, parameter: Parameter, labeled: bool = True) -> None:
        self.box = box = ComboBox()
        super().__init__(parameter, box, labeled)
        self.choices: Mapping[Any, object] = getattr(parameter, "choices", {})
        self._listed: dict[Any, str] = {}
        box.activated.connect(self._choose)

    def refresh(self) -> None:
        if isinstance(self.parameter, kinds.ColumnName):
            filled = [c for c in self.table.columns if c.kind != Kind.EMPTY] if self.table else []
            self.choices = {None: tr("Not set")} | {column.name: column.title for column in filled}
        choices = {value: str(text) for value, text in self.choices.items()}
        choices |= {CAPTION: self.caption} if self.caption else {}
        if list(choices.items()) != list(self._listed.items()):
            self._listed = choices
            self.box.set_items(choices.values())
        shown = CAPTION if self.caption else self.value
        self.box.setCurrentIndex(list(choices).index(shown) if shown in choices else -1)

    def _choose(self, index: int) -> None:
        value = list(self._listed)[index]
        if value is not CAPTION and (self.caption or value != self.value):
            self.send(value)


class SwitchEditor(Editor):
    """A check box."""

    def __init__(self, parameter: Parameter) -> None:
        self.box = box = widgets.check_box(parameter.label, False)
        super().__init__(parameter, box, labeled=False)
        box.clicked.connect(lambda: self.send(box.isChecked()))

    def refresh(self) -> None:
        self.box.setChecked(bool(self.value))


class ColumnsEditor(Editor):
    """A button whose dialog chooses several columns, or a value for each column."""

    def __init__(self, parameter: Parameter) -> None:
        self.button = widgets.button("", self.choose, "field")
        super().__init__(parameter, self.button)

    def refresh(self) -> None:
        count = len(self.value or ())
        text = tr("{count:column|columns}…", count=count) if count else tr("Choose…")
        self.button.setText(self.caption or text)
        self.button.setEnabled(self.table is not None)

    def choose(self) -> None:
        assert self.table is not None
        columns = self.table.columns
        names = {*(column.name for column in self.table.measurements), *(self.value or ())}
        if self.parameter.name == "features":
            names |= {c.name for c in columns if c.kind == Kind.NUMBER or c.is_category}
        titles = {column.name: column.title for column in columns if column.name in names}
        kind = ColumnValues if isinstance(self.parameter, kinds.PerColumn) else ColumnChecklist
        dialog = kind(self.parameter, titles, self)
        dialog.show_value(self.value or {})
        dialog.chosen.connect(self.send)
        dialog.open()


class DirectionsEditor(Editor):
    """A list of the features, in which those are checked for which lower is better."""

    def __init__(self, parameter: Parameter) -> None:
        self.list = widgets.described(QListWidget(), parameter.label)
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        super().__init__(parameter, self.list, labeled=False)
        advice = label(tr("Check the features in which lower is better:"), wrap=True)
        self.column.insertWidget(0, advice)
        self.list.itemChanged.connect(self._send_checked)
        self._names: list[str] = []

    def refresh(self) -> None:
        if self.table is None or self.isHidden():
            return
        lower, features = set(map(self.table.find, self.value)), set(self.table.measurements)
        columns = [c for c in self.table.columns if c in features or c in lower]
        with QSignalBlocker(self.list):
            if (names := [column.name for column in columns]) != self._names:
                self._names = names
                self.list.clear()
                self.list.addItems(names)
            for row, column in enumerate(columns):
                self.list.item(row).setText(f"{'+−'[column in lower]} {column.name}")
                self.list.item(row).setToolTip(tooltip(column.title))
                self.list.item(row).setCheckState(widgets.check_state(column in lower))
        rows = min(len(names), MOST_DIRECTIONS_IN_VIEW)
        self.list.setFixedHeight(self.list.sizeHintForRow(0) * rows + 6)

    def _send_checked(self) -> None:
        states = {name: self.list.item(row).checkState() for row, name in enumerate(self._names)}
        self.send([name for name, state in states.items() if state == Qt.CheckState.Checked])


def editor_for(parameter: Parameter) -> Editor:
    match parameter:
        case kinds.Choice() | kinds.ColumnName():
            return ChoiceEditor(parameter)
        case kinds.Switch():
            return SwitchEditor(parameter)
        case kinds.ColumnNames() | kinds.PerColumn():
            return ColumnsEditor(parameter)
    return AutomaticEditor(parameter) if parameter.default == AUTO else TextEditor(parameter)


class ParameterForm(QWidget):
    """An editor for each parameter: the usual one, unless it is among the given `editors`.

    The form holds no settings. Its owner checks each edit, and calls `show_settings`.
    """

    edited = Signal(str, object)  # a name, and a value for `options.configure`
    fix_chosen = Signal(object)

    def __init__(self, parameters: Iterable[Parameter], editors: Iterable[Editor] = ()) -> None:
        super().__init__()
        self.message: MessageBar | None = None
        given, basic, advanced = {e.parameter.name: e for e in editors}, vbox(), vbox()
        self.fields = {p.name: given.get(p.name) or editor_for(p) for p in parameters}
        for editor in self.fields.values():
            editor.edited.connect(self.edited)
            (advanced if editor.parameter.advanced else basic).addWidget(editor)
        self.fold = Fold(tr("Advanced"), body=(body := frame(advanced)))
        vbox(basic, self.fold, body, parent=self)

    def show_settings(self, settings: Settings, table: Table | None, names: Collection) -> None:
        """Show the fields with these names, and hide the others."""
        changed = []
        for name, field in self.fields.items():
            field.setVisible(name in names)
            field.value, field.table = settings[name], table
            field.refresh()
            if name in names and field.parameter.advanced:
                changed.append(settings[name] != defaults_for(settings.method)[name])
        self.fold.setVisible(bool(changed))
        self.fold.setText(with_changes(tr("Advanced"), sum(changed)))

    def show_captions(self, captions: Mapping[str, str]) -> None:
        """Show captions in place of some fields' values, but not of what is being typed."""
        for name, field in self.fields.items():
            if field.caption != captions.get(name, ""):
                field.caption = captions.get(name, "")
                if not (isinstance(field, TextEditor) and field.typed_in):
                    field.refresh()

    def field_of(self, error: InputError | None) -> Editor | None:
        """The field that an error names, if this form shows it."""
        field = self.fields.get(error.option or "") if error else None
        return field if field and not field.isHidden() else None

    def show_error(self, error: InputError | None) -> None:
        discard(self.message)
        self.message = None
        if error and (field := self.field_of(error)):
            actions = fix_actions(error.fixes, self.fix_chosen.emit)
            self.message = MessageBar(error, "error", actions)
            field.column.addWidget(self.message)
            if field.parameter.advanced:
                self.fold.setChecked(True)

    def commit(self) -> None:
        """Send what has been typed but not yet confirmed."""
        for field in self.fields.values():
            if isinstance(field, TextEditor):
                field.commit()


def with_changes(title: object, count: int) -> str:
    """The title of a fold, with the number of changed settings that it hides."""
    return tr("{title} ({count} changed)", title=title, count=count) if count else str(title)

"""A form generated from the declarations of parameters."""

from collections.abc import Collection, Iterable, Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.core.messages import InputError, tr
from engine.core.parameters import Parameter, Settings
from engine.options import defaults_for
from engine.table.table import Table
from gui.panels.forms.editors import Editor, TextEditor, editor_for
from gui.panels.notices import MessageBar, fix_actions
from gui.widgets import Fold, discard, frame, vbox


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

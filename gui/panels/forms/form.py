"""A form generated from the declarations of parameters."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.core.messages import InputError, tr
from engine.core.parameters import Parameter, Settings
from engine.options import defaults_for
from engine.table.table import Table
from gui.panels.forms.editors import Editor, SwitchEditor, editor_for
from gui.panels.notices import MessageBar, fix_actions
from gui.widgets import Fold, fill, label, tooltip

LABEL_WIDTH = 92


class FormRow(QWidget):
    """A label and its editor, with room for a message below."""

    edited = Signal(str, object)

    def __init__(self, editor: Editor, label_width: int) -> None:
        super().__init__()
        self.editor, self.parameter = editor, editor.parameter
        self.setToolTip(tooltip(self.parameter.help))
        row = fill(QHBoxLayout(), spacing=6)
        if label_width and not isinstance(editor, SwitchEditor):
            caption = label(self.parameter.label, wrap=True)
            caption.setFixedWidth(label_width)
            row.addWidget(caption)
        row.addWidget(editor, 1)
        self.column = fill(QVBoxLayout(self), row, spacing=4)
        editor.edited.connect(self._relay)

    def _relay(self, value: Any) -> None:
        self.edited.emit(self.parameter.name, value)


class ParameterForm(QWidget):
    """It holds no settings: its owner checks each edit, and calls `show_settings`.

    `editors` replaces the usual editors of some parameters.
    """

    edited = Signal(str, object)  # a name, and a value for `options.configure`
    fix_chosen = Signal(object)

    def __init__(
        self,
        parameters: Iterable[Parameter],
        parent: QWidget | None = None,
        editors: Mapping[str, Editor] | None = None,
        unlabeled: Collection[str] = (),
    ) -> None:
        super().__init__(parent)
        self.message: MessageBar | None = None
        self._changed = 0
        self.fold = Fold()
        self.fold.toggled.connect(self._show_fold)
        self._advanced = QWidget()
        basic, advanced = fill(QVBoxLayout()), fill(QVBoxLayout(self._advanced))
        self.fields: dict[str, FormRow] = {}
        for parameter in parameters:
            editor = (editors or {}).get(parameter.name) or editor_for(parameter)
            width = 0 if parameter.name in unlabeled else LABEL_WIDTH
            self.fields[parameter.name] = field = FormRow(editor, width)
            field.edited.connect(self.edited)
            (advanced if parameter.advanced else basic).addWidget(field)
        fill(QVBoxLayout(self), basic, self.fold, self._advanced)  # last, for the order of Tab
        self._show_fold()

    def show_settings(
        self,
        settings: Settings,
        table: Table | None = None,
        relevant: Collection[str] | None = None,
    ) -> None:
        """Only the `relevant` fields are shown: by default, all whose parameter applies."""
        advanced = []
        for name, field in self.fields.items():
            shown = field.parameter.applies(settings) if relevant is None else name in relevant
            field.setVisible(shown)
            field.editor.show_value(settings[name], table)
            if shown and field.parameter.advanced:
                advanced.append(settings[name] != defaults_for(settings.method)[name])
        self._changed = sum(advanced)
        self.fold.setVisible(bool(advanced))
        self._show_fold()

    def refresh(self) -> None:
        """For an owner that follows the session."""

    def show_captions(self, captions: Mapping[str, str]) -> None:
        """In place of some fields' values, but not of what is being typed."""
        for name, field in self.fields.items():
            if field.editor.caption != captions.get(name, ""):
                field.editor.caption = captions.get(name, "")
                if not field.editor.typed_in:
                    field.editor.refresh()

    def owns(self, error: InputError | None) -> bool:
        field = self.fields.get(error.option or "") if error else None
        return field is not None and not field.isHidden()

    def show_error(self, error: InputError | None) -> None:
        """Below the field that the error names, if that is one of these."""
        if self.message:
            self.message.hide()
            self.message.deleteLater()
            self.message = None
        if error and error.option and self.owns(error):
            field = self.fields[error.option]
            self.message = MessageBar(
                error, "error", fix_actions(error.fixes, self.fix_chosen.emit)
            )
            field.column.addWidget(self.message)
            if field.parameter.advanced:
                self.fold.setChecked(True)

    def commit(self) -> None:
        """Send what has been typed but not yet confirmed."""
        for field in self.fields.values():
            field.editor.commit()

    def _show_fold(self) -> None:
        unfolded, count = self.fold.isChecked(), self._changed
        self._advanced.setVisible(unfolded)
        self.fold.setText(with_changes(tr("Advanced"), count))


def with_changes(title: object, count: int) -> str:
    """For a fold that hides settings."""
    return tr("{title} ({count} changed)", title=title, count=count) if count else str(title)

"""The dialog that overrides how a source is read, with a live preview."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QProgressBar,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from engine import options
from engine.core.messages import Fix, InputError, tr
from engine.core.parameters import Settings
from engine.reading import Preview, preview
from engine.reading.read_options import READING
from engine.table.table import Role, Source, Table
from gui.panels.data.import_parts import PREVIEW_ROWS, CellsView, EncodingEditor, SheetEditor
from gui.panels.forms.editors import Editor, TextEditor
from gui.panels.forms.form import ParameterForm
from gui.panels.grid.content import Content, data_fields
from gui.panels.grid.model import NOTHING
from gui.panels.grid.view import GridView
from gui.panels.notices import MessageBar, fix_actions
from gui.state import loading
from gui.state.jobs import Job, JobQueue
from gui.widgets import Segments, button, clear, fill, label, scroll_area

FORM_WIDTH = 290
TEXT_ONLY = ("encoding", "separator")
OF_ONE_SHEET = ("range", "header_rows", "transpose", "names_from", "values_from")


class ImportDialog(QDialog):
    """`settings` holds the user's choices once the dialog is accepted."""

    def __init__(
        self,
        source: Source,
        settings: Settings,
        error: InputError | None = None,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("How to read “{name}”", name=source.name))
        self.source, self.settings = source, settings
        self.preview = Preview(sheets=source.sheets, error=error)
        self.jobs = JobQueue(self)
        named = {parameter.name: parameter for parameter in READING}
        self.sheet = SheetEditor(named["sheet"])
        editors: dict[str, Editor] = {
            "sheet": self.sheet,
            "encoding": EncodingEditor(named["encoding"]),
        }
        editors["range"] = cells = TextEditor(named["range"])
        cells.line.setPlaceholderText(tr("Automatic"))
        self.form = ParameterForm(READING, editors=editors)
        self.modes = Segments(
            ("table", tr("As it will be read"), tr("The table that these options give.")),
            ("cells", tr("All cells"), tr("The source as it is. Drag to choose the range.")),
        )
        self.table, self.cells, self.views = GridView(), CellsView(), QStackedWidget()
        self.summary, self.messages = label(role="muted", wrap=True), fill(QVBoxLayout())
        self.bar = QProgressBar(maximum=0, textVisible=False)
        self.bar.setFixedWidth(120)
        self.buttons = QDialogButtonBox()
        self.open_button = self.buttons.addButton(
            tr("Open"), QDialogButtonBox.ButtonRole.AcceptRole
        )
        self.buttons.addButton(tr("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        self.use_range = button("", self._use_marked_range, "link")
        self._lay_out()
        self.form.edited.connect(self._edit)
        self.form.fix_chosen.connect(self._fix)
        self.modes.chosen.connect(self._show_mode)
        self.cells.range_marked.connect(self._offer_range)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._accept_when_read = False
        self._show_preview(self.preview)
        self._read()

    def _lay_out(self) -> None:
        side = QWidget()
        reset = button(tr("Reset to automatic"), self._reset, "link")
        fill(QVBoxLayout(side), self.form, reset, None).setContentsMargins(0, 0, 8, 0)
        area = scroll_area(side)
        area.setFixedWidth(FORM_WIDTH)
        self.views.addWidget(self.table)
        self.views.addWidget(self.cells)
        top = fill(QHBoxLayout(), self.modes, None, self.use_range, self.bar)
        right = fill(QVBoxLayout(), self.messages, top)
        right.addWidget(self.views, 1)
        bottom = fill(QHBoxLayout(), self.summary, self.buttons)
        bottom.setStretch(0, 1)
        fill(QVBoxLayout(self), fill(QHBoxLayout(), area, right), bottom, margin=12, spacing=10)
        self.resize(960, 560)

    def accept(self) -> None:
        """Only with settings that give a table."""
        self.form.commit()
        self._accept_when_read = self.jobs.current is not None
        if not self._accept_when_read and self.preview.table is not None and not self.form.message:
            super().accept()

    def done(self, result: int) -> None:
        self.jobs.close()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field confirms that field, and shows its effect."""
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (entered and self.form.isAncestorOf(self.focusWidget()) and self.jobs.current):
            super().keyPressEvent(event)

    def _edit(self, name: str, value: Any) -> None:
        changes = dict.fromkeys(OF_ONE_SHEET) if name == "sheet" else {}
        self._change(**changes, **{name: value})

    def _fix(self, fix: Fix) -> None:
        self._change(**options.apply_fix(self.settings, fix))

    def _reset(self) -> None:
        self._change(**{parameter.name: None for parameter in READING})

    def _change(self, **changes: Any) -> None:
        try:
            self.settings = options.configure(self.settings, **changes)
        except InputError as error:
            self.form.show_error(error)
            return
        self.form.show_error(None)
        self._show_settings()
        self._read()

    def _read(self) -> None:
        self.jobs.cancel()
        read = partial(loading.run_reader, preview, self.source, self.settings, PREVIEW_ROWS)
        self.jobs.add(Job(lambda progress: read(progress=progress), self._finish, self._fail))
        self.bar.show()
        self.open_button.setEnabled(True)

    def _fail(self, error: InputError) -> None:
        self._finish(Preview(sheets=self.preview.sheets, error=error))

    def _finish(self, found: Preview) -> None:
        self._show_preview(found)
        if self._accept_when_read:
            self.accept()

    def _show_preview(self, found: Preview) -> None:
        had_table, table, error = self.preview.table is not None, found.table, found.error
        self.preview = replace(found, sheets=found.sheets or self.preview.sheets)
        self.bar.hide()
        self.open_button.setEnabled(table is not None)
        self._show_settings()
        clear(self.messages)
        if error:
            self.messages.addWidget(
                MessageBar(error, "warning", fix_actions(error.fixes, self._fix))
            )
        fields = tuple(data_fields(table)) if table else ()
        content = Content(table, fields) if table else NOTHING
        self.table.show_content(content, content.lines(None, None))
        self.cells.show_cells(found.cells, table.source.found.get("range") if table else None)
        self.summary.setText(_summary(table) if table else "")
        self.modes.buttons["table"].setEnabled(table is not None)
        if table is None or not had_table:
            self.modes.buttons["cells" if table is None else "table"].setChecked(True)
        self._show_mode()

    def _show_settings(self) -> None:
        found = self.preview
        self.sheet.sheets, self.sheet.opened = found.sheets, found.sheet
        hidden: tuple[str, ...] = TEXT_ONLY if found.sheets else ("sheet",)
        hidden += ("encoding",) if self.source.pasted is not None else ()
        self.form.show_settings(
            self.settings, None, [p.name for p in READING if p.name not in hidden]
        )

    def _show_mode(self) -> None:
        self.views.setCurrentWidget(self.table if self.modes.current == "table" else self.cells)
        self._offer_range()

    def _offer_range(self) -> None:
        marked = self.cells.marked_range() if self.modes.current == "cells" else ""
        self.use_range.setText(tr("Read {range}", range=marked))
        self.use_range.setVisible(bool(marked))

    def _use_marked_range(self) -> None:
        self._change(range=self.cells.marked_range())
        self.modes.buttons["table"].setChecked(True)


def _summary(table: Table) -> str:
    """The table's size, and what was used for each option."""
    facts = [
        tr("{count:row|rows}", count=len(table)),
        tr("{count:feature|features}", count=len(table.with_role(Role.FEATURE))),
    ]
    for parameter in READING[1:]:
        if (value := table.source.found.get(parameter.name)) is not None:
            text = getattr(parameter, "choices", {}).get(value, value)
            facts.append(tr("{subject}: {text}", subject=parameter.label, text=text))
    return "  ·  ".join(facts)

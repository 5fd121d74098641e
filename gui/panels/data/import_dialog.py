"""The dialog that overrides how a source is read, with a live preview."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QTableView, QWidget

from engine import options
from engine.core.messages import Fix, InputError, tr
from engine.core.parameters import Settings
from engine.reading import Preview, preview
from engine.reading.read_options import ENCODINGS, READING, bounds
from engine.table.table import Role, Source, Table, column_letters
from gui import widgets
from gui.panels.data.contents import data_fields
from gui.panels.forms.form import AutomaticEditor, ChoiceEditor, ParameterForm, TextEditor
from gui.panels.grid.model import EMPTY, LONGEST_TIP, Content
from gui.panels.grid.view import GridView
from gui.panels.notices import MessageBar, fix_actions
from gui.platform.theme import colors
from gui.state import loading
from gui.state.jobs import JobQueue
from gui.widgets import DISPLAY, ItemRole, button, hbox, vbox

PREVIEW_ROWS = 200
# Options that only text files have, and options that go when another sheet is chosen.
TEXT_ONLY = ("encoding", "separator")
OF_ONE_SHEET = ("range", "header_rows", "transpose", "names_from", "values_from")


class CellsModel(widgets.TableModel):
    """The first cells of the source. Those outside the range that is `read` are dimmed."""

    cells: tuple[tuple[str, ...], ...] = ()
    read: tuple[range, range] | None = None  # its rows and columns

    def show(self, cells: tuple[tuple[str, ...], ...], read: str | None) -> None:
        self.cells, self.read, width = cells, None, max(map(len, cells), default=0)
        if read:
            rows, columns = bounds(read)
            self.read = range(len(cells))[rows], range(width)[columns]
        self.reset(len(cells), width)

    def data(self, index: widgets.Index, role: int = DISPLAY) -> Any:
        row, column = index.row(), index.column()
        text = "".join(self.cells[row][column : column + 1])
        outside = self.read and not (row in self.read[0] and column in self.read[1])
        if outside and role in (ItemRole.ForegroundRole, ItemRole.BackgroundRole):
            return QColor(colors().muted if role == ItemRole.ForegroundRole else colors().window)
        if role == ItemRole.ToolTipRole:
            return widgets.tooltip(text[:LONGEST_TIP])
        return text if role == DISPLAY else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role == DISPLAY and side == Qt.Orientation.Horizontal:
            return column_letters(section + 1)
        return super().headerData(section, side, role)


class ImportDialog(widgets.Dialog):
    """The reading options beside a preview. Once it is accepted, `settings` holds the choices."""

    def __init__(
        self, source: Source, settings: Settings, error: InputError | None, parent: QWidget
    ) -> None:
        title = tr("How to read “{name}”", name=source.name)
        super().__init__(parent, title, widgets.DialogButton.Open)
        self.resize(960, 560)
        self.source, self.settings, self.jobs = source, settings, JobQueue(self)
        self.preview, self._accept_when_read = Preview(sheets=source.sheets, error=error), False
        self.sheet = ChoiceEditor(options.PARAMETERS["sheet"])
        encoding = AutomaticEditor(options.PARAMETERS["encoding"])
        encoding.box.addItems(ENCODINGS)
        cell_range = TextEditor(options.PARAMETERS["range"])
        cell_range.line.setPlaceholderText(tr("Automatic"))
        self.form = ParameterForm(READING, [self.sheet, encoding, cell_range])
        self.modes = widgets.Segments(
            self._show_mode,
            ("table", tr("As it will be read"), tr("The table that these options give.")),
            ("cells", tr("All cells"), tr("The source as it is. Drag to choose the range.")),
        )
        self.table, self.model = GridView(), CellsModel(self)
        self.cells = cells = widgets.described(QTableView(wordWrap=False), tr("All cells"))
        cells.setModel(self.model)
        cells.setTabKeyNavigation(False)
        cells.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        cells.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        cells.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.views = QStackedWidget()
        self.views.addWidget(self.table)
        self.views.addWidget(cells)
        self.summary, self.messages = widgets.label(role="muted", wrap=True), vbox()
        self.bar = QProgressBar(maximum=0, textVisible=False)
        self.bar.setFixedWidth(120)
        self.use_range = button("", self._use_marked_range, "link")
        reset = button(tr("Reset to automatic"), self._reset, "link")
        side = widgets.scroll_area(widgets.frame(vbox(self.form, reset, None, margin=(0, 0, 8, 0))))
        side.setFixedWidth(290)
        top = hbox(self.modes, None, self.use_range, self.bar)
        middle = hbox(side, vbox(self.messages, top, self.views, grow=self.views))
        bottom = hbox(self.summary, self.buttons, grow=self.summary)
        vbox(middle, bottom, parent=self, margin=12, spacing=10)
        self.form.edited.connect(self._edit)
        self.form.fix_chosen.connect(self._fix)
        cells.selectionModel().selectionChanged.connect(self._show_mode)
        self._show_preview(self.preview)
        self._read()

    def accept(self) -> None:
        """Accept only settings that give a table, and wait for a reading that is under way."""
        self.form.commit()
        self._accept_when_read = self.jobs.current is not None
        if not self._accept_when_read and self.preview.table is not None and not self.form.message:
            super().accept()

    def done(self, result: int) -> None:
        self.jobs.close()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Let Enter in a field confirm that field and show its effect, and not accept."""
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
        read = partial(loading.run_reader, preview, self.source, self.settings, PREVIEW_ROWS)
        self.jobs.compute(lambda progress: read(progress=progress), self._show_preview, self._fail)
        self.bar.show()
        self.ok.setEnabled(True)

    def _fail(self, error: InputError) -> None:
        self._show_preview(Preview(error=error))

    def _show_preview(self, found: Preview) -> None:
        had_table, table, error = self.preview.table is not None, found.table, found.error
        self.preview = replace(found, sheets=found.sheets or self.preview.sheets)
        self.bar.hide()
        self.ok.setEnabled(table is not None)
        self._show_settings()
        bars = [MessageBar(error, "warning", fix_actions(error.fixes, self._fix))] if error else []
        widgets.refill(self.messages, bars)
        content = Content(table, data_fields(table)) if table else EMPTY
        self.table.show_content(content, content.row_ids(None, None))
        self.model.show(found.cells, table.source.found.get("range") if table else None)
        self.cells.horizontalHeader().setDefaultSectionSize(520 if self.model.shape[1] == 1 else 92)
        self.summary.setText(_summary(table) if table else "")
        self.modes.buttons["table"].setEnabled(table is not None)
        if table is None or not had_table:
            self.modes.buttons["cells" if table is None else "table"].setChecked(True)
        self._show_mode()
        if self._accept_when_read:
            self.accept()

    def _show_settings(self) -> None:
        self.sheet.choices = {name: name for name in self.preview.sheets}
        shown = Settings(self.settings, sheet=self.settings.sheet or self.preview.sheet)
        hidden: tuple[str, ...] = TEXT_ONLY if self.preview.sheets else ("sheet",)
        hidden += ("encoding",) if self.source.pasted is not None else ()
        self.form.show_settings(shown, None, self.form.fields.keys() - hidden)

    def _show_mode(self) -> None:
        self.views.setCurrentWidget(self.table if self.modes.current == "table" else self.cells)
        marked = self._marked_range() if self.modes.current == "cells" else ""
        self.use_range.setText(tr("Read {range}", range=marked))
        self.use_range.setVisible(bool(marked))

    def _marked_range(self) -> str:
        """The marked cells, as "C5:K80". If they reach the preview's last row, the end is open."""
        if not (selection := self.cells.selectionModel().selection()).count():
            return ""
        block = selection.first()
        start = f"{column_letters(block.left() + 1)}{block.top() + 1}"
        right, bottom = block.right() + 1, block.bottom() + 1
        to_the_end = bottom == PREVIEW_ROWS and right == self.model.shape[1]
        if to_the_end or block.width() == block.height() == 1:
            return start
        return f"{start}:{column_letters(right)}{'' if bottom == PREVIEW_ROWS else bottom}"

    def _use_marked_range(self) -> None:
        self._change(range=self._marked_range())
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

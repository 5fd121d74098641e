"""The Data tab: the table as it was read, with what was decided about it and the results."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from engine.core.arrays import Bools, Ints
from engine.core.messages import InputError, Text, tr
from engine.core.progress import Progress
from engine.table.edits import cell_places
from engine.table.guesses import is_about_roles
from gui import widgets
from gui.panels import clipboard
from gui.panels.base import QUICK_CELLS, Panel
from gui.panels.data import contents
from gui.panels.data.columns import ColumnsCard, add_column_choices
from gui.panels.data.contents import NEW, ORIGINAL, PREPARED, Shown
from gui.panels.data.import_dialog import OF_ONE_SHEET
from gui.panels.grid.fields import CellFlag, DataField
from gui.panels.grid.filtering import FilterBar, ValueFilters
from gui.panels.grid.finding import FindBar
from gui.panels.grid.model import EMPTY, Content, Sorting
from gui.panels.grid.painting import flag_color
from gui.panels.grid.view import GridView
from gui.panels.notices import Decisions
from gui.platform.theme import colors
from gui.state.document import NO_ROWS, RowFilter
from gui.state.jobs import Job
from gui.state.loading import remember_roles
from gui.state.session import Session
from gui.widgets import Segments, add_item, button, hbox, label, popup_menu, tool_button, vbox

QUICK_SORT_ROWS = 400_000  # numbers that are sorted before anyone notices
MOST_COPIED_CELLS = 2_000_000


class DataPanel(Panel):
    """Keeps the grid in step with the session, and turns its menus and edits into settings."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.state_changed)
        self.shown: Shown | None = None
        self._on_top: Bools | None = None  # rows that were brought to the top
        self._last_cell = self._cell_to_mark = ""  # addresses, of those that a notice points to
        tip = tr("The workbook's sheets. Choose one to open it.")
        self.sheets, self.sheets_label = widgets.ComboBox(tr("Sheet"), tip, 12), label(tr("Sheet"))
        self.sheets.setMinimumWidth(70)
        self.modes = Segments(
            self.invalidate,
            (ORIGINAL, tr("Original"), tr("The cells as they were read.")),
            (PREPARED, tr("Prepared"), tr("The filled and scaled values that are clustered.")),
            (NEW, tr("New rows"), tr("The rows that were assigned to these clusters.")),
        )
        tip = tr("Change how the file is read (Ctrl+I).")
        edit_reading = partial(session.command_wanted.emit, "reading")
        self.reading = tool_button(tr("Reading options…"), edit_reading, tip=tip)
        self.filter, self.card = FilterBar(session), ColumnsCard(session)
        self.decisions = Decisions(session, beside=self.filter)
        self.view = view = GridView()
        self.grid, self.footer = view.grid, Footer(session)
        self.finder, self.filters = FindBar(session, view), ValueFilters(session, view)
        top = hbox(self.modes, None, self.sheets_label, self.sheets, self.reading)
        parts = top, self.card, self.decisions, view, self.filters, self.finder, self.footer
        vbox(*parts, parent=self, margin=6, spacing=4, grow=view)
        self.setFocusProxy(view)
        session.source_changed.connect(self._forget_table)
        session.prediction_changed.connect(self._follow_prediction)
        session.selection_changed.connect(self._show_selection)
        session.filter_changed.connect(self._arrange)
        session.busy_changed.connect(self._show_sheets)
        session.rows_wanted.connect(self._select_on_top)
        session.cells_wanted.connect(self._go_to_next)
        self.sheets.textActivated.connect(self._open_sheet)
        view.rows_picked.connect(self._select)
        view.columns.sort_requested.connect(self.sort)
        view.copy_requested.connect(self.copy)
        view.leave_out_requested.connect(session.leave_out_selection)
        view.columns.menu_requested.connect(self._open_column_menu)
        view.cell_menu_requested.connect(self._open_cell_menu)
        view.grid.corrected.connect(self._correct)
        self._follow_prediction()

    @property
    def shows_own_rows(self) -> bool:
        """Whether the grid shows the session's own rows, and not new ones."""
        return self.shown is None or self.shown.mode != NEW

    def refresh(self) -> None:
        state, mode, before = self.session.state, self.modes.current, self.shown
        self._show_sheets()
        self.reading.setVisible(mode != NEW)
        self.card.setVisible(mode != NEW and state.table is not None)
        self.filter.setVisible(state.result is not None and mode != NEW)
        if state.table is None:
            self.view.show_content(EMPTY, NO_ROWS)
            return
        if before is None:  # the cells alone take no time, and stand in until the rest is built
            cells = Content(state.table, contents.data_fields(state.table, None, state), None, True)
            self._show(Shown(state, ORIGINAL, cells, state.table.notices))
        work = partial(contents.build, state, mode, before)
        table = state.prediction.table if state.prediction and mode == NEW else state.table
        self.compute(table, work, self._show)

    def sort(self, sorting: Sorting | None, on_top: Bools | None = None) -> None:
        self.grid.sorting, self._on_top = sorting, on_top
        self._arrange()
        self.view.scrollToTop()

    def _select_on_top(self, rows: Ints) -> None:
        """Select rows, and bring them to the top of the unfiltered table."""
        assert self.session.table is not None
        self.session.command_wanted.emit("data")  # shows this tab
        self.session.set_filter(RowFilter())
        self.session.select(rows)
        self.modes.buttons[ORIGINAL].click()
        self.sort(None, np.isin(np.arange(len(self.session.table)), rows))

    def _go_to_next(self, addresses: tuple[str, ...]) -> None:
        """Mark the cell that follows the one gone to last, so that typing corrects it."""
        self.session.command_wanted.emit("data")  # shows this tab
        after = addresses.index(self._last_cell) + 1 if self._last_cell in addresses else 0
        self._last_cell = self._cell_to_mark = addresses[after % len(addresses)]
        if self.session.row_filter.kind != "all":
            self.session.set_filter(RowFilter())
        self.modes.buttons[ORIGINAL].setChecked(True)
        self.invalidate()

    def copy(self) -> None:
        """Copy the marked cells, or the selected rows, or all. Whole rows get their header."""
        grid, (rows, columns) = self.grid, self.view.marked()
        if not len(rows):
            rows, columns = self.view.selected_places(), np.arange(grid.columnCount())
        row_ids = grid.row_ids[rows] if len(rows) else grid.row_ids
        header = len(columns) == grid.columnCount() or len(row_ids) == grid.rowCount()
        cells, copied_rows = len(row_ids) * len(columns), grid.content.copied_rows

        def work(progress: Progress) -> clipboard.Copied:
            return clipboard.encoded(copied_rows(row_ids, columns, header, progress))

        if cells > MOST_COPIED_CELLS:
            message = Text(
                "The clipboard takes up to {most:,} cells. Select fewer, or export the table.",
                most=MOST_COPIED_CELLS,
            )
            self.session.set_error(InputError(message))
        elif cells <= QUICK_CELLS // 5:  # a cell takes longer to copy than to prepare
            clipboard.put(work(Progress()))
        else:
            self.session.start(Job(work, clipboard.put, self.session.set_error, Text("Copying")))

    def _forget_table(self) -> None:
        self.shown = self.grid.sorting = self._on_top = None

    def _show(self, shown: Shown) -> None:
        if (source := self.session.source_table) is not None and source is shown.state.source_table:
            self.shown = shown
            self.card.show_table(shown.content.table, shown.content.prepared)
            remember_roles(source, self.session.settings)
            self.decisions.show_notices([n for n in shown.notices if not is_about_roles(n)])
            self._arrange()

    def _arrange(self) -> None:
        """Put the rows in order. Sorting much text takes long, and so goes to the background."""
        if self.shown is None or not self.isVisible():
            self.invalidate()
            return
        content, sorting = self.shown.content, self.grid.sorting
        visible = self.session.visible_rows if self.shows_own_rows else None
        on_top = self._on_top if self.shows_own_rows else None
        field = content.find(sorting.key) if sorting else None
        order = partial(content.row_ids, visible, sorting, on_top)
        is_text = field is not None and field.column is not None and not field.numeric
        if field is None or (not is_text and len(content.table) <= QUICK_SORT_ROWS):
            self._show_rows(content, order())
        else:
            self.compute(content.table, lambda _: order(), partial(self._show_rows, content))

    def _show_rows(self, content: Content, row_ids: Ints) -> None:
        self.session.view_jobs.cancel(self._show_rows)
        if self.shown and content is self.shown.content:
            self.view.show_content(content, row_ids)
            self._show_selection()
            self._mark_cell()

    def _mark_cell(self) -> None:
        grid = self.grid
        for position, row in cell_places(grid.content.table, self._cell_to_mark)[:1]:
            positions = [field.column and field.column.position for field in grid.content.fields]
            if position in positions and len(places := np.flatnonzero(grid.row_ids == row)):
                self.view.go_to(int(places[0]), positions.index(position))
        self._cell_to_mark = ""

    def _show_selection(self) -> None:
        if self.shown is None or not self.isVisible():
            self.invalidate()
        elif self.grid.content is self.shown.content:  # else it is still being sorted
            selection = self.session.selection if self.shows_own_rows else NO_ROWS
            self.view.show_selection(selection)
            self.footer.show_state(len(selection), self.grid.content)

    def _follow_prediction(self) -> None:
        new, present = self.modes.buttons[NEW], self.session.prediction is not None
        new.setVisible(present)
        if present or new.isChecked():
            self.modes.buttons[NEW if present else ORIGINAL].setChecked(True)

    def _show_sheets(self) -> None:
        table = self.session.table
        if table is not None and not self.session.busy:
            self.sheets.set_items(table.source.sheets, table.source.sheet or "")
        several = table is not None and len(table.source.sheets) > 1
        for widget in (self.sheets_label, self.sheets):
            widget.setVisible(several and self.modes.current != NEW)

    def _open_sheet(self, name: str) -> None:
        if self.session.table is not None and name != self.session.table.source.sheet:
            self.session.change(sheet=name, **dict.fromkeys(OF_ONE_SHEET))

    def _select(self, rows: Ints) -> None:
        if self.shows_own_rows:
            self.session.select(rows)

    def _correct(self, texts: dict[str, str]) -> None:
        if texts:
            self.session.change(corrections=self.session.settings.corrections | texts)

    def _restore(self, addresses: set[str]) -> None:
        corrections = self.session.settings.corrections.items()
        self.session.change(corrections={a: to for a, to in corrections if a not in addresses})

    def _take_back(self, numbers: Ints) -> None:
        session = self.session
        session.change(leave_out=np.setdiff1d(session.settings.leave_out, numbers))
        if session.result:
            session.run()

    def _open_column_menu(self, column: int, point: QPoint) -> None:
        menu = popup_menu(self)
        self._add_column_items(menu, column)
        menu.popup(point)

    def _open_cell_menu(self, column: int, point: QPoint) -> None:
        session, view, menu = self.session, self.view, popup_menu(self)
        index, marked = view.currentIndex(), set(view.marked_addresses())
        add_item(menu, tr("Copy"), self.copy)
        if view.grid.address(index):
            texts = view.pasted()
            add_item(menu, tr("Paste"), partial(self._correct, texts)).setEnabled(bool(texts))
            add_item(menu, tr("Correct this cell"), partial(view.edit, index))
        if marked & session.settings.corrections.keys():
            add_item(menu, tr("Restore what the source has"), partial(self._restore, marked))
        menu.addSeparator()
        if self.shows_own_rows and session.table is not None and len(session.selection):
            numbers = session.table.source_rows[session.selection]
            left_out = np.isin(numbers, session.settings.leave_out)
            if not left_out.all():
                add_item(menu, _leave_out_caption(session), session.leave_out_selection)
            if left_out.any():
                add_item(menu, tr("Take them back"), partial(self._take_back, numbers))
            to_top = partial(self.sort, view.grid.sorting, view.grid.selected)
            add_item(menu, tr("Bring the selected rows to the top"), to_top)
            menu.addSeparator()
        self._add_column_items(menu.addMenu(tr("This column")), column)
        menu.popup(point)

    def _add_column_items(self, menu: QMenu, column: int) -> None:
        fields, marked, now = self.grid.content.fields, self.view.marked()[1], self.grid.sorting
        # The menu is for all marked columns, if this is one and they are not just whole rows.
        meant = marked if column in marked and len(marked) < len(fields) else [column]
        columns = list(filter(None, (fields[k].column for k in meant)))
        if self.shows_own_rows and columns:
            add_column_choices(menu, self.session, columns)
            menu.addSeparator()
        for text, descending in ((tr("Sort ascending"), False), (tr("Sort descending"), True)):
            sorting = Sorting(fields[column].key, descending)
            add_item(menu, text, partial(self.sort, sorting), sorting == now)
        restore = add_item(menu, tr("Original order"), partial(self.sort, None))
        restore.setEnabled(now is not None or self._on_top is not None)
        if self.shows_own_rows:
            menu.addSeparator()
            self.filters.add_items(menu, fields[column])


class Footer(QWidget):
    """Offers what can be done with the selected rows, or else explains the colors of cells."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.count, self.legend = session, label(), label(role="muted")
        self.leave_out = button("", session.leave_out_selection, "link")
        self.deselect = button(tr("Clear the selection"), lambda: session.select(()), "link")
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setAlignment(widgets.RIGHT)
        hbox(self.count, self.leave_out, self.deselect, self.legend, parent=self, grow=self.legend)
        self.setFixedHeight(self.deselect.sizeHint().height())
        for widget in (self, self.legend):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_state(self, selected: int, content: Content) -> None:
        self.count.setText(tr("{count:,} selected", count=selected))
        self.leave_out.setText(_leave_out_caption(self.session))
        for widget in (self.count, self.leave_out, self.deselect):
            widget.setVisible(selected > 0)
        self.legend.setText("" if selected else _legend(content))


def _leave_out_caption(session: Session) -> str:
    return tr("Leave out and rerun") if session.result else tr("Leave out")


def _legend(content: Content) -> str:
    """The color and the meaning of each kind of marked cell that occurs, as HTML."""
    table, prepared = content.table, content.prepared
    codes = {notice.code for notice in (*table.notices, *(prepared.notices if prepared else ()))}
    occurs = {
        CellFlag.FILLED: codes & {"values_filled", "blanks_as_zeros"},
        CellFlag.CENSORED: "values_censored" in codes,
        CellFlag.WILD: prepared and prepared.wild,
        CellFlag.CORRECTED: any(isinstance(f, DataField) and f.corrections for f in content.fields),
    }
    entries = [(flag_color(flag), str(flag.value)) for flag, found in occurs.items() if found]
    if table.skipped or (prepared and prepared.left_out):
        entries.append((colors().disabled, tr("Left out")))
    return " &nbsp; ".join(f"<span style='color:{ink}'>■</span> {text}" for ink, text in entries)

"""Filtering the rows: by their kind in the result, or by a column's values as in a spreadsheet."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QDoubleValidator
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QListWidget, QListWidgetItem, QMenu

from engine.core.arrays import Bools, Floats, Ints
from engine.core.frozen import Frozen
from engine.core.messages import tr
from engine.core.progress import Progress
from engine.table.vocabulary import plain
from gui import widgets
from gui.panels.base import Panel
from gui.panels.grid.fields import DataField, GridField
from gui.panels.grid.view import GridView
from gui.panels.marker import marker_icon
from gui.state.document import ValueFilter
from gui.state.session import Session
from gui.widgets import Dialog, ItemRole, add_item, button, check_state, hbox, label, vbox

MOST_LISTED = 1000
CELLS_PER_BLOCK = 5000  # between two checks for a cancel


class DistinctValues(Frozen, eq=False):
    """A field's values as the grid shows them, each once, ascending, with the blank last."""

    texts: list[str]
    folded: list[str]  # to search in
    numbers: Floats  # what they are sorted by
    codes: Ints  # for each of the table's rows, the index of its value

    def containing(self, words: str) -> Bools:
        words = fold_case(words)
        return np.array([words in text for text in self.folded], bool)


_cache = WeakKeyDictionary[GridField, DistinctValues]()


def fold_case(text: str) -> str:
    return plain(text).casefold()


def distinct_values(field: GridField, progress: Progress) -> DistinctValues:
    if field in _cache:
        return _cache[field]
    keys = groups = field.sort_keys()
    if isinstance(field, DataField) and (cells := field.column.cells) is not None:
        seen, groups = dict[object, int](), np.empty(len(cells))  # keys cannot tell <0.1 from 0.1
        for start, _ in progress.each(range(0, len(cells), CELLS_PER_BLOCK)):
            block = slice(start, start + CELLS_PER_BLOCK)
            groups[block] = [seen.setdefault(cell, len(seen)) for cell in cells[block]]
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    # Groups of unlike cells may be shown alike, and then share a code.
    texts, numbers, codes = dict[str, int](), list[float](), np.empty(len(first_rows), np.intp)
    for group in np.argsort(keys[first_rows], kind="stable").tolist():
        progress.check()
        row = int(first_rows[group])
        codes[group] = texts.setdefault(field.text(row).strip(), len(texts))
        if len(numbers) < len(texts):
            numbers.append(keys[row])
    folded = list(map(fold_case, texts))
    _cache[field] = DistinctValues(list(texts), folded, np.array(numbers), codes[group_of_row])
    return _cache[field]


class ValueFilters(Panel):
    """The line that says how many rows pass the columns' filters. It also sets these filters."""

    def __init__(self, session: Session, view: GridView) -> None:
        super().__init__(session)
        self.grid, self.count = view.grid, label(role="muted")
        clear = button(tr("Clear the filters"), partial(self._set_filters, []), "link")
        hbox(self.count, clear, None, parent=self)
        view.content_shown.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        grid, table = self.grid, self.session.table
        # The session's filters do not apply to new rows.
        applies = table is not None and grid.content.table.source_rows is table.source_rows
        grid.filtered = frozenset(each.key for each in self.session.row_filter.columns if applies)
        self.setVisible(bool(grid.filtered))
        counts = {"count": len(grid.row_ids), "total": len(grid.content.table)}
        self.count.setText(tr("The filter shows {count:,} of {total:,} rows.", **counts))

    def add_items(self, menu: QMenu, field: GridField) -> None:
        filtered = field.key in self.grid.filtered
        add_item(menu, tr("Filter by values…"), partial(self.ask, field), filtered)
        if filtered:
            add_item(menu, tr("Clear this filter"), partial(self._filter, field, None))

    def ask(self, field: GridField) -> "ValuesDialog":
        passing = {each.key: each.passing for each in self.session.row_filter.columns}
        dialog = ValuesDialog(self, field, passing.get(field.key))
        dialog.accepted.connect(lambda: self._filter(field, dialog.passing))
        self.session.views_outdated.connect(dialog.reject)
        dialog.open()
        self.compute(self.grid.content.table, partial(distinct_values, field), dialog.show_values)
        return dialog

    def _filter(self, field: GridField, passing: Bools | None) -> None:
        filters = [each for each in self.session.row_filter.columns if each.key != field.key]
        if passing is not None and not passing.all():
            filters.append(ValueFilter(field.key, passing, of_result=field.key[0] != "data"))
        self._set_filters(filters)

    def _set_filters(self, filters: list[ValueFilter]) -> None:
        self.session.set_filter(replace(self.session.row_filter, columns=tuple(filters)))


class ValuesDialog(Dialog):
    """Lists a field's values. One passes if it is checked, and matches the search and limits."""

    def __init__(self, parent: Panel, field: GridField, passing: Bools | None) -> None:
        super().__init__(parent, tr("Filter by {name}", name=field.title))
        self.resize(340, 460)
        self._passed_before = passing
        self.search = QLineEdit(placeholderText=tr("Find a value"), clearButtonEnabled=True)
        self.low = QLineEdit(placeholderText=tr("At least"))
        self.high = QLineEdit(placeholderText=tr("At most"))
        self.list, self.note = QListWidget(), label(tr("Searching…"), "muted", wrap=True)
        self.list.setStyleSheet("QListView::item { min-height: 22px; }")
        every = button(tr("Select all"), partial(self.check_all, True), "link")
        none = button(tr("Select none"), partial(self.check_all, False), "link")
        self.links = widgets.frame(hbox(every, none, None))
        parts = self.search, hbox(self.low, self.high), self.links, self.list, self.note
        vbox(*parts, self.buttons, parent=self, margin=12)
        for limit in (self.low, self.high):
            limit.setValidator(validator := QDoubleValidator(self))
            validator.setLocale(QLocale.c())
            limit.setVisible(field.numeric)
        for widget in (self.links, self.ok):
            widget.setEnabled(False)  # until the values are known

    @property
    def passing(self) -> Bools:
        return (self.checked & self.matching)[self.values.codes]

    def show_values(self, values: DistinctValues) -> None:
        self.values, self.counts = values, np.bincount(values.codes)
        self.checked = np.full(len(values.texts), self._passed_before is None)
        if self._passed_before is not None:
            self.checked[values.codes[self._passed_before]] = True
        for box in (self.search, self.low, self.high):
            box.textChanged.connect(self._list_matches)
        self.list.itemChanged.connect(self._note_check)
        self.links.setEnabled(True)
        self._list_matches()

    def check_all(self, checked: bool) -> None:
        self.checked[self.matching] = checked
        self._list_matches()

    def _list_matches(self) -> None:
        self.matching = self.values.containing(self.search.text().strip())
        for box, sign in ((self.low, 1), (self.high, -1)):
            limit, given = QLocale.c().toDouble(box.text())
            if given:
                self.matching &= sign * self.values.numbers >= sign * limit
        with QSignalBlocker(self.list):
            self.list.clear()
            for code in np.flatnonzero(self.matching)[:MOST_LISTED].tolist():
                text = self.values.texts[code] or tr("(blank)")
                item = QListWidgetItem(f"{text}   ({self.counts[code]:,})", self.list)
                item.setData(ItemRole.UserRole, code)
                item.setCheckState(check_state(self.checked[code]))
        self._show_count()

    def _note_check(self, item: QListWidgetItem) -> None:
        self.checked[item.data(ItemRole.UserRole)] = item.checkState() == Qt.CheckState.Checked
        self._show_count()

    def _show_count(self) -> None:
        rows, count = int(self.counts[self.checked & self.matching].sum()), int(self.matching.sum())
        note = tr("{count:row|rows}", count=rows)
        cut = tr(
            "The first {most:,} of {count:,} values are listed.", most=MOST_LISTED, count=count
        )
        self.note.setText(f"{note}\n{cut}" if count > MOST_LISTED else note)
        self.ok.setEnabled(rows > 0)


class FilterBar(Panel):
    """Chooses which rows the grid and the plots show: all, ambiguous, unusual, or one cluster's."""

    KINDS = ("all", "ambiguous", "unusual", "cluster")  # by item; all from the fourth are clusters

    def __init__(self, session: Session) -> None:
        signals = session.result_changed, session.styles_changed, session.filter_changed
        super().__init__(session, *signals)
        tip = tr("Show only some rows, in the table and in the plots.")
        self.box = widgets.ComboBox(tr("Rows to show"), tip, letters=10)
        self.threshold = QDoubleSpinBox(minimum=0.05, maximum=1, singleStep=0.05, prefix="< ")
        tip = tr("A row is ambiguous if its highest membership is below this.")
        widgets.described(self.threshold, tip, tip).setKeyboardTracking(False)
        hbox(self.box, self.threshold, parent=self, spacing=4)
        self.box.activated.connect(self._choose)
        self.threshold.valueChanged.connect(self._set_threshold)

    def refresh(self) -> None:
        now = self.session.row_filter
        self.box.set_items([tr("All rows"), tr("Ambiguous rows"), tr("Unusual rows")])
        if result := self.session.result:
            for style, name in zip(result.styles, result.names, strict=True):
                self.box.addItem(marker_icon(style), name)
        self.box.setCurrentIndex(self.KINDS.index(now.kind) + now.cluster)
        self.threshold.setValue(now.threshold)
        self.threshold.setVisible(now.kind == "ambiguous")

    def _choose(self, index: int) -> None:
        kind, cluster = self.KINDS[min(index, 3)], max(index - 3, 0)
        self.session.set_filter(replace(self.session.row_filter, kind=kind, cluster=cluster))

    def _set_threshold(self, threshold: float) -> None:
        if threshold != self.session.row_filter.threshold:
            self.session.set_filter(replace(self.session.row_filter, threshold=threshold))

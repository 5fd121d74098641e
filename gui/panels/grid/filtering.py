"""Filtering the rows by a column's values, as in a spreadsheet."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QDoubleValidator
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QVBoxLayout,
)

from engine.core.arrays import Bools
from engine.core.messages import tr
from gui.panels.base import Panel
from gui.panels.grid.fields import GridField
from gui.panels.grid.values import Distinct, distinct
from gui.panels.grid.view import GridView
from gui.state.row_filter import ValueFilter
from gui.state.session import Session
from gui.widgets import add_item, button, fill, label

MOST_LISTED = 1000
_STATES = Qt.CheckState.Unchecked, Qt.CheckState.Checked


class ValueFilters(Panel):
    """Says how many rows pass, while any column is filtered, and brings the columns' menu items."""

    def __init__(self, session: Session, view: GridView) -> None:
        super().__init__(session)
        self.view, self.count = view, label(role="muted")
        clear = button(tr("Clear the filters"), self._clear, "link")
        fill(QHBoxLayout(self), self.count, clear, None)
        view.content_shown.connect(self.refresh)
        self.hide()

    @property
    def _filters(self) -> tuple[ValueFilter, ...]:
        """None for new rows, which the session does not filter."""
        table, own = self.view.grid.content.table, self.session.table
        linked = own is not None and table.source_rows is own.source_rows
        return self.session.row_filter.columns if linked else ()

    def refresh(self) -> None:
        grid, filters = self.view.grid, self._filters
        grid.filtered = frozenset(each.key for each in filters)
        self.setVisible(bool(filters))
        counts = {"count": len(grid.lines), "total": len(grid.content.table)}
        self.count.setText(tr("The filter shows {count:,} of {total:,} rows.", **counts))

    def add_items(self, menu: QMenu, field: GridField) -> None:
        filtered = field.key in self.view.grid.filtered
        add_item(menu, tr("Filter by values…"), partial(self.ask, field), filtered)
        if filtered:
            add_item(menu, tr("Clear this filter"), partial(self._set, field, None))

    def ask(self, field: GridField) -> "ValuesDialog":
        passing = next((each.passing for each in self._filters if each.key == field.key), None)
        dialog = ValuesDialog(self, field, passing)
        dialog.accepted.connect(lambda: self._set(field, dialog.passing))
        for signal in (self.session.table_changed, self.session.result_changed):
            signal.connect(dialog.reject)
        dialog.open()
        self.compute(self.view.grid.content.table, partial(distinct, field), dialog.show_values)
        return dialog

    def _set(self, field: GridField, passing: Bools | None) -> None:
        kept = [each for each in self._filters if each.key != field.key]
        if passing is not None and not passing.all():
            kept.append(ValueFilter(field.key, passing, of_result=field.key[0] != "data"))
        self.session.set_filter(self.session.row_filter.with_columns(kept))

    def _clear(self) -> None:
        self.session.set_filter(self.session.row_filter.with_columns([]))


class ValuesDialog(QDialog):
    """The rows that pass have a value that is checked, and that the search and the limits leave."""

    def __init__(self, parent: Panel, field: GridField, passing: Bools | None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Filter by {name}", name=field.title))
        self.resize(340, 460)
        self._before = passing
        self.search = QLineEdit(placeholderText=tr("Find a value"), clearButtonEnabled=True)
        self.low = QLineEdit(placeholderText=tr("At least"))
        self.high = QLineEdit(placeholderText=tr("At most"))
        self.list, self.note = QListWidget(), label(tr("Searching…"), "muted", wrap=True)
        self.list.setStyleSheet("QListView::item { min-height: 22px; }")
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.every = button(tr("Select all"), partial(self.check_all, True), "link")
        self.none = button(tr("Select none"), partial(self.check_all, False), "link")
        limits = fill(QHBoxLayout(), self.low, self.high)
        links = fill(QHBoxLayout(), self.every, self.none, None)
        parts = self.search, limits, links, self.list, self.note, self.buttons
        fill(QVBoxLayout(self), *parts, margin=12, spacing=6)
        for limit in (self.low, self.high):
            limit.setValidator(validator := QDoubleValidator(self))
            validator.setLocale(QLocale.c())
            limit.setVisible(field.numeric)
        self._enable(False)

    @property
    def passing(self) -> Bools:
        return (self.checked & self.matching)[self.values.codes]

    def show_values(self, values: Distinct) -> None:
        self.values, self.counts = values, np.bincount(values.codes)
        self.checked = np.full(len(values.texts), self._before is None)
        if self._before is not None:
            self.checked[values.codes[self._before]] = True
        for box in (self.search, self.low, self.high):
            box.textChanged.connect(self._narrow)
        self.list.itemChanged.connect(self._follow)
        self._enable(True)
        self._narrow()

    def check_all(self, checked: bool) -> None:
        self.checked[self.matching] = checked
        self._list()

    def _enable(self, ready: bool) -> None:
        self.ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        for widget in (self.every, self.none, self.ok):
            widget.setEnabled(ready)

    def _narrow(self) -> None:
        self.matching = self.values.containing(self.search.text().strip())
        for box, side in ((self.low, 1), (self.high, -1)):
            limit, given = QLocale.c().toDouble(box.text())
            if given:
                self.matching &= side * self.values.numbers >= side * limit
        self._list()

    def _list(self) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            for code in np.flatnonzero(self.matching)[:MOST_LISTED].tolist():
                text = self.values.texts[code] or tr("(blank)")
                item = QListWidgetItem(f"{text}   ({self.counts[code]:,})", self.list)
                item.setData(Qt.ItemDataRole.UserRole, code)
                item.setCheckState(_STATES[bool(self.checked[code])])
        self._count()

    def _follow(self, item: QListWidgetItem) -> None:
        self.checked[item.data(Qt.ItemDataRole.UserRole)] = item.checkState() == _STATES[True]
        self._count()

    def _count(self) -> None:
        rows = int(self.counts[self.checked & self.matching].sum())
        notes = [tr("{count:row|rows}", count=rows)]
        if (count := int(self.matching.sum())) > MOST_LISTED:
            notes.append(
                tr(
                    "The first {most:,} of {count:,} values are listed.",
                    most=MOST_LISTED,
                    count=count,
                )
            )
        self.note.setText("\n".join(notes))
        self.ok.setEnabled(rows > 0)

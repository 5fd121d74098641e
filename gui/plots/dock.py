"""The panel at the right of the window, which lists the plots and keeps one of them up to date."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.clustering.model import Prediction
from engine.core.arrays import Ints
from engine.core.formats import one_line
from engine.core.messages import Fix, Text, tr
from engine.field import required
from engine.result import Result
from engine.table.table import Role
from gui.plots.canvas import NOTHING, Canvas
from gui.plots.catalog import RESULT_PLOTS, TABLE_PLOTS, best_plot, plots_for
from gui.plots.figure import Figure, Options, Placeholder, Plot, PlotData, PlotOption
from gui.state.session import Session
from gui.widgets import (
    ComboBox,
    Fold,
    button,
    check_box,
    described,
    hbox,
    label,
    refill,
    tooltip,
    vbox,
)

OUTDATED_FOR = 250  # milliseconds for which the old figure may stay while the next is built
MOST_MEMBERSHIPS = 5  # in a row's tooltip


class PlotChoices(Struct):
    """What the user chose to see. It outlasts the panel, which a new language or theme rebuilds."""

    plots: dict[bool, Plot] = field(default_factory=dict)  # by whether there is a result
    options: dict[Plot, dict[str, str | bool]] = field(default_factory=lambda: defaultdict(dict))


_choices: WeakKeyDictionary[Session, PlotChoices] = WeakKeyDictionary()


class PlotPanel(QWidget):
    """Follows the session, builds the chosen figure in the background, and shows it on a canvas."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.choices = session, _choices.setdefault(session, PlotChoices())
        self.plots: list[Plot] = []
        self._data: PlotData | None = None  # the session's latest
        self._shown_data: PlotData | None = None  # that of the figure on the canvas
        self._zoom_key: object = None  # the zoom is kept as long as this stays the same
        self._stale = True  # no figure was built, since the panel was hidden
        self.chooser, self.options, self.canvas = ComboBox(tr("Plot")), OptionsBar(), Canvas()
        self.chooser.currentIndexChanged.connect(self._choose)
        self.options.changed.connect(self._request_figure)
        self.canvas.row_text, self.canvas.start_job = self._row_text, session.start
        self.canvas.picked.connect(self._select_rows)
        self.canvas.clicked.connect(self._select_cluster)
        self.canvas.slid.connect(self._change_settings)
        tip = tr("Copy the plot as a picture, on white.")
        self.copy_button = button(tr("Copy"), self.canvas.copy, tip=tip)
        tip = tr("Save the plot as PNG, SVG or PDF, on white.")
        self.save_button = button(tr("Save…"), self.canvas.ask_to_save, tip=tip)
        self.hint = label("", "muted", wrap=True)
        buttons = self.options.fold, self.copy_button, self.save_button
        top = hbox(self.chooser, *buttons, grow=self.chooser)
        vbox(top, self.options, self.canvas, self.hint, parent=self, margin=8, grow=self.canvas)
        self._wait_timer = QTimer(self, singleShot=True, interval=OUTDATED_FOR)
        self._wait_timer.timeout.connect(self._show_progress)
        changes = session.table_changed, session.result_changed, session.styles_changed
        for changed in (*changes, session.prediction_changed, session.filter_changed):
            changed.connect(self._refresh)
        session.settings_changed.connect(self._follow_settings)
        session.opened.connect(self._forget_choices)
        session.view_wanted.connect(self._show_plot_by_key)
        session.selection_changed.connect(self._follow_selection)
        self._refresh()

    @property
    def plot(self) -> Plot | None:
        """The plot that the user chose if it applies, or else the one that suits best."""
        wanted = self.choices.plots.get(bool(self.session.result))
        if wanted not in self.plots and self._data and self._data.result_or_none:
            wanted = best_plot(self._data)
        return wanted if wanted in self.plots else next(iter(self.plots), None)

    def show_plot(self, plot: Plot) -> None:
        self.choices.plots[bool(self.session.result)] = plot
        self._request_figure()

    def showEvent(self, event: QEvent) -> None:
        if self._stale:
            self._request_figure()
        else:
            self._follow_selection()

    def _refresh(self) -> None:
        session, table, old = self.session, self.session.table, self._data
        state = session.settings, session.result, session.prediction, session.visible_rows
        self._data = None if table is None else PlotData(table, *state)
        if old and table is not None and old.table.source_rows is not table.source_rows:
            self._show_message(NOTHING.text)  # the old figure's rows are those of another table
        plots = plots_for(self._data) if self._data else []
        if plots != self.plots:  # or else the list is left alone, since it may be open
            self.plots = plots
            self._fill_chooser()
        self._request_figure()

    def _fill_chooser(self) -> None:
        with QSignalBlocker(self.chooser):
            self.chooser.clear()
            for k, plot in enumerate(self.plots):
                self.chooser.addItem(str(plot.title), k)
                self.chooser.setItemData(k, tooltip(plot.help), Qt.ItemDataRole.ToolTipRole)
            if 0 < (count := sum(plot in RESULT_PLOTS for plot in self.plots)) < len(self.plots):
                self.chooser.insertSeparator(count)

    def _forget_choices(self) -> None:
        self.choices = _choices[self.session] = PlotChoices()
        self._request_figure()

    def _show_plot_by_key(self, key: str) -> None:
        """Show a plot now, or as soon as there is a result that it applies to."""
        self.choices.plots[True] = next(plot for plot in RESULT_PLOTS if plot.key == key)
        self._request_figure()

    def _follow_settings(self) -> None:
        if self._data and not self._data.same_preparation(self.session.settings):
            self._refresh()

    def _choose(self) -> None:
        if (k := self.chooser.currentData()) is not None and self.plots[k] is not self.plot:
            self.show_plot(self.plots[k])

    def _request_figure(self) -> None:
        plot, data, self._stale = self.plot, self._data, not self.isVisible()
        self.chooser.setEnabled(plot is not None)
        if plot is None or data is None:
            self.options.show_options((), {})
            self._show_message(NOTHING.text)
            return
        self.chooser.setCurrentIndex(self.chooser.findData(self.plots.index(plot)))
        self.chooser.setToolTip(tooltip(plot.help))
        self.canvas.outdated = True
        self.options.show_options(plot.options(data), self.choices.options[plot])
        if not self._stale:
            self._wait_timer.start()
            options = self.options.values
            self.session.view_jobs.compute(
                lambda progress: plot.build(replace(data, progress=progress), options),
                partial(self._show_figure, plot, data, options),
                lambda error: self._show_message(error.message),
            )

    def _show_figure(self, plot: Plot, data: PlotData, options: Options, figure: Figure) -> None:
        if data is not self._data:
            return
        canvas, result, new = self.canvas, data.result_or_none, data.prediction
        zoom_key = plot, options, result and id(result.model), id(new)
        keep_zoom = self._shown_data is not None and zoom_key == self._zoom_key
        self._zoom_key, self._shown_data = zoom_key, data
        canvas.setAccessibleName(str(plot.title))
        canvas.inputs = placement.inputs if (placement := new or result) else (data.table.source,)
        canvas.selected = None
        canvas.show_figure(figure, keep_zoom)
        self._follow_selection()
        hint = str(plot.help)
        if data.visible is not None and (figure.links or plot in TABLE_PLOTS):
            counts = {"count": len(data.visible), "total": len(data.table)}
            hint = tr("The filter shows {count:,} of {total:,} rows.", **counts)
        elif any(axes.zoomable for axes in canvas.axes):
            hint = tr("Drag to select, scroll to zoom, right-drag to move, double-click to reset.")
        self._finish(hint)

    def _show_progress(self) -> None:
        job = self.session.view_jobs.current
        share = job.share if job and job.kind == self._show_figure else 0
        self._show_message(Text("Drawing… {share:.0%}", share=share) if share else Text("Drawing…"))
        if job:
            self._wait_timer.start()

    def _show_message(self, text: Text) -> None:
        self._shown_data = None
        self.canvas.show_figure(Placeholder(text))
        self._finish("")

    def _finish(self, hint: str) -> None:
        """Stop waiting, and bring the hint and the buttons in line with the canvas."""
        self._wait_timer.stop()
        self.hint.setText(hint)
        self.copy_button.setEnabled(self._shown_data is not None)
        self.save_button.setEnabled(self._shown_data is not None)

    def _follow_selection(self) -> None:
        if self.isVisible():
            rows, table = self.session.selection, self.session.table
            selected = np.bincount(rows, minlength=len(table)) > 0 if table and len(rows) else None
            self.canvas.show_selection(selected)

    def _select_rows(self, rows: Ints, adding: bool) -> None:
        selection = self.session.selection
        if adding and len(rows) == 1 and rows[0] in selection:
            self.session.select(selection[selection != rows[0]])
        else:
            self.session.select(np.concatenate([selection, rows]) if adding else rows)

    def _select_cluster(self, cluster: int, adding: bool) -> None:
        if data := self._shown_data:
            rows = data.result.prepared.rows[data.result.assignment.labels == cluster]
            self._select_rows(rows[data.shown(rows)], adding)

    def _change_settings(self, changes: dict[str, object]) -> None:
        if plot := self.plot:
            self.session.apply_fix(Fix(plot.title, changes))

    def _row_text(self, row: int, new: bool) -> str:
        """The name, known class and highest memberships of a used row, or of a `new` one."""
        data = required(self._shown_data)
        placement, names = (new and data.prediction) or data.result, data.result.names
        table, assignment = placement.table, placement.assignment
        entry = int(np.searchsorted(placement.prepared.rows, row))
        name, number = table.row_name(row), int(table.source_rows[row])
        if table.with_role(Role.ID) and name != str(number):
            lines = [tr("{name} (row {number})", name=name, number=number)]
        else:
            lines = [tr("Row {number}", number=number)]
        if isinstance(placement, Prediction):
            far = placement.far[entry]
            lines.append(tr("New row, far from every cluster") if far else tr("New row"))
        if table.label and (known := table.label.text(row)):
            lines.append(tr("{name}: {value}", name=table.label.name, value=known))
        if (assigned := assignment.labels[entry]) < 0:
            lines.append(tr("No cluster"))
        memberships = assignment.memberships[entry]
        for cluster in np.argsort(-memberships, kind="stable")[:MOST_MEMBERSHIPS]:
            if memberships[cluster] > 0:
                lines.append(f"{memberships[cluster]:.3f}   {names[cluster]}")
        if assignment.corrected is not None and assignment.corrected[entry]:
            lines.append(tr("Moved to {name} by its neighbors", name=names[assigned]))
        if isinstance(placement, Result):
            lines += (line for f in placement.fields for line in f.tooltip(placement, row))
        return "\n".join(filter(None, lines))


class OptionsBar(QWidget):
    """A plot's options, folded away unless they have one list, such as the page of columns."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.controls: dict[str, QWidget] = {}
        self._options: Sequence[PlotOption] = ()
        # What the user chose. A list's choice is its label, which outlasts a change of columns.
        self._memory: dict[str, str | bool] = {}
        self._lists, self._boxes = hbox(), hbox(spacing=12)
        vbox(self._lists, self._boxes, parent=self)
        tip = tr("What the axes show, and what else is drawn.")
        self.fold = described(Fold(tr("Options"), body=self), tip=tip)  # for the owner to place

    @property
    def values(self) -> Options:
        return {option.name: self._value(option) for option in self._options}

    def show_options(self, options: Sequence[PlotOption], memory: dict[str, str | bool]) -> None:
        if options == self._options and memory is self._memory:
            return
        self._options, self._memory, self.controls = options, memory, {}
        refill(self._lists)
        refill(self._boxes)
        lists = [option for option in options if len(option.items) > 1]
        for option in lists:
            self.controls[option.name] = combo = ComboBox(option.label, option.help)
            combo.addItems([one_line(text) for text in option.items])
            combo.setCurrentIndex(list(option.items.values()).index(self._value(option)))
            combo.currentIndexChanged.connect(partial(self._remember, option))
            self._lists.addWidget(label(option.label, "muted"))
            self._lists.addWidget(combo, 1)
        row = self._boxes if len(lists) > 1 else self._lists
        for option in (option for option in options if not option.items):
            box = check_box(option.label, self._value(option), option.help)
            box.toggled.connect(partial(self._remember, option))
            row.addWidget(box)
            self.controls[option.name] = box
        if len(lists) != 1:
            row.addStretch(1)
        foldable = bool(self.controls) and len(lists) != 1
        self.fold.setVisible(foldable)
        self.setVisible(self.fold.isChecked() if foldable else bool(self.controls))

    def _value(self, option: PlotOption) -> Any:
        if option.items:
            return option.items.get(str(self._memory.get(option.name)), option.default)
        return self._memory.get(option.name, option.default)

    def _remember(self, option: PlotOption, state: int) -> None:
        self._memory[option.name] = list(option.items)[state] if option.items else bool(state)
        self.changed.emit()

"""The panel that offers the plots that apply, and keeps the one in view up to date."""

from collections import defaultdict
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.core.arrays import Bools, Ints
from engine.core.frozen import Frozen
from engine.core.messages import Fix, InputError, Text, tr
from engine.core.progress import Progress
from gui.plots.canvas import Canvas
from gui.plots.catalog import OF_RESULT, OF_TABLE, best_plot, plots_for
from gui.plots.figure import Chosen, Figure, Placeholder, Plot, Subject
from gui.plots.options_bar import OptionsBar
from gui.plots.row_text import row_text
from gui.state.session import Session
from gui.widgets import ComboBox, button, fill, label, tooltip

PATIENCE = 250  # milliseconds for which an outdated figure may stay while the next is built


class PlotChoices(Struct):
    """What the user chose to see, before and after there is a result."""

    before: Plot = OF_TABLE[0]
    after: Plot | None = None
    options: dict[Plot, dict[str, str | bool]] = field(default_factory=lambda: defaultdict(dict))


class FigureRequest(Frozen):
    plot: Plot
    subject: Subject
    chosen: Chosen

    def build(self, progress: Progress) -> tuple["FigureRequest", Figure]:
        return self, self.plot.build(replace(self.subject, progress=progress), self.chosen)

    def same_axes(self, other: "FigureRequest") -> bool:
        ours, theirs = self.subject.found, other.subject.found
        same_fit = bool(ours and theirs and ours.model is theirs.model)
        same_rows = same_fit and self.subject.prediction is other.subject.prediction
        return same_rows and (self.plot, self.chosen) == (other.plot, other.chosen)


# Kept apart from the panel, which is built anew for another language or theme.
_choices: WeakKeyDictionary[Session, PlotChoices] = WeakKeyDictionary()


class PlotPanel(QWidget):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session, self.choices = session, _choices.setdefault(session, PlotChoices())
        self.plots: list[Plot] = []
        self._subject: Subject | None = None
        self._shown: FigureRequest | None = None
        self._stale = True
        self._build_widgets()
        self._impatience = QTimer(self, singleShot=True, interval=PATIENCE)
        self._impatience.timeout.connect(self._show_waiting)
        for signal in (
            session.table_changed,
            session.result_changed,
            session.styles_changed,
            session.prediction_changed,
            session.filter_changed,
        ):
            signal.connect(self._refresh)
        session.settings_changed.connect(self._follow_settings)
        session.opened.connect(self._forget_choices)
        session.view_wanted.connect(self._bring_forward)
        session.selection_changed.connect(self._follow_selection)
        self._refresh()

    @property
    def plot(self) -> Plot | None:
        """The plot that the user chose if it applies, or else the one that suits best."""
        wanted = self.choices.after if self.session.result else self.choices.before
        if wanted not in self.plots and self._subject and self._subject.found:
            wanted = best_plot(self._subject)
        return wanted if wanted in self.plots else next(iter(self.plots), None)

    def show_plot(self, plot: Plot) -> None:
        if self.session.result:
            self.choices.after = plot
        else:
            self.choices.before = plot
        self._request()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._request()
        else:
            self._follow_selection()

    def _build_widgets(self) -> None:
        self.chooser, self.options, self.canvas = ComboBox(), OptionsBar(), Canvas()
        self.chooser.setAccessibleName(tr("Plot"))
        self.chooser.currentIndexChanged.connect(self._choose)
        self.options.changed.connect(self._request)
        self.canvas.row_text, self.canvas.start = self._row_text, self.session.start
        self.canvas.picked.connect(self._select)
        self.canvas.clicked.connect(self._select_cluster)
        self.canvas.slid.connect(self._adjust)
        self.copy_button = button(tr("Copy"), self.canvas.copy)
        self.copy_button.setToolTip(tooltip(tr("Copy the plot as a picture, on white.")))
        self.save_button = button(tr("Save…"), self.canvas.ask_to_save)
        self.save_button.setToolTip(tooltip(tr("Save the plot as PNG, SVG or PDF, on white.")))
        self.hint = label("", "muted", wrap=True)
        top = fill(
            QHBoxLayout(), self.chooser, self.options.fold, self.copy_button, self.save_button
        )
        top.setStretch(0, 1)
        column = fill(QVBoxLayout(self), top, self.options, self.canvas, self.hint, margin=8)
        column.setStretch(2, 1)

    def _refresh(self) -> None:
        session, table, old = self.session, self.session.table, self._subject
        self._subject = None
        if table is not None:
            parts = session.settings, session.result, session.prediction, session.visible_rows
            self._subject = Subject(table, *parts)
        if table is None or (old and old.table.source_rows is not table.source_rows):
            self._show_message(Text("Nothing to show yet."))
        self._offer(plots_for(self._subject) if self._subject else [])
        self._request()

    def _offer(self, plots: list[Plot]) -> None:
        if plots == self.plots:  # the list may be open
            return
        self.plots = plots
        with QSignalBlocker(self.chooser):
            self.chooser.clear()
            for k, plot in enumerate(plots):
                if k and plot in OF_TABLE and plots[k - 1] in OF_RESULT:
                    self.chooser.insertSeparator(k)
                self.chooser.addItem(str(plot.title), k)
                last = self.chooser.count() - 1
                self.chooser.setItemData(last, tooltip(plot.help), Qt.ItemDataRole.ToolTipRole)

    def _forget_choices(self) -> None:
        """Another file opens on the plot that suits it."""
        self.choices = _choices[self.session] = PlotChoices()
        self._request()

    def _bring_forward(self, key: str) -> None:
        """Show the plot with this key, now or as soon as there is a result that it applies to."""
        self.choices.after = next(plot for plot in OF_RESULT if plot.key == key)
        self._request()

    def _follow_settings(self) -> None:
        if self._subject and not self._subject.prepared_alike(self.session.settings):
            self._refresh()

    def _choose(self) -> None:
        if (k := self.chooser.currentData()) is not None and self.plots[k] is not self.plot:
            self.show_plot(self.plots[k])

    def _request(self) -> None:
        plot, subject = self.plot, self._subject
        self._stale = not self.isVisible()
        self.chooser.setEnabled(plot is not None)
        if plot is None or subject is None:
            self.options.show_options((), {})
            self._show_message(Text("Nothing to show yet."))
            return
        self.chooser.setCurrentIndex(self.chooser.findData(self.plots.index(plot)))
        self.chooser.setToolTip(tooltip(plot.help))
        self.canvas.outdated = True
        self.options.show_options(plot.options(subject), self.choices.options[plot])
        if not self._stale:
            self._impatience.start()
            request = FigureRequest(plot, subject, self.options.chosen)
            self.session.view_jobs.compute(request.build, self._show, self._show_error)

    def _show(self, built: tuple[FigureRequest, Figure]) -> None:
        request, figure = built
        if request.subject is not self._subject:
            return
        self._impatience.stop()
        keep_view = self._shown is not None and request.same_axes(self._shown)
        self._shown = request
        self.canvas.name = str(request.plot.title)
        self.canvas.setAccessibleName(self.canvas.name)
        shown = request.subject.prediction or request.subject.found
        self.canvas.inputs = shown.inputs if shown else (request.subject.table.source,)
        self.canvas.table, self.canvas.selected = request.subject.table, self._selected()
        self.canvas.show_figure(figure, keep_view)
        self.hint.setText(self._advice(request))
        self._allow_export(True)

    def _advice(self, request: FigureRequest) -> str:
        visible, total = request.subject.visible, len(request.subject.table)
        if visible is not None and (self.canvas.figure.links or request.plot in OF_TABLE):
            return tr(
                "The filter shows {count:,} of {total:,} rows.", count=len(visible), total=total
            )
        if any(chart.axes.zooms for chart in self.canvas.charts):
            return tr("Drag to select, scroll to zoom, right-drag to move, double-click to reset.")
        return str(request.plot.help)

    def _show_waiting(self) -> None:
        job = self.session.view_jobs.current
        share = job.share if job and job.kind == self._show else 0
        self._show_message(Text("Drawing… {share:.0%}", share=share) if share else Text("Drawing…"))
        if job:
            self._impatience.start()

    def _show_error(self, error: InputError) -> None:
        self._show_message(error.message)

    def _show_message(self, text: Text) -> None:
        self._impatience.stop()
        self._shown = None
        self.canvas.show_figure(Placeholder(text))
        self.hint.clear()
        self._allow_export(False)

    def _allow_export(self, allowed: bool) -> None:
        self.copy_button.setEnabled(allowed)
        self.save_button.setEnabled(allowed)

    def _selected(self) -> Bools | None:
        if self.session.table is None or not len(self.session.selection):
            return None
        selected = np.zeros(len(self.session.table), bool)
        selected[self.session.selection] = True
        return selected

    def _follow_selection(self) -> None:
        if self.isVisible():
            self.canvas.show_selection(self._selected())

    def _select(self, rows: Ints, adding: bool) -> None:
        selection = self.session.selection
        if adding and len(rows) == 1 and rows[0] in selection:
            self.session.select(selection[selection != rows[0]])
        else:
            self.session.select(np.concatenate([selection, rows]) if adding else rows)

    def _select_cluster(self, cluster: int, adding: bool) -> None:
        if self._shown:
            subject = self._shown.subject
            rows = subject.result.prepared.rows[subject.result.assignment.labels == cluster]
            self._select(rows[subject.shown(rows)], adding)

    def _adjust(self, changes: dict[str, object]) -> None:
        if plot := self.plot:
            self.session.apply_fix(Fix(plot.title, changes))

    def _row_text(self, row: int, new: bool) -> str:
        assert self._shown
        subject = self._shown.subject
        placement = subject.prediction if new and subject.prediction else subject.result
        return row_text(placement, row, subject.result.names)

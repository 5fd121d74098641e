"""The controls for a plot's options."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.core.formats import one_line
from engine.core.messages import tr
from gui.plots.figure import Options, PlotOption
from gui.widgets import ComboBox, Fold, check_box, described, hbox, label, refill, vbox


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

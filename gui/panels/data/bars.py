"""What stands around the data table: the filter, the decisions, the selection and the legend."""

from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from engine.core.messages import Notice, tr
from gui.panels.base import Panel
from gui.panels.grid.fields import CellFlag
from gui.panels.grid.painting import flag_color
from gui.panels.marker import marker_icon
from gui.panels.notices import NoticeList
from gui.platform.theme import colors
from gui.state.row_filter import RowFilter
from gui.state.session import Session
from gui.widgets import ComboBox, Fold, button, fill, label, scroll_area, tooltip

TALLEST_DECISIONS = 132


class FilterBar(Panel):
    """Which rows the table and the plots show."""

    def __init__(self, session: Session) -> None:
        signals = session.result_changed, session.styles_changed, session.filter_changed
        super().__init__(session, *signals)
        self.box, self._filters = ComboBox(), list[RowFilter]()
        self.box.setMinimumContentsLength(10)
        self.box.setAccessibleName(tr("Rows to show"))
        self.box.setToolTip(tooltip(tr("Show only some rows, in the table and in the plots.")))
        self.threshold = QDoubleSpinBox(minimum=0.05, maximum=1, singleStep=0.05, prefix="< ")
        self.threshold.setKeyboardTracking(False)
        meaning = tr("A row is ambiguous if its highest membership is below this.")
        self.threshold.setAccessibleName(meaning)
        self.threshold.setToolTip(tooltip(meaning))
        fill(QHBoxLayout(self), self.box, self.threshold, spacing=4)
        self.box.activated.connect(self._choose)
        self.threshold.valueChanged.connect(self._set_threshold)

    def refresh(self) -> None:
        result, now = self.session.result, self.session.row_filter
        plain = replace(now, cluster=0)
        self._filters = [replace(plain, kind=k) for k in ("all", "ambiguous", "unusual")]
        self.box.clear()
        self.box.addItems([tr("All rows"), tr("Ambiguous rows"), tr("Unusual rows")])
        for cluster, name in enumerate(result.names if result else ()):
            assert result
            self._filters.append(replace(now, kind="cluster", cluster=cluster))
            self.box.addItem(marker_icon(result.styles[cluster]), name)
        shown = now if now.kind == "cluster" else plain
        self.box.setCurrentIndex(self._filters.index(shown) if shown in self._filters else 0)
        self.threshold.setValue(now.threshold)
        self.threshold.setVisible(now.kind == "ambiguous")

    def _choose(self, index: int) -> None:
        self.session.set_filter(self._filters[index])

    def _set_threshold(self, threshold: float) -> None:
        if threshold != self.session.row_filter.threshold:
            self.session.set_filter(replace(self.session.row_filter, threshold=threshold))


class Decisions(QWidget):
    """What was guessed, filled or left out. It takes little room, and can be folded away."""

    def __init__(self, session: Session, beside: QWidget) -> None:
        """`beside` shares the heading's line."""
        super().__init__()
        self.fold, self.list = Fold(unfolded=True), NoticeList(session)
        self.area = scroll_area(self.list)
        fill(QVBoxLayout(self), fill(QHBoxLayout(), self.fold, None, beside), self.area, spacing=0)
        self.fold.toggled.connect(self.area.setVisible)
        self.fold.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        """Warnings first, and then what can be reversed."""
        self.list.show_notices(sorted(notices, key=lambda n: (n.level != "warning", n.fix is None)))
        self.fold.setText(tr("What was decided ({count})", count=len(notices)))
        self.fold.setVisible(bool(notices))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        needed = sum(m.heightForWidth(self.width()) + 2 for m in self.list.messages[:8])
        self.area.setFixedHeight(min(needed, TALLEST_DECISIONS))


class Footer(QWidget):
    """What can be done with the selected rows, or else what the marks mean."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.count = label()
        self.leave_out = button("", session.leave_out_selection, "link")
        self.deselect = button(tr("Clear the selection"), self._deselect, "link")
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self.legend.setProperty("role", "muted")
        self.legend.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row = fill(QHBoxLayout(self), self.count, self.leave_out, self.deselect)
        row.addWidget(self.legend, 1)
        self.setFixedHeight(self.deselect.sizeHint().height())
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_state(self, selected: int, flags: Sequence[CellFlag], rows_left_out: bool) -> None:
        self.count.setText(tr("{count:,} selected", count=selected))
        self.leave_out.setText(leave_out_caption(self.session))
        for widget in (self.count, self.leave_out, self.deselect):
            widget.setVisible(selected > 0)
        marks = [(flag_color(flag), str(flag.value)) for flag in flags]
        marks += [(colors().disabled, tr("Left out"))] * rows_left_out
        entries = (f"<span style='color:{color}'>■</span> {text}" for color, text in marks)
        self.legend.setText("" if selected else " &nbsp; ".join(entries))

    def _deselect(self) -> None:
        self.session.select(())


def leave_out_caption(session: Session) -> str:
    return tr("Leave out and rerun") if session.result else tr("Leave out")

"""The left side of the window: preprocessing, the algorithm, and Run below them."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from engine.core.messages import tr
from engine.fields.catalog import FIELDS
from gui.panels.notices import MessageBar
from gui.panels.setup.algorithm import AlgorithmPanel
from gui.panels.setup.fields import FieldPanel
from gui.panels.setup.preprocessing import PreprocessingPanel
from gui.panels.setup.used import captions
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import button, fill, label, scrolling


class SetupPanel(QWidget):
    run_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.preprocessing, self.algorithm = PreprocessingPanel(session), AlgorithmPanel(session)
        self.fields = [FieldPanel(session, field) for field in FIELDS if field.options]
        self.forms = self.preprocessing, self.algorithm, *self.fields
        cards = _card(tr("Preprocessing"), self.preprocessing), _card(tr("Method"), self.algorithm)
        self._field_cards = {form: _card(str(form.field.title), form) for form in self.fields}
        fill(QVBoxLayout(page := QWidget()), *cards, *self._field_cards.values(), None, spacing=8)
        self.scroller = scrolling(page)
        self.stale = MessageBar(tr("The result is out of date. Run again."), "warning")
        self.run_button = button(tr("Run"), self.run_requested.emit, "primary")
        self.run_button.setIcon(icon("run", colors().on_accent))
        self.run_button.setToolTip(tr("Cluster the table with these settings") + " (F5)")
        # A click leaves the focus in its field, so that Run can refuse what is typed there.
        self.run_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        column = fill(QVBoxLayout(self), self.scroller, self.stale, self.run_button)
        column.setStretch(0, 1)
        column.setContentsMargins(8, 8, 2, 8)
        self.setMinimumWidth(270)
        session.settings_changed.connect(self._refresh)
        session.table_changed.connect(self._refresh)
        session.state_changed.connect(self._show_status)
        session.busy_changed.connect(self._show_status)
        session.error_changed.connect(self._show_error)
        self._show_error()
        self._show_status()

    @property
    def shows_error(self) -> bool:
        return any(form.owns(self.session.error) for form in self.forms)

    def commit(self) -> bool:
        """Take what has been typed. False if that is refused."""
        before = self.session.error
        for form in self.forms:
            form.commit()
        return self.session.error in (None, before)

    def _refresh(self) -> None:
        for form in self.forms:
            form.refresh()
        for form, card in self._field_cards.items():
            card.setVisible(bool(form.relevant))

    def _show_status(self) -> None:
        session = self.session
        shown = captions(session.settings, None if session.out_of_date else session.result)
        for form in self.forms:
            form.show_captions(shown)
        self.stale.setVisible(self.session.out_of_date and not self.session.busy)
        self.run_button.setEnabled(self.session.table is not None and not self.session.busy)

    def _show_error(self) -> None:
        if self.session.error or not self.isVisible():
            self._refresh()  # a field whose entry was refused shows the value that counts
        for form in self.forms:
            form.show_error(self.session.error)
        QTimer.singleShot(30, self, self._reveal_error)  # once it has been laid out

    def _reveal_error(self) -> None:
        for form in self.forms:
            if form.message:
                self.scroller.ensureWidgetVisible(form.message, 0, 40)


def _card(title: str, form: QWidget) -> QFrame:
    card = QFrame()
    card.setProperty("role", "card")
    fill(QVBoxLayout(card), label(title, "heading"), form, spacing=9).setContentsMargins(
        10, 9, 10, 7
    )
    return card

"""The left side of the window: preprocessing, the algorithm, and Run below them."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from engine.core.messages import tr
from engine.core.parameters import Settings
from engine.options import PARAMETERS, changed
from engine.plugins import all_fields
from gui.panels.forms.form import ParameterForm, with_changes
from gui.panels.notices import MessageBar
from gui.panels.setup.algorithm import AlgorithmPanel
from gui.panels.setup.fields import FieldPanel
from gui.panels.setup.preprocessing import PreprocessingPanel
from gui.panels.setup.used import captions
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import Fold, button, fill, label, scroll_area


class FoldedForms(QWidget):
    """Forms behind a heading that says how many of their settings were changed."""

    def __init__(self, *forms: ParameterForm) -> None:
        super().__init__()
        self.forms, self.fold, body = forms, Fold(), QWidget()
        fill(QVBoxLayout(body), *forms)
        fill(QVBoxLayout(self), self.fold, body)
        self.fold.toggled.connect(body.setVisible)
        body.hide()

    def show_title(self, title: str, settings: Settings) -> None:
        names = {name for form in self.forms for name in form.fields}
        self.fold.setText(with_changes(title, len(names & changed(settings).keys())))


class SetupPanel(QWidget):
    run_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.preprocessing, self.algorithm = PreprocessingPanel(session), AlgorithmPanel(session)
        self.fields = [FieldPanel(session, field) for field in all_fields() if field.options]
        self.features = PreprocessingPanel(session, [PARAMETERS["features"]])
        self.forms = self.features, self.preprocessing, self.algorithm, *self.fields
        self.folded = FoldedForms(self.preprocessing), FoldedForms(*self.fields)
        self._field_in_use = False
        self._of_fields = _card(self.folded[1])
        cards = (
            _card(label(tr("What to cluster"), "heading"), self.features, self.folded[0]),
            _card(label(tr("Method"), "heading"), self.algorithm),
            self._of_fields,
        )
        fill(QVBoxLayout(page := QWidget()), *cards, None, spacing=8)
        self.scroller, self._revealing = scroll_area(page), QTimer(singleShot=True, interval=1000)
        self.scroller.verticalScrollBar().rangeChanged.connect(self._reveal_fields)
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
        session.verdict_changed.connect(self._show_status)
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
        preprocessing, fields = self.folded
        titles = [str(form.field.title) for form in self.fields if form.relevant]
        preprocessing.show_title(tr("Preprocessing"), self.session.settings)
        fields.show_title(tr(", ").join(titles), self.session.settings)
        self._of_fields.setVisible(bool(titles))
        if self._field_in_use != (in_use := any(form.in_use for form in self.fields)):
            self._field_in_use = in_use
            fields.fold.setChecked(in_use)
            self._revealing.start()

    def _reveal_fields(self, _: int, bottom: int) -> None:
        """Their card is the last, and takes several rounds of layout to reach its height."""
        if self._revealing.isActive():
            self.scroller.verticalScrollBar().setValue(bottom)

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
        for folded in self.folded:
            if any(form.message for form in folded.forms):
                folded.fold.setChecked(True)
        QTimer.singleShot(30, self, self._reveal_error)  # once it has been laid out

    def _reveal_error(self) -> None:
        for form in self.forms:
            if form.message:
                self.scroller.ensureWidgetVisible(form.message, 0, 40)


def _card(*parts: QWidget) -> QFrame:
    card = QFrame()
    card.setProperty("role", "card")
    fill(QVBoxLayout(card), *parts).setContentsMargins(10, 8, 10, 6)
    return card

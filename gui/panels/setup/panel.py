"""The left side of the window: the features, preprocessing, the method, and Run below them."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from engine.clustering.general_options import AIM
from engine.clustering.method_options import CLUSTERING, METHOD, method_parameters
from engine.clustering.methods import METHODS
from engine.core.messages import Text, tr
from engine.core.parameters import AUTO, Parameter, Settings
from engine.field import all_fields
from engine.options import DEFAULTS, PARAMETERS, changed
from engine.preparation.pipeline import PREPARATION
from engine.preparation.steps.scaling import LOWER_IS_BETTER
from engine.selection.search import needs_count
from engine.table.edits import COLUMNS, fallback_role
from engine.table.table import Role
from gui.panels.forms.form import ChoiceEditor, DirectionsEditor, ParameterForm, with_changes
from gui.panels.notices import MessageBar
from gui.panels.setup.used import BY_COLUMN, captions
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import Fold, ItemRole, button, frame, label, scroll_area, tooltip, vbox

# These settings are shown as the roles that the columns have, whoever gave them.
ROLES = {"features": Role.FEATURE, "id": Role.ID, "label": Role.LABEL, "weight": Role.WEIGHT}


class FoldedForms(QWidget):
    """Forms behind a heading that says how many of their settings were changed."""

    def __init__(self, *forms: ParameterForm) -> None:
        super().__init__()
        self.forms, self.fold = forms, Fold(body=(body := frame(vbox(*forms))))
        vbox(self.fold, body, parent=self)

    def show_title(self, title: str, settings: Settings) -> None:
        names = {name for form in self.forms for name in form.fields}
        self.fold.setText(with_changes(title, len(names & changed(settings).keys())))


class SetupPanel(QWidget):
    """The forms of all settings. Each shows only the options that matter at present."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._field_in_use = session, False
        self.features = ParameterForm([PARAMETERS["features"]])
        self.preprocessing = ParameterForm(_preprocessing_options())
        method, self.advice = ChoiceEditor(METHOD, labeled=False), label(role="muted", wrap=True)
        self.advice.setContentsMargins(1, 0, 0, 4)
        method.column.addWidget(self.advice)
        method.refresh()
        for index, name in enumerate(METHOD.choices):
            method.box.setItemData(index, tooltip(_advice(name)), ItemRole.ToolTipRole)
        self.algorithm = ParameterForm(CLUSTERING, [method])
        self.fields_of_work = [field for field in all_fields() if field.options]
        directions = [DirectionsEditor(LOWER_IS_BETTER)]  # for the one field with this option
        self.field_forms = [ParameterForm(f.options, directions) for f in self.fields_of_work]
        self.forms = self.features, self.preprocessing, self.algorithm, *self.field_forms
        self.folded = FoldedForms(self.preprocessing), FoldedForms(*self.field_forms)
        first = _card(label(tr("What to cluster"), "heading"), self.features, self.folded[0])
        second = _card(label(tr("Method"), "heading"), self.algorithm)
        self._fields_card = _card(self.folded[1])
        self.scroller = scroll_area(frame(vbox(first, second, self._fields_card, None, spacing=8)))
        self._revealing = QTimer(singleShot=True, interval=1000)
        self.scroller.verticalScrollBar().rangeChanged.connect(self._reveal_fields)
        self.stale = MessageBar(tr("The result is out of date. Run again."), "warning")
        self.run_button = button(tr("Run"), partial(session.command_wanted.emit, "run"), "primary")
        self.run_button.setIcon(icon("run", colors().on_accent))
        self.run_button.setToolTip(tr("Cluster the table with these settings") + " (F5)")
        # A click leaves the focus in its field, so that Run can refuse what is typed there.
        self.run_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        parts = self.scroller, self.stale, self.run_button
        vbox(*parts, parent=self, margin=(8, 8, 2, 8), grow=self.scroller)
        self.setMinimumWidth(270)
        for form in self.forms:
            form.edited.connect(self._change)
            form.fix_chosen.connect(session.apply_fix)
        session.settings_changed.connect(self._refresh)
        session.table_changed.connect(self._refresh)
        for signal in (session.state_changed, session.verdict_changed, session.busy_changed):
            signal.connect(self._show_status)
        session.error_changed.connect(self._show_error)
        self._show_error()
        self._show_status()

    @property
    def shows_error(self) -> bool:
        return any(form.field_of(self.session.error) for form in self.forms)

    def commit(self) -> bool:
        """Take what has been typed. False if that is refused."""
        before = self.session.error
        for form in self.forms:
            form.commit()
        return self.session.error in (None, before)

    def _change(self, name: str, value: Any) -> None:
        table, settings = self.session.table, self.session.settings
        if name in BY_COLUMN and value == settings[name]:  # picked again, now for all columns
            name, value = BY_COLUMN[name], None
        elif name in ROLES and table is not None:
            chosen = value if name == "features" else filter(None, [value])
            roles = {column.name: fallback_role(column) for column in table.with_role(ROLES[name])}
            roles |= dict.fromkeys(chosen, ROLES[name])
            new = {
                column: str(to) for column, to in roles.items() if table.column(column).role != to
            }
            name, value = "roles", {**settings.roles, **new}
        self.session.change(**{name: value})

    def _refresh(self) -> None:
        table, settings = self.session.table, self.session.settings
        names = {name for name, parameter in PARAMETERS.items() if parameter.applies(settings)}
        if "constant" not in (settings.missing, *settings.column_missing.values()):
            names.discard("fill_value")
        if table is None or not any(column.is_category for column in table.columns):
            names.discard("categories")
        self.features.show_settings(settings, table, names)
        self.preprocessing.show_settings(settings, table, names)
        for name, role in ROLES.items():
            columns = tuple(column.name for column in table.with_role(role)) if table else ()
            editor = (self.features.fields | self.preprocessing.fields)[name]
            editor.value = columns if role == Role.FEATURE else next(iter(columns), None)
            editor.refresh()
        self.folded[0].show_title(tr("Preprocessing"), settings)
        self.algorithm.show_settings(settings, table, _method_options(settings))
        self.advice.setText(str(_advice(settings.method)))
        self._refresh_fields_of_work()

    def _refresh_fields_of_work(self) -> None:
        table, settings, titles, in_use = self.session.table, self.session.settings, [], False
        for field, form in zip(self.fields_of_work, self.field_forms, strict=True):
            options = [] if table is None else field.relevant(table, settings)
            # A field is in use if the settings have brought up further options of it.
            in_use |= table is not None and len(options) > len(field.relevant(table, DEFAULTS))
            titles += [str(field.title)] * bool(options)
            form.setVisible(bool(options))
            form.show_settings(settings, table, {option.name for option in options})
            if all(option.advanced for option in options):  # they need no second fold
                form.fold.setChecked(bool(options))
                form.fold.hide()
        self.folded[1].show_title(tr(", ").join(titles), settings)
        self._fields_card.setVisible(bool(titles))
        if self._field_in_use != in_use:
            self._field_in_use = in_use
            self.folded[1].fold.setChecked(in_use)
            self._revealing.start()

    def _reveal_fields(self, _: int, bottom: int) -> None:
        """Keep the last card in view while it unfolds, which takes several rounds of layout."""
        if self._revealing.isActive():
            self.scroller.verticalScrollBar().setValue(bottom)

    def _show_status(self) -> None:
        session = self.session
        shown = captions(session.settings, None if session.out_of_date else session.result)
        for form in self.forms:
            form.show_captions(shown)
        self.stale.setVisible(session.out_of_date and not session.busy)
        self.run_button.setEnabled(session.table is not None and not session.busy)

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


def _card(*parts: QWidget) -> QWidget:
    return frame(vbox(*parts, margin=(10, 8, 10, 6)), "card")


def _advice(method: str) -> Text:
    automatic = Text("Chooses the method for you, and says why.")
    return METHODS[method].advice if method in METHODS else automatic


def _preprocessing_options() -> list[Parameter]:
    elsewhere = ("features", "categories", "roles", "corrections")  # the last two in the grid
    usual = [
        replace(p, advanced=False) if p.name == "fill_value" else p
        for p in PREPARATION
        if not any(p in field.options for field in all_fields())
    ]
    rare = [replace(p, advanced=True) for p in COLUMNS if p.name not in elsewhere]
    return [PARAMETERS["categories"], *usual, *rare]


def _method_options(settings: Settings) -> set[str]:
    """The names of the options to show below the method."""
    names = {parameter.name for parameter in method_parameters(settings)}
    if settings.method == AUTO:  # the methods' own options show only once they are set
        return names & {METHOD.name, AIM.name, "clusters", "seed", *changed(settings)}
    # Without a search, the aim would only word the verdict.
    return names if needs_count(settings) or settings.aim != AUTO else names - {AIM.name}

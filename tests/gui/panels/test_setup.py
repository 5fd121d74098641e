import pytest
from PySide6.QtCore import Qt

from engine.clustering.method_options import method_parameters
from engine.clustering.methods import METHODS
from engine.core.messages import Fix, InputError, Notice, Text
from engine.core.parameters import Choice, Number, PerColumn, Switch
from engine.options import DEFAULTS, PARAMETERS, configure
from engine.selection.search import needs_count
from engine.table.table import Role
from gui.panels.forms.dialogs import ColumnDialog
from gui.panels.forms.form import ParameterForm
from gui.panels.notices import NoticeList
from gui.panels.setup.panel import SetupPanel


@pytest.fixture
def panel(iris_session, qtbot):
    panel = SetupPanel(iris_session)
    qtbot.addWidget(panel)
    panel.show()
    return panel


def type_into(qtbot, form, name, text):
    line = form.fields[name].line
    line.setText(text)
    qtbot.keyClick(line, Qt.Key.Key_Return)


def pick(editor, text):
    editor.box.setCurrentText(text)
    editor.box.activated.emit(editor.box.currentIndex())


def test_every_parameter_gets_an_editor_and_a_tooltip_and_showing_edits_nothing(qtbot):
    form = ParameterForm(PARAMETERS.values())
    qtbot.addWidget(form)
    with qtbot.assertNotEmitted(form.edited):
        settings = configure(leave_out="3-9", start_centers="1,2;3,4", tol=1e-7)
        form.show_settings(settings, None, PARAMETERS)
        form.commit()
    assert form.fields.keys() == PARAMETERS.keys()
    assert all(len(field.toolTip()) > 20 for field in form.fields.values())
    assert form.fields["leave_out"].line.text() == "3-9"


def test_a_switch_sends_its_state(qtbot):
    switch = next(p for p in PARAMETERS.values() if isinstance(p, Switch))
    form = ParameterForm([switch])
    qtbot.addWidget(form)
    form.show_settings(DEFAULTS, None, PARAMETERS)
    with qtbot.waitSignal(form.edited) as edit:
        form.fields[switch.name].box.click()
    assert edit.args == [switch.name, not switch.default]


def test_only_the_methods_options_are_shown_with_its_advice(panel):
    form = panel.algorithm
    for method in METHODS.values():
        pick(form.fields["method"], str(method.label))
        wanted = method_parameters(panel.session.settings)
        shown = {name for name, field in form.fields.items() if field.isVisible()}
        unsearched = set() if needs_count(panel.session.settings) else {"aim"}
        assert shown == {p.name for p in wanted if not p.advanced} - unsearched
        assert panel.advice.text() == str(method.advice)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("tol", "1e-7", 1e-7),
        ("fuzzifier", "１。５", 1.5),
        ("clusters", "Automatic", "auto"),
        ("clusters", "", "auto"),
        ("start_centers", "1，2；3，4", ((1, 2), (3, 4))),
    ],
)
def test_what_is_typed_becomes_the_setting(panel, qtbot, name, typed, value):
    type_into(qtbot, panel.algorithm, name, typed)
    assert panel.session.settings[name] == value
    assert panel.stale.isVisible()


def test_a_refusal_is_shown_beside_its_field_which_shows_the_value_that_counts(panel, qtbot):
    form = panel.algorithm
    type_into(qtbot, form, "restarts", "0")
    field = form.fields["restarts"]
    assert field.isVisible()
    assert field.isAncestorOf(form.message)
    assert "from 1" in form.message.text.text()
    assert field.line.text() == "3"
    type_into(qtbot, form, "restarts", "5")
    assert form.message is None
    assert form.fold.text() == "Advanced (1 changed)"


def test_an_errors_fix_is_applied_and_run(panel, wait):
    fix = Fix(Text("Run"), {"clusters": 2})
    panel.session.set_error(InputError(Text("Working"), "clusters", (fix,)))
    panel.algorithm.message.buttons[0].click()
    wait(panel.session)
    assert panel.session.result.clusters == 2


def test_features_are_ticked_in_a_dialog(panel):
    editor = panel.features.fields["features"]
    editor.button.click()
    dialog = editor.findChild(ColumnDialog)
    dialog.search.setText("SEPAL")
    dialog.check_shown(False)
    dialog.accept()
    features = panel.session.table.with_role(Role.FEATURE)
    assert [column.name for column in features] == ["Petal length", "Petal width"]
    assert editor.button.text().startswith("2 columns")


def test_the_label_is_shown_as_found_and_can_be_unset(panel):
    editor = panel.preprocessing.fields["label"]
    assert editor.box.currentText() == "class"
    pick(editor, "Not set")
    assert panel.session.table.label is None


def test_columns_get_their_own_choice(panel):
    editor = panel.preprocessing.fields["column_transform"]
    assert isinstance(editor.parameter.of, Choice)
    editor.choose()
    dialog = editor.findChild(ColumnDialog)
    dialog.items["Petal width"].setText(1, "Logarithm")
    dialog.accept()
    assert panel.session.settings.column_transform == {"Petal width": "log"}


def test_a_bad_number_for_a_column_keeps_the_dialog_open(panel):
    fields = panel.algorithm.fields.values()
    editor = next(f for f in fields if isinstance(f.parameter, PerColumn))
    assert isinstance(editor.parameter.of, Number)
    editor.choose()
    dialog = editor.findChild(ColumnDialog)
    dialog.items["Petal width"].setText(1, "heavy")
    dialog.accept()
    assert "heavy" in dialog.problem.text()
    dialog.items["Petal width"].setText(1, "2")
    dialog.accept()
    assert panel.session.settings[editor.parameter.name] == {"Petal width": 2}


def test_notices_keep_text_as_it_is_and_offer_their_fix(iris_session, qtbot, wait):
    notices = NoticeList(iris_session)
    qtbot.addWidget(notices)
    text = Text("Saved “{name}”.", name="<b>R&D")
    notices.show_notices([Notice("x", text, "warning", Fix(text, {"scale": "mad"}))])
    (message,) = notices.messages
    assert message.text.textFormat() == Qt.TextFormat.PlainText
    assert "R&&D" in message.buttons[0].text()
    message.buttons[0].click()
    wait(iris_session)
    assert iris_session.result.settings.scale == "mad"
